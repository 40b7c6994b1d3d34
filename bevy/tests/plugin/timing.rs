//! The timestep, pausing, and drawing between steps.

use std::time::Duration;

use bevy::time::TimeUpdateStrategy;

use crate::support::*;

/// Steps of 0.1 s, with four frames in each.
fn with_fast_frames() -> Game {
    let mut game = Game::weightless();
    game.insert_resource(Time::<Fixed>::from_hz(10.0));
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(25)));
    game
}

#[test]
fn an_interpolated_body_moves_evenly_a_step_behind_and_is_simulated_alike() {
    let mut game = with_fast_frames();
    let motion = (LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y));
    let smooth = game.cube([0.0; 3], (motion, TransformInterpolation));
    let plain = game.cube([0.0, 5.0, 0.0], motion);
    game.run(3);
    for frame in 4..40_u8 {
        game.run(1);
        let shown = 0.025 * f32::from(frame - 4);
        assert_close(game.position(smooth).x, shown, 1e-5);
        assert!(game.read::<Transform>(smooth).rotation.abs_diff_eq(Quat::from_rotation_y(shown), 1e-4));
        assert_close(game.position(plain).x, 0.1 * f32::from(frame / 4), 1e-5);
        assert_eq!(game.body(smooth).position().x, game.body(plain).position().x);
    }
}

#[test]
fn turning_an_interpolated_body_in_each_frame_does_not_hold_it_back() {
    let mut game = with_fast_frames();
    let body = game.cube([0.0; 3], (LinearVelocity(Vec3::X), TransformInterpolation));
    for _ in 0..40 {
        game.edit::<Transform>(body).rotate_y(0.01);
        game.run(1);
    }
    assert_near(game.body(body).position(), Vec3::X, 1e-5);
    assert!(Quat::from(game.body(body).rotation()).abs_diff_eq(Quat::from_rotation_y(0.4), 1e-4));
}

#[test]
fn a_teleport_between_steps_is_not_smoothed_or_lost() {
    let mut game = with_fast_frames();
    let body = game.cube([0.0; 3], (LinearVelocity(Vec3::X), TransformInterpolation));
    game.run(9);
    game.edit::<Transform>(body).translation.y = 100.0;
    for _ in 0..9 {
        game.run(1);
        assert_eq!(game.position(body).y, 100.0);
    }
    assert_eq!(game.body(body).position().y, 100.0);
}

#[test]
fn a_removal_is_seen_however_many_frames_pass_before_a_step() {
    let mut game = with_fast_frames();
    let body = game.cube([0.0; 3], ());
    game.run(4);
    assert_eq!(game.physics().body_count(), 1);
    game.despawn(body);
    game.run(4);
    assert_eq!(game.physics().body_count(), 0);
}

#[test]
fn a_pause_takes_edits_and_stores_up_no_force() {
    let mut game = Game::weightless();
    game.insert_resource(PhysicsPaused(true));
    let body = game.cube([0.0; 3], (LinearVelocity(Vec3::X), ConstantForce(Vec3::Z * 60_000.0)));
    for _ in 0..10 {
        game.edit::<Forces>(body).apply_force(Vec3::Y * 1e6);
        game.run(1);
    }
    assert_near(game.body(body).position(), Vec3::ZERO, 0.0);
    game.insert_resource(PhysicsPaused(false));
    game.run(1);
    assert_near(game.velocity(body), [1.0, 0.0, 1.0], 1e-5);
}
