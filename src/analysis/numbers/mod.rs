//! The user's own numbers, such as measured times or numerical errors, matched to the ops that they are about.

mod table;

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use table::KeyKind;
pub use table::{Error, Row, Table};

use super::{Costs, Document, Function};
use crate::ir::{Leaf, Module, Op, file_name};

/// A table, and what each row is about in one module.
#[derive(Clone)]
pub struct Numbers {
    /// The rows.
    pub table: Arc<Table>,
    /// Each row that matches nothing, and why.
    pub unmatched: Vec<(usize, &'static str)>,
    /// Those of them that name nothing in the module. The others depend on the groups that are drawn.
    unresolved: Vec<(usize, &'static str)>,
    /// Each other row and its target. A function's row is here for the function and for each call of it.
    pub(super) matched: Vec<(usize, Target)>,
}

/// What a row is about.
#[derive(Clone)]
pub(super) enum Target {
    Op(Op),
    /// A scope around `op`, which is its costliest op.
    Scope {
        op: Op,
        name: String,
        /// How many scopes of the same name lie between it and `op`.
        namesake_count: usize,
        /// How many scopes of any name do.
        inner_scope_count: usize,
    },
}

impl Numbers {
    /// Matches the rows. Lines and SSA names hold only for the text that they were taken from, so they are matched
    /// only if this `is_home`.
    pub fn new(table: Arc<Table>, document: &Document, costs: &Costs, is_home: bool) -> Self {
        let module = &*document.module;
        let (places, symbols) =
            (LazyCell::new(|| places(document, costs)), LazyCell::new(|| symbols(module, costs)));
        let values = LazyCell::new(|| values(module));
        let chief = LazyCell::new(|| Function::chief(module).title(module));
        let named = |key: &str| {
            let found = values.get(key).or_else(|| values.get(&format!("{}/{key}", *chief)));
            match found.or_else(|| values.get(&format!("/{key}"))) {
                Some(Some(op)) => Ok(vec![Target::Op(*op)]),
                Some(None) => Err("several values have this name"),
                None => Err("no op has this location, name or symbol"),
            }
        };
        let find = |key: &str| match (key.parse::<u32>(), table.key_kind) {
            _ if let Some(target) = places.get(key) => Ok(vec![target.clone()]),
            _ if let Some(ops) = symbols.get(key.trim_start_matches('@')) => {
                Ok(ops.iter().copied().map(Target::Op).collect())
            }
            _ if !is_home => Err("lines and SSA names hold only for the snapshot that they were loaded on"),
            (Ok(_), KeyKind::Value) => named(&format!("%{key}")),
            (Ok(_), KeyKind::Name) => Err("a number is taken for a line only under the heading `line`"),
            (Ok(line), KeyKind::Line) => {
                let op = module.op_at_line(line).filter(|&op| module.line(op) == line);
                op.map(|op| vec![Target::Op(op)]).ok_or("no op starts on this line")
            }
            _ => named(key),
        };
        let (mut matched, mut unmatched) = (Vec::new(), Vec::new());
        for (index, row) in table.rows.iter().enumerate() {
            match find(&row.key) {
                Ok(targets) => matched.extend(targets.into_iter().map(|target| (index, target))),
                Err(reason) => unmatched.push((index, reason)),
            }
        }
        Self { table, matched, unresolved: unmatched.clone(), unmatched }
    }

    /// How many rows have an op or a group.
    pub fn count_matched_rows(&self) -> usize {
        self.table.rows.len() - self.unmatched.len()
    }

    /// The same numbers, with the rows in `hidden_rows` listed as unmatched because no box shows them.
    pub(super) fn with_hidden_rows(self: Arc<Self>, hidden_rows: &[usize]) -> Arc<Self> {
        if hidden_rows.is_empty() && self.unmatched.len() == self.unresolved.len() {
            return self;
        }
        let mut numbers = Arc::unwrap_or_clone(self);
        numbers.unmatched = numbers.unresolved.clone();
        numbers
            .unmatched
            .extend(hidden_rows.iter().map(|&row| (row, "the box of this scope shows another row")));
        numbers.unmatched.sort_unstable();
        Arc::new(numbers)
    }
}

/// What each spelling of a location stands for. Of the ops that share one, it is the one that does most.
fn places(document: &Document, costs: &Costs) -> FxHashMap<String, Target> {
    let module = &document.module;
    let mut ops: Vec<Op> =
        module.ops().filter(|&op| module.loc(op).is_some() && module.symbol(op).is_none()).collect();
    let work = |op: Op| [costs.inclusive(op).flops.value, costs.inclusive(op).bytes.value].map(f64::to_bits);
    ops.sort_by_cached_key(|&op| std::cmp::Reverse(work(op)));
    let mut seen = rustc_hash::FxHashSet::default();
    let (mut places, mut scopes) = (FxHashMap::default(), FxHashMap::default());
    let mut names = Vec::new();
    for (op, loc) in
        ops.into_iter().filter_map(|op| Some((op, module.loc(op).filter(|&loc| seen.insert(loc))?)))
    {
        let mut add = |key: String| _ = places.entry(key).or_insert(Target::Op(op));
        let leaves = module.loc_leaves(loc);
        if let Some(Leaf::File { file, line, column }) =
            leaves.iter().find(|it| matches!(it, Leaf::File { .. }))
        {
            for file in [file, file_name(file)] {
                add(format!("{file}:{line}"));
                add(format!("{file}:{line}:{column}"));
            }
        }
        names.extend(
            leaves
                .iter()
                .filter_map(|leaf| if let Leaf::Name(name) = *leaf { Some((op, name)) } else { None }),
        );
    }
    // A profiler may or may not give the name of the whole program in front. Whole names go first.
    let shortened = names.iter().filter_map(|&(op, name)| Some((op, name.split_once('/')?.1)));
    for (op, name) in names.iter().copied().chain(shortened) {
        places.entry(name.to_owned()).or_insert(Target::Op(op));
        let path = name.rsplit_once('/').unwrap_or_default().0;
        name.match_indices('/').for_each(|(end, _)| _ = scopes.entry(&name[..end]).or_insert((op, path)));
    }
    for (scope, (op, path)) in scopes {
        let [own, whole] = [scope, path].map(|path| document.meanings.rewrite_location(path));
        let name = own.rsplit('/').next().unwrap_or_default();
        let inner_scopes = whole.split('/').skip(own.split('/').count());
        let namesake_count = inner_scopes.clone().filter(|&inner| inner == name).count();
        let inner_scope_count = inner_scopes.count();
        let target = Target::Scope { op, name: name.to_owned(), namesake_count, inner_scope_count };
        places.entry(scope.to_owned()).or_insert(target);
    }
    places
}

/// The op that defines each symbol, and those that call it.
fn symbols<'m>(module: &'m Module, costs: &Costs) -> FxHashMap<&'m str, Vec<Op>> {
    let mut symbols: FxHashMap<&str, Vec<Op>> = FxHashMap::default();
    for op in module.ops() {
        let defining = costs.called(op).and_then(Function::op).unwrap_or(op);
        module.symbol(defining).into_iter().for_each(|symbol| symbols.entry(symbol).or_default().push(op));
    }
    symbols
}

/// The op of each `@function/%name`, and of each `/%name` in any function; `None` if there are several. A name at
/// a function's own level hides those in its regions.
fn values(module: &Module) -> FxHashMap<String, Option<Op>> {
    let mut values: FxHashMap<String, (usize, Option<Op>)> = FxHashMap::default();
    for function in Function::all(module) {
        let title = function.title(module);
        for op in function.ops(module) {
            let depth = usize::from(module.parent(op) != function.op());
            for name in module.results(op).take(1).map(|value| module.slice(module.value_span(value))) {
                for key in
                    [format!("{title}/{name}"), format!("/{name}")].into_iter().filter(|_| !name.is_empty())
                {
                    let known = values.entry(key).or_insert((depth, Some(op)));
                    if known.1 != Some(op) && depth <= known.0 {
                        *known = (depth, (depth < known.0).then_some(op));
                    }
                }
            }
        }
    }
    values.into_iter().map(|(key, (_, op))| (key, op)).collect()
}
