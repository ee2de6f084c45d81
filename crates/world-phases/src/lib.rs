//! Two of the built-in games, [`walk()`] and [`arena()`], written on the public phase API alone.
//!
//! Each has a pure movement step, [`walk::step`] and [`arena::step`], which the host runs and
//! which a client runs again to predict.

pub mod arena;
pub mod walk;

pub use arena::arena;
pub use walk::walk;
