//! The chassis's six degrees of freedom, and the forces on it that are not the wheels'.

use taut_core::math::{Mat3, Num, Sym3};

use super::solver::System;
use super::{Vehicle, VehicleDef};
use crate::{Quat, Real, Vec3, World};

/// At sea level, in kg/m³.
const AIR_DENSITY: Real = 1.225;
/// The estimate of outside loads changes by at most this many times gravity in a step, so that a crash is not expected to
/// happen again.
const MOST_LOAD_CHANGE: Real = 2.0;

/// What joints and contacts do to the chassis, learnt from how it ended the last step: a disturbance observer. Without it
/// the tyres would hold only the chassis's own weight, and a trailer would drag it slowly downhill.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct OutsideLoad {
    /// Linear and angular, in m/s² and rad/s² along the world's axes.
    pub acceleration: [Vec3; 2],
    /// The velocities with which the last step was to end.
    pub expected: Option<[Vec3; 2]>,
}

impl Vehicle {
    pub(super) fn observe_outside_load(&mut self, world: &World, dt: Real) {
        let is_held = !world.model.joints_of[self.chassis.slot as usize].is_empty()
            || world.contacts_of(self.chassis).is_ok_and(|mut contacts| contacts.next().is_some());
        if !is_held {
            self.outside_load = OutsideLoad::default();
        }
        let Some([linear, angular]) = self.outside_load.expected else { return };
        let body = world.rigid(self.chassis.slot);
        let misses = [(body.state.linear - linear) / dt, (body.state.angular - angular) / dt];
        let [linear, angular] = self.outside_load.acceleration;
        let size = |[linear, angular]: [Vec3; 2]| linear.length() + angular.length() * body.model.reach;
        let changed = [linear + misses[0], angular + misses[1]];
        // A load that has eased is believed at once.
        let most = MOST_LOAD_CHANGE * self.gravity + (size([linear, angular]) - size(changed)).at_least(0.0);
        let share = (most * size(misses).reciprocal_or_zero()).at_most(1.0);
        self.outside_load.acceleration = [linear + misses[0] * share, angular + misses[1] * share];
    }
}

/// Drag and downforce, each ½ ρ C A v², at the centre of mass.
pub(super) fn air_force(def: &VehicleDef, rotation: Quat, velocity: Vec3) -> Vec3 {
    let speed = velocity.dot(rotation.rotate(def.forward));
    let drag = velocity * (def.drag_area * velocity.length());
    let downforce = rotation.rotate(def.up) * (def.downforce_area * speed * speed);
    (drag + downforce) * (-0.5 * AIR_DENSITY)
}

/// The first six degrees of freedom of a system: the velocity along the world's axes, and the spin along three axes in which
/// the inverse inertia is diagonal, with or without locks.
#[derive(Clone, Copy)]
pub(super) struct Chassis {
    pub mass: Real,
    pub centre: Vec3<f64>,
    spin_axes: Mat3<Real>,
}

impl Chassis {
    pub fn new(system: &mut System, world: &World, vehicle: &Vehicle, dt: Real) -> Self {
        let body = world.rigid(vehicle.chassis.slot);
        let inverse_inertia = body.world_inverse_inertia();
        let [outside_linear, outside_angular] = vehicle.outside_load.acceleration;
        let linear = body.state.linear + (body.acceleration(world.settings().gravity()) + outside_linear) * dt;
        let mut angular = body.state.angular + (inverse_inertia * body.state.torque + outside_angular) * dt;
        let inverse_masses = body.model.locks.project_linear(Vec3::splat(body.model.inverse_mass));
        for axis in 0..3 {
            system.add_freedom(linear[axis], inverse_masses[axis]);
        }
        let (spin_axes, inverse_moments) = factor(inverse_inertia);
        for (axis, direction) in spin_axes.columns().into_iter().enumerate() {
            system.add_freedom(angular[axis], inverse_moments[axis]);
            angular -= direction * angular[axis];
        }
        Self { mass: 1.0 / body.model.inverse_mass, centre: body.state.position, spin_axes }
    }

    /// The Jacobian of direction · v + moment · ω.
    pub fn jacobian(&self, direction: Vec3, moment: Vec3) -> impl Iterator<Item = (usize, Real)> + use<> {
        direction.to_array().into_iter().chain(self.spin_axes.transposed_times(moment).to_array()).enumerate()
    }

    /// Linear and angular, along the world's axes.
    pub fn velocities(&self, system: &System) -> [Vec3; 2] {
        let [linear, angular] = [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| system.velocity(first + axis))));
        [linear, self.spin_axes * angular]
    }
}

/// W = L D Lᵀ, with L lower triangular and of unit diagonal. A locked axis has zero in D.
fn factor(Sym3 { diagonal, xy, xz, yz }: Sym3) -> (Mat3<Real>, Vec3) {
    let x = Vec3::new(1.0, xy * diagonal.x.reciprocal_or_zero(), xz * diagonal.x.reciprocal_or_zero());
    let second = (diagonal.y - x.y * xy).at_least(0.0);
    let y = Vec3::new(0.0, 1.0, (yz - x.y * xz) * second.reciprocal_or_zero());
    let third = (diagonal.z - x.z * xz - y.z * y.z * second).at_least(0.0);
    (Mat3 { x, y, z: Vec3::Z }, Vec3::new(diagonal.x, second, third))
}
