//! The `world-host` binary: the built-in games, registered as any user's would be.

use std::process::ExitCode;

use world_host::Host;

fn main() -> ExitCode {
    Host::new(world_phases::arena()).game(world_phases::walk()).game(world_combat::combat()).main()
}
