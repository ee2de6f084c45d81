//! Decides what a viewer sees.

use std::mem;

use world_core::{Audience, Entity, PlayerId, Viewpoint, World};

use super::{
    known::{Known, Standing},
    marks::Marks,
};
use crate::scene::{Scene, Subject};

#[derive(Default)]
pub(super) struct Sight {
    marks: Marks,
    candidates: Vec<u32>,
    /// By entity index: what ownership or a group makes of the viewer. Cleared as it is read.
    ties: Vec<Audience>,
}

impl Sight {
    /// Replaces `merged` with what the viewer should have, and what they have and should not.
    pub fn merge(
        &mut self,
        scene: &Scene,
        world: &World,
        eyes: Option<PlayerId>,
        viewpoint: Option<Viewpoint>,
        mut old: &[Known],
        merged: &mut Vec<Known>,
    ) {
        self.gather(scene, world, eyes, viewpoint);
        let looking = eyes.zip(viewpoint);
        merged.clear();
        for &index in &self.candidates {
            while let [gone, rest @ ..] = old
                && gone.index < index
            {
                push_unwanted(merged, gone);
                old = rest;
            }
            let subject = &scene.subjects[index as usize];
            let mut known = match old {
                [known, rest @ ..] if known.index == index => {
                    old = rest;
                    *known
                }
                _ => Known { index, current_at: scene.stamp, ..Known::default() },
            };
            if subject.born > known.current_at {
                let held =
                    if known.held == Standing::ABSENT { known.held } else { Standing::SUPERSEDED };
                known = Known { held, wanted: Standing::ABSENT, current_at: scene.stamp, ..known };
            }

            let mut relation = mem::take(&mut self.ties[index as usize]);
            if relation != Audience::NOBODY
                || looking
                    .as_ref()
                    .is_some_and(|looking| sees(scene, world, looking, subject, &known))
            {
                relation = relation | Audience::IN_VIEW;
            }
            relation = relation | Audience::EVERYONE;
            if relation.intersects(subject.audience) {
                let posed = subject.placed && relation.intersects(scene.pose_audience);
                merged.push(Known { wanted: Standing::new(relation, posed), ..known });
            } else {
                push_unwanted(merged, &known);
            }
        }
        old.iter().for_each(|gone| push_unwanted(merged, gone));
    }

    /// Lists every entity that the viewer may have a relation to, in index order.
    fn gather(
        &mut self,
        scene: &Scene,
        world: &World,
        eyes: Option<PlayerId>,
        viewpoint: Option<Viewpoint>,
    ) {
        self.marks.make_room(scene.subjects.len());
        self.ties.resize(scene.subjects.len(), Audience::NOBODY);
        scene.public.iter().for_each(|&index| self.marks.insert(index));
        if let Some(Viewpoint { centre, radius, leave_radius, .. }) = viewpoint {
            scene.space.find(centre, radius.max(leave_radius), &mut self.candidates);
            self.candidates.iter().for_each(|&index| self.marks.insert(index));
        }
        if let Some(player) = eyes {
            let mut tie = |index: u32, tie: Audience| {
                self.marks.insert(index);
                self.ties[index as usize] = self.ties[index as usize] | tie;
            };
            scene.owners.of(player.into()).for_each(|index| tie(index, Audience::OWNER));
            if let Some(group) = world.group(player) {
                scene.groups.of(group.0.into()).for_each(|index| tie(index, Audience::GROUP));
            }
        }
        self.marks.drain_into(&mut self.candidates);
    }
}

/// Whether any part of an entity is in the area of interest, and not hidden.
#[inline]
fn sees(
    scene: &Scene,
    world: &World,
    &(player, Viewpoint { centre, radius, leave_radius, .. }): &(PlayerId, Viewpoint),
    subject: &Subject,
    known: &Known,
) -> bool {
    let was_in_view = known.wanted.relation().intersects(Audience::IN_VIEW);
    let radius = if was_in_view { radius.max(leave_radius) } else { radius };
    let (at, index) = (subject.transform.position, known.index);
    subject.placed
        && (at.within(centre, radius)
            || scene.space.reaches(world, index as usize, at, centre, radius))
        && !(scene.may_hide
            && world.hides(player, Entity { index, generation: subject.generation }))
}

#[inline]
fn push_unwanted(merged: &mut Vec<Known>, known: &Known) {
    if known.held != Standing::ABSENT {
        merged.push(Known { wanted: Standing::ABSENT, ..*known });
    }
}
