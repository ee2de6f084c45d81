use std::mem;
use std::sync::Arc;
use std::time::Instant;

use crate::Error;
use crate::sync::{Condvar, Mutex};

/// Two buffers of `T` that pass between a [`Writer`] and a [`Reader`], and a `Note` that travels back.
///
/// The slot never clears, copies or reallocates a buffer: each comes back as the other end left it.
/// An end owns the buffer it works on, so the lock is held only to hand one over.
pub struct Slot<T, Note = ()> {
    state: Mutex<State<T, Note>>,
    sealed: Condvar,
    released: Condvar,
    /// Apart from `released`, so that a release does not wake a writer that only pauses.
    reader_left: Condvar,
}

struct State<T, Note> {
    /// Even epochs use the first and odd epochs the second.
    buffers: [Buffer<T>; 2],
    note: Note,
    closed: bool,
}

enum Buffer<T> {
    Empty(Box<T>),
    Writing,
    Sealed(Box<T>),
    Reading,
}

/// The end of a [`Slot`] that fills and seals. Dropping it discards an epoch that is not sealed.
pub struct Writer<T, Note = ()> {
    slot: Arc<Slot<T, Note>>,
    turn: Turn<T>,
}

/// The end of a [`Slot`] that consumes and releases.
pub struct Reader<T, Note = ()> {
    slot: Arc<Slot<T, Note>>,
    turn: Turn<T>,
}

/// The epoch that one end has reached, and its contents once acquired.
struct Turn<T> {
    epoch: u64,
    contents: Option<Box<T>>,
}

impl<T, Note> Slot<T, Note> {
    /// Makes a slot at epoch 0 and returns its ends. `first_note` stands until the first release.
    pub fn open(buffers: [T; 2], first_note: Note) -> (Writer<T, Note>, Reader<T, Note>) {
        let buffers = buffers.map(|contents| Buffer::Empty(Box::new(contents)));
        let slot = Arc::new(Self {
            state: Mutex::new(State { buffers, note: first_note, closed: false }),
            sealed: Condvar::new(),
            released: Condvar::new(),
            reader_left: Condvar::new(),
        });
        (Writer { slot: Arc::clone(&slot), turn: Turn::FIRST }, Reader { slot, turn: Turn::FIRST })
    }
}

impl<T, Note> Writer<T, Note> {
    /// The epoch to be sealed next.
    pub fn epoch(&self) -> u64 {
        self.turn.epoch
    }

    /// The buffer to fill for `epoch`, waiting until the reader has released `epoch - 2`.
    /// Until the seal, further calls return the same buffer at once.
    ///
    /// # Errors
    ///
    /// [`Error::WrongEpoch`], or [`Error::Closed`] if the reader is gone.
    pub fn acquire(&mut self, epoch: u64) -> Result<&mut T, Error> {
        self.turn.acquire(epoch, || {
            let mut state = self.slot.state.lock();
            self.slot.released.wait_while(&mut state, |state| state.awaits_release(epoch));
            state.check_open()?;
            Ok(state.buffer(epoch).lend(Buffer::Writing))
        })
    }

    /// Hands `epoch` to the reader. Never waits.
    ///
    /// # Errors
    ///
    /// [`Error::WrongEpoch`], [`Error::NotAcquired`], or [`Error::Closed`] if the reader is gone.
    pub fn seal(&mut self, epoch: u64) -> Result<(), Error> {
        let mut state = self.slot.state.lock();
        state.check_open()?;
        *state.buffer(epoch) = Buffer::Sealed(self.turn.finish(epoch)?);
        drop(state);
        self.slot.sealed.notify_one();
        Ok(())
    }

    /// Waits until the reader has released every sealed epoch, and returns its latest note.
    /// The note for an epoch is therefore never a stale one.
    ///
    /// # Errors
    ///
    /// [`Error::Closed`] if the reader is gone.
    pub fn wait_for_note(&mut self) -> Result<Note, Error>
    where
        Note: Copy,
    {
        // Before the first seal this wraps to the odd buffer, which is empty.
        let last_sealed = self.turn.epoch.wrapping_sub(1);
        let mut state = self.slot.state.lock();
        self.slot.released.wait_while(&mut state, |state| state.awaits_release(last_sealed));
        state.check_open()?;
        Ok(state.note)
    }

