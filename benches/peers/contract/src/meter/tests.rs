use super::*;

#[test]
fn each_input_is_timed_once_to_the_first_acknowledgement_that_covers_it() {
    let origin = Instant::now();
    let at = |ms| origin + Duration::from_millis(ms);
    let (mut log, mut meter) = (InputLog::default(), Meter::default());

    assert_eq!([0, 10, 20].map(|ms| log.send(at(ms), &mut meter)), [1, 2, 3]);
    for (sequence, ms) in [(2, 50), (2, 60), (1, 70), (3, 100)] {
        log.acknowledge(sequence, at(ms), &mut meter);
    }

    assert_eq!(meter.input_to_ack, [50, 40, 80].map(Duration::from_millis));
    assert_eq!(log.send(at(110), &mut meter), 4);
}

#[test]
fn a_report_gives_rates_per_client_and_percentiles_by_rank() {
    let meter = Meter {
        down_bytes: 8_000,
        snapshots: 160,
        others_seen: Some(480),
        inputs: 240,
        input_to_ack: (1..=200).rev().map(Duration::from_secs).collect(),
    };
    let expected = json!({
        "joined": 4,
        "errors": 1,
        "input_hz": 30.0,
        "snapshot_hz": 20.0,
        "visible_mean": 3.0,
        "down_bytes_per_second": 1000.0,
        "input_to_ack_ms": { "p50": 100e3, "p99": 198e3, "max": 200e3 },
    });
    assert_eq!(meter.report(4, 1, Duration::from_secs(2)), expected);
}

#[test]
fn no_acknowledgement_reports_no_time_rather_than_zero() {
    let report = Meter::default().report(1, 0, Duration::from_secs(1));
    assert_eq!(report["input_to_ack_ms"], json!({ "p50": null, "p99": null, "max": null }));
}
