//! Chooses what to send when the news does not fit.

use world_core::{Fx, Vec2, Viewpoint};
use world_protocol::delta::Writer;

use super::known::{Known, Standing};
use crate::scene::Scene;

/// Urgency is the snapshots waited times a weight, which falls from the centre of the view to its
/// edge. So the nearest are sent four times as often as the furthest, and no more than that.
const WEIGHT_NEAREST: u64 = 32;
const WEIGHT_FURTHEST: u64 = 8;

/// Claims are counted into this many ranks of urgency, in place of being sorted.
const RANKS: usize = 256;

/// An instruction may need one for a run of untouched entities before it.
const RUN_BYTES: usize = 1;

#[derive(Default)]
pub(super) struct Rationing {
    claims: Vec<Claim>,
    /// At most this much goes whatever the budget.
    fixed_bytes: usize,
    trial: Vec<u8>,
}

/// News of one entity that can wait.
#[derive(Clone, Copy)]
struct Claim {
    position: u32,
    bytes: u32,
    urgency: u64,
}

impl Rationing {
    /// Measures each entity's news, and returns about how many bytes all of it would take.
    pub fn weigh(
        &mut self,
        scene: &Scene,
        viewpoint: Option<Viewpoint>,
        merged: &[Known],
        components: &mut Vec<u8>,
    ) -> usize {
        let nearness = Nearness::new(viewpoint.unwrap_or_default());
        self.claims.clear();
        self.trial.clear();
        self.fixed_bytes = merged.len() / (Writer::SHORT_RUN_MAX + 1);
        let (mut writer, mut removing) = (Writer::new(&mut self.trial), false);
        for (position, known) in merged.iter().enumerate() {
            let leaves = known.wanted == Standing::ABSENT;
            if leaves && !removing || known.held == Standing::SUPERSEDED {
                self.fixed_bytes += 2 * RUN_BYTES;
            }
            removing = leaves;
            if leaves {
                continue;
            }
            let start = writer.position();
            known.send(scene, &mut writer, components);
            if writer.position() == start {
                // Keeps the run out of the next measurement.
                writer = Writer::new(&mut self.trial);
                continue;
            }
            let bytes = writer.position() - start + RUN_BYTES;
            let subject = &scene.subjects[known.index as usize];
            if subject.predicted && known.wanted.is_own() {
                self.fixed_bytes += bytes;
                continue;
            }
            let at = if subject.placed { subject.transform.position } else { nearness.centre };
            let urgency = (u64::from(known.waited) + 1) * nearness.weight(at);
            self.claims.push(Claim { position: position as u32, bytes: bytes as u32, urgency });
        }
        self.trial.len()
    }

    /// Marks the least urgent news as deferred, until the rest fits in `room`.
    ///
    /// If the most urgent would not fit even alone, it is sent on top of the rest when the viewer
    /// `may_borrow`, and its size is returned.
    pub fn defer(&mut self, merged: &mut [Known], room: usize, may_borrow: bool) -> usize {
        let mut room = room.saturating_sub(self.fixed_bytes);
        let top = self.claims.iter().map(|claim| claim.urgency).max().unwrap_or(1);
        let oversized = |claim: &Claim| claim.urgency == top && claim.bytes as usize > room;
        let borrower = self.claims.iter().position(oversized).filter(|_| may_borrow);
        let borrowed = borrower.map_or(0, |claim| self.claims.remove(claim).bytes as usize);

        let shift = (top.ilog2() + 1).saturating_sub(RANKS.ilog2());
        let rank = |claim: &Claim| (claim.urgency >> shift) as usize;
        let (mut bytes_by_rank, largest) = ([0; RANKS], room);
        for claim in self.claims.iter().filter(|claim| claim.bytes as usize <= largest) {
            bytes_by_rank[rank(claim)] += claim.bytes as usize;
        }
        // Every rank above `last` fits whole, and `last` shares what is left.
        let mut last = RANKS - 1;
        while last > 0 && bytes_by_rank[last] <= room {
            room -= bytes_by_rank[last];
            last -= 1;
        }
        for claim in &self.claims {
            let bytes = claim.bytes as usize;
            let shares = rank(claim) == last && bytes <= room;
            room -= if shares { bytes } else { 0 };
            let sent = shares | (rank(claim) > last) & (bytes <= largest);
            merged[claim.position as usize].deferred = !sent;
        }
        borrowed
    }
}

struct Nearness {
    centre: Vec2,
    /// The squared distance over which the weight falls by one.
    step: u64,
}

impl Nearness {
    fn new(viewpoint: Viewpoint) -> Self {
        let squared = viewpoint.radius.max(Fx::ONE).wide().pow(2) as u64;
        Self { centre: viewpoint.centre, step: squared / (WEIGHT_NEAREST - WEIGHT_FURTHEST) }
    }

    #[inline]
    fn weight(&self, at: Vec2) -> u64 {
        let lost = (at - self.centre).length_squared() / self.step;
        WEIGHT_NEAREST.saturating_sub(lost).max(WEIGHT_FURTHEST)
    }
}
