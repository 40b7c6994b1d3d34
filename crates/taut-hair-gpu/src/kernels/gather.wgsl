// Spreads a groom's free points over the grid of hair against hair, which starts cleared.

@group(0) @binding(4) var<storage, read_write> volume: array<atomic<i32>>;

@compute @workgroup_size(TILE)
fn gather(thread: Thread) {
    let strand = strand_of(thread);
    if strand.count == 0u || ((groom.kept_groups >> strand.group) & 1u) == 0u {
        return;
    }
    if all(state[of_strand(SLEEP, strand.slot)].xy == vec2f()) {
        atomicStore(&volume[4 * NODES], 1);
    }
    let root = root_pose(strand, 0u);
    for (var i = strand.pins; i < strand.count; i++) {
        let item = item_of(strand, i);
        let now = now_at(item);
        let motion = rotate(root.rotation, now - state[of_point(BEFORE, item)].xyz);
        let load = vec4f(1.0, clamp(motion / groom.volume_cell, vec3f(-2.0), vec3f(2.0))) * UNIT;
        let cell = cell_about(transform(root, now));
        for (var corner = 0u; corner < 8u; corner++) {
            let parts = vec4i(round(load * share_at(cell, corner)));
            for (var k = 0u; k < 4u; k++) {
                // Slow hair has no momentum to add, and atomics are the whole cost.
                if parts[k] != 0 {
                    atomicAdd(&volume[4u * node_at(cell, corner) + k], parts[k]);
                }
            }
        }
    }
}
