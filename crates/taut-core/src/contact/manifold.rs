//! A flat patch of contact, laid out as rows that the solver gathers straight into lanes.

use crate::collision::narrow::Patch;
use crate::graph::Class;
use crate::id::NONE;
use crate::lanes::{Four, Lanes, record};
use crate::math::Num;
use crate::{Material, Quat, Real, Softness, Vec3};

/// The separation of a point that is not in use: it never pushes.
pub const ABSENT: Real = 1e12;
/// The fastest that overlap is pushed out, in m/s for each √m of the thinner collider's half width. The root keeps
/// the hop that follows in proportion to the body.
const PUSH_SPEED: Real = 1.0;

record! {
    /// The patch's axes, in the world. The third is `normal × tangent`.
    Face<T> {
        /// From A to B.
        normal: Vec3<T>,
        tangent: Vec3<T>,
        /// Friction along the tangent.
        along: T,
        /// Friction along the third axis.
        across: T,
    }
}

record! {
    /// From each centre of mass to the centre of pressure.
    Arms<T> {
        a: Vec3<T>,
        b: Vec3<T>,
        /// The greatest torque about the normal for each newton of load, in m.
        twist: T,
        /// The fastest that overlap is pushed out.
        push_speed: T,
    }
}

record! {
    /// Where the points lie from the centre, along the tangent and the third axis.
    Spots<T> { x: Four<T>, y: Four<T> }
}

record! {
    /// The points' gaps, and their forces in the last substep.
    Points<T> { separation: Four<T>, force: Four<T> }
}

record! {
    /// Forces on B.
    Grip<T> {
        /// In the last substep: along the two tangents and about the normal.
        friction: Vec3<T>,
        /// In the last substep: the torque against rolling.
        roll_x: T,
        roll_y: T,
        /// `friction`, over the last step.
        mean_friction: Vec3<T>,
    }
}

/// What most contacts do without. The world keeps them apart from the manifolds, once any has some.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extras {
    pub restitution: Real,
    pub threshold: Option<Real>,
    /// The greatest torque against rolling for each newton of load, in m.
    pub rolling: Real,
    /// The same against spinning. [`Arms::twist`] includes it.
    pub spinning: Real,
    /// What moving surfaces add to B's slip over A, along the two tangents.
    pub slip: [Real; 2],
    pub softness: Option<Softness>,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Manifold {
    pub face: Lanes,
    pub arms: Lanes,
    pub spots: Lanes,
    pub points: Lanes,
    pub grip: Lanes,
    /// The points' mean forces over the last step.
    pub loads: [Real; 4],
    pub pair: u32,
    /// The pair's next manifold.
    pub next: u32,
    /// Its place in the graph while it is awake.
    pub link: u32,
    /// A digest of the patch's part.
    pub part: u8,
    pub count: u8,
    pub colour: u8,
    /// Whether it has [`Extras`].
    pub rich: bool,
}

/// A manifold that has yet to be placed.
#[derive(Clone, Copy)]
pub struct Draft {
    pub manifold: Manifold,
    pub extras: Extras,
}

/// What a manifold needs to know of its two colliders.
pub struct Surfaces<'a> {
    pub materials: [&'a Material; 2],
    pub rotations: [Quat; 2],
    /// Half the least width of the thinner one.
    pub thickness: Real,
}

impl Draft {
    /// The manifold of a patch. It takes over the forces of `old`, so that the solver starts near its answer.
    pub fn new(patch: &Patch, surfaces: &Surfaces, old: Option<&Manifold>) -> Self {
        let points = &patch.points[..patch.count];
        let force = old.map_or([0.0; 4], |old| old.forces_for(patch));
        let weights = pressure_shares(patch, force, surfaces.thickness);
        let (mut centre, mut gap) = (Vec3::ZERO, 0.0);
        for (point, weight) in points.iter().zip(weights) {
            centre += point.arm * weight;
            gap += point.separation * weight;
        }

        let face = surfaces.face(patch.normal);
        let third = face.normal.cross(face.tangent);
        let (mut x, mut y, mut separation, mut radius) = ([0.0; 4], [0.0; 4], [ABSENT; 4], 0.0);
        for (i, point) in points.iter().enumerate() {
            let offset = point.arm - centre;
            (x[i], y[i], separation[i]) = (offset.dot(face.tangent), offset.dot(third), point.separation);
            radius += weights[i] * (x[i] * x[i] + y[i] * y[i]).sqrt();
        }

        let [a, b] = surfaces.materials;
        let rolling_radius = centre.dot(face.normal).abs();
        let spinning = a.spinning_resistance.at_least(b.spinning_resistance) * rolling_radius;
        let arms = Arms {
            a: centre,
            b: centre + patch.shift + face.normal * gap,
            twist: 0.5 * (face.along + face.across) * radius + spinning,
            push_speed: PUSH_SPEED * surfaces.thickness.sqrt(),
        };
        let extras = Extras { spinning, ..surfaces.extras([face.tangent, third], rolling_radius) };
        let manifold = Manifold {
            face: Lanes::pack(face),
            arms: Lanes::pack(arms),
            spots: Lanes::pack(Spots { x: Four(x), y: Four(y) }),
            points: Lanes::pack(Points { separation: Four(separation), force: Four(force) }),
            grip: old.map_or(Lanes::ZERO, |old| old.grip_along(face.tangent, third)),
            loads: [0.0; 4],
            pair: NONE,
            next: NONE,
            link: NONE,
            part: digest(patch),
            count: patch.count as u8,
            colour: 0,
            rich: extras != Extras::default(),
        };
        Self { manifold, extras }
    }
}

