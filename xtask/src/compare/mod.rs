//! `cargo xtask compare`: the crowd profile on the host and on each peer, in turn.

mod chart;
mod figures;
mod peers;
mod targets;
#[cfg(test)]
mod tests;

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use clap::Args;

use self::{
    figures::{Contender, Figures, Outcome, Report},
    peers::{MessageSizes, Peers},
};
use crate::{
    cargo,
    loadtest::{self, Plan, from_one_to},
    rig::{self, HostArguments, Launcher, Load, Profile, output, pause},
    soak,
};

/// The most clients that renet takes.
const REPLICON_PLAYERS_MAX: usize = 1024;

#[derive(Args)]
pub struct Arguments {
    /// The numbers of players to try
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = from_one_to(20_000))]
    #[arg(default_value = "100,250,500,1000,2000")]
    players: Vec<usize>,
    /// What to measure beside the host
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "floor,colyseus,replicon")]
    against: Vec<Contender>,
    /// Runs of each; figures are their medians
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = from_one_to(99))]
    repeats: usize,
    /// How long each run is measured
    #[arg(long, value_name = "S", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u64).range(3..=3600))]
    seconds: u64,
    /// Where the report goes [default: target/compare.json]
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Where the chart goes [default: docs/compare.svg]
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run nothing: show and draw this earlier report
    #[arg(long, value_name = "FILE", conflicts_with_all = ["players", "against", "repeats", "seconds", "json"])]
    from: Option<PathBuf>,
    /// Take the Rust peers' programs from this directory, instead of building them
    #[arg(long, value_name = "DIR")]
    peers_dir: Option<PathBuf>,
    #[command(flatten)]
    host: HostArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let or_usual =
        |path: &Option<PathBuf>, usual| path.clone().unwrap_or(cargo::root().join(usual));
    let report = match &arguments.from {
        Some(path) => {
            let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
            read().with_context(|| format!("cannot read a report from {}", path.display()))?
        }
        None => measure(arguments)?,
    };
    let targets = targets::check(&report);
    print!("\n{}\n{}\n", report.table(), targets::table(&targets));
    if arguments.from.is_none() {
        output::write_json(Some(&or_usual(&arguments.json, "target/compare.json")), &report)?;
    }
    output::write(&or_usual(&arguments.chart, "docs/compare.svg"), &chart::draw(&report))?;
    output::conclude(&targets::failures(&report, &targets))
}

fn measure(arguments: &Arguments) -> Result<Report> {
    let peers = Peers::build(&arguments.against, arguments.peers_dir.as_deref())?;
    rig::prepare()?;
    let launcher = Launcher::new(&arguments.host, true)?;
    let time = Duration::from_secs(arguments.seconds);
    let mut outcomes = Vec::new();
    for &players in &arguments.players {
        let takes_them =
            |peer: &Contender| *peer != Contender::Replicon || players <= REPLICON_PLAYERS_MAX;
        let mut host = Outcome::new(Contender::WorldHost, players);
        let mut others: Vec<_> =
            peers.names().filter(takes_them).map(|peer| Outcome::new(peer, players)).collect();
        // Taking turns spreads the machine's own ups and downs over all of them.
        for repeat in 1..=arguments.repeats {
            eprintln!("{players} players, run {repeat} of {}", arguments.repeats);
            let (figures, sizes) = run_host(&launcher, arguments, &mut host)?;
            host.runs.push(figures);
            for outcome in &mut others {
                let core = launcher.cores.as_ref().map(|cores| cores.for_server(0));
                match peers.run(outcome.contender, players, time, sizes, core) {
                    Ok(figures) => outcome.runs.push(figures),
                    Err(cause) => outcome.failures.push(format!("{cause:#}")),
                }
                // A peer that fails under load is a result, but one that was interrupted is not.
                pause(Duration::ZERO)?;
            }
        }
        outcomes.push(host);
        outcomes.extend(others);
    }
    let empty_cpu_percent = soak::empty_world_cpu_percent(&launcher, &arguments.host.set)?;
    Ok(Report { seconds: arguments.seconds, empty_cpu_percent, outcomes })
}

fn run_host(
    launcher: &Launcher,
    arguments: &Arguments,
    outcome: &mut Outcome,
) -> Result<(Figures, MessageSizes)> {
    let load = Load::new(Profile::Crowd, outcome.players);
    let settings = load.profile.settings(load.players).with_all(&arguments.host.set);
    let plan = Plan::new(load, settings, Duration::from_secs(arguments.seconds));
    let mut report = loadtest::on_own_hosts(&plan, launcher)?;
    loadtest::judge(&mut report);
    outcome.failures.append(&mut report.failures);
    Ok((Figures::of_host(&report)?, MessageSizes::of_host(&report)))
}
