//! Orders phases into stages, and refuses what cannot be ordered.

use std::any::Any;

use super::{registry::Registry, runner::Staged};
use crate::SetupError;

/// Puts each phase in the first stage that its constraints allow, and sorts by stage.
/// Within a stage, phases commit in the order in which they were registered.
pub(crate) fn arrange(phases: &mut [Staged], registry: &Registry) -> Result<(), SetupError> {
    let predecessors = predecessors(phases)?;
    let mut stages = vec![None; phases.len()];
    for phase in 0..phases.len() {
        let stage = stage_of(phase, &predecessors, &mut stages, &mut Vec::new());
        phases[phase].stage = stage.map_err(|cycle| {
            SetupError::Cycle(cycle.into_iter().map(|phase| phases[phase].needs.name).collect())
        })?;
    }
    phases.sort_by_key(|phase| phase.stage);
    check_writers(phases, registry)
}

fn predecessors(phases: &[Staged]) -> Result<Vec<Vec<usize>>, SetupError> {
    let mut predecessors = vec![Vec::new(); phases.len()];
    for (position, phase) in phases.iter().enumerate() {
        let find = |&(missing, type_id)| {
            let found =
                phases.iter().position(|other| (&*other.runner as &dyn Any).type_id() == type_id);
            found.ok_or(SetupError::MissingPhase { phase: phase.needs.name, missing })
        };
        for earlier in &phase.needs.after {
            predecessors[position].push(find(earlier)?);
        }
        for later in &phase.needs.before {
            predecessors[find(later)?].push(position);
        }
    }
    Ok(predecessors)
}

/// The length of the longest chain before `phase`, or the cycle that `path` has run into.
fn stage_of(
    phase: usize,
    predecessors: &[Vec<usize>],
    stages: &mut [Option<u32>],
    path: &mut Vec<usize>,
) -> Result<u32, Vec<usize>> {
    if let Some(stage) = stages[phase] {
        return Ok(stage);
    }
    if let Some(start) = path.iter().position(|&visited| visited == phase) {
        return Err([&path[start..], &[phase]].concat());
    }
    path.push(phase);
    let mut stage = 0;
    for &earlier in &predecessors[phase] {
        stage = stage.max(stage_of(earlier, predecessors, stages, path)? + 1);
    }
    path.pop();
    stages[phase] = Some(stage);
    Ok(stage)
}

fn check_writers(phases: &[Staged], registry: &Registry) -> Result<(), SetupError> {
    for (position, phase) in phases.iter().enumerate() {
        for &written in &phase.needs.writes {
            let component = registry.schema.components[written].name.clone();
            let second = phase.needs.name;
            if registry.usage[written].written_by_host {
                return Err(SetupError::ReadOnly { phase: second, component });
            }
            let mut rivals = phases[..position].iter().filter(|other| other.stage == phase.stage);
            if let Some(rival) = rivals.find(|other| other.needs.writes.contains(&written)) {
                return Err(SetupError::TwoWriters { component, first: rival.needs.name, second });
            }
        }
    }
    Ok(())
}
