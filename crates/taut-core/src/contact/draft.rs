//! Turns the narrow phase's patches into manifolds, which take over the forces of those that they follow.

use super::Side;
use crate::aligned::AlignedVec;
use crate::arena::NONE;
use crate::cache::{ABSENT, Arms, ContactFrame, Extras, FrictionForces, Manifold, Offsets, Points};
use crate::collision::narrow::{Moving, Patch, PatchPoint};
use crate::collision::probe::nearest_piece;
use crate::lanes::{Four, Lanes};
use crate::math::Num;
use crate::model::{Collider, Combine, Material, combine, combine_friction};
use crate::{Pose, Real, Vec3};

/// Past about 45 degrees, an old manifold's forces would push the wrong way.
const LEAST_LIKENESS: Real = 0.7;
/// The fastest that overlap is pushed out, in m/s for each √m of the thinner collider's half width. The root keeps
/// the hop that follows in proportion to the body.
const PUSH_SPEED: Real = 1.0;

/// A manifold that has yet to be placed.
#[derive(Clone, Copy)]
pub struct Draft {
    pub manifold: Manifold,
    pub extras: Extras,
    /// The manifold whose slot and colour it takes over, or `NONE`.
    pub predecessor: u32,
}

/// What a manifold needs to know of its two colliders.
#[derive(Clone, Copy)]
pub struct Surfaces<'a> {
    colliders: [&'a Collider; 2],
    materials: [&'a Material; 2],
    /// From the first body's centre of mass.
    poses: [Pose; 2],
    /// Half the least width of the thinner one.
    pub thickness: Real,
}

impl Draft {
    /// The manifold of a patch. It takes over the forces of its predecessor, so that the solver starts near its answer.
    pub fn new(patch: &Patch, surfaces: &Surfaces, predecessor: Option<(u32, &Manifold)>) -> Self {
        let old = predecessor.map(|(_, old)| old);
        let reversed = old.filter(|_| patch.count == 2).map(|old| old.in_reverse_order(patch));
        let patch = reversed.as_ref().unwrap_or(patch);
        let points = &patch.points[..patch.count];
        let force = old.map_or([0.0; 4], |old| old.forces_for(patch));
        let weights = pressure_shares(patch, force, surfaces.thickness);
        let mut centre = Vec3::ZERO;
        let mut gap = 0.0;
        for (point, weight) in points.iter().zip(weights) {
            centre += point.arm * weight;
            gap += point.separation * weight;
        }

        let local;
        let surfaces = if surfaces.colliders.iter().any(|collider| collider.properties.palette.is_some()) {
            local = surfaces.at([centre, centre + patch.normal * gap]);
            &local
        } else {
            surfaces
        };
        let frame = surfaces.frame(patch.normal);
        let third = frame.normal.cross(frame.tangent);
        let mut x = [0.0; 4];
        let mut y = [0.0; 4];
        let mut separation = [ABSENT; 4];
        let mut radius = 0.0;
        for (i, point) in points.iter().enumerate() {
            let offset = point.arm - centre;
            x[i] = offset.dot(frame.tangent);
            y[i] = offset.dot(third);
            separation[i] = point.separation;
            radius += weights[i] * (x[i] * x[i] + y[i] * y[i]).sqrt();
        }

        let [a, b] = surfaces.materials;
        let rolling_radius = centre.dot(frame.normal).abs();
        let spinning =
            combine_friction(Combine::Max, [a, b], [a.spinning_resistance, b.spinning_resistance]) * rolling_radius;
        let arms = Arms {
            a: centre,
            b: centre + patch.shift + frame.normal * gap,
            twist: 0.5 * (frame.along + frame.across) * radius + spinning,
            push_speed: PUSH_SPEED * surfaces.thickness.sqrt(),
        };
        let extras = surfaces.extras([frame.tangent, third, frame.normal], centre, rolling_radius);
        let extras = Extras { spinning, ..extras };
        let manifold = Manifold {
            frame: Lanes::pack(frame),
            arms: Lanes::pack(arms),
            offsets: Lanes::pack(Offsets { x: Four(x), y: Four(y) }),
            points: Lanes::pack(Points { separation: Four(separation), force: Four(force) }),
            friction: old.map_or(Lanes::ZERO, |old| old.friction_along_axes(frame.tangent, third)),
            loads: [0.0; 4],
            pair: NONE,
            next: NONE,
            graph_index: NONE,
            part: digest(patch),
            count: patch.count as u8,
            colour: 0,
            rich: extras != Extras::default(),
        };
        Self { manifold, extras, predecessor: predecessor.map_or(NONE, |(slot, _)| slot) }
    }

    #[inline(always)]
    pub(super) fn may_follow(old: &Manifold, patch: &Patch) -> bool {
        old.likeness(patch) > LEAST_LIKENESS
    }

    /// Its manifold, in the same lists as `old`.
    #[inline(always)]
    pub fn in_place_of(&self, old: &Manifold) -> Manifold {
        Manifold { pair: old.pair, next: old.next, graph_index: old.graph_index, colour: old.colour, ..self.manifold }
    }
}

fn digest(patch: &Patch) -> u8 {
    patch.part.to_le_bytes().into_iter().fold(0, |digest, byte| digest ^ byte)
}

/// Adds to `drafts` one for each patch. `old` gives the pair's manifolds, with their slots.
#[inline(always)]
pub fn draft_all<'m, Old: Iterator<Item = (u32, &'m Manifold)>>(
    patches: &[Patch],
    surfaces: &Surfaces,
    old: impl Fn() -> Old,
    drafts: &mut AlignedVec<Draft>,
) {
    let start = drafts.len();
    for patch in patches {
        let mut predecessor = None;
        let mut best = LEAST_LIKENESS;
        for (slot, manifold) in old() {
            let likeness = manifold.likeness(patch);
            if likeness > best && !drafts[start..].iter().any(|draft| draft.predecessor == slot) {
                predecessor = Some((slot, manifold));
                best = likeness;
            }
        }
        drafts.push(Draft::new(patch, surfaces, predecessor));
    }
}

