//! The labels of nodes and ports, made on demand.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Content, EdgeId, EdgeKind, Graph, NodeId};
use crate::analysis::Document;
use crate::analysis::hierarchy::{GroupKind, Item};
use crate::ir::{Definition, Op, Shape, Value, clip};
use crate::profile::Role;

/// How much a node says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelOptions {
    /// Show an op's primary attributes.
    pub attributes: bool,
    /// Show result types.
    pub types: bool,
    /// Cut each label to this many characters.
    pub length: usize,
}

impl Default for LabelOptions {
    fn default() -> Self {
        Self { attributes: true, types: true, length: 28 }
    }
}

/// How a node is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// An op, with labelled ports.
    Record,
    /// A small, dashed op.
    Aux,
    /// An argument, or a value from elsewhere.
    Value,
    /// A closed group.
    Closed,
    /// An open group.
    Open,
    /// An op that is gone.
    Ghost,
}

impl Look {
    /// A title in at most `length` characters. A weight's long path keeps its end, which tells it from others.
    pub fn cut(self, title: &str, length: usize) -> Cow<'_, str> {
        match title.char_indices().nth_back(length.max(2) - 2) {
            Some((tail, _)) if self == Self::Value && title.chars().count() > length => {
                format!("…{}", &title[tail..]).into()
            }
            _ => clip(title, length),
        }
    }
}

impl Graph {
    /// How a node is drawn.
    pub fn look(&self, node: NodeId) -> Look {
        match (self.op(node), self.group(node)) {
            _ if self.nodes[node].is_open => Look::Open,
            _ if self.ghost(node).is_some() => Look::Ghost,
            (Some(op), _) if self.subject.document.meanings.role(op) == Role::Aux => Look::Aux,
            (Some(_), _) => Look::Record,
            (None, Some(_)) => Look::Closed,
            (None, None) => Look::Value,
        }
    }

