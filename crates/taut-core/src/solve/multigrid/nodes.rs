//! The island's bodies: their masses, their velocities, and how far the impulses on each are from balance.

use super::graph::Graph;
use crate::dynamics::integrate::{decay, free_velocity, gyroscopic_step, turned_by_series};
use crate::dynamics::{BodyStep, RigidBody, Twist};
use crate::lanes::{Lanes, record};
use crate::math::{Mat3, Num, Sym3};
use crate::model::Locks;
use crate::solve::Problem;
use crate::solve::block::{self, Block, Six};
use crate::{Real, Vec3};

/// The inertia of a body that may not turn, as a multiple of mass × size². No torque that it meets can tell.
const UNTURNING: Real = 1e9;
/// The mass of a locked axis, as a multiple of the island's. It gives way by this little of a change in load, and not at all
/// to a load that lasts. More would cost the digits of the free axes, since all are taken about one origin.
const LOCKED_MASS: f64 = 1e4;
/// The speed that a body which passes a load on gets if all of that is out of balance, in m/s for each √m of its size.
const GREATEST_KICK: Real = 2.0;

record! {
    /// What a constraint needs to know of a body.
    Place<T> {
        /// From the island's origin.
        centre: Vec3<T>,
        inverse_mass: T,
        /// Its mass over its number of contacts.
        split_mass: T,
        /// Half its least width.
        size: T,
    }
}

record! {
    /// Impulses on a body, about its centre of mass.
    Wrench<T> {
        force: Vec3<T>,
        torque: Vec3<T>,
        /// The sum of their magnitudes.
        load: T,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub centre: Vec3,
    pub mass: Real,
    pub size: Real,
    inertia: Sym3,
    locks: Locks,
    /// The velocity that it would end with if it had no constraints.
    free: Twist<Real>,
    /// The impulse of gravity and applied forces.
    pub weight: Real,
    /// From its joints.
    pub pull: Wrench<Real>,
    /// The inertia that keeps it from wobbling under that pull, and the spin that this starts with.
    pub extra_inertia: Real,
    spin: Vec3,
    /// M (v_free − v) + Jᵀ λ, and the sum of the constraints' impulses' magnitudes.
    pub imbalance: Wrench<Real>,
    /// The part of that sum which it passes on.
    pub transmitted: Real,
}

impl Wrench<Real> {
    pub const ZERO: Self = Self { force: Vec3::ZERO, torque: Vec3::ZERO, load: 0.0 };
}

impl Default for Node {
    fn default() -> Self {
        Self {
            centre: Vec3::ZERO,
            mass: 0.0,
            size: 0.0,
            inertia: Sym3::default(),
            locks: Locks::NONE,
            free: Twist { linear: Vec3::ZERO, angular: Vec3::ZERO },
            weight: 0.0,
            pull: Wrench::ZERO,
            extra_inertia: 0.0,
            spin: Vec3::ZERO,
            imbalance: Wrench::ZERO,
            transmitted: 0.0,
        }
    }
}

impl Node {
    #[inline(always)]
    pub fn new(problem: &Problem, body: RigidBody, origin: Vec3<f64>) -> Self {
        let RigidBody { model, state } = body;
        let dt = problem.timing.dt;
        let mass = 1.0 / model.inverse_mass;
        let unturning = UNTURNING * mass * model.thickness * model.thickness;
        let moments = Vec3::from(
            model.inverse_inertia.to_array().map(|inverse| if inverse > 0.0 { 1.0 / inverse } else { unturning }),
        );
        let gain = body.acceleration(problem.context.settings.gravity) * dt;
        let mut spin_gain = Vec3::ZERO;
        if state.torque != Vec3::ZERO {
            spin_gain = body.world_inverse_inertia() * (state.torque * dt);
        }
        let kept = |rate: Real| if rate > 0.0 { decay(rate * dt) } else { 1.0 };
        let linear = free_velocity(state.linear, gain, kept(model.properties.linear_damping));
        let mut angular = free_velocity(state.angular, spin_gain, kept(model.properties.angular_damping));
        if model.precesses() && angular != Vec3::ZERO {
            angular = gyroscopic_step(angular, state.rotation, model.inverse_inertia, dt);
        }
        Self {
            centre: (state.position - origin).to_real(),
            mass,
            size: model.thickness,
            inertia: Mat3::from_rotation(state.rotation).spread(moments),
            locks: model.locks,
            free: Twist { linear, angular },
            weight: mass * gain.length(),
            spin: state.angular,
            ..Self::default()
        }
    }

