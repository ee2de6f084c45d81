use std::fmt;

use serde::{Deserialize, Serialize};

use crate::View;

/// Names an entity. An index is used again after a despawn, with a higher generation, so a stale
/// key finds nothing. Keys sort by index: that is the order of all iteration.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity {
    /// Its place in the world's tables.
    pub index: u32,
    /// How many entities had this index before.
    pub generation: u32,
}

impl Entity {
    /// The entity that holds world-wide state. It always exists.
    pub const WORLD: Self = Self { index: 0, generation: 0 };
}

/// Names a player from joining to leaving. Unlike an entity key it is given out before the tick,
/// so no rewind can change it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId {
    /// The player's seat.
    pub index: u32,
    /// Counts the players who had this seat, from 1: the default id is nobody's.
    pub generation: u32,
}

/// What components can be looked up by: an [`Entity`], or a [`PlayerId`] for the player's record.
pub trait Key: Copy {
    /// The living entity that this key names.
    fn entity(self, world: &View) -> Option<Entity>;
}

impl Key for Entity {
    #[inline]
    fn entity(self, world: &View) -> Option<Entity> {
        world.entity_at(self.index as usize).filter(|living| *living == self)
    }
}

impl Key for PlayerId {
    #[inline]
    fn entity(self, world: &View) -> Option<Entity> {
        world.record(self)
    }
}

macro_rules! index_and_generation {
    ($($key:ty: $letter:literal),*) => {$(
        impl From<$key> for u64 {
            fn from(key: $key) -> Self {
                Self::from(key.generation) << 32 | Self::from(key.index)
            }
        }

        impl fmt::Display for $key {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}.{}", $letter, self.index, self.generation)
            }
        }

        impl fmt::Debug for $key {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

index_and_generation!(Entity: 'e', PlayerId: 'p');
