// One groom's strands, a thread to each, in their own root frames as on the CPU.
//
// Every buffer is planes of 16-byte items: first planes with an item for each strand, then planes with one for each
// point. Point i of a strand is TILE items after point i - 1, so neighbouring threads read neighbouring items.

struct Shelves {
    // The items in a plane of strands, and in one of points.
    strands: u32,
    points: u32,
    // The number of bones, or zero for a groom that has no skin.
    bones: u32,
}

@group(0) @binding(1) var<storage> constants: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<vec4f>;
// For a step: all at its start, then all at its end.
@group(0) @binding(3) var<storage> bones: array<Pose>;

struct Strand {
    slot: u32,
    // The item of its root point.
    first: u32,
    // Zero for a spare thread.
    count: u32,
    pins: u32,
    group: u32,
    number: u32,
    reach: f32,
    longest_segment: f32,
}

// A point as it was authored.
struct Rest {
    place: vec3f,
    // The distance to the point before.
    span: f32,
    // 1, or 0 where pinned.
    free: f32,
}

fn strand_constant(plane: u32, slot: u32) -> vec4u {
    return constants[plane * groom.shelves.strands + slot];
}

fn point_constant(plane: u32, item: u32) -> vec4u {
    return constants[STRAND_CONSTANTS * groom.shelves.strands + plane * groom.shelves.points + item];
}

fn of_strand(plane: u32, slot: u32) -> u32 {
    return plane * groom.shelves.strands + slot;
}

fn of_point(plane: u32, item: u32) -> u32 {
    return STRAND_STATES * groom.shelves.strands + plane * groom.shelves.points + item;
}

fn item_of(strand: Strand, point: u32) -> u32 {
    return strand.first + point * TILE;
}

fn now_at(item: u32) -> vec3f {
    return state[of_point(NOW, item)].xyz;
}

fn find_strand(tile: u32, lane: u32) -> Strand {
    let slot = tile * TILE + lane;
    if slot >= groom.shelves.strands {
        return Strand();
    }
    let build = strand_constant(BUILD, slot);
    let reach = bitcast<f32>(strand_constant(ROOT, slot).w);
    let longest_segment = bitcast<f32>(strand_constant(SEGMENTS, slot).x);
    return Strand(slot, build.x, build.y & 0xffffu, build.y >> 16u, build.z, build.w, reach, longest_segment);
}

// How deep a point may stay in the wearer's colliders.
fn allowance_at(item: u32) -> f32 {
    return bitcast<f32>(point_constant(BODY, item).y);
}

// The sign bit of the span marks a pin.
fn rest_at(item: u32) -> Rest {
    let bits = point_constant(REST, item);
    return Rest(bitcast<vec3f>(bits.xyz), bitcast<f32>(bits.w & 0x7fffffffu), f32(1u - (bits.w >> 31u)));
}

// The root frame in the head's, by linear blend skinning with the bones that start at `first_bone`.
fn root_pose(strand: Strand, first_bone: u32) -> Pose {
    let root = bitcast<vec3f>(strand_constant(ROOT, strand.slot).xyz);
    if groom.shelves.bones == 0u {
        return Pose(root, UNTURNED);
    }
    let indices = strand_constant(BONES, strand.slot) + first_bone;
    let weights = bitcast<vec4f>(strand_constant(WEIGHTS, strand.slot));
    if weights.x == 0.0 {
        return Pose(root, UNTURNED);
    }
    let heaviest = bones[indices.x].rotation;
    var blend = Pose(root, vec4f());
    for (var k = 0u; k < 4u; k++) {
        let bone = bones[indices[k]];
        blend.position += (bone.position + swing(bone.rotation, root)) * weights[k];
        blend.rotation += bone.rotation * select(weights[k], -weights[k], dot(bone.rotation, heaviest) < 0.0);
    }
    return Pose(blend.position, normalize(blend.rotation));
}

// Where a thread is in a dispatch that has one for each strand.
struct Thread {
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) tiles: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

fn strand_of(thread: Thread) -> Strand {
    return find_strand(workgroup_number(thread.tile, thread.tiles), thread.lane);
}
