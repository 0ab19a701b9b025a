//! A change to a view, as data. Making a request is cheap: the work is in `build_scene`.

use std::sync::Arc;

use super::comparison::{Baseline, compare_snapshot, find_changed_function, find_dumped_function};
use super::displayed::DisplayedView;
use super::expansion::Expansion;
use super::options::Options;
use super::selection::Selection;
use super::{SnapshotId, Timings, View};
use crate::analysis::hierarchy::{Group, Item};
use crate::analysis::{Function, Metric, Side};
use crate::ir::{Op, Progress};
use crate::scene::Camera;
use crate::task::measure_time;
use crate::workspace::probes::ProbeStops;
use crate::workspace::session::NamedView;
use crate::workspace::timeline::Timeline;

/// Where the camera goes when a new scene is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraTarget {
    /// To the first picture.
    Initial,
    /// Nowhere: this item keeps its position on the screen, or else most of the visible nodes do.
    Hold(Option<Item>),
    /// To this item.
    Item(Item),
    /// To the selection, or to the first picture if nothing is selected.
    Selection,
    /// To this position.
    Position(Camera),
    /// To this position, slowly enough for an audience to follow.
    Flight(Camera),
}

/// A change to the groups, the hidden ops or the subgraph of a view.
#[derive(Clone, Debug)]
pub enum ViewEdit {
    /// Opens or closes a group.
    ToggleGroup(Group),
    /// Closes a group.
    CloseGroup(Group),
    /// Opens every closed group that is visible.
    OpenLevel,
    /// Closes the innermost open groups.
    CloseLevel,
    /// Hides ops, with their edges followed through, or shows them again.
    SetHidden {
        /// The ops.
        ops: Arc<[Op]>,
        /// Whether to hide them.
        is_hidden: bool,
    },
    /// Shows a selection and its neighbours as a subgraph.
    ShowNeighbours(Selection),
    /// Shows the paths between the ops of a selection as a subgraph.
    ShowPaths(Selection),
    /// Adds the neighbours of an item to the subgraph.
    GrowSubgraph {
        /// The item.
        item: Item,
        /// The sides on which neighbours are added.
        sides: &'static [Side],
    },
    /// Removes items from the subgraph.
    ShrinkSubgraph(Vec<Item>),
    /// Shows the whole function again.
    LeaveSubgraph,
}

/// A function of the same document, with or without its groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionTarget {
    /// The function.
    pub function: Function,
    /// Whether each op of its body is one node.
    pub is_flat: bool,
}

/// The snapshot to go to.
#[derive(Clone, Debug)]
pub enum SnapshotChoice {
    /// The one at this index.
    Index(usize),
    /// The `count`-th of `candidates` that changed something. With fewer, the last that did, or else the last of all.
    Changed {
        /// Indices, nearest first.
        candidates: Vec<usize>,
        /// How many changes to advance by.
        count: usize,
    },
}

/// What to show in another snapshot.
#[derive(Clone, Debug, Default)]
pub enum NavigationTarget {
    /// What was shown before.
    #[default]
    Same,
    /// The same if the function has a change, and otherwise the first function that has one.
    FirstChange,
    /// These ops.
    Ops(Vec<Op>),
    /// A view that the session has saved.
    Named(Box<NamedView>),
}

/// A move to another snapshot.
#[derive(Clone)]
pub struct SnapshotTarget {
    /// The snapshot.
    pub choice: SnapshotChoice,
    /// What to show there.
    pub navigation: NavigationTarget,
    /// What to compare it with, in place of its predecessor.
    pub baseline: Option<Baseline>,
    /// Stay in the function, whatever happens elsewhere.
    pub is_pinned: bool,
    /// The probe that the view follows when nothing is selected.
    pub followed_probe: Option<Arc<ProbeStops>>,
    /// Nobody steers the camera, so it goes to the changes.
    pub frames_changes: bool,
}

