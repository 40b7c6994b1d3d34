//! MJCF's `<attach>` and `<replicate>`, and the `<mujoco>` block of a URDF. MuJoCo 4.2 reads them the same way.

use std::f64::consts::PI;

use taut_scene::{Activation, Geometry, Scene, Vec3};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says, body, warnings};

/// In radians, with its own folder of meshes and its own defaults.
const ARM: &str = "<mujoco model='arm'><compiler angle='radian' meshdir='meshes' boundmass='2'/>
    <default><geom size='0.01'/><default class='paw'><geom type='mesh' mesh='cube'/></default></default>
    <asset><mesh file='cube.obj'/></asset>
    <worldbody><geom name='floor' size='0.2'/><frame name='shelf' pos='0 0 5' childclass='paw'>
        <body name='upper' pos='1 0 0' euler='0 0 1.5707963267948966'><joint name='shoulder' range='-1 1'/><geom class='main'/>
            <body name='hand' pos='1 0 0'><joint name='wrist'/><geom/></body></body></frame></worldbody>
    <actuator><motor name='lift' joint='shoulder'/><motor name='turn' joint='wrist'/></actuator>
    <sensor><actuatorpos name='angle' actuator='turn'/></sensor>
    <keyframe><key name='home' qpos='0.1 0.2' ctrl='3 4'/></keyframe></mujoco>";

fn folder(text: &str) -> Folder {
    let model = format!("<mujoco>{text}</mujoco>");
    Folder::with(&[("m.xml", &model), ("arm/arm.xml", ARM), ("arm/meshes/cube.obj", CUBE_OBJ)])
}

/// A model with a cart that holds this.
fn cart(inside: &str) -> String {
    format!(
        "<default><geom size='1'/></default><asset><model file='arm/arm.xml'/></asset>
        <worldbody><body name='cart' pos='0 0 1'><joint name='rail' type='slide'/><geom/>{inside}</body></worldbody>
        <actuator><motor name='drive' joint='rail'/></actuator>"
    )
}

