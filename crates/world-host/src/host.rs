use std::{env, ffi::OsString, process::ExitCode, sync::Arc};

use world_client::{Bot, RandomBot};
use world_core::{Game, Outcome, World};

use crate::{
    Bridge, Error, Page, Running, Settings, bots::MakeBot, cli, outside::Serve, recording,
};

/// The games that one binary can serve, one at a time.
pub struct Host {
    offers: Vec<Offer>,
    build: String,
}

/// A game with what goes with it.
pub(crate) struct Offer {
    pub(crate) game: Game,
    pub(crate) bot: MakeBot,
    pub(crate) page: Page,
    pub(crate) outside: Option<Serve>,
}

impl Host {
    /// A host whose default game is `game`.
    pub fn new(game: Game) -> Self {
        Self { offers: Vec::new(), build: recording::describe_executable() }.game(game)
    }

    /// Adds a game that `--game` can select. The calls that follow apply to it.
    ///
    /// # Panics
    /// If a game of that name has been added.
    pub fn game(mut self, game: Game) -> Self {
        assert!(self.find(game.name()).is_none(), "two games are named `{}`", game.name());
        let bot: MakeBot = Arc::new(|| Box::new(RandomBot::default()));
        self.offers.push(Offer { game, bot, page: &[], outside: None });
        self
    }

    /// Gives the game its own bot: `make` is called for each of `--bots`. Without one, bots send
    /// random input that fits the game's schema.
    pub fn bot<B: Bot + 'static>(mut self, make: impl Fn() -> B + Send + Sync + 'static) -> Self {
        self.newest().bot = Arc::new(move || Box::new(make()));
        self
    }

    /// Gives the game its own page. Its files are served besides the built-in ones, such as the
    /// client library, and replace those of the same path.
    pub fn page(mut self, page: Page) -> Self {
        self.newest().page = page;
        self
    }

    /// Runs `serve` on a thread of its own while the game is served, and never for a recording.
    /// Through its [`Bridge`] it feeds input in and takes events out. Its error stops the host,
    /// and a stopping host gives it ten seconds to take the last events and return.
    pub fn outside(mut self, serve: impl Fn(Bridge) -> Outcome + Send + Sync + 'static) -> Self {
        self.newest().outside = Some(Arc::new(serve));
        self
    }

    /// Names this build in recordings, by a commit or an image tag for instance, so that a
    /// refusal can say which one to run. The default describes the executable file.
    pub fn build_name(self, name: &str) -> Self {
        Self { build: name.into(), ..self }
    }

    /// Does what the process's command line says, with logs and signal handling. Return the
    /// result from `main`.
    #[must_use = "it is the exit status"]
    pub fn main(self) -> ExitCode {
        self.main_from(env::args_os())
    }

    /// As [`main`](Self::main), for a program that has taken flags of its own out of the command
    /// line. The first argument is the program's name.
    #[must_use = "it is the exit status"]
    pub fn main_from(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        cli::main(&self, arguments.into_iter().map(Into::into).collect())
    }

    /// Starts serving on threads of its own, and leaves the process's signals and limits alone.
    /// It logs through `tracing`, between ticks too, so a subscriber must not block.
    pub fn start(&self, settings: &Settings) -> Result<Running, Error> {
        let offer = self.select(settings)?;
        Running::start(offer, &self.build, settings)
    }

    /// The game that `settings` name.
    pub(crate) fn select(&self, settings: &Settings) -> Result<&Offer, Error> {
        let Some(name) = &settings.game else { return Ok(&self.offers[0]) };
        self.find(name).ok_or_else(|| {
            let problem = format!("must be one of {}, not {name:?}", self.names().join(", "));
            settings.blame("game", problem).into()
        })
    }

    /// The world that `settings` describe, before its first tick.
    pub(crate) fn world(&self, settings: &Settings) -> Result<World, Error> {
        settings.build(&self.select(settings)?.game, settings.seed.unwrap_or_default())
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Offer> {
        self.offers.iter().find(|offer| offer.game.name().eq_ignore_ascii_case(name))
    }

    /// The games' names, the default first.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.offers.iter().map(|offer| offer.game.name()).collect()
    }

    fn newest(&mut self) -> &mut Offer {
        self.offers.last_mut().expect("a host has a game")
    }
}
