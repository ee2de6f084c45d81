use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use crate::{
    Error, Recording, Tail, WorldId,
    error::During,
    file::{Listing, Preamble, journal_path, put_record},
};

/// The sole right to write to a directory. The system takes it back when the process ends.
#[derive(Debug)]
pub struct Directory {
    path: PathBuf,
    _lock: File,
}

impl Directory {
    /// Locks `path`, making the directory if need be.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).during("create", path)?;
        let lock_path = path.join("recording.lock");
        let lock = private().create(true).open(&lock_path).during("open", &lock_path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(path.into())),
            Err(TryLockError::Error(cause)) => Err(cause).during("lock", &lock_path),
        }
    }

    /// The directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The recording in it, unless it is new.
    pub fn recording(&self) -> Result<Option<Recording>, Error> {
        match Recording::open(&self.path) {
            Err(Error::NoRecording(_)) => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// Cuts off what follows `tail` and closes its journal, so that a new run can follow.
    /// If it is cut short itself, it can be done again.
    pub fn close_run(&self, world: WorldId, tail: Tail) -> Result<(), Error> {
        let journals = Listing::read(&self.path)?.journals;
        for &later in journals.iter().rev().take_while(|&&later| later > tail.segment) {
            let path = journal_path(&self.path, later);
            fs::remove_file(&path).during("remove", &path)?;
        }
        File::open(&self.path).and_then(|dir| dir.sync_all()).during("sync", &self.path)?;
        let path = journal_path(&self.path, tail.segment);
        close_journal(&path, world, tail).during("write", &path)
    }
}

fn close_journal(path: &Path, world: WorldId, tail: Tail) -> io::Result<()> {
    let mut missing = Vec::new();
    if tail.offset == 0 {
        missing = Preamble { world, segment: tail.segment }.to_bytes();
    }
    if !tail.ended {
        put_record(&mut missing, |_| {})?;
    }
    let mut file = private().append(true).open(path)?;
    file.set_len(tail.offset)?;
    file.write_all(&missing)?;
    file.sync_all()
}

/// Opens for writing. A new file is for its owner alone: it holds players' names and identities.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).mode(0o600);
    options
}
