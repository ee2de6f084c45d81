use world_core::prelude::*;

use crate::{Health, Map, Monster, MonsterRules, Pickup, PickupRules, Pickups, Stock, sight::Hunt};

/// A place on the map that is kept stocked.
#[derive(Data, Clone, Copy, Default)]
pub struct Nest {
    position: Vec2,
    stock: Stock,
    occupant: Option<Entity>,
    restock_at: u64,
}

/// Places the map's monsters and pickups, and replaces each a while after it is gone.
pub struct Nests {
    monster_rules: MonsterRules,
    pickup_rules: PickupRules,
    map: Map,
    transform: Read<Transform>,
    monster: Read<Monster>,
    hunt: Read<Hunt>,
    health: Read<Health>,
    history: Read<History>,
    pickup: Read<Pickup>,
    nest: Write<Nest>,
}

impl Phase for Nests {
    const NAME: &str = "combat_nests";
    /// The nests that have just been emptied, or are due.
    type Output = Vec<(Entity, Nest)>;

    fn declare(d: &mut Declare) -> Self {
        d.after::<Pickups>();
        Self {
            monster_rules: d.settings(),
            pickup_rules: d.settings(),
            map: Map::declare(d),
            transform: d.read(),
            monster: d.define().seen_by(Audience::IN_VIEW).read(),
            hunt: d.read(),
            health: d.read(),
            history: d.read(),
            pickup: d.read(),
            nest: d.define().write(),
        }
    }

    fn setup(&self, world: &mut Commit) -> Outcome {
        for &(position, stock) in &self.map.stock {
            let nest = self.restocked(world, Nest { position, stock, ..Nest::default() });
            world.spawn().with(self.nest, nest);
        }
        Ok(())
    }

    fn compute(&self, tick: &Tick, world: &View, changing: &mut Self::Output) -> Outcome {
        let changes = |nest: &Nest| match nest.occupant {
            Some(occupant) => !world.exists(occupant),
            None => nest.restock_at <= tick.number(),
        };
        changing.extend(
            world.each(self.nest).map(|(id, &nest)| (id, nest)).filter(|it| changes(&it.1)),
        );
        Ok(())
    }

    fn commit(&self, changing: &Self::Output, world: &mut Commit) -> Outcome {
        for &(entity, nest) in changing {
            let wait_ticks = match nest.stock {
                Stock::Monster => self.monster_rules.respawn_ticks,
                Stock::Health | Stock::Ammo => self.pickup_rules.respawn_ticks,
            };
            let restock_at = world.tick() + u64::from(wait_ticks);
            let nest = match nest.occupant {
                Some(_) => Nest { occupant: None, restock_at, ..nest },
                None => self.restocked(world, nest),
            };
            world.set(self.nest, entity, nest);
        }
        Ok(())
    }
}

impl Nests {
    fn restocked(&self, world: &mut Commit, nest: Nest) -> Nest {
        let placed = world.spawn().with(self.transform, Transform::at(nest.position));
        let occupant = match nest.stock {
            Stock::Health => placed.with(self.pickup, Pickup::Health),
            Stock::Ammo => placed.with(self.pickup, Pickup::Ammo),
            Stock::Monster => placed
                .with(self.monster, Monster)
                .with(self.hunt, Hunt::default())
                .with(self.health, Health(self.monster_rules.hit_points))
                .with(self.history, History::default()),
        };
        Nest { occupant: Some(occupant.id()), ..nest }
    }
}
