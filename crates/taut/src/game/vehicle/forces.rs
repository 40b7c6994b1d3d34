//! The wheels' forces for one step, solved together with the drivetrain for the velocities at its end.
//!
//! Solving for the end of the step keeps stiff springs and tyres stable at any rate.

use taut_core::math::Num;

use super::axles::{self, SpinTie, spin_of};
use super::chassis::{Chassis, air_force};
use super::engine::EngineRows;
use super::solver::System;
use super::suspension::Strut;
use super::sweep::Road;
use super::tread::Tread;
use super::wheel::WheelImpulses;
use super::{Controls, Vehicle};
use crate::{Error, Real, Vec3, World};

/// Friction depends on load, which a convex problem cannot say. So it is solved this often, each time with the loads and
/// slips of the time before, and first with the last step's.
const PASSES: usize = 3;
/// The tracks' steering motor pulls with at most this acceleration times the vehicle's mass, in m/s². No track grips as
/// well.
const TRACK_STEERING: Real = 20.0;

/// The memory of an update, which the next uses again.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    pub roads: Vec<Option<Road>>,
    system: System,
    wheels: Vec<WheelRows>,
    ties: Vec<SpinTie>,
}

#[derive(Clone, Copy, Debug)]
struct WheelRows {
    strut: Option<Strut>,
    tread: Option<Tread>,
    brake: usize,
    motor: usize,
}

impl WheelRows {
    fn load(&self, system: &System) -> Real {
        self.strut.map_or(0.0, |strut| strut.normal_impulse(system))
    }
}

impl Vehicle {
    pub(super) fn apply_forces(&mut self, world: &mut World, scratch: &mut Scratch, dt: Real) -> Result<(), Error> {
        let controls = self.controls.clamped();
        self.observe_outside_load(world, dt);
        let body = world.rigid(self.chassis.slot);
        let centre = body.model.properties.frame.inverse().position;
        let air = air_force(&self.def, body.pose().rotation.to_real(), body.state.linear);
        world.state.bodies[self.chassis.slot as usize].force += air;

        let Scratch { roads, system, wheels, ties } = scratch;
        system.clear();
        let chassis = Chassis::new(system, world, self, dt);
        for (wheel, def) in self.wheels.iter().zip(&self.def.wheels) {
            system.add_freedom(wheel.spin, 1.0 / wheel.inertia(def));
        }
        self.shift(world, controls, dt);
        let engine = EngineRows::new(system, &self.def, self.drivetrain, controls, dt);
        wheels.clear();
        wheels.extend((0..roads.len()).map(|index| self.wheel_rows(system, world, &chassis, index, roads[index], dt)));
        ties.clear();
        axles::tie_differentials(system, &self.def, chassis.mass, ties);
        axles::tie_tracks(system, &self.def, chassis.mass, controls.steering, TRACK_STEERING * chassis.mass, ties);

        system.measure();
        for _ in 0..PASSES {
            for (index, rows) in wheels.iter().enumerate() {
                self.set_spin_laws(system, index, rows, controls, centre, dt);
                self.set_strut_laws(system, index, |index| wheels[index].strut, dt);
                if let Some(tread) = &rows.tread {
                    self.set_tread_laws(system, index, tread, rows.load(system), dt);
                }
            }
            ties.iter().for_each(|tie| tie.set_law(system, self.drivetrain.output, dt));
            engine.iter().for_each(|engine| engine.set_laws(system));
            system.solve(chassis.mass);
            self.drivetrain.output = engine.map_or(0.0, |engine| engine.output(system));
        }

        self.drivetrain.engine_speed = engine.map_or(0.0, |engine| system.velocity(engine.freedom).at_least(0.0));
        self.outside_load.expected = Some(chassis.velocities(system));
        wheels.iter().enumerate().try_for_each(|(index, rows)| self.finish_wheel(world, system, index, rows, dt))
    }

    fn shift(&mut self, world: &World, controls: Controls, dt: Real) {
        let body = world.rigid(self.chassis.slot);
        let forward = body.pose().rotation.to_real().rotate(self.def.forward);
        let road_spin = self.wheels.iter().find_map(|wheel| wheel.ground).map(|hit| {
            let speed = (body.state.linear - world.surface_velocity(&hit)).dot(forward);
            axles::output_shaft(&self.def).map(|(wheel, share)| share * speed / self.def.wheels[wheel].radius).sum()
        });
        self.drivetrain.shift(&self.def, controls, road_spin, dt);
    }

    /// Adds a wheel's rows, starting from the last step's impulses.
    fn wheel_rows(
        &self,
        system: &mut System,
        world: &World,
        chassis: &Chassis,
        index: usize,
        road: Option<Road>,
        dt: Real,
    ) -> WheelRows {
        let last = self.wheels[index].impulses;
        let strut = road.map(|road| {
            let ground_velocity = world.rigid(road.hit.body.slot).state.velocity_at(road.hit.point);
            Strut::new(system, chassis, road, ground_velocity, [last.spring, last.bump_stop])
        });
        let touched = road.filter(|road| road.touches);
        let tread = touched.map(|road| Tread::new(system, world, self, chassis, index, &road.hit, dt));
        system.add_guess(spin_of(index), last.drive);
        let brake = system.add_row([(spin_of(index), 1.0)], last.brake);
        let motor = system.add_row([(spin_of(index), 1.0)], 0.0);
        WheelRows { strut, tread, brake, motor }
    }

