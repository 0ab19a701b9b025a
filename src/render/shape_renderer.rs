//! Rounded boxes, as instances made for each frame: there are only as many as the screen shows.
//!
//! Open groups nest and can each cover the screen, so only their borders pay for the distance function.

use std::cell::OnceCell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::pipeline::{Context, InstanceBuffer, PipelineDescriptor, describe_vertices};
use crate::scene::{DisplayList, Shape};

/// See `shaders/shapes.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    quad: [f32; 4],
    sides: [f32; 4],
    form: [f32; 3],
    fill: [u8; 4],
    stroke: [u8; 4],
}

impl Instance {
    fn new(shape: &Shape, quad: [f32; 4]) -> Self {
        let form = [shape.radius, shape.border, shape.dash];
        Self { quad, sides: shape.sides, form, fill: shape.fill.0, stroke: shape.stroke.0 }
    }
}

#[derive(Default)]
pub struct ShapeRenderer {
    /// Made on first use: a software driver takes long to compile one, and a far view needs none.
    plain: OnceCell<wgpu::RenderPipeline>,
    rounded: OnceCell<wgpu::RenderPipeline>,
    instances: InstanceBuffer,
    interiors: Range<u32>,
    borders: Range<u32>,
    nodes: Range<u32>,
}

impl ShapeRenderer {
    pub fn prepare(&mut self, context: &Context, list: &DisplayList) -> usize {
        let mut interiors = Vec::new();
        let mut borders = Vec::new();
        for shape in &list.groups {
            let [left, top, right, bottom] = shape.sides;
            let border = shape.radius.max(shape.border).ceil() + 1.0;
            if shape.fill.0[3] < u8::MAX || (right - left).min(bottom - top) <= 2.0 * border {
                borders.push(Instance::new(shape, shape.sides));
                continue;
            }
            let inner = [left + border, top + border, right - border, bottom - border];
            interiors.push(Instance::new(shape, inner));
            let horizontal = [[left, top, right, inner[1]], [left, inner[3], right, bottom]];
            let vertical = [[left, inner[1], inner[0], inner[3]], [inner[2], inner[1], right, inner[3]]];
            borders.extend(horizontal.into_iter().chain(vertical).map(|quad| Instance::new(shape, quad)));
        }
        let mut instances = interiors;
        self.interiors = 0..instances.len() as u32;
        instances.append(&mut borders);
        self.borders = self.interiors.end..instances.len() as u32;
        instances.extend(list.shapes.iter().map(|shape| Instance::new(shape, shape.sides)));
        self.nodes = self.borders.end..instances.len() as u32;
        self.instances.write(&context.gpu, &instances);
        list.groups.len() + list.shapes.len()
    }

    pub fn draw_groups(&self, context: &Context, pass: &mut wgpu::RenderPass) {
        self.draw(context, pass, false, self.interiors.clone());
        self.draw(context, pass, true, self.borders.clone());
    }

    pub fn draw_nodes(&self, context: &Context, pass: &mut wgpu::RenderPass) {
        self.draw(context, pass, true, self.nodes.clone());
    }

    fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass, is_rounded: bool, instances: Range<u32>) {
        if instances.is_empty() {
            return;
        }
        let (pipeline, fragment_entry_point) =
            if is_rounded { (&self.rounded, "rounded") } else { (&self.plain, "plain") };
        pass.set_pipeline(pipeline.get_or_init(|| {
            let attributes =
                wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x3, 3 => Unorm8x4, 4 => Unorm8x4];
            context.create_pipeline(&PipelineDescriptor {
                source: include_str!("../../shaders/shapes.wgsl"),
                fragment_entry_point,
                buffers: &[describe_vertices::<Instance>(wgpu::VertexStepMode::Instance, &attributes)],
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                is_blended: is_rounded,
                bindings: None,
            })
        }));
        self.instances.bind(pass, 0);
        pass.draw(0..4, instances);
    }
}
