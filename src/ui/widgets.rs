//! Lists and fields that the panels share.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Response, ScrollArea, Sense, TextEdit, TextStyle, Ui, WidgetInfo, vec2};

use crate::ir::{clip, printable};

pub const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 12.0;

/// One line of a list.
#[derive(Default)]
pub struct Row<'a> {
    pub text: &'a str,
    /// Faint, at the right.
    pub aside: &'a str,
    pub depth: usize,
    pub is_selected: bool,
    pub is_faint: bool,
    /// For a line that has others under it, whether they are shown.
    pub is_expanded: Option<bool>,
}

/// What was done to a row.
pub struct RowResponse {
    pub row: Response,
    pub is_toggled: bool,
}

impl Row<'_> {
    pub fn ui(&self, ui: &mut Ui) -> RowResponse {
        let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        row.widget_info(|| WidgetInfo::selected(Role::ListItem, true, self.is_selected, self.text));
        let (visuals, font) = (ui.visuals(), TextStyle::Monospace.resolve(ui.style()));
        if self.is_selected || row.hovered() || row.has_focus() {
            let fill = if self.is_selected && !row.has_focus() {
                visuals.selection.bg_fill
            } else {
                visuals.widgets.inactive.weak_bg_fill
            };
            ui.painter().rect_filled(rect, 3.0, fill);
        }
        let mut left = rect.left_center() + vec2(4.0 + INDENT * self.depth.min(16) as f32, 0.0);
        let mut is_toggled = false;
        if let Some(is_expanded) = self.is_expanded {
            let handle = egui::Rect::from_center_size(left + vec2(4.0, 0.0), vec2(18.0, ROW_HEIGHT));
            let toggle = ui.interact(handle, row.id.with("fold"), Sense::click());
            toggle.widget_info(|| {
                WidgetInfo::labeled(
                    Role::Button,
                    true,
                    format!("{} {}", if is_expanded { "Fold" } else { "Unfold" }, self.text),
                )
            });
            ui.painter().text(
                left,
                Align2::LEFT_CENTER,
                if is_expanded { "▾" } else { "▸" },
                font.clone(),
                visuals.weak_text_color(),
            );
            (is_toggled, left.x) = (toggle.clicked(), left.x + INDENT);
        }
        let aside = ui.painter().text(
            rect.right_center() - vec2(8.0, 0.0),
            Align2::RIGHT_CENTER,
            printable(&clip(self.aside, 24)),
            font.clone(),
            visuals.weak_text_color(),
        );
        let ink = if self.is_faint { visuals.weak_text_color() } else { visuals.text_color() };
        let mut job = LayoutJob::simple_singleline(printable(&clip(self.text, 200)).into_owned(), font, ink);
        job.wrap = TextWrapping::truncate_at_width((aside.left() - left.x - 6.0).max(0.0));
        let galley = ui.painter().layout_job(job);
        let is_cut = galley.elided;
        ui.painter().galley(left - vec2(0.0, galley.size().y / 2.0), galley, visuals.text_color());
        RowResponse { row: if is_cut { row.on_hover_text(clip(self.text, 600)) } else { row }, is_toggled }
    }
}

/// A scrolling list that lays out only the rows in view. It scrolls to `reveal` if that is out of sight.
pub fn list(
    ui: &mut Ui,
    name: &str,
    count: usize,
    height: f32,
    reveal: Option<usize>,
    mut row_ui: impl FnMut(&mut Ui, usize),
) {
    // A scroll bar fades out after its rows have gone, and egui panics at a click on one that is shorter than
    // its handle. A single row is longer than that.
    if count == 0 {
        return;
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical()
            .id_salt(name)
            .max_height(height)
            .auto_shrink([false, true])
            .animated(false);
        area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| {
            if let Some(index) =
                reveal.filter(|index| !(rows.start + 1..rows.end.saturating_sub(2)).contains(index))
            {
                let top = ui.cursor().min + vec2(0.0, (index as f32 - rows.start as f32) * ROW_HEIGHT);
                ui.scroll_to_rect(
                    egui::Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)),
                    Some(egui::Align::Center),
                );
            }
            rows.for_each(|index| row_ui(ui, index));
        });
    });
}

/// A one-line text field whose accessible name is `name`.
pub fn field(ui: &mut Ui, name: &str, hint: &str, text: &mut String, width: f32) -> Response {
    let edit = TextEdit::singleline(text)
        .id(egui::Id::unique(name))
        .hint_text(egui::RichText::new(hint).color(ui.visuals().weak_text_color().gamma_multiply(0.55)))
        .desired_width(width);
    let response = ui.add(edit.font(TextStyle::Monospace).margin(vec2(6.0, 4.0)));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A button that shows a sign, and is named in words.
pub fn sign_button(ui: &mut Ui, sign: &str, name: &str, is_enabled: bool) -> bool {
    let response = ui.add_enabled(is_enabled, egui::Button::new(sign)).on_hover_text(name);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, is_enabled, name));
    response.clicked()
}

/// A small heading.
pub fn heading(ui: &mut Ui, text: impl Into<String>) {
    ui.add_space(8.0);
    ui.label(egui::RichText::new(text).small().weak());
}

/// Whether Enter was pressed in this frame. No other widget then sees the key.
pub fn consume_enter(ui: &Ui) -> bool {
    ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
}

/// A [`field`] that shows `text`, which belongs to the application. Returns the new text if the user has changed it.
pub fn edit_text(ui: &mut Ui, name: &str, hint: &str, text: &str, width: f32) -> Option<String> {
    let mut text = text.to_owned();
    field(ui, name, hint, &mut text, width).changed().then_some(text)
}
