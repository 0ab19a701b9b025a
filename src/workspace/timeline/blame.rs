//! Finds the pass that created an op's work, and the passes that last changed the op.

use super::shortcuts::Shortcuts;
use super::{Error, Timeline};
use crate::analysis::Document;
use crate::ir::{Op, Progress, Speller};
use crate::matching::{Correspondence, Side};
use crate::profile::{LineageRole, LineageRoles, Part, Parts};

/// Which passes made an op what it is. Each is a step whose [`cause`](Timeline::cause) names the pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Blame {
    /// The first snapshot that has the op's work, and the op that does it there.
    pub origin: (usize, Op),
    /// Whether a pass brought it in there. If not, the log shows nothing earlier.
    pub is_introduced: bool,
    /// The op of the previous snapshot that it was made from, if any.
    pub source: Option<Op>,
    /// The steps since then that only outlined, wrapped or renamed it, the earliest first.
    pub packaging: Vec<usize>,
    /// The last step that changed its result types, since it has had its name.
    pub types: Option<usize>,
    /// For each of its attributes, the last step that set it, since the op has had its name.
    pub attributes: Vec<(String, Option<usize>)>,
}

impl Timeline {
    /// Finds the passes that created an op's work and last changed the op. It gives `None` if it is cancelled.
    pub fn blame(&self, snapshot: usize, op: Op, progress: &Progress) -> Result<Option<Blame>, Error> {
        match self.find_blame(snapshot, op, progress) {
            Err(Error::Cancelled) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn find_blame(&self, snapshot: usize, op: Op, progress: &Progress) -> Result<Blame, Error> {
        let mut shortcuts = Shortcuts::new(self, progress);
        let hashes = OpHashes::new(&*self.document_with(snapshot, &shortcuts.progress)?, op);
        let mut blame = Blame {
            origin: (snapshot, op),
            is_introduced: false,
            source: None,
            packaging: Vec::new(),
            types: None,
            attributes: hashes.attributes.iter().map(|(key, _)| (key.clone(), None)).collect(),
        };
        while let (step, op) = blame.origin
            && let Some(previous) = self.find_previous(step, &shortcuts.progress)?
        {
            progress.set(1.0 - step as f32 / snapshot as f32);
            if let Some(ops) = shortcuts.cross(step, previous, &[op])? {
                blame.origin = (previous, ops[0]);
                continue;
            }
            let before = self.document_with(previous, &shortcuts.progress)?;
            let after = self.document_with(step, &shortcuts.progress)?;
            let matched = self.correspondence_with(previous, step, &shortcuts.progress)?;
            let source = matched.counterpart(Side::After, op);
            if let Some(twin) = source.filter(|&source| before.module.name(source) == after.module.name(op)) {
                if blame.packaging.is_empty() {
                    blame.record_changes(step, &OpHashes::new(&before, twin), &hashes);
                }
                blame.origin = (previous, twin);
            } else if let Some(work) = find_packaged_work(&before, &after, &matched, op) {
                blame.packaging.insert(0, step);
                blame.origin = (previous, work);
            } else {
                blame.is_introduced = source.is_some() || !self.is_first_sight(step, &shortcuts.progress)?;
                blame.source = source;
                break;
            }
        }
        Ok(blame)
    }
}

impl Blame {
    /// Attributes to `step` each difference between `earlier` and `current` that no later step accounts for.
    fn record_changes(&mut self, step: usize, earlier: &OpHashes, current: &OpHashes) {
        if earlier.types != current.types {
            self.types.get_or_insert(step);
        }
        for ((_, last_step), attribute) in self.attributes.iter_mut().zip(&current.attributes) {
            if !earlier.attributes.contains(attribute) {
                last_step.get_or_insert(step);
            }
        }
    }
}

/// The op of `before` that already did the work of `op`, if the pass only outlined, wrapped or renamed it. `op` is an
/// op of `after` that is new or has a new name.
fn find_packaged_work(before: &Document, after: &Document, matched: &Correspondence, op: Op) -> Option<Op> {
    let (old_parts, new_parts) =
        (Parts::new(&before.module, &before.meanings), Parts::new(&after.module, &after.meanings));
    let source = matched.counterpart(Side::After, op);
    let has_packaged_source = source.is_some_and(|source| is_package(before, &old_parts, source));
    if is_package(after, &new_parts, op) {
        if has_packaged_source {
            return source;
        }
        return matched.counterpart(Side::After, find_main_work(after, op)?);
    }
    let source = source.filter(|_| !has_packaged_source)?;
    // An op such as an insertion becomes the loads and stores of a kernel that is created around them.
    let is_wrapped = after.module.parent(op).is_some_and(|parent| {
        is_package(after, &new_parts, parent) && matched.counterpart(Side::After, parent) == Some(source)
    });
    let is_one_to_one =
        matched.pairs_of(Side::After, op).all(|pair| pair.before.len() == 1 && pair.after.len() == 1);
    (is_wrapped || is_one_to_one && is_generic_form(before, source, after, op)).then_some(source)
}

/// Whether `generic` spells out in a body what `named`, an op of the same dialect and category, says by its name.
fn is_generic_form(before: &Document, named: Op, after: &Document, generic: Op) -> bool {
    let has_same_dialect =
        before.module.name(named).split('.').next() == after.module.name(generic).split('.').next();
    has_same_dialect
        && before.module.regions(named).is_empty()
        && after.meanings.label(generic).is_some()
        && !after.module.regions(generic).is_empty()
        && before.meanings.category(named) == after.meanings.category(generic)
}

/// Whether `op` only holds or launches a unit of code: a function, an executable or a dispatch.
fn is_package(document: &Document, parts: &Parts<'_>, op: Op) -> bool {
    let module = &document.module;
    matches!(parts.part(op), Some(Part::Function | Part::Dispatch))
        || module.symbol(op).is_some() && !module.regions(op).is_empty()
}

/// The op with the highest role in `package` or in its callee. Among equals, products and reductions go first, and
/// then text order decides.
fn find_main_work(document: &Document, package: Op) -> Option<Op> {
    let Document { module, meanings } = document;
    let roles = LineageRoles::new(module, meanings);
    let holder = if module.regions(package).is_empty() { module.callee(package)? } else { package };
    module
        .descendants(holder)
        .rev()
        .filter(|&op| document.whole(op) == op && roles.get_role(op) > LineageRole::Container)
        .max_by_key(|&op| (roles.get_role(op), matches!(meanings.category(op), Some("matmul" | "reduction"))))
}

/// Hashes of an op's types and attributes.
struct OpHashes {
    types: Vec<u64>,
    attributes: Vec<(String, u64)>,
}

impl OpHashes {
    fn new(Document { module, meanings }: &Document, op: Op) -> Self {
        let mut speller = Speller::new(module);
        Self {
            types: module
                .results(op)
                .map(|result| speller.hash(&meanings.type_of(module, result), op))
                .collect(),
            attributes: module
                .attributes(op)
                .iter()
                .map(|it| (it.key.into(), speller.hash(it.value, op)))
                .collect(),
        }
    }
}
