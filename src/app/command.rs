//! Everything that a user can ask for. Handles in a command refer to the view that is displayed when it is applied.

use std::path::PathBuf;
use std::sync::Arc;

use crate::analysis::hierarchy::Item;
use crate::analysis::{Function, Metric, Side};
use crate::export::{ExportOptions, Target};
use crate::geometry::{Point, Rect, Size};
use crate::graph::NodeId;
use crate::ir::Op;
use crate::matching::Direction;

/// A request to change the state of the application.
#[derive(Clone, Debug)]
pub enum Command {
    /// Opens files for a purpose. Several documents form one series.
    UseFiles(FilePurpose, Vec<PathBuf>),
    /// Asks for files in the system's dialog.
    ChooseFiles(FilePurpose),
    /// Opens the built-in demo.
    OpenDemo,
    /// Saves the session in its file, or asks for one.
    SaveSession,
    /// Saves the session in this file.
    SaveSessionAs(PathBuf),
    /// Writes an export.
    Export(Box<ExportRequest>),
    /// Closes the window.
    Quit,
    /// Shows a dialog.
    OpenDialog(Dialog),
    /// Closes the dialog.
    CloseDialog,
    /// Shows or hides a panel.
    TogglePanel(Panel),
    /// Shows a tab of the outline panel, and that panel.
    ShowTab(OutlineTab),
    /// Shows or hides the minimap.
    ToggleMinimap,
    /// Switches between the dark and the light theme.
    ToggleTheme,
    /// Switches the wheel between zooming and scrolling.
    ToggleWheelZoom,
    /// Highlights more of the selection's dependences.
    IncreaseTraceDepth,
    /// Highlights fewer of them.
    DecreaseTraceDepth,
    /// Starts or ends a presentation.
    TogglePresentation,
    /// Switches the spotlight of a presentation.
    ToggleSpotlight,
    /// Presents on the monitor with this name, or on the window's own.
    SetMonitor(Option<String>),
    /// Presents on the next monitor.
    NextMonitor,
    /// Reports the names of the monitors.
    SetMonitorList(Vec<String>),
    /// Reports the size of the graph's area, in points.
    SetViewportSize(Size),
    /// Gives the keyboard to the search box.
    FocusSearch,
    /// Searches for this text, and shows the list of hits.
    Search(String),
    /// Copies the text of the selected ops.
    CopySelection,
    /// Clears the notices, else the selection, else the search, else the subgraph.
    Escape,
    /// Shows a notice.
    ShowNotice(String),
    /// Removes the latest notice.
    DismissNotice,
    /// Changes the view of the current snapshot.
    View(ViewCommand),
    /// Moves in the timeline, or asks about it.
    Timeline(TimelineCommand),
    /// Changes the session.
    Session(SessionCommand),
}

/// A change to the camera, the selection or the contents of a view.
#[derive(Clone, Debug)]
pub enum ViewCommand {
    /// Shows the whole drawing.
    Fit,
    /// Centres the selection.
    FocusSelection,
    /// Zooms to 100%.
    ActualSize,
    /// Zooms about a point.
    Zoom {
        /// Multiplies the zoom.
        factor: f64,
        /// The point that stays fixed, in points from the middle of the viewport.
        offset: [f64; 2],
    },
    /// Moves the drawing smoothly by this many points.
    Pan([f64; 2]),
    /// Moves the drawing at once by this many points.
    Drag([f64; 2]),
    /// Centres this point of the drawing.
    CenterOn([f64; 2]),
    /// Goes to the position before the last jump.
    Back,
    /// Repeats a jump that was undone.
    Forward,
    /// Selects what is at a point of the drawing.
    Click {
        /// The point.
        point: Point,
        /// Add to the selection, or remove from it.
        extends: bool,
    },
    /// Adds the closed nodes that touch this part of the drawing to the selection.
    SelectArea(Rect),
    /// Selects these items, and leaves the camera where it is.
    Select(Vec<Item>),
    /// Selects the search hits in the function.
    SelectHits,
    /// Moves the selection to a neighbour.
    Walk(ArrowDirection),
    /// Selects these items of one function, and brings them into view.
    GoTo(Vec<Item>),
    /// Goes to the next or the previous search hit.
    StepToHit(Direction),
    /// Goes to the search hit with this index.
    GoToHit(usize),
    /// Shows a function.
    ShowFunction(Function),
    /// Grows a subgraph at this node, opens or closes its group, or enters its callee.
    Activate(NodeId),
    /// Activates the node of the primary selected item.
    ActivateSelection,
    /// Closes the group around the selection, and selects it.
    CloseParent,
    /// Opens every closed group that is visible.
    OpenLevel,
    /// Closes the innermost open groups.
    CloseLevel,
    /// Shows the selection and its neighbours as a subgraph.
    ShowNeighbours,
    /// Shows the paths between the selected ops as a subgraph.
    ShowPaths,
    /// Adds the neighbours of an item on one side to the subgraph.
    GrowSubgraph(Item, Side),
    /// Removes an item from the subgraph.
    ShrinkSubgraph(Item),
    /// Shows the whole function again.
    LeaveSubgraph,
    /// Hides the selection, or removes it from the subgraph.
    HideSelection,
    /// Hides ops, or shows them again.
    SetHidden {
        /// The ops.
        ops: Arc<[Op]>,
        /// Whether to hide them.
        is_hidden: bool,
    },
    /// Shows every op that the user has hidden.
    ShowHidden,
    /// Switches an option.
    Toggle(ViewOption),
    /// Lengthens or shortens the labels by this many characters.
    ChangeLabelLength(isize),
    /// Colours the graph by a metric, or by none.
    SetHeat(Option<Metric>),
    /// Colours the graph by a metric, or by none if that is the current one.
    ToggleHeat(Metric),
    /// Colours the graph by the next metric.
    NextHeat,
    /// Computes the function's costs, for a panel that shows them.
    LoadMetrics,
}

