//! One viewer's snapshot: what they see now, what of that is news, and what of the news fits.

mod budget;
mod known;
mod marks;
mod sight;

use world_core::{PlayerId, Viewpoint, World};
use world_protocol::{Snapshot, delta::Writer};

use self::{
    budget::Rationing,
    known::{Known, Standing},
    sight::Sight,
};
use crate::{Due, scene::Scene};

/// Enough for an ordinary view, so that a steady tick does not have to grow the list.
const KNOWN_CAPACITY: usize = 96;

#[derive(Default)]
pub(crate) struct Viewer {
    open: bool,
    eyes: Option<PlayerId>,
    /// The tick of the last snapshot written.
    base: Option<u64>,
    /// What the client holds or is owed, sorted by index.
    known: Vec<Known>,
    /// Bytes sent beyond the budget that later snapshots have yet to make up for.
    debt_bytes: usize,
    /// Whether the news did not fit last time, so that trying to send it all would be wasted.
    crowded: bool,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    sight: Sight,
    rationing: Rationing,
    /// The viewer's list, merged with what they see now.
    merged: Vec<Known>,
    components: Vec<u8>,
}

impl Viewer {
    pub fn new(eyes: Option<PlayerId>) -> Self {
        Self { open: true, eyes, known: Vec::with_capacity(KNOWN_CAPACITY), ..Self::default() }
    }

    /// Makes the next snapshot one without a base.
    pub fn forget(&mut self) {
        self.base = None;
        self.known.clear();
    }

    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    pub fn viewpoint(&self, world: &World) -> Option<Viewpoint> {
        world.viewpoint(self.eyes?)
    }

    pub fn write_snapshot(
        &mut self,
        scene: &Scene,
        world: &World,
        due: &Due,
        scratch: &mut Scratch,
        out: &mut Vec<u8>,
    ) {
        assert!(self.open, "viewer {} is not open, or is due twice", due.viewer);
        let viewpoint = self.viewpoint(world);
        scratch.sight.merge(scene, world, self.eyes, viewpoint, &self.known, &mut scratch.merged);

        // A debt takes only half of each budget, so that the rest of the view stays alive.
        let (in_debt, repaid) = (self.debt_bytes > 0, (due.budget_bytes / 2).max(1));
        let repaid = repaid.min(self.debt_bytes);
        self.debt_bytes -= repaid;
        let limit = out.len().saturating_add(due.budget_bytes.saturating_sub(repaid));

        let tick = world.tick();
        Snapshot { tick, base: self.base.replace(tick), receipt: due.receipt, delta: &[] }
            .encode(out);
        let start = out.len();
        if self.crowded || !self.write_delta(scene, scratch, limit, out) {
            out.truncate(start);
            let Scratch { rationing, merged, components, .. } = scratch;
            let room = limit.saturating_sub(start);
            self.crowded = rationing.weigh(scene, viewpoint, merged, components) > room;
            self.debt_bytes += rationing.defer(merged, room, !in_debt);
            self.write_delta(scene, scratch, usize::MAX, out);
        }
    }

    /// Sends all news that is not deferred and takes the merged list for its own, unless that
    /// would make `out` longer than `limit`.
    fn write_delta(
        &mut self,
        scene: &Scene,
        Scratch { merged, components, .. }: &mut Scratch,
        limit: usize,
        out: &mut Vec<u8>,
    ) -> bool {
        self.known.clear();
        let mut writer = Writer::new(out);
        for known in merged.iter() {
            if known.wanted == Standing::ABSENT {
                writer.remove();
            } else if known.deferred {
                self.known.push(known.postpone(&mut writer));
            } else {
                self.known.push(known.send(scene, &mut writer, components));
                if writer.position() > limit {
                    return false;
                }
            }
        }
        writer.finish();
        out.len() <= limit
    }
}
