use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::Fx;
use crate::{Data, DecodeError, Defaults, Field, Named, Reader, Shape};

/// A point or a displacement in the plane.
///
/// Lengths and differences saturate like any [`Fx`], so keep a world less than 32,768 across.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vec2 {
    /// Along the first axis.
    pub x: Fx,
    /// Along the second axis.
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::splat(Fx::ZERO);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// The same value on both axes.
    #[inline]
    pub const fn splat(both: Fx) -> Self {
        Self::new(both, both)
    }

    /// The squared length in 2^-32ths. It is exact, so compare these where ties matter.
    #[inline]
    pub const fn length_squared(self) -> u64 {
        self.x.wide().pow(2) as u64 + self.y.wide().pow(2) as u64
    }

    /// The length, rounded down.
    #[inline]
    pub fn length(self) -> Fx {
        Fx::from_wide(self.length_squared().isqrt() as i64)
    }

    /// How far away `other` is.
    #[inline]
    pub fn distance(self, other: Self) -> Fx {
        (self - other).length()
    }

    /// Whether `other` is at most `reach` away: exact, and cheaper than [`distance`](Self::distance).
    #[inline]
    pub fn within(self, other: Self, reach: Fx) -> bool {
        reach >= Fx::ZERO && (self - other).length_squared() <= reach.wide().pow(2) as u64
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        let sum = (self.x.wide() * other.x.wide()).saturating_add(self.y.wide() * other.y.wide());
        Fx::from_wide(sum / Fx::ONE.wide())
    }

    /// Positive when `other` points to the +y side of this vector, taking this one as +x.
    #[inline]
    pub fn cross(self, other: Self) -> Fx {
        self.perpendicular().dot(other)
    }

    /// This vector turned a quarter, from +x toward +y.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The same direction at another length. The zero vector stays zero. It divides by the
    /// rounded [`length`](Self::length), so a vector of only a few steps comes out too long.
    #[inline]
    pub fn with_length(self, length: Fx) -> Self {
        let own = self.length();
        Self::new(self.x.mul_div(length, own), self.y.mul_div(length, own))
    }

    /// This vector, shortened to `length` if it is longer.
    #[inline]
    pub fn at_most(self, length: Fx) -> Self {
        if self.within(Self::ZERO, length) { self } else { self.with_length(length) }
    }

    /// The point `share` of the way from here to `to`.
    #[inline]
    pub fn lerp(self, to: Self, share: Fx) -> Self {
        Self::new(self.x.lerp(to.x, share), self.y.lerp(to.y, share))
    }
}

/// What deriving would give, but saved in one piece: points are most of a world's bytes.
impl Data for Vec2 {
    fn shape() -> Shape {
        Shape::Struct(vec![Field::of::<Fx>("x"), Field::of::<Fx>("y")])
    }

    #[inline]
    fn save(&self, out: &mut Vec<u8>) {
        (u64::from(self.x.raw() as u32) | u64::from(self.y.raw() as u32) << 32).save(out);
    }

    #[inline]
    fn load(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self::new(Fx::load(reader)?, Fx::load(reader)?))
    }

    fn part_defaults(&self) -> Vec<Defaults> {
        vec![Defaults::like(&self.x), Defaults::like(&self.y)]
    }
}

impl Named for Vec2 {
    const NAME: &str = "vec2";
}

macro_rules! per_axis {
    ($($trait:ident::$method:ident($other:ident: $rhs:ty) => $x:expr, $y:expr;)*) => {$(
        impl $trait<$rhs> for Vec2 {
            type Output = Self;

            #[inline]
            fn $method(self, $other: $rhs) -> Self {
                Self::new(self.x.$method($x), self.y.$method($y))
            }
        }
    )*};
}

per_axis! {
    Add::add(other: Vec2) => other.x, other.y;
    Sub::sub(other: Vec2) => other.x, other.y;
    Mul::mul(factor: Fx) => factor, factor;
    Mul::mul(factor: i32) => factor, factor;
    Div::div(divisor: Fx) => divisor, divisor;
    Div::div(divisor: i32) => divisor, divisor;
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
