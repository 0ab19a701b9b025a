//! The panels beside the graph. All share its selection, and lay out only the rows that are visible.

mod assembly;
mod changes;
mod cost;
mod counts;
mod details;
mod diff;
mod hover;
mod outline;
mod pager;
mod pass_details;
mod session;
mod source;
mod structure;
mod title;
mod tree;

use egui::{Frame, Ui};

use super::context::PanelContext;
use crate::app::Panel;

/// The least width of a panel, and of the graph.
const MIN_WIDTH: f32 = 120.0;
/// The panels from the window's edges inward, each with its usual width.
const PANEL_WIDTHS: [(Panel, f32); 5] = [
    (Panel::Outline, 350.0),
    (Panel::Details, 380.0),
    (Panel::Assembly, 440.0),
    (Panel::Structure, 480.0),
    (Panel::Source, 640.0),
];

/// The widget state of every side panel.
#[derive(Default)]
pub struct SidePanels {
    outline: outline::OutlinePanel,
    details: details::DetailsPanel,
    source: source::SourcePanel,
    structure: structure::StructurePanel,
    assembly: assembly::AssemblyPanel,
    hover: hover::HoverState,
}

impl SidePanels {
    pub fn ui(&mut self, ui: &mut Ui, frame: Frame, context: &mut PanelContext) {
        let mut shown = PANEL_WIDTHS.to_vec();
        shown.retain(|&(panel, _)| context.state.get_panels().contains(panel));
        let window_width = ui.available_width();
        let total_width: f32 = shown.iter().map(|(_, width)| width).sum();
        let scale = (window_width / 1800.0).min(0.78 * window_width / total_width).min(1.0);
        for (index, &(panel, usual_width)) in shown.iter().enumerate() {
            // Each leaves space for the rest and for the graph, and remembers a width for each number of neighbours.
            let max_width = ui.available_width() - MIN_WIDTH * (shown.len() - index) as f32;
            if max_width < MIN_WIDTH {
                continue;
            }
            let id = egui::Id::unique(("panel", usual_width as u32, shown.len().max(2)));
            let container =
                if panel == Panel::Outline { egui::Panel::left(id) } else { egui::Panel::right(id) };
            let container =
                container.frame(frame).default_size(usual_width * scale).size_range(MIN_WIDTH..=max_width);
            container.show(ui, |ui| match panel {
                Panel::Outline => self.outline.ui(ui, context),
                Panel::Details => self.details.ui(ui, context),
                Panel::Source => self.source.ui(ui, context, &mut self.hover),
                Panel::Structure => self.structure.ui(ui, context, &mut self.hover),
                Panel::Assembly => self.assembly.ui(ui, context, &mut self.hover),
            });
        }
    }

    /// Ends a frame, and returns whether the next one will differ.
    pub fn end_frame(&mut self) -> bool {
        self.hover.end_frame()
    }
}
