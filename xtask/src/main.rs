//! The project's automation, run as `cargo xtask`.

mod cargo;
mod compare;
mod loadtest;
mod rig;
mod soak;

use clap::Parser;

/// The project's automation.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Drive release hosts over real sockets, and report how they hold up
    Loadtest(loadtest::Arguments),
    /// Check that a host's memory and descriptors stay flat, and what idling costs
    Soak(soak::Arguments),
    /// Measure the host beside bare sockets, Colyseus and bevy_replicon
    Compare(compare::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Loadtest(arguments) => loadtest::run(&arguments),
        Task::Soak(arguments) => soak::run(&arguments),
        Task::Compare(arguments) => compare::run(&arguments),
    }
}
