//! Carries out a `Command`.

use std::path::{Path, PathBuf};

use super::command::{
    Command, Dialog, Effect, ExportRequest, FilePurpose, OutlineTab, Panel, SessionCommand,
};
use super::file_jobs::AddedFiles;
use super::opening::OpenRequest;
use super::settings::Panels;
use super::state::{AppState, PresentationMode, WrittenExport};
use crate::export::{Export, mlir};
use crate::ir::Progress;
use crate::task::{Job, TaskKind};
use crate::workspace::probes::trace_probes;
use crate::workspace::view::{ViewRequest, build_scene};

/// The trace depths short of the whole chain.
const TRACE_DEPTHS: [u32; 7] = [1, 2, 3, 5, 8, 16, 32];

impl AppState {
    /// Carries out `command`. An error becomes a notice, and a command that needs a project does nothing without one.
    pub fn apply_command(&mut self, command: Command) {
        let settings = &mut self.config.settings;
        match command {
            Command::UseFiles(purpose, paths) => self.use_files(purpose, paths),
            Command::ChooseFiles(purpose) => self.effects.push(Effect::ChooseFiles(purpose)),
            Command::OpenDemo => self.open(OpenRequest::default()),
            Command::SaveSession => {
                match self.project.as_ref().and_then(|project| project.store.get_path()).map(Path::to_owned) {
                    Some(path) => self.save_session(&path),
                    None => self.open_dialog(Dialog::SaveSession),
                }
            }
            Command::SaveSessionAs(path) => self.save_session(&path),
            Command::Export(request) => self.start_export(*request),
            Command::Quit => self.effects.push(Effect::Quit),
            Command::OpenDialog(dialog) => self.open_dialog(dialog),
            Command::CloseDialog => self.dialog = None,
            Command::TogglePanel(panel) => {
                let is_shown = self.get_panels().contains(panel);
                self.get_panels_mut().set(panel, !is_shown);
            }
            Command::ShowTab(tab) => self.show_tab(tab),
            Command::ToggleMinimap => settings.minimap = !settings.minimap,
            Command::ToggleTheme => settings.light_theme = !settings.light_theme,
            Command::ToggleWheelZoom => settings.wheel_zooms = !settings.wheel_zooms,
            Command::IncreaseTraceDepth => {
                let deeper = settings
                    .trace_depth
                    .and_then(|current| TRACE_DEPTHS.into_iter().find(|&depth| depth > current));
                self.set_trace_depth(deeper);
            }
            Command::DecreaseTraceDepth => {
                let current = settings.trace_depth.unwrap_or(u32::MAX);
                self.set_trace_depth(TRACE_DEPTHS.into_iter().rfind(|&depth| depth < current).or(Some(1)));
            }
            Command::TogglePresentation => self.toggle_presentation(),
            Command::ToggleSpotlight => {
                if let Some(mode) = &mut self.presentation_mode {
                    mode.has_spotlight = !mode.has_spotlight;
                }
            }
            Command::SetMonitor(name) => settings.monitor = name,
            Command::NextMonitor => {
                let next_index =
                    self.find_chosen_monitor().map_or(0, |index| index + 1) % self.monitors.len().max(1);
                self.config.settings.monitor = self.monitors.get(next_index).cloned();
            }
            Command::SetMonitorList(names) => self.monitors = names,
            Command::SetViewportSize(size) => {
                self.viewport_size = size;
                if let Some(project) = &mut self.project {
                    project.view.resize(size);
                }
            }
            Command::FocusSearch => self.effects.push(Effect::FocusSearch),
            Command::Search(text) => {
                self.outline_tab = if text.is_empty() { OutlineTab::Outline } else { OutlineTab::Hits };
                if let Some(project) = &mut self.project {
                    project.view.set_search_text(text);
                }
            }
            Command::CopySelection => {
                if let Some(project) = &self.project {
                    let displayed = project.view.displayed().clone();
                    self.copy_job = Job::spawn(&self.config.executor, TaskKind::Compute, move |_| {
                        let ops = displayed.selection.list_ops(&displayed.view.subject.hierarchy);
                        Ok(mlir::text(&displayed.document().module, ops))
                    });
                }
            }
            Command::Escape => self.escape(),
            Command::ShowNotice(text) => self.notices.add(text),
            Command::DismissNotice => self.notices.remove_latest(),
            Command::View(command) => {
                if let Some(project) = &mut self.project {
                    self.notices.report(project.view.apply_command(command, &project.attachments));
                }
            }
            Command::Timeline(command) => {
                if let Some(project) = &mut self.project {
                    self.notices.report(project.apply_timeline_command(command));
                }
            }
            Command::Session(command) => {
                let adds_entry = matches!(command, SessionCommand::AddProbe | SessionCommand::AddView);
                if let Some(project) = &mut self.project
                    && self.notices.report(project.apply_session_command(command)).is_some()
                    && adds_entry
                {
                    self.show_tab(OutlineTab::Session);
                }
            }
        }
    }

