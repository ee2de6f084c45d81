use world_core::{Setup, prelude::*};
use world_phases::arena::*;
use world_testkit::TestWorld;

use crate::{barren, point, snakes};

/// Who gets a resource at `(x, 0)` between two heads that both touch it, and not each other.
fn winner(x: Fx, seed: u64) -> usize {
    let setup = Setup { seed, ..barren().with("resources", "radius", 2) };
    let (mut world, players) = snakes(setup, [(-1, 0, 90), (1, 0, 90)]);
    let resource = world.spawn(Resource { points: 3 });
    world.set(resource, Transform::at(Vec2::new(x, fx!(0)))).run(5);
    assert_eq!(world.events::<Pickup>(), [Pickup { points: 3, held: 3 }]);
    players.iter().position(|&player| !world.events_for::<Pickup>(player).is_empty()).unwrap()
}

#[test]
fn a_resource_goes_to_the_nearest_head_or_else_by_lot() {
    assert!((0..8).all(|seed| winner(fx!(0.001), seed) == 1 && winner(fx!(-0.001), seed) == 0));
    assert!((12..=28).contains(&(0..40).map(|seed| winner(fx!(0), seed)).sum::<usize>()));
}

#[test]
fn a_head_reaches_its_own_radius_and_the_resource_s() {
    let (mut world, _) = snakes(barren(), [(0, 0, 0)]);
    let [touched, missed] = [fx!(0.74), fx!(0.76)].map(|y| {
        let resource = world.spawn(Resource { points: 1 });
        world.set(resource, Transform::at(Vec2::new(fx!(2), y)));
        resource
    });
    world.run(60);
    assert!(!world.exists(touched) && world.exists(missed));
}

#[test]
fn the_area_stays_stocked_as_it_shrinks_and_opens_again() {
    assert_eq!(TestWorld::new(arena()).each::<Resource>().count(), 1570);
    let setup = (Setup::default().with("round", "start_radius", 40).with("round", "ticks", 100))
        .with("round", "players_min", 1);
    let (mut world, _) = snakes(setup, [(0, 0, 0)]);
    world.run(99);
    let radius = fx!(10.3) + Fx::EPSILON;
    let inside = |(id, _)| world.get::<Transform>(id).position.within(point(0, 0), radius);
    assert!(world.each::<Resource>().all(inside));
    assert!((16..30).contains(&world.each::<Resource>().count()));
    assert_eq!(world.run(20).each::<Resource>().count(), 251);
}
