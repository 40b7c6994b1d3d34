//! Following a pair of convex pieces through a step.
//!
//! The solver treats a patch as an endless plane. That is true enough for a pair that rests, creeps or closes head on.
//! Any other pair is advanced to its time of impact (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems",
//! 1996). If it misses, it gets no patch to bounce off. If it hits, its patch is built where it does.

use super::pair::{self, Touch};
use super::{Moving, Patch, PatchPoint, Scratch, Search};
use crate::collision::shape::{Convex, Core, Frame};
use crate::math::{Mat3, Num};
use crate::{Quat, Real, Vec3};

/// Pieces nearer than this part of the thinner one are in touch.
pub const TOUCHING: Real = 5e-3;
/// Corners and edges that pass farther apart than this part of it miss.
pub(super) const GRAZING: Real = 1e-4;
/// A face still holds after sliding by this part of the thinner piece.
const SLIDE: Real = 0.02;
/// A patch still has the right corners after they have swung by this part of the thinner piece.
pub(super) const SWING: Real = 0.3;
/// Pieces within this part of the thinner one are found whichever way the pair is heading.
pub(super) const NEARBY: Real = 0.05;
/// The share of a pair's travel that is trusted to keep its direction. The rest is kept as a margin all round.
pub(super) const PREDICTABLE: Real = 0.75;
/// A pair that has not met after so many advances gets its patch where it stands, which errs towards a hit.
const MOST_ADVANCES: usize = 48;

/// A collider's movement over the whole step, in which time runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    pub pivot: Vec3,
    pub travel: Vec3,
    pub turn: Vec3,
    /// The most that turning moves any point of the collider's core.
    pub arc: Real,
    /// No point of the core is farther from the pivot.
    pub radius: Real,
}

/// A collider's movement as seen from another, which turns. What both share is gone from it.
#[derive(Clone, Copy, Debug)]
pub(super) struct RelativeMotion {
    /// The pivot's travel, at the rate at which it starts.
    pub travel: Vec3,
    /// The most that turning moves any point of the core.
    pub arc: Real,
    /// The pivot's path bends, by at most `bend × t²` at time t.
    pub bend: Real,
}

impl Motion {
    #[inline(always)]
    pub fn new(collider: &Moving, dt: Real) -> Self {
        let turn = collider.angular * dt;
        let offset = (collider.pose.position - collider.pivot).abs();
        let radius = collider.extent.swing + offset.x + offset.y + offset.z;
        Self { pivot: collider.pivot, travel: collider.linear * dt, turn, arc: turn.length() * radius, radius }
    }

    /// How far the material at a point moves in the step, at the rate at which it starts.
    #[inline(always)]
    pub fn way_at(&self, point: Vec3) -> Vec3 {
        self.travel + self.turn.cross(point - self.pivot)
    }

    /// Whether this collider shares so much of `base`'s turning that it turns less when seen from there.
    #[inline(always)]
    pub fn turns_with(&self, base: &Self) -> bool {
        (self.turn - base.turn).length_squared() < base.turn.length_squared()
    }

    /// The movement from `time` on, as seen from `base`.
    ///
    /// With d from pivot to pivot, the pivot moves at u = d' - ω × d, and u changes at -ω × (u + d').
    pub fn seen_from(&self, base: &Self, time: Real) -> RelativeMotion {
        let straight = self.travel - base.travel;
        let travel = straight - base.turn.cross(self.pivot - base.pivot + straight * time);
        let bend = 0.5 * (base.turn.cross(travel).length() + base.turn.cross(straight).length());
        RelativeMotion { travel, arc: (self.turn - base.turn).length() * self.radius, bend }
    }

