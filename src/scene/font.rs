//! Text metrics. The font is monospaced, so they need no shaping and are the same on every machine.

/// The width of a character, as a fraction of the font size.
pub const ADVANCE: f64 = 0.6021;

/// The font size of details and result types.
pub const DETAIL_SIZE: f64 = 11.0;
/// The font size of operand names.
pub const OPERAND_SIZE: f64 = 10.0;
/// The font size of the count on a merged edge, at middle zoom.
pub const COUNT_SIZE: f64 = 14.0;
/// The height of a row of details or ports.
pub const ROW_HEIGHT: i32 = 15;
/// The horizontal padding between text and its node's border.
pub const PADDING: i32 = 10;

/// The width of `text` at `font_size`, rounded up.
pub fn measure_width(text: &str, font_size: f64) -> i32 {
    (text.chars().count() as f64 * font_size * ADVANCE).ceil() as i32
}
