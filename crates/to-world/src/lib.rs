//! An epoch-stamped double buffer between two threads.
//!
//! A [`Slot`] has two buffers, which take turns going `Empty -> Writing -> Sealed -> Reading ->
//! Empty`. The [`Writer`] fills epoch N + 1 while the [`Reader`] works on epoch N, and waits rather
//! than overwrite it. Epochs count from 0, and both ends name the one they mean, so threads that
//! fall out of step get an error and not each other's data.
//!
//! A release carries a *note* back to the writer. Here it is the deadline of the next seal:
//!
//! ```
//! use std::time::{Duration, Instant};
//! use to_world::{Error, Slot};
//!
//! let mut deadline = Instant::now();
//! let (mut writer, mut reader) = Slot::open([Vec::new(), Vec::new()], deadline);
//!
//! let pump = std::thread::spawn(move || -> Result<(), Error> {
//!     for epoch in 0.. {
//!         let deadline = writer.wait_for_note()?;
//!         writer.pause_until(deadline)?;
//!         writer.acquire(epoch)?.push(epoch * 10);
//!         writer.seal(epoch)?;
//!     }
//!     Ok(())
//! });
//!
//! for epoch in 0..3 {
//!     assert!(reader.acquire(epoch)?.drain(..).eq([epoch * 10]));
//!     deadline += Duration::from_millis(1);
//!     reader.release(epoch, deadline)?;
//! }
//!
//! // Dropping one end stops the other, wherever it waits.
//! drop(reader);
//! assert_eq!(pump.join().unwrap(), Err(Error::Closed));
//! # Ok::<(), Error>(())
//! ```

mod error;
mod slot;

pub use error::Error;
pub use slot::{Reader, Slot, Writer};

/// The locks of `slot.rs`, named here so that a test can compile that file against loom.
mod sync {
    pub(crate) use parking_lot::{Condvar, Mutex};
}
