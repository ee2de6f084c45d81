//! Serves the game, with `totals.sqlite` in the working directory.

use std::{path::Path, process::ExitCode};

use example_totals::{database, rules};
use world_host::Host;

fn main() -> ExitCode {
    Host::new(rules::game())
        .outside(|bridge| Ok(database::serve(Path::new("totals.sqlite"), &bridge)?))
        .main()
}
