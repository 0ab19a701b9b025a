// What every shader of the graph knows about the frame. This file is put before each of the others.

struct Screen {
    // The target's size in pixels.
    size: vec2<f32>,
    // Pixels for each unit of the drawing.
    scale: f32,
    // The thickness of an edge that is not highlighted, in whole pixels.
    line_width: f32,
    // Edges fade in during a transition.
    edge_opacity: f32,
}

@group(0) @binding(0) var<uniform> screen: Screen;

fn clip_from_pixel(pixel: vec2<f32>) -> vec4<f32> {
    return vec4(2.0 * pixel.x / screen.size.x - 1.0, 1.0 - 2.0 * pixel.y / screen.size.y, 0.0, 1.0);
}

// Where a vertex of a four-vertex strip lies in its box, from (0, 0) to (1, 1).
fn strip_corner(vertex: u32) -> vec2<f32> {
    return vec2(f32(vertex & 1u), f32(vertex >> 1u));
}
