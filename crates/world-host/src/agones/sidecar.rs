//! The calls of the sidecar's REST API that the host makes.

use std::{collections::HashSet, env, num::NonZeroU16, time::Duration};

use serde_json::{Value, json};
use tracing::{info, warn};
use ureq::{Agent, http::Request};

use crate::SettingsError;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// A round of calls that all hang must still fit into Agones's health period of 5 s.
const TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Sidecar {
    agent: Agent,
    port: NonZeroU16,
    /// Paths whose last call failed, so that an outage is logged once.
    failing: HashSet<&'static str>,
}

/// What a GameServer's state means to its host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Starting, or ready.
    Free,
    Allocated,
    /// Reserved, or on its way out.
    Withheld,
}

impl Sidecar {
    /// `None` outside Agones.
    pub(crate) fn from_environment() -> Result<Option<Self>, SettingsError> {
        let Some(text) = env::var_os(PORT_VARIABLE) else { return Ok(None) };
        let port = text.to_string_lossy().trim().parse().map_err(|_| SettingsError {
            origin: PORT_VARIABLE.into(),
            key: None,
            problem: format!("must be a port number, not {text:?}"),
        })?;
        // By default the library would go through a proxy that the pod's environment names.
        let config = Agent::config_builder().proxy(None).max_redirects(0);
        let agent = config.timeout_global(Some(TIMEOUT)).build().into();
        Ok(Some(Self { agent, port, failing: HashSet::new() }))
    }

    pub(super) fn ready(&mut self) -> bool {
        self.call("POST", "/ready", "{}").is_some()
    }

    pub(super) fn health(&mut self) {
        self.call("POST", "/health", "{}");
    }

    pub(super) fn shutdown(&mut self) -> bool {
        self.call("POST", "/shutdown", "{}").is_some()
    }

    pub(super) fn players(&mut self, count: usize, capacity: usize) -> bool {
        let counter = json!({ "count": count.to_string(), "capacity": capacity.to_string() });
        self.call("PATCH", "/v1beta1/counters/players", counter.to_string()).is_some()
    }

    pub(super) fn state(&mut self) -> Option<State> {
        let server: Value = serde_json::from_str(&self.call("GET", "/gameserver", ())?).ok()?;
        Some(match server["status"]["state"].as_str() {
            Some("Allocated") => State::Allocated,
            Some("Reserved" | "Shutdown" | "Unhealthy" | "Error") => State::Withheld,
            _ => State::Free,
        })
    }

    fn call(
        &mut self,
        method: &str,
        path: &'static str,
        body: impl ureq::AsSendBody,
    ) -> Option<String> {
        let request = Request::builder()
            .method(method)
            .uri(format!("http://127.0.0.1:{}{path}", self.port))
            .header("Content-Type", "application/json");
        let answer = (|| self.agent.run(request.body(body)?)?.body_mut().read_to_string())();
        match &answer {
            Ok(_) if self.failing.remove(path) => info!(path, "the Agones sidecar answers"),
            Err(error) if self.failing.insert(path) => {
                warn!(path, "a call to the Agones sidecar failed, and will be repeated: {error}");
            }
            _ => {}
        }
        answer.ok()
    }
}
