//! The structure view: functions, loops and branches as nested boxes that fold.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{Align2, Color32, Rect, ScrollArea, Sense, StrokeKind, TextStyle, Ui, WidgetInfo, pos2, vec2};
use rustc_hash::FxHashSet;

use super::hover::{HoverState, Variable, find_value};
use super::title::title_ui;
use crate::analysis::hierarchy::Item;
use crate::analysis::structure::{Entry, entries};
use crate::analysis::{Document, Metric, Scale};
use crate::app::{Panel, ViewCommand};
use crate::input::FileSystem;
use crate::ir::{Op, clip, printable};
use crate::profile::{Amount, Part, Parts};
use crate::scene::{Color, Theme};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo, Memo};
use crate::ui::style::color;
use crate::workspace::metrics::FunctionMetrics;

const ROW: f32 = 25.0;
/// The height of a row's own words. The rest is for the lower edges of the boxes that end with it.
const HEAD: f32 = 19.0;
const INDENT: f32 = 7.0;

#[derive(Default)]
pub struct StructurePanel {
    entries: AsyncMemo<ArcKey<Document>, Vec<Entry>>,
    folded: FxHashSet<usize>,
    /// The entries that are not folded away; `None` after a change.
    rows: Option<Vec<usize>>,
    hides_accesses: bool,
    followed: Memo<(ArcKey<Document>, Option<Op>), Option<usize>>,
    scale: Memo<(ArcKey<FunctionMetrics>, Metric), Scale>,
}

/// What the rows of one frame share.
struct RowPainter<'a> {
    metrics: &'a FunctionMetrics,
    parts: Parts<'a>,
    theme: &'a Theme,
    gauge: (Metric, Option<Scale>),
}

impl StructurePanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext, hover: &mut HoverState) {
        title_ui(ui, Panel::Structure, context, |ui| {
            ui.weak("Structure");
            if ui.selectable_label(!self.hides_accesses, "Loads and stores").clicked() {
                self.hides_accesses = !self.hides_accesses;
                self.rows = None;
            }
        });
        let displayed = context.displayed;
        let theme = context.theme;
        let document = displayed.document();
        let module = &document.module;
        let entries = self.entries.get(context.jobs, ArcKey::new(document), || {
            self.folded.clear();
            self.rows = None;
            let document = document.clone();
            move |_: &dyn FileSystem| entries(&document)
        });
        let (Some(metrics), Some(entries)) = (context.get_metrics(), entries) else {
            return ui.take_available_space();
        };
        let chosen = displayed.get_primary_leaf().and_then(|item| item.owner(module));
        let mut is_new = false;
        let selected =
            *self.followed.get((ArcKey::new(document), chosen.or(displayed.view.function().op())), || {
                let position = |op: Op| entries.iter().position(|entry| entry.op == op);
                let selected =
                    module.outwards(chosen.or(displayed.view.function().op())).find_map(position)?;
                self.folded.retain(|&holder| !(holder + 1..entries[holder].end).contains(&selected));
                (self.rows, is_new) = (None, true);
                Some(selected)
            });
        let rows = self.rows.get_or_insert_with(|| {
            let next = |&at: &usize| {
                Some(if self.folded.contains(&at) { entries[at].end } else { at + 1 })
                    .filter(|&it| it < entries.len())
            };
            let is_shown =
                |&at: &usize| !self.hides_accesses || !matches!(entries[at].part, Part::Load | Part::Store);
            std::iter::successors((!entries.is_empty()).then_some(0), next).filter(is_shown).collect()
        });
        if rows.is_empty() {
            ui.weak("There are no functions, loops or branches here.");
        }
        let scale = displayed.heat.as_ref().map(|metric| {
            *self.scale.get((ArcKey::new(metrics), metric.clone()), || {
                Scale::fitting(
                    entries.iter().filter_map(|entry| metrics.ledger.reading(metric, Item::Op(entry.op))),
                )
            })
        });
        let gauge = (displayed.heat.clone().unwrap_or(Metric::Arithmetic), scale);
        let painter = RowPainter { metrics, parts: Parts::new(module, &document.meanings), theme, gauge };

