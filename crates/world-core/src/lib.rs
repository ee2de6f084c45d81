//! The deterministic heart of world-host: maths, state, the phase API and one tick.
//!
//! A game is a list of [`Phase`]s. Each declares what it reads and writes, computes a result from
//! a read-only [`View`], and commits it. From the declarations alone the [`World`] can be saved,
//! checksummed, rewound and replicated. Rules usually need only the [`prelude`].
//!
//! ```
//! use world_core::{Setup, TickInput, TickOutput, Workers, prelude::*};
//!
//! #[derive(Data, Clone, Default)]
//! struct Age(u32);
//!
//! struct Ageing {
//!     age: Write<Age>,
//! }
//!
//! impl Phase for Ageing {
//!     const NAME: &str = "ageing";
//!     type Output = Option<Age>;
//!
//!     fn declare(d: &mut Declare) -> Self {
//!         Self { age: d.define().global().seen_by(Audience::EVERYONE).write() }
//!     }
//!
//!     fn compute(&self, _: &Tick, world: &View, older: &mut Option<Age>) -> Outcome {
//!         *older = Some(Age(world.global(self.age).0 + 1));
//!         Ok(())
//!     }
//!
//!     fn commit(&self, older: &Option<Age>, world: &mut Commit) -> Outcome {
//!         *world.global_mut(self.age) = older.clone().ok_or("no age was computed")?;
//!         Ok(())
//!     }
//! }
//!
//! let mut world = Game::new("ages").phase::<Ageing>().build(&Setup::default())?;
//! world.step(&TickInput::default(), &Workers::default(), &mut TickOutput::default())?;
//! assert_eq!(world.global(world.handle::<Age>().unwrap()).0, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The derive macro names this crate by its path, here too.
extern crate self as world_core;

mod builtin;
mod data;
mod game;
mod input;
mod key;
mod math;
mod output;
mod past;
mod phase;
mod schema;
mod settings;
mod state;
mod view_rules;
mod workers;
mod world;

pub use builtin::{
    CausedBy, Group, MatchState, Owner, Player, Radius, Standing, Transform, Viewpoint,
};
#[doc(hidden)]
pub use cache_hint::Allowance;
pub use data::{
    Data, DecodeError, Defaults, Field, Mismatch, Named, Reader, Shape, Trail, Value, put_blob,
    put_varint,
};
pub use game::{Game, Setup, SetupError};
pub use input::{Credential, Input, OutsideId, TickInput};
pub use key::{Entity, Key, PlayerId};
pub use math::{Angle, Fx, Grid, Random, Rect, Segment, Tiles, Vec2};
pub use output::{Addressees, Effect, TickOutput, To};
pub use past::{History, LagCompensation, Past};
pub use phase::{
    Access, Commands, Commit, Declare, Declared, Event, Fault, Issued, Outcome, Output, Outside,
    Phase, Read, ResultOf, Span, Spawned, Tick, Write,
};
pub use schema::{Audience, ComponentInfo, Home, MessageInfo, PhaseInfo, Schema};
pub use settings::{Number, SettingError, SettingValue, SettingValues, Settings, Table};
pub use state::{Bits, Extent, Rows, View};
pub use view_rules::ViewRules;
pub use workers::{Workers, WorkersError};
pub use world::{Asset, Checksums, PhaseTime, RestoreError, SavedState, TickError, World};
pub use world_derive::Data;

/// What a game's rules need: `use world_core::prelude::*;`.
pub mod prelude {
    // `#[derive(Data)]` names this crate, which a game may have only through `world_host`.
    #[doc(no_inline)]
    pub use crate as world_core;
    pub use crate::{
        Angle, Audience, CausedBy, Commands, Commit, Data, Declare, Entity, Event, Extent, Fx,
        Game, Grid, Group, History, Issued, LagCompensation, MatchState, Outcome, Output, Outside,
        Owner, Past, Phase, Player, PlayerId, Radius, Random, Read, Rect, ResultOf, SavedState,
        Segment, Settings, Table, Tick, Tiles, To, Trail, Transform, Vec2, View, ViewRules,
        Viewpoint, Write, fx,
    };
}
