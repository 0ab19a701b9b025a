//! One frame of the interface: it collects commands from the keys and the panels, and applies them.

use std::path::{Path, PathBuf};

use egui::{Frame, Margin, Panel, Ui};

use super::canvas::{self, Canvas};
use super::canvas_frame::CanvasFrame;
use super::context::PanelContext;
use super::dialogs::Dialogs;
use super::memo::MemoJobs;
use super::minimap::Minimap;
use super::panels::SidePanels;
use super::presentation::PresentationOverlay;
use super::search_box::SearchBox;
use super::timeline::TimelinePanel;
use super::{keys, menus, status, style};
use crate::app::{AppState, Command, Effect, FilePurpose};
use crate::formats::list_file_extensions;
use crate::geometry::{Point, Rect, Size};
use crate::ir::printable;
use crate::scene::Theme;
use crate::task::{Job, TaskKind};

/// The interface. It holds only what belongs to widgets, such as scroll positions and text that is being typed.
pub struct App {
    /// The application.
    pub state: AppState,
    /// The graph as the last frame showed it.
    pub canvas_frame: Option<CanvasFrame>,
    pub(super) ctx: egui::Context,
    pub(super) is_quitting: bool,
    pub(super) minimap: Minimap,
    canvas: Canvas,
    side_panels: SidePanels,
    timeline: TimelinePanel,
    search_box: SearchBox,
    dialogs: Dialogs,
    presentation: PresentationOverlay,
    jobs: MemoJobs,
    file_dialog: Job<Command>,
}

impl App {
    /// The interface of `state`. The executor of `state` should wake `ctx`.
    pub fn new(ctx: &egui::Context, state: AppState) -> Self {
        style::install(ctx);
        let jobs = MemoJobs {
            executor: state.config.executor.clone(),
            file_system: state.config.file_system.clone(),
            is_waiting: false.into(),
            error: None.into(),
        };
        Self {
            state,
            canvas_frame: None,
            ctx: ctx.clone(),
            is_quitting: false,
            minimap: Minimap::default(),
            canvas: Canvas::default(),
            side_panels: SidePanels::default(),
            timeline: TimelinePanel::default(),
            search_box: SearchBox::default(),
            dialogs: Dialogs::default(),
            presentation: PresentationOverlay::default(),
            jobs,
            file_dialog: Job::default(),
        }
    }

    /// The window's title.
    pub fn format_title(&self) -> String {
        let Some(name) = self.state.get_name() else { return "weir".to_owned() };
        let has_unsaved_work =
            self.state.project.as_ref().is_some_and(|project| project.store.has_unsaved_work());
        format!("{}{} – weir", printable(&name), if has_unsaved_work { " •" } else { "" })
    }

    /// Whether no job is awaited and nothing moves.
    pub fn is_idle(&self) -> bool {
        !self.state.is_busy() && !self.state.is_animating() && !self.jobs.is_waiting.get()
    }

    /// Applies a command, and carries out what it asks of the platform.
    pub fn apply_command(&mut self, command: impl Into<Command>) {
        self.state.apply_command(command.into());
        self.apply_effects();
        self.ctx.request_repaint();
    }

    fn apply_effects(&mut self) {
        for effect in self.state.take_effects() {
            match effect {
                Effect::ChooseFiles(purpose) => self.open_file_dialog(purpose),
                Effect::CopyText(text) => self.ctx.copy_text(text),
                Effect::FocusSearch => self.search_box.is_focus_requested = true,
                Effect::Quit => self.is_quitting = true,
            }
        }
    }

    /// Runs one frame.
    pub fn run_frame(&mut self, ui: &mut Ui) {
        for command in self.take_input_commands() {
            self.apply_command(command);
        }
        // egui's stable time is a guess after a sleep, which suits an animation that starts now but not playback.
        let is_playing = self.state.project.as_ref().is_some_and(|project| project.presentation.is_playing());
        let is_dwelling = is_playing && self.is_idle();
        let seconds = ui.input(|input| if is_dwelling { input.unstable_dt } else { input.stable_dt });
        self.state.update(seconds.min(0.1).into());
        self.apply_effects();

        let is_light = self.state.config.settings.light_theme;
        self.ctx.set_theme(if is_light { egui::Theme::Light } else { egui::Theme::Dark });
        self.jobs.is_waiting.set(false);
        let theme = self.state.get_theme();
        let mut commands = Vec::new();
        let area = self.draw_panels(ui, &theme, &mut commands);
        commands.extend(self.jobs.error.take().map(Command::ShowNotice));
        for command in commands {
            self.apply_command(command);
        }
        self.state.start_jobs();

        let pixels = area * ui.pixels_per_point();
        let to_point = |corner: egui::Pos2| Point::new(corner.x as i32, corner.y as i32);
        let pixels = Rect::spanning(to_point(pixels.min), to_point(pixels.max));
        let project = self.state.project.as_ref().filter(|_| area.is_positive());
        self.canvas_frame =
            project.map(|project| CanvasFrame::new(&project.view, theme, pixels, ui.pixels_per_point()));
        if self.side_panels.end_frame() || self.state.is_animating() {
            self.ctx.request_repaint();
        } else if let Some(delay) = self.state.get_update_delay() {
            self.ctx.request_repaint_after(delay);
        }
    }

