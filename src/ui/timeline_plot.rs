//! The op count or a cost over the whole run. Dragging along it scrubs.

use egui::accesskit::Role;
use egui::{Align2, Rangef, Sense, TextStyle, Ui, WidgetInfo, vec2};

use super::context::PanelContext;
use super::style::color;
use crate::analysis::Metric;
use crate::app::TimelineCommand;
use crate::graph::grouped_digits;
use crate::profile::Amount;

const HEIGHT: f32 = 26.0;

pub fn plot_ui(ui: &mut Ui, context: &mut PanelContext) {
    let project = context.project;
    let theme = context.theme;
    let timeline = &project.timeline;
    let current = project.get_current_snapshot();
    // The plot shows the heat's metric, where a whole snapshot has one.
    let metric = context.displayed.heat.as_ref().filter(|metric| Metric::BUILTIN.contains(metric));
    let unit = metric.map_or("Ops", Metric::heading);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, format!("{unit} over the passes")));

    let steps: Vec<usize> = (0..timeline.steps().len())
        .filter(|&index| index == current || project.cursor.includes(timeline, index))
        .collect();
    let get_x = |position: usize| rect.left() + rect.width() * position as f32 / steps.len() as f32;
    let get_amount = |index: usize| match metric {
        Some(metric) => metric.of(project.prefetcher.costs.get(index)?).filter(|amount| !amount.is_unknown()),
        None => Some(Amount::exactly(project.prefetcher.summaries.get(index)?.ops as f64)),
    };
    let max_value = steps
        .iter()
        .filter_map(|&index| get_amount(index))
        .fold(f64::MIN_POSITIVE, |max, amount| max.max(amount.value));
    let painter = ui.painter_at(rect.expand(2.0));
    painter.hline(rect.x_range(), rect.bottom(), ui.visuals().widgets.noninteractive.bg_stroke);
    let mut position = 0;
    let mut previous_y: Option<f32> = None;
    for run in steps.chunk_by(|&left, &right| get_amount(left) == get_amount(right)) {
        // An unknown amount is a gap in the line, and a bound is faint.
        if let Some(amount) = get_amount(run[0]) {
            let y = rect.bottom() - (HEIGHT - 2.0) * (amount.value / max_value) as f32;
            let start_y = previous_y.replace(y).unwrap_or(y);
            let stroke = (1.0, color(if amount.exact().is_some() { theme.upstream } else { theme.wire }));
            painter.vline(get_x(position), Rangef::new(y.min(start_y), y.max(start_y)), stroke);
            painter.hline(get_x(position)..=get_x(position + run.len()), y, stroke);
        } else {
            previous_y = None;
        }
        position += run.len();
    }
    if metric.is_some() {
        let text = format!("{unit} {}", get_amount(current).unwrap_or(Amount::UNKNOWN));
        painter.text(
            rect.right_center(),
            Align2::RIGHT_CENTER,
            text,
            TextStyle::Small.resolve(ui.style()),
            color(theme.faint),
        );
    }

    let baseline = project.cursor.baseline.as_ref().filter(|baseline| baseline.other_run.is_none());
    for (position, &index) in steps.iter().enumerate() {
        let marker_color = if index == current {
            theme.text
        } else if timeline.steps()[index].header.failed {
            theme.removed
        } else if baseline.is_some_and(|baseline| baseline.snapshot == index) {
            theme.changed
        } else {
            continue;
        };
        painter.vline(
            f32::midpoint(get_x(position), get_x(position + 1)),
            rect.y_range(),
            (2.0, color(marker_color)),
        );
    }

    let find_step = |x: f32| {
        steps[(((x - rect.left()) / rect.width() * steps.len() as f32) as usize).min(steps.len() - 1)]
    };
    if let Some(index) = response.hover_pos().map(|pointer| find_step(pointer.x)) {
        let amount = match (get_amount(index), metric) {
            (None, _) => String::new(),
            (Some(amount), Some(_)) => format!(": {amount} {unit}"),
            (Some(amount), None) => format!(": {} ops", grouped_digits(amount.value as u64)),
        };
        response
            .clone()
            .on_hover_text_at_pointer(format!("{index} {}{amount}", timeline.get_cause_step(index).pass()));
    }
    if let Some(index) =
        response.interact_pointer_pos().map(|pointer| find_step(pointer.x)).filter(|&index| index != current)
    {
        context.send(TimelineCommand::GoTo(index));
    }
}
