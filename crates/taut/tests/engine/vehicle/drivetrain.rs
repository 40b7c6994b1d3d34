//! The engine, the gearbox and the differentials.

use taut::*;

use super::garage::*;
use crate::support::*;

/// A car with a flat torque of 150 N·m and a manual gearbox.
fn manual(speed: f64, gear: i32, rate: f64) -> Trial {
    let engine = EngineDef::from_curve(Curve::new([[0.0, 150.0], [680.0, 150.0]]).unwrap()).inertia(0.2).braking(50.0);
    let mut trial =
        Trial::new(CAR, CAR.powered().engine(engine).gearbox(GearboxDef::new(CAR.gears, 1.0).manual()), speed, rate);
    trial.car.controls.gear = gear;
    trial
}

/// a = (T n / r) / (m + I n² / r²).
#[test]
fn it_accelerates_by_its_torque_times_its_gear_against_the_engine_s_inertia() {
    for (gear, rate) in [(2, 30.0), (3, 60.0), (4, 240.0)] {
        let mut trial = manual(14.0, gear, rate);
        trial.car.controls.throttle = 1.0;
        trial.run(1.5);
        let lever = CAR.gears[gear as usize - 1] as f64 / 0.35;
        assert_within(trial.acceleration(2.0), 150.0 * lever / (1200.0 * INERTIA + 0.2 * lever * lever), 0.01);
        assert_within(trial.car.engine_speed(), 0.35 * lever * trial.car.wheels()[2].spin as f64, 1e-4);
    }
}

#[test]
fn a_low_gear_ends_at_the_limiter_and_the_engine_brakes_unless_the_clutch_is_down() {
    let mut trial = manual(0.0, 1, 60.0);
    trial.car.controls.throttle = 1.0;
    trial.run(10.0);
    assert_within(trial.speed(), 680.0 * 0.35 / 12.0, 1e-3);
    trial.car.controls.throttle = 0.0;
    let lever: f64 = 12.0 / 0.35;
    let rate = 50.0 / 680.0 * lever * lever / (1200.0 * INERTIA + 0.2 * lever * lever);
    let start = trial.speed();
    trial.run(5.0);
    assert_within(trial.speed(), start * (-5.0 * rate).exp(), 0.01);
    trial.car.controls.clutch = 1.0;
    trial.run(0.5);
    assert_near(trial.acceleration(6.0), 0.0, 1e-3);
    assert_within(trial.car.engine_speed(), 680.0 / 7.0, 1e-3);
}

#[test]
fn it_revs_in_neutral_without_moving_and_backs_in_reverse() {
    let mut trial = manual(0.0, 0, 60.0);
    trial.car.controls.throttle = 1.0;
    trial.run(0.5);
    assert_within(trial.car.engine_speed(), 680.0 / 7.0 + 0.5 * 150.0 / 0.2, 1e-3);
    assert_near(trial.speed(), 0.0, 1e-4);
    trial.car.controls.gear = -7;
    trial.run(2.0);
    assert!(trial.car.gear() == -1 && trial.speed() < -5.0);
}

/// The engine's power, less what the tyres' slip takes, is the drag's: T ω (1 − κ) = ½ ρ C A v³.
#[test]
fn an_automatic_shifts_up_once_through_each_gear_to_the_speed_where_drag_takes_its_power() {
    for (model, area, rate) in [(KART, 1.8, 30.0), (CAR, 1.2, 60.0), (TRUCK, 45.0, 30.0)] {
        let mut trial = Trial::new(model, model.powered().drag_area(area), 0.0, rate);
        trial.car.controls.throttle = 1.0;
        let mut gears = Vec::new();
        trial.watch(150.0, |trial| gears.push(trial.car.gear()));
        gears.dedup();
        assert_eq!(gears, Vec::from_iter(1..=trial.car.gear()));
        let torque = trial.car.def().engine.unwrap().torque.at(trial.car.engine_speed());
        let thrust = (torque * model.gears[gears.len() - 1] / model.radius) as f64;
        assert_within(trial.speed(), (thrust / (0.5 * 1.225 * area as f64)).sqrt(), 0.005);
        assert_near(trial.position().y, 0.0, 0.05);

        trial.car.controls.throttle = 0.0;
        trial.car.controls.brake = 0.5;
        trial.run(20.0);
        assert!(trial.car.gear() == 1 && trial.body().is_asleep());
        trial.car.controls = Controls::default();
        trial.car.controls.throttle = -0.5;
        trial.run(3.0);
        assert!(trial.car.gear() == -1 && trial.speed() < -1.0, "{}", trial.speed());
    }
}

#[test]
fn each_size_pulls_away_up_a_hill_and_keeps_to_its_top_speed() {
    for (model, rate) in MODELS.into_iter().flat_map(|model| RATES.map(|rate| (model, rate))) {
        let mut trial = Trial::on_slope(model, model.powered().top_speed(3.0), 0.0, rate, tilt(7.0));
        trial.car.controls.throttle = 1.0;
        let start = trial.position().x;
        trial.watch(12.0, |trial| assert!(trial.position().x > start - 0.03));
        assert_within(trial.speed(), 3.0, 0.04);
    }
}

/// The pull of a standing car whose left rear wheel has next to no grip, over that wheel's own.
fn pull_on_split_ice(def: VehicleDef, slippery: &[usize]) -> f64 {
    let mut trial = Trial::new(CAR, def, 0.0, 60.0);
    trial.tune(|def| slippery.iter().for_each(|&wheel| def.wheels[wheel].grip = 0.05));
    trial.world.add_joint(JointDef::slider(BodyId::WORLD, trial.car.chassis()).at(trial.position())).unwrap();
    trial.car.controls.throttle = 1.0;
    trial.run(4.0);
    let pull = |wheel: &Wheel| wheel.force.x as f64;
    trial.car.wheels().iter().map(pull).sum::<f64>()
        / slippery.iter().map(|&w| pull(&trial.car.wheels()[w])).sum::<f64>()
}

#[test]
fn an_open_differential_pulls_with_twice_the_weaker_wheel_and_a_limited_slip_with_its_bias() {
    let with = |locking| {
        let mut def = CAR.powered();
        def.differentials[0].locking = locking;
        pull_on_split_ice(def, &[2])
    };
    assert_within(with(Locking::OPEN), 2.0, 0.01);
    assert_within(with(Locking::limited_slip(3.0, 0.0)), 4.0, 0.01);
    let weak = 0.03 * 1200.0 * G * 1.2 / 5.2;
    assert_within(with(Locking::limited_slip(1.0, 50.0)), 2.0 + 2.0 * 50.0 / 0.35 / weak, 0.01);
    assert!(with(Locking::LOCKED) > 25.0);
}

#[test]
fn two_driven_axles_share_the_torque_as_given_until_the_centre_locks() {
    let def = CAR.powered().differential(DifferentialDef::new([0, 1]).share(0.5));
    assert_within(pull_on_split_ice(def.clone(), &[2, 3]), 1.5, 0.01);
    assert!(pull_on_split_ice(def.center_locking(Locking::LOCKED), &[2, 3]) > 20.0);
}
