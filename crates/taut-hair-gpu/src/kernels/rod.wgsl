// The rod model, which taut-hair's `rod` module derives:
//
//     Σ ½ dxᵀ W dx − f·dx  +  Σ ½ K |t − t_parent|² − g·(t − t_parent) + ½ γ |t|²,     dx_next = dx + t × e
//
// Here a point's loads and contacts are found within the sweep from the tip, which saves the CPU's passes over memory.

// Seven planes of points, which the sweep from the tip leaves for the sweep back.
@group(0) @binding(8) var<storage, read_write> scratch: array<vec4f>;

// A symmetric matrix.
struct Sym {
    diagonal: vec3f,
    // xy, xz and yz.
    off: vec3f,
}

fn sum(a: Sym, b: Sym) -> Sym {
    return Sym(a.diagonal + b.diagonal, a.off + b.off);
}

fn whole(m: Sym) -> mat3x3f {
    return mat3x3f(vec3f(m.diagonal.x, m.off.xy), vec3f(m.off.x, m.diagonal.y, m.off.z), vec3f(m.off.yz, m.diagonal.z));
}

// L D Lᵀ of a positive-definite matrix. An explicit inverse would lose every digit beside a firm contact.
struct Factors {
    yx: f32,
    zx: f32,
    zy: f32,
    pivots: vec3f,
}

fn factor(m: Sym, least: f32) -> Factors {
    let x = 1.0 / max(m.diagonal.x, least);
    let yx = m.off.x * x;
    let zx = m.off.y * x;
    let y = 1.0 / max(m.diagonal.y - yx * m.off.x, least);
    let coupling = m.off.z - zx * m.off.x;
    let zy = coupling * y;
    return Factors(yx, zx, zy, vec3f(x, y, 1.0 / max(m.diagonal.z - zx * m.off.y - zy * coupling, least)));
}

fn solve(f: Factors, v: vec3f) -> vec3f {
    let forward = v.y - f.yx * v.x;
    let z = (v.z - f.zx * v.x - f.zy * forward) * f.pivots.z;
    let y = forward * f.pivots.y - f.zy * z;
    return vec3f(v.x * f.pivots.x - f.zx * z - f.yx * y, y, z);
}

fn inverse_times(f: Factors, scale: f32) -> Sym {
    let d = f.pivots * scale;
    let corner = f.yx * f.zy - f.zx;
    let xz = corner * d.z;
    let yz = -f.zy * d.z;
    let lean = f.yx * d.y;
    return Sym(vec3f(d.x + f.yx * lean + corner * xz, d.y - f.zy * yz, d.z), vec3f(corner * yz - lean, xz, yz));
}

// W and f of one point.
struct Load {
    weight: Sym,
    force: vec3f,
}

// A spring inside the collider, a film that damps the approach outside it, and Coulomb's friction as a damper.
fn contact(k: u32, roots: Roots, now: vec3f, coast: vec3f, gravity: vec3f, allowance: f32, firm: f32) -> Load {
    let film = FILM * EARTH * groom.h * groom.h / firm;
    // The point is probed where it was on the collider when the step began, so it cannot have passed through.
    let was = transform(obstacles[k].seen[0], transform(roots.old, now));
    let drift = transform(obstacles[k].seen[1], transform(roots.next, now)) - was;
    let travel = length_bound(drift) + length_bound(coast) + length_bound(gravity);
    let range = obstacles[k].margin + film * sqrt(firm) + travel * BRAKING_STEPS;
    let surface = probe(k, was, range);
    if surface.value >= range {
        return Load();
    }
    let to_collider = product(obstacles[k].seen[1].rotation, roots.next.rotation);
    let normal = unrotate(to_collider, surface.rise);
    let slip = unrotate(to_collider, drift);
    let gap = gap_to(k, surface.value, allowance);
    let velocity = slip + coast;
    let leaving = dot(normal, velocity);

    let open = max(gap, 0.0);
    let approach = -(leaving * BRAKING_STEPS + min(dot(normal, gravity), 0.0));
    let per_gap = 1.0 / (open + film);
    let closeness = film * per_gap;
    let hold = min(max(firm * closeness * closeness - 1.0, (approach - open) * per_gap * BRAKED_MASS), firm);
    if hold <= 0.0 {
        return Load();
    }
    let push = min(open - gap, obstacles[k].push_limit) * firm;
    let grip = min(groom.friction * push / (length(velocity - normal * leaving) + film * 1e-3), firm);
    let extra = normal * (hold - grip);
    let weight = Sym(extra * normal + grip, extra.xxy * normal.yzz);
    return Load(weight, normal * push - extra * dot(normal, slip) - slip * grip);
}

