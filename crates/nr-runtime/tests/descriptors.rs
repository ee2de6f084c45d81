//! Running out of descriptors. The limit is the whole process's, so this test has its own.
#![cfg(target_os = "linux")]

mod harness;

use std::fs::{self, File};
use std::io::Write;
use std::iter;
use std::time::Instant;

use harness::*;
use rlimit::Resource;
use socket2::{Domain, Socket, Type};

#[test]
fn accepting_waits_without_spinning_and_resumes_by_itself() {
    let open_descriptors = || fs::read_dir("/proc/self/fd").unwrap().count();
    let mut server = Server::start();
    let (mut player, session) = server.join();
    let open_before = open_descriptors();

    let mut waiting = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    let (_, hard_limit) = Resource::NOFILE.get().unwrap();
    Resource::NOFILE.set(64, hard_limit).unwrap();
    let hoard: Vec<_> = iter::from_fn(|| File::open("/dev/null").ok()).collect();
    let start = Instant::now();
    waiting.connect(&server.runtime.local_addr().into()).unwrap();
    waiting.write_all(&opening(b"hello")).unwrap();

    server.wait_for(|counts| counts.accept_failures >= 4);
    let failures = server.counts().accept_failures;
    assert!(u128::from(failures) <= 1 + start.elapsed().as_millis() / 50, "{failures} attempts");
    server.send(session, b"the world goes on");
    assert_eq!(read_frame(&mut player), b"the world goes on");

    drop(hoard);
    server.accepted();
    drop(waiting);
    wait_until(|| open_descriptors() == open_before);
    assert_eq!(nr_runtime::raise_descriptor_limit().unwrap(), hard_limit);
}
