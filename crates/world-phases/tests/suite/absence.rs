//! What becomes of the snake of a player who is disconnected.

use world_core::{Setup, prelude::*};
use world_phases::arena::*;

use crate::{barren, head, snakes};

#[test]
fn a_player_comes_back_to_the_same_snake_and_score() {
    let (mut world, [player]) = snakes(barren(), [(80, 0, 0)]);
    let snake = world.avatar(player);
    world.set(snake, Points { held: 12, owed: 0 }).run(59);
    let before = (head(&world, player), world.get::<Body>(snake).clone());
    world.disconnect(player).run(1800);
    assert_eq!((head(&world, player), world.get::<Body>(snake).clone()), before);
    assert_eq!(world.global::<Leaderboard>().leaders, [Score { player, points: 12 }]);

    world.resume(player).run(120);
    assert!(head(&world, player).position.x > fx!(94) && world.try_get::<Ghost>(snake).is_some());
    assert_eq!(world.run(1).try_get::<Ghost>(snake), None);
    assert_eq!((world.avatar(player), world.get::<Points>(snake).held), (snake, 12));
}

#[test]
fn a_ghost_neither_kills_nor_dies_nor_collects() {
    let (mut world, [away, _]) = snakes(barren(), [(0, 0, 0), (-3, 0, 0)]);
    let resource = world.spawn(Resource { points: 1 });
    world.set(resource, Transform::default()).disconnect(away).run(120);
    assert_eq!(world.events::<Death>(), []);
    assert_eq!((world.events_for::<Pickup>(away).len(), world.events::<Pickup>().len()), (0, 1));
}

#[test]
fn the_edge_pushes_a_ghost_along() {
    let setup = barren().with("round", "players_min", 1).with("round", "ticks", 300);
    let (mut world, [player]) = snakes(setup, [(60, 70, 0)]);
    world.disconnect(player).run(280);
    assert!(head(&world, player).position.within(Vec2::ZERO, fx!(30.001)));
    assert_eq!(world.events::<Death>(), []);
}

#[test]
fn a_dead_player_who_is_away_gets_a_snake_on_return() {
    let (mut world, [player]) = snakes(barren(), [(100, 0, 0)]);
    assert_eq!(world.run(1).disconnect(player).run(200).get::<Life>(player).snake, None);
    assert!(world.resume(player).run(1).get::<Life>(player).snake.is_some());
}

/// Rounds that begin with the first player, in an area that does not shrink.
fn rounds_of(ticks: u32) -> Setup {
    (barren().with("round", "players_min", 1).with("round", "end_radius", 100))
        .with("round", "ticks", ticks)
        .with("round", "result_ticks", 1)
}

#[test]
fn a_round_shelters_a_player_for_a_whole_resume_grace() {
    let (mut world, [player]) = snakes(rounds_of(10_000), [(0, 0, 0)]);
    let snake = world.avatar(player);
    world.set(snake, Points { held: 12, owed: 0 }).disconnect(player).run(1800);
    assert_eq!(head(&world, player).position, Vec2::ZERO);
    assert!(world.resume(player).run(120).try_get::<Ghost>(snake).is_some());
    assert_eq!((world.avatar(player), world.get::<Points>(snake).held), (snake, 12));
}

#[test]
fn dropping_again_and_again_buys_no_more_shelter_until_the_next_round() {
    let setup = rounds_of(500).with("snake", "shelter_ticks", 200);
    let (mut world, [player]) = snakes(setup, [(0, 0, 0)]);
    let (snake, mut ghost_ticks) = (world.avatar(player), 0);
    for tick in 0..480 {
        match tick % 60 {
            0 => world.disconnect(player),
            1 => world.resume(player),
            _ => &mut world,
        };
        ghost_ticks += u32::from(world.run(1).try_get::<Ghost>(snake).is_some());
    }
    assert_eq!(ghost_ticks, 200);

    let before = head(&world, player);
    assert_ne!(head(world.disconnect(player).run(10), player), before, "it cannot lie still");
    assert_eq!(world.run(30).global::<Round>().number, 2);
    assert!(world.try_get::<Ghost>(snake).is_some());
}

#[test]
fn neither_an_absent_player_nor_a_ghost_wins() {
    let setup = rounds_of(100).with("snake", "shelter_ticks", 50);
    let (mut world, players) = snakes(setup, [(0, 0, 0), (0, 10, 0), (0, 20, 0)]);
    for (player, held) in players.into_iter().zip([9, 8, 1]) {
        world.set(world.avatar(player), Points { held, owed: 0 });
    }
    let [absent, waking, present] = players;
    world.disconnect(absent).run(80).disconnect(waking).run(1).resume(waking).run(19);
    let ended = RoundEnded { number: 1, winners: vec![present], points: 1 };
    assert_eq!(world.events::<RoundEnded>(), [ended]);
}
