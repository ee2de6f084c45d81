use serde_json::json;

use crate::{
    directory::DataDir,
    frozen::{light, rules::FATAL_FUEL},
    support::Peer,
};

#[test]
fn newer_rules_carry_a_cleanly_stopped_world_over() {
    let mut dir = DataDir::of("ageing");
    dir.run(12, &[]).success();
    dir.build = Some("aged");
    dir.run(5, &[]).success();
    assert_eq!(dir.globals(15)["age"], json!({"ticks": 12, "at_update": 12, "motto": ""}));
    assert_eq!(dir.globals(0)["age"], json!({"ticks": 0}), "an old checkpoint is still read");

    let other_rules =
        "another version of the phase `ageing`; use the build that recorded these ticks";
    dir.tool("inspect", &["--tick", "5"]).assert_failed(&[other_rules, "the ageing build"]);
    let report = dir.tool("verify", &[]).success();
    assert!(
        report.contains("not verified: ticks 1 to 12: ") && report.contains("verified 5 ticks")
    );

    dir.build = Some("ageing");
    let report = dir.tool("verify", &[]).success();
    assert!(
        report.contains("not verified: ticks 13 to 17: ") && report.contains("verified 12 ticks")
    );
    dir.assert_refuses(&[], &["saved by version 2 of `ageing`, and this build has 1"]);
    dir.build = Some("careless");
    dir.tool("verify", &[]).assert_failed(&["can verify none"]);
}

#[test]
fn a_crashed_tail_that_no_longer_replays_names_the_build_and_the_flag() {
    let mut dir = DataDir::of("ageing");
    dir.run(4, &[]).success();
    dir.crash_after(10, &[]);
    let way_out = ["the ageing build, with ", "ageing v1", "--from-checkpoint"];
    for (build, cause) in [
        ("ageing-faster", "tick 5 differs from the recording in `age`"),
        ("aged", "another version of the component `age`"),
    ] {
        dir.build = Some(build);
        dir.assert_refuses(&[], &[&[cause], &way_out[..]].concat());
    }
    dir.run(2, &["--from-checkpoint"]).success();
    assert_eq!((dir.last_tick(), dir.globals(6)["age"]["ticks"].as_u64()), (6, Some(4)));
    dir.tool("verify", &[]).success();
}

#[test]
fn the_build_that_a_refusal_names_makes_way_for_the_update() {
    let mut dir = DataDir::of("ageing");
    let crashed_at = dir.crash_after(10, &[]);
    dir.run(1, &[]).success();
    dir.build = Some("aged");
    dir.run(1, &[]).success();
    assert_eq!(dir.globals(crashed_at + 2)["age"]["ticks"], crashed_at + 1);
}

#[test]
fn a_tick_that_failed_under_older_rules_does_not_fail_verify() {
    let mut dir = DataDir::of("ageing");
    let host = dir.serve(&[]);
    let mut ada = Peer::join(host.game_addr, "Ada");
    ada.snapshot();
    light(&mut ada, 1, None, FATAL_FUEL);
    host.wait().assert_failed(&["too much fuel"]);
    dir.run(1, &[]).success();
    dir.build = Some("aged");
    dir.run(5, &[]).success();
    let report = dir.tool("verify", &[]).success();
    assert!(report.contains("not verified: under other rules, tick "), "{report}");
}