    pub fn is_slower_than(&self, speed: Real, velocity: Twist<Real>) -> bool {
        velocity.linear.length_squared() + velocity.angular.length_squared() * (self.size * self.size) <= speed * speed
    }

    /// Finds its imbalance, given its contacts' impulses.
    #[inline(always)]
    pub fn balance(&mut self, velocity: Twist<Real>, contacts: Wrench<Real>) {
        let lack = self.free.minus(velocity);
        let force = contacts.force + self.pull.force;
        let load = contacts.load + self.pull.load;
        let inertial = self.inertia * lack.angular + (self.spin - velocity.angular) * self.extra_inertia;
        self.imbalance = Wrench {
            force: force + lack.linear * self.mass,
            torque: contacts.torque + self.pull.torque + inertial,
            load,
        };
        if self.locks.any() {
            self.imbalance.force = self.locks.project_linear(self.imbalance.force);
            self.imbalance.torque = self.locks.project_angular(self.imbalance.torque);
        }
        self.transmitted = (load - force.length()).at_least(0.0);
    }

    /// (v − v_free)ᵀ M v and vᵀ M v, as seen from a frame.
    #[inline(always)]
    pub fn work(&self, velocity: Twist<Real>, frame: Twist<Real>) -> [Real; 2] {
        let seen = velocity.minus(frame);
        let momentum = Twist { linear: seen.linear * self.mass, angular: self.inertia * seen.angular };
        [momentum.dot(velocity.minus(self.free)), momentum.dot(seen)]
    }

    /// m |v − v_free|.
    #[inline(always)]
    pub fn impulse(&self, velocity: Twist<Real>) -> Real {
        self.mass * (velocity.linear - self.free.linear).length()
    }

    /// The size of its imbalance, and that of all the impulses on it.
    #[inline(always)]
    pub fn imbalance_and_load(&self) -> [Real; 2] {
        let Wrench { force, torque, load } = self.imbalance;
        [(force.length_squared() + torque.length_squared() / (self.size * self.size)).sqrt(), load + self.weight]
    }

    /// What it is given of its imbalance, as when a contact that the linear model had pull lets go.
    ///
    /// That only takes it back towards its free velocity, so a false impulse gives no energy. And a body that passes a load on
    /// gets next to none of a small share of it, which is the linear solve's error and would set it shaking.
    #[inline(always)]
    pub fn kick(&self, velocity: Twist<Real>) -> Twist<Real> {
        let Wrench { force, torque, .. } = self.imbalance;
        let inertia = self.inertia + Sym3::from_diagonal(Vec3::splat(self.extra_inertia));
        let scale = 1.0 / inertia.trace();
        let mut inverse = inertia.scaled(scale).inverse();
        if self.locks.any_angular() {
            inverse = self.locks.inverse_inertia(inverse.to_f64()).to_real();
        }
        let kick = Twist { linear: force / self.mass, angular: inverse * (torque * scale) };
        let wrench = Twist { linear: force, angular: torque };
        let towards_free = wrench.dot(self.free.minus(velocity)) * wrench.dot(kick).reciprocal_or_zero();
        let [imbalance, load] = self.imbalance_and_load();
        let share = imbalance * load.reciprocal_or_zero();
        let bearable = self.mass * GREATEST_KICK * self.size.sqrt() * (share * share);
        let trusted = if bearable >= self.transmitted { 1.0 } else { bearable / self.transmitted };
        kick.times(towards_free.at_most(trusted).at_least(0.0))
    }

    /// Its imbalance about the island's origin.
    #[inline(always)]
    pub fn imbalance_at_origin(&self) -> Six {
        let force = self.imbalance.force.to_f64();
        block::join(force, self.imbalance.torque.to_f64() + self.centre.to_f64().cross(force))
    }

