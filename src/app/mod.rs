//! The state of a window, and the commands that change it. It needs no window, no GPU and no egui.
//!
//! Keys, menus, panels and tests produce a [`Command`], and [`AppState::apply_command`] carries it out. Neither that
//! nor [`AppState::update`] accesses a file or walks a graph: they start jobs on the executor, and take their results.

mod apply;
mod camera;
mod command;
mod cursor;
mod details;
mod file_jobs;
mod history;
mod match_editor;
mod metrics;
mod notices;
mod opening;
mod prefetch;
mod presentation;
mod probes;
mod project;
mod query;
mod search;
mod selection;
mod session_commands;
mod settings;
mod slides;
mod source_lines;
mod state;
mod timeline_commands;
mod view_commands;
mod view_state;
mod watcher;

pub use command::{
    ArrowDirection, Command, Dialog, Effect, ExportRequest, FilePurpose, OutlineTab, Panel, SessionCommand,
    TimelineCommand, ViewCommand, ViewOption,
};
pub use details::{DetailRow, DetailSection, Details};
pub use opening::OpenRequest;
pub use prefetch::PrefetchOptions;
pub use project::Project;
pub use settings::{Panels, Settings};
pub use state::{AppConfig, AppState};
pub use view_state::ViewState;
