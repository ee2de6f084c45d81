use serde_json::{Value, json};
use world_core::{Angle, Fx, Random, Vec2, fx};

use crate::vectors_path;

const ABOUT: &str = "Each row is an operation's arguments, then its result. Fixed-point numbers are \
    65,536ths, angles are 65,536ths of a turn, a vector is two numbers, and true is 1. Results \
    saturate at 32 bits; products and quotients round toward zero, roots round down.";

const EDGES: [Fx; 7] = [Fx::MIN, fx!(-1.5), Fx::from_raw(-1), Fx::ZERO, fx!(0.5), fx!(3), Fx::MAX];
const RANDOM_ROWS: usize = 24;

/// Every pair of edge values, then numbers of every size.
fn case<const N: usize, const R: usize>(
    operation: &str,
    arguments: &str,
    result: impl Fn([Fx; N]) -> [i32; R],
) -> Value {
    let mut random = Random::new(1);
    let edges = (0..EDGES.len().pow(N.min(2) as u32))
        .map(|row| std::array::from_fn(|at| EDGES[(row + at * (row / EDGES.len())) % EDGES.len()]));
    let mut any = || Fx::from_raw(random.bits() as i32 >> random.below(20));
    let others = (0..RANDOM_ROWS).map(|_| std::array::from_fn(|_| any()));
    let row = |given: [Fx; N]| [&given.map(Fx::raw)[..], &result(given)].concat();
    let rows: Vec<_> = edges.chain(others).map(row).collect();
    json!({"operation": operation, "arguments": arguments, "rows": rows})
}

fn vector(vector: Vec2) -> [i32; 2] {
    [vector.x.raw(), vector.y.raw()]
}

fn angles(operation: &str, result: fn(Angle) -> Fx) -> Value {
    let around_axes = (0..4).flat_map(|quarter| [0, 1, 0x3fff].map(|off| quarter << 14 | off));
    let row = |raw: u16| [raw.into(), result(Angle(raw)).raw()];
    let rows: Vec<_> = around_axes.chain((2..=u16::MAX).step_by(509)).map(row).collect();
    json!({"operation": operation, "arguments": "angle", "rows": rows})
}

#[test]
fn maths_vectors_are_current() {
    let v = Vec2::new;
    let turns = [(0, 1), (1, 0), (65_535, 0), (0, 32_767), (0, 32_768), (40_000, 100)]
        .map(|(from, to)| [from.into(), to.into(), Angle(from).turns_to(Angle(to)).raw()]);
    let cases = [
        case("add", "a b", |[a, b]| [(a + b).raw()]),
        case("sub", "a b", |[a, b]| [(a - b).raw()]),
        case("mul", "a b", |[a, b]| [(a * b).raw()]),
        case("div", "a b", |[a, b]| [(a / b).raw()]),
        case("mul_int", "a whole", |[a, b]| [(a * b.raw()).raw()]),
        case("div_int", "a whole", |[a, b]| [(a / b.raw()).raw()]),
        case("mul_div", "a factor divisor", |[a, b, c]| [a.mul_div(b, c).raw()]),
        case("lerp", "from to share", |[a, b, c]| [a.lerp(b, c).raw()]),
        case("neg", "a", |[a]| [(-a).raw()]),
        case("abs", "a", |[a]| [a.abs().raw()]),
        case("sqrt", "a", |[a]| [a.sqrt().raw()]),
        case("floor", "a", |[a]| [a.floor()]),
        case("ceil", "a", |[a]| [a.ceil()]),
        case("round", "a", |[a]| [a.round()]),
        case("length", "x y", |[x, y]| [v(x, y).length().raw()]),
        case("dot", "x y x y", |[a, b, c, d]| [v(a, b).dot(v(c, d)).raw()]),
        case("cross", "x y x y", |[a, b, c, d]| [v(a, b).cross(v(c, d)).raw()]),
        case("within", "x y x y reach", |[a, b, c, d, r]| [v(a, b).within(v(c, d), r).into()]),
        case("with_length", "x y length", |[x, y, length]| vector(v(x, y).with_length(length))),
        case("at_most", "x y length", |[x, y, length]| vector(v(x, y).at_most(length))),
        angles("sin", Angle::sin),
        angles("cos", Angle::cos),
        case("angle_of", "x y", |[x, y]| [Angle::of(v(x, y)).0.into()]),
        case("angle_from_turns", "turns", |[turns]| [Angle::from_turns(turns).0.into()]),
        case("angle_from_degrees", "degrees", |[a]| [Angle::from_degrees(a).0.into()]),
        json!({"operation": "turns_to", "arguments": "angle angle", "rows": turns}),
    ];
    world_testkit::assert_vectors(vectors_path("maths.json"), ABOUT, cases);
}
