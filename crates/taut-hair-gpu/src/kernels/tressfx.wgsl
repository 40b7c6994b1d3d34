// The model of AMD's TressFX 4.1, pass for pass as in taut-hair's `tressfx` module.
//
// During a step a point's MOTION holds its previous position, p.

const KEEPS_LENGTHS = false;

struct Verlet {
    now: vec3f,
    previous: vec3f,
}

fn set_now(item: u32, now: vec3f) {
    state[of_point(NOW, item)] = vec4f(now, 0.0);
}

// Turns `v` by the shortest rotation from one unit vector to another, as two reflections.
fn swung(start: vec3f, end: vec3f, v: vec3f) -> vec3f {
    let halfway = start + end;
    let turned = v - halfway * (dot(halfway, v) / max(0.5 * squared(halfway), 1e-12)) + end * (2.0 * dot(start, v));
    return select(v, turned, squared(start) * squared(end) > 0.5);
}

fn has_direction(strand: Strand, rest: Rest) -> bool {
    return rest.span > strand.reach * LEAST_SEGMENT;
}

// x' = x + decay (x − p) + g h², then the global pull, then velocity shock propagation: x and p both go part of the
// way with the first segment.
fn integrate(strand: Strand, roots: Roots) {
    let gravity = unrotate(roots.next.rotation, groom.gravity) - groom.carried_weight;
    let pulled = strand_constant(AIR, strand.slot).w;
    var root: Verlet;
    var old_axis = vec3f();
    var axis = vec3f();
    var share = 0.0;
    for (var i = 0u; i < strand.count; i++) {
        let item = item_of(strand, i);
        let rest = rest_at(item);
        let before = now_at(item);
        let moved = carried(roots, item, before);
        var previous = before + moved.lag;
        let coasted = previous + moved.motion * groom.decay + gravity;
        let pull = select(0.0, groom.global_stiffness, i < pulled);
        var now = select(rest.place, coasted + (rest.place - coasted) * pull, rest.free > 0.0);
        if i == 0u {
            root = Verlet(now, previous);
        } else if i < FIRST_BLOWN {
            old_axis = select(vec3f(), unit_or_zero(previous - root.previous), has_direction(strand, rest));
            axis = unit_or_zero(now - root.now);
            let jolted = squared(now - previous - moved.motion) > groom.vsp_accel_threshold * groom.vsp_accel_threshold;
            share = select(groom.vsp_coeff, 1.0, jolted);
        } else {
            now += (root.now + swung(old_axis, axis, now - root.previous) - now) * (share * rest.free);
            previous += (root.now + swung(old_axis, axis, previous - root.previous) - previous) * (share * rest.free);
        }
        set_now(item, now);
        state[of_point(BEFORE, item)] = vec4f(before, 0.0);
        state[of_point(MOTION, item)] = vec4f(previous, 0.0);
    }
}

// One sweep of the local shape constraint, from the root. The strand has at least three points.
fn keep_bends(strand: Strand) {
    let share = 0.5 * min(groom.local_stiffness, MOST_LOCAL_STIFFNESS);
    var last = now_at(strand.first);
    var last_place = rest_at(strand.first).place;
    var now = now_at(item_of(strand, 1u));
    var rest = rest_at(item_of(strand, 1u));
    for (var i = 1u; i + 1u < strand.count; i++) {
        let item = item_of(strand, i);
        let next = now_at(item + TILE);
        let next_rest = rest_at(item + TILE);
        let per_span = select(0.0, reciprocal_or_zero(rest.span), has_direction(strand, rest));
        let authored = (rest.place - last_place) * per_span;
        let error = (now + swung(authored, unit_or_zero(now - last), next_rest.place - rest.place) - next) * share;
        last = now - error * rest.free;
        set_now(item, last);
        now = next + error * next_rest.free;
        last_place = rest.place;
        rest = next_rest;
    }
    set_now(item_of(strand, strand.count - 1u), now);
}

fn blow(strand: Strand, roots: Roots) {
    let fan = bitcast<f32>(strand_constant(AIR, strand.slot).z);
    let wind = unrotate(roots.next.rotation, groom.wind + groom.fan * fan);
    for (var i = u32(FIRST_BLOWN); i + 1u < strand.count; i++) {
        let item = item_of(strand, i);
        let now = now_at(item);
        let along = unit_or_zero(now_at(item + TILE) - now);
        set_now(item, now + (wind - along * dot(wind, along)) * rest_at(item).free);
    }
}

