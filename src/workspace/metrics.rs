//! The costs, measurements and assembly links of one function.

use std::sync::Arc;

use super::attachments::Attachments;
use crate::analysis::assembly::Links;
use crate::analysis::hierarchy::{Item, ROOT};
use crate::analysis::numbers::Numbers;
use crate::analysis::{Costs, Footprint, Function, Kernel, Ledger, Ranked, scope_path};
use crate::graph::Subject;

/// What is known about the work in one function.
pub struct FunctionMetrics {
    /// The function and its groups.
    pub subject: Arc<Subject>,
    /// Its costs and measurements.
    pub ledger: Arc<Ledger>,
    /// Its memory.
    pub footprint: Footprint,
    /// The assembly, and the ops that it came from.
    pub links: Option<Arc<Links>>,
}

/// What [`FunctionMetrics`] are computed from.
pub struct MetricsInput<'a> {
    /// The function.
    pub subject: &'a Arc<Subject>,
    /// The content key of its snapshot.
    pub snapshot_key: u64,
    /// The measurements and the assembly.
    pub attachments: &'a Attachments,
}

/// The text of a row in the table of costs.
pub struct RowDescription {
    /// The op, group or kernel.
    pub name: String,
    /// Where it is, or what it contains.
    pub context: String,
}

impl FunctionMetrics {
    /// Computes the metrics. The parts of `cached` that describe the same document are reused.
    pub fn compute(input: &MetricsInput<'_>, cached: Option<&Self>) -> Self {
        let document = &input.subject.document;
        let cached = cached.filter(|cached| Arc::ptr_eq(&cached.subject.document, document));
        let costs = match cached {
            Some(cached) => cached.ledger.costs.clone(),
            None => Costs::new(document).into(),
        };
        Self::from_costs(input, cached, costs)
    }

    /// Like [`compute`](Self::compute), given the document's `costs`. `cached` must describe the same document.
    pub fn from_costs(input: &MetricsInput<'_>, cached: Option<&Self>, costs: Arc<Costs>) -> Self {
        let Subject { document, hierarchy, .. } = &**input.subject;
        let numbers = input.attachments.data.as_ref().map(|data| {
            if let Some(numbers) = cached.and_then(|cached| cached.ledger.numbers.as_ref())
                && Arc::ptr_eq(&numbers.table, &data.table)
            {
                return numbers.clone();
            }
            let is_own_snapshot = data.snapshot_key.is_none_or(|key| key == input.snapshot_key);
            Numbers::new(data.table.clone(), document, &costs, is_own_snapshot).into()
        });
        let links = input.attachments.assembly.as_ref().map(|assembly| {
            if let Some(links) = cached.and_then(|cached| cached.links.as_ref())
                && Arc::ptr_eq(&links.assembly, assembly)
            {
                return links.clone();
            }
            Links::new(assembly.clone(), document).into()
        });
        Self {
            footprint: costs.footprint(document, hierarchy.function),
            ledger: Ledger::new(document, hierarchy, costs, numbers).into(),
            links,
            subject: input.subject.clone(),
        }
    }

    /// The function's totals, each with its name.
    pub fn format_totals(&self) -> [(&'static str, String); 5] {
        let cost = self.ledger.cost(Item::Group(ROOT));
        [
            ("arithmetic", cost.flops.with_unit("FLOP")),
            ("traffic", cost.bytes.with_unit("B")),
            ("intensity", cost.intensity().map_or("-".into(), |intensity| intensity.with_unit("FLOP/B"))),
            ("parameters", self.footprint.parameters.with_unit("B")),
            ("peak live", self.footprint.peak.with_unit("B")),
        ]
    }

    /// Describes `item` as a row of the ranking of kind `rows`.
    pub fn describe_row(&self, rows: Ranked, item: Item) -> RowDescription {
        let Subject { document, hierarchy, functions, .. } = &*self.subject;
        let name = self.subject.describe_item(item);
        let Some(op) = item.op() else {
            return RowDescription { name, context: scope_path(hierarchy, item) };
        };
        if rows == Ranked::Dispatches {
            let Kernel { name, layers, ops } = self.ledger.costs.kernel(document, op);
            let lists = [ops, layers].into_iter().filter(|list| !list.is_empty()).map(|list| list.join(", "));
            return RowDescription { name, context: lists.collect::<Vec<_>>().join(" in ") };
        }
        let function = Function::holding(&document.module, functions, op);
        if function != hierarchy.function {
            return RowDescription { name, context: function.title(&document.module) };
        }
        let mut context = scope_path(hierarchy, item);
        if context.is_empty() {
            context = document.first_line(op, 60).into_owned();
        }
        RowDescription { name, context }
    }
}
