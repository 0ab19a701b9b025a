//! The positions and font sizes of titles and details.

use std::borrow::Cow;

use super::{Anchor, Builder, Tag, VisibleNode, compute_tag_half_width, compute_tag_sides};
use crate::graph::Look;
use crate::ir::clip;
use crate::layout::Direction;
use crate::scene::caption::Caption;
use crate::scene::color::Color;
use crate::scene::font::{ADVANCE, DETAIL_SIZE, PADDING, ROW_HEIGHT};
use crate::scene::label_source::LabelSource;
use crate::scene::level_of_detail::{GROUP_DETAIL_ZOOM, NEAR_ZOOM};
use crate::scene::view_transform::ViewTransform;

/// The smallest font size of a title, in points.
const MIN_TITLE_SIZE: f64 = 9.0;
/// A title that would be cut to fewer characters than this is omitted.
const MIN_TITLE_LENGTH: usize = 4;
const MAX_FAR_TITLE_COUNT: usize = 400;

impl Builder<'_> {
    fn scale_title_font(&self, size: f64) -> f64 {
        self.scale_font(size).max((MIN_TITLE_SIZE * self.frame.transform.pixels_per_point()).round())
    }

    /// Adds the text in the middle of a closed node.
    pub(super) fn add_caption(&mut self, node: &VisibleNode, caption: &Caption) {
        let frame = self.frame;
        let [mut left, top, mut right, bottom] = node.sides;
        // The caption of a very wide node is centred on its visible part.
        if right - left > 600.0 * frame.transform.scale {
            left = left.max(frame.viewport.x.into());
            right = right.min(frame.viewport.right().into());
        }
        let center = [f64::midpoint(left, right), f64::midpoint(top, bottom)];
        let theme = frame.theme;
        let color = if is_subdued(node.look) { theme.faint.mix(theme.text, 0.4) } else { theme.text };
        let color = self.choose_text_color(node, color);
        let zoom = frame.transform.zoom;
        let shows_group_detail =
            node.look == Look::Closed && zoom >= GROUP_DETAIL_ZOOM && frame.heat_value(node.id).is_none();
        if zoom >= NEAR_ZOOM || shows_group_detail {
            self.add_full_caption(node, caption, center, color);
        } else {
            self.add_short_caption(node, caption, center, color);
        }
    }

    /// Adds the title, and the heat value if it fits.
    fn add_short_caption(&mut self, node: &VisibleNode, caption: &Caption, center: [f64; 2], color: Color) {
        let scene = self.frame.scene;
        let scale = self.frame.transform.scale;
        let [left, top, right, bottom] = node.sides;
        let [x, mut y] = center;
        let max_length = |size: f64| ((right - left - 4.0 * scale) / (size * ADVANCE)) as usize;
        // A loop or a region is identified by its variable or its name more than by its kind.
        let mut title = Cow::from(&*caption.title);
        if node.look == Look::Record && scene.node_style(node.id).is_expandable {
            title = format!("{title} {}", caption.detail).trim_end().to_owned().into();
        }
        // The title takes the space of the omitted lines, if the box is wide enough.
        let normal_size = self.scale_title_font(caption.title_size());
        let large_size = self.scale_title_font(caption.title_size() + 4.0);
        let is_large = !is_subdued(node.look) && max_length(large_size) >= title.chars().count();
        let size = if is_large { large_size } else { normal_size };
        // The sides are rounded, so they would give different answers for boxes of one height.
        let exact_height = f64::from(scene.rect(node.id).height) * scale;
        if let Some(value) = self.frame.heat_value(node.id)
            && exact_height >= 0.95 * (size + normal_size)
        {
            self.add_label(&value.to_string(), Anchor::center(x, y + 0.55 * size), normal_size, color);
            y -= 0.55 * normal_size;
        }
        if max_length(size) >= MIN_TITLE_LENGTH && bottom - top >= 1.25 * size {
            self.add_label(&node.look.cut(&title, max_length(size)), Anchor::center(x, y), size, color);
        }
    }

    /// Adds the title and the detail.
    fn add_full_caption(&mut self, node: &VisibleNode, caption: &Caption, center: [f64; 2], color: Color) {
        let frame = self.frame;
        let scale = frame.transform.scale;
        let [x, mut y] = center;
        if frame.scene.style.direction == Direction::Down {
            y += f64::from(caption.input_row_height() - caption.output_row_height()) / 2.0 * scale;
        }
        let top = y - f64::from(caption.height()) / 2.0 * scale;
        let title_y = top + f64::from(caption.title_height()) / 2.0 * scale;
        let title_size = self.scale_font(caption.title_size());
        self.add_label(&caption.title, Anchor::center(x, title_y), title_size, color);

        let detail_y = top + (f64::from(caption.title_height()) + f64::from(ROW_HEIGHT) / 2.0) * scale;
        let detail_size = if frame.transform.zoom >= NEAR_ZOOM { DETAIL_SIZE } else { DETAIL_SIZE + 4.0 };
        let detail_color = if is_subdued(node.look) {
            frame.theme.faint
        } else {
            frame.accent(node.id).mix(frame.theme.text, 0.45)
        };
        self.add_label(
            &caption.detail,
            Anchor::center(x, detail_y),
            self.scale_font(detail_size),
            self.choose_text_color(node, detail_color),
        );
    }

    /// Adds the title of an open group. It stays legible, and stays in the viewport while the top side does.
    pub(super) fn add_group_title(&mut self, node: &VisibleNode, title: &str) {
        let frame = self.frame;
        let [left, top, right, _] = node.sides;
        let size = self.scale_title_font(14.0);
        let x = (left + f64::from(PADDING) * frame.transform.scale).max(f64::from(frame.viewport.x) + size);
        let y = top + (16.0 * frame.transform.scale).max(0.7 * size);
        let max_length = ((right - x) / (size * ADVANCE)) as usize;
        if max_length < MIN_TITLE_LENGTH {
            return;
        }
        let mut suffix = frame.heat_value(node.id).map_or(String::new(), |value| format!("  {value}"));
        if max_length < suffix.len() + MIN_TITLE_LENGTH {
            suffix.clear();
        }
        let text = format!("{}{suffix}", clip(title, max_length - suffix.chars().count()));
        let color = frame.accent(node.id).mix(frame.theme.text, 0.5).faded(node.opacity);
        self.add_label(&text, Anchor::left(x, y), size, color);
    }

    /// Adds a tag for each group that is large enough on the screen, unless it overlaps that of a wider group.
    pub(super) fn add_far_titles(&mut self, source: &dyn LabelSource) {
        let frame = self.frame;
        let size = (11.0 * frame.transform.pixels_per_point()).round();
        let area = ViewTransform { area: frame.viewport, ..frame.transform }.visible_area(0);
        let min_width = (4.0 * size / frame.transform.scale) as i32;
        let mut occupied: Vec<[f64; 4]> = Vec::new();
        for node in frame.scene.wide_groups_in(area, min_width) {
            if occupied.len() == MAX_FAR_TITLE_COUNT {
                break;
            }
            let [left, top, right, bottom] = frame.transform.map_rect(frame.scene.rect(node));
            if bottom - top < size {
                continue;
            }
            let title = source.get_title(node, frame.scene.style.labels);
            let title = clip(&title, ((right - left) / (size * ADVANCE)) as usize);
            let center = if frame.scene.is_open(node) {
                [left + compute_tag_half_width(&title, size), top.max(frame.viewport.y.into()) + 0.7 * size]
            } else {
                [f64::midpoint(left, right), f64::midpoint(top, bottom)]
            };
            let sides = compute_tag_sides(&title, center, size);
            if occupied.iter().any(|&other| overlaps(sides, other)) {
                continue;
            }
            occupied.push(sides);
            let heat_color = frame.heat_color(node);
            self.tags.push(Tag {
                text: title.into_owned(),
                center,
                text_color: heat_color.map_or(frame.theme.text, Color::contrasting),
                background: heat_color.unwrap_or(frame.theme.fill_color(Look::Closed, frame.accent(node))),
            });
        }
    }
}

/// Whether the text of a node has less contrast than that of an op.
fn is_subdued(look: Look) -> bool {
    matches!(look, Look::Aux | Look::Value | Look::Ghost)
}

fn overlaps(a: [f64; 4], b: [f64; 4]) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}
