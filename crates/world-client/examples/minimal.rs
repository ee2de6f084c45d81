//! Joins a host of the game `walk`, walks one unit toward the middle, and leaves:
//! `cargo run -p world-client --example minimal -- 127.0.0.1:7777`.

use std::time::Duration;

use world_client::{Connection, Error, Options};
use world_core::{Data, Fx, Vec2};

/// Bound by name to the game's held input `stick`.
#[derive(Data, Clone, Default)]
struct Stick(Vec2);

/// Returns where the walk began and ended.
pub fn walk(address: &str) -> Result<(Vec2, Vec2), Error> {
    let mut connection = Connection::open(address.parse()?, Options::player("Ada"))?;
    let mut start = None;
    loop {
        connection.update(Duration::from_millis(16))?;
        let client = connection.client_mut();
        while let Some(notice) = client.poll_notice() {
            println!("{notice:?}");
        }
        let Some(own) = client.avatar().and_then(|avatar| client.transform(avatar)) else {
            continue;
        };
        let start = *start.get_or_insert(own.position);
        if !own.position.within(start, Fx::ONE) {
            connection.leave();
            return Ok((start, own.position));
        }
        client.hold(&Stick(-start.with_length(Fx::ONE)))?;
    }
}

fn main() -> Result<(), String> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into());
    let (from, to) = walk(&address).map_err(|error| error.to_string())?;
    println!("walked from {from:?} to {to:?}");
    Ok(())
}
