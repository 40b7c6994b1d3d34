//! The wheeled vehicle.

mod brakes;
mod drivetrain;
mod garage;
mod handling;
mod obstacles;
mod rest;
mod tuning;

use taut::{
    BodyDef, BodyId, ColliderDef, Mass, Quat, Real, Settings, Shape, Vec3, Vehicle, VehicleDef, WheelDef, World,
};

use crate::support::*;

const MASS: f64 = 1200.0;
const RADIUS: f64 = 0.35;
const WHEELBASE: f64 = 2.6;
/// The wheels' spin adds 3 % to the mass that must be accelerated.
const INERT_MASS: f64 = 1.03 * MASS;

struct Road {
    world: World,
    ground: BodyId,
    car: Vehicle,
}

impl Road {
    /// The centre of mass is 0.26 m ahead of the middle, so the front axle carries 60 %.
    fn new(ground: BodyDef, friction: Real, degrees: f64, tune: impl Fn(WheelDef) -> WheelDef) -> Self {
        let mut world = world(Settings::default().with_threads(1));
        let tilt = Quat::from_axis_angle(-Vec3::Y, degrees.to_radians() as Real);
        let ground = add(&mut world, ground.rotation(tilt), ColliderDef::new(Shape::plane()).friction(friction));
        let mass = Mass::new(MASS as Real, [400.0, 1700.0, 1900.0]).with_center([0.26, 0.0, -0.1]);
        let chassis = BodyDef::dynamic().at(tilt.rotate(Vec3::Z * 0.6).to_f64()).rotation(tilt).mass(mass);
        let chassis = add(&mut world, chassis, ColliderDef::cuboid([4.0, 1.8, 0.5]));
        let wheel = |x: Real| WheelDef::new([x, 0.8, -0.25], RADIUS as Real);
        let def = VehicleDef::new(Vec3::X, Vec3::Z).top_speed(30.0).axle(tune(wheel(1.3).steering(0.5)));
        let def = def.axle(tune(wheel(-1.3).drive(500.0).handbrake(2000.0)));
        Self { car: Vehicle::new(&world, chassis, def).unwrap(), world, ground }
    }

    fn level() -> Self {
        Self::new(BodyDef::fixed(), 0.6, 0.0, |wheel| wheel)
    }

    fn drive(&mut self, throttle: Real, brake: Real, seconds: f64) {
        self.car.controls.throttle = throttle;
        self.car.controls.brake = brake;
        for _ in 0..(seconds * 60.0).round() as usize {
            self.car.update(&mut self.world, DT).unwrap();
            self.world.step(DT).unwrap();
        }
    }

    fn speed(&self) -> f64 {
        self.car.speed(&self.world).unwrap() as f64
    }

    fn position(&self) -> Vec3<f64> {
        position(&self.world, self.car.chassis())
    }

    fn is_asleep(&self) -> bool {
        self.world.body(self.car.chassis()).unwrap().is_asleep()
    }
}

#[test]
fn it_stands_level_with_its_weight_shared_by_the_lever_rule() {
    let mut road = Road::level();
    road.drive(0.0, 0.0, 0.9);
    assert_near((road.position() - Vec3::new(0.0, 0.0, 0.6)).length(), 0.0, 1e-3);
    for (wheel, share) in road.car.wheels().iter().zip([0.3, 0.3, 0.2, 0.2]) {
        assert_near(wheel.load, share * MASS * G, 5.0);
    }
}

#[test]
fn it_bounces_at_the_frequency_of_its_suspension_and_survives_a_long_drop() {
    let mut road = Road::new(BodyDef::fixed(), 0.6, 0.0, |wheel| wheel.suspension(taut::Softness::new(1.0, 0.0)));
    road.world.set_linear_velocity(road.car.chassis(), [0.0, 0.0, -0.5]).unwrap();
    road.drive(0.0, 0.0, 1.5);
    assert_near(road.position().z, 0.6, 5e-3);
    assert!(velocity(&road.world, road.car.chassis()).z > 0.3);

    let mut road = Road::level();
    road.world.set_pose(road.car.chassis(), [0.0, 0.0, 6.0], Quat::IDENTITY).unwrap();
    road.drive(0.0, 1.0, 6.0);
    assert_near(road.position().z, 0.6, 2e-3);
}

#[test]
fn it_accelerates_by_its_torque_coasts_and_stops_gaining_at_its_top_speed() {
    let mut road = Road::level();
    road.drive(1.0, 0.0, 4.0);
    let expected = 4.0 * 1000.0 / RADIUS / INERT_MASS;
    assert_near(road.speed(), expected, 0.02 * expected);
    assert_near(road.car.wheels()[0].spin, expected / RADIUS, 1.0);
    road.drive(0.0, 0.0, 5.0);
    assert_near(road.speed(), expected, 0.02 * expected);
    road.drive(1.0, 0.0, 15.0);
    assert_near(road.speed(), 30.0, 0.1);
    assert_near(road.position().y, 0.0, 0.1);
    road.drive(-0.5, 0.0, 2.0);
    assert_near(road.speed(), 30.0 - 0.25 * expected, 0.15);
}

