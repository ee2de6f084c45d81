use std::{collections::VecDeque, time::Duration};

use world_core::PlayerId;
use world_protocol::ResumeToken;

/// An accepted session. Its slot is also its number as a viewer.
pub(crate) struct Connection {
    pub session: u64,
    /// Whose it is; a spectator is nobody.
    pub player: Option<PlayerId>,
    pub token: ResumeToken,
    pub own_bot: bool,
    pub welcomed: bool,
    /// When held input last counted, in time awake.
    pub heard_at: Duration,
    /// The margin of the newest timed input since the last snapshot.
    pub margin_us: Option<i32>,
    /// The number of a spectator's next event. A player's are numbered by their seat.
    pub next_event: u64,
    /// The count it last acknowledged. Most packets repeat it, and need no look at the ledger.
    pub events_seen: Option<u64>,
    pub pacing: Pacing,
}

/// When a client is sent snapshots. A socket cannot tell that its reader is slow, because kernel
/// buffers swallow minutes of them, so this goes by acknowledgements.
#[derive(Default)]
pub(crate) struct Pacing {
    /// The tick and the time of each unacknowledged snapshot.
    in_flight: VecDeque<(u64, Duration)>,
    newest_tick: Option<u64>,
    /// From a snapshot to its acknowledgement, smoothed.
    pub round_trip: Option<Duration>,
}

impl Pacing {
    /// Makes room for `window` snapshots in flight, so that a hiccup does not allocate.
    pub fn new(window: usize) -> Self {
        Self { in_flight: VecDeque::with_capacity(window), ..Self::default() }
    }

    pub fn prefetch(&self) {
        self.in_flight.front().map(cache_hint::prefetch);
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub fn sent(&mut self, tick: u64, now: Duration) {
        self.in_flight.push_back((tick, now));
        self.newest_tick = Some(tick);
    }

    /// Takes note that the snapshot of `tick` has arrived, and tells whether that can be true.
    pub fn acknowledge(&mut self, tick: u64, received_at: Duration) -> bool {
        while let Some((sent, at)) = self.in_flight.pop_front_if(|(sent, _)| *sent <= tick) {
            if sent == tick {
                let sample = received_at.saturating_sub(at);
                self.round_trip =
                    Some(self.round_trip.map_or(sample, |old| (old * 7 + sample) / 8));
            }
        }
        Some(tick) <= self.newest_tick
    }
}
