use std::time::Duration;

use proptest::prelude::*;
use world_schedule::{Distribution, Histogram, Percentiles, Reading, Summary, TickStats};

use crate::{Driver, config, ms, seeded};

fn run_all(driver: &mut Driver, stats: &mut TickStats, executions_ms: &[u64]) {
    for &execution_ms in executions_ms {
        stats.record(&driver.run(ms(execution_ms)), ms(execution_ms));
    }
}

fn record_and_read(histogram: &mut Histogram, values: &[u64]) -> Distribution {
    values.iter().for_each(|&value| histogram.record(value));
    let mut distribution = Distribution::default();
    histogram.read_into(&mut distribution);
    distribution
}

#[test]
fn no_batches_give_zeros() {
    let stats = TickStats::default();
    assert_eq!(stats.summary(), Summary::default());
    assert_eq!(stats.reading(), Reading::default());
    assert_eq!(stats.reading().execution_us.percentiles(), Percentiles::default());
}

#[test]
fn execution_start_lag_and_backlog_are_counted_apart() {
    let (mut driver, mut stats) = (Driver::new(config(10, 4), 1), TickStats::default());
    // Exactly one step is no overrun. The stall that follows leaves 9 ticks due at 1100 ms.
    run_all(&mut driver, &mut stats, &[100, 900, 101]);
    let stalled = stats.summary();
    assert_eq!((stalled.batches, stalled.ticks, stalled.backlog_ticks), (3, 6, 5));
    assert_eq!((stalled.overruns, stalled.consecutive_overruns), (2, 2));
    assert_eq!((stalled.execution_us.max, stalled.start_lag_us.max), (900_000, 800_000));

    run_all(&mut driver, &mut stats, &[1, 1, 20_000, 1]);
    let after = stats.summary();
    assert_eq!((after.backlog_ticks, after.max_backlog_ticks, after.max_batch_ticks), (0, 5, 4));
    assert_eq!((after.catch_up_batches, after.capped_batches, after.timeline_moves), (3, 2, 1));
    assert_eq!((after.overruns, after.consecutive_overruns), (3, 0));
    assert_eq!(after.max_consecutive_overruns, 2);
}

#[test]
fn an_interval_leaves_out_what_came_before_it() {
    let (mut driver, mut stats) = (Driver::new(config(10, 4), 1), TickStats::default());
    run_all(&mut driver, &mut stats, &[900, 0, 0, 0]);
    let sent = serde_json::to_string(&stats.reading()).unwrap();
    let warm_up: Reading = serde_json::from_str(&sent).unwrap();
    run_all(&mut driver, &mut stats, &[1, 250, 1]);

    let measured = stats.reading().since(&warm_up).unwrap();
    assert_eq!((measured.execution_us.count(), measured.execution_us.sum()), (3, 252_000));
    assert!((250_000..252_500).contains(&measured.execution_us.percentiles().max));
    assert_eq!((measured.batch_ticks.sum(), measured.batch_ticks.percentiles().max), (4, 2));
    assert_eq!((measured.catch_up_batches(), measured.backlog_ticks.percentiles().max), (1, 0));
    assert_eq!(warm_up.since(&stats.reading()), None);
}

#[test]
fn times_round_up_and_any_length_is_counted() {
    let mut histogram = Histogram::default();
    for time in [Duration::ZERO, Duration::from_nanos(1), Duration::from_micros(1), Duration::MAX] {
        histogram.record_us(time);
    }
    let distribution = record_and_read(&mut histogram, &[]);
    assert_eq!([0, 1, 1000, u64::MAX].map(|limit| distribution.count_up_to(limit)), [1, 3, 3, 4]);
    assert_eq!(distribution.percentiles().max, u64::MAX);
}

#[test]
fn a_reused_distribution_keeps_its_memory() {
    let mut histogram = Histogram::default();
    let mut distribution = record_and_read(&mut histogram, &[]);
    let memory = distribution.buckets().as_ptr();
    (0..34).flat_map(|shift| (0..256).map(move |n| n << shift)).for_each(|n| histogram.record(n));
    histogram.read_into(&mut distribution);
    assert_eq!((distribution.buckets().as_ptr(), distribution.count()), (memory, 34 * 256));
}

fn values() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![0..300_u64, 0..20_000_u64, 0..4_000_000_000_u64], 1..300)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn interval_percentiles_are_within_a_bucket_of_sorting(before in values(), mut during in values()) {
        let mut histogram = Histogram::default();
        let earlier = record_and_read(&mut histogram, &before);
        let later = record_and_read(&mut histogram, &during);
        prop_assert_eq!(later.percentiles(), histogram.percentiles());

        let interval = later.since(&earlier).unwrap();
        prop_assert_eq!(interval.count(), during.len() as u64);
        prop_assert_eq!(interval.sum(), during.iter().sum::<u64>());
        during.sort_unstable();
        let Percentiles { p50, p99, max } = interval.percentiles();
        for (percent, reported) in [(50, p50), (99, p99), (100, max)] {
            let exact = during[(during.len() * percent).div_ceil(100) - 1];
            prop_assert!((exact..=exact + exact / 128).contains(&reported), "p{percent}: {reported} for {exact}");
        }
    }
}
