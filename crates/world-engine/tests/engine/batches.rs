use world_engine::{Admission, Config, Halt};
use world_protocol::{ClientMessage, CloseReason, Hello, Role};
use world_schedule::BacklogPolicy;

use crate::{
    game::Act,
    rig::{Got, Rig, ms, with_player},
};

#[test]
fn four_ticks_consume_ingress_once_and_give_their_events_in_order_and_one_snapshot() {
    let (mut rig, ada) = with_player(Config::default());
    rig.run_to(99);
    rig.take(ada);
    for tick in 100..=103 {
        rig.order(ada, Act::Echo, tick, Some(tick.into()));
    }
    assert_eq!(rig.run_late(4).batch.unwrap().ticks(), 100..=103);
    let events = (100..=103).map(|tick| Got::Said { tick, value: tick as u32 });
    assert_eq!(rig.take(ada), events.chain([Got::Snapshot(103)]).collect::<Vec<_>>());
}

#[test]
fn a_pickup_and_a_death_inside_a_batch_come_before_its_one_snapshot() {
    let (pickup, death) = (1, 2);
    let (mut rig, ada) = with_player(Config::default());
    rig.run_to(99);
    rig.take(ada);
    rig.order(ada, Act::Echo, pickup, Some(101));
    rig.order(ada, Act::Shout, death, Some(102));
    rig.run_late(4);
    let expected = [
        Got::Said { tick: 101, value: pickup },
        Got::Said { tick: 102, value: death },
        Got::Snapshot(103),
    ];
    assert_eq!(rig.take(ada), expected);
}

#[test]
fn input_that_arrives_during_catch_up_waits_for_the_next_epoch() {
    let (mut rig, ada) = with_player(Config { snapshot_rate_hz: 60, ..Config::default() });
    rig.run_to(98);
    rig.client(ada).held_sequence = 98;
    rig.hold(ada, 99, None);
    rig.run(1);
    rig.run_late(3);
    assert_eq!((rig.tick(), rig.walked(ada)), (102, 4 * 99));

    (100..=102).for_each(|pace| rig.hold(ada, pace, None));
    rig.run(1);
    assert_eq!(rig.walked(ada), 4 * 99 + 102);
    let receipt = rig.client(ada).receipt;
    assert_eq!((receipt.held_sequence, receipt.held_tick), (102, 103));
}

#[test]
fn after_a_failed_tick_no_later_one_runs_and_finished_events_still_go_out() {
    for (act, cause) in [(Act::Fail, "ordered to"), (Act::Panic, "panicked: ordered to")] {
        let (mut rig, ada) =
            with_player(Config { checkpoint_ticks: Some(999), ..Config::default() });
        rig.run_to(9);
        rig.take(ada);
        rig.order(ada, Act::Echo, 1, Some(10));
        rig.order(ada, Act::Echo, 2, Some(11));
        rig.order(ada, act, 0, Some(11));
        rig.order(ada, Act::Echo, 3, Some(12));
        let report = rig.run_late(4);

        let halt = report.halt.unwrap();
        assert_eq!(halt.to_string(), format!("tick 11 failed in phase `obey`: {cause}"));
        assert!(halt.is_failure());
        assert_eq!((report.batch.unwrap().ticks(), rig.engine.world().tick()), (10..=10, 11));
        let expected = [Got::Said { tick: 10, value: 1 }, Got::Close(CloseReason::TickFailed)];
        assert_eq!(rig.take(ada), expected);
        assert_eq!(rig.checkpoint, None);
    }
}

