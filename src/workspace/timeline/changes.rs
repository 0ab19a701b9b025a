//! What changed between snapshots.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cache::Weighted;
use super::{Error, Timeline};
use crate::analysis::Document;
use crate::ir::{Module, Progress, hash_text, mix};
use crate::matching::{Correspondence, Counts, Overrides, compare_with};
use crate::series::{Recipe, is_incomplete};

/// About what a correspondence takes for each op of either side.
const BYTES_PER_OP: usize = 64;

/// What one step did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The ops in the whole snapshot.
    pub ops: usize,
    /// What changed in the part that was dumped.
    pub counts: Counts,
    /// Whether nothing changed but names and locations; `None` if the log does not show what was there.
    pub same: Option<bool>,
}

/// An op, in terms that outlast the process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpAt {
    /// The snapshot's index.
    pub snapshot: usize,
    /// The line of its text on which the op starts.
    pub line: u32,
    /// Its name, which tells it from another op that a rewrite has put on that line.
    pub name: String,
}

/// The user's word on two ops, which overrides the matcher when their snapshots are compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Correction {
    /// The earlier op.
    pub before: OpAt,
    /// The later op.
    pub after: OpAt,
    /// Whether they belong together.
    pub linked: bool,
}

impl Timeline {
    /// What a step did. The cost is that of the part that it dumped, and the answer is kept.
    pub fn summary(&self, index: usize) -> Result<Summary, Error> {
        self.summary_with(index, &Progress::default())
    }

    /// Like [`summary`](Self::summary), and stops when `progress` is cancelled.
    pub fn summary_with(&self, index: usize, progress: &Progress) -> Result<Summary, Error> {
        let ops = self.op_count(index, progress)?;
        let Some(previous) = self.find_previous(index, progress)? else {
            return Ok(Summary { ops, ..Summary::default() });
        };
        let series = &self.catalog.series;
        let (before, after) = match self.steps()[index].previous == Some(previous) {
            true => series.change(index),
            false => (Some(series.snapshot(previous)), series.snapshot(index)),
        };
        let mut same = None;
        let mut counts = Counts::default();
        if let Some(before) = before {
            let mut recipes = [before, after];
            same = self.compare_recipes(&recipes, index, progress)?;
            if same == Some(false) {
                series.mask_for_comparison(&mut recipes);
                counts = self.count_changes(&recipes[0], &recipes[1], index, progress)?;
                // What a first whole module adds to the fragments may have been there all along.
                let is_first_module = self.steps()[previous].partial && !self.steps()[index].partial;
                if is_first_module
                    && (counts.removed + counts.changed == 0
                        || self.keeps_fragments(&recipes, index, progress)?)
                {
                    same = None;
                    counts = Counts::default();
                }
            }
        }
        if !self.corrections_between(previous, index).is_empty() {
            counts = self.correspondence_with(previous, index, progress)?.counts();
        }
        Ok(Summary { ops, counts, same })
    }

    /// Whether the module `recipes[1]` has every fragment of `recipes[0]`, apart from the definitions that a fragment
    /// refers to and does not show.
    fn keeps_fragments(
        &self,
        recipes: &[Recipe; 2],
        index: usize,
        progress: &Progress,
    ) -> Result<bool, Error> {
        let fragments = &self.parsed(&recipes[0], index, progress)?.module;
        let whole = &self.parsed(&recipes[1], index, progress)?.module;
        let get_outline = |module: &Module, op| mix(module.fingerprint(op), module.body_fingerprint(op));
        // The outline depends on whether a named type is defined, and the text on indentation and aliases.
        let get_hashes =
            |module: &Module, op| [get_outline(module, op), hash_text(module.slice(module.span(op)))];
        let definitions = whole.ops().filter(|&op| whole.symbol(op).is_some());
        let hashes: FxHashSet<u64> = definitions.flat_map(|op| get_hashes(whole, op)).collect();
        Ok(fragments.top_level().all(|op| get_hashes(fragments, op).iter().any(|hash| hashes.contains(hash))))
    }

