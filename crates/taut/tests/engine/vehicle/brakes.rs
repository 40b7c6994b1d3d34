//! Stopping.

use taut::*;

use super::garage::*;
use crate::support::*;

const FAST: f64 = 200.0 / 3.6;

#[test]
fn braking_from_200_km_h_stays_straight_and_takes_the_distance_of_its_deceleration() {
    for (model, rate) in MODELS.into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        let mut trial = Trial::new(model, model.rolling(), FAST, rate);
        trial.car.controls.brake = 1.0;
        trial.run(8.0);
        assert_within(trial.position().x, FAST * FAST * INERTIA / (2.0 * 9.0), 0.01);
        assert_near(trial.position().y, 0.0, 1e-3);
        assert_near(trial.speed(), 0.0, 0.01);
    }
}

#[test]
fn a_nudge_under_full_braking_dies_away_however_strong_the_brakes() {
    for (model, rate) in MODELS.into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        for strong in [false, true] {
            let torque = 10.0 * model.mass * model.radius;
            let def = each_wheel(model.powered(), |wheel| if strong { wheel.brake(torque) } else { wheel });
            let mut trial = Trial::new(model, def, FAST, rate);
            trial.car.controls.brake = 1.0;
            trial.run(0.5);
            trial.world.set_angular_velocity(trial.car.chassis(), [0.0, 0.0, 0.02]).unwrap();
            trial.watch(4.0, |trial| assert_near(trial.drift_angle(), 0.0, 0.02));
            assert_near(trial.yaw_rate(), 0.0, 0.004);
        }
    }
}

#[test]
fn anti_lock_stops_at_the_peak_of_the_curve_and_locked_wheels_at_its_tail() {
    let curve = Curve::new([[0.0, 0.0], [0.04, 0.7], [0.1, 1.0], [0.4, 0.7]]).unwrap();
    for rate in RATES {
        for (anti_lock, friction, slip) in [(true, 1.0, -0.1), (false, 0.7, -1.0)] {
            let def = each_wheel(CAR.rolling(), |wheel| wheel.tyre(Tyre::new(curve, curve)).grip(0.5).brake(5000.0));
            let mut trial = Trial::new(CAR, def.anti_lock(anti_lock), 30.0, rate);
            trial.car.controls.brake = 1.0;
            trial.run(1.0);
            assert_within(trial.acceleration(3.0), -0.3 * friction * G, 0.01);
            assert_within(trial.car.wheels()[0].slip_ratio, slip, 0.15);
        }
    }
}

#[test]
fn braking_moves_load_forwards_by_the_height_over_the_wheelbase() {
    let mut trial = Trial::new(CAR, each_wheel(CAR.rolling(), |w| w.suspension(Softness::new(3.0, 0.7))), 40.0, 60.0);
    trial.car.controls.brake = 0.6;
    trial.run(2.0);
    let slowing = -trial.acceleration(1.0);
    let front = 2.0 * trial.car.wheels()[0].load as f64;
    assert_within(front - 1200.0 * G * 1.4 / 2.6, 1200.0 * slowing * 0.5 / 2.6, 0.03);
}

#[test]
fn the_handbrake_locks_its_wheels_and_swings_the_tail_out() {
    let def = each_wheel(CAR.rolling(), |wheel| wheel.handbrake(if wheel.position.x < 0.0 { 3000.0 } else { 0.0 }));
    let mut trial = Trial::new(CAR, def, 15.0, 60.0);
    trial.car.controls.steering = 0.1;
    trial.run(1.0);
    assert!(trial.drift_angle().abs() < 0.05);
    trial.car.controls.handbrake = 1.0;
    trial.run(1.0);
    assert!(trial.drift_angle() < -0.5 && trial.car.wheels()[2].spin.abs() < 1e-3, "{}", trial.drift_angle());
}

#[test]
fn one_wheel_can_be_driven_or_braked_by_itself() {
    let mut trial = Trial::new(CAR, CAR.rolling(), 0.0, 60.0);
    trial.run(2.0);
    trial.car.set_wheel_torque(2, 300.0).unwrap();
    assert_within(trial.acceleration(4.0), 300.0 / 0.35 / (1200.0 * INERTIA), 0.01);
    assert!(trial.yaw_rate() < 0.0);
    trial.car.set_wheel_torque(2, 0.0).unwrap();
    trial.car.set_wheel_brake(2, 150.0).unwrap();
    assert_within(trial.acceleration(4.0), -150.0 / 0.35 / (1200.0 * INERTIA), 0.01);
    assert!(trial.yaw_rate() > 0.0);
}