    /// Its spatial inertia about the island's origin.
    #[inline(always)]
    pub fn mass_at_origin(&self) -> Block {
        let Sym3 { diagonal, xy, xz, yz } = self.inertia;
        let diagonal = (diagonal + Vec3::splat(self.extra_inertia)).to_f64();
        let inertia = Sym3 { diagonal, xy: xy as f64, xz: xz as f64, yz: yz as f64 };
        block::spatial_inertia(self.mass as f64, self.centre.to_f64(), inertia)
    }

    /// Σ m j jᵀ, over each locked axis's row j. A turn's row has the body's radius of gyration as its lever.
    pub fn locks_at_origin(&self, island_mass: Real) -> Block {
        let mass = LOCKED_MASS * island_mass as f64;
        let mut block = block::ZERO_BLOCK;
        let lever = ((self.inertia.trace() / self.mass) as f64).sqrt();
        for axis in (0..6).filter(|&axis| self.locks.has(axis)) {
            let unit = [Vec3::X, Vec3::Y, Vec3::Z][axis % 3].to_f64();
            let row = if axis < 3 {
                block::join(unit, self.centre.to_f64().cross(unit))
            } else {
                block::join(Vec3::default(), unit * lever)
            };
            block::add_product(&mut block, &[row], &[block::scaled(&row, mass)]);
        }
        block
    }

    /// A twist about the island's origin, at its own centre.
    #[inline(always)]
    pub fn twist_from_origin(&self, twist: Six) -> Twist<Real> {
        let (linear, angular) = block::split(twist);
        Twist { linear: (linear + angular.cross(self.centre.to_f64())).to_real(), angular: angular.to_real() }
    }
}

/// Where a body ends a step that it takes at one velocity.
#[inline(always)]
pub(super) fn step_at(body: RigidBody, Twist { linear, angular }: Twist<Real>, dt: Real, stale: bool) -> BodyStep {
    let linear = body.model.locks.project_linear(linear);
    let angular = body.model.locks.project_angular(angular);
    let rotation = body.state.rotation;
    let rotation = if angular == Vec3::ZERO { rotation } else { turned_by_series(rotation, angular * dt) };
    BodyStep { shift: (linear * dt).to_f64(), angle: angular.length() * dt, rotation, linear, angular, stale }
}

/// The rows from which constraints gather their bodies, one for each of a graph's nodes.
#[derive(Default)]
pub(super) struct Rows {
    pub places: Vec<Lanes>,
    pub velocities: Vec<Lanes>,
}

impl Rows {
    #[inline(always)]
    pub fn twist_at_origin(&self, node: u32) -> Six {
        let Twist { linear, angular } = self.velocities[node as usize].unpack::<Twist<Real>>();
        let centre = self.places[node as usize].unpack::<Place<Real>>().centre.to_f64();
        block::join(linear.to_f64() + centre.cross(angular.to_f64()), angular.to_f64())
    }

    /// The island's bodies start from rest if they `are_still`.
    pub fn load(&mut self, problem: &Problem, graph: &Graph, nodes: &[Node], origin: Vec3<f64>, are_still: bool) {
        let velocity_of = |&slot: &u32| {
            let state = problem.context.bodies.get(slot).state;
            Lanes::pack(Twist { linear: state.linear, angular: state.angular })
        };
        self.velocities.clear();
        self.velocities.extend(graph.slots.iter().take_while(|_| !are_still).map(velocity_of));
        self.velocities.resize(nodes.len() + 1, Lanes::ZERO);
        self.velocities.extend(graph.kinematic.iter().map(velocity_of));

        let immovable =
            |centre: Vec3| Lanes::pack(Place { centre, inverse_mass: 0.0, split_mass: 0.0, size: Real::MAX });
        self.places.clear();
        self.places.extend(nodes.iter().enumerate().map(|(index, &Node { centre, mass, size, .. })| {
            let split_mass = mass / graph.sides_of(index).len().max(1) as Real;
            Lanes::pack(Place { centre, inverse_mass: 1.0 / mass, split_mass, size })
        }));
        self.places.push(immovable(Vec3::ZERO));
        let centre_of = |&slot: &u32| (problem.context.bodies.get(slot).state.position - origin).to_real();
        self.places.extend(graph.kinematic.iter().map(centre_of).map(immovable));
    }
}
