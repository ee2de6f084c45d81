//! Chooses what to send when the news does not fit.

use world_core::{Fx, Vec2, Viewpoint};
use world_protocol::delta::{Step, Writer};

use super::{
    bulletins::Bulletins,
    known::{Known, Standing},
};
use crate::scene::{Scene, distance_squared};

/// Urgency is the snapshots waited times a weight, which is this many times as large at the centre
/// of the view as at its edge. So the nearest are sent more often, and the furthest still are.
const NEAREST_TO_FURTHEST: u32 = 4;

/// Claims are counted into this many ranks of urgency, in place of being sorted.
const RANKS: usize = 256;

/// An instruction may need one for a run of untouched entities before it.
const RUN_BYTES: usize = 1;

#[derive(Default)]
pub(super) struct Rationing {
    claims: Vec<Claim>,
    top_urgency: u32,
    /// At most this much goes whatever the budget.
    fixed_bytes: usize,
    trial: Vec<u8>,
}

/// News of one entity that can wait.
#[derive(Clone, Copy)]
struct Claim {
    position: u32,
    bytes: u32,
    urgency: u32,
}

impl Claim {
    /// Counts this snapshot as waited, until the claim is chosen.
    #[inline(always)]
    fn new(position: u32, bytes: usize, known: &mut Known, weight: u32) -> Self {
        known.waited = known.waited.saturating_add(1);
        Self {
            position,
            bytes: (bytes + RUN_BYTES) as u32,
            urgency: u32::from(known.waited) * weight,
        }
    }
}

impl Rationing {
    /// Measures each entity's news by a trial run, and returns the length of all of it.
    #[inline(never)]
    pub fn weigh(
        &mut self,
        scene: &Scene,
        viewpoint: Option<Viewpoint>,
        list: &mut [Known],
        bulletins: &mut Bulletins,
    ) -> usize {
        let nearness = Nearness::new(viewpoint.unwrap_or_default());
        self.claims.clear();
        self.trial.clear();
        let mut fixed_bytes = list.len() / (Writer::SHORT_RUN_MAX + 1);
        let (mut writer, mut removal_end) = (Writer::new(&mut self.trial), None);
        let (subjects, mut next, mut step_count) = (&scene.subjects[..], 0, 0);
        loop {
            // Steps are all of one size, and so need no trial.
            let claimed = self.claims.len();
            self.claims.extend((next..).zip(&mut list[next as usize..]).map_while(
                |(position, known)| {
                    let subject = &subjects[known.index as usize];
                    known.step(subject)?;
                    Some(Claim::new(
                        position,
                        size_of::<Step>(),
                        known,
                        nearness.weight(subject.position),
                    ))
                },
            ));
            let steps = self.claims.len() - claimed;
            if steps > 0 {
                writer.end_run();
            }
            let position = next + steps as u32;
            (next, step_count) = (position + 1, step_count + steps);

            let Some(known) = list.get_mut(position as usize) else { break };
            if known.wanted == Standing::ABSENT {
                known.withdraw(&mut writer);
                let continues_run = removal_end.replace(position + 1) == Some(position);
                fixed_bytes += if continues_run { 0 } else { 2 * RUN_BYTES };
                continue;
            }
            if known.held == Standing::SUPERSEDED {
                fixed_bytes += 2 * RUN_BYTES;
            }
            let (start, subject) = (writer.position(), &subjects[known.index as usize]);
            if known.is_current(subject) {
                writer.keep();
            } else {
                bulletins.write(scene, known.need(), &mut writer);
            }
            let bytes = writer.position() - start;
            if bytes == 0 {
                known.waited = 0;
            } else if known.wanted.is_own() && subject.predicted {
                known.waited = 0;
                fixed_bytes += bytes + RUN_BYTES;
            } else {
                let at = if subject.placed { subject.position } else { nearness.centre };
                self.claims.push(Claim::new(position, bytes, known, nearness.weight(at)));
            }
        }
        writer.finish();
        self.fixed_bytes = fixed_bytes;
        self.top_urgency = self.claims.iter().map(|claim| claim.urgency).fold(1, u32::max);
        self.trial.len() + step_count * size_of::<Step>()
    }

    /// Ends the wait of the most urgent news, as far as it fits in `room`.
    ///
    /// If the most urgent of all would not fit even alone, it is sent on top of the rest when the
    /// viewer `may_borrow`, and its size is returned.
    #[inline(never)]
    pub fn choose(&self, list: &mut [Known], room: usize, may_borrow: bool) -> usize {
        let room = room.saturating_sub(self.fixed_bytes);
        let shift = (self.top_urgency.ilog2() + 1).saturating_sub(RANKS.ilog2());
        let rank = |claim: &Claim| (claim.urgency >> shift) as usize % RANKS;
        let (mut bytes_by_rank, mut borrowed) = ([0; RANKS], 0);
        for claim in &self.claims {
            if claim.bytes as usize <= room {
                bytes_by_rank[rank(claim)] += claim.bytes as usize;
            } else if may_borrow && borrowed == 0 && claim.urgency == self.top_urgency {
                list[claim.position as usize].waited = 0;
                borrowed = claim.bytes as usize;
            }
        }
        // Every rank above `last` fits whole, and `last` shares what is left.
        let (mut last, mut left) = (RANKS - 1, room);
        while last > 0 && bytes_by_rank[last] <= left {
            left -= bytes_by_rank[last];
            last -= 1;
        }
        for claim in &self.claims {
            let bytes = claim.bytes as usize;
            let shares = (rank(claim) == last) & (bytes <= left);
            left -= usize::from(shares) * bytes;
            let sent = shares | ((rank(claim) > last) & (bytes <= room));
            list[claim.position as usize].waited *= u16::from(!sent);
        }
        borrowed
    }
}

/// Squared distances from the centre of a view, cut down to a byte.
struct Nearness {
    centre: Vec2,
    shift: u32,
    edge: u32,
}

impl Nearness {
    fn new(viewpoint: Viewpoint) -> Self {
        let edge = viewpoint.radius.max(Fx::ONE).wide().pow(2) as u64;
        let shift = edge.ilog2() + 1 - u8::BITS;
        Self { centre: viewpoint.centre, shift, edge: (edge >> shift) as u32 }
    }

    #[inline]
    fn weight(&self, at: Vec2) -> u32 {
        let away = (distance_squared(at, self.centre) >> self.shift).min(self.edge.into()) as u32;
        NEAREST_TO_FURTHEST * self.edge - (NEAREST_TO_FURTHEST - 1) * away
    }
}
