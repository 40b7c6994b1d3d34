//! A tyre's two rows, and the anti-lock that keeps it at the peak of its curve.

use taut_core::math::{Num, atan2};

use super::axles::spin_of;
use super::chassis::Chassis;
use super::solver::{RIGID, RowLaw, System};
use super::tyre::{CRAWL, Slip, length};
use super::{Vehicle, Wheel};
use crate::game::across;
use crate::{Hit, Quat, Real, Vec3, World};

/// Past this multiple of its standing load, a tyre grows stiffer with the load, so that cargo does not make it wallow.
const MOST_LOADING: Real = 2.0;

/// Where a tyre meets the ground in one step. Its axes are the wheel's heading along the ground, and its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tread {
    pub circle: usize,
    /// Half way through the step, so that a steady turn takes no energy.
    pub axes: [Vec3; 2],
    /// The torque on the chassis for each N along an axis.
    pub moments: [Vec3; 2],
    /// The road speed along the heading as the step starts.
    pub speed: Real,
    /// The rows' rates at which the step ends with no slip.
    targets: [Real; 2],
    /// The speed that loose ground gains for each N·s by which the impulse passes the last step's, which it is taken to bear.
    ground_inverse_mass: Real,
    /// The share of the impulse that the ground gets. A light plank counts as the mass on the wheel, since either something
    /// holds it or all of the impulse would shoot it away.
    pub ground_share: Real,
    friction: Real,
}

impl Tread {
    pub fn new(
        system: &mut System,
        world: &World,
        vehicle: &Vehicle,
        chassis: &Chassis,
        index: usize,
        hit: &Hit,
        dt: Real,
    ) -> Self {
        let def = &vehicle.def.wheels[index];
        let wheel = &vehicle.wheels[index];
        let body = world.rigid(vehicle.chassis.slot);
        let ground = world.rigid(hit.body.slot);
        let left = across(vehicle.axle(world, wheel), hit.normal).normalized();
        let start = [left.cross(hit.normal), left];
        let half_turn = Quat::from_axis_angle(hit.normal, 0.5 * dt * body.state.angular.dot(hit.normal));
        let axes = start.map(|axis| half_turn.rotate(axis));
        let moments = start.map(|axis| (hit.point - chassis.centre).to_real().cross(axis));

        let velocity = body.state.velocity_at(hit.point);
        let belt = world.belt_velocity(hit);
        let final_ground = ground.state.velocity_at(hit.point + (velocity * dt).to_f64()) + belt;
        let targets = axes.map(|axis| {
            let final_axis = half_turn.rotate(axis);
            final_ground.dot(final_axis) - body.state.linear.dot(final_axis - axis)
        });
        let rolling = chassis.jacobian(axes[0], moments[0]).chain([(spin_of(index), -def.radius)]);
        let rows = [
            system.row(rolling, wheel.impulses.tread[0]),
            system.row(chassis.jacobian(axes[1], moments[1]), wheel.impulses.tread[1]),
        ];
        let shares_ground = |other: &&Wheel| other.ground.is_some_and(|other| other.body == hit.body);
        let sharing = vehicle.wheels.iter().filter(shares_ground).count() as Real;
        let [along, aside] = start.map(|axis| ground.inverse_effective_mass(hit.point, axis));
        let inverse_mass = along.at_least(aside) * sharing;
        let ground_share = 1.0 / (inverse_mass * wheel.carried).at_least(1.0);
        Self {
            circle: system.add_circle(rows),
            axes,
            moments,
            speed: (velocity - ground.state.velocity_at(hit.point) - belt).dot(start[0]),
            targets,
            ground_inverse_mass: if ground.state.is_asleep() { 0.0 } else { inverse_mass * ground_share },
            ground_share,
            friction: def.grip * world.model.colliders[hit.collider.slot].properties.material_of(hit.piece).friction,
        }
    }

    pub fn impulses(&self, system: &System) -> [Real; 2] {
        system.circles[self.circle].rows.each_ref().map(|row| row.impulse())
    }