    /// The brakes and rolling resistance hold the spin at zero, and the wheel's own motor at the top speed, each with at
    /// most its torque.
    fn set_spin_laws(
        &self,
        system: &mut System,
        index: usize,
        rows: &WheelRows,
        controls: Controls,
        centre: Vec3,
        dt: Real,
    ) {
        let def = &self.def.wheels[index];
        let wheel = &self.wheels[index];
        let inertia = wheel.inertia(def) + wheel.carried * def.radius * def.radius;
        let load = rows.load(system);
        let borne = if load > 0.0 && self.gravity > 0.0 { load / (self.gravity * dt) } else { wheel.carried };
        let [pedal, other] = wheel.brake_torques(def, controls, borne).map(|torque| torque * dt);
        let limit = rows.tread.filter(|_| pedal > 0.0).map_or(Real::INFINITY, |tread| {
            self.anti_lock_limit(system, index, &tread, [load, self.drive_impulse(system, index, rows)], centre, dt)
        });
        let braking = pedal.at_most(limit) + other + def.tyre.rolling_resistance * load * def.radius;
        system.rows[rows.brake].hold(0.0, inertia, [-braking, braking]);

        let drive = (def.drive * controls.throttle + wheel.extra_torque) * dt;
        let top_spin = (self.def.top_speed / def.radius).copysign(drive);
        system.rows[rows.motor].hold(top_spin, inertia, [drive.at_most(0.0), drive.at_least(0.0)]);
    }

    /// What the motor, the drivetrain and the track give a wheel: the rest of its balance of angular momentum.
    fn drive_impulse(&self, system: &System, index: usize, rows: &WheelRows) -> Real {
        let def = &self.def.wheels[index];
        let wheel = &self.wheels[index];
        let gain = wheel.inertia(def) * (system.velocity(spin_of(index)) - wheel.spin);
        let traction = rows.tread.map_or(0.0, |tread| tread.impulses(system)[0]);
        gain + def.radius * traction - system.rows[rows.brake].impulse()
    }

    /// Keeps what the solver found for a wheel, and passes its force to the chassis and the ground.
    fn finish_wheel(
        &mut self,
        world: &mut World,
        system: &System,
        index: usize,
        rows: &WheelRows,
        dt: Real,
    ) -> Result<(), Error> {
        let load = rows.load(system);
        let slips = rows.tread.map_or([0.0; 3], |tread| self.slips(system, index, &tread, load, dt));
        let impulses = WheelImpulses {
            spring: rows.strut.map_or(0.0, |strut| system.rows[strut.spring].impulse()),
            bump_stop: rows.strut.map_or(0.0, |strut| system.rows[strut.bump_stop].impulse()),
            tread: rows.tread.map_or([0.0; 2], |tread| tread.impulses(system)),
            brake: system.rows[rows.brake].impulse(),
            drive: self.drive_impulse(system, index, rows),
        };
        let wheel = &mut self.wheels[index];
        [wheel.slip, wheel.slip_ratio, wheel.slip_angle] = slips;
        wheel.impulses = impulses;
        wheel.spin = system.velocity(spin_of(index)).flushed();
        wheel.load = load / dt;
        wheel.force = Vec3::ZERO;
        let Some(strut) = rows.strut else { return Ok(()) };

        let support = strut.road.gradient * strut.impulse(system);
        let mut traction = Vec3::ZERO;
        let mut torque = strut.moment * strut.impulse(system);
        if let Some(Tread { axes, moments, .. }) = rows.tread {
            traction = axes[0] * impulses.tread[0] + axes[1] * impulses.tread[1];
            torque += moments[0] * impulses.tread[0] + moments[1] * impulses.tread[1];
        }
        wheel.force = (support + traction) / dt;
        let state = &mut world.state.bodies[self.chassis.slot as usize];
        state.force += wheel.force;
        state.torque += torque / dt;

        let hit = strut.road.hit;
        let is_moving = state.linear.length() > 0.1 * self.def.wheels[index].radius;
        if world.model.bodies[hit.body.slot].is_dynamic() {
            if is_moving {
                world.wake(hit.body)?;
            }
            if !world.body(hit.body)?.is_asleep() {
                world.bear_load(hit.body.slot, -support / dt, hit.point, wheel.carried);
                let share = rows.tread.map_or(0.0, |tread| tread.ground_share);
                world.state.bodies[hit.body.slot as usize].add_force_at(traction * (-share / dt), hit.point);
            }
        }
        Ok(())
    }
}