        let mut toggled = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
            ui,
            ROW,
            rows.len(),
            |ui, shown| {
                let (origin, right) = (ui.cursor().min, ui.max_rect().right());
                let top_of = |row: usize| origin.y + (row as f32 - shown.start as f32) * ROW;
                if let Some(Ok(row)) = selected.filter(|_| is_new).map(|entry| rows.binary_search(&entry))
                    && !(shown.start + 1..shown.end.saturating_sub(3)).contains(&row)
                {
                    let place = Rect::from_min_size(pos2(origin.x, top_of(row)), vec2(1.0, 8.0 * ROW));
                    ui.scroll_to_rect(place, Some(egui::Align::Center));
                }
                let outline = |row: usize| {
                    let (entry, end) =
                        (&entries[rows[row]], rows.partition_point(|&at| at < entries[rows[row]].end));
                    let (inset, below) =
                        (INDENT * entry.depth.min(24) as f32, entries[rows[end - 1]].depth - entry.depth);
                    let bottom = top_of(end - 1) + HEAD + (2.0 * below as f32).min(ROW - HEAD - 2.0);
                    Rect::from_min_max(pos2(origin.x + inset, top_of(row)), pos2(right - inset / 3.5, bottom))
                };
                // The boxes that reach into view from above.
                let mut depth = rows.get(shown.start).map_or(0, |&at| entries[at].depth);
                let holders = (0..shown.start).rev().map_while(|row| {
                    let is_holder = entries[rows[row]].depth < depth;
                    (depth > 0).then(|| is_holder.then(|| depth = entries[rows[row]].depth).map(|()| row))
                });
                for row in holders.flatten().chain(shown.clone()) {
                    let (at, is_selected) = (rows[row], chosen.is_some() && selected == Some(rows[row]));
                    let (entry, rect) =
                        (&entries[at], outline(row).intersect(ui.clip_rect().expand(2.0 * ROW)));
                    let border = if is_selected {
                        (2.0, theme.selected)
                    } else {
                        (1.0, theme.background.mix(accent(theme, entry.part), 0.6))
                    };
                    let head = rect.with_max_y(rect.top() + HEAD);
                    if shown.contains(&row) {
                        let fold = (entry.end > at + 1).then(|| self.folded.contains(&at));
                        match painter.head_ui(ui, (at, entry), head, fold, is_selected, hover) {
                            Some(Click::Fold) => toggled = Some(at),
                            Some(Click::Select) => context.send(ViewCommand::GoTo(vec![Item::Op(entry.op)])),
                            None => {}
                        }
                    }
                    ui.painter().rect_stroke(rect, 4.0, (border.0, color(border.1)), StrokeKind::Inside);
                }
                ui.allocate_space(vec2(1.0, ROW * shown.len() as f32));
            },
        );
        if let Some(at) = toggled {
            self.rows = None;
            if !self.folded.remove(&at) {
                self.folded.insert(at);
            }
        }
    }
}

enum Click {
    Select,
    Fold,
}

