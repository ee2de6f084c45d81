//! The host from outside: the real binary, and the library over real sockets.

#[path = "../support/mod.rs"]
mod support;

mod bots;
mod clients;
mod command_line;
mod games;
mod http;
mod layers;
mod rust_client;
mod settings;
mod stopping;
mod time;
