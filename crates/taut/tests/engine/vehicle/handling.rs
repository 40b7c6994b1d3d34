//! Tyres, cornering, roll and tracks.

use taut::*;

use super::garage::*;
use crate::support::*;

/// Drives round at a steady speed with this steering.
fn corner(model: Model, def: VehicleDef, speed: f64, steering: Real, rate: f64) -> Trial {
    let mut trial = Trial::new(model, def, speed, rate);
    trial.car.controls.steering = steering;
    trial.watch(8.0, |trial| {
        let torque = (speed - trial.speed()) as Real * model.mass * model.radius;
        (0..4).for_each(|wheel| trial.car.set_wheel_torque(wheel, torque).unwrap());
    });
    trial
}

fn linear(peak: Real) -> Tyre {
    let curve = Curve::new([[0.0, 0.0], [peak, 1.0]]).unwrap();
    Tyre::new(curve, curve)
}

#[test]
fn a_slow_turn_has_the_radius_that_ackermann_gives() {
    for (model, rate) in [KART, CAR].into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        let trial = corner(model, model.rolling(), 1.0, 1.0, rate);
        assert_within(trial.speed() / trial.yaw_rate(), model.wheelbase() / 0.5_f64.tan(), 0.01);
    }
}

/// δ = L / R + K a / g, where K is the front's slip angle for each g less the rear's.
#[test]
fn softer_front_tyres_understeer_by_the_difference_of_their_slip_angles() {
    for rate in RATES {
        let def =
            each_wheel(CAR.rolling(), |wheel| wheel.tyre(linear(if wheel.position.x > 0.0 { 0.12 } else { 0.06 })));
        let trial = corner(CAR, def, 20.0, 0.08, rate);
        let speed = trial.speed();
        assert_within(trial.yaw_rate(), 0.04 * speed / (2.6 + 0.06 / FRICTION * speed * speed / G), 0.02);
    }
}

#[test]
fn a_tyre_pulls_with_the_force_that_its_curve_gives_for_its_slip() {
    let curve = Curve::new([[0.0, 0.0], [0.03, 0.2], [0.08, 0.4], [0.3, 0.5]]).unwrap();
    for (torque, rate) in [(60.0, 30.0), (200.0, 60.0), (330.0, 240.0)] {
        let def = each_wheel(CAR.rolling(), |wheel| wheel.tyre(Tyre::new(curve, curve)).drive(torque));
        // Drag at the centre of mass and a stiff ride keep the wheels near their standing loads.
        let mut trial = Trial::new(Model { height: 0.36, ..CAR }, def, 10.0, rate);
        trial.tune(|def| def.wheels.iter_mut().for_each(|wheel| wheel.position.z = -0.01));
        trial.car.controls.throttle = 1.0;
        trial.run(3.0);
        for (wheel, share) in trial.car.wheels().iter().step_by(2).zip([1.4 / 5.2, 1.2 / 5.2]) {
            let loading = wheel.load / (1200.0 * 9.81 * share);
            assert_within(wheel.force.x, FRICTION * (wheel.load * curve.at(wheel.slip_ratio / loading)) as f64, 0.01);
        }
    }
}

#[test]
fn too_much_lock_runs_wide_at_the_limit_of_friction() {
    for rate in RATES {
        let mut trial = Trial::new(CAR, each_wheel(CAR.rolling(), |wheel| wheel.grip(1.0)), 30.0, rate);
        trial.car.controls.steering = 0.4;
        trial.run(2.0);
        let force = trial.car.wheels().iter().fold(Vec3::ZERO, |sum, wheel| sum + wheel.force);
        assert_within(force.x.hypot(force.y), 0.6 * 1200.0 * G, 0.04);
        assert!(trial.car.wheels()[0].slip > 1.0);
    }
}

/// φ = m a h / (K − m g h), with K = Σ k t² / 4 for the springs and k t² for each bar.
#[test]
fn it_rolls_by_the_stiffness_of_its_springs_and_bars() {
    for (bar, rate) in [(0.0, 60.0), (2e4, 30.0), (2e4, 240.0), (1e6, 30.0)] {
        let def = CAR.rolling().anti_roll_bar([0, 1], bar).anti_roll_bar([2, 3], bar);
        let trial = corner(CAR, def, 15.0, 0.1, rate);
        let lateral = trial.speed() * trial.yaw_rate();
        let springs = 1200.0 * (3.0 * std::f64::consts::PI).powi(2) / 4.0;
        let stiffness = (springs + 2.0 * bar as f64) * 1.6 * 1.6;
        // The wheels are discs with a round tread, whose centre the body rolls about.
        let expected = 1200.0 * lateral * 0.5 / (stiffness - 1200.0 * G * (0.5 - 0.105));
        assert_within(trial.body().rotation().rotate(Vec3::Y).z, expected, 0.02);
        let [left, right] =
            [0, 1].map(|side| (trial.car.wheels()[side].load + trial.car.wheels()[side + 2].load) as f64);
        assert_within((right - left) * 0.8, stiffness * expected, 0.02);
    }
}

