//! An island's bodies and constraints, free of the world's types.

use std::ops::Range;

use super::block::Six;
use super::contact_rows::{self, ContactRows};
use super::joint_row::JointRow;
use super::step::Convergence;
use super::sway::Sway;
use super::system::{BodyJacobian, MassMatrix, System};
use super::tuning::Tuning;
use crate::lanes::Level;
use crate::math::{Num, Quat, Vec3};

type V = Vec3<f64>;

/// A body, at its centre of mass and along its principal axes.
#[derive(Clone, Copy, Debug)]
pub struct DirectBody {
    pub position: V,
    pub rotation: Quat<f64>,
    pub linear: V,
    pub angular: V,
    pub mass: f64,
    pub inertia: V,
    /// About half its width, in m.
    pub size: f64,
    /// From gravity and applied force, in m/s².
    pub acceleration: V,
    pub torque: V,
    /// Linear and angular, in 1/s.
    pub damping: [f64; 2],
    /// The estimate of joint force times lever about each principal axis, in N·m. It is kept between steps.
    pub tension: V,
    /// How far it has turned in this step, in rad.
    pub turned: f64,
}

/// A joint or a relation.
#[derive(Clone, Debug)]
pub struct DirectJoint {
    pub rows: Range<usize>,
    /// How far the joint is from each principal axis, on each of its first two bodies.
    pub levers: [V; 2],
    pub sway: Option<Sway>,
    /// Each coordinate's impulse in the whole step so far.
    pub total: Six,
}

/// Builds a joint's Jacobian and rows for a substep, from the bodies' poses.
pub trait Joints {
    /// Each row holds its latest force on entry, and must pass it on.
    fn build(
        &mut self,
        joint: usize,
        bodies: &[DirectBody],
        tuning: &Tuning,
        ends: &mut [BodyJacobian],
        rows: &mut [JointRow],
    );
}

/// An island, and the memory to solve it in. Add the movable bodies, then the others, then the joints, then the patches.
#[derive(Clone, Default)]
pub struct DirectIsland {
    pub bodies: Vec<DirectBody>,
    pub joints: Vec<DirectJoint>,
    pub joint_rows: Vec<JointRow>,
    pub patches: Vec<ContactRows>,
    pub level: Level,
    pub(super) system: System,
    pub(super) tuning: Tuning,
    pub(super) convergence: Convergence,
    /// The most block products that one iteration takes.
    pub(super) cost: u64,
    /// The movable bodies' total, in kg.
    pub(super) mass: f64,
    /// The least size, in m.
    pub(super) smallest: f64,
    /// The greatest contact force on each movable body.
    pub(super) loads: Vec<f64>,
    /// Each movable body's tension, from the joints' latest forces.
    pub(super) tensions: Vec<V>,
    /// The inertia with which each movable body started the substep.
    pub(super) steadied: Vec<V>,
    /// The rows and patches of the substep, while those of a bounce stand in for them.
    pub(super) set_aside: (Vec<JointRow>, Vec<ContactRows>),
}

impl DirectIsland {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.joints.clear();
        self.joint_rows.clear();
        self.patches.clear();
        self.system.masses.clear();
        self.system.jacobians.clear();
        self.system.ends.clear();
    }

    /// Adds a body, and returns its index. One without mass keeps its velocity.
    pub fn add_body(&mut self, body: DirectBody) -> u32 {
        if body.mass > 0.0 {
            debug_assert_eq!(self.system.masses.len(), self.bodies.len());
            self.system.masses.push(MassMatrix::default());
        }
        self.bodies.push(body);
        self.bodies.len() as u32 - 1
    }

    /// About the greatest force on a movable body in the last substep, in N.
    pub fn greatest_force(&self, body: usize) -> f64 {
        self.loads[body].at_least(self.tensions[body].max_part() / self.bodies[body].size)
    }

    /// Adds a joint with this many `coordinates`, and a row for each of the `forces` that it last exerted.
    pub fn add_joint(
        &mut self,
        bodies: &[u32],
        coordinates: usize,
        levers: [V; 2],
        forces: impl Iterator<Item = f64>,
    ) -> &mut DirectJoint {
        debug_assert!(self.patches.is_empty());
        let first = self.joint_rows.len();
        self.joint_rows.extend(forces.map(JointRow::remembered));
        self.joints.push(DirectJoint { rows: first..self.joint_rows.len(), levers, sway: None, total: [0.0; 6] });
        self.system.add_jacobian(bodies, coordinates);
        let last = self.joints.len() - 1;
        &mut self.joints[last]
    }

    /// Adds a patch whose centre is at `arms` from the two bodies. The normal points from the first to the second.
    pub fn add_patch(&mut self, bodies: [u32; 2], normal: V, tangent: V, arms: [V; 2], mut patch: ContactRows) {
        let first = self.system.ends.len();
        self.system.add_jacobian(&bodies, 6);
        self.system.ends[first].rows = contact_rows::jacobian(normal, tangent, arms[0], -1.0);
        self.system.ends[first + 1].rows = contact_rows::jacobian(normal, tangent, arms[1], 1.0);
        let masses = bodies.iter().map(|&body| self.bodies[body as usize].mass).filter(|&mass| mass > 0.0);
        patch.masses =
            masses.fold([f64::INFINITY, 0.0], |[least, most], mass| [least.at_most(mass), most.at_least(mass)]);
        self.patches.push(patch);
    }
}
