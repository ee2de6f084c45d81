//! The command line that every host binary has.

mod flags;
mod serve;
mod signals;
mod tools;

use std::{
    ffi::OsString,
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::flags::Flags;
use crate::{Error, Host, logs::Logs};

/// Serves one game world over TCP and WebSocket.
///
/// Flags override the settings file, which overrides the defaults. Ctrl-C stops the host cleanly;
/// SIGTERM first lets the round end.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the settings in force, as TOML that loads again
    Config,
    #[command(flatten)]
    Tool(tools::Tool),
}

pub(crate) fn main(host: &Host, arguments: Vec<OsString>) -> ExitCode {
    let arguments = parse(host, arguments);
    let Ok(mut logs) = Logs::install().map_err(|error| complain(&mut io::stderr(), &error)) else {
        return ExitCode::FAILURE;
    };
    let outcome = run(host, arguments).map_err(|error| complain(&mut logs, &error));
    logs.finish();
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(host: &Host, Arguments { flags, command }: Arguments) -> Result<(), Error> {
    match command {
        None => serve::serve(host, &flags.settings()?),
        Some(Command::Tool(tool)) => tool.run(host, &flags.settings()?),
        Some(Command::Config) => {
            let settings = flags.settings()?;
            print(&settings.to_toml(&host.world(&settings)?))
        }
    }
}

/// Exits for `--help` and for a command line that makes no sense.
fn parse(host: &Host, arguments: Vec<OsString>) -> Arguments {
    let names = host.names();
    let help = format!("The game to serve: {} [default: {}]", names.join(", "), names[0]);
    let matches =
        Arguments::command().mut_arg("game", |flag| flag.help(help)).get_matches_from(arguments);
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Writes to standard output. A reader that has left wants no more, which is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::cannot("write to standard output")(cause))
        }
        _ => Ok(()),
    }
}

fn complain(to: &mut impl Write, error: &Error) {
    _ = to.write_all(format!("error: {error}\n").as_bytes());
}
