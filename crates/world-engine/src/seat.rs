use std::{collections::BTreeMap, time::Duration};

use world_core::{Credential, PlayerId};

use crate::{arrival::OWN_BOT, controls::Controls};

/// A player as the host knows them now, which may be ahead of the newest final tick.
pub(crate) struct Seat {
    pub id: PlayerId,
    pub identity: String,
    pub credential: Credential,
    pub stage: Stage,
    /// The slot of their connection.
    pub connection: Option<usize>,
    /// When they last connected or dropped, in time awake.
    pub since: Duration,
    /// How long they had been connected when they dropped.
    pub stayed: Duration,
    /// Whether a client has shown that it got the token. Until then nobody could resume.
    pub resumable: bool,
    pub controls: Controls,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The join is undecided, or not final yet.
    Joining,
    Playing,
    /// The seat is free once the leave is final.
    Leaving,
}

impl Seat {
    pub fn is_away(&self) -> bool {
        self.stage == Stage::Playing && self.connection.is_none()
    }
}

/// Finds the seats that can be taken again, without a search: after a restart everyone asks at once.
#[derive(Default)]
pub(crate) struct Claims(BTreeMap<(String, Credential), PlayerId>);

impl Claims {
    pub fn add(&mut self, seat: &Seat) {
        if seat.credential != OWN_BOT {
            self.0.insert((seat.identity.clone(), seat.credential), seat.id);
        }
    }

    pub fn remove(&mut self, seat: &Seat) {
        self.0.remove(&(seat.identity.clone(), seat.credential));
    }

    pub fn by_token(&self, identity: &str, credential: Credential) -> Option<PlayerId> {
        self.0.get(&(identity.into(), credential)).copied()
    }

    pub fn by_identity(&self, identity: &str) -> Option<PlayerId> {
        let any_token = (identity.into(), [0; 32])..=(identity.into(), [u8::MAX; 32]);
        self.0.range(any_token).next().map(|(_, &player)| player)
    }
}

/// Values under small numbers that are used again, lowest first, so tables by number stay dense.
pub(crate) struct Slots<T> {
    slots: Vec<Option<T>>,
    /// No slot below this one is free.
    full_below: usize,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), full_below: 0 }
    }
}

impl<T> Slots<T> {
    pub fn first_free(&mut self) -> usize {
        self.full_below += self.slots[self.full_below..].iter().map_while(Option::as_ref).count();
        self.full_below
    }

    pub fn insert(&mut self, slot: usize, value: T) {
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        self.slots[slot] = Some(value);
    }

    pub fn remove(&mut self, slot: usize) -> Option<T> {
        self.full_below = self.full_below.min(slot);
        self.slots.get_mut(slot)?.take()
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.get(slot)?.as_ref()
    }

    /// One more than the highest slot ever used.
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        self.slots.iter_mut().enumerate().filter_map(|(slot, value)| Some((slot, value.as_mut()?)))
    }
}

impl<T> std::ops::Index<usize> for Slots<T> {
    type Output = T;

    fn index(&self, slot: usize) -> &T {
        self.slots[slot].as_ref().expect("only slots in use are named")
    }
}

impl<T> std::ops::IndexMut<usize> for Slots<T> {
    fn index_mut(&mut self, slot: usize) -> &mut T {
        self.slots[slot].as_mut().expect("only slots in use are named")
    }
}
