use world_core::{Setup, prelude::*};
use world_phases::arena::*;
use world_testkit::TestWorld;

use crate::{assert_near, barren, head, point, snakes};

const BOOST: Steer = Steer { turn: Turn::Straight, boost: true };

fn length(body: &Body) -> Fx {
    let gaps = body.samples.iter().zip(body.samples.iter().skip(1));
    gaps.fold(Fx::ZERO, |sum, (a, b)| sum + a.distance(*b))
}

#[test]
fn a_snake_goes_five_units_and_half_a_turn_a_second() {
    let (mut world, [straight, left, right]) =
        snakes(barren(), [(0, 0, 0), (0, 20, 0), (0, -20, 0)]);
    world.hold(left, Steer { turn: Turn::Left, boost: false });
    world.hold(right, Steer { turn: Turn::Right, boost: false }).run(60);
    assert_near(head(&world, straight).position, point(5, 0));
    assert_near(head(&world, left).heading.direction(), point(-1, 0));
    assert!(head(&world, left).position.y > fx!(23) && head(&world, right).position.y < fx!(-23));
}

#[test]
fn boost_costs_four_points_a_second_and_ends_with_them() {
    let (mut world, [player]) = snakes(barren(), [(0, 0, 0)]);
    let snake = world.avatar(player);
    world.set(snake, Points { held: 8, owed: 0 }).hold(player, BOOST).run(60);
    assert_eq!(world.get::<Points>(snake).held, 4);
    assert_near(head(world.run(60), player).position, point(15, 0));
    assert_near(head(world.run(60), player).position, point(20, 0));
}

#[test]
fn tapping_boost_is_no_cheaper() {
    let (mut world, [player]) = snakes(barren(), [(0, 0, 0)]);
    let snake = world.avatar(player);
    world.set(snake, Points { held: 8, owed: 0 });
    for _ in 0..60 {
        world.hold(player, BOOST).run(1).hold(player, Steer::default()).run(1);
    }
    assert_eq!(world.get::<Points>(snake).held, 4);
}

#[test]
fn the_predicted_components_are_all_that_a_client_needs() {
    let (mut world, [player]) = snakes(barren(), [(0, 0, 0)]);
    let (snake, mut random) = (world.avatar(player), Random::new(1));
    let predicted = world.schema().components.iter().filter(|info| info.predicted);
    assert_eq!(predicted.map(|info| &*info.name).collect::<Vec<_>>(), ["transform", "points"]);
    let rules = SnakeRules::from_values(world.shared_settings()).unwrap();
    let (mut own, mut points) = (head(&world, player), Points { held: 9, owed: 0 });
    world.set(snake, points);
    for _ in 0..400 {
        let turn = *random.pick(&[Turn::Left, Turn::Right, Turn::Straight]).unwrap();
        let steer = Steer { turn, boost: random.chance(fx!(0.5)) };
        step(&rules, 60, &mut own, &mut points, steer);
        world.hold(player, steer).run(1);
        assert_eq!((&own, &points), (world.get(snake), world.get(snake)));
    }
    assert_eq!(points.held, 0);
}

#[test]
fn a_body_grows_with_its_points_up_to_a_limit() {
    for (held, wanted_length, diameter) in
        [(0, 10, fx!(1)), (100, 35, fx!(2)), (9999, 140, fx!(6.2))]
    {
        let (mut world, [player]) = snakes(barren(), [(-80, 0, 0)]);
        let snake = world.avatar(player);
        let body: &Body = world.set(snake, Points { held, owed: 0 }).run(1800).get(snake);
        let shortfall = Fx::from_int(wanted_length) - length(body);
        assert!((fx!(0)..fx!(0.3)).contains(&shortfall), "{shortfall} short at {held} points");
        assert!((body.diameter - diameter).abs() < fx!(0.01) && body.samples.len() <= 560);
    }
}

#[test]
fn boosting_does_not_stretch_a_body() {
    let (mut world, [player]) = snakes(barren().with("snake", "boost_cost", 0), [(0, 0, 0)]);
    let snake = world.avatar(player);
    world.set(snake, Points { held: 4, owed: 0 }).hold(player, BOOST).run(300);
    assert!((fx!(10.6)..=fx!(11)).contains(&length(world.get(snake))));
}

#[test]
fn a_body_touches_exactly_what_its_discs_touch() {
    let (mut world, [player]) = snakes(barren(), [(0, 0, 0)]);
    let (snake, mut random) = (world.avatar(player), Random::new(7));
    world.set(snake, Points { held: 150, owed: 0 });
    for _ in 0..20 {
        let turn = *random.pick(&[Turn::Left, Turn::Straight, Turn::Straight]).unwrap();
        world.hold(player, Steer { turn, boost: random.chance(fx!(0.5)) }).run(31);
        let (body, at) = (world.get::<Body>(snake), head(&world, player).position);
        let (discs, bounds) = (|| body.samples.iter().chain([&at]), body.bounds(at));
        assert!(discs().all(|&disc| bounds.grown(-body.radius()).contains(disc)));
        for _ in 0..100 {
            let (centre, radius) = (random.in_rect(bounds), random.between(fx!(0), fx!(3)));
            let touched = discs().any(|disc| disc.within(centre, radius + body.radius()));
            assert_eq!(body.touches(at, centre, radius), touched);
        }
    }
}

#[test]
fn newcomers_start_clear_of_each_other_and_wait_when_there_is_no_room() {
    let mut world = TestWorld::with_setup(arena(), &barren().with("round", "start_radius", 15));
    let players: Vec<_> = (0..60).map(|_| world.join("")).collect();
    world.run(1);
    let alive = |player: &&PlayerId| world.get::<Life>(**player).snake.is_some();
    let heads: Vec<_> = players.iter().filter(alive).map(|&id| head(&world, id).position).collect();
    assert!((8..30).contains(&heads.len()));
    assert!(players[30..].iter().any(|player| alive(&player)), "the newest get a chance");
    for (number, one) in heads.iter().enumerate() {
        assert!(one.within(Vec2::ZERO, fx!(10.5)));
        assert!(heads[..number].iter().all(|other| !one.within(*other, fx!(5))));
    }
}

#[test]
fn a_crowded_round_is_deterministic() {
    let setup = (Setup::default().with("round", "start_radius", 20).with("round", "ticks", 150))
        .with("round", "result_ticks", 10)
        .with("resources", "density", fx!(0.2))
        .with("snake", "respawn_ticks", 5);
    let (mut world, mut random) = (TestWorld::with_setup(arena(), &setup), Random::new(3));
    let players: Vec<_> = (0..12).map(|_| world.join("")).collect();
    for turn in 0..18 {
        for &player in &players[2..] {
            let turn = *random.pick(&[Turn::Left, Turn::Right, Turn::Straight]).unwrap();
            world.hold(player, Steer { turn, boost: random.chance(fx!(0.3)) });
        }
        match turn {
            3 => world.disconnect(players[0]),
            6 => world.leave(players[1]),
            9 => world.resume(players[0]),
            _ => &mut world,
        }
        .run(10);
    }
    assert!(world.events::<Death>().len() > 5 && world.events::<Pickup>().len() > 5);
    assert_eq!(world.events::<RoundStarted>().len(), 2);
    world.assert_deterministic();
}
