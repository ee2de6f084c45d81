//! Walks a viewer's list and writes its news. The bytes are the same whichever way it walks.

use world_protocol::delta::Writer;

use super::{
    bulletins::Bulletins,
    known::{Known, Standing},
    shelf::Shelf,
    steps::Steps,
};
use crate::scene::Scene;

pub(super) struct Delta<'a> {
    scene: &'a Scene,
    bulletins: &'a mut Bulletins,
    writer: Writer<'a>,
}

impl<'a> Delta<'a> {
    pub fn new(scene: &'a Scene, bulletins: &'a mut Bulletins, out: &'a mut Vec<u8>) -> Self {
        Self { scene, bulletins, writer: Writer::new(out) }
    }

    /// Sends all news but what has to wait in a `crowded` list, and counts those who had none.
    #[inline(never)]
    pub fn write_all(mut self, list: &mut Vec<Known>, crowded: bool) -> usize {
        let (mut unchanged, mut any_left) = (0, false);
        let (mut steps, mut rest) = (Steps::new(self.scene), &mut list[..]);
        loop {
            let stepped = if crowded {
                steps.write_chosen(rest, &mut self.writer)
            } else {
                steps.write_all(rest, &mut self.writer)
            };
            let kept = steps.keep_unchanged(&rest[stepped..], &mut self.writer);
            (rest, unchanged) = (&mut rest[stepped + kept..], unchanged + kept);
            if stepped + kept > 0 {
                continue;
            }
            let Some((known, after)) = rest.split_first_mut() else { break };
            rest = after;
            any_left |= known.wanted == Standing::ABSENT;
            self.write_one(known);
        }
        self.writer.finish();
        if any_left {
            list.retain(|known| known.wanted != Standing::ABSENT);
        }
        unchanged
    }

    /// Sends any news at these rising `positions`, and counts those who had none, shelved or not.
    /// Nothing may be waiting from an earlier snapshot.
    #[inline(never)]
    pub fn write_only(mut self, list: &mut Vec<Known>, positions: &[u32], shelf: &Shelf) -> usize {
        let (mut unchanged, mut next) = (list.len() + shelf.len(), 0);
        let positions = positions.iter().map(|&position| position as usize);
        for position in positions.clone() {
            let known = &mut list[position];
            debug_assert_eq!(known.waited, 0);
            let index = known.index as usize;
            if known.is_unstirred(&self.scene.glances[index])
                || known.is_current(&self.scene.subjects[index])
            {
                known.current_at = self.scene.stamp;
                continue;
            }
            let among_all = position + shelf.count_before(known.index);
            self.writer.keep_many((among_all - next) as u32);
            self.write_one(known);
            (unchanged, next) = (unchanged - 1, among_all + 1);
        }
        self.writer.finish();

        // Each stretch between two that left moves down once.
        let (mut left, mut stretch_start) = (0, 0);
        for position in positions {
            if list[position].wanted == Standing::ABSENT {
                list.copy_within(stretch_start..position, stretch_start - left);
                (left, stretch_start) = (left + 1, position + 1);
            }
        }
        list.drain(stretch_start - left..stretch_start);
        unchanged
    }

    #[inline(always)]
    fn write_one(&mut self, known: &mut Known) {
        if known.wanted == Standing::ABSENT {
            known.withdraw(&mut self.writer);
        } else if known.waited > 0 {
            known.postpone(&mut self.writer);
        } else {
            known.pose = self.bulletins.write(self.scene, known.need(), &mut self.writer);
            (known.held, known.current_at) = (known.wanted, self.scene.stamp);
        }
    }
}
