//! A chassis on wheels that are rays.

mod def;
mod forces;
mod persist;

pub use def::{VehicleDef, WheelDef};

use super::across;
use crate::{BodyId, Error, Filter, Hit, Pose, Quat, QueryFilter, Ray, Real, Vec3, World};
use taut_core::check;
use taut_core::math::Num;
use taut_core::precision::PI;

/// The default brakes' deceleration, in m/s²: just short of a skid on a dry road.
const BRAKING: Real = 9.0;
/// The default wheel's share of the mass that it carries.
const WHEEL_MASS: Real = 0.03;
/// Ground that leans from the vehicle's up by more than this cosine is a wall, and is left to the chassis's colliders.
const LEAST_UPRIGHT: Real = 0.3;
/// A vehicle that moves less than this share of a wheel's radius each second is at rest...
const SLEEP_RATE: Real = 0.003;
/// ...and sleeps after this long, in s.
const TIME_TO_SLEEP: Real = 1.0;

/// What the driver does. Values outside their ranges are clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// From −1, full reverse, to 1.
    pub throttle: Real,
    /// From −1, full right, to 1, full left.
    pub steering: Real,
    /// From 0 to 1.
    pub brake: Real,
    /// From 0 to 1.
    pub handbrake: Real,
}

/// A wheel as it was at the last update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// How far it has risen from its place, in m.
    pub rise: Real,
    /// How far it is steered to the left, in rad.
    pub steering: Real,
    /// How far it has rolled forwards, in rad from −π to π.
    pub angle: Real,
    /// How fast it rolls forwards, in rad/s.
    pub spin: Real,
    /// The ground under it, if it touches.
    pub ground: Option<Hit>,
    /// The ground's force along the normal, in N.
    pub load: Real,
    /// How fast its tread slides over the ground, in m/s.
    pub slip: Real,
    def: WheelDef,
    /// The mass that it carries when the vehicle stands level, in kg.
    carried: Real,
}

/// A dynamic body on sprung wheels that steer, drive and brake.
///
/// Each wheel is a ray, so it has no collider and weighs nothing. Call [`update`](Self::update) before each step. The wheels'
/// state is in this value: for rollback, clone it when you take a snapshot, and for a file, store
/// [`to_bytes`](Self::to_bytes) too.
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
    forward: Vec3,
    up: Vec3,
    top_speed: Real,
    filter: Filter,
    /// The gravity under which the wheels sit at their places, in m/s².
    gravity: Real,
    /// The point whose axle does not steer, in the chassis's frame.
    pivot: Vec3,
    /// How long it has stood still.
    rest_time: Real,
    wheels: Vec<Wheel>,
    rows: Vec<forces::Rows>,
}

impl Vehicle {
    /// Puts a dynamic body on wheels. The springs are set for its mass and the world's gravity as they now are, so add
    /// its colliders first.
    pub fn new(world: &World, chassis: BodyId, def: VehicleDef) -> Result<Self, Error> {
        let body = world.find_rigid(chassis)?;
        if !body.model.is_dynamic() {
            return Err(Error::invalid(
                "the chassis",
                format_args!("{chassis}, which is {:?}", body.model.kind),
                "give a dynamic body",
            ));
        }
        if def.wheels.is_empty() {
            return Err(Error::invalid("the number of wheels", 0, "add one or more"));
        }
        for (index, wheel) in def.wheels.iter().enumerate() {
            wheel.check().map_err(|error| error.of(format_args!("wheel {index}")))?;
        }
        check::cap("top speed", def.top_speed, "m/s")?;
        let up = check::direction("the vehicle's up", def.up)?;
        let forward = across(check::direction("the vehicle's forward", def.forward)?, up);
        if forward.length() < 1e-3 {
            return Err(Error::invalid(
                "the vehicle's forward",
                def.forward,
                "give a direction that is not along its up",
            ));
        }
        let forward = forward.normalized();
        let centre = body.model.properties.frame.inverse().position;
        let shares = shares_of_weight(&def.wheels, centre, [forward, up.cross(forward)]);
        let wheels =
            def.wheels.iter().zip(shares).map(|(&def, share)| Wheel::new(def, share / body.model.inverse_mass));
        let gravity = world.settings().gravity().length() * body.model.gravity_scale.abs();
        let top_speed = def.top_speed;
        let filter = def.filter;
        let pivot = pivot_of(&def.wheels);
        let controls = Controls::default();
        let wheels = wheels.collect();
        let rows = Vec::new();
        Ok(Self { controls, chassis, forward, up, top_speed, filter, gravity, pivot, rest_time: 0.0, wheels, rows })
    }

