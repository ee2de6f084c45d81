use std::io;

use world_core::SettingError;
use world_protocol::{BindError, CloseReason};

/// Why a call cannot do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The host has not said yet which game it serves.
    #[error("the client has not joined a game yet")]
    NotJoined,
    /// A spectator tried to act.
    #[error("a spectator cannot send input or commands")]
    Spectator,
    /// The game declares nothing under a name.
    #[error("the game `{game}` has no {kind} called `{name}`")]
    Unknown {
        /// The game's name.
        game: String,
        /// What was looked for.
        kind: &'static str,
        /// The name.
        name: String,
    },
    /// A type of this client and the game's type of that name cannot be bound to each other.
    #[error("`{name}` does not fit the game's: {cause}")]
    Mismatch {
        /// The name that they share.
        name: String,
        /// Where they differ.
        cause: String,
    },
    /// A type of this client stands for no component of the game.
    #[error(transparent)]
    Bind(#[from] BindError),
    /// A shared setting is not what this client's rules allow.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The host has yet to deal with this many commands.
    #[error("{0} commands are waiting for the host already")]
    TooManyCommands(usize),
    /// An asset could not be had, or is not the one that the host named.
    #[error("the asset `{name}` is unusable: {cause}")]
    Asset {
        /// Its name.
        name: String,
        /// What is wrong.
        cause: String,
    },
    /// An endpoint cannot be used.
    #[error("cannot connect to `{endpoint}`: {cause}")]
    Endpoint {
        /// As it was given.
        endpoint: String,
        /// What is wrong.
        cause: String,
    },
    /// The operating system cannot wait for sockets.
    #[error("cannot wait for sockets: {0}")]
    Poll(#[from] io::Error),
    /// The client has stopped for good.
    #[error(transparent)]
    Ended(#[from] Ending),
}

impl Error {
    pub(crate) fn mismatch(name: &str, cause: impl ToString) -> Self {
        Self::Mismatch { name: name.into(), cause: cause.to_string() }
    }
}

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    /// The host closed it, or the player left.
    #[error("{detail} ({reason})")]
    Closed {
        /// Why, for a program.
        reason: CloseReason,
        /// Why, for a person. It may quote a game, so show it as text.
        detail: String,
    },
    /// It could not be made, broke, or fell silent.
    #[error("no connection to the host: {0}")]
    Lost(String),
    /// The client cannot work with what the host sends, or its own user does not keep up.
    #[error("the client cannot go on: {0}")]
    Failed(String),
}

impl Ending {
    /// The protocol's name for it, unless the client itself gave up.
    pub fn reason(&self) -> Option<CloseReason> {
        match self {
            Self::Closed { reason, .. } => Some(*reason),
            Self::Lost(_) => Some(CloseReason::ConnectionLost),
            Self::Failed(_) => None,
        }
    }

    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}
