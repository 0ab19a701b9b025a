//! Carries the principal descendants of some ops across one pass, and leaves their support ops behind.
//!
//! Following every op that a lowering makes does not converge: CSE shares one empty tensor among fifty ops, and
//! cloning then puts it into every kernel. So of the ops that one op became, only those with the highest
//! [`LineageRole`] are followed. `docs/series.md` lists the rules.

use rustc_hash::FxHashSet;

use super::{Change, Correspondence, Direction, Event, EventKind, Method, Reason, Side, follow};
use crate::analysis::Document;
use crate::ir::{EntityRef, Op};
use crate::profile::{LineageRole, LineageRoles};

/// How many ops upstream of a movement are searched for its producer, through reshapes and other support.
const MAX_PRODUCER_DISTANCE: usize = 4;

/// What some ops are in one snapshot. Each list is in text order, and no op is in two of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    /// The ops that do their computation.
    pub principals: Vec<Op>,
    /// The transposes, pads and copies that a lowering made for them, for as long as those are separate ops.
    pub movements: Vec<Op>,
    /// The calls through which the principals run, since they were outlined or deduplicated.
    pub call_sites: Vec<Op>,
}

/// The result of carrying a [`Lineage`] across one pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineageStep {
    /// The lineage in the snapshot that was reached. It is empty if no principal is left.
    pub lineage: Lineage,
    /// The other ops there that correspond to the principals, in text order. They are not followed onward.
    pub support: Vec<Op>,
    /// What the pass did to the principals.
    pub events: Vec<Event>,
}

impl Lineage {
    /// The lineage that starts at `ops`, whatever their roles.
    pub fn new(ops: &[Op]) -> Self {
        let mut principals = ops.to_vec();
        sort_unique(&mut principals);
        Self { principals, ..Self::default() }
    }

    /// The principals and the movements, in text order.
    pub fn list_working_ops(&self) -> Vec<Op> {
        let mut ops = [&self.principals[..], &self.movements].concat();
        ops.sort_unstable();
        ops
    }

    /// The ops of all three lists, in text order.
    pub fn list_all_ops(&self) -> Vec<Op> {
        let mut ops = [&self.principals[..], &self.movements, &self.call_sites].concat();
        ops.sort_unstable();
        ops
    }

    /// Replaces each op of [`list_all_ops`](Self::list_all_ops) by the op at the same index of `new_ops`.
    pub(crate) fn renumber(&mut self, new_ops: &[Op]) {
        let old_ops = self.list_all_ops();
        for op in self.principals.iter_mut().chain(&mut self.movements).chain(&mut self.call_sites) {
            *op = new_ops[old_ops.partition_point(|old| old < op)];
        }
    }

    /// Carries the lineage from `source` to `target`. `matched` relates the earlier of the two to the later.
    pub fn advance(
        &self,
        matched: &Correspondence,
        source: &Document,
        target: &Document,
        direction: Direction,
    ) -> LineageStep {
        let mut follower = Follower {
            matched,
            side: if direction == Direction::Forward { Side::Before } else { Side::After },
            source,
            target,
            source_roles: LineageRoles::new(&source.module, &source.meanings),
            target_roles: LineageRoles::new(&target.module, &target.meanings),
            reached: Self::default(),
            support: Vec::new(),
            fallbacks: Vec::new(),
        };
        // An op in an opaque body is followed together with its owner, if that is a principal too.
        let is_outermost = |&op: &Op| {
            let owner = source.whole(op);
            owner == op || self.principals.binary_search(&owner).is_err()
        };
        let outermost: Vec<Op> = self.principals.iter().copied().filter(is_outermost).collect();
        let mut outlined_count = 0;
        for &op in &outermost {
            let later = &self.principals[self.principals.partition_point(|&other| other <= op)..];
            let body = &later[..later.partition_point(|&other| source.whole(other) == op)];
            follower.follow_principal(op, body);
            outlined_count += usize::from(follower.add_new_call_sites(op));
        }
        for &op in &self.movements {
            follower.follow_movement(op);
        }
        for &op in &self.call_sites {
            follower.follow_call_site(op);
        }
        if follower.reached.call_sites.is_empty() {
            follower.add_callers_of_removed_functions(&outermost);
        }

        let (_, mut events) = follow(matched, &outermost, direction);
        if outlined_count > 0 && direction == Direction::Forward {
            let (before, after) = (outlined_count, outlined_count);
            events.push(Event { kind: EventKind::Outlined, before, after, reason: None, confidence: 1.0 });
        }
        follower.finish(events)
    }
}

