// Edges. A vertex is a point on the path and its normal, so one mesh serves every zoom.

struct Vertex {
    // The corner or end that the vertex belongs to, from its tile's origin. It snaps to the pixel grid,
    // which keeps straight lines crisp without bending the arcs.
    @location(0) anchor: vec2<f32>,
    @location(1) from_anchor: vec2<f32>,
    @location(2) normal: vec2<f32>,
    // Which side of the path (-1 or 1), 1 if highlighted, and 1 if dashed.
    @location(3) form: vec3<f32>,
    @location(4) color: vec4<f32>,
    // The pixel at which the tile's origin appears. It is worked out in double precision.
    @location(5) tile: vec2<f32>,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    // Pixels from the path, and dashes along it.
    @location(0) across_and_along: vec2<f32>,
    @location(1) @interpolate(flat, either) reach: f32,
    @location(2) @interpolate(flat, either) color: vec4<f32>,
}

const DASH: f32 = 8.0;

@vertex
fn vertex(in: Vertex) -> Fragment {
    let width = screen.line_width + in.form.y * ceil(screen.line_width / 2.0);
    let middle_of_pixel = fract(width / 2.0);
    let anchor = floor(in.tile + in.anchor * screen.scale + 0.5 - middle_of_pixel) + middle_of_pixel;
    let reach = width / 2.0 + 0.5;
    // A line with no rounding in it covers whole pixels, and needs no fringe.
    let is_straight = in.normal.x * in.normal.y == 0.0 && screen.scale < 0.72;
    let spread = select(reach, width / 2.0, is_straight);
    let pixel = anchor + in.from_anchor * screen.scale + in.normal * spread;
    let along = dot(in.anchor + in.from_anchor, vec2(1.0)) / DASH * in.form.z;
    let color = vec4(in.color.rgb, 1.0) * screen.edge_opacity;
    return Fragment(clip_from_pixel(pixel), vec2(in.form.x * spread, along), reach, color);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    return in.color * saturate(in.reach - abs(in.across_and_along.x)) * step(fract(in.across_and_along.y), 0.6);
}
