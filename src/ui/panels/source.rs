//! The text beside the graph, with line numbers, costs, syntax colours, folds and links.

use std::collections::BTreeMap;

use egui::accesskit::Role;
use egui::{Sense, Ui, WidgetInfo};

use super::diff::FunctionDiff;
use super::hover::{HoverState, find_value};
use super::pager::{Extent, Line, Pager, StyledToken};
use super::title::title_ui;
use crate::analysis::hierarchy::Item;
use crate::analysis::{Metric, Scale};
use crate::app::{Panel, ViewCommand};
use crate::formats::{TokenKind, tokenize_line};
use crate::ir::{Module, Op, Span};
use crate::profile::Amount;
use crate::scene::{Color, Theme};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, ChangeDetector};
use crate::ui::style::color;
use crate::workspace::view::DisplayedView;

/// Up to this column, a line is tokenized from its start. Beyond it, the colours of a string can be wrong.
const MAX_TOKENIZED_COLUMN: usize = 2048;
/// The width of a figure in the gutter, in characters.
const FIGURE_WIDTH: usize = 7;

#[derive(Default)]
pub struct SourcePanel {
    module: ChangeDetector<ArcKey<Module>>,
    focus: ChangeDetector<Option<Span>>,
    pager: Pager,
    folds: Folds,
    is_diff: bool,
    diff: FunctionDiff,
}

/// The first and last line of each folded op. They do not overlap.
#[derive(Clone, Default)]
struct Folds(BTreeMap<u32, u32>);

impl Folds {
    fn find_row(&self, line: u32) -> u32 {
        let hidden_count: u32 = self.0.range(..line).map(|(first, last)| last - first).sum();
        line - 1 - hidden_count
    }

    fn find_line(&self, row: usize) -> u32 {
        let mut line = row as u32 + 1;
        for (&first, &last) in &self.0 {
            if first < line {
                line += last - first;
            }
        }
        line
    }

    fn toggle_ui(&mut self, line: &Line, column: usize, first: u32, last: u32) {
        let is_folded = self.0.contains_key(&first);
        line.draw_gutter_text(column..column + 2, if is_folded { "▸" } else { "▾" }, line.theme.faint);
        let id = line.ui.scope_id().with(("fold", first));
        let response = line.ui.interact(line.get_cell(column..column + 2), id, Sense::click());
        let verb = if is_folded { "Unfold" } else { "Fold" };
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} line {first}")));
        if response.clicked() && self.0.remove(&first).is_none() {
            self.0.retain(|inner, _| !(first..=last).contains(inner));
            self.0.insert(first, last);
        }
    }
}

/// A column of figures in the gutter.
struct FigureColumn {
    index: usize,
    metric: Metric,
    scale: Scale,
}

impl FigureColumn {
    fn cell_ui(&self, line: &Line, line_number: u32, amount: Amount) {
        let columns = self.index * FIGURE_WIDTH..(self.index + 1) * FIGURE_WIDTH;
        let cell = line.get_cell(columns.clone());
        let fill = self.scale.warmth(amount).map(|level| line.theme.heat_color(level));
        if let Some(fill) = fill {
            line.ui.painter().rect_filled(cell.shrink(0.5), 0.0, color(fill));
        }
        line.draw_gutter_text(columns, amount, fill.map_or(line.theme.faint, Color::contrasting));
        let id = line.ui.scope_id().with((line_number, self.index));
        let response = line.ui.interact(cell, id, Sense::hover());
        response.widget_info(|| {
            let name = format!("{} of line {line_number}: {amount}", self.metric.heading());
            WidgetInfo::labeled(Role::Cell, true, name)
        });
        response.on_hover_ui(|ui| _ = ui.label(format!("{}: {amount}", self.metric.title())));
    }
}

/// Arithmetic, traffic, and the metric of the heat if that is another. There are none while heat is off.
fn list_figure_columns(displayed: &DisplayedView) -> Vec<FigureColumn> {
    let (Some(metrics), Some(heat)) = (&displayed.metrics, &displayed.heat) else { return Vec::new() };
    let mut shown = vec![Metric::Arithmetic, Metric::Traffic];
    if !shown.contains(heat) {
        shown.push(heat.clone());
    }
    let create_column =
        |(index, metric)| FigureColumn { index, scale: metrics.ledger.line_scale(&metric), metric };
    shown.into_iter().enumerate().map(create_column).collect()
}

