// A rod's points against colliders, as in taut-hair's `rod::contact` module.

fn film_depth(firm: f32) -> f32 {
    return FILM * EARTH * groom.h * groom.h / firm;
}

// How near a collider must be to matter to a point that is at rest on it.
fn least_range(k: u32, firm: f32) -> f32 {
    return obstacles[k].margin + film_depth(firm) * sqrt(firm) + length(groom.gravity);
}

// Coulomb's friction, as the damper that would give μ N at the last step's sliding speed.
fn grip_of(push: f32, normal: vec3f, velocity: vec3f, firm: f32) -> f32 {
    let sliding = length(velocity - normal * dot(normal, velocity));
    return min(groom.friction * push / (sliding + film_depth(firm) * 1e-3), firm);
}

// Whether an edge of the segment before point i stands in for the point's own contact.
fn is_covered(k: u32, strand: Strand, roots: Roots, i: u32, end: End, travel: f32) -> bool {
    if strand.longest_segment <= obstacles[k].shortest_segment || i <= max(strand.pins, groom.skipped_roots) {
        return false;
    }
    let range = snag_range(k, strand, roots, travel);
    let start = end_at(k, roots, item_of(strand, i - 1u), range + strand.longest_segment);
    return find_edge(k, start, end, i + 1u == strand.count, range).covers;
}

// A spring inside the collider, a film that damps the approach outside it, and friction.
fn contact(k: u32, strand: Strand, roots: Roots, i: u32, coast: vec3f, gravity: vec3f, travel: f32) -> Load {
    let item = item_of(strand, i);
    let now = now_at(item);
    let firm = PENALTY * f32(strand.count);
    let film = film_depth(firm);
    // The point is probed where it was on the collider when the step began, so it cannot have passed through.
    let was = transform(obstacles[k].seen[0], transform(roots.old, now));
    let drift = transform(obstacles[k].seen[1], transform(roots.next, now)) - was;
    let range = least_range(k, firm) + (length(drift) + obstacles[k].travel + length(coast)) * BRAKING_STEPS;
    let surface = probe(k, was, range);
    if surface.gap >= range {
        return Load();
    }
    let to_collider = product(obstacles[k].seen[1].rotation, roots.next.rotation);
    let normal = unrotate(to_collider, surface.normal);
    let slip = unrotate(to_collider, drift - surface.motion);
    let gap = gap_to(k, surface.gap, allowance_at(item));
    let velocity = slip + coast;

    let open = max(gap, 0.0);
    let approach = -(dot(normal, velocity) * BRAKING_STEPS + min(dot(normal, gravity), 0.0));
    let per_gap = 1.0 / (open + film);
    let closeness = film * per_gap;
    let hold = min(max(firm * closeness * closeness - 1.0, (approach - open) * per_gap * BRAKED_MASS), firm);
    if hold <= 0.0 || is_covered(k, strand, roots, i, End(was, surface, allowance_at(item)), travel) {
        return Load();
    }
    let push = min(open - gap, obstacles[k].push_limit) * firm;
    let grip = grip_of(push, normal, velocity, firm);
    return Load(outer(normal, hold - grip, grip), normal * (push - (hold - grip) * dot(normal, slip)) - slip * grip);
}
