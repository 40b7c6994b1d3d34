//! Motions whose errors are known are given the right scores.

use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use taut_bench::{Row, SpinFrame, Started, World, score, serve};
use taut_scene::{BodyState, Pose, Quat, Scene, SimError, Simulator, Vec3};
use tempfile::{TempDir, tempdir};

use crate::sweep::{shell, sweep_of};
use crate::{assert_near, rows_of};

const G: f64 = 9.8;

/// Plays a motion that is given outright: a body's state from its first state and the time.
struct Player {
    starts: Vec<BodyState>,
    time: f64,
    motion: fn(BodyState, f64) -> BodyState,
}

impl Simulator for Player {
    fn step(&mut self, dt: f64) -> Result<(), SimError> {
        self.time += dt;
        Ok(())
    }

    fn body_count(&self) -> usize {
        self.starts.len()
    }

    fn body_state(&self, body: usize) -> BodyState {
        (self.motion)(self.starts[body], self.time)
    }
}

/// The folder of a world's last run, after `motion` has been played in it.
fn play(world: &str, motion: fn(BodyState, f64) -> BodyState) -> (TempDir, PathBuf) {
    let out = tempdir().unwrap();
    let mut folder = PathBuf::new();
    sweep_of(vec![shell("idle", "true")], world).run(out.path(), |run| folder = run.folder.into()).unwrap();
    let start = |scene: &Scene, _| {
        let state = |body: &taut_scene::Body| BodyState {
            pose: body.pose,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
        };
        Ok(Started::new(
            Box::new(Player { starts: scene.bodies.iter().map(state).collect(), time: 0.0, motion }),
            "1",
            "",
            "cone",
        ))
    };
    serve(&folder, start).unwrap();
    (out, folder)
}

fn scored(world: &str, motion: fn(BodyState, f64) -> BodyState) -> Row {
    rows_of(&play(world, motion).1).remove(0)
}

fn coast(start: BodyState, t: f64) -> BodyState {
    let spin = start.angular_velocity;
    let rotation = spin.normalized().map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, spin.length() * t));
    BodyState { pose: Pose::new(start.pose.position + start.linear_velocity * t, rotation), ..start }
}

fn fall(start: BodyState, t: f64) -> BodyState {
    let mut state = coast(start, t);
    state.pose.position.z -= G * t * t / 2.0;
    state.linear_velocity.z -= G * t;
    state
}

/// Slows evenly to rest at `stop`.
fn brake(start: BodyState, t: f64, stop: f64) -> BodyState {
    let left = 1.0 - t.min(stop) / stop;
    let t = t.min(stop);
    let pose = coast(start, t * (1.0 + left) / 2.0).pose;
    BodyState { pose, linear_velocity: start.linear_velocity * left, angular_velocity: start.angular_velocity * left }
}

#[test]
fn steady_spin_scores_zero_though_its_roll_passes_pi() {
    let row = scored("boxes-simple", coast);
    assert_near(&row, "angMomentum0", 0.4041666667, 1e-10);
    for column in ["angPositionErr_x_maxAbs", "attitudeErr_maxAbs", "linPositionErr_maxAbs", "energyError_maxAbs"] {
        assert_near(&row, column, 0.0, 1e-11);
    }
}

#[test]
fn only_the_legacy_frame_forgives_a_box_without_gyroscopic_torque() {
    let (_out, folder) = play("boxes-complex", fall);
    let right = &rows_of(&folder)[0];
    let legacy = &score(&folder, SpinFrame::LegacyWorld).unwrap()[0];
    assert_near(right, "angMomentum0", 3.4176520937, 1e-10);
    assert_near(right, "linPositionErr_maxAbs", 0.0, 1e-9);
    assert_near(right, "attitudeErr_maxAbs", std::f64::consts::PI, 0.05);
    assert!(right.number("angMomentumErr_maxAbs").unwrap() > 0.03);
    assert_near(legacy, "angMomentumErr_maxAbs", 0.0, 1e-15);
    assert!(legacy.text("spinFrame").contains("legacy"));
}

#[test]
fn triball_that_brakes_a_hundredth_too_long_is_told_so() {
    let slide = scored("triball-slide", |start, t| brake(start, t, 1.01 * 2.0 / (0.9 * G)));
    assert_near(&slide, "stopDistanceErr_rel", 0.01, 1e-9);
    assert_near(&slide, "stopTimeErr_rel", 0.01, 1e-9);
    assert_near(&slide, "sideDrift_maxAbs", 0.0, 1e-12);
    assert_eq!(slide.number("normalForceErr_rel"), None, "no forces were logged");
    assert_near(&scored("triball-spin", |start, t| brake(start, t, 1.01 * 0.575964)), "angleTurnedErr_rel", 0.01, 1e-5);
}

#[test]
fn block_that_sticks_is_right_on_one_slope_and_wholly_wrong_on_the_other() {
    assert_near(&scored("incline-stick", coast), "drift_maxAbs", 0.0, 0.0);
    let slip = scored("incline-slip", coast);
    let slope = 35_f64.to_radians();
    assert_near(&slip, "linPositionErr_maxAbs", 2.0 * G * (slope.sin() - 0.5 * slope.cos()), 1e-12);
    assert_near(&slip, "distanceErr_rel", 1.0, 1e-12);
}

