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

    /// Also true of a few points that are tens of thousands of units away, and so a little quicker.
    #[inline]
    pub fn may_contain(self, point: Vec2) -> bool {
        let [x, y] = squared_gaps(point, self.centre);
        x.wrapping_add(y) <= self.radius_squared
    }

    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        distance_squared(point, self.centre) <= self.radius_squared
    }
}

/// In 2^-32ths, saturating.
#[inline]
pub(crate) fn distance_squared(one: Vec2, other: Vec2) -> u64 {
    let [x, y] = squared_gaps(one, other);
    x.saturating_add(y)
}

#[inline]
fn squared_gaps(one: Vec2, other: Vec2) -> [u64; 2] {
    // A square is below 2^64, so its bits are right even where it wraps as an `i64`.
    let squared = |gap: i64| gap.wrapping_mul(gap) as u64;
    [squared(one.x.wide() - other.x.wide()), squared(one.y.wide() - other.y.wide())]
}
