//! The grid of raster tiles that a far view is made of.

use crate::geometry::{Point, Rect, Size};
use crate::scene::{Color, FrameParams, ViewTransform};

/// The side of a tile, in texels.
pub const TILE_SIDE: i32 = 256;

/// Identifies a tile among those of one [`ContentKey`](crate::scene::ContentKey).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RasterTileKey {
    /// The bits of the `f64` scale at which it is filled.
    scale_bits: u64,
    column: i32,
    row: i32,
}

impl RasterTileKey {
    /// The tiles that show the scene of `frame` in its area, row by row.
    pub fn list_visible(frame: &FrameParams) -> Vec<Self> {
        let transform = frame.transform;
        // At rest, a tile has one texel for each pixel. During a zoom, a few coarse tiles serve many frames.
        let scale =
            if frame.is_zooming { (transform.scale.log2() - 0.5).floor().exp2() } else { transform.scale };
        let side = compute_side_in_pixels(scale, &transform);
        let bounds = transform.map_rect(frame.scene.bounds());
        let compute_range = |axis: usize, start: i32, end: i32| {
            let to_index = |pixel: f64| ((pixel - transform.origin[axis]) / side).floor() as i32;
            let first = to_index(f64::from(start).max(bounds[axis] - 4.0));
            first..=to_index(f64::from(end - 1).min(bounds[axis + 2] + 4.0))
        };
        let mut keys = Vec::new();
        for row in compute_range(1, transform.area.y, transform.area.bottom()) {
            for column in compute_range(0, transform.area.x, transform.area.right()) {
                keys.push(Self { scale_bits: scale.to_bits(), column, row });
            }
        }
        keys
    }

    /// Texels for each unit of the drawing.
    pub fn scale(self) -> f64 {
        f64::from_bits(self.scale_bits)
    }

    /// The texels of this tile of `frame`; `None` if it is empty.
    pub fn rasterize(self, frame: &FrameParams) -> Option<Vec<Color>> {
        let origin = Point::new(self.column * TILE_SIDE, self.row * TILE_SIDE);
        frame.rasterize(&ViewTransform {
            origin: [0.0; 2],
            scale: self.scale(),
            zoom: self.scale() / frame.transform.pixels_per_point(),
            area: Rect::new(origin, Size::new(TILE_SIDE, TILE_SIDE)),
        })
    }

    /// The left, top, right and bottom of this tile under `transform`, in whole pixels.
    pub fn to_quad(self, transform: &ViewTransform) -> [f32; 4] {
        let side = compute_side_in_pixels(self.scale(), transform);
        let to_pixel =
            |axis: usize, index: i32| (transform.origin[axis] + f64::from(index) * side).round() as f32;
        [
            to_pixel(0, self.column),
            to_pixel(1, self.row),
            to_pixel(0, self.column + 1),
            to_pixel(1, self.row + 1),
        ]
    }
}

fn compute_side_in_pixels(tile_scale: f64, transform: &ViewTransform) -> f64 {
    f64::from(TILE_SIDE) * transform.scale / tile_scale
}
