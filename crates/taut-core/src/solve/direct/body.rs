//! A body in the direct solver: the inertia with which it is solved, its kick and its drift.
//!
//! Two motions can be too fast for any affordable substep: the wobble of a link under [tension](crate::constraint::tension),
//! and a rotor's nutation, at L / I. Such a body is solved with just enough extra inertia to slow them to what a substep can
//! follow. Steady motion and precession do not depend on that inertia, and what it takes or gives is counted as error.

use super::system::MassMatrix;
use super::tuning::Kick;
use crate::Pose;
use crate::constraint::tension::{GREATEST_TURN, SHOCK};
use crate::dynamics::RigidBody;
use crate::dynamics::flight::{SLOW_TURN, tumble};
use crate::dynamics::integrate::{decay, turned};
use crate::math::{Mat3, Num, Quat, Vec3};
use crate::model::Locks;
use crate::solve::block::{self, Six};

type V = Vec3<f64>;

/// The inertia of a body that may not turn, as a multiple of mass × size². No torque that it meets can tell.
const UNTURNING: f64 = 1e18;
/// The extra inertia follows the body through a damper, and keeps this share of its lag in each substep. The lag of a
/// smooth motion is of the order of h, so only a wobble loses energy to it.
pub const LAG_KEPT: f64 = 0.5;

/// A body, at its centre of mass and along its principal axes.
#[derive(Clone, Copy, Debug)]
pub struct DirectBody {
    pub pose: Pose<f64>,
    /// Where the coming drift ends, at the latest velocities.
    pub ahead: Pose<f64>,
    pub linear: V,
    pub angular: V,
    /// Zero for a body that keeps its velocity.
    pub mass: f64,
    pub inertia: V,
    /// About half its width, in m.
    pub size: f64,
    /// From gravity and applied force, in m/s².
    pub acceleration: V,
    pub torque: V,
    /// Linear and angular, in 1/s.
    damping: [f64; 2],
    pub locks: Locks,
    pub jointed: bool,
    /// Whether a constraint has acted on it in this step.
    pub pushed: bool,
    /// Its joints' force times lever about each principal axis, in N·m.
    pub tension: V,
    /// The principal moments with which it is solved, and with which the kick started.
    solved_inertia: V,
    starting_inertia: V,
    /// How far the extra inertia's spin is behind its own.
    lag: V,
    /// What the extra inertia changed of its free spin in this kick, along the principal axes.
    drag: V,
    /// How far it has turned in this step, in rad.
    pub turned: f64,
    /// The energy that the method's error has given it in this step, in J.
    pub false_work: f64,
}

impl DirectBody {
    pub fn immovable(RigidBody { state, .. }: RigidBody) -> Self {
        let zero = V::default();
        Self {
            pose: state.inertial_pose(),
            ahead: state.inertial_pose(),
            linear: state.linear.to_f64(),
            angular: state.angular.to_f64(),
            mass: 0.0,
            inertia: zero,
            size: 0.0,
            acceleration: zero,
            torque: zero,
            damping: [0.0; 2],
            locks: Locks::NONE,
            jointed: false,
            pushed: false,
            tension: zero,
            solved_inertia: zero,
            starting_inertia: zero,
            lag: zero,
            drag: zero,
            turned: 0.0,
            false_work: 0.0,
        }
    }

    pub fn movable(body: RigidBody, gravity: crate::Vec3) -> Self {
        let RigidBody { model, state } = body;
        let mass = 1.0 / model.inverse_mass as f64;
        let inertia = model.inertia().to_f64();
        let turns = inertia.min_part() > 0.0;
        let size = if turns { (inertia.max_part() / mass).sqrt() } else { model.thickness as f64 };
        Self {
            pose: Pose { position: state.position, rotation: state.rotation.to_f64().normalized() },
            mass,
            inertia: if turns { inertia } else { V::splat(UNTURNING * mass * size * size) },
            size,
            acceleration: body.acceleration(gravity).to_f64(),
            torque: state.torque.to_f64(),
            damping: [model.properties.linear_damping as f64, model.properties.angular_damping as f64],
            locks: model.locks,
            ..Self::immovable(body)
        }
    }

    pub fn velocity(&self) -> Six {
        block::join(self.linear, self.angular)
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.kinetic_energy_at(self.velocity())
    }

    /// That of its own inertia, with no extra.
    pub fn kinetic_energy_at(&self, velocity: Six) -> f64 {
        let (linear, angular) = block::split(velocity);
        0.5 * self.mass * linear.length_squared() + self.spin_energy(self.pose.rotation.unrotate(angular))
    }

    fn spin_energy(&self, spin: V) -> f64 {
        0.5 * spin.scaled(spin).dot(self.inertia)
    }

    /// The angular momentum that it would have at this spin, and the impulse that its extra inertia would take on the way.
    pub fn angular_momenta(&self, angular: V) -> [f64; 2] {
        let [spin, change] = [angular, angular - self.angular].map(|spin| self.pose.rotation.unrotate(spin));
        let taken = change.scaled(self.solved_inertia - self.inertia) - self.drag.scaled(self.solved_inertia);
        [spin.scaled(self.inertia).length(), taken.length()]
    }

    pub fn has_extra_inertia(&self) -> bool {
        self.solved_inertia != self.inertia
    }

    /// I_k ≥ h |L across axis k| / [`GREATEST_TURN`]. No body nutates at over twice its spin, however slender.
    fn inertia_for_nutation(&self, spin: V, h: f64) -> V {
        let turn = spin * (h / GREATEST_TURN);
        if !self.jointed || self.locks.any_angular() || 4.0 * turn.length_squared() <= 1.0 {
            return self.inertia;
        }
        V::from([0, 1, 2].map(|k| {
            let [a, b] = [(k + 1) % 3, (k + 2) % 3].map(|j| self.inertia[j].at_most(2.0 * self.inertia[k]) * turn[j]);
            (a * a + b * b).sqrt().at_least(self.inertia[k])
        }))
    }

