//! Contacts that roll, and that ride on what turns.

use std::f64::consts::TAU;

use taut_scene::Vec3;

use super::{G, Run, assert_under, assert_within};

#[test]
fn ball_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    // It starts still but for its spin, and is nudged.
    let run = Run::new(
        6.0,
        r#"body = [
          { type = "kinematic", cylinder = { radius = 1, length = 0.1 }, position = [0, 0, -0.05], angular_velocity = [0, 0, 7] },
          { name = "ball", sphere = 0.04, position = [0.3, 0, 0.04], velocity = [0, 0.2, 0], angular_velocity = [47.5, 0, 0] },
        ]"#,
    );
    let exact = |time: f64| Vec3::new(0.2 + 0.1 * (2.0 * time).cos(), 0.1 * (2.0 * time).sin(), 0.04);
    assert_under(run.most("ball", |time, at| (at - exact(time)).length()), 0.01);
}

#[test]
fn leaning_coin_rolls_round_its_circle() {
    let (radius, circle) = (0.1, 0.5);
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    // Ω² = 4 g tan α / (6 R + a sin α), for a thin disc whose centre goes round at R.
    let rate = (4.0 * G * sin / cos / (6.0 * circle + radius * sin)).sqrt();
    let axis = Vec3::new(cos, 0.0, sin);
    let spin = (Vec3::Z - axis * ((circle + radius * sin) / radius)) * rate;
    let run = Run::new(
        5.0,
        &format!(
            r#"ground = true
            [[body]]
            name = "coin"
            cylinder = {{ radius = {radius}, length = 0.001 }}
            position = [{circle}, 0, {}]
            z_axis = [{cos}, 0, {sin}]
            velocity = [0, {}, 0]
            angular_velocity = {:?}"#,
            radius * cos + 0.0005 * sin,
            rate * circle,
            spin.to_array()
        ),
    );
    assert_under(run.most("coin", |_, at| (at.x.hypot(at.y) - circle).abs()), 0.03);
    assert_within(run.last("coin").linear_velocity.length(), rate * circle, 0.03);
}

#[test]
fn balls_of_a_thrust_bearing_go_round_at_half_the_rate_of_its_plate() {
    let ball = |k: u8| {
        let (sin, cos) = (TAU * f64::from(k) / 4.0).sin_cos();
        let velocity = (Vec3::new(-sin, cos, 0.0) * 0.4).to_array();
        let spin = (Vec3::new(-cos, -sin, 0.0) * 20.0).to_array();
        let position = [0.2 * cos, 0.2 * sin, 0.02];
        format!(
            r#"{{ name = "ball{k}", sphere = 0.02, position = {position:?}, velocity = {velocity:?}, angular_velocity = {spin:?} }},"#
        )
    };
    let run = Run::new(
        3.0,
        &format!(
            r#"ground = true
            body = [{} {{ name = "plate", cylinder = {{ radius = 0.3, length = 0.02 }}, position = [0, 0, 0.05], angular_velocity = [0, 0, 4] }}]"#,
            (0..4).map(ball).collect::<String>()
        ),
    );
    let exact = |time: f64| Vec3::new(0.2 * (2.0 * time).cos(), 0.2 * (2.0 * time).sin(), 0.02);
    assert_under(run.most("ball0", |time, at| (at - exact(time)).length()), 0.01);
}

#[test]
fn crate_keeps_its_spot_on_a_carousel() {
    let run = Run::new(
        10.0,
        r#"body = [
          { type = "kinematic", box = [4, 4, 0.2], position = [0, 0, -0.1], angular_velocity = [0, 0, 1.5] },
          { name = "crate", box = 0.2, position = [1.2, 0, 0.1], velocity = [0, 1.8, 0], angular_velocity = [0, 0, 1.5] },
        ]"#,
    );
    let exact = |time: f64| Vec3::new(1.2 * (1.5 * time).cos(), 1.2 * (1.5 * time).sin(), 0.1);
    assert_under(run.most("crate", |time, at| (at - exact(time)).length()), 0.002);
}