impl Manifold {
    /// The cosine between its normal and a patch's, and a little for coming from the same part.
    #[inline(always)]
    fn likeness(&self, patch: &Patch) -> Real {
        self.normal().dot(patch.normal) + if self.part == digest(patch) { 0.05 } else { 0.0 }
    }

    /// A sweep gives the first point more than its share of each jolt. That would steer a wheel, unless its ends take turns.
    fn in_reverse_order(&self, line: &Patch) -> Patch {
        let first = self.point_arms()[0];
        let [one, other] = [0, 1].map(|index| (line.points[index].arm - first).length_squared());
        let mut line = *line;
        line.points.swap(0, usize::from(one < other));
        line
    }

    /// Hands each old point's force to the nearest new point, so that the total is kept.
    fn forces_for(&self, patch: &Patch) -> [Real; 4] {
        self.shared_out(self.points.unpack::<Points<Real>>().force.0, patch)
    }

    #[inline(always)]
    fn shared_out(&self, old_forces: [Real; 4], patch: &Patch) -> [Real; 4] {
        let mut forces = [0.0; 4];
        if patch.count == 1 {
            forces[0] = old_forces.iter().sum();
            return forces;
        }
        for (arm, force) in self.point_arms().into_iter().zip(old_forces).filter(|(_, force)| *force > 0.0) {
            let mut nearest = (0, Real::INFINITY);
            for (i, point) in patch.points[..patch.count].iter().enumerate() {
                let distance = (point.arm - arm).length_squared();
                if distance < nearest.1 {
                    nearest = (i, distance);
                }
            }
            forces[nearest.0] += force;
        }
        forces
    }

    /// Takes over the mean forces that another manifold has gathered so far in this step.
    pub fn inherit_loads(&mut self, old: &Self) {
        let points = self.point_arms().map(|arm| PatchPoint { arm, separation: 0.0 });
        let patch = &Patch { points, count: self.count as usize, ..Patch::default() };
        let [old_normal, old_tangent, old_third] = old.axes();
        let [normal, tangent, third] = self.axes();
        let rubbed = old.friction.unpack::<FrictionForces<Real>>().mean;
        let load: Real = old.loads.iter().sum();
        let force = old_normal * load + old_tangent * rubbed.x + old_third * rubbed.y;
        let share = |own: Real| if load > 0.0 { own / load } else { 0.0 };
        self.loads = old.shared_out(old.loads, patch).map(|own| share(own) * force.dot(normal).at_least(0.0));
        let mean = Vec3::new(force.dot(tangent), force.dot(third), rubbed.z);
        self.friction = Lanes::pack(FrictionForces { mean, ..self.friction.unpack() });
    }

    fn friction_along_axes(&self, tangent: Vec3, third: Vec3) -> Lanes {
        let [_, old_tangent, old_third] = self.axes();
        let old: FrictionForces<Real> = self.friction.unpack();
        let slide = old_tangent * old.force.x + old_third * old.force.y;
        let roll = old_tangent * old.roll_x + old_third * old.roll_y;
        let force = Vec3::new(slide.dot(tangent), slide.dot(third), old.force.z);
        Lanes::pack(FrictionForces { force, roll_x: roll.dot(tangent), roll_y: roll.dot(third), mean: Vec3::ZERO })
    }
}

