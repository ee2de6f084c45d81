//! The body of a snapshot, for whoever writes one. [`Mirror`](crate::Mirror) reads it.
//!
//! Host and client hold the same list of entities, sorted by index. A delta is a run of
//! instructions that walk this list, so an entity that the client knows is never named again.

mod layout;
mod packing;
mod writer;

pub use layout::{ComponentLayout, FieldLayout, Layout, SchemaError, TrailItems};
pub use packing::Precision;
pub use writer::{Action, NO_STEP, Pose, Step, Writer};

/// The first byte of each instruction, and the flags in its low bits.
pub(crate) mod op {
    pub const KEEP: u8 = 0x00;
    pub const REMOVE: u8 = 0x20;
    pub const RUN_MAX: u8 = 0x1f;

    pub const ENTER: u8 = 0x40;
    pub const OWN: u8 = 1;
    pub const PLACED: u8 = 2;

    pub const UPDATE: u8 = 0x50;
    pub const X: u8 = 1;
    pub const Y: u8 = 2;
    pub const HEADING: u8 = 4;

    /// On `ENTER` and `UPDATE`: component changes follow, up to an `END`.
    pub const COMPONENTS: u8 = 8;
    pub const FLAGS: u8 = 0x0f;
    pub const END: u8 = 0;

    pub const STEP: u8 = 0x80;
    pub const STEP_X_BIAS: i32 = 64;
    pub const STEP_Y_BIAS: i32 = 128;
}
