//! One viewer's snapshot: what they see now, what of that is news, and what of the news fits.

mod budget;
mod known;
mod sight;
mod steps;

use std::mem;

use world_core::{Group, PlayerId, Viewpoint, World};
use world_protocol::{Snapshot, delta::Writer};

use self::{
    budget::Rationing,
    known::{Known, Standing},
    sight::{Eyes, Sight},
    steps::Steps,
};
use crate::{Due, Stamp, scene::Scene};

/// Enough for an ordinary view, so that a steady tick does not have to grow the list.
const KNOWN_CAPACITY: usize = 96;

#[derive(Default)]
pub(crate) struct Viewer {
    open: bool,
    player: Option<PlayerId>,
    /// The capture that the last snapshot was of, and the player's group then.
    looked_at: Stamp,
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
        (self.base, self.looked_at) = (None, 0);
        self.known.clear();
    }

    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    /// Each list lies on a page of its own, and finding that takes longer than reading it.
    pub fn prefetch_start(&self) {
        self.known.first().map(cache_hint::prefetch);
    }

    pub fn prefetch(&self) {
        cache_hint::prefetch(&self.known[..]);
    }

    pub fn viewpoint(&self, world: &World) -> Option<Viewpoint> {
        world.viewpoint(self.player?)
    }

    pub fn write_snapshot(
        &mut self,
        scene: &Scene,
        world: &World,
        viewpoint: Option<Viewpoint>,
        due: &Due,
        Scratch { sight, rationing, backup, components }: &mut Scratch,
        out: &mut Vec<u8>,
    ) {
        assert!(self.open, "viewer {} is not open, or is due twice", due.viewer);
        let player = self.player;
        let group = player.filter(|_| !scene.groups.is_empty()).and_then(|id| world.group(id));
        let looked_at = mem::replace(&mut self.looked_at, scene.stamp);
        let regrouped = mem::replace(&mut self.group, group) != group;
        let eyes = &Eyes { scene, world, player, group, viewpoint, looked_at, regrouped };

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
            sight.look(eyes, &mut self.known);
            self.write_delta(scene, components, out);
            if out.len() - start <= room {
                return;
            }
            out.truncate(start);
            self.known.clone_from(backup);
        }
        sight.look(eyes, &mut self.known);
        self.crowded = rationing.weigh(scene, viewpoint, &mut self.known, components) > room;
        let room = if self.crowded { room } else { usize::MAX };
        self.debt_bytes += rationing.choose(&mut self.known, room, may_borrow);
        self.write_delta(scene, components, out);
    }

    /// Sends all news that is not waiting.
    fn write_delta(&mut self, scene: &Scene, components: &mut Vec<u8>, out: &mut Vec<u8>) {
        let (mut writer, mut any_left) = (Writer::new(out), false);
        let (mut steps, mut rest) = (Steps::new(scene), &mut self.known[..]);
        loop {
            let count = if self.crowded {
                steps.write_chosen(rest, &mut writer)
            } else {
                steps.write_all(rest, &mut writer)
            };
            let count = count + steps.keep_unchanged(&rest[count..], &mut writer);
            rest = &mut rest[count..];
            if count > 0 {
                continue;
            }
            let Some((known, after)) = rest.split_first_mut() else { break };
            rest = after;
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
