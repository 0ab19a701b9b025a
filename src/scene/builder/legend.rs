//! The legend of a heat map.

use super::{Anchor, Builder};
use crate::ir::clip;
use crate::profile::Amount;
use crate::scene::color::Color;
use crate::scene::display_list::{DisplayList, Shape};
use crate::scene::font::ADVANCE;
use crate::scene::heat_map::HeatMap;

// These lengths are in points.
const WIDTH: f64 = 260.0;
const HEIGHT: f64 = 66.0;
const FONT_SIZE: f64 = 12.0;
/// The distance from the corner of the viewport.
const MARGIN: f64 = 12.0;
const PADDING: f64 = 10.0;
const GRADIENT_WIDTH: f64 = WIDTH - 2.0 * PADDING;

const GRADIENT_STEP_COUNT: usize = 40;

impl Builder<'_> {
    pub(super) fn add_legend(&mut self, heat_map: &HeatMap) {
        let theme = self.frame.theme;
        let border_color = theme.background.mix(theme.text, 0.22);
        self.add_legend_shape([0.0, 0.0, WIDTH, HEIGHT], 6.0, theme.card, border_color);
        let gradient_x = |fraction: f64| PADDING + GRADIENT_WIDTH * fraction;
        for step in 0..GRADIENT_STEP_COUNT {
            let start = step as f64 / GRADIENT_STEP_COUNT as f64;
            let end = (step + 1) as f64 / GRADIENT_STEP_COUNT as f64;
            let color = theme.heat_color(f64::midpoint(start, end) as f32);
            self.add_legend_shape([gradient_x(start), 28.0, gradient_x(end) + 1.0, 41.0], 0.0, color, color);
        }

        let size = (FONT_SIZE * self.frame.transform.pixels_per_point()).round();
        let mut add_label = |text: &str, fraction: f64, y: f64, color: Color| {
            let position = self.map_legend_point(gradient_x(fraction), y);
            self.add_label(text, Anchor { position, alignment: fraction }, size, color);
        };
        let title = clip(&heat_map.title, (GRADIENT_WIDTH / (FONT_SIZE * ADVANCE)) as usize - 4);
        add_label(&title, 0.0, 15.0, theme.text);
        if heat_map.scale.is_logarithmic {
            add_label("log", 1.0, 15.0, theme.faint);
        }
        for fraction in [0.0, 0.5, 1.0] {
            let value = Amount {
                may_be_less: fraction == 0.0 && heat_map.scale.is_cut,
                ..Amount::exactly(heat_map.scale.value_at(fraction))
            };
            add_label(&value.to_string(), fraction, 54.0, theme.faint);
        }
    }

    /// The pixel that lies `x` and `y` points from the top left corner of the legend.
    fn map_legend_point(&self, x: f64, y: f64) -> [f64; 2] {
        let pixels_per_point = self.frame.transform.pixels_per_point();
        let left = f64::from(self.frame.viewport.x) + MARGIN * pixels_per_point;
        let top = f64::from(self.frame.viewport.bottom()) - (MARGIN + HEIGHT) * pixels_per_point;
        [(left + x * pixels_per_point).round(), (top + y * pixels_per_point).round()]
    }

    /// `sides` and `radius` are in points.
    fn add_legend_shape(&mut self, sides: [f64; 4], radius: f64, fill: Color, stroke: Color) {
        let transform = self.frame.transform;
        let [left, top] = self.map_legend_point(sides[0], sides[1]);
        let [right, bottom] = self.map_legend_point(sides[2], sides[3]);
        let radius = radius * transform.pixels_per_point() / transform.scale;
        let shape = self.create_shape([left, top, right, bottom], radius, fill, stroke);
        self.list.shapes.push(Shape { border: transform.pixels_per_point().round() as f32, ..shape });
    }
}

/// Appends `legend` to `list`. Labels are drawn over all shapes, so those that it should cover are removed.
pub fn overlay_legend(list: &mut DisplayList, mut legend: DisplayList) {
    let Some(background) = legend.shapes.first() else { return };
    let [left, top, right, bottom] = background.sides;
    list.labels.retain(|label| {
        let [x, y] = label.at;
        let width = label.text.chars().count() as f32 * label.size * ADVANCE as f32;
        x > right || x + width < left || y + label.size / 2.0 < top || y - label.size / 2.0 > bottom
    });
    list.shapes.append(&mut legend.shapes);
    list.labels.append(&mut legend.labels);
}
