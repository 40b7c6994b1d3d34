// Builds distance fields from meshes, with the nodes that taut-hair's `Field` has. The z of a dispatch picks the field,
// so that any number take four dispatches. Lengths are in cells from the field's first node.

// `records::Build` writes it.
struct Build {
    low: vec3f,
    cell: f32,
    // The number of brick corners along each axis.
    counts: vec3u,
    // The most fine bricks that there is room for.
    capacity: u32,
    tree: Tree,
    // Where its items start in `meshes`, `bones` and `fields`.
    mesh: u32,
    bones: u32,
    bricks: u32,
    nodes: u32,
    // In cells.
    margin: f32,
    is_sheet: u32,
    // Where the bones at the step's end start, and the words from a node's distance to each part of its motion.
    end_bones: u32,
    motion_stride: u32,
    is_bending: u32,
}

@group(0) @binding(0) var<storage> builds: array<Build>;
// Triangles, as the places of their vertices' pulls, and then those. A pull is two items: (weight × point, weight), and
// (bone, whether it is the vertex's last).
@group(0) @binding(1) var<storage> meshes: array<vec4u>;
@group(0) @binding(2) var<storage> bones: array<Pose>;
@group(0) @binding(3) var<storage, read_write> trees: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> fields: array<u32>;
@group(0) @binding(5) var<storage, read_write> fine_counts: array<atomic<u32>>;

const SIDED = false;
// Vertices are rounded to whole numbers of this many to a cell, so that the test for the inside is exact.
const SNAP = 4096.0;
// No node of a fine brick is farther from the surface than this, unless there is a margin.
const EXACT_WITHIN = 9.0;
const BRICK_NODES = (BRICK + 1) * (BRICK + 1) * (BRICK + 1);

var<workgroup> lows: array<vec3f, SKIN_THREADS>;
var<workgroup> highs: array<vec3f, SKIN_THREADS>;

// In m.
fn skinned_vertex(build: Build, first_pull: u32, first_bone: u32) -> vec3f {
    var place = vec3f();
    for (var at = build.mesh + first_pull; at < arrayLength(&meshes); at += 2u) {
        let pull = bitcast<vec4f>(meshes[at]);
        let bone = bones[first_bone + meshes[at + 1u].x];
        place += bone.position * pull.w + rotate(bone.rotation, pull.xyz);
        if meshes[at + 1u].y != 0u {
            break;
        }
    }
    return place;
}

// The motions of a bending mesh's corners follow the corners themselves.
fn first_motion(tree: Tree, triangle: u32) -> u32 {
    return first_corner(tree, LEAF * tree.leaves + triangle);
}

// Stores the motion of a point's nearest surface beside its distance, which is at `word`.
fn store_motion(build: Build, word: u32, point: vec3f, nearest: Nearest) {
    if build.is_bending == 0u {
        return;
    }
    let foot = point - nearest.away * nearest.gap;
    let at = first_corner(build.tree, nearest.triangle);
    let a = trees[at].xyz - foot;
    let b = trees[at + 1u].xyz - foot;
    let c = trees[at + 2u].xyz - foot;
    // The areas across from the corners. A triangle that has none weighs its corners alike.
    let weights = vec3f(length(cross(b, c)), length(cross(c, a)), length(cross(a, b))) + 1e-12;
    let moves = first_motion(build.tree, nearest.triangle);
    let motions = mat3x3f(trees[moves].xyz, trees[moves + 1u].xyz, trees[moves + 2u].xyz);
    let motion = motions * (weights / dot(weights, vec3f(1.0)));
    for (var axis = 0u; axis < 3u; axis++) {
        fields[word + (axis + 1u) * build.motion_stride] = bitcast<u32>(motion[axis]);
    }
}

// A thread skins a triangle, and a workgroup fits the boxes of the branch that its triangles make.
@compute @workgroup_size(SKIN_THREADS)
fn skin(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) counts: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let build = builds[id.z];
    let first = workgroup_number(id, counts) * SKIN_THREADS;
    if first >= LEAF * build.tree.leaves {
        return;
    }
    let triangle = first + lane;
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var k = 0u; k < 3u; k++) {
        let pulls = meshes[build.mesh + triangle][k];
        let place = skinned_vertex(build, pulls, build.bones);
        if build.is_bending != 0u {
            let motion = skinned_vertex(build, pulls, build.end_bones) - place;
            trees[first_motion(build.tree, triangle) + k] = vec4f(motion, 0.0);
        }
        let corner = round((place / build.cell - build.low) * SNAP) / SNAP;
        trees[first_corner(build.tree, triangle) + k] = vec4f(corner, 0.0);
        low = min(low, corner);
        high = max(high, corner);
    }
    for (var width = 2u; width <= SKIN_THREADS; width *= 2u) {
        lows[lane] = low;
        highs[lane] = high;
        workgroupBarrier();
        low = min(low, lows[lane ^ (width / 2u)]);
        high = max(high, highs[lane ^ (width / 2u)]);
        workgroupBarrier();
        if width >= LEAF && lane % width == 0u {
            let at = build.tree.first + 2u * ((LEAF * build.tree.leaves + triangle) / width);
            trees[at] = vec4f(low, 0.0);
            trees[at + 1u] = vec4f(high, 0.0);
        }
    }
}

// One workgroup fits the boxes above those branches, a level at a time.
@compute @workgroup_size(TILE)
fn fit(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tree = builds[id.z].tree;
    for (var level = LEAF * tree.leaves / SKIN_THREADS / 2u; level > 0u; level /= 2u) {
        for (var node = level + lane; node < 2u * level; node += TILE) {
            let children = tree.first + 4u * node;
            trees[tree.first + 2u * node] = min(trees[children], trees[children + 2u]);
            trees[tree.first + 2u * node + 1u] = max(trees[children + 1u], trees[children + 3u]);
        }
        storageBarrier();
    }
    if lane == 0u {
        atomicStore(&fine_counts[id.z], 0u);
    }
}

