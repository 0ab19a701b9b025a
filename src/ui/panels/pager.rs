//! Lines of code that scroll by line and column in `f64`, and look only at the characters in view. egui's own
//! scrolling is in `f32` points, which cannot address a million lines or a line of 100 MB.

use std::ops::Range;

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, FontId, Rect, Response, Sense, TextStyle, Ui, WidgetInfo, pos2, vec2};

use crate::scene::{Color, Theme};
use crate::ui::style::color;

const LINE_HEIGHT: f32 = 17.0;
const BAR_WIDTH: f32 = 10.0;

#[derive(Default)]
pub struct Pager {
    /// The first row and the first column in view.
    scroll: [f64; 2],
    /// A row and a column to bring into view.
    pub scroll_target: Option<[f64; 2]>,
}

/// What there is to page through.
pub struct Extent<W> {
    pub row_count: usize,
    /// The width of the gutter, in characters.
    pub gutter_width: usize,
    /// The length of a row.
    pub measure_row: W,
}

/// A part of a row's text, and how it is drawn.
pub struct StyledToken {
    pub range: Range<usize>,
    pub color: Color,
    pub is_highlighted: bool,
}

/// One row that is in view.
pub struct Line<'a> {
    pub ui: &'a Ui,
    pub theme: &'a Theme,
    pub row: usize,
    /// All of it, with the gutter.
    pub rect: Rect,
    pub font: FontId,
    pub advance: f32,
    gutter_width: usize,
    columns: Range<usize>,
}

impl Pager {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        name: &str,
        theme: &Theme,
        Extent { row_count, gutter_width, measure_row }: Extent<impl Fn(usize) -> usize>,
        mut line_ui: impl FnMut(Line<'_>),
    ) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Document, true, name));
        let font = TextStyle::Monospace.resolve(ui.style());
        let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
        let margin = gutter_width as f32 * advance;
        let visible_count =
            [(rect.height() - BAR_WIDTH) / LINE_HEIGHT, (rect.width() - margin - BAR_WIDTH) / advance]
                .map(|it| f64::from(it.max(1.0)));
        for (axis, at) in self.scroll_target.take().into_iter().flatten().enumerate() {
            if !(self.scroll[axis]..self.scroll[axis] + visible_count[axis] - 2.0).contains(&at) {
                self.scroll[axis] = at - visible_count[axis] / 3.0;
            }
        }
        if response.contains_pointer() {
            let delta = ui.input(|input| input.smooth_scroll_delta());
            self.scroll = [
                self.scroll[0] - f64::from(delta.y / LINE_HEIGHT),
                self.scroll[1] - f64::from(delta.x / advance),
            ];
        }
        self.scroll[0] = self.scroll[0].min(row_count as f64 - visible_count[0]).max(0.0);
        let shown = (self.scroll[0] as usize..row_count).take(visible_count[0] as usize + 2);
        let widest = shown.clone().map(measure_row).max().unwrap_or(0) as f64;
        self.scroll[1] = self.scroll[1].min(widest - visible_count[1]).max(0.0);

        let columns = self.scroll[1] as usize..(self.scroll[1] + visible_count[1]) as usize + 1;
        let mut text = ui.new_child(egui::UiBuilder::new().max_rect(rect));
        text.shrink_clip_rect(Rect::from_min_max(rect.min, rect.max - vec2(BAR_WIDTH, BAR_WIDTH)));
        for (at, row) in shown.enumerate() {
            let top = rect.top() + (at as f32 - self.scroll[0].fract() as f32) * LINE_HEIGHT;
            let rect = Rect::from_min_size(pos2(rect.left(), top), vec2(rect.width(), LINE_HEIGHT));
            line_ui(Line {
                ui: &text,
                theme,
                row,
                rect,
                font: font.clone(),
                advance,
                gutter_width,
                columns: columns.clone(),
            });
        }
        let bars = [
            rect.with_min_x(rect.right() - BAR_WIDTH),
            rect.with_min_y(rect.bottom() - BAR_WIDTH).with_min_x(rect.left() + margin),
        ];
        for (axis, total) in [row_count as f64, widest].into_iter().enumerate() {
            let response =
                scroll_bar_ui(ui, bars[axis], 1 - axis, &mut self.scroll[axis], visible_count[axis], total);
            let label = || format!("Scroll the {}{}", name.to_lowercase(), ["", " sideways"][axis]);
            response
                .iter()
                .for_each(|it| it.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, label())));
        }
    }
}

