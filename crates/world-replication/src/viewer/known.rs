use world_core::Audience;
use world_protocol::delta::{Pose, Step, Writer};

use super::bulletins::Need;
use crate::{
    Stamp,
    scene::{Disc, Glance, Subject},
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

    pub fn is_posed(self) -> bool {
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

    /// Whether what is wanted of it still holds, given that what is in `view` stays there.
    #[inline(always)]
    pub fn stands(&self, subject: &Subject, view: Disc) -> bool {
        match self.wanted {
            Standing::NEARBY => {
                subject.reshaped <= self.current_at && view.contains(subject.position)
            }
            _ => self.stands_anywhere(subject),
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

    /// Whether nothing has happened to it since the client got it on the present terms.
    #[inline(always)]
    pub fn is_unstirred(&self, glance: &Glance) -> bool {
        self.held == self.wanted && glance.stirred <= self.current_at
    }

    /// Whether it lies in `view`, just as the client has it.
    #[inline(always)]
    pub fn is_calm(&self, glance: &Glance, view: Disc) -> bool {
        let is_plain = [self.held.0, self.wanted.0] == [Standing::NEARBY.0; 2];
        is_plain & (glance.stirred <= self.current_at) & view.contains(glance.position)
    }

    #[inline]
    pub fn need(&self) -> Need {
        let copy = (self.held == self.wanted).then_some((self.current_at, self.pose));
        Need { index: self.index, standing: self.wanted, copy }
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

/// Adds `more` to `list`. Both are sorted by index.
pub(super) fn merge(
    list: &mut Vec<Known>,
    more: impl DoubleEndedIterator<Item = Known> + ExactSizeIterator,
) {
    let mut unmoved = list.len();
    list.resize(unmoved + more.len(), Known::default());
    for (earlier, known) in more.enumerate().rev() {
        while unmoved > 0 && list[unmoved - 1].index > known.index {
            list[unmoved + earlier] = list[unmoved - 1];
            unmoved -= 1;
        }
        list[unmoved + earlier] = known;
    }
}
