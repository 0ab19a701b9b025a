//! The panel on the right: the details of the selection. A click follows a link, and copies anything else.

use std::path::Path;

use egui::{Label, RichText, Sense, Ui};

use super::pass_details::PassDetails;
use crate::analysis::Metric;
use crate::analysis::hierarchy::Item;
use crate::app::{Command, DetailRow, DetailSection, Details, SessionCommand, TimelineCommand, ViewCommand};
use crate::graph::{Subject, grouped_digits};
use crate::input::FileSystem;
use crate::ir::printable;
use crate::scene::Theme;
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo};
use crate::ui::style::color;
use crate::ui::widgets::{Row, heading, list, sign_button};
use crate::workspace::metrics::FunctionMetrics;
use crate::workspace::view::Selection;

/// A longer section becomes a list that scrolls by itself.
const MAX_INLINE_ROWS: usize = 24;
const MIN_COLUMN_WIDTH: f32 = 80.0;

#[derive(PartialEq)]
struct DetailsKey {
    subject: ArcKey<Subject>,
    selection: Selection,
    metrics: Option<ArcKey<FunctionMetrics>>,
    heat: Option<Metric>,
}

#[derive(Default)]
pub struct DetailsPanel {
    details: AsyncMemo<DetailsKey, Details>,
    pass: PassDetails,
}

impl DetailsPanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let displayed = context.displayed;
        if displayed.selection.items.is_empty() {
            self.details = AsyncMemo::default();
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                if context.project.is_series() {
                    return self.pass.step_ui(ui, context);
                }
                ui.add_space(8.0);
                ui.weak("Click an op to see its details, and to highlight what it depends on and what depends on it.");
                ui.add_space(8.0);
                ui.weak("A double click opens a group.");
            });
            return;
        }
        let key = DetailsKey {
            subject: ArcKey::new(&displayed.view.subject),
            selection: displayed.selection.clone(),
            metrics: context.get_metrics().map(ArcKey::new),
            heat: displayed.heat.clone(),
        };
        let prepare = || {
            let displayed = displayed.clone();
            let ir_directory =
                context.project.paths.opened.first().and_then(|path| path.parent()).map(Path::to_owned);
            move |file_system: &dyn FileSystem| {
                Details::describe(&displayed, file_system, ir_directory.as_deref())
            }
        };
        // The previous details stay until the next are ready, but their links may be those of another document.
        let is_current = self.details.get(context.jobs, key, prepare).is_some();
        let Some(details) = self.details.get_latest() else { return ui.take_available_space() };
        ui.add(Label::new(RichText::new(printable(&details.title)).heading()).truncate());
        buttons_ui(ui, context);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.pass.op_ui(ui, context);
            for section in &details.sections {
                if let Some(item) = section_ui(ui, section, context.theme).filter(|_| is_current) {
                    context.send(ViewCommand::GoTo(vec![item]));
                }
            }
        });
    }
}

fn buttons_ui(ui: &mut Ui, context: &mut PanelContext) {
    let trace_depth = context.state.config.settings.trace_depth;
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new("↑ from").small().color(color(context.theme.upstream)));
        ui.label(RichText::new("↓ to").small().color(color(context.theme.downstream)));
        if sign_button(ui, "−", "Trace less far", trace_depth != Some(1)) {
            context.send(Command::DecreaseTraceDepth);
        }
        ui.small(trace_depth.map_or("whole chain".to_owned(), |depth| format!("depth {depth}")));
        if sign_button(ui, "+", "Trace further", trace_depth.is_some()) {
            context.send(Command::IncreaseTraceDepth);
        }
        if ui.button("Subgraph").clicked() {
            context.send(ViewCommand::ShowNeighbours);
        }
    });
    if context.project.is_series() {
        ui.horizontal_wrapped(|ui| {
            if ui.button("Track").on_hover_text("Follow it through every pass (K)").clicked() {
                context.send(SessionCommand::AddProbe);
            }
            if ui.button("Blame").on_hover_text("Go to the pass that brought it in (B)").clicked() {
                context.send(TimelineCommand::Blame);
            }
        });
    }
}

/// Returns the link that was clicked.
fn section_ui(ui: &mut Ui, DetailSection { name, rows }: &DetailSection, theme: &Theme) -> Option<Item> {
    let mut clicked = None;
    if rows.len() > MAX_INLINE_ROWS {
        heading(ui, format!("{name} ({})", grouped_digits(rows.len() as u64)));
        list(ui, name, rows.len(), 240.0, None, |ui, index| {
            let row = &rows[index];
            let response =
                Row { text: &row.values.join("  |  "), aside: &row.key, ..Row::default() }.ui(ui).row;
            clicked = clicked.or(handle_click(&response, row, &row.values[0]));
        });
        return clicked;
    }
    heading(ui, *name);
    let measure_key = |row: &DetailRow| row.key.chars().count() + if row.differs() { 2 } else { 0 };
    let key_length = rows.iter().map(measure_key).max().unwrap_or(0);
    let key_width = (key_length as f32 * 7.3 + 2.0).min(ui.available_width() * 0.45);
    for row in rows {
        clicked = clicked.or(ui.horizontal_top(|ui| row_ui(ui, row, key_width, theme)).inner);
    }
    clicked
}

fn cell_ui(ui: &mut Ui, width: f32, label: Label) -> egui::Response {
    let cell =
        ui.allocate_ui_with_layout(egui::vec2(width, 0.0), egui::Layout::top_down(egui::Align::Min), |ui| {
            ui.set_width(width);
            ui.add(label.wrap())
        });
    cell.inner
}

fn row_ui(ui: &mut Ui, row: &DetailRow, key_width: f32, theme: &Theme) -> Option<Item> {
    if !row.key.is_empty() {
        let key = if row.differs() {
            RichText::new(format!("≠ {}", printable(&row.key))).color(color(theme.downstream))
        } else {
            RichText::new(printable(&row.key)).weak()
        };
        cell_ui(ui, key_width, Label::new(key.monospace()));
    }
    // A value that all ops share is shown once.
    let values = if row.differs() { &row.values[..] } else { &row.values[..1] };
    let mut clicked = None;
    let mut values_ui = |ui: &mut Ui, width: f32| {
        for value in values {
            let text = RichText::new(printable(value)).monospace();
            let text = if row.link.is_some() { text.color(ui.visuals().hyperlink_color) } else { text };
            clicked = clicked.or(handle_click(
                &cell_ui(ui, width, Label::new(text).sense(Sense::click())),
                row,
                value,
            ));
        }
    };
    let available_width = (ui.available_width() - 12.0).max(24.0);
    let column_width = available_width / values.len() as f32;
    if values.len() == 1 || column_width >= MIN_COLUMN_WIDTH {
        values_ui(ui, column_width);
    } else {
        ui.vertical(|ui| values_ui(ui, available_width));
    }
    clicked
}

/// Copies a value that is clicked, unless it is a link, which a right click copies. Returns a link to follow.
fn handle_click(response: &egui::Response, row: &DetailRow, value: &str) -> Option<Item> {
    if response.secondary_clicked() || (response.clicked() && row.link.is_none()) {
        response.ctx.copy_text(value.to_owned());
    }
    response.clone().on_hover_cursor(if row.link.is_some() {
        egui::CursorIcon::PointingHand
    } else {
        egui::CursorIcon::Copy
    });
    row.link.filter(|_| response.clicked())
}