impl RowPainter<'_> {
    /// The top line of a box. `fold` is whether it is folded, if it can be.
    fn head_ui(
        &self,
        ui: &Ui,
        (at, entry): (usize, &Entry),
        rect: Rect,
        fold: Option<bool>,
        is_selected: bool,
        hover: &mut HoverState,
    ) -> Option<Click> {
        let (document, theme, painter) = (&self.metrics.subject.document, self.theme, ui.painter());
        let (words, font) = (
            entry.words(document, &self.parts, &self.metrics.ledger.costs),
            TextStyle::Monospace.resolve(ui.style()),
        );
        let (title, facts) = (format!("{} {}", words.kind, words.name), words.facts.join(" · "));
        let response = ui.interact(rect, ui.scope_id().with(("box", at)), Sense::click());
        response.widget_info(|| {
            WidgetInfo::selected(Role::TreeItem, true, is_selected, format!("{title}  {facts}").trim_end())
        });
        let accent = accent(theme, entry.part);
        let is_quiet = matches!(entry.part, Part::Load | Part::Store) && !response.hovered();
        painter.rect_filled(
            rect,
            4.0,
            color(theme.background.mix(accent, if is_quiet { 0.06 } else { 0.2 })),
        );

        let amount = self.metrics.ledger.reading(&self.gauge.0, Item::Op(entry.op));
        let amount = amount.filter(|&amount| amount != Amount::ZERO && entry.region == 0);
        let mut end = rect.right() - 5.0;
        if let Some(amount) = amount {
            let fill =
                self.gauge.1.and_then(|scale| scale.warmth(amount)).map(|warmth| theme.heat_color(warmth));
            fill.iter().for_each(|&fill| {
                _ = painter.rect_filled(rect.with_min_x(rect.right() - 54.0), 4.0, color(fill))
            });
            let ink = color(fill.map_or(theme.faint, Color::contrasting));
            end = painter
                .text(pos2(end, rect.center().y), Align2::RIGHT_CENTER, amount, font.clone(), ink)
                .left();
            end = end.min(if fill.is_some() { rect.right() - 54.0 } else { end }) - 4.0;
        }

        let handle = rect.with_max_x(rect.left() + if fold.is_some() { 16.0 } else { 5.0 });
        let is_toggled = fold.is_some_and(|is_folded| {
            painter.text(
                handle.center(),
                Align2::CENTER_CENTER,
                if is_folded { "▸" } else { "▾" },
                font.clone(),
                color(theme.faint),
            );
            let toggle = ui.interact(handle, response.id.with("fold"), Sense::click());
            let name = || format!("{} {title}", if is_folded { "Unfold" } else { "Fold" });
            toggle.widget_info(|| WidgetInfo::labeled(Role::Button, true, name()));
            toggle.clicked() || response.double_clicked()
        });

        // A long name gives way to the first fact, which for a loop is its extent.
        let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
        let spare = (((end - handle.right()) / advance) as usize)
            .saturating_sub(words.kind.len() + words.facts.first().map_or(0, String::len) + 4);
        let title = format!("{} {}", words.kind, clip(&words.name, spare.max(12)));
        let text = printable(&format!("{title}  {facts}")).into_owned();
        let module = &document.module;
        let is_own = |lit: &&Variable| words.value.is_some_and(|value| module.value_span(value) == lit.span);
        let name =
            hover.variable.as_ref().filter(is_own).map(|_| words.kind.len() + 1..printable(&title).len());
        let lit = hover.find_in(&text).filter(|at| {
            let value = find_value(module, entry.op, &text[at.clone()]);
            value.map(|value| module.value_span(value)) == hover.variable.as_ref().map(|lit| lit.span)
        });
        let (name_end, lit) = (printable(&title).len(), name.or(lit).unwrap_or_default());
        let mut cuts = [0, words.kind.len().min(name_end), name_end, lit.start, lit.end, text.len()];
        cuts.sort_unstable();
        let mut job = LayoutJob {
            wrap: TextWrapping::truncate_at_width((end - handle.right()).max(0.0)),
            ..LayoutJob::default()
        };
        for &[from, to] in cuts.array_windows() {
            let ink = if from < words.kind.len() {
                accent.mix(theme.text, 0.3)
            } else if from < name_end {
                theme.text
            } else {
                theme.faint
            };
            let background =
                if lit.contains(&from) { color(theme.hover_color()) } else { Color32::TRANSPARENT };
            job.append(
                text.get(from..to).unwrap_or_default(),
                0.0,
                TextFormat { background, ..TextFormat::simple(font.clone(), color(ink)) },
            );
        }
        let galley = painter.layout_job(job);
        let (start, is_cut) = (
            handle.right_center() - vec2(0.0, galley.size().y / 2.0),
            galley.elided || !title.ends_with(&words.name),
        );
        if let Some(pointer) = response.hover_pos().filter(|pointer| pointer.x < start.x + galley.size().x) {
            let column = ((pointer.x - start.x) / advance) as usize;
            let under = text.char_indices().nth(column).map_or(text.len(), |(at, _)| at);
            let parts = |c: char| !c.is_alphanumeric() && !"_.$%".contains(c);
            let word = [text[..under].rsplit(parts).next(), text[under..].split(parts).next()]
                .map(Option::unwrap_or_default)
                .concat();
            let value = find_value(module, entry.op, &word)
                .or(words.value.filter(|_| (words.kind.len()..title.len()).contains(&under)));
            value.into_iter().for_each(|value| hover.set_value(module, value));
        }
        painter.galley(start, galley, color(theme.text));
        let response = if is_cut {
            response.on_hover_text(format!("{} {}  {facts}", words.kind, words.name))
        } else {
            response
        };
        if is_toggled { Some(Click::Fold) } else { response.clicked().then_some(Click::Select) }
    }
}

fn accent(theme: &Theme, part: Part) -> Color {
    match part {
        Part::Function | Part::Call | Part::Dispatch => theme.changed,
        Part::Serial => theme.upstream,
        Part::Parallel | Part::Gpu => theme.downstream,
        Part::Vectorized | Part::Unrolled => theme.hit,
        Part::If | Part::Scope => theme.control,
        Part::Producer => theme.added,
        Part::Consumer | Part::Load => theme.faint,
        Part::Allocation | Part::Store => theme.memory,
    }
}