impl Line<'_> {
    /// Shades the row, as part of the selection.
    pub fn draw_selection(&self) {
        self.ui.painter().rect_filled(
            self.rect,
            0.0,
            color(self.theme.background.mix(self.theme.upstream, 0.16)),
        );
    }

    /// Some columns of the gutter.
    pub fn get_cell(&self, columns: Range<usize>) -> Rect {
        let [left, right] =
            [columns.start, columns.end].map(|column| self.rect.left() + column as f32 * self.advance);
        self.rect.with_min_x(left).with_max_x(right)
    }

    /// Draws text at the right of some columns of the gutter.
    pub fn draw_gutter_text(&self, columns: Range<usize>, text: impl ToString, text_color: Color) {
        let end = self.get_cell(columns).right_center() - vec2(self.advance / 2.0, 0.0);
        self.ui.painter().text(end, Align2::RIGHT_CENTER, text, self.font.clone(), color(text_color));
    }

    /// The bytes of `text` that are in view.
    pub fn get_visible_range(&self, text: &str) -> Range<usize> {
        text.floor_char_boundary(self.columns.start)..text.floor_char_boundary(self.columns.end)
    }

    /// The row as a widget called `number: text`, and the byte of `text` that the pointer is on.
    pub fn interact(&self, number: impl std::fmt::Display, text: &str) -> (Response, Option<usize>) {
        let (area, shown) =
            (self.rect.with_min_x(self.get_cell(0..self.gutter_width).right()), self.get_visible_range(text));
        let response = self.ui.interact(area, self.ui.scope_id().with(self.row), Sense::CLICK);
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Code, true, format!("{number}: {}", text[shown.clone()].trim()))
        });
        let hovered_offset = response
            .hover_pos()
            .map(|pointer| shown.start + ((pointer.x - area.left()) / self.advance) as usize);
        (response, hovered_offset)
    }

    /// Draws the visible part of `text`, and then `suffix`.
    pub fn draw_text(&self, text: &str, tokens: impl IntoIterator<Item = StyledToken>, suffix: &str) {
        let Range { start: mut offset, end } = self.get_visible_range(text);
        let mut job = LayoutJob::default();
        let mut append_text = |text: &str, text_color: Color, is_highlighted: bool| {
            let mut format = TextFormat::simple(self.font.clone(), color(text_color));
            if is_highlighted && !text.is_empty() {
                format.background = color(self.theme.hover_color());
            }
            job.append(&text.replace(char::is_control, " "), 0.0, format);
        };
        for token in tokens {
            let visible = token.range.start.clamp(offset, end)..token.range.end.clamp(offset, end);
            append_text(&text[offset..visible.start], self.theme.faint, false);
            append_text(&text[visible.clone()], token.color, token.is_highlighted);
            offset = visible.end;
        }
        append_text(&text[offset..end], self.theme.faint, false);
        append_text(suffix, self.theme.faint, false);
        let (painter, start) =
            (self.ui.painter(), self.get_cell(0..self.gutter_width).right_top() + vec2(0.0, 1.0));
        painter.galley(start, painter.layout_job(job), color(self.theme.text));
    }
}

fn scroll_bar_ui(
    ui: &Ui,
    rect: Rect,
    axis: usize,
    offset: &mut f64,
    visible_count: f64,
    total: f64,
) -> Option<Response> {
    if total <= visible_count {
        return None;
    }
    let length = (rect.size()[axis] * (visible_count / total) as f32).max(24.0);
    let travel = f64::from((rect.size()[axis] - length).max(1.0));
    let response = ui.interact(rect, ui.scope_id().with(("bar", axis)), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        *offset = (f64::from(pointer[axis] - rect.min[axis] - length / 2.0) / travel).clamp(0.0, 1.0)
            * (total - visible_count);
    }
    let mut thumb = rect.shrink(2.0);
    thumb.min[axis] = rect.min[axis] + (travel * *offset / (total - visible_count)) as f32;
    thumb.max[axis] = thumb.min[axis] + length;
    ui.painter().rect_filled(thumb, 3.0, ui.style().interact(&response).bg_fill);
    Some(response)
}
