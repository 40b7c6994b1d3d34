// A strand as it is at the last frame.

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

// A point in its root's frame: where it is shown, and where it is between the last two steps.
struct Shown {
    place: vec3f,
    between: vec3f,
}

// The shape of `behind` steps ago, point by point from the root. A rod's segments keep their lengths on the way.
fn show_next(last: Shown, item: u32) -> Shown {
    let now = now_at(item);
    if groom.behind <= 0.0 {
        return Shown(now, now);
    }
    let between = now + (state[of_point(BEFORE, item)].xyz - now) * groom.behind;
    let laid = last.place + unit_or_zero(between - last.between) * rest_at(item).span;
    return Shown(select(between, laid, groom.keeps_lengths != 0u), between);
}