#[test]
fn ball_without_friction_overshoots_the_rolling_one() {
    let row = scored("slide-to-roll", coast);
    let rolls_at = 2.0 * 3.5 / (7.0 * 0.6 * G);
    assert_near(&row, "rollingSpeedErr_rel", 0.4, 1e-12);
    assert_near(&row, "linPositionErr_maxAbs", 1.0 - rolls_at / 2.0, 1e-12);
}

#[test]
fn bounce_peak_is_found_between_samples() {
    let elastic = |start, t: f64| {
        let fall_time = (2.0 / G).sqrt();
        fall(start, (t + fall_time).rem_euclid(2.0 * fall_time) - fall_time)
    };
    assert_near(&scored("bounce", elastic), "peakErr_rel", 1.0 / 0.64 - 1.0, 1e-9);
    assert_near(&scored("bounce", fall), "peakErr_rel", 1.0, 0.0);
}

#[test]
fn pendulum_that_never_swings_is_wrong_by_the_whole_arc() {
    let row = scored("pendulum", coast);
    assert_near(&row, "angleErr_maxAbs", 2.0 * FRAC_PI_2, 1e-3);
    assert_near(&row, "energyErr_rel", 0.0, 0.0);
}

#[test]
fn loose_links_keep_their_momentum_but_not_their_joints() {
    let chain = scored("chain", coast);
    assert_near(&chain, "linMomentumErr_rel", 0.0, 1e-14);
    assert!(chain.number("jointGap_maxAbs").unwrap() > 5.0);
    let rope = scored("wrecking-ball", fall);
    assert_near(&rope, "stretch_rel", G * 16.0 / 2.0 / 10.0, 1e-9);
    assert_near(&rope, "energyErr_rel", 0.0, 1e-12);
    assert_near(&scored("heavy-on-light", fall), "sag_maxAbs", G * 9.0 / 2.0, 1e-9);
}

#[test]
fn every_world_is_saved_as_sdformat_that_reads_back() {
    let out = tempdir().unwrap();
    let mut sweep = sweep_of(vec![shell("idle", "true")], "bounce");
    sweep.worlds = World::ALL.to_vec();
    let check = |run: &taut_bench::Progress| {
        let scene = taut_formats::load(run.folder.join("world.sdf"), &Default::default()).unwrap().scene;
        let job: serde_json::Value =
            serde_json::from_slice(&std::fs::read(run.folder.join("job.json")).unwrap()).unwrap();
        assert_eq!(scene.joints.len(), job["joints"].as_array().unwrap().len());
        for body in job["bodies"].as_array().unwrap() {
            let read = scene.bodies.iter().find(|read| read.name.rsplit("::").next() == body["name"].as_str()).unwrap();
            let velocity: [f64; 3] = serde_json::from_value(body["linear_velocity"].clone()).unwrap();
            assert!((read.linear_velocity - Vec3::from(velocity)).length() < 1e-12, "{}", run.folder.display());
        }
    };
    assert!(sweep.run(out.path(), check).unwrap().len() >= World::ALL.len());
}

#[test]
fn edited_job_has_no_exact_answer() {
    let (_out, folder) = play("pendulum", coast);
    let job = std::fs::read_to_string(folder.join("job.json")).unwrap();
    std::fs::write(folder.join("job.json"), job.replace("-9.8", "-1.6")).unwrap();
    assert!(score(&folder, SpinFrame::Body).unwrap_err().to_string().contains("no exact answer"));
}

#[test]
fn spring_that_rings_true_scores_zero_and_one_that_is_stuck_does_not() {
    let ring = |start: BodyState, t: f64| {
        let rate = 3.0 * std::f64::consts::TAU;
        let rotation = Quat::from_axis_angle(Vec3::Z, 0.5 * (1.0 - (rate * t).cos()));
        let angular_velocity = Vec3::Z * (0.5 * rate * (rate * t).sin());
        BodyState { pose: Pose::new(start.pose.position, rotation), angular_velocity, ..start }
    };
    let row = scored("spring", ring);
    assert_near(&row, "angleErr_maxAbs", 0.0, 1e-9);
    assert_near(&row, "energyErr_rel", 0.0, 1e-9);
    assert_near(&scored("spring", coast), "angleErr_maxAbs", 1.0, 1e-3);
}

#[test]
fn block_that_rides_the_turntable_scores_zero_and_one_that_flies_off_does_not() {
    let ride = |start: BodyState, t: f64| {
        let turn = Quat::from_axis_angle(Vec3::Z, 2.0 * t);
        BodyState { pose: Pose::new(turn.rotate(start.pose.position), turn), ..start }
    };
    assert_near(&scored("turntable", ride), "drift_maxAbs", 0.0, 1e-9);
    assert!(scored("turntable", coast).number("drift_maxAbs").unwrap() > 4.0);
}

#[test]
fn rope_that_sticks_is_right_on_one_capstan_and_wholly_wrong_on_the_other() {
    assert_near(&scored("capstan-hold", coast), "sag_maxAbs", 0.0, 1e-12);
    assert_near(&scored("capstan-slip", coast), "distanceErr_rel", 1.0, 1e-9);
}

#[test]
fn cradle_that_never_swings_keeps_its_energy_and_passes_none_on() {
    let row = scored("cradle", coast);
    assert_near(&row, "energyErr_rel", 0.0, 1e-9);
    assert_near(&row, "peakErr_rel", 1.0, 1e-9);
}
