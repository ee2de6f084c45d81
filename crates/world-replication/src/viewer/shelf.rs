//! Keeps a viewer's notices out of the way.
//!
//! A [notice](crate::scene::Subject::notice), such as a player's name, goes to everyone and
//! then stays as it is. Left in the list, each would cost every viewer a look in every snapshot.

use super::known::{Known, Standing, merge};
use crate::{Stamp, scene::Scene};

/// A search of more than this reads too few of them.
const PREFETCHED_MAX: usize = 128;

/// The notices that a client holds, and that its list does without for now.
#[derive(Default)]
pub(super) struct Shelf {
    /// Rising.
    indices: Vec<u32>,
    /// When the list was last searched for notices, unless they have been put back since.
    stocked_at: Option<Stamp>,
}

impl Shelf {
    /// How many of them come before an entity in the client's list.
    #[inline]
    pub fn count_before(&self, index: u32) -> usize {
        self.indices.partition_point(|&notice| notice < index)
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn is_stocked(&self) -> bool {
        self.stocked_at.is_some()
    }

    /// Whether these are as they were, and the client lacks nothing that is for everyone.
    pub fn is_current(&self, scene: &Scene) -> bool {
        self.stocked_at.is_some_and(|stamp| scene.notices_changed_at <= stamp)
    }

    pub fn prefetch(&self) {
        cache_hint::prefetch(&self.indices[..self.len().min(PREFETCHED_MAX)]);
    }

    /// Takes the notices out of a list that is up to date, unless it has done so already.
    pub fn stock(&mut self, scene: &Scene, list: &mut Vec<Known>) {
        if !self.is_stocked() {
            let is_notice = |known: &mut Known| {
                known.held == Standing::DISTANT && scene.subjects[known.index as usize].notice
            };
            self.indices.extend(list.extract_if(.., is_notice).map(|known| known.index));
            self.stocked_at = Some(scene.stamp);
        }
    }

    /// Puts them back in their places.
    pub fn clear_into(&mut self, list: &mut Vec<Known>) {
        let Some(current_at) = self.stocked_at.take() else { return };
        let (held, wanted) = (Standing::DISTANT, Standing::DISTANT);
        let known = |index| Known { index, current_at, held, wanted, ..Known::default() };
        merge(list, self.indices.drain(..).map(known));
    }
}
