//! Locations from debug metadata, which comes after the code that refers to it.

use rustc_hash::FxHashMap;

use super::syntax::name;
use crate::formats::emitter::Emitter;
use crate::formats::scanner::Scanner;
use crate::ir::{Builder, Loc, LocationData};

/// How many nested scopes are searched for the function that they are in.
const MAX_SCOPE_DEPTH: usize = 64;

/// What matters of a location, a scope or a file.
#[derive(Clone, Copy, Default)]
struct Node<'t> {
    /// The name of a function or a file.
    name: &'t str,
    line: u32,
    column: u32,
    scope: Option<u32>,
    file: Option<u32>,
    inlined_at: Option<u32>,
}

#[derive(Default)]
pub(super) struct DebugInfo<'t> {
    nodes: FxHashMap<u32, Node<'t>>,
    locations: FxHashMap<u32, Loc>,
    /// The locations that are still to be filled in.
    pending: Vec<(u32, Loc)>,
}

fn number(node: &str) -> Option<u32> {
    node.strip_prefix('!')?.parse().ok()
}

impl<'t> DebugInfo<'t> {
    /// Reads the definition of `node_name`, from after `=` and `distinct`.
    pub fn define(&mut self, node_name: &str, mut at: Scanner<'t>) {
        let Some(id) = number(node_name) else { return };
        if !matches!(
            name(&mut at),
            "!DILocation" | "!DISubprogram" | "!DILexicalBlock" | "!DILexicalBlockFile" | "!DIFile"
        ) {
            return;
        }
        let mut node = Node::default();
        while at.eat(b'(') || at.eat(b',') {
            let key = at.word();
            at.eat(b':');
            let value = if at.peek() == b'!' { name(&mut at) } else { at.token() };
            match key {
                "name" | "filename" => node.name = value.trim_matches('"'),
                "line" => node.line = value.parse().unwrap_or(0),
                "column" => node.column = value.parse().unwrap_or(0),
                "scope" => node.scope = number(value),
                "file" => node.file = number(value),
                "inlinedAt" => node.inlined_at = number(value),
                _ => {}
            }
        }
        self.nodes.insert(id, node);
    }

    /// The location that a node such as `!12` will stand for.
    pub fn location(&mut self, node: &str, builder: &mut Builder) -> Option<Loc> {
        Some(self.location_of(number(node)?, builder))
    }

    fn location_of(&mut self, id: u32, builder: &mut Builder) -> Loc {
        *self.locations.entry(id).or_insert_with(|| {
            let loc = builder.add_location(LocationData::Unknown);
            self.pending.push((id, loc));
            loc
        })
    }

    /// Fills in the locations. Those whose nodes the text lacks, as a function's dump does, stay unknown.
    pub fn resolve(&mut self, out: &mut Emitter<'t>) {
        while let Some((id, loc)) = self.pending.pop() {
            let Some(&node) = self.nodes.get(&id) else { continue };
            let outward = std::iter::successors(Some(&node), |inner| self.nodes.get(&inner.scope?));
            let mut scopes = outward.take(MAX_SCOPE_DEPTH);
            let file =
                scopes.clone().find_map(|scope| self.nodes.get(&scope.file?)).map_or("", |file| file.name);
            let mut location = LocationData::File(out.span(file), node.line, node.column);
            if let Some(caller) = node.inlined_at {
                // A slash, as in `operator/`, would make a group of what comes before it.
                let function =
                    scopes.find(|scope| !scope.name.is_empty()).filter(|scope| !scope.name.contains('/'));
                if let Some(function) = function {
                    location =
                        LocationData::Name(out.span(function.name), Some(out.builder.add_location(location)));
                }
                let callee = out.builder.add_location(location);
                location = LocationData::CallSite(callee, self.location_of(caller, &mut out.builder));
            }
            out.builder.set_location(loc, location);
        }
    }
}
