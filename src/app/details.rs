//! Describes a selection, as rows of text with links.

use std::path::Path;

use super::source_lines::SourceLine;
use crate::analysis::hierarchy::{Group, Item};
use crate::analysis::{Combine, Cost, Document, Metric};
use crate::graph::{Edge, Subject, grouped_digits};
use crate::input::FileSystem;
use crate::ir::{Attribute, Leaf, Loc, Op, Value, clip};
use crate::profile::Amount;
use crate::workspace::metrics::FunctionMetrics;
use crate::workspace::view::DisplayedView;

const MAX_VALUE_LENGTH: usize = 600;
const MAX_COMPARED_OPS: usize = 6;
/// The most operands, and the most results, of one op in a comparison.
const MAX_COMPARED_VALUES: usize = 16;
const MAX_LISTED_ITEMS: usize = 100_000;
const MAX_LOCATION_FRAMES: usize = 64;

/// One property of an item, or of each of several ops.
#[derive(Clone, Debug, Default)]
pub struct DetailRow {
    /// The name of the property.
    pub key: String,
    /// One value, or one for each op that is compared.
    pub values: Vec<String>,
    /// Where a click on it goes.
    pub link: Option<Item>,
}

impl DetailRow {
    fn new(key: impl Into<String>, value: impl AsRef<str>) -> Self {
        Self {
            key: key.into(),
            values: vec![clip(value.as_ref(), MAX_VALUE_LENGTH).into_owned()],
            link: None,
        }
    }

    /// Whether the compared ops differ in this property.
    pub fn differs(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }
}

/// A heading with at least one row.
#[derive(Clone, Debug)]
pub struct DetailSection {
    /// The heading.
    pub name: &'static str,
    /// The rows.
    pub rows: Vec<DetailRow>,
}

/// The description of a selection.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// What is selected.
    pub title: String,
    /// The sections.
    pub sections: Vec<DetailSection>,
}

impl Details {
    /// Describes the selection of `displayed`. It reads the source files that locations name, also in `ir_directory`.
    pub fn describe(
        displayed: &DisplayedView,
        file_system: &dyn FileSystem,
        ir_directory: Option<&Path>,
    ) -> Self {
        let subject = &*displayed.view.subject;
        let builder = DetailsBuilder { subject, document: &subject.document, file_system, ir_directory };
        let items = &displayed.selection.items[..];
        if let Some(edge) = displayed.selection.edge {
            return builder.describe_edge(displayed.built.graph.edges[edge], items);
        }
        let mut details = match *items {
            [] => return Self::default(),
            [Item::Op(op)] => builder.describe_op(op),
            [Item::Argument(value)] => builder.describe_argument(value),
            [Item::Group(group)] => builder.describe_group(group),
            _ => return builder.describe_several(items),
        };
        if let Some(metrics) = &displayed.metrics {
            let rows = list_cost_rows(metrics, displayed.heat.as_ref(), items[0]);
            if !rows.is_empty() {
                details.sections.insert(1, DetailSection { name: "Cost", rows });
            }
        }
        details
    }

    fn new(title: String, sections: impl IntoIterator<Item = (&'static str, Vec<DetailRow>)>) -> Self {
        let sections = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
        Self { title, sections: sections.map(|(name, rows)| DetailSection { name, rows }).collect() }
    }
}

fn list_cost_rows(metrics: &FunctionMetrics, heat: Option<&Metric>, item: Item) -> Vec<DetailRow> {
    let ledger = &metrics.ledger;
    let format_cost = |cost: Cost| format!("{}, {}", cost.flops.with_unit("FLOP"), cost.bytes.with_unit("B"));
    let total = ledger.cost(item);
    let own = item.op().map(|op| ledger.costs.own(&metrics.subject.document, op));
    let mut rows = Vec::new();
    if let Some(own) = own.filter(|&own| own != Cost::default()) {
        rows.push(DetailRow::new("own", format_cost(own)));
    }
    if own != Some(total) && total != Cost::default() {
        rows.push(DetailRow::new("in all", format_cost(total)));
    }
    if let Some(intensity) = total.intensity().filter(|intensity| intensity.value > 0.0) {
        rows.push(DetailRow::new("intensity", intensity.with_unit("FLOP/B")));
    }
    if let Some(run_count) = item.op().map(|op| ledger.costs.runs(op)).filter(|&count| count != Amount::ONE) {
        rows.push(DetailRow::new("runs", format!("{run_count} times")));
    }
    let combine = if let Some(&Metric::Column(_, combine)) = heat { combine } else { Combine::Sum };
    for name in ledger.columns() {
        if let Some(amount) = ledger.reading(&Metric::Column(name.clone(), combine), item) {
            rows.push(DetailRow::new(name, (amount.value as f32).to_string()));
        }
    }
    rows
}

struct DetailsBuilder<'a> {
    subject: &'a Subject,
    document: &'a Document,
    file_system: &'a dyn FileSystem,
    ir_directory: Option<&'a Path>,
}

