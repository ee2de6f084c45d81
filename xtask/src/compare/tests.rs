use super::{
    chart,
    figures::{
        Contender::{self, Colyseus, Floor, Replicon, WorldHost},
        Figures, Outcome, Report,
    },
    targets,
};

fn outcome(contender: Contender, players: usize, cpu_percents: &[f64]) -> Outcome {
    let run = |&cpu_percent| Figures {
        cpu_percent,
        tick_hz: 60.0,
        snapshot_hz: 20.0,
        input_hz: 30.0,
        ..Figures::default()
    };
    Outcome { runs: cpu_percents.iter().map(run).collect(), ..Outcome::new(contender, players) }
}

fn report(outcomes: impl Into<Vec<Outcome>>) -> Report {
    Report { seconds: 10, empty_cpu_percent: 0.5, outcomes: outcomes.into() }
}

fn is_met(name: &str, outcomes: impl Into<Vec<Outcome>>) -> Option<bool> {
    targets::check(&report(outcomes)).iter().find(|target| target.name == name).unwrap().is_met()
}

#[test]
fn medians_are_held_against_the_floor() {
    let against_floor = |host: &[f64]| {
        let floor = outcome(Floor, 1000, &[20.0, 5.0, 21.0]);
        is_met("CPU % at 1,000 players", [outcome(WorldHost, 1000, host), floor])
    };
    assert_eq!(against_floor(&[90.0, 25.0, 24.0]), Some(true));
    assert_eq!(against_floor(&[1.0, 25.1, 26.0]), Some(false));
    assert_eq!(is_met("CPU % at 1,000 players", [outcome(WorldHost, 1000, &[1.0])]), None);
}

#[test]
fn the_better_peer_sets_the_limit_unless_the_floor_is_above_it() {
    let at_250 = |host, floor| {
        let cpu = [(WorldHost, host), (Floor, floor), (Colyseus, 50.0), (Replicon, 60.0)];
        is_met("CPU % at 250 players", cpu.map(|(who, percent)| outcome(who, 250, &[percent])))
    };
    let verdicts = [at_250(10.0, 4.0), at_250(11.0, 4.0), at_250(11.0, 9.0)];
    assert_eq!(verdicts, [Some(true), Some(false), Some(true)]);
}

#[test]
fn a_peers_trouble_is_a_result_and_the_hosts_is_a_failure() {
    let troubled =
        |who| Outcome { failures: vec!["it fell behind".into()], ..outcome(who, 2000, &[99.0]) };
    let mut report = report([troubled(WorldHost), troubled(Colyseus)]);
    report.outcomes[0].runs[0].snapshot_hz = 10.0;
    assert_eq!(
        targets::failures(&report, &targets::check(&report)),
        ["missed: runs of 2,000 players below full rates", "at 2000 players, it fell behind"]
    );
}

#[test]
fn the_chart_marks_who_fell_behind_or_failed() {
    let mut slow = outcome(Colyseus, 1000, &[100.0]);
    (slow.runs[0].tick_hz, slow.runs[0].snapshot_hz) = (40.0, 10.0);
    slow.runs[0].input_hz = 25.0;
    let outcomes = [
        outcome(WorldHost, 250, &[10.0]),
        outcome(Floor, 250, &[5.0]),
        outcome(WorldHost, 1000, &[50.0]),
        slow,
        outcome(Replicon, 1000, &[]),
    ];
    // By way of JSON, as `--from` has it.
    let saved = serde_json::to_string(&report(outcomes)).unwrap();
    insta::assert_snapshot!("chart", chart::draw(&serde_json::from_str(&saved).unwrap()));
}
