//! Decides what a viewer sees.

use std::mem;

use world_core::{Audience, Entity, Fx, Group, PlayerId, Viewpoint, World};

use super::known::{Known, Standing};
use crate::{
    Stamp,
    scene::{Disc, Scene},
};

/// Up to this many newcomers are put in their places one by one; for more, the list is sorted.
const INSERTS_MAX: usize = 16;

/// A list is nearly complete if it lacks one entity for every so many that it has.
const NEARLY_ALL: usize = 16;

/// One viewer's look at one capture.
pub(super) struct Eyes<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub player: Option<PlayerId>,
    pub group: Option<Group>,
    pub viewpoint: Option<Viewpoint>,
    /// When the viewer last looked, and whether they were in another group then.
    pub looked_at: Stamp,
    pub regrouped: bool,
}

#[derive(Default)]
pub(super) struct Sight {
    /// By entity index: the last look that dealt with it. Counting looks saves clearing this.
    considered: Vec<u8>,
    look: u8,
    candidates: Vec<u32>,
    newcomers: Vec<Known>,
}

impl Sight {
    /// Settles what is `wanted` of each entry of `list`, and adds the entities that it lacks.
    pub fn look(&mut self, eyes: &Eyes<'_>, list: &mut Vec<Known>) {
        self.considered.resize(eyes.scene.subjects.len(), 0);
        if self.look == u8::MAX {
            self.considered.fill(0);
            self.look = 0;
        }
        self.look += 1;
        self.review(eyes, list);
        self.discover(eyes, list.len());

        if self.newcomers.len() > INSERTS_MAX {
            list.append(&mut self.newcomers);
            list.sort_unstable_by_key(|known| known.index);
        }
        for newcomer in self.newcomers.drain(..) {
            list.insert(list.partition_point(|known| known.index < newcomer.index), newcomer);
        }
    }

    #[inline(never)]
    fn review(&mut self, eyes: &Eyes<'_>, list: &mut [Known]) {
        let subjects = &eyes.scene.subjects[..];
        let considered = &mut self.considered[..subjects.len()];
        // What is in here stays in view with no further question.
        let plain_view = (eyes.viewpoint)
            .filter(|view| !eyes.scene.may_hide && view.leave_radius >= Fx::ZERO)
            .map(|view| Disc::new(view.centre, view.leave_radius));
        let (look, mut list) = (self.look, list.iter_mut());
        let mut mark = |known: &Known| {
            considered[known.index as usize] = look;
            &subjects[known.index as usize]
        };
        let Some(disc) = plain_view.filter(|_| !eyes.regrouped) else {
            for known in list {
                let subject = mark(known);
                if eyes.regrouped || !known.stands_anywhere(subject) {
                    eyes.reconsider(known);
                }
            }
            return;
        };
        let mut is_in_doubt = |known: &&mut Known| {
            let subject = mark(known);
            match known.wanted {
                Standing::NEARBY => {
                    subject.reshaped > known.current_at || !disc.contains(subject.position)
                }
                _ => !known.stands_anywhere(subject),
            }
        };
        while let Some(known) = list.find(&mut is_in_doubt) {
            eyes.reconsider(known);
        }
    }

    fn discover(&mut self, eyes: &Eyes<'_>, listed: usize) {
        if let Some(view) = eyes.viewpoint {
            self.search(eyes.scene, view, listed);
        }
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
    fn search(&mut self, scene: &Scene, view: Viewpoint, listed: usize) {
        let (considered, look) = (&self.considered[..], self.look);
        // Someone who has nearly everything in their list is quicker to ask about the rest.
        if considered.len() - listed <= listed / NEARLY_ALL {
            let unlisted = considered.iter().zip(0..).filter(|&(&last, _)| last != look);
            return self.candidates.extend(unlisted.map(|(_, index)| index));
        }
        scene.space.search(view.centre, view.radius, |disc, run| {
            for batch in run.chunks(u64::BITS as usize) {
                // Gathered as bits, for a branch on either test would be mispredicted half the time.
                let mut hits = batch.iter().rev().fold(0, |hits, &(at, index)| {
                    hits << 1
                        | u64::from(disc.may_contain(at) & (considered[index as usize] != look))
                });
                while hits != 0 {
                    self.candidates.push(batch[hits.trailing_zeros() as usize].1);
                    hits &= hits - 1;
                }
            }
        });
    }
}

impl Eyes<'_> {
    #[inline(never)]
    fn consider(&self, index: u32, newcomers: &mut Vec<Known>) {
        let wanted = self.standing(index, false);
        if wanted != Standing::ABSENT {
            newcomers.push(Known {
                index,
                wanted,
                current_at: self.scene.stamp,
                ..Known::default()
            });
        }
    }

    #[inline(never)]
    fn reconsider(&self, known: &mut Known) {
        let mut was_in_view = known.wanted.relation().intersects(Audience::IN_VIEW);
        if self.scene.subjects[known.index as usize].born > known.current_at {
            (was_in_view, known.current_at) = (false, self.scene.stamp);
            if known.held != Standing::ABSENT {
                known.held = Standing::SUPERSEDED;
            }
        }
        known.wanted = self.standing(known.index, was_in_view);
    }

    fn standing(&self, index: u32, was_in_view: bool) -> Standing {
        let (scene, subject) = (self.scene, &self.scene.subjects[index as usize]);
        let owns = self.player.is_some_and(|player| scene.owners.has(player.into(), index));
        let teamed = self.group.is_some_and(|group| scene.groups.has(group.0.into(), index));
        let sees = owns || teamed || subject.placed && self.sees(index, was_in_view);
        let part = |holds, part| if holds { part } else { Audience::NOBODY };
        let relation = part(owns, Audience::OWNER)
            | part(teamed, Audience::GROUP)
            | part(sees, Audience::IN_VIEW)
            | Audience::EVERYONE;
        if !relation.intersects(subject.audience) {
            return Standing::ABSENT;
        }
        Standing::new(relation, subject.placed && relation.intersects(scene.pose_audience))
    }

    /// Whether any part of a placed entity is in the area of interest, and not hidden.
    fn sees(&self, index: u32, was_in_view: bool) -> bool {
        let Self { scene, world, .. } = *self;
        let Some((player, view)) = self.player.zip(self.viewpoint) else { return false };
        let radius = if was_in_view { view.radius.max(view.leave_radius) } else { view.radius };
        let subject = &scene.subjects[index as usize];
        let (at, entity) = (subject.position, Entity { index, generation: subject.generation });
        (at.within(view.centre, radius)
            || scene.space.reaches(world, index as usize, at, view.centre, radius))
            && !(scene.may_hide && world.hides(player, entity))
    }
}
