use std::collections::BTreeMap;

use serde::Serialize;

/// Host settings by their dotted keys, with values as `--set` takes them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// These, with one more or one replaced.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.0.insert(key.into(), value.to_string());
        self
    }

    /// These, overridden by `changes`.
    pub fn with_all(mut self, changes: &[(String, String)]) -> Self {
        self.0.extend(changes.iter().cloned());
        self
    }

    /// A setting's value, if it is given and a whole number.
    pub fn number(&self, key: &str) -> Option<u64> {
        self.0.get(key)?.replace('_', "").parse().ok()
    }

    /// As a host's command line.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(key, value)| format!("--set={key}={value}"))
    }

    /// As a host's settings file.
    pub fn to_toml(&self) -> String {
        let line = |(key, text): (&String, &String)| {
            let value = text.parse().unwrap_or_else(|_| toml::Value::from(text.as_str()));
            format!("{key} = {value}\n")
        };
        self.0.iter().map(line).collect()
    }
}
