// A complete binary tree of boxes over triangles, in `trees`.
//
// Node n has the children 2n and 2n + 1, and its box is the items 2n and 2n + 1. LEAF triangles for each leaf follow
// the boxes. A walk needs no stack: one bit for each level says whether the other child is still to be seen.

struct Tree {
    first: u32,
    leaves: u32,
}

struct Nearest {
    gap: f32,
    // The direction from the triangle to the point, and its cosine with the triangle's normal.
    away: vec3f,
    facing: f32,
    triangle: u32,
}

// Of triangles that share the nearest edge, the one that most faces the point decides the side.
const FACING_BONUS = 1e-3;
// Past `exact_within`, a search may overshoot by this share of the rest. From the middle of a ball, an exact one would
// have to look at every triangle.
const FAR_SLACK = 0.05;

fn first_corner(tree: Tree, triangle: u32) -> u32 {
    return tree.first + 4u * tree.leaves + 3u * triangle;
}

fn box_gap(tree: Tree, node: u32, point: vec3f) -> f32 {
    let low = trees[tree.first + 2u * node].xyz;
    return distance(point, min(max(point, low), trees[tree.first + 2u * node + 1u].xyz));
}

fn nearest_on_edge(start: vec3f, end: vec3f) -> vec3f {
    let along = end - start;
    return start + along * saturate(-dot(start, along) / max(squared(along), 1e-37));
}

// From the origin.
fn to_triangle(a: vec3f, b: vec3f, c: vec3f) -> Nearest {
    let normal = unit_or_zero(cross(b - a, c - a));
    let sides = vec3f(dot(cross(a, b - a), normal), dot(cross(b, c - b), normal), dot(cross(c, a - c), normal));
    if all(sides > vec3f()) {
        let height = -dot(a, normal);
        let facing = select(1.0, -1.0, height < 0.0);
        return Nearest(abs(height), normal * facing, facing, 0u);
    }
    var closest = nearest_on_edge(a, b);
    let second = nearest_on_edge(b, c);
    closest = select(closest, second, squared(second) < squared(closest));
    let third = nearest_on_edge(c, a);
    closest = select(closest, third, squared(third) < squared(closest));
    let away = select(normal, -unit_or_zero(closest), squared(closest) > 1e-30);
    return Nearest(length(closest), away, dot(away, normal), 0u);
}

// The gap is `within` if there is no nearer triangle.
fn nearest_triangle(tree: Tree, point: vec3f, within: f32, exact_within: f32) -> Nearest {
    var best = Nearest(within, vec3f(), 0.0, 0u);
    var rank = within;
    var node = 1u;
    var pending = 0u;
    var gap = box_gap(tree, node, point);
    loop {
        let limit = best.gap * select(1.0, 1.0 + FACING_BONUS, SIDED) - FAR_SLACK * max(best.gap - exact_within, 0.0);
        if gap < limit && node < tree.leaves {
            let left = box_gap(tree, 2u * node, point);
            let right = box_gap(tree, 2u * node + 1u, point);
            node = 2u * node + u32(right < left);
            pending = (pending << 1u) | u32(max(left, right) < limit);
            gap = min(left, right);
            continue;
        }
        if gap < limit {
            for (var k = 0u; k < LEAF; k++) {
                let at = first_corner(tree, LEAF * (node - tree.leaves) + k);
                let found = to_triangle(trees[at].xyz - point, trees[at + 1u].xyz - point, trees[at + 2u].xyz - point);
                let own_rank = select(found.gap, found.gap * (1.0 - FACING_BONUS * abs(found.facing)), SIDED);
                if own_rank < rank {
                    rank = own_rank;
                    best = found;
                    best.triangle = LEAF * (node - tree.leaves) + k;
                }
            }
        }
        if pending == 0u {
            break;
        }
        let up = firstTrailingBit(pending);
        node = (node >> up) ^ 1u;
        pending = (pending >> up) ^ 1u;
        gap = box_gap(tree, node, point);
    }
    return best;
}
