//! What things cost, in bytes and in allocations.

use world_core::prelude::*;
use world_protocol::Receipt;
use world_replication::Due;

use crate::{game::*, stage::*};

fn snake(stage: &mut Stage, samples: i32) -> Entity {
    let snake = stage.spawn(point(0, 0));
    stage.edit(snake, |tail: &mut Tail| {
        (0..samples).for_each(|x| tail.points.push(point(x, 0) / 4))
    });
    snake
}

#[test]
fn deltas_have_these_bytes() {
    let mut stage = Stage::new(1);
    stage.sync();
    let mut lines = String::new();
    let mut record = |what: &str, stage: &mut Stage| {
        lines += &format!("{what}: {:02x?}\n", stage.sync()).replace(',', "");
    };
    let walker = stage.spawn(point(1, -1));
    record("enters", &mut stage);
    stage.set(walker, Transform::at(Vec2::new(fx!(1.25), fx!(-1))));
    record("steps", &mut stage);
    stage.set(walker, Transform { position: point(9, -1), heading: Angle(u16::MAX) });
    record("leaps and turns", &mut stage);
    stage.set(walker, Sundry::default());
    record("gains a component", &mut stage);
    stage.edit(walker, |sundry: &mut Sundry| sundry.area.min.y = fx!(1));
    record("changes its tenth field", &mut stage);
    stage.remove::<Sundry>(walker);
    record("loses it", &mut stage);
    stage.despawn(walker);
    record("leaves", &mut stage);
    let snake = snake(&mut stage, 3);
    record("a snake enters", &mut stage);
    stage.edit(snake, |tail: &mut Tail| {
        tail.points.push(point(1, 0));
        tail.points.keep_newest(3);
    });
    record("and crawls", &mut stage);
    insta::assert_snapshot!(lines);
}

#[test]
fn what_did_not_change_costs_nothing() {
    let mut stage = Stage::new(1);
    let resources: Vec<_> = (0..140).map(|n| stage.spawn(point(n % 12, n / 12))).collect();
    resources.iter().for_each(|&resource| stage.set(resource, Radius(fx!(0.25))));
    stage.sync();
    assert_eq!(stage.clients[0].mirror.len(), 141);
    assert_eq!(stage.sync(), b"");

    stage.set(resources[0], Transform::at(Vec2::splat(fx!(0.007))));
    stage.set(resources[1], Radius(fx!(0.251)));
    assert_eq!(stage.sync(), b"", "a change that rounding hides");

    let mut saved = Vec::new();
    stage.world.save(&mut saved);
    stage.world.restore(&saved).unwrap();
    assert_eq!(stage.sync(), b"", "a rewind that ends where it began");

    stage.despawn(resources[139]);
    assert_eq!(stage.sync().len(), 4);
}

#[test]
fn a_walker_costs_two_bytes() {
    let mut stage = Stage::new(1);
    let walkers: Vec<_> = (0..50).map(|n| stage.spawn(point(n % 7, n / 7))).collect();
    stage.sync();
    for (n, &walker) in (0..).zip(&walkers) {
        stage.edit(walker, |at: &mut Transform| at.position += Angle(n * 1300).direction() / 4);
    }
    assert_eq!(stage.sync().len(), 1 + 2 * walkers.len());
}

#[test]
fn a_trail_costs_what_was_appended_or_what_a_rewind_replaced() {
    let mut stage = Stage::new(1);
    let snake = snake(&mut stage, 560);
    assert!(stage.sync().len() < 560 * 2 + 60);

    let mut saved = Vec::new();
    stage.world.save(&mut saved);
    for y in [1, -1] {
        stage.world.restore(&saved).unwrap();
        stage.edit(snake, |tail: &mut Tail| {
            tail.points.push(point(140, y));
            tail.points.keep_newest(560);
        });
        assert!((5..16).contains(&stage.sync().len()));
    }
}

#[test]
fn a_steady_tick_allocates_nothing_on_either_side() {
    check_steady_tick(Stage::new(2));
}

#[test]
fn a_steady_tick_allocates_nothing_where_most_lies_still() {
    let mut stage = Stage::of(open_game(), 2);
    (0..150).for_each(|n| _ = stage.spawn(point(n % 15, n / 15)));
    stage.sync();
    check_steady_tick(stage);
}

fn check_steady_tick(mut stage: Stage) {
    let snake = snake(&mut stage, 40);
    stage.set(snake, Owner(player(0)));
    let walkers: Vec<_> = (0..60).map(|_| stage.spawn(point(0, 0))).collect();
    let receipt = Receipt::default();
    let due = [(0, UNLIMITED), (1, 80)].map(|(viewer, budget_bytes)| Due {
        viewer,
        receipt,
        budget_bytes,
    });
    for turn in 0..200 {
        for (n, &walker) in (0..).zip(&walkers) {
            stage.set(walker, Transform::at(point((turn + n) % 40, 0)));
        }
        stage.set(snake, Velocity(point(turn, 0)));
        stage.edit(snake, |tail: &mut Tail| {
            tail.points.push(point(turn % 40, 0));
            tail.points.keep_newest(40);
        });
        let Stage { world, replicator, workers, clients } = &mut stage;
        let allocations = allocation_counter::measure(|| {
            replicator.replicate(world, workers, &due, |viewer, message| {
                clients[viewer].mirror.apply(&snapshot(message).unwrap()).unwrap();
            });
        });
        assert!(turn < 100 || allocations.count_total == 0, "turn {turn}: {allocations:?}");
    }
}
