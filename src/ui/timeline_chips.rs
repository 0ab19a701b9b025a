//! A chip for each snapshot near the current one.

use std::ops::Range;

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Rect, Sense, StrokeKind, TextStyle, Ui, WidgetInfo, pos2, vec2};

use super::context::PanelContext;
use super::memo::Memo;
use super::style::color;
use crate::app::{Project, TimelineCommand};
use crate::graph::{Look, grouped_digits};
use crate::ir::{clip, printable};
use crate::scene::{Color, Theme};

const CHIP_SIZE: egui::Vec2 = vec2(158.0, 38.0);
const FOLDED_WIDTH: f32 = 74.0;
const GAP: f32 = 4.0;
const MAX_PROBE_DOTS: usize = 4;

/// Why several snapshots share one chip.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    SideProgram,
    Unchanged,
}

struct Chip {
    steps: Range<usize>,
    step_count: usize,
    fold: Option<Fold>,
}

impl Chip {
    fn get_width(&self) -> f32 {
        if self.fold.is_some() { FOLDED_WIDTH } else { CHIP_SIZE.x }
    }
}

/// The chips as they were when a drag began. They do not move under it.
#[derive(Clone, Copy)]
struct DragStart {
    offset: f32,
    current: usize,
}

#[derive(Default)]
pub struct ChipStrip {
    /// For the current snapshot, how far the chips are scrolled from where it is in the middle.
    scroll: Memo<usize, f32>,
    drag_start: Option<DragStart>,
}

impl ChipStrip {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let project = context.project;
        let (strip_rect, strip) =
            ui.allocate_exact_size(vec2(ui.available_width(), CHIP_SIZE.y), Sense::DRAG);
        strip.widget_info(|| WidgetInfo::labeled(Role::List, true, "Snapshots"));
        let current = project.get_current_snapshot();
        let chips = list_chips(project, self.drag_start.map_or(current, |start| start.current));
        let measure_length = |chips: &[Chip]| chips.iter().map(|chip| chip.get_width() + GAP).sum::<f32>();
        let earlier_count = chips.partition_point(|chip| chip.steps.end <= current);
        let centred_offset =
            measure_length(&chips[..earlier_count]) + (CHIP_SIZE.x - strip_rect.width()) / 2.0;
        let scroll = self.scroll.get(current, || 0.0);
        if strip.contains_pointer() {
            *scroll -= ui.input(|input| input.smooth_scroll_delta().x + input.smooth_scroll_delta().y);
        }
        let offset = match self.drag_start {
            Some(start) => start.offset,
            None => (centred_offset + *scroll).min(measure_length(&chips) - strip_rect.width()).max(0.0),
        };
        *scroll = offset - centred_offset;
        self.drag_start = self.drag_start.or(Some(DragStart { offset, current })).filter(|_| strip.dragged());

        let drag_position = strip.interact_pointer_pos().filter(|_| strip.dragged());
        let mut left = strip_rect.left() - offset;
        for chip in &chips {
            let rect = Rect::from_min_size(pos2(left, strip_rect.top()), vec2(chip.get_width(), CHIP_SIZE.y));
            left += chip.get_width() + GAP;
            if !rect.intersects(strip_rect) {
                continue;
            }
            let is_clicked = chip_ui(ui, project, chip, rect, strip_rect, context.theme);
            let is_scrubbed = drag_position.is_some_and(|pointer| rect.x_range().contains(pointer.x));
            if (is_clicked || is_scrubbed) && !chip.steps.contains(&current) {
                if chip.fold == Some(Fold::SideProgram) && !is_scrubbed {
                    context.send(TimelineCommand::ToggleSidePrograms);
                }
                context.send(TimelineCommand::GoTo(chip.steps.start));
            }
        }
    }
}

/// The snapshot at `current` is never folded.
fn list_chips(project: &Project, current: usize) -> Vec<Chip> {
    let mut chips: Vec<Chip> = Vec::new();
    for (index, step) in project.timeline.steps().iter().enumerate() {
        let fold = match project.prefetcher.summaries.get(index) {
            _ if index == current => None,
            _ if step.side && !project.cursor.shows_side_programs => Some(Fold::SideProgram),
            _ if !project.cursor.includes(&project.timeline, index) => continue,
            Some(summary) if summary.same == Some(true) && !step.header.failed => Some(Fold::Unchanged),
            _ => None,
        };
        match chips.last_mut().filter(|last| fold.is_some() && last.fold == fold) {
            Some(last) => {
                last.steps.end = index + 1;
                last.step_count += 1;
            }
            None => chips.push(Chip { steps: index..index + 1, step_count: 1, fold }),
        }
    }
    chips
}

