//! Who should see what, worked out the slow and obvious way.

use std::collections::{BTreeMap, BTreeSet};

use world_core::{Audience, Entity, Fx, PlayerId, Value, World};
use world_protocol::Mirror;

/// Each entity's components, by position in the schema.
pub type Picture = BTreeMap<Entity, BTreeMap<usize, Value>>;

pub fn shown(mirror: &Mirror) -> Picture {
    let components = |seen: world_protocol::Seen<'_>| {
        seen.components().map(|component| (component, seen.value(component).unwrap())).collect()
    };
    mirror.entities().map(|seen| (seen.entity(), components(seen))).collect()
}

#[derive(Default)]
pub struct Model {
    pub eyes: Option<PlayerId>,
    /// What was in view at the last look.
    pub in_view: BTreeSet<Entity>,
}

impl Model {
    pub fn look(&mut self, world: &World) -> Picture {
        let (mut picture, mut in_view) = (Picture::new(), BTreeSet::new());
        for index in world.alive().iter() {
            let entity = world.entity_at(index).unwrap();
            let relation = self.relation(world, entity);
            in_view.extend(relation.intersects(Audience::IN_VIEW).then_some(entity));
            for (component, info) in world.schema().components.iter().enumerate() {
                let rows = world.rows(component);
                if rows.present().contains(index) && info.audience.intersects(relation) {
                    let mut bytes = Vec::new();
                    rows.save_row(index, &mut bytes);
                    let mut value = Value::from_bytes(&info.shape, &bytes).unwrap();
                    if !(info.predicted && relation.intersects(Audience::OWNER)) {
                        round(&mut value, 1 << (16 - info.fraction_bits));
                    }
                    picture.entry(entity).or_default().insert(component, value);
                }
            }
        }
        self.in_view = in_view;
        picture
    }

    fn relation(&self, world: &World, entity: Entity) -> Audience {
        let Some(player) = self.eyes else { return Audience::EVERYONE };
        let owns = world.owner(entity) == Some(player);
        let teamed = world.group(entity).is_some_and(|group| world.group(player) == Some(group));
        let sees =
            owns || teamed || self.is_near(world, player, entity) && !world.hides(player, entity);
        [(owns, Audience::OWNER), (teamed, Audience::GROUP), (sees, Audience::IN_VIEW)]
            .into_iter()
            .filter(|&(holds, _)| holds)
            .fold(Audience::EVERYONE, |all, (_, part)| all | part)
    }

    fn is_near(&self, world: &World, player: PlayerId, entity: Entity) -> bool {
        let Some((view, transform)) = world.viewpoint(player).zip(world.transform(entity)) else {
            return false;
        };
        let stays = self.in_view.contains(&entity);
        let radius = if stays { view.leave_radius.max(view.radius) } else { view.radius };
        let mut extents = (0..world.schema().components.len())
            .filter_map(|component| world.rows(component).extent(entity.index as usize));
        transform.position.within(view.centre, radius)
            || extents.any(|extent| extent.touches(transform.position, view.centre, radius))
    }
}

fn round(value: &mut Value, step: i64) {
    match value {
        Value::Fixed(number) => {
            *number = Fx::from_wide((number.wide() + step / 2).div_euclid(step) * step);
        }
        Value::Option(Some(inner)) => round(inner, step),
        Value::List(items) | Value::Trail(_, items) => {
            items.iter_mut().for_each(|item| round(item, step));
        }
        Value::Struct(fields) => fields.iter_mut().for_each(|(_, field)| round(field, step)),
        _ => {}
    }
}
