//! The project's automation, run as `cargo xtask`.

fn main() {}
