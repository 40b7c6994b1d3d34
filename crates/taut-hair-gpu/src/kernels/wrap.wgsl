// Continuous collision of segments with thin edges, which taut-hair's `collider::wrap` module derives.

// The edge that the segments so far have seen best.
struct Estimate {
    // Less its soft skin.
    edge: Edge,
    // A point's distance from its axis, less that from the surface.
    fit: f32,
    // The squared difference between the two normals that it was found from.
    turn: f32,
    // Whether the last segment has it.
    applies: bool,
}

struct Turned {
    is_turned: bool,
    along: vec3f,
    // The winding number so far, times the edge's axis.
    owed: vec3f,
}

fn across_edge(edge: Edge, v: vec3f) -> vec3f {
    return v - edge.axis * dot(edge.axis, v);
}

fn fit_of(edge: Edge, end: End) -> f32 {
    return length(across_edge(edge, end.place - edge.centre)) - end.surface.gap;
}

// Takes a segment's own edge if that is another one, or a better view.
fn revise_estimate(best: Estimate, k: u32, start: End, end: End, range: f32) -> Estimate {
    let span = distance(end.place, start.place);
    let is_same = best.turn > 0.0 && abs(fit_of(best.edge, end) - best.fit) < span * EDGE_SKIN;
    var found = find_edge(k, start, end, false, range);
    let is_free = cross_edge(found, start.place, end.place).depth > max(found.radius, 0.0);
    let is_thin = squared(found.axis) > 0.0 && found.radius < span;
    found.radius -= span * (EDGE_SKIN * SOFT_SKIN);
    let turn = squared(end.surface.normal - start.surface.normal);
    if is_thin && found.radius > 0.0 && !is_free && (turn > best.turn || !is_same) {
        return Estimate(found, fit_of(found, end), turn, true);
    }
    return Estimate(best.edge, best.fit, best.turn, is_same && !is_free);
}

// A segment's distance from the origin.
fn clearance(start: vec3f, end: vec3f) -> f32 {
    return length(nearest_on_edge(start, end));
}

fn side_about(axis: vec3f, start: vec3f, end: vec3f) -> f32 {
    return sign(dot(axis, cross(start, end)));
}

// How often the loop a b d c about a segment's path from ab to cd winds round an axis through the origin.
fn winding(axis: vec3f, a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> f32 {
    let diagonal = side_about(axis, d, a);
    let first = side_about(axis, a, b) + side_about(axis, b, d) + diagonal;
    let second = side_about(axis, d, c) + side_about(axis, c, a) - diagonal;
    return trunc(first / 2.5) + trunc(second / 2.5);
}

// Turns a segment, which has gone from `before` to `after` in the collider's frame, clear of an edge.
fn clear_edge(edge: Edge, before: mat2x3f, after: mat2x3f, span: f32, owed_so_far: vec3f) -> Turned {
    let a = across_edge(edge, before[0] - edge.centre);
    let b = across_edge(edge, before[1] - edge.centre);
    let start = across_edge(edge, after[0] - edge.centre - edge.motion);
    let along = after[1] - after[0];
    let level = across_edge(edge, along);
    let radius = min(edge.radius, clearance(a, b));
    let owed = sign(dot(edge.axis, owed_so_far));
    let crossed = owed + winding(edge.axis, a, b, start, start + level);
    if crossed == 0.0 && clearance(start, start + level) >= radius {
        return Turned();
    }
    let side = select(side_about(edge.axis, start, level), sign(crossed), crossed != 0.0);
    let shrink = min(span * reciprocal_or_zero(length(along)), 1.0);
    let width = length(level) * shrink;
    let square_tangent = max(squared(start) - radius * radius, 0.0);
    let touch = min(width, sqrt(square_tangent));
    let cosine = min((square_tangent + touch * touch) * reciprocal_or_zero(2.0 * length(start) * touch), 1.0);
    let inwards = -unit_or_zero(start);
    let direction = inwards * cosine + cross(inwards, edge.axis) * (side * sqrt(max(1.0 - cosine * cosine, 0.0)));
    let cleared = direction * width;
    let left = owed + winding(edge.axis, a, b, start, start + cleared);
    return Turned(squared(direction) > 0.5, (along - level) * shrink + cleared, edge.axis * left);
}

// Puts a point somewhere else, with the velocity that takes it there, and turns the segment before it.
fn move_point(item: u32, place: vec3f, old_along: vec3f, along: vec3f) {
    let now = state[of_point(NOW, item)];
    state[of_point(NOW, item)] = vec4f(place, now.w);
    state[of_point(MOTION, item)] += vec4f(place - now.xyz, 0.0);
    if KEEPS_LENGTHS {
        let start = unit_or_zero(old_along);
        let end = unit_or_zero(along);
        let arc = vec4f(cross(start, end), max(1.0 + dot(start, end), 1e-6));
        state[of_point(TURN, item)] = normalize(product(arc, state[of_point(TURN, item)]));
    }
}

// Returns how far the points that it moves have gone in this step.
fn wrap(k: u32, strand: Strand, roots: Roots) -> f32 {
    if strand.longest_segment <= obstacles[k].shortest_segment {
        return 0.0;
    }
    let passage = passage_of(k, strand, roots);
    let range = passage.range + passage.longest;
    let sight = range + passage.longest;
    var last = End(vec3f(), Probe(HUGE, vec3f(), vec3f()), 0.0);
    var best = Estimate();
    var owed = vec3f();
    // Where the model left the last point, and whether it has been moved from there.
    var solved = vec3f();
    var is_led = false;
    var stir = 0.0;
    for (var i = max(strand.pins, groom.skipped_roots); i < strand.count; i++) {
        let item = item_of(strand, i);
        let place = transform(passage.old, before_at(item));
        let end = End(place, probe(k, place, sight), allowance_at(item));
        best.applies = false;
        if max(last.surface.gap, end.surface.gap) < sight {
            best = revise_estimate(best, k, last, end, range);
        }
        let before = mat2x3f(last.place, place);
        let now = now_at(item);
        let along = now - solved;
        last = end;
        solved = now;
        if !(best.applies || is_led) {
            owed = vec3f();
            continue;
        }
        let start = now_at(item - TILE);
        let rest = rest_at(item);
        let led = select(now, start + unit_or_zero(now - start) * rest.span, KEEPS_LENGTHS && is_led);
        let after = mat2x3f(transform(passage.next, start), transform(passage.next, led));
        let turned = clear_edge(best.edge, before, after, rest.span, owed);
        owed = turned.owed;
        if is_led || turned.is_turned {
            is_led = rest.free > 0.0;
            let cleared = select(led, start + unrotate(passage.next.rotation, turned.along), turned.is_turned);
            let wrapped = select(now, cleared, is_led);
            move_point(item, wrapped, along, wrapped - start);
            stir = max(stir, length_bound(wrapped - before_at(item)));
        }
    }
    return stir;
}
