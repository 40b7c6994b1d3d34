// Keeps TressFX's segments on their side of anything sharp, and its points on their side of a plate or a mesh that
// bends, as in taut-hair's `tressfx::contact` module.

// Moves the free ends of the segment before a point by the least that takes it out of an edge, if it is in that.
fn push_segment(edge: Edge, item: u32) -> bool {
    let start = now_at(item - TILE);
    let end = now_at(item);
    let crossing = cross_edge(edge, start, end);
    if crossing.depth <= 0.0 {
        return false;
    }
    let shares = vec2f((1.0 - crossing.share) * rest_at(item - TILE).free, crossing.share * rest_at(item).free);
    let push = crossing.normal * (crossing.depth / max(dot(shares, shares), 0.5));
    set_now(item - TILE, start + push * shares.x);
    set_now(item, end + push * shares.y);
    return true;
}

// Keeps gap + n·(move − surface's move) ≥ 0, and leaves a point that it pushes with the surface's velocity.
fn push_point(k: u32, roots: Roots, item: u32, end: End, old: Pose, next: Pose) {
    let now = now_at(item);
    let moved = transform(next, now) - end.place - end.surface.motion;
    let depth = -(gap_to(k, end.surface.gap, end.allowance) + dot(end.surface.normal, moved));
    if depth > 0.0 {
        let out = now + unrotate(next.rotation, end.surface.normal) * min(depth, obstacles[k].push_limit);
        let start = untransform(old, transform(next, out) - end.surface.motion);
        set_now(item, out);
        state[of_point(MOTION, item)] = vec4f(transform(roots.carry, start), 0.0);
    }
}

fn sweep_collider(k: u32, strand: Strand, roots: Roots) {
    let is_bending = obstacles[k].is_bending != 0u;
    let is_long = strand.longest_segment > obstacles[k].shortest_segment;
    if !is_bending && !is_long {
        return;
    }
    let passage = passage_of(k, strand, roots);
    let old = passage.old;
    let next = passage.next;
    let range = passage.range;
    let sight = range + select(0.0, passage.longest, is_long);
    var last = End(vec3f(), Probe(HUGE, vec3f(), vec3f()), 0.0);
    var last_edge = Edge();
    for (var i = max(strand.pins, groom.skipped_roots); i < strand.count; i++) {
        let item = item_of(strand, i);
        let place = transform(old, before_at(item));
        let end = End(place, probe(k, place, sight), allowance_at(item));
        var sharp = Edge();
        if is_long && max(last.surface.gap, end.surface.gap) < sight {
            sharp = find_edge(k, last, end, i + 1u == strand.count, range);
        }
        let edge = edge_seen_from(sharp, next);
        for (var turns = 0u; turns < EDGE_ROUNDS && squared(edge.axis) > 0.0 && push_segment(edge, item); turns++) {
            if squared(last_edge.axis) > 0.0 {
                push_segment(last_edge, item - TILE);
            }
        }
        last = end;
        last_edge = edge;
        if rest_at(item).free == 0.0 || end.surface.gap >= sight {
            continue;
        }
        if is_bending {
            push_point(k, roots, item, end, old, next);
        } else if end.surface.gap < range && !sharp.covers {
            let crossing = cross_face(k, end, rest_at(item).span, next, now_at(item));
            set_now(item, now_at(item) + crossing.normal * max(crossing.depth, 0.0));
        }
    }
}
