//! The wheels' impulses over one step, found together by projected Gauss-Seidel on the chassis's velocity at its end.
//!
//! Solving for the end of the step keeps stiff springs stable, and lets a braked vehicle stand on a slope without creep.

use super::{Vehicle, Wheel};
use crate::game::across;
use crate::{Error, Quat, Real, Vec3, World};
use taut_core::constraint::softness::TunedSpring;
use taut_core::math::{Num, Sym3};

/// Each pass starts from the last step's forces, so a few are enough.
const PASSES: usize = 12;
/// The share of the overshoot past the end of a wheel's travel that is undone in one step.
const BUMP_RECOVERY: Real = 0.2;

/// What one wheel's impulses act along, and their totals so far in N·s or N·m·s.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rows {
    /// The brakes' torque when these were last solved.
    pub braking: Real,
    /// From the centre of mass to the ground.
    arm: Vec3,
    /// The ground's normal, the wheel's heading along the ground, and its left.
    axes: [Vec3; 3],
    /// Along each axis, the speed gained for each N·s.
    mobility: [Real; 3],
    ground_velocity: Vec3,
    /// What a loose ground adds to the mobility along itself.
    ground_mobility: Real,
    /// The cosine between the normal and the vehicle's up.
    upright: Real,
    friction: Real,
    pub spring: Real,
    pub bump: Real,
    pub tread: [Real; 2],
    pub brake: Real,
    pub drive: Real,
}

/// The chassis as it will move at the end of the step.
struct Chassis {
    linear: Vec3,
    angular: Vec3,
    inverse_mass: Real,
    inverse_inertia: Sym3,
}

impl Chassis {
    fn speed(&self, rows: &Rows, axis: usize) -> Real {
        (self.linear + self.angular.cross(rows.arm) - rows.ground_velocity).dot(rows.axes[axis])
    }

    fn push(&mut self, rows: &Rows, impulse: Vec3) {
        self.linear += impulse * self.inverse_mass;
        self.angular += self.inverse_inertia * rows.arm.cross(impulse);
    }
}

/// Sets a total, and returns its change.
fn settle(total: &mut Real, wanted: Real) -> Real {
    wanted - std::mem::replace(total, wanted)
}

impl Vehicle {
    pub(super) fn apply_forces(&mut self, world: &mut World, dt: Real) -> Result<(), Error> {
        let body = world.rigid(self.chassis.slot);
        let inverse_inertia = body.world_inverse_inertia();
        let mut chassis = Chassis {
            linear: body.state.linear + body.acceleration(world.settings().gravity()) * dt,
            angular: body.state.angular + inverse_inertia * body.state.torque * dt,
            inverse_mass: body.model.inverse_mass,
            inverse_inertia,
        };
        self.rows.resize(self.wheels.len(), Rows::default());
        for index in 0..self.wheels.len() {
            let rows = self.rows_of(world, index);
            chassis.push(&rows, rows.impulse());
            let wheel = &mut self.wheels[index];
            wheel.spin += (rows.drive + rows.brake - rows.tread[0] * wheel.def.radius) / wheel.inertia();
            self.rows[index] = rows;
        }
        for _ in 0..PASSES {
            for (rows, wheel) in self.rows.iter_mut().zip(&self.wheels).filter(|(_, wheel)| wheel.ground.is_some()) {
                rows.suspend(&mut chassis, wheel, self.gravity, dt);
            }
            for (rows, wheel) in self.rows.iter_mut().zip(&mut self.wheels) {
                let drive = wheel.def.drive * self.controls.throttle.within(1.0) * dt;
                rows.roll(&mut chassis, wheel, drive, self.top_speed, dt);
            }
        }
        for (rows, wheel) in self.rows.iter().zip(&mut self.wheels) {
            let slip = rows.slip(&chassis, wheel);
            let force = rows.impulse() / dt;
            wheel.load = (rows.spring + rows.bump) / dt;
            wheel.slip = 0.0;
            let Some(hit) = wheel.ground else { continue };
            wheel.slip = (slip[0] * slip[0] + slip[1] * slip[1]).sqrt();
            world.state.bodies[self.chassis.slot as usize].add_force_at(force, hit.point);
            if world.model.bodies[hit.body.slot].is_dynamic() {
                if chassis.linear.length() > 0.1 * wheel.def.radius {
                    world.wake(hit.body)?;
                }
                if !world.body(hit.body)?.is_asleep() {
                    world.bear_load(hit.body.slot, -force, hit.point, wheel.carried);
                }
            }
        }
        Ok(())
    }

    /// A wheel's rows for this step, with the last step's totals.
    fn rows_of(&self, world: &World, index: usize) -> Rows {
        let wheel = &self.wheels[index];
        let last = self.rows[index];
        let body = world.rigid(self.chassis.slot);
        let braking = wheel.braking(self.controls);
        let Some(hit) = wheel.ground else { return Rows { braking, ..Rows::default() } };
        let rotation = body.pose().rotation.to_real();
        let ground = world.rigid(hit.body.slot);
        let axle = rotation.rotate(Quat::from_axis_angle(self.up, wheel.steering).rotate(self.up.cross(self.forward)));
        let left = across(axle, hit.normal).normalized();
        let axes = [hit.normal, left.cross(hit.normal), left];
        let material = &world.model.colliders[hit.collider.slot].properties.material;
        let belt = world.shape_pose(hit.collider.slot).rotation.to_real().rotate(material.surface_velocity);
        let sharing =
            self.wheels.iter().filter(|other| other.ground.is_some_and(|other| other.body == hit.body)).count();
        Rows {
            braking,
            arm: (hit.point - body.state.position).to_real(),
            axes,
            mobility: axes.map(|axis| body.inverse_effective_mass(hit.point, axis)),
            ground_velocity: ground.state.velocity_at(hit.point) + across(belt, hit.normal),
            ground_mobility: ground
                .inverse_effective_mass(hit.point, axes[1])
                .at_least(ground.inverse_effective_mass(hit.point, left))
                * sharing as Real,
            upright: hit.normal.dot(rotation.rotate(self.up)),
            friction: wheel.def.grip * material.friction,
            ..last
        }
    }
}

