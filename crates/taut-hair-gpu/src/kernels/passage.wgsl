// How a strand that has taken its step moved past one collider, as in taut-hair's `collider::passage` module.

struct Passage {
    // The root frame in the collider's, at the start and the end of the step.
    old: Pose,
    next: Pose,
    // A point that began farther than this from the surface has not met it.
    range: f32,
    // The longest segment as the step began.
    longest: f32,
}

fn before_at(item: u32) -> vec3f {
    return state[of_point(BEFORE, item)].xyz;
}

fn passage_of(k: u32, strand: Strand, roots: Roots) -> Passage {
    var travel = 0.0;
    var longest = 0.0;
    var reach = 0.0;
    for (var i = 1u; i < strand.count; i++) {
        let item = item_of(strand, i);
        travel = max(travel, length_bound(now_at(item) - before_at(item)));
        longest = max(longest, distance(before_at(item), before_at(item - TILE)));
        reach = max(reach, length(before_at(item)));
    }
    let old = compose(obstacles[k].seen[0], roots.old);
    let next = compose(obstacles[k].seen[1], roots.next);
    return Passage(old, next, obstacles[k].margin + travel + slip_bound(k, roots, reach), longest);
}
