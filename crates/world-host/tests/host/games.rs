//! Small games that a user might have written.

use std::{marker::PhantomData, thread, time::Duration};

use world_host::prelude::*;

/// Tells everyone each tick's number, and fails when the second player has joined.
pub fn brittle() -> Game {
    Game::new("brittle").phase::<Beating<Brittle>>()
}

#[derive(Data, Clone, Default)]
struct Beat(u64);

/// What a game does in each tick besides beating.
trait Habit: Send + Sync + 'static {
    fn indulge(players: usize);
}

struct Brittle;

impl Habit for Brittle {
    fn indulge(players: usize) {
        assert!(players < 2, "it cracked");
    }
}

struct Beating<H> {
    players: Read<Player>,
    beat: Event<Beat>,
    habit: PhantomData<H>,
}

impl<H: Habit> Phase for Beating<H> {
    const NAME: &str = "glass";
    type Output = Vec<Beat>;

    fn declare(d: &mut Declare) -> Self {
        Self { players: d.read(), beat: d.event(), habit: PhantomData }
    }

    fn compute(&self, tick: &Tick, world: &View, beats: &mut Vec<Beat>) -> Outcome {
        H::indulge(world.each(self.players).count());
        beats.push(Beat(tick.number()));
        Ok(())
    }

    fn commit(&self, beats: &Vec<Beat>, world: &mut Commit) -> Outcome {
        beats.iter().for_each(|beat| world.emit(self.beat, To::Everyone, beat));
        Ok(())
    }
}

/// Takes longer over each tick than a tick lasts.
pub fn sluggish() -> Game {
    Game::new("sluggish").phase::<Sluggish>()
}

struct Sluggish;

impl Phase for Sluggish {
    const NAME: &str = "treacle";
    type Output = ();

    fn declare(_: &mut Declare) -> Self {
        Self
    }

    fn compute(&self, _: &Tick, _: &View, (): &mut ()) -> Outcome {
        thread::sleep(Duration::from_millis(20));
        Ok(())
    }

    fn commit(&self, (): &(), _: &mut Commit) -> Outcome {
        Ok(())
    }
}

/// Beats like [`brittle`], and needs 60 ms for each tick while it has two players.
pub fn slow_in_company() -> Game {
    Game::new("slow").phase::<Beating<SlowInCompany>>()
}

/// Never finishes a tick that has a player.
pub fn stuck_once_joined() -> Game {
    Game::new("stuck").phase::<Beating<StuckOnceJoined>>()
}

/// Logs much in every tick.
pub fn talkative() -> Game {
    Game::new("talkative").phase::<Beating<Talkative>>()
}

struct SlowInCompany;

impl Habit for SlowInCompany {
    fn indulge(players: usize) {
        if players >= 2 {
            thread::sleep(Duration::from_millis(60));
        }
    }
}

struct StuckOnceJoined;

impl Habit for StuckOnceJoined {
    fn indulge(players: usize) {
        if players > 0 {
            thread::sleep(Duration::MAX);
        }
    }
}

struct Talkative;

impl Habit for Talkative {
    fn indulge(_: usize) {
        (0..50).for_each(|line| tracing::info!(line, "there is much to say about this tick"));
    }
}
