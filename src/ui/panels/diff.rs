//! The diff of an op's tokens, and of the displayed function.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextFormat};
use egui::{Sense, TextStyle, Ui, WidgetInfo, vec2};

use crate::analysis::hierarchy::Item;
use crate::analysis::{Document, Function};
use crate::app::ViewCommand;
use crate::graph::Comparison;
use crate::input::FileSystem;
use crate::ir::{Op, clip, printable};
use crate::matching::{DiffLine, Side, TokenChange, token_diff, unified_diff};
use crate::scene::{Color, Theme};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo};
use crate::ui::style::color;
use crate::ui::widgets::{ROW_HEIGHT, list};

/// The most tokens of one op that are laid out.
const MAX_TOKENS: usize = 1500;
const CONTEXT_LINES: u32 = 2;

/// The tokens of `op` against those of its counterpart, with renames faint.
pub fn lay_out_token_diff(
    ui: &Ui,
    comparison: &Comparison,
    document: &Document,
    op: Op,
    theme: &Theme,
) -> Option<LayoutJob> {
    let counterpart = comparison.matched.counterpart(Side::After, op)?;
    let mut tokens = token_diff(&comparison.before, counterpart, document, op, &comparison.matched);
    tokens.truncate(MAX_TOKENS);
    if comparison.is_reversed {
        // The displayed op is the old one, so in each changed stretch its tokens come first.
        let is_changed = |change: TokenChange| matches!(change, TokenChange::Added | TokenChange::Removed);
        for stretch in tokens.chunk_by_mut(|left, right| is_changed(left.change) && is_changed(right.change))
        {
            stretch.sort_by_key(|token| token.change == TokenChange::Removed);
        }
    }
    let font = TextStyle::Monospace.resolve(ui.style());
    let plain = |text_color: Color| TextFormat::simple(font.clone(), color(text_color));
    let marked = |text_color: Color| TextFormat {
        background: color(theme.background.mix(text_color, 0.18)),
        ..plain(text_color)
    };
    let mut job = LayoutJob::default();
    for token in tokens {
        let format = match (token.change, comparison.is_reversed) {
            (TokenChange::Same, _) => plain(theme.text),
            (TokenChange::Renamed, _) => plain(theme.background.mix(theme.faint, 0.7)),
            (TokenChange::Added, false) | (TokenChange::Removed, true) => marked(theme.added),
            (TokenChange::Removed, false) | (TokenChange::Added, true) => TextFormat {
                strikethrough: egui::Stroke::new(1.0, color(theme.removed)),
                ..marked(theme.removed)
            },
        };
        job.append(&printable(&clip(&token.text.replace(['\n', '\r'], " "), 200)), 0.0, format);
    }
    Some(job)
}

/// The diff of the displayed function.
#[derive(Default)]
pub struct FunctionDiff {
    /// `None` stands between hunks.
    lines: AsyncMemo<(ArcKey<Comparison>, Function), Vec<Option<DiffLine>>>,
}

impl FunctionDiff {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let view = &context.displayed.view;
        let Some(comparison) = &view.comparison else {
            ui.weak("This pass changed nothing.");
            return;
        };
        let function = view.function();
        let lines = self.lines.get(context.jobs, (ArcKey::new(comparison), function), || {
            let comparison = comparison.clone();
            let document = view.document().clone();
            move |_: &dyn FileSystem| diff_function(&comparison, &document, function.op())
        });
        let Some(lines) = lines else { return };
        if lines.is_empty() {
            ui.weak("This function is new, or the pass did not change it.");
        }
        egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            list(ui, "diff", lines.len(), f32::INFINITY, None, |ui, index| {
                if let Some(op) = line_ui(ui, lines[index], comparison, view.document(), context.theme) {
                    context.send(ViewCommand::GoTo(vec![Item::Op(op)]));
                }
            });
        });
    }
}

/// An op that changed is one line with its tokens marked, so the line of its counterpart is left out.
fn diff_function(
    comparison: &Comparison,
    document: &Document,
    function: Option<Op>,
) -> Vec<Option<DiffLine>> {
    let before = &comparison.before.module;
    let matched = &comparison.matched;
    let before_function = function.and_then(|op| matched.counterpart(Side::After, op));
    if function.is_some() && before_function.is_none() {
        return Vec::new();
    }
    let has_counterpart = |line: u32| {
        let Some(op) = before.op_at_line(line).filter(|&op| before.line(op) == line) else { return false };
        matched.counterpart(Side::Before, op).and_then(|after| matched.counterpart(Side::After, after))
            == Some(op)
    };
    let mut lines = Vec::new();
    for hunk in unified_diff((before, before_function), (&document.module, function), matched, CONTEXT_LINES)
    {
        if !lines.is_empty() {
            lines.push(None);
        }
        let is_shown =
            |line: &DiffLine| !matches!(*line, DiffLine::Removed(number) if has_counterpart(number));
        lines.extend(hunk.lines.into_iter().filter(is_shown).map(Some));
    }
    lines
}

/// Returns the op that was clicked.
fn line_ui(
    ui: &mut Ui,
    line: Option<DiffLine>,
    comparison: &Comparison,
    document: &Document,
    theme: &Theme,
) -> Option<Op> {
    let (mut sign, text_color) = match (line, comparison.is_reversed) {
        (None, _) => ("⋯", theme.faint),
        (Some(DiffLine::Same(..)), _) => (" ", theme.background.mix(theme.faint, 0.8)),
        (Some(DiffLine::Removed(_)), false) | (Some(DiffLine::Added(_)), true) => ("−", theme.removed),
        (Some(DiffLine::Added(_)), false) | (Some(DiffLine::Removed(_)), true) => ("+", theme.added),
    };
    let (module, number) = match line {
        None => (&document.module, 0),
        Some(DiffLine::Same(_, number) | DiffLine::Added(number)) => (&document.module, number),
        Some(DiffLine::Removed(number)) => (&comparison.before.module, number),
    };
    let op = module.op_at_line(number).filter(|_| !matches!(line, Some(DiffLine::Removed(_))));
    let changed_op = op.filter(|&op| matches!(line, Some(DiffLine::Added(_))) && module.line(op) == number);
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut sign_color = text_color;
    let job = match changed_op.and_then(|op| lay_out_token_diff(ui, comparison, document, op, theme)) {
        Some(job) => {
            // An op with no marked token has only moved.
            let has_marks =
                job.sections.iter().any(|section| section.format.background != egui::Color32::TRANSPARENT);
            sign = if has_marks { "~" } else { "↕" };
            sign_color = theme.changed;
            job
        }
        None => {
            let text = clip(module.slice(module.line_span(number)).trim_start(), 400);
            LayoutJob::simple_singleline(printable(&text).into_owned(), font.clone(), color(text_color))
        }
    };
    let name = format!("{sign} {}", job.text);
    let galley = ui.painter().layout_job(job);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 24.0, ROW_HEIGHT), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Code, true, &name));
    ui.painter().text(rect.min + vec2(2.0, 2.0), egui::Align2::LEFT_TOP, sign, font, color(sign_color));
    ui.painter().galley(rect.min + vec2(18.0, 2.0), galley, color(text_color));
    op.filter(|_| response.clicked())
}
