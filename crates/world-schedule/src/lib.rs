//! Fixed-step deadlines, bounded catch-up and tick statistics.
//!
//! Nothing here reads a clock. Every time is a [`Duration`](std::time::Duration) since an origin
//! that the caller chooses, so a scripted clock runs the same code as a real one.
//!
//! - [`Schedule`] says which ticks to run now, as a [`Batch`].
//! - [`TickStats`] measures the batches: a cheap [`Summary`], or a [`Reading`] to subtract from a
//!   later one.
//! - [`OverloadDetector`] tells lasting overload from a passing stall.
//!
//! ```
//! use std::time::Duration;
//! use world_schedule::{Config, Schedule, TickStats};
//!
//! let mut schedule = Schedule::new(Config::default(), 1, Duration::ZERO);
//! let mut stats = TickStats::default();
//!
//! // After 100 ms at 60 Hz six ticks are due, and a batch runs at most four.
//! while let Some(batch) = schedule.plan(Duration::from_millis(100))? {
//!     batch.ticks().for_each(|tick| println!("tick {tick}"));
//!     schedule.advance(batch.count);
//!     stats.record(&batch, Duration::from_micros(200));
//! }
//! assert_eq!((schedule.next_tick(), schedule.epoch()), (7, 2));
//! assert_eq!(stats.summary().capped_batches, 1);
//! # Ok::<(), world_schedule::BacklogExceeded>(())
//! ```

mod batch;
mod config;
mod distribution;
mod histogram;
mod overload;
mod schedule;
mod stats;
mod timeline;

pub use batch::Batch;
pub use config::{BacklogPolicy, Config};
pub use distribution::{Bucket, Distribution, Percentiles};
pub use histogram::Histogram;
pub use overload::OverloadDetector;
pub use schedule::{BacklogExceeded, Schedule};
pub use stats::{Reading, Summary, TickStats};
