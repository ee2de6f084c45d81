//! The components that every world has, because the host itself reads them.
//!
//! They are part of every checksum. A new one would break old recordings, so later additions are
//! phases that a game opts into.

use crate::{Angle, Audience, Data, Declare, Entity, Extent, Fx, PlayerId, Read, Rect, Vec2, fx};

/// Where an entity is. Only entities that have one can come into view.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transform {
    /// Its place.
    pub position: Vec2,
    /// The way it faces.
    pub heading: Angle,
}

impl Transform {
    /// At `position`, facing +x.
    pub const fn at(position: Vec2) -> Self {
        Self { position, heading: Angle::ZERO }
    }
}

/// Makes an entity a disc, which is in view as soon as its edge is.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Radius(pub Fx);

impl Extent for Radius {
    fn bounds(&self, at: Vec2) -> Rect {
        Rect::around(at, self.0)
    }

    fn touches(&self, at: Vec2, centre: Vec2, radius: Fx) -> bool {
        at.within(centre, radius + self.0)
    }
}

/// The player who controls an entity. They always see it, and it despawns when they leave.
/// A player's record is owned by that player.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner(pub PlayerId);

/// A team. A player whose record is in a group sees that group's entities wherever they are.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group(pub u32);

/// A player's area of interest. Every player's record has one.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewpoint {
    /// The entity at the centre, for as long as it has a [`Transform`].
    pub follow: Option<Entity>,
    /// The centre when nothing is followed.
    pub centre: Vec2,
    /// Entities come into view within this distance.
    pub radius: Fx,
    /// Entities leave the view beyond this distance. The gap keeps the edge from flickering.
    pub leave_radius: Fx,
}

impl Viewpoint {
    /// Centred on `entity`, with the default radii of 30 and 32.
    pub fn following(entity: Entity) -> Self {
        Self { follow: Some(entity), ..Self::default() }
    }
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { follow: None, centre: Vec2::ZERO, radius: fx!(30), leave_radius: fx!(32) }
    }
}

/// What the host knows of a player. It marks their record, and phases can only read it.
#[derive(Data, Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// Who this is.
    pub id: PlayerId,
    /// The name they gave.
    pub name: String,
    /// The subject of their token; empty for a guest.
    pub identity: String,
    /// How far their join has come.
    pub standing: Standing,
    /// False while their seat waits for them to resume.
    pub connected: bool,
}

/// How far a join has come. It is `Playing` at once unless a phase decides joins.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// Waiting for the game's answer.
    #[default]
    Applying,
    /// Accepted in this tick; joins in the next.
    Admitted,
    /// In the game.
    Playing,
    /// Turned away, and about to leave.
    Refused,
}

/// World-wide: whether stopping now would spoil a round.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MatchState {
    /// Nothing is at stake: a draining host stops.
    #[default]
    Idle,
    /// A round is on: a draining host waits for its end.
    Running,
    /// The match is over: the host delivers the last events and stops.
    Ended,
}

/// The sequence number of the command that made an entity. Only its owner is sent it, and can then
/// swap what they predicted for the real thing. See [`Spawned::caused_by`](crate::Spawned::caused_by).
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CausedBy(pub u64);

pub(crate) const TRANSFORM: Read<Transform> = Read::new(0);
pub(crate) const OWNER: Read<Owner> = Read::new(1);
pub(crate) const GROUP: Read<Group> = Read::new(2);
pub(crate) const VIEWPOINT: Read<Viewpoint> = Read::new(3);
pub(crate) const PLAYER: Read<Player> = Read::new(4);
pub(crate) const MATCH_STATE: Read<MatchState> = Read::new(5);

/// Defines the built-in components, in the order of the handles above.
pub(crate) fn declare(d: &mut Declare) {
    d.define::<Transform>().seen_by(Audience::IN_VIEW);
    d.define::<Owner>().seen_by(Audience::OWNER);
    d.define::<Group>().seen_by(Audience::IN_VIEW);
    d.define::<Viewpoint>().per_player().seen_by(Audience::OWNER);
    d.define::<Player>().per_player().seen_by(Audience::OWNER).written_by_host();
    d.define::<MatchState>().global();
    d.define::<Radius>().seen_by(Audience::IN_VIEW).extent();
}
