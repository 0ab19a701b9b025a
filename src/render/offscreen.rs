//! Drawing with no window.

use std::sync::Arc;

use super::gpu::{Error, Gpu};
use super::{FrameStats, Renderer, begin_pass, pipeline};
use crate::geometry::Size;
use crate::scene::{DisplayList, FrameParams};
use crate::task::Executor;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A renderer with a target of its own.
pub struct Offscreen {
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::Texture,
}

impl Offscreen {
    /// A target of `size` pixels, or as near to it as the device allows.
    pub fn new(gpu: &Gpu, size: Size, executor: Arc<dyn Executor>) -> Self {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        let size = [size.width, size.height].map(|length| (length as u32).clamp(1, limit));
        let target = gpu.create_texture(
            size,
            FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        );
        Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, FORMAT, executor), target }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The target.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.target
    }

    /// The size of the target.
    pub fn size(&self) -> Size {
        Size::new(self.target.width() as i32, self.target.height() as i32)
    }

    /// Whether the last frame lacked tiles that are still being filled.
    pub fn has_pending_tiles(&self) -> bool {
        self.renderer.has_pending_tiles()
    }

    /// Draws the edges or raster tiles of `frame` and all of `list`, and waits until they are drawn.
    pub fn draw(&mut self, frame: &FrameParams, list: &DisplayList) -> Result<FrameStats, Error> {
        let stats = self.renderer.prepare(frame, list, self.size());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut begin_pass(
            &mut encoder,
            &self.target.create_view(&Default::default()),
            frame.theme.background,
        ));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait()?;
        Ok(stats)
    }

    /// Calls `visit` with each row of what was drawn last, as red, green, blue and alpha bytes.
    pub fn read_rows(&self, visit: impl FnMut(&[u8])) -> Result<(), Error> {
        let row = 4 * self.target.width();
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(stride) * u64::from(self.target.height());
        let buffer = &pipeline::create_buffer(&self.gpu, size, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(self.target.as_image_copy(), destination, self.target.size());
        self.gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.gpu.wait()?;
        let bytes =
            buffer.get_mapped_range(..).map_err(|error| Error::Device { reason: error.to_string() })?;
        bytes.chunks(stride as usize).map(|padded| &padded[..row as usize]).for_each(visit);
        Ok(())
    }
}
