//! The shapes and labels of one frame, in pixels.

use std::borrow::Cow;

use super::color::Color;

/// A rounded rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Left, top, right and bottom. Sides far outside the view are clamped to just outside it.
    pub sides: [f32; 4],
    /// The radius of its corners.
    pub radius: f32,
    /// The thickness of its border, which lies inside.
    pub border: f32,
    /// The period of the dashes in its border, or 0 for a solid one.
    pub dash: f32,
    /// The colour of its inside.
    pub fill: Color,
    /// The colour of its border.
    pub stroke: Color,
}

impl Shape {
    /// This shape with its border thickened outward by `margin`.
    pub(super) fn grown(self, margin: f32) -> Self {
        let [left, top, right, bottom] = self.sides;
        Self {
            sides: [left - margin, top - margin, right + margin, bottom + margin],
            radius: self.radius + margin,
            border: self.border + margin,
            ..self
        }
    }
}

/// One line of monospaced text.
#[derive(Clone, Debug)]
pub struct Label {
    /// The text.
    pub text: String,
    /// Its left end, and the middle of its height.
    pub at: [f32; 2],
    /// The font size.
    pub size: f32,
    /// Its colour.
    pub color: Color,
}

impl Label {
    /// The text with its control characters escaped.
    pub fn printable_text(&self) -> Cow<'_, str> {
        crate::ir::printable(&self.text)
    }
}

/// What one frame draws, from back to front. Edges go between `groups` and `shapes`, and raster tiles under both.
#[derive(Default)]
pub struct DisplayList {
    /// Open groups, parents first.
    pub groups: Vec<Shape>,
    /// Closed nodes, rings and tags.
    pub shapes: Vec<Shape>,
    /// All text.
    pub labels: Vec<Label>,
}
