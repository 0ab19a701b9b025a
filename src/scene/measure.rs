//! Sizes each node for its labels.

use cranelift_entity::EntityRef;
use rayon::prelude::*;

use super::Style;
use super::caption::Caption;
use super::font::{COUNT_SIZE, DETAIL_SIZE, OPERAND_SIZE, PADDING, measure_width};
use super::label_source::LabelSource;
use crate::analysis::hierarchy::{Item, ROOT};
use crate::geometry::Size;
use crate::graph::{Content, EdgeId, Graph, Look, NodeId};
use crate::layout::{self, Diagram, Direction, Kind, LANE, Wrap};
use crate::task::{Cancellation, Cancelled};

/// The number of nodes that one thread measures between two checks for cancellation.
const BATCH_SIZE: usize = 512;

/// The sized boxes and the edges of `graph`, as input for the layout. Node and edge indices are preserved.
pub fn build_diagram(
    graph: &Graph,
    style: Style,
    wrap: Wrap,
    cancellation: &Cancellation,
) -> Result<Diagram, Cancelled> {
    let measurer = Measurer::new(graph, style);
    let mut nodes = vec![layout::Node::leaf(Size::default()); graph.nodes.len()];
    nodes.par_chunks_mut(BATCH_SIZE).enumerate().try_for_each(|(batch_index, batch)| {
        cancellation.check()?;
        for (offset, node) in batch.iter_mut().enumerate() {
            *node = measurer.measure_node(NodeId::new(batch_index * BATCH_SIZE + offset));
        }
        Ok(())
    })?;
    let edges = graph.edges.values();
    Ok(Diagram {
        nodes,
        edges: edges
            .map(|edge| layout::Edge { from: edge.from.as_u32(), to: edge.to.as_u32(), net: edge.net })
            .collect(),
        control_flow: graph.subject.hierarchy[ROOT].control_flow,
        direction: style.direction,
        wrap,
    })
}

struct Measurer<'a> {
    graph: &'a Graph,
    style: Style,
    /// For each net, its first edge. The edges of a net share one output label.
    first_edges: Vec<Option<EdgeId>>,
}

impl<'a> Measurer<'a> {
    fn new(graph: &'a Graph, style: Style) -> Self {
        let mut first_edges = vec![None; graph.edges.len()];
        for (id, edge) in &graph.edges {
            first_edges[edge.net as usize].get_or_insert(id);
        }
        Self { graph, style, first_edges }
    }

    fn measure_node(&self, node: NodeId) -> layout::Node {
        let graph = self.graph;
        let caption = Caption::new(graph, node, self.style.labels);
        let data = graph.nodes[node];
        let parent = data.parent.map(NodeId::as_u32);
        // The arguments of a region or a block are its ports, so they stay at its start.
        let leads = matches!(data.content, Content::Item(Item::Argument(_)))
            && data.parent.is_some_and(|parent| graph.holds_region(parent));
        if caption.look == Look::Open
            && let Some(group) = graph.group(node)
        {
            let kind = Kind::Open { control_flow: graph.subject.hierarchy[group].control_flow };
            let size = Size::new(caption.width() + 2 * PADDING, caption.height() + PADDING);
            return layout::Node { parent, size, kind, leads };
        }

        let input_width = if caption.look == Look::Record { self.measure_inputs(node) } else { 0 };
        let is_op = matches!(caption.look, Look::Record | Look::Aux);
        let output_width = if is_op { self.measure_outputs(node) } else { 0 };
        let (min_width, margin) = match caption.look {
            Look::Record => (132, 4),
            Look::Closed => (168, 26),
            _ => (72, 6),
        };
        let mut input_pitch = if caption.look == Look::Closed { 2 * LANE } else { LANE };
        let mut output_pitch = input_pitch;
        let size = match self.style.direction {
            Direction::Down => {
                input_pitch = input_pitch.max(input_width + 4);
                output_pitch = output_pitch.max(output_width + PADDING);
                let width = caption.width().max(output_width) + 2 * PADDING;
                let height = caption.input_row_height() + caption.height() + caption.output_row_height();
                Size::new(width.max(min_width), height + margin)
            }
            Direction::Right => {
                let width = caption.width() + 2 * input_width.max(output_width) + 4 * PADDING;
                Size::new(width.max(min_width), caption.height() + margin.max(PADDING))
            }
        };
        if caption.look == Look::Closed {
            input_pitch = input_pitch.max(self.measure_merged_inputs(node));
        }
        layout::Node { parent, size, kind: Kind::Leaf { input_pitch, output_pitch }, leads }
    }

    /// The width of the widest operand label of `node`.
    fn measure_inputs(&self, node: NodeId) -> i32 {
        let edges = self.graph.entering(node);
        // Operands that enter out of order get their index as a prefix.
        let prefix_width = if edges.len() > 1 { measure_width("0:", OPERAND_SIZE) } else { 0 };
        let labels = edges.iter().map(|&edge| self.graph.input_label(edge, self.style.labels));
        labels.map(|label| prefix_width + measure_width(&label, OPERAND_SIZE)).max().unwrap_or(0)
    }

    /// The width of the widest count on the merged edges that enter `node`.
    fn measure_merged_inputs(&self, node: NodeId) -> i32 {
        let merged = self.graph.entering(node).iter().filter(|&&edge| self.graph.edges[edge].count > 1);
        let labels = merged.map(|&edge| self.graph.input_label(edge, self.style.labels));
        labels.map(|label| measure_width(&label, COUNT_SIZE) + 4).max().unwrap_or(0)
    }

    /// The width of the widest result or successor label of `node`.
    fn measure_outputs(&self, node: NodeId) -> i32 {
        let edges = self.graph.leaving(node);
        if edges.is_empty() {
            return measure_width(&self.graph.get_unused_result_label(node, self.style.labels), DETAIL_SIZE);
        }
        let is_first_of_net =
            |&&edge: &&EdgeId| self.first_edges[self.graph.edges[edge].net as usize] == Some(edge);
        let labels = edges
            .iter()
            .filter(is_first_of_net)
            .map(|&edge| self.graph.output_label(edge, self.style.labels));
        labels.map(|label| measure_width(&label, DETAIL_SIZE)).max().unwrap_or(0)
    }
}
