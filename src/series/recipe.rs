//! Which dumps the text of a snapshot, or of one part of it, is made from.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::dump::{Extent, Fill, Slot};
use super::index::Series;

/// How many excerpts are worked into one part. Past that only the latest is.
const MAX_EXCERPTS: usize = 64;

/// A dump's text, or a stretch of it, in which later fragments replace some parts.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// The step that printed the text; `None` for no text, to which fragments are only added.
    pub dump: Option<usize>,
    /// The stretch, or `None` for all.
    pub stretch: Option<Range<usize>>,
    /// What is replaced, in order.
    pub patches: Vec<Patch>,
    /// The steps whose excerpts are then worked in, in order.
    pub excerpts: Vec<usize>,
    /// The sorted symbols of the parts whose [numbered references](super::Grammar::mask_references) are masked.
    pub masked: Vec<Arc<str>>,
}

impl Recipe {
    /// The latest step that the text comes from, not counting its patches.
    pub(super) fn last_step(&self) -> Option<usize> {
        self.excerpts.last().copied().or(self.dump)
    }
}

/// A fragment that replaces a part.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The part, in the text that is patched.
    pub replaced: Range<usize>,
    pub(super) slot: usize,
    /// What replaces it.
    pub fragment: Recipe,
}

impl Series {
    /// The whole snapshot.
    pub fn snapshot(&self, index: usize) -> Recipe {
        self.make_recipe(self.dumps[index].root, None, index)
    }

    /// The smallest texts that show what a step changed: the parts that it dumped, before and after.
    /// There is no text before if the log had not shown those parts.
    pub fn change(&self, index: usize) -> (Option<Recipe>, Recipe) {
        let dump = &self.dumps[index];
        let previous = self.steps()[index].previous.filter(|_| dump.extent != Extent::Nothing);
        if dump.fragments.is_empty() {
            return (previous.map(|previous| self.snapshot(previous)), self.snapshot(index));
        }
        let mut before = Vec::new();
        let mut after = Vec::new();
        for (position, fragment) in dump.fragments.iter().enumerate() {
            let to_patch = |recipe| Patch { replaced: 0..0, slot: fragment.slot, fragment: recipe };
            let slot = &self.slots[fragment.slot];
            if let Some(previous) = previous {
                if let Some(&fill) = slot.get_fills_before(index).last() {
                    before.push(to_patch(self.make_fill_recipe(fill, previous)));
                } else if !slot.span.is_empty() {
                    before.push(to_patch(self.make_recipe(slot.host, Some(slot.span.clone()), previous)));
                }
            }
            after.push(to_patch(self.make_fill_recipe(Fill { step: index, fragment: position }, index)));
        }
        // As patches of an empty text, the fragments are masked as they are in a snapshot.
        let needs_patching = after.len() > 1 || self.has_numbered_references(index);
        let join = |mut patches: Vec<Patch>| match needs_patching {
            true => Recipe { patches, ..Recipe::default() },
            false => patches.swap_remove(0).fragment,
        };
        ((!before.is_empty()).then(|| join(before)), join(after))
    }

    /// Whether equal texts of a step's [`change`](Self::change) prove that the snapshot is unchanged, and unequal
    /// ones that it has changed. They do not if one is truncated, or if the step also removes other fragments.
    pub fn is_conclusive(&self, index: usize, before: &Recipe) -> bool {
        !self.steps()[index].cut && !self.dumps[index].is_absorbing && !self.is_truncated(before)
    }

    /// Masks in each of two snapshots the references that the other has lost by splicing, so that they can be
    /// compared. Returns whether there were any.
    pub fn mask_for_comparison(&self, recipes: &mut [Recipe; 2]) -> bool {
        let spliced = recipes.each_ref().map(|recipe| self.list_masked_patches(recipe));
        for (side, recipe) in recipes.iter_mut().enumerate() {
            if recipe.dump.is_some_and(|dump| self.has_numbered_references(dump)) {
                let is_unmasked = |symbol: &&Arc<str>| spliced[side].binary_search(symbol).is_err();
                recipe.masked = spliced[1 - side].iter().filter(is_unmasked).cloned().collect();
            }
        }
        recipes.iter().any(|recipe| !recipe.masked.is_empty())
    }