    /// Where turning alone has taken the piece at `time`.
    pub fn turned<'a>(&self, piece: &Convex<'a>, time: Real) -> Convex<'a> {
        if self.turn == Vec3::ZERO {
            return *piece;
        }
        let Frame { axes, origin } = piece.frame;
        let turn = Mat3::from_rotation(Quat::from_rotation_vector((self.turn * time).to_f64()).to_real());
        let axes = Mat3 { x: turn * axes.x, y: turn * axes.y, z: turn * axes.z };
        Convex { frame: Frame { axes, origin: self.pivot + turn * (origin - self.pivot) }, ..*piece }
    }

    /// The turned piece at `time`, as seen from an origin that has moved by `drift`.
    fn carry<'a>(&self, turned: &Convex<'a>, time: Real, drift: Vec3) -> Convex<'a> {
        let origin = turned.frame.origin + (self.travel * time - drift);
        Convex { frame: Frame { origin, ..turned.frame }, ..*turned }
    }

    /// (h(t) - h(0)) / t ≤ (h(T) - h(0)) / T + ω² r T / 2, where h is the piece's height along `normal`, and the time T is
    /// `left` between two of its turned places. It holds because h + ω² r t² / 2 is convex.
    pub fn mean_rise(&self, now: &Convex, last: &Convex, normal: Vec3, left: Real) -> Real {
        let height = |piece: &Convex| piece.core.height(piece.frame.axes.transposed_times(normal));
        let rise = (last.frame.origin - now.frame.origin).dot(normal) + (height(last) - height(now));
        let radius = (now.frame.origin - self.pivot).length() + now.core.reach();
        rise / left + 0.5 * self.turn.length_squared() * radius * left
    }

    /// How far turning can move the piece's surface along `normal` in the step, counting no point beyond `within` of the pivot.
    #[inline(always)]
    fn swing(&self, piece: &Convex, normal: Vec3, within: Real) -> Real {
        let rate = self.turn.cross(normal).length();
        if rate == 0.0 {
            return 0.0;
        }
        let offset = (piece.frame.origin - self.pivot).length();
        match piece.core {
            Core::Triangle(corners) => {
                let arms = corners.map(|corner| piece.frame.transform(corner) - self.pivot);
                rate * Core::Triangle(arms).reach().at_most(within)
            }
            // Spin about its own axis moves no surface of a round piece.
            Core::Segment { .. } | Core::Cylinder { .. } | Core::Cone { .. } => {
                rate * offset + rate.at_most(self.turn.cross(piece.frame.axes.z).length()) * piece.core.reach()
            }
            _ => rate * (offset + piece.core.reach()).at_most(within),
        }
    }
}

/// The most that each piece's turning can close the gap along `normal` in the step.
#[inline]
fn swing([a, b]: [&Convex; 2], motions: &[Motion; 2], normal: Vec3) -> [Real; 2] {
    let span = (motions[1].pivot - motions[0].pivot).length() + (motions[1].travel - motions[0].travel).length();
    let reach = |piece: &Convex, motion: &Motion| {
        (piece.frame.origin - motion.pivot).length() + piece.core.reach() + piece.radius
    };
    [
        motions[0].swing(a, normal, span + reach(b, &motions[1])),
        motions[1].swing(b, normal, span + reach(a, &motions[0])),
    ]
}

/// Whether the pair turns so far in the step that a patch cannot speak for it.
#[inline]
pub(super) fn swings(pieces: [&Convex; 2], motions: &[Motion; 2], normal: Vec3, thickness: Real) -> bool {
    motions[0].arc + motions[1].arc >= SWING * thickness
        && swing(pieces, motions, normal).iter().sum::<Real>() >= SWING * thickness
}

/// How far a patch's point opens in the step, by the solver's linear rule. The arms are from the pivots.
#[inline(always)]
fn opening(patch: &Patch, index: usize, motions: &[Motion; 2]) -> Real {
    way_of(patch, index, motions).dot(patch.normal)
}

/// How far B moves from A at a patch's point, by that rule.
#[inline(always)]
pub(super) fn way_of(patch: &Patch, index: usize, [a, b]: &[Motion; 2]) -> Vec3 {
    let PatchPoint { arm, separation } = patch.points[index];
    b.travel - a.travel + b.turn.cross(arm + patch.shift + patch.normal * separation) - a.turn.cross(arm)
}

/// The patch's least separation at the step's end, by that rule.
#[inline(always)]
pub(super) fn least_at_end(patch: &Patch, motions: &[Motion; 2]) -> Real {
    (0..patch.count).fold(Real::MAX, |least, k| least.at_most(patch.points[k].separation + opening(patch, k, motions)))
}

/// Measures the patch's arms from the pivots.
#[inline(always)]
pub(super) fn anchor(patch: &mut Patch, pivot_a: Vec3, pivot_b: Vec3) {
    patch.shift = pivot_a - pivot_b;
    patch.points_mut().iter_mut().for_each(|point| point.arm -= pivot_a);
}

