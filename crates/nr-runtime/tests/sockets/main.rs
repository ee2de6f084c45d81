//! The runtime on real loopback sockets.

mod harness;
mod http;
mod lifecycle;
