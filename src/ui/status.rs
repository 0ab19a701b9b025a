//! The status bar, and the notices over the graph.

use egui::{Align, Align2, Button, Label, Layout, RichText, Ui};

use crate::app::{AppState, Command, OutlineTab, Project};
use crate::graph::grouped_digits;
use crate::ir::{clip, printable};

pub fn status_bar_ui(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        if let Some(project) = &state.project {
            counts_ui(ui, project, commands);
        }
        let text = if let Some(fraction) = state.get_opening_progress() {
            ui.ctx().request_repaint_after_secs(0.1);
            format!("Opening… {:.0}%", 100.0 * fraction)
        } else if state.is_busy() {
            "Working…".to_owned()
        } else if let Some(path) = &state.exported_path {
            format!("Wrote {}", printable(&path.to_string_lossy()))
        } else {
            "? for the keys".to_owned()
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(text).small().weak()).truncate())
        });
    });
}

fn counts_ui(ui: &mut Ui, project: &Project, commands: &mut Vec<Command>) {
    let displayed = project.view.displayed();
    let module = &displayed.document().module;
    let graph = &displayed.built.graph;
    let [op_count, node_count, edge_count] =
        [module.op_count(), graph.nodes.len(), graph.edges.len()].map(|count| grouped_digits(count as u64));
    let zoom = 100.0 * project.view.camera.target.camera.zoom;
    let precision = if zoom < 1.0 { 2 } else { 0 };
    let text = format!(
        "{op_count} ops   ·   {node_count} boxes and {edge_count} edges shown   ·   {zoom:.precision$}%"
    );
    ui.label(RichText::new(text).small().weak());
    if !displayed.view.filter.hidden.is_empty() {
        let hidden_count = grouped_digits(displayed.view.filter.hidden.len() as u64);
        ui.label(RichText::new(format!("·   {hidden_count} hidden (Shift+H shows them)")).small().weak());
    }
    let problem_count = module.diagnostics().len();
    let warning =
        RichText::new(format!("{problem_count} could not be read")).small().color(ui.visuals().warn_fg_color);
    if problem_count > 0 && ui.add(Button::new(warning).frame(false)).clicked() {
        commands.push(Command::ShowTab(OutlineTab::Problems));
    }
}

/// The latest notice, at the top of `area`.
pub fn notices_ui(ctx: &egui::Context, area: egui::Rect, state: &AppState, commands: &mut Vec<Command>) {
    let Some(notice) = state.notices.list_texts().next_back() else { return };
    let window = egui::Area::new(egui::Id::unique("notice"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(area.center_top() + egui::vec2(0.0, 16.0));
    window.fade_in(false).show(ctx, |ui| {
        let frame = egui::Frame::popup(ui.style()).inner_margin(12).stroke((1.0, ui.visuals().warn_fg_color));
        frame.show(ui, |ui| {
            ui.set_max_width((area.width() - 64.0).clamp(120.0, 720.0));
            egui::ScrollArea::vertical()
                .max_height(area.height() / 2.0)
                .show(ui, |ui| ui.monospace(clip(notice, 8000)));
            ui.horizontal(|ui| {
                if ui.button("Dismiss").clicked() {
                    commands.push(Command::DismissNotice);
                }
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text(notice.to_owned());
                }
            });
        });
    });
}