    /// A hash that is equal for recipes that give the same text.
    pub fn key(&self, recipe: &Recipe) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        (recipe.dump.map(|dump| self.dumps[dump].hash), &recipe.stretch, &recipe.masked).hash(&mut hasher);
        for &step in &recipe.excerpts {
            (self.dumps[step].hash, &self.dumps[step].extent).hash(&mut hasher);
        }
        for patch in &recipe.patches {
            (&patch.replaced, self.key(&patch.fragment)).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn has_numbered_references(&self, step: usize) -> bool {
        self.dumps[step].grammar.is_some_and(|grammar| grammar.has_numbered_references())
    }

    /// The sorted symbols of the patches that splicing masks.
    fn list_masked_patches(&self, recipe: &Recipe) -> Vec<Arc<str>> {
        let mut symbols = Vec::new();
        for patch in &recipe.patches {
            if patch.fragment.last_step().is_some_and(|step| self.has_numbered_references(step)) {
                symbols.extend(self.slots[patch.slot].symbol.clone());
            }
        }
        symbols.sort_unstable();
        symbols
    }

    fn is_truncated(&self, recipe: &Recipe) -> bool {
        let is_cut = |step: usize| {
            let reaches_end = recipe.stretch.as_ref().is_none_or(|it| it.end >= self.dumps[step].span.end);
            self.steps()[step].cut && reaches_end
        };
        recipe.last_step().is_some_and(is_cut)
            || recipe.patches.iter().any(|patch| self.is_truncated(&patch.fragment))
    }

    /// The recipe of a stretch of `dump`, as it is at step `at`.
    fn make_recipe(&self, dump: Option<usize>, stretch: Option<Range<usize>>, at: usize) -> Recipe {
        let slots = dump.map_or(&self.loose[self.dumps[at].program], |dump| &self.dumps[dump].slots);
        let mut free_offset = stretch.as_ref().map_or(0, |stretch| stretch.start + 1);
        let end = stretch.as_ref().map_or(usize::MAX, |stretch| stretch.end);
        let first = slots.partition_point(|&slot| self.slots[slot].span.start < free_offset);
        let mut patches = Vec::new();
        for &index in &slots[first..] {
            let slot = &self.slots[index];
            if slot.span.start >= end {
                break;
            }
            // A slot inside one that has been filled since is gone.
            let is_gone = slot.span.start < free_offset || slot.absorbed.is_some_and(|step| step <= at);
            if !is_gone && let Some(&fill) = slot.get_fills_before(at + 1).last() {
                free_offset = slot.span.end;
                patches.push(Patch {
                    replaced: slot.span.clone(),
                    slot: index,
                    fragment: self.make_fill_recipe(fill, at),
                });
            }
        }
        Recipe { dump, stretch, patches, ..Recipe::default() }
    }

    fn make_fill_recipe(&self, fill: Fill, at: usize) -> Recipe {
        let dump = &self.dumps[fill.step];
        let fragment = &dump.fragments[fill.fragment];
        match dump.extent {
            Extent::Excerpt(_) => self.make_excerpt_recipe(fill.step, &self.slots[fragment.slot]),
            _ => self.make_recipe(Some(fill.step), fragment.stretch.clone(), at),
        }
    }

    /// The part that a step showed an excerpt of: its last whole text, and the excerpts since.
    fn make_excerpt_recipe(&self, step: usize, slot: &Slot) -> Recipe {
        let fills = slot.get_fills_before(step + 1);
        let whole = fills.iter().rposition(|fill| self.dumps[fill.step].extent == Extent::All);
        let mut recipe = Recipe::default();
        if let Some(position) = whole {
            let Fill { step, fragment } = fills[position];
            recipe.dump = Some(step);
            recipe.stretch = self.dumps[step].fragments[fragment].stretch.clone();
        } else if !slot.span.is_empty() {
            recipe.dump = slot.host;
            recipe.stretch = Some(slot.span.clone());
        }
        recipe.excerpts =
            fills[whole.map_or(0, |position| position + 1)..].iter().map(|fill| fill.step).collect();
        recipe.excerpts.dedup_by_key(|&mut excerpt| self.dumps[excerpt].hash);
        if recipe.excerpts.len() > MAX_EXCERPTS {
            recipe.excerpts.clear();
        }
        recipe.excerpts.pop();
        recipe.excerpts.push(step);
        recipe
    }
}
