//! The matches found so far between two nets. The steps of the cascade are its methods, each in
//! its own file.

use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::findings::{Findings, Link};
use super::method::Method;
use super::net::{NONE, Net};
use super::overrides::Overrides;
use super::places::{Fused, locate};
use super::{bodies, cones};
use crate::analysis::Document;
use crate::ir::Op;
use crate::task::{Cancellation, Cancelled};

pub(super) struct Pairing<'d> {
    pub before: Net<'d>,
    pub after: Net<'d>,
    pub fused: Fused,
    /// For each scope, whether both sides have it.
    pub is_shared: Vec<bool>,
    /// For each node before, a hash of it and of all that it is computed from.
    pub cones: Vec<u64>,
    /// For each node before, the first with the same cone.
    pub originals: Vec<u32>,
    /// Each node's first match.
    to_after: Vec<u32>,
    to_before: Vec<u32>,
    pub links: Vec<(u32, u32, Method)>,
    /// How many of the links have been spread from, on exact evidence alone.
    pub spread_count: usize,
    pub cancellation: &'d Cancellation,
}

impl<'d> Pairing<'d> {
    pub fn new(
        before: &'d Document,
        after: &'d Document,
        definitions: &Definitions,
        overrides: &Overrides,
        cancellation: &'d Cancellation,
    ) -> Result<Self, Cancelled> {
        let [mut before, mut after] = Net::both([before, after], definitions, cancellation)?;
        let (cones, originals) = cones::of_before(&before, cancellation)?;
        let mut this = Self {
            fused: locate(&mut before, &mut after, cancellation)?,
            is_shared: definitions.scopes.iter().map(|scopes| scopes.iter().all(Option::is_some)).collect(),
            cones,
            originals,
            to_after: vec![NONE; before.nodes.len()],
            to_before: vec![NONE; after.nodes.len()],
            links: Vec::new(),
            spread_count: 0,
            cancellation,
            before,
            after,
        };
        for scope in 0..definitions.scopes.len() {
            this.join(this.before.roots[scope], this.after.roots[scope], Method::Symbol);
        }
        if !overrides.links.is_empty() {
            let nodes = |net: &Net<'_>| {
                net.ids().rev().filter(|&id| net[id].argument.is_none()).map(|id| (net[id].op, id)).collect()
            };
            let [old_nodes, new_nodes]: [FxHashMap<Op, u32>; 2] = [nodes(&this.before), nodes(&this.after)];
            for (old, new) in
                overrides.links.iter().filter_map(|(old, new)| old_nodes.get(old).zip(new_nodes.get(new)))
            {
                this.join(*old, *new, Method::Manual);
            }
        }
        Ok(this)
    }

    /// What a node before became, or chiefly became.
    pub fn fate(&self, old: u32) -> Option<u32> {
        self.to_after.get(old as usize).copied().filter(|&new| new != NONE)
    }

    /// What a node after came from, or chiefly came from.
    pub fn origin(&self, new: u32) -> Option<u32> {
        self.to_before.get(new as usize).copied().filter(|&old| old != NONE)
    }

    /// The origin of a node that is its origin's chief match.
    pub fn twin(&self, new: u32) -> Option<u32> {
        self.origin(new).filter(|&old| self.fate(old) == Some(new))
    }

    pub fn open_before(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.before.ids().filter(|&old| self.to_after[old as usize] == NONE)
    }

    pub fn open_after(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.after.ids().filter(|&new| self.to_before[new as usize] == NONE)
    }

    /// Whether both sides have nodes left.
    pub fn has_candidates(&self) -> bool {
        self.open_before().next().is_some() && self.open_after().next().is_some()
    }

    /// Whether both are nodes, and neither has a match.
    pub fn are_open(&self, old: u32, new: u32) -> bool {
        self.to_after.get(old as usize) == Some(&NONE) && self.to_before.get(new as usize) == Some(&NONE)
    }

    /// Matches two nodes one to one, unless either has a match.
    pub fn join(&mut self, old: u32, new: u32, method: Method) {
        if self.are_open(old, new) {
            self.link(old, new, method);
        }
    }

    /// Matches two nodes, besides the matches that they have.
    pub fn link(&mut self, old: u32, new: u32, method: Method) {
        for (first, other) in
            [(&mut self.to_after[old as usize], new), (&mut self.to_before[new as usize], old)]
        {
            *first = if *first == NONE { other } else { *first };
        }
        self.links.push((old, new, method));
    }

    /// Turns what is known of nodes into what is known of ops and values.
    pub fn report(&self, findings: &mut Findings) -> Result<(), Cancelled> {
        let first = findings.links.len();
        for &(old, new, method) in &self.links {
            let (old, new) = (&self.before[old], &self.after[new]);
            match old.argument.zip(new.argument) {
                Some(arguments) => findings.arguments.push(arguments),
                None => findings.links.push(Link { before: old.op, after: new.op, method }),
            }
        }
        bodies::link(self.before.document, self.after.document, findings, first, self.cancellation)?;
        let mut survivors = FxHashMap::default();
        for old in self.before.ids().rev().filter(|&old| self.before[old].argument.is_none()) {
            survivors.extend(self.fate(old).map(|new| (self.originals[old as usize], self.after[new].op)));
        }
        let duplicate =
            |old: u32| Some((self.before[old].op, *survivors.get(&self.originals[old as usize])?));
        findings.duplicates.extend(
            self.open_before().filter(|&old| self.before[old].argument.is_none()).filter_map(duplicate),
        );
        Ok(())
    }
}
