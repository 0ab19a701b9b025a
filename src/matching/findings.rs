//! The links between ops that the matcher has found, before they are grouped into pairs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::method::Method;
use super::overrides::Overrides;
use crate::ir::{Module, Op, Value};

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub before: Op,
    pub after: Op,
    pub method: Method,
}

/// What the cascade found. An op's first link is its best.
#[derive(Default)]
pub(super) struct Findings {
    pub links: Vec<Link>,
    pub arguments: Vec<(Value, Value)>,
    /// An op before that has no link, and an op after that computes the same.
    pub duplicates: FxHashMap<Op, Op>,
}

impl Findings {
    /// Links two ops that have the same inside, and all that is inside.
    pub fn zip(&mut self, modules: [&Module; 2], (before, after): (Op, Op), method: Method) {
        self.links.push(Link { before, after, method });
        self.zip_inside(modules, (before, after), method);
    }

    pub fn zip_inside(&mut self, [old, new]: [&Module; 2], (before, after): (Op, Op), method: Method) {
        fn arguments(module: &Module, op: Op) -> impl Iterator<Item = Value> {
            module.op_blocks(op).flat_map(|block| module.arguments(block)).copied()
        }
        self.arguments.extend(arguments(old, before).zip(arguments(new, after)));
        for (before, after) in old.descendants(before).zip(new.descendants(after)) {
            self.links.push(Link { before, after, method });
            self.arguments.extend(arguments(old, before).zip(arguments(new, after)));
        }
    }

    pub fn apply(&mut self, overrides: &Overrides) {
        if *overrides == Overrides::default() {
            return;
        }
        let (olds, news): (FxHashSet<_>, FxHashSet<_>) = overrides.links.iter().copied().unzip();
        self.links.retain(|link| !olds.contains(&link.before) && !news.contains(&link.after));
        self.links.extend(overrides.links.iter().map(|&(before, after)| Link {
            before,
            after,
            method: Method::Manual,
        }));
        let denied: FxHashSet<_> = overrides.unlinks.iter().copied().collect();
        self.links.retain(|link| !denied.contains(&(link.before, link.after)));
    }
}