impl SourcePanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext, hover: &mut HoverState) {
        let is_series = context.project.is_series();
        let has_heat = context.displayed.heat.is_some();
        title_ui(ui, Panel::Source, context, |ui| {
            if is_series {
                ui.selectable_value(&mut self.is_diff, false, "Text");
                ui.selectable_value(&mut self.is_diff, true, "Diff");
            } else {
                ui.weak("Source");
            }
            if has_heat {
                ui.weak("with FLOP and bytes");
            }
        });
        if self.is_diff && is_series {
            self.diff.ui(ui, context);
            ui.take_available_space();
        } else {
            self.text_ui(ui, context, hover);
        }
    }

    fn text_ui(&mut self, ui: &mut Ui, context: &mut PanelContext, hover: &mut HoverState) {
        let displayed = context.displayed;
        let theme = context.theme;
        let module = &displayed.document().module;
        if self.module.update(ArcKey::new(module)) {
            self.folds = Folds::default();
            self.focus = ChangeDetector::default();
        }
        let (span, value) = match displayed.get_primary_leaf() {
            Some(Item::Op(op)) => (Some(module.span(op)), module.results(op).next()),
            Some(Item::Argument(value)) => (Some(module.value_span(value)), Some(value)),
            _ => (None, None),
        };
        let focus = span.or(displayed.view.function().op().map(|op| module.span(op)));
        if self.focus.update(focus)
            && let Some(focus) = focus
        {
            let line = module.line_at(focus.start);
            self.folds.0.retain(|&first, &mut last| line <= first || last < line);
            let column = focus.start - module.line_span(line).start;
            self.pager.scroll_target = Some([self.folds.find_row(line), column].map(f64::from));
        }

        let figure_columns = list_figure_columns(displayed);
        let folds = self.folds.clone();
        let number_column = FIGURE_WIDTH * figure_columns.len();
        let toggle_column = number_column + module.line_count().max(1).ilog10() as usize + 2;
        let extent = Extent {
            row_count: folds.find_row(module.line_count() + 1) as usize,
            gutter_width: toggle_column + 2,
            measure_row: |row| module.line_span(folds.find_line(row)).range().len(),
        };
        let hovered_span = hover.variable.as_ref().map(|variable| variable.span);
        let highlighted_span = hovered_span.or(value.map(|value| module.value_span(value)));
        let selected_lines = span.map(|span| module.line_at(span.start)..=module.line_at(span.end));
        self.pager.ui(ui, "Source", theme, extent, |line| {
            let number = folds.find_line(line.row);
            let is_folded = folds.0.contains_key(&number);
            let op = module.op_at_line(number);
            if selected_lines.as_ref().is_some_and(|lines| lines.contains(&number)) {
                line.draw_selection();
            }
            line.draw_gutter_text(
                number_column..toggle_column,
                number,
                theme.background.mix(theme.faint, 0.7),
            );
            if let Some(op) = op.filter(|&op| module.line(op) == number) {
                let last_line = module.line_at(module.span(op).end);
                if last_line > number {
                    self.folds.toggle_ui(&line, toggle_column, number, last_line);
                }
                for column in &figure_columns {
                    if let Some(metrics) = &displayed.metrics
                        && let Some(amount) = metrics.ledger.line_reading(
                            &metrics.subject.document,
                            &column.metric,
                            op,
                            is_folded,
                        )
                        && amount != Amount::ZERO
                    {
                        column.cell_ui(&line, number, amount);
                    }
                }
            }
            let code = CodeLine { module, number, op, is_folded, highlighted_span };
            if let Some(target) = code.ui(&line, hover) {
                context.send(ViewCommand::GoTo(vec![target]));
            }
        });
    }
}

/// One line of a module's text.
struct CodeLine<'a> {
    module: &'a Module,
    number: u32,
    /// The op that the line belongs to.
    op: Option<Op>,
    is_folded: bool,
    /// The definition of the value whose uses are highlighted.
    highlighted_span: Option<Span>,
}

impl CodeLine<'_> {
    /// Draws the text, and returns the item that a click on it goes to.
    fn ui(&self, line: &Line, hover: &mut HoverState) -> Option<Item> {
        let module = self.module;
        let text = module.slice(module.line_span(self.number));
        let (response, hovered_offset) = line.interact(self.number, text);
        let visible = line.get_visible_range(text);
        let start = if visible.start <= MAX_TOKENIZED_COLUMN { 0 } else { visible.start };
        let mut hovered_value = None;
        let mut tokens = Vec::new();
        for (kind, range) in tokenize_line(module, &text[start..text.floor_char_boundary(visible.end + 64)]) {
            let range = start + range.start..start + range.end;
            if range.end <= visible.start {
                continue;
            }
            let word = &text[range.clone()];
            // Some formats name their values with plain words.
            let value = match (self.op, kind) {
                (Some(op), TokenKind::Value | TokenKind::Word) => find_value(module, op, word),
                _ => None,
            };
            if hovered_offset.is_some_and(|offset| range.contains(&offset)) {
                hovered_value = value;
            }
            tokens.push(StyledToken {
                range,
                color: get_token_color(
                    line.theme,
                    if value.is_some() { TokenKind::Value } else { kind },
                    word,
                ),
                is_highlighted: value
                    .is_some_and(|value| Some(module.value_span(value)) == self.highlighted_span),
            });
        }
        line.draw_text(text, tokens, if self.is_folded { " … }" } else { "" });
        if let Some(value) = hovered_value {
            hover.set_value(module, value);
            line.ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        if !response.clicked() {
            return None;
        }
        // A loop's own variable leads to the loop, and a function's argument to itself.
        let is_symbol = self.op.is_some_and(|op| module.symbol(op).is_some());
        let definition = hovered_value.and_then(|value| Item::defining(module, value));
        definition.filter(|item| is_symbol || item.owner(module) != self.op).or(self.op.map(Item::Op))
    }
}

fn get_token_color(theme: &Theme, kind: TokenKind, text: &str) -> Color {
    match kind {
        TokenKind::Value => theme.upstream.mix(theme.text, 0.3),
        TokenKind::Word if text.contains('.') => theme.downstream.mix(theme.text, 0.3),
        TokenKind::Symbol | TokenKind::Block => theme.hit.mix(theme.text, 0.4),
        TokenKind::String | TokenKind::Number => theme.memory,
        TokenKind::Word => theme.text.mix(theme.faint, 0.4),
        TokenKind::Comment | TokenKind::Attribute => theme.background.mix(theme.faint, 0.7),
        _ => theme.faint,
    }
}
