//! Finds the pairs of colliders that may meet in the coming drift, eight at a time.
//!
//! A robot's limbs move too far in a step for the world's search to serve them: nearly every pair would be near. So each
//! collider's box is tested against all the others' in each substep, and those that overlap are tested on eight more axes.

use super::linkage::{GROUND, Linkage, V};
use crate::collision::bvh::Aabb;
use crate::collision::shape::Kind;
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes, Simd, Wide, gather_record, record, rows_of};
use crate::math::{Mat3, Num};
use crate::model::Collider;
use crate::solve::Problem;
use crate::{Quat, Real, Vec3};

/// One bit for each of the island's colliders.
type Members = u128;
/// The search for other colliders covers this many of the island's boxes, side by side.
const ROOM: f64 = 1.5;

record! {
    /// Of a link, or of a collider's box.
    Placed<T> {
        centre: Vec3<T>,
        rotation: Quat<T>,
    }
}

record! {
    /// A box with rounded corners that holds a collider.
    Bound<T> {
        half: Vec3<T>,
        radius: T,
        /// What is always added to its travel.
        margin: T,
    }
}

/// Eight of the island's colliders. Each row is one collider's.
#[derive(Clone, Default)]
struct Batch {
    links: [usize; LANES],
    /// Rows of [`Placed`], in the links' frames.
    local: [Lanes; LANES],
    bounds: [Lanes; LANES],
    /// Rows of [`Placed`] and of [`Twist`], now.
    placed: [Lanes; LANES],
    twists: [Lanes; LANES],
    /// The corners of boxes about their paths.
    low: Vec3<Lanes>,
    high: Vec3<Lanes>,
}

#[derive(Default)]
pub(super) struct Proximity {
    slots: Vec<u32>,
    /// For each, the earlier ones that it may meet, as far as is known.
    partners: Vec<Members>,
    /// Those that the filters have been asked about.
    checked: Vec<Members>,
    batches: Vec<Batch>,
    /// For each link, its colliders, and its rows of [`Placed`] and of [`Twist`].
    members: Vec<Members>,
    link_rows: Vec<[Lanes; 2]>,
    /// The colliders of other bodies whose fat boxes overlap `area`, in order.
    outsiders: Vec<u32>,
    area: Aabb,
    candidates: Vec<[usize; 2]>,
    /// The result.
    pub near: Vec<[u32; 2]>,
}

/// A collider's box in its body's frame. `margin` is a share of its half width.
fn bound_of(collider: &Collider, margin: Real, fall: Real) -> (Placed<Real>, Bound<Real>) {
    let (centre, half, radius) = match collider.shape.0 {
        Kind::Sphere { radius } => (Vec3::ZERO, Vec3::ZERO, radius),
        Kind::Capsule { radius, half } => (Vec3::ZERO, Vec3::Z * half, radius),
        Kind::Cylinder { radius, half } if half > 3.0 * radius => (Vec3::ZERO, Vec3::Z * half, radius),
        Kind::Cylinder { radius, half } => (Vec3::ZERO, Vec3::new(radius, radius, half), 0.0),
        Kind::Cuboid { half } => (Vec3::ZERO, half, 0.0),
        _ => {
            let (centre, half) = collider.shape.own_box();
            (collider.local.rotation.rotate(centre), half, 0.0)
        }
    };
    let placed = Placed { centre: collider.local.position + centre, rotation: collider.local.rotation };
    (placed, Bound { half, radius, margin: margin * collider.extent.thickness + fall })
}

/// The places of the bits that are set.
#[inline(always)]
fn each_of(mut members: Members) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (members != 0).then(|| members.trailing_zeros() as usize);
        members &= members.wrapping_sub(1);
        member
    })
}

impl Proximity {
    /// Takes in the links' colliders, for substeps of `h`. Gives `None` if there are too many.
    pub fn start(&mut self, problem: &Problem, linkage: &Linkage, margin: Real, h: Real) -> Option<()> {
        let model = problem.context.model;
        let fall = problem.context.settings.gravity.length() * h * h;
        let group_of = |link: usize| model.bodies[linkage.links[link].slot].properties.group;
        let is_one_group = group_of(1).is_some() && (2..linkage.links.len()).all(|link| group_of(link) == group_of(1));
        self.slots.clear();
        self.partners.clear();
        self.members.clear();
        self.members.push(0);
        self.area = Aabb::EMPTY;
        let mut earlier: Members = 0;
        for (index, link) in linkage.links.iter().enumerate().skip(1) {
            let is_kept_apart = link.joint.is_some_and(|own| !model.joints[problem.constraints[own].slot].collide);
            let partners =
                if is_one_group { 0 } else { earlier & !if is_kept_apart { self.members[link.parent] } else { 0 } };
            let mut own = 0;
            for slot in model.colliders_of(link.slot) {
                let member = self.slots.len();
                own |= Members::checked_shl(1, member as u32)?;
                if self.batches.len() <= member / LANES {
                    self.batches.push(Batch::default());
                }
                let (placed, bound) = bound_of(&model.colliders[slot], margin, fall);
                let batch = &mut self.batches[member / LANES];
                batch.links[member % LANES] = index;
                batch.local[member % LANES] = Lanes::pack(placed);
                batch.bounds[member % LANES] = Lanes::pack(bound);
                self.slots.push(slot);
                self.partners.push(partners);
            }
            self.members.push(own);
            earlier |= own;
        }
        self.batches.truncate(self.slots.len().div_ceil(LANES));
        // Idle lanes repeat the first.
        if let Some(last) = self.batches.last_mut() {
            for lane in (self.slots.len() - 1) % LANES + 1..LANES {
                last.links[lane] = last.links[0];
                last.local[lane] = last.local[0];
                last.bounds[lane] = last.bounds[0];
            }
        }
        self.checked.clear();
        self.checked.resize(self.slots.len(), 0);
        Some(())
    }

