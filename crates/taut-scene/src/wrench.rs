//! Wrenches, and the one that a joint bears when the engine has merged its two sides.

use std::ops::{AddAssign, Neg};

use crate::articulation::Articulation;
use crate::{BodyKind, Engine, Inertial, Twist, Vec3};

/// A force and a torque along the world's axes. Whatever gives one says which point the torque is about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrench {
    /// In N.
    pub force: Vec3,
    /// In N·m.
    pub torque: Vec3,
}

impl Wrench {
    /// A force that acts at `arm`, in m, from the point that the torque is about.
    pub fn of_force(force: Vec3, arm: Vec3) -> Self {
        Self { force, torque: arm.cross(force) }
    }

    /// The same load with its torque about the point `to`, where it was about `from`.
    pub fn moved(self, from: Vec3, to: Vec3) -> Self {
        Self { force: self.force, torque: self.torque + (from - to).cross(self.force) }
    }

    /// Its power, in W, on a body whose point has this twist.
    pub fn power(self, twist: Twist) -> f64 {
        self.force.dot(twist.linear) + self.torque.dot(twist.angular)
    }
}

impl AddAssign for Wrench {
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
    }
}

impl Neg for Wrench {
    type Output = Self;

    fn neg(self) -> Self {
        Self { force: -self.force, torque: -self.torque }
    }
}

/// How a merged body accelerates, less gravity.
struct Acceleration {
    center: Vec3,
    linear: Vec3,
    angular: Vec3,
    spin: Vec3,
}

impl Acceleration {
    /// Newton's and Euler's equations: a = F / m and α = I⁻¹ (τ − ω × I ω).
    fn under(load: Wrench, whole: Inertial, spin: Vec3) -> Option<Self> {
        let angular = whole.inertia.solve(load.torque - spin.cross(whole.inertia * spin))?;
        Some(Self { center: whole.center, linear: load.force / whole.mass, angular, spin })
    }

    /// What a part of the body needs to move with it, about the part's centre of mass.
    fn needed_by(&self, part: Inertial) -> Wrench {
        let arm = part.center - self.center;
        let linear = self.linear + self.angular.cross(arm) + self.spin.cross(self.spin.cross(arm));
        let torque = part.inertia * self.angular + self.spin.cross(part.inertia * self.spin);
        Wrench { force: linear * part.mass, torque }
    }
}

impl Articulation {
    /// Where a joint's wrench is taken: its frame's origin on the child, in the world.
    pub fn anchor(&self, engine: &dyn Engine, joint: usize) -> Vec3 {
        let ends = self.ends()[joint];
        engine.body_state(ends.child).pose.transform_point(ends.anchor)
    }

    /// The wrench on the child of a joint whose sides were merged, about its anchor; `None` if another rigid path
    /// shares the load.
    ///
    /// It is what one side needs in order to move with the whole, beyond its `loads`. Those are all that acts on each
    /// link but gravity and merged joints, about the link's centre of mass. `gravity` is as a link feels it.
    pub fn merged_wrench(
        &self,
        engine: &dyn Engine,
        joint: usize,
        loads: &[Wrench],
        gravity: impl Fn(usize) -> Vec3,
    ) -> Option<Wrench> {
        let ends = self.ends()[joint];
        let anchor = self.anchor(engine, joint);
        let placed = |link: usize| self.inertial(link).transformed(engine.body_state(link).pose);
        let body = self.links()[ends.child].body;
        let center = self.center(engine, body);
        let spin = engine.body_state(ends.child).angular_velocity;
        let is_dynamic = engine.merged_body(ends.child)?.kind == BodyKind::Dynamic;
        let mut moving = None;
        if is_dynamic {
            let mut total = Wrench::default();
            self.links_of(body).iter().for_each(|&link| total += loads[link].moved(placed(link).center, center));
            let whole = self.links_of(body).iter().map(|&link| placed(link)).reduce(|sum, part| sum + part)?;
            moving = Some(Acceleration::under(total, whole, spin)?);
        }
        let held = |side: Vec<usize>| {
            let mut sum = Wrench::default();
            for link in side {
                let part = placed(link);
                let steady = Acceleration { center, linear: -gravity(link), angular: Vec3::ZERO, spin };
                let mut needed = moving.as_ref().unwrap_or(&steady).needed_by(part);
                needed += -loads[link];
                sum += needed.moved(part.center, anchor);
            }
            sum
        };
        let of_child = self.loose_side(joint, Some(ends.child), ends.parent).map(held);
        of_child.or_else(|| self.loose_side(joint, ends.parent, Some(ends.child)).map(|side| -held(side)))
    }

    /// The links that merged joints other than `cut` tie to `first`, unless they are also held in another way.
    fn loose_side(&self, cut: usize, first: Option<usize>, other: Option<usize>) -> Option<Vec<usize>> {
        let mut side = vec![first?];
        let mut next = 0;
        while let Some(&link) = side.get(next) {
            if Some(link) == other || !self.is_dynamic_link(link) {
                return None;
            }
            for (_, ends) in self.ends().iter().enumerate().filter(|&(index, ends)| ends.is_merged && index != cut) {
                if ends.child == link || ends.parent == Some(link) {
                    let neighbour = if ends.child == link { ends.parent? } else { ends.child };
                    side.extend(Some(neighbour).filter(|neighbour| !side.contains(neighbour)));
                }
            }
            next += 1;
        }
        Some(side)
    }
}
