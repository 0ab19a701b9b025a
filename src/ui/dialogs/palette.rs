//! The command palette.

use std::path::{Path, PathBuf};

use egui::{Id, Key, Modifiers, Ui};

use crate::app::{AppState, Command, FilePurpose, ViewCommand};
use crate::input::FileSystem;
use crate::profile::Profiles;
use crate::ui::command_table::list_menu_items;
use crate::ui::memo::{AsyncMemo, MemoJobs};
use crate::ui::widgets::{Row, consume_enter, field, list};

#[derive(Default)]
pub struct Palette {
    text: String,
    current_index: usize,
    /// Whether the text is the path of something to open.
    is_path: AsyncMemo<String, bool>,
    /// Enter was pressed before that was known.
    is_submitted: bool,
}

struct Choice {
    name: String,
    shortcut: String,
    command: Command,
}

impl Choice {
    fn new(name: String, command: Command) -> Self {
        Self { name, shortcut: String::new(), command }
    }
}

impl Palette {
    pub fn ui(&mut self, ui: &mut Ui, state: &AppState, jobs: &MemoJobs) -> Option<Command> {
        ui.set_width(520.0);
        let [is_up, is_down] = [Key::ArrowUp, Key::ArrowDown]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        self.is_submitted |= consume_enter(ui);
        ui.memory_mut(|memory| memory.request_focus(Id::unique("Command")));
        if field(ui, "Command", "A command, a function, or the path of a file", &mut self.text, f32::INFINITY)
            .changed()
        {
            self.current_index = 0;
        }
        let typed_path = PathBuf::from(self.text.trim());
        let is_path = self.is_path.get(jobs, self.text.clone(), || {
            let path = typed_path.clone();
            move |file_system: &dyn FileSystem| {
                file_system.is_file(&path) || path.is_absolute() && file_system.get_kind(&path).is_some()
            }
        });
        let is_path = is_path.copied();
        let mut choices = list_choices(ui.ctx(), state, (is_path == Some(true)).then_some(&typed_path));
        let words = self.text.to_lowercase();
        choices
            .retain(|choice| words.split_whitespace().all(|word| choice.name.to_lowercase().contains(word)));

        if is_down {
            self.current_index += 1;
        } else if is_up {
            self.current_index = self.current_index.saturating_sub(1);
        }
        self.current_index = self.current_index.min(choices.len().saturating_sub(1));
        let mut chosen_index = None;
        if is_path.is_some() && std::mem::take(&mut self.is_submitted) && !choices.is_empty() {
            chosen_index = Some(self.current_index);
        }
        if choices.is_empty() {
            ui.weak("Nothing matches.");
        }
        ui.set_min_height(400.0);
        list(
            ui,
            "choices",
            choices.len(),
            360.0,
            (is_up || is_down).then_some(self.current_index),
            |ui, index| {
                let choice = &choices[index];
                let row = Row {
                    text: &choice.name,
                    aside: &choice.shortcut,
                    is_selected: index == self.current_index,
                    ..Row::default()
                };
                if row.ui(ui).row.clicked() {
                    chosen_index = Some(index);
                }
            },
        );
        Some(choices.swap_remove(chosen_index?).command)
    }
}

/// The commands, the functions, the presets and the files.
fn list_choices(ctx: &egui::Context, state: &AppState, typed_path: Option<&Path>) -> Vec<Choice> {
    let mut choices = Vec::new();
    for item in list_menu_items() {
        choices.push(Choice {
            name: item.name.to_owned(),
            shortcut: item.format_shortcut(ctx),
            command: item.command.clone(),
        });
    }
    if let Some(project) = &state.project {
        let subject = &project.view.displayed().view.subject;
        for &function in subject.functions.iter() {
            let name = format!("Show {}", function.title(&subject.document.module));
            choices.push(Choice::new(name, ViewCommand::ShowFunction(function).into()));
        }
    }
    for name in Profiles::presets() {
        choices.push(Choice::new(
            format!("Add the profile {name}"),
            Command::UseFiles(FilePurpose::Profile, vec![name.into()]),
        ));
    }
    for path in typed_path.into_iter().chain(state.config.settings.recent.iter().map(PathBuf::as_path)) {
        choices.push(Choice::new(
            format!("Open {}", path.display()),
            Command::UseFiles(FilePurpose::Document, vec![path.into()]),
        ));
    }
    choices
}
