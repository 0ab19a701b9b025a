//! The tree of scopes that location names spell, such as `jit(f)/layer3/attention`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::Document;
use crate::ir::Op;

/// Deeper scopes are cut off.
const MAX_DEPTH: usize = 24;

pub type Scope = u32;

/// The scope that holds all others.
pub const OUTERMOST: Scope = 0;

struct ScopeData {
    name: Arc<str>,
    parent: Scope,
    depth: u32,
}

pub struct Scopes<'d> {
    document: &'d Document,
    all: Vec<ScopeData>,
    by_path: FxHashMap<&'d str, Scope>,
    by_name: FxHashMap<(Scope, Arc<str>), Scope>,
}

impl<'d> Scopes<'d> {
    pub fn new(document: &'d Document) -> Self {
        let all = vec![ScopeData { name: "".into(), parent: OUTERMOST, depth: 0 }];
        Self { document, all, by_path: FxHashMap::default(), by_name: FxHashMap::default() }
    }

    /// The scope that an op's location names. The last part of the name is the op's own.
    pub fn of(&mut self, op: Op) -> Option<Scope> {
        let Document { module, meanings } = self.document;
        let (path, _) = module.loc_name(module.loc(op)?)?.rsplit_once('/')?;
        if let Some(&scope) = self.by_path.get(path) {
            return Some(scope);
        }
        let mut scope = OUTERMOST;
        for name in meanings.rewrite_location(path).split('/').filter(|name| !name.is_empty()).take(MAX_DEPTH)
        {
            scope = *self.by_name.entry((scope, name.into())).or_insert_with_key(|(parent, name)| {
                let depth = self.all[*parent as usize].depth + 1;
                self.all.push(ScopeData { name: name.clone(), parent: *parent, depth });
                self.all.len() as Scope - 1
            });
        }
        self.by_path.insert(path, scope);
        Some(scope)
    }

    pub fn name(&self, scope: Scope) -> &Arc<str> {
        &self.all[scope as usize].name
    }

    /// The innermost scope that holds both.
    pub fn common(&self, mut a: Scope, mut b: Scope) -> Scope {
        while a != b {
            let deeper =
                if self.all[a as usize].depth > self.all[b as usize].depth { &mut a } else { &mut b };
            *deeper = self.all[*deeper as usize].parent;
        }
        a
    }

    /// The scope on the way from where `outer` and `inner` part to `inner`; `None` if `inner` holds `outer`.
    pub fn step(&self, mut outer: Scope, mut inner: Scope) -> Option<Scope> {
        let mut step = None;
        while outer != inner {
            if self.all[inner as usize].depth >= self.all[outer as usize].depth {
                step = Some(inner);
                inner = self.all[inner as usize].parent;
            } else {
                outer = self.all[outer as usize].parent;
            }
        }
        step
    }
}
