//! Some ops as a function whose arguments are the values that enter them.
//!
//! weir has no dialect's printer, so the ops keep the text that they have. Only names are changed, and only
//! where ops from different regions would clash.

use std::fmt::Write;

use anyhow::{Context, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::closure::{Closure, Definitions};
use super::module_attributes::list_required_attributes;
use super::selection::{Selection, complete_selection};
use super::undecoded::{ensure_op_decoded, ensure_ops_decoded};
use super::value_types::ValueTypes;
use super::{MODULE, list_nested_operands, name_in_text};
use crate::analysis::{Document, Function};
use crate::ir::{Definition, EntityRef, Module, Op, Value, printable};

const NOT_MLIR: &str = "only MLIR can be extracted as a function; export the selection as .txt instead";

/// A module with the `selected` ops in one function, and all that they refer to.
///
/// Producers for which `is_hidden` holds are included, since a view draws edges through those, and so are producers
/// whose text does not give the type of an argument. An op that may require its parent is copied with that parent,
/// and a comment says so. Ops from several blocks follow each other in one, without their terminators.
pub fn extract(
    document: &Document,
    function: Function,
    selected: &[Op],
    is_hidden: impl Fn(Op) -> bool,
) -> anyhow::Result<String> {
    let module = &*document.module;
    let mut value_types = ValueTypes::new(document);
    let Selection { ops, required_ancestors } =
        complete_selection(document, function, selected, &is_hidden, &mut value_types)?;
    ensure_ops_decoded(module, &ops)?;
    let first = ops[0];
    let border = Border::new(module, &ops);
    let mut names = Names::new(module, &ops);
    let mut closure = Closure::new(document, function.op().unwrap_or(first));

    let mut parameters = Vec::new();
    for &value in &border.entering {
        let ty = value_types.resolve_type(value);
        ensure!(
            !ty.is_empty(),
            "the text does not give the type of {}; select the op that holds it, or print with --mlir-print-op-generic",
            module.value_name(value)
        );
        let name = names.fresh(&module.value_name(value));
        parameters.push(format!("{name}: {}", closure.take(&ty, first)));
        names.of_parameter.insert(value, name);
    }

    let (mut body, mut results, mut types) = (String::new(), Vec::new(), Vec::new());
    for &op in &ops {
        let (text, name) = (module.slice(module.span(op)), name_in_text(module, op));
        let name = name.context(NOT_MLIR)?;
        if required_ancestors.contains(&op) {
            let name = printable(module.name(op));
            _ = writeln!(
                body,
                "    // `{name}` is included because a selected op may require it as an ancestor."
            );
        }
        let renames = names.enter(op, &border);
        // The dialect that a function lets its ops leave out may not be that of the new one.
        let spelt = if module.is_generic(op) { &text[name.clone()] } else { module.name(op) };
        body.push_str("    ");
        closure.copy(&text[..name.start], op, &renames, &mut body);
        body.push_str(spelt);
        closure.copy(&text[name.end..], op, &renames, &mut body);
        body.push('\n');
        for value in module.results(op).filter(|&value| border.leaves(value, is_hidden(op))) {
            let (name, ty) = (names.of_result(value), value_types.resolve_type(value));
            if !name.is_empty() && !ty.is_empty() {
                results.push(name);
                types.push(closure.take(&ty, op));
            }
        }
    }

    let [parameters, results, types] = [parameters, results, types].map(|list| list.join(", "));
    let name = closure.unused_symbol("selection");
    let colon = if results.is_empty() { "" } else { " : " };
    let function_text = format!(
        "  func.func @{name}({parameters}) -> ({types}) {{\n{body}    func.return {results}{colon}{types}\n  }}\n"
    );

    closure.copy_definitions()?;
    let mut attributes = String::new();
    if let Some(module_op) = module.ancestors(first).find(|&op| module.name(op) == MODULE) {
        let texts: Vec<&str> = closure.list_definitions().chain([&*function_text]).collect();
        let required = list_required_attributes(module, module_op, &texts).join(", ");
        if !required.is_empty() {
            ensure_op_decoded(module, module_op)?;
            attributes = format!("attributes {{{}}} ", closure.take(&required, module_op));
        }
    }
    let Definitions { symbols, aliases, resources } = closure.finish()?;
    Ok(format!("{aliases}module {attributes}{{\n{symbols}{function_text}}}\n{resources}"))
}

/// What crosses the border round some ops.
struct Border<'m> {
    module: &'m Module,
    /// For each op of the module, the chosen op that is or holds it.
    holders: Vec<Option<Op>>,
    /// In the order of their first uses.
    entering: Vec<Value>,
}

