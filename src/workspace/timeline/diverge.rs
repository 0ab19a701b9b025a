//! Finds the first pass at which two runs differ.

use std::collections::BTreeMap;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::{Error, Timeline};
use crate::buckets::numbered;
use crate::ir::Progress;

/// Where two runs part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The snapshots to compare, of the first run and of the second.
    pub snapshots: [usize; 2],
    /// The run, 0 or 1, whose snapshot there shows the pass at fault. It is 0 if both have the pass.
    pub run: usize,
    /// Whether the other run has no such pass at that point.
    pub is_extra: bool,
}

/// A step of one run that the other has no pass for.
struct Extra {
    run: usize,
    step: usize,
    /// Whether it is a difference even if its own run does not show what it changed.
    is_contested: bool,
}

/// The steps of two runs, side by side.
#[derive(Default)]
struct Alignment {
    shared: Vec<[usize; 2]>,
    extras: Vec<Extra>,
}

impl Timeline {
    /// The first point at which the IR of two runs differs in more than names and locations. Passes
    /// that only one run has count only if they change something. If a log is truncated before any difference, the
    /// result is [`Error::Truncated`].
    pub fn diverge(&self, other: &Timeline, progress: &Progress) -> Result<Option<Divergence>, Error> {
        // With threads, functions are dumped in any order, so each scope is aligned on its own.
        let (runs, mut scopes) = ([self, other], BTreeMap::<_, [Vec<usize>; 2]>::new());
        for (run, timeline) in runs.iter().enumerate() {
            for (index, step) in timeline.steps().iter().enumerate() {
                scopes.entry((step.side, &step.scope)).or_default()[run].push(index);
            }
        }
        let inner_progress = Progress::new(progress.cancellation());
        let mut alignment = Alignment::default();
        scopes.values().try_for_each(|steps| alignment.add(runs, steps, &inner_progress))?;
        let suspects = alignment.suspects();
        for (done, &(suspect, is_contested)) in suspects.iter().enumerate() {
            progress.cancellation().check()?;
            progress.set(done as f32 / suspects.len() as f32);
            let [a, b] = suspect.snapshots;
            for (run, timeline) in runs.iter().enumerate() {
                // An extra step lies after the snapshot that it is compared with.
                let reached = suspect.snapshots[run] + usize::from(suspect.is_extra && run != suspect.run);
                if timeline.find_truncation().is_some_and(|complete_count| reached >= complete_count) {
                    timeline.check_complete()?;
                }
            }
            let differs = if suspect.is_extra {
                let same = runs[suspect.run].is_same_with(suspect.snapshots[suspect.run], &inner_progress)?;
                same.map_or(is_contested, |same| !same)
            } else {
                !agree(runs, [a, b], &inner_progress)?
            };
            if differs {
                return Ok(Some(suspect));
            }
        }
        self.check_complete()?;
        other.check_complete()?;
        Ok(None)
    }
}

/// Whether a step of each run dumped the same.
fn agree(runs: [&Timeline; 2], [a, b]: [usize; 2], progress: &Progress) -> Result<bool, Error> {
    let series = runs.map(|run| &run.catalog.series);
    let (old, new) = (series[0].change(a).1, series[1].change(b).1);
    if series[0].key(&old) == series[1].key(&new) {
        return Ok(true);
    }
    if let (Some(old), Some(new)) =
        (runs[0].fingerprint(&old, a, progress)?, runs[1].fingerprint(&new, b, progress)?)
    {
        return Ok(old == new);
    }
    // Two incomplete functions are compared by what they have.
    let (old, new) = (runs[0].parsed(&old, a, progress)?, runs[1].parsed(&new, b, progress)?);
    Ok(old.module.whole_fingerprint() == new.module.whole_fingerprint())
}

/// Whether `step` of `run` shows IR that `other` never shows: a further program, or a function that `other` dumps
/// neither alone nor in a module. `other_steps` are the steps of `other` on the same scope.
fn shows_unique_ir(run: &Timeline, step: usize, other: &Timeline, other_steps: &[usize]) -> bool {
    let own = &run.steps()[step];
    let is_further_program = step > 0 && own.starts_program && !own.side;
    let is_never_whole = || other.steps().last().is_some_and(|last| last.partial);
    is_further_program || own.partial && other_steps.is_empty() && is_never_whole()
}

impl Alignment {
    /// Aligns the steps of one scope by their passes.
    fn add(
        &mut self,
        runs: [&Timeline; 2],
        [a, b]: &[Vec<usize>; 2],
        progress: &Progress,
    ) -> Result<(), Error> {
        let pass = |run: usize, &index: &usize| {
            (runs[run].steps()[index].pass(), runs[run].steps()[index].header.when)
        };
        let mut input = InternedInput::default();
        input.update_before(a.iter().map(|index| pass(0, index)));
        input.update_after(b.iter().map(|index| pass(1, index)));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let kept_of_a = numbered(a).filter(|&(at, _)| !diff.is_removed(at));
        let kept_of_b = numbered(b).filter(|&(at, _)| !diff.is_added(at));
        self.shared.extend(kept_of_a.zip(kept_of_b).map(|((_, &a), (_, &b))| [a, b]));
        for hunk in diff.hunks() {
            let steps =
                [(a, hunk.before), (b, hunk.after)].map(|(all, at)| &all[at.start as usize..at.end as usize]);
            let ends = steps[0].last().zip(steps[1].last());
            // Passes that were only renamed come to the same end.
            let is_cut = |&(&a, &b): &(&usize, &usize)| runs[0].steps()[a].cut || runs[1].steps()[b].cut;
            if let Some((&a, &b)) = ends.filter(|ends| !is_cut(ends))
                && agree(runs, [a, b], progress)?
            {
                continue;
            }
            for run in 0..2 {
                let other_steps = [a, b][1 - run];
                for &step in steps[run] {
                    let is_contested =
                        ends.is_some() || shows_unique_ir(runs[run], step, runs[1 - run], other_steps);
                    self.extras.push(Extra { run, step, is_contested });
                }
            }
        }
        Ok(())
    }

    /// Every place where the runs may part, in order of time, and whether it is contested.
    fn suspects(&self) -> Vec<(Divergence, bool)> {
        let meanwhile: [BTreeMap<_, _>; 2] =
            [0, 1].map(|run| self.shared.iter().map(|steps| (steps[run], steps[1 - run])).collect());
        let of_extra = |&Extra { run, step, is_contested }: &Extra| {
            let mut snapshots = [meanwhile[run].range(..step).next_back().map_or(0, |(_, &other)| other); 2];
            snapshots[run] = step;
            (Divergence { snapshots, run, is_extra: true }, is_contested)
        };
        let of_shared = |&snapshots| (Divergence { snapshots, run: 0, is_extra: false }, false);
        let mut suspects: Vec<_> =
            self.shared.iter().map(of_shared).chain(self.extras.iter().map(of_extra)).collect();
        suspects.sort_by_key(|(suspect, _)| suspect.snapshots);
        suspects
    }
}
