// Reads the grid of hair against hair.

@group(0) @binding(7) var<storage> volume: array<vec4i>;

// Hair that moves may press on any other.
fn is_any_hair_moving() -> bool {
    return groom.crowded != 0u && volume[NODES].x != 0;
}

// The move that the other hair gives a point in this step, in the head's frame. Only density above the authored pushes.
fn push_of_other_hair(place: vec3f, motion: vec3f, authored_density: f32) -> vec3f {
    let cell = cell_about(place);
    var near = vec4f();
    var far = vec4f();
    var sums = vec4f();
    for (var corner = 0u; corner < 4u; corner++) {
        let below = vec4f(volume[node_at(cell, corner)]);
        let above = vec4f(volume[node_at(cell, corner + 4u)]);
        near = vec4f(near.yzw, below.x / UNIT);
        far = vec4f(far.yzw, above.x / UNIT);
        sums += below * share_at(cell, corner) + above * share_at(cell, corner + 4u);
    }
    let density = interpolate(near, far, cell.at);
    let flow = sums.yzw * (groom.volume_cell / max(sums.x, 1.0));
    let excess = max(density.value - SLACK * authored_density, 0.0);
    let thick = density.value + THIN_HAIR;
    let spread = density.rise * (-groom.pressure * excess / (thick * length(vec4f(density.rise, thick))));
    return spread + (flow - motion) * (groom.hair_friction * density.value / thick);
}