fn lay_out_text(ui: &Ui, project: &Project, chip: &Chip, theme: &Theme) -> LayoutJob {
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut job = LayoutJob { halign: Align::Center, ..LayoutJob::default() };
    let mut append =
        |text: &str, text_color| job.append(text, 0.0, TextFormat::simple(font.clone(), color(text_color)));
    if let Some(fold) = chip.fold {
        append(
            &format!("{}\n{}", chip.step_count, if fold == Fold::SideProgram { "aside" } else { "same" }),
            theme.faint,
        );
        return job;
    }
    let index = chip.steps.start;
    let step = &project.timeline.steps()[index];
    // The counts are those of the pass that led to the snapshot. Pass names begin alike and end differently.
    let named_step = if step.header.failed { step } else { project.timeline.get_cause_step(index) };
    append(&format!("{}\n", printable(&Look::Value.cut(named_step.pass(), 20))), theme.text);
    append(&format!("#{index} "), theme.background.mix(theme.faint, 0.7));
    match project.prefetcher.summaries.get(index) {
        _ if step.header.failed => append("× failed", theme.removed),
        None => append("…", theme.faint),
        Some(summary) if summary.same == Some(true) => append("same", theme.faint),
        Some(summary) if summary.same.is_none() => {
            append(&format!("{} ops", grouped_digits(summary.ops as u64)), theme.faint)
        }
        Some(summary) => {
            let counts = summary.counts;
            for (sign, count, text_color) in [
                ('+', counts.added, theme.added),
                ('−', counts.removed, theme.removed),
                ('~', counts.changed, theme.changed),
            ] {
                if count > 0 {
                    append(&format!("{sign}{count} "), text_color);
                }
            }
        }
    }
    job
}

/// Returns whether the chip was clicked.
fn chip_ui(ui: &Ui, project: &Project, chip: &Chip, rect: Rect, strip_rect: Rect, theme: &Theme) -> bool {
    let index = chip.steps.start;
    let step = &project.timeline.steps()[index];
    let job = lay_out_text(ui, project, chip, theme);
    let response = ui.interact(rect.intersect(strip_rect), ui.scope_id().with(("chip", index)), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, job.text.replace('\n', " ").trim_end()));
    let stroke = if chip.steps.contains(&project.get_current_snapshot()) && !project.cursor.is_awaiting_pass()
    {
        (2.0, color(theme.text))
    } else if step.header.failed {
        (1.0, color(theme.removed))
    } else {
        (1.0, color(theme.background.mix(theme.text, if response.hovered() { 0.5 } else { 0.18 })))
    };
    let painter = ui.painter_at(strip_rect);
    painter.rect_stroke(rect, if chip.fold.is_some() { 16.0 } else { 5.0 }, stroke, StrokeKind::Inside);
    painter.with_clip_rect(rect.shrink(2.0)).galley(
        rect.center_top() + vec2(0.0, 5.0),
        painter.layout_job(job),
        color(theme.text),
    );
    let probes = project.store.session.probes.iter().zip(&project.probes.trails);
    for (probe_index, (probe, trail)) in probes.enumerate().take(MAX_PROBE_DOTS) {
        if trail.events.range(chip.steps.clone()).next().is_some() {
            painter.circle_filled(
                rect.right_bottom() - vec2(8.0 + 8.0 * probe_index as f32, 8.0),
                3.0,
                color(Color::rgb(probe.color)),
            );
        }
    }
    let format_hint = || match chip.fold {
        Some(Fold::SideProgram) => "Another program, compiled along the way. A click unfolds it.".to_owned(),
        Some(Fold::Unchanged) => format!("{index} to {} changed nothing", chip.steps.end - 1),
        None => {
            let cause = project.timeline.get_cause_step(index);
            format!("{} {}", cause.pass(), clip(&cause.scope_text().unwrap_or_default(), 200))
        }
    };
    response.on_hover_ui(|ui| _ = ui.monospace(printable(&format_hint()))).clicked()
}