/// Each point's share of the load. Friction acts where the load does; with none yet, where it will arrive first.
fn pressure_shares(patch: &Patch, forces: [Real; 4], thickness: Real) -> [Real; 4] {
    let mut weights = forces;
    if weights.iter().sum::<Real>() < 1e-20 {
        let points = &patch.points[..patch.count];
        let nearest = points.iter().fold(Real::INFINITY, |least, point| least.at_most(point.separation));
        for (weight, point) in weights.iter_mut().zip(points) {
            *weight = (1.0 - (point.separation - nearest) / (0.02 * thickness)).at_least(0.0);
        }
    }
    let total: Real = weights.iter().sum();
    weights.map(|weight| weight / total)
}

impl<'a> Surfaces<'a> {
    #[inline(always)]
    pub fn of(sides: [Side<'a>; 2], [a, b]: [&Moving; 2]) -> Self {
        Self {
            materials: [&sides[0].collider.properties.material, &sides[1].collider.properties.material],
            colliders: [sides[0].collider, sides[1].collider],
            poses: [a.pose, b.pose],
            thickness: a.extent.thickness.at_most(b.extent.thickness),
        }
    }

    /// With the materials of the pieces that are nearest to a point on each.
    #[cold]
    fn at(&self, points: [Vec3; 2]) -> Self {
        let materials = [0, 1].map(|side| {
            let Collider { shape, properties, .. } = self.colliders[side];
            let piece =
                properties.palette.as_ref().map(|_| nearest_piece(shape, self.poses[side].untransform(points[side])));
            properties.material_of(piece.unwrap_or(0))
        });
        Self { materials, ..*self }
    }

    fn frame(&self, normal: Vec3) -> ContactFrame<Real> {
        let [a, b] = self.materials;
        let rule = a.friction_combine.max(b.friction_combine);
        let across = combine_friction(rule, [a, b], [a.friction, b.friction]);
        if a.grain.is_none() && b.grain.is_none() {
            return ContactFrame { normal, tangent: normal.perpendicular(), along: across, across };
        }
        // A grain that stands on end has no direction in the patch.
        let grains = [0, 1].map(|side| {
            let (direction, friction) = self.materials[side].grain?;
            let direction = self.poses[side].rotation.rotate(direction);
            let flat = direction - normal * direction.dot(normal);
            (flat.length_squared() > 1e-4).then(|| (flat.normalized(), friction))
        });
        let tangent = grains[0].or(grains[1]).map_or(normal.perpendicular(), |(direction, _)| direction);
        let friction_along = |axis: Vec3| {
            let own = [0, 1].map(|side| {
                let plain = self.materials[side].friction;
                grains[side]
                    .map_or(plain, |(grain, friction)| plain + (friction - plain) * grain.dot(axis) * grain.dot(axis))
            });
            combine_friction(rule, [a, b], own.map(|friction| friction.at_least(0.0)))
        };
        ContactFrame { normal, tangent, along: friction_along(tangent), across: friction_along(normal.cross(tangent)) }
    }

    /// Of a patch with two tangents and a normal, and its centre at `arm`.
    fn extras(&self, axes: [Vec3; 3], arm: Vec3, rolling_radius: Real) -> Extras {
        let [a, b] = self.materials;
        let mut extras = Extras {
            restitution: combine(a.restitution_combine.max(b.restitution_combine), a.restitution, b.restitution)
                .at_least(0.0)
                .at_most(1.0),
            rolling: combine_friction(Combine::Max, [a, b], [a.rolling_resistance, b.rolling_resistance])
                * rolling_radius,
            softness: a.softness.into_iter().chain(b.softness).min_by(|x, y| x.frequency.total_cmp(&y.frequency)),
            ..Extras::default()
        };
        if extras.restitution > 0.0 {
            extras.threshold = a.restitution_threshold.into_iter().chain(b.restitution_threshold).reduce(Num::at_least);
        }
        if [a, b].iter().any(|own| own.surface_velocity != Vec3::ZERO || own.surface_spin != Vec3::ZERO) {
            extras.slip = self.slip(axes, arm);
        }
        extras
    }

    #[cold]
    fn slip(&self, [tangent, third, normal]: [Vec3; 3], arm: Vec3) -> [Real; 3] {
        let [a, b] = [0, 1].map(|side| {
            let pose = self.poses[side];
            let material = self.materials[side];
            [material.surface_velocity_at(pose.untransform(arm)), material.surface_spin]
                .map(|v| pose.rotation.rotate(v))
        });
        let sliding = b[0] - a[0];
        [sliding.dot(tangent), sliding.dot(third), (b[1] - a[1]).dot(normal)]
    }
}
