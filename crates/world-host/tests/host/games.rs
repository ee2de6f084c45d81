//! Small games that a user might have written.

use world_host::prelude::*;

/// Tells everyone each tick's number, and fails when the second player has joined.
pub fn brittle() -> Game {
    Game::new("brittle").phase::<Brittle>()
}

#[derive(Data, Clone, Default)]
struct Beat(u64);

struct Brittle {
    players: Read<Player>,
    beat: Event<Beat>,
}

impl Phase for Brittle {
    const NAME: &str = "glass";
    type Output = Vec<Beat>;

    fn declare(d: &mut Declare) -> Self {
        Self { players: d.read(), beat: d.event() }
    }

    fn compute(&self, tick: &Tick, world: &View, beats: &mut Vec<Beat>) -> Outcome {
        assert!(world.each(self.players).count() < 2, "it cracked");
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
        std::thread::sleep(std::time::Duration::from_millis(20));
        Ok(())
    }

    fn commit(&self, (): &(), _: &mut Commit) -> Outcome {
        Ok(())
    }
}
