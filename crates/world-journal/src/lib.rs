//! Records a world so that it can be simulated again, exactly.

mod checkpoint;
mod digest;
mod epoch;

pub use checkpoint::Checkpoint;
pub use digest::Digest;
pub use epoch::{Entry, Epoch};
