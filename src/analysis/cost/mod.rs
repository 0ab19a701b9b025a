//! Arithmetic and memory traffic: the profiles' charges, multiplied out through loops and calls.
//!
//! A figure is for one run of the whole program: an op in a loop of ten, in a function that is called three times,
//! counts thirty times. A function that nothing calls runs once. An op in a branch counts as if the branch were
//! taken, and whatever holds the branch has the costliest one as an upper bound.

mod calls;
mod charges;
mod kernels;
mod loops;
mod memory;
mod program;
mod summary;
mod work;

pub use kernels::Kernel;
pub use memory::Footprint;
use memory::Peak;
pub use program::ProgramCost;
use rustc_hash::FxHashMap;
pub use work::Cost;

use super::{Document, Function};
use crate::ir::{EntityRef, Module, Op, Region};
use crate::profile::{Amount, Charge, Costing};

/// The cost of every op of a module.
pub struct Costs {
    charges: Vec<Charge>,
    /// By op: one run of it, with its regions and its callee.
    once: Vec<Cost>,
    /// By op: how often it runs.
    runs: Vec<Amount>,
    /// The function of each op that calls one which has a body.
    callees: FxHashMap<Op, usize>,
    functions: Vec<Function>,
    /// By function.
    calls: Vec<Vec<Op>>,
    arguments: Vec<Amount>,
    peaks: Vec<Peak>,
}

impl Costs {
    /// Costs a module, in time linear in its size.
    pub fn new(document: &Document) -> Self {
        let module = &*document.module;
        let (costing, functions) = (Costing::new(module, &document.meanings), Function::all(module));
        let charges = charges::compute_charges(module, &costing, &functions);
        let mut costs = Self {
            once: vec![Cost::UNKNOWN; module.op_count()],
            runs: vec![Amount::ONE; module.op_count()],
            callees: FxHashMap::default(),
            calls: vec![Vec::new(); functions.len()],
            arguments: functions
                .iter()
                .map(|it| memory::argument_bytes(document, &costing, &charges, it.op()))
                .collect(),
            peaks: vec![Peak::UNKNOWN; functions.len()],
            functions,
            charges,
        };
        costs.link_calls(module);
        let order = costs.callees_first(0..costs.functions.len());
        for &function in &order {
            for op in costs.own_ops(module, function).into_iter().rev() {
                costs.once[op.index()] = costs.one_run(module, &costing, op);
            }
            costs.peaks[function] = costs.peak(document, &costing, costs.functions[function]);
        }
        costs.multiply_out(module, &order);
        costs
    }

    /// The work of a module's chief function, or of what calls that.
    pub fn of_program(document: &Document) -> Cost {
        let costs = Self::new(document);
        costs.of_function(&document.module, costs.entry_to(Function::chief(&document.module)))
    }

    /// The work of an op without that of the ops it holds or calls, so that the sum over all ops counts nothing
    /// twice. The body of an opaque op is part of it.
    pub fn own(&self, document: &Document, op: Op) -> Cost {
        let Charge { flops, bytes, .. } = self.charges[op.index()];
        match document.meanings.is_opaque(op) {
            true => self.once[op.index()] * self.runs(op),
            false => Cost { flops, bytes } * self.runs(op),
        }
    }

    /// The work of an op with its regions and its callee.
    pub fn inclusive(&self, op: Op) -> Cost {
        self.once[op.index()] * self.runs(op)
    }

    /// The work of a function.
    pub fn of_function(&self, module: &Module, function: Function) -> Cost {
        function.op().map_or_else(|| self.of_roots(module.top_level()), |op| self.inclusive(op))
    }

    /// How often an op runs.
    pub fn runs(&self, op: Op) -> Amount {
        self.runs[op.index()]
    }

    /// What the profiles say about one run of an op.
    pub fn charge(&self, op: Op) -> &Charge {
        &self.charges[op.index()]
    }

    /// The function that an op calls.
    pub fn called(&self, op: Op) -> Option<Function> {
        self.callee(op).map(|callee| self.functions[callee])
    }

    /// A function and all that it calls, at any depth.
    pub fn reached_from(&self, function: Function) -> Vec<Function> {
        self.callees_first(self.position(function)).into_iter().rev().map(|at| self.functions[at]).collect()
    }

    /// The outermost function from which one is reached: the last to be costed of those that lead to it.
    pub fn entry_to(&self, function: Function) -> Function {
        let Some(target) = self.position(function) else { return function };
        let order = self.callees_first(0..self.functions.len());
        self.functions[calls::find_entry(&order, target, |caller| self.list_callees(caller))]
    }

    fn list_callees(&self, function: usize) -> impl Iterator<Item = usize> {
        self.calls[function].iter().map(|call| self.callees[call])
    }