#[test]
fn it_brakes_by_its_torque_on_a_dry_road_and_by_friction_on_ice() {
    for (friction, pedal, slowing) in [(0.6, 0.5, 4.5 * MASS / INERT_MASS), (0.0625, 1.0, 0.1 * G)] {
        let mut road = Road::new(BodyDef::fixed(), friction, 0.0, |wheel| wheel);
        road.world.set_linear_velocity(road.car.chassis(), [10.0, 0.0, 0.0]).unwrap();
        road.drive(0.0, 0.0, 1.0);
        let start = road.position().x;
        let speed = road.speed();
        road.drive(0.0, pedal, 12.0);
        let expected = speed * speed / (2.0 * slowing);
        assert_near(road.position().x - start, expected, 0.02 * expected);
        assert_near(road.speed(), 0.0, 1e-2);
    }
}

#[test]
fn its_wheels_spin_on_ice() {
    let mut road = Road::new(BodyDef::fixed(), 0.0625, 0.0, |wheel| wheel);
    road.drive(1.0, 0.0, 2.0);
    assert_near(road.speed(), 2.0 * 0.1 * 0.4 * G, 0.04);
    assert!(road.car.wheels()[2].slip > 20.0 && road.car.wheels()[0].slip < 0.01);
}

#[test]
fn it_turns_on_the_circle_that_its_steering_gives() {
    for side in [1.0, -1.0] {
        let mut road = Road::level();
        road.car.controls.steering = side as Real;
        road.drive(0.5, 0.0, 2.5);
        road.drive(0.0, 0.0, 2.0);
        assert_near(road.speed() / spin(&road.world, road.car.chassis()).z, side * WHEELBASE / 0.5_f64.tan(), 0.1);
        assert!(road.speed() > 2.0 && road.car.wheels().iter().all(|wheel| wheel.slip < 0.02));
        let heading = road.car.wheel_poses().next().unwrap().rotation.rotate(Vec3::Y);
        assert!(-heading.x as f64 * side > 0.3);
    }
}

#[test]
fn it_parks_on_a_hill_without_creep_sleeps_and_rolls_when_let_go() {
    let mut road = Road::new(BodyDef::fixed(), 0.6, 15.0, |wheel| wheel);
    road.car.controls.handbrake = 1.0;
    road.drive(0.0, 0.0, 6.0);
    assert!(road.is_asleep());
    road.world.set_settings(awake()).unwrap();
    let parked = road.position();
    road.drive(0.0, 0.0, 30.0);
    assert_near((road.position() - parked).length(), 0.0, 1e-3);
    road.world.set_settings(awake().with_sleep(true)).unwrap();
    road.drive(0.0, 0.0, 2.0);
    assert!(road.is_asleep());
    road.car.controls.handbrake = 0.0;
    road.drive(0.0, 0.0, 2.0);
    assert_near(road.speed(), -2.0 * G * 15.0_f64.to_radians().sin() * MASS / INERT_MASS, 0.1);
}

#[test]
fn a_sleeping_vehicle_wakes_when_its_ground_moves_or_goes() {
    let mut road = Road::new(BodyDef::kinematic(), 0.6, 0.0, |wheel| wheel);
    road.drive(0.0, 1.0, 2.0);
    assert!(road.is_asleep());
    road.world.set_linear_velocity(road.ground, [0.0, 1.0, 0.0]).unwrap();
    road.drive(0.0, 1.0, 3.0);
    assert_near(velocity(&road.world, road.car.chassis()).y, 1.0, 0.01);
    road.world.set_linear_velocity(road.ground, Vec3::ZERO).unwrap();
    road.drive(0.0, 1.0, 5.0);
    assert!(road.is_asleep());
    road.world.remove_body(road.ground).unwrap();
    road.drive(0.0, 1.0, 1.0);
    assert_near(road.position().z, 0.6 - 0.5 * G, 0.02);
}

#[test]
fn driving_on_a_loose_deck_keeps_the_momentum_of_the_two() {
    let mut road = Road::level();
    road.world.remove_body(road.ground).unwrap();
    let deck = add(&mut road.world, BodyDef::dynamic().mass(Mass::new(2400.0, [1e5; 3])), slab());
    road.world.add_joint(taut::JointDef::slider(BodyId::WORLD, deck).axis(Vec3::X)).unwrap();
    road.drive(1.0, 0.0, 2.0);
    assert!(road.speed() > 4.0);
    assert_near(velocity(&road.world, deck).x, -0.5 * road.speed(), 0.02);
}

#[test]
fn a_bad_vehicle_is_refused_by_name() {
    let mut road = Road::level();
    let def = VehicleDef::new(Vec3::X, Vec3::Z);
    let chassis = road.car.chassis();
    let refusal = |body, def| Vehicle::new(&road.world, body, def).unwrap_err().to_string();
    assert!(refusal(chassis, def.clone()).contains("number of wheels"));
    assert!(refusal(chassis, def.clone().wheel(WheelDef::new(Vec3::X, -1.0))).starts_with("radius of wheel 0"));
    assert!(refusal(road.ground, def).contains("dynamic"));
    road.car.controls.steering = Real::NAN;
    assert!(road.car.update(&mut road.world, DT).unwrap_err().to_string().starts_with("steering"));
}
