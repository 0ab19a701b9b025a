//! Dispatches, with the layers and the ops that each holds.

use super::Costs;
use crate::analysis::{Document, Function};
use crate::ir::{Leaf, Op};
use crate::profile::{Part, Parts, Role};

/// How many ops of one kernel are looked at.
const MAX_OPS: usize = 2000;

/// What a dispatch holds.
#[derive(serde::Serialize)]
pub struct Kernel {
    /// The name of its function, else of the op.
    pub name: String,
    /// The scopes that its locations name, such as `stem/conv`.
    pub layers: Vec<String>,
    /// The ops that do its work.
    pub ops: Vec<String>,
}

impl Costs {
    /// The dispatches in a function and in those that it calls.
    pub fn dispatches(&self, Document { module, meanings }: &Document, function: Function) -> Vec<Op> {
        let parts = Parts::new(module, meanings);
        let ops = self.reached_from(function).into_iter().flat_map(|function| function.ops(module));
        ops.filter(|&op| parts.part(op) == Some(Part::Dispatch)).collect()
    }

    /// What a dispatch holds, in its regions or in the function that it calls.
    pub fn kernel(&self, document: &Document, dispatch: Op) -> Kernel {
        let (module, meanings) = (&document.module, &document.meanings);
        let body = self.called(dispatch).and_then(Function::op).unwrap_or(dispatch);
        let mut kernel = Kernel {
            name: module.symbol(body).unwrap_or(document.title(dispatch)).to_owned(),
            layers: Vec::new(),
            ops: Vec::new(),
        };
        let add = |list: &mut Vec<String>, item: &str| {
            list.extend(
                (!item.is_empty() && !list.iter().any(|known| known == item)).then(|| item.to_owned()),
            );
        };
        let works = |op: Op| meanings.role(op) == Role::Compute && self.own(document, op).flops.value > 0.0;
        for op in
            std::iter::once(dispatch).chain(module.descendants(body).take(MAX_OPS).filter(|&op| works(op)))
        {
            if op != dispatch && document.whole(op) == op {
                add(&mut kernel.ops, document.title(op));
            }
            for leaf in module.loc(op).map_or(Vec::new(), |loc| module.loc_leaves(loc)) {
                let Leaf::Name(name) = leaf else { continue };
                // The last part of a name is the op's own, and the first is that of the whole program.
                let path = meanings.rewrite_location(name.rsplit_once('/').unwrap_or_default().0);
                add(&mut kernel.layers, path.split_once('/').map_or(&path, |(_, inner)| inner));
            }
        }
        kernel
    }
}
