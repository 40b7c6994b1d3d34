//! Each key of a scene file reaches the engine with its meaning and its unit, checked against closed forms.

use serde_json::Value;

use crate::support::{Folder, assert_close, number, vector};

fn run(scene: &str, seconds: f64) -> Value {
    Folder::with_scene(scene).json(&format!("run scene.toml --duration {seconds}"))
}

/// The state of a joint that holds a 2 kg ball, whose moment of inertia is 0.2 kg·m², at its centre.
fn joint(keys: &str, seconds: f64) -> Value {
    let scene = format!("body = [{{ sphere = 0.5, mass = 2 }}]\njoint = [{{ child = 'body', {keys} }}]");
    run(&scene, seconds)["joints"]["joint"].clone()
}

/// A body on the ground, and its state at the end.
fn on_ground(ground: &str, body: &str, seconds: f64) -> Value {
    run(&format!("ground = {{ {ground} }}\nbody = [{{ {body} }}]"), seconds)["bodies"]["body"].clone()
}

#[test]
fn every_shape_rests_at_its_own_height() {
    let cube = "[[-1, -1, -1], [1, -1, -1], [-1, 1, -1], [1, 1, -1], [0, 0, 1]]";
    let shapes = [
        ("sphere = 0.3".to_owned(), 0.3),
        ("box = [1, 2, 0.4]".to_owned(), 0.2),
        ("capsule = { radius = 0.2, length = 1 }, z_axis = [1, 0, 0]".to_owned(), 0.2),
        ("cylinder = { radius = 0.5, length = 0.6 }".to_owned(), 0.3),
        ("cone = { radius = 0.5, length = 0.8 }".to_owned(), 0.4),
        ("ellipsoid = [0.5, 0.4, 0.2]".to_owned(), 0.2),
        (format!("hull = {cube}"), 1.0),
        (
            format!(
                "mesh = {{ vertices = {cube}, triangles = [[0, 2, 1], [1, 2, 3], [0, 1, 4], [1, 3, 4], [3, 2, 4], [2, 0, 4]] }}"
            ),
            1.0,
        ),
        ("compound = [{ box = [1, 1, 0.2], position = [0, 0, -0.5] }, { sphere = 0.1 }]".to_owned(), 0.6),
    ];
    for (shape, height) in shapes {
        let body = on_ground("", &format!("{shape}, position = [0, 0, {}]", height + 0.05), 1.0);
        assert!((vector(&body["position"]).z - height).abs() < 0.003, "{shape}: {body}");
    }
}

#[test]
fn height_field_rows_run_along_x_from_the_least_y() {
    let scene = "body = [
        { type = 'fixed', height_field = { size = [6, 2], heights = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 3, 3]] } },
        { name = 'ball', sphere = 0.1, position = [2, -0.6, 1.2] },
    ]";
    assert_close(vector(&run(scene, 1.0)["bodies"]["ball"]["position"]).z, 1.1, 0.003);
}

#[test]
fn friction_follows_its_combine_rule_and_its_grain() {
    let slide = |ground, keys| {
        let body = format!("box = [0.4, 0.4, 0.1], position = [0, 0, 0.05], velocity = [2, 0, 0], {keys}");
        vector(&on_ground(ground, &body, 3.0)["position"]).x
    };
    let exact = |friction: f64| 2.0 / (friction * 9.81);
    assert_close(slide("friction = 0.2", "friction = 0.6"), exact(0.4), 0.01);
    assert_close(slide("friction = 0.2, friction_combine = 'min'", "friction = 0.6"), exact(0.2), 0.02);
    let ski = "friction = 0.8, friction_combine = 'min', grain = { direction = [1, 0, 0], friction = 0.1 }";
    assert_close(slide("friction = 1", ski), exact(0.1), 0.04);
}

#[test]
fn locked_axes_hold_and_a_sleep_threshold_stops_a_slow_ball() {
    let body = on_ground("", "box = 0.2, position = [0, 0, 1], velocity = [1, 1, 0], lock = ['y', 'z']", 1.0);
    assert_close((vector(&body["position"]) - [1.0, 0.0, 1.0].into()).length(), 0.0, 1e-5);
    let body =
        on_ground("", "sphere = 0.5, position = [0, 0, 0.5], velocity = [0.1, 0, 0], sleep_threshold = 0.5", 2.0);
    assert_eq!(vector(&body["linear_velocity"]).x, 0.0);
}

#[test]
fn conveyor_carries_a_box_at_its_own_speed() {
    let body = on_ground("surface_velocity = [0, 0.5, 0]", "box = 0.2, position = [0, 0, 0.1]", 1.0);
    assert_close(vector(&body["linear_velocity"]).y, 0.5, 0.005);
}

#[test]
fn filters_and_sensors_let_a_body_through() {
    for (ground, keys) in [("category = 0b01", "mask = 0b10"), ("sensor = true", "mask = 1")] {
        let body = on_ground(ground, &format!("sphere = 1, position = [0, 0, 1], {keys}"), 1.0);
        assert_close(vector(&body["position"]).z, 1.0 - 9.81 / 2.0, 0.05);
    }
}

