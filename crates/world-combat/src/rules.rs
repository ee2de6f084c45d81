use std::ops::RangeInclusive;

use world_core::prelude::*;

const AMOUNT: RangeInclusive<u32> = 0..=1_000_000;
const POSITIVE: RangeInclusive<u32> = 1..=1_000_000;

/// `[rules.fighters]`, which clients get too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FighterRules {
    /// Units a second.
    pub speed: Fx,
    /// The size of a fighter and of a monster: a disc to shots, and a square to walls.
    pub radius: Fx,
    /// What a fighter starts with, and the most they can have.
    pub hit_points: u32,
    /// The ammunition that a fighter starts with.
    pub ammo: u32,
    /// The most that they can carry.
    pub ammo_max: u32,
    /// Ticks from a death to the next fighter.
    pub respawn_ticks: u32,
}

impl Settings for FighterRules {
    const TABLE: &str = "fighters";
    const SHARED: bool = true;

    fn read(table: &mut Table) -> Self {
        let rules = Self {
            speed: table.number("speed", fx!(6), fx!(0)..=fx!(100)),
            radius: table.number("radius", fx!(0.4), fx!(0.05)..=fx!(0.5)),
            hit_points: table.number("hit_points", 100, POSITIVE),
            ammo: table.number("ammo", 40, AMOUNT),
            ammo_max: table.number("ammo_max", 100, AMOUNT),
            respawn_ticks: table.number("respawn_ticks", 180, POSITIVE),
        };
        table.require(rules.ammo <= rules.ammo_max, "ammo", "must be at most `ammo_max`");
        rules
    }
}

/// `[rules.weapons]`, which clients get too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeaponRules {
    /// Hit points that a projectile takes.
    pub blaster_damage: u32,
    /// Ammunition that one costs.
    pub blaster_ammo: u32,
    /// Ticks after one until the gun can fire again.
    pub blaster_cooldown_ticks: u32,
    /// Its units a second.
    pub blaster_speed: Fx,
    /// Ticks for which it flies.
    pub blaster_flight_ticks: u32,
    /// Hit points that a rifle shot takes.
    pub rifle_damage: u32,
    /// Ammunition that one costs.
    pub rifle_ammo: u32,
    /// Ticks after one until the gun can fire again.
    pub rifle_cooldown_ticks: u32,
    /// How far it reaches.
    pub rifle_range: Fx,
    /// Ticks for which its [`Beam`](crate::Beam) can be seen.
    pub rifle_beam_ticks: u32,
}

impl Settings for WeaponRules {
    const TABLE: &str = "weapons";
    const SHARED: bool = true;

    fn read(table: &mut Table) -> Self {
        Self {
            blaster_damage: table.number("blaster_damage", 20, AMOUNT),
            blaster_ammo: table.number("blaster_ammo", 1, AMOUNT),
            blaster_cooldown_ticks: table.number("blaster_cooldown_ticks", 12, POSITIVE),
            blaster_speed: table.number("blaster_speed", fx!(20), fx!(1)..=fx!(10_000)),
            blaster_flight_ticks: table.number("blaster_flight_ticks", 90, 1..=3600),
            rifle_damage: table.number("rifle_damage", 50, AMOUNT),
            rifle_ammo: table.number("rifle_ammo", 5, AMOUNT),
            rifle_cooldown_ticks: table.number("rifle_cooldown_ticks", 60, POSITIVE),
            rifle_range: table.number("rifle_range", fx!(30), fx!(1)..=fx!(1000)),
            rifle_beam_ticks: table.number("rifle_beam_ticks", 12, 1..=3600),
        }
    }
}

/// `[rules.monsters]`, which clients get too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MonsterRules {
    /// Units a second.
    pub speed: Fx,
    /// What one starts with.
    pub hit_points: u32,
    /// How far one sees.
    pub sight_range: Fx,
    /// How near, centre to centre, it must be to bite.
    pub bite_range: Fx,
    /// Hit points that a bite takes.
    pub bite_damage: u32,
    /// Ticks from one bite to the next.
    pub bite_cooldown_ticks: u32,
    /// Ticks from its death to the next monster.
    pub respawn_ticks: u32,
}

impl Settings for MonsterRules {
    const TABLE: &str = "monsters";
    const SHARED: bool = true;

    fn read(table: &mut Table) -> Self {
        Self {
            speed: table.number("speed", fx!(3.5), fx!(0)..=fx!(100)),
            hit_points: table.number("hit_points", 60, POSITIVE),
            sight_range: table.number("sight_range", fx!(10), fx!(0)..=fx!(1000)),
            bite_range: table.number("bite_range", fx!(1), fx!(0)..=fx!(10)),
            bite_damage: table.number("bite_damage", 10, AMOUNT),
            bite_cooldown_ticks: table.number("bite_cooldown_ticks", 30, POSITIVE),
            respawn_ticks: table.number("respawn_ticks", 900, POSITIVE),
        }
    }
}

/// `[rules.pickups]`, which clients get too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PickupRules {
    /// A pickup's radius.
    pub radius: Fx,
    /// Hit points in one.
    pub hit_points: u32,
    /// Ammunition in one.
    pub ammo: u32,
    /// Ticks until one that was taken is back.
    pub respawn_ticks: u32,
}

impl Settings for PickupRules {
    const TABLE: &str = "pickups";
    const SHARED: bool = true;

    fn read(table: &mut Table) -> Self {
        Self {
            radius: table.number("radius", fx!(0.3), fx!(0)..=fx!(0.5)),
            hit_points: table.number("hit_points", 50, POSITIVE),
            ammo: table.number("ammo", 20, POSITIVE),
            respawn_ticks: table.number("respawn_ticks", 600, POSITIVE),
        }
    }
}