    /// At the end of the step.
    fn slip(&self, system: &System, wheel: &Wheel) -> Slip {
        let velocity = [0, 1].map(|axis| {
            let row = &system.circles[self.circle].rows[axis];
            let moving_ground = row.impulse() - wheel.impulses.tread[axis];
            row.rate() - self.targets[axis] + self.ground_inverse_mass * moving_ground
        });
        Slip { speed: self.speed, velocity }
    }
}

impl Vehicle {
    /// The impulse at which a tyre's curves hold as given, when it bears the impulse `load`.
    fn standing_load(&self, index: usize, load: Real, dt: Real) -> Real {
        (self.wheels[index].carried * self.gravity * dt).at_least(load / MOST_LOADING)
    }

    /// slip velocity = −λ V / (μ N₀ C), within |λ| ≤ μ N f, for the road speed V and the curves' stiffness C and friction f.
    /// At rest that is rigid, so a vehicle stands on a slope without creep.
    pub(super) fn set_tread_laws(&self, system: &mut System, index: usize, tread: &Tread, load: Real, dt: Real) {
        let wheel = &self.wheels[index];
        let standing = self.standing_load(index, load, dt);
        let loading = load * standing.reciprocal_or_zero();
        let grip = self.def.wheels[index].tyre.grip(tread.slip(system, wheel), loading, tread.impulses(system));
        let circle = &mut system.circles[tread.circle];
        circle.limit = tread.friction * load * grip.friction;
        let rigid = 1.0 / (RIGID * wheel.carried);
        for (axis, row) in circle.rows.iter_mut().enumerate() {
            let compliance =
                tread.speed.abs() * (tread.friction * standing * grip.stiffness[axis]).reciprocal_or_zero();
            let weight = 1.0 / (compliance + tread.ground_inverse_mass + rigid);
            let held = tread.ground_inverse_mass * wheel.impulses.tread[axis];
            let offset = weight * (rigid * row.impulse() + held);
            row.law = RowLaw { offset, weight, target: tread.targets[axis], ..RowLaw::default() };
        }
    }

    /// The most braking, in N·m·s, that leaves the tyre at its peak: r λ_peak + I (ω − ω_peak) + the drive's impulse.
    /// A wheel that trails the centre of mass keeps what it needs for cornering, or the vehicle would spin.
    pub(super) fn anti_lock_limit(
        &self,
        system: &System,
        index: usize,
        tread: &Tread,
        [load, drive]: [Real; 2],
        centre: Vec3,
        dt: Real,
    ) -> Real {
        let def = &self.def.wheels[index];
        if !self.def.anti_lock || def.tracked || tread.speed.abs() < CRAWL {
            return Real::INFINITY;
        }
        let wheel = &self.wheels[index];
        let way = tread.speed.signum();
        let slip = tread.slip(system, wheel);
        let loading = load * self.standing_load(index, load, dt).reciprocal_or_zero();
        let trails = way * (def.position - centre).dot(self.def.forward) < 0.0;
        let cornering = if trails { def.tyre.grip(slip, loading, [0.0; 2]).usage[1] } else { 0.0 };
        let share = (1.0 - cornering * cornering).at_least(0.0).sqrt();
        let [peak_slip, peak] = def.tyre.longitudinal.peak();
        let final_speed = slip.velocity[0] + def.radius * system.velocity(spin_of(index));
        let peak_spin = (final_speed - tread.speed * share * peak_slip * loading) / def.radius;
        let slowing = way * (wheel.inertia(def) * (wheel.spin - peak_spin) + drive);
        (def.radius * share * peak * tread.friction * load + slowing).at_least(0.0)
    }

    /// How fast the tread slides, its slip ratio and its slip angle.
    pub(super) fn slips(&self, system: &System, index: usize, tread: &Tread, load: Real, dt: Real) -> [Real; 3] {
        let slip = tread.slip(system, &self.wheels[index]);
        let loading = load * self.standing_load(index, load, dt).reciprocal_or_zero();
        let usage = length(self.def.wheels[index].tyre.grip(slip, loading, [0.0; 2]).usage);
        let speed = slip.speed.abs().at_least(CRAWL);
        let sliding = length(slip.velocity) * (1.0 - 1.0 / usage.at_least(1.0));
        [sliding, -slip.velocity[0] / speed, atan2(slip.velocity[1], speed)]
    }
}
