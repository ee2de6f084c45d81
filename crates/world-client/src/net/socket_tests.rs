use std::net::TcpListener;

use mio::{Events, Poll};

use super::*;

#[test]
fn an_open_socket_sends_without_delay() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut poll, mut events) = (Poll::new().unwrap(), Events::with_capacity(1));
    let address = listener.local_addr().unwrap();
    let mut socket = Socket::connect(address, poll.registry(), Token(0)).unwrap();
    while !socket.is_open() {
        poll.poll(&mut events, None).unwrap();
        events.iter().for_each(|event| socket.wake(event).unwrap());
    }
    assert!(socket.stream.nodelay().unwrap());
}
