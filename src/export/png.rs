//! A frame as a PNG of any size. It is drawn in pieces, so the device's texture limit is no limit.

use std::io::Write;
use std::sync::Arc;

use crate::geometry::{Point, Rect, Size};
use crate::render::{Gpu, Offscreen};
use crate::scene::{Camera, FrameParams, LabelSource, ViewTransform};
use crate::task::Executor;

/// The largest piece that is drawn at once.
const PIECE: Size = Size::new(4096, 2160);
/// How far a node's tags can stick out, and so into the next piece.
const TAG_REACH: f64 = 100.0;

/// The transform that shows all of `rect` in `size` pixels. A large picture is a sharper one, not one of a tiny graph
/// in the middle.
pub fn fit_transform(rect: Rect, size: Size) -> ViewTransform {
    let sharpness = (f64::from(size.width) / 1920.0).min(f64::from(size.height) / 1080.0).max(1.0);
    let points = |pixels: i32| (f64::from(pixels) / sharpness) as i32;
    let mut camera = Camera::fitting(rect, Size::new(points(size.width), points(size.height)));
    let pixels_per_point = (camera.zoom * sharpness).clamp(1.0, sharpness);
    camera.zoom *= sharpness / pixels_per_point;
    camera.to_view_transform(Rect::new(Point::default(), size), pixels_per_point)
}

/// Writes all of `frame.transform.area`.
pub fn write(
    gpu: &Gpu,
    executor: Arc<dyn Executor>,
    frame: &FrameParams,
    labels: &dyn LabelSource,
    out: impl Write,
) -> anyhow::Result<()> {
    let whole = frame.transform.area;
    let mut encoder = png::Encoder::new(out, whole.width as u32, whole.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut file = encoder.write_header()?;
    let mut rows = file.stream_writer_with_size(1 << 16)?;

    let mut target = Offscreen::new(
        gpu,
        Size::new(whole.width.min(PIECE.width), whole.height.min(PIECE.height)),
        executor,
    );
    let (piece, reach) =
        (target.size(), (TAG_REACH * frame.transform.scale.max(frame.transform.pixels_per_point())) as i32);
    for top in (0..whole.height).step_by(piece.height as usize) {
        let mut band = vec![[0; 3]; whole.width as usize * piece.height.min(whole.height - top) as usize];
        for left in (0..whole.width).step_by(piece.width as usize) {
            let shift = [whole.x + left, whole.y + top];
            let origin = [0, 1].map(|axis| frame.transform.origin[axis] - f64::from(shift[axis]));
            let transform =
                ViewTransform { origin, area: Rect::new(Point::default(), piece), ..frame.transform };
            // Titles that follow the view must follow the whole picture, not each piece.
            let viewport = Rect::new(Point::new(-left, -top), whole.size());
            let part = FrameParams { transform, viewport, ..*frame };
            let wider = ViewTransform { area: transform.area.grown(reach), ..transform };
            target.draw(&part, &FrameParams { transform: wider, ..part }.build_display_list(labels))?;
            let mut lines = band.chunks_mut(whole.width as usize);
            target.read_rows(|row| {
                let line = lines.next().map_or(&mut [][..], |line| &mut line[left as usize..]);
                line.iter_mut().zip(row.as_chunks().0).for_each(|(rgb, &[r, g, b, _])| *rgb = [r, g, b]);
            })?;
        }
        rows.write_all(band.as_flattened())?;
    }
    rows.finish()?;
    Ok(file.finish()?)
}
