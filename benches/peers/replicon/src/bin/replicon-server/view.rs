//! Who sees whom. A grid finds neighbours once a snapshot, and replicon hears only of changes.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;

use crate::Field;
use crate::walk::Position;

const ENTER_RADIUS: f32 = 30.0;
const LEAVE_RADIUS: f32 = 32.0;

/// The players that a client sees, itself included.
#[derive(Component, Default)]
struct InView(EntityHashSet);

#[derive(Resource)]
struct RangeBit(FilterBit);

/// Cells as wide as [`ENTER_RADIUS`], with an empty border so that each has eight neighbours.
#[derive(Resource)]
struct Grid {
    columns: usize,
    cells: Vec<Vec<(Entity, Vec2)>>,
}

impl Grid {
    fn new(field: f32) -> Self {
        let columns = (field / ENTER_RADIUS) as usize + 3;
        Self { columns, cells: vec![Vec::new(); columns * columns] }
    }

    fn cell_at(&self, position: Vec2) -> usize {
        let [column, row] = position.to_array().map(|axis| (axis / ENTER_RADIUS) as usize + 1);
        row * self.columns + column
    }

    fn around(&self, position: Vec2) -> impl Iterator<Item = &(Entity, Vec2)> {
        let centre = self.cell_at(position);
        [centre - self.columns, centre, centre + self.columns]
            .into_iter()
            .flat_map(|middle| self.cells[middle - 1..=middle + 1].iter().flatten())
    }
}

pub fn plugin(app: &mut App) {
    let bit = app.world_mut().resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    });
    let grid = Grid::new(app.world().resource::<Field>().0);
    let systems = (hide_newcomers, fill_grid, update_views).chain();
    app.insert_resource(RangeBit(bit))
        .insert_resource(grid)
        .register_required_components::<Position, InView>()
        .add_systems(
            PostUpdate,
            systems.run_if(resource_changed::<ServerTick>).before(ServerSystems::Send),
        );
}

/// Replicon shows everything until told otherwise.
fn hide_newcomers(
    bit: Res<RangeBit>,
    newcomers: Query<Entity, Added<Position>>,
    players: Query<Entity, With<Position>>,
    mut visibilities: Query<&mut ClientVisibility>,
) -> Result {
    for newcomer in &newcomers {
        for player in &players {
            visibilities.get_mut(newcomer)?.set(player, bit.0, false);
            visibilities.get_mut(player)?.set(newcomer, bit.0, false);
        }
    }
    Ok(())
}

fn fill_grid(mut grid: ResMut<Grid>, players: Query<(Entity, &Position)>) {
    grid.cells.iter_mut().for_each(Vec::clear);
    for (player, position) in players {
        let cell = grid.cell_at(position.0);
        grid.cells[cell].push((player, position.0));
    }
}

fn update_views(
    bit: Res<RangeBit>,
    grid: Res<Grid>,
    positions: Query<&Position>,
    viewers: Query<(&Position, &mut InView, &mut ClientVisibility)>,
) {
    for (centre, mut in_view, mut visibility) in viewers {
        let within = |radius: f32, point: Vec2| centre.0.distance_squared(point) <= radius * radius;
        in_view.0.retain(|&other| {
            let Ok(position) = positions.get(other) else { return false };
            let stays = within(LEAVE_RADIUS, position.0);
            if !stays {
                visibility.set(other, bit.0, false);
            }
            stays
        });
        for &(other, position) in grid.around(centre.0) {
            if within(ENTER_RADIUS, position) && in_view.0.insert(other) {
                visibility.set(other, bit.0, true);
            }
        }
    }
}
