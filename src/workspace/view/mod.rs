//! From a snapshot to a scene.
//!
//! A [`View`] holds everything that decides a picture. A [`ViewRequest`] describes a change to one, and
//! [`build_scene`] carries it out. The window, exports and `weir bench` have no other way to a scene.

mod build;
mod comparison;
mod context;
mod displayed;
mod edits;
mod expansion;
mod highlights;
mod mapping;
mod named;
mod options;
mod request;
mod selection;
mod transfer;
mod transition;
mod viewport;

use std::sync::Arc;
use std::time::Duration;

#[doc(hidden)]
pub use build::{SceneUpdate, build_scene};
#[doc(hidden)]
pub use comparison::{Baseline, compare_snapshot, find_changed_steps, list_steps_from};
#[doc(hidden)]
pub use context::{FunctionCache, SceneContext};
#[doc(hidden)]
pub use displayed::{BuiltScene, DisplayedView};
#[doc(hidden)]
pub use expansion::Expansion;
#[doc(hidden)]
pub use highlights::Overlays;
pub use options::Options;
#[doc(hidden)]
pub use request::{
    CameraTarget, FunctionTarget, NavigationTarget, SnapshotChoice, SnapshotTarget, ViewEdit, ViewRequest,
};
use rustc_hash::{FxHashMap, FxHashSet};
#[doc(hidden)]
pub use selection::Selection;
#[doc(hidden)]
pub use transition::SceneTransition;
#[doc(hidden)]
pub use viewport::Viewport;

use super::timeline::Timeline;
use crate::analysis::hierarchy::{Group, Item, ROOT};
use crate::analysis::{Document, Function, Side};
use crate::graph::{Comparison, Content, Filter, Graph, Subject};
use crate::ir::{EntityRef, Op};
use crate::layout::{Drawing, GridPosition, Wrap};
use crate::scene::{Style, build_diagram};
use crate::task::{Cancellation, Cancelled, measure_time};

/// A top level with more boxes than this may wrap. A smaller one would reflow whenever a group opens.
const MIN_WRAPPED_BOXES: usize = 60;
/// More items than this are counted on their closed groups, and not revealed.
const MAX_REVEALED_ITEMS: usize = 16;

/// Some ops of a function, laid out on their own.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Subgraph {
    /// Its ops and arguments, hidden ones included.
    pub items: Vec<Item>,
    /// The positions of its nodes in the last layout.
    positions: FxHashMap<Content, GridPosition>,
}

impl Subgraph {
    fn new(items: Vec<Item>) -> Self {
        Self { items, positions: FxHashMap::default() }
    }
}

/// Everything that decides a scene. It is cheap to copy and change.
#[derive(Clone)]
pub struct View {
    /// The function and its groups.
    pub subject: Arc<Subject>,
    /// What is open and hidden.
    pub filter: Filter,
    /// How it is drawn.
    pub style: Style,
    /// Whether a long drawing continues in columns. `None` wraps it where that helps.
    pub wrap: Option<bool>,
    /// If set, only this is shown.
    #[doc(hidden)]
    pub subgraph: Option<Subgraph>,
    /// The snapshot that the document is.
    #[doc(hidden)]
    pub snapshot: SnapshotId,
    /// What the document is compared with.
    pub comparison: Option<Arc<Comparison>>,
    /// Only the changed ops are shown, with their neighbours.
    pub only_changes: bool,
}

/// A snapshot of a timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct SnapshotId {
    /// Its index.
    pub index: usize,
    /// Distinguishes it from the snapshot at that index after the file is rewritten.
    pub content_key: u64,
}

impl SnapshotId {
    /// The snapshot of `timeline` at `index`.
    pub fn new(timeline: &Timeline, index: usize) -> Self {
        Self { index, content_key: timeline.content_key(index) }
    }

    /// Its index in `timeline`, or an error if the file has been rewritten since.
    pub fn find_index(self, timeline: &Timeline) -> anyhow::Result<usize> {
        let exists = self.index < timeline.steps().len() && self == Self::new(timeline, self.index);
        anyhow::ensure!(exists, "The displayed snapshot {} is no longer in the file.", self.index);
        Ok(self.index)
    }
}

/// The time that each stage of building a scene took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Finding the groups, the nodes and the edges, and measuring the nodes.
    pub graph: Duration,
    /// Placing the nodes and routing the edges.
    pub layout: Duration,
    /// Indexing the geometry.
    pub scene: Duration,
}

/// A graph and its geometry.
struct Layout {
    graph: Graph,
    drawing: Drawing,
}

impl View {
    /// The view that `options` ask for, with its graph and that graph's geometry.
    pub fn open(
        document: Arc<Document>,
        options: &Options,
        timings: &mut Timings,
    ) -> anyhow::Result<(Self, Graph, Drawing)> {
        let function = options.function(&document)?;
        let mut view = measure_time(&mut timings.graph, || Self::new(document, function, options));
        let cancellation = &Cancellation::default();
        let layout = match view.expand_groups(Expansion::from_depth(options.depth), timings, cancellation)? {
            Some(layout) => layout,
            None => view.lay_out(timings, cancellation)?,
        };
        Ok((view, layout.graph, layout.drawing))
    }

    /// A function with every group closed.
    pub fn new(document: Arc<Document>, function: Function, options: &Options) -> Self {
        let mut view = Self {
            subject: Subject::new(document, function, options.flat).into(),
            filter: Filter {
                show_aux: options.show_aux,
                order_edges: options.order_edges,
                ..Filter::default()
            },
            style: options.style,
            wrap: options.wrap,
            subgraph: None,
            snapshot: SnapshotId::default(),
            comparison: None,
            only_changes: false,
        };
        if let Some((line, hop_count)) = options.around
            && let Some(op) = view.document().module.op_at_line(line)
        {
            view.filter.revealed.push(op);
            let items = view.subject.flow().around(&[Item::Op(op)], hop_count, |op| view.hides(op));
            view.subgraph = Some(Subgraph::new(items));
        }
        view
    }

