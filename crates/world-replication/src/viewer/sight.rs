//! Brings a viewer's list in line with what they see.

use std::mem;

use world_core::Viewpoint;

use super::{
    eyes::Eyes,
    known::{Known, merge},
    picks::Picks,
};
use crate::scene::{Disc, Scene};

/// Up to this many newcomers are put in their places one by one; more are merged in.
const INSERTS_MAX: usize = 16;

/// A list is nearly complete if it lacks one entity for every so many that it has.
const NEARLY_ALL: usize = 16;

/// Entries of a list. Asked for many more at once, the processor stalls or drops them.
const PREFETCHED_AT_ONCE: usize = 24;

#[derive(Default)]
pub(super) struct Sight {
    /// By entity index: the last look that dealt with it. Counting looks saves clearing this.
    considered: Vec<u8>,
    look: u8,
    candidates: Vec<u32>,
    newcomers: Vec<Known>,
    stirred: Vec<u32>,
}

impl Sight {
    /// Settles what is `wanted` of each entry of `list`, and adds the entities that it lacks.
    pub fn look(&mut self, eyes: &Eyes<'_>, list: &mut Vec<Known>) {
        self.begin(eyes);
        self.review(eyes, list);
        self.discover(eyes, list.len());
        self.merge_if_many(list);
        self.newcomers.drain(..).for_each(|newcomer| _ = insert(list, newcomer));
    }

    /// As [`look`](Self::look), but quicker for a list in which little happens, and for one whose
    /// notices are shelved. It gives the positions of all that may have news, rising.
    pub fn glance(&mut self, eyes: &Eyes<'_>, view: Disc, list: &mut Vec<Known>) -> &[u32] {
        self.begin(eyes);
        self.review_stirred(eyes, view, list);
        self.discover(eyes, list.len());
        self.newcomers
            .iter()
            .for_each(|known| eyes.scene.prefetch_components(known.index as usize));
        if self.merge_if_many(list) {
            self.stirred.clear();
            self.stirred.extend(0..list.len() as u32);
        }
        for newcomer in self.newcomers.drain(..) {
            let position = insert(list, newcomer) as u32;
            let later = self.stirred.partition_point(|&other| other < position);
            self.stirred[later..].iter_mut().for_each(|other| *other += 1);
            self.stirred.insert(later, position);
        }
        &self.stirred
    }

    /// Tells whether there were so many newcomers that it has merged them all into `list`.
    fn merge_if_many(&mut self, list: &mut Vec<Known>) -> bool {
        let are_many = self.newcomers.len() > INSERTS_MAX;
        if are_many {
            self.newcomers.sort_unstable_by_key(|known| known.index);
            merge(list, self.newcomers.drain(..));
        }
        are_many
    }

    fn begin(&mut self, eyes: &Eyes<'_>) {
        self.considered.resize(eyes.scene.subjects.len(), 0);
        if self.look == u8::MAX {
            self.considered.fill(0);
            self.look = 0;
        }
        self.look += 1;
    }

    #[inline(never)]
    fn review(&mut self, eyes: &Eyes<'_>, list: &mut [Known]) {
        let subjects = &eyes.scene.subjects[..];
        let considered = &mut self.considered[..subjects.len()];
        let (look, mut list) = (self.look, list.iter_mut());
        let mut mark = |known: &Known| {
            considered[known.index as usize] = look;
            &subjects[known.index as usize]
        };
        let Some(view) = eyes.plain_view() else {
            for known in list {
                let subject = mark(known);
                if eyes.regrouped || !known.stands_anywhere(subject) {
                    eyes.reconsider(known);
                }
            }
            return;
        };
        while let Some(known) = list.find(|known| !known.stands(mark(known), view)) {
            eyes.reconsider(known);
        }
    }

    #[inline(never)]
    fn review_stirred(&mut self, eyes: &Eyes<'_>, view: Disc, list: &mut [Known]) {
        let (glances, look) = (&eyes.scene.glances[..], self.look);
        let considered = &mut self.considered[..glances.len()];
        self.stirred.clear();
        for (batch, start) in list.chunks(Picks::BATCH).zip((0..).step_by(Picks::BATCH)) {
            let stirred = Picks::among(batch, |known| {
                considered[known.index as usize] = look;
                !known.is_calm(&glances[known.index as usize], view)
            });
            self.stirred.extend(stirred.map(|position| start + position as u32));
        }
        for &position in &self.stirred {
            let known = &mut list[position as usize];
            if !known.stands(&eyes.scene.subjects[known.index as usize], view) {
                eyes.reconsider(known);
            }
        }
    }

    fn discover(&mut self, eyes: &Eyes<'_>, listed: usize) {
        // The search seldom waits for memory, so the next list trickles in beside it.
        let mut ahead = eyes.next_list.chunks(PREFETCHED_AT_ONCE);
        if let Some(view) = eyes.viewpoint {
            self.search(eyes.scene, view, listed, || _ = ahead.next().map(cache_hint::prefetch));
        }
        ahead.for_each(cache_hint::prefetch);

        let offer = &mut |index: u32| {
            if mem::replace(&mut self.considered[index as usize], self.look) != self.look {
                eyes.consider(index, &mut self.newcomers);
            }
        };
        self.candidates.drain(..).for_each(&mut *offer);

        // These are wanted wherever they are, so the list has all but the newest of them.
        let Scene { public, public_grown_at, owners, groups, .. } = eyes.scene;
        if *public_grown_at > eyes.looked_at {
            public.iter().copied().for_each(&mut *offer);
        }
        if let Some(player) = eyes.player.filter(|_| owners.grown_at > eyes.looked_at) {
            owners.of(player.into()).for_each(&mut *offer);
        }
        let group_is_news = eyes.regrouped || groups.grown_at > eyes.looked_at;
        if let Some(group) = eyes.group.filter(|_| group_is_news) {
            groups.of(group.0.into()).for_each(offer);
        }
    }

    /// Finds the entities that may be in view and are not in the list.
    #[inline(never)]
    fn search(
        &mut self,
        scene: &Scene,
        view: Viewpoint,
        listed: usize,
        mut between_runs: impl FnMut(),
    ) {
        let (considered, look) = (&self.considered[..], self.look);
        // Someone who has nearly everything in their list is quicker to ask about the rest.
        if considered.len() - listed <= listed / NEARLY_ALL {
            let unlisted = considered.iter().zip(0..).filter(|&(&last, _)| last != look);
            let placed = unlisted
                .map(|(_, index)| index)
                .filter(|&index| scene.subjects[index as usize].placed);
            return self.candidates.extend(placed);
        }
        scene.space.search(view.centre, view.radius, |disc, run| {
            between_runs();
            for batch in run.chunks(Picks::BATCH) {
                let hits = Picks::among(batch, |&(at, index)| {
                    disc.may_contain(at) & (considered[index as usize] != look)
                });
                hits.for_each(|position| self.candidates.push(batch[position].1));
            }
        });
    }
}

/// Puts a newcomer in its place, and tells where that is.
fn insert(list: &mut Vec<Known>, newcomer: Known) -> usize {
    let position = list.partition_point(|known| known.index < newcomer.index);
    list.insert(position, newcomer);
    position
}
