//! Box against box, by the fifteen separating axes (Gottschalk, Lin and Manocha, "OBBTree", 1996).

use super::pair::Touch;
use super::round::Line;
use super::{PatchPoint, Scratch, clip, reduce};
use crate::collision::shape::{Convex, Frame, greatest_axis, turned_half};
use crate::math::Num;
use crate::{Real, Vec3};

/// Another axis must beat the larger box's face by this part of the thinner box, so that a resting pair keeps its own.
const PREFERENCE: Real = 2e-4;
/// Boxes that overlap by less than this part of the thinner one, across the normal, only brush past each other.
const BRUSH: Real = 4e-3;

/// Returns whether it settled the pair. It does not if the nearest points are corners or parallel edges.
pub(super) fn touch(
    a: &Convex,
    half_a: Vec3,
    b: &Convex,
    half_b: Vec3,
    margin: Real,
    scratch: &mut Scratch,
    out: &mut Touch,
) -> bool {
    let b_in_a = b.frame.relative_to(&a.frame);
    let a_in_b = a.frame.relative_to(&b.frame);
    let gaps_a = b_in_a.origin.abs() - half_a - turned_half(&b_in_a.axes, half_b);
    let gaps_b = a_in_b.origin.abs() - half_b - turned_half(&a_in_b.axes, half_a);
    let gap_a = gaps_a.max_part();
    let gap_b = gaps_b.max_part();
    let face_gap = gap_a.at_least(gap_b);
    if face_gap > margin {
        out.apart(face_gap);
        return true;
    }
    let thickness = half_a.min(half_b).min_part();
    let preference = PREFERENCE * thickness;
    let b_is_larger = half_b.max_part() >= half_a.max_part();
    let mut on_b = gap_b > gap_a + if b_is_larger { -preference } else { preference };
    // Of two faces that lie together, the larger box's is the steadier, unless its corner is what touches.
    if on_b != b_is_larger && b_in_a.axes.columns()[greatest_axis(gaps_b)][greatest_axis(gaps_a)].abs() > clip::TOGETHER
    {
        let (small, half, axis, large) =
            if on_b { (b, half_b, greatest_axis(gaps_b), a) } else { (a, half_a, greatest_axis(gaps_a), b) };
        let up = small.frame.axes.columns()[axis];
        let corner = large.support(up * (1.0 as Real).copysign(up.dot(small.frame.origin - large.frame.origin)));
        let beyond = small.frame.untransform(corner).abs() - half;
        on_b ^= beyond[(axis + 1) % 3].at_least(beyond[(axis + 2) % 3]) > 0.0;
    }
    let gaps = if on_b { gaps_b } else { gaps_a };
    let axis = greatest_axis(gaps);

    if let Some((gap, i, j)) = crossed_edges(&b_in_a, &a_in_b, half_a, half_b, face_gap + preference) {
        if gap > margin {
            out.apart(gap);
            return true;
        }
        let across = a.frame.axes.columns()[i].cross(b.frame.axes.columns()[j]).normalized();
        let normal = if across.dot(b.frame.origin - a.frame.origin) < 0.0 { -across } else { across };
        let face = if on_b { b } else { a }.frame.axes.columns()[axis];
        // Edges that cross almost flat against a face are treated as that face.
        if normal.dot(face).abs() < clip::TOGETHER {
            let lean = |cuboid: &Convex| cuboid.frame.axes.transposed_times(normal).abs().max_part();
            let edges = [edge(a, half_a, i, normal), edge(b, half_b, j, -normal)];
            let cosine = lean(a).at_least(lean(b));
            return clip::on_edges([a, b], &edges, normal, gap, cosine, margin, &mut scratch.outlines, out);
        }
    }
    let (own, other) = if on_b { (b, &a_in_b) } else { (a, &b_in_a) };
    let near = |gap: Real| gap.abs() < BRUSH * thickness;
    if near(face_gap) && near(gaps[(axis + 1) % 3].at_least(gaps[(axis + 2) % 3])) {
        let heading = own.frame.axes.transposed_times(if on_b { -out.heading } else { out.heading });
        if (0..3).any(|k| gaps[k] + heading[k] * (1.0 as Real).copysign(other.origin[k]) > -BRUSH * thickness) {
            out.apart(face_gap);
            return true;
        }
    }
    if on_b {
        on_face(&b.frame, half_b, axis, &a_in_b, a.frame.origin, half_a, margin, out);
        out.patch.flip();
    } else {
        on_face(&a.frame, half_a, axis, &b_in_a, b.frame.origin, half_b, margin, out);
    }
    // Where the deepest corner hangs past the face, the nearest points may be elsewhere.
    let least = out.patch.least();
    out.gap = face_gap;
    out.patch.count > 0 && (face_gap < 0.0 || least < 1.3 * face_gap + BRUSH * thickness)
}

