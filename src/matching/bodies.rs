//! Matches the ops inside opaque bodies, once their owners are matched.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::by_key;
use super::findings::{Findings, Link};
use super::method::Method;
use super::net::{has_opaque_body, print};
use crate::analysis::Document;
use crate::ir::{Op, hash_text, mix};
use crate::task::{Cancellation, Cancelled};

/// Adds the links that follow from those in `findings` from position `first` on.
pub(super) fn link(
    before: &Document,
    after: &Document,
    findings: &mut Findings,
    first: usize,
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    let (documents, modules) = ([before, after], [&*before.module, &*after.module]);
    // A body that has a counterpart has nothing to do with the other ops that its owner became.
    let (mut rewritten, mut spent) = (Vec::new(), FxHashSet::default());
    for index in first..findings.links.len() {
        cancellation.check()?;
        let link = findings.links[index];
        let bodies = (has_opaque_body(before, link.before), has_opaque_body(after, link.after));
        if bodies == (true, true) {
            spent.extend([(0, link.before), (1, link.after)]);
        }
        match bodies {
            (false, false) => {}
            _ if link.method == Method::Call => {}
            (true, true) if print(before, link.before) == print(after, link.after) => {
                findings.zip_inside(modules, (link.before, link.after), link.method);
            }
            _ => rewritten.push(link),
        }
    }
    // The ops of a body may have gone into another body, or be loose among what their owner became.
    let mut groups = FxHashMap::<Op, Op>::default();
    for link in &rewritten {
        groups.entry(link.after).or_insert(link.before);
    }
    let mut members = [Vec::new(), Vec::new()];
    let mut seen = FxHashSet::default();
    for link in &rewritten {
        cancellation.check()?;
        for (side, owner) in [link.before, link.after].into_iter().enumerate() {
            let group = u64::from(groups[&link.after].as_u32());
            let key = |op| (mix(group, hash_text(modules[side].name(op))), op);
            match has_opaque_body(documents[side], owner) {
                _ if !seen.insert((side, owner, group)) => {}
                true => members[side].extend(modules[side].descendants(owner).map(key)),
                false => members[side].push(key(owner)),
            }
        }
    }
    let (mut linked, [old, new]) = ([FxHashSet::default(), FxHashSet::default()], members);
    by_key(old.into_iter(), new.into_iter(), |old, new| {
        // A fused body ends as its last owner's did.
        for (&before, &after) in old.iter().rev().zip(new.iter().rev()) {
            findings.links.push(Link { before, after, method: Method::Body });
            linked[0].insert(before);
            linked[1].insert(after);
        }
    });
    // An op that had no body is the origin of all of its new one, and likewise in reverse.
    for Link { before: old, after: new, .. } in rewritten {
        if !has_opaque_body(before, old) && spent.insert((1, new)) {
            let fresh = modules[1].descendants(new).filter(|op| !linked[1].contains(op));
            findings.links.extend(fresh.map(|after| Link { before: old, after, method: Method::Body }));
        } else if !has_opaque_body(after, new) && spent.insert((0, old)) {
            let lost = modules[0].descendants(old).filter(|op| !linked[0].contains(op));
            findings.links.extend(lost.map(|before| Link { before, after: new, method: Method::Body }));
        }
    }
    Ok(())
}
