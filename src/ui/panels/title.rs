//! The first line of a panel.

use egui::{Align, Layout, Ui};

use crate::app::{Command, Panel};
use crate::ui::context::PanelContext;
use crate::ui::widgets::sign_button;

/// Draws `contents`, with a button at the right that closes `panel`.
pub fn title_ui(ui: &mut Ui, panel: Panel, context: &mut PanelContext, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if sign_button(ui, "×", &format!("Close the {panel:?} pane"), true) {
                context.send(Command::TogglePanel(panel));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.shrink_clip_rect(ui.max_rect());
                contents(ui);
            });
        });
    });
}
