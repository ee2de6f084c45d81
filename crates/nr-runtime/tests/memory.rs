//! Heap use. The allocator counts for the whole process, so these checks run as one test.

mod harness;

use std::alloc::System;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use harness::*;
use nr_runtime::{Delivery, Events, SessionId};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Join = fn(&mut Server) -> (TcpStream, SessionId);

#[test]
fn memory_is_small_and_steady() {
    let transports: [(Join, Vec<u8>); 2] =
        [(Server::join, frame(&[1; 12])), (Server::join_by_websocket, masked(0x82, &[1; 12]))];
    for (join, input) in transports {
        an_idle_connection_costs_little(join);
        steady_traffic_allocates_nothing(join, &input);
    }
    a_claimed_size_is_not_allocated();
    a_static_body_is_not_copied();
}

fn held_bytes(region: &Region<'_, System>) -> usize {
    let change = region.change();
    change.bytes_allocated.saturating_sub(change.bytes_deallocated)
}

fn an_idle_connection_costs_little(join: Join) {
    let mut server = Server::start();
    let region = Region::new(HEAP);
    let mut clients: Vec<_> = (0..200).map(|_| join(&mut server)).collect();
    // The buffer that a large greeting needed is given back.
    for (client, session) in &mut clients {
        server.send(*session, &[0; 40_000]);
        read_bytes(client, 40_000);
    }
    wait_until(|| held_bytes(&region) / clients.len() <= 4 << 10);
}

fn steady_traffic_allocates_nothing(join: Join, input: &[u8]) {
    let mut server = Server::with(|config| {
        config.sweep_from_sessions = 1;
        config.limits.max_messages_per_second = 1_000_000;
    });
    let mut clients: Vec<_> = (0..4).map(|_| join(&mut server)).collect();
    let mut events = Events::default();
    let mut round = || {
        let received = server.counts().messages_received + clients.len() as u64;
        clients.iter_mut().for_each(|(client, _)| client.write_all(input).unwrap());
        server.inbox.sweep_before(Instant::now());
        server.wait_for(|counts| counts.messages_received == received);
        server.inbox.drain_into(&mut events);
        assert_eq!(events.len(), clients.len());

        for (_, session) in &clients {
            server.gateway.send(*session, &[2; 200], Delivery::Droppable);
        }
        server.gateway.flush();
        for (client, _) in &mut clients {
            assert!(client.read(&mut [0; 256]).unwrap() > 200);
        }
    };
    (0..30).for_each(|_| round());
    let region = Region::new(HEAP);
    (0..100).for_each(|_| round());
    assert_eq!((region.change().allocations, region.change().reallocations), (0, 0));
}

fn a_claimed_size_is_not_allocated() {
    let mut server = Server::with(|config| config.limits.max_frame_bytes = 1 << 30);
    let (mut native, mut websocket) = (server.join().0, server.join_by_websocket().0);
    let (region, before) = (Region::new(HEAP), server.counts().bytes_received);
    native.write_all(&[0x80, 0x80, 0x80, 0x40, 1]).unwrap();
    websocket.write_all(&[0x82, 0xff, 0, 0, 0, 0, 8, 0, 0, 0, 1, 2, 3, 4, 1]).unwrap();
    server.wait_for(|counts| counts.bytes_received == before + 20);
    assert_status(&server.exchange("GET / HTTP/1.1\r\n\r\n"), 200);
    assert_eq!(server.counts().sessions, 2);
    assert!(region.change().bytes_allocated < 64 << 10);
}

fn a_static_body_is_not_copied() {
    let server = Server::start();
    let region = Region::new(HEAP);
    let mut clients = [(); 4].map(|()| server.open_with(b"GET /large HTTP/1.1\r\n\r\n"));
    clients.iter_mut().for_each(|client| assert_status(&read_head(client), 200));
    assert!(region.change().bytes_allocated < 64 << 10);
}
