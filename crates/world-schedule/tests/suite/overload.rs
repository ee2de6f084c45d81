use std::time::Duration;

use world_schedule::{Config, OverloadDetector};

use crate::{Driver, ms};

/// A 60 Hz loop that notes when its detector changes state.
struct Host {
    driver: Driver,
    detector: OverloadDetector,
    /// Whole seconds on the clock, and the new state.
    changes: Vec<(u64, bool)>,
}

impl Host {
    fn new() -> Self {
        let driver = Driver::new(Config::default(), 1);
        Self { driver, detector: OverloadDetector::default(), changes: Vec::new() }
    }

    fn run(&mut self, execution: Duration) {
        let change = self.detector.observe(&self.driver.run(execution), execution);
        self.changes.extend(change.map(|overloaded| (self.driver.now.as_secs(), overloaded)));
    }

    /// Repeats a pattern of execution times until the clock reaches `end_s`.
    fn run_until(&mut self, end_s: u64, executions_ms: &[u64]) {
        while self.driver.now.as_secs() < end_s {
            executions_ms.iter().for_each(|&execution_ms| self.run(ms(execution_ms)));
        }
    }
}

#[test]
fn a_freeze_that_is_caught_up_within_a_second_is_not_overload() {
    let freezes: [fn(&mut Host); 3] = [
        |host| host.driver.now += ms(2000),
        |host| host.run(ms(2000)),
        |host| host.run(ms(60_000)),
    ];
    for freeze in freezes {
        let mut host = Host::new();
        host.run_until(1, &[1]);
        freeze(&mut host);
        // 46 batches of 21 ms only just clear a backlog of 2 s, and every one of them overruns.
        (0..46).for_each(|_| host.run(ms(21)));
        assert_eq!(host.driver.run(ms(1)).backlog_ticks, 0);
        host.run_until(70, &[1]);
        assert_eq!(host.changes, []);
    }
}

#[test]
fn lasting_overruns_are_overload_and_recovery_takes_longer() {
    let mut host = Host::new();
    host.run_until(10, &[20]);
    assert!(host.detector.is_overloaded());
    host.run_until(20, &[1]);
    assert!(!host.detector.is_overloaded());
    assert_eq!(host.changes, [(2, true), (15, false)]);
}

#[test]
fn a_lasting_backlog_is_overload_without_any_overrun_and_across_timeline_moves() {
    let mut host = Host::new();
    for _ in 0..600 {
        host.driver.now += ms(100);
        host.run(ms(1));
    }
    assert_eq!(host.changes, [(2, true)]);
}

#[test]
fn a_few_calm_batches_do_not_hide_overload() {
    let mut host = Host::new();
    host.run_until(30, &[30, 30, 30, 30, 1]);
    assert_eq!(host.changes, [(2, true)]);
}

#[test]
fn an_occasional_overrun_neither_starts_overload_nor_prevents_recovery() {
    let mostly_calm = [20, 1, 1, 1, 1, 1, 1, 1, 1, 1];
    let mut host = Host::new();
    host.run_until(60, &mostly_calm);
    host.run_until(65, &[20]);
    host.run_until(120, &mostly_calm);
    // An overrun weighs 36 ms of every 167, so a net 5 s of calm takes almost 9 s.
    assert_eq!(host.changes, [(62, true), (73, false)]);
}
