//! A chassis on swept wheels, with tyres and a drivetrain.

mod axles;
mod chassis;
mod curve;
mod def;
mod drivetrain_def;
mod engine;
mod forces;
mod layout;
mod persist;
mod solver;
mod suspension;
mod sweep;
mod tread;
mod tyre;
mod wheel;
mod wheel_def;

use chassis::OutsideLoad;
pub use curve::Curve;
pub use def::{AntiRollBar, VehicleDef};
pub use drivetrain_def::{DifferentialDef, EngineDef, GearboxDef, Locking};
use engine::Drivetrain;
use forces::Scratch;
use sweep::{Road, WheelSweep};
use taut_core::check;
use taut_core::math::Num;
use taut_core::precision::PI;
pub use tyre::Tyre;
pub use wheel::Wheel;
pub use wheel_def::WheelDef;

use crate::{BodyId, Error, Pose, Quat, Real, Vec3, World};

/// A vehicle that moves less than this share of a wheel's radius each second is at rest...
const SLEEP_RATE: Real = 0.003;
/// ...and sleeps after this long, in s.
const TIME_TO_SLEEP: Real = 1.0;

/// What the driver does. Values outside their ranges are clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// From −1, full reverse, to 1. An engine with a manual gearbox takes from 0 to 1, in any gear.
    pub throttle: Real,
    /// From −1, full right, to 1, full left.
    pub steering: Real,
    /// From 0 to 1.
    pub brake: Real,
    /// From 0 to 1.
    pub handbrake: Real,
    /// The pedal, from 0 to 1, which parts the engine from the wheels. Neither a start nor a shift needs it.
    pub clutch: Real,
    /// For a manual gearbox: 1 is first, 0 neutral and −1 reverse.
    pub gear: i32,
}

impl Controls {
    fn check(self) -> Result<(), Error> {
        check::finite("throttle", self.throttle, "")?;
        check::finite("steering", self.steering, "")?;
        check::finite("brake", self.brake, "")?;
        check::finite("handbrake", self.handbrake, "")?;
        check::finite("clutch", self.clutch, "")
    }

    fn clamped(self) -> Self {
        Self {
            throttle: self.throttle.within(1.0),
            steering: self.steering.within(1.0),
            brake: self.brake.clamp(0.0, 1.0),
            handbrake: self.handbrake.clamp(0.0, 1.0),
            clutch: self.clutch.clamp(0.0, 1.0),
            gear: self.gear,
        }
    }
}

/// A dynamic body on sprung wheels that steer, drive and brake.
///
/// Each wheel is a shape that is swept to find the ground, so it has no collider and weighs nothing. Call
/// [`update`](Self::update) before each step. The wheels' state is in this value: for rollback, clone it when you take a
/// snapshot, and for a file, store [`to_bytes`](Self::to_bytes) too.
///
/// ```
/// # use taut::*;
/// # let mut world = World::default();
/// # world.add_collider(BodyId::WORLD, Shape::plane())?;
/// let chassis = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 0.6]))?;
/// world.add_collider(chassis, ColliderDef::cuboid([4.0, 1.8, 0.5]).density(330.0))?;
/// let def = VehicleDef::new(Vec3::X, Vec3::Z)
///     .axle(WheelDef::new([1.3, 0.8, -0.25], 0.35).steering(0.6))
///     .axle(WheelDef::new([-1.3, 0.8, -0.25], 0.35).drive(600.0));
/// let mut car = Vehicle::new(&world, chassis, def)?;
/// car.controls.throttle = 1.0;
/// for _ in 0..60 {
///     car.update(&mut world, 1.0 / 60.0)?;
///     world.step(1.0 / 60.0)?;
/// }
/// assert!(car.speed(&world)? > 2.5);
/// # Ok::<(), taut::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vehicle {
    /// What the driver does, until you change it.
    pub controls: Controls,
    chassis: BodyId,
    def: VehicleDef,
    /// The gravity under which the wheels sit at their places, in m/s².
    gravity: Real,
    /// How long it has stood still.
    rest_time: Real,
    wheels: Vec<Wheel>,
    drivetrain: Drivetrain,
    outside_load: OutsideLoad,
    scratch: Scratch,
}

impl Vehicle {
    /// Puts a dynamic body on wheels. The springs are set for its mass and the world's gravity as they now are, so add
    /// its colliders first. If it is moving, its wheels start out rolling.
    pub fn new(world: &World, chassis: BodyId, def: VehicleDef) -> Result<Self, Error> {
        check_chassis(world, chassis)?;
        let def = def.checked()?;
        let engine_speed = def.engine.map_or(0.0, |engine| engine.idle_speed);
        let mut vehicle = Self {
            controls: Controls::default(),
            chassis,
            gravity: 0.0,
            rest_time: 0.0,
            wheels: vec![Wheel::default(); def.wheels.len()],
            def,
            drivetrain: Drivetrain { engine_speed, ..Drivetrain::default() },
            outside_load: OutsideLoad::default(),
            scratch: Scratch::default(),
        };
        vehicle.set_springs(world);
        let speed = vehicle.speed(world)?;
        vehicle.wheels.iter_mut().zip(&vehicle.def.wheels).for_each(|(wheel, def)| wheel.spin = speed / def.radius);
        Ok(vehicle)
    }

