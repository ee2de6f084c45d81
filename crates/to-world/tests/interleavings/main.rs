//! The slot's own source, compiled against loom, which explores the interleavings of each test and
//! fails on a deadlock.
//!
//! To stay quick it stops at four pre-emptions a run. `LOOM_MAX_PREEMPTIONS=255` explores them all.

#[path = "../../src/slot.rs"]
mod slot;
mod sync;

use std::time::Instant;

use loom::thread;
use slot::{Reader, Slot, Writer};
use to_world::Error;

/// Runs the two ends on two threads. Each end is dropped when its function returns.
fn check(write: fn(&mut Writer<u64, u64>), read: fn(&mut Reader<u64, u64>)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(4);
    model.check(move || {
        let (mut writer, mut reader) = Slot::open([0, 0], note_for(0));
        let writing = thread::spawn(move || write(&mut writer));
        read(&mut reader);
        drop(reader);
        writing.join().unwrap();
    });
}

fn contents_of(epoch: u64) -> u64 {
    100 + epoch
}

fn note_for(epoch: u64) -> u64 {
    200 + epoch
}

fn write_next(writer: &mut Writer<u64, u64>) -> Result<(), Error> {
    let epoch = writer.epoch();
    *writer.acquire(epoch)? = contents_of(epoch);
    writer.seal(epoch)
}

fn read_next(reader: &mut Reader<u64, u64>) -> Result<(), Error> {
    let epoch = reader.epoch();
    assert_eq!(*reader.acquire(epoch)?, contents_of(epoch));
    reader.release(epoch, note_for(epoch + 1))
}

#[test]
fn a_slow_reader_is_never_overwritten_and_gets_all_that_was_sealed() {
    check(
        |writer| (0..3).try_for_each(|_| write_next(writer)).unwrap(),
        |reader| {
            (0..3).try_for_each(|_| read_next(reader)).unwrap();
            assert_eq!(read_next(reader), Err(Error::Closed));
        },
    );
}

#[test]
fn an_epoch_that_the_writer_left_unsealed_is_never_read() {
    check(
        |writer| {
            write_next(writer).unwrap();
            *writer.acquire(1).unwrap() = contents_of(1);
        },
        |reader| assert_eq!([read_next(reader), read_next(reader)], [Ok(()), Err(Error::Closed)]),
    );
}

#[test]
fn each_epoch_gets_the_note_that_was_meant_for_it() {
    check(
        |writer| {
            for epoch in 0..3 {
                assert_eq!(writer.wait_for_note(), Ok(note_for(epoch)));
                write_next(writer).unwrap();
            }
        },
        |reader| (0..3).try_for_each(|_| read_next(reader)).unwrap(),
    );
}

#[test]
fn a_writer_that_ran_ahead_gets_the_latest_note() {
    check(
        |writer| {
            (0..2).try_for_each(|_| write_next(writer)).unwrap();
            assert_eq!(writer.wait_for_note(), Ok(note_for(2)));
        },
        |reader| while read_next(reader).is_ok() {},
    );
}

#[test]
fn a_leaving_reader_wakes_a_writer_that_waits_for_a_buffer() {
    check(
        |writer| assert_eq!((0..3).try_for_each(|_| write_next(writer)), Err(Error::Closed)),
        |reader| assert_eq!(reader.acquire(0).copied(), Ok(contents_of(0))),
    );
}

#[test]
fn a_leaving_reader_wakes_a_writer_that_waits_for_a_note() {
    check(
        |writer| {
            write_next(writer).unwrap();
            assert_eq!(writer.wait_for_note(), Err(Error::Closed));
        },
        |reader| assert_eq!(reader.acquire(0).copied(), Ok(contents_of(0))),
    );
}

#[test]
fn a_leaving_reader_ends_a_pause_and_a_release_does_not() {
    check(
        |writer| {
            write_next(writer).unwrap();
            assert_eq!(writer.pause_until(Instant::now()), Err(Error::Closed));
        },
        |reader| read_next(reader).unwrap(),
    );
}
