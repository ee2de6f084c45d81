use std::{
    fmt,
    io::{self, Read, Write},
    net::{SocketAddr, ToSocketAddrs},
    str::FromStr,
};

use super::Stream;
use crate::Error;

/// Where a host is and how to reach it. Parsing one looks its name up, once.
///
/// | Form | Transport |
/// |---|---|
/// | `HOST:PORT`, `tcp://HOST:PORT` | native frames on TCP |
/// | `ws://HOST:PORT`, `http://HOST:PORT` | WebSocket |
/// | `tls://HOST:PORT` | native frames on TLS |
/// | `wss://HOST:PORT`, `https://HOST:PORT` | WebSocket on TLS |
///
/// A WebSocket's port may be left out, and a path may follow it. TLS needs the feature `tls`, and
/// trusts the system's certificates.
#[derive(Clone)]
pub struct Endpoint {
    scheme: &'static str,
    /// The host and the port.
    pub(super) authority: String,
    /// What comes before `/ws` and `/assets`, for a host behind a proxy.
    pub(super) prefix: String,
    /// Never empty.
    pub(super) addresses: Vec<SocketAddr>,
    #[cfg(feature = "tls")]
    pub(super) tls: Option<super::tls::Tls>,
}

impl Endpoint {
    pub(super) fn is_websocket(&self) -> bool {
        self.scheme.starts_with("ws")
    }

    /// Puts TLS on `socket` if this endpoint has it.
    pub(super) fn secure<S>(&self, socket: S) -> io::Result<Box<dyn Stream<S>>>
    where
        S: Read + Write + Send + 'static,
    {
        #[cfg(feature = "tls")]
        if let Some(tls) = &self.tls {
            return Ok(Box::new(tls.wrap(socket)?));
        }
        Ok(Box::new(socket))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("tcp", text.trim()));
        let (scheme, usual_port) = match scheme.to_ascii_lowercase().as_str() {
            "tcp" => ("tcp", None),
            "tls" => ("tls", None),
            "ws" | "http" => ("ws", Some(80)),
            "wss" | "https" => ("wss", Some(443)),
            other => return Err(format!("`{other}` is none of tcp, tls, ws and wss")),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| format!("`{port}` is no port"))?),
            None => (authority, usual_port.ok_or("it names no port")?),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']');
        let is_secure = matches!(scheme, "tls" | "wss");
        if is_secure && cfg!(not(feature = "tls")) {
            return Err("this client was built without its feature `tls`".into());
        }
        let found = (host, port).to_socket_addrs().map_err(|cause| cause.to_string())?;
        let addresses: Vec<_> = found.collect();
        if addresses.is_empty() {
            return Err(format!("`{host}` has no address"));
        }
        Ok(Self {
            scheme,
            authority: authority.into(),
            prefix: path.trim_end_matches('/').trim_end_matches("/ws").into(),
            addresses,
            #[cfg(feature = "tls")]
            tls: is_secure.then(|| super::tls::Tls::new(host)).transpose()?,
        })
    }
}

impl FromStr for Endpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).map_err(|cause| Error::Endpoint { endpoint: text.into(), cause })
    }
}

/// Native frames on TCP.
impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Self {
        Self {
            scheme: "tcp",
            authority: address.to_string(),
            prefix: String::new(),
            addresses: vec![address],
            #[cfg(feature = "tls")]
            tls: None,
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority, self.prefix)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
