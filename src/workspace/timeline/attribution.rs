//! Relates passes to snapshots and to functions.

use crate::series::Step;
use rustc_hash::FxHashSet;

use super::shortcuts::Shortcuts;
use super::{Error, Timeline};
use crate::ir::{Module, Op, Progress};
use crate::matching::{Direction, follow};
use crate::series::Cause;

/// A function in one snapshot. It is several ops once a pass has cloned it.
struct FollowedFunction {
    snapshot: usize,
    ops: Vec<Op>,
    /// The symbols of the ops and of those around them.
    symbols: FxHashSet<String>,
}

impl FollowedFunction {
    fn new(snapshot: usize, module: &Module, ops: Vec<Op>) -> Self {
        let enclosing = ops.iter().flat_map(|&op| module.outwards(op));
        let symbols = enclosing.filter_map(|op| module.symbol(op)).map(String::from).collect();
        Self { snapshot, ops, symbols }
    }
}

impl Timeline {
    /// The step whose pass made the changes in the snapshot at `index`.
    pub fn get_cause_step(&self, index: usize) -> &Step {
        &self.steps()[self.cause(index)]
    }

    /// The step whose pass most likely made the difference between a snapshot and the previous one. That is the step
    /// itself, except in a log of `Before` dumps.
    pub fn cause(&self, index: usize) -> usize {
        self.get_cause(index).step
    }

    /// Like [`cause`](Self::cause), with the range of passes that can have made the difference.
    pub fn get_cause(&self, index: usize) -> Cause {
        self.catalog.series.get_cause(index)
    }

    /// The pass that led to a snapshot, and what it ran on: `cse on @main`. It is empty for a single file.
    pub fn describe_cause(&self, index: usize) -> String {
        let cause = self.get_cause(index);
        let step = &self.steps()[cause.step];
        let mut text = step.pass().to_owned();
        if !cause.has_run && !step.header.is_start {
            text.insert_str(0, "the input of ");
        }
        if let Some(symbol) = step.scope.iter().rfind(|name| name.starts_with('@')) {
            text += &format!(" on {symbol}{}", self.describe_other_scopes(cause.step));
        }
        if let Some(others) = self.describe_other_causes(index) {
            text += &format!(" ({others})");
        }
        text
    }

    /// A suffix for the scope of a step that dumped several functions, such as ` and 2 more`. It is empty for one.
    pub fn describe_other_scopes(&self, index: usize) -> String {
        let others: Vec<_> = self.catalog.series.iterate_scopes(index).skip(1).collect();
        match others[..] {
            [] => String::new(),
            [scope] => format!(" and {}", scope.join("::")),
            _ => format!(" and {} more", others.len()),
        }
    }

    /// The earlier passes that can have made a change which only shows in this snapshot: `or passes 4 to 9`.
    pub fn describe_other_causes(&self, index: usize) -> Option<String> {
        let Cause { step, earliest, .. } = self.get_cause(index);
        let latest = self.steps()[step].previous.filter(|_| earliest < step)?;
        Some(if earliest >= latest {
            format!("or pass {earliest}")
        } else {
            format!("or passes {earliest} to {latest}")
        })
    }

    /// For each step, whether its pass ran on `function` of `snapshot`, or on a named op around it. The function is
    /// followed through renaming and nesting, for as long as it exists.
    pub fn list_passes_on(
        &self,
        snapshot: usize,
        function: Op,
        progress: &Progress,
    ) -> Result<Vec<bool>, Error> {
        let mut is_included = vec![false; self.steps().len()];
        for direction in [Direction::Backward, Direction::Forward] {
            let mut shortcuts = Shortcuts::new(self, progress);
            let document = self.document_with(snapshot, &shortcuts.progress)?;
            let mut current = FollowedFunction::new(snapshot, &document.module, vec![function]);
            while !current.ops.is_empty() {
                let from = current.snapshot;
                is_included[from] |= self.runs_on(from, &current);
                let Some(to) = self.find_neighbor(from, direction, &shortcuts.progress)? else { break };
                // A pass that renames the function has one name before it and another after it.
                is_included[from.max(to)] |= self.runs_on(from.max(to), &current);
                current = match shortcuts.cross(from, to, &current.ops)? {
                    Some(ops) => FollowedFunction { snapshot: to, ops, ..current },
                    None => self.follow_function(&current, to, direction, &shortcuts.progress)?,
                };
                is_included[from.max(to)] |= self.runs_on(from.max(to), &current);
            }
        }
        Ok(is_included)
    }

    /// Whether a step's dump, or the pass whose effect it shows, is of `function` or of an op around it.
    fn runs_on(&self, index: usize, function: &FollowedFunction) -> bool {
        let series = &self.catalog.series;
        series.iterate_scopes(index).chain(series.iterate_scopes(self.cause(index))).any(|scope| {
            let mut symbols = scope.iter().filter_map(|name| name.strip_prefix('@')).peekable();
            symbols.peek().is_some() && symbols.all(|symbol| function.symbols.contains(symbol))
        })
    }

    /// Finds `function` in the neighbouring snapshot `to`: by its path of symbols, else by matching, else by its name.
    fn follow_function(
        &self,
        function: &FollowedFunction,
        to: usize,
        direction: Direction,
        progress: &Progress,
    ) -> Result<FollowedFunction, Error> {
        let from = function.snapshot;
        let (source, target) = (self.document_with(from, progress)?, self.document_with(to, progress)?);
        let (source, target) = (&source.module, &target.module);
        let is_definition = |&op: &Op| !target.regions(op).is_empty() && target.symbol(op).is_some();
        let has_same_name =
            |&op: &Op| function.ops.iter().any(|&own| source.symbol(own) == target.symbol(op));
        let has_same_path = |&op: &Op| {
            let path = || target.outwards(op).map(|op| target.symbol(op));
            function.ops.iter().any(|&own| source.outwards(own).map(|op| source.symbol(op)).eq(path()))
        };
        let namesakes: Vec<Op> = target.ops().filter(is_definition).filter(has_same_name).collect();
        let mut ops: Vec<Op> = namesakes.iter().copied().filter(has_same_path).collect();
        if ops.is_empty() {
            let correspondence = self.correspondence_with(from.min(to), from.max(to), progress)?;
            ops = follow(&correspondence, &function.ops, direction).0;
            ops.retain(is_definition);
        }
        Ok(FollowedFunction::new(to, target, if ops.is_empty() { namesakes } else { ops }))
    }
}
