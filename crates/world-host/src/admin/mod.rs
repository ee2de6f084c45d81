//! The admin port, and the statistics behind it.

mod closes;
mod reporter;
mod status;

use std::net::SocketAddr;

pub(crate) use closes::Closes;
use nr_runtime::{Config, Request, Response, Runtime, StartError};
pub(crate) use reporter::Reporter;
use serde::Serialize;
pub use status::{Monitor, PhaseStatus, Status};

pub(crate) fn serve(address: SocketAddr, monitor: Monitor) -> Result<Runtime, StartError> {
    Runtime::serve_http(Config::new(address), move |request| respond(request, &monitor))
}

fn respond(request: &Request<'_>, monitor: &Monitor) -> Response {
    if !matches!(request.method(), "GET" | "HEAD") {
        return Response::text(405, "Only GET and HEAD.\n").with_header("Allow", "GET, HEAD");
    }
    match request.path() {
        "/status" => json(&monitor.status()),
        "/status/ticks" => json(&monitor.reading()),
        _ => Response::text(404, "No such path. Try /status.\n"),
    }
}

fn json(body: &impl Serialize) -> Response {
    let text = serde_json::to_string(body).expect("statistics are plain data") + "\n";
    Response::new(200, "application/json", text).with_header("Cache-Control", "no-store")
}
