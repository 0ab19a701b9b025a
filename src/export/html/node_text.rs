//! The strings that a page holds for one node, after redaction.

use super::redact::{
    LabelFilter, MAX_CHARS, Redacted, ScopeFilter, format_location, remove_directories, truncate,
};
use crate::analysis::Document;
use crate::analysis::hierarchy::Item;
use crate::graph::{Content, Delta, Graph, LabelOptions, NodeId};
use crate::ir::Op;
use crate::scene::{ADVANCE, Label};

/// What the details panel shows, and the search looks through.
pub struct NodeText {
    pub title: String,
    pub text: String,
    pub location: String,
    /// What the pass did to the node.
    pub change: String,
}

/// Redacts the `labels` of `node` in place, and returns its other strings. `heat_figure` is the number that weir
/// computed for it, which is kept.
pub fn redact_node(
    graph: &Graph,
    node: NodeId,
    scopes: &ScopeFilter<'_>,
    heat_figure: Option<&str>,
    labels: &mut [Label],
) -> NodeText {
    let (document, op) = (&*graph.subject.document, find_op(graph, node));
    let (text, location) = match (op, graph.nodes[node].content) {
        (Some((document, op)), _) => {
            let location = document.module.loc(op).map(|loc| format_location(&document.module, loc, scopes));
            (Redacted::from_op(document, op), location)
        }
        (_, Content::Item(Item::Argument(value)) | Content::Import(value)) => {
            let location =
                document.module.value_loc(value).map(|loc| format_location(&document.module, loc, scopes));
            (Redacted::from_value(document, value), location)
        }
        _ => {
            let text = format!("{} ops", graph.op_count(node));
            (Redacted { original: text.clone().into(), safe: text }, None)
        }
    };
    let is_group = op.is_none() && graph.group(node).is_some();
    let title = Redacted::from_title(graph.title(node), is_group.then_some(scopes));
    // A group's subtitle can be the title of the group inside it.
    let mut subtitle = Redacted::default();
    if is_group && scopes.has_directories() {
        let options = LabelOptions { length: usize::MAX, ..LabelOptions::default() };
        subtitle = Redacted::from_title(graph.detail(node, options), Some(scopes));
    }

    let is_constant = op.is_some_and(|(document, op)| document.module.operands(op).is_empty());
    let sources = [&text, &title, &subtitle];
    let filter = LabelFilter::new(&sources, is_constant);
    for label in labels {
        let figure = heat_figure.filter(|figure| ends_with_figure(&label.text, figure)).unwrap_or("");
        let original = &label.text[..label.text.len() - figure.len()];
        let safe = filter.redact_label(original);
        if safe != original {
            let text = format!("{safe}{figure}");
            // A heading is aligned left, and other labels are centered.
            if !graph.nodes[node].is_open {
                let removed_count = label.text.chars().count() as f32 - text.chars().count() as f32;
                label.at[0] += removed_count * label.size * ADVANCE as f32 / 2.0;
            }
            label.text = text;
        }
    }
    NodeText {
        title: truncate(&title.safe, MAX_CHARS / 2).into_owned(),
        text: truncate(&text.safe, MAX_CHARS).into_owned(),
        location: location.unwrap_or_default(),
        change: describe_change(graph, node),
    }
}

/// Whether `label` is `figure`, or a group's heading that ends with it.
fn ends_with_figure(label: &str, figure: &str) -> bool {
    label.strip_suffix(figure).is_some_and(|heading| heading.is_empty() || heading.ends_with("  "))
}

/// The op that `node` is, or is the ghost of, and the document that has it.
fn find_op(graph: &Graph, node: NodeId) -> Option<(&Document, Op)> {
    graph.op(node).map(|op| (&*graph.subject.document, op)).or_else(|| graph.ghost(node))
}

fn describe_change(graph: &Graph, node: NodeId) -> String {
    let delta = graph.delta(node);
    match graph.event(node) {
        Some((comparison, event)) => {
            remove_directories(&comparison.describe(event, &graph.subject.document)).into_owned()
        }
        None if delta == Delta::default() => String::new(),
        None => format!("{} added, {} removed, {} changed", delta.added, delta.removed, delta.changed),
    }
}