    /// Finds the ground, and applies the wheels' forces for a coming step of `dt` seconds.
    pub fn update(&mut self, world: &mut World, dt: Real) -> Result<(), Error> {
        check::positive("time step", dt, "s")?;
        self.controls.check()?;
        let body = world.find_rigid(self.chassis)?;
        let is_dynamic = body.model.is_dynamic() && body.state.is_simulated();
        if body.state.diverged {
            self.forget_motion();
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let disturbed = self.find_ground(world, &mut scratch.roads, dt);
        let is_driven = self.is_driven();
        if is_driven || (disturbed && world.body(self.chassis)?.is_asleep()) {
            world.wake(self.chassis)?;
        }
        self.doze(world, disturbed || is_driven, dt);
        if is_dynamic && !world.body(self.chassis)?.is_asleep() {
            self.apply_forces(world, &mut scratch, dt)?;
        } else {
            self.stand_still();
        }
        self.scratch = scratch;
        for wheel in &mut self.wheels {
            let angle = wheel.angle + wheel.spin * dt;
            wheel.angle = angle - 2.0 * PI * (angle / (2.0 * PI)).round();
        }
        Ok(())
    }

    /// Its definition, as last [tuned](Self::tune).
    pub fn def(&self) -> &VehicleDef {
        &self.def
    }

    /// Changes anything in its definition, even as it drives, and wakes it. A refused change leaves it as it was.
    ///
    /// Wheels keep their state by their numbers. If any is added, removed, moved or given another sprung mass, the
    /// springs are [set anew](Self::reset_springs).
    pub fn tune(&mut self, world: &mut World, edit: impl FnOnce(&mut VehicleDef)) -> Result<(), Error> {
        let mut def = self.def.clone();
        edit(&mut def);
        let def = def.checked()?;
        let stance = |wheel: &WheelDef| (wheel.position, wheel.sprung_mass);
        let has_moved = def.up != self.def.up || !def.wheels.iter().map(stance).eq(self.def.wheels.iter().map(stance));
        if has_moved {
            check_chassis(world, self.chassis)?;
        }
        if def != self.def {
            world.wake(self.chassis)?;
            self.rest_time = 0.0;
        }
        self.drivetrain.gear = def.engine.map_or(0, |_| def.gearbox.nearest_gear(self.drivetrain.gear));
        self.wheels.resize(def.wheels.len(), Wheel::default());
        self.def = def;
        if has_moved {
            self.set_springs(world);
        }
        Ok(())
    }

    /// Sets the springs for the chassis's mass and the world's gravity as they now are, so that it stands level again.
    pub fn reset_springs(&mut self, world: &mut World) -> Result<(), Error> {
        check_chassis(world, self.chassis)?;
        self.set_springs(world);
        self.rest_time = 0.0;
        world.wake(self.chassis)
    }

    /// Drives one wheel forwards with this torque, in N·m, on top of the throttle's, until you change it.
    pub fn set_wheel_torque(&mut self, wheel: usize, torque: Real) -> Result<(), Error> {
        self.def.check_wheel_number(wheel)?;
        check::finite("torque", torque, "N·m").map_err(|error| error.of(format_args!("wheel {wheel}")))?;
        self.wheels[wheel].extra_torque = torque;
        Ok(())
    }

    /// Brakes one wheel with this torque, in N·m, on top of the pedal's, until you change it. Anti-lock does not ease it.
    pub fn set_wheel_brake(&mut self, wheel: usize, torque: Real) -> Result<(), Error> {
        self.def.check_wheel_number(wheel)?;
        check::not_negative("braking torque", torque, "N·m")
            .map_err(|error| error.of(format_args!("wheel {wheel}")))?;
        self.wheels[wheel].extra_brake = torque;
        Ok(())
    }

    /// The body on the wheels.
    pub fn chassis(&self) -> BodyId {
        self.chassis
    }

    /// The wheels, in the order that they were given.
    pub fn wheels(&self) -> &[Wheel] {
        &self.wheels
    }

    /// Each wheel's pose in the chassis's frame, to draw it with. Unsteered and unrolled, it has the chassis's attitude.
    pub fn wheel_poses(&self) -> impl Iterator<Item = Pose> {
        self.wheels.iter().zip(&self.def.wheels).map(|(wheel, def)| {
            let up = self.def.up;
            let roll = Quat::from_axis_angle(self.def.left(), wheel.angle);
            Pose::new(def.position + up * wheel.rise, Quat::from_axis_angle(up, wheel.steering) * roll)
        })
    }

    /// Its speed along its forward direction, in m/s.
    pub fn speed(&self, world: &World) -> Result<Real, Error> {
        let body = world.find_rigid(self.chassis)?;
        Ok(body.pose().rotation.to_real().rotate(self.def.forward).dot(body.state.linear))
    }

    /// In rad/s, or zero if it has no engine.
    pub fn engine_speed(&self) -> Real {
        self.drivetrain.engine_speed
    }

    /// The gear that it is in or is shifting into: 1 is first, 0 neutral and −1 reverse.
    pub fn gear(&self) -> i32 {
        self.drivetrain.gear
    }

    /// Whether it is between two gears.
    pub fn is_shifting(&self) -> bool {
        self.drivetrain.shift_left > 0.0
    }

    fn set_springs(&mut self, world: &World) {
        let body = world.rigid(self.chassis.slot).model;
        let shares = self.def.shares_of_weight(body.properties.frame.inverse().position);
        for ((wheel, def), share) in self.wheels.iter_mut().zip(&self.def.wheels).zip(shares) {
            wheel.carried = def.sprung_mass.unwrap_or(share / body.inverse_mass);
        }
        self.gravity = world.settings().gravity().length() * body.gravity_scale.abs();
    }

    /// A wheel's axle, which points left, along the world's axes.
    fn axle(&self, world: &World, wheel: &Wheel) -> Vec3 {
        let steered = Quat::from_axis_angle(self.def.up, wheel.steering).rotate(self.def.left());
        world.rigid(self.chassis.slot).pose().rotation.to_real().rotate(steered)
    }

    /// Steers the wheels and sweeps them. Returns whether anything has changed that should wake the vehicle.
    fn find_ground(&mut self, world: &World, roads: &mut Vec<Option<Road>>, dt: Real) -> bool {
        let controls = self.controls.clamped();
        let mut disturbed = false;
        roads.clear();
        for (index, def) in self.def.wheels.iter().enumerate() {
            self.wheels[index].steering = self.def.steering_angle(def, controls.steering);
            let axle = self.axle(world, &self.wheels[index]);
            let road = WheelSweep::new(world, self.chassis, &self.def, def, axle).find_road(dt);
            roads.push(road);

            let wheel = &mut self.wheels[index];
            let travel = def.travel_or_default();
            let rise = road.map_or(-travel, |road| road.rise.within(travel));
            let [pedal, other] = wheel.brake_torques(def, controls, wheel.carried);
            wheel.ground = road.filter(|road| road.touches).map(|road| road.hit);
            disturbed |= (rise - wheel.rise).abs() > 0.01 * travel
                || wheel.ground.is_some_and(|hit| world.surface_velocity(&hit).length() > SLEEP_RATE * def.radius)
                || pedal + other < wheel.braking;
            wheel.rise = rise;
            wheel.braking = pedal + other;
        }
        disturbed
    }

    fn is_driven(&self) -> bool {
        self.controls.throttle != 0.0
            || self.wheels.iter().any(|wheel| wheel.extra_torque != 0.0)
            || (self.controls.steering != 0.0 && self.def.wheels.iter().any(|wheel| wheel.tracked))
    }

    /// To the world, a chassis that touches nothing is in flight and may not sleep, so the vehicle sends it to sleep.
    fn doze(&mut self, world: &mut World, disturbed: bool, dt: Real) {
        let body = world.rigid(self.chassis.slot);
        let speed = body.state.linear.length() + body.state.angular.length() * body.model.reach;
        let is_still = |(wheel, def): (&Wheel, &WheelDef)| speed.at_least(wheel.slip) < SLEEP_RATE * def.radius;
        let rests = !disturbed
            && self.wheels.iter().any(|wheel| wheel.ground.is_some())
            && self.wheels.iter().zip(&self.def.wheels).all(is_still);
        self.rest_time = if rests { self.rest_time + dt } else { 0.0 };
        if self.rest_time > TIME_TO_SLEEP {
            self.rest_time = 0.0;
            world.put_lone_body_to_sleep(self.chassis.slot);
        }
    }

    /// What made the chassis diverge must not do so again when it is brought back.
    fn forget_motion(&mut self) {
        for wheel in &mut self.wheels {
            let Wheel { carried, extra_torque, extra_brake, .. } = *wheel;
            *wheel = Wheel { carried, extra_torque, extra_brake, ..Wheel::default() };
        }
        self.drivetrain = Drivetrain::default();
        self.outside_load = OutsideLoad::default();
    }

    /// While the chassis sleeps or is not dynamic.
    fn stand_still(&mut self) {
        self.wheels.iter_mut().for_each(|wheel| wheel.spin = 0.0);
        self.outside_load.expected = None;
        self.drivetrain.engine_speed = self.def.engine.map_or(0.0, |engine| engine.idle_speed);
        self.drivetrain.shift_left = 0.0;
        if self.def.engine.is_some() && !self.def.gearbox.automatic {
            self.drivetrain.gear = self.def.gearbox.nearest_gear(self.controls.gear);
        }
    }
}

fn check_chassis(world: &World, chassis: BodyId) -> Result<(), Error> {
    let body = world.find_rigid(chassis)?.model;
    if body.is_dynamic() {
        return Ok(());
    }
    Err(Error::invalid("the chassis", format_args!("{chassis}, which is {:?}", body.kind), "give a dynamic body"))
}
