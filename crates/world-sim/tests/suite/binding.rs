//! A client built for an older game, or for another.

use world_client::{Error, Notice, Options, RandomBot};
use world_core::{Data, Fx, PlayerId, fx};
use world_engine::Config;
use world_sim::Link;

use crate::{enter, events, ms, plain, seconds, tally, true_position};

#[test]
fn types_that_lack_the_games_newer_fields_still_work() {
    #[derive(Data, Clone, Default)]
    struct Stick {
        y: Fx,
    }
    #[derive(Data, Clone, Default)]
    struct Add {
        amount: u8,
    }
    #[derive(Data, Clone, Debug, Default, PartialEq)]
    struct Added {
        total: u32,
        player: PlayerId,
    }
    let mut sim = plain(Config::default());
    let ada = enter(&mut sim, Options::player("Ada"), Link::default());
    let start = true_position(&sim, ada);
    sim[ada].client.hold(&Stick { y: fx!(1) }).unwrap();
    sim[ada].client.command(&Add { amount: 7 }).unwrap();
    let sequence = sim[ada].client.command(&Add { amount: 0 }).unwrap();
    sim.run_for(ms(500));

    let moved = true_position(&sim, ada) - start;
    assert!(moved.x == Fx::ZERO && moved.y > fx!(2));
    assert_eq!(
        events::<Added>(&sim[ada]),
        [Added { total: 7, player: sim[ada].client.player().unwrap() }]
    );
    let refusal = Notice::CommandRefused { sequence, reason: "nothing to add".into() };
    assert_eq!(sim[ada].notices.last(), Some(&refusal));
}

#[test]
fn what_cannot_work_is_refused_in_words() {
    #[derive(Data, Clone, Default)]
    struct Jump;
    #[derive(Data, Clone, Default)]
    struct Stick {
        x: bool,
    }
    #[derive(Data, Clone, Default)]
    struct Add {
        times: u32,
    }
    #[derive(Data, Clone, Debug, Default)]
    struct Total(String);

    let mut sim = plain(Config::default());
    let ada = enter(&mut sim, Options::player("Ada"), Link::default());
    let client = &mut sim[ada].client;
    let record = client.record().unwrap();
    let refusals = [
        client.hold(&Jump).unwrap_err(),
        client.command(&Jump).unwrap_err(),
        client.hold(&Stick::default()).unwrap_err(),
        client.command(&Add::default()).unwrap_err(),
        client.get::<Total>(record).unwrap_err(),
    ];
    assert_eq!(
        refusals.map(|refusal| refusal.to_string()),
        [
            "the game `walk` has no held input called `jump`",
            "the game `walk` has no command called `jump`",
            "`stick` does not fit the game's: `stick.x` cannot become fixed",
            "`add` does not fit the game's: it has no field `times`",
            "the host's game does not fit this client: `total` cannot become text",
        ]
    );
    sim.run_for(seconds(1));
    assert_eq!(sim[ada].client.stats().disconnects, 0);
}

#[test]
fn a_spectator_follows_what_a_bot_with_no_types_does() {
    let mut sim = plain(Config::default());
    let spectator = sim.join(Options::spectator(), Link::round_trip_ms(50));
    let bot = enter(&mut sim, Options::bot("Bot"), Link::default());
    sim[bot].bot = Some(Box::new(RandomBot::default()));
    let start = true_position(&sim, bot);
    sim.run_for(seconds(20));

    assert_ne!(true_position(&sim, bot), start);
    assert!(!events::<tally::Added>(&sim[spectator]).is_empty());
    assert!(sim[spectator].client.stats().snapshots > 390, "its acknowledgements keep them coming");
    assert!(matches!(sim[spectator].client.command(&tally::Add::default()), Err(Error::Spectator)));
}
