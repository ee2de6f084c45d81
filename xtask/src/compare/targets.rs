//! What the host is meant to achieve.

use super::figures::{
    Contender::{self, Colyseus, Floor, Replicon, WorldHost},
    Figures, Report, SNAPSHOT_HZ, TICK_HZ,
};
use crate::{
    rig::output::{self, figure},
    soak::EMPTY_CPU_PERCENT_MAX,
};

/// How much more CPU than bare sockets the host may use.
const FLOOR_FACTOR: f64 = 1.25;
/// How many times less CPU than each peer it is to use.
const PEER_FACTOR: f64 = 5.0;
/// One snapshot interval, one tick and 5 ms.
const INPUT_TO_ACK_MS_MAX: f64 = 1000.0 / SNAPSHOT_HZ + 1000.0 / TICK_HZ + 5.0;

/// A figure that must not exceed its limit. Either is unknown if its runs were not made.
#[derive(Debug)]
pub struct Target {
    pub name: &'static str,
    pub measured: Option<f64>,
    pub limit: Option<f64>,
}

impl Target {
    pub fn is_met(&self) -> Option<bool> {
        Some(self.measured? <= self.limit?)
    }
}

pub fn check(report: &Report) -> Vec<Target> {
    let at = |contender: Contender, players| report.outcome(contender, players)?.medians();
    let cpu = |contender, players| at(contender, players).map(|figures| figures.cpu_percent);
    let host = |players, figure: fn(Figures) -> f64| at(WorldHost, players).map(figure);
    let limit_at_250 = || {
        let peers = cpu(Colyseus, 250)?.min(cpu(Replicon, 250)?);
        Some((peers / PEER_FACTOR).max(cpu(Floor, 250)? * FLOOR_FACTOR))
    };
    let full_runs = report.outcome(WorldHost, 2000).map(|outcome| &outcome.runs);
    let short_runs = full_runs
        .map(|runs| runs.iter().filter(|run| !run.keeps_up() || !run.had_full_load()).count());
    let target = |name, measured, limit| Target { name, measured, limit };
    vec![
        target(
            "CPU % at 1,000 players",
            cpu(WorldHost, 1000),
            cpu(Floor, 1000).map(|floor| floor * FLOOR_FACTOR),
        ),
        target("CPU % at 250 players", cpu(WorldHost, 250), limit_at_250()),
        target(
            "kB/s down at 1,000 players",
            host(1000, |it| it.down_bytes_per_second / 1000.0),
            Some(4.0),
        ),
        target("MiB at 1,000 players", host(1000, |it| it.peak_rss_mib), Some(40.0)),
        target(
            "input to ack at 1,000 players, p99 ms",
            host(1000, |it| it.input_to_ack_ms.p99),
            Some(INPUT_TO_ACK_MS_MAX),
        ),
        target(
            "runs of 2,000 players below full rates",
            short_runs.map(|runs| runs as f64),
            Some(0.0),
        ),
        target(
            "CPU % of an empty world",
            Some(report.empty_cpu_percent),
            Some(EMPTY_CPU_PERCENT_MAX),
        ),
    ]
}

pub fn table(targets: &[Target]) -> String {
    let mut rows = vec![["Targets", "measured", "at most"].map(String::from).to_vec()];
    for target in targets {
        let verdict = match target.is_met() {
            Some(true) => "met",
            Some(false) => "MISSED",
            None => "not run",
        };
        let (measured, limit) = (figure(target.measured, 2), figure(target.limit, 2));
        rows.push(vec![format!("  {}", target.name), measured, limit, verdict.into()]);
    }
    output::table(&rows)
}

/// The targets that were missed, and whatever the load test found wrong with the host.
pub fn failures(report: &Report, targets: &[Target]) -> Vec<String> {
    let missed = targets.iter().filter(|target| target.is_met() == Some(false));
    let hosts = report.outcomes.iter().filter(|outcome| outcome.contender == WorldHost);
    let broken = hosts.flat_map(|outcome| {
        outcome.failures.iter().map(|failure| format!("at {} players, {failure}", outcome.players))
    });
    missed.map(|target| format!("missed: {}", target.name)).chain(broken).collect()
}