    /// The commands from dropped files, the file dialog and the keys.
    fn take_input_commands(&mut self) -> Vec<Command> {
        let mut commands = Vec::new();
        let dropped: Vec<PathBuf> = self
            .ctx
            .input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            commands.push(Command::UseFiles(FilePurpose::Document, dropped));
        }
        if let Some(choice) = self.file_dialog.poll_once() {
            commands.push(choice.unwrap_or_else(|error| Command::ShowNotice(format!("{error:#}"))));
        }
        commands.extend(keys::take_commands(&self.ctx, &self.state));
        commands
    }

    /// Draws everything but the graph, and returns the area that is left for it.
    fn draw_panels(&mut self, ui: &mut Ui, theme: &Theme, commands: &mut Vec<Command>) -> egui::Rect {
        let state = &self.state;
        let is_presenting = state.presentation_mode.is_some();
        // Panels have no fill of their own: a software rasteriser takes longer over one than over the graph.
        let frame = Frame::NONE.inner_margin(Margin::symmetric(8, 4));
        self.presentation.update_zoom(ui, is_presenting);
        if is_presenting {
            PresentationOverlay::caption_ui(ui, state, theme);
        } else {
            Panel::top("menus")
                .frame(frame)
                .show(ui, |ui| menus::ui(ui, state, &mut self.search_box, commands));
            Panel::bottom("status").frame(frame).show(ui, |ui| status::status_bar_ui(ui, state, commands));
        }
        let mut panel_commands = Vec::new();
        let mut context = state.project.as_ref().map(|project| PanelContext {
            state,
            project,
            displayed: project.view.displayed(),
            theme,
            jobs: &self.jobs,
            commands: &mut panel_commands,
        });
        if let Some(context) = context.as_mut().filter(|_| !is_presenting) {
            if context.project.is_series() {
                Panel::bottom("timeline").frame(frame).show(ui, |ui| self.timeline.ui(ui, context));
            }
            self.side_panels.ui(ui, frame, context);
        }

        let area = ui.available_rect_before_wrap().intersect(ui.ctx().content_rect());
        let viewport_size = Size::new((area.width() as i32).max(1), (area.height() as i32).max(1));
        if viewport_size != state.viewport_size {
            commands.push(Command::SetViewportSize(viewport_size));
        }
        let response = canvas::background_ui(ui, area, state);
        if let Some(context) = &mut context {
            self.canvas.ui(ui, area, &response, context);
            if is_presenting {
                PresentationOverlay::ui(ui, area, &mut self.search_box, context);
            } else if state.config.settings.minimap {
                self.minimap.ui(ui, area, context);
            }
        }
        commands.append(&mut panel_commands);
        status::notices_ui(ui.ctx(), area, state, commands);
        self.dialogs.ui(ui.ctx(), state, &self.jobs, commands);
        area
    }

    /// Asks for files in the system's dialog, without blocking the window.
    fn open_file_dialog(&mut self, purpose: FilePurpose) {
        // A log can have any name, so the first filter, which is the default, accepts all files.
        let ir_extensions: Vec<_> = list_file_extensions().collect();
        let mut dialog = rfd::AsyncFileDialog::new()
            .add_filter("All files", &["*"])
            .add_filter("IR files", &ir_extensions);
        if let Some(directory) = self
            .state
            .project
            .as_ref()
            .and_then(|project| project.paths.absolute.as_deref())
            .and_then(Path::parent)
        {
            dialog = dialog.set_directory(directory);
        }
        let choice = dialog.pick_files();
        self.file_dialog = Job::spawn(&self.state.config.executor, TaskKind::Blocking, move |_| {
            let files = pollster::block_on(choice).unwrap_or_default();
            Ok(Command::UseFiles(purpose, files.iter().map(|file| file.path().to_owned()).collect()))
        });
    }
}
