//! The parts of a module that are drawn one at a time.

use std::ops::Range;

use crate::ir::{EntityRef, Module, Op};

/// A body to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// The regions of an op that holds code rather than other symbols.
    Body(Op),
    /// The ops that nothing holds.
    TopLevel,
}

impl Function {
    /// Every function of a module in text order, nameless initializers too. Never empty.
    pub fn all(module: &Module) -> Vec<Self> {
        let has_body = |op: Op| module.descendants(op).len() > 0;
        let named: Vec<Op> = module.ops().filter(|&op| has_body(op) && module.symbol(op).is_some()).collect();
        let holds_named = |op: Op| {
            named
                .get(named.partition_point(|&other| other <= op))
                .is_some_and(|&next| module.contains(op, next))
        };
        let mut found = Vec::new();
        let mut has_loose_ops = false;
        let mut pending: Vec<Op> = module.top_level().collect();
        while let Some(op) = pending.pop() {
            let stands_alone = module.stands_alone(op);
            if holds_named(op) {
                pending.extend(module.children(op));
            } else if has_body(op) && (stands_alone || module.symbol(op).is_some()) {
                found.push(op);
            } else {
                has_loose_ops |= module.parent(op).is_none() && !stands_alone;
            }
        }
        found.sort_unstable();
        let top_level = (has_loose_ops || found.is_empty()).then_some(Self::TopLevel);
        found.into_iter().map(Self::Body).chain(top_level).collect()
    }

    /// The function to show first: `main`, else the largest named one, else the largest.
    pub fn chief(module: &Module) -> Self {
        let functions = Self::all(module).into_iter().rev();
        functions.max_by_key(|function| function.get_rank(module)).unwrap_or(Self::TopLevel)
    }

    /// The key by which [`chief`](Self::chief) selects: whether it is `main`, whether it has a name, and its size.
    pub(super) fn get_rank(self, module: &Module) -> (bool, bool, usize) {
        let symbol = self.op().and_then(|op| module.symbol(op));
        (symbol == Some("main"), symbol.is_some(), self.ops(module).len())
    }

    /// The largest function of this name, which may start with `@`.
    pub fn named(module: &Module, name: &str) -> Option<Self> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let matching =
            Self::all(module).into_iter().filter(|f| f.op().and_then(|op| module.symbol(op)) == Some(name));
        matching.max_by_key(|function| function.ops(module).len())
    }

    /// The function, among [`all`](Self::all) of a module, that draws `op` or is it.
    pub fn holding(module: &Module, all: &[Self], op: Op) -> Self {
        let before = all.partition_point(|function| function.op().is_some_and(|own| own <= op));
        let holds = |function: &Self| function.op().is_some_and(|own| own == op || module.contains(own, op));
        all[..before].last().copied().filter(holds).unwrap_or(Self::TopLevel)
    }

    /// The op whose body this is.
    pub fn op(self) -> Option<Op> {
        match self {
            Self::Body(op) => Some(op),
            Self::TopLevel => None,
        }
    }

    /// `@name`, or what the op is if it has none.
    pub fn title(self, module: &Module) -> String {
        match self.op().map(|op| (op, module.symbol(op))) {
            Some((_, Some(symbol))) => format!("@{symbol}"),
            Some((op, None)) => module.name(op).to_owned(),
            None => "top level".to_owned(),
        }
    }

    /// The indices of every op inside, at any depth.
    pub fn range(self, module: &Module) -> Range<usize> {
        self.op()
            .map_or(0..module.op_count(), |op| op.index() + 1..op.index() + 1 + module.descendants(op).len())
    }

    /// Every op inside, at any depth, in text order.
    pub fn ops(
        self,
        module: &Module,
    ) -> impl ExactSizeIterator<Item = Op> + DoubleEndedIterator + Clone + use<> {
        self.range(module).map(Op::new)
    }
}
