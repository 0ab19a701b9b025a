//! The state of one window.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::command::{Dialog, Effect, OutlineTab};
use super::file_jobs::{LoadedFiles, WriteResult};
use super::notices::Notices;
use super::opening::{OpenEnvironment, OpenRequest, OpenedProject, Opening};
use super::prefetch::PrefetchOptions;
use super::project::Project;
use super::settings::{Panels, Settings};
use crate::geometry::Size;
use crate::input::FileSystem;
use crate::profile::Profiles;
use crate::scene::Theme;
use crate::task::{Executor, Job, JobQueue};
use crate::workspace::attachments::Attachments;
use crate::workspace::timeline::OpenOptions;
use crate::workspace::view::Options;

/// What an application starts with.
pub struct AppConfig {
    /// Runs every job.
    pub executor: Arc<dyn Executor>,
    /// Gives access to every file.
    pub file_system: Arc<dyn FileSystem>,
    /// The profiles in force.
    pub profiles: Profiles,
    /// How the next file is shown.
    pub view_options: Options,
    /// The user's preferences.
    pub settings: Settings,
    /// The file that they are written to when they change.
    pub settings_path: Option<PathBuf>,
    /// The directory in which unsaved work is kept.
    pub recovery_directory: Option<PathBuf>,
    /// The work that is done in the background.
    pub prefetch: PrefetchOptions,
}

impl AppConfig {
    /// The built-in profiles and the default settings, with no files of its own.
    pub fn new(executor: Arc<dyn Executor>, file_system: Arc<dyn FileSystem>) -> Self {
        Self {
            executor,
            file_system,
            profiles: Profiles::builtin(),
            view_options: Options::default(),
            settings: Settings::default(),
            settings_path: None,
            recovery_directory: None,
            prefetch: PrefetchOptions::default(),
        }
    }
}

/// The state of a presentation that is on.
#[derive(Default)]
pub struct PresentationMode {
    /// Everything but the area around the pointer is dimmed.
    pub has_spotlight: bool,
    /// The size of the viewport that the slide was fitted to.
    fitted_size: Option<Size>,
}

/// A finished export.
pub struct WrittenExport {
    pub path: PathBuf,
    pub warnings: Vec<String>,
}

/// The state of one window. Only [`apply_command`](Self::apply_command) and [`update`](Self::update) change it.
pub struct AppState {
    /// What is open.
    pub project: Option<Project>,
    /// The executor, the file system, the profiles and the settings.
    pub config: AppConfig,
    /// Errors and warnings that the user has not dismissed.
    pub notices: Notices,
    /// What covers the window.
    pub dialog: Option<Dialog>,
    /// The tab of the outline panel.
    pub outline_tab: OutlineTab,
    /// Set during a presentation.
    pub presentation_mode: Option<PresentationMode>,
    /// The names of the monitors.
    pub monitors: Vec<String>,
    /// The size of the graph's area, in points.
    pub viewport_size: Size,
    /// The file that was last exported.
    pub exported_path: Option<PathBuf>,
    pub(super) effects: Vec<Effect>,
    pub(super) copy_job: Job<String>,
    pub(super) reads: JobQueue<LoadedFiles>,
    pub(super) writes: JobQueue<WriteResult>,
    pub(super) exports: Vec<Job<WrittenExport>>,
    opening: Option<Opening>,
    /// Attachments that wait for the project that is being opened.
    waiting_attachments: Vec<Attachments>,
    /// The settings as they were last written.
    saved_settings: Settings,
}

impl AppState {
    /// An application with nothing open.
    pub fn new(config: AppConfig) -> Self {
        Self {
            project: None,
            notices: Notices::default(),
            dialog: None,
            outline_tab: OutlineTab::default(),
            presentation_mode: None,
            monitors: Vec::new(),
            viewport_size: Size::new(1280, 800),
            exported_path: None,
            effects: Vec::new(),
            copy_job: Job::default(),
            reads: JobQueue::new(&config.executor),
            writes: JobQueue::new(&config.executor),
            exports: Vec::new(),
            opening: None,
            waiting_attachments: Vec::new(),
            saved_settings: config.settings.clone(),
            config,
        }
    }

    /// The name of what is being opened, or else of what is open.
    pub fn get_name(&self) -> Option<String> {
        let paths = match &self.opening {
            Some(opening) => &opening.paths,
            None => &self.project.as_ref()?.paths.opened,
        };
        let Some(path) = paths.first() else { return Some("demo".to_owned()) };
        Some(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned())
    }

