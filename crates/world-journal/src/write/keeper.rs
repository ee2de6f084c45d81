//! The thread that syncs, writes checkpoints, prunes and has the next journal ready.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use super::{Counts, JournalFile, Store};
use crate::{Checkpoint, Error};

/// Nobody touches the disk while holding the lock, so an append never waits for the keeper.
pub struct Shared {
    pub state: Mutex<State>,
    pub changed: Condvar,
}

pub struct State {
    /// The journal being appended to.
    pub journal: Arc<JournalFile>,
    /// The next one. It is there only while the keeper is free for a checkpoint.
    pub spare: Option<Arc<JournalFile>>,
    /// The journal before this one, until the keeper takes it and the checkpoint after it.
    pub closed: Option<(Arc<JournalFile>, Checkpoint)>,
    pub counts: Counts,
    pub closing: bool,
    pub keeper_gone: bool,
    pub failure: Option<Error>,
}

impl Shared {
    pub fn new(journal: Arc<JournalFile>, spare: JournalFile) -> Self {
        let state = State {
            journal,
            spare: Some(Arc::new(spare)),
            closed: None,
            counts: Counts::default(),
            closing: false,
            keeper_gone: false,
            failure: None,
        };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }
}

pub fn run(shared: &Shared, mut store: Store, sync_interval: Duration) {
    let failure = keep(shared, &mut store, sync_interval).err();
    let mut state = shared.state.lock();
    (state.failure, state.keeper_gone) = (failure, true);
    // The directory stays locked for as long as the writer can append.
    shared.changed.notify_all();
    shared.changed.wait_while(&mut state, |state| !state.closing);
}

fn keep(shared: &Shared, store: &mut Store, sync_interval: Duration) -> Result<(), Error> {
    let mut round = Instant::now();
    loop {
        let mut state = shared.state.lock();
        let idle = |state: &mut State| state.closed.is_none() && !state.closing;
        shared.changed.wait_while_for(
            &mut state,
            idle,
            sync_interval.saturating_sub(round.elapsed()),
        );
        round = Instant::now();
        let (journal, closed) = (state.journal.clone(), state.closed.take());
        let (counts, closing) = (state.counts, state.closing);
        drop(state);

        if let Some((closed, _)) = &closed {
            store.close_journal(closed)?;
        }
        if counts.synced < counts.appended {
            store.sync(&journal)?;
            shared.state.lock().counts.synced = counts.appended;
        }
        if let Some((_, checkpoint)) = closed {
            store.write_checkpoint(journal.segment, &checkpoint)?;
            let spare = Arc::new(store.create_journal()?);
            let mut state = shared.state.lock();
            state.spare = Some(spare);
            state.counts.checkpoints += 1;
            shared.changed.notify_all();
        }
        if closing {
            let spare = shared.state.lock().spare.take();
            return spare.map_or(Ok(()), |spare| store.remove(&spare.path));
        }
    }
}
