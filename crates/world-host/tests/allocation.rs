//! A steady tick allocates nothing, on any thread. The count is the whole process's, so this test
//! has a binary to itself.

mod support;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use support::Peer;
use world_core::{Data, Vec2, fx};
use world_host::Host;
use world_phases::walk::Stick;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn steady_ticks_allocate_nothing_on_any_thread() {
    let dir = tempfile::tempdir().unwrap();
    let recording = format!("data_dir = '{}'", dir.path().display());
    for settings in [&recording, "sweep_from_sessions = 1\nevent_loops = 2\nlate_input = 'rewind'"]
    {
        let host = support::start(Host::new(world_phases::walk()), settings);
        let mut peers: Vec<_> = (0..8).map(|_| Peer::join(host.game_addr(), "Ada")).collect();
        let sticks = [fx!(1), fx!(-1)].map(|x| Stick(Vec2::new(x, x)).to_bytes());

        // Buffers grow until they have seen their largest batch, and when that is depends on the
        // machine. Whatever allocates once a second or more spoils every one of these spans.
        let mut allocations_in_a_span = || {
            let region = Region::new(ALLOCATOR);
            for round in 0..30 {
                for peer in &mut peers {
                    peer.snapshot();
                    peer.hold(&sticks[round % 2], None);
                }
            }
            let change = region.change();
            change.allocations + change.reallocations
        };
        assert_ne!(allocations_in_a_span(), 0, "warming up is counted");
        let counts: Vec<_> =
            (0..10).map(|_| allocations_in_a_span()).take_while(|&n| n > 0).collect();
        assert!(counts.len() < 10, "allocations in each span with {settings:?}: {counts:?}");
    }
}
