use std::{
    process,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use signal_hook::{
    consts::{SIGINT, SIGTERM, SIGXFSZ},
    iterator,
};
use tracing::info;

use crate::{Control, Error};

/// A host that has not stopped this long after it was told to is stuck, as in a phase that loops.
const STUCK_AFTER: Duration = Duration::from_secs(5);

/// Signals that have been caught, and wait for a host to act on.
pub(super) struct Signals(iterator::Signals);

impl Signals {
    pub(super) fn catch() -> Result<Self, Error> {
        // Caught, a limit on file size fails the write as a full disk does, and kills nobody.
        signal_hook::flag::register(SIGXFSZ, Arc::default())
            .and_then(|_| iterator::Signals::new([SIGINT, SIGTERM]))
            .map(Self)
            .map_err(Error::cannot("catch signals"))
    }

    /// A first SIGTERM drains and any other signal stops. One more ends a stuck host by force.
    pub(super) fn forward_to(mut self, control: Control) -> Result<(), Error> {
        let forward = move || {
            let mut stopping_since: Option<Instant> = None;
            for signal in &mut self.0 {
                match stopping_since {
                    None if signal == SIGTERM && !control.wants_drain() => control.drain(),
                    None => {
                        info!("stopping on a signal");
                        stopping_since = Some(Instant::now());
                        control.stop();
                    }
                    Some(since) if since.elapsed() >= STUCK_AFTER => process::exit(128 + signal),
                    Some(_) => {}
                }
            }
        };
        let thread = thread::Builder::new().name("signals".into()).spawn(forward);
        thread.map(drop).map_err(Error::cannot("start a thread"))
    }
}
