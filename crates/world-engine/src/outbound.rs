use std::ops::Range;

use world_journal::{Checkpoint, Epoch};
use world_protocol::{Close, CloseReason, Delivery, HostMessage};

use crate::Outgoing;

/// What one batch produced. The record is to be written before anything else leaves the host.
/// Filling it again reuses its memory.
#[derive(Default)]
pub struct Outbound {
    /// What the batch did to the world; empty unless recording.
    pub record: Epoch,
    /// Where the world stands after `record`, now and then.
    pub checkpoint: Option<Checkpoint>,
    /// What clients are sent.
    pub mail: Mail,
    /// Final events for the game's own code, to be handed over once `record` is synced.
    pub outgoing: Vec<Outgoing>,
}

impl Outbound {
    /// Whether there is nothing to record, send or hand over.
    pub fn is_empty(&self) -> bool {
        self.record.is_empty()
            && self.checkpoint.is_none()
            && self.mail.is_empty()
            && self.outgoing.is_empty()
    }

    pub(crate) fn begin(&mut self, epoch: u64) {
        self.record.begin(epoch);
        self.checkpoint = None;
        self.mail.letters.clear();
        self.mail.bytes.clear();
        self.outgoing.clear();
    }
}

/// Messages and closes, in the order in which they are to happen.
#[derive(Default)]
pub struct Mail {
    letters: Vec<(u64, Stored)>,
    bytes: Vec<u8>,
}

enum Stored {
    Message(Range<usize>, Delivery),
    Close(CloseReason),
}

/// One thing to do to a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Letter<'a> {
    /// Send a message.
    Message {
        /// To whom.
        session: u64,
        /// The encoded message.
        bytes: &'a [u8],
        /// Whether it may be lost.
        delivery: Delivery,
    },
    /// Close once what came before is sent. The last message has told the client why.
    Close {
        /// Whom.
        session: u64,
        /// Why, for logs and metrics.
        reason: CloseReason,
    },
}

impl Letter<'_> {
    /// The connection it concerns.
    pub fn session(&self) -> u64 {
        let (Self::Message { session, .. } | Self::Close { session, .. }) = self;
        *session
    }
}

impl Mail {
    /// The letters, in order.
    pub fn iter(&self) -> impl Iterator<Item = Letter<'_>> {
        self.letters.iter().map(|&(session, ref stored)| match *stored {
            Stored::Message(ref range, delivery) => {
                Letter::Message { session, bytes: &self.bytes[range.clone()], delivery }
            }
            Stored::Close(reason) => Letter::Close { session, reason },
        })
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    pub(crate) fn send(&mut self, session: u64, message: &HostMessage<'_>) {
        self.write(session, message.delivery(), |out| message.encode(out));
    }

    pub(crate) fn write(
        &mut self,
        session: u64,
        delivery: Delivery,
        encode: impl FnOnce(&mut Vec<u8>),
    ) {
        let start = self.bytes.len();
        encode(&mut self.bytes);
        self.letters.push((session, Stored::Message(start..self.bytes.len(), delivery)));
    }

    pub(crate) fn close(&mut self, session: u64, why: Close<'_>) {
        self.send(session, &HostMessage::Close(why));
        self.letters.push((session, Stored::Close(why.reason)));
    }
}
