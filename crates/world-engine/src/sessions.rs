use crate::slots::Slots;

/// The connection slot of each session.
#[derive(Default)]
pub(crate) struct Sessions {
    /// By the session's low half: the whole session, and its slot.
    slots: Slots<(u64, u32)>,
    count: usize,
}

impl Sessions {
    pub fn insert(&mut self, session: u64, slot: usize) {
        debug_assert!(self.slots.get(place(session)).is_none(), "session {session} is open");
        self.slots.insert(place(session), (session, slot as u32));
        self.count += 1;
    }

    pub fn remove(&mut self, session: u64) {
        self.count -= usize::from(self.slots.remove(place(session)).is_some());
    }

    pub fn slot_of(&self, session: u64) -> Option<usize> {
        let &(open, slot) = self.slots.get(place(session))?;
        (open == session).then_some(slot as usize)
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn prefetch(&self) {
        self.slots.prefetch();
    }
}

fn place(session: u64) -> usize {
    session as u32 as usize
}
