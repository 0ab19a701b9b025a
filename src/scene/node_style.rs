//! What drawing needs to know of a node, apart from its box and its text.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::color::Color;
use crate::analysis::hierarchy::{GroupKind, stem};
use crate::graph::{Graph, Look, NodeId};

/// The accent of a node that has no colour of its own.
pub const NEUTRAL_ACCENT: Color = Color::hex(0x8a93a3);
const GROUP_ACCENTS: [u32; 8] =
    [0x5b8fe0, 0x3fb0a0, 0xa583e0, 0xe08a72, 0x62b574, 0xd877a8, 0x4aaad6, 0x7f86e8];

#[derive(Clone, Copy, Debug)]
pub struct NodeStyle {
    pub look: Look,
    /// The colour from which its fill and its border are mixed.
    pub accent: Color,
    pub is_repeat: bool,
    /// It is a group, and not one that opens only on request.
    pub is_expandable: bool,
}

impl NodeStyle {
    pub fn new(graph: &Graph, node: NodeId) -> Self {
        Self {
            look: graph.look(node),
            accent: choose_accent(graph, node),
            is_repeat: matches!(graph.group_kind(node), Some(GroupKind::Repeat(_))),
            is_expandable: graph.group(node).is_some_and(|group| !graph.subject.stays_closed(group)),
        }
    }
}

/// Groups whose titles differ only in their numbers get the same accent.
fn choose_accent(graph: &Graph, node: NodeId) -> Color {
    if let Some(op) = graph.op(node) {
        return Color::rgb(graph.subject.document.meanings.color(op));
    }
    match graph.group_kind(node) {
        Some(GroupKind::Pattern(color)) => Color::rgb(color),
        Some(GroupKind::Scope | GroupKind::Repeat(_) | GroupKind::Stretch) => {
            let hash = FxBuildHasher.hash_one(stem(&graph.title(node)));
            Color::hex(GROUP_ACCENTS[(hash >> 20) as usize % GROUP_ACCENTS.len()])
        }
        _ => NEUTRAL_ACCENT,
    }
}
