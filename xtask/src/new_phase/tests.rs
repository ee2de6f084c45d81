use std::fs;

use tempfile::TempDir;

use super::create;

fn workspace() -> TempDir {
    let root = TempDir::new().unwrap();
    fs::write(root.path().join("Cargo.lock"), "[[package]]\nname = \"world-core\"\n").unwrap();
    root
}

#[test]
fn the_crate_takes_its_name_throughout() {
    let root = workspace();
    insta::assert_snapshot!(create(root.path(), "day-night2").unwrap(), @"
    Created crates/day-night2. Test it with `cargo test -p day-night2`.

    To use it, depend on it where your game is built:

        cargo add --package world-host --path crates/day-night2

    and add this line to the game, such as after `arena()` in crates/world-host/src/main.rs:

        .phase::<day_night2::DayNight2Phase>()
    ");
    let read = |file| fs::read_to_string(root.path().join("crates/day-night2").join(file)).unwrap();
    assert!(read("Cargo.toml").contains("name = \"day-night2\""));
    for source in ["src/lib.rs", "src/tests.rs"].map(read) {
        assert!(source.contains("DayNight2Phase") && source.contains("\"day_night2\""));
        assert!(!source.to_lowercase().contains("sample"));
    }
}

#[test]
fn an_existing_crate_is_left_alone() {
    let root = workspace();
    create(root.path(), "tag").unwrap();
    let source = root.path().join("crates/tag/src/lib.rs");
    fs::write(&source, "// mine").unwrap();
    assert_eq!(create(root.path(), "tag").unwrap_err().to_string(), "crates/tag exists already");
    assert_eq!(fs::read_to_string(source).unwrap(), "// mine");
}

#[test]
fn a_bad_name_is_refused_and_nothing_is_written() {
    let root = workspace();
    let refusal = |name: &str| create(root.path(), name).unwrap_err().to_string();
    for name in ["", "Tag", "2d", "a--b", "a-", "a/b", "../a", "my tag", "é", &"a".repeat(33)] {
        assert!(refusal(name).contains("is no name for a crate"), "{name}");
    }
    assert_eq!(refusal("match"), "Rust reserves the name `match`");
    assert_eq!(
        refusal("world_core"),
        "the workspace already has or uses a crate named `world_core`"
    );
    assert!(!root.path().join("crates").exists());
}