/// Finds the pair's patch for the step, with its arms from the pivots. `out.gap` is always the present one.
#[inline]
pub(super) fn find(
    pieces: [&Convex; 2],
    motions: &[Motion; 2],
    search: Search,
    thickness: Real,
    cache: &mut u32,
    scratch: &mut Scratch,
    out: &mut Touch,
) {
    out.heading = motions[1].travel - motions[0].travel;
    pair::touch(pieces[0], pieces[1], search.margin, cache, scratch, out);
    anchor(&mut out.patch, motions[0].pivot, motions[1].pivot);
    let mut time = 0.0;
    if search.sweep && out.patch.count > 0 && out.gap > TOUCHING * thickness {
        time = follow(pieces, motions, search.margin, thickness, *cache, scratch, out);
        // A pair that is neither near nor closing is not worth the solver's time.
        if time == 0.0 && out.patch.count > 0 {
            let near = nearness(motions, search.margin, thickness);
            out.patch.count *= usize::from(out.gap <= near || least_at_end(&out.patch, motions) <= near.at_least(0.0));
        }
    }
    let roller = usize::from(motions[1].arc > motions[0].arc);
    if out.flat && motions[roller].arc > SWING * thickness && matches!(pieces[roller].core, Core::Hull(_)) {
        out.patch.flip_if(roller == 1);
        skim(&mut out.patch, motions[roller].turn, time, NEARBY * thickness);
        out.patch.flip_if(roller == 1);
    }
}

/// The gap within which a pair keeps a patch though it is expected to miss: the margin, less the movement that is trusted.
#[inline]
fn nearness(motions: &[Motion; 2], margin: Real, thickness: Real) -> Real {
    let movement = (motions[1].travel - motions[0].travel).length() + motions[0].arc + motions[1].arc;
    let near = margin - PREDICTABLE * movement;
    let Some(relative) = turning_together(motions, 0.0).map(|(_, relative)| relative) else { return near };
    let shared = (movement - relative.travel.length() - relative.arc).at_least(0.0);
    (near - (1.0 - PREDICTABLE) * shared).at_least(near.at_most(NEARBY * thickness))
}

/// The side of the smaller collider, and its movement as the larger sees it, if the two share their turning.
#[inline(always)]
fn turning_together(motions: &[Motion; 2], time: Real) -> Option<(usize, RelativeMotion)> {
    let side = usize::from(motions[1].radius < motions[0].radius);
    let base = &motions[1 - side];
    motions[side].turns_with(base).then(|| (side, motions[side].seen_from(base, time)))
}

/// A time for which pieces that turn together are sure to stay apart, by a plane that turns with the larger.
///
/// The gap closes by at most `closing × t + bend × t²`.
fn time_apart_turning(motions: &[Motion; 2], time: Real, normal: Vec3, gap: Real) -> Real {
    let Some((side, RelativeMotion { travel, arc, bend })) = turning_together(motions, time) else { return 0.0 };
    let closing = arc + if side == 0 { travel.dot(normal) } else { -travel.dot(normal) };
    gap / (0.5 * (closing + (closing * closing + 4.0 * bend * gap).sqrt())).at_least(1e-20)
}

/// Checks a patch whose pieces are not yet in touch, and drops or rebuilds it if it would mislead the solver.
/// Returns the time at which the patch was built.
pub(super) fn follow(
    pieces: [&Convex; 2],
    motions: &[Motion; 2],
    margin: Real,
    thickness: Real,
    cache: u32,
    scratch: &mut Scratch,
    out: &mut Touch,
) -> Real {
    let patch = &out.patch;
    let travel = motions[1].travel - motions[0].travel;
    // From afar, the plane of a corner or a curve is a wall where nothing is, and so is the tangent of a corner's swing. A
    // slight change of speed must not reach it.
    let is_swung = swings(pieces, motions, patch.normal, thickness);
    let is_remote = is_swung || (!out.flat && out.gap > thickness);
    let closes = least_at_end(patch, motions) < if is_remote { (1.0 - PREDICTABLE) * out.gap } else { 0.0 };
    let slide = if closes { travel.cross(patch.normal).length_squared() } else { 0.0 };
    // Sliding by s past a curve of radius r opens a gap of √(r² + s²) - r.
    let radii = pieces[0].radius + pieces[1].radius;
    let tolerance = TOUCHING * thickness;
    let holds = if out.flat { SLIDE * SLIDE * thickness * thickness } else { (2.0 * radii + tolerance) * tolerance };
    if slide <= holds && !is_swung {
        return 0.0;
    }
    let Some((time, hit)) = impact(pieces, motions, margin, thickness, cache, scratch, out) else {
        out.patch.count *= usize::from(!closes);
        return 0.0;
    };
    out.patch = hit.patch;
    out.flat = hit.flat;
    time
}

