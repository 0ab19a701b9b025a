//! Frames as an animation, over a band that names the pass and shows how far the series has come.

use std::io::Write;
use std::sync::Arc;

use crate::geometry::{Point, Rect, Size};
use crate::matching::Counts;
use crate::render::{Gpu, Offscreen};
use crate::scene::{ADVANCE, Color, DisplayList, FrameParams, Label, LabelSource, Shape, ViewTransform};
use crate::task::Executor;

/// The height of the band, and the size of its text, in points.
const BAND: i32 = 44;
const FONT_SIZE: f32 = 16.0;

/// What the band says.
pub struct Caption {
    /// The pass.
    pub title: String,
    /// What it did.
    pub counts: Counts,
    /// How much of the series lies behind, from 0 to 1.
    pub fraction: f32,
}

/// An animation that is being written.
pub struct GifWriter<W: Write> {
    encoder: gif::Encoder<W>,
    target: Offscreen,
    /// The pixels of the frames so far. Each frame holds only those that differ.
    shown: Vec<[u8; 4]>,
}

impl<W: Write> GifWriter<W> {
    /// Starts an animation of `size` pixels that repeats for ever.
    pub fn new(gpu: &Gpu, executor: Arc<dyn Executor>, size: Size, out: W) -> anyhow::Result<Self> {
        let target = Offscreen::new(gpu, size, executor);
        anyhow::ensure!(
            target.size() == size && size.width.max(size.height) <= 4096 && size.height > 2 * BAND,
            "an animation is more than {} pixels high, and at most 4096 high or wide",
            2 * BAND
        );
        let mut encoder = gif::Encoder::new(out, size.width as u16, size.height as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, target, shown: vec![[0; 4]; (size.width * size.height) as usize] })
    }

    /// The size of the part above the band, which frames must be for.
    pub fn viewport_size(&self) -> Size {
        Size::new(self.target.size().width, self.target.size().height - BAND)
    }

    /// Adds a frame that stays for some hundredths of a second.
    pub fn add_frame(
        &mut self,
        frame: &FrameParams,
        labels: &dyn LabelSource,
        caption: &Caption,
        delay: u16,
    ) -> anyhow::Result<()> {
        let (size, mut list) = (self.target.size(), frame.build_display_list(labels));
        add_band(&mut list, frame, caption);
        let transform = ViewTransform { area: Rect::new(Point::default(), size), ..frame.transform };
        self.target.draw(&FrameParams { transform, ..*frame }, &list)?;

        let (mut pixels, mut shown) = (Vec::new(), self.shown.iter_mut());
        self.target.read_rows(|row| {
            for (&new, old) in row.as_chunks::<4>().0.iter().zip(&mut shown) {
                pixels.push((std::mem::replace(old, new) != new).then_some([new[0], new[1], new[2]]));
            }
        })?;
        let (palette, indices) = indexed(&pixels);
        let gif_frame = gif::Frame::from_palette_pixels(
            size.width as u16,
            size.height as u16,
            indices,
            palette,
            Some(CLEAR),
        );
        Ok(self.encoder.write_frame(&gif::Frame {
            delay,
            dispose: gif::DisposalMethod::Keep,
            ..gif_frame
        })?)
    }

    /// Ends the file.
    pub fn finish(self) -> anyhow::Result<()> {
        Ok(self.encoder.into_inner().map(drop)?)
    }
}

/// The index of a pixel that shows the frame before.
const CLEAR: u8 = 255;

/// A palette and an index for each pixel. The commonest colours are kept exactly: a general quantiser shifts the
/// flat fills a little in each frame, and they flicker.
fn indexed(pixels: &[Option<[u8; 3]>]) -> (Vec<u8>, Vec<u8>) {
    let mut counts = rustc_hash::FxHashMap::<[u8; 3], usize>::default();
    pixels.iter().flatten().for_each(|&color| *counts.entry(color).or_default() += 1);
    let distance =
        |a: [u8; 3], b: [u8; 3]| (0..3).map(|at| usize::from(a[at].abs_diff(b[at])).pow(2)).sum::<usize>();
    // Each colour with its count, and its nearest in the palette so far. The one that is served worst comes next.
    let mut colors: Vec<_> = counts.into_iter().map(|(color, count)| (color, count, (1 << 20, 0))).collect();
    let mut palette = vec![[0; 3]; 256];
    for index in 0..CLEAR {
        let worst = colors.iter().max_by_key(|&&(color, count, (error, _))| (count * error, color));
        let Some(&(chosen, ..)) = worst else { break };
        palette[usize::from(index)] = chosen;
        colors.iter_mut().for_each(|(color, _, near)| *near = (distance(*color, chosen), index).min(*near));
    }
    let index_of: rustc_hash::FxHashMap<_, _> =
        colors.iter().map(|&(color, _, near)| (color, near.1)).collect();
    (
        palette.into_flattened(),
        pixels.iter().map(|pixel| pixel.map_or(CLEAR, |color| index_of[&color])).collect(),
    )
}

fn add_band(list: &mut DisplayList, frame: &FrameParams, caption: &Caption) {
    let (theme, top, width) = (frame.theme, frame.viewport.bottom() as f32, frame.viewport.width as f32);
    // Labels are drawn over all shapes.
    list.labels.retain(|label| label.at[1] + label.size / 2.0 < top);
    let strip = |right: f32, height: f32, fill: Color| Shape {
        sides: [0.0, top, right, top + height],
        radius: 0.0,
        border: 0.0,
        dash: 0.0,
        fill,
        stroke: fill,
    };
    list.shapes.extend([
        strip(width, BAND as f32, theme.card),
        strip(width, 3.0, theme.card.mix(theme.wire, 0.4)),
        strip(width * caption.fraction, 3.0, theme.upstream),
    ]);

    let (advance, middle) = (FONT_SIZE * ADVANCE as f32, top + (BAND + 3) as f32 / 2.0);
    let mut add = |text: String, x: f32, color| {
        list.labels.push(Label { text, at: [x.round(), middle], size: FONT_SIZE, color });
    };
    let (Counts { added, removed, changed }, mut right) = (caption.counts, width - FONT_SIZE);
    let counts = [('~', changed, theme.changed), ('−', removed, theme.removed), ('+', added, theme.added)];
    for (sign, count, color) in counts.into_iter().filter(|&(_, count, _)| count > 0) {
        let text = format!(" {sign}{count}");
        right -= text.chars().count() as f32 * advance;
        add(text, right, color);
    }
    add(
        crate::ir::clip(&caption.title, ((right - FONT_SIZE) / advance) as usize).into_owned(),
        FONT_SIZE,
        theme.text,
    );
}
