// What a segment must not pass through: the sharp part of a collider as a rounded edge, and the plane under a point.
// taut-hair's `collider::edge` module derives them.

// A probed end of a segment, in the collider's frame.
struct End {
    place: vec3f,
    surface: Probe,
    allowance: f32,
}

// An endless cylinder. A segment e is on its right side while it lies towards e × axis. The axis is zero for none.
struct Edge {
    centre: vec3f,
    axis: vec3f,
    radius: f32,
    motion: vec3f,
    // Whether it is round, and the surface nearest to the segment's last end, which then needs no contact of its own.
    covers: bool,
}

// The depth is zero or less unless they touch.
struct Crossing {
    share: f32,
    normal: vec3f,
    depth: f32,
}

struct Station {
    share: f32,
    surface: Probe,
}

// Whether this strand has come near an edge in this step.
var<private> is_near_edge: bool;

// Where the lowest point would be between two stations, if the surface were round, or else if it had flat faces.
fn guess(low: Station, high: Station, along: vec3f, is_round: bool) -> f32 {
    let width = high.share - low.share;
    let fall = -dot(low.surface.normal, along) * width;
    let rise = dot(high.surface.normal, along) * width;
    let difference = high.surface.gap - low.surface.gap;
    let skew = 0.5 * difference * squared(high.surface.normal - low.surface.normal);
    let part = select(rise - difference, (fall + rise - skew) * fall, is_round);
    let total = select(rise + fall, part + (fall + rise + skew) * rise, is_round);
    return low.share + width * saturate(part * reciprocal_or_zero(total));
}

// A segment's nearest point. Unless it straddles the surface, the nearer end stands for it, or the farther if
// that sees a corner abreast of the segment.
fn lowest(k: u32, first: End, last: End, is_round: bool, range: f32) -> Station {
    let along = last.place - first.place;
    var low = Station(0.0, first.surface);
    var high = Station(1.0, last.surface);
    let straddles = dot(first.surface.normal, along) < 0.0 && dot(last.surface.normal, along) > 0.0;
    var best = high;
    let first_is_abreast = -dot(first.surface.normal, along) * first.surface.gap < squared(along);
    let last_is_abreast = dot(last.surface.normal, along) * last.surface.gap < squared(along);
    if select(!straddles && first_is_abreast, straddles || !last_is_abreast, first.surface.gap < last.surface.gap) {
        best = low;
    }
    if !straddles {
        return best;
    }
    for (var tried = 0u; tried < EDGE_PROBES; tried++) {
        let share = guess(low, high, along, is_round);
        let found = Station(share, probe(k, first.place + along * share, range));
        let slope = dot(found.surface.normal, along);
        if found.surface.gap < best.surface.gap {
            best = found;
        }
        if slope < 0.0 {
            low = found;
        } else {
            high = found;
        }
        if is_round && abs(slope) <= length(along) * LEVEL_SLOPE {
            break;
        }
    }
    let down = low.surface.normal;
    let up = high.surface.normal;
    best.surface.normal = unit_or_zero(down * dot(up, along) - up * dot(down, along));
    return best;
}

// The edge that a segment may meet within `range`.
fn find_edge(k: u32, first: End, last: End, is_tip: bool, range: f32) -> Edge {
    let along = last.place - first.place;
    let span = length(along);
    let last_slope = dot(last.surface.normal, along);
    let first_slope = dot(first.surface.normal, along);
    let curve = last_slope - first_slope;
    let turn = last.surface.normal - first.surface.normal;
    let mean = 0.5 * (first.surface.gap + last.surface.gap);
    let rise = last.surface.gap - first.surface.gap;
    let is_clear = squared(turn) > CLEAR_TURN * CLEAR_TURN;
    let skew = select(0.0, rise * (2.0 - 0.5 * squared(turn)) - first_slope - last_slope, is_clear);
    let is_near = span > obstacles[k].shortest_segment && mean - 0.5 * span < range;
    if !(is_near && curve > 0.0 && curve - abs(skew) < squared(turn) * (mean + span * BLUNT)) {
        return Edge();
    }
    let radius = clamp((curve - abs(skew)) * reciprocal_or_zero(squared(turn)) - mean, 0.0, span * BLUNT);
    if is_tip && -last_slope * (last.surface.gap + radius) >= radius * span {
        return Edge();
    }
    let is_round = abs(skew) < squared(turn) * span * EDGE_SKIN;
    let found = lowest(k, first, last, is_round, range + span);
    let surface = found.surface;
    let cut = max(radius - span, 0.0) * ((1.0 / (8.0 * BLUNT) + EDGE_SKIN) / (BLUNT - 1.0));
    let allowed = gap_to(k, surface.gap, max(first.allowance, last.allowance));
    let gap = max(allowed + cut - span * EDGE_SKIN, -obstacles[k].push_limit);
    let centre = first.place + along * found.share - surface.normal * (surface.gap + radius);
    let axis = unit_or_zero(cross(surface.normal, turn));
    is_near_edge |= squared(axis) > 0.0;
    let offset = last.place - centre;
    let radial = offset - axis * dot(axis, offset);
    let covers = is_round && dot(radial, last.surface.normal) > length(radial) * SAME_WAY;
    return Edge(centre, axis, radius + surface.gap - gap, surface.motion, covers);
}

// Where it is at the step's end, in a frame that then has this pose in the collider's.
fn edge_seen_from(edge: Edge, frame: Pose) -> Edge {
    let centre = untransform(frame, edge.centre + edge.motion);
    let motion = unrotate(frame.rotation, edge.motion);
    return Edge(centre, unrotate(frame.rotation, edge.axis), edge.radius, motion, edge.covers);
}

fn cross_edge(edge: Edge, start: vec3f, end: vec3f) -> Crossing {
    let across = cross(end - start, edge.axis);
    let width = length(across);
    let normal = across * reciprocal_or_zero(width);
    let height = dot(normal, start - edge.centre);
    let abreast = dot(cross(edge.axis, normal), edge.centre - start);
    let within = clamp(abreast, 0.0, width);
    let past = abs(abreast - within);
    let rounded = max(edge.radius, 0.0);
    if width <= 0.0 || past > rounded - min(height, 0.0) * WIDENING {
        return Crossing();
    }
    let depth = sqrt(max(rounded * rounded - past * past, 0.0)) + min(edge.radius, 0.0) - height;
    return Crossing(within / width, normal, depth);
}

// How far the end of a segment of this span, at `place` in `frame`, is through the plane a little under the surface.
fn cross_face(k: u32, end: End, span: f32, frame: Pose, place: vec3f) -> Crossing {
    let gap = max(gap_to(k, end.surface.gap, end.allowance), 0.0);
    let origin = end.place + end.surface.motion - end.surface.normal * (gap + span * EDGE_SKIN);
    let normal = unrotate(frame.rotation, end.surface.normal);
    return Crossing(1.0, normal, dot(normal, untransform(frame, origin) - place));
}
