// The rod model, which taut-hair's `rod` module derives:
//
//     Σ ½ dxᵀ W dx − f·dx  +  Σ ½ K |t − t_parent|² − g·(t − t_parent) + ½ γ |t|²,     dx_next = dx + t × e
//
// Here a point's loads and contacts are found within the sweep from the tip, which saves the CPU's passes over memory.

// Seven planes of points, which the sweep from the tip leaves for the sweep back, and one for holds on faces.
@group(0) @binding(8) var<storage, read_write> scratch: array<vec4f>;

const KEEPS_LENGTHS = true;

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

fn both_loads(a: Load, b: Load) -> Load {
    return Load(sum(a.weight, b.weight), a.force + b.force);
}

// Inertia, drag, other hair, wind, a tie and the colliders. `e` is the segment that ends at the point.
fn load_point(strand: Strand, roots: Roots, i: u32, e: vec3f, gravity: vec3f, wind: vec3f, travel: f32) -> Load {
    let item = item_of(strand, i);
    let now = now_at(item);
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
        load = both_loads(load, contact(k, strand, roots, i, coast, gravity, travel));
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

// The load is kept only by the last pass, since the holds lie in its place.
fn store_row(item: u32, row: Row, is_last: bool) {
    scratch[in_scratch(0u, item)] = vec4f(row.turn, row.follow.off.x);
    scratch[in_scratch(1u, item)] = vec4f(row.follow.diagonal, row.follow.off.y);
    scratch[in_scratch(2u, item)] = vec4f(row.yielding[0], row.follow.off.z);
    scratch[in_scratch(3u, item)] = vec4f(row.yielding[1], row.load.weight.off.x);
    scratch[in_scratch(4u, item)] = vec4f(row.yielding[2], row.load.weight.off.y);
    if is_last {
        scratch[in_scratch(5u, item)] = vec4f(row.load.weight.diagonal, row.load.weight.off.z);
        scratch[in_scratch(6u, item)] = vec4f(row.load.force, 0.0);
    }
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
fn eliminate(strand: Strand, roots: Roots, travel: f32, has_holds: bool, is_last: bool) {
    let lag = bitcast<vec2f>(strand_constant(AIR, strand.slot).xy);
    let wind = unrotate(roots.next.rotation, groom.wind) * (1.0 + dot(groom.gust, lag));
    let gravity = unrotate(roots.next.rotation, groom.gravity);
    let firm = PENALTY * f32(strand.count);
    var beyond = Beyond();
    // This point's share of the hold on the next segment.
    var shared_load = Load();
    // The place, and the last step's tension times length.
    var end = state[of_point(NOW, item_of(strand, strand.count - 1u))];
    var own = state[of_point(TURN, item_of(strand, strand.count - 1u))];
    for (var i = strand.count - 1u; i >= strand.pins; i--) {
        let item = item_of(strand, i);
        let start = state[of_point(NOW, item - TILE)];
        let parent = state[of_point(TURN, item - TILE)];
        let spring = bitcast<vec4f>(point_constant(SPRING, item));
        let e = end.xyz - start.xyz;
        var load = both_loads(load_point(strand, roots, i, e, gravity, wind, travel), shared_load);
        var pivot = Sym();
        shared_load = Load();
        if has_holds {
            let hold = load_hold(item);
            load = both_loads(load, held_load(hold, hold.share, firm));
            load = both_loads(load, face_load(item, firm));
            shared_load = held_load(hold, 1.0 - hold.share, firm);
            pivot = pivot_weight(hold, e, firm);
        }
        var cost = cross_segment(beyond, load, e);
        cost.c = sum(cost.c, pivot);

        let torque = joint_torque(parent, own, spring);
        let k = spring.w * (1.0 + groom.bend_damping / groom.h);
        let tension = max(end.w, abs(dot(cost.force, e)) * SUDDEN_TENSION);
        let guard = abs(dot(cost.c.diagonal, vec3f(1.0))) * ROUNDING_GUARD;
        let block = factor(Sym(cost.c.diagonal + (k + tension + guard), cost.c.off), k);
        let turn = solve(block, cost.torque + torque);
        let follow = inverse_times(block, k);
        let yielding = mat3x3f(solve(block, cost.b[0]), solve(block, cost.b[1]), solve(block, cost.b[2]));
        store_row(item, Row(turn, follow, yielding, load), is_last);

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
struct Layout {
    // Where the last point lands, and its move in the linear model.
    place: vec3f,
    moved: vec3f,
    // Where it was, and where it was authored.
    before: vec3f,
    authored: vec3f,
    // The turn and the new rotation of the segment before it.
    turn: vec3f,
    rotation: vec4f,
}

fn first_layout(strand: Strand) -> Layout {
    let place = now_at(item_of(strand, strand.pins - 1u));
    return Layout(place, vec3f(), place, place, vec3f(), UNTURNED);
}

fn extend(laid: Layout, item: u32, row: Row) -> Layout {
    let before = now_at(item);
    let authored = rest_at(item).place;
    let turn = row.turn + whole(row.follow) * laid.turn - row.yielding * laid.moved;
    let old = state[of_point(TURN, item)];
    let rotation = normalize(old + product(vec4f(0.5 * turn, 0.0), old));
    let place = laid.place + rotate(rotation, authored - laid.authored);
    return Layout(place, laid.moved + cross(turn, before - laid.before), before, authored, turn, rotation);
}

// Takes the step that was solved.
fn apply(strand: Strand, roots: Roots) -> Outcome {
    var laid = first_layout(strand);
    var stir = 0.0;
    for (var i = strand.pins; i < strand.count; i++) {
        let item = item_of(strand, i);
        let row = load_row(item);
        laid = extend(laid, item, row);
        let lag = roots.carry.position + swing(roots.carry.rotation, laid.before);
        state[of_point(NOW, item)] = vec4f(laid.place, 0.0);
        state[of_point(BEFORE, item)] = vec4f(laid.before, 0.0);
        state[of_point(MOTION, item)] = vec4f(laid.place - laid.before - lag, 0.0);
        state[of_point(TURN, item)] = laid.rotation;
        scratch[in_scratch(6u, item)] = vec4f(row.load.force - whole(row.load.weight) * laid.moved, 0.0);
        stir = max(stir, length_bound(laid.place - laid.before));
    }
    return Outcome(stir, length_bound(laid.place));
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
    let has_holds = may_snag(strand);
    var travel = 0.0;
    if has_holds {
        travel = strand_travel(strand, roots);
    }
    for (var solves = 0u; solves <= EDGE_PASSES; solves++) {
        let is_last = !(has_holds && revise_holds(strand, roots, travel, solves)) || solves == EDGE_PASSES;
        eliminate(strand, roots, travel, has_holds, is_last);
        if is_last {
            break;
        }
    }
    let outcome = apply(strand, roots);
    note_tensions(strand);
    return outcome;
}
