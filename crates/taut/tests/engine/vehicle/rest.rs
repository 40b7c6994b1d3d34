//! Standing still, with and without a load.

use taut::*;

use super::garage::*;
use crate::support::*;

#[test]
fn each_size_stands_on_a_slope_without_creep_whichever_way_it_faces() {
    for (model, rate) in MODELS.into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        for axis in [Vec3::Y, Vec3::X, Vec3::new(1.0, -1.0, 0.0)] {
            let mut trial = Trial::on_slope(model, model.powered(), 0.0, rate, Quat::from_axis_angle(axis, 0.3));
            trial.world.set_settings(awake()).unwrap();
            trial.car.controls.brake = 1.0;
            trial.run(6.0);
            let parked = trial.position();
            trial.run(10.0);
            assert_near((trial.position() - parked).length(), 0.0, 1e-4);
            trial.world.set_settings(awake().with_sleep(true)).unwrap();
            trial.run(1.5);
            assert!(trial.body().is_asleep());
        }
    }
}

/// Hitches a trailer on one axle behind a car. A tenth of its weight is on the hitch.
fn hitch(trial: &mut Trial, mass: Real, tilt: Quat) -> Vehicle {
    let model = Model { mass, ..CAR };
    let body = model.chassis(&mut trial.world, tilt, -4.5, 0.0);
    let ball = JointDef::ball(trial.car.chassis(), body).at(tilt.rotate(Vec3::new(-2.0, 0.0, 0.5)).to_f64());
    trial.world.add_joint(ball).unwrap();
    let wheel = WheelDef::new([-0.28, 0.8, -0.15], 0.35).sprung_mass(0.45 * mass);
    Vehicle::new(&trial.world, body, VehicleDef::new(Vec3::X, Vec3::Z).axle(wheel)).unwrap()
}

fn tow(trial: &mut Trial, trailer: &mut Vehicle, seconds: f64) {
    for _ in 0..(seconds / trial.dt as f64).round() as usize {
        trailer.update(&mut trial.world, trial.dt).unwrap();
        trial.step();
    }
}

#[test]
fn parked_with_a_trailer_it_sleeps_and_then_tows_it_away() {
    for (mass, degrees, rate) in [(600.0, 0.0, 60.0), (600.0, 12.0, 30.0), (2500.0, 8.0, 60.0), (2500.0, -8.0, 240.0)] {
        for trailer_brake in [0.0, 1.0] {
            let mut trial = Trial::on_slope(CAR, CAR.powered(), 0.0, rate, tilt(degrees));
            let mut trailer = hitch(&mut trial, mass, tilt(degrees));
            trial.car.controls.brake = 1.0;
            trailer.controls.brake = trailer_brake;
            tow(&mut trial, &mut trailer, 8.0);
            assert!(trial.body().is_asleep(), "{mass} kg on {degrees}°: {}", trial.body().linear_velocity());
            assert_near(trial.position().x, -0.5 * degrees.to_radians().sin(), 0.08);

            trailer.controls.brake = 0.0;
            trial.car.controls.brake = 0.0;
            trial.car.controls.throttle = 1.0;
            tow(&mut trial, &mut trailer, 6.0);
            assert!(trailer.speed(&trial.world).unwrap() > 0.5);
        }
    }
}

#[test]
fn overloaded_onto_its_bump_stops_it_settles_and_sleeps() {
    for rate in RATES {
        let mut trial = Trial::on_slope(CAR, CAR.rolling(), 0.0, rate, tilt(5.0));
        let place = BodyDef::dynamic().at(tilt(5.0).rotate(Vec3::Z * 0.95).to_f64()).rotation(tilt(5.0));
        add(&mut trial.world, place, ColliderDef::cuboid([2.0, 1.4, 0.4]).mass(5000.0));
        trial.car.controls.brake = 1.0;
        trial.run(10.0);
        assert!(trial.body().is_asleep(), "{}", trial.body().linear_velocity());
        assert!(trial.car.wheels().iter().all(|wheel| wheel.rise > 0.17));
        assert_near(tilt(5.0).unrotate(trial.position().to_real()).z, 0.5 - 0.175, 0.012);
    }
}

#[test]
fn it_parks_on_a_loose_deck_of_any_mass_and_drives_off_it() {
    for mass in [5.0, 50.0, 20_000.0] {
        let mut trial = Trial::on_slope(CAR, CAR.powered(), 0.0, 60.0, tilt(8.0));
        trial.world.set_settings(awake()).unwrap();
        let place = BodyDef::dynamic().at(tilt(8.0).rotate(Vec3::Z * 0.025).to_f64()).rotation(tilt(8.0));
        add(&mut trial.world, place, ColliderDef::cuboid([12.0, 3.0, 0.05]).mass(mass));
        trial.car.controls.brake = 1.0;
        trial.run(5.0);
        let parked = trial.position();
        trial.run(5.0);
        assert_near((trial.position() - parked).length(), 0.0, 1e-3);
        trial.car.controls.brake = 0.0;
        trial.car.controls.throttle = 0.6;
        trial.run(2.0);
        assert!(trial.speed() > 2.0, "{mass} kg: {}", trial.speed());
    }
}
