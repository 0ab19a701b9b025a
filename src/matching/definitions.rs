//! Pairs modules, functions and globals, and settles those whose contents did not change.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::equal_runs;
use super::findings::Findings;
use super::method::Method;
use crate::ir::{Module, Op, hash_text, mix};
use crate::task::{Cancellation, Cancelled};

/// How many definitions a renamed and changed one is compared with.
const MAX_RIVALS: usize = 16;

/// The ops directly in a definition that are not definitions. `None` is the top level.
pub(super) type Scope = Option<Op>;

pub(super) struct Definitions {
    /// The scopes that differ, before and after. One that is new or gone has only one side.
    pub scopes: Vec<[Option<Scope>; 2]>,
    /// Every definition of each side, and its counterpart.
    pub counterparts: [FxHashMap<Op, Option<Op>>; 2],
}

#[derive(Clone, Copy)]
struct Definition {
    op: Op,
    /// A hash of its name and of those around it.
    path: u64,
    body: u64,
}

/// The ops that stand alone among symbols, in text order.
fn definitions(module: &Module, cancellation: &Cancellation) -> Result<Vec<Definition>, Cancelled> {
    let (mut found, mut pending) = (Vec::new(), vec![(None, 0)]);
    while let Some((holder, outer)) = pending.pop() {
        cancellation.check()?;
        let children: Vec<_> =
            holder.map_or_else(|| module.top_level().collect(), |op| module.children(op).collect());
        let is_code = holder.is_some() && !children.iter().all(|&op| module.stands_alone(op));
        for op in children.into_iter().filter(|&op| module.stands_alone(op)) {
            if module.symbol(op).is_some() || !is_code && !module.regions(op).is_empty() {
                let path = mix(outer, hash_text(module.symbol(op).unwrap_or(module.name(op))));
                found.push(Definition { op, path, body: module.body_fingerprint(op) });
                pending.push((Some(op), path));
            }
        }
    }
    found.sort_unstable_by_key(|definition| definition.op);
    Ok(found)
}

/// The ways to recognise a definition, the surest first.
const KEYS: [fn(&Module, &Definition) -> Option<u64>; 7] = [
    |_, it| Some(mix(it.path, it.body)),
    |module, it| module.symbol(it.op).map(|_| it.path),
    |module, it| module.symbol(it.op).map(|symbol| mix(hash_text(symbol), hash_text(module.name(it.op)))),
    |module, it| module.symbol(it.op).map(hash_text),
    // A nameless initializer is known by the global that it sets last.
    |module, it| {
        let last = module
            .descendants(it.op)
            .rfind(|&op| module.names_symbol(op))
            .filter(|_| module.symbol(it.op).is_none())?;
        Some(hash_text(module.symbol(module.callee(last)?)?))
    },
    |module, it| (module.descendants(it.op).len() > 1).then_some(it.body),
    |_, it| Some(it.path),
];

impl Definitions {
    pub fn pair(
        before: &Module,
        after: &Module,
        findings: &mut Findings,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        if before.digest_with(cancellation)?.has_same_outline(after.digest_with(cancellation)?) {
            before
                .top_level()
                .zip(after.top_level())
                .for_each(|ops| findings.zip([before, after], ops, Method::Identical));
            return Ok(Self { scopes: Vec::new(), counterparts: Default::default() });
        }
        let (modules, all) =
            ([before, after], [definitions(before, cancellation)?, definitions(after, cancellation)?]);
        let counterparts = all.each_ref().map(|all| all.iter().map(|it| (it.op, None)).collect());
        let mut this = Self { scopes: vec![[Some(None); 2]], counterparts };
        this.pair_wrapped(modules, &all);
        for key in KEYS {
            cancellation.check()?;
            let [old, new] = [0, 1].map(|side| {
                this.unpaired(&all, side).filter_map(move |it| Some((key(modules[side], it)?, it.op)))
            });
            equal_runs(old, new).into_iter().for_each(|(old, new)| this.join(old, new));
        }
        this.pair_renamed(modules, &all);

        let bodies: FxHashMap<_, _> = all[1].iter().map(|it| (it.op, it.body)).collect();
        let mut settled = None;
        for old in &all[0] {
            cancellation.check()?;
            match this.counterparts[0][&old.op] {
                _ if settled.is_some_and(|outer| before.contains(outer, old.op)) => {}
                Some(new) if bodies[&new] == old.body => {
                    settled = Some(old.op);
                    findings.zip(modules, (old.op, new), Method::Identical);
                }
                new => this.scopes.push([Some(Some(old.op)), new.map(Some)]),
            }
        }
        let new: Vec<_> = this.unpaired(&all, 1).map(|it| [None, Some(Some(it.op))]).collect();
        this.scopes.extend(new);
        Ok(this)
    }

    fn unpaired<'a>(
        &'a self,
        all: &'a [Vec<Definition>; 2],
        side: usize,
    ) -> impl Iterator<Item = &'a Definition> {
        all[side].iter().filter(move |it| self.counterparts[side][&it.op].is_none())
    }

    fn join(&mut self, old: Op, new: Op) {
        self.counterparts[0].insert(old, Some(new));
        self.counterparts[1].insert(new, Some(old));
    }

    /// Pairs a function with its copy under a new name, even if a wrapper has taken the old name.
    fn pair_wrapped(&mut self, modules: [&Module; 2], [old, new]: &[Vec<Definition>; 2]) {
        let paths: FxHashSet<_> = old.iter().map(|it| it.path).collect();
        let kept: FxHashSet<_> = new.iter().map(|it| (it.path, it.body)).collect();
        let key = |side: usize, it: &Definition| {
            (modules[side].descendants(it.op).len() > 1).then_some((it.body, it.op))
        };
        let emptied = old.iter().filter(|it| !kept.contains(&(it.path, it.body))).filter_map(|it| key(0, it));
        let fresh = new.iter().filter(|it| !paths.contains(&it.path)).filter_map(|it| key(1, it));
        equal_runs(emptied, fresh).into_iter().for_each(|(old, new)| self.join(old, new));
    }

    /// Pairs what is left by the ops inside, most of which must be shared.
    fn pair_renamed(&mut self, modules: [&Module; 2], all: &[Vec<Definition>; 2]) {
        let [old, mut new] = [0, 1].map(|side| {
            let module = modules[side];
            let prints = |op| module.children(op).map(|op| module.fingerprint(op)).collect::<FxHashSet<_>>();
            self.unpaired(all, side)
                .map(|it| (it.op, prints(it.op)))
                .filter(|(_, prints)| prints.len() > 1)
                .collect::<VecDeque<_>>()
        });
        for (op, prints) in old {
            let is_alike = |(_, others): &(Op, FxHashSet<u64>)| {
                prints.intersection(others).count() * 3 > prints.len() + others.len()
            };
            if let Some((twin, _)) =
                new.iter().take(MAX_RIVALS).position(is_alike).and_then(|at| new.remove(at))
            {
                self.join(op, twin);
            }
        }
    }
}
