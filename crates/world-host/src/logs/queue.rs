//! Standard error, behind a queue: a reader that has stopped costs lines, never a tick.

use std::{
    io::{self, Write},
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::Duration,
};

use tracing::warn;

/// Lines that may wait to be written. Further ones are dropped, and counted.
const QUEUE_LINES: usize = 1024;
/// How long an exiting process waits for a reader to take its last lines.
pub(crate) const FLUSH_WAIT: Duration = Duration::from_secs(2);

/// There is one standard error to a process, however many hosts it runs.
static DROPPED_LINES: AtomicU64 = AtomicU64::new(0);

pub(crate) fn dropped_lines() -> u64 {
    DROPPED_LINES.load(Relaxed)
}

/// A writer that never blocks and never fails. Each write is one line.
#[derive(Clone)]
pub(super) struct Queue(SyncSender<Entry>);

enum Entry {
    Line(Vec<u8>),
    Flush(SyncSender<()>),
}

impl Queue {
    pub(super) fn start() -> io::Result<Self> {
        let (queue, entries) = mpsc::sync_channel(QUEUE_LINES);
        thread::Builder::new().name("logs".into()).spawn(move || write_out(&entries))?;
        Ok(Self(queue))
    }

    pub(super) fn finish(self) {
        let (done, written) = mpsc::sync_channel(1);
        if self.0.try_send(Entry::Flush(done)).is_ok() {
            _ = written.recv_timeout(FLUSH_WAIT);
        }
    }
}

fn write_out(entries: &Receiver<Entry>) {
    let mut confessed = 0;
    while let Ok(first) = entries.recv() {
        for entry in [first].into_iter().chain(entries.try_iter()) {
            match entry {
                Entry::Line(line) => _ = io::stderr().write_all(&line),
                Entry::Flush(done) => _ = done.send(()),
            }
        }
        // The queue is empty, so this line has room.
        let lines = dropped_lines() - confessed;
        if lines > 0 {
            warn!(lines, "dropped log lines: their reader did not keep up");
            confessed += lines;
        }
    }
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.0.try_send(Entry::Line(line.to_vec())).is_err() {
            DROPPED_LINES.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
