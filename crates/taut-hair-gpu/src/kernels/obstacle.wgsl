// Signed distances to colliders. `records::Obstacle` writes the list.

// Leaving the engine's other shapes out of a kernel saves it many registers.
override HAS_SHAPES: bool;

struct Obstacle {
    // The head's frame as seen from it, at the step's start and at its end.
    seen: array<Pose, 2>,
    // A ball about it, in its own frame.
    bounds: vec4f,
    // A ball about its path, in the head's frame. The radius is negative if it has not moved.
    path: vec4f,
    // A primitive's half lengths, or a field's first node in cells.
    size: vec3f,
    kind: u32,
    // The number of a field's brick corners along each axis; in x, the number of a shape's parts.
    counts: vec3u,
    // Where a field's bricks or a shape's parts start.
    first: u32,
    cell: f32,
    margin: f32,
    push_limit: f32,
    // 1 if hair may stay as deep as it was authored, or else 0.
    tolerance: f32,
    // Its points are enough for a segment no longer than this.
    shortest_segment: f32,
    // A bound on how far bending moves its surface in this step, and 1 if it bends at all.
    travel: f32,
    is_bending: u32,
    // In a skinned field, the words from a node's distance to each part of its motion.
    motion_stride: u32,
}

// The surface as seen from a point, in the collider's frame.
struct Probe {
    // Negative inside.
    gap: f32,
    normal: vec3f,
    // How far bending moves the surface in this step.
    motion: vec3f,
}

@group(0) @binding(4) var<storage> obstacles: array<Obstacle>;
// Two words for each brick: the distance at its low corner, and where its fine nodes start, if it has any.
@group(0) @binding(5) var<storage> fields: array<u32>;
// The parts of shapes, and their trees.
@group(0) @binding(6) var<storage> trees: array<vec4f>;

const SIDED = true;

// The region where no coordinate is above zero.
fn corner_distance(point: vec3f) -> Slope {
    let highest = max(point.x, max(point.y, point.z));
    if highest > 0.0 {
        let away = max(point, vec3f());
        return Slope(length(away), unit_or_zero(away));
    }
    return Slope(highest, unit_or_zero(select(vec3f(1.0), vec3f(), point < vec3f(highest))));
}

// Round shapes have their radius in `size.x`, and half their length in `size.z`.
fn primitive_distance(kind: u32, size: vec3f, point: vec3f) -> Slope {
    let signs = select(vec3f(1.0), vec3f(-1.0), point < vec3f());
    if kind == CAPSULE {
        let away = vec3f(point.xy, point.z - clamp(point.z, -size.z, size.z));
        return Slope(length(away) - size.x, unit_or_zero(away));
    }
    if kind == CUBOID {
        let found = corner_distance(abs(point) - size);
        return Slope(found.value, found.rise * signs);
    }
    if kind == CYLINDER {
        let across = length(point.xy);
        let found = corner_distance(vec3f(across - size.x, -HUGE, abs(point.z) - size.z));
        let outwards = point.xy * (found.rise.x * reciprocal_or_zero(across));
        return Slope(found.value, vec3f(outwards, found.rise.z * signs.z));
    }
    return Slope(point.z, vec3f(0.0, 0.0, 1.0));
}

fn four_nodes(first: u32, x: u32, y: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(fields[first], fields[first + x], fields[first + y], fields[first + x + y]));
}

fn between_nodes(first: u32, strides: vec3u, at: vec3f) -> Slope {
    let near = four_nodes(first, strides.x, strides.y);
    return interpolate(near, four_nodes(first + strides.z, strides.x, strides.y), at);
}

