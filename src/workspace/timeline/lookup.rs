//! Finds a snapshot by its number, by the name of a pass, or as the neighbour of another.

use rustc_hash::FxHashSet;

use super::{Error, Timeline};
use crate::ir::Progress;
use crate::matching::Direction;

impl Timeline {
    /// The snapshot that `--snapshot` names: a number from 0, `last`, a pass, or `PASS#K` for its K-th run from 1. A
    /// pass selects the snapshot that shows its effect.
    pub fn find_snapshot(&self, name: &str) -> Result<usize, Error> {
        let index = self.find_pass_dump(name)?;
        if !self.is_pass_name(name) {
            return Ok(index);
        }
        let effect = self.catalog.series.find_effect(index);
        effect.ok_or_else(|| Error::NoDumpAfterPass { pass: name.into(), input: index })
    }

    /// Like [`find_snapshot`](Self::find_snapshot), but a pass selects the step that has its header.
    pub fn find_pass_dump(&self, name: &str) -> Result<usize, Error> {
        let last = self.steps().len() - 1;
        if !self.is_pass_name(name) {
            let index = name.parse().unwrap_or(last);
            return if index <= last { Ok(index) } else { Err(Error::NoSuchSnapshot { index, last }) };
        }
        if let Some(index) = self.find_pass(name) {
            return Ok(index);
        }
        let numbered = name.rsplit_once('#').and_then(|(pass, run)| Some((pass, run.parse().ok()?)));
        let (pass, run): (&str, usize) = numbered.unwrap_or((name, 1));
        let runs = self.list_runs(pass);
        if runs.is_empty() {
            return Err(Error::NoSuchPass { pass: pass.into(), nearest: self.find_nearest_pass(pass) });
        }
        match run.checked_sub(1).and_then(|position| runs.get(position)) {
            Some(&index) => Ok(index),
            None => Err(Error::NoSuchRun { pass: pass.into(), run, run_count: runs.len() }),
        }
    }

    /// Whether a value of `--snapshot` names a pass, rather than a position.
    pub fn is_pass_name(&self, name: &str) -> bool {
        name.parse::<usize>().is_err() && (name != "last" || self.find_pass(name).is_some())
    }

    /// The step of the first run of a pass with this name or class: its `After` dump, else its `Before` dump.
    pub fn find_pass(&self, name: &str) -> Option<usize> {
        self.list_runs(name).first().copied()
    }

    /// The snapshot that a snapshot is compared with: the previous one, passing over files that cannot be parsed.
    pub fn find_previous(&self, index: usize, progress: &Progress) -> Result<Option<usize>, Error> {
        self.find_neighbor(index, Direction::Backward, progress)
    }

    /// The nearest snapshot of the same program in `direction`, passing over files that cannot be parsed.
    pub(super) fn find_neighbor(
        &self,
        mut index: usize,
        direction: Direction,
        progress: &Progress,
    ) -> Result<Option<usize>, Error> {
        loop {
            let step = &self.steps()[index];
            let neighbor = if direction == Direction::Forward { step.next } else { step.previous };
            match neighbor {
                Some(neighbor) if !self.is_readable(neighbor, progress)? => index = neighbor,
                _ => return Ok(neighbor),
            }
        }
    }

    /// False if a step is a whole file that cannot be parsed.
    pub(super) fn is_readable(&self, index: usize, progress: &Progress) -> Result<bool, Error> {
        if self.steps()[index].header.when.is_some() {
            return Ok(true);
        }
        match self.op_count(index, progress) {
            Err(error) if error.is_unparsable() => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    /// The step of each run of a pass. Side programs count only if the pass runs nowhere else.
    fn list_runs(&self, name: &str) -> Vec<usize> {
        let steps = self.steps();
        let is_named = |&index: &usize| {
            steps[index].pass() == name || steps[index].header.class.eq_ignore_ascii_case(name)
        };
        let mut runs: Vec<usize> = (0..steps.len()).filter(is_named).collect();
        if runs.iter().any(|&index| !steps[index].side) {
            runs.retain(|&index| !steps[index].side);
        }
        // A run that has both dumps counts once.
        let mut seen = FxHashSet::default();
        let last_dumps =
            runs.into_iter().map(|index| self.catalog.series.get_completion(index).unwrap_or(index));
        last_dumps.filter(|&index| seen.insert(index)).collect()
    }

    fn find_nearest_pass(&self, name: &str) -> Option<String> {
        let passes = self.steps().iter().map(|step| step.pass()).filter(|pass| !pass.is_empty());
        passes.min_by_key(|pass| (!pass.contains(name), strsim::levenshtein(pass, name))).map(String::from)
    }
}