    fn count_changes(
        &self,
        before: &Recipe,
        after: &Recipe,
        index: usize,
        progress: &Progress,
    ) -> Result<Counts, Error> {
        let key = (self.catalog.series.key(before), self.catalog.series.key(after));
        if let Some(&known) = self.caches.counts.lock().unwrap().get(&key) {
            return Ok(known);
        }
        let old = self.understood(&*self.parsed(before, index, progress)?);
        let new = self.understood(&*self.parsed(after, index, progress)?);
        let counts = compare_with(&old, &new, &Overrides::default(), progress.cancellation())?.counts();
        self.caches.counts.lock().unwrap().insert(key, counts);
        Ok(counts)
    }

    /// Whether a snapshot has the same ops at the same handles as the previous one; `None` if the
    /// log does not show what was there. It matches nothing.
    pub fn is_same(&self, index: usize) -> Result<Option<bool>, Error> {
        self.is_same_with(index, &Progress::default())
    }

    /// Like [`is_same`](Self::is_same), and stops when `progress` is cancelled.
    pub fn is_same_with(&self, index: usize, progress: &Progress) -> Result<Option<bool>, Error> {
        let (Some(before), after) = self.catalog.series.change(index) else { return Ok(None) };
        self.compare_recipes(&[before, after], index, progress)
    }

    /// Whether the texts before and after a step are the same, if they can show that.
    fn compare_recipes(
        &self,
        recipes: &[Recipe; 2],
        index: usize,
        progress: &Progress,
    ) -> Result<Option<bool>, Error> {
        let series = &self.catalog.series;
        if !series.is_conclusive(index, &recipes[0]) {
            return Ok(None);
        }
        if series.key(&recipes[0]) == series.key(&recipes[1]) {
            return Ok(Some(true));
        }
        let before = match self.fingerprint(&recipes[0], index, progress) {
            Err(error) if error.is_unparsable() => None,
            outcome => outcome?,
        };
        let (Some(before), Some(after)) = (before, self.fingerprint(&recipes[1], index, progress)?) else {
            return Ok(None);
        };
        if before == after {
            return Ok(Some(true));
        }
        // If only masked references differ, the log does not show what they stood for.
        let mut masked = recipes.clone();
        if series.mask_for_comparison(&mut masked)
            && self.fingerprint(&masked[0], index, progress)?
                == self.fingerprint(&masked[1], index, progress)?
        {
            return Ok(None);
        }
        Ok(Some(false))
    }

    /// Two snapshots in the form in which they are compared. They have the lines and the ops of the
    /// [documents](Self::document), but an LLVM function that was dumped alone in one of them has no references to
    /// metadata or attribute groups in either.
    pub fn get_comparable_documents(
        &self,
        snapshots: [usize; 2],
        progress: &Progress,
    ) -> Result<[Arc<Document>; 2], Error> {
        let series = &self.catalog.series;
        let mut recipes = snapshots.map(|index| series.snapshot(index));
        series.mask_for_comparison(&mut recipes);
        let before = self.parsed(&recipes[0], snapshots[0], progress)?;
        let after = self.parsed(&recipes[1], snapshots[1], progress)?;
        Ok([self.understood(&before), self.understood(&after)])
    }

    /// [`is_same`](Self::is_same) on two threads, for a caller that will show the snapshot if it is not.
    pub fn is_same_or_prepare(&self, index: usize) -> Result<Option<bool>, Error> {
        self.is_same_or_prepare_with(index, &Progress::default())
    }

