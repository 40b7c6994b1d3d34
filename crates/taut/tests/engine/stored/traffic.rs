//! The stored scene of drivetrains, tracks and pushed characters. Like the others, it is never changed.

use taut::*;

use super::scenes::Game;
use crate::support::{add, floor, world};

pub fn traffic() -> Game {
    let mut world = world(Settings::default().with_threads(1));
    floor(&mut world);
    let mut vehicles = vec![car(&mut world), tank(&mut world)];
    vehicles[0].controls.throttle = 0.6;
    vehicles[0].controls.steering = 0.2;
    vehicles[0].controls.gear = 1;
    vehicles[0].controls.clutch = 0.1;
    vehicles[0].set_wheel_torque(0, 20.0).unwrap();
    vehicles[0].set_wheel_brake(1, 10.0).unwrap();
    vehicles[1].controls.throttle = -0.3;
    vehicles[1].controls.steering = 0.5;

    let press = BodyDef::kinematic().at([0.0, -20.0, 2.4]).linear_velocity([0.0, 0.0, -0.8]);
    add(&mut world, press, ColliderDef::cuboid([4.0, 4.0, 1.0]));
    let def = CharacterDef::new(1.8, 0.3).gravity(4.0).traction(2.0).crush_force(5000.0);
    let characters =
        [-20.0, -40.0].map(|y| Character::new(&mut world, def.clone().at([0.0, y, 0.0])).unwrap()).to_vec();
    let mut game = Game { world, characters, vehicles }.after(60);
    game.vehicles[0].controls.gear = 2;
    game.characters[1].knock([0.0, 3.0, 1.0]).unwrap();
    game.after(5)
}

/// It has a load on a joint, and is stored in the middle of a shift.
fn car(world: &mut World) -> Vehicle {
    let chassis = add(world, BodyDef::dynamic().at([0.0, 0.0, 0.6]), ColliderDef::cuboid([4.0, 1.8, 0.5]).mass(1000.0));
    let load = add(world, BodyDef::dynamic().at([0.0, 0.0, 1.1]), ColliderDef::sphere(0.2).mass(200.0));
    world.add_joint(JointDef::weld(chassis, load)).unwrap();
    let curve = |peak| Curve::new([[0.0, 0.0], [peak, 1.0], [0.5, 0.8]]).unwrap();
    let tyre = Tyre::new(curve(0.08), curve(0.05)).with_rolling_resistance(0.01);
    let wheel = |x| WheelDef::new([x, 0.8, -0.25], 0.35).width(0.25).tyre(tyre).sprung_mass(300.0);
    let gearbox = GearboxDef::new([3.0, 2.0], 4.0).reverse([3.5, 2.5]).manual().shift_time(0.2).clutch_torque(400.0);
    let def = VehicleDef::new(Vec3::X, Vec3::Z)
        .axle(wheel(1.3).steering(0.5))
        .axle(wheel(-1.3))
        .engine(EngineDef::new(200.0, 600.0).idle_speed(90.0).inertia(0.2).braking(30.0))
        .gearbox(gearbox.shift_points(0.6, 0.8))
        .differential(DifferentialDef::new([0, 1]).share(0.5).ratio(1.02))
        .differential(DifferentialDef::new([2, 3]).locking(Locking::limited_slip(2.0, 20.0)))
        .center_locking(Locking::limited_slip(1.2, 5.0))
        .anti_roll_bar([0, 1], 1e4)
        .anti_lock(false)
        .drag_area(0.7)
        .downforce_area(0.4);
    Vehicle::new(world, chassis, def).unwrap()
}

fn tank(world: &mut World) -> Vehicle {
    let chassis = add(world, BodyDef::dynamic().at([0.0, 20.0, 1.0]), ColliderDef::cuboid([5.0, 3.0, 1.0]));
    let wheel = |x| WheelDef::new([x, 1.4, -0.6], 0.4).tracked();
    let def = VehicleDef::new(Vec3::X, Vec3::Z).axle(wheel(1.5)).axle(wheel(-1.5)).track_steering(0.6);
    let def = def.engine(EngineDef::new(2000.0, 250.0)).differential(DifferentialDef::new([2, 3]));
    Vehicle::new(world, chassis, def).unwrap()
}
