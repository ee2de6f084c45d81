//! `cargo xtask new-phase NAME`: a crate with a small working phase and its test.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};

/// The template is compiled and tested where it lies, so it cannot fall behind the API.
#[cfg(test)]
#[path = "new_phase/template/lib.rs"]
mod template;
#[cfg(test)]
mod tests;

const NAME_LENGTH_MAX: usize = 32;

/// Rust's keywords and its own crates, none of which can name a crate in a path.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate \
    do dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
    override priv proc_macro pub ref return self static std struct super test trait true try type \
    typeof unsafe unsized use virtual where while yield";

#[derive(clap::Args)]
pub struct Arguments {
    /// The crate's name: lower-case words joined by hyphens, such as `day-night`
    name: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    print!("{}", create(crate::cargo::root(), &arguments.name)?);
    Ok(())
}

/// Writes the crate into the workspace at `root`, and says what to do next.
fn create(root: &Path, name: &str) -> Result<String> {
    check_name(root, name)?;
    let snake = name.replace('-', "_");
    let words = snake.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    let phase = words.collect::<String>() + "Phase";
    let renamed = |text: &str| text.replace("sample", &snake).replace("SamplePhase", &phase);
    let files = [
        ("Cargo.toml", manifest(name)),
        ("clippy.toml", include_str!("../../crates/world-core/clippy.toml").into()),
        ("src/lib.rs", renamed(include_str!("new_phase/template/lib.rs"))),
        ("src/tests.rs", renamed(include_str!("new_phase/template/tests.rs"))),
    ];

    let folder = root.join("crates").join(name);
    ensure!(!folder.exists(), "crates/{name} exists already");
    let written = fs::create_dir_all(folder.join("src")).and_then(|()| {
        files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
    });
    written.with_context(|| format!("cannot write {}", folder.display()))?;

    Ok(format!(
        "Created crates/{name}. Test it with `cargo test -p {name}`.\n\n\
         To use it, depend on it where your game is built:\n\n    \
         cargo add --package world-host --path crates/{name}\n\n\
         and add this line to the game, such as after `arena()` in crates/world-host/src/main.rs:\n\n    \
         .phase::<{snake}::{phase}>()\n"
    ))
}

fn check_name(root: &Path, name: &str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    ensure!(
        name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.split(['-', '_']).all(is_word)
            && name.len() <= NAME_LENGTH_MAX,
        "{name:?} is no name for a crate: use lower-case words joined by hyphens, such as \
         `day-night`, starting with a letter and at most {NAME_LENGTH_MAX} characters long"
    );
    let snake = name.replace('-', "_");
    ensure!(RESERVED.split(' ').all(|word| word != snake), "Rust reserves the name `{name}`");
    let lock = fs::read_to_string(root.join("Cargo.lock")).context("cannot read Cargo.lock")?;
    ensure!(
        !lock.replace('-', "_").contains(&format!("name = \"{snake}\"")),
        "the workspace already has or uses a crate named `{name}`"
    );
    Ok(())
}

fn manifest(name: &str) -> String {
    format!(
        r#"[package]
name = "{name}"
version.workspace = true
edition.workspace = true
rust-version.workspace = true
publish.workspace = true

[dependencies]
world-core.workspace = true

[dev-dependencies]
world-testkit.workspace = true

[lints]
workspace = true
"#
    )
}
