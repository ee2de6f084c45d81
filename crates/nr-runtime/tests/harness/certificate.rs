//! A fresh self-signed certificate for `localhost`, in PEM files.

use std::fs;
use std::path::PathBuf;

use rustls::pki_types::CertificateDer;
use tempfile::TempDir;

pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub chain_path: PathBuf,
    pub key_path: PathBuf,
    _folder: TempDir,
}

impl Certificate {
    pub fn generate() -> Self {
        let issued = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let [chain_path, key_path] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
        fs::write(&chain_path, issued.cert.pem()).unwrap();
        fs::write(&key_path, issued.signing_key.serialize_pem()).unwrap();
        Self { der: issued.cert.der().clone(), chain_path, key_path, _folder: folder }
    }
}
