//! A server's side of the contract.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use serde_json::json;

/// The options that every server takes.
#[derive(clap::Args)]
pub struct Options {
    /// Loopback port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    pub port: u16,
    /// Side of the square field, in units
    #[arg(long, default_value_t = 200.0, value_parser = parse_field)]
    pub field: f32,
}

impl Options {
    /// The address to bind.
    pub fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }
}

/// Positions travel as 16 bits, in steps of 1/64 unit.
fn parse_field(text: &str) -> Result<f32, &'static str> {
    let side = text.parse().ok().filter(|side| (1.0..=1023.0).contains(side));
    side.ok_or("expected a number from 1 to 1023")
}

/// Prints where the server listens, and ends the process once standard input closes.
pub fn announce(address: SocketAddr) {
    println!("listening on {address}");
    thread::spawn(|| {
        let failed = io::copy(&mut io::stdin(), &mut io::sink()).is_err();
        process::exit(failed.into());
    });
}

/// Counts ticks and prints a report once a second.
pub struct TickLog {
    started: Instant,
    last_tick: Instant,
    last_report: Instant,
    ticks: u64,
    gap_max: Duration,
}

impl TickLog {
    /// Starts the log's clock.
    pub fn start() -> Self {
        let now = Instant::now();
        Self { started: now, last_tick: now, last_report: now, ticks: 0, gap_max: Duration::ZERO }
    }

    /// Records that a tick runs now, and returns how many have run.
    pub fn tick(&mut self) -> u64 {
        let now = Instant::now();
        self.ticks += 1;
        self.gap_max = self.gap_max.max(now - self.last_tick);
        self.last_tick = now;
        if now - self.last_report >= Duration::from_secs(1) {
            let report = json!({
                "seconds": (now - self.started).as_secs_f64(),
                "ticks": self.ticks,
                "tick_gap_ms_max": self.gap_max.as_secs_f64() * 1e3,
            });
            println!("{report}");
            self.last_report = now;
            self.gap_max = Duration::ZERO;
        }
        self.ticks
    }
}
