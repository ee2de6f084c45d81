use world_core::prelude::*;

use crate::{Collision, Projectiles, Sight};

/// Moves fighters, monsters and projectiles to where the first stage found that they get to.
/// Only one phase of a stage may write [`Transform`], so leaving that to this one lets those three
/// run side by side.
pub struct Motion {
    sight: ResultOf<Sight>,
    collision: ResultOf<Collision>,
    projectiles: ResultOf<Projectiles>,
    transform: Write<Transform>,
}

impl Phase for Motion {
    const NAME: &str = "combat_motion";
    type Output = Vec<(Entity, Transform)>;

    fn declare(d: &mut Declare) -> Self {
        Self {
            sight: d.result_of(),
            collision: d.result_of(),
            projectiles: d.result_of(),
            transform: d.component().predicted().write(),
        }
    }

    fn compute(&self, tick: &Tick, _: &View, moves: &mut Self::Output) -> Outcome {
        let ((_, chases), (_, flights)) = (tick.result(self.sight), tick.result(self.projectiles));
        moves.extend(tick.results(self.collision).flatten().map(|&(id, moved, _)| (id, moved)));
        moves.extend(chases.iter().map(|chase| (chase.monster, chase.moved)));
        moves.extend(flights.iter().map(|flight| (flight.entity, flight.moved)));
        Ok(())
    }

    fn commit(&self, moves: &Self::Output, world: &mut Commit) -> Outcome {
        moves.iter().for_each(|&(entity, moved)| world.update(self.transform, entity, moved));
        Ok(())
    }
}
