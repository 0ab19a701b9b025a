//! The text in the middle of a node.

use std::borrow::Cow;

use super::font::{DETAIL_SIZE, ROW_HEIGHT, measure_width};
use crate::analysis::hierarchy::Item;
use crate::graph::{Content, Graph, LabelOptions, Look, NodeId};

/// The title and the detail line of a node.
pub struct Caption<'a> {
    /// How the node is drawn.
    pub look: Look,
    /// The first line.
    pub title: Cow<'a, str>,
    /// The second line, which may be empty.
    pub detail: Cow<'a, str>,
    /// There is a row of operands above the title.
    pub has_input_row: bool,
    /// There is a row of results or successors below the detail.
    pub has_output_row: bool,
}

impl<'a> Caption<'a> {
    /// The caption of `node`.
    pub fn new(graph: &'a Graph, node: NodeId, options: LabelOptions) -> Self {
        let look = graph.look(node);
        let op = graph.op(node);
        let mut title = graph.short_title(node, options);
        let mut detail = graph.detail(node, options);
        if look == Look::Open {
            if op.is_some() && !detail.is_empty() {
                title = format!("{title} {detail}").into();
            }
            detail = "".into();
        }
        if graph.group(node).is_some_and(|group| look != Look::Record || !graph.subject.stays_closed(group)) {
            let disclosure_triangle = if look == Look::Open { '▾' } else { '▸' };
            title = format!("{disclosure_triangle} {title}").into();
        }
        if look == Look::Value
            && detail.is_empty()
            && let Content::Item(Item::Argument(value)) | Content::Import(value) = graph.nodes[node].content
        {
            detail = graph.result_label(value, options).into();
        }
        let module = &graph.subject.document.module;
        // Without its type, a single result has no label.
        let min_result_count = if options.types { 1 } else { 2 };
        let has_output_row = look != Look::Open
            && op.is_some_and(|op| {
                module.results(op).len() >= min_result_count || !module.successors(op).is_empty()
            });
        Self { look, title, detail, has_input_row: look == Look::Record, has_output_row }
    }

    pub(super) fn title_size(&self) -> f64 {
        match self.look {
            Look::Closed => 17.0,
            Look::Record | Look::Open => 14.0,
            Look::Aux | Look::Value | Look::Ghost => 12.0,
        }
    }

    pub(super) fn title_height(&self) -> i32 {
        self.title_size() as i32 + 6
    }

    pub(super) fn input_row_height(&self) -> i32 {
        if self.has_input_row { ROW_HEIGHT } else { 0 }
    }

    pub(super) fn output_row_height(&self) -> i32 {
        if self.has_output_row { ROW_HEIGHT } else { 0 }
    }

    /// The height of the title and the detail, without the rows of ports.
    pub(super) fn height(&self) -> i32 {
        self.title_height() + if self.detail.is_empty() { 0 } else { ROW_HEIGHT }
    }

    pub(super) fn width(&self) -> i32 {
        measure_width(&self.title, self.title_size()).max(measure_width(&self.detail, DETAIL_SIZE))
    }
}
