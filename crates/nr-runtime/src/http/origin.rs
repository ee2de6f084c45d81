use super::Request;

/// Decides which pages may open a WebSocket. Browsers let any page try, from inside the
/// player's own network.
pub(crate) struct OriginPolicy<'a> {
    pub(crate) listed: &'a [String],
    /// Whether `Host` may be any name. On plain loopback it may not: a foreign site that points
    /// its name at 127.0.0.1 sends a matching `Origin` and `Host` too.
    pub(crate) trusts_host_names: bool,
}

impl OriginPolicy<'_> {
    pub(crate) fn allows(&self, request: &Request<'_>) -> bool {
        // Only browsers send an origin, and other clients could send any they liked.
        let Some(origin) = request.header_bytes("origin") else { return true };
        let origin = String::from_utf8_lossy(origin);
        self.lists(&origin) || self.is_own(&origin, request)
    }

    fn lists(&self, origin: &str) -> bool {
        self.listed.iter().any(|listed| listed == "*" || normal(listed) == normal(origin))
    }

    fn is_own(&self, origin: &str, request: &Request<'_>) -> bool {
        let Some(host) = request.header("host") else { return false };
        let origin = normal(origin);
        ["http", "https"].iter().any(|scheme| normal(&format!("{scheme}://{host}")) == origin)
            && (self.trusts_host_names || request.host_is_literal())
    }
}

/// An origin as browsers write it: lower case, with no final slash or default port.
fn normal(origin: &str) -> String {
    let origin = origin.trim().trim_end_matches('/').to_ascii_lowercase();
    let default_port = if origin.starts_with("https:") { ":443" } else { ":80" };
    origin.strip_suffix(default_port).unwrap_or(&origin).to_owned()
}