fn actuators(scene: &Scene) -> String {
    scene.rig.actuators.iter().map(|actuator| actuator.name.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn attached_model_keeps_its_own_units_defaults_and_meshes() {
    let twice = "<attach model='arm' body='upper' prefix='a/'/>
        <frame euler='0 0 90'><attach model='arm' body='upper' prefix='b/'/></frame>";
    let loaded = folder(&cart(twice)).load("m.xml");
    let mut scene = loaded.scene.clone();
    assert_eq!(warnings(&loaded), "");
    assert_near(body(&scene, "a/hand").pose.position, [1.0, 1.0, 1.0]);
    assert_near(body(&scene, "b/hand").pose.position, [-1.0, 1.0, 1.0]);
    assert_eq!(scene.joints[1].axes[0].upper, 1.0);
    let mass = |name: &str| body(&scene, name).mass_properties().mass;
    assert!((mass("cart") - 4000.0 / 3.0 * PI).abs() + (mass("a/hand") - 1000.0).abs() < 1e-9);
    assert_eq!(mass("b/upper"), 2.0);
    let [a, b] = ["a/hand", "b/hand"].map(|name| body(&scene, name).visuals[0].geometry.shared_address());
    assert!(a.is_some() && a == b);
    assert_eq!(actuators(&scene), "drive a/lift a/turn b/lift b/turn");
    assert_eq!(scene.rig.sensors[1].name, "b/angle");

    assert!(scene.start_from("b/home"));
    assert_eq!(
        scene.rig.actuators.iter().map(|actuator| actuator.control).collect::<Vec<_>>(),
        [0.0, 0.0, 0.0, 3.0, 4.0]
    );
    assert_near(body(&scene, "a/hand").pose.position, [1.0, 1.0, 1.0]);
    assert_near(body(&scene, "b/hand").pose.position, [-0.1_f64.cos(), 1.0 - 0.1_f64.sin(), 1.0]);
}

#[test]
fn attach_takes_a_body_a_frame_or_a_world_with_what_refers_to_it_alone() {
    for (what, height, geoms_on_cart, expected) in [
        ("body='hand'", 1.0, 1, "drive turn"),
        ("frame='shelf'", 6.0, 1, "drive lift turn"),
        ("", 6.0, 2, "drive lift turn"),
        ("body='world'", 6.0, 1, "drive lift turn"),
    ] {
        let text = cart(&format!("<attach model='arm' {what} prefix='a/'/>"));
        let scene = folder(&text).load("m.xml").scene;
        assert!((body(&scene, "a/hand").pose.position.z - height).abs() < 1e-12, "{what}");
        assert!(matches!(body(&scene, "a/hand").visuals[0].geometry, Geometry::Mesh(_)), "{what}");
        assert_eq!(body(&scene, "cart").visuals.len(), geoms_on_cart, "{what}");
        assert_eq!(actuators(&scene).replace("a/", ""), expected);
    }
}

#[test]
fn model_can_attach_a_copy_of_its_own_body() {
    let scene = folder(
        "<worldbody><body name='b' pos='1 0 0'><joint name='j'/><geom size='1'/></body>
        <frame pos='0 2 0'><attach body='b' prefix='other_'/></frame></worldbody>
        <actuator><motor name='m' joint='j'/></actuator>",
    );
    let scene = scene.load("m.xml").scene;
    assert_near(body(&scene, "other_b").pose.position, [1.0, 2.0, 0.0]);
    assert_eq!(actuators(&scene), "m other_m");
    assert_eq!(scene.joints[scene.rig.actuators[1].transmission[0].0.joint].name, "other_j");
}

#[test]
fn replicas_step_round_a_polygon_and_take_what_refers_to_them() {
    let loaded = folder(
        "<worldbody><site name='hook'/><body name='hub'><joint name='axle'/><geom size='1'/></body>
        <replicate count='10' offset='1 0 0' euler='0 0 90' sep='-'>
            <body name='b' pos='0 0 1'><joint name='j'/><geom size='1'/><site name='s'/></body></replicate></worldbody>
        <tendon><spatial name='t' stiffness='1'><site site='hook'/><site site='s'/></spatial></tendon>
        <equality><joint joint1='j' joint2='axle'/></equality>
        <actuator><motor name='pull' tendon='t'/><motor name='spin' joint='axle'/><motor name='one' joint='j-03'/></actuator>",
    );
    let loaded = loaded.load("m.xml");
    for (name, position) in [("b-00", [0.0, 0.0]), ("b-01", [1.0, 0.0]), ("b-02", [1.0, 1.0]), ("b-07", [0.0, 1.0])] {
        assert_near(body(&loaded.scene, name).pose.position, [position[0], position[1], 1.0]);
    }
    assert_near(body(&loaded.scene, "b-01").pose.rotation.rotate(Vec3::X), [0.0, 1.0, 0.0]);
    assert!(actuators(&loaded.scene).starts_with("spin one pull-00 pull-01 "));
    assert_eq!([loaded.scene.rig.tendons.len(), loaded.scene.couplings.len()], [10, 0]);
    assert_says(&warnings(&loaded), &["m.xml:5", "left out of the copies"]);
}

#[test]
fn replicates_nest_and_hold_attachments() {
    let grid = "<replicate count='2' offset='9 0 0' sep='_'><replicate count='2' offset='0 9 0'>
        <attach model='arm' body='upper' prefix='a/'/></replicate></replicate>";
    let scene = folder(&cart(grid)).load("m.xml").scene;
    assert_near(body(&scene, "a/upper0_1").pose.position, [10.0, 0.0, 1.0]);
    assert_near(body(&scene, "a/upper1_0").pose.position, [1.0, 9.0, 1.0]);
    assert!(actuators(&scene).starts_with("drive a/lift0_0 a/turn0_0 a/lift1_0 a/turn1_0 a/lift0_1"));
}

#[test]
fn bad_expansions_are_refused_at_their_own_line() {
    let replicate = |count: u32, inside: &str| format!("<replicate count='{count}'>{inside}</replicate>");
    let itself = "<asset><model name='me' file='m.xml'/></asset><worldbody><attach model='me' prefix='x'/></worldbody>";
    for (text, words) in [
        (cart("<attach model='arms' prefix='a'/>"), &["m.xml:2", "did you mean `arm`?"][..]),
        (cart("<attach model='arm' body='foot' prefix='a'/>"), &["foot", "that model has no body"]),
        (cart("<attach body='cart' prefix='a'/>"), &["attach it after its end"]),
        (cart(&"<attach model='arm' prefix='a'/>".repeat(2)), &["arm.xml:3", "another mesh has this name"]),
        (cart(&replicate(2, "<joint/>")), &["put it in a <body>"]),
        (cart(&replicate(u32::MAX, "")), &["expands to over 500000 elements"]),
        (cart(&replicate(1000, &replicate(1000, "<site/>"))), &["expands to over 500000 elements"]),
        (cart("<replicate count='-1'/>"), &["not a whole number"]),
        (itself.to_owned(), &["attached to itself"]),
    ] {
        assert_says(&folder(&text).refusal("m.xml"), words);
    }
}

#[test]
fn models_that_attach_each_other_twice_over_are_refused_before_they_explode() {
    let folder = Folder::with(&[("30.xml", "<mujoco><worldbody><site/></worldbody></mujoco>")]);
    for level in 0..30 {
        let asset = format!("<asset><model name='next' file='{}.xml'/></asset>", level + 1);
        let world = "<worldbody><attach model='next' prefix='a'/><attach model='next' prefix='b'/></worldbody>";
        folder.put(&format!("{level}.xml"), format!("<mujoco>{asset}{world}</mujoco>"));
    }
    assert_says(&folder.refusal("0.xml"), &["expands to over 500000 elements"]);
}

#[test]
fn cylinder_is_a_lagging_piston() {
    let piston = "<actuator><cylinder joint='rail' diameter='2' timeconst='0.05' bias='1 -2 -3'/></actuator>";
    let scene = folder(&(cart("") + piston)).load("m.xml").scene;
    let actuator = &scene.rig.actuators[1];
    assert_eq!((actuator.gain, actuator.bias), ([PI, 0.0, 0.0], [1.0, -2.0, -3.0]));
    assert_eq!(actuator.dynamics, Activation::Filter { time_constant: 0.05 });
}

fn urdf(block: &str) -> Folder {
    let text = format!(
        "<robot name='r'><mujoco>{block}</mujoco>
        <link name='a'><inertial><mass value='3'/><inertia ixx='1' iyy='1' izz='4'/></inertial></link>
        <link name='b'><collision><geometry><mesh filename='package://gone/cube.obj'/></geometry></collision></link>
        <joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint></robot>"
    );
    Folder::with(&[("r.urdf", &text), ("parts/cube.obj", CUBE_OBJ)])
}

#[test]
fn urdf_block_finds_meshes_and_settles_masses() {
    for (settings, masses, moments) in [
        ("", [3.0, 0.0], [1.0, 4.0]),
        ("balanceinertia='true' boundmass='0.5' boundinertia='0.1'", [3.0, 0.5], [2.0, 2.0]),
        ("boundinertia='2.5' boundmass='1' settotalmass='8'", [6.0, 2.0], [5.0, 8.0]),
        ("inertiafromgeom='auto'", [3.0, 1000.0], [1.0, 4.0]),
    ] {
        let scene = urdf(&format!("<compiler meshdir='parts' strippath='true' {settings}/>")).load("r.urdf").scene;
        let [a, b] = ["a", "b"].map(|name| body(&scene, name).mass_properties());
        assert_near(Vec3::new(a.mass, b.mass, 0.0), [masses[0], masses[1], 0.0]);
        assert_near(a.inertia * Vec3::splat(1.0), [moments[0], moments[0], moments[1]]);
        assert_eq!(scene.dt, None);
    }
    assert_says(&urdf("<compiler meshdir='parts'/>").refusal("r.urdf"), &["package://gone/cube.obj", "not found"]);
}

#[test]
fn urdf_block_gives_its_options_and_warns_of_the_rest() {
    let loaded = urdf(
        "<compiler meshdir='parts' strippath='true' balanceinertia='true' alignfree='true'/>
        <option timestep='0.004' gravity='0 0 -2' viscosity='1'/><actuator/>",
    );
    let loaded = loaded.load("r.urdf");
    assert_eq!((loaded.scene.dt, loaded.scene.gravity.z), (Some(0.004), -2.0));
    assert_eq!(loaded.warnings.len(), 4);
    assert_says(
        &warnings(&loaded),
        &["alignfree", "no fluid drag", "MuJoCo reads only", "that of its shapes in MuJoCo"],
    );
}
