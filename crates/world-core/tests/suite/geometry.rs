//! The spatial index and the casts, against brute force.

use proptest::prelude::*;
use world_core::{Fx, Grid, Rect, Segment, Tiles, Vec2, fx};

use crate::numbers::number;

fn anywhere() -> impl Strategy<Value = Vec2> {
    (number(), number()).prop_map(|(x, y)| Vec2::new(x, y))
}

/// A point of an 8 by 8 field, often exactly on an edge or a corner of a tile.
fn on_field() -> impl Strategy<Value = Vec2> {
    let along =
        || prop_oneof![0..8 << 16, (0..16).prop_map(|half| half << 15)].prop_map(Fx::from_raw);
    (along(), along()).prop_map(|(x, y)| Vec2::new(x, y))
}

fn walls() -> impl Strategy<Value = Tiles> {
    any::<[u64; 3]>()
        .prop_map(|[a, b, c]| Tiles::new(8, 8, |x, y| (a & b & c) >> (y * 8 + x) & 1 == 1))
}

fn solid_tiles(walls: &Tiles) -> impl Iterator<Item = Rect> {
    let tiles = (0..8).flat_map(|row| (0..8).map(move |column| (column, row)));
    let solid = tiles.filter(|&(column, row)| walls.is_solid(column.into(), row.into()));
    solid.map(|(column, row)| Rect::around(Tiles::centre(column, row), fx!(0.5)))
}

fn sorted(items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items
}

