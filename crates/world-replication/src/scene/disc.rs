use world_core::{Fx, Vec2};

/// [`Vec2::within`] for the innermost loops, with all that does not vary worked out once.
#[derive(Clone, Copy)]
pub(crate) struct Disc {
    centre: Vec2,
    radius_squared: u64,
}

impl Disc {
    /// The sign of `radius` is lost.
    #[inline]
    pub fn new(centre: Vec2, radius: Fx) -> Self {
        // The largest radius may be a sum that saturated, so it takes in everything.
        let radius_squared = if radius == Fx::MAX { u64::MAX } else { radius.wide().pow(2) as u64 };
        Self { centre, radius_squared }
    }

    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        distance_squared(point, self.centre) <= self.radius_squared
    }
}

/// In 2^-32ths, saturating.
#[inline]
pub(crate) fn distance_squared(one: Vec2, other: Vec2) -> u64 {
    // A square is below 2^64, so its bits are right even where it wraps as an `i64`.
    let squared = |gap: i64| gap.wrapping_mul(gap) as u64;
    squared(one.x.wide() - other.x.wide()).saturating_add(squared(one.y.wide() - other.y.wide()))
}
