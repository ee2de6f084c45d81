//! The slot as it ships, on parking_lot and real threads.

use std::thread;
use std::time::{Duration, Instant};

use to_world::{Error, Slot};

#[test]
fn a_wrong_epoch_is_an_error_and_changes_nothing() -> Result<(), Error> {
    let wrong = |expected, named| Error::WrongEpoch { expected, named };
    let (mut writer, mut reader) = Slot::open([0, 0], "first");

    assert_eq!(writer.acquire(1), Err(wrong(0, 1)));
    *writer.acquire(0)? = 7;
    assert_eq!(writer.seal(2), Err(wrong(0, 2)));
    writer.seal(0)?;
    assert_eq!(writer.seal(0), Err(wrong(1, 0)));

    assert_eq!(reader.acquire(2), Err(wrong(0, 2)));
    assert_eq!(*reader.acquire(0)?, 7);
    assert_eq!(reader.release(1, "early"), Err(wrong(0, 1)));
    reader.release(0, "right")?;
    assert_eq!(reader.release(0, "again"), Err(wrong(1, 0)));

    assert_eq!(writer.wait_for_note()?, "right");
    Ok(())
}

#[test]
fn an_epoch_must_be_acquired_before_it_is_handed_over() {
    let (mut writer, mut reader) = Slot::open([0, 0], ());
    assert_eq!(writer.seal(0), Err(Error::NotAcquired { epoch: 0 }));
    assert_eq!(reader.release(0, ()), Err(Error::NotAcquired { epoch: 0 }));
    assert_eq!((writer.epoch(), reader.epoch()), (0, 0));
}

#[test]
fn the_writer_fills_the_next_epoch_while_the_reader_holds_this_one() -> Result<(), Error> {
    let (mut writer, mut reader) = Slot::open([String::new(), String::new()], ());
    writer.acquire(0)?.push('a');
    writer.seal(0)?;
    let held = reader.acquire(0)?;
    writer.acquire(1)?.push('b');
    writer.acquire(1)?.push('c');
    writer.seal(1)?;
    assert_eq!(held, "a");
    reader.release(0, ())?;
    assert_eq!(reader.acquire(1)?, "bc");
    Ok(())
}

#[test]
fn two_buffers_carry_every_epoch_in_order() -> Result<(), Error> {
    let buffers = [Vec::with_capacity(1), Vec::with_capacity(1)];
    let memory = [buffers[0].as_ptr(), buffers[1].as_ptr()];
    let (mut writer, mut reader) = Slot::open(buffers, ());
    let writing = thread::spawn(move || {
        (0..500).try_for_each(|epoch| {
            writer.acquire(epoch)?.push(epoch);
            writer.seal(epoch)
        })
    });
    for (epoch, memory) in (0..500).zip(memory.into_iter().cycle()) {
        let contents = reader.acquire(epoch)?;
        assert_eq!((contents.as_slice(), contents.as_ptr()), ([epoch].as_slice(), memory));
        contents.clear();
        reader.release(epoch, ())?;
    }
    assert_eq!(reader.acquire(500), Err(Error::Closed));
    writing.join().unwrap()
}

#[test]
fn a_seal_that_nobody_can_read_is_an_error() -> Result<(), Error> {
    let (mut writer, reader) = Slot::open([0, 0], ());
    writer.acquire(0)?;
    drop(reader);
    assert_eq!(writer.seal(0), Err(Error::Closed));
    Ok(())
}

#[test]
fn a_pause_lasts_until_its_deadline() -> Result<(), Error> {
    let (mut writer, _reader) = Slot::open([0, 0], ());
    let deadline = Instant::now() + Duration::from_millis(5);
    writer.pause_until(deadline)?;
    assert!(Instant::now() >= deadline);
    writer.pause_until(deadline)
}

#[test]
fn a_panic_at_one_end_stops_the_other() -> Result<(), Error> {
    let (mut writer, mut reader) = Slot::open([0, 0], ());
    let reading = thread::spawn(move || panic!("the reader fails on {:?}", reader.acquire(0)));
    writer.acquire(0)?;
    writer.seal(0)?;
    assert_eq!(writer.pause_until(Instant::now() + Duration::from_secs(600)), Err(Error::Closed));
    assert!(reading.join().is_err());
    Ok(())
}
