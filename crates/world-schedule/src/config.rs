use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How fast a [`Schedule`](crate::Schedule) ticks and how it catches up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Ticks a second. Default 60.
    pub tick_rate_hz: NonZeroU32,
    /// The most ticks in one batch. More clears a backlog sooner, but input and snapshots wait for
    /// the whole batch. Default 4.
    pub max_catch_up_steps: NonZeroU32,
    /// How late the next tick may be before `on_max_backlog` applies. It counts as at least one
    /// step, or a late wake-up would be taken for a backlog. Default 10 s.
    pub max_backlog: Duration,
    /// What happens beyond `max_backlog`.
    pub on_max_backlog: BacklogPolicy,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            tick_rate_hz: const { NonZeroU32::new(60).unwrap() },
            max_catch_up_steps: const { NonZeroU32::new(4).unwrap() },
            max_backlog: Duration::from_secs(10),
            on_max_backlog: BacklogPolicy::default(),
        }
    }
}

/// What to do about a backlog beyond [`Config::max_backlog`]. No policy skips a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BacklogPolicy {
    /// Give up the lost time: the next tick becomes due now, and later ones follow from there.
    #[default]
    MoveTimeline,
    /// Fail with [`BacklogExceeded`](crate::BacklogExceeded).
    Stop,
    /// Catch up, however long it takes.
    NeverGiveUp,
}
