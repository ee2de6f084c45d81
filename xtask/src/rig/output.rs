//! Progress on standard error, tables on standard output, and report files.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// A bar that counts to `length`. Without a terminal, its message is printed once instead.
pub fn progress(message: String, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {elapsed}")
        .expect("the template is valid");
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        eprintln!("{message}");
    }
    bar.with_message(message)
}

/// Rows as aligned text: the first column to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match column {
            0 => format!("{cell:<0$}", width(0)),
            _ => format!("   {cell:>0$}", width(column)),
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// A figure with this many decimals, or a dash if it is not known.
pub fn figure(value: impl Into<Option<f64>>, decimals: usize) -> String {
    value.into().map_or("-".into(), |value| format!("{value:.decimals$}"))
}

/// Writes a file, making its directory if need be.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a report as JSON, if a file was named.
pub fn write_json(path: Option<&Path>, report: &impl Serialize) -> Result<()> {
    path.map_or(Ok(()), |path| write(path, &(serde_json::to_string_pretty(report)? + "\n")))
}

/// Ends a task: successfully only if nothing failed.
pub fn conclude(failures: &[String]) -> Result<()> {
    if !failures.is_empty() {
        bail!("the test failed:\n  - {}", failures.join("\n  - "));
    }
    println!("Passed.");
    Ok(())
}
