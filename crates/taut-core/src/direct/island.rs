//! An island's bodies and constraints, free of the world's types.

use std::ops::Range;

use super::block::Six;
use super::law::Law;
use super::patch::{self, Patch};
use super::step::Outcome;
use super::sway::Sway;
use super::system::{End, Mass, System};
use super::tuning::Tuning;
use crate::lanes::Level;
use crate::math::{Num, Quat, Vec3};

type V = Vec3<f64>;

/// A body, at its centre of mass and along its principal axes.
#[derive(Clone, Copy, Debug)]
pub struct Body {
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
pub struct Joint {
    pub laws: Range<usize>,
    /// How far the joint is from each principal axis, on each of its first two bodies.
    pub levers: [V; 2],
    pub sway: Option<Sway>,
    /// Each coordinate's impulse in the whole step so far.
    pub total: Six,
}

/// States a joint's rows and laws for a substep, from the bodies' poses.
pub trait Joints {
    /// Each law holds its latest force on entry, and must pass it on.
    fn state(&mut self, joint: usize, bodies: &[Body], tuning: &Tuning, ends: &mut [End], laws: &mut [Law]);
}

/// An island, and the memory to solve it in. Add the movable bodies, then the others, then the joints, then the patches.
#[derive(Clone, Default)]
pub struct Island {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub laws: Vec<Law>,
    pub patches: Vec<Patch>,
    pub level: Level,
    pub(super) system: System,
    pub(super) tuning: Tuning,
    pub(super) outcome: Outcome,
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
    /// The laws and patches of the substep, while those of a bounce stand in for them.
    pub(super) set_aside: (Vec<Law>, Vec<Patch>),
}

impl Island {
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.joints.clear();
        self.laws.clear();
        self.patches.clear();
        self.system.masses.clear();
        self.system.links.clear();
        self.system.ends.clear();
    }

    /// Adds a body, and returns its index. One without mass keeps its velocity.
    pub fn add_body(&mut self, body: Body) -> u32 {
        if body.mass > 0.0 {
            debug_assert_eq!(self.system.masses.len(), self.bodies.len());
            self.system.masses.push(Mass::default());
        }
        self.bodies.push(body);
        self.bodies.len() as u32 - 1
    }

    /// About the greatest force on a movable body in the last substep, in N.
    pub fn greatest_force(&self, body: usize) -> f64 {
        self.loads[body].at_least(self.tensions[body].max_part() / self.bodies[body].size)
    }

    /// Adds a joint with `rows` coordinates, and a law for each of the `forces` that it last exerted.
    pub fn add_joint(
        &mut self,
        bodies: &[u32],
        rows: usize,
        levers: [V; 2],
        forces: impl Iterator<Item = f64>,
    ) -> &mut Joint {
        debug_assert!(self.patches.is_empty());
        let first = self.laws.len();
        self.laws.extend(forces.map(Law::remembered));
        self.joints.push(Joint { laws: first..self.laws.len(), levers, sway: None, total: [0.0; 6] });
        self.system.add_link(bodies, rows);
        let last = self.joints.len() - 1;
        &mut self.joints[last]
    }

    /// Adds a patch whose centre is at `arms` from the two bodies. The normal points from the first to the second.
    pub fn add_patch(&mut self, bodies: [u32; 2], normal: V, tangent: V, arms: [V; 2], mut patch: Patch) {
        let first = self.system.ends.len();
        self.system.add_link(&bodies, 6);
        self.system.ends[first].rows = patch::rows(normal, tangent, arms[0], -1.0);
        self.system.ends[first + 1].rows = patch::rows(normal, tangent, arms[1], 1.0);
        let masses = bodies.iter().map(|&body| self.bodies[body as usize].mass).filter(|&mass| mass > 0.0);
        patch.masses =
            masses.fold([f64::INFINITY, 0.0], |[least, most], mass| [least.at_most(mass), most.at_least(mass)]);
        self.patches.push(patch);
    }
}
