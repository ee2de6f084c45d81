//! Running Cargo from a task.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// Cargo, run from the top of the repository.
pub fn command() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    // `cargo run` sets these for xtask. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

/// Builds the package in `folder` for release, and gives the directory that holds its programs.
pub fn build_release(folder: &str) -> Result<PathBuf> {
    build(folder, &["--release", &format!("--manifest-path={folder}/Cargo.toml")])
}

/// Runs `cargo build` with `flags`, and gives the directory that holds the programs.
pub fn build(what: &str, flags: &[&str]) -> Result<PathBuf> {
    let output = command()
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(flags)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "{what} does not build");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .find_map(|line| Some(Path::new(line.ok()?["executable"].as_str()?).parent()?.into()))
        .with_context(|| format!("{what} has no program"))
}
