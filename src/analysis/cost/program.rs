//! The total cost of a program, kept up to date as single functions are replaced.
//!
//! Replacing a function takes time for its own ops and for the sums above its calls. Only a change to the call
//! graph recomputes every function.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{find_entry, sort_callees_first};
use super::summary::{Summary, summarize_functions};
use super::work::Cost;
use crate::analysis::{Document, Function};
use crate::ir::{Module, Op};

/// The summaries of a program's functions, and the calls between them.
#[derive(Default)]
pub struct ProgramCost {
    /// `None` for a function that is called and not defined.
    functions: Vec<Option<Summary>>,
    /// The index in `functions` for each name; `None` if the name alone does not identify one function.
    index_of_name: FxHashMap<String, Option<usize>>,
    /// All functions, callees first.
    order: Vec<usize>,
    /// By function: its position in `order`.
    positions: Vec<usize>,
    /// By function: each function that calls it, with the index of the call among that function's calls.
    callers: Vec<Vec<(usize, usize)>>,
    /// The function that [`Function::chief`] selects, and the outermost one that reaches it.
    chief: usize,
    entry: usize,
}

impl ProgramCost {
    /// Summarizes a whole module. Returns `None` if it has ops outside any function.
    pub fn new(document: &Document) -> Option<Self> {
        let module = &*document.module;
        let functions = Function::all(module);
        let ops: Vec<Op> = functions.iter().map(|function| function.op()).collect::<Option<_>>()?;
        let mut program = Self {
            functions: ops.iter().map(|_| None).collect(),
            index_of_name: index_names(module, &ops),
            ..Self::default()
        };
        let summaries = summarize_functions(document, &functions, |call| {
            let defined = module.callee(call).and_then(|callee| ops.binary_search(&callee).ok());
            let name = module.reference(call).pop()?;
            let named = program.find_or_declare(&name);
            if named.filter(|&index| index < ops.len()) == defined {
                return named;
            }
            program.index_of_name.insert(name.into_owned(), None);
            defined
        });
        for (index, summary) in summaries.into_iter().enumerate() {
            program.functions[index] = Some(summary);
        }
        program.recompute_all();
        Some(program)
    }

    /// What [`Costs::of_program`](super::Costs::of_program) gives for the whole module.
    pub fn get_total(&self) -> Cost {
        self.functions[self.entry].as_ref().map_or(Cost::UNKNOWN, Summary::get_cost)
    }

    /// The program after a part of its module has changed from `before`, if it was there, to `after`. Returns
    /// `None` if the names in the part do not tell which functions it holds and calls.
    pub fn replace_part(mut self, before: Option<&Module>, after: &Document) -> Option<Self> {
        let module = &*after.module;
        let (functions, names) = list_named_functions(module)?;
        if let Some(before) = before
            && list_named_functions(before)?.1 != names
        {
            return None;
        }
        let mut has_ambiguous_call = false;
        let summaries = summarize_functions(after, &functions, |call| {
            let index = self.find_or_declare(&module.reference(call).pop()?);
            has_ambiguous_call |= index.is_none();
            index
        });
        if has_ambiguous_call {
            return None;
        }
        let mut has_same_calls = true;
        for (name, summary) in names.into_iter().zip(summaries) {
            let index = self.find_or_declare(name)?;
            let previous = self.functions[index].as_ref();
            if previous.is_some() != before.is_some() {
                return None;
            }
            has_same_calls &= previous.is_some_and(|previous| previous.callees == summary.callees);
            self.functions[index] = Some(summary);
            if has_same_calls {
                self.recompute_from(index);
            }
        }
        if !has_same_calls {
            self.recompute_all();
        }
        Some(self)
    }

    fn find_or_declare(&mut self, name: &str) -> Option<usize> {
        if let Some(&index) = self.index_of_name.get(name) {
            return index;
        }
        let index = Some(self.functions.len());
        self.functions.push(None);
        self.index_of_name.insert(name.to_owned(), index);
        index
    }

    fn list_callees(&self, function: usize) -> impl Iterator<Item = usize> {
        self.functions[function].as_ref().map_or(&[][..], |summary| &summary.callees).iter().copied()
    }

    fn get_rank(&self, function: usize) -> Option<(bool, bool, usize)> {
        Some(self.functions[function].as_ref()?.rank)
    }

