use crate::{Entity, Fx, Settings, Table, Vec2, Viewpoint, fx};

/// `[rules.view]`: how far players see, for a game that makes that a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewRules {
    /// Entities come into view within this distance.
    pub radius: Fx,
    /// Entities leave the view beyond this distance.
    pub leave_radius: Fx,
}

impl Settings for ViewRules {
    const TABLE: &str = "view";
    const SHARED: bool = true;

    fn read(table: &mut Table) -> Self {
        let radius = table.number("radius", fx!(30), fx!(1)..=fx!(10_000));
        let leave_radius = table.number("leave_radius", radius + fx!(2), fx!(1)..=fx!(20_000));
        table.require(leave_radius >= radius, "leave_radius", "must be at least `radius`");
        Self { radius, leave_radius }
    }
}

impl ViewRules {
    /// An area of interest of this size, centred on `follow` or else on the origin.
    pub fn following(&self, follow: Option<Entity>) -> Viewpoint {
        let Self { radius, leave_radius } = *self;
        Viewpoint { follow, centre: Vec2::ZERO, radius, leave_radius }
    }
}
