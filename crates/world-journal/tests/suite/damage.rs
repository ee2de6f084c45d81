use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use world_core::Game;
use world_journal::{Directory, Error, Recording};

use crate::rig::{WORLD, files, journal, open, recorded, verify, verify_with};

#[test]
fn a_journal_cut_at_any_byte_reads_up_to_its_last_whole_record() {
    let dir = recorded(2);
    let path = journal(dir.path(), 2);
    let whole = fs::read(&path).unwrap();
    let record_bytes = (whole.len() - 32) / 10;
    for length in 0..=whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        let mut cursor = open(dir.path()).read_from(u64::MAX);
        let ticks = length.saturating_sub(32) / record_bytes;
        assert_eq!(cursor.skip_to_end().unwrap(), 10 + ticks as u64);
        let tail = cursor.into_tail().unwrap();
        assert_eq!(tail.offset + tail.torn_bytes, length as u64);
        assert_eq!(fs::read(&path).unwrap().len(), length, "reading must not write");
    }
}

#[test]
fn closing_a_run_cuts_whatever_a_crash_left() {
    let tails: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.extend([0; 4096]),
        |bytes| bytes.extend([0xff; 100]),
        |bytes| bytes.truncate(bytes.len() - 3),
        |bytes| *bytes.last_mut().unwrap() ^= 1,
        |bytes| bytes.truncate(7),
    ];
    for (tear, last_tick) in tails.into_iter().zip([20, 20, 19, 19, 10]) {
        let dir = recorded(2);
        let mut bytes = fs::read(journal(dir.path(), 2)).unwrap();
        tear(&mut bytes);
        fs::write(journal(dir.path(), 2), bytes).unwrap();
        assert!(open(dir.path()).summary().unwrap().torn_bytes > 0);
        for _twice in 0..2 {
            let tail = open(dir.path()).read_from(u64::MAX).into_tail().unwrap();
            Directory::lock(dir.path()).unwrap().close_run(WORLD, tail).unwrap();
            let summary = open(dir.path()).summary().unwrap();
            assert_eq!((summary.last_tick, summary.torn_bytes), (last_tick, 0));
        }
    }
}

#[test]
fn a_power_loss_that_spared_only_the_newer_journal_is_a_torn_tail() {
    let dir = recorded(2);
    fs::remove_file(dir.path().join("00000002-10.checkpoint")).unwrap();
    assert_eq!(verify(dir.path()).unwrap().ticks, 20);
    let bytes = fs::read(journal(dir.path(), 1)).unwrap();
    fs::write(journal(dir.path(), 1), &bytes[..bytes.len() - 20]).unwrap();
    assert_eq!(verify(dir.path()).unwrap().ticks, 9);
}

#[test]
fn any_flipped_bit_before_the_last_record_is_refused_and_names_its_file() {
    let dir = recorded(3);
    let mut intact = files(dir.path());
    intact.retain(|_, bytes| !bytes.is_empty());
    let intact = Vec::from_iter(intact);
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(file in 0..intact.len(), place: usize, bit in 0..8)| {
        let (path, bytes) = &intact[file];
        let last_record = if *path == journal(dir.path(), 3) { (bytes.len() - 32) / 10 } else { 0 };
        let mut flipped = bytes.clone();
        flipped[place % (bytes.len() - last_record)] ^= 1u8 << bit;
        fs::write(path, flipped).unwrap();
        let outcome = verify(dir.path());
        fs::write(path, bytes).unwrap();
        let blamed = match &outcome {
            Err(Error::Damaged { path, .. } | Error::UnknownVersion { path, .. }) => Some(path),
            _ => None,
        };
        prop_assert_eq!(blamed, Some(path), "{:?}", outcome);
    });
}

#[test]
fn a_middle_segment_that_is_short_missing_or_misplaced_is_refused() {
    let dir = recorded(3);
    let (path, message) = (journal(dir.path(), 2), || verify(dir.path()).unwrap_err().to_string());
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 12]).unwrap();
    assert!(message().ends_with("later segments follow"), "{}", message());
    assert!(open(dir.path()).check_recent().is_err());
    fs::copy(journal(dir.path(), 1), &path).unwrap();
    assert!(message().ends_with("another world or segment"), "{}", message());
    fs::remove_file(&path).unwrap();
    assert!(message().contains("00000002.journal"), "{}", message());
}

#[test]
fn journals_without_any_checkpoint_are_not_an_empty_directory() {
    let dir = recorded(1);
    fs::remove_file(dir.path().join("00000001-0.checkpoint")).unwrap();
    let found = Directory::lock(dir.path()).unwrap().recording();
    assert!(matches!(found, Err(Error::Damaged { .. })), "{found:?}");
    fs::remove_file(journal(dir.path(), 1)).unwrap();
    assert!(matches!(Recording::open(dir.path()), Err(Error::NoRecording(_))));
}

#[test]
fn another_game_and_an_unknown_version_are_named() {
    let dir = recorded(1);
    let other = verify_with(dir.path(), &Game::new("chess")).unwrap_err().to_string();
    assert!(other.ends_with("holds a recording of the game `sums`, not of `chess`"), "{other}");

    let path = dir.path().join("00000001-0.checkpoint");
    let mut bytes = fs::read(&path).unwrap();
    bytes[6] = 9;
    fs::write(&path, bytes).unwrap();
    let unknown = verify(dir.path()).unwrap_err().to_string();
    assert!(unknown.ends_with("has format version 9, and this build reads version 1"), "{unknown}");
}
