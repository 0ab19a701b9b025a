//! A presentation: the graph alone on a whole screen, with a caption and a spotlight.

use egui::{Color32, Frame, Label, Margin, Mesh, Panel, Pos2, RichText, Ui, vec2};

use super::context::PanelContext;
use super::search_box::SearchBox;
use super::style::color;
use crate::app::AppState;
use crate::ir::{clip, printable};
use crate::scene::Theme;

/// A screen is this many points high, whatever its pixels and its scale factor, so a talk looks the same on all.
const SCREEN_HEIGHT: f32 = 720.0;
/// The halo around the pointer disappears after the pointer has been still for this long.
const HALO_SECONDS: f32 = 2.5;
const HALO_RADIUS: f32 = 20.0;
const SPOTLIGHT_RADIUS: f32 = 130.0;

/// What is drawn in place of the panels during a presentation.
#[derive(Default)]
pub struct PresentationOverlay {
    was_presenting: bool,
}

impl PresentationOverlay {
    /// Scales the interface to the screen during a presentation, and back after it.
    pub fn update_zoom(&mut self, ui: &Ui, is_presenting: bool) {
        let ctx = ui.ctx();
        if is_presenting {
            let pixel_height = (ctx.content_rect().height() * ui.pixels_per_point()).round();
            // Quarter steps keep glyphs and lines on whole pixels.
            let pixels_per_point = (4.0 * pixel_height / SCREEN_HEIGHT).round().max(4.0) / 4.0;
            let zoom = pixels_per_point / ctx.native_pixels_per_point().unwrap_or(1.0);
            if (zoom - ctx.zoom_factor()).abs() > 0.01 {
                ctx.set_zoom_factor(zoom);
            }
        } else if self.was_presenting {
            ctx.set_zoom_factor(1.0);
        }
        self.was_presenting = is_presenting;
    }

    pub fn caption_ui(ui: &mut Ui, state: &AppState, theme: &Theme) {
        let caption = state.project.as_ref().map(|project| project.get_caption()).unwrap_or_default();
        let frame = Frame::NONE.inner_margin(Margin::symmetric(24, 6));
        Panel::bottom("caption").frame(frame).exact_size(76.0).resizable(false).show(ui, |ui| {
            let rect = ui.max_rect();
            let font_size = if caption.text.chars().count() > 80 { 21.0 } else { 30.0 };
            let text =
                RichText::new(printable(&clip(&caption.text, 240))).size(font_size).color(color(theme.text));
            ui.place(rect.shrink2(vec2(100.0, 0.0)), Label::new(text).wrap());
            let position = RichText::new(caption.position).size(16.0).color(color(theme.faint));
            ui.place(rect.with_min_x(rect.right() - 100.0), Label::new(position).extend());
        });
    }

    /// What lies over the graph: the search box while it is in use, and the light around the pointer.
    pub fn ui(ui: &mut Ui, area: egui::Rect, search_box: &mut SearchBox, context: &mut PanelContext) {
        let theme = context.theme;
        let still_seconds = ui.input(|input| input.pointer.time_since_last_movement());
        if let Some(pointer) =
            ui.input(|input| input.pointer.latest_pos()).filter(|&pointer| area.contains(pointer))
        {
            let painter = ui.painter_at(area);
            if context.state.presentation_mode.as_ref().is_some_and(|mode| mode.has_spotlight) {
                painter.add(create_spotlight_mesh(
                    pointer,
                    area.size().length(),
                    color(theme.background.faded(0.72)),
                ));
            } else if still_seconds < HALO_SECONDS {
                painter.circle(pointer, HALO_RADIUS, color(theme.hit.faded(0.22)), (2.5, color(theme.hit)));
                ui.ctx().request_repaint_after_secs(HALO_SECONDS - still_seconds);
            }
        }
        if search_box.has_focus(ui) || !context.project.view.search.text.is_empty() {
            let corner = egui::Rect::from_min_size(area.right_top() + vec2(-532.0, 12.0), vec2(520.0, 28.0));
            let builder = egui::UiBuilder::new()
                .max_rect(corner)
                .layout(egui::Layout::right_to_left(egui::Align::Center));
            search_box.ui(&mut ui.new_child(builder), context.project, context.commands);
        }
    }
}

/// A disc of `dim_color` out to `outer_radius`, with a soft round hole at `center`.
fn create_spotlight_mesh(center: Pos2, outer_radius: f32, dim_color: Color32) -> Mesh {
    const SEGMENT_COUNT: u32 = 64;
    let rings = [
        (SPOTLIGHT_RADIUS, Color32::TRANSPARENT),
        (SPOTLIGHT_RADIUS + 24.0, dim_color),
        (1.1 * outer_radius, dim_color),
    ];
    let mut mesh = Mesh::default();
    for segment in 0..=SEGMENT_COUNT {
        let direction = egui::Vec2::angled(std::f32::consts::TAU * segment as f32 / SEGMENT_COUNT as f32);
        for (radius, color) in rings {
            mesh.colored_vertex(center + radius * direction, color);
        }
    }
    for inner in (0..SEGMENT_COUNT).flat_map(|segment| [3 * segment, 3 * segment + 1]) {
        mesh.add_triangle(inner, inner + 1, inner + 3);
        mesh.add_triangle(inner + 1, inner + 3, inner + 4);
    }
    mesh
}
