//! Players find coins by chance. The world knows what they found on this visit; what they had
//! before comes from outside.

use world_core::prelude::*;

/// To the outside: a player has come, and their profile is wanted.
#[derive(Data, Clone, Default)]
pub struct Arrived {
    /// Whom the answer is for.
    pub player: PlayerId,
    /// Their account.
    pub account: String,
}

/// To the outside: a player has found a coin.
#[derive(Data, Clone, Default)]
pub struct Found {
    /// Their account.
    pub account: String,
}

/// From the outside: the answer to [`Arrived`].
#[derive(Data, Clone, Copy, Default)]
pub struct Profile {
    /// Who it is for.
    pub player: PlayerId,
    /// What they had when they came.
    pub coins: u32,
}

/// On each player's record.
#[derive(Data, Clone, Default)]
pub struct Purse {
    /// From their profile, once it has been loaded.
    pub brought: Option<u32>,
    /// Found since they came.
    pub found: u32,
}

/// The game.
pub fn game() -> Game {
    Game::new("totals").phase::<Coins>()
}

struct Coins {
    purse: Write<Purse>,
    profile: Outside<Profile>,
    arrived: Event<Arrived>,
    found: Event<Found>,
}

impl Phase for Coins {
    const NAME: &str = "coins";
    type Output = (Vec<PlayerId>, Vec<Profile>, Vec<PlayerId>);

    fn declare(d: &mut Declare) -> Self {
        Self {
            purse: d.define().per_player().seen_by(Audience::EVERYONE).write(),
            profile: d.outside(),
            arrived: d.event(),
            found: d.event(),
        }
    }

    fn compute(&self, tick: &Tick, world: &View, output: &mut Self::Output) -> Outcome {
        let (newcomers, profiles, finders) = output;
        newcomers.extend(tick.joined());
        profiles.extend(tick.outside(self.profile));
        let present = world.players().filter(|player| player.connected).map(|player| player.id);
        finders.extend(present.filter(|&player| tick.random(player).chance(fx!(0.2))));
        Ok(())
    }

    fn commit(&self, (newcomers, profiles, finders): &Self::Output, world: &mut Commit) -> Outcome {
        for &player in newcomers {
            let account = account(world, player)?;
            world.emit(self.arrived, To::Outside, &Arrived { player, account });
        }
        for profile in profiles {
            // Its player may have left in the meantime.
            if let Some(purse) = world.get_mut(self.purse, profile.player) {
                purse.brought = Some(profile.coins);
            }
        }
        for &player in finders {
            world.get_mut(self.purse, player).ok_or("a player has no purse")?.found += 1;
            let account = account(world, player)?;
            world.emit(self.found, To::Outside, &Found { account });
        }
        Ok(())
    }
}

/// A verified identity if the player has one. A guest can take any name, so theirs is kept apart.
fn account(world: &View, player: PlayerId) -> Result<String, &'static str> {
    let Player { identity, name, .. } = world.player(player).ok_or("there is no such player")?;
    Ok(if identity.is_empty() { format!("guest:{name}") } else { format!("user:{identity}") })
}