fn sort_unique(ops: &mut Vec<Op>) {
    ops.sort_unstable();
    ops.dedup();
}

/// The state of one call of [`Lineage::advance`]. An *image* of an op of `source` is an op of `target` that is paired
/// with it.
struct Follower<'d> {
    matched: &'d Correspondence,
    /// The side of `matched` that `source` is on.
    side: Side,
    source: &'d Document,
    target: &'d Document,
    source_roles: LineageRoles<'d>,
    target_roles: LineageRoles<'d>,
    reached: Lineage,
    support: Vec<Op>,
    /// The ops that become the principals if there are no others.
    fallbacks: Vec<Op>,
}

impl Follower<'_> {
    /// Follows `op`. `tracked_body` holds the principals in its opaque body.
    fn follow_principal(&mut self, op: Op, tracked_body: &[Op]) {
        let images = self.list_images(op);
        if images.is_empty() {
            self.fallbacks.extend(self.find_absorbing_user(op));
            return;
        }
        let body_images = self.list_body_images(op, tracked_body);
        let role = self.source_roles.get_role(op);
        let selected = self.select_images(op, &images);
        let selected_role = self.target_roles.get_role(selected[0]);

        // After a fusion, only the tracked part of the body says which of the images descend from the original op.
        let is_shared = !tracked_body.is_empty()
            && self.iterate_computing_body(op).any(|it| tracked_body.binary_search(&it).is_err());
        if is_shared && !body_images.is_empty() {
            for image in body_images {
                self.reached.principals.extend([image, self.target.whole(image)]);
            }
            return;
        }

        let is_demoted =
            selected_role < role && (role == LineageRole::Principal || selected_role == LineageRole::Support);
        let destination = if is_demoted { &mut self.fallbacks } else { &mut self.reached.principals };
        destination.extend(&selected);
        self.reached.principals.extend(body_images);
        for image in images {
            let is_movement = role == LineageRole::Principal
                && self.target_roles.get_role(image) == LineageRole::Movement
                && self.target.whole(image) == image;
            match self.side {
                Side::Before if is_movement => self.reached.movements.push(image),
                // Going backward, a movement is one of the ops that were fused.
                Side::After if is_movement => self.reached.principals.push(image),
                _ => self.support.push(image),
            }
        }
    }

    /// Follows a movement for as long as its result is computed for this lineage alone.
    fn follow_movement(&mut self, op: Op) {
        self.reached.movements.extend(self.find_extended_replacement(op));
        if self.matched.counterpart(self.side, op).is_none()
            || self.is_merged(op)
            || self.absorbs_producer(op)
        {
            return;
        }
        let mut images = self.list_images(op);
        images.retain(|&image| {
            self.target_roles.get_role(image) >= LineageRole::Access && self.target.whole(image) == image
        });
        if !images.is_empty() {
            self.reached.movements.extend(self.select_images(op, &images));
        }
    }

    /// Follows a call, unless the other snapshot has the callee's ops in its place.
    fn follow_call_site(&mut self, call: Op) {
        let is_inlined = self.matched.pairs_of(self.side, call).all(|pair| pair.method == Method::Call);
        let mut images = self.list_images(call);
        images.retain(|&image| self.target.module.regions(image).is_empty());
        let counterpart = self.matched.counterpart(self.side, call).filter(|it| images.contains(it));
        if is_inlined || counterpart.is_none() {
            return;
        }
        let launch = images.into_iter().find(|&it| self.target_roles.get_role(it) == LineageRole::Container);
        self.reached.call_sites.extend(launch.or(counterpart));
    }

    /// Adds the calls that stand in `target` where `op` stood in `source`, and returns whether there are any.
    fn add_new_call_sites(&mut self, op: Op) -> bool {
        let module = &self.target.module;
        let Some(image) = self.matched.counterpart(self.side, op) else { return false };
        let call_pairs = self.matched.pairs_of(self.side, op).filter(|pair| pair.method == Method::Call);
        let linked = call_pairs.flat_map(|pair| pair.ops(self.side.opposite())).copied();
        let enclosing =
            self.source.module.ancestors(op).filter_map(|it| self.matched.counterpart(self.side, it));
        let calls_image = |&call: &Op| {
            module.regions(call).is_empty()
                && module.names_symbol(call)
                && module.callee(call).is_some_and(|callee| module.contains(callee, image))
        };
        let previous_count = self.reached.call_sites.len();
        self.reached.call_sites.extend(linked.chain(enclosing).filter(calls_image));
        self.reached.call_sites.len() > previous_count
    }

    /// If a function that holds one of `ops` was replaced by a duplicate, only its callers tell the two apart.
    fn add_callers_of_removed_functions(&mut self, ops: &[Op]) {
        let module = &*self.source.module;
        let removed_functions: FxHashSet<Op> = ops
            .iter()
            .filter_map(|&op| module.ancestors(op).find(|&it| module.symbol(it).is_some()))
            .filter(|&function| self.matched.counterpart(self.side, function).is_none())
            .collect();
        if removed_functions.is_empty() || self.side == Side::After {
            return;
        }
        for op in module.ops().filter(|&op| module.names_symbol(op) && module.symbol(op).is_none()) {
            if module.callee(op).is_some_and(|callee| removed_functions.contains(&callee)) {
                self.follow_call_site(op);
            }
        }
    }

    /// The images of `op`, or else the op that replaces it. An op that is paired in its own right does not get the
    /// images that it has only through a call.
    fn list_images(&self, op: Op) -> Vec<Op> {
        let pairs = self.matched.pairs_of(self.side, op);
        let has_direct_pair = pairs.clone().any(|pair| pair.method != Method::Call);
        let mut images = Vec::new();
        for pair in pairs.filter(|pair| pair.method != Method::Call || !has_direct_pair) {
            images.extend(pair.ops(self.side.opposite()));
        }
        if images.is_empty() {
            images.extend(self.find_duplicate(op).or_else(|| self.find_extended_replacement(op)));
        }
        sort_unique(&mut images);
        images
    }

    /// The images of `op` that continue it, all of one role. `images` must not be empty.
    fn select_images(&self, op: Op, images: &[Op]) -> Vec<Op> {
        let role = self.source_roles.get_role(op);
        // The role of a new op with an opaque body is that of the whole, not of the ops inside.
        let is_outermost = |&image: &Op| {
            let owner = self.target.whole(image);
            owner == image || images.binary_search(&owner).is_err()
        };
        let (outermost, inner): (Vec<Op>, Vec<Op>) = images.iter().copied().partition(is_outermost);
        let get_role = |&image: &Op| self.target_roles.get_role(image);
        let keeps_role = role != LineageRole::Support && outermost.iter().any(|it| get_role(it) == role);
        let best_role = if keeps_role { role } else { outermost.iter().map(get_role).max().unwrap_or(role) };
        let mut selected: Vec<Op> = outermost.into_iter().filter(|it| get_role(it) == best_role).collect();

        // Among support ops, only the counterpart and its clones continue the op.
        let counterpart = self.matched.counterpart(self.side, op).filter(|it| selected.contains(it));
        if let Some(counterpart) = counterpart.filter(|_| best_role == LineageRole::Support) {
            selected.retain(|&it| self.target.module.name_id(it) == self.target.module.name_id(counterpart));
        }
        if best_role == LineageRole::Principal {
            let is_computing = |it: &Op| {
                get_role(it) == best_role && selected.binary_search(&self.target.whole(*it)).is_ok()
            };
            let computing: Vec<Op> = inner.into_iter().filter(is_computing).collect();
            selected.extend(computing);
        }
        selected
    }

    /// The computing images of the tracked ops in the opaque body of `owner`. If none is tracked and `owner` is being
    /// merged, tracking starts with its whole body.
    fn list_body_images(&self, owner: Op, tracked_body: &[Op]) -> Vec<Op> {
        let mut body = tracked_body.to_vec();
        if body.is_empty() && self.source.meanings.is_opaque(owner) && self.is_merged(owner) {
            body.extend(self.iterate_computing_body(owner));
        }
        let mut images: Vec<Op> = body.into_iter().flat_map(|op| self.list_images(op)).collect();
        images.retain(|&image| self.target_roles.get_role(image) == LineageRole::Principal);
        images
    }

    fn iterate_computing_body(&self, owner: Op) -> impl Iterator<Item = Op> {
        let body = self.source.module.descendants(owner);
        body.filter(|&op| self.source_roles.get_role(op) == LineageRole::Principal)
    }

    /// Whether an image of `op` is also the image of another op that is more than support.
    fn is_merged(&self, op: Op) -> bool {
        let is_partner =
            |&other: &Op| other != op && self.source_roles.get_role(other) != LineageRole::Support;
        self.matched
            .pairs_of(self.side, op)
            .filter(|pair| !matches!(pair.method, Method::Call | Method::Body))
            .any(|pair| pair.ops(self.side).iter().any(is_partner))
    }

    /// Whether the movement `op` changed while the movement that feeds it was folded away. Such a fusion leaves no op in
    /// a body, so the matcher cannot always pair them.
    fn absorbs_producer(&self, op: Op) -> bool {
        let module = &self.source.module;
        let get_producer = |&user: &Op| module.producer(*module.operands(user).first()?);
        let producer = std::iter::successors(get_producer(&op), get_producer)
            .take(MAX_PRODUCER_DISTANCE)
            .find(|&it| self.source_roles.get_role(it) != LineageRole::Support);
        let is_folded_movement = |producer: Op| {
            self.source_roles.get_role(producer) == LineageRole::Movement
                && self.matched.removal(producer).is_some_and(|removal| removal.reason == Reason::Folded)
        };
        self.matched.pairs_of(self.side, op).any(|pair| pair.change == Change::Changed)
            && producer.is_some_and(is_folded_movement)
    }

    /// The op that replaces `op` because it computes the same. For an op in an opaque body, it is the op at the same
    /// offset in the body of the owner's replacement.
    fn find_duplicate(&self, op: Op) -> Option<Op> {
        let owner = self.source.whole(op);
        let removal = self.matched.removal(owner).filter(|_| self.side == Side::Before)?;
        let survivor = removal.beside.filter(|_| removal.reason == Reason::Duplicate)?;
        match (op.index() - owner.index()).checked_sub(1) {
            Some(offset) => self.target.module.descendants(survivor).nth(offset),
            None => Some(survivor),
        }
    }

    /// The op that gained a result in order to replace `op`, as a producer does when a consumer is fused into it.
    fn find_extended_replacement(&self, op: Op) -> Option<Op> {
        let removal = self.matched.removal(op).filter(|_| self.side == Side::Before)?;
        let replacement = removal.beside.filter(|_| removal.reason == Reason::Replaced)?;
        let original = self.matched.counterpart(Side::After, replacement)?;
        let has_gained_result =
            self.target.module.results(replacement).len() > self.source.module.results(original).len();
        (has_gained_result && self.target_roles.get_role(replacement) >= LineageRole::Movement)
            .then_some(replacement)
    }

    /// The rewritten user that does the work of a removed op, as a softmax does that of its exponential.
    fn find_absorbing_user(&self, op: Op) -> Option<Op> {
        let removal = self.matched.removal(op).filter(|_| self.side == Side::Before)?;
        let user = removal.beside.filter(|_| removal.reason == Reason::Folded)?;
        let is_rewritten = self
            .matched
            .pairs_of(Side::After, user)
            .any(|pair| !matches!(pair.change, Change::Same | Change::Rewired));
        let is_principal = self.source_roles.get_role(op) == LineageRole::Principal
            && self.target_roles.get_role(user) == LineageRole::Principal;
        (is_rewritten && is_principal).then_some(user)
    }

    fn finish(self, events: Vec<Event>) -> LineageStep {
        let Self { reached: mut lineage, mut support, fallbacks, .. } = self;
        if lineage.principals.is_empty() {
            lineage.principals = fallbacks;
        }
        if lineage.principals.is_empty() {
            return LineageStep { events, ..LineageStep::default() };
        }
        support.retain(|&op| self.target.whole(op) == op);
        let mut listed = FxHashSet::default();
        for ops in [&mut lineage.principals, &mut lineage.movements, &mut lineage.call_sites, &mut support] {
            ops.retain(|&op| listed.insert(op));
            ops.sort_unstable();
        }
        LineageStep { lineage, support, events }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Source;
    use crate::matching::{Overrides, compare};
    use crate::profile::Profiles;

    fn read_function(body: &str) -> Document {
        let text = format!("func.func @f(%x: tensor<4x8xf32>, %y: tensor<4x8xf32>) {{\n{body}\nreturn\n}}");
        Document::new(crate::formats::read(Source::new("f.mlir", text)).unwrap(), &Profiles::builtin())
    }

    fn list_ops_named(document: &Document, name: &str) -> Vec<Op> {
        document.module.ops().filter(|&op| document.module.name(op) == name).collect()
    }

    fn advance(lineage: &Lineage, before: &Document, after: &Document) -> LineageStep {
        lineage.advance(&compare(before, after, &Overrides::default()), before, after, Direction::Forward)
    }

    #[test]
    fn a_duplicate_principal_continues_and_a_duplicate_movement_ends() {
        let transpose = "stablehlo.transpose %x, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>";
        let tanh = |input: &str| format!("stablehlo.tanh {input} : tensor<8x4xf32>");
        let before = read_function(&format!(
            "%0 = {transpose}\n%1 = {}\n%2 = {transpose}\n%3 = {}\nt.use %1, %3",
            tanh("%0"),
            tanh("%2")
        ));
        let after = read_function(&format!("%0 = {transpose}\n%1 = {}\nt.use %1, %1", tanh("%0")));
        let lineage = Lineage {
            principals: vec![list_ops_named(&before, "stablehlo.tanh")[1]],
            movements: vec![list_ops_named(&before, "stablehlo.transpose")[1]],
            call_sites: Vec::new(),
        };
        let expected = Lineage::new(&list_ops_named(&after, "stablehlo.tanh"));
        assert_eq!(advance(&lineage, &before, &after).lineage, expected);
    }

    #[test]
    fn a_lowering_is_divided_into_principal_movement_and_support() {
        let before = read_function(
            "%0 = stablehlo.dot_general %x, %y : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x4xf32>
             t.use %0",
        );
        let after = read_function(
            "%0 = stablehlo.transpose %y, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>
             %1 = tensor.empty() : tensor<4x4xf32>
             %2 = linalg.matmul ins(%x, %0 : tensor<4x8xf32>, tensor<8x4xf32>) outs(%1 : tensor<4x4xf32>) -> tensor<4x4xf32>
             t.use %2",
        );
        let step = advance(&Lineage::new(&list_ops_named(&before, "stablehlo.dot_general")), &before, &after);
        assert_eq!(step.lineage.principals, list_ops_named(&after, "linalg.matmul"));
        assert_eq!(step.lineage.movements, list_ops_named(&after, "stablehlo.transpose"));
        assert_eq!(step.support, list_ops_named(&after, "tensor.empty"));
    }

    #[test]
    fn a_consumer_continues_as_the_producer_that_gained_its_result() {
        let before = read_function(
            "%0 = t.scale %x : tensor<4x8xf32>\n%1 = t.negate %0 : tensor<4x8xf32>\nt.use %0\nt.keep %1",
        );
        let after =
            read_function("%0:2 = t.scale %x : tensor<4x8xf32>, tensor<4x8xf32>\nt.use %0#0\nt.keep %0#1");
        let step = advance(&Lineage::new(&list_ops_named(&before, "t.negate")), &before, &after);
        assert_eq!(step.lineage.principals, list_ops_named(&after, "t.scale"));
    }

    #[test]
    fn renumbering_keeps_each_op_in_its_list() {
        let to_ops = |indices: &[usize]| indices.iter().map(|&index| Op::new(index)).collect::<Vec<_>>();
        let mut lineage =
            Lineage { principals: to_ops(&[2, 7]), movements: to_ops(&[4]), call_sites: to_ops(&[9]) };
        lineage.renumber(&to_ops(&[2, 4, 10, 12]));
        assert_eq!(
            lineage,
            Lineage { principals: to_ops(&[2, 10]), movements: to_ops(&[4]), call_sites: to_ops(&[12]) }
        );
    }
}
