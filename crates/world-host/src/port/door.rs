use subtle::ConstantTimeEq;
use world_engine::Admission;
use world_protocol::{CloseReason, Hello};

use crate::Error;

/// Judges a connection's first message.
pub(crate) struct Door {
    /// What the host's own bots give as their token. It never leaves the process's own sockets.
    bot_token: String,
}

impl Door {
    pub(crate) fn new() -> Result<Self, Error> {
        let secret = random().map_err(Error::cannot("get random bytes"))?;
        Ok(Self { bot_token: secret.map(|byte| format!("{byte:02x}")).concat() })
    }

    pub(crate) fn bot_token(&self) -> String {
        self.bot_token.clone()
    }

    /// The error is the reason for a refusal, and the words that go with it.
    pub(crate) fn admit(&self, payload: &[u8]) -> Result<Admission, (CloseReason, String)> {
        let hello =
            Hello::decode(payload).map_err(|error| (error.close_reason(), error.to_string()))?;
        let resume_token = random().map_err(|error| (CloseReason::HostFault, error.to_string()))?;
        if bool::from(hello.token.as_bytes().ct_eq(self.bot_token.as_bytes())) {
            return Ok(Admission::new(&hello, "", resume_token).own_bot());
        }
        Ok(Admission::new(&hello, "", resume_token))
    }
}

fn random() -> Result<[u8; 32], getrandom::Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map(|()| bytes)
}
