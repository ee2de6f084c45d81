use std::time::Duration;

use proptest::prelude::*;
use world_schedule::{BacklogPolicy, Config, Schedule};

use crate::{Driver, config, ms, seeded};

const NANOSECOND: Duration = Duration::from_nanos(1);

#[test]
fn a_late_batch_catches_up_and_keeps_the_timeline() {
    let mut driver = Driver::new(config(10, 4), 50);
    assert_eq!(driver.schedule.plan(ms(100) - NANOSECOND), Ok(None));

    let batch = driver.run_at(ms(100));
    assert_eq!((batch.epoch, batch.ticks(), batch.is_catch_up()), (0, 50..=50, false));
    assert_eq!(driver.schedule.next_deadline(), ms(200));

    let batch = driver.run_at(ms(300));
    assert_eq!((batch.epoch, batch.ticks(), batch.is_catch_up()), (1, 51..=52, true));
    assert_eq!(batch.start_lag, ms(100));
    assert_eq!(driver.schedule.next_deadline(), ms(400));
}

#[test]
fn the_tick_at_the_deadline_and_every_whole_step_since_are_due() {
    let schedule = Schedule::new(config(10, 4), 1, ms(1000));
    assert_eq!(schedule.next_deadline(), ms(1100));
    assert_eq!([0, 1099, 1100, 1450].map(|now| schedule.due_count(ms(now))), [0, 0, 1, 4]);
}

#[test]
fn a_capped_batch_leaves_its_backlog_for_the_next_epoch() {
    let mut driver = Driver::new(config(10, 3), 100);
    let batch = driver.run_at(ms(500));
    assert_eq!((batch.ticks(), batch.is_capped(), batch.backlog_ticks), (100..=102, true, 2));
    let batch = driver.run_at(ms(500));
    assert_eq!((batch.ticks(), batch.is_capped(), batch.backlog_ticks), (103..=104, false, 0));
    assert_eq!(driver.schedule.plan(ms(500)), Ok(None));
}

#[test]
fn work_does_not_shift_deadlines() {
    let mut driver = Driver::new(config(10, 4), 1);
    assert_eq!([(); 3].map(|()| driver.run(ms(20)).started_at), [100, 200, 300].map(ms));
}

#[test]
fn ticks_that_did_not_run_stay_due() {
    let mut schedule = Schedule::new(config(10, 4), 1, Duration::ZERO);
    assert_eq!(schedule.plan(ms(300)).unwrap().unwrap().ticks(), 1..=3);
    schedule.advance(1);
    assert_eq!((schedule.epoch(), schedule.next_deadline()), (1, ms(200)));
    assert_eq!(schedule.plan(ms(300)).unwrap().unwrap().ticks(), 2..=3);
}

#[test]
fn an_hour_of_jittery_work_is_exactly_216_000_ticks() {
    let hour = Duration::from_secs(3600);
    let mut schedule = Schedule::new(Config::default(), 1, Duration::ZERO);
    // Scattered over 0 to 90 ms, so that some batches are on time, some catch up and some are capped.
    let mut work = (0..).map(|n: u64| Duration::from_nanos(n * n * 7_919_311 % 90_000_001));
    let (mut now, mut ticks_run) = (Duration::ZERO, 0);
    while let Some(batch) = {
        now = now.max(schedule.next_deadline()).min(hour);
        schedule.plan(now).unwrap()
    } {
        schedule.advance(batch.count);
        ticks_run += batch.count;
        now += work.next().unwrap();
    }
    assert_eq!(ticks_run, 216_000);
    assert_eq!(schedule.deadline_of(216_000), hour);
}

#[test]
fn ticks_carry_on_across_every_integer_width() {
    for bits in [8, 16, 24, 31, 32, 53, 63] {
        let edge = 1_u64 << bits;
        let mut driver = Driver::new(config(10, 4), edge - 2);
        assert_eq!(driver.run_at(ms(400)).ticks(), edge - 2..=edge + 1);
        assert_eq!(driver.schedule.next_deadline(), ms(500));
        assert_eq!(driver.schedule.tick_due_at(ms(300)), edge);
    }
}

