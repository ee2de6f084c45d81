//! What a load generator counts, and the report made of it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Totals over all clients.
#[derive(Default)]
pub struct Meter {
    /// TCP or UDP payload received.
    pub down_bytes: u64,
    /// Snapshots received.
    pub snapshots: u64,
    /// Other players in those snapshots, where the protocol has any.
    pub others_seen: Option<u64>,
    inputs: u64,
    input_to_ack: Vec<Duration>,
}

impl Meter {
    pub(crate) fn report(mut self, joined: usize, errors: usize, span: Duration) -> Value {
        self.input_to_ack.sort_unstable();
        let per_client_second = |total: u64| total as f64 / joined as f64 / span.as_secs_f64();
        let percentile_ms = |percent: usize| {
            let rank = (self.input_to_ack.len() * percent).div_ceil(100);
            rank.checked_sub(1).map(|index| self.input_to_ack[index].as_secs_f64() * 1e3)
        };
        json!({
            "joined": joined,
            "errors": errors,
            "input_hz": per_client_second(self.inputs),
            "snapshot_hz": per_client_second(self.snapshots),
            "visible_mean": self.others_seen.map(|seen| seen as f64 / self.snapshots as f64),
            "down_bytes_per_second": per_client_second(self.down_bytes),
            "input_to_ack_ms": {
                "p50": percentile_ms(50),
                "p99": percentile_ms(99),
                "max": percentile_ms(100),
            },
        })
    }
}

/// One client's inputs, numbered from 1, and when those still unacknowledged were sent.
#[derive(Default)]
pub(crate) struct InputLog {
    acknowledged: u32,
    sent_at: VecDeque<Instant>,
}

impl InputLog {
    /// Records an input and returns its sequence.
    pub(crate) fn send(&mut self, now: Instant, meter: &mut Meter) -> u32 {
        meter.inputs += 1;
        self.sent_at.push_back(now);
        self.acknowledged + self.sent_at.len() as u32
    }

    /// Times every input up to `sequence`: one that a newer input overtook has waited too.
    pub(crate) fn acknowledge(&mut self, sequence: u32, now: Instant, meter: &mut Meter) {
        while self.acknowledged < sequence
            && let Some(sent_at) = self.sent_at.pop_front()
        {
            self.acknowledged += 1;
            meter.input_to_ack.push(now - sent_at);
        }
    }

    pub(crate) fn any_acknowledged(&self) -> bool {
        self.acknowledged > 0
    }
}

#[cfg(test)]
mod tests;
