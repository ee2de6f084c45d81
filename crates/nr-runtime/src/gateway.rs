//! The way out: messages are gathered for each event loop and handed over in one go.

use std::sync::Arc;

use crate::SessionId;
use crate::mailbox::Mailbox;

/// What may happen to a message when its client cannot keep up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It arrives in order, or the session is closed as a slow reader.
    Reliable,
    /// It arrives in order, or is dropped whole.
    Droppable,
}

/// Where one thread sends to all sessions. Nothing leaves before [`Gateway::flush`], and
/// whatever is addressed to a session that has closed is discarded.
pub struct Gateway {
    loops: Vec<(Mail, Arc<Mailbox>)>,
}

impl Gateway {
    pub(crate) fn new(mailboxes: &[Arc<Mailbox>]) -> Self {
        Self { loops: mailboxes.iter().map(|mailbox| (Mail::default(), mailbox.clone())).collect() }
    }

    /// Queues one payload.
    pub fn send(&mut self, session: SessionId, payload: &[u8], delivery: Delivery) {
        let mail = self.mail_for(session);
        mail.entries.push((session, Entry::Send { len: payload.len(), delivery }));
        mail.bytes.extend_from_slice(payload);
    }

    /// Queues a close, which takes effect after what was sent before it.
    pub fn close(&mut self, session: SessionId) {
        self.mail_for(session).entries.push((session, Entry::Close));
    }

    /// Hands over what is queued: one wake-up for each loop that has mail, and one write for each
    /// connection. It never waits for a socket, only for a loop that is 16 MiB behind.
    pub fn flush(&mut self) {
        for (mail, mailbox) in &mut self.loops {
            if !mail.entries.is_empty() {
                mailbox.post(mail);
            }
        }
    }

    fn mail_for(&mut self, session: SessionId) -> &mut Mail {
        let owner = session.index as usize % self.loops.len();
        &mut self.loops[owner].0
    }
}

/// Orders for the sessions of one loop, stored flat.
#[derive(Default)]
pub(crate) struct Mail {
    entries: Vec<(SessionId, Entry)>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Entry {
    Send { len: usize, delivery: Delivery },
    Close,
}

pub(crate) enum Letter<'a> {
    Send(&'a [u8], Delivery),
    Close,
}

impl Mail {
    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(self.entries.as_slice()) + self.bytes.len()
    }

    /// Moves all of `other` to the end of `self`.
    pub(crate) fn append(&mut self, other: &mut Self) {
        if self.entries.is_empty() {
            return std::mem::swap(self, other);
        }
        self.entries.append(&mut other.entries);
        self.bytes.append(&mut other.bytes);
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.bytes.clear();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (SessionId, Letter<'_>)> {
        let mut end = 0;
        self.entries.iter().map(move |&(session, entry)| match entry {
            Entry::Send { len, delivery } => {
                end += len;
                (session, Letter::Send(&self.bytes[end - len..end], delivery))
            }
            Entry::Close => (session, Letter::Close),
        })
    }
}
