use super::{Angle, Fx, Rect, Vec2};
use crate::Data;

/// A straight path: a ray of some range, or what a fast thing covers in one tick.
///
/// A cast gives the share of the way, from 0 to 1 and rounded down, at which the path first
/// touches a shape. It is 0 for a path that starts inside.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    /// Where it starts.
    pub from: Vec2,
    /// Where it ends.
    pub to: Vec2,
}

impl Segment {
    /// The path between two points.
    #[inline]
    pub const fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to }
    }

    /// The path that goes `range` along `heading`.
    pub fn ray(from: Vec2, heading: Angle, range: Fx) -> Self {
        Self::new(from, from + heading.direction() * range)
    }

    /// The point `share` of the way along.
    #[inline]
    pub fn at(self, share: Fx) -> Vec2 {
        self.from.lerp(self.to, share)
    }

    /// The smallest box that holds it.
    #[inline]
    pub fn bounds(self) -> Rect {
        Rect::at(self.from).including(self.to)
    }

    /// Where it first touches a disc. To sweep a disc along the path, add the two radii.
    pub fn hits_circle(self, centre: Vec2, radius: Fx) -> Option<Fx> {
        if self.from.within(centre, radius) {
            return Some(Fx::ZERO);
        }
        let dot = |a: Vec2, b: Vec2| {
            i128::from(a.x.wide() * b.x.wide()) + i128::from(a.y.wide() * b.y.wide())
        };
        let (way, offset) = (self.to - self.from, centre - self.from);
        let approach = dot(way, offset);
        if approach <= 0 || radius < Fx::ZERO {
            return None;
        }
        // The lower root of |share * way - offset| = radius.
        let outside = dot(offset, offset) - i128::from(radius.wide().pow(2));
        let entry = approach - (approach.pow(2) - dot(way, way) * outside).checked_isqrt()?;
        (entry <= dot(way, way)).then(|| Fx::from_raw(((entry << 16) / dot(way, way)) as i32))
    }

    /// Where it first touches a box.
    pub fn hits_rect(self, area: Rect) -> Option<Fx> {
        // Shares stay exact fractions until the end, so that a path that grazes a corner hits.
        let is_below = |a: (i128, i128), b: (i128, i128)| a.0 * b.1 < b.0 * a.1;
        let (mut entry, mut exit) = ((0, 1), (1, 1));
        for axis in [|point: Vec2| point.x, |point: Vec2| point.y] {
            let offset = |point| i128::from(axis(point).wide() - axis(self.from).wide());
            let (way, low, high) = (offset(self.to), offset(area.min), offset(area.max));
            let (near, far) = match way.signum() {
                0 if low <= 0 && 0 <= high => continue,
                0 => return None,
                1 => ((low, way), (high, way)),
                _ => ((-high, -way), (-low, -way)),
            };
            entry = if is_below(entry, near) { near } else { entry };
            exit = if is_below(far, exit) { far } else { exit };
        }
        (!is_below(exit, entry)).then(|| Fx::from_raw(((entry.0 << 16) / entry.1) as i32))
    }
}
