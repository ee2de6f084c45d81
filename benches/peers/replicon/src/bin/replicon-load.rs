//! The load generator for the replicon server.
//!
//! A Bevy app for each client would cost more than the server, so these clients run renet and
//! netcode directly. They acknowledge mutations as replicon's client does, and keep no world.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Instant, SystemTime};

use bevy::prelude::*;
use bevy_replicon::postcard_utils::{entity_from_buf, from_buf, to_extend_mut};
use bevy_replicon::shared::backend::channels::{ClientChannel, ServerChannel};
use bevy_replicon_renet::renet::{ConnectionConfig, RenetClient};
use bytes::Bytes;
use clap::Parser;
use mio::event::Source;
use mio::net::UdpSocket;
use peer_contract::load::{self, Client, Failure};
use peer_contract::meter::Meter;
use peer_replicon::{PROTOCOL_ID, Pose, Steer, Welcome, connection_config, protocol};
use renetcode::{ClientAuthentication, NETCODE_MAX_PACKET_BYTES, NetcodeClient};

/// The flags of a mutate message that has neither user data nor a message count.
const MUTATIONS_ONLY: u8 = 0b100;

/// Load for replicon-server
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    load: load::Options,
}

fn main() -> Result<(), Failure> {
    let options = Options::parse().load;
    let config = connection_config(App::new().add_plugins(protocol));
    load::run(&options, || RepliconClient::connect(options.connect, &config))
}

struct RepliconClient {
    socket: UdpSocket,
    netcode: NetcodeClient,
    renet: RenetClient,
    steer_channel: u8,
    welcome_channel: u8,
    updated_at: Instant,
    avatar: Option<Entity>,
    newest_tick: u32,
    sent: u32,
    acknowledged: u32,
    mutation_acks: Vec<u8>,
}

impl RepliconClient {
    fn connect(server_addr: SocketAddr, config: &ConnectionConfig) -> Result<Self, Failure> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0).into())?;
        socket.connect(server_addr)?;
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id: fastrand::u64(..),
            server_addr,
            user_data: None,
        };
        Ok(Self {
            socket,
            netcode: NetcodeClient::new(SystemTime::UNIX_EPOCH.elapsed()?, authentication)?,
            renet: RenetClient::new(config.clone()),
            steer_channel: config.client_channels_config.len() as u8 - 1,
            welcome_channel: config.server_channels_config.len() as u8 - 1,
            updated_at: Instant::now(),
            avatar: None,
            newest_tick: 0,
            sent: 0,
            acknowledged: 0,
            mutation_acks: Vec::new(),
        })
    }

    /// Advances the timers, which drive the handshake, resends and timeouts.
    fn update(&mut self) -> Result<(), Failure> {
        let elapsed = self.updated_at.elapsed();
        self.updated_at += elapsed;
        self.renet.update(elapsed);
        if let Some((packet, _)) = self.netcode.update(elapsed) {
            self.socket.send(packet)?;
        }
        match (self.netcode.disconnect_reason(), self.renet.disconnect_reason()) {
            (Some(reason), _) => Err(reason.to_string().into()),
            (_, Some(reason)) => Err(reason.to_string().into()),
            (None, None) => Ok(()),
        }
    }

    fn read_mutations(&mut self, mut message: Bytes, meter: &mut Meter) -> Result<(), Failure> {
        let (flags, index, _update_tick, tick): (u8, [u8; 2], u32, u32) = from_buf(&mut message)?;
        if flags != MUTATIONS_ONLY {
            return Err(format!("unexpected flags {flags:#b} on a mutate message").into());
        }
        self.mutation_acks.extend(index);
        // A snapshot larger than a packet comes as several messages with one tick.
        if tick > self.newest_tick {
            self.newest_tick = tick;
            meter.snapshots += 1;
        }
        let others_seen = meter.others_seen.get_or_insert(0);
        while !message.is_empty() {
            let entity = entity_from_buf(&mut message)?;
            let (_size, _component, pose): (usize, usize, Pose) = from_buf(&mut message)?;
            if Some(entity) == self.avatar {
                let behind = (self.sent as u8).wrapping_sub(pose.acknowledged);
                self.acknowledged = self.sent.saturating_sub(behind.into());
            } else {
                *others_seen += 1;
            }
        }
        Ok(())
    }
}

impl Client for RepliconClient {
    fn socket(&mut self) -> &mut impl Source {
        &mut self.socket
    }

    fn send(&mut self, sequence: u32, axes: [i8; 2]) -> Result<(), Failure> {
        self.update()?;
        if !self.netcode.is_connected() {
            return Ok(());
        }
        self.renet.set_connected();
        self.sent = sequence;
        let mut input = Vec::new();
        to_extend_mut(&Steer { sequence, axes }, &mut input)?;
        self.renet.send_message(self.steer_channel, input);
        if !self.mutation_acks.is_empty() {
            let acks = std::mem::take(&mut self.mutation_acks);
            self.renet.send_message(ClientChannel::MutationAcks as u8, acks);
        }
        for payload in self.renet.get_packets_to_send() {
            let (_, packet) = self.netcode.generate_payload_packet(&payload)?;
            self.socket.send(packet)?;
        }
        Ok(())
    }

    fn receive(&mut self, meter: &mut Meter) -> Result<u32, Failure> {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        loop {
            let length = match self.socket.recv(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                result => result?,
            };
            meter.down_bytes += length as u64;
            if let Some(payload) = self.netcode.process_packet(&mut buffer[..length]) {
                self.renet.process_packet(payload);
            }
        }
        if let Some(mut message) = self.renet.receive_message(self.welcome_channel) {
            let Welcome(avatar) = from_buf(&mut message)?;
            self.avatar = Some(avatar);
        }
        // Spawns and despawns: renet has acknowledged them, and nothing here needs them.
        while self.renet.receive_message(ServerChannel::Updates as u8).is_some() {}
        while let Some(message) = self.renet.receive_message(ServerChannel::Mutations as u8) {
            self.read_mutations(message, meter)?;
        }
        Ok(self.acknowledged)
    }
}

impl Drop for RepliconClient {
    /// UDP has no close, and the server would go on sending until its timeout.
    fn drop(&mut self) {
        if let Ok((_, packet)) = self.netcode.disconnect() {
            let _ = self.socket.send(packet);
        }
    }
}
