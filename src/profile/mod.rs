//! What ops mean, as JSON rules: roles, colours, labels, effects, patterns and costs.
//!
//! [`Profiles`] is a stack of rule files, the user's above the built-in ones. Applying it to a module
//! gives [`Meanings`], which answers for each op. In each list of rules the first that holds decides.
//! `docs/profiles.md` describes the format.

mod constants;
mod cost;
mod deferred;
mod detail;
mod effects;
mod expression;
mod format;
mod formula;
pub(crate) mod import;
mod indexing;
mod late;
mod lineage;
mod macros;
mod matching;
mod meanings;
mod notation;
mod patterns;
mod result_type;
mod roots;
mod scalars;
mod structure;
mod suggestions;
mod types;
mod validate;
mod wiring;

use std::sync::{Arc, LazyLock};

pub use cost::{Amount, Charge, Costing, Extent, LoopHeader, TypeSize};
pub use effects::Effect;
pub use format::{EffectKind, LineageRole, Part};
use format::{Matcher, ProfileFile};
pub use lineage::LineageRoles;
pub use meanings::{Meanings, Role};
pub use patterns::PatternMatch;
pub use structure::Parts;
pub(crate) use suggestions::nearest;
pub use validate::{Problem, schema};

use crate::ir::{Module, printable};

/// From the top of the stack down: `core` ends with rules for any dialect.
const BUILTIN: &[&str] = &[
    include_str!("../../profiles/stablehlo.json"),
    include_str!("../../profiles/linalg.json"),
    include_str!("../../profiles/frontends.json"),
    include_str!("../../profiles/iree.json"),
    include_str!("../../profiles/triton.json"),
    include_str!("../../profiles/caffe.json"),
    include_str!("../../profiles/llvm.json"),
    include_str!("../../profiles/spirv.json"),
    include_str!("../../profiles/halide.json"),
    include_str!("../../profiles/cranelift.json"),
    include_str!("../../profiles/core.json"),
];

/// Profiles that come with weir and apply only on request, by name.
const PRESETS: &[(&str, &str)] = &[
    ("phase-test", r#"{ "name": "phase-test", "phase": "TEST" }"#),
    ("phase-train", r#"{ "name": "phase-train", "phase": "TRAIN" }"#),
];

/// A stack of profiles. Cloning it is cheap.
#[derive(Clone)]
pub struct Profiles {
    /// The top comes first.
    layers: Vec<Arc<ProfileFile>>,
    files: Vec<String>,
}

/// All that is wrong with one profile.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    /// The name of the profile's file.
    pub file: String,
    /// Every problem, in the order of the file.
    pub problems: Vec<Problem>,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = |problem: &Problem| {
            printable(&format!("{}: {}: {}", self.file, problem.path, problem.message)).into_owned()
        };
        f.write_str(&self.problems.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// A list of rules that are matched against ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Section {
    Classify,
    Regions,
    Summarize,
    Categorize,
    Details,
    Types,
    Results,
    Effects,
    Views,
    Patterns,
    Costs,
    Structure,
    Lineage,
}

impl Section {
    /// The lists that give each op at most one rule as soon as it is read. Every pattern is tried instead, and
    /// costs, structure and lineage wait until they are asked for.
    const DECIDING: [Self; 9] = [
        Self::Classify,
        Self::Regions,
        Self::Summarize,
        Self::Categorize,
        Self::Details,
        Self::Types,
        Self::Results,
        Self::Effects,
        Self::Views,
    ];
}

/// One rule of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId {
    section: Section,
    layer: u32,
    index: u32,
}

impl Profiles {
    /// The profiles that are built into weir.
    pub fn builtin() -> Self {
        // A test validates these, so that no start-up has to.
        static PARSED: LazyLock<Profiles> = LazyLock::new(|| {
            let parse = |json| Arc::new(serde_json::from_str(json).expect("built-in profiles are valid"));
            Profiles { layers: BUILTIN.iter().copied().map(parse).collect(), files: Vec::new() }
        });
        PARSED.clone()
    }

    /// This stack with one more profile on top. `file_name` is for messages.
    pub fn with_json(&self, file_name: &str, json: &str) -> Result<Profiles, Error> {
        let categories = self.layers.iter().flat_map(|layer| layer.categories.keys().cloned()).collect();
        let top = validate::parse(json, categories)
            .map_err(|problems| Error { file: file_name.into(), problems })?;
        let layers = std::iter::once(Arc::new(top)).chain(self.layers.iter().cloned()).collect();
        Ok(Self { layers, files: [&self.files[..], &[file_name.to_owned()]].concat() })
    }

    /// The names of the files that the user's profiles came from.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The names of the profiles that come with weir and apply only on request.
    pub fn presets() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|&(name, _)| name)
    }

    /// This stack with one of the [`presets`](Self::presets) on top, if one has this name.
    pub fn with_preset(&self, name: &str) -> Option<Profiles> {
        let (_, json) = PRESETS.iter().find(|&&(preset, _)| preset == name)?;
        Some(self.with_json(name, json).expect("presets are valid"))
    }

    /// The names of the profiles, from the top of the stack down.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().map(|layer| layer.name.0.as_str())
    }

    /// Decides what each op of a module means.
    pub fn apply(&self, module: &Module) -> Meanings {
        Meanings::new(self.clone(), module)
    }

    /// Every rule that is matched against ops, from the top of the stack down within each list.
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        let sections = Section::DECIDING.into_iter().chain([Section::Patterns]);
        sections.flat_map(|section| self.matchers(section).map(|(id, _)| id))
    }

    /// Whether a rule comes with weir.
    pub fn is_builtin(&self, rule: RuleId) -> bool {
        rule.layer as usize + BUILTIN.len() >= self.layers.len()
    }

    /// A rule's profile and place in it, such as `builtin-core: classify[2]`.
    pub fn describe(&self, rule: RuleId) -> String {
        let section = format!("{:?}", rule.section).to_lowercase();
        format!("{}: {section}[{}]", self.layer(rule).name.0, rule.index)
    }

    fn layer(&self, rule: RuleId) -> &ProfileFile {
        &self.layers[rule.layer as usize]
    }

    /// The rule that `id` names, given the list of its section.
    fn rule<R>(&self, id: RuleId, list: impl Fn(&ProfileFile) -> &Vec<R>) -> &R {
        &list(self.layer(id))[id.index as usize]
    }

    fn matchers(&self, section: Section) -> impl Iterator<Item = (RuleId, &Matcher)> {
        self.layers.iter().zip(0..).flat_map(move |(file, layer)| {
            (0..).map_while(move |index| {
                Some((RuleId { section, layer, index }, file.matcher(section, index)?))
            })
        })
    }

    fn category_color(&self, name: &str) -> Option<[u8; 3]> {
        self.layers.iter().find_map(|layer| layer.categories.get(name)).map(|color| color.0)
    }
}

impl std::fmt::Debug for Profiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
