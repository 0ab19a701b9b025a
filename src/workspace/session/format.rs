//! The session file. These types are a promise: a file that any release has saved must always open.

use std::io::Write;

use anyhow::ensure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ir::{Module, Op};

/// What marks a file as a session.
pub const KIND: &str = "weir-session";
/// The version that this build writes, and the newest that it reads.
pub const VERSION: u32 = 1;

/// The JSON Schema of a session file.
pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Session).to_value())
}

/// An investigation in weir. It names its dumps, and holds none of their IR.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Session {
    /// Always `weir-session`.
    pub kind: String,
    /// The version of this format.
    pub version: u32,
    /// The files that the snapshots come from.
    pub inputs: Vec<Input>,
    /// The snapshot that was shown.
    #[serde(default)]
    pub shown: Option<Dump>,
    /// Ops that are followed through the snapshots.
    #[serde(default)]
    pub probes: Vec<Probe>,
    /// Corrections of the matcher. Of two for the same ops, the later holds.
    #[serde(default)]
    pub links: Vec<Link>,
    /// Free text.
    #[serde(default)]
    pub notes: String,
    /// Places to come back to.
    #[serde(default)]
    pub views: Vec<NamedView>,
    /// The file of the user's own numbers: absolute, or relative to the session file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// The snapshot that the lines and SSA names in that file are about; without it, whichever is shown first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_at: Option<Dump>,
    /// Entries of an imported Rill session that mean nothing to weir, as they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unresolved: Vec<serde_json::Value>,
}

impl Default for Session {
    fn default() -> Self {
        let (inputs, shown, probes, links, notes, views, data, data_at, unresolved) = Default::default();
        Self {
            kind: KIND.to_owned(),
            version: VERSION,
            inputs,
            shown,
            probes,
            links,
            notes,
            views,
            data,
            data_at,
            unresolved,
        }
    }
}

/// A file of IR, or a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Absolute, or relative to the session file.
    pub path: String,
    /// `xxh3:` and 16 hex digits, of the decompressed text; or Rill's `fnv1a64:` hash.
    pub hash: String,
}

/// A snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dump {
    /// Its file's position in `inputs`, from 0.
    pub input: usize,
    /// Its position among that file's dumps, from 0.
    pub dump: usize,
}

/// An op of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpRef {
    /// The line of the snapshot's text on which it starts, from 1.
    pub line: u32,
    /// Its name. If the op on that line has another, the reference is not followed.
    pub name: String,
}

/// Ops that are followed through the snapshots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// What the user calls it.
    pub name: String,
    /// Red, green and blue.
    pub color: [u8; 3],
    /// The snapshot in which it was set.
    pub at: Dump,
    /// The ops that it was set on.
    pub ops: Vec<OpRef>,
}

/// The user's word on whether one op became another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// The earlier op.
    pub before: (Dump, OpRef),
    /// The later op.
    pub after: (Dump, OpRef),
    /// Whether it did.
    pub linked: bool,
}

/// A place to come back to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedView {
    /// What the user calls it.
    pub name: String,
    /// The snapshot.
    pub at: Dump,
    /// The function; `null` for the top level.
    pub function: Option<OpRef>,
    /// Groups are off.
    pub flat: bool,
    /// Aux ops are shown.
    pub aux: bool,
    /// The open groups, each as its title and its first op.
    pub open: Vec<(String, OpRef)>,
    /// The selected ops.
    pub selection: Vec<OpRef>,
    /// The point of the drawing that is in the middle.
    pub center: [f64; 2],
    /// Points on the screen for each unit of the drawing.
    pub zoom: f64,
    /// The size of the view in points. In one of another size, the same part of the drawing is fitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<[i32; 2]>,
    /// The selected groups, named as in `open`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selected_groups: Vec<(String, OpRef)>,
    /// What the graph is coloured by: `arithmetic`, `traffic`, `intensity`, `sum:COLUMN` or `max:COLUMN`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heat: Option<String>,
    /// What stands under it in a talk, in place of its name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub caption: String,
}

impl OpRef {
    /// A reference to an op.
    pub fn to(module: &Module, op: Op) -> Self {
        Self { line: module.line(op), name: module.name(op).to_owned() }
    }

    /// The op, if it is still there.
    pub fn find(&self, module: &Module) -> Option<Op> {
        module.op_named_at(self.line, &self.name)
    }
}

impl Session {
    /// Reads the text of a session file.
    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        let version = serde_json::from_str::<serde_json::Value>(text)?["version"].as_u64().unwrap_or(0);
        ensure!(
            version <= VERSION.into(),
            "it has version {version}, which a newer weir wrote; expected at most {VERSION}"
        );
        Ok(serde_json::from_str(text)?)
    }

    /// Writes the text of a session file.
    pub(super) fn write(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        Ok(serde_json::to_writer_pretty(out, self)?)
    }

    /// The paths of all the files that it names.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.inputs.iter_mut().map(|input| &mut input.path).chain(&mut self.data)
    }

    /// A colour for one more probe.
    pub fn next_color(&self) -> [u8; 3] {
        const COLORS: [[u8; 3]; 5] = [
            [0xf0, 0x5f, 0xd8],
            [0x2f, 0xd0, 0xe0],
            [0xb0, 0x8c, 0xff],
            [0xa8, 0xd8, 0x40],
            [0xff, 0x8a, 0x65],
        ];
        COLORS[self.probes.len() % COLORS.len()]
    }
}
