//! Metrics, health, the page, and who may ask.

use std::net::SocketAddr;

use world_host::{Game, Host};
use world_protocol::{Hello, Role};

use crate::{
    clients::{east, walk},
    games,
    support::{self, Peer, Process, exchange, get, serve_if_child, wait_until},
};

/// The value of `series` in a scrape.
#[track_caller]
fn value(scrape: &str, series: &str) -> f64 {
    let prefix = format!("world_host_{series} ");
    scrape.lines().find_map(|line| line.strip_prefix(&prefix)).expect(series).parse().unwrap()
}

#[track_caller]
pub fn metric(admin: SocketAddr, series: &str) -> f64 {
    value(&get(admin, "/metrics").body, series)
}

#[test]
fn metrics_follow_the_world() {
    let host = walk("tick_rate_hz = 50");
    let (game, admin) = (host.game_addr(), host.admin_addr());
    let mut peer = Peer::join(game, "Ada");
    let (past, _) = peer.snapshot();
    peer.hold(&east(), Some(past));
    Peer::greet(game, Hello::new(Role::Player, "bell\u{7}")).farewell();
    wait_until("the input is counted", || metric(admin, "late_inputs_total") == 1.0);

    let reply = get(admin, "/metrics");
    assert!(reply.head.contains("application/openmetrics-text") && reply.body.ends_with("# EOF\n"));
    let read = |series: &str| value(&reply.body, series);
    assert_eq!(["players", "sessions", r#"closes_total{reason="bad_name"}"#].map(read), [1.0; 3]);
    assert_eq!(["players_away", r#"closes_total{reason="full"}"#].map(read), [0.0; 2]);
    assert_eq!(read("tick_budget_seconds"), 0.02);
    assert!(read("sent_bytes_total") > read("received_bytes_total"));
    let phase = &host.monitor().status().phases[0].name;
    assert!(read(&format!(r#"phase_seconds_total{{phase="{phase}",part="compute"}}"#)) > 0.0);
}

#[test]
fn a_histogram_puts_a_slow_batch_above_the_faster_bounds() {
    let host = support::start(Host::new(games::sluggish()), "");
    wait_until("it overruns", || metric(host.admin_addr(), "overruns_total") >= 3.0);
    let scrape = get(host.admin_addr(), "/metrics").body;
    let read = |part: &str| value(&scrape, &format!("execution_seconds_{part}"));
    assert_eq!(read(r#"bucket{le="0.016"}"#), 0.0);
    assert_eq!(read(r#"bucket{le="+Inf"}"#), read("count"));
    assert!(read("count") >= 3.0 && read("sum") >= 0.02 * read("count"));
}

#[test]
fn the_manual_names_every_metric() {
    let host = support::start(Host::new(Game::new("empty")), "");
    let (scrape, manual) =
        (get(host.admin_addr(), "/metrics").body, include_str!("../../../../docs/operating.md"));
    let families: Vec<_> =
        scrape.lines().filter_map(|line| line.strip_prefix("# TYPE world_host_")).collect();
    assert!(families.len() > 40);
    for family in families {
        let name = family.replace(" counter", "_total");
        let name = name.split(' ').next().unwrap();
        assert!(manual.contains(&format!("`{name}`")), "{name} is not documented");
    }
}

#[test]
fn healthz_fails_when_ticks_stop() {
    serve_if_child(|| Host::new(games::stuck_once_joined()));
    let host = Process::start_own(&[]);
    wait_until("it is healthy", || get(host.admin_addr, "/healthz").status == 200);
    let _peer = Peer::greet(host.game_addr, Hello::new(Role::Player, "Ada"));
    wait_until("it is not", || get(host.admin_addr, "/healthz").status == 503);
    assert!(metric(host.admin_addr, "last_batch_age_seconds") >= 2.0);
}

#[test]
fn the_page_needs_nothing_from_elsewhere() {
    let host = walk("");
    let mut linked_from = String::new();
    for file in ["", "admin.css", "admin.js", "chart.js"] {
        assert!(linked_from.contains(file), "{file}");
        let reply = get(host.admin_addr(), &format!("/{file}"));
        assert!(reply.status == 200 && reply.head.contains("default-src 'self'"), "{file}");
        linked_from += &reply.body;
    }
    assert!(!linked_from.replace("http://www.w3.org/2000/svg", "").contains("://"));
}

#[test]
fn only_names_that_no_stranger_can_own_or_that_are_listed_get_an_answer() {
    let host = walk("admin_hosts = ['Game-1.Example.com']");
    let ask = |path: &str, name: &str| {
        exchange(host.admin_addr(), &format!("GET {path} HTTP/1.1\r\nHost: {name}\r\n\r\n")).status
    };
    let own = ["10.0.3.7:7778", "[fd00::7]:7778", "localhost", "world-host:7778", "a.b.svc"];
    let named =
        ["a.b.svc.cluster.local:7778", "ip-10-0-3-7.ec2.internal", "GAME-1.example.com.:80"];
    for name in own.into_iter().chain(named) {
        assert_eq!(ask("/metrics", name), 200, "{name}");
    }
    for name in ["example.com:7778", "localhost.example.com", "127.0.0.1.example", "a.svc.example"]
    {
        assert_eq!(["/", "/status", "/metrics"].map(|path| ask(path, name)), [403; 3], "{name}");
        assert_ne!(ask("/healthz", name), 403);
    }
}
