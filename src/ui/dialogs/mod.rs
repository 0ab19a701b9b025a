//! What covers the window until it is closed.

mod export;
mod help;
mod palette;
mod path_field;

use egui::{Id, Modal, Ui};

use super::memo::MemoJobs;
use super::widgets::consume_enter;
use crate::app::{AppState, Command, Dialog};
use export::ExportDialog;
use palette::Palette;
use path_field::PathField;

/// The text that is being typed into the open dialog.
#[derive(Default)]
pub struct Dialogs {
    shown: Option<Dialog>,
    palette: Palette,
    export: ExportDialog,
    session_path: PathField,
    is_save_submitted: bool,
}

impl Dialogs {
    pub fn ui(
        &mut self,
        ctx: &egui::Context,
        state: &AppState,
        jobs: &MemoJobs,
        commands: &mut Vec<Command>,
    ) {
        if self.shown != state.dialog {
            *self = Self { shown: state.dialog, ..Self::default() };
        }
        let Some(dialog) = state.dialog else { return };
        let area = Modal::default_area(Id::unique("dialog"))
            .anchor(egui::Align2::CENTER_TOP, [0.0, 60.0])
            .fade_in(false);
        let modal = Modal::new(Id::unique("dialog")).area(area).backdrop_color(egui::Color32::TRANSPARENT);
        let response = modal.show(ctx, |ui| match dialog {
            Dialog::Palette => self.palette.ui(ui, state, jobs),
            Dialog::SaveSession => self.save_ui(ui, state, jobs),
            Dialog::Export => self.export.ui(ui, state, jobs, false),
            Dialog::Reproducer => self.export.ui(ui, state, jobs, true),
            Dialog::Help => {
                help::ui(ui);
                None
            }
        });
        if response.inner.is_some() || response.should_close() {
            self.shown = None;
            commands.push(Command::CloseDialog);
            commands.extend(response.inner);
        }
    }

    fn save_ui(&mut self, ui: &mut Ui, state: &AppState, jobs: &MemoJobs) -> Option<Command> {
        let project = state.project.as_ref()?;
        ui.set_width(560.0);
        ui.label("Save the session as this file, and press Enter:");
        self.is_save_submitted |= consume_enter(ui);
        match project.store.get_path() {
            Some(path) => self.session_path.suggest(path),
            None => self.session_path.suggest_unused(project, "weir.json", jobs),
        }
        self.session_path.ui(ui, "Session file");
        self.session_path.get_path().filter(|_| self.is_save_submitted).map(Command::SaveSessionAs)
    }
}
