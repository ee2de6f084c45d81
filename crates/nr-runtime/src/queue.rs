//! The to-world queue of one event loop.
//!
//! Each session may fill only its share between two drains, so no session can crowd out another
//! and the whole stays within `queue_bytes` plus one frame a session. Lifecycle events always
//! have room; they are bounded by refusing handshakes instead.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Instant;

use parking_lot::Mutex;

use crate::stats::Counters;
use crate::{CloseReason, Events, SessionId};

pub(crate) struct Queue<Ticket> {
    waiting: Mutex<Waiting<Ticket>>,
    /// Changes only while `waiting` is locked.
    drains: AtomicU64,
    drain_awaited: AtomicBool,
    counters: Arc<Counters>,
}

struct Waiting<Ticket> {
    events: Events<Ticket>,
    accepted: usize,
}

/// What one session has queued since the drain numbered `drain`.
#[derive(Default)]
pub(crate) struct Share {
    drain: u64,
    used_bytes: usize,
}

impl<Ticket> Queue<Ticket> {
    pub(crate) fn new(counters: Arc<Counters>) -> Self {
        Self {
            waiting: Mutex::new(Waiting { events: Events::default(), accepted: 0 }),
            drains: AtomicU64::new(0),
            drain_awaited: AtomicBool::new(false),
            counters,
        }
    }

    pub(crate) fn drains(&self) -> u64 {
        self.drains.load(SeqCst)
    }

    pub(crate) fn used_bytes(&self, share: &Share) -> usize {
        if share.drain == self.drains() { share.used_bytes } else { 0 }
    }

    /// Sessions accepted since the last drain, whether or not they are still open.
    pub(crate) fn accepted(&self) -> usize {
        self.waiting.lock().accepted
    }

    pub(crate) fn push_accepted(&self, session: SessionId, ticket: Ticket) {
        self.change(|waiting| {
            waiting.accepted += 1;
            waiting.events.push_accepted(session, ticket);
        });
    }

    pub(crate) fn push_packet(
        &self,
        from: SessionId,
        share: &mut Share,
        bytes: &[u8],
        at: Instant,
    ) {
        self.change(|waiting| {
            let used_bytes = self.used_bytes(share) + Events::<Ticket>::ENTRY_BYTES + bytes.len();
            *share = Share { drain: self.drains(), used_bytes };
            waiting.events.push_packet(from, bytes, at);
        });
    }

    pub(crate) fn push_closed(&self, session: SessionId, reason: CloseReason) {
        self.change(|waiting| waiting.events.push_closed(session, reason));
    }

    /// Asks the next drain to wake the loop. Check [`Self::drains`] afterwards, in case that
    /// drain has just happened.
    pub(crate) fn await_drain(&self) {
        self.drain_awaited.store(true, SeqCst);
    }

    /// Moves everything to the end of `events`, and says whether the loop asked to be woken.
    pub(crate) fn drain_into(&self, events: &mut Events<Ticket>) -> bool {
        self.change(|waiting| {
            events.append(&mut waiting.events);
            waiting.accepted = 0;
            self.drains.fetch_add(1, SeqCst);
        });
        self.drain_awaited.swap(false, SeqCst)
    }

    fn change(&self, change: impl FnOnce(&mut Waiting<Ticket>)) {
        let mut waiting = self.waiting.lock();
        change(&mut waiting);
        self.counters.queued_events.set(waiting.events.len());
    }
}
