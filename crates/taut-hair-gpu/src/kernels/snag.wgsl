// A rod's segments against edges and its points against plates, as in taut-hair's `rod::snag` module: the step is
// solved again with a firm spring wherever the last solution ended in one. Each pass finds the barriers afresh, which
// saves memory.

// A segment's hold on an edge, at a share of the way along it. The normal is zero if there is none.
struct Hold {
    normal: vec3f,
    share: f32,
    force: vec3f,
    grip: f32,
}

// Holds lie where the last pass leaves the loads.
fn store_hold(item: u32, hold: Hold) {
    scratch[in_scratch(5u, item)] = vec4f(hold.normal, hold.share);
    scratch[in_scratch(6u, item)] = vec4f(hold.force, hold.grip);
}

fn load_hold(item: u32) -> Hold {
    let first = scratch[in_scratch(5u, item)];
    let second = scratch[in_scratch(6u, item)];
    return Hold(first.xyz, first.w, second.xyz, second.w);
}

// A point's hold on a face is its normal n, and the value that it wants for n·dx.
fn face_load(item: u32, firm: f32) -> Load {
    let hold = scratch[in_scratch(7u, item)];
    return Load(outer(hold.xyz, firm, 0.0), hold.xyz * (hold.w * firm));
}

// factor v vᵀ + diagonal I.
fn outer(v: vec3f, factor: f32, diagonal: f32) -> Sym {
    let scaled = v * factor;
    return Sym(scaled * v + diagonal, scaled.xxy * v.yzz);
}

// One end's share of a hold.
fn held_load(hold: Hold, share: f32, firm: f32) -> Load {
    return Load(outer(hold.normal, (firm - hold.grip) * share, hold.grip * share), hold.force * share);
}

// What a hold adds to the weight of its segment's turn: it lets the segment pivot.
fn pivot_weight(hold: Hold, e: vec3f, firm: f32) -> Sym {
    let freed = -hold.share * (1.0 - hold.share);
    let about_normal = outer(cross(e, hold.normal), (firm - hold.grip) * freed, hold.grip * squared(e) * freed);
    return sum(about_normal, outer(e, -hold.grip * freed, 0.0));
}

// Whether any collider may be sharp enough for this strand's segments.
fn may_snag(strand: Strand) -> bool {
    var any_sharp = false;
    for (var k = 0u; k < groom.obstacles; k++) {
        any_sharp |= strand.longest_segment > obstacles[k].shortest_segment;
    }
    return any_sharp;
}

// A bound on how far any point coasts.
fn strand_travel(strand: Strand, roots: Roots) -> f32 {
    var travel = 0.0;
    for (var i = strand.pins; i < strand.count; i++) {
        travel = max(travel, length_bound(coast_of(roots, item_of(strand, i))));
    }
    return travel;
}

fn coast_of(roots: Roots, item: u32) -> vec3f {
    let moved = carried(roots, item, now_at(item));
    return moved.lag + moved.motion;
}

// How near a collider must be to matter to a strand whose points coast by `travel`.
fn snag_range(k: u32, strand: Strand, roots: Roots, travel: f32) -> f32 {
    return least_range(k, PENALTY * f32(strand.count)) + (travel + slip_bound(k, roots, strand.reach)) * BRAKING_STEPS;
}

fn end_at(k: u32, roots: Roots, item: u32, range: f32) -> End {
    let place = transform(obstacles[k].seen[0], transform(roots.old, now_at(item)));
    return End(place, probe(k, place, range), allowance_at(item));
}

struct Found {
    hold: Hold,
    face: vec4f,
    // Whether there is any barrier that a later solution could meet.
    is_near: bool,
}

