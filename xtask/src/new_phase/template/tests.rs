use world_core::Setup;
use world_testkit::TestWorld;

use super::*;

#[test]
fn a_player_is_told_of_each_milestone() {
    let game = Game::new("test").phase::<SamplePhase>();
    let setup = Setup::default().with("sample", "milestone_seconds", 2);
    let mut world = TestWorld::with_setup(game, &setup);
    let ada = world.join("Ada");

    world.run(3 * 60);

    assert_eq!(*world.get::<Seconds>(ada), Seconds(3));
    assert_eq!(world.events_for::<Milestone>(ada), [Milestone { seconds: 2 }]);
    world.assert_deterministic();
}
