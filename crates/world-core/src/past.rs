//! Lag compensation: where things were when the acting player saw them.

use crate::{
    Commit, Data, Declare, Entity, Fx, Outcome, Phase, Read, Settings, Table, Tick, Trail, Vec2,
    View, Write, builtin::TRANSFORM,
};

/// Give one to each entity that players aim at, and [`LagCompensation`] keeps it filled.
/// It is ordinary state, so a compensated shot is saved, rewound and replayed exactly.
#[derive(Data, Clone, Debug, Default, PartialEq, Eq)]
#[data(name = "position_history")]
pub struct History(Trail<Vec2>);

/// The phase that a game registers so that its other phases can ask for the [`Past`].
///
/// `[rules.lag_compensation]` has `enabled` (true), and `history_ms` (500), beyond which a
/// player's lag is not made up for.
pub struct LagCompensation {
    ticks_max: usize,
    history: Write<History>,
}

/// Lets a phase read where entities were, from [`Declare::past`].
#[derive(Clone, Copy)]
pub struct Past {
    ticks_max: u16,
    history: Read<History>,
}

struct Limit {
    history_ms: u32,
}

impl Settings for Limit {
    const TABLE: &str = "lag_compensation";

    fn read(table: &mut Table) -> Self {
        let enabled = table.flag("enabled", true);
        let history_ms = table.number("history_ms", 500, 0..=2000);
        Self { history_ms: if enabled { history_ms } else { 0 } }
    }
}

fn ticks_max(d: &mut Declare) -> u16 {
    let ticks = u64::from(d.settings::<Limit>().history_ms) * u64::from(d.tick_rate_hz());
    ticks.div_ceil(1000).try_into().unwrap_or(u16::MAX)
}

impl Phase for LagCompensation {
    const NAME: &str = "lag_compensation";
    type Output = Vec<(Entity, Vec2)>;

    fn declare(d: &mut Declare) -> Self {
        Self { ticks_max: ticks_max(d).into(), history: d.define().write() }
    }

    /// This is the first stage, so it sees what the last tick left: what clients were sent.
    fn compute(&self, _: &Tick, world: &View, positions: &mut Self::Output) -> Outcome {
        if self.ticks_max > 0 {
            let tracked = world.each_with(self.history, TRANSFORM);
            positions.extend(tracked.map(|(entity, _, now)| (entity, now.position)));
        }
        Ok(())
    }

    fn commit(&self, positions: &Self::Output, world: &mut Commit) -> Outcome {
        for &(entity, position) in positions {
            let Some(History(trail)) = world.get_mut(self.history, entity) else { continue };
            if trail.is_empty() {
                *trail = Trail::with_capacity(self.ticks_max + 1);
            }
            trail.push(position);
            trail.keep_newest(self.ticks_max);
        }
        Ok(())
    }
}

impl Declare<'_> {
    /// Asks to read where entities were. The game must register [`LagCompensation`], and this
    /// phase runs after it.
    pub fn past(&mut self) -> Past {
        self.after::<LagCompensation>();
        Past { ticks_max: ticks_max(self), history: self.read() }
    }
}

impl Past {
    /// Where an entity with a [`History`] was [`lag_ticks`](crate::Issued::lag_ticks) ago, if it
    /// existed then. A fraction of a tick is interpolated, as clients do to display it.
    pub fn position(self, world: &View, entity: Entity, lag_ticks: Fx) -> Option<Vec2> {
        self.rewound(world.get(self.history, entity)?, world.transform(entity)?.position, lag_ticks)
    }

    /// Every entity that has a [`position`](Self::position) so long ago, with that position.
    pub fn each(self, world: &View, lag_ticks: Fx) -> impl Iterator<Item = (Entity, Vec2)> {
        world.each_with(self.history, TRANSFORM).filter_map(move |(entity, history, now)| {
            Some((entity, self.rewound(history, now.position, lag_ticks)?))
        })
    }

    fn rewound(self, History(trail): &History, now: Vec2, lag_ticks: Fx) -> Option<Vec2> {
        let lag = lag_ticks.clamp(Fx::ZERO, Fx::from_int(self.ticks_max.into()));
        let ago = |ticks: i32| match ticks {
            0 => Some(now),
            _ => trail.back(ticks as usize - 1).copied(),
        };
        Some(ago(lag.floor())?.lerp(ago(lag.ceil())?, lag - Fx::from_int(lag.floor())))
    }
}
