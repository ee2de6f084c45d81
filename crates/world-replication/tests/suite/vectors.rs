use serde_json::{Map, Value as Json, json};
use world_core::{Entity, Value};
use world_protocol::{HostMessage, Mirror, Welcome};

use crate::{churn::Churn, stage::*};

const ABOUT: &str = "The messages of one connection, in order: a welcome, then snapshots, each with \
    the whole view that results. A key is [index, generation], a fixed-point number is in \
    65,536ths, an absent option is null, an enum is its name, and a trail is {first, items}.";

fn key(entity: &Entity) -> Json {
    json!([entity.index, entity.generation])
}

fn exact(value: &Value) -> Json {
    match value {
        Value::Fixed(number) => number.raw().into(),
        Value::Entity(entity) => key(entity),
        Value::Player(player) => json!([player.index, player.generation]),
        Value::Option(inner) => inner.as_deref().map_or(Json::Null, exact),
        Value::List(items) => items.iter().map(exact).collect(),
        Value::Trail(first, items) => {
            json!({"first": first, "items": items.iter().map(exact).collect::<Json>()})
        }
        Value::Struct(fields) => fields.iter().map(|(name, field)| (name, exact(field))).collect(),
        plain => json!(plain),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn case(message: &[u8], mirror: &Mirror) -> Json {
    let view = mirror.entities().map(|seen| {
        let components: Map<_, _> =
            seen.values().map(|(name, value)| (name.into(), exact(&value))).collect();
        json!({"key": key(&seen.entity()), "own": seen.is_own(), "components": components})
    });
    let keys = |entities: &[Entity]| entities.iter().map(key).collect::<Json>();
    json!({
        "hex": hex(message), "tick": mirror.tick(), "entered": keys(mirror.entered()),
        "changed": keys(mirror.changed()), "left": keys(mirror.left()),
        "view": view.collect::<Json>(),
    })
}

#[test]
fn session_vectors_are_current() {
    let mut churn = Churn::new(7);
    let welcome = Welcome { player: Some(player(0)), ..Welcome::new(&churn.stage.world, 20, 30) };
    let mut cases = vec![json!({"hex": hex(&HostMessage::Welcome(welcome.into()).to_bytes())})];
    let mut record = |stage: &mut Stage| {
        stage.sync();
        cases.push(case(&stage.clients[0].message, &stage.clients[0].mirror));
    };

    // Runs too long for one byte, the extremes of a step, and an index that is used again.
    let stage = &mut churn.stage;
    let rocks: Vec<_> = (0..34).map(|n| stage.spawn(point(n % 6, n / 6))).collect();
    record(stage);
    for (rock, step) in [(32, point(-64, 127)), (33, point(63, -128))] {
        stage.edit(rocks[rock], |at: &mut world_core::Transform| at.position += step / 64);
    }
    record(stage);
    rocks.iter().for_each(|&rock| stage.despawn(rock));
    stage.spawn(point(-3, 3));
    record(stage);

    for round in 0..40 {
        (0..2).for_each(|_| churn.stir());
        if round == 30 {
            churn.stage.open(0, Some(player(0)));
        }
        record(&mut churn.stage);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../world-protocol/vectors/session.json");
    world_testkit::assert_vectors(path, ABOUT, cases);
}
