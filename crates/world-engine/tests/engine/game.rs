//! A game in which every effect can be ordered by a command.

use world_core::prelude::*;

#[derive(Data, Clone, Copy, Debug, Default)]
pub struct Pace(pub i32);

#[derive(Data, Clone, Copy, Default)]
pub struct Walked(pub i32);

#[derive(Data, Clone, Copy, Default)]
pub struct Pebble(pub u32);

#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub enum Act {
    #[default]
    Echo,
    EchoLag,
    Shout,
    Export,
    Drop,
    Sweep,
    Quit,
    StartRound,
    EndRound,
    EndMatch,
    Fail,
    Panic,
}

#[derive(Data, Clone, Copy, Debug, Default)]
pub struct Order {
    pub act: Act,
    pub number: u32,
}

#[derive(Data, Clone, Copy, Default)]
pub struct Said(pub u32);

pub struct Obey {
    pace: Read<Pace>,
    walked: Write<Walked>,
    pebble: Write<Pebble>,
    state: Write<MatchState>,
    orders: Commands<Order>,
    said: Event<Said>,
}

impl Phase for Obey {
    const NAME: &str = "obey";
    type Output = (Vec<(Entity, i32)>, Vec<Issued<Order>>);

    fn declare(d: &mut Declare) -> Self {
        Self {
            pace: d.held(),
            walked: d.define().per_player().predicted().write(),
            pebble: d.define().write(),
            state: d.write(),
            orders: d.commands(),
            said: d.event(),
        }
    }

    fn compute(&self, tick: &Tick, world: &View, (steps, orders): &mut Self::Output) -> Outcome {
        steps.extend(world.each(self.pace).map(|(record, pace)| (record, pace.0)));
        orders.extend(tick.commands(self.orders));
        Ok(())
    }

    fn commit(&self, (steps, orders): &Self::Output, world: &mut Commit) -> Outcome {
        for &(record, step) in steps {
            world.get_mut(self.walked, record).unwrap().0 += step;
        }
        for order in orders {
            let (sender, said) = (To::Player(order.player), Said(order.number));
            match order.act {
                Act::Echo => world.emit(self.said, sender, &said),
                Act::EchoLag => world.emit(self.said, sender, &Said(order.lag_ticks.ceil() as u32)),
                Act::Shout => world.emit(self.said, To::Everyone, &said),
                Act::Export => world.emit(self.said, To::Outside, &said),
                Act::Drop => {
                    let weight = world.random(order.player).below(1000);
                    world.spawn().with(self.pebble, Pebble(weight));
                }
                Act::Sweep => {
                    let first = world.each(self.pebble).next().map(|(pebble, _)| pebble);
                    first.map(|pebble| world.despawn(pebble));
                }
                Act::Quit => world.kick(order.player, "As you wish."),
                Act::StartRound => *world.global_mut(self.state) = MatchState::Running,
                Act::EndRound => *world.global_mut(self.state) = MatchState::Idle,
                Act::EndMatch => *world.global_mut(self.state) = MatchState::Ended,
                Act::Fail => return Err("ordered to".into()),
                Act::Panic => panic!("ordered to"),
            }
        }
        Ok(())
    }
}

/// Admits "friend" and refuses "foe" once outside input knocks, and never answers anyone else.
pub struct Door(Outside<Knock>);

#[derive(Data, Clone, Default)]
pub struct Knock;

impl Phase for Door {
    const NAME: &str = "door";
    type Output = Vec<Player>;

    fn declare(d: &mut Declare) -> Self {
        d.decides_joins();
        Self(d.outside())
    }

    fn compute(&self, tick: &Tick, world: &View, waiting: &mut Vec<Player>) -> Outcome {
        waiting.extend(world.applicants().filter(|_| tick.outside(self.0).count() > 0).cloned());
        Ok(())
    }

    fn commit(&self, waiting: &Vec<Player>, world: &mut Commit) -> Outcome {
        for applicant in waiting {
            match applicant.name.as_str() {
                "friend" => world.admit(applicant.id),
                "foe" => world.kick(applicant.id, "Not you."),
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn game() -> Game {
    Game::new("orders").phase::<Obey>()
}
