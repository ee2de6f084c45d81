//! `.dockerignore` lets in all that the image's build reads.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().canonicalize().unwrap()
}

/// The last rule that matches decides. This knows only the forms of rule that the file uses.
fn is_admitted(path: &Path) -> bool {
    let rules = fs::read_to_string(root().join(".dockerignore")).unwrap();
    let matches = |rule: &&str| match rule.trim_start_matches('!') {
        "*" => true,
        rule => match rule.strip_prefix("**/") {
            Some(name) => path.iter().any(|part| part == name),
            None => !rule.is_empty() && path.starts_with(rule),
        },
    };
    rules.lines().rfind(matches).is_none_or(|rule| rule.starts_with('!'))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The files that the sources under `path` embed by a literal name.
fn embedded(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(path).flat_map(|entry| embedded(&entry)).collect();
    }
    if !path.to_str().is_some_and(|name| name.ends_with(".rs") && !name.ends_with("tests.rs")) {
        return Vec::new();
    }
    let source = fs::read_to_string(path).unwrap();
    let names = ["include_str!(\"", "include_bytes!(\""]
        .into_iter()
        .flat_map(|opening| source.split(opening).skip(1))
        .filter_map(|rest| rest.split('"').next());
    // What does not exist is an example in a comment: the compiler would refuse it in code.
    names.filter_map(|name| path.with_file_name(name).canonicalize().ok()).collect()
}

/// Cargo loads every member's manifest, whichever package it builds.
#[test]
fn every_workspace_member_is_admitted() {
    let manifest: toml::Table =
        fs::read_to_string(root().join("Cargo.toml")).unwrap().parse().unwrap();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        assert!(is_admitted(Path::new(member.as_str().unwrap())), "{member}");
    }
    assert!(is_admitted(Path::new("Cargo.toml")) && is_admitted(Path::new("Cargo.lock")));
    assert!(!is_admitted(Path::new("secret.pem")) && !is_admitted(Path::new("xtask/fuzz/target")));
}

#[test]
fn every_embedded_file_is_admitted() {
    let sources = entries(&root().join("crates")).map(|member| member.join("src"));
    let files = Vec::from_iter(sources.flat_map(|folder| embedded(&folder)));
    assert!(!files.is_empty());
    for file in files {
        assert!(is_admitted(file.strip_prefix(root()).unwrap()), "{}", file.display());
    }
}
