//! What is read from MJCF, and what is refused.

use std::f64::consts::{FRAC_PI_2, PI};

use taut_formats::{LoadOptions, from_toml, to_toml};
use taut_scene::{AxisId, BodyKind, Geometry, Scene, Stiffness, Vec3};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says, body, warnings};

fn folder(text: &str) -> Folder {
    Folder::with(&[("m.xml", &format!("<mujoco>{text}</mujoco>")), ("cube.obj", CUBE_OBJ)])
}

#[track_caller]
fn read(text: &str) -> Scene {
    folder(text).load("m.xml").scene
}

#[track_caller]
fn assert_close(found: f64, exact: f64) {
    assert!((found - exact).abs() <= 1e-9 * exact.abs(), "{found} is not {exact}");
}

#[test]
fn every_form_of_orientation_gives_the_same_turn() {
    for (compiler, orientation) in [
        ("", r#"quat="2 2 2 2""#),
        ("", r#"euler="90 90 0""#),
        (r#"eulerseq="XYZ""#, r#"euler="90 0 90""#),
        ("", r#"axisangle="1 1 1 120""#),
        (r#"angle="radian""#, &format!(r#"euler="{FRAC_PI_2} {FRAC_PI_2} 0""#)),
        ("", r#"xyaxes="0 3 0 0 1 1""#),
    ] {
        let scene = read(&format!(r#"<compiler {compiler}/><worldbody><body name="b" {orientation}/></worldbody>"#));
        assert_near(body(&scene, "b").pose.rotation.rotate(Vec3::new(1.0, 2.0, 3.0)), [3.0, 1.0, 2.0]);
    }
}

#[test]
fn frames_place_what_they_hold() {
    let scene = read(
        r#"<worldbody><frame pos="1 0 0" zaxis="1 0 0"><frame pos="0 0 2">
            <body name="b" pos="0 0 3"/><geom size="1"/>
        </frame></frame></worldbody>"#,
    );
    assert_near(body(&scene, "b").pose.position, [6.0, 0.0, 0.0]);
    assert_near(body(&scene, "world").colliders[0].pose.position, [3.0, 0.0, 0.0]);
    assert_eq!(body(&scene, "b").kind, BodyKind::Fixed);
}

#[test]
fn classes_nest_and_lists_keep_what_an_element_leaves_out() {
    let scene = read(
        r#"<default><geom type="box" size="1 2 3" density="1"/>
            <default class="outer"><geom density="2"/><default class="inner"><geom size="4"/></default></default>
        </default>
        <worldbody>
            <body name="a"><geom/></body>
            <body name="b" childclass="outer"><geom/><body name="c"><geom class="inner"/></body></body>
            <body name="d" childclass="inner"><geom size="5 5" class="main"/></body>
        </worldbody>"#,
    );
    for (name, mass) in [("a", 48.0), ("b", 96.0), ("c", 384.0), ("d", 600.0)] {
        assert_close(body(&scene, name).mass_properties().mass, mass);
    }
}

#[test]
fn mass_comes_from_geoms_or_an_inertial_as_the_compiler_says() {
    let mass = |compiler: &str| {
        let scene = read(&format!(
            r#"<compiler {compiler}/><asset><mesh file="cube.obj" scale="2 1 -1"/></asset>
            <worldbody><body name="b">
                <inertial pos="0 0 1" mass="7" diaginertia="1 1 1"/>
                <geom type="mesh" mesh="cube" density="3"/>
                <geom type="cylinder" size="1" fromto="0 0 0 0 4 0" density="1" group="4"/>
            </body></worldbody>"#
        ));
        body(&scene, "b").mass_properties()
    };
    assert_close(mass("").mass, 7.0);
    assert_close(mass(r#"boundmass="9""#).mass, 9.0);
    assert_close(mass(r#"settotalmass="14""#).inertia.0[0][0], 2.0);
    assert_close(mass(r#"inertiafromgeom="true""#).mass, 6.0 + 4.0 * PI);
    let cube = mass(r#"inertiafromgeom="true" inertiagrouprange="0 3""#);
    assert_near(cube.center, [1.0, 0.5, -0.5]);
    assert_close(cube.inertia.0[2][2], 6.0 * (4.0 + 1.0) / 12.0);
}

#[test]
fn springs_and_servos_are_tuned_to_the_inertia() {
    let scene = read(
        r#"<worldbody><body><joint name="a" type="slide" armature="1"/><geom size="1" mass="2"/>
            <body><joint name="b" type="slide" springdamper="0.5 2"/><geom size="1" mass="6"/></body>
        </body></worldbody>
        <actuator><position joint="a" kp="4" dampratio="0.5"/></actuator>"#,
    );
    // With `a` free, `b` moves the reduced mass of 3 kg and 6 kg. With `b` held, `a` moves 9 kg.
    let axis = scene.joints[1].axes[0];
    let Stiffness::Physical { stiffness, .. } = axis.spring.unwrap().stiffness else { panic!("{axis:?}") };
    assert_close(stiffness, 2.0);
    assert_close(axis.damping, 8.0);
    assert_close(scene.rig.actuators[0].bias[2], -6.0);
}

/// Whether the engine would let the first colliders of two bodies meet.
fn touch(scene: &Scene, a: &str, b: &str) -> bool {
    let ends = [a, b].map(|name| scene.body_index(name));
    let mut joints = scene.joints.iter().filter(|joint| !joint.collide);
    let is_jointed = joints.any(|joint| ends.contains(&joint.parent) && ends.contains(&Some(joint.child)));
    !is_jointed && body(scene, a).colliders[0].filter.touches(body(scene, b).colliders[0].filter, scene.filter_rule)
}

#[test]
fn a_long_chain_touches_all_but_its_neighbours_and_its_exclusions() {
    const LINKS: usize = 60;
    let open: String =
        (0..LINKS).map(|i| format!(r#"<body name="{i}"><joint/><joint axis="1 0 0"/><geom size="1"/>"#)).collect();
    let scene = read(&format!(
        r#"<worldbody><geom size="1"/>{open}{}
            <body name="ghost"><freejoint/><geom name="ghost" size="1" contype="0" conaffinity="0"/></body>
            <body name="ball"><freejoint/><geom name="ball" size="1"/></body>
        </worldbody>
        <contact><exclude body1="3" body2="9"/><pair geom1="ghost" geom2="ball"/></contact>"#,
        "</body>".repeat(LINKS)
    ));
    for a in 0..LINKS {
        let name = &a.to_string();
        for b in 0..a {
            assert_eq!(touch(&scene, name, &b.to_string()), a - b > 1 && [a, b] != [9, 3], "{a} and {b}");
        }
        assert!(touch(&scene, name, "world") && touch(&scene, name, "ball") && !touch(&scene, name, "ghost"));
    }
    assert!(touch(&scene, "ghost", "ball") && !touch(&scene, "ghost", "world"));
}

#[test]
fn a_keyframe_poses_and_moves_the_bodies() {
    let mut scene = read(
        r#"<worldbody><body name="base"><freejoint/><geom size="1"/>
            <body name="arm"><joint name="turn" ref="90"/><geom size="1" pos="2 0 0"/></body>
        </body></worldbody>
        <keyframe><key name="k" qpos="0 0 5 0 1 0 0 7.853981633974483" qvel="1 0 0 0 0 1 2"/></keyframe>"#,
    );
    let turn = AxisId { joint: 0, axis: 0 };
    assert_close(scene.joint_position(turn).unwrap(), FRAC_PI_2);
    assert!(scene.start_from("k") && !scene.start_from("other"));
    assert_close(scene.joint_position(turn).unwrap(), 2.5 * PI);
    // The base is upside down, and its spin is in its own frame.
    assert_near(body(&scene, "arm").pose.position, [0.0, 0.0, 5.0]);
    assert_near(body(&scene, "arm").angular_velocity, [0.0, 0.0, -3.0]);
    assert_near(body(&scene, "arm").linear_velocity, [1.0, -6.0, 0.0]);
}

#[test]
fn height_fields_and_binary_meshes_are_read() {
    let folder = folder(
        r#"<asset><hfield name="h" nrow="2" ncol="2" size="1 2 6 1" elevation="4 3 2 1"/><mesh file="t.msh"/></asset>
        <worldbody><geom type="hfield" hfield="h"/><body name="b"><geom type="mesh" mesh="t" density="6"/></body></worldbody>"#,
    );
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0].map(f32::to_bits);
    let words = [&[4, 0, 0, 4][..], &corners, &[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]].concat();
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    folder.put("t.msh", &bytes);
    let scene = folder.load("m.xml").scene;
    let Geometry::HeightField(field) = &scene.bodies[0].colliders[0].geometry else { panic!("no height field") };
    assert_near(field.point(0, 1), [-1.0, 2.0, 6.0]);
    assert_near(field.point(1, 0), [1.0, -2.0, 0.0]);
    assert_close(body(&scene, "b").mass_properties().mass, 1.0);
    folder.put("t.msh", &bytes[..bytes.len() - 4]);
    assert_says(&folder.refusal("m.xml"), &["t.msh", "not a whole"]);
}

#[test]
fn includes_are_joined_and_their_faults_name_their_own_file() {
    let folder = folder(r#"<worldbody><body name="a"><include file="parts/b.xml"/></body></worldbody>"#);
    folder.put(
        "parts/b.xml",
        r#"<mujocoinclude><body name="b" pos="1 0 0"><include file="c.xml"/></body></mujocoinclude>"#,
    );
    folder.put("parts/c.xml", r#"<mujoco><body name="c" pos="1 0 0"/></mujoco>"#);
    assert_near(body(&folder.load("m.xml").scene, "c").pose.position, [2.0, 0.0, 0.0]);
    assert_says(&folder.refusal("parts/b.xml"), &["part of a model"]);
    folder.put("parts/c.xml", "<mujoco>\n<geom size=\"-1\"/></mujoco>");
    assert_says(&folder.refusal("m.xml"), &["c.xml:2", "size = -1"]);
    folder.put("parts/c.xml", r#"<mujoco><include file="m.xml"/></mujoco>"#);
    assert_says(&folder.refusal("m.xml"), &["c.xml:1", "include each file once"]);
}

#[test]
fn what_would_change_the_motion_is_refused_by_name() {
    let arm = r#"<worldbody><body name="b"><joint name="i"/><joint name="j" type="slide"/><geom name="g" size="1"/>
        <site name="s"/></body><geom name="floor" size="1"/></worldbody>"#;
    let in_body = |text: &str| format!(r#"<worldbody><body><geom size="1"/>{text}</body></worldbody>"#);
    for (text, name) in [
        (&in_body("<flexcomp/>")[..], "flexes"),
        (&in_body("<composite/>"), "<composite>"),
        (&in_body(r#"<joint type="ball" range="0 30"/>"#), "ball joint"),
        (&in_body(r#"<joint type="free" damping="1"/>"#), "damping on a free joint"),
        (&in_body(r#"<joint dampnig="1"/>"#), "did you mean `damping`?"),
        (r#"<extension><plugin plugin="cable"/></extension>"#, "plugins"),
        (r#"<actuator><muscle joint="i"/></actuator>"#, "muscles"),
        (r#"<default><muscle/></default><actuator><general joint="i"/></actuator>"#, "muscles"),
        (r#"<actuator><general joint="i" gaintype="muscle"/></actuator>"#, "muscles"),
        (r#"<actuator><dcmotor joint="i"/></actuator>"#, "<dcmotor>"),
        (r#"<actuator><motor site="s"/></actuator>"#, "actuators on a site"),
        (r#"<equality><joint joint1="i" joint2="j" polycoef="0 1 2"/></equality>"#, "not linear"),
        (r#"<contact><pair geom1="g" geom2="floor" friction="3 3"/></contact>"#, "a pair's own friction"),
        (
            r#"<tendon><fixed armature="1"><joint joint="i" coef="1"/><joint joint="j" coef="1"/></fixed></tendon>"#,
            "armature",
        ),
    ] {
        assert_says(&folder(&format!("{arm}\n{text}")).refusal("m.xml"), &["m.xml:3", "does not support", name]);
    }
    let loaded = folder(&format!(r#"{arm}<sensor><magnetometer site="s"/></sensor>"#)).load("m.xml");
    assert_says(&warnings(&loaded), &["<magnetometer>", "left out"]);
}

#[test]
fn a_whole_model_survives_toml() {
    let loaded = Folder::with(&[("m.xml", include_str!("samples/arm.xml")), ("cube.obj", CUBE_OBJ)]).load("m.xml");
    assert_eq!(warnings(&loaded), "");
    let rig = &loaded.scene.rig;
    assert_eq!([rig.actuators.len(), rig.tendons.len(), rig.sensors.len(), rig.keyframes.len()], [3, 3, 4, 1]);
    let text = to_toml(&loaded.scene).unwrap();
    let again = from_toml(&text, "", &LoadOptions::default()).unwrap().scene;
    assert_eq!(&again.rig, rig);
    assert_eq!(to_toml(&again).unwrap(), text);
}

#[test]
fn a_subtree_sensor_that_would_miss_free_bodies_is_left_out_with_a_warning() {
    let loaded = folder(
        r#"<worldbody><body name="ball"><freejoint/><geom size="1"/><body><geom size="1"/></body></body></worldbody>
        <sensor><subtreecom name="all" body="world"/><subtreecom name="own" body="ball"/></sensor>"#,
    )
    .load("m.xml");
    assert_eq!(loaded.scene.rig.sensors.iter().map(|sensor| sensor.name.as_str()).collect::<Vec<_>>(), ["own"]);
    assert!(warnings(&loaded).contains("<subtreecom>"));
}
