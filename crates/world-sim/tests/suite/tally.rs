//! A phase for any game, which makes it plain if a command or an event is lost or doubled.

use world_core::prelude::*;

/// How long the marker of a command lasts: less than a snapshot interval for some, so that
/// entity indices are used again between two snapshots.
const MARKER_TICKS: [u64; 3] = [1, 2, 40];

pub fn on(game: Game) -> Game {
    game.phase::<Tally>()
}

/// The command. Zero is refused.
#[derive(Data, Clone, Copy, Debug, Default)]
pub struct Add {
    pub amount: u32,
    pub loud: bool,
}

/// The event, for everyone if the command was loud.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Added {
    pub player: PlayerId,
    pub sequence: u64,
    pub total: u64,
}

#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total(pub u64);

#[derive(Data, Clone, Copy, Default)]
struct Marker {
    until: u64,
}

struct Tally {
    add: Commands<Add>,
    added: Event<Added>,
    total: Write<Total>,
    marker: Write<Marker>,
    transform: Read<Transform>,
}

impl Phase for Tally {
    const NAME: &str = "tally";
    type Output = (Vec<Issued<Add>>, Vec<Entity>);

    fn declare(d: &mut Declare) -> Self {
        Self {
            add: d.commands(),
            added: d.event(),
            total: d.define().per_player().seen_by(Audience::OWNER).write(),
            marker: d.define().seen_by(Audience::IN_VIEW).write(),
            transform: d.read(),
        }
    }

    fn compute(&self, tick: &Tick, world: &View, (adds, faded): &mut Self::Output) -> Outcome {
        adds.extend(tick.commands(self.add));
        let over = world.each(self.marker).filter(|(_, marker)| marker.until <= tick.number());
        faded.extend(over.map(|(entity, _)| entity));
        Ok(())
    }

    fn commit(&self, (adds, faded): &Self::Output, world: &mut Commit) -> Outcome {
        for &marker in faded {
            world.despawn(marker);
        }
        for &Issued { player, sequence, command: Add { amount, loud }, .. } in adds {
            if amount == 0 {
                world.refuse(player, sequence, "nothing to add");
                continue;
            }
            let Total(total) = world.get_mut(self.total, player).ok_or("no total")?;
            *total += u64::from(amount);
            let added = Added { player, sequence, total: *total };
            world.emit(self.added, if loud { To::Everyone } else { To::Player(player) }, &added);
            let at = Transform::at(world.random(sequence).in_circle(Vec2::ZERO, fx!(20)));
            let until = world.tick() + MARKER_TICKS[sequence as usize % MARKER_TICKS.len()];
            world.spawn().with(self.transform, at).with(self.marker, Marker { until });
        }
        Ok(())
    }
}