// The move that a free start takes, and a free end takes back, to restore a segment.
fn shortening(along: vec3f, span: f32, free_ends: f32) -> vec3f {
    let present = length(along);
    return along * ((present - span) * reciprocal_or_zero(present * free_ends));
}

// Restores the segments that end at odd points, and then the others. The second sweep follows one point behind.
fn keep_lengths(strand: Strand) {
    var held = vec3f();
    var held_free = 0.0;
    for (var i = 0u; i < strand.count; i += 2u) {
        let item = item_of(strand, i);
        let even_rest = rest_at(item);
        var even = now_at(item);
        var odd = vec3f();
        var odd_free = 0.0;
        if i + 1u < strand.count {
            let odd_rest = rest_at(item + TILE);
            odd = now_at(item + TILE);
            odd_free = odd_rest.free;
            let change = shortening(odd - even, odd_rest.span, even_rest.free + odd_free);
            even += change * even_rest.free;
            odd -= change * odd_free;
        }
        if i > 0u {
            let change = shortening(even - held, even_rest.span, held_free + even_rest.free);
            set_now(item - TILE, held + change * held_free);
            even -= change * even_rest.free;
        }
        set_now(item, even);
        held = odd;
        held_free = odd_free;
    }
    if strand.count % 2u == 0u {
        set_now(item_of(strand, strand.count - 1u), held);
    }
}

// Pushes a point out of one collider, and leaves it with the collider's velocity.
fn collide(k: u32, roots: Roots, item: u32, point: Verlet) -> Verlet {
    let margin = obstacles[k].margin;
    let surface = probe(k, transform(obstacles[k].seen[1], transform(roots.next, point.now)), margin);
    if surface.gap >= margin || obstacles[k].is_bending != 0u {
        return point;
    }
    let depth = -gap_to(k, surface.gap, allowance_at(item));
    if depth <= 0.0 {
        return point;
    }
    let seen = compose(obstacles[k].seen[1], roots.next);
    let back = relative(seen, compose(obstacles[k].seen[0], roots.old));
    let now = point.now + unrotate(seen.rotation, surface.normal) * min(depth, obstacles[k].push_limit);
    return Verlet(now, transform(roots.carry, transform(back, now)));
}

// The leash, the clamp on speed and the colliders, none of which ties one point to another.
fn finish(strand: Strand, roots: Roots) -> Outcome {
    let leash = strand.reach * LEASH;
    let limit = groom.clamp_position_delta;
    var outcome = Outcome();
    for (var i = 0u; i < strand.count; i++) {
        let item = item_of(strand, i);
        var point = Verlet(now_at(item), state[of_point(MOTION, item)].xyz);
        if squared(point.now) > leash * leash {
            point.now = unit_or_zero(point.now) * leash;
        }
        if squared(point.now - point.previous) > limit * limit {
            point.previous = point.now - unit_or_zero(point.now - point.previous) * limit;
        }
        let collides = i >= groom.skipped_roots && rest_at(item).free > 0.0;
        for (var k = 0u; k < groom.obstacles && collides; k++) {
            point = collide(k, roots, item, point);
        }
        set_now(item, point.now);
        state[of_point(MOTION, item)] = vec4f(point.now - point.previous, 0.0);
        let stir = length_bound(point.now - state[of_point(BEFORE, item)].xyz);
        outcome = Outcome(max(outcome.stir, stir), outcome.witness + stir);
    }
    return outcome;
}

fn move_strand(strand: Strand, roots: Roots) -> Outcome {
    integrate(strand, roots);
    for (var sweep = 0u; sweep < groom.local_iterations && strand.count > 2u; sweep++) {
        keep_bends(strand);
    }
    if any(groom.wind != vec3f()) {
        blow(strand, roots);
    }
    for (var sweep = 0u; sweep < groom.length_iterations; sweep++) {
        keep_lengths(strand);
    }
    for (var k = 0u; k < groom.obstacles; k++) {
        sweep_collider(k, strand, roots);
    }
    return finish(strand, roots);
}
