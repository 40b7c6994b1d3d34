//! The rod model against closed forms.

use taut::Vec3;
use taut_hair::{Groom, Hair, View};

use crate::support::*;

#[test]
fn a_real_fibre_sags_as_a_cantilever_at_any_rate() {
    // w L⁴ / 8 E I = 2 ρ g L⁴ / (E d²)
    let expected = 2.0 * 1300.0 * 9.81 * 0.03f64.powi(4) / (4e9 * 70e-6 * 70e-6);
    assert_near(expected, 1.05e-3, 0.01);
    for (rate, step_rate, count) in
        [(30.0, 30.0, 16), (60.0, 60.0, 16), (240.0, 240.0, 16), (30.0, 60.0, 8), (240.0, 60.0, 64)]
    {
        let fibre = [("youngs_modulus", 4e9), ("thickness", 70e-6), ("density", 1300.0), ("preload", 0.0)];
        let mut hair =
            wearing(&strand([0.03, 0.0, 0.0], count, 1), rod(&[&fibre[..], &[("step_rate", step_rate)]].concat()));
        assert_near(-watch(&mut hair, 3.0, rate, still, |_, _| ())[count - 1].y, expected, 0.025);
    }
}

#[test]
fn a_limp_strand_swings_with_the_period_of_a_hanging_chain() {
    let limp = [("stiffness", 0.0), ("preload", 0.0), ("damping", 0.0), ("air_drag", 0.0), ("step_rate", 240.0)];
    let mut hair = wearing(&strand([0.03, -0.5, 0.0], 32, 1), rod(&limp));
    let mut last = 1.0;
    let mut crossings = Vec::new();
    watch(&mut hair, 6.0, 240.0, still, |hair, time| {
        let x = points(hair)[20].x;
        crossings.extend((std::mem::replace(&mut last, x) > 0.0 && x <= 0.0).then_some(time));
    });
    // ω = 2.405 / 2 √(g / L), from the first zero of Bessel's J₀.
    let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64;
    assert_near(period, 4.0 * std::f64::consts::PI / 2.4048 * (0.501f64 / 9.81).sqrt(), 0.02);
}

#[test]
fn the_style_is_the_rest_state_however_soft() {
    for (groom, stiffness) in [(mane(64), 2.0), (mane(64), 0.0), (strand([0.02, 0.3, 0.0], 16, 2), 0.0)] {
        let mut hair = wearing(&groom, rod(&[("stiffness", stiffness)]));
        assert_below(farthest(&run(&mut hair, 3.0, still), &authored(&groom, still(0.0))), 1e-5);
    }
}

#[test]
fn an_upright_strand_is_stiffened_enough_to_recover_from_a_shake() {
    let groom = strand([0.05, 0.3, 0.0], 16, 2);
    let mut hair = wearing(&groom, rod(&[("stiffness", 0.0)]));
    let rest = authored(&groom, still(0.0));
    assert!(farthest(&run(&mut hair.clone(), 0.9, shake), &authored(&groom, shake(0.9))) > 0.005);
    assert_below(farthest(&run(&mut hair, 10.0, shake), &rest), 1e-4);
}

#[test]
fn stiffness_bends_a_strand_alike_for_any_number_of_points() {
    let sag = |count, tip| {
        let changes = [("stiffness", 60.0), ("preload", 0.0), ("tip_stiffness", tip)];
        -run(&mut wearing(&strand([0.2, 0.0, 0.0], count, 1), rod(&changes)), 4.0, still)[count - 1].y
    };
    // The curvature is 15 / (stiffness L) all along, so the tip drops by 7.5 L / stiffness.
    [8, 16, 64].into_iter().for_each(|count| assert_near(sag(count, 1.0), 7.5 * 0.2 / 60.0, 0.03));
    assert!(sag(16, 0.2) > 1.2 * sag(16, 1.0));
}

#[test]
fn wind_leans_a_limp_strand_by_the_angle_that_balances_its_weight() {
    let mut changes = rod(&[("stiffness", 0.0), ("wind_magnitude", 5.0), ("wind_gust", 0.0)]);
    changes.wind_direction = [-1.0, 0.0, 0.0].into();
    let tip = run(&mut wearing(&strand([0.0, -0.3, 0.0], 16, 1), changes.clone()), 8.0, still)[15];
    assert_near(tip.x / tip.y, 5.0 / 9.81, 0.02);

    changes.wind_gust = 0.5;
    let mut leans = Vec::new();
    watch(&mut wearing(&strand([0.0, -0.3, 0.0], 16, 1), changes), 12.0, 60.0, still, |hair, _| {
        leans.push(-points(hair)[15].x)
    });
    let least = -greatest(leans[120..].iter().map(|lean| -lean));
    let most = greatest(leans[120..].iter().copied());
    assert!(least > 0.0 && most > 1.5 * least, "{least} to {most}");
}