    fn callee(&self, op: Op) -> Option<usize> {
        (self.charges[op.index()].calls != Amount::ZERO).then(|| self.callees.get(&op).copied())?
    }

    fn position(&self, function: Function) -> Option<usize> {
        let at = self
            .functions
            .partition_point(|it| it.op().is_some_and(|op| function.op().is_none_or(|own| op < own)));
        (self.functions.get(at) == Some(&function)).then_some(at)
    }

    /// The sum over those of some ops that are not counted where they are called.
    fn of_roots(&self, ops: impl Iterator<Item = Op>) -> Cost {
        let called: rustc_hash::FxHashSet<_> = self.callees.values().map(|&at| self.functions[at]).collect();
        ops.filter(|&op| !called.contains(&Function::Body(op))).map(|op| self.once[op.index()]).sum()
    }

    /// A function's op and all inside it. Those of the top level are the ops in no other function.
    fn own_ops(&self, module: &Module, function: usize) -> Vec<Op> {
        let function = self.functions[function];
        let is_own =
            |&op: &Op| function.op().is_some() || Function::holding(module, &self.functions, op) == function;
        function.op().into_iter().chain(function.ops(module).filter(is_own)).collect()
    }

    fn link_calls(&mut self, module: &Module) {
        for op in module.ops() {
            let charge = self.charges[op.index()];
            if charge.calls == Amount::ZERO {
                continue;
            }
            let caller = self.position(Function::holding(module, &self.functions, op));
            let callee = module.callee(op).and_then(|callee| self.position(Function::Body(callee)));
            if let (Some(caller), Some(callee)) = (caller, callee) {
                self.calls[caller].push(op);
                self.callees.insert(op, callee);
            } else {
                let (flops, bytes) = (charge.flops + Amount::UNKNOWN, charge.bytes + Amount::UNKNOWN);
                self.charges[op.index()] = Charge { flops, bytes, ..charge };
            }
        }
    }

    fn callees_first(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        calls::sort_callees_first(self.functions.len(), starts, |caller| self.list_callees(caller))
    }

    /// One run of an op whose children have been costed. A callee that has not been is a recursion, and unknown.
    fn one_run(&mut self, module: &Module, costing: &Costing<'_>, op: Op) -> Cost {
        let charge = self.charges[op.index()];
        if module.regions(op).is_empty() && charge.calls == Amount::ZERO {
            return Cost { flops: charge.flops, bytes: charge.bytes };
        }
        let callee = self.called(op).and_then(Function::op);
        let callee = callee.map_or(Cost::default(), |callee| self.once[callee.index()]);
        let passes = module.regions(op).iter().map(|&region| self.one_pass(module, costing, region));
        Cost::of_run(&charge, passes, callee)
    }

    /// One pass through a region. Each op's `runs` becomes how often it runs in that.
    fn one_pass(&mut self, module: &Module, costing: &Costing<'_>, region: Region) -> Cost {
        let (block_runs, may_skip) = loops::count_block_runs(module, costing, region);
        let mut cost = Cost::default();
        for (&block, runs) in module.blocks(region).iter().zip(block_runs) {
            for op in module.block_ops(block) {
                self.runs[op.index()] = runs;
                cost = cost + self.inclusive(op);
            }
        }
        if may_skip { cost.at_most() } else { cost }
    }

    /// Turns each op's runs within its region into runs of the whole program, callers first.
    fn multiply_out(&mut self, module: &Module, callees_first: &[usize]) {
        let mut entries: Vec<Option<Amount>> = vec![None; self.functions.len()];
        let mut is_done = vec![false; self.functions.len()];
        // A function that is called before it has been costed recurses, and runs an unknown number of times.
        let mut recurses = is_done.clone();
        for &function in callees_first {
            for callee in self.list_callees(function) {
                recurses[callee] |= !is_done[callee];
            }
            is_done[function] = true;
        }
        for &function in callees_first.iter().rev() {
            for op in self.own_ops(module, function) {
                let outer = match module.parent(op) {
                    _ if self.functions[function].op() == Some(op) => {
                        entries[function].unwrap_or(Amount::ONE)
                            * if recurses[function] { Amount::SOME } else { Amount::ONE }
                    }
                    Some(parent) => {
                        let Charge { first_runs, runs, .. } = self.charges[parent.index()];
                        let region = module.block(op).map(|block| module.block_region(block));
                        let is_in_first = region.as_ref() == module.regions(parent).first();
                        let region_runs = if is_in_first { first_runs } else { runs };
                        self.runs(parent) * region_runs * self.runs(op)
                    }
                    None => Amount::ONE,
                };
                self.runs[op.index()] = outer;
                if let Some(callee) = self.callee(op) {
                    let calls = outer * self.charges[op.index()].calls;
                    entries[callee] = Some(entries[callee].unwrap_or_default() + calls);
                }
            }
        }
    }
}
