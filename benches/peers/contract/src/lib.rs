//! What the Rust peers share, so that they are started, loaded and measured alike.
//! `benches/peers/README.md` describes the command lines and the reports.

pub mod load;
pub mod meter;
pub mod server;

/// Simulation steps a second.
pub const TICK_HZ: u32 = 60;
/// Each client is sent a snapshot on one tick in this many.
pub const TICKS_PER_SNAPSHOT: u32 = 3;
/// Inputs a second from each client.
pub const INPUT_HZ: u32 = 30;