    fn find_chief(&self) -> usize {
        (0..self.functions.len()).rev().max_by_key(|&function| self.get_rank(function)).unwrap_or(0)
    }

    fn set_chief(&mut self, chief: usize) {
        self.chief = chief;
        self.entry = find_entry(&self.order, chief, |function| self.list_callees(function));
    }

    fn recompute_all(&mut self) {
        let function_count = self.functions.len();
        self.order =
            sort_callees_first(function_count, 0..function_count, |function| self.list_callees(function));
        self.positions = vec![0; function_count];
        let mut callers = vec![Vec::new(); function_count];
        for (position, &function) in self.order.iter().enumerate() {
            self.positions[function] = position;
            for (call, callee) in self.list_callees(function).enumerate() {
                callers[callee].push((function, call));
            }
        }
        self.callers = callers;
        self.set_chief(self.find_chief());
        for position in 0..function_count {
            let function = self.order[position];
            for node in 0..self.count_nodes(function) {
                self.update_node(function, node);
            }
        }
    }

    /// Recomputes `replaced`, which has the same calls as before, and each sum that depends on it.
    fn recompute_from(&mut self, replaced: usize) {
        if replaced == self.chief || self.get_rank(replaced) >= self.get_rank(self.chief) {
            let chief = self.find_chief();
            if chief != self.chief {
                self.set_chief(chief);
            }
        }
        // In this order a node comes after all that it depends on, so each is computed once.
        let mut pending: BTreeSet<(usize, usize)> =
            (0..self.count_nodes(replaced)).map(|node| (self.positions[replaced], node)).collect();
        while let Some((position, node)) = pending.pop_first() {
            let function = self.order[position];
            if let Some(parent) = self.update_node(function, node) {
                pending.insert((position, parent));
                continue;
            }
            for &(caller, call) in &self.callers[function] {
                if let Some(summary) =
                    self.functions[caller].as_ref().filter(|_| self.positions[caller] > position)
                {
                    pending.insert((self.positions[caller], summary.call_nodes[call]));
                }
            }
        }
    }

    fn count_nodes(&self, function: usize) -> usize {
        self.functions[function].as_ref().map_or(0, |summary| summary.nodes.len())
    }

    /// Recomputes one node of `function`, and returns its parent.
    fn update_node(&mut self, function: usize, node: usize) -> Option<usize> {
        // A callee that does not come earlier in the order is a recursion, and unknown.
        let callee = self.functions[function].as_ref()?.nodes[node].callee;
        let callee = callee.filter(|&callee| self.positions[callee] < self.positions[function]);
        let callee_cost = callee.and_then(|callee| self.functions[callee].as_ref()).map(Summary::get_cost);
        let summary = self.functions[function].as_mut()?;
        summary.update_node(node, callee_cost.unwrap_or(Cost::UNKNOWN));
        summary.nodes[node].parent
    }
}

/// The index of each function by its name. A name is ambiguous if two functions have it, or a function and a
/// declaration.
fn index_names(module: &Module, functions: &[Op]) -> FxHashMap<String, Option<usize>> {
    let mut index_of_name = FxHashMap::default();
    for (index, &function) in functions.iter().enumerate() {
        if let Some(name) = module.symbol(function) {
            index_of_name.entry(name.to_owned()).and_modify(|known| *known = None).or_insert(Some(index));
        }
    }
    let symbol_tables: FxHashSet<Op> =
        functions.iter().filter_map(|&function| module.parent(function)).collect();
    for op in symbol_tables.into_iter().flat_map(|table| module.children(table)) {
        if functions.binary_search(&op).is_err()
            && let Some(index) = module.symbol(op).and_then(|name| index_of_name.get_mut(name))
        {
            *index = None;
        }
    }
    index_of_name
}

/// The functions of a part and their names, or `None` if it has work outside any named function.
fn list_named_functions(module: &Module) -> Option<(Vec<Function>, Vec<&str>)> {
    if !module.top_level().all(|op| module.stands_alone(op)) {
        return None;
    }
    let mut functions = Function::all(module);
    functions.retain(|&function| function != Function::TopLevel);
    let names = functions.iter().map(|function| module.symbol(function.op()?)).collect::<Option<_>>()?;
    Some((functions, names))
}
