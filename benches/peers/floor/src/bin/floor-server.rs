//! Polls its sockets once a tick and answers each client's newest input at the snapshot rate.

use std::io::{self, ErrorKind};
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use mio::net::TcpListener;
use mio::{Events, Interest, Poll, Registry, Token};
use peer_contract::server::{self, TickLog};
use peer_contract::{TICK_HZ, TICKS_PER_SNAPSHOT};
use peer_floor::{Link, Sizes};
use slab::Slab;

const LISTENER: Token = Token(usize::MAX);
/// Bounds the ready sockets too, so that one poll returns them all.
const CLIENTS_MAX: usize = 16_384;

/// The floor: the crowd profile's messages over bare TCP, with no game
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    server: server::Options,
    #[command(flatten)]
    sizes: Sizes,
}

fn main() -> io::Result<()> {
    let Options { server, sizes } = Options::parse();
    let mut poll = Poll::new()?;
    let mut listener = TcpListener::bind(server.address())?;
    poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
    server::announce(listener.local_addr()?);

    let mut events = Events::with_capacity(CLIENTS_MAX + 1);
    let mut links = Slab::<Link>::new();
    let mut buffer = [0; 4096];
    let mut snapshot = vec![0; sizes.down_bytes.into()];
    let mut log = TickLog::start();
    let mut deadline = Instant::now();
    loop {
        let tick = log.tick();
        poll.poll(&mut events, Some(Duration::ZERO))?;
        for event in &events {
            let Token(key) = event.token();
            if event.token() == LISTENER {
                accept_all(&listener, poll.registry(), &mut links, &sizes)?;
            } else if event.is_read_closed() || links[key].receive(&mut buffer).is_err() {
                links.remove(key);
            }
        }

        links.retain(|key, link| {
            let has_turn = (tick + key as u64).is_multiple_of(TICKS_PER_SNAPSHOT.into());
            !has_turn || link.send(link.sequence, &mut snapshot).is_ok()
        });

        // Ticks that were missed are skipped, so overload shows in the tick count.
        let now = Instant::now();
        deadline = now.max(deadline + Duration::from_secs(1) / TICK_HZ);
        thread::sleep(deadline - now);
    }
}

fn accept_all(
    listener: &TcpListener,
    registry: &Registry,
    links: &mut Slab<Link>,
    sizes: &Sizes,
) -> io::Result<()> {
    loop {
        let (mut stream, _) = match listener.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            result => result?,
        };
        if links.len() < CLIENTS_MAX {
            registry.register(&mut stream, Token(links.vacant_key()), Interest::READABLE)?;
            links.insert(Link::new(stream, sizes.up_bytes)?);
        }
    }
}
