//! A nut on a bolt, both solid meshes.

use std::f64::consts::TAU;

use super::{Run, assert_under, assert_within};

const PITCH: f64 = 0.04;
const SIDES: usize = 24;
/// The rings in each turn of the thread.
const RINGS: usize = 24;

/// A ring at a height. One that is off the axis winds round it as it rises, and so makes a round thread.
fn ring(radius: f64, off_axis: f64, z: f64) -> Vec<[f64; 3]> {
    let turn = TAU * z / PITCH;
    let corner = |k: usize| {
        let (sin, cos) = (turn + TAU * k as f64 / SIDES as f64).sin_cos();
        [radius * cos + off_axis * turn.cos(), radius * sin + off_axis * turn.sin(), z]
    };
    (0..SIDES).map(corner).collect()
}

/// A closed tube, whose outside rises and whose bore comes back down. Each is a radius and a distance off the axis.
fn tube(outside: [f64; 2], bore: [f64; 2], turns: usize) -> String {
    let heights = || (0..=turns * RINGS).map(|k| PITCH * (k as f64 / RINGS as f64 - 0.5 * turns as f64));
    let rising = heights().map(|z| ring(outside[0], outside[1], z));
    let vertices: Vec<_> = rising.chain(heights().rev().map(|z| ring(bore[0], bore[1], z))).flatten().collect();
    let quad = |a: usize| {
        let b = a - a % SIDES + (a + 1) % SIDES;
        let [c, d] = [a, b].map(|corner| (corner + SIDES) % vertices.len());
        [[a, b, d], [a, d, c]]
    };
    let triangles: Vec<_> = (0..vertices.len()).flat_map(quad).collect();
    format!("mesh = {{ vertices = {vertices:?}, triangles = {triangles:?} }}")
}

#[test]
fn slick_nut_winds_down_its_bolt_by_a_pitch_in_each_turn() {
    let bolt = tube([0.02, 0.004], [0.005, 0.0], 8);
    let nut = tube([0.035, 0.0], [0.0205, 0.004], 2);
    let run = Run::new(
        0.5,
        &format!(
            "[defaults]\nfriction = 0\n[[body]]\nname = \"bolt\"\ntype = \"fixed\"\n{bolt}\n[[body]]\nname = \"nut\"\n{nut}"
        ),
    );
    let end = run.last("nut");
    assert_under(end.pose.position.z, -0.25 * PITCH);
    let turned: f64 = run.track("nut").map(|(_, state)| state.angular_velocity.z * super::DT).sum();
    assert_within((turned - 0.5 * end.angular_velocity.z * super::DT) / TAU * PITCH, end.pose.position.z, 0.05);
    assert_under(run.most("nut", |_, at| at.x.hypot(at.y)), 0.002);
}
