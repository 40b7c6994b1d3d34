// Writes guides and followers out in the world's axes. The z of a dispatch is 0 for guides, and counts their followers.

// For each drawn strand: its offset in its root's frame for a `follow_radius` of 1, and the index of its first point.
@group(0) @binding(4) var<storage> placings: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> points: array<vec4f>;

@compute @workgroup_size(TILE)
fn draw(thread: Thread) {
    let strand = strand_of(thread);
    if strand.count == 0u {
        return;
    }
    let root = compose(groom.head, root_pose(strand, 0u));
    let placing = placings[strand.number * thread.tiles.z + thread.tile.z];
    let offset = bitcast<vec3f>(placing.xyz) * groom.follow_radius;
    var shown = Shown();
    for (var i = 0u; i < strand.count; i++) {
        shown = show_next(shown, item_of(strand, i));
        let spread = 1.0 + groom.tip_separation * f32(i) / f32(strand.count);
        points[placing.w + i] = vec4f(transform(root, shown.place + offset * spread), groom.radii[strand.group]);
    }
}