#[test]
fn wheel_of_many_sides_does_not_hop() {
    let sides = 200;
    let corner = |k: usize| {
        let (sin, cos) = (TAU * (k / 2) as f64 / sides as f64).sin_cos();
        [0.3 * cos, if k.is_multiple_of(2) { -0.1 } else { 0.1 }, 0.3 * sin]
    };
    let vertices: Vec<_> = (0..2 * sides).map(corner).chain([[0.0, -0.1, 0.0], [0.0, 0.1, 0.0]]).collect();
    let faces = |k: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| (2 * k + step) % (2 * sides));
        [[a, b, d], [a, d, c], [2 * sides, a, c], [2 * sides + 1, d, b]]
    };
    let triangles: Vec<_> = (0..sides).flat_map(faces).collect();
    for shape in
        [format!("mesh = {{ vertices = {vertices:?}, triangles = {triangles:?} }}"), format!("hull = {vertices:?}")]
    {
        for speed in [3.0, 12.0] {
            let spin = speed / 0.3;
            let motion =
                format!("position = [0, 0, 0.3]\nvelocity = [{speed}, 0, 0]\nangular_velocity = [0, {spin}, 0]");
            let run = Run::new(1.0, &format!("ground = true\n[[body]]\nname = \"wheel\"\n{shape}\n{motion}"));
            println!("{} at {speed} m/s", &shape[..4]);
            assert_under(run.most("wheel", |_, at| (at.z - 0.3).abs()), 0.001 * speed);
        }
    }
}

#[test]
fn fast_wheel_keeps_its_line_over_a_rolling_road() {
    let heights: Vec<f64> = (0..=260).map(|x| 0.4 * (0.025 * f64::from(x - 10)).cos() - 0.4).collect();
    let run = Run::new(
        8.0,
        &format!(
            r#"[[body]]
            type = "fixed"
            position = [120, 0, 0]
            height_field = {{ size = [260, 20], heights = [{heights:?}, {heights:?}] }}
            [[body]]
            name = "wheel"
            cylinder = {{ radius = 0.3, length = 0.2 }}
            position = [0, 0, 0.3]
            z_axis = [0, 1, 0]
            velocity = [30, 0, 0]
            angular_velocity = [0, 100, 0]"#
        ),
    );
    assert_under(run.most("wheel", |_, at| at.z - 0.3 - 0.4 * (0.025 * at.x).cos() + 0.4), 0.005);
    assert_under(run.most("wheel", |_, at| at.y.abs()), 0.2);
}

#[test]
fn needle_that_rolls_fast_under_a_rod_gains_no_energy() {
    let run = Run::new(
        0.5,
        r#"ground = true
        body = [
          { name = "needle", cylinder = { radius = 0.001, length = 0.8 }, position = [0, 0, 0.001], z_axis = [0, 1, 0], velocity = [0.7, 0, 0], angular_velocity = [0, 700, 0] },
          { name = "rod", cylinder = { radius = 0.004, length = 0.6 }, position = [0.15, 0.1, 0.006], z_axis = [1, 0, 0], velocity = [1.4, 0, 0] },
        ]"#,
    );
    assert_under(run.track("rod").map(|(_, state)| state.linear_velocity.length()).fold(0.0, f64::max), 1.45);
}

#[test]
fn drum_under_a_heavy_load_stops_wobbling() {
    let run = Run::new(
        8.0,
        r#"ground = true
        defaults = { rolling_resistance = 0.1, spinning_resistance = 0.1 }
        body = [
          { cylinder = { radius = 0.13, length = 0.26 }, position = [0, 0, 0.13], mass = 1 },
          { box = 0.26, position = [0, 0, 0.39], mass = 1 },
          { name = "load", box = [0.3, 0.3, 0.26], position = [0, 0, 0.65], velocity = [0.25, 0, 0], angular_velocity = [0.8, 0, 0], mass = 900 },
        ]"#,
    );
    assert_under(run.last("load").linear_velocity.length(), 0.005);
}

#[test]
fn a_still_pile_of_thin_things_does_not_shiver_between_two_solvers() {
    let run = Run::new(
        6.0,
        r#"ground = true
        defaults = { rolling_resistance = 0.1, spinning_resistance = 0.1 }
        body = [
          { cylinder = { radius = 0.0845, length = 0.00457 }, mass = 0.174, position = [-0.0788, 0.1377, 0.00228] },
          { box = [0.108, 0.147, 0.00252], mass = 0.0267, position = [0.2653, 0.0987, 0.00125], rpy = [0, 0, 0.724] },
          { name = "disc", cylinder = { radius = 0.184, length = 0.0012 }, mass = 0.285, position = [0.114, 0.2467, 0.00343], orientation = [0.006568, 0.43646, -0.899691, 0.004023] },
          { capsule = { radius = 0.00276, length = 0.627 }, mass = 0.0087, position = [0.0022, 0.4193, 0.0051], orientation = [0.042639, 0.672731, -0.226224, -0.703162] },
        ]"#,
    );
    let settled = run.track("disc").filter(|&(time, _)| time > 5.0);
    let moving = settled.filter(|(_, state)| state.linear_velocity.length() > 3e-4);
    // The iterative solver may still be tried now and then.
    assert!(moving.count() <= 4);
}
