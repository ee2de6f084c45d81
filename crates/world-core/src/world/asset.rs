use std::sync::Arc;

use sha2::{Digest, Sha256};

/// Immutable data that rules read, such as a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asset {
    /// What phases and settings call it.
    pub name: String,
    /// The SHA-256 of its bytes in lower-case hex: its name in recordings and to clients.
    pub hash: String,
    /// Its content.
    pub bytes: Arc<[u8]>,
}

impl Asset {
    /// Hashes `bytes`.
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let hash = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Self { name: name.into(), hash, bytes: bytes.into() }
    }
}