impl Rows {
    fn impulse(&self) -> Vec3 {
        self.axes[0] * (self.spring + self.bump) + self.axes[1] * self.tread[0] + self.axes[2] * self.tread[1]
    }

    /// How fast the tread slides along the heading and to the left.
    fn slip(&self, chassis: &Chassis, wheel: &Wheel) -> [Real; 2] {
        let [along, aside] = [0, 1].map(|axis| chassis.speed(self, axis + 1) + self.tread[axis] * self.ground_mobility);
        [along - wheel.spin * wheel.def.radius, aside]
    }

    /// An implicit spring, λ = dt·m·(g + ω²(rise + dt·rate) + 2ζω·rate) ≥ 0, and a stop at the end of its travel.
    fn suspend(&mut self, chassis: &mut Chassis, wheel: &Wheel, gravity: Real, dt: Real) {
        let TunedSpring { omega, resistance, .. } =
            TunedSpring::new(wheel.def.suspension.frequency, wheel.def.suspension.damping_ratio, dt);
        let scale = dt * wheel.carried;
        let weight = scale * omega * resistance / self.upright;
        let wanted = scale * (gravity + omega * omega * wheel.rise) - weight * chassis.speed(self, 0);
        let spring = self.spring + (wanted - self.spring) / (1.0 + weight * self.mobility[0]);
        let change = settle(&mut self.spring, spring.at_least(0.0));
        chassis.push(self, self.axes[0] * change);

        let room = (wheel.travel() - wheel.rise) * self.upright;
        let allowed = if room > 0.0 { room } else { BUMP_RECOVERY * room } / dt;
        let bump = self.bump - (chassis.speed(self, 0) + allowed) / self.mobility[0];
        let change = settle(&mut self.bump, bump.at_least(0.0));
        chassis.push(self, self.axes[0] * change);
    }

    /// The motor and the brakes on the wheel's spin, and Coulomb's circle on its tread: |λ| ≤ μ·load.
    fn roll(&mut self, chassis: &mut Chassis, wheel: &mut Wheel, drive: Real, top_speed: Real, dt: Real) {
        let radius = wheel.def.radius;
        let inertia = wheel.inertia();
        let most_braking = self.braking * dt;
        let limit = self.friction * (self.spring + self.bump);
        if wheel.ground.is_some() {
            // The brakes are solved with the tread: alone, a light wheel would pass them on over many passes.
            let slip = self.slip(chassis, wheel);
            let road = self.mobility[1] + self.ground_mobility;
            let free_spin = wheel.spin + (self.tread[0] * radius - self.brake) / inertia;
            let free_speed = slip[0] + wheel.spin * radius - self.tread[0] * road;
            let brake = (-free_speed / road * radius - free_spin * inertia).within(most_braking);
            let mobility = road + radius * radius / inertia;
            let along = ((free_spin + brake / inertia) * radius - free_speed) / mobility;
            let sideways = self.mobility[2] + self.ground_mobility;
            let aside = self.tread[1] - slip[1] / sideways;
            let tread = within_circle(
                [along, aside],
                [if brake.abs() < most_braking { road } else { mobility }, sideways],
                limit,
            );
            let change = [0, 1].map(|axis| settle(&mut self.tread[axis], tread[axis]));
            chassis.push(self, self.axes[1] * change[0] + self.axes[2] * change[1]);
            wheel.spin -= change[0] * radius / inertia;
        }
        let brake = (self.brake - wheel.spin * inertia).within(most_braking);
        wheel.spin += settle(&mut self.brake, brake) / inertia;
        let to_top = self.drive + ((top_speed / radius).copysign(drive) - wheel.spin) * inertia;
        wheel.spin += settle(&mut self.drive, to_top.clamp(drive.min(0.0), drive.max(0.0))) / inertia;
    }
}

/// The impulse within `limit` that leaves a slip straight against itself, given the one that leaves none:
/// λᵢ = wantedᵢ·mobilityᵢ / (mobilityᵢ + s), with s found by Newton's method on 1/|λ|.
fn within_circle(wanted: [Real; 2], mobility: [Real; 2], limit: Real) -> [Real; 2] {
    let at = |s: Real| [0, 1].map(|axis| wanted[axis] * mobility[axis] / (mobility[axis] + s));
    let size = |[x, y]: [Real; 2]| (x * x + y * y).sqrt();
    if size(wanted) <= limit {
        return wanted;
    } else if limit <= 1e-6 * size(wanted) {
        return wanted.map(|part| part * limit / size(wanted));
    }
    let mut s = 0.0;
    for _ in 0..4 {
        let impulse = at(s);
        let length = size(at(s));
        let slope: Real =
            (0..2).map(|axis| impulse[axis] / length * impulse[axis] / length / (mobility[axis] + s)).sum();
        s += (length / limit - 1.0) / slope;
    }
    at(s).map(|part| part * limit / size(at(s)))
}
