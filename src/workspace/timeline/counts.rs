//! Counts over whole snapshots, at the cost of the parts that their steps dumped.

use super::{Error, Timeline};
use crate::analysis::Document;
use crate::ir::Progress;
use crate::series::Recipe;

/// How far back a known op count is looked for, to go on from.
const MAX_LOOKBACK: usize = 16;

/// How many ops of some kind a snapshot has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tally {
    /// This many.
    Total(usize),
    /// This many more than the previous snapshot.
    More(isize),
}

impl Tally {
    /// The total, given that of the previous snapshot.
    pub fn after(self, previous: usize) -> usize {
        match self {
            Self::Total(total) => total,
            Self::More(more) => previous.saturating_add_signed(more),
        }
    }
}

impl Timeline {
    /// What `count` gives for a snapshot. It must add up over functions, since it may be shown only the one that
    /// the step dumped.
    pub fn tally(&self, index: usize, count: impl Fn(&Document) -> usize) -> Result<Tally, Error> {
        self.tally_with(index, count, &Progress::default())
    }

    /// Like [`tally`](Self::tally), and stops when `progress` is cancelled.
    pub fn tally_with(
        &self,
        index: usize,
        count: impl Fn(&Document) -> usize,
        progress: &Progress,
    ) -> Result<Tally, Error> {
        // `count` may read names and locations, so only an identical text has the same count.
        let (before, after) = self.catalog.series.change(index);
        if before.is_some_and(|before| self.key(&before) == self.key(&after)) && self.is_continuous(index) {
            Ok(Tally::More(0))
        } else if self.catalog.series.is_local(index) && !self.steps()[index].cut {
            self.difference(index, |recipe| {
                Ok(count(&self.understood(&*self.parsed(recipe, index, progress)?)))
            })
            .map(Tally::More)
        } else {
            Ok(Tally::Total(count(&*self.document_with(index, progress)?)))
        }
    }

    /// Whether all that differs from the previous snapshot is in the step's [change](crate::series::Series::change).
    fn is_continuous(&self, index: usize) -> bool {
        self.catalog.series.is_local(index) || !self.catalog.series.has_fragments(index)
    }

    /// The number of ops in a snapshot, which is not parsed as a whole for it.
    pub(super) fn op_count(&self, index: usize, progress: &Progress) -> Result<usize, Error> {
        let series = &self.catalog.series;
        let is_open = |step: usize| self.op_counts[step].get().is_none() && series.is_local(step);
        let earlier = |&step: &usize| self.steps()[step].previous.filter(|_| is_open(step));
        let mut steps: Vec<_> = std::iter::successors(Some(index), earlier).take(MAX_LOOKBACK).collect();
        let start = steps.pop().filter(|&start| !is_open(start)).unwrap_or_else(|| {
            steps.clear();
            index
        });
        let mut count = self.op_counts[start]
            .get()
            .map_or_else(|| self.size(&series.snapshot(start), start, progress), |&known| Ok(known))?;
        _ = self.op_counts[start].set(count);
        for step in steps.into_iter().rev() {
            count = count.saturating_add_signed(self.growth(step, progress)?);
            _ = self.op_counts[step].set(count);
        }
        Ok(count)
    }

    /// How many more ops the part that a step dumped has than it had before.
    pub(super) fn growth(&self, index: usize, progress: &Progress) -> Result<isize, Error> {
        self.difference(index, |recipe| self.size(recipe, index, progress))
    }

    fn difference(
        &self,
        index: usize,
        count: impl Fn(&Recipe) -> Result<usize, Error>,
    ) -> Result<isize, Error> {
        let (before, after) = self.catalog.series.change(index);
        Ok(count(&after)? as isize - before.as_ref().map_or(Ok(0), count)? as isize)
    }

    /// The number of ops, from those of the pieces, each of which is counted once for all steps.
    fn size(&self, recipe: &Recipe, index: usize, progress: &Progress) -> Result<usize, Error> {
        // A single fragment that has been compared is not parsed again without its patch.
        if recipe.dump.is_none()
            && recipe.patches.len() == 1
            && let Some(&known) = self.caches.sizes.lock().unwrap().get(&self.key(recipe))
        {
            return Ok(known);
        }
        let unpatched = |stretch: Option<std::ops::Range<usize>>| {
            let has_no_text = recipe.dump.is_none() && recipe.excerpts.is_empty();
            if has_no_text || stretch.as_ref().is_some_and(|stretch| stretch.is_empty()) {
                return Ok(0);
            }
            let piece =
                Recipe { dump: recipe.dump, stretch, excerpts: recipe.excerpts.clone(), ..Recipe::default() };
            let known = self.caches.sizes.lock().unwrap().get(&self.key(&piece)).copied();
            known.map_or_else(|| Ok::<_, Error>(self.parsed(&piece, index, progress)?.module.op_count()), Ok)
        };
        recipe.patches.iter().try_fold(unpatched(recipe.stretch.clone())?, |size, patch| {
            Ok((size + self.size(&patch.fragment, index, progress)?)
                .saturating_sub(unpatched(Some(patch.replaced.clone()))?))
        })
    }
}
