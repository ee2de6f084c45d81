//! The game. A client's entity is also its avatar, so a disconnection despawns both.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use peer_replicon::{Pose, Steer, Welcome};

use crate::Field;

const UNITS_PER_SECOND: f32 = 5.0;
const STEPS_PER_UNIT: f32 = 64.0;

/// The exact position, of which [`Pose`] has a rounded copy.
#[derive(Component)]
pub struct Position(pub Vec2);

pub fn plugin(app: &mut App) {
    app.add_observer(spawn)
        .add_systems(PreUpdate, hold_input.after(ServerSystems::Receive))
        .add_systems(FixedUpdate, walk);
}

fn spawn(
    joined: On<Add, AuthorizedClient>,
    field: Res<Field>,
    mut commands: Commands,
    mut welcomes: MessageWriter<ToClients<Welcome>>,
) {
    let position = Position(Vec2::new(fastrand::f32(), fastrand::f32()) * field.0);
    commands.entity(joined.entity).insert((
        Replicated,
        position,
        Pose::default(),
        Steer::default(),
    ));
    welcomes.write(ToClients {
        targets: SendTargets::Single(ClientId::Client(joined.entity)),
        message: Welcome(joined.entity),
    });
}

fn hold_input(mut inputs: MessageReader<FromClient<Steer>>, mut players: Query<&mut Steer>) {
    for input in inputs.read() {
        if let Some(client) = input.client_id.entity()
            && let Ok(mut held) = players.get_mut(client)
            && input.message.sequence > held.sequence
        {
            *held = input.message;
        }
    }
}

fn walk(time: Res<Time>, field: Res<Field>, players: Query<(&Steer, &mut Position, &mut Pose)>) {
    let stride = UNITS_PER_SECOND * time.delta_secs();
    for (steer, mut position, mut pose) in players {
        let direction = (Vec2::from(steer.axes.map(f32::from)) / 127.0).clamp_length_max(1.0);
        position.0 = (position.0 + direction * stride).clamp(Vec2::ZERO, Vec2::splat(field.0));
        let steps = (position.0 * STEPS_PER_UNIT).round();
        *pose = Pose {
            position: steps.to_array().map(|axis| (axis as u16).to_le_bytes()),
            heading: ((direction.to_angle() / TAU * 65_536.0) as i16).to_le_bytes(),
            acknowledged: steer.sequence as u8,
        };
    }
}
