//! Where a display list gets its text.
//!
//! Labels are formatted on demand, for visible nodes only. Storing them in the scene would cost memory for every op.

use std::borrow::Cow;

use super::caption::Caption;
use crate::graph::{EdgeId, EdgeKind, Graph, LabelOptions, NodeId};

/// What an edge is to the node that it enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputPort {
    /// The index of the operand, if the edge is an operand of the node's own op.
    pub operand_index: Option<u32>,
    /// The number of values that the edge carries.
    pub value_count: u32,
}

/// Supplies the text of the nodes and ports of a scene.
pub trait LabelSource {
    /// The title and the detail of `node`.
    fn get_caption(&self, node: NodeId, options: LabelOptions) -> Caption<'_>;

    /// The title of `node`, without a disclosure triangle or a detail.
    fn get_title(&self, node: NodeId, options: LabelOptions) -> Cow<'_, str>;

    /// A symbol for what a pass did to the op of `node`. A group has none.
    fn get_change_symbol(&self, node: NodeId) -> Option<String>;

    /// The edges that enter `node`, in operand order.
    fn get_inputs(&self, node: NodeId) -> &[EdgeId];

    /// The edges that leave `node`.
    fn get_outputs(&self, node: NodeId) -> &[EdgeId];

    /// The port at which `edge` ends.
    fn get_input_port(&self, edge: EdgeId) -> InputPort;

    /// The label of the port at which `edge` ends.
    fn get_input_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str>;

    /// The label of the port at which `edge` starts.
    fn get_output_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str>;

    /// The result label of a `node` that no edge leaves.
    fn get_unused_result_label(&self, node: NodeId, options: LabelOptions) -> String;
}

impl LabelSource for Graph {
    fn get_caption(&self, node: NodeId, options: LabelOptions) -> Caption<'_> {
        Caption::new(self, node, options)
    }

    fn get_title(&self, node: NodeId, options: LabelOptions) -> Cow<'_, str> {
        self.short_title(node, options)
    }

    fn get_change_symbol(&self, node: NodeId) -> Option<String> {
        let (comparison, event) = self.event(node)?;
        Some(comparison.glyph(event))
    }

    fn get_inputs(&self, node: NodeId) -> &[EdgeId] {
        self.entering(node)
    }

    fn get_outputs(&self, node: NodeId) -> &[EdgeId] {
        self.leaving(node)
    }

    fn get_input_port(&self, edge: EdgeId) -> InputPort {
        let edge = &self.edges[edge];
        let is_operand = edge.kind == EdgeKind::Data && self.op(edge.to) == Some(edge.user.op);
        InputPort { operand_index: is_operand.then_some(edge.user.index), value_count: edge.count }
    }

    fn get_input_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str> {
        self.input_label(edge, options)
    }

    fn get_output_label(&self, edge: EdgeId, options: LabelOptions) -> Cow<'_, str> {
        self.output_label(edge, options)
    }

    fn get_unused_result_label(&self, node: NodeId, options: LabelOptions) -> String {
        match self.op(node).and_then(|op| self.subject.document.module.results(op).next()) {
            Some(value) => self.result_label(value, options),
            None => String::new(),
        }
    }
}
