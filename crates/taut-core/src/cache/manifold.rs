//! A flat patch of contact, laid out as rows that the solver gathers straight into lanes.

use super::Class;
use crate::lanes::{Four, Lanes, record};
use crate::math::Num;
use crate::model::Softness;
use crate::{Real, Vec3};

/// The separation of a point that is not in use: it never pushes.
pub const ABSENT: Real = 1e12;

record! {
    /// The patch's axes, in the world. The third is `normal × tangent`.
    ContactFrame<T> {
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
    Offsets<T> { x: Four<T>, y: Four<T> }
}

record! {
    /// The points' gaps, and their forces in the last substep.
    Points<T> { separation: Four<T>, force: Four<T> }
}

record! {
    /// Forces on B.
    FrictionForces<T> {
        /// In the last substep: along the two tangents and about the normal.
        force: Vec3<T>,
        /// In the last substep: the torque against rolling.
        roll_x: T,
        roll_y: T,
        /// `force`, over the last step.
        mean: Vec3<T>,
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
    /// What moving surfaces add to B's slip over A, along the two tangents and about the normal.
    pub slip: [Real; 3],
    pub softness: Option<Softness>,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Manifold {
    pub frame: Lanes,
    pub arms: Lanes,
    pub offsets: Lanes,
    pub points: Lanes,
    pub friction: Lanes,
    /// The points' mean forces over the last step.
    pub loads: [Real; 4],
    pub pair: u32,
    /// The pair's next manifold.
    pub next: u32,
    /// Its place in the graph while it is awake.
    pub graph_index: u32,
    /// A digest of the patch's part.
    pub part: u8,
    pub count: u8,
    pub colour: u8,
    /// Whether it has [`Extras`].
    pub rich: bool,
}

impl Manifold {
    /// Those of the manifold in this slot, given the world's.
    pub fn extras(&self, slot: u32, all: &[Extras]) -> Extras {
        if self.rich { all[slot as usize] } else { Extras::default() }
    }

    #[inline]
    pub fn class(&self) -> Class {
        match (self.rich, self.count) {
            (true, _) => Class::RichContact,
            (false, 1) => Class::Point,
            (false, _) => Class::Contact,
        }
    }

    /// From A to B.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.frame.unpack::<ContactFrame<Real>>().normal
    }

    /// The normal and the two tangents.
    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        let ContactFrame { normal, tangent, .. } = self.frame.unpack();
        [normal, tangent, normal.cross(tangent)]
    }

    /// Its normal force in the last substep.
    #[inline]
    pub fn force(&self) -> Real {
        self.points.unpack::<Points<Real>>().force.0.iter().sum()
    }

    /// Scales the forces from which the next step starts.
    pub fn scale_forces(&mut self, share: Real) {
        let points: Points<Real> = self.points.unpack();
        let friction: FrictionForces<Real> = self.friction.unpack();
        self.points = Lanes::pack(Points { force: Four(points.force.0.map(|force| force * share)), ..points });
        self.friction = Lanes::pack(FrictionForces {
            force: friction.force * share,
            roll_x: friction.roll_x * share,
            roll_y: friction.roll_y * share,
            ..friction
        });
    }

    /// The least gap of its points.
    #[inline]
    pub fn gap(&self) -> Real {
        self.points.unpack::<Points<Real>>().separation.0.into_iter().fold(Real::MAX, Num::at_most)
    }

    /// The depth of its deepest point, or zero.
    pub fn overlap(&self) -> Real {
        (-self.gap()).at_least(0.0)
    }

    /// Each point from A's centre of mass.
    pub fn point_arms(&self) -> [Vec3; 4] {
        let [_, tangent, third] = self.axes();
        let arms: Arms<Real> = self.arms.unpack();
        let offsets: Offsets<Real> = self.offsets.unpack();
        std::array::from_fn(|i| arms.a + tangent * offsets.x.0[i] + third * offsets.y.0[i])
    }
}
