//! Swept wheels on uneven ground.

use taut::*;

use super::garage::*;
use crate::support::*;

#[test]
fn a_wheel_rests_on_a_block_that_its_centre_line_misses() {
    // Ahead of the wheel and to one side, 10 cm high: the wheel rises until its rim or its shoulder is on the edge.
    let crown: f64 = 0.105;
    let ahead = 0.1 - 0.35 + (0.35_f64.powi(2) - 0.2 * 0.2).sqrt();
    let aside = 0.1 - crown + (crown.powi(2) - 0.06 * 0.06).sqrt();
    for (centre, rise) in [([1.2 + 0.2 + 0.15, 0.8], ahead), ([1.2, 0.8 + 0.06 + 0.15], aside)] {
        let mut trial = Trial::new(CAR, CAR.rolling(), 0.0, 60.0);
        let block = ColliderDef::cuboid([0.3, 0.3, 0.1]).at([centre[0], centre[1], 0.05]);
        let block = trial.world.add_collider(BodyId::WORLD, block).unwrap();
        trial.step();
        assert_eq!(trial.car.wheels()[0].ground.unwrap().collider, block);
        assert_near(trial.car.wheels()[0].rise, rise, 2e-3);
    }
}

#[test]
fn no_speed_or_rate_jumps_a_bar_30_cm_long() {
    let mut random = Random(3);
    for (speed, rate) in [5.0, 20.0, 55.0].into_iter().flat_map(|speed| RATES.map(|rate| (speed, rate))) {
        let mut trial = Trial::new(CAR, CAR.rolling(), speed, rate);
        let bar = ColliderDef::cuboid([0.3, 9.0, 0.08]).at([random.between(4.0, 6.0) as Real, 0.0, 0.04]);
        trial.world.add_collider(BodyId::WORLD, bar).unwrap();
        let mut most = [0.0; 4];
        trial.watch(10.0 / speed + 2.0, |trial| {
            most = std::array::from_fn(|wheel| trial.car.wheels()[wheel].load.max(most[wheel]));
        });
        assert!(most.iter().all(|&load| load > 6000.0), "{most:?} at {speed} m/s");
        assert!(trial.speed() < speed && trial.speed() > 0.8 * speed, "{} of {speed}", trial.speed());
        assert_near(trial.position().z, 0.5, 0.01);
    }
}

#[test]
fn a_step_30_cm_high_stops_a_coasting_car_and_is_climbed_under_power() {
    for rate in RATES {
        let model = Model { height: 0.7, ..CAR };
        let mut trial =
            Trial::new(model, each_wheel(model.rolling(), |wheel| wheel.drive(1500.0)).top_speed(1.5), 0.5, rate);
        trial.world.add_collider(BodyId::WORLD, ColliderDef::cuboid([40.0, 9.0, 0.3]).at([22.0, 0.0, 0.15])).unwrap();
        trial.watch(3.0, |trial| assert!(trial.position().x + 1.2 < 2.0 - 0.25));
        trial.car.controls.throttle = 1.0;
        trial.watch(9.0, |trial| assert!(trial.position().z < 1.15));
        assert!(trial.position().x > 5.0, "{}", trial.position());
        assert_near(trial.position().z, 1.0, 0.01);
    }
}

#[test]
fn the_seams_of_a_level_mesh_are_not_felt_even_1000_km_out() {
    for x in [0.0, 1e6] {
        let mut world = world(awake());
        let field = Shape::height_field(101, [100.0; 2], [0.0; 101 * 101]).unwrap();
        add(&mut world, BodyDef::fixed().at([x + 40.0, 0.0, 0.0]), field.into());
        let chassis = CAR.chassis(&mut world, Quat::IDENTITY, x as Real, 15.0);
        let mut trial = Trial { car: Vehicle::new(&world, chassis, CAR.rolling()).unwrap(), world, dt: DT };
        trial.watch(5.0, |trial| assert_within(trial.car.wheels()[0].load, 1200.0 * G * 1.4 / 5.2, 0.01));
        assert_near(trial.speed(), 15.0, 0.01);
        assert_near(trial.position().y, 0.0, 0.01);
    }
}

/// Springs and wheels hold little, so the chassis's own energy may only pass its start by what they give back.
#[test]
fn coasting_over_random_ground_gains_no_energy_at_any_size_or_rate() {
    for seed in 0..36 {
        let mut random = Random(seed);
        let model = MODELS[seed as usize % 3];
        let speed = random.between(2.0, 25.0);
        let mut trial = Trial::new(model, model.powered(), speed, RATES[seed as usize / 3 % 3]);
        for _ in 0..60 {
            let size = random.vector(0.3, 2.0) * model.radius;
            let at = [random.between(5.0, 60.0) as Real, random.between(-2.0, 2.0) as Real, -0.2 * size.z];
            let rock = ColliderDef::cuboid(size).rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 0.3));
            trial.world.add_collider(BodyId::WORLD, rock.at(at)).unwrap();
        }
        let energy = |trial: &Trial| (trial.body().kinetic_energy() / model.mass) as f64 + G * trial.position().z;
        let most = energy(&trial) + 0.015 * speed * speed + 0.1 * G * model.radius as f64;
        trial.watch(5.0, |trial| {
            trial.car.controls.steering = (trial.position().x * 0.3).sin() as Real * 0.1;
            assert!(energy(trial) < most && trial.position().z > 0.0, "seed {seed}: {} of {most}", energy(trial));
        });
    }
}

#[test]
fn a_chassis_that_is_locked_to_a_plane_rides_on_two_wheels() {
    let wheel = |x| WheelDef::new([x, 0.0, -0.15], 0.35).drive(200.0);
    let mut trial = Trial::new(CAR, VehicleDef::new(Vec3::X, Vec3::Z).wheel(wheel(1.2)).wheel(wheel(-1.4)), 0.0, 60.0);
    for axis in [Axis::Y, Axis::AboutX, Axis::AboutZ] {
        trial.world.set_locked(trial.car.chassis(), axis, true).unwrap();
    }
    trial.car.controls.throttle = 1.0;
    assert_within(trial.acceleration(4.0), 400.0 / 0.35 / (1200.0 * INERTIA), 0.01);
    assert_near(trial.position().z, 0.5, 2e-3);
}

#[test]
fn a_tyre_grips_by_the_material_of_the_triangle_under_it() {
    let mut world = world(awake());
    let field = ColliderDef::new(Shape::height_field(2, [400.0; 2], [0.0; 4]).unwrap());
    world.add_collider(BodyId::WORLD, field.piece_materials([Material::default().with_friction(0.1)], [0, 0])).unwrap();
    let chassis = CAR.chassis(&mut world, Quat::IDENTITY, 0.0, 20.0);
    let mut trial = Trial { car: Vehicle::new(&world, chassis, CAR.rolling()).unwrap(), world, dt: DT };
    trial.car.controls.brake = 1.0;
    assert_within(trial.acceleration(4.0), -0.16 * G, 0.02);
}
