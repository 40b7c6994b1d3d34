//! Blows that follow each other within a step, and what they break.

use std::f64::consts::FRAC_PI_2;

use taut_scene::Vec3;

use super::{Run, assert_under, assert_within};

#[test]
fn light_ball_on_a_heavy_one_is_shot_up() {
    let run = Run::new(
        1.8,
        r#"ground = true
        defaults = { restitution = 1, friction = 0, restitution_combine = "max" }
        body = [
          { sphere = 0.12, position = [0, 0, 1.12], mass = 0.6 },
          { name = "light", sphere = 0.03, position = [0, 0, 1.272], mass = 0.06 },
        ]"#,
    );
    assert_within(run.most("light", |_, at| at.z - 0.27), (2.9_f64 / 1.1).powi(2), 0.02);
}

#[test]
fn block_that_pins_a_ball_to_a_wall_turns_back_after_31_blows() {
    let run = Run::new(
        3.0,
        r#"gravity = [0, 0, 0]
        defaults = { restitution = 1, friction = 0 }
        body = [
          { type = "fixed", box = 1, position = [-0.5, 0, 0] },
          { name = "light", sphere = 0.05, position = [0.35, 0, 0], mass = 1 },
          { name = "heavy", sphere = 0.1, position = [0.8, 0, 0], velocity = [-1, 0, 0], mass = 100 },
        ]"#,
    );
    // Galperin's billiard: each of the sixteen blows between them turns (√M V, √m v) by 2 atan √(m / M).
    let (sin, cos) = (32.0 * 0.1_f64.atan()).sin_cos();
    assert_within(run.last("heavy").linear_velocity.x, -cos, 0.005);
    assert_within(run.last("light").linear_velocity.x, -10.0 * sin, 0.05);
}

#[test]
fn bat_at_60_rad_a_second_hits_a_ball_square() {
    let run = Run::new(
        0.05,
        r#"gravity = [0, 0, 0]
        defaults = { restitution = 0.5, friction = 0 }
        body = [
          { name = "bat", capsule = { radius = 0.03, length = 0.9 }, position = [0, -0.45, 0], z_axis = [0, 1, 0], velocity = [27, 0, 0], angular_velocity = [0, 0, 60], mass = 0.9, inertia = [0.06, 0.06, 0.001] },
          { name = "ball", sphere = 0.037, position = [0.7, 0.067, 0], mass = 0.145 },
        ]
        joint = [{ type = "hinge", child = "bat", anchor = [0, 0, 0] }]"#,
    );
    let bat = (0.06 + 0.9 * 0.45 * 0.45) / (0.7 * 0.7);
    let velocity = run.last("ball").linear_velocity;
    assert_within(velocity.y, 1.5 * 60.0 * 0.7 * bat / (bat + 0.145), 0.02);
    assert_within(velocity.y.atan2(velocity.x), FRAC_PI_2, 0.02);
}

#[test]
fn break_at_pool_keeps_its_energy() {
    let places =
        (0..5).flat_map(|row| (0..=row).map(move |k| [0.866 * f64::from(row), f64::from(k) - 0.5 * f64::from(row)]));
    let rack: String = places
        .map(|[x, y]| format!("{{ sphere = 0.0286, position = [{}, {}, 0] }},", x * 0.0573, y * 0.0573))
        .collect();
    let cue = "{ sphere = 0.0286, position = [-0.5, 0.003, 0], velocity = [10, 0, 0] }";
    let run = Run::new(
        0.3,
        &format!("gravity = [0, 0, 0]\ndefaults = {{ restitution = 1, friction = 0 }}\nbody = [{rack} {cue}]"),
    );
    let velocities = || run.frames.last().unwrap().iter().map(|state| state.linear_velocity);
    assert_within(velocities().map(|velocity| velocity.dot(velocity)).sum(), 100.0, 0.02);
    assert_within(velocities().map(|velocity| velocity.x).sum(), 10.0, 1e-4);
}

#[test]
fn fence_passes_on_no_more_than_breaks_it() {
    let run = Run::new(
        0.5,
        r#"gravity = [0, 0, 0]
        body = [
          { name = "fence", box = [0.05, 2, 1], mass = 10 },
          { name = "van", box = [3, 1.5, 1.5], position = [-3, 0, 0], velocity = [15, 0, 0], mass = 1500 },
        ]
        joint = [{ type = "weld", child = "fence", break_force = 500 }]"#,
    );
    assert_within(run.last("van").linear_velocity.x, 15.0 * 1500.0 / 1510.0, 0.002);
}

#[test]
fn flipper_never_passes_the_ball() {
    for k in 0..200 {
        // Fractions of irrational numbers spread the tries evenly.
        let [along, height, speed] = [0.618_034, 0.414_214, 0.732_051].map(|step| (step * f64::from(k)).fract());
        let position = [0.02 + 0.05 * along, 0.019 + 0.04 * height, 0.0];
        let run = Run::new(
            0.2,
            &format!(
                r#"gravity = [0, -1.1, 0]
                defaults = {{ friction = 0.2, restitution = {} }}
                body = [
                  {{ name = "flipper", box = [0.08, 0.01, 0.025], position = [0.04, 0, 0], mass = 0.03 }},
                  {{ name = "ball", sphere = 0.0135, position = {position:?}, velocity = [0, {}, 0], mass = 0.08 }},
                ]
                joint = [{{ type = "hinge", child = "flipper", anchor = [0, 0, 0], limits = [0, 1], target_velocity = 40, max_force = 8 }}]"#,
                0.4 * f64::from(k % 2),
                -3.0 * speed
            ),
        );
        let seen = run
            .track("flipper")
            .zip(run.track("ball"))
            .map(|(flipper, ball)| flipper.1.pose.to_local(ball.1.pose).position);
        let seen: Vec<Vec3> = seen.collect();
        let passes = |pair: &[Vec3]| pair[0].y > 0.0 && pair[1].y < 0.0 && pair.iter().all(|at| at.x.abs() < 0.04);
        assert!(!seen.windows(2).any(passes), "try {k}");
        assert_under(0.5, run.track("ball").map(|(_, ball)| ball.linear_velocity.length()).fold(0.0, f64::max));
    }
}

#[test]
fn rod_that_is_struck_into_a_spin_does_not_pass_a_wire() {
    for k in 0..20 {
        let start = -0.3 - 0.03 * f64::from(k);
        let run = Run::new(
            0.1,
            &format!(
                r#"gravity = [0, 0, 0]
                defaults = {{ friction = 0 }}
                body = [
                  {{ name = "rod", capsule = {{ radius = 0.01, length = 1 }}, z_axis = [0, 1, 0], mass = 0.3 }},
                  {{ sphere = 0.05, position = [{start}, 0.45, 0], velocity = [40, 0, 0], mass = 0.3 }},
                  {{ type = "fixed", capsule = {{ radius = 0.003, length = 1 }}, position = [-0.05, -0.4, 0] }},
                ]"#
            ),
        );
        // Without the wire, its centre would go on at 9 m/s and it would spin at 50 rad/s.
        let rod = run.last("rod");
        assert!(rod.linear_velocity.x > 12.0 && rod.angular_velocity.z.abs() < 42.0, "from {start}: {rod:?}");
    }
}
