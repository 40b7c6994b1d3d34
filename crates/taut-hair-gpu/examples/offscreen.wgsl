// Each segment is a ribbon that faces an orthographic camera on +z, lit by Kajiya and Kay's model.

@group(0) @binding(0) var<storage> points: array<vec4f>;

// Half the picture's side, in m.
const EXTENT = 0.33;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) tangent: vec3f,
    @location(1) shade: f32,
}

@vertex
fn ribbon(@builtin(vertex_index) corner: u32, @location(0) segment: vec2u) -> Corner {
    let tangent = normalize(points[segment.x + 1u].xyz - points[segment.x].xyz);
    let point = points[segment.x + corner / 2u];
    let across = normalize(vec2f(tangent.y, -tangent.x) + 1e-9) * point.w;
    let place = point.xy + select(-across, across, corner % 2u == 1u);
    let shade = (0.7 + 0.3 * fract(0.618034 * f32(segment.y))) * saturate(0.7 + 3.0 * point.z);
    return Corner(vec4f(place / EXTENT, 0.5 - point.z, 1.0), tangent, shade);
}

@fragment
fn light(corner: Corner) -> @location(0) vec4f {
    let tangent = normalize(corner.tangent);
    let lamp = normalize(vec3f(-1.0, 2.0, 2.0));
    let diffuse = length(cross(tangent, lamp));
    let highlight = pow(length(cross(tangent, normalize(lamp + vec3f(0.0, 0.0, 1.0)))), 200.0);
    return vec4f(corner.shade * (vec3f(0.3, 0.1, 0.03) * (0.2 + diffuse) + vec3f(0.3, 0.22, 0.15) * highlight), 1.0);
}