    /// Finds the ground, and applies the wheels' forces for a coming step of `dt` seconds.
    pub fn update(&mut self, world: &mut World, dt: Real) -> Result<(), Error> {
        check::positive("time step", dt, "s")?;
        let Controls { throttle, steering, brake, handbrake } = self.controls;
        for (field, value) in
            [("throttle", throttle), ("steering", steering), ("brake", brake), ("handbrake", handbrake)]
        {
            check::finite(field, value, "")?;
        }
        let body = world.find_rigid(self.chassis)?;
        let pose = body.pose();
        let is_dynamic = body.model.is_dynamic() && body.state.is_simulated();
        let disturbed = self.find_ground(world, pose);
        if throttle != 0.0 || (disturbed && world.body(self.chassis)?.is_asleep()) {
            world.wake(self.chassis)?;
        }
        self.doze(world, disturbed || throttle != 0.0, dt);
        if is_dynamic && !world.body(self.chassis)?.is_asleep() {
            self.apply_forces(world, dt)?;
        } else {
            self.wheels.iter_mut().for_each(|wheel| wheel.spin = 0.0);
        }
        for wheel in &mut self.wheels {
            let angle = wheel.angle + wheel.spin * dt;
            wheel.angle = angle - 2.0 * PI * (angle / (2.0 * PI)).round();
        }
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
        self.wheels.iter().map(|wheel| {
            let roll = Quat::from_axis_angle(self.up.cross(self.forward), wheel.angle);
            Pose::new(wheel.def.position + self.up * wheel.rise, Quat::from_axis_angle(self.up, wheel.steering) * roll)
        })
    }

    /// Its speed along its forward direction, in m/s.
    pub fn speed(&self, world: &World) -> Result<Real, Error> {
        let body = world.find_rigid(self.chassis)?;
        Ok(body.pose().rotation.to_real().rotate(self.forward).dot(body.state.linear))
    }

    /// To the world, a chassis that touches nothing is in flight and may not sleep, so the vehicle sends it to sleep.
    fn doze(&mut self, world: &mut World, disturbed: bool, dt: Real) {
        let body = world.rigid(self.chassis.slot);
        let speed = body.state.linear.length() + body.state.angular.length() * body.model.reach;
        let resting =
            |wheel: &Wheel| wheel.ground.is_some() && speed.at_least(wheel.slip) < SLEEP_RATE * wheel.def.radius;
        self.rest_time = if !disturbed && self.wheels.iter().all(resting) { self.rest_time + dt } else { 0.0 };
        if self.rest_time > TIME_TO_SLEEP {
            self.rest_time = 0.0;
            world.put_lone_body_to_sleep(self.chassis.slot);
        }
    }