    /// Whether a tension calls for far more inertia than it has.
    pub fn is_shocked_by(&self, tension: V, h: f64) -> bool {
        (tension * (h * h) - self.solved_inertia * SHOCK).max_part() > 0.0
    }

    /// The mass matrix and the free velocity with which a kick starts.
    pub fn start_kick(&mut self, kick: Kick, h: f64) -> MassMatrix {
        self.starting_inertia = V::splat(f64::INFINITY);
        let mass = self.mass_matrix(kick, h, false);
        self.starting_inertia = self.solved_inertia;
        mass
    }

    /// The same at its present tension. Inertia that is added within a kick starts at rest, and so does all of tension's
    /// if the kick is `damped`, as in the implicit Euler method.
    pub fn mass_matrix(&mut self, kick: Kick, h: f64, damped: bool) -> MassMatrix {
        let duration = kick.duration();
        let axes = Mat3::from_rotation(self.pose.rotation);
        let spin = axes.transposed_times(self.angular);
        let unloaded = self.inertia_for_nutation(spin, h);
        let inertia = unloaded.max(self.tension * (h * h));
        self.solved_inertia = inertia;
        self.drag = V::default();
        if inertia != unloaded {
            let lag = axes.transposed_times(self.lag) * LAG_KEPT;
            let moving = if damped { unloaded } else { self.starting_inertia.min(inertia) };
            let momentum = spin.scaled(moving - inertia) - lag.scaled(moving - unloaded);
            self.drag = divided(momentum, inertia);
        }
        let kept = self.damping.map(|rate| if rate > 0.0 { decay(0.5 * duration * rate) } else { 1.0 });
        let impulse = axes.transposed_times(self.torque) * (duration * kept[1])
            - spin.scaled(self.inertia) * (1.0 - kept[1] * kept[1]);
        let mut angular = self.angular + axes * (self.drag + divided(impulse, inertia));
        let linear = (self.linear * kept[0] + self.acceleration * duration) * kept[0];
        let tensor = axes.spread(inertia);
        if self.locks.any_angular() {
            let inverse = self.locks.inverse_inertia(axes.spread(divided(V::splat(1.0), inertia)));
            angular = self.angular + inverse * (tensor * (angular - self.angular));
        }
        MassMatrix { linear: self.mass, angular: tensor, free: block::join(linear, angular), locks: self.locks }
    }

    /// Where a drift of `h` at this velocity ends: a straight line, and a tumble that keeps angular momentum.
    #[inline(always)]
    pub fn aim(&mut self, velocity: Six, h: f64) {
        let (linear, angular) = self.projected(velocity);
        let Pose { position, rotation } = self.pose;
        let inertia = self.solved_inertia;
        let rotation = if angular == V::default() {
            rotation
        } else if !self.precesses() {
            turned(rotation, angular * h)
        } else {
            tumble(rotation, self.momentum(rotation, angular), divided(V::splat(1.0), inertia), h, SLOW_TURN)
        };
        self.ahead = Pose { position: position + linear * h, rotation };
    }

    /// The linear and the angular part, without what the solution left along the locked axes.
    #[inline(always)]
    fn projected(&self, velocity: Six) -> (V, V) {
        let (linear, angular) = block::split(velocity);
        if self.locks.any() {
            (self.locks.project_linear(linear), self.locks.project_angular(angular))
        } else {
            (linear, angular)
        }
    }

    #[inline(always)]
    fn precesses(&self) -> bool {
        self.solved_inertia.min_part() < self.solved_inertia.max_part() && !self.locks.any_angular()
    }

    fn momentum(&self, rotation: Quat<f64>, angular: V) -> V {
        rotation.rotate(rotation.unrotate(angular).scaled(self.solved_inertia))
    }

    /// Ends a kick at this velocity.
    pub fn finish_kick(&mut self, velocity: Six, kick: Kick) {
        let (linear, angular) = self.projected(velocity);
        // A force works over the drifts, but changes the kinetic energy as if it did over the kicks.
        let overshoot = (linear - self.linear) * (0.25 * (kick.after - kick.before));
        self.false_work -= self.mass * self.acceleration.dot(overshoot);
        if self.solved_inertia != self.inertia {
            let [before, after] = [self.angular, angular].map(|spin| self.pose.rotation.unrotate(spin));
            let impulse =
                (after - before).scaled(self.inertia - self.solved_inertia) + self.drag.scaled(self.solved_inertia);
            self.false_work += 0.5 * impulse.dot(before + after);
        }
        self.lag = self.lag * LAG_KEPT + if kick.is_whole() { angular - self.angular } else { V::default() };
        self.linear = linear;
        self.angular = angular;
    }

    /// Goes to where it was aimed.
    pub fn drift(&mut self, h: f64) {
        let start = std::mem::replace(&mut self.pose, self.ahead).rotation;
        self.turned += self.angular.length() * h;
        if self.precesses() {
            let spin = divided(self.pose.rotation.unrotate(self.momentum(start, self.angular)), self.solved_inertia);
            self.false_work += self.spin_energy(spin) - self.spin_energy(start.unrotate(self.angular));
            self.angular = self.pose.rotation.rotate(spin);
        }
    }
}

#[inline(always)]
fn divided(a: V, b: V) -> V {
    V::new(a.x / b.x, a.y / b.y, a.z / b.z)
}
