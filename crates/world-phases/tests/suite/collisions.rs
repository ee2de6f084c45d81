use world_core::prelude::*;
use world_phases::arena::*;
use world_testkit::TestWorld;

use crate::{barren, head, point, snakes};

fn first_death(world: &mut TestWorld) -> Vec<Death> {
    world.run_until(600, |world| !world.events::<Death>().is_empty()).events()
}

#[test]
fn a_head_that_touches_a_body_dies_and_drops_its_points_along_its_own() {
    for (held, dropped) in [(0, 0), (7, 7), (500, 20)] {
        let setup = barren().with("snake", "growth_points_max", 0).with("snake", "samples_max", 20);
        let (mut world, [crossing, victim]) = snakes(setup, [(0, 0, 0), (7, -11, 90)]);
        world.set(world.avatar(victim), Points { held, owed: 0 });
        let death =
            Death { player: victim, cause: Cause::Collision, killer: Some(crossing), points: held };
        assert_eq!(first_death(&mut world), [death]);
        let drops: Vec<_> =
            world.each::<Resource>().map(|(id, _)| world.get::<Transform>(id)).collect();
        assert_eq!(drops.len(), dropped);
        assert!(drops.iter().all(|drop| drop.position.x == fx!(7) && drop.position.y < fx!(0)));
    }
}

#[test]
fn heads_that_meet_both_die_and_collect_nothing() {
    let (mut world, [west, east]) = snakes(barren(), [(-2, 0, 0), (2, 0, 180)]);
    world.run(18);
    let resource = world.spawn(Resource { points: 1 });
    world.set(resource, Transform::default()).run(1);
    let killers: Vec<_> = world.events::<Death>().iter().map(|it| (it.player, it.killer)).collect();
    assert!(killers.contains(&(west, Some(east))) && killers.contains(&(east, Some(west))));
    assert!(world.exists(resource) && world.events::<Pickup>().is_empty());
}

#[test]
fn passing_close_by_and_crossing_oneself_are_safe() {
    let (mut world, [circling, _, passing]) =
        snakes(barren(), [(0, 50, 0), (-5, 0, 0), (5, 1, 180)]);
    let position = point(5, 1) + Vec2::new(fx!(0), fx!(0.01));
    world.set(world.avatar(passing), Transform { position, heading: Angle::HALF });
    world.set(world.avatar(circling), Points { held: 100, owed: 0 });
    world.hold(circling, Steer { turn: Turn::Left, boost: false }).run(300);
    assert_eq!(world.events::<Death>(), []);
}

#[test]
fn the_edge_kills_and_nothing_is_dropped() {
    let (mut world, [player]) = snakes(barren(), [(95, 0, 0)]);
    world.set(world.avatar(player), Points { held: 9, owed: 0 });
    assert_eq!(
        first_death(&mut world),
        [Death { player, cause: Cause::Edge, killer: None, points: 9 }]
    );
    assert_eq!((world.tick(), world.each::<Resource>().count()), (62, 0));
}

#[test]
fn the_dead_watch_where_they_died_and_return_as_a_new_snake() {
    let (mut world, [player]) = snakes(barren(), [(100, 0, 0)]);
    let first = world.avatar(player);
    world.set(first, Points { held: 9, owed: 0 }).run(120);
    let view = world.viewpoint(player).unwrap();
    assert!(view.follow.is_none() && view.centre.within(point(100, 0), fx!(0.1)));

    let second = world.run(1).avatar(player);
    assert_ne!(first, second);
    assert_eq!(*world.get::<Points>(second), Points::default());
    let samples: Vec<_> = world.get::<Body>(second).samples.iter().copied().collect();
    assert_eq!(samples, [head(&world, player).position]);
}
