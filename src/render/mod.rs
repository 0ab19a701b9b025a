//! Scenes to pixels, with wgpu. One renderer serves the window, PNG export and `weir bench`.
//!
//! It sees only plain data: a scene and a display list. It starts no thread and reads no clock; tiles are built on the
//! [`Executor`] that it is given. All positions reach the GPU relative to the screen or to a tile, since `f32` cannot
//! place a pixel millions of units from the origin.

mod edge_renderer;
mod gpu;
mod offscreen;
mod pipeline;
mod raster_tile;
mod raster_tile_renderer;
mod shape_renderer;
mod text_renderer;
mod tile_cache;
mod tile_queue;

use std::sync::Arc;

pub use gpu::{Error, Gpu, PendingGpu};
pub use offscreen::Offscreen;

use crate::geometry::{Rect, Size};
use crate::scene::{Color, DisplayList, FrameParams};
use crate::task::Executor;
use edge_renderer::EdgeRenderer;
use pipeline::Context;
use raster_tile_renderer::RasterTileRenderer;
use shape_renderer::ShapeRenderer;
use text_renderer::TextRenderer;

/// How much a frame draws. None of these counts grows with the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameStats {
    /// Boxes.
    pub shapes: usize,
    /// Triangles of edges.
    pub triangles: usize,
    /// Raster tiles.
    pub tiles: usize,
    /// Characters.
    pub glyphs: usize,
}

/// Draws frames into render passes of one format.
pub struct Renderer {
    context: Context,
    shapes: ShapeRenderer,
    edges: EdgeRenderer,
    raster_tiles: RasterTileRenderer,
    text: TextRenderer,
    scissor_rect: Rect,
}

impl Renderer {
    /// A renderer for targets of `format`, which should not be an sRGB one: colours are blended without conversion.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, executor: Arc<dyn Executor>) -> Self {
        Self {
            context: Context::new(gpu, format, executor),
            shapes: ShapeRenderer::default(),
            edges: EdgeRenderer::default(),
            raster_tiles: RasterTileRenderer::new(gpu),
            text: TextRenderer::default(),
            scissor_rect: Rect::default(),
        }
    }

    /// Builds and uploads the edges or raster tiles of `frame` and all of `list`, for a target of `size` pixels.
    pub fn prepare(&mut self, frame: &FrameParams, list: &DisplayList, size: Size) -> FrameStats {
        self.scissor_rect = frame.transform.area;
        self.context.write_uniform(frame, size);
        FrameStats {
            shapes: self.shapes.prepare(&self.context, list),
            triangles: self.edges.prepare(&self.context, frame),
            tiles: self.raster_tiles.prepare(&self.context, frame),
            glyphs: self.text.prepare(&self.context, &list.labels, size),
        }
    }

    /// Whether tiles of the prepared frame are still being filled. Each wakes the executor when it is ready.
    pub fn has_pending_tiles(&self) -> bool {
        self.raster_tiles.has_pending_tiles()
    }

    /// Draws the prepared frame. `pass` must have been cleared to the background of its theme.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Rect { x, y, width, height } = self.scissor_rect;
        pass.set_scissor_rect(x as u32, y as u32, width as u32, height as u32);
        pass.set_bind_group(0, &self.context.screen_bind_group, &[]);
        self.raster_tiles.draw(&self.context, pass);
        self.shapes.draw_groups(&self.context, pass);
        self.edges.draw(&self.context, pass);
        self.shapes.draw_nodes(&self.context, pass);
        self.text.draw(pass);
    }
}

/// Starts a pass that clears `target` to `background`.
pub fn begin_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    background: Color,
) -> wgpu::RenderPass<'e> {
    let [r, g, b, a] = background.0.map(|channel| f64::from(channel) / 255.0);
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
        store: wgpu::StoreOp::Store,
    };
    let attachment =
        wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}
