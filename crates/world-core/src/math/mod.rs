//! Integer maths that gives the same bits on every machine, in debug and in release.

mod angle;
mod fixed;
mod grid;
mod random;
mod rect;
mod segment;
mod tiles;
mod vec2;

pub use angle::Angle;
pub use fixed::Fx;
pub use grid::Grid;
pub use random::Random;
pub use rect::Rect;
pub use segment::Segment;
pub use tiles::Tiles;
pub use vec2::Vec2;
