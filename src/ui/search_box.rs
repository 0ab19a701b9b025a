//! The search box, with the number of hits beside it.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Id, Key, Ui};

use super::widgets::field;
use crate::app::{Command, Project, ViewCommand};
use crate::graph::grouped_digits;
use crate::matching::Direction;

const NAME: &str = "Search";

#[derive(Default)]
pub struct SearchBox {
    pub is_focus_requested: bool,
}

impl SearchBox {
    /// Whether it has the keyboard, or is about to.
    pub fn has_focus(&self, ui: &Ui) -> bool {
        self.is_focus_requested || ui.memory(|memory| memory.has_focus(Id::unique(NAME)))
    }

    pub fn ui(&mut self, ui: &mut Ui, project: &Project, commands: &mut Vec<Command>) {
        let search = &project.view.search;
        if std::mem::take(&mut self.is_focus_requested) {
            // The previous query is selected, so that typing replaces it.
            let mut state = TextEditState::default();
            state.cursor.set_char_range(Some(CCursorRange::two(
                CCursor::new(0),
                CCursor::new(search.text.chars().count()),
            )));
            state.store(ui.ctx(), Id::unique(NAME));
            ui.memory_mut(|memory| memory.request_focus(Id::unique(NAME)));
        }
        let mut text = search.text.clone();
        let response = field(ui, NAME, "Search (/)", &mut text, (ui.available_width() / 2.0).min(320.0));
        if response.changed() {
            commands.push(Command::Search(text));
        }
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            let direction = if ui.input(|input| input.modifiers.shift) {
                Direction::Backward
            } else {
                Direction::Forward
            };
            commands.push(ViewCommand::StepToHit(direction).into());
        }
        let hit_count = grouped_digits(search.hits.len() as u64);
        if let Some(error) = &search.error {
            ui.add(
                egui::Label::new(egui::RichText::new(error).color(ui.visuals().error_fg_color)).truncate(),
            );
        } else if let Some(current) = search.current.filter(|_| !search.text.is_empty()) {
            ui.weak(format!("{} of {hit_count}", current + 1));
        } else if !search.text.is_empty() {
            ui.weak(format!("{hit_count} hit{}", if search.hits.len() == 1 { "" } else { "s" }));
        }
    }
}
