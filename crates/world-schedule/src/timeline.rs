use std::num::NonZeroU32;
use std::time::Duration;

const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// The map between ticks and time.
///
/// Every deadline is worked out afresh from one anchor, so rounding never adds up. Ticks are
/// `i128` because the timeline also reaches back before tick 0, and no product here overflows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeline {
    rate_hz: i128,
    anchor_tick: i128,
    anchor_ns: i128,
}

impl Timeline {
    /// The timeline on which `tick` is due at exactly `deadline`.
    pub(crate) fn through(tick: i128, deadline: Duration, rate_hz: NonZeroU32) -> Self {
        Self { rate_hz: rate_hz.get().into(), anchor_tick: tick, anchor_ns: nanos(deadline) }
    }

    /// Rounds up to a nanosecond, so that whoever wakes at the deadline finds the tick due.
    pub(crate) fn deadline_of(&self, tick: i128) -> Duration {
        let scaled = (tick - self.anchor_tick) * NANOS_PER_SECOND;
        let deadline_ns = self.anchor_ns + (scaled + self.rate_hz - 1).div_euclid(self.rate_hz);
        Duration::from_nanos_u128(deadline_ns.clamp(0, nanos(Duration::MAX)).cast_unsigned())
    }

    pub(crate) fn tick_due_at(&self, now: Duration) -> i128 {
        let scaled = (nanos(now) - self.anchor_ns) * self.rate_hz;
        self.anchor_tick + scaled.div_euclid(NANOS_PER_SECOND)
    }
}

fn nanos(time: Duration) -> i128 {
    time.as_nanos().cast_signed()
}
