//! A game that keeps its players' totals in SQLite, and loses none in a crash.
//!
//! ```sh
//! cargo run -p example-totals -- --data-dir run --bots 3
//! sqlite3 totals.sqlite 'SELECT account, coins FROM totals'
//! ```
//!
//! The [`rules`] never see the database. They send events to the outside and take input from it,
//! so a recording replays without it. The [`database`] thread does the rest.

pub mod database;
pub mod rules;
