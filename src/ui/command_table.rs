//! The commands that have a name. Menus, keys, the palette and the list of keys read this one table.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::analysis::Metric;
use crate::app::Command::{self, Session, Timeline, View};
use crate::app::{
    ArrowDirection, Dialog, FilePurpose, OutlineTab, Panel, SessionCommand, TimelineCommand, ViewCommand,
    ViewOption,
};
use crate::matching::Direction::{Backward, Forward};

const ZOOM_FACTOR: f64 = 1.5;
/// In points.
const PAN_STEP: f64 = 200.0;
/// In characters.
const LABEL_STEP: isize = 12;

/// A menu of the menu bar.
pub struct Menu {
    pub name: &'static str,
    pub items: &'static [MenuItem],
}

/// A command with its name and its keys.
pub struct MenuItem {
    /// Its text in the menus and the palette.
    pub name: &'static str,
    /// What it does.
    pub command: Command,
    /// Its keys.
    pub shortcut: Option<KeyboardShortcut>,
    /// Whether a right click on the graph offers it.
    pub is_in_context_menu: bool,
}

impl MenuItem {
    const fn new(name: &'static str, command: Command) -> Self {
        Self { name, command, shortcut: None, is_in_context_menu: false }
    }

    const fn with_shortcut(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.shortcut = Some(KeyboardShortcut::new(modifiers, key));
        self
    }

    const fn with_key(self, key: Key) -> Self {
        self.with_shortcut(Modifiers::NONE, key)
    }

    const fn in_context_menu(mut self) -> Self {
        self.is_in_context_menu = true;
        self
    }

    /// The keys, as a menu shows them.
    pub fn format_shortcut(&self, ctx: &egui::Context) -> String {
        let Some(shortcut) = self.shortcut else { return String::new() };
        match shortcut.logical_key {
            Key::Plus
            | Key::Minus
            | Key::Slash
            | Key::Period
            | Key::Comma
            | Key::Questionmark
            | Key::OpenBracket
            | Key::CloseBracket
            | Key::OpenCurlyBracket
            | Key::CloseCurlyBracket => shortcut.logical_key.symbol_or_name().to_owned(),
            _ => ctx.format_shortcut(&shortcut),
        }
    }
}

/// The items of all menus.
pub fn list_menu_items() -> impl Iterator<Item = &'static MenuItem> {
    MENUS.iter().flat_map(|menu| menu.items)
}

