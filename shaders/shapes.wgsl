// Rounded boxes as instanced quads. A distance function gives corners, border and antialiasing.

struct Instance {
    // The part of the box that this quad shades, and the whole box: left, top, right, bottom.
    @location(0) quad: vec4<f32>,
    @location(1) sides: vec4<f32>,
    // Corner radius, border thickness, and the period of dashes or 0.
    @location(2) form: vec3<f32>,
    @location(3) fill: vec4<f32>,
    @location(4) stroke: vec4<f32>,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat, either) middle_and_half: vec4<f32>,
    @location(1) @interpolate(flat, either) form: vec3<f32>,
    @location(2) @interpolate(flat, either) fill: vec4<f32>,
    @location(3) @interpolate(flat, either) stroke: vec4<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, shape: Instance) -> Fragment {
    let half = (shape.sides.zw - shape.sides.xy) / 2.0;
    let radius = min(shape.form.x, min(half.x, half.y));
    return Fragment(
        clip_from_pixel(mix(shape.quad.xy, shape.quad.zw, strip_corner(index))),
        vec4(shape.sides.xy + half, half),
        vec3(radius, shape.form.y, select(0.0, 1.0 / shape.form.z, shape.form.z > 0.0)),
        vec4(shape.fill.rgb * shape.fill.a, shape.fill.a),
        vec4(shape.stroke.rgb * shape.stroke.a, shape.stroke.a),
    );
}

@fragment
fn rounded(in: Fragment) -> @location(0) vec4<f32> {
    let from_middle = abs(in.position.xy - in.middle_and_half.xy);
    let beyond = from_middle - in.middle_and_half.zw + in.form.x;
    let distance = length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0) - in.form.x;
    let in_dash = step(fract((from_middle.x + from_middle.y) * in.form.z), 0.6);
    let in_border = saturate(distance + in.form.y + 0.5) * in_dash;
    return mix(in.fill, in.stroke, in_border) * saturate(0.5 - distance);
}

// The inside of a large box, which a software rasteriser fills several times as fast.
@fragment
fn plain(in: Fragment) -> @location(0) vec4<f32> {
    return in.fill;
}
