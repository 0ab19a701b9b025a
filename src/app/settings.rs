//! What weir remembers from one run to the next.

use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::command::Panel;
use crate::input::{self, FileSystem};

const MAX_RECENT_FILES: usize = 10;

/// The user's preferences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Dark on light.
    pub light_theme: bool,
    /// The wheel zooms; else it scrolls, and zooms with Ctrl.
    pub wheel_zooms: bool,
    /// The panels that are shown.
    pub panels: Panels,
    /// Those that are shown instead where there is an assembly, as not all fit.
    pub panels_with_assembly: Panels,
    /// The minimap is shown.
    pub minimap: bool,
    /// How many steps of a selection's chain are lit; `None` for all.
    pub trace_depth: Option<u32>,
    /// The monitor to present on, by its name or by its number from 1; by default the window's own.
    pub monitor: Option<String>,
    /// Files opened lately, newest first.
    pub recent: Vec<PathBuf>,
}

/// Which panels stand beside the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs)]
pub struct Panels {
    pub outline: bool,
    pub details: bool,
    pub source: bool,
    pub structure: bool,
    pub assembly: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            light_theme: false,
            wheel_zooms: true,
            panels: Panels { outline: true, details: true, ..Panels::default() },
            panels_with_assembly: Panels {
                source: true,
                structure: true,
                assembly: true,
                ..Panels::default()
            },
            minimap: true,
            trace_depth: None,
            monitor: None,
            recent: Vec::new(),
        }
    }
}

impl Panels {
    fn get_flag(&mut self, panel: Panel) -> &mut bool {
        match panel {
            Panel::Outline => &mut self.outline,
            Panel::Details => &mut self.details,
            Panel::Source => &mut self.source,
            Panel::Structure => &mut self.structure,
            Panel::Assembly => &mut self.assembly,
        }
    }

    /// Whether `panel` is shown.
    pub fn contains(mut self, panel: Panel) -> bool {
        *self.get_flag(panel)
    }

    pub(super) fn set(&mut self, panel: Panel, is_shown: bool) {
        *self.get_flag(panel) = is_shown;
    }
}

impl Settings {
    /// `weir/settings.json` in the user's config directory.
    pub fn find_default_path() -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.config_dir().join("weir").join("settings.json"))
    }

    /// `weir/unsaved` in the user's state directory.
    pub fn find_recovery_directory() -> Option<PathBuf> {
        let directories = etcetera::choose_base_strategy().ok()?;
        Some(directories.state_dir().unwrap_or_else(|| directories.data_dir()).join("weir").join("unsaved"))
    }

    /// The settings in the file at `path`, or the defaults if there is none.
    pub fn load(file_system: &dyn FileSystem, path: &Path) -> anyhow::Result<Self> {
        if file_system.get_kind(path).is_none() {
            return Ok(Self::default());
        }
        serde_json::from_str(&input::read_from(file_system, path)?.text)
            .with_context(|| format!("cannot use {}", path.display()))
    }

    /// Writes the fields that differ from `previous`. The others keep the values in the file, which another window may
    /// have changed.
    pub(super) fn save_changes(
        &self,
        previous: &Self,
        file_system: &dyn FileSystem,
        path: &Path,
    ) -> anyhow::Result<()> {
        let mut stored = Self::load(file_system, path)?;
        if self.recent != previous.recent {
            for (index, recent_path) in self.recent.iter().enumerate().rev() {
                if index == 0 || !previous.recent.contains(recent_path) {
                    stored.add_recent_file(recent_path);
                }
            }
        }
        let previous_fields = serde_json::to_value(previous)?;
        let current_fields = serde_json::to_value(self)?;
        let mut fields = serde_json::to_value(stored)?;
        for (name, value) in current_fields.as_object().into_iter().flatten() {
            if name != "recent" && *value != previous_fields[name] {
                fields[name] = value.clone();
            }
        }
        if let Some(directory) = path.parent() {
            file_system
                .create_directory(directory)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        file_system.write_file(path, Box::new(|out| Ok(serde_json::to_writer_pretty(out, &fields)?)))
    }

    /// Puts the absolute `path` first among the recent files.
    pub(super) fn add_recent_file(&mut self, path: &Path) {
        // JSON holds only Unicode.
        if path.to_str().is_some() {
            self.recent.retain(|known| known != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(MAX_RECENT_FILES);
        }
    }
}
