//! Each player steers a growing snake inside a shrinking circle about the origin.
//!
//! A tick runs these phases, one stage after another:
//!
//! 1. [`Movement`] moves the heads.
//! 2. [`Growth`] lays the bodies behind them.
//! 3. [`Collisions`] kills, and drops what the dead held.
//! 4. [`Feeding`] hands resources to the survivors, and refills the area.
//! 5. [`Rounds`] keeps the clock, and [`Spawning`] brings in the new and the dead.
//! 6. [`Standings`] tells everyone how things stand.

mod body;
mod collisions;
mod feeding;
mod movement;
mod rounds;
mod rules;
mod sieve;
mod spawning;
mod standings;

pub use body::{Body, Growth};
pub use collisions::{Cause, Collisions, Death};
pub use feeding::{Feeding, Pickup, Resource};
pub use movement::{Ghost, Movement, Points, Steer, Turn, step};
pub use rounds::{Round, RoundEnded, RoundStarted, Rounds, Stage};
pub use rules::{ResourceRules, RoundRules, SnakeRules};
pub use spawning::{Contestant, Life, Snake, Spawning};
pub use standings::{Blip, Leaderboard, Overview, Score, Standings};
use world_core::Game;

/// The game.
pub fn arena() -> Game {
    Game::new("arena")
        .phase::<Movement>()
        .phase::<Growth>()
        .phase::<Collisions>()
        .phase::<Feeding>()
        .phase::<Rounds>()
        .phase::<Spawning>()
        .phase::<Standings>()
}
