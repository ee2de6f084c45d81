//! Clients that misbehave. They share one thread and act at a fixed pace, which leaves the machine
//! to the host and the players being measured.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind, Read, Write},
    net::{SocketAddr, TcpStream},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use world_core::Random;
use world_protocol::{
    Acks, ClientMessage, Hello, HostMessage, MAGIC, Resume, Role, put_frame, split_frame,
};

/// Each client acts once in this time, and they take turns across it.
const ROUND: Duration = Duration::from_millis(100);
const TURNS_IN_A_ROUND: u32 = 10;
/// Ten times what a host allows by default.
const FLOOD_MESSAGES_PER_ROUND: u32 = 300;
const DRIBBLE_ROUNDS_PER_BYTE: u32 = 10;
/// A client that reconnects comes back to its seat, but abandons it for a new one this often.
const RECONNECTS_PER_SEAT: u64 = 32;
const WELCOME_BYTES_MAX: usize = 1 << 20;
const UPGRADE: &[u8] = b"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n";

/// A way to misbehave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// Joins and keeps asking for answers, but never reads.
    Stall,
    /// Joins and sends valid messages far too fast.
    Flood,
    /// Sends random bytes: at once, after the magic bytes, or after joining.
    Garbage,
    /// Sends its native or WebSocket handshake a byte a second.
    Dribble,
    /// Joins, drops the connection and comes back.
    Reconnect,
}

const FAULTS: [Fault; 5] =
    [Fault::Stall, Fault::Flood, Fault::Garbage, Fault::Dribble, Fault::Reconnect];

/// Misbehaving clients at work. They stop when this is dropped.
pub struct Faults {
    running: Sender<()>,
    thread: JoinHandle<BTreeMap<Fault, u64>>,
}

impl Faults {
    /// Sets `count` of them on a host of this machine, an equal share for each fault.
    pub fn start(host: SocketAddr, count: usize) -> Result<Self> {
        ensure!(host.ip().is_loopback(), "faults are for a host on loopback only");
        let (running, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut clients: Vec<_> = (0..count).map(Misbehaver::new).collect();
            let (mut scratch, mut turn_at) = (vec![0; 1 << 16], Instant::now());
            let turn_size = count.div_ceil(TURNS_IN_A_ROUND as usize);
            for turn in (0..TURNS_IN_A_ROUND as usize).cycle() {
                for client in clients.iter_mut().skip(turn * turn_size).take(turn_size) {
                    client.take_turn(host, &mut scratch);
                }
                turn_at = (turn_at + ROUND / TURNS_IN_A_ROUND).max(Instant::now());
                let rest = turn_at.saturating_duration_since(Instant::now());
                if stopped.recv_timeout(rest) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            let mut connections = BTreeMap::new();
            for client in clients {
                *connections.entry(client.fault).or_default() += client.connections;
            }
            connections
        });
        Ok(Self { running, thread })
    }

    /// Stops them, and gives the connections that were made for each fault.
    pub fn stop(self) -> Result<BTreeMap<Fault, u64>> {
        drop(self.running);
        self.thread.join().map_err(|_| anyhow!("the misbehaving clients panicked"))
    }
}

struct Misbehaver {
    fault: Fault,
    random: Random,
    connections: u64,
    seat: Option<Resume>,
    link: Option<Link>,
}

struct Link {
    socket: TcpStream,
    rounds: u32,
    unsent: Vec<u8>,
    /// What has arrived, until the first whole message.
    greeting: Option<Vec<u8>>,
}

impl Misbehaver {
    fn new(number: usize) -> Self {
        let (fault, random) = (FAULTS[number % FAULTS.len()], Random::new(number as u64));
        Self { fault, random, connections: 0, seat: None, link: None }
    }

    /// Whatever ends a connection, the next turn makes another.
    fn take_turn(&mut self, host: SocketAddr, scratch: &mut [u8]) {
        let link = self.link.take().map_or_else(|| self.connect(host), Ok);
        self.link = link.and_then(|link| self.act(link, scratch)).ok();
    }

