//! What the parts of the renderer share: the device, the frame's uniform, and the creation of pipelines.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::gpu::Gpu;
use crate::geometry::Size;
use crate::scene::FrameParams;
use crate::task::Executor;

/// See `shaders/screen.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Screen {
    size: [f32; 2],
    scale: f32,
    line_width: f32,
    edge_opacity: f32,
    padding: [f32; 3],
}

pub struct Context {
    pub gpu: Gpu,
    pub format: wgpu::TextureFormat,
    pub executor: Arc<dyn Executor>,
    pub screen_bind_group: wgpu::BindGroup,
    screen_layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
}

/// What differs between pipelines.
pub struct PipelineDescriptor<'a> {
    pub source: &'a str,
    pub fragment_entry_point: &'a str,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub topology: wgpu::PrimitiveTopology,
    pub is_blended: bool,
    pub bindings: Option<&'a wgpu::BindGroupLayout>,
}

impl Context {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, executor: Arc<dyn Executor>) -> Self {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let screen_layout = create_layout(gpu, wgpu::ShaderStages::VERTEX, &[ty]);
        let uniform = create_buffer(gpu, size_of::<Screen>() as u64, wgpu::BufferUsages::UNIFORM);
        let screen_bind_group = create_bind_group(gpu, &screen_layout, [uniform.as_entire_binding()]);
        Self { gpu: gpu.clone(), format, executor, screen_bind_group, screen_layout, uniform }
    }

    pub fn write_uniform(&self, frame: &FrameParams, size: Size) {
        let screen = Screen {
            size: [size.width as f32, size.height as f32],
            scale: frame.transform.scale as f32,
            line_width: frame.line_width(),
            edge_opacity: frame.transition.map_or(1.0, |transition| transition.fraction.powi(6)),
            padding: [0.0; 3],
        };
        self.gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&screen));
    }

    pub fn create_pipeline(&self, descriptor: &PipelineDescriptor) -> wgpu::RenderPipeline {
        let device = &self.gpu.device;
        let source = [include_str!("../../shaders/screen.wgsl"), descriptor.source].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.screen_layout), descriptor.bindings],
            ..Default::default()
        });
        let blend = descriptor.is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(descriptor.fragment_entry_point),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: descriptor.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(descriptor.fragment_entry_point),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: self.format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: wgpu::PrimitiveState { topology: descriptor.topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub fn create_layout(
    gpu: &Gpu,
    visibility: wgpu::ShaderStages,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub fn create_bind_group<const N: usize>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A buffer that the queue can write to.
pub fn create_buffer(gpu: &Gpu, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

pub fn describe_vertices<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// A vertex buffer of instances, which is overwritten for each frame.
#[derive(Default)]
pub struct InstanceBuffer(Option<wgpu::Buffer>);

impl InstanceBuffer {
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, instances: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(instances);
        if bytes.is_empty() {
            return;
        }
        let size = (bytes.len() as u64).next_power_of_two();
        self.0.take_if(|buffer| buffer.size() < size);
        let buffer = self.0.get_or_insert_with(|| create_buffer(gpu, size, wgpu::BufferUsages::VERTEX));
        gpu.queue.write_buffer(buffer, 0, bytes);
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, slot: u32) {
        if let Some(buffer) = &self.0 {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
    }
}
