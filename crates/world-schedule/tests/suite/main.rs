//! The schedule and its statistics on a scripted clock.

mod overload;
mod schedule;
mod stats;

use std::time::Duration;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use world_schedule::{Batch, Config, Schedule};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn config(tick_rate_hz: u32, max_catch_up_steps: u32) -> Config {
    Config {
        tick_rate_hz: tick_rate_hz.try_into().unwrap(),
        max_catch_up_steps: max_catch_up_steps.try_into().unwrap(),
        ..Config::default()
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(60), failure_persistence: None, ..Default::default() }
}

/// A schedule and the clock of a loop that drives it.
struct Driver {
    schedule: Schedule,
    now: Duration,
}

impl Driver {
    fn new(config: Config, first_tick: u64) -> Self {
        Self { schedule: Schedule::new(config, first_tick, Duration::ZERO), now: Duration::ZERO }
    }

    /// Sleeps until the next deadline and runs a batch that takes `execution`.
    fn run(&mut self, execution: Duration) -> Batch {
        self.now = self.now.max(self.schedule.next_deadline());
        let batch = self.schedule.plan(self.now).unwrap().expect("the deadline has come");
        self.schedule.advance(batch.count);
        self.now += execution;
        batch
    }

    fn run_at(&mut self, now: Duration) -> Batch {
        assert!(now >= self.schedule.next_deadline(), "nothing is due at {now:?}");
        self.now = now;
        self.run(Duration::ZERO)
    }
}
