//! Joins that the game takes its time over.

use world_client::{CloseReason, Ending, Options};
use world_core::prelude::*;
use world_engine::Config;
use world_sim::Link;

use crate::{seconds, sim};

/// Never answers a join.
struct ShutDoor;

impl Phase for ShutDoor {
    const NAME: &str = "shut_door";
    type Output = ();

    fn declare(d: &mut Declare) -> Self {
        d.decides_joins();
        Self
    }

    fn compute(&self, _: &Tick, _: &View, (): &mut ()) -> Outcome {
        Ok(())
    }

    fn commit(&self, (): &(), _: &mut Commit) -> Outcome {
        Ok(())
    }
}

#[test]
fn a_client_waits_for_a_deferred_join_as_long_as_the_host_does() {
    let config = Config { join_timeout: seconds(90), ..Config::default() };
    let mut sim = sim(world_phases::walk().phase::<ShutDoor>(), Default::default(), config);
    let ada = sim.join(Options::player("Ada"), Link::round_trip_ms(50));
    sim.run_for(seconds(89));
    assert_eq!((sim[ada].client.is_joined(), sim[ada].client.stats().disconnects), (false, 0));
    sim.run_for(seconds(2));
    assert_eq!(sim[ada].client.ending().and_then(Ending::reason), Some(CloseReason::Refused));
}
