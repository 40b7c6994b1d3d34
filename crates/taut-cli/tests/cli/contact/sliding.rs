//! Contacts that slide along curves.

use super::{G, Run, assert_under, assert_within};

#[test]
fn puck_leaves_a_slick_dome_at_two_thirds_of_its_height() {
    let run = Run::new(
        2.0,
        r#"defaults = { friction = 0 }
        body = [{ type = "fixed", sphere = 0.45 }, { name = "puck", sphere = 0.05, position = [0, 0, 0.5], velocity = [0.2, 0, 0] }]"#,
    );
    let cosine = (2.0 + 0.2 * 0.2 / (G * 0.5)) / 3.0;
    assert_within(run.last("puck").linear_velocity.x, (G * 0.5 * cosine).sqrt() * cosine, 0.02);
}

#[test]
fn ladder_leaves_a_slick_wall() {
    let (length, radius) = (2.0, 0.02);
    let (sin, cos) = 75_f64.to_radians().sin_cos();
    let [x, z] = [cos, sin].map(|part| radius + 0.5 * length * part);
    let inertia = length * length / 12.0;
    let run = Run::new(
        1.5,
        &format!(
            r#"ground = true
            defaults = {{ friction = 0 }}
            [[body]]
            type = "fixed"
            box = [1, 4, 6]
            position = [-0.5, 0, 3]
            [[body]]
            name = "ladder"
            capsule = {{ radius = {radius}, length = {length} }}
            position = [{x}, 0, {z}]
            z_axis = [{}, 0, {sin}]
            mass = 1
            inertia = [{inertia}, {inertia}, 0.001]"#,
            -cos
        ),
    );
    assert_within(run.last("ladder").linear_velocity.x, (G * length * sin.powi(3)).sqrt() / 3.0, 0.02);
}

#[test]
fn plank_rings_on_rollers_that_turn_inwards() {
    let run = Run::new(
        6.0,
        r#"defaults = { friction = 0.3 }
        shapes.roller = { cylinder = { radius = 0.1, length = 0.5 } }
        body = [
          { type = "kinematic", shape = "roller", position = [-0.4, 0, 0], z_axis = [0, 1, 0], angular_velocity = [0, 60, 0] },
          { type = "kinematic", shape = "roller", position = [0.4, 0, 0], z_axis = [0, 1, 0], angular_velocity = [0, -60, 0] },
          { name = "plank", box = [1.6, 0.3, 0.02], position = [0.15, 0, 0.11] },
        ]"#,
    );
    // ω² = μ g / (d − μ h), for rollers at ± d and a centre that is h above them.
    let rate = (0.3 * G / (0.4 - 0.3 * 0.01)).sqrt();
    assert_under(run.most("plank", |time, at| (at.x - 0.15 * (rate * time).cos()).abs()), 0.01);
}

#[test]
fn follower_keeps_to_a_cam_at_600_rpm() {
    let run = Run::new(
        2.0,
        r#"gravity = [0, 0, 0]
        defaults = { friction = 0.05 }
        body = [
          { name = "cam", type = "kinematic", angular_velocity = [0, 0, 62.8], collider = [{ cylinder = { radius = 0.03, length = 0.02 }, position = [0, -0.008, 0] }] },
          { name = "follower", box = [0.01, 0.06, 0.02], position = [0.035, 0, 0], velocity = [0.5024, 0, 0], mass = 0.1 },
        ]
        joint = [{ type = "slider", child = "follower", axis = [1, 0, 0], spring = { stiffness = 1000, rest = -0.02 } }]"#,
    );
    assert_under(run.most("follower", |time, at| (at.x - 0.035 - 0.008 * (62.8 * time).sin()).abs()), 5e-4);
}
