use tracing::warn;
use world_engine::Outbound;
use world_journal::{Counts, Error, Writer};

use crate::outside::Outlet;

/// What the Publisher does with a batch before any of it leaves the host.
pub(crate) struct Recorder {
    writer: Option<Writer>,
    outlet: Outlet,
    checkpoints_skipped: u64,
}

impl Recorder {
    pub fn new(writer: Option<Writer>, outlet: Outlet) -> Self {
        Self { writer, outlet, checkpoints_skipped: 0 }
    }

    /// Writes the batch down. After an error it must not be published.
    pub fn record(&mut self, out: &mut Outbound) -> Result<(), Error> {
        let mut counts = Counts::default();
        if let Some(writer) = &mut self.writer {
            counts = writer.append(&out.record)?;
            out.checkpoint.take().map_or(Ok(()), |checkpoint| writer.checkpoint(checkpoint))?;
        }
        if counts.checkpoints_skipped > self.checkpoints_skipped {
            self.checkpoints_skipped = counts.checkpoints_skipped;
            warn!("skipped a checkpoint: the disk is still busy with the last one");
        }
        self.outlet.pass(out.outgoing.drain(..), counts);
        Ok(())
    }

    /// Waits for the disk, and lets the last outgoing events go.
    pub fn finish(mut self) -> Result<(), Error> {
        let counts = self.writer.map(Writer::finish).transpose()?.unwrap_or_default();
        self.outlet.pass([], counts);
        Ok(())
    }
}
