//! One change at a time, in a view where nothing else happens.

use world_core::prelude::*;

use crate::{game::*, stage::*};

/// A field of discs, of which the one viewer has long had those near the origin.
fn field() -> (Stage, Vec<Entity>) {
    let mut stage = Stage::of(open_game(), 1);
    let places = (0..121).map(|n| point(n % 11 * 10 - 50, n / 11 * 10 - 50));
    let discs: Vec<_> = places.map(|at| stage.spawn(at)).collect();
    discs.iter().for_each(|&disc| stage.set(disc, Radius(fx!(2))));
    (0..4).for_each(|_| _ = stage.sync());
    (stage, discs)
}

#[test]
fn what_lies_still_is_sent_afresh_to_its_new_owner() {
    let (mut stage, discs) = field();
    let middle = discs[discs.len() / 2];
    stage.set(middle, Ammo(7));
    assert_eq!([stage.sync(), stage.sync()], [b""; 2]);
    stage.set(middle, Owner(player(0)));
    stage.sync();
    assert_eq!(stage.seen(0, middle), Some(Ammo(7)));
}

#[test]
fn a_newcomer_larger_than_the_rest_is_seen_by_its_edge() {
    let (mut stage, _) = field();
    let large = stage.spawn(point(37, 0));
    stage.set(large, Radius(fx!(7.5)));
    stage.sync();
    assert_eq!(stage.seen(0, large), Some(Radius(fx!(7.5))));
}
