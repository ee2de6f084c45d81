use std::{env, fs, path::Path};

use serde_json::Value;

/// Holds a JSON file of test vectors to what the Rust code gives now, so that a client in another
/// language can check its own movement step against it. The file is `{"about": …, "cases": […]}`.
///
/// # Panics
/// If the file is missing or stale. With `UPDATE_VECTORS` set in the environment, it is written
/// instead.
#[track_caller]
pub fn assert_vectors(path: impl AsRef<Path>, about: &str, cases: impl IntoIterator<Item = Value>) {
    let path = path.as_ref();
    let cases: Vec<String> = cases.into_iter().map(|case| case.to_string()).collect();
    let text =
        format!("{{\"about\":{},\n\"cases\":[\n{}\n]}}\n", Value::from(about), cases.join(",\n"));
    if env::var_os("UPDATE_VECTORS").is_some() {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::write(path, text)).expect("the vectors can be written");
    } else {
        // Comparing by line lets a checkout have either kind of line ending.
        let current = fs::read_to_string(path).is_ok_and(|file| file.lines().eq(text.lines()));
        assert!(current, "{} is stale: run this test with UPDATE_VECTORS=1", path.display());
    }
}
