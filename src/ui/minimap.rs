//! The whole drawing in a corner, with the part that is visible.

use egui::accesskit::Role;
use egui::{ColorImage, Sense, StrokeKind, TextureHandle, Ui, WidgetInfo, pos2, vec2};

use super::context::PanelContext;
use super::memo::{AsyncMemo, ChangeDetector};
use super::style::color;
use crate::app::ViewCommand;
use crate::geometry::{Point, Rect, Size};
use crate::input::FileSystem;
use crate::scene::{Camera, FrameParams, Highlights, Scene, Theme};
use crate::workspace::view::Viewport;

/// In points.
const MAX_SIZE: Size = Size::new(200, 220);
const MIN_SIDE: i32 = 56;

#[derive(Clone, Copy, PartialEq)]
struct ImageKey {
    scene_id: u64,
    highlights_id: u64,
    theme: Theme,
}

#[derive(Default)]
pub struct Minimap {
    image: AsyncMemo<ImageKey, ColorImage>,
    texture_key: ChangeDetector<ImageKey>,
    texture: Option<TextureHandle>,
}

impl Minimap {
    pub fn ui(&mut self, ui: &mut Ui, area: egui::Rect, context: &mut PanelContext) {
        let displayed = context.displayed;
        let scene = &displayed.built.scene;
        let bounds = scene.bounds();
        let visible_area = context.project.view.camera.get_current().get_visible_area(8);
        // The heat's legend has the other corner.
        let min_width = if displayed.heat.is_some() { 520.0 } else { 340.0 };
        if visible_area.contains(bounds) || area.width() < min_width || area.height() < 320.0 {
            return;
        }
        let camera = Camera::on(bounds.center(), bounds.size().zoom_to_fit(MAX_SIZE));
        let [width, height] = [bounds.width, bounds.height]
            .map(|length| ((f64::from(length) * camera.zoom) as i32).max(MIN_SIDE) + 12);
        let viewport = Viewport { camera, size: Size::new(width, height) };

        let key = ImageKey {
            scene_id: scene.id(),
            highlights_id: displayed.highlights.id(),
            theme: *context.theme,
        };
        let image = self.image.get(context.jobs, key, || {
            let scene = scene.clone();
            let highlights = displayed.highlights.clone();
            let pixels_per_point = ui.pixels_per_point().into();
            move |_: &dyn FileSystem| rasterize(&scene, &highlights, &key.theme, viewport, pixels_per_point)
        });
        if let Some(image) = image
            && self.texture_key.update(key)
        {
            self.texture =
                Some(ui.ctx().load_texture("minimap", image.clone(), egui::TextureOptions::NEAREST));
        }

        let extent = vec2(width as f32, height as f32);
        let rect = egui::Rect::from_min_size((area.max - extent - vec2(12.0, 12.0)).round(), extent);
        let response = ui.interact(rect, egui::Id::unique("minimap"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Minimap"));
        if let Some(pointer) = response.interact_pointer_pos() {
            let offset = rect.clamp(pointer) - rect.center();
            context.send(ViewCommand::CenterOn(camera.world_at([offset.x.into(), offset.y.into()])));
        }
        let painter = ui.painter_at(rect);
        if let Some(texture) = &self.texture {
            painter.image(
                texture.id(),
                rect,
                egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                egui::Color32::WHITE,
            );
        }
        let [left, top, right, bottom] =
            viewport.to_transform().map_rect(visible_area).map(|value| value as f32);
        let frame =
            egui::Rect::from_min_max(pos2(left, top), pos2(right, bottom)).translate(rect.min.to_vec2());
        let frame = frame
            .union(egui::Rect::from_center_size(frame.center(), vec2(7.0, 7.0)))
            .intersect(rect.shrink(2.0));
        painter.rect_stroke(frame, 1.0, (1.5, color(context.theme.text)), StrokeKind::Middle);
        painter.rect_stroke(rect, 2.0, ui.visuals().window_stroke, StrokeKind::Inside);
    }
}

fn rasterize(
    scene: &Scene,
    highlights: &Highlights,
    theme: &Theme,
    viewport: Viewport,
    pixels_per_point: f64,
) -> ColorImage {
    let [width, height] = [viewport.size.width, viewport.size.height]
        .map(|points| (f64::from(points) * pixels_per_point) as usize);
    let area = Rect::new(Point::default(), Size::new(width as i32, height as i32));
    let transform = viewport.camera.to_view_transform(area, pixels_per_point);
    let pixels = FrameParams::new(scene, highlights, theme, transform).rasterize(&transform);
    let pixels = pixels.unwrap_or_else(|| vec![theme.background; width * height]);
    ColorImage::new([width, height], pixels.into_iter().map(color).collect())
}