impl<'m> Border<'m> {
    fn new(module: &'m Module, ops: &[Op]) -> Self {
        let mut border = Self { module, holders: vec![None; module.op_count()], entering: Vec::new() };
        for &op in ops {
            border.holders[op.index()..][..=module.descendants(op).len()].fill(Some(op));
        }
        let mut seen = FxHashSet::default();
        let entering =
            ops.iter().flat_map(|&op| list_nested_operands(module, op).map(move |value| (value, op)));
        let entering = entering.filter(|&(value, op)| border.enters(value, op) && seen.insert(value));
        border.entering = entering.map(|(value, _)| value).collect();
        border
    }

    /// Whether a chosen op has a value from outside. What is defined only further down counts as that.
    fn enters(&self, value: Value, user: Op) -> bool {
        match self.module.definition(value) {
            Definition::Result { op, .. } => {
                op == user || self.holders[op.index()].is_none_or(|own| own > user)
            }
            Definition::Argument { block, .. } => {
                self.holders[self.module.block_owner(block).index()].is_none()
            }
            Definition::Undefined => true,
        }
    }

    /// Whether a result is returned, so that a compiler cannot drop it. That of a hidden op is there for its
    /// users inside.
    fn leaves(&self, value: Value, is_hidden: bool) -> bool {
        let users = self.module.users(value);
        let inside = users.iter().filter(|user| self.holders[user.op.index()].is_some()).count();
        inside == 0 || inside < users.len() && !is_hidden
    }
}

/// The names of the values in the new function's block.
struct Names<'m> {
    module: &'m Module,
    taken: FxHashSet<String>,
    /// The last number that was added to each stem. Sibling regions use the same names many times over.
    suffixes: FxHashMap<String, u32>,
    of_parameter: FxHashMap<Value, String>,
    /// For each name that results had and could not keep, by where it is defined.
    of_group: FxHashMap<u32, String>,
}

impl<'m> Names<'m> {
    /// A region may not define a name that is visible in it, so those inside the ops are taken from the start.
    fn new(module: &'m Module, ops: &[Op]) -> Self {
        let inside = ops.iter().flat_map(|&op| module.descendants(op));
        let regions = ops.iter().copied().chain(inside.clone()).flat_map(|op| module.regions(op));
        let arguments =
            regions.flat_map(|&region| module.blocks(region)).flat_map(|&block| module.arguments(block));
        let values = inside.flat_map(|op| module.results(op)).chain(arguments.copied());
        let taken = values.map(|value| module.slice(module.value_span(value)).to_owned()).collect();
        Self {
            module,
            taken,
            suffixes: FxHashMap::default(),
            of_parameter: FxHashMap::default(),
            of_group: FxHashMap::default(),
        }
    }

    fn fresh(&mut self, wanted: &str) -> String {
        // A name that starts with a digit can hold only digits.
        let stem = format!("%v{}", wanted.trim_start_matches('%').replace('#', "_"));
        let first = std::iter::once(wanted.to_owned()).filter(|name| !name.contains('#'));
        let numbered = std::iter::repeat_with(|| {
            let suffix = self.suffixes.entry(stem.clone()).and_modify(|suffix| *suffix += 1).or_insert(1);
            format!("{stem}_{suffix}")
        });
        let mut names = first.chain([stem.clone()]).chain(numbered);
        names.find(|name| self.taken.insert(name.clone())).expect("there is no end of names")
    }

    fn of_result(&self, value: Value) -> String {
        let (span, name) = (self.module.value_span(value), self.module.value_name(value));
        match self.of_group.get(&span.start) {
            Some(group) => name.replacen(self.module.slice(span), group, 1),
            None => name.into_owned(),
        }
    }

    /// Names an op's results, and returns what to put for the names in its text that change.
    fn enter(&mut self, op: Op, border: &Border) -> FxHashMap<String, String> {
        let (module, mut renames) = (self.module, FxHashMap::default());
        let mut spans: Vec<_> = module.results(op).map(|value| module.value_span(value)).collect();
        spans.dedup();
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            let (old, new) = (module.slice(span), self.fresh(module.slice(span)));
            if new != old {
                renames.insert(old.to_owned(), new.clone());
                self.of_group.insert(span.start, new);
            }
        }
        for value in list_nested_operands(module, op) {
            let new = if border.enters(value, op) {
                self.of_parameter[&value].clone()
            } else {
                self.of_result(value)
            };
            let old = module.value_name(value);
            if new != old {
                // A group's name alone means its first value.
                renames.extend(old.strip_suffix("#0").map(|bare| (bare.to_owned(), new.clone())));
                renames.insert(old.into_owned(), new);
            }
        }
        renames
    }
}
