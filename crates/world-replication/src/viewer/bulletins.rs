//! Encodes an entity's news once for all the neighbours who lack the same.

use std::ops::Range;

use world_core::Entity;
use world_protocol::delta::{Pose, Writer};

use super::known::Standing;
use crate::{Stamp, scene::Scene};

/// With this many kept, or this many bytes, all are forgotten. Viewers are served by
/// neighbourhood, so the older ones are no longer in demand.
const KEPT_MAX: usize = 1024;
const KEPT_BYTES_MAX: usize = 32 << 10;

/// The instructions that were last written for one capture.
pub(super) struct Bulletins {
    /// By entity index, wrapping round: where in `kept` its newest bulletin may be.
    newest: [u16; KEPT_MAX],
    kept: Vec<Bulletin>,
    bytes: Vec<u8>,
    components: Vec<u8>,
}

struct Bulletin {
    need: Need,
    instruction: Range<usize>,
    pose: Pose,
}

/// All that the news of an entity depends on, besides the scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Need {
    pub index: u32,
    pub standing: Standing,
    /// When the client's copy was last up to date, and its pose. Without one, the entity enters.
    pub copy: Option<(Stamp, Pose)>,
}

impl Default for Bulletins {
    fn default() -> Self {
        let (kept, bytes) = (Vec::with_capacity(KEPT_MAX), Vec::with_capacity(2 * KEPT_BYTES_MAX));
        Self { newest: [0; KEPT_MAX], kept, bytes, components: Vec::new() }
    }
}

impl Bulletins {
    pub fn clear(&mut self) {
        self.newest.fill(0);
        self.kept.clear();
        self.bytes.clear();
    }

    /// Writes what a client lacks, and returns the pose that it then has.
    #[inline(never)]
    pub fn write(&mut self, scene: &Scene, need: Need, writer: &mut Writer<'_>) -> Pose {
        // A pose alone is as quick to encode as to look up.
        let changed = scene.subjects[need.index as usize].changed_openly;
        if need.standing.is_own() || need.copy.is_some_and(|(since, _)| changed <= since) {
            return need.write(scene, writer, &mut self.components);
        }
        let slot = need.index as usize % KEPT_MAX;
        if self.kept.get(usize::from(self.newest[slot])).is_none_or(|kept| kept.need != need) {
            self.newest[slot] = self.add(scene, need);
        }
        let Bulletin { instruction, pose, .. } = &self.kept[usize::from(self.newest[slot])];
        writer.repeat(&self.bytes[instruction.clone()]);
        *pose
    }

    fn add(&mut self, scene: &Scene, need: Need) -> u16 {
        if self.kept.len() == KEPT_MAX || self.bytes.len() >= KEPT_BYTES_MAX {
            self.clear();
        }
        let start = self.bytes.len();
        let pose = need.write(scene, &mut Writer::new(&mut self.bytes), &mut self.components);
        self.kept.push(Bulletin { need, instruction: start..self.bytes.len(), pose });
        self.kept.len() as u16 - 1
    }
}

impl Need {
    fn write(self, scene: &Scene, writer: &mut Writer<'_>, components: &mut Vec<u8>) -> Pose {
        let Self { index, standing, copy } = self;
        let (subject, relation) = (&scene.subjects[index as usize], standing.relation());
        let precision = scene.pose_precision[usize::from(standing.is_own())];
        let pose = standing.is_posed().then(|| Pose::new(subject.transform(), precision));
        let since = copy.map(|(current_at, _)| current_at);
        components.clear();
        if since.is_none_or(|since| subject.changed_for(relation) > since) {
            scene.put_components(index as usize, relation, since, components);
        }
        if let Some((_, held_pose)) = copy {
            writer.update(held_pose, pose.unwrap_or_default(), components);
        } else {
            let entity = Entity { index, generation: subject.generation };
            writer.enter(entity, standing.is_own(), pose, components);
        }
        pose.unwrap_or_default()
    }
}