    /// How much has been read of what is being opened, from 0 to 1.
    pub fn get_opening_progress(&self) -> Option<f32> {
        self.opening.as_ref().map(|opening| opening.progress.fraction())
    }

    /// The panels that are shown.
    pub fn get_panels(&self) -> Panels {
        let settings = &self.config.settings;
        if self.has_assembly() { settings.panels_with_assembly } else { settings.panels }
    }

    pub(super) fn has_assembly(&self) -> bool {
        self.project.as_ref().is_some_and(|project| project.attachments.assembly.is_some())
    }

    /// The colours in use.
    pub fn get_theme(&self) -> Theme {
        let theme = if self.config.settings.light_theme { Theme::LIGHT } else { Theme::DARK };
        if self.presentation_mode.is_some() { theme.with_high_contrast() } else { theme }
    }

    /// The index of the monitor that was chosen for presentations, if it is connected.
    pub fn find_chosen_monitor(&self) -> Option<usize> {
        let chosen = self.config.settings.monitor.as_ref()?;
        let by_number = chosen.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let by_name = self.monitors.iter().position(|name| name.eq_ignore_ascii_case(chosen));
        by_name.or(by_number.filter(|&index| index < self.monitors.len()))
    }

    /// Whether the user is waiting for a job.
    pub fn is_busy(&self) -> bool {
        self.opening.is_some()
            || self.copy_job.is_running()
            || !self.reads.is_empty()
            || !self.exports.is_empty()
            || self.project.as_ref().is_some_and(Project::is_busy)
    }

    /// Whether the next frame differs from this one.
    pub fn is_animating(&self) -> bool {
        self.project.as_ref().is_some_and(|project| project.view.is_animating())
    }

    /// The time until [`update`](Self::update) is due although no job has woken the executor.
    pub fn get_update_delay(&self) -> Option<Duration> {
        let project = self.project.as_ref()?;
        if project.presentation.is_playing() {
            Some(Duration::from_millis(50))
        } else {
            project.watcher.get_check_delay()
        }
    }

    /// Removes and returns what commands have asked of the platform.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Starts to open a project, and cancels one that is being opened. The open one stays until that succeeds.
    pub fn open(&mut self, request: OpenRequest) {
        self.notices.clear();
        if let Some(project) = &self.project {
            self.config.view_options = project.view.requested().view.to_options();
        }
        let config = &self.config;
        let timeline_options = OpenOptions {
            file_system: config.file_system.clone(),
            profiles: config.profiles.clone(),
            is_live: true,
            program: None,
        };
        let environment = OpenEnvironment {
            timeline_options,
            view_options: config.view_options.clone(),
            recovery_directory: config.recovery_directory.clone(),
        };
        self.opening = Some(Opening::start(request, environment, &config.executor));
    }

    /// Takes the results of the jobs, and advances the animations by `seconds`.
    pub fn update(&mut self, seconds: f64) {
        while let Some(loaded) = self.reads.poll() {
            if let Some(loaded) = self.notices.report(loaded) {
                self.use_loaded_files(loaded);
            }
        }
        if let Some(opened) = self.opening.as_mut().and_then(|opening| opening.job.poll()) {
            self.opening = None;
            if let Some(opened) = self.notices.report(opened) {
                self.replace_project(opened);
            }
        }
        if self.opening.is_none() {
            self.attach_waiting_files();
        }
        if let Some(project) = &mut self.project {
            project.update(seconds, &mut self.notices);
        }
        if let Some(text) = self.copy_job.poll_once() {
            self.effects.extend(self.notices.report(text).map(Effect::CopyText));
        }
        self.poll_writes();
        self.start_jobs();
    }

    /// Starts the jobs that commands have made necessary. Calling it after a frame's commands saves a frame of delay.
    pub fn start_jobs(&mut self) {
        if let Some(project) = &mut self.project {
            // A slide is fitted again when the screen changes, as it does on the way to full screen.
            if let Some(mode) = &mut self.presentation_mode
                && mode.fitted_size.replace(self.viewport_size) != Some(self.viewport_size)
                && !project.presentation.is_playing()
            {
                project.go_to_slide(project.get_slide().unwrap_or(0));
            }
            project.start_jobs();
        }
        // While a write runs, changes accumulate, so typing does not queue a write for each key.
        if self.writes.is_empty() {
            self.queue_changed_files();
        }
    }

