//! The engine on a scripted clock, with clients that speak the wire protocol by hand.

mod batches;
mod game;
mod input;
mod output;
mod recovery;
mod rewind;
mod rig;
mod seats;
mod updates;