    /// Lists in `near` the pairs that the links' present twists may bring together within a time `h`.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, s: S, problem: &Problem, linkage: &Linkage, h: Real) {
        self.near.clear();
        if self.slots.is_empty() {
            return;
        }
        let [low, high] = self.place(s, linkage, h);
        self.find_outsiders(problem, linkage.origin + low.to_f64(), linkage.origin + high.to_f64());
        let model = problem.context.model;
        let all = Members::MAX >> (Members::BITS as usize - self.slots.len());
        for &other in &self.outsiders {
            let Aabb { low, high } = *problem.context.broad.fat(other);
            let corners = [low, high].map(|corner| (V::from(corner.map(f64::from)) - linkage.origin).to_real());
            for member in each_of(overlapping(s, &self.batches, corners) & all) {
                if model.always_collide(&model.colliders[self.slots[member]], &model.colliders[other]) {
                    self.near.push([self.slots[member], other]);
                }
            }
        }
        self.candidates.clear();
        for (member, &partners) in self.partners.iter().enumerate().filter(|&(_, &partners)| partners != 0) {
            let Batch { low, high, .. } = &self.batches[member / LANES];
            let corners = [low.lane(member % LANES), high.lane(member % LANES)];
            let found = overlapping(s, &self.batches[..=member / LANES], corners) & partners;
            self.candidates.extend(each_of(found).map(|other| [member, other]));
        }
        for pairs in self.candidates.chunks(LANES) {
            let is_near = may_meet(s, &self.batches, pairs, h);
            for &[member, other] in each_of(is_near.into()).filter_map(|lane| pairs.get(lane)) {
                let slots = [self.slots[member], self.slots[other]];
                if self.checked[member] & 1 << other != 0
                    || model.always_collide(&model.colliders[slots[0]], &model.colliders[slots[1]])
                {
                    self.checked[member] |= 1 << other;
                    self.near.push(slots);
                } else {
                    self.partners[member] &= !(1 << other);
                }
            }
        }
    }

    /// Puts a box about each collider's path, and returns the corners of one about them all.
    #[inline(always)]
    fn place<S: Simd>(&mut self, s: S, linkage: &Linkage, h: Real) -> [Vec3; 2] {
        self.link_rows.resize(linkage.links.len(), [Lanes::ZERO; 2]);
        for (index, rows) in self.link_rows.iter_mut().enumerate().filter(|&(index, _)| index != GROUND) {
            let link = &linkage.links[index];
            let (linear, angular) = linkage.velocities_of(index);
            rows[0] = Lanes::pack(Placed { centre: link.centre.to_real(), rotation: link.rotation.to_real() });
            rows[1] = Lanes::pack(Twist { linear: linear.to_real(), angular: angular.to_real() });
        }
        let mut least = Vec3::splat(Wide::splat(s, Real::MAX));
        let mut greatest = -least;
        for batch in &mut self.batches {
            let link: Placed<Wide<S>> = gather_record(
                s,
                #[inline(always)]
                |lane| &self.link_rows[batch.links[lane]][0],
            );
            let twist: Twist<Wide<S>> = gather_record(
                s,
                #[inline(always)]
                |lane| &self.link_rows[batch.links[lane]][1],
            );
            let local: Placed<Wide<S>> = gather_record(
                s,
                #[inline(always)]
                |lane| &batch.local[lane],
            );
            let bound: Bound<Wide<S>> = gather_record(
                s,
                #[inline(always)]
                |lane| &batch.bounds[lane],
            );
            let arm = link.rotation.rotate(local.centre);
            let placed = Placed { centre: link.centre + arm, rotation: link.rotation * local.rotation };
            let twist = Twist { linear: twist.at(arm), angular: twist.angular };
            let axes = Mat3::from_rotation(placed.rotation);
            let swing = (twist.angular.length_squared() * bound.half.length_squared()).sqrt() * h;
            let half = axes.x.abs() * bound.half.x + axes.y.abs() * bound.half.y + axes.z.abs() * bound.half.z;
            let half = half + Vec3::splat(bound.radius + bound.margin + swing);
            let end = placed.centre + twist.linear * Wide::splat(s, h);
            let low = placed.centre.min(end) - half;
            let high = placed.centre.max(end) + half;
            least = least.min(low);
            greatest = greatest.max(high);
            batch.low = low.store();
            batch.high = high.store();
            let (placed, twists) = (rows_of(s, placed), rows_of(s, twist));
            for lane in 0..LANES {
                batch.placed[lane] = placed[lane].store();
                batch.twists[lane] = twists[lane].store();
            }
        }
        let (least, greatest) = (least.store(), greatest.store());
        (1..LANES).fold([least.lane(0), greatest.lane(0)], |[low, high], lane| {
            [low.min(least.lane(lane)), high.max(greatest.lane(lane))]
        })
    }

    /// Asks the broad phase again if the island has left the area that it asked about.
    fn find_outsiders(&mut self, problem: &Problem, low: V, high: V) {
        if self.area.contains(&Aabb::outward(low, high)) {
            return;
        }
        let spare = V::splat(0.5 * (ROOM - 1.0) * (high - low).min_part());
        self.area = Aabb::outward(low - spare, high + spare);
        self.outsiders.clear();
        problem.context.broad.overlaps(&self.area, false, |other| {
            if !problem.holds(problem.context.colliders[other as usize].body) {
                self.outsiders.push(other);
            }
        });
        self.outsiders.sort_unstable();
    }
}

