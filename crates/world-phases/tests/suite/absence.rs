//! What becomes of the snake of a player who is disconnected.

use world_core::prelude::*;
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
