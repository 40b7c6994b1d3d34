use std::f64::consts::FRAC_PI_2;

use taut_scene::{AxisId, Scene};

use crate::folder::{Folder, assert_near, body};

/// A model `m` with this saved state.
fn saved(model: &str, state: &str) -> Scene {
    let world = format!(
        "<sdf version='1.12'><world name='w'><model name='m'>{model}</model>
        <state world_name='w'><model_state name='m'>{state}</model_state></state></world></sdf>"
    );
    Folder::with(&[("w.sdf", &world)]).load("w.sdf").scene
}

fn jointed(kind: &str) -> String {
    format!(
        "<link name='l'/><joint name='j' type='{kind}'><parent>world</parent><child>l</child>
        <axis><xyz>1 0 0</xyz></axis><axis2><xyz>0 1 0</xyz></axis2></joint>"
    )
}

fn position(scene: &Scene, axis: usize) -> f64 {
    scene.joint_position(AxisId { joint: 0, axis }).unwrap()
}

#[test]
fn degrees_mean_nothing_on_a_slider() {
    let state = "<joint_state name='j'><axis_state><position degrees='true'>90</position>
        <velocity degrees='true'>2</velocity></axis_state></joint_state>";
    let slider = saved(&jointed("prismatic"), state);
    assert_near(slider.bodies[0].pose.position, [90.0, 0.0, 0.0]);
    assert_near(slider.bodies[0].linear_velocity, [2.0, 0.0, 0.0]);
    assert!((position(&saved(&jointed("revolute"), state), 0) - FRAC_PI_2).abs() < 1e-12);
}

#[test]
fn an_angle_names_its_axis() {
    let scene = saved(&jointed("universal"), "<joint name='j'><angle axis='1'>0.5</angle></joint>");
    assert_near([position(&scene, 0), position(&scene, 1), 0.0].into(), [0.0, 0.5, 0.0]);
}

#[test]
fn a_saved_pose_is_relative_to_the_frame_that_it_names() {
    let link = |name: &str, frame: &str, pose: &str| {
        format!("<link_state name='{name}'><pose relative_to='{frame}'>{pose} 0 0 0</pose></link_state>")
    };
    let model = "<link name='a'/><link name='b'/><link name='c'/><model name='n'><link name='d'/></model>
        <frame name='tip' attached_to='b'><pose>0 0 2 0 0 0</pose></frame>";
    let state = [
        "<pose degrees='true'>5 0 0 0 0 90</pose>".to_owned(),
        link("a", "tip", "1 0 0"),
        link("b", "__model__", "1 0 0"),
        link("c", "world", "7 0 0"),
        "<model_state name='n'><pose relative_to='__model__'>0 0 3 0 0 0</pose>".to_owned(),
        link("d", "__model__", "1 0 0") + "</model_state>",
    ];
    let scene = saved(model, &state.concat());
    assert_near(body(&scene, "m::a").pose.position, [5.0, 2.0, 2.0]);
    assert_near(body(&scene, "m::b").pose.position, [5.0, 1.0, 0.0]);
    assert_near(body(&scene, "m::c").pose.position, [7.0, 0.0, 0.0]);
    assert_near(body(&scene, "m::n::d").pose.position, [5.0, 1.0, 3.0]);
}
