use std::ops::RangeInclusive;

use crate::slots::Slots;

/// The open sessions, by their low half. It is small enough to stay in the cache, so that the
/// connections and seats that a batch needs can be asked for ahead, and the rest left alone.
#[derive(Default)]
pub(crate) struct Sessions {
    entries: Slots<Entry>,
    count: usize,
    opened_so_far: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    session: u64,
    /// The slot of its connection.
    pub slot: u32,
    /// The place of its seat; a spectator has none.
    pub seat: Option<u32>,
    /// Shifts this client's snapshot turns against the others'.
    offset: u32,
}

impl Sessions {
    pub fn insert(&mut self, session: u64, slot: usize, seat: Option<u32>) {
        debug_assert!(self.entries.get(place(session)).is_none(), "session {session} is open");
        let entry = Entry { session, slot: slot as u32, seat, offset: self.opened_so_far };
        self.entries.insert(place(session), entry);
        self.count += 1;
        self.opened_so_far = self.opened_so_far.wrapping_add(1);
    }

    pub fn remove(&mut self, session: u64) {
        self.count -= usize::from(self.entries.remove(place(session)).is_some());
    }

    pub fn get(&self, session: u64) -> Option<&Entry> {
        self.entries.get(place(session)).filter(|entry| entry.session == session)
    }

    pub fn slot_of(&self, session: u64) -> Option<usize> {
        self.get(session).map(|entry| entry.slot as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn prefetch(&self) {
        self.entries.prefetch();
    }
}

impl Entry {
    /// Whether one of `turns` turns in every `ticks` ticks falls within `batch`.
    pub fn has_turn(&self, batch: &RangeInclusive<u64>, turns: u64, ticks: u64) -> bool {
        let before = (batch.start() + u64::from(self.offset)) * turns % ticks;
        before + (batch.end() - batch.start() + 1) * turns >= ticks
    }
}

fn place(session: u64) -> usize {
    session as u32 as usize
}
