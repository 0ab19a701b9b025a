//! Numbers, colours, lines and text as the web's formats spell them.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use crate::geometry::Point;
use crate::ir::printable;
use crate::scene::{ADVANCE, Color, Label, Shape, Stroke};

/// A length to a tenth. A large drawing has millions, and the standard printer of floats would take most of its time.
#[derive(Clone, Copy)]
pub struct Number(pub f32);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tenths = (f64::from(self.0).abs() * 10.0 + 0.5) as u64;
        let (mut digits, mut start, mut whole) = ([0; 24], 22, tenths / 10);
        digits[22..].copy_from_slice(&[b'.', b'0' + (tenths % 10) as u8]);
        while whole > 0 || start == 22 {
            start -= 1;
            (digits[start], whole) = (b'0' + (whole % 10) as u8, whole / 10);
        }
        digits[start - 1] = b'-';
        let shown = start - usize::from(self.0 < 0.0)..if tenths.is_multiple_of(10) { 22 } else { 24 };
        f.write_str(str::from_utf8(&digits[shown]).map_err(|_| fmt::Error)?)
    }
}

/// `#rrggbb`, with two more digits unless it is opaque.
pub struct Hex(pub Color);

impl Display for Hex {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (rgba, mut text) = (u32::from_be_bytes(self.0.0), [b'#'; 9]);
        (1..9).for_each(|at| text[at] = b"0123456789abcdef"[(rgba >> (32 - 4 * at)) as usize & 15]);
        f.write_str(str::from_utf8(&text[..if rgba & 255 == 255 { 7 } else { 9 }]).map_err(|_| fmt::Error)?)
    }
}

/// SVG's path data for a stroke with its corner and its arrowhead, from the stroke's `from`.
pub struct Outline<'a>(pub &'a Stroke);

impl Display for Outline<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (stroke, direction) = (self.0, self.0.direction());
        let arc_start = Point::new(stroke.arc_start[0].into(), stroke.arc_start[1].into());
        let radius = arc_start.x.abs() + arc_start.y.abs();
        if radius > 0 {
            let Point { x, y } = Point::new(direction.x * radius, direction.y * radius) - arc_start;
            write!(f, "m{} {}q{} {} {x} {y}", arc_start.x, arc_start.y, -arc_start.x, -arc_start.y)?;
        }
        let length =
            (stroke.bounds().width + stroke.bounds().height - radius - i32::from(stroke.trim)).max(0);
        write!(f, "{}{}", if direction.x == 0 { 'v' } else { 'h' }, length * (direction.x + direction.y))?;
        let Some([tip, left, right]) = stroke.arrowhead() else { return Ok(()) };
        for (command, from, to) in [('m', [0.0; 2], left), ('l', left, tip), ('l', tip, right)] {
            write!(f, "{command}{} {}", Number(to[0] - from[0]), Number(to[1] - from[1]))?;
        }
        Ok(())
    }
}

/// The line along the middle of a shape's border, as `x`, `y`, width, height and the radius of its corners.
pub fn midline(shape: &Shape) -> [Number; 5] {
    let ([left, top, right, bottom], half) = (shape.sides, shape.border / 2.0);
    let (width, height) = ((right - left - shape.border).max(0.0), (bottom - top - shape.border).max(0.0));
    [left + half, top + half, width, height, (shape.radius - half).clamp(0.0, width.min(height) / 2.0)]
        .map(Number)
}

/// The lengths of a dash and of a gap.
pub fn dashes(period: f32) -> [Number; 2] {
    [0.6 * period, 0.4 * period].map(Number)
}

/// The middle of a label's baseline. A label that hangs there is in place also in a narrower font.
pub fn anchor(label: &Label) -> [Number; 2] {
    let width = label.text.chars().count() as f32 * label.size * ADVANCE as f32;
    [label.at[0] + width / 2.0, ((label.at[1] - label.size / 2.0).round() + 0.846 * label.size).round()]
        .map(Number)
}

/// Whether a shape is the plate under a tag's text, which no box may cover.
pub fn is_plate(shape: &Shape) -> bool {
    shape.fill == shape.stroke
}

/// Text with its control characters spelt out, and without the two others that XML forbids.
pub fn legal(text: &str) -> Cow<'_, str> {
    const FORBIDDEN: [char; 2] = ['\u{fffe}', '\u{ffff}'];
    // Each of them is, or starts with, one of these bytes.
    if !text.bytes().fold(false, |any, byte| any | matches!(byte, ..0x20 | 0x7f | 0xc2 | 0xef)) {
        return text.into();
    }
    printable(text).replace(FORBIDDEN, "\u{fffd}").into()
}