impl SnapshotTarget {
    /// A move to `choice`, compared with its predecessor, with no pin and no probe.
    pub fn new(choice: SnapshotChoice, navigation: NavigationTarget) -> Self {
        Self {
            choice,
            navigation,
            baseline: None,
            is_pinned: false,
            followed_probe: None,
            frames_changes: false,
        }
    }
}

/// A view to start from, and the changes to make to it. They are made in the order of the fields.
#[derive(Clone)]
pub struct ViewRequest {
    /// The view to start from.
    pub view: View,
    /// The selection, as items of `view`, or of `function` if that is another one.
    pub selection: Selection,
    /// The metric that colours the graph.
    pub heat: Option<Metric>,
    /// Changes within `view`.
    pub edits: Vec<ViewEdit>,
    /// Another function to show.
    pub function: Option<FunctionTarget>,
    /// How far to open the groups.
    pub expansion: Option<Expansion>,
    /// Items that must be nodes.
    pub revealed_items: Vec<Item>,
    /// Another snapshot to carry the result over to.
    pub snapshot: Option<SnapshotTarget>,
    /// Where the camera goes.
    pub camera: CameraTarget,
}

impl ViewRequest {
    /// A request for `view` as it is.
    pub fn new(view: View, selection: Selection, heat: Option<Metric>) -> Self {
        Self {
            view,
            selection,
            heat,
            edits: Vec::new(),
            function: None,
            expansion: None,
            revealed_items: Vec::new(),
            snapshot: None,
            camera: CameraTarget::Hold(None),
        }
    }

    /// A request that changes nothing in `displayed`.
    pub fn from_displayed(displayed: &DisplayedView) -> Self {
        Self::new(displayed.view.clone(), displayed.selection.clone(), displayed.heat.clone())
    }

    /// The first picture of the snapshot at `index`, with what its pass changed. The function is the one that `options`
    /// name, else the one that the pass ran on, else one that it changed. It reads and matches.
    pub fn open(
        timeline: &Timeline,
        index: usize,
        options: &Options,
        timings: &mut Timings,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        let document = timeline.document_with(index, progress)?;
        let comparison = compare_snapshot(timeline, index, None, progress)?;
        let mut function = options.function(&document)?;
        if !options.names_function() {
            function =
                find_dumped_function(timeline, index, comparison.as_deref(), progress)?.unwrap_or(function);
            function = find_changed_function(&document, comparison.as_deref(), function);
        }
        let view = measure_time(&mut timings.graph, || View::new(document, function, options));
        let view = View { snapshot: SnapshotId::new(timeline, index), comparison, ..view };
        Ok(Self {
            expansion: Some(Expansion::from_depth(options.depth)),
            camera: CameraTarget::Initial,
            ..Self::new(view, Selection::default(), None)
        })
    }

    /// The function that the request shows, unless it moves to another snapshot.
    pub fn get_function_target(&self) -> FunctionTarget {
        self.function
            .unwrap_or(FunctionTarget { function: self.view.function(), is_flat: self.view.subject.is_flat })
    }

    /// Shows `function` as it was left, or for the first time.
    pub fn show_function(&mut self, function: Function) {
        if function != self.get_function_target().function {
            self.function = Some(FunctionTarget { function, ..self.get_function_target() });
            self.selection = Selection::default();
            self.revealed_items.clear();
            self.camera = CameraTarget::Initial;
        }
    }

    /// Selects `items`, which must be in one function, and brings them into view.
    pub fn go_to(&mut self, items: Vec<Item>) {
        let subject = self.view.subject.clone();
        let module = &subject.document.module;
        let owner = items.first().and_then(|item| item.owner(module));
        let function =
            owner.map_or(self.view.function(), |op| Function::holding(module, &subject.functions, op));
        if let [Item::Op(op)] = items[..]
            && function.op() == Some(op)
        {
            return self.show_function(function);
        }
        // A global or a declaration is in no graph, but it has details and a position in the text.
        if subject.functions.contains(&function) {
            self.show_function(function);
            self.revealed_items.clone_from(&items);
            self.camera = CameraTarget::Selection;
        }
        self.selection = Selection::new(items);
    }
}
