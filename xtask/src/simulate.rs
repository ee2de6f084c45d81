//! The seeded simulation test, with more seeds and for longer than `cargo test` runs it.

use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use crate::cargo;

#[derive(clap::Args)]
pub struct Arguments {
    /// The first seed [default: a new one each time]
    #[arg(long)]
    seed: Option<u32>,
    /// How many seeds to run, counting up from it
    #[arg(long, default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// Seconds of virtual time with faults, for each seed
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(5..))]
    seconds: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let seed = arguments.seed.unwrap_or(SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos());
    let status = cargo::command()
        .args(["test", "--release", "--package=world-sim", "--test=suite", "--"])
        .args(["simulation::", "--nocapture"])
        .env("SIMULATE_SEED", seed.to_string())
        .env("SIMULATE_SEEDS", arguments.seeds.to_string())
        .env("SIMULATE_SECONDS", arguments.seconds.to_string())
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the simulation test failed");
    Ok(())
}