impl DetailsBuilder<'_> {
    /// A row that leads to `item`. Without a `key`, an op gets its line.
    fn create_link(&self, key: &str, item: Item) -> DetailRow {
        let item = self.subject.hierarchy.op(item).map_or(item, Item::Op);
        let key = match item {
            Item::Op(op) if key.is_empty() => format!("line {}", self.document.module.line(op)),
            _ => key.to_owned(),
        };
        DetailRow { link: Some(item), ..DetailRow::new(key, self.subject.describe_item(item)) }
    }

    fn describe_value(&self, value: Value) -> DetailRow {
        let Document { module, meanings } = self.document;
        DetailRow::new(module.value_name(value), meanings.type_of(module, value))
    }

    /// A row for `value` that leads to its definition.
    fn describe_operand(&self, value: Value) -> DetailRow {
        let module = &self.document.module;
        let mut row = DetailRow { link: Item::defining(module, value), ..self.describe_value(value) };
        if let Some(op) = module.producer(value) {
            row.values[0] = format!("{}  {}", self.document.title(op), row.values[0]);
        }
        row
    }

    fn list_users(&self, values: impl Iterator<Item = Value>) -> Vec<DetailRow> {
        let mut users: Vec<Op> =
            values.flat_map(|value| self.document.module.users(value)).map(|user| user.op).collect();
        users.dedup();
        users.into_iter().map(|op| self.create_link("", Item::Op(op))).collect()
    }

    fn list_attributes(&self, op: Op) -> Vec<DetailRow> {
        let module = &self.document.module;
        let result_type = module.results(op).next().map_or("", |value| module.type_text(value));
        let describe_attribute = |attribute: &Attribute| {
            let value = module.resolve_alias(attribute.value, op);
            let is_large = value.len() > 60 || value.starts_with("dense_resource");
            let Some(constant) = module.parse_constant(op, value).filter(|_| is_large) else {
                return DetailRow::new(attribute.key, value);
            };
            let size = constant
                .byte_size
                .map_or(String::new(), |bytes| format!(", {} bytes", grouped_digits(bytes)));
            DetailRow::new(attribute.key, format!("{result_type}{size}: {constant}"))
        };
        module.attributes(op).iter().map(describe_attribute).collect()
    }

    fn list_location_frames(&self, loc: Option<Loc>) -> Vec<DetailRow> {
        let leaves = loc.map_or(Vec::new(), |loc| self.document.module.loc_leaves(loc));
        let mut leaves = leaves.into_iter().take(MAX_LOCATION_FRAMES).peekable();
        let mut rows = Vec::new();
        while let Some(leaf) = leaves.next() {
            // A frame of a call stack is a function's name, and then a position in it.
            let position = leaves.next_if(|next| matches!((&leaf, next), (Leaf::Name(_), Leaf::File { .. })));
            rows.push(DetailRow::new(
                "",
                position.as_ref().map_or(leaf.to_string(), |position| format!("{position} in {leaf}")),
            ));
            if let Leaf::File { file, line, .. } = position.unwrap_or(leaf)
                && let Some(text) =
                    (SourceLine { file: file.into(), line }).read(self.file_system, self.ir_directory)
            {
                rows.push(DetailRow::new("↳", text));
            }
        }
        rows
    }

    fn describe_edge(&self, edge: Edge, ends: &[Item]) -> Details {
        let mut rows: Vec<DetailRow> =
            ["from", "to"].into_iter().zip(ends).map(|(key, &end)| self.create_link(key, end)).collect();
        rows.push(DetailRow::new("kind", format!("{:?}", edge.kind).to_lowercase()));
        if edge.count > 1 {
            rows.push(DetailRow::new("values", edge.count.to_string()));
        }
        rows.extend(edge.value.map(|value| self.describe_operand(value)));
        Details::new("Edge".to_owned(), [("Edge", rows)])
    }

    fn describe_op(&self, op: Op) -> Details {
        let Document { module, meanings } = self.document;
        let mut properties = vec![
            DetailRow::new("name", module.name(op)),
            DetailRow::new("line", module.line(op).to_string()),
        ];
        properties.extend(meanings.label(op).map(|label| DetailRow::new("label", label)));
        properties.extend(module.callee(op).map(|callee| self.create_link("refers to", Item::Op(callee))));
        let sections = [
            ("Op", properties),
            ("Operands", module.operands(op).iter().map(|&value| self.describe_operand(value)).collect()),
            ("Results", module.results(op).map(|value| self.describe_value(value)).collect()),
            ("Users", self.list_users(module.results(op))),
            ("Attributes", self.list_attributes(op)),
            ("Location", self.list_location_frames(module.loc(op))),
            ("Profile rules", vec![DetailRow::new("", meanings.rule(op))]),
            ("Text", vec![DetailRow::new("", self.document.first_line(op, MAX_VALUE_LENGTH))]),
        ];
        Details::new(self.subject.describe_item(Item::Op(op)), sections)
    }

    fn describe_argument(&self, value: Value) -> Details {
        let sections = [
            ("Argument", vec![self.describe_value(value)]),
            ("Users", self.list_users([value].into_iter())),
            ("Location", self.list_location_frames(self.document.module.value_loc(value))),
        ];
        Details::new(self.subject.describe_item(Item::Argument(value)), sections)
    }

    fn describe_group(&self, group: Group) -> Details {
        let hierarchy = &self.subject.hierarchy;
        let mut properties = vec![DetailRow::new("ops", grouped_digits(hierarchy[group].ops.into()))];
        properties.extend(
            hierarchy.ancestors(Item::Group(group)).map(|outer| self.create_link("in", Item::Group(outer))),
        );
        let children = hierarchy[group].children.iter().map(|&child| self.create_link("", child)).collect();
        Details::new(hierarchy[group].title.to_string(), [("Group", properties), ("Holds", children)])
    }

    fn describe_several(&self, items: &[Item]) -> Details {
        let ops: Vec<Op> = items.iter().filter_map(|&item| self.subject.hierarchy.op(item)).collect();
        let compared =
            if (2..=MAX_COMPARED_OPS).contains(&ops.len()) { self.compare_ops(&ops) } else { Vec::new() };
        let listed = items.iter().take(MAX_LISTED_ITEMS).map(|&item| self.create_link("", item)).collect();
        Details::new(
            format!("{} selected", grouped_digits(items.len() as u64)),
            [("Compared", compared), ("Selected", listed)],
        )
    }

    /// A row for each property that any of `ops` has, with a value for each op.
    fn compare_ops(&self, ops: &[Op]) -> Vec<DetailRow> {
        let mut rows: Vec<DetailRow> = Vec::new();
        for (column, &op) in ops.iter().enumerate() {
            for DetailRow { key, mut values, .. } in self.list_comparable_rows(op) {
                let index = rows.iter().position(|row| row.key == key).unwrap_or(rows.len());
                if index == rows.len() {
                    rows.push(DetailRow { key, values: vec!["—".to_owned(); ops.len()], link: None });
                }
                rows[index].values[column] = values.remove(0);
            }
        }
        rows
    }

    fn list_comparable_rows(&self, op: Op) -> Vec<DetailRow> {
        let Document { module, meanings } = self.document;
        let mut rows = vec![DetailRow::new("name", module.name(op))];
        for (index, &value) in module.operands(op).iter().enumerate().take(MAX_COMPARED_VALUES) {
            rows.push(DetailRow::new(format!("operand {index}"), meanings.type_of(module, value)));
        }
        for (index, value) in module.results(op).enumerate().take(MAX_COMPARED_VALUES) {
            rows.push(DetailRow::new(format!("result {index}"), meanings.type_of(module, value)));
        }
        rows.extend(self.list_attributes(op));
        rows.extend(
            module.loc(op).and_then(|loc| module.loc_name(loc)).map(|name| DetailRow::new("location", name)),
        );
        rows
    }
}