// The deepest edge and face that the segment before point i is in, if deeper than `known`. `laid` are the solutions at
// its two ends; at first there are none, and the segment keeps still on each edge.
fn find_hold(
    strand: Strand,
    roots: Roots,
    i: u32,
    travel: f32,
    known: vec2f,
    laid: array<Layout, 2>,
    is_first: bool,
) -> Found {
    let item = item_of(strand, i);
    let firm = PENALTY * f32(strand.count);
    let start = now_at(item - TILE);
    let end = now_at(item);
    var found = Found();
    var deepest = known;
    for (var k = 0u; k < groom.obstacles; k++) {
        if strand.longest_segment <= obstacles[k].shortest_segment {
            continue;
        }
        let range = snag_range(k, strand, roots, travel);
        let sight = range + strand.longest_segment;
        let last = end_at(k, roots, item, sight);
        if last.surface.gap >= sight {
            continue;
        }
        let first = end_at(k, roots, item - TILE, sight);
        let frame = compose(obstacles[k].seen[1], roots.next);
        let sharp = find_edge(k, first, last, i + 1u == strand.count, range);
        if squared(sharp.axis) > 0.0 {
            found.is_near = true;
            let edge = edge_seen_from(sharp, frame);
            let start_drift = untransform(frame, first.place) + edge.motion - start;
            let end_drift = untransform(frame, last.place) + edge.motion - end;
            let resting = cross_edge(edge, start + start_drift, end + end_drift);
            let drift = mix(start_drift, end_drift, resting.share);
            var crossing = cross_edge(edge, start + drift, end + drift);
            var moved = drift;
            if !is_first {
                crossing = cross_edge(edge, laid[0].place, laid[1].place);
                moved = mix(laid[0].moved, laid[1].moved, crossing.share);
            }
            if crossing.depth > deepest.x {
                deepest.x = crossing.depth;
                let velocity = mix(coast_of(roots, item - TILE), coast_of(roots, item), resting.share) - drift;
                let grip = grip_of(max(resting.depth, 0.0) * firm, resting.normal, velocity, firm);
                found.hold = hold_at(crossing, moved, drift, grip, firm);
            }
        }
        if last.surface.gap < range && !sharp.covers {
            found.is_near = true;
            let crossing = cross_face(k, last, rest_at(item).span, frame, laid[1].place);
            if !is_first && crossing.depth > deepest.y {
                deepest.y = crossing.depth;
                found.face = vec4f(crossing.normal, crossing.depth + dot(crossing.normal, laid[1].moved));
            }
        }
    }
    return found;
}

// n·(dx − moved) = depth, and friction holds the rest of dx to the drift.
fn hold_at(crossing: Crossing, moved: vec3f, drift: vec3f, grip: f32, firm: f32) -> Hold {
    let normal = crossing.normal;
    let force = normal * ((crossing.depth + dot(normal, moved)) * firm) + (drift - normal * dot(normal, drift)) * grip;
    return Hold(normal, crossing.share, force, grip);
}

// Sets the holds for a pass, from the last pass's solution. Says whether that changed any, or for the first pass
// whether any barrier is near.
fn revise_holds(strand: Strand, roots: Roots, travel: f32, solves: u32) -> bool {
    let firm = PENALTY * f32(strand.count);
    var changed = false;
    var laid = first_layout(strand);
    for (var i = strand.pins; i < strand.count; i++) {
        let item = item_of(strand, i);
        let before = laid;
        var hold = Hold();
        var face = vec4f();
        if solves > 0u {
            laid = extend(before, item, load_row(item));
            hold = load_hold(item);
            face = scratch[in_scratch(7u, item)];
        }
        let are_held = vec2f(squared(hold.normal), squared(face.xyz)) > vec2f();
        let moved = mix(before.moved, laid.moved, hold.share);
        let shortfalls = vec2f(dot(hold.normal, hold.force / firm - moved), face.w - dot(face.xyz, laid.moved));
        let known = select(vec2f(), max(shortfalls, vec2f()) + rest_at(item).span * EDGE_TOLERANCE, are_held);
        if solves <= RELEASE_PASSES && shortfalls.x < 0.0 {
            hold = Hold();
            changed = true;
        }
        if solves <= RELEASE_PASSES && shortfalls.y < 0.0 {
            face = vec4f();
            changed = true;
        }
        if i > max(strand.pins, groom.skipped_roots) {
            let found = find_hold(strand, roots, i, travel, known, array(before, laid), solves == 0u);
            changed |= solves == 0u && found.is_near;
            if squared(found.hold.normal) > 0.0 {
                hold = found.hold;
                changed = true;
            }
            if squared(found.face.xyz) > 0.0 {
                face = found.face;
                changed = true;
            }
        }
        store_hold(item, hold);
        scratch[in_scratch(7u, item)] = face;
    }
    return changed;
}
