//! The far view: raster tiles as textures.

use std::cell::OnceCell;

use super::gpu::Gpu;
use super::pipeline::{self, Context, InstanceBuffer, PipelineDescriptor, describe_vertices};
use super::raster_tile::{RasterTileKey, TILE_SIDE};
use super::tile_cache::{Tile, TileCache};
use super::tile_queue::TileQueue;
use crate::scene::{Color, FrameParams};

/// With more nodes than this, filling the tiles of a whole drawing takes longer than a frame should.
const MAX_SYNCHRONOUS_NODE_COUNT: usize = 200_000;
/// A placeholder that is magnified this much shows nothing but blocks.
const MAX_MAGNIFICATION: f64 = 16.0;

type RasterTile = Tile<RasterTileKey, wgpu::BindGroup>;

/// Tiles of earlier frames of one scene, which are drawn under a frame that lacks some of its own.
#[derive(Default)]
struct Placeholders {
    scene_id: u64,
    /// The complete frame with the smallest scale.
    widest: Vec<RasterTile>,
    /// The latest complete frame, unless that is the widest.
    latest: Vec<RasterTile>,
}

impl Placeholders {
    fn record_frame(&mut self, tiles: &[RasterTile]) {
        let Some(first) = tiles.first() else { return };
        if self.widest.first().is_none_or(|widest| first.key.scale() <= widest.key.scale()) {
            self.widest = tiles.to_vec();
            self.latest.clear();
        } else {
            self.latest = tiles.to_vec();
        }
    }
}

/// Turns texels into a texture with its sampler.
struct TileUploader {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl TileUploader {
    fn new(gpu: &Gpu) -> Self {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        // Filtering doubles a software rasteriser's work, and matters only while the zoom is changing.
        let filter = if gpu.is_software() { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        let descriptor =
            wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
        Self {
            layout: pipeline::create_layout(gpu, wgpu::ShaderStages::FRAGMENT, &[texture, sampler]),
            sampler: gpu.device.create_sampler(&descriptor),
        }
    }

    fn upload_tile(&self, gpu: &Gpu, texels: Vec<Color>) -> wgpu::BindGroup {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let texture = gpu.create_texture([TILE_SIDE as u32; 2], wgpu::TextureFormat::Rgba8Unorm, usage);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * TILE_SIDE as u32), ..Default::default() };
        let texels: Vec<[u8; 4]> = texels.into_iter().map(|color| color.0).collect();
        gpu.queue.write_texture(texture.as_image_copy(), texels.as_flattened(), layout, texture.size());
        let view = texture.create_view(&Default::default());
        let resources =
            [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&self.sampler)];
        pipeline::create_bind_group(gpu, &self.layout, resources)
    }
}

pub struct RasterTileRenderer {
    pipeline: OnceCell<wgpu::RenderPipeline>,
    uploader: TileUploader,
    cache: TileCache<RasterTileKey, wgpu::BindGroup>,
    queue: TileQueue,
    placeholders: Placeholders,
    /// The tiles of the prepared frame, from back to front.
    visible_tiles: Vec<RasterTile>,
    quads: InstanceBuffer,
    has_pending_tiles: bool,
}

impl RasterTileRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pipeline: OnceCell::new(),
            uploader: TileUploader::new(gpu),
            cache: TileCache::default(),
            queue: TileQueue::default(),
            placeholders: Placeholders::default(),
            visible_tiles: Vec::new(),
            quads: InstanceBuffer::default(),
            has_pending_tiles: false,
        }
    }

    pub fn has_pending_tiles(&self) -> bool {
        self.has_pending_tiles
    }

    /// Returns the number of tiles to draw.
    pub fn prepare(&mut self, context: &Context, frame: &FrameParams) -> usize {
        self.visible_tiles.clear();
        self.has_pending_tiles = false;
        if !frame.is_far() {
            return 0;
        }
        let keys = RasterTileKey::list_visible(frame);
        let upload = |texels| self.uploader.upload_tile(&context.gpu, texels);
        self.cache.set_content_key(frame.content_key());
        if frame.is_interactive && frame.scene.node_count() > MAX_SYNCHRONOUS_NODE_COUNT {
            for tile in self.queue.take_filled(frame.content_key()) {
                self.cache.insert(tile.key, tile.texels.map(upload));
            }
            let missing = self.cache.list_missing(&keys);
            self.queue.start_jobs(&context.executor, frame, &missing);
            self.has_pending_tiles = !missing.is_empty();
        } else {
            self.cache.build_missing(&*context.executor, &keys, |key| key.rasterize(frame), upload);
        }
        self.collect_visible_tiles(frame, &keys);
        let quads: Vec<[f32; 4]> =
            self.visible_tiles.iter().map(|tile| tile.key.to_quad(&frame.transform)).collect();
        self.quads.write(&context.gpu, &quads);
        self.visible_tiles.len()
    }

    fn collect_visible_tiles(&mut self, frame: &FrameParams, keys: &[RasterTileKey]) {
        if self.placeholders.scene_id != frame.scene.id() {
            self.placeholders = Placeholders { scene_id: frame.scene.id(), ..Placeholders::default() };
        }
        let tiles = self.cache.get_visible(keys);
        if self.has_pending_tiles {
            let placeholders = self.placeholders.widest.iter().chain(&self.placeholders.latest);
            let usable =
                placeholders.filter(|tile| frame.transform.scale < MAX_MAGNIFICATION * tile.key.scale());
            self.visible_tiles.extend(usable.cloned());
        } else {
            self.placeholders.record_frame(&tiles);
        }
        self.visible_tiles.extend(tiles);
    }

    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass) {
        if self.visible_tiles.is_empty() {
            return;
        }
        pass.set_pipeline(self.pipeline.get_or_init(|| {
            context.create_pipeline(&PipelineDescriptor {
                source: include_str!("../../shaders/tiles.wgsl"),
                fragment_entry_point: "fragment",
                buffers: &[describe_vertices::<[f32; 4]>(
                    wgpu::VertexStepMode::Instance,
                    &wgpu::vertex_attr_array![0 => Float32x4],
                )],
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                is_blended: false,
                bindings: Some(&self.uploader.layout),
            })
        }));
        self.quads.bind(pass, 0);
        for (index, tile) in (0..).zip(&self.visible_tiles) {
            pass.set_bind_group(1, &tile.data, &[]);
            pass.draw(0..4, index..index + 1);
        }
    }
}
