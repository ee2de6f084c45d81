//! Each trial catches a phase that is broken in the way that it looks for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use world_core::prelude::*;
use world_testkit::{Divergence, TestWorld, Trial};

#[derive(Data, Clone, Default)]
struct Total(u64);

#[derive(Data, Clone, Default)]
struct Noise(u64);

const SOUND: u8 = 0;
const READS_A_GLOBAL: u8 = 1;
const ASKS_ITS_THREAD: u8 = 2;
const KEEPS_A_COUNT: u8 = 3;
const REMEMBERS_THE_FUTURE: u8 = 4;
const EMITS_A_GLOBAL: u8 = 5;

static PROCESS_WIDE: AtomicU64 = AtomicU64::new(0);

/// Goes wrong at tick 3, in the way that `FLAW` says.
struct Flawed<const FLAW: u8> {
    total: Write<Total>,
    noise: Event<Noise>,
    hidden: AtomicU64,
}

impl<const FLAW: u8> Phase for Flawed<FLAW> {
    const NAME: &str = "flawed";
    type Output = Option<u64>;

    fn declare(d: &mut Declare) -> Self {
        Self { total: d.define().global().write(), noise: d.event(), hidden: AtomicU64::new(0) }
    }

    fn compute(&self, tick: &Tick, _: &View, output: &mut Option<u64>) -> Outcome {
        let thread = std::thread::current();
        let value = match FLAW {
            READS_A_GLOBAL | EMITS_A_GLOBAL => PROCESS_WIDE.fetch_add(1, Relaxed),
            ASKS_ITS_THREAD => thread.name().is_some_and(|it| it.starts_with("compute")).into(),
            KEEPS_A_COUNT => self.hidden.fetch_add(1, Relaxed),
            REMEMBERS_THE_FUTURE => self.hidden.fetch_max(tick.number(), Relaxed).max(3),
            _ => tick.random(Entity::WORLD).bits(),
        };
        *output = (tick.number() == 3).then_some(value);
        Ok(())
    }

    fn commit(&self, output: &Option<u64>, world: &mut Commit) -> Outcome {
        match *output {
            Some(value) if FLAW == EMITS_A_GLOBAL => {
                world.emit(self.noise, To::Outside, &Noise(value))
            }
            Some(value) => world.global_mut(self.total).0 = value,
            None => {}
        }
        Ok(())
    }
}

fn check<const FLAW: u8>() -> Result<(), Divergence> {
    // A stage of one phase has nothing to share between threads.
    let game = Game::new("flawed").phase::<Flawed<FLAW>>().phase::<LagCompensation>();
    TestWorld::new(game).run(6).check_determinism()
}

fn total_differs(trial: Trial) -> Result<(), Divergence> {
    Err(Divergence { trial, tick: 3, difference: "`total` differs".into() })
}

#[test]
fn a_sound_phase_passes() {
    assert_eq!(check::<SOUND>(), Ok(()));
}

#[test]
fn each_flaw_is_named_with_its_trial_tick_and_component() {
    assert_eq!(check::<READS_A_GLOBAL>(), total_differs(Trial::Rerun));
    assert_eq!(check::<ASKS_ITS_THREAD>(), total_differs(Trial::Threads(2)));
    assert_eq!(check::<KEEPS_A_COUNT>(), total_differs(Trial::Restore));
    assert_eq!(check::<REMEMBERS_THE_FUTURE>(), total_differs(Trial::Rewind));
}

#[test]
fn events_are_compared_too() {
    insta::assert_snapshot!(check::<EMITS_A_GLOBAL>().unwrap_err(), @"the game is not deterministic: when run again, the events differ at tick 3");
}

#[test]
#[should_panic = "run some ticks"]
fn a_check_of_no_ticks_is_refused() {
    TestWorld::new(Game::new("empty")).assert_deterministic();
}
