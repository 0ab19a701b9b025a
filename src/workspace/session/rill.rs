//! Reads the session files of Rill, another viewer. They are never written.

use std::path::Path;

use anyhow::ensure;
use serde::Deserialize;
use serde_json::{Value, json};

use super::format::{self, Dump, Input, Link, OpRef, Probe};
use super::store::SessionStore;
use crate::input::{self, FileSystem};
use crate::ir::{Module, Op};
use crate::workspace::timeline::Timeline;

pub const KIND: &str = "rill-session";
pub const HASH: &str = "fnv1a64:";

#[derive(Deserialize)]
pub struct Session {
    version: String,
    snapshots: Vec<Snapshot>,
    #[serde(default)]
    notes: String,
    #[serde(default)]
    probes: Vec<Value>,
    #[serde(default)]
    overrides: Vec<Value>,
    #[serde(default)]
    views: Vec<Value>,
}

#[derive(Deserialize)]
struct Snapshot {
    file: String,
    hash: String,
}

/// Despite its tag, this is two 32-bit FNV-1a hashes of the text's UTF-16 code units.
pub fn hash_file(file_system: &dyn FileSystem, path: &Path) -> Option<String> {
    let text = input::read_from(file_system, path).ok()?.text;
    let [first, second] = [0x811c_9dc5_u32, 0xcbf2_9ce4].map(|seed| {
        text.encode_utf16().fold(seed, |state, unit| (state ^ u32::from(unit)).wrapping_mul(0x0100_0193))
    });
    Some(format!("{HASH}{first:08x}{second:08x}"))
}

/// The op of a key: `@scope::l:name|location|ordinal`, or `@scope::s:symbol|ordinal`.
fn find(module: &Module, key: &str) -> Option<Op> {
    let (rest, ordinal) = key.rsplit_once('|')?;
    let located = rest.split_once("::l:").and_then(|(scope, rest)| Some((scope, rest.split_once('|')?)));
    let is_it = |&op: &Op| {
        let in_scope = |scope: &str| {
            let symbol = module.ancestors(op).find_map(|op| module.symbol(op));
            symbol.unwrap_or("") == scope.trim_start_matches('@')
        };
        match (located, rest.split_once("::s:")) {
            (Some((scope, (name, place))), _) => {
                let is_named = module.name(op) == name
                    || module.name(op).split_once('.').is_some_and(|(_, short)| short == name);
                let first_leaf = || module.loc_leaves(module.loc(op)?).first().map(ToString::to_string);
                is_named && first_leaf().as_deref() == Some(place) && in_scope(scope)
            }
            (_, Some((scope, symbol))) => {
                module.symbol(op) == Some(symbol.trim_start_matches('@')) && in_scope(scope)
            }
            _ => false,
        }
    };
    module.ops().filter(is_it).nth(ordinal.parse().ok()?)
}

impl Session {
    pub fn read(json: Value) -> anyhow::Result<Self> {
        let session: Self = serde_json::from_value(json)?;
        ensure!(
            session.version.starts_with("1."),
            "it is a Rill session of version {}, and weir reads only version 1",
            session.version
        );
        Ok(session)
    }

    /// All that can be taken over before the dumps are read.
    pub fn outline(&self) -> format::Session {
        let inputs = self
            .snapshots
            .iter()
            .map(|snapshot| Input { path: snapshot.file.clone(), hash: snapshot.hash.clone() });
        format::Session { inputs: inputs.collect(), notes: self.notes.clone(), ..Default::default() }
    }

    /// Takes over the probes and links whose keys name ops. The others are kept as they are.
    pub fn resolve(self, timeline: &Timeline, store: &mut SessionStore, warnings: &mut Vec<String>) {
        // The ops of some keys, and whether every key has one.
        let ops = |store: &SessionStore, index: &Value, keys: &Value| {
            let at = Dump { input: index.as_u64().unwrap_or(u64::MAX) as usize, dump: 0 };
            let document = store.find_step(at).and_then(|step| timeline.document(step).ok());
            let keys = keys.as_array().map_or(&[][..], Vec::as_slice);
            let op = |key: &Value| {
                document.as_ref().and_then(|d| Some(OpRef::to(&d.module, find(&d.module, key.as_str()?)?)))
            };
            let ops: Vec<OpRef> = keys.iter().filter_map(op).collect();
            (at, ops.len() == keys.len(), ops)
        };
        for probe in self.probes {
            let (at, is_whole, ops) = ops(store, &probe["originIndex"], &probe["keys"]);
            let name = probe["name"].as_str().or(probe["id"].as_str()).unwrap_or("probe").to_owned();
            let rgb =
                probe["color"].as_str().and_then(|color| u32::from_str_radix(color.get(1..7)?, 16).ok());
            let color = rgb
                .map_or(store.session.next_color(), |rgb| [(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8]);
            if let Some(notes) = probe["notes"].as_str() {
                store.session.notes += &format!("\n\n{name}: {notes}");
            }
            store.session.probes.extend((!ops.is_empty()).then_some(Probe { name, color, at, ops }));
            store.session.unresolved.extend((!is_whole).then(|| json!({ "probe": probe })));
        }
        for entry in self.overrides {
            let [(before, knows_from, from), (after, knows_to, to)] =
                [(0, "from"), (1, "to")].map(|(side, keys)| ops(store, &entry["pair"][side], &entry[keys]));
            let link = |(from, to): (&OpRef, &OpRef)| Link {
                before: (before, from.clone()),
                after: (after, to.clone()),
                linked: entry["action"] == "link",
            };
            store
                .session
                .links
                .extend(from.iter().flat_map(|from| to.iter().map(move |to| (from, to))).map(link));
            let is_whole = knows_from && knows_to && !from.is_empty() && !to.is_empty();
            store.session.unresolved.extend((!is_whole).then(|| json!({ "override": entry })));
        }
        if !store.session.unresolved.is_empty() {
            warnings.push(format!(
                "{} of Rill's probes and links name ops that could not be found. They are kept.",
                store.session.unresolved.len()
            ));
        }
        store.session.unresolved.extend(self.views.into_iter().map(|view| json!({ "view": view })));
    }
}
