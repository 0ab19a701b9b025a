//! The Session tab: probes with their trails, named views and notes.

use egui::{RichText, Ui};

use crate::app::{Command, SessionCommand, TimelineCommand};
use crate::scene::Color;
use crate::ui::context::PanelContext;
use crate::ui::style::color;
use crate::ui::widgets::{Row, edit_text, heading, list, sign_button};

pub fn ui(ui: &mut Ui, context: &mut PanelContext) {
    let store = &context.project.store;
    let session = &store.session;
    egui::ScrollArea::vertical().show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            let buttons = [
                ("Track the selection", SessionCommand::AddProbe.into()),
                ("Keep this view", SessionCommand::AddView.into()),
                ("Present", Command::TogglePresentation),
                (if store.has_unsaved_work() { "Save •" } else { "Save" }, Command::SaveSession),
            ];
            for (text, command) in buttons {
                if ui.button(text).clicked() {
                    context.send(command);
                }
            }
        });
        for index in 0..session.probes.len() {
            probe_ui(ui, index, context);
        }
        if !session.views.is_empty() {
            heading(ui, "Views, which are the slides of a talk");
        }
        for index in 0..session.views.len() {
            view_ui(ui, index, context);
        }
        if !session.links.is_empty() {
            heading(ui, format!("Manual links and unlinks: {}", session.links.len()));
        }
        heading(ui, "Notes");
        let mut notes = session.notes.clone();
        let response =
            ui.add(egui::TextEdit::multiline(&mut notes).desired_width(f32::INFINITY).desired_rows(6));
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("Your notes"));
        if response.changed() {
            context.send(SessionCommand::SetNotes(notes));
        }
    });
}

fn probe_ui(ui: &mut Ui, index: usize, context: &mut PanelContext) {
    let project = context.project;
    let probe = &project.store.session.probes[index];
    let number = index + 1;
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        let sign = if project.probes.followed == Some(index) { "●" } else { "○" };
        let follow_button =
            egui::Button::new(RichText::new(sign).color(color(Color::rgb(probe.color)))).frame(false);
        if ui.add(follow_button).on_hover_text("Whether the view follows this probe").clicked() {
            context.send(TimelineCommand::ToggleFollowedProbe(index));
        }
        if let Some(name) =
            edit_text(ui, &format!("Name of probe {number}"), "", &probe.name, ui.available_width() - 48.0)
        {
            context.send(SessionCommand::RenameProbe(index, name));
        }
        if sign_button(ui, "×", &format!("Remove probe {number}"), true) {
            context.send(SessionCommand::RemoveProbe(index));
        }
    });
    let trail = &project.probes.trails[index];
    if trail.is_running() {
        ui.weak("Following…");
    } else if trail.events.is_empty() {
        ui.weak("Nothing happens to it.");
    }
    let steps: Vec<usize> = trail.events.keys().copied().collect();
    // An event has two rows: what happened, and the pass.
    list(ui, &format!("trail {index}"), 2 * steps.len(), 420.0, None, |ui, row_index| {
        let step = steps[row_index / 2];
        let is_selected = project.get_current_snapshot() == step;
        let response = if row_index % 2 == 0 {
            let text = trail.events[&step].iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            Row { text: &text, aside: &step.to_string(), is_selected, ..Row::default() }.ui(ui)
        } else {
            let text = project.timeline.get_cause_step(step).pass();
            Row { text, depth: 1, is_selected, is_faint: true, ..Row::default() }.ui(ui)
        };
        if response.row.clicked() {
            context.send(TimelineCommand::GoToProbe { probe: index, step });
        }
    });
}

fn view_ui(ui: &mut Ui, index: usize, context: &mut PanelContext) {
    let views = &context.project.store.session.views;
    let number = index + 1;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        if sign_button(ui, "→", &format!("Go to view {number}"), true) {
            context.send(TimelineCommand::GoToSlide(index));
        }
        if let Some(name) = edit_text(
            ui,
            &format!("Name of view {number}"),
            "",
            &views[index].name,
            ui.available_width() - 92.0,
        ) {
            context.send(SessionCommand::RenameView(index, name));
        }
        if sign_button(ui, "↑", &format!("Move view {number} up"), index > 0) {
            context.send(SessionCommand::SwapViews(index, index - 1));
        }
        if sign_button(ui, "↓", &format!("Move view {number} down"), number < views.len()) {
            context.send(SessionCommand::SwapViews(index, index + 1));
        }
        if sign_button(ui, "×", &format!("Remove view {number}"), true) {
            context.send(SessionCommand::RemoveView(index));
        }
    });
    ui.horizontal(|ui| {
        ui.add_space(26.0);
        let width = ui.available_width() - 14.0;
        if let Some(caption) =
            edit_text(ui, &format!("Caption of view {number}"), "Caption", &views[index].caption, width)
        {
            context.send(SessionCommand::SetCaption(index, caption));
        }
    });
    ui.add_space(4.0);
}
