//! Edges, tessellated by lyon into one mesh for each square tile of the drawing.
//!
//! A lane is cut position tile borders, so a frame draws only the part of it that is in view.

use std::cell::OnceCell;

use bytemuck::{Pod, Zeroable};
use lyon::math::{Vector, point, vector};
use lyon::tessellation::{
    BuffersBuilder, Side, StrokeOptions, StrokeTessellator, StrokeVertex, VertexBuffers,
};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::gpu::Gpu;
use super::pipeline::{Context, InstanceBuffer, PipelineDescriptor, describe_vertices};
use super::tile_cache::{Tile, TileCache};
use crate::geometry::{Point, Rect, Size};
use crate::scene::{CORNER_RADIUS, FrameParams, Highlight, Stroke};

/// A tile's side in units of the drawing.
const TILE_SIDE: i32 = 1024;

/// See `shaders/edges.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    anchor: [f32; 2],
    from_anchor: [f32; 2],
    normal: [f32; 2],
    form: [f32; 3],
    color: [u8; 4],
}

type Triangles = VertexBuffers<Vertex, u32>;

#[derive(Clone)]
struct Mesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl Mesh {
    fn upload(gpu: &Gpu, triangles: &Triangles) -> Self {
        let create_buffer = |contents, usage| {
            gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        Self {
            vertices: create_buffer(bytemuck::cast_slice(&triangles.vertices), wgpu::BufferUsages::VERTEX),
            indices: create_buffer(bytemuck::cast_slice(&triangles.indices), wgpu::BufferUsages::INDEX),
            index_count: triangles.indices.len() as u32,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MeshKey {
    /// The top left corner of the tile.
    origin: Point,
    /// The scale is large enough for arrowheads and smooth corners.
    is_detailed: bool,
}

#[derive(Default)]
pub struct EdgeRenderer {
    pipeline: OnceCell<wgpu::RenderPipeline>,
    cache: TileCache<MeshKey, Mesh>,
    visible_tiles: Vec<Tile<MeshKey, Mesh>>,
    origins: InstanceBuffer,
}

impl EdgeRenderer {
    /// Returns the number of triangles to draw.
    pub fn prepare(&mut self, context: &Context, frame: &FrameParams) -> usize {
        self.visible_tiles.clear();
        if frame.is_far() {
            return 0;
        }
        let area = frame.transform.visible_area(8).grown(CORNER_RADIUS);
        let is_detailed = frame.transform.scale >= 0.55;
        let mut keys = Vec::new();
        for row in area.y.div_euclid(TILE_SIDE)..=area.bottom().div_euclid(TILE_SIDE) {
            for column in area.x.div_euclid(TILE_SIDE)..=area.right().div_euclid(TILE_SIDE) {
                keys.push(MeshKey { origin: Point::new(column * TILE_SIDE, row * TILE_SIDE), is_detailed });
            }
        }
        self.cache.set_content_key(frame.content_key());
        self.cache.build_missing(
            &*context.executor,
            &keys,
            |key| tessellate_tile(frame, key),
            |triangles| Mesh::upload(&context.gpu, &triangles),
        );
        self.visible_tiles = self.cache.get_visible(&keys);
        let origins = self.visible_tiles.iter().map(|tile| frame.transform.map_point(tile.key.origin));
        let origins: Vec<[f32; 2]> = origins.map(|[x, y]| [x as f32, y as f32]).collect();
        self.origins.write(&context.gpu, &origins);
        self.visible_tiles.iter().map(|tile| tile.data.index_count as usize / 3).sum()
    }

    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass) {
        if self.visible_tiles.is_empty() {
            return;
        }
        pass.set_pipeline(self.pipeline.get_or_init(|| {
            let attributes =
                wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x3, 4 => Unorm8x4];
            context.create_pipeline(&PipelineDescriptor {
                source: include_str!("../../shaders/edges.wgsl"),
                fragment_entry_point: "fragment",
                buffers: &[
                    describe_vertices::<Vertex>(wgpu::VertexStepMode::Vertex, &attributes),
                    describe_vertices::<[f32; 2]>(wgpu::VertexStepMode::Instance, &wgpu::vertex_attr_array![5 => Float32x2]),
                ],
                topology: wgpu::PrimitiveTopology::TriangleList,
                is_blended: true,
                bindings: None,
            })
        }));
        self.origins.bind(pass, 1);
        for (index, Tile { data: mesh, .. }) in (0..).zip(&self.visible_tiles) {
            pass.set_vertex_buffer(0, mesh.vertices.slice(..));
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.index_count, 0, index..index + 1);
        }
    }
}

fn tessellate_tile(frame: &FrameParams, MeshKey { origin, is_detailed }: MeshKey) -> Option<Triangles> {
    let mut strokes: Vec<(Highlight, Stroke)> = Vec::new();
    let tile_rect = Rect::new(origin, Size::new(TILE_SIDE - 1, TILE_SIDE - 1));
    frame
        .scene
        .visit_strokes_in(tile_rect, |index, stroke| strokes.push((frame.highlights.stroke(index), *stroke)));
    strokes.sort_by_key(|&(highlight, _)| highlight);

    let mut tessellator = StrokeTessellator::new();
    let mut triangles = Triangles::new();
    let options = StrokeOptions::tolerance(if is_detailed { 0.08 } else { 1.0 }).with_line_width(0.1);
    for (highlight, stroke) in strokes {
        let to_local = |position: Point| {
            point(
                (position.x - origin.x).clamp(0, TILE_SIDE) as f32,
                (position.y - origin.y).clamp(0, TILE_SIDE) as f32,
            )
        };
        let is_in_tile = |position: Point| tile_rect.contains(Rect::spanning(position, position));
        let from = to_local(stroke.from);
        let to = to_local(stroke.to);
        let direction = vector(stroke.direction().x as f32, stroke.direction().y as f32);
        let arc_start = vector(f32::from(stroke.arc_start[0]), f32::from(stroke.arc_start[1]));

        let pen = frame.create_pen(stroke.kind, highlight);
        let mut output = BuffersBuilder::new(&mut triangles, |vertex: StrokeVertex| {
            let on_path = vertex.position_on_path();
            let anchor =
                if (on_path - from).square_length() < (on_path - to).square_length() { from } else { to };
            let side = if vertex.side() == Side::Positive { 1.0 } else { -1.0 };
            let form = [side, f32::from(pen.is_highlighted), f32::from(pen.is_dashed)];
            Vertex {
                anchor: anchor.into(),
                from_anchor: (on_path - anchor).into(),
                normal: vertex.normal().into(),
                form,
                color: pen.color.0,
            }
        });
        // An arc may reach over the border. It is drawn by the tile that has its corner, and the other
        // tile's part of the line stops short of it.
        let project = |position: lyon::math::Point| position.to_vector().dot(direction);
        let project_unclipped =
            |position: Point| project(point((position.x - origin.x) as f32, (position.y - origin.y) as f32));
        let first = project_unclipped(stroke.from) + arc_start.length();
        let last = project_unclipped(stroke.to) - f32::from(stroke.trim);
        let start = from + direction * (first - project(from)).max(0.0);
        let end = to - direction * (project(to) - last).max(0.0);

        let mut path = tessellator.builder(&options, &mut output);
        if is_in_tile(stroke.from) && stroke.arc_start != [0, 0] {
            path.begin(from + arc_start);
            path.quadratic_bezier_to(from, start);
        } else {
            path.begin(start);
        }
        if project(end) > project(start) {
            path.line_to(end);
        }
        path.end(false);
        if let Some([tip, wings @ ..]) = stroke.arrowhead().filter(|_| is_detailed && is_in_tile(stroke.to)) {
            for wing in wings {
                path.begin(to + Vector::from(wing));
                path.line_to(to + Vector::from(tip));
                path.end(false);
            }
        }
        path.build().ok()?;
    }
    (!triangles.indices.is_empty()).then_some(triangles)
}