fn digest(patch: &Patch) -> u8 {
    patch.part.to_le_bytes().into_iter().fold(0, |digest, byte| digest ^ byte)
}

impl Manifold {
    /// The cosine between its normal and a patch's, and a little for coming from the same part.
    #[inline(always)]
    pub fn likeness(&self, patch: &Patch) -> Real {
        self.axes()[0].dot(patch.normal) + if self.part == digest(patch) { 0.05 } else { 0.0 }
    }

    /// Those of the manifold in this slot, given the world's.
    pub fn extras(&self, slot: u32, all: &[Extras]) -> Extras {
        if self.rich { all[slot as usize] } else { Extras::default() }
    }

    pub fn class(&self) -> Class {
        match (self.rich, self.count) {
            (true, _) => Class::RichContact,
            (false, 1) => Class::Point,
            (false, _) => Class::Contact,
        }
    }

    /// The normal and the two tangents.
    pub fn axes(&self) -> [Vec3; 3] {
        let Face { normal, tangent, .. } = self.face.unpack();
        [normal, tangent, normal.cross(tangent)]
    }

    /// Each point from A's centre of mass.
    pub fn point_arms(&self) -> [Vec3; 4] {
        let ([_, tangent, third], arms, spots): (_, Arms<Real>, Spots<Real>) =
            (self.axes(), self.arms.unpack(), self.spots.unpack());
        std::array::from_fn(|i| arms.a + tangent * spots.x.0[i] + third * spots.y.0[i])
    }

    /// Hands each old point's force to the nearest new point, so that the total is kept.
    fn forces_for(&self, patch: &Patch) -> [Real; 4] {
        let Points { force: Four(old_forces), .. } = self.points.unpack::<Points<Real>>();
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

    fn grip_along(&self, tangent: Vec3, third: Vec3) -> Lanes {
        let ([_, old_tangent, old_third], grip) = (self.axes(), self.grip.unpack::<Grip<Real>>());
        let slide = old_tangent * grip.friction.x + old_third * grip.friction.y;
        let roll = old_tangent * grip.roll_x + old_third * grip.roll_y;
        let friction = Vec3::new(slide.dot(tangent), slide.dot(third), grip.friction.z);
        Lanes::pack(Grip { friction, roll_x: roll.dot(tangent), roll_y: roll.dot(third), mean_friction: Vec3::ZERO })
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

impl Surfaces<'_> {
    fn face(&self, normal: Vec3) -> Face<Real> {
        let [a, b] = self.materials;
        let rule = a.friction_combine.max(b.friction_combine);
        let across = rule.apply(a.friction, b.friction);
        if a.grain.is_none() && b.grain.is_none() {
            return Face { normal, tangent: normal.perpendicular(), along: across, across };
        }
        // A grain that stands on end has no direction in the patch.
        let grains = [0, 1].map(|side| {
            let (direction, friction) = self.materials[side].grain?;
            let direction = self.rotations[side].rotate(direction);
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
            rule.apply(own[0].at_least(0.0), own[1].at_least(0.0))
        };
        Face { normal, tangent, along: friction_along(tangent), across: friction_along(normal.cross(tangent)) }
    }

    fn extras(&self, tangents: [Vec3; 2], rolling_radius: Real) -> Extras {
        let [a, b] = self.materials;
        let mut extras = Extras {
            restitution: a.restitution_combine.max(b.restitution_combine).apply(a.restitution, b.restitution),
            rolling: a.rolling_resistance.at_least(b.rolling_resistance) * rolling_radius,
            softness: a.softness.into_iter().chain(b.softness).min_by(|x, y| x.frequency.total_cmp(&y.frequency)),
            ..Extras::default()
        };
        if extras.restitution > 0.0 {
            extras.threshold = a.restitution_threshold.into_iter().chain(b.restitution_threshold).reduce(Num::at_least);
        }
        if a.surface_velocity != Vec3::ZERO || b.surface_velocity != Vec3::ZERO {
            let slip = self.rotations[1].rotate(b.surface_velocity) - self.rotations[0].rotate(a.surface_velocity);
            extras.slip = tangents.map(|tangent| slip.dot(tangent));
        }
        extras
    }
}
