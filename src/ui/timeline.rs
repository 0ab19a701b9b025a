//! The timeline along the bottom: its controls, a plot of the whole run, and the chips.

use egui::{Align, Key, Label, Layout, RichText, Ui};

use super::context::PanelContext;
use super::menus::get_toggle_state;
use super::timeline_chips::ChipStrip;
use super::timeline_plot::plot_ui;
use super::widgets::{field, sign_button};
use crate::app::{Command, Project, TimelineCommand, ViewCommand, ViewOption};
use crate::ir::printable;
use crate::matching::Direction;

#[derive(Default)]
pub struct TimelinePanel {
    pass_query: String,
    chips: ChipStrip,
}

impl TimelinePanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        ui.horizontal(|ui| self.header_ui(ui, context));
        plot_ui(ui, context);
        self.chips.ui(ui, context);
    }

    fn header_ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let project = context.project;
        if sign_button(ui, "◀", "Previous change", true) {
            context.send(TimelineCommand::SkipToChange(Direction::Backward));
        }
        if sign_button(ui, "▶", "Next change", true) {
            context.send(TimelineCommand::SkipToChange(Direction::Forward));
        }
        if ui.selectable_label(project.presentation.is_playing(), "Play").clicked() {
            context.send(TimelineCommand::TogglePlayback);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let response = field(ui, "Find a pass", "Find a pass", &mut self.pass_query, 140.0);
            if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                context.send(TimelineCommand::FindPass(self.pass_query.clone()));
            }
            let baseline_text = match &project.cursor.baseline {
                None => "Base".to_owned(),
                Some(baseline) if baseline.other_run.is_some() => {
                    format!("Base: {} of the other run", baseline.snapshot)
                }
                Some(baseline) => format!("Base: {}", baseline.snapshot),
            };
            let toggles: [(&str, Command, &str); 4] = [
                (
                    &baseline_text,
                    TimelineCommand::ToggleBaseline.into(),
                    "Compare every snapshot with this one",
                ),
                (
                    "Only changes",
                    ViewCommand::Toggle(ViewOption::OnlyChanges).into(),
                    "Show only what changed, and its neighbours",
                ),
                (
                    "Its passes",
                    TimelineCommand::ToggleFunctionPasses.into(),
                    "Step only through the passes on this function",
                ),
                ("Pin", TimelineCommand::TogglePin.into(), "Stay in this function"),
            ];
            for (text, command, hint) in toggles {
                let is_on = get_toggle_state(&command, context.state) == Some(true);
                if ui.selectable_label(is_on, text).on_hover_text(hint).clicked() {
                    context.send(command);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| position_ui(ui, project));
        });
    }
}

/// The current snapshot's number and pass, and the last message or else the pass's scope.
fn position_ui(ui: &mut Ui, project: &Project) {
    // While a rewritten log has not reached the displayed pass, none of its steps is the current one.
    if !project.cursor.is_awaiting_pass() {
        let current = project.get_current_snapshot();
        let steps = project.timeline.steps();
        let step = &steps[current];
        let ellipsis = if project.timeline.is_streaming() { "…" } else { "" };
        let when = step.header.when.map_or(String::new(), |when| format!("{when:?} ").to_lowercase());
        let text = format!("#{current} of {}{ellipsis}   {when}{}", steps.len(), step.pass());
        ui.add(Label::new(RichText::new(printable(&text)).monospace().strong()).truncate());
        if step.header.failed {
            ui.colored_label(ui.visuals().error_fg_color, "failed");
        }
        if let Some(scope) = step.scope_text().filter(|_| project.cursor.message.is_none()) {
            ui.add(Label::new(RichText::new(format!("on {scope}")).weak()).truncate());
        }
    }
    if let Some(message) = &project.cursor.message {
        ui.add(Label::new(printable(message)).truncate());
    }
}
