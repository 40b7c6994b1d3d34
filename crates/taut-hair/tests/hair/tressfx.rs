//! The TressFX model against its published behaviour.

use taut::{Quat, Vec3};
use taut_hair::{Growth, HairModel, HairSettings, Scalp};

use crate::support::*;

fn tressfx(changes: &[(&str, f64)]) -> HairSettings {
    settings(HairModel::Tressfx, changes)
}

/// Passes 1, 2, 3 and 5, written plainly in the world's frame for a strand with two pinned points.
pub fn plain_step(x: &mut [Vec3], p: &mut [Vec3], skinned: &[Vec3], s: &HairSettings) {
    let n = x.len();
    let h = 1.0 / 60.0;
    let free = |i: usize| f32::from(i >= 2);
    for i in 0..n {
        let mut next = x[i] + (x[i] - p[i]) * (-s.damping as f32).exp() - Vec3::Y * (s.gravity as f32 * h * h);
        if (i as f64) < s.global_range * n as f64 {
            next += (skinned[i] - next) * s.global_stiffness as f32;
        }
        p[i] = x[i];
        x[i] = if i < 2 { skinned[i] } else { next };
    }
    let swing = Quat::from_arc(p[1] - p[0], x[1] - x[0]);
    let root = x[0];
    let old_root = p[0];
    for y in x[2..].iter_mut().chain(&mut p[2..]) {
        *y += (root + swing.rotate(*y - old_root) - *y) * s.vsp_coeff as f32;
    }
    for i in (0..s.local_iterations).flat_map(|_| 1..n - 1) {
        let bend = Quat::from_arc(skinned[i] - skinned[i - 1], x[i] - x[i - 1]);
        let d = (x[i] + bend.rotate(skinned[i + 1] - skinned[i]) - x[i + 1]) * (0.5 * s.local_stiffness as f32);
        (x[i], x[i + 1]) = (x[i] - d * free(i), x[i + 1] + d);
    }
    for i in (0..s.length_iterations).flat_map(|_| (2..n - 1).step_by(2).chain((1..n - 1).step_by(2))) {
        let along = x[i + 1] - x[i];
        let d = along * ((1.0 - (skinned[i + 1] - skinned[i]).length() / along.length()) / (1.0 + free(i)));
        (x[i], x[i + 1]) = (x[i] + d * free(i), x[i + 1] - d);
    }
}

#[test]
fn every_recipe_moves_as_the_plain_passes_do() {
    let mut groom = mane(1);
    groom.pin(0, 1);
    // The head waits for a moment, since hair takes on the velocity of the first step.
    let motion = |time: f64| shake((time - 0.1).max(0.0)) * nod((time - 0.1).max(0.0));
    for &recipe in HairSettings::RECIPES {
        let mut settings = HairSettings::recipe(HairModel::Tressfx, recipe).unwrap();
        settings.sleep = false;
        settings.preload = 0.0;
        let mut x = authored(&groom, still(0.0));
        let mut p = authored(&groom, still(0.0));
        watch(&mut wearing(&groom, settings.clone()), 1.5, 60.0, motion, |hair, time| {
            plain_step(&mut x, &mut p, &authored(&groom, motion(time)), &settings);
            assert_below(farthest(&points(hair), &x), 2e-4);
        });
    }
}

const LOOSE: [(&str, f64); 4] =
    [("local_iterations", 0.0), ("length_iterations", 0.0), ("global_range", 1.0), ("damping", 0.2)];

#[test]
fn the_global_pull_leaves_its_known_sag_at_any_frame_rate() {
    for rate in [30.0, 60.0, 144.0] {
        let changes = [&LOOSE[..], &[("global_stiffness", 0.06), ("gravity", 1.5)]].concat();
        let end = watch(&mut wearing(&strand([0.3, 0.0, 0.0], 16, 2), tressfx(&changes)), 4.0, rate, still, |_, _| ());
        assert_near(-end[15].y, 1.5 / 3600.0 * 0.94 / 0.06, 0.002);
    }
}

#[test]
fn the_clamp_limits_the_speed_of_a_fall() {
    let changes =
        [&LOOSE[..], &[("global_stiffness", 0.0), ("gravity", 3.6), ("damping", 0.0), ("clamp_position_delta", 0.002)]];
    let mut hair = wearing(&strand([0.3, 0.0, 0.0], 4, 2), tressfx(&changes.concat()));
    let before = run(&mut hair, 0.5, still)[3].y;
    let after = run(&mut hair, 1.0 / 60.0, still)[3].y;
    assert_near(before - after, 0.002 + 3.6 / 3600.0, 0.001);
}

#[test]
fn wind_blows_the_way_that_it_points() {
    for x in [1.0, -1.0] {
        let mut settings = tressfx(&[&LOOSE[..], &[("gravity", 0.0), ("wind_magnitude", 2.0)]].concat());
        settings.wind_direction = [x, 0.0, 0.0].into();
        let end = run(&mut wearing(&strand([0.0, -0.3, 0.0], 4, 2), settings), 1.0 / 60.0, still);
        assert_near(end[2].x, x * 2.0 * 40f64.to_radians().cos() * 2.0 * 0.5 / 3600.0, 0.001);
        assert_eq!(end[3].x, 0.0);
    }
}

#[test]
fn the_scalp_recipe_holds_its_style_on_a_still_head() {
    let groom = Growth::new(Scalp::Sphere(0.1), 64, 0.15).grow().unwrap();
    let end = run(&mut wearing(&groom, HairSettings::recipe(HairModel::Tressfx, "scalp").unwrap()), 3.0, still);
    assert_below(farthest(&end, &authored(&groom, still(0.0))), 1e-4);
}

#[test]
fn spikes_sag_under_four_millimetres_in_both_models() {
    let mut growth = Growth::new(Scalp::Sphere(0.1), 200, 0.1);
    growth.crown = [0.0, 1.0, 0.0].into();
    growth.spread = 1.6;
    let groom = growth.grow().unwrap();
    for model in HairModel::ALL {
        let end = run(&mut wearing(&groom, HairSettings::recipe(model, "Standing spikes").unwrap()), 5.0, still);
        assert_below(farthest(&end, &authored(&groom, still(0.0))), 0.004);
    }
}
