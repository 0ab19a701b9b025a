//! A text field for the path of a file to write.

use std::path::{Path, PathBuf};

use egui::{Id, Ui};

use crate::app::Project;
use crate::input::FileSystem;
use crate::ui::memo::{AsyncMemo, MemoJobs};
use crate::ui::widgets::field;

/// The most names that are tried in the search for an unused one.
const MAX_SUGGESTED_NUMBER: usize = 1000;

#[derive(Default)]
pub struct PathField {
    /// `None` until a path has been suggested or typed.
    text: Option<String>,
    unused_path: AsyncMemo<(), PathBuf>,
}

impl PathField {
    pub fn get_path(&self) -> Option<PathBuf> {
        Some(self.text.as_ref()?.trim().into())
    }

    pub fn set_path(&mut self, path: &Path) {
        self.text = Some(path.display().to_string());
    }

    /// Fills the field with `path`, unless it has been filled.
    pub fn suggest(&mut self, path: &Path) {
        if self.text.is_none() {
            self.set_path(path);
        }
    }

    /// Suggests a file beside the open one, with `extension` added, that does not exist.
    pub fn suggest_unused(&mut self, project: &Project, extension: &'static str, jobs: &MemoJobs) {
        let unused_path = self.unused_path.get(jobs, (), || {
            let stem = project.paths.absolute.clone().unwrap_or_else(|| "session".into());
            move |file_system: &dyn FileSystem| find_unused_path(file_system, &stem, extension)
        });
        if let Some(path) = unused_path.cloned() {
            self.suggest(&path);
        }
    }

    /// Draws the field, which takes the keyboard if no other widget has it.
    pub fn ui(&mut self, ui: &mut Ui, name: &str) {
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(Id::unique(name)));
        }
        let mut text = self.text.clone().unwrap_or_default();
        if field(ui, name, "", &mut text, f32::INFINITY).changed() {
            self.text = Some(text);
        }
    }
}

fn find_unused_path(file_system: &dyn FileSystem, stem: &Path, extension: &str) -> PathBuf {
    let mut path = stem.with_added_extension(extension);
    for number in 2..=MAX_SUGGESTED_NUMBER {
        if file_system.get_kind(&path).is_none() {
            break;
        }
        path = stem.with_added_extension(format!("{number}.{extension}"));
    }
    path
}
