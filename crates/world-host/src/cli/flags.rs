use std::path::PathBuf;

use clap::Args;

use crate::{Settings, SettingsError, settings::Given};

// Values stay text here, so that a flag is checked by the same code as its key in a file.
#[derive(Args)]
pub(super) struct Flags {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[arg(long, global = true, value_name = "NAME")]
    game: Option<String>,
    /// The game port, for TCP, WebSocket and the page [default: 127.0.0.1:7777]
    #[arg(long, global = true, value_name = "ADDR")]
    listen: Option<String>,
    /// The admin port, for /status, /metrics, /healthz and a live page [default: 127.0.0.1:7778]
    #[arg(long, global = true, value_name = "ADDR")]
    admin: Option<String>,
    /// Bots that join as ordinary clients [default: 0]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    bots: Option<String>,
    /// Where the world's randomness comes from [default: 0]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// Threads that share the work of a large world [default: 1]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    threads: Option<String>,
    /// Stop cleanly after this many ticks
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    ticks: Option<String>,
    /// Record the world in this directory, or recover it from there
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<String>,
    /// Recover from the newest checkpoint, and give up the recorded ticks after it
    #[arg(long)]
    from_checkpoint: bool,
    /// Any setting, such as tick_rate_hz=30 or rules.view.radius=20; may be repeated
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Flags {
    pub(super) fn settings(&self) -> Result<Settings, SettingsError> {
        let mut given = self.config.as_deref().map(Given::load).transpose()?.unwrap_or_default();
        for (key, value) in &self.set {
            given.set("--set", key, value);
        }
        for (flag, key, value) in [
            ("--game", "game", &self.game),
            ("--listen", "listen", &self.listen),
            ("--admin", "admin", &self.admin),
            ("--bots", "bots", &self.bots),
            ("--seed", "seed", &self.seed),
            ("--threads", "threads", &self.threads),
            ("--data-dir", "data_dir", &self.data_dir),
            ("--ticks", "ticks", &self.ticks),
        ] {
            if let Some(value) = value {
                given.set(flag, key, value);
            }
        }
        let mut settings = Settings::read(given)?;
        // It is a flag and no key, because in a file it would give ticks up at every start.
        match &mut settings.recording {
            Some(plan) => plan.from_checkpoint = self.from_checkpoint,
            None if self.from_checkpoint => {
                return Err(settings.blame("data_dir", "--from-checkpoint needs it".into()));
            }
            None => {}
        }
        Ok(settings)
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}
