use world_core::{Audience, Entity};
use world_protocol::delta::{Pose, Step, Writer};

use crate::{
    Stamp,
    scene::{Scene, Subject},
};

/// What is remembered of one entity for one viewer.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub index: u32,
    /// When the client's copy was last up to date, or else when the entity was noticed.
    pub current_at: Stamp,
    /// The client's copy.
    pub pose: Pose,
    /// On what terms the client has it, and on what terms it should.
    pub held: Standing,
    pub wanted: Standing,
    /// How many snapshots its news has been left out of, counting the one being written.
    pub waited: u16,
}

/// A viewer's relation to an entity, and whether that gets them a transform. When it changes the
/// entity is sent afresh, which is how components come and go with the relation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Standing(u8);

impl Standing {
    pub const ABSENT: Self = Self(0);
    /// Somebody else's entity, in view.
    pub const NEARBY: Self = Self::new(Audience(Audience::IN_VIEW.0 | Audience::EVERYONE.0), true);
    /// Somebody else's entity, of which only what everyone gets is sent.
    pub const DISTANT: Self = Self::new(Audience::EVERYONE, false);
    /// The client holds an earlier entity of this index.
    pub const SUPERSEDED: Self = Self(0x80);
    const POSED: u8 = 0x40;

    pub const fn new(relation: Audience, posed: bool) -> Self {
        Self(relation.0 | if posed { Self::POSED } else { 0 })
    }

    #[inline]
    pub fn relation(self) -> Audience {
        Audience(self.0 & !Self::POSED)
    }

    #[inline]
    pub fn is_own(self) -> bool {
        self.relation().intersects(Audience::OWNER)
    }

    fn is_posed(self) -> bool {
        self.0 & Self::POSED != 0
    }
}

impl Known {
    /// Whether what is wanted of it still holds, wherever the viewer is.
    #[inline(always)]
    pub fn stands_anywhere(&self, subject: &Subject) -> bool {
        subject.reshaped <= self.current_at
            && match self.wanted {
                Standing::DISTANT => !subject.placed,
                other => other.relation().intersects(Audience::OWNER | Audience::GROUP),
            }
    }

    /// The step that would bring the client's copy up to date, if one does, as it does for most.
    #[inline(always)]
    pub fn step(&self, subject: &Subject) -> Option<Step> {
        let is_plain = self.held == Standing::NEARBY && self.wanted == Standing::NEARBY;
        if !is_plain || subject.changed_openly > self.current_at {
            return None;
        }
        self.pose.step_to(subject.pose)
    }

    /// Whether it is somebody else's entity, to which nothing at all has happened.
    #[inline(always)]
    pub fn is_current(&self, subject: &Subject) -> bool {
        self.held == self.wanted
            && subject.changed_openly.max(subject.reshaped) <= self.current_at
            && (self.wanted == Standing::DISTANT
                || self.wanted == Standing::NEARBY && self.pose == subject.pose)
    }

    /// Writes what the client lacks, and returns the pose that it then has.
    #[inline(never)]
    pub fn write_news(
        &self,
        scene: &Scene,
        writer: &mut Writer<'_>,
        components: &mut Vec<u8>,
    ) -> Pose {
        let (index, wanted) = (self.index as usize, self.wanted);
        let subject = &scene.subjects[index];
        let precision = scene.pose_precision[usize::from(wanted.is_own())];
        let pose = wanted.is_posed().then(|| Pose::new(subject.transform(), precision));
        let since = (self.held == wanted).then_some(self.current_at);
        components.clear();
        if since.is_none_or(|since| subject.changed > since) {
            scene.put_components(index, wanted.relation(), since, components);
        }
        if since.is_some() {
            writer.update(self.pose, pose.unwrap_or_default(), components);
        } else {
            let entity = Entity { index: self.index, generation: subject.generation };
            writer.enter(entity, wanted.is_own(), pose, components);
        }
        pose.unwrap_or_default()
    }

    /// Leaves the client's copy as it is, unless it is of an entity that no longer exists.
    #[inline]
    pub fn postpone(&mut self, writer: &mut Writer<'_>) {
        match self.held {
            Standing::ABSENT => {}
            Standing::SUPERSEDED => {
                writer.remove();
                self.held = Standing::ABSENT;
            }
            _ => writer.keep(),
        }
    }

    /// Removes the client's copy, if it ever got one.
    #[inline]
    pub fn withdraw(&self, writer: &mut Writer<'_>) {
        if self.held != Standing::ABSENT {
            writer.remove();
        }
    }
}
