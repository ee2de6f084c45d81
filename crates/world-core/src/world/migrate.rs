//! Carries a world over from older rules.

use super::{RestoreError, SavedState, World};
use crate::{DecodeError, Entity, Home, Reader, Value, builtin::PLAYER};

impl World {
    /// Replaces this world's state with one that older rules saved.
    ///
    /// Components and fields are bound by name: added ones take their defaults and removed ones
    /// are dropped. Then each new phase is [set up](crate::Phase::setup) and each phase with a
    /// higher version [migrates](crate::Phase::migrate). After an error the world must not be used.
    pub fn migrate(&mut self, old: &SavedState) -> Result<(), RestoreError> {
        let saved_version = |name: &str| {
            old.schema.phases.iter().find(|phase| phase.name == name).map(|phase| phase.version)
        };
        for phase in &self.schema.phases {
            if let Some(saved) = saved_version(&phase.name).filter(|&saved| saved > phase.version) {
                let (phase, own) = (phase.name.clone(), phase.version);
                return Err(RestoreError::Newer { phase, saved, own });
            }
        }

        self.view.tick = old.tick;
        self.view.entities = old.entities.clone();
        for component in 0..self.schema.components.len() {
            let definer = self.schema.phases.iter().find(|p| p.name == self.definers[component]);
            let has_hook = definer.is_some_and(|p| saved_version(&p.name) != Some(p.version));
            self.copy_column(component, old, has_hook)?;
        }
        self.seat_players()?;
        self.give_defaults(Home::World, Entity::WORLD);
        let records: Vec<Entity> = self.view.each(PLAYER).map(|(record, _)| record).collect();
        records.into_iter().for_each(|record| self.give_defaults(Home::Player, record));

        for phase in 0..self.phases.len() {
            match saved_version(self.phases[phase].needs.name) {
                None => self.run_hook(phase, |runner, world| runner.setup(world))?,
                Some(saved) if saved == self.phases[phase].version => {}
                Some(saved) => self.run_hook(phase, |runner, w| runner.migrate(saved, old, w))?,
            }
        }
        Ok(())
    }

    fn copy_column(
        &mut self,
        component: usize,
        old: &SavedState,
        has_hook: bool,
    ) -> Result<(), RestoreError> {
        let (info, column) =
            (&self.schema.components[component], &mut self.view.columns[component]);
        let damaged =
            |cause: DecodeError| RestoreError::Damaged { section: info.name.clone(), cause };
        let mut bytes = Vec::new();
        column.save_default(&mut bytes);
        let defaults = Value::from_bytes(&info.shape, &bytes).map_err(damaged)?;
        column.clear();
        for (entity, value) in old.each(&info.name) {
            let index = entity.index as usize;
            bytes.clear();
            match value.save_as(&info.shape, Some(&defaults), &mut bytes) {
                Ok(()) => column.load_row(index, &mut Reader::new(&bytes)).map_err(damaged)?,
                Err(_) if has_hook => column.insert_default(index),
                Err(why) => return Err(RestoreError::Incompatible(why.inside(&info.name))),
            }
        }
        Ok(())
    }
}
