//! Draws one frame: the graph, then egui over it, in one pass.

use super::app::App;
use crate::geometry::{Point, Rect, Size};
use crate::render::{Gpu, Renderer, begin_pass};

pub struct Painter {
    gpu: Gpu,
    graph: Renderer,
    panels: egui_wgpu::Renderer,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, app: &App) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            gpu: gpu.clone(),
            graph: Renderer::new(gpu, format, app.state.config.executor.clone()),
            panels: egui_wgpu::Renderer::new(&gpu.device, format, options),
        }
    }

    /// A painter on another device, for an interface that has already sent its textures to the first.
    pub fn take_over(gpu: &Gpu, format: wgpu::TextureFormat, app: &mut App) -> Self {
        let mut painter = Self::new(gpu, format, app);
        let glyphs = egui::epaint::ImageDelta::full(
            app.ctx.fonts(|fonts| fonts.image()),
            egui::TextureOptions::LINEAR,
        );
        painter.panels.update_texture(&gpu.device, &gpu.queue, egui::TextureId::default(), &glyphs);
        app.minimap = Default::default();
        painter
    }

    /// Takes in a frame's changes to egui's textures, and draws it if there is a `target`.
    pub fn paint(&mut self, app: &App, output: &mut egui::FullOutput, target: Option<&wgpu::Texture>) {
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas
                .iter()
                .for_each(|delta| self.panels.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        if let Some(target) = target {
            let meshes = app.ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
            self.draw(app, &meshes, output.pixels_per_point, target);
        }
        output.textures_delta.free.drain().for_each(|id| self.panels.free_texture(&id));
    }

    fn draw(
        &mut self,
        app: &App,
        meshes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
        target: &wgpu::Texture,
    ) {
        let (device, queue) = (&self.gpu.device, &self.gpu.queue);
        let size = Size::new(target.width() as i32, target.height() as i32);
        // While a window is resized, the target can be smaller than egui has been told.
        let target_area = Rect::new(Point::default(), size);
        let canvas_frame =
            app.canvas_frame.as_ref().filter(|frame| target_area.contains(frame.to_params().transform.area));
        if let Some(frame) = canvas_frame {
            self.graph.prepare(&frame.to_params(), &frame.build_display_list(), size);
        }

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.panels.update_buffers(device, queue, &mut encoder, meshes, &screen);
        let mut pass = begin_pass(
            &mut encoder,
            &target.create_view(&Default::default()),
            app.state.get_theme().background,
        )
        .forget_lifetime();
        if canvas_frame.is_some() {
            self.graph.draw(&mut pass);
        }
        self.panels.render(&mut pass, meshes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}
