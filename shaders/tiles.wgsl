// The far view: one textured quad for each raster tile.

@group(1) @binding(0) var tile: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) in_tile: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) sides: vec4<f32>) -> Fragment {
    let corner = strip_corner(index);
    return Fragment(clip_from_pixel(mix(sides.xy, sides.zw, corner)), corner);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    return textureSampleLevel(tile, filtering, in.in_tile, 0.0);
}