#[test]
fn damping_gravity_scale_and_kinematic_motion_are_as_given() {
    let scene = "body = [
        { name = 'damped', sphere = 1, gravity_scale = 0, linear_damping = 0.5, velocity = [1, 0, 0] },
        { name = 'lift', type = 'kinematic', box = 1, position = [0, 9, 0], velocity = [0, 0, 2] },
    ]";
    let bodies = &run(scene, 1.0)["bodies"];
    assert_close(vector(&bodies["damped"]["linear_velocity"]).length(), (-0.5_f64).exp(), 0.005);
    assert_close(vector(&bodies["lift"]["position"]).z, 2.0, 1e-5);
}

#[test]
fn motors_reach_their_targets_within_their_caps() {
    assert_close(number(&joint("type = 'hinge', target_velocity = 10", 2.0)["position"]), 20.0, 0.1);
    assert_close(number(&joint("type = 'hinge', target_velocity = 10, max_force = 1", 1.0)["velocity"]), 5.0, 0.01);
    assert_close(number(&joint("type = 'hinge', target_force = 0.4", 1.0)["velocity"]), 2.0, 0.01);
    assert_close(number(&joint("type = 'slider', target_position = 3, max_speed = 1", 1.0)["position"]), 1.0, 0.03);
    assert_close(number(&joint("type = 'hinge', start = 7, hold = true", 0.5)["position"]), 7.0, 1e-3);
}

#[test]
fn limits_springs_damping_and_friction_oppose_gravity_as_they_should() {
    let weight = 2.0 * 9.81;
    assert_close(number(&joint("type = 'slider', limits = [-0.3, 1]", 1.0)["position"]), -0.3, 0.002);
    let spring = "type = 'slider', spring = { stiffness = 200, damping = 40, rest = 0.5 }";
    assert_close(number(&joint(spring, 2.0)["position"]), 0.5 - weight / 200.0, 0.002);
    assert_close(number(&joint("type = 'slider', damping = 50", 1.0)["velocity"]), -weight / 50.0, 0.002);
    assert_close(number(&joint("type = 'slider', friction = 10", 1.0)["velocity"]), (10.0 - weight) / 2.0, 0.02);
    assert_close(number(&joint("type = 'rope', parent_anchor = [0, 0, 1], length = 1.5", 1.0)["position"]), 1.5, 0.002);
}

#[test]
fn each_named_axis_moves_the_body_that_way_alone() {
    let kinds: [(&str, &[&str]); 6] = [
        ("ball", &["rx", "ry", "rz"]),
        ("universal", &["rz", "rx"]),
        ("cylindrical", &["z", "rz"]),
        ("planar", &["x", "y", "rz"]),
        ("point_on_line", &["z"]),
        ("general", &["x", "y", "z", "rx", "ry", "rz"]),
    ];
    for (kind, index, axis) in
        kinds.iter().flat_map(|(kind, axes)| axes.iter().enumerate().map(move |(i, a)| (kind, i, a)))
    {
        let joint = format!("type = '{kind}', child = 'body', {axis}.target_velocity = 1");
        let result = run(&format!("gravity = [0, 0, 0]\nbody = [{{ sphere = 1 }}]\njoint = [{{ {joint} }}]"), 0.5);
        let field = if axis.starts_with('r') { "angular_velocity" } else { "linear_velocity" };
        let expected = ['x', 'y', 'z'].map(|letter| f64::from(axis.ends_with(letter)));
        assert!((vector(&result["bodies"]["body"][field]) - expected.into()).length() < 0.01, "{joint}: {result}");
        let state = &result["joints"]["joint"];
        assert_close(number(state.get("positions").map_or(&state["position"], |all| &all[index])), 0.5, 0.02);
    }
}

#[test]
fn screw_and_rack_turn_rotation_into_travel() {
    let scene = "
        body = [{ name = 'bolt', sphere = 0.1 }, { name = 'rack', sphere = 0.1, position = [1, 0, 0] }]
        joint = [
          { name = 'screw', type = 'screw', child = 'bolt', pitch = 0.01, target_velocity = 5 },
          { name = 'slide', type = 'slider', child = 'rack', axis = [0, 1, 0] },
        ]
        coupling = [{ leader = 'screw', follower = 'slide', ratio = -0.1 }]";
    let bodies = &run(scene, 2.0)["bodies"];
    assert_close(vector(&bodies["bolt"]["position"]).z, 0.1, 0.003);
    assert_close(vector(&bodies["rack"]["position"]).y, -1.0, 0.02);
}

#[test]
fn weld_breaks_only_under_more_than_its_strength() {
    let broken = |strength| joint(&format!("type = 'weld', break_force = {strength}"), 0.5)["broken"].clone();
    assert_eq!([broken(15), broken(30)], [true, false]);
}