// Inertia, drag, other hair, wind, a tie and the colliders. `e` is the segment that ends at the point.
fn load_point(strand: Strand, roots: Roots, i: u32, now: vec3f, e: vec3f, gravity: vec3f, wind: vec3f) -> Load {
    let item = item_of(strand, i);
    let body = bitcast<vec4f>(point_constant(BODY, item));
    let mass = body.x;
    let moved = carried(roots, item, now);
    let coast = moved.lag + moved.motion;
    let drag = groom.air_drag * groom.h;
    var pull = coast + gravity + moved.lag * drag + wind - e * (dot(wind, e) * reciprocal_or_zero(squared(e)));
    if groom.pressure > 0.0 || groom.hair_friction > 0.0 {
        let motion = rotate(roots.old.rotation, now - state[of_point(BEFORE, item)].xyz);
        pull += unrotate(roots.old.rotation, push_of_other_hair(transform(roots.old, now), motion, body.z));
    }
    let firm = PENALTY * f32(strand.count);
    var load = Load(Sym(vec3f(mass * (1.0 / groom.decay + drag)), vec3f()), pull * mass);
    if body.w != 0.0 {
        load.weight.diagonal += vec3f(firm);
        load.force += (rest_at(item).place - now) * firm;
    }
    for (var k = 0u; k < groom.obstacles && i >= groom.skipped_roots; k++) {
        let touch = contact(k, roots, now, coast, gravity, body.y, firm);
        load = Load(sum(load.weight, touch.weight), load.force + touch.force);
    }
    return load;
}

// The least cost of all that lies beyond a point, for its move dx and the turn t of the segment before it:
// ½ dxᵀ A dx + dxᵀ B t + ½ tᵀ C t − force·dx − torque·t. The columns of `b` hold the rows of B.
struct Beyond {
    a: Sym,
    b: mat3x3f,
    c: Sym,
    force: vec3f,
    torque: vec3f,
}

// The rows of [e]× M, from those of M.
fn crossed(e: vec3f, m: mat3x3f) -> mat3x3f {
    return mat3x3f(m[2] * e.y - m[1] * e.z, m[0] * e.z - m[2] * e.x, m[1] * e.x - m[0] * e.y);
}

// Adds a point's load, and moves the point of reference back along its segment: dx becomes dx + t × e.
fn cross_segment(beyond: Beyond, load: Load, e: vec3f) -> Beyond {
    let a = sum(beyond.a, load.weight);
    let rows = whole(a);
    let b = beyond.b + mat3x3f(cross(e, rows[0]), cross(e, rows[1]), cross(e, rows[2]));
    let n = crossed(e, b);
    let o = crossed(e, beyond.b);
    let diagonal = vec3f(n[0].x + o[0].x, n[1].y + o[1].y, n[2].z + o[2].z);
    let c = sum(beyond.c, Sym(diagonal, vec3f(n[0].y + o[1].x, n[0].z + o[2].x, n[1].z + o[2].y)));
    let force = beyond.force + load.force;
    return Beyond(a, b, c, force, beyond.torque + cross(e, force));
}

// The joint's energy is 4 k (1 − w) − 2 P·v, for a relative rotation (v, w). `spring` is (P, k).
fn joint_torque(parent: vec4f, own: vec4f, spring: vec4f) -> vec3f {
    let bend = product(own, conjugate(parent));
    let preload = rotate(parent, spring.xyz);
    let torque = preload * bend.w + cross(bend.xyz, preload) - bend.xyz * (2.0 * spring.w);
    return select(torque, -torque, bend.w < 0.0);
}

// The solution for one segment: t = turn + follow · t_parent − yielding · dx, where dx is its joint's move.
struct Row {
    turn: vec3f,
    follow: Sym,
    yielding: mat3x3f,
    load: Load,
}

fn in_scratch(plane: u32, item: u32) -> u32 {
    return plane * groom.shelves.points + item;
}

fn store_row(item: u32, row: Row) {
    scratch[in_scratch(0u, item)] = vec4f(row.turn, row.follow.off.x);
    scratch[in_scratch(1u, item)] = vec4f(row.follow.diagonal, row.follow.off.y);
    scratch[in_scratch(2u, item)] = vec4f(row.yielding[0], row.follow.off.z);
    scratch[in_scratch(3u, item)] = vec4f(row.yielding[1], row.load.weight.off.x);
    scratch[in_scratch(4u, item)] = vec4f(row.yielding[2], row.load.weight.off.y);
    scratch[in_scratch(5u, item)] = vec4f(row.load.weight.diagonal, row.load.weight.off.z);
    scratch[in_scratch(6u, item)] = vec4f(row.load.force, 0.0);
}

fn load_row(item: u32) -> Row {
    let turn = scratch[in_scratch(0u, item)];
    let follow = scratch[in_scratch(1u, item)];
    let x = scratch[in_scratch(2u, item)];
    let y = scratch[in_scratch(3u, item)];
    let z = scratch[in_scratch(4u, item)];
    let weight = scratch[in_scratch(5u, item)];
    let load = Load(Sym(weight.xyz, vec3f(y.w, z.w, weight.w)), scratch[in_scratch(6u, item)].xyz);
    return Row(turn.xyz, Sym(follow.xyz, vec3f(turn.w, follow.w, x.w)), mat3x3f(x.xyz, y.xyz, z.xyz), load);
}

