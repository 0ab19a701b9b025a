//! The dialog that asks what to export, and where.

use std::path::PathBuf;

use egui::Ui;

use super::path_field::PathField;
use crate::app::{AppState, Command, ExportRequest};
use crate::export::{ExportOptions, Format, Part, Target, parse_picture_size};
use crate::geometry::Size;
use crate::input::FileSystem;
use crate::ui::memo::{AsyncMemo, MemoJobs};
use crate::ui::widgets::{consume_enter, field};

/// What each format is good for.
fn describe_format(format: Format) -> &'static str {
    match format {
        Format::Png => "A picture, as the window draws it.",
        Format::Svg => "A drawing with real text, for a paper or a slide.",
        Format::Html => {
            "One page that pans, zooms, searches and traces, for a bug report. It has no weights or paths."
        }
        Format::Dot => "A graph for Graphviz to lay out.",
        Format::Json => "The boxes and routes, for a script.",
        Format::Gif => "An animation of the passes from this one on.",
        Format::Mlir => "The snapshot's text; or a part of it as a function, with all that it needs.",
        Format::Text => "The text as it stands.",
        Format::Reproducer => "The IR before this pass, with the pass, for mlir-opt --run-reproducer.",
    }
}

#[derive(Default)]
pub struct ExportDialog {
    path: PathField,
    /// `None` until the first frame chooses the default.
    part: Option<Part>,
    /// A picture's size as typed. Empty for the default.
    size: String,
    file_exists: AsyncMemo<PathBuf, bool>,
    /// Enter was pressed before it was known whether the file exists.
    is_submitted: bool,
}

impl ExportDialog {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        state: &AppState,
        jobs: &MemoJobs,
        is_reproducer: bool,
    ) -> Option<Command> {
        let project = state.project.as_ref()?;
        ui.set_width(600.0);
        ui.heading(if is_reproducer { "Reproduce this pass" } else { "Export" });
        self.is_submitted |= consume_enter(ui);
        self.path.suggest_unused(project, if is_reproducer { "reproducer.mlir" } else { "png" }, jobs);
        let has_selection = !project.view.displayed().selection.items.is_empty();
        let mut part =
            self.part.unwrap_or(if has_selection && !is_reproducer { Part::Selection } else { Part::Whole });
        let format = self.get_target(is_reproducer).map(|target| target.format);
        if !is_reproducer {
            self.choices_ui(ui, format, &mut part);
        }
        self.part = Some(part);
        ui.weak(format.map_or("The file's extension gives the format.", describe_format));
        self.path.ui(ui, "Export to");

        let target = self.get_target(is_reproducer);
        let has_size = matches!(format, Some(Format::Png | Format::Gif)) && !self.size.trim().is_empty();
        let size = has_size.then(|| parse_picture_size(self.size.trim())).transpose();
        let file_exists = self.path.get_path().and_then(|path| {
            let check_path = || {
                let path = path.clone();
                move |file_system: &dyn FileSystem| file_system.get_kind(&path).is_some()
            };
            self.file_exists.get(jobs, path.clone(), check_path).copied()
        });
        let button_row = ui.horizontal(|ui| {
            let button = egui::Button::new(if file_exists == Some(true) {
                "Replace the file"
            } else {
                "Write the file"
            });
            let is_clicked = ui.add_enabled(size.is_ok() && target.is_some(), button).clicked();
            if let Err(error) = &size {
                ui.colored_label(ui.visuals().warn_fg_color, error);
            }
            is_clicked
        });
        // Only the button that says so replaces a file: Enter is too easily pressed.
        let is_replacing = button_row.inner && file_exists == Some(true);
        self.is_submitted |= button_row.inner;
        let file_exists = file_exists?;
        if !std::mem::take(&mut self.is_submitted) || file_exists && !is_replacing {
            return None;
        }

        let target = target?;
        let to_pixels = |points: i32| (points as f32 * ui.pixels_per_point()) as i32;
        let screen_size =
            Size::new(to_pixels(state.viewport_size.width), to_pixels(state.viewport_size.height));
        let size =
            size.ok()?.or((part == Part::Visible && target.format == Format::Png).then_some(screen_size));
        Some(Command::Export(
            ExportRequest { target, options: ExportOptions { part, size, ..ExportOptions::default() } }
                .into(),
        ))
    }

    fn get_target(&self, is_reproducer: bool) -> Option<Target> {
        let target = Target::new(self.path.get_path()?).ok()?;
        Some(if is_reproducer { Target { format: Format::Reproducer, ..target } } else { target })
    }

    fn choices_ui(&mut self, ui: &mut Ui, format: Option<Format>, part: &mut Part) {
        ui.horizontal(|ui| {
            for (extension, choice) in Format::BY_EXTENSION {
                if ui.selectable_label(format == Some(choice), extension.to_uppercase()).clicked()
                    && let Some(path) = self.path.get_path()
                {
                    self.path.set_path(&path.with_extension(extension));
                }
            }
        });
        ui.horizontal(|ui| {
            ui.radio_value(part, Part::Whole, "The whole view");
            ui.radio_value(part, Part::Visible, "The visible part");
            ui.radio_value(part, Part::Selection, "The selection");
            if matches!(format, Some(Format::Png | Format::Gif)) {
                field(ui, "Size", "Size, as 3840x2160", &mut self.size, 150.0);
            }
        });
    }
}
