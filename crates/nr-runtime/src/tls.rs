//! Loading a certificate.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use rustls::ServerConfig;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

/// A certificate chain with its key, ready to serve TLS 1.2 and 1.3.
#[derive(Clone)]
pub struct Tls(pub(crate) Arc<ServerConfig>);

/// Why a certificate could not be loaded. No variant holds any of a file's contents.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    /// A file is missing or unreadable.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The certificate file holds no certificate, or a damaged one.
    #[error("{} holds no whole PEM certificate (-----BEGIN CERTIFICATE-----)", .0.display())]
    NoCertificate(PathBuf),
    /// The key file holds no key, or a damaged or encrypted one.
    #[error("{} holds no whole, unencrypted PEM key (-----BEGIN PRIVATE KEY-----)", .0.display())]
    NoKey(PathBuf),
    /// The key is not the certificate's, or one of them is of a kind that cannot be used.
    #[error("the key {} does not work with the certificate {}: {cause}", key.display(), certificate.display())]
    Unusable {
        /// The certificate file.
        certificate: PathBuf,
        /// The key file.
        key: PathBuf,
        /// What is wrong with the pair.
        cause: rustls::Error,
    },
}

impl Tls {
    /// Loads a chain, the server's own certificate first, and its private key. They may be in
    /// one file.
    pub fn from_pem_files(certificate: &Path, key: &Path) -> Result<Self, TlsError> {
        let chain: Result<Vec<_>, pem::Error> =
            CertificateDer::pem_slice_iter(&read_text(certificate)?).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        let chain = chain.ok_or_else(|| TlsError::NoCertificate(certificate.into()))?;
        let secret = PrivateKeyDer::from_pem_slice(&read_text(key)?)
            .map_err(|_| TlsError::NoKey(key.into()))?;

        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is far lighter to build"
        )]
        let provider = rustls::crypto::ring::default_provider();
        ServerConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret))
            .map(|config| Self(Arc::new(config)))
            .map_err(|cause| TlsError::Unusable {
                certificate: certificate.into(),
                key: key.into(),
                cause,
            })
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Tls").finish_non_exhaustive()
    }
}

/// Reads a file without the byte order mark that some editors add.
fn read_text(path: &Path) -> Result<Vec<u8>, TlsError> {
    let bytes = fs::read(path).map_err(|cause| TlsError::Read { path: path.into(), cause })?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}
