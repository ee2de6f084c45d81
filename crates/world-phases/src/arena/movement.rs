use world_core::prelude::*;

use super::{Round, RoundRules, Snake, SnakeRules};

/// Held input.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steer {
    /// Which way to turn.
    pub turn: Turn,
    /// Whether to pay points for speed.
    pub boost: bool,
}

/// The ways to steer.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Turn {
    /// Keep the heading.
    #[default]
    Straight,
    /// Raise it: from +x toward +y.
    Left,
    /// Lower it.
    Right,
}

/// What a snake holds. With its [`Transform`], this is all the state that prediction needs.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Points {
    /// Its player's score.
    pub held: u32,
    /// Boost used and not yet paid for. A point is due each time it reaches the tick rate.
    pub owed: u32,
}

/// Marks a snake whose player is away, or has only just come back.
///
/// A ghost cannot kill, die or collect, and the edge pushes it along. It lies still until its
/// player resumes, so they find the snake and the score that they left.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ghost {
    /// The tick at which it is solid again, once its player is back.
    pub solid_at: Option<u64>,
}

/// Moves a head, and charges for its boost, for one tick.
#[inline]
pub fn step(
    rules: &SnakeRules,
    tick_rate_hz: u32,
    head: &mut Transform,
    points: &mut Points,
    steer: Steer,
) {
    let turn = Angle::from_degrees(rules.turn_degrees / tick_rate_hz as i32);
    head.heading += match steer.turn {
        Turn::Straight => Angle::ZERO,
        Turn::Left => turn,
        Turn::Right => -turn,
    };
    let mut speed = rules.speed;
    if steer.boost && points.held > 0 {
        speed = rules.boost_speed;
        let owed = points.owed.saturating_add(rules.boost_cost);
        points.held = points.held.saturating_sub(owed / tick_rate_hz);
        points.owed = owed % tick_rate_hz;
    }
    head.position += head.heading.direction() * (speed / tick_rate_hz as i32);
}

/// Moves every head.
pub struct Movement {
    rules: SnakeRules,
    round_rules: RoundRules,
    round: Read<Round>,
    snake: Read<Snake>,
    steer: Read<Steer>,
    transform: Write<Transform>,
    points: Write<Points>,
    ghost: Write<Ghost>,
}

/// A snake after its move.
pub struct Moved {
    snake: Entity,
    head: Transform,
    points: Points,
    ghost: Option<Ghost>,
}

impl Phase for Movement {
    const NAME: &str = "arena_movement";
    type Output = Vec<Moved>;

    fn declare(d: &mut Declare) -> Self {
        d.split();
        Self {
            rules: d.settings(),
            round_rules: d.settings(),
            round: d.read(),
            snake: d.read(),
            steer: d.held(),
            transform: d.component().predicted().write(),
            points: d.define().predicted().write(),
            ghost: d.define().seen_by(Audience::IN_VIEW).write(),
        }
    }

    fn compute(&self, tick: &Tick, world: &View, moves: &mut Vec<Moved>) -> Outcome {
        let area_radius = world.global(self.round).area_radius(&self.round_rules, tick.number());
        for (snake, &Snake { player }) in world.each_in(tick.span(), self.snake) {
            let mut head = *world.transform(snake).ok_or("a snake has no head")?;
            let mut points = *world.get(self.points, snake).ok_or("a snake has no points")?;
            let mut ghost = Some(Ghost { solid_at: None });
            if world.player(player).is_some_and(|player| player.connected) {
                let steer = world.get(self.steer, player).copied().unwrap_or_default();
                step(&self.rules, tick.rate_hz(), &mut head, &mut points, steer);
                ghost = world.get(self.ghost, snake).and_then(|ghost| self.waking(ghost, tick));
            }
            if ghost.is_some() {
                head.position = head.position.at_most(area_radius);
            }
            moves.push(Moved { snake, head, points, ghost });
        }
        Ok(())
    }

    fn commit(&self, moves: &Vec<Moved>, world: &mut Commit) -> Outcome {
        for moved in moves {
            world.update(self.transform, moved.snake, moved.head);
            world.update(self.points, moved.snake, moved.points);
            match moved.ghost {
                Some(ghost) => world.update(self.ghost, moved.snake, ghost),
                None => world.remove(self.ghost, moved.snake),
            }
        }
        Ok(())
    }
}

impl Movement {
    /// What becomes of a ghost whose player is connected.
    fn waking(&self, ghost: &Ghost, tick: &Tick) -> Option<Ghost> {
        let solid_at = ghost.solid_at.unwrap_or(tick.number() + u64::from(self.rules.wake_ticks));
        (tick.number() < solid_at).then_some(Ghost { solid_at: Some(solid_at) })
    }
}
