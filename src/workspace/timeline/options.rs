//! How a timeline is opened.

use std::sync::Arc;

use crate::input::{FileSystem, NativeFileSystem};
use crate::profile::Profiles;

/// The parameters of [`Timeline::open_with`](super::Timeline::open_with).
#[derive(Clone)]
pub struct OpenOptions {
    /// Where the paths are read.
    pub file_system: Arc<dyn FileSystem>,
    /// The profiles that documents get.
    pub profiles: Profiles,
    /// Whether to return as soon as a pipe has begun its second dump, rather than at its end.
    pub is_live: bool,
    /// The one program to keep, by its name or its number from 0. `None` keeps all.
    pub program: Option<String>,
}

impl OpenOptions {
    /// The options that read all programs from the operating system's files, and read a pipe to its end.
    pub fn new(profiles: Profiles) -> Self {
        Self { file_system: Arc::new(NativeFileSystem), profiles, is_live: false, program: None }
    }
}