    /// A node's name, uncut. An argument goes by its location, where a model keeps the names of its weights.
    pub fn title(&self, node: impl Into<NodeId>) -> Cow<'_, str> {
        let node = node.into();
        let (document, module) = (&self.subject.document, &self.subject.document.module);
        match (self.op(node), self.nodes[node].content) {
            (Some(op), _) | (_, Content::Item(Item::Op(op))) => document.title(op).into(),
            (_, Content::Ghost(_)) => self.ghost(node).map_or("", |(before, op)| before.title(op)).into(),
            (_, Content::Item(Item::Group(group))) => (*self.subject.hierarchy[group].title).into(),
            (_, Content::Item(Item::Argument(value)) | Content::Import(value)) => {
                let is_parameter = matches!(module.definition(value), Definition::Argument { block, .. }
                    if Some(module.block_owner(block)) == self.subject.hierarchy.function.op());
                let name =
                    module.value_loc(value).filter(|_| is_parameter).and_then(|loc| module.loc_name(loc));
                // A path is where an op came from, which many arguments share.
                name.filter(|name| !name.contains('/')).map_or_else(|| module.value_name(value), Cow::from)
            }
        }
    }

    /// The title as it is drawn.
    pub fn short_title(&self, node: NodeId, options: LabelOptions) -> Cow<'_, str> {
        let title = self.title(node);
        match self.op(node).and_then(|op| self.subject.document.meanings.icon(op)) {
            Some(icon) => format!("{icon} {}", clip(&title, options.length)).into(),
            None if title.len() <= options.length => title,
            None => self.look(node).cut(&title, options.length).into_owned().into(),
        }
    }

    /// The line under the title: an op's primary attributes, or what a group holds.
    pub fn detail(&self, node: NodeId, options: LabelOptions) -> Cow<'_, str> {
        let ops =
            |count: u32| format!("{} op{}", grouped_digits(count.into()), if count == 1 { "" } else { "s" });
        let detail = match (self.op(node), self.nodes[node].content) {
            (Some(op), _) if options.attributes => self.op_detail(op),
            (Some(_), _) => String::new(),
            (_, Content::Ghost(index)) => match self.comparison.as_deref() {
                Some(comparison) if !comparison.is_reversed => {
                    format!("{:?}", comparison.matched.removed()[index as usize].reason).to_lowercase()
                }
                // An addition has no reason.
                _ => String::new(),
            },
            (_, Content::Item(Item::Group(group))) => {
                let hierarchy = &self.subject.hierarchy;
                let is_shown = |item: &&Item| match **item {
                    Item::Op(op) => self.subject.document.meanings.role(op) == Role::Compute,
                    other => matches!(other, Item::Group(_)),
                };
                let mut shown_children = hierarchy[group].children.iter().filter(is_shown);
                match (hierarchy[group].kind, shown_children.next(), shown_children.next()) {
                    (GroupKind::Scope, Some(&only), None) => match (hierarchy.op(only), only) {
                        (Some(op), _) => self.subject.document.title(op).to_owned(),
                        (None, Item::Group(inner)) => hierarchy[inner].title.to_string(),
                        _ => String::new(),
                    },
                    _ => ops(hierarchy[group].ops),
                }
            }
            (_, Content::Import(value))
                if self.subject.document.module.definition(value) == Definition::Undefined =>
            {
                "undefined".to_owned()
            }
            _ => String::new(),
        };
        cut(detail.into(), options)
    }

    /// The profile's choice of attributes, and the numbers that hidden constants give the op: `•, 0.5`.
    fn op_detail(&self, op: Op) -> String {
        let Document { module, meanings } = &*self.subject.document;
        let detail = meanings.detail(module, op);
        if module.operands(op).len() > 3 {
            return detail;
        }
        let number = |value: Value| {
            let inward = |&op: &Op| match module.operands(op) {
                &[only] => module.producer(only),
                _ => None,
            };
            let hidden = std::iter::successors(module.producer(value), inward).take(4);
            let constant =
                hidden.take_while(|&op| self.hides(op)).find(|&op| module.operands(op).is_empty())?;
            Some(meanings.detail(module, constant)).filter(|text| text.parse::<f64>().is_ok())
        };
        let numbers: smallvec::SmallVec<_, 3> =
            module.operands(op).iter().map(|&value| number(value)).collect();
        if numbers.iter().all(Option::is_none) {
            return detail;
        }
        let numbers: Vec<&str> = numbers.iter().map(|number| number.as_deref().unwrap_or("•")).collect();
        format!("{detail} {}", numbers.join(", ")).trim_start().to_owned()
    }

    /// The operand that an edge enters, as the op's text names it.
    pub fn input_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str> {
        let (edge, module) = (self.edges[edge], &self.subject.document.module);
        let value = match edge.kind {
            _ if edge.count > 1 => return format!("×{}", edge.count).into(),
            EdgeKind::Data if self.op(edge.to) == Some(edge.user.op) => {
                Some(module.operands(edge.user.op)[edge.user.index as usize])
            }
            EdgeKind::Data => edge.value,
            _ => None,
        };
        value.map_or("".into(), |value| cut(module.value_name(value), options))
    }

    /// What leaves by an edge's port: a result's type, or the block that a branch goes to.
    pub fn output_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str> {
        let (edge, module) = (self.edges[edge], &self.subject.document.module);
        match (edge.kind, edge.value) {
            (EdgeKind::Data, Some(value)) if edge.count == 1 => self.result_label(value, options).into(),
            (EdgeKind::Control, _) => cut(
                module.block_label(module.successors(edge.user.op)[edge.user.index as usize]).into(),
                options,
            ),
            _ => "".into(),
        }
    }

    /// A value's type, after its number if its op has several results.
    pub fn result_label(&self, value: Value, options: LabelOptions) -> String {
        let Document { module, meanings } = &*self.subject.document;
        let mut label = match module.definition(value) {
            Definition::Result { op, index } if module.results(op).len() > 1 => format!("#{index} "),
            _ => String::with_capacity(24),
        };
        if options.types {
            write_short_type(&mut label, &meanings.type_of(module, value));
        }
        cut(label.into(), options).into_owned()
    }
}

fn cut(text: Cow<'_, str>, options: LabelOptions) -> Cow<'_, str> {
    if text.len() <= options.length { text } else { clip(&text, options.length).into_owned().into() }
}

/// `tensor<2x?xf32>` as `2×? f32`. Other containers keep their name, since a buffer is not a value.
fn write_short_type(out: &mut String, ty: &str) {
    let Some(shape) = Shape::parse(ty).filter(|shape| shape.ranked && !ty.contains(['[', ','])) else {
        return out.push_str(&clip(ty, 200));
    };
    if !matches!(shape.container, "tensor" | "") {
        _ = write!(out, "{} ", shape.container);
    }
    for (index, dim) in shape.dims.iter().enumerate() {
        match dim {
            Some(dim) => _ = write!(out, "{dim}"),
            None => out.push('?'),
        }
        out.push(if index + 1 == shape.dims.len() { ' ' } else { '×' });
    }
    out.push_str(shape.element);
}

/// `105358` as `105,358`.
pub fn grouped_digits(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped_digits(number / 1000), number % 1000),
    }
}
