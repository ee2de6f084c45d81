//! Standard error, behind a queue: a reader that has stopped costs lines, never a tick.

use std::{
    backtrace::{Backtrace, BacktraceStatus},
    io::{self, IsTerminal, Write},
    panic,
    sync::mpsc::{self, SyncSender},
    thread,
    time::Duration,
};

use crate::Error;

/// Lines that may wait to be written. Further ones are dropped.
const QUEUE_LINES: usize = 1024;
/// How long an exiting process waits for the reader to take the last lines.
const FLUSH_WAIT: Duration = Duration::from_secs(2);

/// A writer that never blocks and never fails. Each write is one entry.
#[derive(Clone)]
pub(crate) struct Logs(SyncSender<Entry>);

enum Entry {
    Text(Vec<u8>),
    Flush(SyncSender<()>),
}

impl Logs {
    /// Sends `tracing`'s events and panic messages this way, unless the program has a subscriber.
    pub(crate) fn install() -> Result<Self, Error> {
        let (queue, entries) = mpsc::sync_channel(QUEUE_LINES);
        let write_all = move || {
            for entry in entries {
                match entry {
                    Entry::Text(text) => _ = io::stderr().write_all(&text),
                    Entry::Flush(done) => _ = done.send(()),
                }
            }
        };
        let thread = thread::Builder::new().name("logs".into());
        thread.spawn(write_all).map_err(Error::cannot("start a thread"))?;

        let (logs, writer) = (Self(queue.clone()), Self(queue));
        let format = tracing_subscriber::fmt().with_target(false);
        let format = format.with_ansi(io::stderr().is_terminal());
        if format.with_writer(move || writer.clone()).try_init().is_ok() {
            panic::set_hook(Box::new(|panic| {
                let (thread, trace) = (thread::current(), Backtrace::capture());
                let trace = (trace.status() == BacktraceStatus::Captured).then_some(trace);
                let trace = trace.map(|trace| format!("\n{trace}")).unwrap_or_default();
                tracing::error!("thread {} {panic}{trace}", thread.name().unwrap_or("unnamed"));
            }));
        }
        Ok(logs)
    }

    /// Waits a little for what is queued to be written.
    pub(crate) fn finish(self) {
        let (done, written) = mpsc::sync_channel(1);
        if self.0.try_send(Entry::Flush(done)).is_ok() {
            _ = written.recv_timeout(FLUSH_WAIT);
        }
    }
}

impl Write for Logs {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        _ = self.0.try_send(Entry::Text(text.to_vec()));
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
