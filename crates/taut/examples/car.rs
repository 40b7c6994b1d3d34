//! A car takes a ramp, turns and brakes, at an uneven frame rate: `cargo run --release -p taut --example car`.

use taut::{
    BodyDef, BodyId, ColliderDef, DifferentialDef, EngineDef, Error, FixedStep, Mass, Quat, Shape, Vec3, Vehicle,
    VehicleDef, WheelDef, World,
};

fn car(world: &mut World) -> Result<Vehicle, Error> {
    // A low centre of mass makes it slide before it rolls over.
    let mass = Mass::new(1200.0, [450.0, 1700.0, 1900.0]).with_center([0.1, 0.0, -0.15]);
    let chassis = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 0.6]).mass(mass))?;
    world.add_collider(chassis, ColliderDef::cuboid([4.0, 1.8, 0.5]))?;
    let def = VehicleDef::new(Vec3::X, Vec3::Z)
        .axle(WheelDef::new([1.3, 0.8, -0.25], 0.35).steering(0.6))
        .axle(WheelDef::new([-1.3, 0.8, -0.25], 0.35).handbrake(2000.0))
        .anti_roll_bar([0, 1], 15_000.0)
        .engine(EngineDef::new(150.0, 600.0))
        .differential(DifferentialDef::new([0, 1]))
        .top_speed(15.0);
    Vehicle::new(world, chassis, def)
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, Shape::plane())?;
    let ramp =
        ColliderDef::cuboid([10.0, 6.0, 0.2]).at([35.0, 0.0, 0.6]).rotation(Quat::from_axis_angle(Vec3::Y, -0.15));
    world.add_collider(BodyId::WORLD, ramp)?;
    let mut car = car(&mut world)?;
    let mut clock = FixedStep::new(1.0 / 60.0)?;

    for second in 1..=14 {
        let controls = &mut car.controls;
        (controls.throttle, controls.steering, controls.brake) = match second {
            ..=7 => (1.0, 0.0, 0.0),
            8..=11 => (0.2, 0.12, 0.0),
            _ => (0.0, 0.0, 0.7),
        };
        for frame_seconds in [0.007, 0.013, 0.03].repeat(20) {
            clock.advance(&mut world, frame_seconds, |world, dt| {
                car.update(world, dt)?;
                world.step(dt).map(drop)
            })?;
        }
        // A game would draw the chassis here, and each wheel at `drawn * wheel_pose.to_f64()`.
        let drawn = clock.pose(&world, car.chassis())?;
        let Vec3 { x, y, z } = drawn.position;
        let speed = car.speed(&world)?;
        let gear = car.gear();
        let touching = car.wheels().iter().filter(|wheel| wheel.ground.is_some()).count();
        println!(
            "{second:2} s: at ({x:6.1}, {y:5.1}, {z:4.2}) m, {speed:4.1} m/s in gear {gear}, on {touching} wheels"
        );
    }
    Ok(())
}