/// The colliders whose boxes overlap the one between these corners.
#[inline(always)]
fn overlapping<S: Simd>(s: S, batches: &[Batch], [low, high]: [Vec3; 2]) -> Members {
    let low = Vec3::new(Wide::splat(s, low.x), Wide::splat(s, low.y), Wide::splat(s, low.z));
    let high = Vec3::new(Wide::splat(s, high.x), Wide::splat(s, high.y), Wide::splat(s, high.z));
    let mut bits = [0; size_of::<Members>()];
    for (batch, bits) in batches.iter().zip(&mut bits) {
        let apart = (batch.low.load(s) - high).max(low - batch.high.load(s)).max_part();
        *bits = !apart.above(apart.zero()).bits();
    }
    Members::from_le_bytes(bits)
}

/// One bit for each of up to eight pairs that no axis keeps apart for a time `h`. The axes are the boxes' own, the line between
/// their centres, and the one across both their z axes.
#[inline(always)]
fn may_meet<S: Simd>(s: S, batches: &[Batch], pairs: &[[usize; 2]], h: Real) -> u8 {
    macro_rules! rows {
        ($side:literal, $field:ident) => {
            gather_record(
                s,
                #[inline(always)]
                |lane| {
                    let member = pairs[lane.min(pairs.len() - 1)][$side];
                    &batches[member / LANES].$field[member % LANES]
                },
            )
        };
    }
    let [a, b]: [Placed<Wide<S>>; 2] = [rows!(0, placed), rows!(1, placed)];
    let [twist_a, twist_b]: [Twist<Wide<S>>; 2] = [rows!(0, twists), rows!(1, twists)];
    let [bound_a, bound_b]: [Bound<Wide<S>>; 2] = [rows!(0, bounds), rows!(1, bounds)];
    let between = b.centre - a.centre;
    // All is seen from A.
    let offset = a.rotation.unrotate(between);
    let path = a.rotation.unrotate(twist_b.linear - twist_a.at(between)) * Wide::splat(s, h);
    let axes = Mat3::from_rotation(a.rotation.inverse() * b.rotation);
    let swing = ((twist_b.angular - twist_a.angular).length_squared() * bound_b.half.length_squared()).sqrt() * h;
    let room = bound_a.radius + bound_b.radius + bound_a.margin.at_most(bound_b.margin) + swing;
    let mut gap = room.constant(-1.0);
    for axis in [offset.normalized(), Vec3::new(-axes.z.y, axes.z.x, room.zero()).normalized()] {
        let reach = axis.abs().dot(bound_a.half) + axes.transposed_times(axis).abs().dot(bound_b.half);
        gap = gap.at_least(nearest(axis.dot(offset), axis.dot(path)) - reach);
    }
    let reach = axes.x.abs() * bound_b.half.x + axes.y.abs() * bound_b.half.y + axes.z.abs() * bound_b.half.z;
    for (index, axis) in [axes.x, axes.y, axes.z].into_iter().enumerate() {
        let of_a = nearest(offset[index], path[index]) - bound_a.half[index] - reach[index];
        let of_b = nearest(axis.dot(offset), axis.dot(path)) - bound_b.half[index] - axis.abs().dot(bound_a.half);
        gap = gap.at_least(of_a).at_least(of_b);
    }
    !gap.above(room).bits()
}

/// How near to zero a number comes on its way, or something negative if it passes that.
#[inline(always)]
fn nearest<T: Num>(start: T, travel: T) -> T {
    start.at_most(start + travel).at_least(-start.at_least(start + travel))
}
