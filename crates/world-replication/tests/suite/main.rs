//! A replicator and real mirrors, held to a plain model of who should see what.

mod budget;
mod calm;
mod churn;
mod cost;
mod game;
mod model;
mod stage;
mod vectors;
mod visibility;