#[test]
fn a_freeze_costs_no_tick_no_client_and_no_honest_input() {
    let (mut rig, ada) = with_player(Config::default());
    rig.hold(ada, 1, None);
    rig.run(1);
    let (frozen_at, walked) = (rig.tick(), rig.walked(ada));
    rig.now = rig.engine.schedule().deadline_of(frozen_at + 120);
    for ahead in (2..=126).step_by(2) {
        rig.hold(ada, 1, Some(frozen_at + ahead));
    }
    while rig.engine.next_deadline() <= rig.now {
        assert!(rig.run_at(rig.now).batch.unwrap().count <= 4);
        assert_eq!(rig.client(ada).receipt.margin_us, None);
    }
    assert_eq!((rig.tick(), rig.walked(ada)), (frozen_at + 120, walked + 120));
    assert_eq!((rig.engine.stats().refused_inputs, rig.closed(ada)), (0, None));
}

#[test]
fn a_backlog_past_the_limit_moves_the_timeline_and_times_nobody_out() {
    let (mut rig, ada) = with_player(Config::default());
    let bob = rig.join();
    rig.cut(bob);
    rig.hold(ada, 1, None);
    rig.run(1);
    let before = rig.tick();
    rig.run_at(ms(3_600_000));
    assert_eq!((rig.tick(), rig.walked(ada)), (before + 1, 2));
    assert!(rig.take(ada).contains(&Got::TimelineMoved));
    assert_eq!(rig.engine.stats().players_away, 1);
}

#[test]
fn a_backlog_past_the_limit_can_stop_the_world_instead() {
    let mut config = Config::default();
    config.schedule.on_max_backlog = BacklogPolicy::Stop;
    let (mut rig, ada) = with_player(config);
    let report = rig.run_at(ms(60_000));
    assert!(matches!((report.batch, report.halt), (None, Some(Halt::Backlog(_)))));
    assert_eq!(rig.closed(ada), Some(CloseReason::BacklogExceeded));
}

#[test]
fn a_tick_limit_is_exact_even_inside_a_batch() {
    let mut rig = Rig::new(Config { ticks_max: Some(6), ..Config::default() });
    assert_eq!(rig.run_late(4).halt, None);
    let report = rig.run_late(4);
    assert_eq!((report.batch.unwrap().ticks(), report.halt), (5..=6, Some(Halt::TicksDone)));
}

#[test]
fn a_game_can_end_the_match() {
    let (mut rig, ada) = with_player(Config::default());
    rig.order(ada, Act::Shout, 7, None);
    rig.order(ada, Act::EndMatch, 0, None);
    assert_eq!(rig.run(1).halt, Some(Halt::MatchEnded));
    assert_eq!((rig.said(ada), rig.closed(ada)), (vec![7], Some(CloseReason::MatchEnded)));
}

#[test]
fn a_drain_admits_nobody_and_waits_for_the_round() {
    let (mut rig, ada) = with_player(Config::default());
    rig.order(ada, Act::StartRound, 0, None);
    rig.run(1);
    rig.engine.drain();
    let late = rig.knock(Role::Player, "late", "");
    assert_eq!(rig.run(10).halt, None);
    assert_eq!(rig.closed(late), Some(CloseReason::Draining));
    rig.order(ada, Act::EndRound, 0, None);
    assert_eq!(rig.run(1).halt, Some(Halt::Drained));
}

#[test]
fn a_drain_does_not_wait_for_the_hosts_own_bots() {
    let (mut rig, ada) = with_player(Config::default());
    rig.admit(|token| Admission::new(&Hello::new(Role::Player, "bot"), "", token).own_bot());
    rig.order(ada, Act::StartRound, 0, None);
    rig.run(1);
    rig.engine.drain();
    assert_eq!(rig.run(1).halt, None);
    rig.send(ada, ClientMessage::Leave);
    assert_eq!(rig.run(1).halt, Some(Halt::Drained));
}

#[test]
fn a_pong_tells_the_clock_after_the_batch() {
    let (mut rig, ada) = with_player(Config { snapshot_rate_hz: 1, ..Config::default() });
    rig.run_to(6);
    rig.take(ada);
    rig.send(ada, ClientMessage::Ping { id: 1 });
    rig.run_at(ms(120));
    assert_eq!(rig.take(ada), [Got::Pong { tick: 7, until_seal_us: 13_333, waited_us: 20_000 }]);
}
