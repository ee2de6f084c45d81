use std::mem;

use world_core::{Fx, PlayerId, Workers, World};
use world_protocol::Receipt;

use crate::{
    scene::Scene,
    viewer::{Scratch, Viewer},
};

/// Spans for each thread, so that one that is dealt the crowded viewers does not hold up the rest.
const SPANS_PER_THREAD: usize = 4;

/// About how many entities in a view cost as much as one entity in a tick, which is the measure
/// by which [`Workers`] decide whether sharing pays.
const SIGHTINGS_PER_ENTITY: usize = 16;

/// Writes the snapshots of one world.
pub struct Replicator {
    scene: Scene,
    viewers: Vec<Viewer>,
    spans: Vec<Span>,
}

/// A viewer whose turn has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Due {
    /// The number it was [`open`](Replicator::open)ed under.
    pub viewer: usize,
    /// What its snapshot says about its input.
    pub receipt: Receipt,
    /// How long the message may be. Only removals and the viewer's own predicted entities go
    /// regardless; an entity too large for any snapshot is paid off from the following ones.
    pub budget_bytes: usize,
}

/// One thread's share of a batch. It borrows its viewers by taking them.
#[derive(Default)]
struct Span {
    viewers: Vec<Viewer>,
    scratch: Scratch,
    messages: Vec<u8>,
    ends: Vec<usize>,
}

impl Replicator {
    /// Serves `world`, and no other: it may be restored, but not replaced. A world has one
    /// replicator, for that takes over its [`touched`](world_core::Rows::touched) marks.
    pub fn new(world: &World) -> Self {
        Self { scene: Scene::new(world), viewers: Vec::new(), spans: Vec::new() }
    }

    /// Starts a viewer afresh: its next snapshot has no base. It sees what the player `eyes` sees,
    /// or as a spectator only what everyone gets. Viewers index a table, so keep them small.
    pub fn open(&mut self, viewer: usize, eyes: Option<PlayerId>) {
        if viewer >= self.viewers.len() {
            self.viewers.resize_with(viewer + 1, Viewer::default);
        }
        self.viewers[viewer] = Viewer::new(eyes);
    }

    /// Frees what is kept for a viewer.
    pub fn close(&mut self, viewer: usize) {
        if let Some(closed) = self.viewers.get_mut(viewer) {
            *closed = Viewer::default();
        }
    }

    /// Hands `deliver` a whole `Snapshot` message for each of `due`, in that order. Each builds on
    /// the last one written for its viewer. The bytes do not depend on `workers`.
    ///
    /// # Panics
    /// If a viewer is not open or is due twice, and as [`World::hides`] does.
    pub fn replicate(
        &mut self,
        world: &mut World,
        workers: &Workers,
        due: &[Due],
        mut deliver: impl FnMut(usize, &[u8]),
    ) {
        if due.is_empty() {
            return;
        }
        self.capture(world, due);

        let sightings: usize = due.iter().map(|due| self.viewers[due.viewer].known_count()).sum();
        let work = sightings / SIGHTINGS_PER_ENTITY;
        let span_count = match workers.threads_for(work) {
            1 => 1,
            threads => threads * SPANS_PER_THREAD,
        };
        let shares = || due.chunks(due.len().div_ceil(span_count));
        self.spans.resize_with(self.spans.len().max(span_count), Span::default);
        let spans = &mut self.spans[..shares().len()];
        for (span, share) in spans.iter_mut().zip(shares()) {
            span.viewers.extend(share.iter().map(|due| mem::take(&mut self.viewers[due.viewer])));
        }

        let (scene, world) = (&self.scene, &*world);
        workers.for_each(work, spans, |position, span| {
            span.write(scene, world, shares().nth(position).unwrap_or_default());
        });

        for (span, share) in spans.iter_mut().zip(shares()) {
            let mut start = 0;
            for ((due, viewer), &end) in share.iter().zip(span.viewers.drain(..)).zip(&span.ends) {
                self.viewers[due.viewer] = viewer;
                deliver(due.viewer, &span.messages[mem::replace(&mut start, end)..end]);
            }
        }
    }

    fn capture(&mut self, world: &mut World, due: &[Due]) {
        // Stamps are narrow because each viewer keeps one for each entity. They last for years.
        if self.scene.is_out_of_stamps() {
            self.scene = Scene::new(world);
            self.viewers.iter_mut().for_each(Viewer::forget);
        }
        let mut views = due.iter().filter_map(|due| self.viewers[due.viewer].viewpoint(world));
        self.scene.capture(world, views.next().map_or(Fx::ONE, |typical| typical.radius));
        world.forget_touched();
    }
}

impl Span {
    fn write(&mut self, scene: &Scene, world: &World, share: &[Due]) {
        self.messages.clear();
        self.ends.clear();
        for (viewer, due) in self.viewers.iter_mut().zip(share) {
            viewer.write_snapshot(scene, world, due, &mut self.scratch, &mut self.messages);
            self.ends.push(self.messages.len());
        }
    }
}

#[cfg(test)]
#[path = "replicator_tests.rs"]
mod tests;
