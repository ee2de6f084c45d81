//! One viewer's snapshot: what they see now, what of that is news, and what of the news fits.

mod budget;
mod bulletins;
mod delta;
mod eyes;
mod known;
mod picks;
mod shelf;
mod sight;
mod steps;

use std::mem;

use world_core::{Group, PlayerId, Viewpoint, World};
use world_protocol::Snapshot;

use self::{
    budget::Rationing, bulletins::Bulletins, delta::Delta, eyes::Eyes, known::Known, shelf::Shelf,
    sight::Sight,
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
    /// What the client holds or is owed, sorted by index, but for what is on the `shelf`.
    known: Vec<Known>,
    /// Stocked while most of the list has no news, which is when a glance at it pays.
    shelf: Shelf,
    /// Bytes sent beyond the budget that later snapshots have yet to make up for.
    debt_bytes: usize,
    /// Whether the news did not fit last time, so that some of it may be waiting.
    crowded: bool,
}

/// The snapshot that is asked of a viewer.
pub(crate) struct Order<'a> {
    pub due: Due,
    pub viewpoint: Option<Viewpoint>,
    /// Whose turn follows, so that their list can be fetched meanwhile.
    pub next: Option<&'a Viewer>,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    sight: Sight,
    rationing: Rationing,
    /// The viewer's list as it was before an attempt to send everything.
    backup: Vec<Known>,
    bulletins: Bulletins,
}

impl Scratch {
    /// Drops what held for the last capture only.
    pub fn begin(&mut self) {
        self.bulletins.clear();
    }
}

impl Viewer {
    pub fn new(player: Option<PlayerId>) -> Self {
        Self { open: true, player, known: Vec::with_capacity(KNOWN_CAPACITY), ..Self::default() }
    }

    /// Makes the next snapshot one without a base.
    pub fn forget(&mut self) {
        (self.base, self.looked_at) = (None, 0);
        self.known.clear();
        self.shelf = Shelf::default();
    }

    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    pub fn is_calm(&self) -> bool {
        self.shelf.is_stocked()
    }

    /// Each list lies on a page of its own, and finding that takes longer than reading it.
    pub fn prefetch_start(&self) {
        self.known.first().map(cache_hint::prefetch);
    }

    pub fn viewpoint(&self, world: &World) -> Option<Viewpoint> {
        world.viewpoint(self.player?)
    }

    pub fn write_snapshot(
        &mut self,
        scene: &Scene,
        world: &World,
        Order { due, viewpoint, next }: Order<'_>,
        scratch: &mut Scratch,
        out: &mut Vec<u8>,
    ) {
        assert!(self.open, "viewer {} is not open, or is due twice", due.viewer);
        let player = self.player;
        let group = player.filter(|_| !scene.groups.is_empty()).and_then(|id| world.group(id));
        let looked_at = mem::replace(&mut self.looked_at, scene.stamp);
        let regrouped = mem::replace(&mut self.group, group) != group;
        next.inspect(|next| next.shelf.prefetch());
        let next_list = next.map_or(&[][..], |next| &next.known);
        let eyes =
            &Eyes { scene, world, player, group, viewpoint, looked_at, regrouped, next_list };

        // A debt takes only half of each budget, so that the rest of the view stays alive.
        let may_borrow = self.debt_bytes == 0;
        let repaid = (due.budget_bytes / 2).max(1).min(self.debt_bytes);
        self.debt_bytes -= repaid;

        let (tick, message_start) = (world.tick(), out.len());
        Snapshot { tick, base: self.base.replace(tick), receipt: due.receipt, delta: &[] }
            .encode(out);
        let start = out.len();
        let room = due.budget_bytes.saturating_sub(repaid + start - message_start);
        if self.crowded {
            scratch.sight.look(eyes, &mut self.known);
        } else if self.write_everything(eyes, room, scratch, out) {
            return;
        }
        out.truncate(start);
        let Scratch { rationing, bulletins, .. } = scratch;
        self.crowded = rationing.weigh(scene, viewpoint, &mut self.known, bulletins) > room;
        let room = if self.crowded { room } else { usize::MAX };
        self.debt_bytes += rationing.choose(&mut self.known, room, may_borrow);
        Delta::new(scene, bulletins, out).write_all(&mut self.known, self.crowded);
    }

    /// Looks, appends all the news, and tells whether it fits in `room`. If not, the list is whole,
    /// and as the look left it.
    fn write_everything(
        &mut self,
        eyes: &Eyes<'_>,
        room: usize,
        Scratch { sight, backup, bulletins, .. }: &mut Scratch,
        out: &mut Vec<u8>,
    ) -> bool {
        let Self { known, shelf, .. } = self;
        let (scene, start) = (eyes.scene, out.len());
        if shelf.is_stocked() {
            // Some of the prefetch may have been dropped, and a glance has no work to hide that.
            cache_hint::fetch(&known[..]);
        }
        let stirred = match eyes.plain_view().filter(|_| shelf.is_current(scene)) {
            Some(view) => Some(sight.glance(eyes, view, known)),
            None => {
                shelf.clear_into(known);
                sight.look(eyes, known);
                None
            }
        };
        backup.clone_from(known);
        let delta = Delta::new(scene, bulletins, out);
        let unchanged = match stirred {
            Some(positions) => delta.write_only(known, positions, shelf),
            None => delta.write_all(known, false),
        };
        let fits = out.len() - start <= room;
        if !fits {
            known.clone_from(backup);
        }
        let is_calm = 2 * unchanged > known.len() + shelf.len() && eyes.plain_view().is_some();
        // While notices keep changing, they would only go back and forth.
        if fits && is_calm && scene.notices_changed_at <= eyes.looked_at {
            shelf.stock(scene, known);
        } else {
            shelf.clear_into(known);
        }
        fits
    }
}