    /// Sleeps until `deadline`. Only the reader's leaving cuts the sleep short.
    ///
    /// # Errors
    ///
    /// [`Error::Closed`] if the reader is gone.
    pub fn pause_until(&mut self, deadline: Instant) -> Result<(), Error> {
        let mut state = self.slot.state.lock();
        self.slot.reader_left.wait_while_until(&mut state, |state| !state.closed, deadline);
        state.check_open()
    }
}

impl<T, Note> Reader<T, Note> {
    /// The epoch to be released next.
    pub fn epoch(&self) -> u64 {
        self.turn.epoch
    }

    /// The contents of `epoch`, waiting until the writer has sealed it.
    /// Until the release, further calls return the same buffer at once.
    ///
    /// # Errors
    ///
    /// [`Error::WrongEpoch`], or [`Error::Closed`] if the writer is gone and all it sealed is read.
    pub fn acquire(&mut self, epoch: u64) -> Result<&mut T, Error> {
        self.turn.acquire(epoch, || {
            let mut state = self.slot.state.lock();
            self.slot.sealed.wait_while(&mut state, |state| state.awaits_seal(epoch));
            match state.buffer(epoch) {
                buffer @ Buffer::Sealed(_) => Ok(buffer.lend(Buffer::Reading)),
                _ => Err(Error::Closed),
            }
        })
    }

    /// Gives the buffer of `epoch` back, with a note for [`Writer::wait_for_note`]. Never waits,
    /// and succeeds even if the writer is gone, because another sealed epoch may remain.
    ///
    /// # Errors
    ///
    /// [`Error::WrongEpoch`] or [`Error::NotAcquired`].
    pub fn release(&mut self, epoch: u64, note: Note) -> Result<(), Error> {
        let contents = self.turn.finish(epoch)?;
        let mut state = self.slot.state.lock();
        *state.buffer(epoch) = Buffer::Empty(contents);
        state.note = note;
        drop(state);
        self.slot.released.notify_one();
        Ok(())
    }
}

impl<T, Note> Drop for Writer<T, Note> {
    fn drop(&mut self) {
        self.slot.state.lock().closed = true;
        self.slot.sealed.notify_one();
    }
}

impl<T, Note> Drop for Reader<T, Note> {
    fn drop(&mut self) {
        self.slot.state.lock().closed = true;
        self.slot.released.notify_one();
        self.slot.reader_left.notify_one();
    }
}

impl<T, Note> State<T, Note> {
    fn buffer(&mut self, epoch: u64) -> &mut Buffer<T> {
        &mut self.buffers[(epoch % 2) as usize]
    }

    fn awaits_seal(&mut self, epoch: u64) -> bool {
        !self.closed && matches!(self.buffer(epoch), Buffer::Empty(_) | Buffer::Writing)
    }

    fn awaits_release(&mut self, epoch: u64) -> bool {
        !self.closed && matches!(self.buffer(epoch), Buffer::Sealed(_) | Buffer::Reading)
    }

    fn check_open(&self) -> Result<(), Error> {
        if self.closed { Err(Error::Closed) } else { Ok(()) }
    }
}

impl<T> Buffer<T> {
    /// Takes the contents out and moves on to the `next` stage.
    fn lend(&mut self, next: Self) -> Box<T> {
        match mem::replace(self, next) {
            Self::Empty(contents) | Self::Sealed(contents) => contents,
            Self::Writing | Self::Reading => unreachable!("a buffer is lent to one end at a time"),
        }
    }
}

impl<T> Turn<T> {
    const FIRST: Self = Self { epoch: 0, contents: None };

    fn acquire(
        &mut self,
        epoch: u64,
        fetch: impl FnOnce() -> Result<Box<T>, Error>,
    ) -> Result<&mut T, Error> {
        self.check_epoch(epoch)?;
        let contents = self.contents.take().map_or_else(fetch, Ok)?;
        Ok(self.contents.insert(contents))
    }

    fn finish(&mut self, epoch: u64) -> Result<Box<T>, Error> {
        self.check_epoch(epoch)?;
        let contents = self.contents.take().ok_or(Error::NotAcquired { epoch })?;
        self.epoch += 1;
        Ok(contents)
    }

    fn check_epoch(&self, named: u64) -> Result<(), Error> {
        let expected = self.epoch;
        if named == expected { Ok(()) } else { Err(Error::WrongEpoch { expected, named }) }
    }
}