// The cross product of two vectors of whole numbers. Its sign is exact: a small one does not wrap as an integer.
fn exact_cross(a: vec2f, b: vec2f) -> f32 {
    let rough = a.x * b.y - a.y * b.x;
    return select(f32(i32(a.x) * i32(b.y) - i32(a.y) * i32(b.x)), rough, abs(rough) > 1e9);
}

// Swapping an edge's ends negates all three tests, so a ray through an edge meets just one of its triangles.
fn side_of(area: f32, start: vec2f, end: vec2f) -> f32 {
    let tie_break = select(end.x - start.x, start.y - end.y, start.y != end.y);
    return sign(select(tie_break, area, area != 0.0));
}

// 1 if the ray from the origin along +x leaves through the triangle, -1 if it enters, else 0.
fn crossing(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let areas = vec3f(exact_cross(b.yz, c.yz), exact_cross(c.yz, a.yz), exact_cross(a.yz, b.yz));
    let sides = vec3f(side_of(areas.x, b.yz, c.yz), side_of(areas.y, c.yz, a.yz), side_of(areas.z, a.yz, b.yz));
    let ahead = dot(areas, vec3f(a.x, b.x, c.x)) * sides.x > 0.0;
    return select(0.0, sides.x, ahead && all(sides == sides.xxx));
}

// -1 if the surface wraps the point, or else 1.
fn side_at(build: Build, point: vec3f) -> f32 {
    let tree = build.tree;
    var winding = 0.0;
    var node = 1u - build.is_sheet;
    while node != 0u {
        let low = trees[tree.first + 2u * node].yz;
        let met = all(point <= trees[tree.first + 2u * node + 1u].xyz) && all(point.yz >= low);
        if met && node < tree.leaves {
            node *= 2u;
            continue;
        }
        for (var k = 0u; k < LEAF && met; k++) {
            let at = first_corner(tree, LEAF * (node - tree.leaves) + k);
            let a = (trees[at].xyz - point) * SNAP;
            winding += crossing(a, (trees[at + 1u].xyz - point) * SNAP, (trees[at + 2u].xyz - point) * SNAP);
        }
        // Up past the right children, and across; past the last leaf, that leads to zero.
        node >>= firstTrailingBit(~node);
        node += u32(node != 0u);
    }
    return select(1.0, -1.0, winding != 0.0);
}

fn shell_of(build: Build) -> f32 {
    return f32(build.is_sheet) * SHELL;
}

fn stored(build: Build, signed_gap: f32) -> u32 {
    return bitcast<u32>((signed_gap - shell_of(build)) * build.cell);
}

fn unfold(index: u32, counts: vec3u) -> vec3u {
    return vec3u(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y);
}

// A thread measures a brick's corner, and claims fine nodes for it if its centre is near the surface.
@compute @workgroup_size(TILE)
fn measure_bricks(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) counts: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let build = builds[id.z];
    let index = workgroup_number(id, counts) * TILE + lane;
    let brick = unfold(index, build.counts);
    if brick.z >= build.counts.z {
        return;
    }
    let corner = vec3f(brick * BRICK);
    let nearest = nearest_triangle(build.tree, corner, 1e15, EXACT_WITHIN);
    fields[build.bricks + 2u * index] = stored(build, nearest.gap * side_at(build, corner));
    store_motion(build, build.bricks + 2u * index, corner, nearest);

    var first_node = u32(COARSE);
    let range = FINE_RANGE + abs(build.margin) + shell_of(build);
    let centre = corner + BRICK / 2;
    let centre_gap = nearest_triangle(build.tree, centre, range, HUGE).gap;
    if centre_gap < range && all(brick + 1u < build.counts) {
        let slot = atomicAdd(&fine_counts[id.z], 1u);
        if slot < build.capacity {
            first_node = build.nodes + slot * BRICK_WORDS;
            fields[first_node + BRICK_NODES] = index;
            fields[first_node + BRICK_NODES + 1u] = bitcast<u32>(centre_gap * side_at(build, centre));
        }
    }
    fields[build.bricks + 2u * index + 1u] = first_node;
}

// A workgroup measures a fine brick. Its centre's distance bounds each search, and settles most nodes' sides.
@compute @workgroup_size(BRICK_WORDS)
fn measure_nodes(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) counts: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let build = builds[id.z];
    let slot = workgroup_number(id, counts);
    if slot >= min(atomicLoad(&fine_counts[id.z]), build.capacity) || lane >= BRICK_NODES {
        return;
    }
    let first_node = build.nodes + slot * BRICK_WORDS;
    let within = unfold(lane, vec3u(BRICK + 1u));
    let point = vec3f(unfold(fields[first_node + BRICK_NODES], build.counts) * BRICK + within);
    let centre_gap = bitcast<f32>(fields[first_node + BRICK_NODES + 1u]);
    let offset = length(vec3f(within) - BRICK / 2) + 0.01;
    let nearest = nearest_triangle(build.tree, point, abs(centre_gap) + offset, HUGE);
    let gap = nearest.gap;
    // Two empty balls that overlap are on the same side.
    var side = sign(centre_gap);
    if abs(centre_gap) + gap <= offset {
        side = side_at(build, point);
    }
    fields[first_node + lane] = stored(build, gap * side);
    store_motion(build, first_node + lane, point, nearest);
}
