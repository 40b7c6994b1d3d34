// Writes guides and followers out in the world's axes. The z of a dispatch is 0 for guides, and counts their followers.

// `records::Look` writes it.
struct Look {
    shelves: Shelves,
    // From the caller's origin.
    @align(16) head: Pose,
    // For each group of detail.
    radii: vec4f,
    // How far the frame is behind the last step, as a share of a step.
    behind: f32,
    keeps_lengths: u32,
    follow_radius: f32,
    tip_separation: f32,
}

@group(0) @binding(0) var<uniform> groom: Look;
// For each drawn strand: its offset in its root's frame for a `follow_radius` of 1, and the index of its first point.
@group(0) @binding(4) var<storage> placings: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> points: array<vec4f>;

// Hangs the shape of `behind` steps ago from the present root. A rod's segments keep their lengths on the way.
@compute @workgroup_size(TILE)
fn draw(thread: Thread) {
    let strand = strand_of(thread);
    if strand.count == 0u {
        return;
    }
    let root = compose(groom.head, root_pose(strand, 0u));
    let placing = placings[strand.number * thread.tiles.z + thread.tile.z];
    let offset = bitcast<vec3f>(placing.xyz) * groom.follow_radius;
    var last = vec3f();
    var laid = vec3f();
    for (var i = 0u; i < strand.count; i++) {
        let item = item_of(strand, i);
        var place = now_at(item);
        if groom.behind > 0.0 {
            place += (state[of_point(BEFORE, item)].xyz - place) * groom.behind;
            laid += unit_or_zero(place - last) * rest_at(item).span;
            last = place;
            place = select(place, laid, groom.keeps_lengths != 0u);
        }
        let spread = 1.0 + groom.tip_separation * f32(i) / f32(strand.count);
        points[placing.w + i] = vec4f(transform(root, place + offset * spread), groom.radii[strand.group]);
    }
}
