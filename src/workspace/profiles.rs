//! Loads the user's profiles from files.

use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;

use crate::input::{self, FileSystem, Source};
use crate::profile::Profiles;

/// A profile that has been read, and not yet validated.
pub enum ProfileSource {
    /// The name of a built-in preset.
    Preset(String),
    /// The contents of a file.
    Json(Source),
}

impl ProfileSource {
    /// Reads the file at `path`. If there is none, `path` may be the name of a preset.
    pub fn read(file_system: &dyn FileSystem, path: &Path) -> anyhow::Result<Self> {
        match Profiles::presets().find(|&name| Path::new(name) == path) {
            Some(name) if !file_system.is_file(path) => Ok(Self::Preset(name.to_owned())),
            _ => Ok(Self::Json(input::read_from(file_system, path)?)),
        }
    }

    /// `profiles` with this one on top.
    pub fn add_to(&self, profiles: &Profiles) -> anyhow::Result<Profiles> {
        match self {
            Self::Preset(name) => {
                profiles.with_preset(name).with_context(|| format!("unknown preset `{name}`"))
            }
            Self::Json(source) => Ok(profiles.with_json(&source.name, &source.text)?),
        }
    }
}

/// The built-in profiles, then those in `weir/profiles` in the user's config directory by name, then `paths`. A later
/// profile overrides an earlier one.
pub fn load_profiles(file_system: &dyn FileSystem, paths: &[PathBuf]) -> anyhow::Result<Profiles> {
    let mut profiles = Profiles::builtin();
    for path in list_configured_profiles(file_system)?.iter().chain(paths) {
        profiles = ProfileSource::read(file_system, path)?.add_to(&profiles)?;
    }
    Ok(profiles)
}

fn list_configured_profiles(file_system: &dyn FileSystem) -> anyhow::Result<Vec<PathBuf>> {
    let Ok(base_directories) = etcetera::choose_base_strategy() else { return Ok(Vec::new()) };
    let directory = base_directories.config_dir().join("weir").join("profiles");
    if !file_system.is_directory(&directory) {
        return Ok(Vec::new());
    }
    let entries = file_system
        .list_directory(&directory)
        .with_context(|| format!("cannot list {}", directory.display()))?;
    let mut paths: Vec<PathBuf> = entries.into_iter().map(|entry| entry.path).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    alphanumeric_sort::sort_path_slice(&mut paths);
    Ok(paths)
}
