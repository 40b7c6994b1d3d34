//! MJCF models move as closed forms say, and as they do once converted to TOML.

use std::f64::consts::PI;

use serde_json::Value;

use crate::support::{Folder, assert_close, number, vector};

const G: f64 = 9.81;

/// 2 kg and 0.2 kg·m².
const BALL: &str = r#"<geom size="0.5" mass="2" contype="0" conaffinity="0"/>"#;
const WEIGHTLESS: &str = r#"<option gravity="0 0 0"/>"#;

fn model(bodies: &str, rest: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("model.xml", &format!("<mujoco><worldbody>{bodies}</worldbody>{rest}</mujoco>"));
    folder
}

/// The end of a run, which must be the same for the model's TOML.
#[track_caller]
fn run(folder: &Folder, flags: &str) -> Value {
    folder.exits(0, "convert model.xml model.toml");
    let [own, converted] = ["xml", "toml"].map(|format| folder.json(&format!("run model.{format} --no-sleep {flags}")));
    assert_eq!(own["state_hash"], converted["state_hash"]);
    own
}

fn slider(name: &str, keys: &str) -> String {
    format!(r#"<body name="{name}"><joint name="{name}" type="slide" {keys}/>{BALL}</body>"#)
}

fn joint(end: &Value, name: &str, quantity: &str) -> f64 {
    number(&end["joints"][name][quantity])
}

/// The last row of `sensors.csv`, by column.
fn readings(folder: &Folder) -> impl Fn(&str) -> f64 + use<> {
    let header: Vec<String> = folder.read("sensors.csv").lines().next().unwrap().split(',').map(Into::into).collect();
    let last = folder.rows("sensors.csv").pop().unwrap();
    move |name| last[header.iter().position(|column| column == name).unwrap()].parse().unwrap()
}

#[test]
fn a_motor_pushes_by_its_gear_within_its_ranges() {
    let actuators = r#"<actuator>
        <motor name="a" joint="a" gear="5" ctrlrange="-1 1"/>
        <motor joint="b" gear="5" forcerange="-1 0.2"/>
        <motor name="c" joint="c" gear="5"/>
    </actuator>"#;
    let bodies = slider("a", r#"armature="3""#) + &slider("b", "") + &slider("c", r#"actuatorfrcrange="-4 4""#);
    let folder = model(&bodies, &format!("{WEIGHTLESS}{actuators}"));
    let end = run(&folder, "--duration 1 --control a=7 --control 1=7 --control c=-7");
    assert_close(joint(&end, "a", "velocity"), 5.0 / (2.0 + 3.0), 1e-3);
    assert_close(joint(&end, "b", "velocity"), 5.0 * 0.2 / 2.0, 1e-3);
    assert_close(joint(&end, "c", "velocity"), -4.0 / 2.0, 1e-3);
    assert!(folder.refusal("run model.xml --control d=1").contains("no such actuator"));
}

#[test]
fn servos_sag_under_a_weight_by_their_gains_even_in_long_steps() {
    let actuators = r#"<actuator>
        <position joint="a" kp="4000" kv="200"/>
        <velocity joint="b" kv="100"/>
        <position joint="c" kp="4000" kv="200" forcerange="-10 10"/>
    </actuator>"#;
    let folder = model(&["a", "b", "c"].map(|name| slider(name, "")).concat(), actuators);
    let end = run(&folder, "--duration 2 --dt 0.05 --control *=0.5");
    assert_close(joint(&end, "a", "position"), 0.5 - 2.0 * G / 4000.0, 1e-5);
    assert_close(joint(&end, "b", "velocity"), 0.5 - 2.0 * G / 100.0, 1e-4);
    assert_close(joint(&end, "c", "velocity"), 2.0 * (10.0 / 2.0 - G), 1e-3);
}

#[test]
fn activations_lag_and_integrate() {
    let actuators = r#"<actuator>
        <general joint="a" dyntype="filter" dynprm="0.5" gainprm="2"/>
        <general joint="b" dyntype="integrator" gainprm="2" actrange="-0.5 0.5"/>
    </actuator>"#;
    let folder = model(&(slider("a", "") + &slider("b", "")), &format!("{WEIGHTLESS}{actuators}"));
    let end = run(&folder, "--duration 1 --control *=1");
    assert_close(joint(&end, "a", "velocity"), 1.0 - 0.5 * (1.0 - (-2.0_f64).exp()), 1e-4);
    assert_close(joint(&end, "b", "velocity"), 0.5 * 0.5 / 2.0 + 0.5 * 0.5, 1e-4);
}

#[test]
fn springs_friction_limits_and_gravity_compensation_act_unless_left_out() {
    let bodies = slider("spring", r#"stiffness="200" damping="40" ref="1" springref="1.5""#)
        + &slider("dry", r#"frictionloss="9.62""#)
        + &slider("stopped", r#"range="-0.1 0.1""#)
        + &slider("light", "").replace("<body", r#"<body gravcomp="0.75""#);
    let folder = model(&bodies, "");
    let end = run(&folder, "--duration 2");
    assert_close(joint(&end, "spring", "position"), 1.5 - 2.0 * G / 200.0, 1e-4);
    assert_close(joint(&end, "dry", "velocity"), -10.0, 5e-3);
    assert_close(joint(&end, "stopped", "position"), -0.1, 1e-3);
    assert_close(joint(&end, "light", "velocity"), -G / 2.0, 5e-3);
    let end = run(&folder, "--duration 1 --without limits,friction");
    assert_close(joint(&end, "dry", "velocity"), -G, 5e-3);
    assert_close(joint(&end, "stopped", "velocity"), -G, 5e-3);
}

#[test]
fn a_body_on_several_joints_swings_as_one_body() {
    let body = r#"<body name="bob" pos="0 0 2">
        <joint name="x" axis="1 0 0"/><joint name="y" axis="0 1 0"/>
        <geom size="0.1" pos="0 0 -1" mass="3"/>
    </body>"#;
    let folder = model(body, r#"<keyframe><key name="aside" qpos="0.02 -0.03"/></keyframe>"#);
    let half_period = PI * ((1.0 + 0.4 * 0.01) / G).sqrt();
    let end = run(&folder, &format!("--keyframe aside --duration {half_period}"));
    assert_close(joint(&end, "x", "position"), -0.02, 2e-4);
    assert_close(joint(&end, "y", "position"), 0.03, 2e-4);
    assert!(folder.refusal("run model.xml --keyframe asid").contains("did you mean `aside`?"));
}

#[test]
fn a_fixed_tendon_passes_on_an_actuator_and_a_spring() {
    let rest = r#"<tendon><fixed name="t" stiffness="50" damping="20">
            <joint joint="a" coef="1"/><joint joint="b" coef="2"/>
        </fixed></tendon>
        <actuator><motor tendon="t"/></actuator>"#;
    let folder = model(&(slider("a", "") + &slider("b", "")), &format!("{WEIGHTLESS}{rest}"));
    // Damping across joints is of first order in the step, and shifts the shares by 3 % at 2 ms.
    let end = run(&folder, "--duration 4 --dt 0.0005 --control 0=25");
    // The length comes to 25 / 50, and the two equal masses move in proportion to their coefficients.
    assert_close(joint(&end, "a", "position"), 0.1, 1e-3);
    assert_close(joint(&end, "b", "position"), 0.2, 1e-3);
}

#[test]
fn a_tendon_s_limits_stop_the_sum_of_its_joints() {
    let rest = r#"<tendon><fixed name="t" range="-0.25 0.5"><joint joint="a" coef="1"/><joint joint="b" coef="2"/></fixed></tendon>
        <actuator><motor tendon="t"/></actuator>"#;
    let folder = model(&(slider("a", "") + &slider("b", "")), &format!("{WEIGHTLESS}{rest}"));
    for (control, length) in [(5, 0.5), (-5, -0.25)] {
        let end = run(&folder, &format!("--duration 2 --control 0={control}"));
        assert_close(joint(&end, "a", "position"), length / 5.0, 1e-3);
        assert_close(joint(&end, "b", "position"), 2.0 * length / 5.0, 1e-3);
    }
    assert!(joint(&run(&folder, "--duration 2 --control 0=5 --without limits"), "b", "position") > 1.0);
}

#[test]
fn a_string_stops_a_ball_unless_limits_are_left_out() {
    let bodies =
        format!(r#"<site name="hook"/><body name="ball" pos="0 0 -0.2"><freejoint/>{BALL}<site name="eye"/></body>"#);
    let folder =
        model(&bodies, r#"<tendon><spatial range="0 0.5"><site site="hook"/><site site="eye"/></spatial></tendon>"#);
    let height = |flags| vector(&run(&folder, flags)["bodies"]["ball"]["position"]).z;
    assert_close(height("--duration 1"), -0.5, 1e-3);
    assert_close(height("--duration 1 --without limits"), -0.2 - G / 2.0, 5e-3);
}

#[test]
fn a_wrapped_tendon_has_its_obstacle_s_radius_as_a_lever() {
    for (obstacle, side, pulley, torque) in [
        (r#"type="cylinder" size="0.1 1""#, "0 1 0", "", -0.1),
        (r#"size="0.1""#, "0 -1 0", "", 0.1),
        (r#"size="0.1""#, "0 1 0", r#"<pulley divisor="2"/>"#, -0.05),
    ] {
        let bodies = format!(
            r#"<site name="from" pos="-1 0 0"/><site name="side" pos="{side}"/><geom name="post" {obstacle}/>
            <body><joint name="j"/>{BALL}<site name="to" pos="1 0 0"/></body>"#
        );
        let rest = format!(
            r#"{WEIGHTLESS}<tendon><spatial name="t">
                {pulley}<site site="from"/><geom geom="post" sidesite="side"/><site site="to"/>
            </spatial></tendon><actuator><motor tendon="t"/></actuator>"#
        );
        // A positive force lengthens the tendon, and so winds it on.
        let end = run(&model(&bodies, &rest), "--duration 1 --control 0=1");
        assert_close(joint(&end, "j", "velocity"), torque / 0.2, 1e-3);
    }
}

#[test]
fn a_tendon_through_an_eye_lifts_a_weight() {
    let bodies = format!(
        r#"<site name="from" pos="3 0 1"/><site name="eye" pos="0 0 1"/>
        <body name="w"><joint name="j" type="slide"/>{BALL}<site name="to"/></body>"#
    );
    let rest = r#"<tendon><spatial stiffness="100" damping="30" springlength="3.5">
        <site site="from"/><site site="eye"/><site site="to"/>
    </spatial></tendon>"#;
    assert_close(joint(&run(&model(&bodies, rest), "--duration 3"), "j", "position"), 0.5 - 2.0 * G / 100.0, 1e-4);
    let loose = model(&bodies.replace(r#"<joint name="j" type="slide"/>"#, "<freejoint/>"), rest);
    assert_close(vector(&run(&loose, "--duration 3")["bodies"]["w"]["position"]).z, 0.5 - 2.0 * G / 100.0, 1e-3);
}

#[test]
fn a_rope_over_two_eyes_is_atwood_s_machine() {
    let weight = |name: &str, x: f64, mass: f64| {
        format!(
            r#"<site name="over_{name}" pos="{x} 0 3"/>
            <body name="{name}" pos="{x} 0 0"><freejoint/><geom size="0.1" mass="{mass}"/><site name="{name}"/></body>"#
        )
    };
    let rope = r#"<tendon><spatial range="0 8">
        <site site="light"/><site site="over_light"/><site site="over_heavy"/><site site="heavy"/>
    </spatial></tendon>"#;
    let end = run(&model(&(weight("light", -1.0, 1.0) + &weight("heavy", 1.0, 3.0)), rope), "--duration 1");
    let fall = 0.5 * G * (3.0 - 1.0) / (3.0 + 1.0);
    assert_close(vector(&end["bodies"]["heavy"]["position"]).z, -fall, 0.01);
    assert_close(vector(&end["bodies"]["light"]["position"]).z, fall, 0.01);
}

#[test]
fn equalities_couple_joints_and_tie_bodies() {
    let bodies = ["a", "b", "c", "d", "e"].map(|name| slider(name, "")).concat()
        + &format!(r#"<body name="hung" pos="0 0 -1"><freejoint/>{BALL}</body>"#);
    let rest = r#"<tendon><fixed name="sum">
            <joint joint="c" coef="1"/><joint joint="d" coef="1"/><joint joint="e" coef="-1"/>
        </fixed></tendon>
        <equality>
            <joint joint1="a" joint2="b" polycoef="0 -2"/>
            <tendon tendon1="sum"/>
            <connect body1="hung" anchor="0 0 1"/>
        </equality>"#;
    let end = run(&model(&bodies, rest), "--duration 1");
    // Gravity, projected onto what each constraint allows.
    assert_close(joint(&end, "b", "velocity"), G / 5.0, 5e-3);
    assert_close(joint(&end, "c", "velocity"), -2.0 * G / 3.0, 5e-3);
    assert_close(joint(&end, "e", "velocity"), -4.0 * G / 3.0, 5e-3);
    assert_close(vector(&end["bodies"]["hung"]["position"]).z, -1.0, 1e-3);
}

#[test]
fn a_box_sinks_at_its_terminal_speed() {
    let body = r#"<body name="box"><freejoint/><geom type="box" size="0.1 0.2 0.05" mass="4"/></body>"#;
    let speed = |fluid: &str| {
        let end = run(&model(body, &format!("<option {fluid}/>")), "--duration 3");
        -vector(&end["bodies"]["box"]["linear_velocity"]).z
    };
    assert_close(speed(r#"density="1000""#), (2.0 * 4.0 * G / (1000.0 * 0.2 * 0.4)).sqrt(), 1e-3);
    assert_close(speed(r#"viscosity="20""#), 4.0 * G / (3.0 * PI * 20.0 * 0.7 / 3.0), 1e-3);
}

#[test]
fn friction_follows_priority_and_condim() {
    let slide = |floor: &str, own: &str| {
        let bodies = format!(
            r#"<geom type="plane" size="1 1 1" {floor}/>
            <body name="box" pos="0 0 0.05"><freejoint/><geom type="box" size="0.3 0.3 0.05" {own}/></body>"#
        );
        let folder = model(&bodies, r#"<keyframe><key name="shoved" qvel="2 0 0 0 0 0"/></keyframe>"#);
        let end = run(&folder, "--keyframe shoved --duration 0.2");
        (2.0 - vector(&end["bodies"]["box"]["linear_velocity"]).x) / (0.2 * G)
    };
    assert_close(slide(r#"friction="0.6""#, r#"friction="0.2""#), 0.6, 0.01);
    assert_close(slide(r#"friction="0.6""#, r#"friction="0.2" priority="1""#), 0.2, 0.01);
    assert_close(slide(r#"friction="0.3""#, r#"friction="0.7" condim="1""#), 0.7, 0.01);
    assert_close(slide(r#"condim="1""#, r#"condim="1""#), 0.0, 0.01);
    assert_close(slide("", r#"condim="1" priority="1""#), 0.0, 0.01);
}

#[test]
fn sensors_read_a_turntable() {
    let bodies = r#"<geom type="plane" size="1 1 1"/>
        <body name="table" pos="0 0 2"><joint name="axle"/><geom size="0.1"/>
            <body name="load" pos="0.5 0 0"><geom size="0.1" mass="3"/><site name="imu"/><site name="eye" zaxis="0 0 -1"/></body>
        </body>
        <body pos="5 0 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="4"/>
            <site name="sole" type="box" size="0.11 0.11 0.02" pos="0 0 -0.09"/><site name="aside" pos="0.5 0 0"/>
        </body>"#;
    let rest = r#"<sensor>
            <accelerometer name="accel" site="imu"/><gyro name="gyro" site="imu"/><velocimeter name="speed" site="imu"/>
            <force name="force" site="imu"/><rangefinder name="range" site="eye"/><jointpos name="angle" joint="axle"/>
            <jointvel name="capped" joint="axle" cutoff="1.5"/><subtreecom name="com" body="load"/>
            <framepos name="seen" objtype="site" objname="imu" reftype="xbody" refname="table"/>
            <touch name="sole" site="sole"/><touch name="aside" site="aside"/>
        </sensor>
        <keyframe><key name="turning" qvel="2"/></keyframe>"#;
    let folder = model(bodies, rest);
    run(&folder, "--keyframe turning --duration 0.5 --sensors sensors.csv");
    let read = readings(&folder);
    for (name, exact) in [
        ("accel.0", -2.0),
        ("accel.2", G),
        ("gyro.2", 2.0),
        ("speed.1", 1.0),
        ("force.0", -6.0),
        ("force.2", 3.0 * G),
        ("range", 2.0),
        ("angle", 1.0),
        ("capped", 1.5),
        ("com.1", 0.5 * 1.0_f64.sin()),
        ("seen.0", 0.5),
        ("sole", 4.0 * G),
        ("aside", 0.0),
    ] {
        assert!((read(name) - exact).abs() <= 5e-3 * exact.abs(), "{name} is {}, not {exact}", read(name));
    }
    assert!(model(&slider("a", ""), "").refusal("run model.xml --sensors s.csv").contains("no sensors"));
}

#[test]
fn an_included_model_keeps_its_actuators() {
    let folder = model(&slider("a", ""), r#"<actuator><motor name="push" joint="a"/></actuator>"#);
    let includes = "include = [{ file = 'model.xml', name = 'one' }, { file = 'model.xml', name = 'two' }]";
    folder.write("scene.toml", &format!("gravity = [0, 0, 0]\n{includes}"));
    let end = folder.json("run scene.toml --duration 1 --control two::push=4");
    assert_close(joint(&end, "one::a", "velocity"), 0.0, 1e-6);
    assert_close(joint(&end, "two::a", "velocity"), 2.0, 1e-3);
}

#[test]
fn adhesion_holds_a_load_under_a_ceiling_up_to_its_force() {
    let ceiling = r#"<geom type="box" size="1 1 0.1" pos="0 0 1.1"/>"#;
    let cup = r#"<body name="cup" pos="0 0 0.9"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="2" gap="0.001"/></body>"#;
    let folder =
        model(&format!("{ceiling}{cup}"), r#"<actuator><adhesion body="cup" gain="40" ctrlrange="0 1"/></actuator>"#);
    let height = |flags: &str| vector(&run(&folder, flags)["bodies"]["cup"]["position"]).z;
    assert_close(height("--duration 1 --control 0=0.55"), 0.9, 2e-4);
    // It sinks at 0.81 m/s² through the 1 mm of its reach, and then falls freely.
    let held = (2.0 * 0.001 / 0.81_f64).sqrt();
    let fall = 0.001 + 0.81 * held * (0.5 - held) + G / 2.0 * (0.5 - held).powi(2);
    assert_close(height("--duration 0.5 --control 0=0.45"), 0.9 - fall, 0.01);
}

#[test]
fn adhesion_presses_through_contacts_and_pulls_both_bodies_within_its_reach() {
    let actuator = r#"<actuator><adhesion body="cup" gain="6" ctrlrange="0 1"/></actuator>"#;
    let cup = |keys: &str| {
        format!(
            r#"<body name="cup" pos="0 0 0.1"><freejoint/><site name="s" size="1"/><geom size="0.1" mass="2" {keys}/></body>"#
        )
    };
    let touch = r#"<sensor><touch name="load" site="s"/></sensor>"#;
    let resting = model(&format!(r#"<geom type="plane" size="1 1 1"/>{}"#, cup("")), &format!("{actuator}{touch}"));
    run(&resting, "--duration 0.5 --control 0=1 --sensors sensors.csv");
    assert_close(readings(&resting)("load"), 2.0 * G + 6.0, 0.01);

    let ball = r#"<body name="ball" pos="0.4 0 0.1"><freejoint/><geom size="0.1" mass="3"/></body>"#;
    for (gap, pull) in [(0.25, 6.0), (0.15, 0.0)] {
        let apart = model(&(cup(&format!("gap='{gap}'")) + ball), &format!("{WEIGHTLESS}{actuator}"));
        let end = run(&apart, "--duration 0.1 --control 0=1");
        assert_close(vector(&end["bodies"]["cup"]["linear_velocity"]).x, pull / 2.0 * 0.1, 1e-5);
        assert_close(vector(&end["bodies"]["ball"]["linear_velocity"]).x, -pull / 3.0 * 0.1, 1e-5);
    }
}