    fn use_files(&mut self, purpose: FilePurpose, mut paths: Vec<PathBuf>) {
        let file_system = self.config.file_system.clone();
        let files = match purpose {
            FilePurpose::Document => {
                return self
                    .reads
                    .push(move || Ok(AddedFiles::classify(&*file_system, paths).load(&*file_system)));
            }
            FilePurpose::Profile => AddedFiles { profiles: paths, ..AddedFiles::default() },
            FilePurpose::Data => AddedFiles { data: paths.pop(), ..AddedFiles::default() },
            FilePurpose::Assembly => AddedFiles { assembly: paths.pop(), ..AddedFiles::default() },
            FilePurpose::OtherRun => {
                if let (Some(project), Some(path)) = (&mut self.project, paths.pop()) {
                    project.compare_with_run(path);
                }
                return;
            }
        };
        self.reads.push(move || Ok(files.load(&*file_system)));
    }

    fn save_session(&mut self, path: &Path) {
        if let Some(project) = &self.project {
            project.writer.save(&project.store, path, &self.config.file_system, &mut self.writes);
        }
    }

    fn open_dialog(&mut self, dialog: Dialog) {
        if self.project.is_some() || matches!(dialog, Dialog::Palette | Dialog::Help) {
            self.dialog = Some(dialog);
        }
    }

    fn get_panels_mut(&mut self) -> &mut Panels {
        let has_assembly = self.has_assembly();
        let settings = &mut self.config.settings;
        if has_assembly { &mut settings.panels_with_assembly } else { &mut settings.panels }
    }

    fn show_tab(&mut self, tab: OutlineTab) {
        self.get_panels_mut().set(Panel::Outline, true);
        self.outline_tab = tab;
    }

    fn set_trace_depth(&mut self, depth: Option<u32>) {
        self.config.settings.trace_depth = depth;
        if let Some(project) = &mut self.project {
            project.trace_depth = depth;
            project.view.invalidate_highlights();
        }
    }

    fn toggle_presentation(&mut self) {
        if self.presentation_mode.take().is_none() {
            self.presentation_mode = Some(PresentationMode::default());
            if let Some(project) = &mut self.project {
                project.view.set_search_text(String::new());
            }
        }
    }

    fn escape(&mut self) {
        if !self.notices.is_empty() {
            return self.notices.clear();
        }
        let Some(view) = self.project.as_mut().map(|project| &mut project.view) else { return };
        if !view.displayed().selection.items.is_empty() {
            view.select(Vec::new());
        } else if !view.search.text.is_empty() {
            view.set_search_text(String::new());
        } else {
            view.leave_subgraph();
        }
    }

    fn start_export(&mut self, request: ExportRequest) {
        let Some(project) = &self.project else { return };
        let ExportRequest { mut target, options } = request;
        target.inputs.extend(project.store.get_path().map(Path::to_owned));
        target.inputs.extend(project.attachments.list_paths());
        let view_request = ViewRequest::from_displayed(project.view.displayed());
        let mut context = project.create_scene_context();
        let untraced_store = project.probes.is_running().then(|| project.store.clone());
        let is_pinned = project.cursor.is_pinned;
        let theme = self.get_theme();
        let executor = self.config.executor.clone();
        self.exports.push(Job::spawn(&self.config.executor, TaskKind::Blocking, move |cancellation| {
            let progress = Progress::new(cancellation);
            let mut warnings = Vec::new();
            if let Some(store) = untraced_store {
                context.overlays.probes = trace_probes(&context.timeline, &store, &mut warnings, &progress);
            }
            // The scene is reused, and its highlights are brought up to date.
            let displayed = build_scene(view_request, &context, &progress)?.displayed;
            let export = Export { is_pinned, options, ..Export::new(displayed, context, theme, executor) };
            warnings.extend(export.write(&target, &progress)?);
            Ok(WrittenExport { path: target.path, warnings })
        }));
    }
}
