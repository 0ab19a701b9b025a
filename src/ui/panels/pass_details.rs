//! The part of the details panel that is about the pass.

use egui::text::LayoutJob;
use egui::{Label, RichText, Sense, Ui};

use super::diff::lay_out_token_diff;
use crate::analysis::hierarchy::Item;
use crate::graph::{Comparison, Event};
use crate::input::FileSystem;
use crate::ir::{Op, clip, printable};
use crate::matching::{Side, format_change_groups, group_changes};
use crate::scene::Theme;
use crate::series::When;
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo, Memo};
use crate::ui::style::color;
use crate::ui::widgets::heading;
use crate::workspace::timeline::Timeline;

/// The most lines of a pass's output that are laid out.
const MAX_OUTPUT_LINES: usize = 200;
const MAX_CHANGE_GROUPS: usize = 12;

/// What happened to one op.
struct OpChange {
    description: String,
    token_diff: Option<LayoutJob>,
}

#[derive(Default)]
pub struct PassDetails {
    output: AsyncMemo<(ArcKey<Timeline>, usize), String>,
    change_groups: AsyncMemo<ArcKey<Comparison>, Vec<String>>,
    op_change: Memo<(ArcKey<Comparison>, Op, Theme), OpChange>,
}

impl PassDetails {
    /// What the pass did to the selected op.
    pub fn op_ui(&mut self, ui: &mut Ui, context: &PanelContext) {
        let displayed = context.displayed;
        let (Some(comparison), Some(Item::Op(op))) =
            (&displayed.view.comparison, displayed.selection.get_primary())
        else {
            return;
        };
        let document = displayed.document();
        let change = self.op_change.get((ArcKey::new(comparison), op, *context.theme), || {
            match [Event::Added(op), Event::Changed(op)]
                .into_iter()
                .find(|event| comparison.events.contains(event))
            {
                Some(event) => OpChange {
                    description: comparison.describe(event, document),
                    token_diff: lay_out_token_diff(ui, comparison, document, op, context.theme),
                },
                None => OpChange { description: "unchanged".to_owned(), token_diff: None },
            }
        });
        heading(ui, if comparison.is_reversed { "In the other run" } else { "This pass" });
        ui.label(&change.description);
        if let Some(job) = &change.token_diff {
            ui.add(Label::new(job.clone()).wrap());
        }
    }

    /// The pass, and what it printed.
    pub fn step_ui(&mut self, ui: &mut Ui, context: &PanelContext) {
        let timeline = &context.project.timeline;
        let Ok(index) = context.displayed.view.snapshot.find_index(timeline) else {
            ui.weak("This snapshot is from an earlier version of the file.");
            return;
        };
        let step = &timeline.steps()[index];
        let prefix = if step.header.when == Some(When::Before) { "Before " } else { "" };
        ui.add(Label::new(RichText::new(format!("{prefix}{}", printable(step.pass()))).heading()).wrap());
        let cause = timeline.describe_cause(index);
        if !cause.is_empty() && (timeline.cause(index) != index || !cause.starts_with(step.pass())) {
            ui.label(format!("The marks show the changes of {}.", printable(&cause)));
        }
        let warnings = [
            (
                step.header.failed,
                "This pass failed. Select an op that its message names, and press B for the pass that brought it in.",
            ),
            (step.partial, "The log has not shown the whole module yet, so this is only a part of it."),
            (step.guess, "The dump does not say where it belongs in the module. Its position is a guess."),
            (step.cut, "The dump is cut short."),
            (step.side, "This is another program, compiled along the way."),
        ];
        for (_, warning) in warnings.into_iter().filter(|(applies, _)| *applies) {
            ui.label(warning);
        }
        self.change_groups_ui(ui, context);
        ui.weak("] and [ step through the passes that changed something. Select an op, and K tracks it through all of them.");
        if timeline.has_output(index) {
            let output = self.output.get(context.jobs, (ArcKey::new(timeline), index), || {
                let timeline = timeline.clone();
                move |_: &dyn FileSystem| timeline.output(index).unwrap_or_else(|error| error.to_string())
            });
            text_ui(ui, "Output", output.map_or("", String::as_str), context.theme);
        }
        text_ui(ui, "Options", &step.header.options, context.theme);
    }

    /// The changes that the marks show, grouped by kind.
    fn change_groups_ui(&mut self, ui: &mut Ui, context: &PanelContext) {
        let Some(comparison) = &context.displayed.view.comparison else { return };
        let lines = self.change_groups.get(context.jobs, ArcKey::new(comparison), || {
            let comparison = comparison.clone();
            let document = context.displayed.document().clone();
            let old_side = if comparison.is_reversed { Side::After } else { Side::Before };
            move |_: &dyn FileSystem| {
                let groups = group_changes(&comparison.before, &document, &comparison.matched, old_side);
                format_change_groups(&groups, MAX_CHANGE_GROUPS)
            }
        });
        for line in lines.into_iter().flatten() {
            ui.add(Label::new(RichText::new(printable(line)).monospace()).wrap());
        }
        ui.add_space(8.0);
    }
}

/// Text under a heading, if there is any. A click copies it.
fn text_ui(ui: &mut Ui, title: &str, text: &str, theme: &Theme) {
    if text.trim().is_empty() {
        return;
    }
    heading(ui, title);
    for line in text.lines().take(MAX_OUTPUT_LINES) {
        let text_color = if line.contains("error:") { theme.removed } else { theme.faint };
        let label =
            Label::new(RichText::new(printable(&clip(line, 300))).monospace().color(color(text_color)));
        if ui.add(label.wrap().sense(Sense::CLICK)).on_hover_cursor(egui::CursorIcon::Copy).clicked() {
            ui.ctx().copy_text(text.to_owned());
        }
    }
}