    fn connect(&mut self, host: SocketAddr) -> io::Result<Link> {
        let socket = TcpStream::connect_timeout(&host, ROUND)?;
        socket.set_nonblocking(true)?;
        socket.set_nodelay(true)?;
        self.connections += 1;
        if self.connections.is_multiple_of(RECONNECTS_PER_SEAT) {
            self.seat = None;
        }
        let unsent = match (self.fault, self.random.below(3)) {
            (Fault::Garbage, 0) => self.noise(),
            (Fault::Garbage, 1) => [&MAGIC[..], &self.noise()].concat(),
            (Fault::Dribble, 0) => UPGRADE.to_vec(),
            _ => hello_frame("Misbehaving", self.seat),
        };
        Ok(Link { socket, rounds: 0, unsent, greeting: Some(Vec::new()) })
    }

    fn act(&mut self, mut link: Link, scratch: &mut [u8]) -> io::Result<Link> {
        if self.fault != Fault::Stall {
            self.listen(&mut link, scratch)?;
        }
        let has_joined = link.greeting.is_none();
        // Nothing is added while the socket is full, which bounds what waits here.
        if link.unsent.is_empty() {
            match self.fault {
                Fault::Stall => link.queue(ClientMessage::Ping { id: link.rounds }),
                Fault::Flood if has_joined => (0..FLOOD_MESSAGES_PER_ROUND / 2).for_each(|id| {
                    link.queue(ClientMessage::Ping { id });
                    link.queue(ClientMessage::Ack(Acks::default()));
                }),
                Fault::Garbage => link.unsent = self.noise(),
                Fault::Reconnect if has_joined => return Err(ErrorKind::ConnectionAborted.into()),
                _ => {}
            }
        }
        let allowed = match self.fault {
            Fault::Dribble => usize::from(link.rounds.is_multiple_of(DRIBBLE_ROUNDS_PER_BYTE)),
            _ => usize::MAX,
        };
        link.send(allowed)?;
        link.rounds += 1;
        Ok(link)
    }

    /// Reads once, keeping nothing but the way back to its seat.
    fn listen(&mut self, link: &mut Link, scratch: &mut [u8]) -> io::Result<()> {
        let length = match link.socket.read(scratch) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => return Ok(()),
            other => other?,
        };
        let Some(greeting) = &mut link.greeting else { return Ok(()) };
        greeting.extend(&scratch[..length]);
        let first = split_frame(&mut &greeting[..], WELCOME_BYTES_MAX).map_err(io::Error::other)?;
        let Some(first) = first else { return Ok(()) };
        let Ok(HostMessage::Welcome(welcome)) = HostMessage::decode(first) else {
            self.seat = None;
            return Err(ErrorKind::ConnectionRefused.into());
        };
        let events_seen = welcome.next_event;
        self.seat = welcome.resume_token.map(|token| Resume { token, events_seen });
        link.greeting = None;
        Ok(())
    }

    fn noise(&mut self) -> Vec<u8> {
        (0..=self.random.below(512)).map(|_| self.random.bits() as u8).collect()
    }
}

impl Link {
    fn queue(&mut self, message: ClientMessage<'_>) {
        put_frame(&mut self.unsent, &message.to_bytes());
    }

    fn send(&mut self, bytes_max: usize) -> io::Result<()> {
        let bytes = &self.unsent[..bytes_max.min(self.unsent.len())];
        if !bytes.is_empty() {
            match self.socket.write(bytes) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                written => drop(self.unsent.drain(..written?)),
            }
        }
        Ok(())
    }
}

/// All that a native client sends to join as a player.
pub fn hello_frame(name: &str, resume: Option<Resume>) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    let hello = ClientMessage::Hello(Hello { resume, ..Hello::new(Role::Player, name) });
    put_frame(&mut bytes, &hello.to_bytes());
    bytes
}