// From the tip to the root: finds each segment's best turn, for any move of its joint and any turn of its parent.
fn eliminate(strand: Strand, roots: Roots) {
    let lag = bitcast<vec2f>(strand_constant(AIR, strand.slot).xy);
    let wind = unrotate(roots.next.rotation, groom.wind) * (1.0 + dot(groom.gust, lag));
    let gravity = unrotate(roots.next.rotation, groom.gravity);
    var beyond = Beyond();
    // The place, and the last step's tension times length.
    var end = state[of_point(NOW, item_of(strand, strand.count - 1u))];
    var own = state[of_point(TURN, item_of(strand, strand.count - 1u))];
    for (var i = strand.count - 1u; i >= strand.pins; i--) {
        let item = item_of(strand, i);
        let start = state[of_point(NOW, item - TILE)];
        let parent = state[of_point(TURN, item - TILE)];
        let spring = bitcast<vec4f>(point_constant(SPRING, item));
        let e = end.xyz - start.xyz;
        let load = load_point(strand, roots, i, end.xyz, e, gravity, wind);
        let cost = cross_segment(beyond, load, e);

        let torque = joint_torque(parent, own, spring);
        let k = spring.w * (1.0 + groom.bend_damping / groom.h);
        let tension = max(end.w, abs(dot(cost.force, e)) * SUDDEN_TENSION);
        let guard = abs(dot(cost.c.diagonal, vec3f(1.0))) * ROUNDING_GUARD;
        let block = factor(Sym(cost.c.diagonal + (k + tension + guard), cost.c.off), k);
        let turn = solve(block, cost.torque + torque);
        let follow = inverse_times(block, k);
        let yielding = mat3x3f(solve(block, cost.b[0]), solve(block, cost.b[1]), solve(block, cost.b[2]));
        store_row(item, Row(turn, follow, yielding, load));

        let given = transpose(cost.b) * yielding;
        beyond.a.diagonal = cost.a.diagonal - vec3f(given[0].x, given[1].y, given[2].z);
        beyond.a.off = cost.a.off - vec3f(given[1].x, given[2].x, given[2].y);
        beyond.b = yielding * k;
        beyond.c = Sym(k - follow.diagonal * k, follow.off * -k);
        beyond.force = cost.force - turn * cost.b;
        beyond.torque = turn * k - torque;
        end = start;
        own = parent;
    }
}

// From the root to the tip: turns the segments and lays them end to end, which keeps every length exact.
fn apply(strand: Strand, roots: Roots) -> Outcome {
    var place = now_at(item_of(strand, strand.pins - 1u));
    var previous = place;
    var authored = place;
    var moved = vec3f();
    var turn = vec3f();
    var stir = 0.0;
    for (var i = strand.pins; i < strand.count; i++) {
        let item = item_of(strand, i);
        let row = load_row(item);
        let before = now_at(item);
        turn = row.turn + whole(row.follow) * turn - row.yielding * moved;
        moved += cross(turn, before - previous);

        let old = state[of_point(TURN, item)];
        let rotation = normalize(old + product(vec4f(0.5 * turn, 0.0), old));
        let rest = rest_at(item).place;
        place += rotate(rotation, rest - authored);
        let lag = roots.carry.position + swing(roots.carry.rotation, before);
        state[of_point(NOW, item)] = vec4f(place, 0.0);
        state[of_point(BEFORE, item)] = vec4f(before, 0.0);
        state[of_point(MOTION, item)] = vec4f(place - before - lag, 0.0);
        state[of_point(TURN, item)] = rotation;
        scratch[in_scratch(6u, item)] = vec4f(row.load.force - whole(row.load.weight) * moved, 0.0);
        stir = max(stir, length_bound(place - before));
        previous = before;
        authored = rest;
    }
    return Outcome(stir, length_bound(place));
}

// What is left of the loads pulls on each segment, which stiffens it in the next step.
fn note_tensions(strand: Strand) {
    var pull = vec3f();
    var end = now_at(item_of(strand, strand.count - 1u));
    for (var i = strand.count - 1u; i >= strand.pins; i--) {
        let item = item_of(strand, i);
        let start = now_at(item - TILE);
        pull += scratch[in_scratch(6u, item)].xyz;
        state[of_point(NOW, item)] = vec4f(end, abs(dot(pull, end - start)));
        end = start;
    }
}

fn move_strand(strand: Strand, roots: Roots) -> Outcome {
    eliminate(strand, roots);
    let outcome = apply(strand, roots);
    note_tensions(strand);
    return outcome;
}
