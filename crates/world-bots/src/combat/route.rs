use std::collections::{BTreeMap, VecDeque};

use world_core::{Fx, Tiles, Vec2, fx};

/// The most tiles that one search looks at, which keeps a huge map from stalling the other bots.
const SEARCHED_MAX: usize = 20_000;
/// How many waypoints ahead a shortcut is looked for.
const SHORTCUT_MAX: usize = 4;

/// A shortest way over the floor.
#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// The centres of the tiles to cross, the goal first.
    waypoints: Vec<Vec2>,
}

impl Route {
    /// Searches breadth first. A goal that is walled off or very far gives a route without waypoints.
    pub fn new(walls: &Tiles, from: Vec2, to: Vec2) -> Self {
        let [start, goal] = [from, to].map(|at| (at.x.floor(), at.y.floor()));
        let mut came_from = BTreeMap::from([(start, start)]);
        let mut frontier = VecDeque::from([start]);
        while let Some((x, y)) = frontier.pop_front().filter(|_| came_from.len() < SEARCHED_MAX) {
            if (x, y) == goal {
                let back = |tile: &(i32, i32)| (*tile != start).then(|| came_from[tile]);
                let tiles = std::iter::successors(Some(goal), back);
                return Self {
                    waypoints: tiles.map(|(x, y)| Tiles::centre(x as u16, y as u16)).collect(),
                };
            }
            for next in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
                if !walls.is_solid(next.0, next.1) && !came_from.contains_key(&next) {
                    came_from.insert(next, (x, y));
                    frontier.push_back(next);
                }
            }
        }
        Self::default()
    }

    /// Where a body of this radius should head from `here`, unless it has arrived.
    pub fn next(&mut self, walls: &Tiles, here: Vec2, radius: Fx) -> Option<Vec2> {
        self.waypoints.pop_if(|next| next.within(here, fx!(0.4)));
        let is_open = |to: &Vec2| {
            let side = (*to - here).perpendicular().with_length(radius);
            walls.is_clear(here + side, *to + side) && walls.is_clear(here - side, *to - side)
        };
        let passed =
            self.waypoints.iter().rev().take(SHORTCUT_MAX).skip(1).take_while(|to| is_open(to));
        self.waypoints.truncate(self.waypoints.len() - passed.count());
        self.waypoints.last().copied()
    }
}
