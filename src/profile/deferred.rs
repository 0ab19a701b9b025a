//! A list of rules that is parsed on first use.

use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// A list that stays JSON until it is used, as reading it would take a tenth of a small file's time.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(super) struct Deferred<R> {
    json: Option<Box<RawValue>>,
    #[serde(skip)]
    rules: OnceLock<Vec<R>>,
}

impl<R> Default for Deferred<R> {
    fn default() -> Self {
        Self { json: None, rules: OnceLock::new() }
    }
}

impl<R: DeserializeOwned> std::ops::Deref for Deferred<R> {
    type Target = Vec<R>;

    fn deref(&self) -> &Vec<R> {
        let parse = |json: &RawValue| {
            serde_json::from_str(json.get()).expect("profiles are checked against the schema")
        };
        self.rules.get_or_init(|| self.json.as_deref().map_or(Vec::new(), parse))
    }
}
