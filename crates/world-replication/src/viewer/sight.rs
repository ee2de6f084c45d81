//! Decides what a viewer sees.

use world_core::{Audience, Entity, Group, PlayerId, Viewpoint, World};

use super::known::{Known, Standing};
use crate::scene::{Disc, Scene};

/// Up to this many newcomers are put in their places one by one; for more, the list is sorted.
const INSERTS_MAX: usize = 16;

/// One viewer's look at one capture.
pub(super) struct Eyes<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub player: Option<PlayerId>,
    pub group: Option<Group>,
    pub viewpoint: Option<Viewpoint>,
}

#[derive(Default)]
pub(super) struct Sight {
    /// By entity index: the last look that dealt with it. Counting looks saves clearing this.
    considered: Vec<u8>,
    look: u8,
    newcomers: Vec<Known>,
}

impl Sight {
    /// Settles what is `wanted` of each entry of `list`, and adds the entities that it lacks.
    pub fn look(&mut self, eyes: &Eyes<'_>, regrouped: bool, list: &mut Vec<Known>) {
        self.considered.resize(eyes.scene.subjects.len(), 0);
        if self.look == u8::MAX {
            self.considered.fill(0);
            self.look = 0;
        }
        self.look += 1;
        self.review(eyes, regrouped, list);
        self.discover(eyes);

        if self.newcomers.len() > INSERTS_MAX {
            list.append(&mut self.newcomers);
            list.sort_unstable_by_key(|known| known.index);
        }
        for newcomer in self.newcomers.drain(..) {
            list.insert(list.partition_point(|known| known.index < newcomer.index), newcomer);
        }
    }

    fn review(&mut self, eyes: &Eyes<'_>, regrouped: bool, list: &mut [Known]) {
        let (subjects, considered) = (&eyes.scene.subjects[..], &mut self.considered[..]);
        // What is in here stays in view with no further question.
        let plain_view = match eyes.viewpoint {
            Some(view) if !eyes.scene.may_hide => Disc::new(view.centre, view.leave_radius),
            _ => Disc::EMPTY,
        };
        for known in list {
            let subject = &subjects[known.index as usize];
            considered[known.index as usize] = self.look;
            let stands = match known.wanted {
                Standing::NEARBY => plain_view.contains(subject.position),
                other => other == Standing::DISTANT && !subject.placed,
            };
            if !stands || regrouped || subject.reshaped > known.current_at {
                eyes.reconsider(known);
            }
        }
    }

    fn discover(&mut self, eyes: &Eyes<'_>) {
        let (scene, look, considered) = (eyes.scene, self.look, &mut self.considered[..]);
        let newcomers = &mut self.newcomers;
        let mut offer = |index: u32, plausible: bool| {
            // One rare branch: `plausible` alone would be guessed wrong half the time.
            if plausible & (considered[index as usize] != look) {
                considered[index as usize] = look;
                eyes.consider(index, newcomers);
            }
        };
        if let Some(view) = eyes.viewpoint {
            for (disc, run) in scene.space.near(view.centre, view.radius) {
                run.iter().for_each(|&(at, index)| offer(index, disc.contains(at)));
            }
        }
        scene.public.iter().for_each(|&index| offer(index, true));
        if let Some(player) = eyes.player {
            scene.owners.of(player.into()).for_each(|index| offer(index, true));
        }
        if let Some(group) = eyes.group {
            scene.groups.of(group.0.into()).for_each(|index| offer(index, true));
        }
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