    /// The document.
    pub fn document(&self) -> &Arc<Document> {
        &self.subject.document
    }

    /// The function that is shown.
    pub fn function(&self) -> Function {
        self.subject.hierarchy.function
    }

    /// Whether an op's role or the user hides it.
    pub fn hides(&self, op: Op) -> bool {
        self.filter.hides(self.document(), op)
    }

    /// The options that open another file in the same manner.
    pub fn to_options(&self) -> Options {
        Options {
            flat: self.subject.is_flat,
            show_aux: self.filter.show_aux,
            order_edges: self.filter.order_edges,
            wrap: self.wrap,
            style: self.style,
            ..Options::default()
        }
    }

    /// The neighbours of `item` on one side that are neither in `graph` nor hidden.
    #[doc(hidden)]
    pub fn find_missing_neighbours(&self, graph: &Graph, item: Item, side: Side) -> Vec<Item> {
        let mut seeds = vec![item];
        if let Item::Op(op) = item {
            seeds.extend(self.document().module.descendants(op).map(Item::Op));
        }
        let mut neighbours = self.subject.flow().trace(&seeds, side, 1, |op| self.hides(op));
        neighbours
            .retain(|&item| graph.node_of(item).is_none() && !item.op().is_some_and(|op| self.hides(op)));
        neighbours
    }

    /// The same options on another subject, with the groups in `open_groups` open.
    fn with_subject(&self, subject: Arc<Subject>, open_groups: FxHashSet<Group>) -> Self {
        let is_same_module = Arc::ptr_eq(&subject.document.module, &self.document().module);
        let mut view = Self { subject, subgraph: None, ..self.clone() };
        view.filter.open = open_groups;
        if !is_same_module {
            view.filter.hidden = Arc::default();
            view.filter.revealed.clear();
            view.comparison = None;
        }
        view
    }

    /// Whether both views have the same scene.
    fn has_same_scene(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.subject, &other.subject)
            && self.comparison.as_ref().map(Arc::as_ptr) == other.comparison.as_ref().map(Arc::as_ptr)
            && self.only_changes == other.only_changes
            && self.filter == other.filter
            && self.style == other.style
            && self.wrap == other.wrap
            && self.subgraph.as_ref().map(|subgraph| &subgraph.items)
                == other.subgraph.as_ref().map(|subgraph| &subgraph.items)
    }

    /// Opens groups, unhides ops and extends the subgraph until each of `items` is a node.
    fn reveal_items(&mut self, items: &[Item]) {
        if items.len() > MAX_REVEALED_ITEMS {
            return;
        }
        for &item in items {
            if let Item::Op(op) = item
                && self.hides(op)
            {
                self.filter.revealed.push(op);
            }
            if self.list_changed_items().is_some_and(|changed| !changed.contains(&item)) {
                self.only_changes = false;
            }
            match (&mut self.subgraph, item) {
                (Some(_), Item::Group(_)) => self.subgraph = None,
                (Some(subgraph), _) if !subgraph.items.contains(&item) => subgraph.items.push(item),
                _ => {}
            }
            let hierarchy = &self.subject.hierarchy;
            self.filter.open.extend(hierarchy.ancestors(item.op().map_or(item, |op| hierarchy.item(op))));
        }
    }

    /// If only changes are shown, the changed ops and their neighbours.
    fn list_changed_items(&self) -> Option<Vec<Item>> {
        if !self.only_changes {
            return None;
        }
        let op_range = self.function().range(&self.document().module);
        let mut changed = Vec::new();
        if let Some(comparison) = &self.comparison {
            for &event in &comparison.events {
                if !comparison.is_hidden(event, self.document(), &self.filter) {
                    changed.extend(
                        comparison.place(event).filter(|op| op_range.contains(&op.index())).map(Item::Op),
                    );
                }
            }
        }
        Some(self.subject.flow().around(&changed, 1, |op| self.hides(op)))
    }

    /// Builds the graph and lays it out. A subgraph remembers the positions of its nodes.
    fn lay_out(&mut self, timings: &mut Timings, cancellation: &Cancellation) -> Result<Layout, Cancelled> {
        let is_long = self.subject.hierarchy[ROOT].children.len() > MIN_WRAPPED_BOXES || self.only_changes;
        let wrap = match self.wrap {
            Some(true) => Wrap::Always,
            None if is_long => Wrap::Auto,
            _ => Wrap::Never,
        };
        let graph = measure_time(&mut timings.graph, || {
            let items = self
                .subgraph
                .as_ref()
                .map(|subgraph| subgraph.items.clone())
                .or_else(|| self.list_changed_items());
            let subject = items.map_or_else(|| self.subject.clone(), |items| self.subject.part(items).into());
            Graph::build(subject, &self.filter, self.comparison.clone(), cancellation)
        })?;
        let diagram =
            measure_time(&mut timings.graph, || build_diagram(&graph, self.style, wrap, cancellation))?;
        let drawing = measure_time(&mut timings.layout, || {
            let Some(subgraph) = &mut self.subgraph else { return diagram.lay_out_cancellable(cancellation) };
            let known: Vec<_> =
                graph.nodes.values().map(|node| subgraph.positions.get(&node.content).copied()).collect();
            let layout = diagram.grow(&known, cancellation)?;
            subgraph.positions =
                graph.nodes.values().map(|node| node.content).zip(layout.positions).collect();
            Ok(layout.drawing)
        })?;
        Ok(Layout { graph, drawing })
    }
}
