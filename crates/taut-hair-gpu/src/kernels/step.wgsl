// What both models' steps share: sleep, the root frames, and recovery from absurd input.

struct Roots {
    // In the head's frame, at the step's start and at its end.
    old: Pose,
    next: Pose,
    // Takes the root frame at the start to that at the end.
    carry: Pose,
    // Whether the head's share of the points' motion is out of date, and the carry that it came from.
    restart: bool,
    last_carry: Pose,
}

// How a point is carried into the new root frame.
struct Carried {
    // The move that would keep it still in the world.
    lag: vec3f,
    // How far it went through the world in the last step.
    motion: vec3f,
}

struct Outcome {
    // How far the fastest point moved in the root frame.
    stir: f32,
    // A sum that any NaN or infinity spoils.
    witness: f32,
}

fn carried(roots: Roots, item: u32, now: vec3f) -> Carried {
    let lag = roots.carry.position + swing(roots.carry.rotation, now);
    let motion = state[of_point(MOTION, item)].xyz;
    if roots.restart {
        let before = state[of_point(BEFORE, item)].xyz;
        return Carried(lag, motion + roots.last_carry.position + swing(roots.last_carry.rotation, before) - lag);
    }
    return Carried(lag, rotate(roots.carry.rotation, motion));
}

// Whether a moving collider is within reach.
fn is_approached(root: vec3f, reach: f32) -> bool {
    for (var k = 0u; k < groom.obstacles; k++) {
        let path = obstacles[k].path;
        if path.w >= 0.0 && distance(root, path.xyz) < path.w + reach {
            return true;
        }
    }
    return false;
}

fn reset(strand: Strand) {
    for (var i = 0u; i < strand.count; i++) {
        let item = item_of(strand, i);
        let place = vec4f(rest_at(item).place, 0.0);
        state[of_point(NOW, item)] = place;
        state[of_point(BEFORE, item)] = place;
        state[of_point(MOTION, item)] = vec4f();
        state[of_point(TURN, item)] = UNTURNED;
    }
    state[of_strand(CARRY_POSITION, strand.slot)] = vec4f();
    state[of_strand(CARRY_ROTATION, strand.slot)] = UNTURNED;
    state[of_strand(SLEEP, strand.slot)] = vec4f(0.0, 1.0, 0.0, 0.0);
}

@compute @workgroup_size(TILE)
fn step_strands(thread: Thread) {
    let strand = strand_of(thread);
    if strand.count == 0u {
        return;
    }
    // How long it has been still, and whether the last step passed it over.
    let sleep = state[of_strand(SLEEP, strand.slot)];
    let was_idle = sleep.y != 0.0;
    let next = root_pose(strand, groom.shelves.bones);
    var calm = sleep.x;
    if calm > 0.0 && (groom.disturbed != 0u || is_any_hair_moving() || is_approached(next.position, strand.reach)) {
        calm = 0.0;
    }
    if ((groom.groups >> strand.group) & 1u) == 0u || calm >= TIME_TO_SLEEP {
        for (var i = 0u; i < strand.count && !was_idle; i++) {
            state[of_point(BEFORE, item_of(strand, i))] = vec4f(now_at(item_of(strand, i)), 0.0);
        }
        state[of_strand(SLEEP, strand.slot)] = vec4f(calm, 1.0, 0.0, 0.0);
        return;
    }

    let old = root_pose(strand, 0u);
    let carry = relative(compose(groom.shift, old), next);
    let position = of_strand(CARRY_POSITION, strand.slot);
    let rotation = of_strand(CARRY_ROTATION, strand.slot);
    let roots = Roots(old, next, carry, groom.restart != 0u || was_idle, Pose(state[position].xyz, state[rotation]));
    state[position] = vec4f(carry.position, 0.0);
    state[rotation] = carry.rotation;

    var outcome = move_strand(strand, roots);
    for (var k = 0u; k < groom.obstacles && is_near_edge; k++) {
        outcome.stir = max(outcome.stir, wrap(k, strand, roots));
    }
    if !is_finite(outcome.witness) {
        reset(strand);
        return;
    }
    let still = outcome.stir <= STILL_SPEED * groom.h * max(strand.reach, groom.least_reach);
    state[of_strand(SLEEP, strand.slot)] = vec4f(select(0.0, calm + groom.h, still), 0.0, 0.0, 0.0);
}
