//! Changes while it runs, refusals and saves.

use taut::*;

use super::garage::*;
use crate::support::*;

#[test]
fn tuning_acts_at_once_and_keeps_its_motion() {
    let mut trial = Trial::new(CAR, CAR.rolling(), 20.0, 60.0);
    trial.run(1.0);
    trial.tune(|def| *def = CAR.powered().top_speed(25.0));
    trial.car.controls.throttle = 1.0;
    trial.watch(8.0, |trial| assert!(trial.speed() > 19.5));
    assert_within(trial.speed(), 25.0, 1e-3);
    trial.tune(|def| def.wheels.iter_mut().for_each(|wheel| wheel.position.z -= 0.1));
    trial.run(3.0);
    assert_near(trial.position().z, 0.6, 1e-3);
    trial.tune(|def| def.wheels.iter_mut().for_each(|wheel| wheel.grip = 0.25));
    trial.car.controls.throttle = 0.0;
    trial.car.controls.brake = 1.0;
    trial.run(0.5);
    assert_within(trial.acceleration(2.0), -0.15 * G, 0.02);
}

#[test]
fn it_sags_under_more_mass_until_its_springs_are_reset() {
    let mut trial = Trial::new(CAR, CAR.rolling(), 0.0, 60.0);
    trial.car.controls.brake = 1.0;
    trial.world.set_mass(trial.car.chassis(), Mass::new(1800.0, [600.0, 2000.0, 2400.0])).unwrap();
    trial.run(5.0);
    assert_near(trial.position().z, 0.5 - 0.5 * G / (3.0 * std::f64::consts::PI).powi(2), 1e-3);
    trial.car.reset_springs(&mut trial.world).unwrap();
    trial.run(5.0);
    assert_near(trial.position().z, 0.5, 1e-3);
}

#[test]
fn a_refused_change_names_its_place_and_changes_nothing() {
    let mut trial = Trial::new(CAR, CAR.powered(), 5.0, 60.0);
    let before = trial.car.to_bytes();
    type Edit = fn(&mut VehicleDef);
    let edits: [(Edit, &str); 9] = [
        (|def| def.wheels[1].width = Some(0.0), "width of wheel 1 is 0 m"),
        (|def| def.wheels.truncate(3), "the wheel number of differential 0 is 3; give less than"),
        (|def| def.differentials.clear(), "the number of differentials is 0"),
        (|def| def.differentials[0].locking.bias_ratio = 0.5, "bias ratio of differential 0 is 0.5"),
        (|def| def.gearbox.forward[2] = 9.0, "ratio of gear 3 of the gearbox is 9"),
        (|def| def.gearbox.shift_down = 0.95, "the pair of shift points of the gearbox"),
        (|def| def.engine = Some(EngineDef::new(Real::NAN, 600.0)), "peak torque of the engine is NaN"),
        (|def| *def = def.clone().anti_roll_bar([1, 1], 1.0), "each wheel of anti-roll bar 0 is 1"),
        (
            |def| def.wheels[0].tyre.lateral = Curve::new([[0.0, 1.0]]).unwrap(),
            "start of the lateral tyre curve of wheel 0",
        ),
    ];
    for (edit, start) in edits {
        let message = trial.car.tune(&mut trial.world, edit).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    assert!(trial.car.set_wheel_torque(4, 1.0).is_err() && trial.car.set_wheel_brake(0, -1.0).is_err());
    assert!(trial.car.to_bytes() == before);
    let message = Curve::new([[0.0, 0.0], [2.0, 1.0], [1.0, 1.0]]).unwrap_err().to_string();
    assert!(message.starts_with("x of point 2 of a curve is 1"), "{message}");
    assert!(Curve::new([]).is_err() && Curve::new([[0.0, 1.0]; 17]).is_err());
}

/// A vehicle that uses every part, with cargo.
fn elaborate() -> Trial {
    let curve = Curve::new([[0.0, 0.0], [0.05, 0.8], [0.1, 1.0], [0.5, 0.8]]).unwrap();
    let tyre = Tyre::new(curve, curve).with_rolling_resistance(0.01);
    let def = each_wheel(CAR.powered(), |wheel| wheel.tyre(tyre).width(0.3).sprung_mass(330.0).handbrake(900.0))
        .differential(DifferentialDef::new([0, 1]).share(0.4).ratio(1.01).locking(Locking::limited_slip(2.0, 20.0)))
        .center_locking(Locking::limited_slip(1.5, 10.0))
        .anti_roll_bar([0, 1], 9000.0)
        .drag_area(0.7)
        .downforce_area(0.3);
    let mut trial = Trial::new(CAR, def, 0.0, 60.0);
    let cargo = add(&mut trial.world, BodyDef::dynamic().at([0.0, 0.0, 1.0]), ColliderDef::sphere(0.2).mass(120.0));
    trial.world.add_joint(JointDef::weld(trial.car.chassis(), cargo)).unwrap();
    trial.car.set_wheel_torque(1, 20.0).unwrap();
    trial.car.set_wheel_brake(2, 10.0).unwrap();
    trial
}

#[test]
fn saved_at_any_moment_it_goes_on_to_the_bit() {
    let mut trial = elaborate();
    let mut random = Random(9);
    for _ in 0..60 {
        trial.car.controls.throttle = random.between(-0.3, 1.5) as Real;
        trial.car.controls.steering = random.between(-0.3, 0.3) as Real;
        trial.car.controls.brake = random.between(-4.0, 1.0) as Real;
        trial.car.controls.handbrake = random.between(-9.0, 1.0) as Real;
        trial.car.controls.clutch = random.between(-9.0, 1.0) as Real;
        let mut loaded = Trial { car: Vehicle::from_bytes(&trial.car.to_bytes()).unwrap(), ..trial.clone() };
        assert_eq!((loaded.car.def(), loaded.car.wheels()), (trial.car.def(), trial.car.wheels()));
        trial.run(0.2);
        loaded.run(0.2);
        assert!(loaded.car.to_bytes() == trial.car.to_bytes() && loaded.world.state_hash() == trial.world.state_hash());
    }
}

#[test]
fn altered_bytes_are_refused_or_drive_without_a_panic() {
    let mut trial = elaborate();
    trial.car.controls.throttle = 1.0;
    trial.run(1.0);
    let bytes = trial.car.to_bytes();
    let mut refused = 0;
    for place in 24..bytes.len() - 8 {
        let mut altered = bytes.clone();
        altered[place] = [altered[place] ^ 1, 0xff, 0x7f, 0x0b][place % 4];
        taut_snapshot::renew_checksum(&mut altered);
        match Vehicle::from_bytes(&altered) {
            Ok(mut car) => _ = car.update(&mut trial.world.clone(), DT),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn a_chassis_that_diverged_drives_again_when_it_is_brought_back() {
    let mut trial = Trial::new(CAR, CAR.powered(), 0.0, 60.0);
    trial.car.controls.throttle = 1.0;
    trial.world.apply_force(trial.car.chassis(), [1e37, 0.0, -1e37]).unwrap();
    trial.run(0.5);
    assert!(trial.body().has_diverged() && Vehicle::from_bytes(&trial.car.to_bytes()).is_ok());
    trial.world.set_pose(trial.car.chassis(), [0.0, 0.0, 0.5], Quat::IDENTITY).unwrap();
    assert!(trial.acceleration(2.0) > 3.0);
}