#[test]
fn air_drag_trails_hair_behind_a_moving_head() {
    let mut hair = wearing(&strand([0.0, -0.3, 0.0], 16, 1), rod(&[("stiffness", 0.0), ("air_drag", 2.0)]));
    let end = run(&mut hair, 8.0, |time| at([3.0 * time, 0.0, 0.0]));
    let hang = end[15] - end[0];
    assert_near(hang.x / hang.y, 2.0 * 3.0 / 9.81, 0.02);
}

#[test]
fn pinned_tips_stay_while_the_middle_swings() {
    let mut groom = Groom::default();
    groom.add_strand((0..16).map(|i| i as f32 * 0.2).map(|a| [0.2 - 0.1 * a.cos(), -0.1 * a.sin(), 0.0]), 2).unwrap();
    groom.pin_tips();
    let mut tip = 0f32;
    let mut middle = 0f32;
    watch(&mut wearing(&groom, rod(&[])), 3.0, 60.0, shake, |hair, time| {
        let now = points(hair);
        let rest = authored(&groom, shake(time));
        tip = tip.max((now[15] - rest[15]).length());
        middle = middle.max((now[8] - rest[8]).length());
    });
    assert!(middle > 0.02 && tip < 0.1 * middle, "the tip moved {tip} m and the middle {middle} m");
}

/// The mean distance of the tips from their middle.
fn spread(hair: &Hair) -> f32 {
    let tips: Vec<Vec3> = points(hair).into_iter().skip(15).step_by(16).collect();
    let middle = tips.iter().fold(Vec3::ZERO, |sum, &tip| sum + tip) / tips.len() as f32;
    mean_distance(&tips, &vec![middle; tips.len()])
}

fn fan() -> Groom {
    let mut fan = Groom::default();
    for (x, z) in (0..400).map(|i| ((i % 20) as f32 / 19.0 - 0.5, (i / 20) as f32 / 19.0 - 0.5)) {
        fan.add_strand(
            (0..16).map(|i| i as f32 / 15.0).map(|u| [x * (0.02 + 0.3 * u), -0.3 * u, z * (0.02 + 0.3 * u)]),
            1,
        )
        .unwrap();
    }
    fan
}

#[test]
fn volume_keeps_the_style_and_resists_a_collapse() {
    let fan = fan();
    let mut styled = wearing(&fan, rod(&[("volume", 2.0), ("hair_friction", 0.2)]));
    assert_below(farthest(&run(&mut styled, 1.0, still), &authored(&fan, still(0.0))), 1e-5);
    let [flat, full] = [0.0, 2.0].map(|volume| {
        let mut hair =
            wearing(&fan, rod(&[("stiffness", 0.05), ("preload", 0.0), ("volume", volume), ("hair_friction", 0.2)]));
        run(&mut hair, 4.0, still);
        assert_below(jitter(&mut hair), 1e-3);
        spread(&hair)
    });
    assert!(full > 2.0 * flat, "{full} m against {flat} m");
}

#[test]
fn hair_that_distance_has_thinned_keeps_its_style_and_its_volume() {
    let fan = fan();
    let mut styled = wearing(&fan, rod(&[("volume", 2.0), ("lod_enabled", 1.0), ("lod_percent", 0.25)]));
    for distance in [0.5, 9.0, 3.0, 0.5] {
        styled.set_view(Some(View::new([distance, 0.0, 0.0], true))).unwrap();
        assert_below(farthest(&run(&mut styled, 0.3, still), &authored(&fan, still(0.0))), 1e-5);
    }
    let [flat, full] = [0.0, 2.0].map(|volume| {
        let limp = [("stiffness", 0.05), ("preload", 0.0), ("volume", volume), ("lod_enabled", 1.0)];
        let mut hair = wearing(&fan, rod(&limp));
        hair.set_view(Some(View::new([9.0, 0.0, 0.0], true))).unwrap();
        let end = run(&mut hair, 4.0, still);
        assert_eq!(hair.awake_guides(), 200);
        let kept = end.chunks(16).enumerate().filter(|(strand, _)| strand % 4 < 2);
        kept.map(|(_, strand)| strand[15].x.hypot(strand[15].z)).sum::<f32>() / 200.0
    });
    assert!(full > 2.0 * flat, "{full} m against {flat} m");
}
