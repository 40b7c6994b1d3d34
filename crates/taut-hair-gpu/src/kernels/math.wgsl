// Quaternions are (x, y, z, w).

struct Pose {
    position: vec3f,
    rotation: vec4f,
}

const UNTURNED = vec4f(0.0, 0.0, 0.0, 1.0);
const HUGE = 1e30;

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

fn product(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// How far a rotation moves a vector.
fn swing(q: vec4f, v: vec3f) -> vec3f {
    let twice = 2.0 * cross(q.xyz, v);
    return twice * q.w + cross(q.xyz, twice);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + swing(q, v);
}

fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return rotate(conjugate(q), v);
}

fn transform(pose: Pose, point: vec3f) -> vec3f {
    return pose.position + rotate(pose.rotation, point);
}

fn untransform(pose: Pose, point: vec3f) -> vec3f {
    return unrotate(pose.rotation, point - pose.position);
}

fn compose(outer: Pose, inner: Pose) -> Pose {
    return Pose(transform(outer, inner.position), product(outer.rotation, inner.rotation));
}

// Equal poses give exactly the identity, however the compiler fuses the products, so still hair feels no motion.
fn relative(pose: Pose, base: Pose) -> Pose {
    let turn = product(conjugate(base.rotation), pose.rotation - base.rotation);
    return Pose(untransform(base, pose.position), UNTURNED + turn);
}

fn squared(v: vec3f) -> f32 {
    return dot(v, v);
}

fn reciprocal_or_zero(x: f32) -> f32 {
    return select(0.0, 1.0 / max(x, 1e-37), x > 1e-37);
}

fn unit_or_zero(v: vec3f) -> vec3f {
    return v * reciprocal_or_zero(length(v));
}

// A cheap upper bound on the length.
fn length_bound(v: vec3f) -> f32 {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

// By its bits, since shader compilers assume that no number is NaN.
fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}

// A signed distance or a density, and the direction in which it rises.
struct Slope {
    value: f32,
    rise: vec3f,
}

// Trilinear, from the four corners at the low z and the four at the high, with x counting fastest.
fn interpolate(near: vec4f, far: vec4f, at: vec3f) -> Slope {
    let starts = vec4f(near.xz, far.xz);
    let rises = vec4f(near.yw, far.yw) - starts;
    let edges = starts + rises * at.x;
    let faces = mix(edges.xz, edges.yw, at.y);
    let along_x = mix(rises.xz, rises.yw, at.y);
    let along_y = edges.yw - edges.xz;
    let rise = vec3f(mix(along_x.x, along_x.y, at.z), mix(along_y.x, along_y.y, at.z), faces.y - faces.x);
    return Slope(mix(faces.x, faces.y, at.z), rise);
}

// A dispatch with too many workgroups for one axis folds them over two.
fn workgroup_number(id: vec3u, counts: vec3u) -> u32 {
    return id.x + id.y * counts.x;
}