#[test]
fn far_ticks_and_times_saturate() {
    let slow = Schedule::new(config(1, 4), 100, ms(5000));
    assert_eq!([0, 95].map(|tick| slow.deadline_of(tick)), [ms(0), ms(1000)]);
    assert_eq!(Schedule::new(config(1, 4), 0, ms(5000)).deadline_of(u64::MAX), Duration::MAX);
    let fast = Schedule::new(config(u32::MAX, 4), 1, ms(5000));
    assert_eq!([ms(0), Duration::MAX].map(|now| fast.tick_due_at(now)), [0, u64::MAX]);
}

#[test]
fn a_backlog_beyond_the_limit_moves_the_timeline_and_skips_no_tick() {
    let at_limit = Driver::new(config(10, 4), 7).run_at(ms(10_100));
    assert_eq!((at_limit.timeline_moved_by, at_limit.backlog_ticks), (None, 97));

    let mut driver = Driver::new(config(10, 4), 7);
    let moved = driver.run_at(ms(10_130));
    assert_eq!((moved.timeline_moved_by, moved.ticks()), (Some(ms(10_030)), 7..=7));
    assert_eq!((moved.start_lag, moved.backlog_ticks), (ms(0), 0));
    let next = driver.run(ms(1));
    assert_eq!((next.timeline_moved_by, next.ticks(), next.started_at), (None, 8..=8, ms(10_230)));
}

#[test]
fn the_stop_policy_names_the_tick_and_the_limit() {
    let config = Config { on_max_backlog: BacklogPolicy::Stop, ..config(10, 4) };
    let error = Schedule::new(config, 7, Duration::ZERO).plan(ms(12_600)).unwrap_err();
    assert_eq!(error.to_string(), "tick 7 is 12.500s late, which is beyond max_backlog (10s)");
}

#[test]
fn never_giving_up_keeps_the_whole_backlog() {
    let config = Config { on_max_backlog: BacklogPolicy::NeverGiveUp, ..config(10, 4) };
    let batch = Driver::new(config, 1).run_at(Duration::from_secs(3600));
    assert_eq!((batch.timeline_moved_by, batch.count, batch.backlog_ticks), (None, 4, 35_996));
}

#[test]
fn a_late_wake_up_is_no_backlog_even_with_a_limit_of_zero() {
    let mut driver = Driver::new(Config { max_backlog: Duration::ZERO, ..config(10, 4) }, 1);
    assert_eq!(driver.run_at(ms(199)).timeline_moved_by, None);
    assert_eq!(driver.run_at(ms(301)).timeline_moved_by, Some(ms(101)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_tick_becomes_due_at_its_deadline_and_seconds_are_exact(
        rate_hz in 1..2000_u32,
        first_tick in 1000..u64::MAX / 2,
        start_ns in 1_000_000_000_000..u64::MAX,
        offset in prop_oneof![-900..900_i64, 0..1_i64 << 40],
    ) {
        let schedule = Schedule::new(config(rate_hz, 4), first_tick, Duration::from_nanos(start_ns));
        let tick = first_tick.strict_add_signed(offset);
        let deadline = schedule.deadline_of(tick);
        prop_assert_eq!(schedule.tick_due_at(deadline), tick);
        prop_assert_eq!(schedule.tick_due_at(deadline - NANOSECOND), tick - 1);
        prop_assert_eq!(schedule.deadline_of(tick + u64::from(rate_hz)), deadline + ms(1000));
    }

    #[test]
    fn every_tick_runs_once_in_order_and_never_early(
        rate_hz in 1..500_u32,
        limit in 1..8_u32,
        first_tick in 0..3_u64,
        work_us in prop::collection::vec(prop_oneof![30 => 0..80_000_u64, 1 => 0..20_000_000_u64], 100),
    ) {
        let mut driver = Driver::new(config(rate_hz, limit), first_tick);
        let mut next_tick = first_tick;
        for (epoch, work_us) in (0..).zip(work_us) {
            let batch = driver.run(Duration::from_micros(work_us));
            let deadline_of = |tick| driver.schedule.deadline_of(tick);
            prop_assert_eq!((batch.epoch, batch.first_tick), (epoch, next_tick));
            prop_assert!(batch.count == limit || (batch.count < limit && !batch.is_capped()));
            prop_assert_eq!(deadline_of(batch.first_tick) + batch.start_lag, batch.started_at);
            prop_assert!(batch.start_lag <= driver.schedule.config().max_backlog);
            let newest_due = batch.last_tick() + batch.backlog_ticks;
            prop_assert!((deadline_of(newest_due)..deadline_of(newest_due + 1)).contains(&batch.started_at));
            next_tick = batch.last_tick() + 1;
        }
    }
}