    /// Waits until the exports, the session and the settings are written. Fails if one of them could not be.
    pub fn finish_writes(&mut self) -> anyhow::Result<()> {
        if let Some(project) = &mut self.project {
            project.writer.flush_recovery_file(&project.store, &mut self.writes);
        }
        let mut errors = Vec::new();
        loop {
            errors.extend(self.take_write_results());
            if self.writes.is_empty() {
                self.queue_changed_files();
            }
            if self.writes.is_empty() && self.exports.is_empty() {
                return errors.into_iter().next().map_or(Ok(()), Err);
            }
            self.config.executor.yield_now();
        }
    }

    fn use_loaded_files(&mut self, loaded: LoadedFiles) {
        let mut errors = Vec::new();
        for source in loaded.profiles {
            match source.and_then(|source| source.add_to(&self.config.profiles)) {
                Ok(profiles) => {
                    if let Some(project) = &mut self.project {
                        project.set_profiles(profiles.clone());
                    }
                    self.config.profiles = profiles;
                }
                Err(error) => errors.push(error),
            }
        }
        if !loaded.series.is_empty() {
            self.open(OpenRequest { paths: loaded.series, ..OpenRequest::default() });
        }
        // Opening clears the notices, so these come after it.
        for error in errors {
            self.notices.add(format!("{error:#}"));
        }
        if let Some(attachments) = loaded.attachments {
            self.waiting_attachments.extend(self.notices.report(attachments));
        }
    }

    fn attach_waiting_files(&mut self) {
        for attachments in std::mem::take(&mut self.waiting_attachments) {
            let Some(project) = &mut self.project else {
                return self
                    .notices
                    .add("Open the IR first, and then its measurements or its assembly.".to_owned());
            };
            for warning in attachments.get_warnings() {
                self.notices.add(warning.clone());
            }
            project.attach(attachments);
        }
    }

    fn replace_project(&mut self, mut opened: OpenedProject) {
        self.notices.remove_those_about_input();
        for warning in std::mem::take(&mut opened.workspace.warnings) {
            self.notices.add(warning);
        }
        let mut project =
            opened.into_project(self.viewport_size, self.config.prefetch, &self.config.executor);
        project.trace_depth = self.config.settings.trace_depth;
        if let (Some(path), [_]) = (&project.paths.absolute, &project.paths.opened[..]) {
            self.config.settings.add_recent_file(path);
        }
        if let Some(mut previous) = self.project.take() {
            // This window still holds the lock on its own unsaved work, so opening the same paths has not restored it.
            if project.writer.has_same_inputs(&previous.writer) && previous.store.has_unsaved_work() {
                project.store.take_over(&previous.store);
                project.apply_links();
                project.writer.replace_recovery_file(&project.store, &previous.writer, &mut self.writes);
            } else {
                previous.writer.flush_recovery_file(&previous.store, &mut self.writes);
            }
        }
        self.project = Some(project);
    }

    fn queue_changed_files(&mut self) {
        if let Some(project) = &mut self.project {
            project.writer.update_recovery_file(&project.store, &mut self.writes);
        }
        if let Some(path) = self.config.settings_path.clone()
            && self.saved_settings != self.config.settings
        {
            let settings = self.config.settings.clone();
            let file_system = self.config.file_system.clone();
            let previous = std::mem::replace(&mut self.saved_settings, settings.clone());
            self.writes.push(move || {
                Ok(WriteResult::Settings(settings.save_changes(&previous, &*file_system, &path)))
            });
        }
    }

    fn poll_writes(&mut self) {
        for error in self.take_write_results() {
            self.notices.add(format!("{error:#}"));
        }
    }

    /// Takes the results of the writes and the exports, and returns the errors among them.
    fn take_write_results(&mut self) -> Vec<anyhow::Error> {
        let mut errors = Vec::new();
        while let Some(result) = self.writes.poll() {
            match result {
                Ok(WriteResult::Recovery | WriteResult::Settings(Ok(()))) => {}
                Ok(WriteResult::Settings(Err(error))) => {
                    // One message is enough for a directory that cannot be written to.
                    self.config.settings_path = None;
                    self.notices.add(format!("{error:#}"));
                }
                Ok(WriteResult::Session(saved)) => {
                    self.config.settings.add_recent_file(&saved.path);
                    if let Some(project) = &mut self.project {
                        project.writer.finish_save(*saved, &mut project.store);
                    }
                }
                Err(error) => errors.push(error),
            }
        }
        for result in self.exports.iter_mut().filter_map(Job::poll_once) {
            match result {
                Ok(WrittenExport { path, warnings }) => {
                    for warning in warnings {
                        self.notices.add(format!("{} was written, but {warning}.", path.display()));
                    }
                    self.exported_path = Some(path);
                }
                Err(error) => errors.push(error),
            }
        }
        self.exports.retain(Job::is_running);
        errors
    }
}