/// A move in the timeline, or a question about it.
#[derive(Clone, Debug)]
pub enum TimelineCommand {
    /// Goes to the nearest snapshot that changed something.
    SkipToChange(Direction),
    /// Goes to the adjacent snapshot.
    Step(Direction),
    /// Goes to the snapshot with this index.
    GoTo(usize),
    /// Goes to the next pass whose name contains this text.
    FindPass(String),
    /// Makes the current snapshot the baseline, or removes the baseline.
    ToggleBaseline,
    /// Switches between staying in the function and following the passes.
    TogglePin,
    /// Switches between the passes on the displayed function and all passes.
    ToggleFunctionPasses,
    /// Includes or excludes the programs that were compiled on the side.
    ToggleSidePrograms,
    /// Goes to the pass that introduced the selected op.
    Blame,
    /// Goes to the adjacent slide, or with no slides to the nearest change.
    TurnSlide(Direction),
    /// Goes to the named view with this index.
    GoToSlide(usize),
    /// Starts or stops playing through the passes.
    TogglePlayback,
    /// Goes to the ops of a probe, and follows that probe.
    GoToProbe {
        /// The index of the probe.
        probe: usize,
        /// The index of the snapshot.
        step: usize,
    },
    /// Starts or stops following the probe with this index.
    ToggleFollowedProbe(usize),
}

/// A change to the user's work. Indices are those of the session's probes and views.
#[derive(Clone, Debug)]
pub enum SessionCommand {
    /// Sets a probe on the selection.
    AddProbe,
    /// Removes a probe.
    RemoveProbe(usize),
    /// Renames a probe.
    RenameProbe(usize, String),
    /// Adds the displayed view to the named views.
    AddView,
    /// Removes a named view.
    RemoveView(usize),
    /// Renames a named view.
    RenameView(usize, String),
    /// Sets the caption of a named view.
    SetCaption(usize, String),
    /// Exchanges two named views.
    SwapViews(usize, usize),
    /// Replaces the notes.
    SetNotes(String),
    /// Records the selection as one end of a link, or links it to the recorded end.
    Link,
    /// Separates the selected ops from their matches.
    Unlink,
    /// Reverts the last link or unlink.
    UndoLink,
}

/// An export that the user has asked for.
#[derive(Clone, Debug)]
pub struct ExportRequest {
    /// The file.
    pub target: Target,
    /// What it holds.
    pub options: ExportOptions,
}

/// An option of a view that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewOption {
    /// No groups.
    Flat,
    /// Aux ops are shown.
    Aux,
    /// A long drawing continues in columns.
    Wrap,
    /// Edges run to the right.
    LeftToRight,
    /// Nodes show attributes.
    Attributes,
    /// Nodes show result types.
    Types,
    /// Each op is joined to the next in the text.
    OrderEdges,
    /// Only the changes are shown.
    OnlyChanges,
}

/// The direction of an arrow key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum ArrowDirection {
    Up,
    Down,
    Left,
    Right,
}

/// What files are opened as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePurpose {
    /// Whatever each one is: IR, a session, a profile, measurements or assembly.
    Document,
    /// Profiles, or the names of presets.
    Profile,
    /// The user's measurements.
    Data,
    /// Assembly.
    Assembly,
    /// Another run to compare with.
    OtherRun,
}

/// A panel beside the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Panel {
    Outline,
    Details,
    Source,
    Structure,
    Assembly,
}

/// A tab of the outline panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum OutlineTab {
    #[default]
    Outline,
    Ops,
    Counts,
    Values,
    Cost,
    Hits,
    Problems,
    Changes,
    Session,
}

/// What covers the window until it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    /// The command palette.
    Palette,
    /// The list of keys.
    Help,
    /// Asks where to save the session.
    SaveSession,
    /// Asks what to export, and where.
    Export,
    /// Asks where to write the reproducer of the pass.
    Reproducer,
}

/// Something that a command needs from the platform. The interface carries it out.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Shows the system's file dialog.
    ChooseFiles(FilePurpose),
    /// Puts text on the clipboard.
    CopyText(String),
    /// Gives the keyboard to the search box.
    FocusSearch,
    /// Closes the window.
    Quit,
}

impl From<ViewCommand> for Command {
    fn from(command: ViewCommand) -> Self {
        Self::View(command)
    }
}

impl From<TimelineCommand> for Command {
    fn from(command: TimelineCommand) -> Self {
        Self::Timeline(command)
    }
}

impl From<SessionCommand> for Command {
    fn from(command: SessionCommand) -> Self {
        Self::Session(command)
    }
}
