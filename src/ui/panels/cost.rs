//! The Cost tab: the totals, the choice of heat, and a table of where the work is.

use egui::accesskit::Role;
use egui::{Align2, Rect, RichText, Sense, TextStyle, Ui, WidgetInfo, vec2};

use crate::analysis::hierarchy::Item;
use crate::analysis::numbers::Numbers;
use crate::analysis::{Combine, Metric, Ranked};
use crate::app::{Command, FilePurpose, ViewCommand};
use crate::input::FileSystem;
use crate::ir::{clip, printable};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo};
use crate::ui::widgets::{ROW_HEIGHT, Row, heading, list};
use crate::workspace::metrics::FunctionMetrics;

const COLUMN_WIDTH: f32 = 52.0;

#[derive(Clone)]
struct SortOrder {
    metric: Metric,
    is_ascending: bool,
}

#[derive(Default)]
pub struct CostTable {
    rows: Ranked,
    /// Set by a click on a column's heading. By default the table is sorted by the heat.
    sort_order: Option<SortOrder>,
    ranking: AsyncMemo<(ArcKey<FunctionMetrics>, Ranked, Metric), Vec<Item>>,
}

impl CostTable {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let Some(metrics) = context.get_metrics() else {
            ui.weak("Counting…");
            return;
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (text, aside) in metrics.format_totals() {
                let row = Row { text, aside: &aside, ..Row::default() }.ui(ui).row;
                row.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, format!("{text}: {aside}")));
            }
        });
        heat_choice_ui(ui, context);
        if let Some(numbers) = &metrics.ledger.numbers {
            unmatched_rows_ui(ui, numbers);
        }
        ui.separator();
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.rows, Ranked::Ops, "By op");
            ui.selectable_value(&mut self.rows, Ranked::Groups, "By group");
            ui.selectable_value(&mut self.rows, Ranked::Dispatches, "By dispatch");
        });

        let heat = context.displayed.heat.as_ref();
        let mut columns = Metric::BUILTIN;
        // The user's column replaces the intensity.
        if let Some(heat) = heat.filter(|heat| !columns.contains(heat)) {
            columns[2] = heat.clone();
        }
        self.sort_order.take_if(|order| !columns.contains(&order.metric));
        let default_order = || SortOrder { metric: heat.unwrap_or(&columns[0]).clone(), is_ascending: false };
        let order = self.sort_order.clone().unwrap_or_else(default_order);
        self.headings_ui(ui, &columns, &order);

        let rows = self.rows;
        let ranking =
            self.ranking.get(context.jobs, (ArcKey::new(metrics), rows, order.metric.clone()), || {
                let metrics = metrics.clone();
                let metric = order.metric.clone();
                move |_: &dyn FileSystem| {
                    metrics.ledger.ranking(
                        &metrics.subject.document,
                        &metrics.subject.hierarchy,
                        rows,
                        &metric,
                    )
                }
            });
        let Some(items) = ranking else { return };
        if items.is_empty() {
            ui.weak("There are none.");
        }
        // An item has two lines: its name with its figures, and where it is or what it contains.
        list(ui, "costs", 2 * items.len(), f32::INFINITY, None, |ui, line| {
            let item = items[if order.is_ascending { items.len() - 1 - line / 2 } else { line / 2 }];
            let description = metrics.describe_row(rows, item);
            let is_selected = context.displayed.selection.get_primary() == Some(item);
            let response = if line % 2 == 0 {
                let response =
                    Row { text: &description.name, aside: &" ".repeat(21), is_selected, ..Row::default() }
                        .ui(ui)
                        .row;
                for (index, metric) in columns.iter().enumerate() {
                    let text = metrics
                        .ledger
                        .reading(metric, item)
                        .map_or(String::new(), |amount| amount.to_string());
                    let text_color = if *metric == order.metric {
                        ui.visuals().text_color()
                    } else {
                        ui.visuals().weak_text_color()
                    };
                    let position = get_cell_rect(response.rect, index).right_center();
                    ui.painter().text(
                        position,
                        Align2::RIGHT_CENTER,
                        text,
                        TextStyle::Monospace.resolve(ui.style()),
                        text_color,
                    );
                }
                response
            } else {
                Row { text: &description.context, depth: 1, is_selected, is_faint: true, ..Row::default() }
                    .ui(ui)
                    .row
            };
            if response.clicked() {
                context.send(ViewCommand::GoTo(vec![item]));
            }
        });
    }

    fn headings_ui(&mut self, ui: &mut Ui, columns: &[Metric], order: &SortOrder) {
        let (row_rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        for (index, metric) in columns.iter().enumerate() {
            let is_sorted = *metric == order.metric;
            let name = printable(&clip(metric.heading(), 6)).into_owned();
            let text = match (is_sorted, order.is_ascending) {
                (false, _) => RichText::new(name).weak(),
                (true, true) => RichText::new(format!("↑{name}")),
                (true, false) => RichText::new(format!("↓{name}")),
            };
            let button = egui::Button::new((egui::Atom::grow(), text.monospace())).frame(false);
            let response = ui.place(get_cell_rect(row_rect, index), button).on_hover_text(metric.title());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::ColumnHeader, true, format!("Sort by {}", metric.heading()))
            });
            if response.clicked() {
                self.sort_order = Some(SortOrder {
                    metric: metric.clone(),
                    is_ascending: is_sorted && !order.is_ascending,
                });
            }
        }
    }
}

/// One of the three columns at the right of a row.
fn get_cell_rect(row: Rect, column_index: usize) -> Rect {
    let right = row.right() - 8.0 - COLUMN_WIDTH * (2 - column_index) as f32;
    row.with_min_x(right - COLUMN_WIDTH).with_max_x(right)
}

fn heat_choice_ui(ui: &mut Ui, context: &mut PanelContext) {
    heading(ui, "Colour by");
    let mut heat = context.displayed.heat.clone();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.selectable_value(&mut heat, None, "Nothing");
        for metric in context.project.attachments.list_metrics(context.displayed.heat.as_ref()) {
            let name = if let Metric::Column(name, _) = &metric {
                printable(name).into()
            } else {
                format!("{metric:?}")
            };
            ui.selectable_value(&mut heat, Some(metric), name);
        }
        if ui.button("Your numbers…").clicked() {
            context.send(Command::ChooseFiles(FilePurpose::Data));
        }
    });
    if let Some(Metric::Column(_, combine)) = &mut heat {
        ui.horizontal(|ui| {
            ui.weak("A group shows");
            ui.selectable_value(combine, Combine::Sum, "the sum");
            ui.selectable_value(combine, Combine::Max, "the greatest");
        });
    }
    if heat != context.displayed.heat {
        context.send(ViewCommand::SetHeat(heat));
    }
}

fn unmatched_rows_ui(ui: &mut Ui, numbers: &Numbers) {
    if numbers.unmatched.is_empty() {
        ui.weak("Every row matches.");
        return;
    }
    let title = format!("{} of {} rows match no op", numbers.unmatched.len(), numbers.table.rows.len());
    ui.collapsing(RichText::new(title).color(ui.visuals().warn_fg_color), |ui| {
        list(ui, "unmatched", numbers.unmatched.len(), 160.0, None, |ui, index| {
            let (row_index, reason) = numbers.unmatched[index];
            let row = &numbers.table.rows[row_index];
            Row { text: &format!("{}: {reason}", row.key), aside: &row.number.to_string(), ..Row::default() }
                .ui(ui);
        });
    });
}