/// The widest gap above `to_beat` along the cross product of an axis of each box, and those axes.
#[inline(always)]
fn crossed_edges(b: &Frame, a: &Frame, half_a: Vec3, half_b: Vec3, mut to_beat: Real) -> Option<(Real, usize, usize)> {
    let rows = a.axes.columns();
    let roll = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let mut best = None;
    for i in 0..3 {
        let next = (i + 1) % 3;
        let last = (i + 2) % 3;
        let u = rows[next];
        let v = rows[last];
        let own = rows[i].abs();
        let gaps = (u * b.origin[last] - v * b.origin[next]).abs()
            - (v.abs() * half_a[next] + u.abs() * half_a[last])
            - (roll(half_b).scaled(roll(roll(own))) + roll(roll(half_b)).scaled(roll(own)));
        let squares = u.scaled(u) + v.scaled(v);
        for j in 0..3 {
            let length = squares[j].sqrt();
            if gaps[j] > to_beat * length && length > 1e-3 {
                to_beat = gaps[j] / length;
                best = Some((to_beat, i, j));
            }
        }
    }
    best
}

/// The edge along `axis` that lies farthest along `direction`.
fn edge(cuboid: &Convex, half: Vec3, axis: usize, direction: Vec3) -> Line {
    let mut middle = cuboid.core.support(cuboid.frame.axes.transposed_times(direction));
    middle[axis] = 0.0;
    Line { centre: cuboid.frame.transform(middle), axis: cuboid.frame.axes.columns()[axis], half: half[axis] }
}

/// Clips the other box's nearest face to a face of this one.
///
/// Points are measured from the other box's centre, so a small box on a vast one loses no digits.
#[inline(always)]
#[allow(clippy::too_many_arguments)]
fn on_face(
    frame: &Frame,
    half: Vec3,
    axis: usize,
    other: &Frame,
    other_origin: Vec3,
    other_half: Vec3,
    margin: Real,
    out: &mut Touch,
) {
    // In these axes the face's normal is z.
    let next = (axis + 1) % 3;
    let last = (axis + 2) % 3;
    let sign = (1.0 as Real).copysign(other.origin[axis]);
    let seen = |v: Vec3| Vec3::new(v[next], v[last], v[axis] * sign);
    let centre = seen(other.origin);
    let sides = [seen(other.axes.x), seen(other.axes.y), seen(other.axes.z)];
    let down = greatest_axis(Vec3::new(sides[0].z, sides[1].z, sides[2].z).abs());
    let side = |k: usize| sides[k % 3] * other_half[k % 3];
    let middle = if sides[down].z > 0.0 { -side(down) } else { side(down) };
    let u = side(down + 1);
    let v = side(down + 2);
    let mut polygon = Polygon { corners: [Vec3::ZERO; 8], count: 4 };
    polygon.corners[..4].copy_from_slice(&[middle + u + v, middle - u + v, middle - u - v, middle + u - v]);

    let spread = u.abs() + v.abs();
    let slack = PREFERENCE * half.min(other_half).min_part();
    for (k, half) in [(0, half[next]), (1, half[last])] {
        for sign in [1.0, -1.0] {
            let limit = half - sign * centre[k];
            if sign * middle[k] + spread[k] > limit + slack {
                polygon = polygon.cut(|corner| sign * corner[k] - limit, slack);
            }
        }
    }
    let axes = frame.axes.columns();
    let normal = axes[axis] * sign;
    let floor = half[axis] - centre.z;
    let base = other_origin + normal * floor;
    let mut points = [PatchPoint::default(); 8];
    let mut count = 0;
    for corner in &polygon.corners[..polygon.count] {
        let separation = corner.z - floor;
        points[count] = PatchPoint { arm: base + axes[next] * corner.x + axes[last] * corner.y, separation };
        count += usize::from(separation <= margin);
    }
    out.start(normal, 0.0, true);
    reduce::keep_four(&points[..count], &mut out.patch);
}

struct Polygon {
    corners: [Vec3; 8],
    count: usize,
}

impl Polygon {
    #[inline(always)]
    fn cut(&self, beyond: impl Fn(Vec3) -> Real, slack: Real) -> Self {
        let mut kept = Self { corners: [Vec3::ZERO; 8], count: 0 };
        clip::cut(&self.corners[..self.count], beyond, slack, |corner| {
            kept.corners[kept.count & 7] = corner;
            kept.count = (kept.count + 1).min(8);
        });
        kept
    }
}
