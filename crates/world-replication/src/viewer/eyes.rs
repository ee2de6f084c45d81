//! Decides whether a viewer gets an entity, and on what terms.

use world_core::{Audience, Entity, Fx, Group, PlayerId, Viewpoint, World};

use super::known::{Known, Standing};
use crate::{
    Stamp,
    scene::{Disc, Scene},
};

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
    /// That of the viewer whose turn is next.
    pub next_list: &'a [Known],
}

impl Eyes<'_> {
    /// The disc in which whatever is in view stays so with no further question, if there is one.
    #[inline]
    pub fn plain_view(&self) -> Option<Disc> {
        let view = self.viewpoint.filter(|_| !self.scene.may_hide && !self.regrouped)?;
        (view.leave_radius >= Fx::ZERO).then(|| Disc::new(view.centre, view.leave_radius))
    }

    #[inline(never)]
    pub fn consider(&self, index: u32, newcomers: &mut Vec<Known>) {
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
    pub fn reconsider(&self, known: &mut Known) {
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