// Fine near the surface and coarse elsewhere. Beyond the grid the distance is a lower bound.
fn field_distance(k: u32, point: vec3f) -> Probe {
    let counts = obstacles[k].counts;
    let place = point / obstacles[k].cell - obstacles[k].size;
    let inner = clamp(place, vec3f(), vec3f(BRICK * (counts - 1u)) - 1e-3);
    let cell = vec3u(inner);
    var strides = 2u * vec3u(1u, counts.x, counts.x * counts.y);
    var first = obstacles[k].first + dot(cell / BRICK, strides);
    var at = (inner - vec3f(cell / BRICK * BRICK)) / BRICK;
    let fine = fields[first + 1u];
    if fine != COARSE {
        strides = vec3u(1u, BRICK + 1u, (BRICK + 1u) * (BRICK + 1u));
        first = fine + dot(cell % BRICK, strides);
        at = inner - vec3f(cell);
    }
    let found = between_nodes(first, strides, at);
    var motion = vec3f();
    if obstacles[k].is_bending != 0u {
        for (var axis = 0u; axis < 3u; axis++) {
            motion[axis] = between_nodes(first + (axis + 1u) * obstacles[k].motion_stride, strides, at).value;
        }
    }
    let normal = unit_or_zero(found.rise);
    if all(inner == place) {
        return Probe(found.value, normal, motion);
    }
    let away = (place - inner) * obstacles[k].cell;
    return Probe(length(vec4f(away, found.value)), unit_or_zero(away + normal * found.value), motion);
}

// The nearest of a shape's parts, if it is `within` reach. `shapes::part` writes each one.
fn shape_distance(k: u32, point: vec3f, within: f32) -> Slope {
    var best = Slope(within, vec3f());
    // A solid ranks by its signed distance, and a surface by its distance on either side.
    var rank = within;
    for (var part = 0u; part < obstacles[k].counts.x; part++) {
        let at = obstacles[k].first + PART_ITEMS * part;
        let pose = Pose(trees[at].xyz, trees[at + 1u]);
        let local = untransform(pose, point);
        let ball = trees[at + 2u];
        if distance(local, ball.xyz) - ball.w >= max(rank, 0.0) {
            continue;
        }
        let kind = u32(trees[at].w);
        let size = trees[at + 3u].xyz;
        var found: Slope;
        if kind < HULL {
            found = primitive_distance(kind, size, local);
        } else {
            let tree = Tree(obstacles[k].first + u32(size.x) * 4u, u32(size.y));
            // A point may be deep inside a solid, but only just behind a surface.
            let nearest = nearest_triangle(tree, local, select(within, 1e15, kind == HULL), HUGE);
            let behind = (kind == HULL && nearest.facing < -0.99) || (kind == SURFACE && nearest.facing < 0.0);
            let side = select(1.0, -1.0, behind);
            found = Slope(nearest.gap * side, nearest.away * side);
        }
        let own_rank = select(found.value, abs(found.value), kind == SURFACE);
        if own_rank < rank {
            rank = own_rank;
            best = Slope(found.value, rotate(pose.rotation, found.rise));
        }
    }
    return best;
}

// The surface as seen from a point of a collider's frame. A gap over `range` may be wrong.
fn probe(k: u32, point: vec3f, range: f32) -> Probe {
    let bounds = obstacles[k].bounds;
    if distance(point, bounds.xyz) >= bounds.w + range {
        return Probe(HUGE, vec3f(), vec3f());
    }
    let kind = obstacles[k].kind;
    if kind == FIELD {
        return field_distance(k, point);
    }
    var found: Slope;
    if HAS_SHAPES && kind == SHAPE {
        found = shape_distance(k, point, LOOK_AHEAD * max(range, min(obstacles[k].push_limit, obstacles[k].cell)));
    } else {
        found = primitive_distance(kind, obstacles[k].size, point);
    }
    return Probe(found.value, found.rise, vec3f());
}

// A bound on how far the surface slides past any point within `reach` of a root.
fn slip_bound(k: u32, roots: Roots, reach: f32) -> f32 {
    let slide = relative(compose(obstacles[k].seen[0], roots.old), compose(obstacles[k].seen[1], roots.next));
    return length(slide.position) + 2.0 * length(slide.rotation.xyz) * reach + obstacles[k].travel;
}

// How much nearer a point at this distance may come.
fn gap_to(k: u32, distance_now: f32, allowance: f32) -> f32 {
    return distance_now - obstacles[k].margin + allowance * obstacles[k].tolerance;
}
