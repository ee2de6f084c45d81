/// Why a call on one end of a [`Slot`](crate::Slot) failed. A failed call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The other end was dropped. This is how a thread learns that it should stop.
    #[error("the other end of the slot is gone")]
    Closed,
    /// The call named another epoch than the one this end has reached.
    #[error("epoch {named} was named, but this end of the slot is at epoch {expected}")]
    WrongEpoch {
        /// The epoch this end has reached.
        expected: u64,
        /// The epoch in the call.
        named: u64,
    },
    /// A seal or release came before the epoch was acquired.
    #[error("epoch {epoch} has not been acquired")]
    NotAcquired {
        /// The epoch in the call.
        epoch: u64,
    },
}
