//! A headless Bevy app that serves the crowd profile through replicon and renet.

mod view;
mod walk;

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon_renet::netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use bevy_replicon_renet::{RenetServer, RepliconRenetPlugins};
use clap::Parser;
use peer_contract::server::{self, TickLog};
use peer_contract::{TICK_HZ, TICKS_PER_SNAPSHOT};
use peer_replicon::{PROTOCOL_ID, connection_config, protocol};
use socket2::SockRef;

/// The most that netcode allows.
const CLIENTS_MAX: usize = 1024;
/// One socket holds a whole frame's packets from all clients, which the default size would drop.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// The crowd profile on bevy_replicon
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    server: server::Options,
}

/// The side of the square field.
#[derive(Resource)]
struct Field(f32);

#[derive(Resource)]
struct Ticks(TickLog);

fn main() -> anyhow::Result<AppExit> {
    let options = Options::parse().server;
    let tick = Duration::from_secs(1) / TICK_HZ;
    let (transport, address) = listen(options.address())?;

    let mut app = App::new();
    app.insert_resource(Field(options.field))
        .add_plugins(MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(tick)))
        .add_plugins((protocol, RepliconRenetPlugins, walk::plugin, view::plugin))
        .insert_resource(Time::<Fixed>::from_duration(tick))
        .insert_resource(Ticks(TickLog::start()))
        .add_systems(FixedPostUpdate, count_tick);
    let renet = RenetServer::new(connection_config(&app));
    app.insert_resource(renet).insert_resource(transport);

    server::announce(address);
    Ok(app.run())
}

fn listen(address: SocketAddr) -> anyhow::Result<(NetcodeServerTransport, SocketAddr)> {
    let socket = UdpSocket::bind(address)?;
    SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
    let address = socket.local_addr()?;
    let config = ServerConfig {
        current_time: SystemTime::UNIX_EPOCH.elapsed()?,
        max_clients: CLIENTS_MAX,
        protocol_id: PROTOCOL_ID,
        public_addresses: vec![address],
        authentication: ServerAuthentication::Unsecure,
    };
    Ok((NetcodeServerTransport::new(config, socket)?, address))
}

/// Replicon sends to all clients in the frames in which its own tick changes.
fn count_tick(mut ticks: ResMut<Ticks>, mut replicon_tick: ResMut<ServerTick>) {
    if ticks.0.tick().is_multiple_of(TICKS_PER_SNAPSHOT.into()) {
        replicon_tick.increment();
    }
}
