//! Writes and checks `vectors/`, which holds other languages' prediction to these steps.

use serde_json::{Value, json};
use world_combat::*;
use world_core::{Setup, prelude::*};
use world_testkit::assert_vectors;

const ROOM: &str = "R....#\n.#....\n..#.#.\n.....B";

/// One case at the defaults, and one that covers more than a tile in a tick.
fn cases(steps: impl Fn(u32, FighterRules, WeaponRules, &Tiles) -> Vec<Value>) -> [Value; 2] {
    let fast =
        (Setup { tick_rate_hz: 25, ..Setup::default() }.with("fighters", "speed", fx!(41.3)))
            .with("fighters", "radius", fx!(0.5))
            .with("weapons", "blaster_speed", fx!(77.7))
            .with("weapons", "blaster_flight_ticks", 2);
    [Setup::default(), fast].map(|setup| {
        let (rate, world) = (setup.tick_rate_hz, combat().build(&setup).unwrap());
        let settings = world.shared_settings();
        let (fighters, weapons) =
            (Settings::from_values(settings), Settings::from_values(settings));
        let walls = Map::parse(ROOM.as_bytes()).unwrap().walls;
        let steps = steps(rate, fighters.unwrap(), weapons.unwrap(), &walls);
        json!({ "tick_rate_hz": rate, "settings": settings, "map": ROOM, "steps": steps })
    })
}

#[test]
fn fighter_vectors_are_current() {
    let cases = cases(|rate, fighters, weapons, walls| {
        let mut own = Transform::at(Tiles::centre(0, 0));
        let mut gun = Gun { ammo: 17, cooldown_ticks: 0 };
        let (mut random, mut controls) = (Random::new(3), Controls::default());
        let steps = (0..300).map(|tick| {
            if tick % 10 == 0 {
                controls =
                    Controls { walk: random.in_circle(Vec2::ZERO, fx!(2)), aim: random.angle() };
            }
            step(&fighters, rate, walls, &mut own, &mut gun, controls);
            let weapon =
                *random.pick(&[None, None, Some(Weapon::Blaster), Some(Weapon::Rifle)]).unwrap();
            let fired = weapon.is_some_and(|weapon| fire(&weapons, &mut gun, weapon).is_ok());
            let (Controls { walk, aim }, Vec2 { x, y }) = (controls, own.position);
            let state = json!([x, y, own.heading.0, gun.ammo, gun.cooldown_ticks]);
            json!([walk.x, walk.y, aim.0, world_core::Value::of(&weapon), fired, state])
        });
        steps.collect()
    });
    let about = "A state is [x, y, heading, ammo, cooldown ticks], with x and y in 65,536ths. It \
                 starts as [32768, 32768, 0, 17, 0]. Each step is [walk x, walk y, aim, the weapon \
                 tried after moving or null, whether it fired, the state after].";
    assert_vectors("vectors/fighter.json", about, cases);
}

#[test]
fn projectile_vectors_are_current() {
    let cases = cases(|rate, _, weapons, walls| {
        let mut random = Random::new(4);
        let through_corners = (0..8).map(|eighth| Angle(eighth << 13));
        let aims: Vec<_> = through_corners.chain((0..16).map(|_| random.angle())).collect();
        let shots =
            [Tiles::centre(2, 1), Vec2::new(fx!(3.3), fx!(3))].into_iter().flat_map(|from| {
                aims.iter().map(move |&aim| {
                    let (mut at, mut projectile) = (from, Projectile::aimed(&weapons, rate, aim));
                    let (stride, mut flight) = (projectile.stride, Vec::new());
                    while projectile.ticks_left > 0 {
                        fly(walls, &mut at, &mut projectile);
                        flight.push(json!([at.x, at.y, projectile.ticks_left]));
                    }
                    json!([from.x, from.y, aim.0, stride.x, stride.y, flight])
                })
            });
        shots.collect()
    });
    let about = "Positions are in 65,536ths. Each step is a whole shot: [start x, start y, aim, \
                 stride x, stride y, then for each tick of its flight [x, y, ticks left]].";
    assert_vectors("vectors/projectile.json", about, cases);
}
