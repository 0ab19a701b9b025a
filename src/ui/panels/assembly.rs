//! The assembly, with the lines of the selection shaded. A click on a line selects the op that it came from.

use std::ops::Range;
use std::path::Path;

use egui::Ui;

use super::hover::HoverState;
use super::pager::{Extent, Line, Pager, StyledToken};
use super::title::title_ui;
use crate::analysis::assembly::{Links, split_comment};
use crate::analysis::hierarchy::Item;
use crate::app::{Panel, ViewCommand};
use crate::ir::{Module, Op, printable};
use crate::scene::{Color, Theme};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, Memo};
use crate::ui::widgets::sign_button;

/// The bytes of a line's code that are shown.
const MAX_CODE_LENGTH: usize = 2048;

type LineRanges = Vec<Range<usize>>;

#[derive(Default)]
pub struct AssemblyPanel {
    pager: Pager,
    /// The lines of the selected op.
    selected_ranges: Memo<(ArcKey<Links>, Option<Op>), LineRanges>,
    /// The range that was last scrolled to.
    range_index: usize,
}

impl AssemblyPanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext, hover: &mut HoverState) {
        let module = &context.displayed.document().module;
        let Some(links) = context.get_metrics().and_then(|metrics| metrics.links.as_ref()) else {
            title_ui(ui, Panel::Assembly, context, |ui| _ = ui.weak("Assembly"));
            if context.project.attachments.assembly.is_none() {
                ui.weak("Drop a .s or .ptx file here. One that lies beside the IR, with its name, is found.");
            }
            return ui.take_available_space();
        };
        let selected_op = context.displayed.get_primary_leaf().and_then(|item| item.owner(module));
        let mut reveals_range = false;
        let ranges = self.selected_ranges.get((ArcKey::new(links), selected_op), || {
            // A line that was clicked stays where it is.
            reveals_range = !ui.ui_contains_pointer();
            self.range_index = 0;
            selected_op.map_or(Vec::new(), |op| merge_adjacent(links.lines_of(module, op)))
        });
        title_ui(ui, Panel::Assembly, context, |ui| {
            let name = Path::new(&links.assembly.name).file_name().unwrap_or_default().to_string_lossy();
            ui.weak(printable(&name));
            let counter = format!("{} of {} ↓", self.range_index + 1, ranges.len());
            if ranges.len() > 1 && sign_button(ui, &counter, "Next lines of the selection", true) {
                self.range_index = (self.range_index + 1) % ranges.len();
                reveals_range = true;
            }
            if links.is_empty() || ranges.is_empty() && selected_op.is_some() {
                let hint =
                    if links.is_empty() { "nothing in it names this IR" } else { "has no lines of its own" };
                ui.add(egui::Label::new(egui::RichText::new(hint).weak().italics()).truncate());
            }
        });
        if reveals_range && let Some(range) = ranges.get(self.range_index) {
            self.pager.scroll_target = Some([range.start as f64, 0.0]);
        }
        let assembly = &links.assembly;
        let gutter_width = assembly.line_count().max(1).ilog10() as usize + 3;
        let extent = Extent {
            row_count: assembly.line_count(),
            gutter_width,
            measure_row: |row| assembly.line(row).len(),
        };
        self.pager.ui(ui, "Assembly", context.theme, extent, |line| {
            let next_range = ranges.get(ranges.partition_point(|range| range.end <= line.row));
            let is_selected = next_range.is_some_and(|range| range.start <= line.row);
            if is_selected {
                line.draw_selection();
            }
            line.draw_gutter_text(
                0..gutter_width - 1,
                line.row + 1,
                line.theme.background.mix(line.theme.faint, 0.7),
            );
            let ops = links.ops_at(line.row);
            if code_ui(&line, links, module, is_selected, hover) && !ops.is_empty() {
                context.send(ViewCommand::GoTo(ops.iter().copied().map(Item::Op).collect()));
            }
        });
    }
}

fn merge_adjacent(ranges: LineRanges) -> LineRanges {
    let mut merged = LineRanges::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => merged.push(range),
        }
    }
    merged
}

/// Draws a line, and returns whether it was clicked.
fn code_ui(line: &Line, links: &Links, module: &Module, is_selected: bool, hover: &mut HoverState) -> bool {
    let theme = line.theme;
    let ops = links.ops_at(line.row);
    // Comments stand far to the right, where a narrow pane would hide them.
    let (code, comment) = split_comment(links.assembly.line(line.row));
    let code = code[..code.floor_char_boundary(MAX_CODE_LENGTH)]
        .trim_end()
        .replacen('\t', "  ", 1)
        .replace('\t', " ");
    let text = format!(
        "{code}{}{}",
        if comment.is_empty() { "" } else { "  " },
        comment.split_whitespace().take(64).collect::<Vec<_>>().join(" ")
    );
    let (response, hovered_offset) = line.interact(format_args!("asm {}", line.row + 1), &text);
    if is_selected {
        line.ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(true));
    }
    let hovered_producer = hover.variable.as_ref().and_then(|variable| variable.producer);
    let is_producer = hovered_producer.is_some_and(|op| ops.contains(&op));
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.$%@".contains(character);
    let mut tokens = Vec::new();
    for word in code.split(is_separator).filter(|word| !word.is_empty()) {
        let start = word.as_ptr() as usize - code.as_ptr() as usize;
        let range = start..start + word.len();
        let is_first = tokens.is_empty();
        if !is_first && hovered_offset.is_some_and(|offset| range.contains(&offset)) {
            hover.set_word(word);
        }
        let is_highlighted = hover.variable.as_ref().is_some_and(|variable| variable.name == word)
            || is_first && is_producer && !word.starts_with('.');
        tokens.push(StyledToken {
            range,
            color: get_word_color(theme, word, is_first, code.ends_with(':')),
            is_highlighted,
        });
    }
    if hovered_offset.is_some_and(|offset| offset > code.len()) {
        // A block's comment names the variable of its loop.
        let blocks = ops.iter().flat_map(|&op| module.regions(op)).flat_map(|&region| module.blocks(region));
        let mut arguments = blocks.flat_map(|&block| module.arguments(block));
        if let Some(&value) = arguments.find(|&&value| comment.contains(&*module.value_name(value))) {
            hover.set_value(module, value);
        }
    }
    let name_range = match hover.find_in(&text[code.len()..]) {
        Some(range) => code.len() + range.start..code.len() + range.end,
        None => text.len()..text.len(),
    };
    let comment_color = theme.background.mix(theme.faint, 0.75);
    tokens.extend([
        StyledToken { range: code.len()..name_range.start, color: comment_color, is_highlighted: false },
        StyledToken { range: name_range.clone(), color: theme.text, is_highlighted: true },
        StyledToken { range: name_range.end..text.len(), color: comment_color, is_highlighted: false },
    ]);
    line.draw_text(&text, tokens, "");
    response.clicked()
}

fn get_word_color(theme: &Theme, word: &str, is_first: bool, is_label: bool) -> Color {
    match word.as_bytes() {
        _ if is_label => theme.hit.mix(theme.text, 0.4),
        [b'.', ..] if is_first => theme.background.mix(theme.faint, 0.75),
        _ if is_first => theme.downstream.mix(theme.text, 0.3),
        [b'.', ..] | [b'$', b'L', ..] => theme.hit.mix(theme.text, 0.4),
        [b'$' | b'0'..=b'9', ..] => theme.memory,
        _ => theme.upstream.mix(theme.text, 0.3),
    }
}
