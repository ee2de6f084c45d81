//! What a series of `/status` samples says about a host's ticks.

use serde::Serialize;

use crate::rig::Status;

/// The last samples, of which one must find the host on time. One alone may fall in a hiccup.
const FINAL_SAMPLES: usize = 3;
/// A sample falls anywhere between two ticks, and may find the next one still running.
pub const SAMPLING_SLACK_TICKS: f64 = 2.0;

/// Whether every tick ran, in order and in time.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Timeline {
    /// Tick numbers that were passed over or used twice.
    pub misnumbered_ticks: u64,
    /// Ticks that were due by the clock and had not run by the end.
    pub missing_ticks: u64,
    /// Times that the host gave up on a backlog.
    pub timeline_moves: u64,
    /// The longest time over which every sample found a backlog.
    pub longest_backlog_ms: u64,
}

impl Timeline {
    pub fn of(samples: &[Status]) -> Self {
        let mut timeline = Self::default();
        for (before, after) in samples.iter().zip(samples.iter().skip(1)) {
            let ticks_run = after.ticks.saturating_sub(before.ticks);
            timeline.misnumbered_ticks += (before.tick + ticks_run).abs_diff(after.tick);
            timeline.timeline_moves += after.timeline_moves.saturating_sub(before.timeline_moves);
        }
        let backlogs = samples.split(|sample| sample.backlog_ticks == 0);
        let lengths =
            backlogs.filter_map(|run| run.last()?.uptime_ms.checked_sub(run[0].uptime_ms));
        timeline.longest_backlog_ms = lengths.max().unwrap_or(0);

        // In a short run, the early samples must not be their own yardstick.
        let late = &samples[samples.len().saturating_sub(FINAL_SAMPLES).max(samples.len() / 2)..];
        let lost = least_lateness(late) - least_lateness(samples);
        if lost > SAMPLING_SLACK_TICKS {
            timeline.missing_ticks = lost.round() as u64;
        }
        timeline
    }
}

/// The lateness of the most punctual sample.
pub fn least_lateness(samples: &[Status]) -> f64 {
    samples.iter().map(Status::lateness).fold(f64::INFINITY, f64::min)
}