/// Holds a cast to a walk along its path. `inside(point, margin)` tests the shape grown by `margin`.
fn check_cast(path: Segment, hit: Option<Fx>, inside: impl Fn(Vec2, Fx) -> bool) {
    let margin = fx!(0.001);
    assert!(hit.is_none_or(|share| share <= Fx::ONE && inside(path.at(share), margin)));
    let before =
        (0..=200).map(|n| Fx::ratio(n, 200)).filter(|&share| hit.is_none_or(|hit| share < hit));
    assert!(before.map(|share| path.at(share)).all(|point| !inside(point, -margin)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_edited_grid_finds_what_a_scan_finds(
        first in prop::collection::vec(on_field(), 0..20),
        edits in prop::collection::vec((on_field(), any::<prop::sample::Index>(), any::<bool>()), 0..40),
        centre in on_field(),
    ) {
        let (mut grid, mut points) = (Grid::default(), first.into_iter().zip(0..).collect::<Vec<_>>());
        grid.rebuild(fx!(1), points.iter().copied());
        for ((at, which, adds), item) in edits.into_iter().zip(100_usize..) {
            if adds || points.is_empty() {
                let is_amid = |axis: fn(Vec2) -> Fx| {
                    let along = || points.iter().map(|&(other, _)| axis(other));
                    along().any(|one| one <= axis(at)) && along().any(|one| one >= axis(at))
                };
                let must_fit = is_amid(|at| at.x) && is_amid(|at| at.y);
                let fits = grid.try_insert(at, item);
                prop_assert!(fits || !must_fit);
                points.extend(fits.then_some((at, item)));
            } else {
                grid.remove(at, item);
                let (at, item) = points.remove(which.index(points.len()));
                grid.remove(at, item);
            }
            let near = points.iter().filter(|(at, _)| at.within(centre, fx!(2)));
            let found = grid.near(centre, fx!(2));
            prop_assert_eq!(sorted(found.map(|(_, item)| item)), sorted(near.map(|&(_, item)| item)));
            prop_assert_eq!(grid.len(), points.len());
        }
    }

    #[test]
    fn a_grid_finds_what_a_scan_finds(
        points in prop::collection::vec(prop_oneof![on_field(), anywhere()], 0..40),
        centre in prop_oneof![on_field(), anywhere()],
        (cell, radius) in (number(), number()),
    ) {
        // At the largest radius, differences that saturate would count as near.
        let (mut grid, radius) = (Grid::default(), radius.min(Fx::MAX - Fx::EPSILON));
        grid.rebuild(fx!(1), [(centre, 99)]);
        grid.rebuild(cell, points.iter().copied().zip(0..));
        let scan = |wanted: &dyn Fn(Vec2) -> bool| sorted((0..points.len()).filter(|&n| wanted(points[n])));
        let area = Rect::around(centre, radius);
        let near = scan(&|at| at.within(centre, radius));
        prop_assert_eq!(&sorted(grid.near(centre, radius).map(|found| found.1)), &near);
        prop_assert_eq!(sorted(grid.inside(area).map(|found| found.1)), scan(&|at| area.contains(at)));
        let distance = |at: Vec2| (at - centre).length_squared();
        let nearest = near.iter().map(|&n| distance(points[n])).min();
        prop_assert_eq!(grid.nearest(centre, radius).map(|found| distance(found.0)), nearest);
    }

    #[test]
    fn a_grid_finds_what_a_path_sweeps(
        points in prop::collection::vec(on_field(), 0..40),
        (from, to) in (on_field(), on_field()),
    ) {
        let (mut grid, path) = (Grid::default(), Segment::new(from, to));
        grid.rebuild(fx!(1), points.iter().copied().zip(0..));
        let swept = (0..points.len()).filter(|&n| path.hits_circle(points[n], fx!(0.7)).is_some());
        prop_assert_eq!(sorted(grid.along(path, fx!(0.7)).map(|found| found.1)), sorted(swept));
    }

    #[test]
    fn casts_stop_at_the_first_touch((from, to) in (on_field(), on_field()), (a, b) in (on_field(), on_field())) {
        let (path, radius, area) = (Segment::new(from, to), b.x / 2, Rect::at(a).including(b));
        check_cast(path, path.hits_circle(a, radius), |point, margin| point.within(a, radius + margin));
        check_cast(path, path.hits_rect(area), |point, margin| {
            let area = area.grown(margin);
            area.min.x <= area.max.x && area.min.y <= area.max.y && area.contains(point)
        });
    }

    #[test]
    fn a_ray_stops_at_the_first_wall(walls in walls(), from in on_field(), to in on_field()) {
        let (path, solid) = (Segment::new(from, to), solid_tiles(&walls).collect::<Vec<_>>());
        check_cast(path, walls.cast(path), |point, margin| solid.iter().any(|tile| tile.grown(margin).contains(point)));
        prop_assert_eq!(walls.is_clear(from, to), walls.is_clear(to, from));
    }

    #[test]
    fn a_slide_goes_as_far_as_it_can_and_through_nothing(
        walls in walls(),
        (from, to) in (on_field(), on_field()),
        reach in prop::sample::select(vec![fx!(0.1), fx!(0.5), fx!(0.8)]),
    ) {
        if walls.overlaps(from, reach) {
            return Ok(());
        }
        let end = walls.slide(from, reach, to - from);
        let corner = Vec2::new(end.x, from.y);
        for (start, stop, goal) in [(from, corner, Vec2::new(to.x, from.y)), (corner, end, Vec2::new(end.x, to.y))] {
            prop_assert!((0..=80).all(|n| !walls.overlaps(start.lerp(stop, Fx::ratio(n, 80)), reach)));
            prop_assert!(stop == goal || walls.overlaps(stop + (goal - stop).at_most(fx!(0.001)), reach));
        }
    }

    #[test]
    fn casts_take_any_numbers(walls in walls(), from in prop_oneof![on_field(), anywhere()], [to, a] in [anywhere(), anywhere()], size in number()) {
        let path = Segment::new(from, to);
        for hit in [path.hits_circle(a, size), path.hits_rect(Rect::around(a, size)), walls.cast(path)] {
            prop_assert!(hit.is_none_or(|share| (Fx::ZERO..=Fx::ONE).contains(&share)));
        }
    }
}

#[test]
fn nothing_slips_between_two_walls_that_meet_at_a_corner() {
    let walls = Tiles::new(2, 2, |column, row| column != row);
    assert_eq!(walls.cast(Segment::new(Tiles::centre(0, 0), Tiles::centre(1, 1))), Some(fx!(0.5)));
}
