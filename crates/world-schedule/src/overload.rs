use std::time::Duration;

use crate::Batch;

const OVERLOAD_AFTER: Duration = Duration::from_secs(2);
/// Longer than the onset, because shedding load is itself what makes batches look calm.
const RECOVER_AFTER: Duration = Duration::from_secs(5);
/// One long freeze is one observation, not proof that the work is too much.
const MAX_WEIGHT_PER_BATCH: Duration = Duration::from_millis(500);

/// Tells lasting overload from a passing stall.
///
/// A batch is *strained* if it overran, left a backlog or moved the timeline, and otherwise *calm*.
/// It weighs the time since the batch before it ended, up to half a second. Overload begins once
/// strained time outweighs calm time by 2 s, and ends once calm time outweighs strained by 5 s.
/// So a freeze of any length that is caught up within a second is not overload.
#[derive(Clone, Debug, Default)]
pub struct OverloadDetector {
    overloaded: bool,
    /// Net time that speaks against the present state.
    evidence: Duration,
    last_batch_end: Option<Duration>,
}

impl OverloadDetector {
    /// Weighs a batch that took `execution`. Returns the new state if it changed.
    pub fn observe(&mut self, batch: &Batch, execution: Duration) -> Option<bool> {
        let end = batch.started_at.saturating_add(execution);
        let previous_end = self.last_batch_end.replace(end).unwrap_or(batch.started_at);
        let weight = end.saturating_sub(previous_end).min(MAX_WEIGHT_PER_BATCH);

        let strained =
            batch.is_overrun(execution) || batch.is_capped() || batch.timeline_moved_by.is_some();
        if strained == self.overloaded {
            self.evidence = self.evidence.saturating_sub(weight);
            return None;
        }
        self.evidence += weight;
        if self.evidence < if strained { OVERLOAD_AFTER } else { RECOVER_AFTER } {
            return None;
        }
        self.overloaded = strained;
        self.evidence = Duration::ZERO;
        Some(strained)
    }

    /// Whether the host is overloaded now.
    pub fn is_overloaded(&self) -> bool {
        self.overloaded
    }
}
