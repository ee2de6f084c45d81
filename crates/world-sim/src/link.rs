use std::{collections::VecDeque, time::Duration};

use world_core::Random;

/// The way between one client and the host. Like TCP it keeps order, so what is delayed holds up
/// what follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link {
    /// The least time each way.
    pub latency: Duration,
    /// Each message takes up to this much longer.
    pub jitter: Duration,
    /// Nothing reaches the host before then.
    pub up_stalled_until: Duration,
    /// Nothing reaches the client before then, though it goes on sending.
    pub down_stalled_until: Duration,
}

impl Link {
    /// A steady link.
    pub fn round_trip_ms(milliseconds: u64) -> Self {
        Self { latency: Duration::from_millis(milliseconds) / 2, ..Self::default() }
    }

    /// The same with jitter each way.
    pub fn jitter_ms(self, milliseconds: u64) -> Self {
        Self { jitter: Duration::from_millis(milliseconds), ..self }
    }

    pub(crate) fn delay(&self, random: &mut Random) -> Duration {
        self.latency + self.jitter * random.below(1000) / 1000
    }
}

/// One direction of a connection. An item without bytes is its end.
#[derive(Default)]
pub(crate) struct Pipe(VecDeque<(Duration, Option<Vec<u8>>)>);

impl Pipe {
    pub fn push(&mut self, at: Duration, bytes: Option<Vec<u8>>) {
        self.0.push_back((self.0.back().map_or(at, |last| last.0.max(at)), bytes));
    }

    /// Loses all that is on its way, and ends at `at`.
    pub fn cut(&mut self, at: Duration) {
        self.0 = VecDeque::from([(at, None)]);
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.0.front().map(|first| first.0)
    }

    pub fn pop(&mut self, now: Duration) -> Option<(Duration, Option<Vec<u8>>)> {
        self.0.pop_front_if(|first| first.0 <= now)
    }

    pub fn size_bytes(&self) -> usize {
        self.0.iter().flat_map(|(_, bytes)| bytes).map(Vec::len).sum()
    }
}
