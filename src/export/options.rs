//! What an export holds.

use crate::geometry::Size;
use crate::graph::EdgeKind;

/// The longest side of a picture, in pixels.
const MAX_SIDE: i32 = 100_000;

/// How much of a view is exported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Part {
    /// All of it
    #[default]
    Whole,
    /// What the camera sees
    Visible,
    /// What is selected
    Selection,
}

/// The choices that do not depend on the view.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// How much of the view.
    pub part: Part,
    /// The pixels of a PNG or a GIF. By default a PNG is as large as the viewport, or as it takes to read the part.
    pub size: Option<Size>,
    /// The most passes that a page or an animation has besides the one shown.
    pub max_steps: Option<usize>,
    /// The kinds of edge that DOT leaves out.
    pub omitted_edges: Vec<EdgeKind>,
}

/// Parses a size such as `1920x1080`.
pub fn parse_picture_size(text: &str) -> Result<Size, String> {
    let parse_side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(Size::new(parse_side(width)?, parse_side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1920x1080, with each side at most {MAX_SIDE}"))
}
