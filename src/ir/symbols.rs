//! Symbols, and the resolution of references to them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Module, Op};

/// How many symbols of one name are looked at for the function behind an export.
const MAX_NAMESAKES: usize = 64;

/// Where a symbol is visible.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    /// Directly inside an op.
    Inside(Op),
    /// At the top level of one independent part of the file.
    Chunk(usize),
}

/// The ops that define each symbol.
#[derive(Default)]
pub(super) struct SymbolIndex(FxHashMap<Box<str>, Definitions>);

#[derive(Default)]
struct Definitions {
    in_text_order: Vec<Op>,
    by_table: FxHashMap<Table, Op>,
}

impl Module {
    /// The symbol that the op defines, without its sigil or quotes.
    pub fn symbol(&self, op: Op) -> Option<&str> {
        self.data.symbols.get(&op).map(|&span| self.slice(span))
    }

    /// The first symbol that the op refers to, as a path from the outermost name inward.
    pub fn reference(&self, op: Op) -> Vec<Cow<'_, str>> {
        self.syntax.reference(self, op)
    }

    /// The op that this op's first symbol reference leads to: a call's function or a load's global.
    /// For a dispatch through an export, it is the function with the body.
    pub fn callee(&self, op: Op) -> Option<Op> {
        let path = self.reference(op);
        let (outermost, nested) = path.split_first()?;
        let mut scopes = self.outwards(op);
        let mut target = scopes.find_map(|scope| self.lookup(outermost, self.table_of(scope)))?;
        for name in nested {
            target = self.lookup(name, Table::Inside(target))?;
        }
        Some(nested.last().and_then(|name| self.exported_by(target, name)).unwrap_or(target))
    }

    /// An export stands beside a nested module, in which a symbol of the same name has the body.
    fn exported_by(&self, export: Op, name: &str) -> Option<Op> {
        let holder = self.parent(export)?;
        let namesakes = &self.definitions(name)?.in_text_order;
        let inside = &namesakes[namesakes.partition_point(|&op| op <= holder)..];
        inside.iter().copied().take(MAX_NAMESAKES).take_while(|&op| self.contains(holder, op)).find(|&op| {
            self.parent(op).is_some_and(|parent| parent != holder && self.symbol(parent).is_none())
        })
    }

    fn table_of(&self, op: Op) -> Table {
        let chunk = || Table::Chunk(self.data.chunk_starts.partition_point(|&start| start <= op));
        self.parent(op).map_or_else(chunk, Table::Inside)
    }

    fn lookup(&self, name: &str, table: Table) -> Option<Op> {
        self.definitions(name)?.by_table.get(&table).copied()
    }

    fn definitions(&self, name: &str) -> Option<&Definitions> {
        let index = self.symbol_index.get_or_init(|| {
            let mut ops: Vec<_> =
                self.data.symbols.iter().map(|(&op, &span)| (op, self.slice(span))).collect();
            ops.sort_unstable();
            let mut index = SymbolIndex::default();
            for (op, name) in ops {
                let definitions = index.0.entry(name.into()).or_default();
                definitions.in_text_order.push(op);
                // `export @f` in a module looks like a definition, but the one with a body is.
                let first = definitions.by_table.entry(self.table_of(op)).or_insert(op);
                if self.regions(*first).is_empty() && !self.regions(op).is_empty() {
                    *first = op;
                }
            }
            index
        });
        index.0.get(name)
    }
}