#[test]
fn a_bar_on_one_axle_moves_the_load_transfer_to_it() {
    let trial = corner(CAR, CAR.rolling().anti_roll_bar([0, 1], 2e4), 15.0, 0.1, 60.0);
    let [front, rear] = [0, 2].map(|left| (trial.car.wheels()[left + 1].load - trial.car.wheels()[left].load) as f64);
    let spring = |share: f64| 1200.0 * share * (3.0 * std::f64::consts::PI).powi(2);
    assert_within(front / rear, (spring(1.4 / 5.2) + 4e4) / spring(1.2 / 5.2), 0.02);
}

#[test]
fn downforce_loads_the_tyres_and_rolling_resistance_slows_them() {
    let tyre = Tyre::default().with_rolling_resistance(0.02);
    // Stiff springs keep the downforce upright.
    let def = each_wheel(CAR.rolling(), |wheel| wheel.tyre(tyre).suspension(Softness::new(5.0, 0.7)));
    let mut trial = Trial::new(CAR, def.downforce_area(3.0), 50.0, 60.0);
    trial.run(2.0);
    let load = 1200.0 * G + 0.5 * 1.225 * 3.0 * trial.speed().powi(2);
    assert_within(trial.car.wheels().iter().map(|wheel| wheel.load).sum::<Real>(), load, 0.005);
    assert_within(trial.acceleration(0.5), -0.02 * load / (1200.0 * INERTIA), 0.01);
}

fn tank(rate: f64) -> Trial {
    let model = Model { axles: &[2.0, 1.0, 0.0, -1.0, -2.0], track: 2.8, radius: 0.4, height: 1.0, ..TRUCK };
    let def = each_wheel(model.powered(), |wheel| wheel.steering(0.0).tracked());
    Trial::new(model, def.track_steering(0.8), 0.0, rate)
}

#[test]
fn tracks_drive_all_their_wheels_at_one_speed_and_turn_on_the_spot() {
    for rate in RATES {
        let mut trial = tank(rate);
        trial.run(2.0);
        trial.car.controls.steering = 1.0;
        trial.run(3.0);
        let spins: Vec<_> = trial.car.wheels().iter().map(|wheel| wheel.spin).collect();
        spins.chunks(2).for_each(|pair| assert_near(pair[0], -0.8 * 1.4 / 0.4, 0.01));
        spins.chunks(2).for_each(|pair| assert_near(pair[1], 0.8 * 1.4 / 0.4, 0.01));
        // The turn is steady when the skids' torques cancel: Σ (b (w − r) b − r x²) / |slip| = 0.
        let torque =
            |r: f64| [2.0, 2.0, 1.0, 1.0, 0.0].map(|x| (1.96 * (0.8 - r) - r * x * x) / (1.4 * (0.8 - r)).hypot(r * x));
        let steady = (1..800).map(|r| f64::from(r) / 1000.0).find(|&r| torque(r).iter().sum::<f64>() < 0.0).unwrap();
        assert_within(trial.yaw_rate(), steady, 0.03);
        assert_near(trial.position().x.hypot(trial.position().y), 0.0, 0.02);

        trial.car.controls.steering = 0.0;
        trial.car.controls.throttle = 1.0;
        trial.run(8.0);
        assert!(trial.speed() > 4.0, "{}", trial.speed());
        assert_near(trial.yaw_rate(), 0.0, 1e-3);
    }
}

#[test]
fn with_more_grip_behind_it_runs_wide_and_does_not_spin() {
    for (model, rate) in [KART, CAR].into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        let def = each_wheel(model.rolling(), |wheel| wheel.grip(if wheel.position.x < 0.0 { 2.0 } else { 1.6 }));
        let mut trial = Trial::new(model, def, 30.0, rate);
        for (steering, brake) in [(0.3, 0.0), (-0.3, 0.0), (0.3, 0.0), (0.3, 0.5), (0.0, 0.5)] {
            trial.car.controls.steering = steering;
            trial.car.controls.brake = brake;
            trial.watch(1.0, |trial| assert_near(trial.drift_angle(), 0.0, 0.3));
        }
    }
}
