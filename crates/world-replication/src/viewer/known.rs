use world_core::{Audience, Entity};
use world_protocol::delta::{Pose, Writer};

use crate::{Stamp, scene::Scene};

/// What is remembered of one entity for one viewer.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub index: u32,
    /// When the client's copy was last up to date.
    pub current_at: Stamp,
    /// The client's copy.
    pub pose: Pose,
    /// On what terms the client has it, and on what terms it should.
    pub held: Standing,
    pub wanted: Standing,
    /// Whether its news is left out of the snapshot being written.
    pub deferred: bool,
    /// For how many snapshots it has been.
    pub waited: u32,
}

/// A viewer's relation to an entity, and whether that gets them a transform. When it changes the
/// entity is sent afresh, which is how components come and go with the relation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Standing(u8);

impl Standing {
    pub const ABSENT: Self = Self(0);
    /// The client holds an earlier entity of this index.
    pub const SUPERSEDED: Self = Self(0x80);
    const POSED: u8 = 0x40;

    #[inline]
    pub fn new(relation: Audience, posed: bool) -> Self {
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

    #[inline]
    fn is_posed(self) -> bool {
        self.0 & Self::POSED != 0
    }
}

impl Known {
    /// Writes what the client lacks, and returns what is to be remembered then.
    #[inline(always)]
    pub fn send(&self, scene: &Scene, writer: &mut Writer<'_>, components: &mut Vec<u8>) -> Self {
        let (subject, wanted) = (&scene.subjects[self.index as usize], self.wanted);
        let precision = scene.pose_precision[usize::from(wanted.is_own())];
        let pose = if wanted.is_posed() {
            Pose::new(subject.transform, precision)
        } else {
            Pose::default()
        };
        if self.held == wanted && !subject.changed_since(self.current_at, wanted.relation()) {
            writer.update(self.pose, pose, &[]);
        } else {
            self.send_with_components(scene, pose, writer, components);
        }
        Self { current_at: scene.stamp, pose, held: wanted, waited: 0, ..*self }
    }

    #[inline(never)]
    fn send_with_components(
        &self,
        scene: &Scene,
        pose: Pose,
        writer: &mut Writer<'_>,
        components: &mut Vec<u8>,
    ) {
        let (index, wanted) = (self.index as usize, self.wanted);
        let since = (self.held == wanted).then_some(self.current_at);
        components.clear();
        scene.put_components(index, wanted.relation(), since, components);
        if since.is_some() {
            writer.update(self.pose, pose, components);
        } else {
            let entity = Entity { index: self.index, generation: scene.subjects[index].generation };
            writer.enter(entity, wanted.is_own(), wanted.is_posed().then_some(pose), components);
        }
    }

    /// Leaves the client's copy as it is, unless it is of an entity that no longer exists.
    #[inline]
    pub fn postpone(&self, writer: &mut Writer<'_>) -> Self {
        let mut next = Self { deferred: false, waited: self.waited.saturating_add(1), ..*self };
        match self.held {
            Standing::ABSENT => {}
            Standing::SUPERSEDED => {
                writer.remove();
                next.held = Standing::ABSENT;
            }
            _ => writer.keep(),
        }
        next
    }
}