    /// Like [`is_same_or_prepare`](Self::is_same_or_prepare), and stops when `progress` is cancelled.
    pub fn is_same_or_prepare_with(&self, index: usize, progress: &Progress) -> Result<Option<bool>, Error> {
        let (series, (before, after)) = (&self.catalog.series, self.catalog.series.change(index));
        let prepare = || match before {
            Some(before) if series.key(&before) == series.key(&after) => {}
            // Text of the same length is often only renamed, and then the whole snapshot is not needed.
            Some(_) if !series.is_resized(index) => _ = self.fingerprint(&after, index, progress),
            _ => _ = self.document_with(index, progress),
        };
        // A change is shown against the snapshot before, which is read meanwhile.
        let judge = || {
            let same = self.is_same_with(index, progress);
            let previous = self.steps()[index].previous.filter(|_| matches!(same, Ok(Some(false))));
            _ = previous.map(|previous| {
                self.document_with(previous, progress).map(|it| it.module.whole_fingerprint())
            });
            same
        };
        rayon::join(judge, prepare).0
    }

    /// How the ops of one snapshot relate to those of any other, with the corrections applied.
    pub fn correspondence(&self, before: usize, after: usize) -> Result<Arc<Correspondence>, Error> {
        self.correspondence_with(before, after, &Progress::default())
    }

    /// Like [`correspondence`](Self::correspondence), and stops when `progress` is cancelled.
    pub fn correspondence_with(
        &self,
        before: usize,
        after: usize,
        progress: &Progress,
    ) -> Result<Arc<Correspondence>, Error> {
        let corrections = self.corrections_between(before, after);
        let key = rustc_hash::FxBuildHasher.hash_one((
            self.content_key(before),
            self.content_key(after),
            &corrections,
        ));
        self.caches.matches.get_or_compute(key, progress.cancellation(), || {
            let [old, new] = self.get_comparable_documents([before, after], progress)?;
            let matched =
                compare_with(&old, &new, &overrides(&old, &new, &corrections), progress.cancellation())?;
            let weight = (old.module.op_count() + new.module.op_count()) * BYTES_PER_OP;
            Ok(Weighted { value: matched.into(), weight })
        })
    }

    /// The manual links and unlinks.
    pub fn corrections(&self) -> Vec<Correction> {
        self.corrections.read().unwrap().clone()
    }

    /// Replaces them. Of two for the same ops the later holds, and one whose op is not there is ignored.
    pub fn set_corrections(&self, corrections: Vec<Correction>) {
        *self.corrections.write().unwrap() = corrections;
    }

    /// Those that apply, each turned to run from `before` to `after`.
    pub(super) fn corrections_between(&self, before: usize, after: usize) -> Vec<Correction> {
        let all = self.corrections.read().unwrap();
        let both_ways = all.iter().flat_map(|it| [(&it.before, &it.after, it), (&it.after, &it.before, it)]);
        let applying = both_ways.filter(|(from, to, _)| (from.snapshot, to.snapshot) == (before, after));
        applying.map(|(from, to, it)| Correction { before: from.clone(), after: to.clone(), ..*it }).collect()
    }

    /// The fingerprint of a text, or `None` if it has a function of which only a loop is known.
    pub(super) fn fingerprint(
        &self,
        recipe: &Recipe,
        index: usize,
        progress: &Progress,
    ) -> Result<Option<u64>, Error> {
        let key = self.catalog.series.key(recipe);
        if let Some(&known) = self.caches.fingerprints.lock().unwrap().get(&key) {
            return Ok(known);
        }
        let module = &self.parsed(recipe, index, progress)?.module;
        let fingerprint = (!is_incomplete(module.text())).then(|| module.whole_fingerprint());
        self.caches.fingerprints.lock().unwrap().insert(key, fingerprint);
        Ok(fingerprint)
    }
}

fn overrides(before: &Document, after: &Document, corrections: &[Correction]) -> Overrides {
    let find = |document: &Document, op: &OpAt| document.module.op_named_at(op.line, &op.name);
    let found = |it: &Correction| Some((find(before, &it.before).zip(find(after, &it.after))?, it.linked));
    let mut overrides = Overrides::default();
    for (ops, is_linked) in corrections.iter().filter_map(found).collect::<BTreeMap<_, _>>() {
        if is_linked { &mut overrides.links } else { &mut overrides.unlinks }.push(ops);
    }
    overrides
}
