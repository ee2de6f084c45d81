//! What the replicon server and its load generator agree on.

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::RenetChannelsExt;
use bevy_replicon_renet::renet::ConnectionConfig;
use serde::{Deserialize, Serialize};

/// Netcode's identifier for this game.
pub const PROTOCOL_ID: u64 = 1;

/// All that is replicated of a player.
///
/// Replicon checks every component against every client, so one component costs less than a
/// second that only its owner gets. Byte arrays keep postcard from widening numbers to varints.
#[derive(Component, Default, Serialize, Deserialize)]
pub struct Pose {
    /// Little-endian, in steps of 1/64 unit.
    pub position: [[u8; 2]; 2],
    /// Little-endian, in 65,536ths of a turn.
    pub heading: [u8; 2],
    /// The low byte of the newest input sequence applied.
    pub acknowledged: u8,
}

/// A player's held input.
#[derive(Message, Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Steer {
    /// Rises by one with each input.
    pub sequence: u32,
    /// From -127 to 127.
    pub axes: [i8; 2],
}

/// Tells a client which entity is its own.
#[derive(Message, Serialize, Deserialize)]
pub struct Welcome(#[serde(with = "bevy_replicon::compact_entity")] pub Entity);

/// Adds replicon and this game's component and messages. [`Steer`] and [`Welcome`] get the last
/// channel in their direction.
pub fn protocol(app: &mut App) {
    let replicon = RepliconPlugins
        .set(RepliconSharedPlugin { auth_method: AuthMethod::None })
        .set(ServerPlugin { tick_schedule: None, ..default() });
    app.add_plugins((StatesPlugin, replicon))
        .replicate::<Pose>()
        .add_client_message::<Steer>(Channel::Unreliable)
        .add_server_message::<Welcome>(Channel::Ordered)
        .make_message_independent::<Welcome>();
}

/// Renet's channels for an app that has the [`protocol`].
pub fn connection_config(app: &App) -> ConnectionConfig {
    let channels = app.world().resource::<RepliconChannels>();
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}
