//! Tests a game's rules without a host: no sockets, threads or clocks.
//!
//! ```
//! use world_core::prelude::*;
//! use world_testkit::TestWorld;
//!
//! #[derive(Data, Clone, Default)]
//! struct Wave;
//!
//! #[derive(Data, Clone, Default)]
//! struct Waved(PlayerId);
//!
//! struct Waving(Commands<Wave>, Event<Waved>);
//!
//! impl Phase for Waving {
//!     const NAME: &str = "waving";
//!     type Output = Vec<Waved>;
//!
//!     fn declare(d: &mut Declare) -> Self {
//!         Self(d.commands(), d.event())
//!     }
//!
//!     fn compute(&self, tick: &Tick, _: &View, waves: &mut Vec<Waved>) -> Outcome {
//!         waves.extend(tick.commands(self.0).iter().map(|wave| Waved(wave.player)));
//!         Ok(())
//!     }
//!
//!     fn commit(&self, waves: &Vec<Waved>, world: &mut Commit) -> Outcome {
//!         waves.iter().for_each(|wave| world.emit(self.1, To::Everyone, wave));
//!         Ok(())
//!     }
//! }
//!
//! let mut world = TestWorld::new(Game::new("waves").phase::<Waving>());
//! let ada = world.join("Ada");
//! world.command(ada, Wave).run(1);
//! insta::assert_snapshot!(world.log(), @r"
//! tick 1: p0.1 joined
//! tick 1: waved p0.1 to everyone
//! ");
//! world.assert_deterministic();
//! ```
//!
//! A mistake in a test, such as a component that the game lacks, panics with its name.

mod determinism;
mod inspect;
mod script;
mod test_world;
mod text;
mod vectors;

pub use determinism::{Divergence, Trial};
pub use test_world::TestWorld;
pub use vectors::assert_vectors;
