//! Just enough HTTP/1.1 to serve a page and open a WebSocket: one request a connection, and no
//! request bodies.

mod origin;
mod request;
mod response;
mod upgrade;

pub(crate) use self::origin::OriginPolicy;
pub use self::request::{HEAD_BYTES_MAX, Request};
pub use self::response::Response;
pub(crate) use self::upgrade::{WEBSOCKET_PATH, upgrade};
