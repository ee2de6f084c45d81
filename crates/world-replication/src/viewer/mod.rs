//! One viewer's snapshot: what they see now, what of that is news, and what of the news fits.

mod budget;
mod known;
mod sight;

use world_core::{Group, PlayerId, Viewpoint, World};
use world_protocol::{Snapshot, delta::Writer};

use self::{
    budget::Rationing,
    known::{Known, Standing},
    sight::{Eyes, Sight},
};
use crate::{Due, scene::Scene};

/// Enough for an ordinary view, so that a steady tick does not have to grow the list.
const KNOWN_CAPACITY: usize = 96;

#[derive(Default)]
pub(crate) struct Viewer {
    open: bool,
    player: Option<PlayerId>,
    /// The player's group at the last snapshot.
    group: Option<Group>,
    /// The tick of the last snapshot.
    base: Option<u64>,
    /// What the client holds or is owed, sorted by index.
    known: Vec<Known>,
    /// Bytes sent beyond the budget that later snapshots have yet to make up for.
    debt_bytes: usize,
    /// Whether the news did not fit last time, so that some of it may be waiting.
    crowded: bool,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    sight: Sight,
    rationing: Rationing,
    /// The viewer's list as it was before an attempt to send everything.
    backup: Vec<Known>,
    components: Vec<u8>,
}

impl Viewer {
    pub fn new(player: Option<PlayerId>) -> Self {
        Self { open: true, player, known: Vec::with_capacity(KNOWN_CAPACITY), ..Self::default() }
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
        world.viewpoint(self.player?)
    }

    pub fn write_snapshot(
        &mut self,
        scene: &Scene,
        world: &World,
        due: &Due,
        Scratch { sight, rationing, backup, components }: &mut Scratch,
        out: &mut Vec<u8>,
    ) {
        assert!(self.open, "viewer {} is not open, or is due twice", due.viewer);
        let (player, viewpoint) = (self.player, self.viewpoint(world));
        let group = player.and_then(|player| world.group(player));
        let regrouped = std::mem::replace(&mut self.group, group) != group;
        sight.look(&Eyes { scene, world, player, group, viewpoint }, regrouped, &mut self.known);

        // A debt takes only half of each budget, so that the rest of the view stays alive.
        let may_borrow = self.debt_bytes == 0;
        let repaid = (due.budget_bytes / 2).max(1).min(self.debt_bytes);
        self.debt_bytes -= repaid;

        let (tick, message_start) = (world.tick(), out.len());
        Snapshot { tick, base: self.base.replace(tick), receipt: due.receipt, delta: &[] }
            .encode(out);
        let start = out.len();
        let room = due.budget_bytes.saturating_sub(repaid + start - message_start);
        if !self.crowded {
            backup.clone_from(&self.known);
            self.write_delta(scene, components, out);
            if out.len() - start <= room {
                return;
            }
            out.truncate(start);
            self.known.clone_from(backup);
        }
        self.crowded = rationing.weigh(scene, viewpoint, &mut self.known, components) > room;
        let room = if self.crowded { room } else { usize::MAX };
        self.debt_bytes += rationing.choose(&mut self.known, room, may_borrow);
        self.write_delta(scene, components, out);
    }

    /// Sends all news that is not waiting.
    fn write_delta(&mut self, scene: &Scene, components: &mut Vec<u8>, out: &mut Vec<u8>) {
        let (mut writer, mut any_left) = (Writer::new(out), false);
        for known in &mut self.known {
            if known.wanted == Standing::ABSENT {
                known.withdraw(&mut writer);
                any_left = true;
            } else if known.waited > 0 {
                known.postpone(&mut writer);
            } else {
                known.pose = known.write_news(scene, &mut writer, components);
                (known.held, known.current_at) = (known.wanted, scene.stamp);
            }
        }
        writer.finish();
        if any_left {
            self.known.retain(|known| known.wanted != Standing::ABSENT);
        }
    }
}