/// Every command, by menu.
pub const MENUS: &[Menu] = &[
    Menu {
        name: "File",
        items: &[
            MenuItem::new("Open a file…", Command::ChooseFiles(FilePurpose::Document))
                .with_shortcut(Modifiers::COMMAND, Key::O),
            MenuItem::new("Add a profile…", Command::ChooseFiles(FilePurpose::Profile)),
            MenuItem::new("Open the demo", Command::OpenDemo),
            MenuItem::new("Save the session", Command::SaveSession).with_shortcut(Modifiers::COMMAND, Key::S),
            MenuItem::new("Save the session as…", Command::OpenDialog(Dialog::SaveSession)),
            MenuItem::new("Export…", Command::OpenDialog(Dialog::Export))
                .with_shortcut(Modifiers::COMMAND, Key::E)
                .in_context_menu(),
            MenuItem::new("Reproduce this pass…", Command::OpenDialog(Dialog::Reproducer)),
            MenuItem::new("Quit", Command::Quit).with_shortcut(Modifiers::COMMAND, Key::Q),
        ],
    },
    Menu {
        name: "View",
        items: &[
            MenuItem::new("Fit everything", View(ViewCommand::Fit)).with_key(Key::F),
            MenuItem::new("Focus on the selection", View(ViewCommand::FocusSelection))
                .with_key(Key::Z)
                .in_context_menu(),
            MenuItem::new("Zoom in", View(ViewCommand::Zoom { factor: ZOOM_FACTOR, offset: [0.0; 2] }))
                .with_key(Key::Plus),
            MenuItem::new(
                "Zoom out",
                View(ViewCommand::Zoom { factor: 1.0 / ZOOM_FACTOR, offset: [0.0; 2] }),
            )
            .with_key(Key::Minus),
            MenuItem::new("Actual size", View(ViewCommand::ActualSize)).with_key(Key::Num1),
            MenuItem::new("Outline panel", Command::TogglePanel(Panel::Outline)).with_key(Key::O),
            MenuItem::new("Details panel", Command::TogglePanel(Panel::Details)).with_key(Key::I),
            MenuItem::new("Source panel", Command::TogglePanel(Panel::Source)).with_key(Key::T),
            MenuItem::new("Structure panel", Command::TogglePanel(Panel::Structure)).with_key(Key::Y),
            MenuItem::new("Assembly panel", Command::TogglePanel(Panel::Assembly)).with_key(Key::X),
            MenuItem::new("Minimap", Command::ToggleMinimap).with_key(Key::M),
            MenuItem::new("Light theme", Command::ToggleTheme).with_key(Key::L),
            MenuItem::new("The wheel zooms", Command::ToggleWheelZoom),
        ],
    },
    Menu {
        name: "Graph",
        items: &[
            MenuItem::new("Open or close, or enter the callee", View(ViewCommand::ActivateSelection))
                .with_key(Key::Enter)
                .in_context_menu(),
            MenuItem::new("Close the group around the selection", View(ViewCommand::CloseParent))
                .with_key(Key::U)
                .in_context_menu(),
            MenuItem::new("Open one more level", View(ViewCommand::OpenLevel)).with_key(Key::E),
            MenuItem::new("Close one level", View(ViewCommand::CloseLevel)).with_key(Key::C),
            MenuItem::new("Flat, with no groups", View(ViewCommand::Toggle(ViewOption::Flat)))
                .with_key(Key::G),
            MenuItem::new("Aux ops", View(ViewCommand::Toggle(ViewOption::Aux))).with_key(Key::A),
            MenuItem::new("Wrap into columns", View(ViewCommand::Toggle(ViewOption::Wrap))).with_key(Key::W),
            MenuItem::new("Left to right", View(ViewCommand::Toggle(ViewOption::LeftToRight)))
                .with_key(Key::R),
            MenuItem::new("Attributes", View(ViewCommand::Toggle(ViewOption::Attributes))),
            MenuItem::new("Result types", View(ViewCommand::Toggle(ViewOption::Types))),
            MenuItem::new("Program-order edges", View(ViewCommand::Toggle(ViewOption::OrderEdges))),
            MenuItem::new("Longer labels", View(ViewCommand::ChangeLabelLength(LABEL_STEP))),
            MenuItem::new("Shorter labels", View(ViewCommand::ChangeLabelLength(-LABEL_STEP))),
        ],
    },
    Menu {
        name: "Select",
        items: &[
            MenuItem::new("Search", Command::FocusSearch).with_key(Key::Slash),
            MenuItem::new("Next hit", View(ViewCommand::StepToHit(Forward))).with_key(Key::N),
            MenuItem::new("Previous hit", View(ViewCommand::StepToHit(Backward)))
                .with_shortcut(Modifiers::SHIFT, Key::N),
            MenuItem::new("Select all hits", View(ViewCommand::SelectHits)),
            MenuItem::new("Clear the selection", Command::Escape).with_key(Key::Escape),
            MenuItem::new("Trace further", Command::IncreaseTraceDepth).with_key(Key::Period),
            MenuItem::new("Trace less far", Command::DecreaseTraceDepth).with_key(Key::Comma),
            MenuItem::new("Subgraph of the neighbours", View(ViewCommand::ShowNeighbours))
                .with_key(Key::S)
                .in_context_menu(),
            MenuItem::new("Subgraph of the paths between", View(ViewCommand::ShowPaths))
                .with_key(Key::P)
                .in_context_menu(),
            MenuItem::new("Leave the subgraph", View(ViewCommand::LeaveSubgraph))
                .with_shortcut(Modifiers::SHIFT, Key::S),
            MenuItem::new("Hide the selection", View(ViewCommand::HideSelection))
                .with_key(Key::H)
                .in_context_menu(),
            MenuItem::new("Show what was hidden", View(ViewCommand::ShowHidden))
                .with_shortcut(Modifiers::SHIFT, Key::H),
            MenuItem::new("Copy the selection's text", Command::CopySelection)
                .with_shortcut(Modifiers::COMMAND, Key::C)
                .in_context_menu(),
        ],
    },
    Menu {
        name: "Go",
        items: &[
            MenuItem::new("Back", View(ViewCommand::Back)).with_shortcut(Modifiers::ALT, Key::ArrowLeft),
            MenuItem::new("Forward", View(ViewCommand::Forward))
                .with_shortcut(Modifiers::ALT, Key::ArrowRight),
            MenuItem::new("Walk up, to a producer", View(ViewCommand::Walk(ArrowDirection::Up)))
                .with_key(Key::ArrowUp),
            MenuItem::new("Walk down, to a user", View(ViewCommand::Walk(ArrowDirection::Down)))
                .with_key(Key::ArrowDown),
            MenuItem::new("Walk left", View(ViewCommand::Walk(ArrowDirection::Left)))
                .with_key(Key::ArrowLeft),
            MenuItem::new("Walk right", View(ViewCommand::Walk(ArrowDirection::Right)))
                .with_key(Key::ArrowRight),
            MenuItem::new("Pan up", View(ViewCommand::Pan([0.0, PAN_STEP])))
                .with_shortcut(Modifiers::SHIFT, Key::ArrowUp),
            MenuItem::new("Pan down", View(ViewCommand::Pan([0.0, -PAN_STEP])))
                .with_shortcut(Modifiers::SHIFT, Key::ArrowDown),
            MenuItem::new("Pan left", View(ViewCommand::Pan([PAN_STEP, 0.0])))
                .with_shortcut(Modifiers::SHIFT, Key::ArrowLeft),
            MenuItem::new("Pan right", View(ViewCommand::Pan([-PAN_STEP, 0.0])))
                .with_shortcut(Modifiers::SHIFT, Key::ArrowRight),
        ],
    },
    Menu {
        name: "Passes",
        items: &[
            MenuItem::new("Next change", Timeline(TimelineCommand::SkipToChange(Forward)))
                .with_key(Key::CloseBracket),
            MenuItem::new("Previous change", Timeline(TimelineCommand::SkipToChange(Backward)))
                .with_key(Key::OpenBracket),
            MenuItem::new("Next snapshot", Timeline(TimelineCommand::Step(Forward)))
                .with_key(Key::CloseCurlyBracket),
            MenuItem::new("Previous snapshot", Timeline(TimelineCommand::Step(Backward)))
                .with_key(Key::OpenCurlyBracket),
            MenuItem::new("Track the selection through the passes", Session(SessionCommand::AddProbe))
                .with_key(Key::K),
            MenuItem::new("Blame: which pass brought this in?", Timeline(TimelineCommand::Blame))
                .with_key(Key::B),
            MenuItem::new("Only changes", View(ViewCommand::Toggle(ViewOption::OnlyChanges)))
                .with_key(Key::D),
            MenuItem::new("Compare others with this snapshot", Timeline(TimelineCommand::ToggleBaseline))
                .with_shortcut(Modifiers::SHIFT, Key::B),
            MenuItem::new("Compare with another run…", Command::ChooseFiles(FilePurpose::OtherRun)),
            MenuItem::new("Stay in this function", Timeline(TimelineCommand::TogglePin)),
            MenuItem::new("Only this function's passes", Timeline(TimelineCommand::ToggleFunctionPasses)),
            MenuItem::new("Programs compiled on the side", Timeline(TimelineCommand::ToggleSidePrograms)),
            MenuItem::new("Link to an op in another snapshot", Session(SessionCommand::Link))
                .with_key(Key::J),
            MenuItem::new("Unlink from its earlier self", Session(SessionCommand::Unlink))
                .with_shortcut(Modifiers::SHIFT, Key::J),
            MenuItem::new("Undo a link or an unlink", Session(SessionCommand::UndoLink))
                .with_shortcut(Modifiers::COMMAND, Key::Z),
        ],
    },
    Menu {
        name: "Cost",
        items: &[
            MenuItem::new("Table of costs", Command::ShowTab(OutlineTab::Cost)),
            MenuItem::new("Next heat", View(ViewCommand::NextHeat)).with_key(Key::Q),
            MenuItem::new("Colour by arithmetic", View(ViewCommand::ToggleHeat(Metric::Arithmetic))),
            MenuItem::new("Colour by traffic", View(ViewCommand::ToggleHeat(Metric::Traffic))),
            MenuItem::new("Colour by intensity", View(ViewCommand::ToggleHeat(Metric::Intensity))),
            MenuItem::new("No heat", View(ViewCommand::SetHeat(None)))
                .with_shortcut(Modifiers::SHIFT, Key::Q),
            MenuItem::new("Add your own numbers…", Command::ChooseFiles(FilePurpose::Data)),
            MenuItem::new("Add an assembly file…", Command::ChooseFiles(FilePurpose::Assembly)),
        ],
    },
    Menu {
        name: "Present",
        items: &[
            MenuItem::new("Present the views", Command::TogglePresentation).with_key(Key::F5),
            MenuItem::new("Keep this view", Session(SessionCommand::AddView)).with_key(Key::V),
            MenuItem::new("Next view", Timeline(TimelineCommand::TurnSlide(Forward))).with_key(Key::PageDown),
            MenuItem::new("Previous view", Timeline(TimelineCommand::TurnSlide(Backward)))
                .with_key(Key::PageUp),
            MenuItem::new("Play through the passes", Timeline(TimelineCommand::TogglePlayback))
                .with_key(Key::F6),
            MenuItem::new("Spotlight, while presenting", Command::ToggleSpotlight).with_key(Key::F7),
            MenuItem::new("Present on the next monitor", Command::NextMonitor).with_key(Key::F8),
        ],
    },
    Menu {
        name: "Help",
        items: &[
            MenuItem::new("Command palette", Command::OpenDialog(Dialog::Palette))
                .with_shortcut(Modifiers::COMMAND, Key::P),
            MenuItem::new("Keys and mouse", Command::OpenDialog(Dialog::Help)).with_key(Key::Questionmark),
        ],
    },
];
