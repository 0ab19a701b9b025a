//! Finds the origins of new regions, and of the ops that connect a new region to the code around it.

use super::Method;
use super::likeness::is_dominant;
use super::net::has_opaque_body;
use super::pairing::Pairing;
use crate::ir::Shape;
use crate::task::Cancelled;

impl Pairing<'_> {
    /// Whether `new` is an op around others that has an origin, but is not that origin's chief match.
    fn is_new_wrapper(&self, new: u32) -> bool {
        self.origin(new).is_some() && self.twin(new).is_none() && self.after[new].end > new + 1
    }

    /// The origin of the new loop that `new` serves: as its terminator, or as a slice of an aggregate
    /// that the loop carries. Tiling creates these with the loop, whichever op is fused in next to them.
    pub fn find_loop_origin(&self, new: u32) -> Option<u32> {
        let after = &self.after;
        let parent = after[new].parent;
        if self.is_new_wrapper(parent) && after[parent].end == after[new].end && !after.has_results(new) {
            return self.origin(parent);
        }
        let &source = after.inputs[new].first()?;
        let owner = after[source].parent;
        if !after[new].is_aux || after[source].argument.is_none() || !self.is_new_wrapper(owner) {
            return None;
        }
        let result = after.module().results(after[new].op).next()?;
        Shape::parse(&after.document.meanings.type_of(after.module(), result))?;
        self.origin(owner)
    }

    /// The origin of the parent of `new`, if `new` is in a region that the parent did not have before.
    pub fn find_added_region_origin(&self, new: u32) -> Option<u32> {
        let parent = self.after[new].parent;
        let old = self.twin(parent).filter(|&old| !self.before.is_root(old))?;
        let module = self.after.module();
        let old_region_count = self.before.module().regions(self.before[old].op).len();
        let first_added = *module.regions(self.after[parent].op).get(old_region_count)?;
        let is_inside = module.region_span(first_added).start <= module.span(self.after[new].op).start;
        is_inside.then_some(old)
    }

    /// Links a new region that schedules calls to every op in it, since none of them is its root. The same
    /// goes for the op after it that only waits for its results.
    pub fn link_schedules(&mut self) -> Result<(), Cancelled> {
        for wrapper in self.after.ids() {
            self.cancellation.check()?;
            if !self.is_new_wrapper(wrapper) {
                continue;
            }
            let Some(origins) = self.list_scheduled_origins(wrapper) else { continue };
            let next = self.after[wrapper].end;
            let is_wait = next < self.after.ids().end
                && self.twin(next).is_none()
                && self.after[next].end == next + 1
                && self.after.inputs[next].contains(&wrapper)
                && self.after.inputs[next].iter().all(|&input| input == wrapper || self.after.is_leaf(input));
            for old in origins {
                self.link(old, wrapper, Method::Region);
                if is_wait {
                    self.link(old, next, Method::Region);
                }
            }
        }
        Ok(())
    }

    /// The origins of the ops directly in `wrapper`. `None` unless one is a call and none is a computation
    /// that the region could have been formed around.
    fn list_scheduled_origins(&self, wrapper: u32) -> Option<Vec<u32>> {
        let before = &self.before;
        let mut origins = Vec::new();
        let mut has_call = false;
        for child in self.after.children(wrapper) {
            let Some(old) = self.twin(child).filter(|&old| before[old].argument.is_none()) else { continue };
            let op = before[old].op;
            let is_copied_in = self.after[child].call != self.after[wrapper].call;
            if is_copied_in || is_dominant(before, old) || has_opaque_body(before.document, op) {
                return None;
            }
            if !before.is_leaf(old) {
                has_call |= before.module().names_symbol(op);
                origins.push(old);
            }
        }
        has_call.then_some(origins)
    }
}