    /// Steers the wheels and casts their rays. Returns whether anything has changed that should wake the vehicle.
    fn find_ground(&mut self, world: &World, pose: Pose<f64>) -> bool {
        let up = pose.rotation.to_real().rotate(self.up);
        let unseen = [self.chassis];
        let mut disturbed = false;
        let filter = QueryFilter::SOLID.with_filter(self.filter).without(&unseen);
        for index in 0..self.wheels.len() {
            let steering = self.steering_of(&self.wheels[index].def);
            let wheel = &mut self.wheels[index];
            let travel = wheel.travel();
            let radius = wheel.def.radius;
            let ray =
                Ray::new(pose.transform((wheel.def.position + self.up * travel).to_f64()), -up, 2.0 * travel + radius);
            let hit = ray.ok().and_then(|ray| world.cast_ray(ray, filter));
            let ground = hit.filter(|hit| hit.distance > 0.0 && hit.normal.dot(up) > LEAST_UPRIGHT);
            let rise = ground.map_or(-travel, |hit| travel + radius - hit.distance);
            disturbed |= (rise - wheel.rise).abs() > 0.01 * travel
                || ground
                    .is_some_and(|hit| world.rigid(hit.body.slot).state.velocity_at(hit.point).length() > 0.1 * radius)
                || wheel.braking(self.controls) < self.rows.get(index).map_or(0.0, |rows| rows.braking);
            wheel.steering = steering;
            wheel.ground = ground;
            wheel.rise = rise;
        }
        disturbed
    }

    /// Ackermann's geometry: every axle points at one centre, so the inner wheel turns more.
    fn steering_of(&self, wheel: &WheelDef) -> Real {
        let angle = wheel.steering * self.controls.steering.within(1.0);
        let offset = wheel.position - self.pivot;
        let ahead = offset.dot(self.forward);
        let aside = offset.dot(self.up.cross(self.forward));
        if angle == 0.0 || ahead.abs() < wheel.radius {
            return angle;
        }
        let (sin, cos) = taut_core::math::sin_cos(angle as f64);
        taut_core::math::atan2(sin, cos - sin * (aside / ahead) as f64) as Real
    }
}

impl Wheel {
    fn new(def: WheelDef, carried: Real) -> Self {
        Self { rise: 0.0, steering: 0.0, angle: 0.0, spin: 0.0, ground: None, load: 0.0, slip: 0.0, def, carried }
    }

    fn travel(&self) -> Real {
        self.def.travel.unwrap_or(0.5 * self.def.radius)
    }

    fn inertia(&self) -> Real {
        self.def.inertia.unwrap_or(WHEEL_MASS * self.carried * self.def.radius * self.def.radius)
    }

    /// The brakes' torque, in N·m.
    fn braking(&self, controls: Controls) -> Real {
        let brake = self.def.brake.unwrap_or(BRAKING * self.carried * self.def.radius);
        brake * controls.brake.clamp(0.0, 1.0) + self.def.handbrake * controls.handbrake.clamp(0.0, 1.0)
    }
}

/// The middle of the wheels that do not steer, or of all if they all do.
fn pivot_of(wheels: &[WheelDef]) -> Vec3 {
    let all_steer = wheels.iter().all(|wheel| wheel.steering != 0.0);
    let chosen = wheels.iter().filter(|wheel| all_steer || wheel.steering == 0.0);
    chosen.clone().fold(Vec3::ZERO, |sum, wheel| sum + wheel.position) / chosen.count() as Real
}

/// The most even shares that sum to one and balance about the centre of mass: a plane fitted over the two level axes.
fn shares_of_weight(wheels: &[WheelDef], centre: Vec3, axes: [Vec3; 2]) -> Vec<Real> {
    let even = 1.0 / wheels.len() as Real;
    let middle = wheels.iter().fold(Vec3::ZERO, |sum, wheel| sum + wheel.position * even);
    let level = |point: Vec3| axes.map(|axis| (point - middle).dot(axis));
    let mut xx = 0.0;
    let mut xy = 0.0;
    let mut yy = 0.0;
    for [x, y] in wheels.iter().map(|wheel| level(wheel.position)) {
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    // Wheels on one line cannot balance across it.
    let ease = 1e-5 * (xx + yy);
    let xx = xx + ease;
    let yy = yy + ease;
    let [x, y] = level(centre);
    let scale = (xx * yy - xy * xy).reciprocal_or_zero();
    let slope = [(yy * x - xy * y) * scale, (xx * y - xy * x) * scale];
    let share = |[x, y]: [Real; 2]| (even + slope[0] * x + slope[1] * y).at_least(0.1 * even);
    wheels.iter().map(|wheel| share(level(wheel.position))).collect()
}
