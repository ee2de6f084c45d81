//! Others move smoothly, where they really were.

use std::collections::BTreeMap;

use world_client::{Client, Options};
use world_core::{Angle, Fx, Random, Setup, fx};
use world_engine::Config;
use world_phases::walk::Stick;
use world_sim::Link;

use crate::{enter, ms, seconds, sim};

#[test]
fn another_player_glides_along_their_true_path_despite_jitter() {
    let setup = Setup::default().with("walk", "field_size", fx!(2000));
    let setup = setup.with("view", "radius", fx!(4000)).with("view", "leave_radius", fx!(4000));
    let mut sim = sim(world_phases::walk(), setup, Config::default());
    let watcher = enter(&mut sim, Options::player("Ada"), Link::round_trip_ms(100).jitter_ms(30));
    sim[watcher].frame = Some(ms(10));
    let walker = enter(&mut sim, Options::bot("Bot"), Link::default());
    let mut heading = Angle::ZERO;
    sim[walker].bot = Some(Box::new(move |client: &mut Client, _: &mut Random| {
        heading += Angle(500);
        client.hold(&Stick(heading.direction()))
    }));
    let avatar = sim[walker].client.avatar().unwrap();

    let (mut path, mut frames) = (BTreeMap::new(), BTreeMap::new());
    sim.watch_for(seconds(10), |sim, actor| {
        let (world, client) = (sim.host().engine().world(), &sim[watcher].client);
        path.insert(world.tick(), world.transform(avatar).unwrap().position);
        if actor == Some(watcher) && sim.now() > seconds(2) {
            let (_, shown) = client.shown().find(|&(entity, _)| entity == avatar).unwrap();
            frames
                .insert(sim.now(), (client.shown_moment().unwrap(), shown.position, world.tick()));
        }
    });

    let frames: Vec<_> = frames.into_values().collect();
    assert!(frames.len() > 700);
    for pair in frames.windows(2) {
        let (moment, position, host_tick) = pair[1];
        let stride = position.distance(pair[0].1);
        assert!((fx!(0.04)..=fx!(0.06)).contains(&stride), "{stride} in 10 ms at {moment:?}");
        let share = Fx::from_raw(moment.fraction.into());
        assert!(
            position.within(path[&moment.tick].lerp(path[&(moment.tick + 1)], share), fx!(0.02))
        );
        assert!(host_tick - moment.tick <= 12, "the trip and two snapshots behind, no more");
    }
}
