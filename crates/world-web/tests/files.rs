//! The embedded files are those in the folders.

use std::{collections::BTreeSet, fs, path::Path};

fn list(folder: &str, found: &mut BTreeSet<String>) {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            list(&path, found);
        } else if [".js", ".css", ".svg"].iter().any(|ending| path.ends_with(ending)) {
            found.insert(path);
        }
    }
}

#[test]
fn every_file_is_embedded() {
    let mut expected = BTreeSet::from(["index.html".into()]);
    list("client", &mut expected);
    list("page", &mut expected);
    let embedded: BTreeSet<_> = world_web::FILES.iter().map(|&(path, _)| path.into()).collect();
    assert_eq!(embedded, expected);
}