/// The time of impact and the patch there, with its gaps carried back to the step's start.
fn impact(
    pieces: [&Convex; 2],
    motions: &[Motion; 2],
    margin: Real,
    thickness: Real,
    mut cache: u32,
    scratch: &mut Scratch,
    start: &Touch,
) -> Option<(Real, Touch)> {
    let travel = motions[1].travel - motions[0].travel;
    let tolerance = TOUCHING * thickness;
    let fine = GRAZING * thickness + 8.0 * Real::EPSILON * travel.abs().max_part();
    let smaller = &motions[usize::from(pieces[1].core.reach() < pieces[0].core.reach())];
    let mut touch = *start;
    let mut time = 0.0;
    let turned = |time: Real| [motions[0].turned(pieces[0], time), motions[1].turned(pieces[1], time)];
    let mut now = pieces.map(|piece| *piece);
    let last = turned(1.0);
    for _ in 0..MOST_ADVANCES {
        let normal = touch.patch.normal;
        let mut rises = swing(pieces, motions, normal);
        for (side, outward) in [(0, normal), (1, -normal)] {
            if rises[side] > 0.0 && time < 1.0 && !pieces[side].is_plane() {
                rises[side] =
                    rises[side].at_most(motions[side].mean_rise(&now[side], &last[side], outward, 1.0 - time));
            }
        }
        let closing = rises[0] + rises[1] - travel.dot(normal);
        let room = (touch.gap - 0.5 * fine).at_least(0.0);
        let together = time_apart_turning(motions, time, normal, room);
        if closing * (1.0 - time) <= touch.gap || together > 1.0 - time {
            return None;
        }
        time += (room / closing).at_least(together);
        touch.heading = travel * (1.0 - time);
        let drift = smaller.travel * time;
        now = turned(time);
        let a = motions[0].carry(&now[0], time, drift);
        let b = motions[1].carry(&now[1], time, drift);
        pair::touch(&a, &b, margin.at_least(2.0 * (touch.gap + closing)), &mut cache, scratch, &mut touch);
        if touch.patch.count == 0 {
            return None;
        }
        // A corner that is nearly in touch may yet graze past.
        let along = travel.dot(touch.patch.normal);
        let radii = a.radius + b.radius;
        let slide = (travel.length_squared() - along * along) * touch.gap * touch.gap;
        if touch.gap <= fine || (touch.gap <= tolerance && (touch.flat || slide <= 2.0 * radii * fine * along * along))
        {
            break;
        }
    }
    let mut patch = touch.patch;
    let [pivot_a, pivot_b] = motions.map(|motion| motion.pivot + (motion.travel - smaller.travel) * time);
    anchor(&mut patch, pivot_a, pivot_b);
    carry_back(&mut patch, motions, time);
    Some((time, Touch { patch, ..touch }))
}

/// Moves to the bottom of their swing those of A's corners that are within `fall` of it. The patch was built at `time`.
///
/// A corner that turns down towards a face bottoms out after falling by s² / 4c, where s is its slope and c = θ² r / 2. Its
/// tangent would go on down for the whole step, and throw a wheel of many sides into the air.
pub(super) fn skim(patch: &mut Patch, turn: Vec3, time: Real, fall: Real) {
    let normal = patch.normal;
    let across = normal.cross(turn);
    for point in patch.points_mut() {
        let slope = point.arm.dot(across);
        let curve = 0.5 * across.length_squared() * point.arm.dot(normal);
        if slope > 0.0 && slope < 2.0 * curve && slope * slope < 4.0 * curve * fall {
            point.arm -= across * (slope / across.length_squared());
            point.separation -= slope * time + slope * slope / (4.0 * curve);
        }
    }
}

/// Gives a patch that was built at `time` the gaps from which the solver's linear rule leads there.
pub(super) fn carry_back(patch: &mut Patch, motions: &[Motion; 2], time: Real) {
    let mut most_carried = 0.0;
    for k in 0..patch.count {
        // A point that is opening was never nearer than it is now.
        let carried = (-time * opening(patch, k, motions)).at_least(0.0);
        patch.points[k].separation += carried;
        most_carried = carried.at_least(most_carried);
    }
    patch.shift -= patch.normal * most_carried;
}
