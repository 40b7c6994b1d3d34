//! Robots, from their files to their motion. The real ones are found through `TAUT_CORPUS`.

use std::path::{Path, PathBuf};

use taut::scene::Simulation;
use taut_formats::{LoadOptions, load};
use taut_scene::{AxisId, Body, Geometry, Scene, Simulator, Target, Vec3};

use crate::support::{Folder, assert_close, number, vector};

const ARM: &str = include_str!("../../../taut-formats/tests/formats/samples/arm.urdf");

fn corpus(path: &str) -> Option<PathBuf> {
    let corpus = std::env::var_os("TAUT_CORPUS");
    if corpus.is_none() {
        eprintln!("skipped: TAUT_CORPUS is not set");
    }
    Some(Path::new(&corpus?).join("robots").join(path))
}

/// A link with the same moment about every axis, and whatever else `inside` gives it.
fn link(name: &str, mass: f64, moment: f64, inside: &str) -> String {
    let inertia = format!("<inertia ixx='{moment}' iyy='{moment}' izz='{moment}'/>");
    format!("<link name='{name}'><inertial><mass value='{mass}'/>{inertia}</inertial>{inside}</link>")
}

fn shape(at: &str, geometry: &str) -> String {
    format!("<collision><origin xyz='{at}'/><geometry>{geometry}</geometry></collision>")
}

/// A joint that is named after its child.
fn joint(kind: &str, parent: &str, child: &str, inside: &str) -> String {
    format!("<joint name='{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{inside}</joint>")
}

/// A folder whose scene includes a robot made of these parts, with these joint keys.
fn robot(parts: &[String], top: &str, joints: &str) -> Folder {
    let folder = Folder::with_scene(&format!("{top}\n[[include]]\nfile = 'robot.urdf'\n[include.joints]\n{joints}"));
    folder.write("robot.urdf", &format!("<robot name='robot'>{}</robot>", parts.concat()));
    folder
}

#[test]
fn info_lists_links_joints_and_warnings() {
    let folder = Folder::empty();
    folder.write("arm.urdf", &ARM.replace("0 0 0.3\"/>\n  </joint>", "0 0 $(optenv RISE 0.3)\"/></joint>"));
    let info = folder.json("info arm.urdf");
    assert_close(number(&info["total_mass"]), 3.000_001, 1e-12);
    assert_eq!((number(&info["links"]["mount"]["mass"]), number(&info["links"]["base"]["colliders"])), (0.0, 1.0));
    assert_close(vector(&info["links"]["upper"]["position"]).z, 0.5, 1e-12);
    let shoulder = &info["joints"]["shoulder"];
    assert_eq!([&shoulder["type"], &shoulder["parent"], &shoulder["child"]], ["revolute", "mount", "upper"]);
    assert_close(vector(&shoulder["axis"]).y, 1.0, 1e-12);
    assert!(info["warnings"][0].as_str().unwrap().contains("riser"));
    assert!(folder.exits(0, "info arm.urdf").stdout.starts_with(b"arm: 4 links, 3 joints, 3.000001 kg\n"));
}

#[test]
fn flags_choose_joints_by_pattern_and_info_shows_their_caps() {
    let hinge = "<limit lower='-2' upper='2' effort='7' velocity='3'/>";
    let mut parts = vec![link("base", 1.0, 1.0, "")];
    for (kind, name) in [("revolute", "l_knee"), ("revolute", "r_knee"), ("revolute", "neck"), ("fixed", "l_eye")] {
        parts.extend([link(name, 1.0, 1.0, ""), joint(kind, "base", name, hinge)]);
    }
    let folder = robot(&parts, "", "");
    folder.exits(0, "convert robot.urdf robot.sdf");
    for (file, scope, suffix) in [("robot.urdf", "", ""), ("robot.sdf", "robot::", "_joint")] {
        let joints = &folder.json(&format!("info {file} --joint *_knee*=0.5 --lock l_*"))["joints"];
        let of = |name: &str, key: &str| number(&joints[format!("{scope}{name}{suffix}")][key]);
        assert_close(of("l_knee", "lower"), 0.5, 1e-12);
        assert_eq!([of("r_knee", "lower"), of("neck", "max_force"), of("neck", "max_speed")], [-2.0, 7.0, 3.0]);
    }
    let joints = &folder.json("run robot.urdf --joint *_knee=0.5 --duration 0.1")["joints"];
    for (name, position) in [("l_knee", 0.5), ("r_knee", 0.5), ("neck", 0.0)] {
        assert_close(number(&joints[name]["position"]), position, 1e-4);
    }
    let warnings = |flag: &str| folder.json(&format!("info robot.urdf --joint neck={flag}"))["warnings"].to_string();
    assert!(warnings("90").contains("past its limits of -2 to 2") && !warnings("90deg").contains("past"));
    assert!(folder.refusal("info robot.urdf --lock *_eye").contains("fits no joint that can move"));
}

#[test]
fn a_package_is_found_through_the_environment_or_the_search_path() {
    let folder = Folder::empty();
    let packages = tempfile::tempdir().unwrap();
    let meshes = packages.path().join("share/kit");
    std::fs::create_dir_all(&meshes).unwrap();
    std::fs::write(meshes.join("m.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let part = link("part", 1.0, 1.0, &shape("0 0 0", "<mesh filename='package://kit/m.obj'/>"));
    folder.write("r.urdf", &format!("<robot>{part}</robot>"));
    assert!(folder.refusal("info r.urdf").contains("Searched:"));
    let share = packages.path().join("share");
    for (variable, value) in
        [("AMENT_PREFIX_PATH", packages.path()), ("ROS_PACKAGE_PATH", &share), ("GZ_SIM_RESOURCE_PATH", &meshes)]
    {
        assert!(folder.command("info r.urdf").env(variable, value).output().unwrap().status.success(), "{variable}");
    }
    assert!(folder.command("info r.urdf --search-path").arg(share).output().unwrap().status.success());
}

#[test]
fn a_converted_robot_moves_as_the_original_does() {
    let folder = Folder::empty();
    folder.write("arm.urdf", ARM);
    let angle = |file: &str, joint: &str| {
        number(
            &folder.json(&format!("run {file} --fixed-base --precision f64 --duration 0.2"))["joints"][joint]["position"],
        )
    };
    let original = angle("arm.urdf", "shoulder");
    assert!(original > 0.5);
    for (file, joint) in [("arm.toml", "shoulder"), ("arm.sdf", "arm::shoulder")] {
        folder.exits(0, &format!("convert arm.urdf {file}"));
        assert_close(angle(file, joint), original, 1e-9);
    }
    assert!(folder.refusal("convert arm.urdf arm.json").contains(".toml, .sdf"));
    assert!(folder.refusal("convert arm.sdf ./arm.sdf").contains("overwrite"));
}

#[test]
fn a_mimic_passes_force_both_ways() {
    let slide = "<axis xyz='1 0 0'/><limit lower='-1' upper='1' effort='10' velocity='10'/>";
    let parts = [
        "<link name='world'/>".to_owned(),
        link("a", 0.1, 1e-4, ""),
        link("b", 0.1, 1e-4, ""),
        joint("prismatic", "world", "a", slide),
        joint("prismatic", "world", "b", &format!("{slide}<mimic joint='a' multiplier='-1'/>")),
    ];
    for push in ["a = { target_force = 0.2 }", "b = { target_force = -0.2 }"] {
        let joints =
            &robot(&parts, "gravity = [0, 0, 0]", push).json("run scene.toml --dt 0.001 --duration 0.2")["joints"];
        assert_close(number(&joints["a"]["position"]), 0.02, 0.02 * 0.02);
        assert_close(number(&joints["b"]["position"]), -0.02, 0.02 * 0.02);
    }
}

#[test]
fn a_declared_inertia_wins_over_the_shape() {
    let parts = [
        "<link name='world'/>".to_owned(),
        link("wheel", 1.0, 2e-5, &shape("0 0 0", "<cylinder radius='0.06' length='0.02'/>")),
        joint("continuous", "world", "wheel", "<axis xyz='0 0 1'/>"),
    ];
    let result = robot(&parts, "", "wheel = { target_force = 1e-4 }").json("run scene.toml --duration 1");
    assert_close(number(&result["joints"]["wheel"]["velocity"]), 5.0, 0.01);
}

/// How far a base strays over a minute, in m, once it has had a second to land.
fn drift(folder: &Folder, base: &str) -> f64 {
    /// The floor is laid 1 mm below the feet.
    const LANDING_TRAVEL: f64 = 2e-3;
    folder.exits(0, "run scene.toml --ground --duration 61 --no-sleep --log log.csv --log-every 60");
    let track = folder.track(base);
    assert!((track[0] - track[1]).length() < LANDING_TRAVEL, "the robot landed at {:?}", track[1]);
    track[1..].iter().map(|&place| (place - track[1]).length()).fold(0.0, f64::max)
}

#[test]
fn a_quadruped_on_servos_stands_still() {
    let mut parts = vec![link("trunk", 30.0, 1.0, &shape("0 0 0", "<box size='0.6 0.3 0.1'/>"))];
    for (leg, at) in ["0.3 0.15", "0.3 -0.15", "-0.3 0.15", "-0.3 -0.15"].into_iter().enumerate() {
        let hinge = |at: &str| {
            format!("<origin xyz='{at}'/><axis xyz='0 1 0'/><limit lower='-2' upper='2' effort='80' velocity='8'/>")
        };
        let thigh = format!("thigh{leg}");
        let shin = format!("shin{leg}");
        parts.extend([
            link(&thigh, 2.0, 0.02, ""),
            link(&shin, 0.6, 0.005, &shape("0 0 -0.3", "<sphere radius='0.03'/>")),
        ]);
        parts.extend([
            joint("revolute", "trunk", &thigh, &hinge(&format!("{at} 0"))),
            joint("revolute", &thigh, &shin, &hinge("0 0 -0.3")),
        ]);
    }
    let drift = drift(&robot(&parts, "", "'thigh*' = 0.6\n'shin*' = -1.2"), "trunk");
    assert!(drift < 1e-3, "{drift} m");
}

#[test]
fn anymal_stands_still() {
    let Some(file) = corpus("urdf/anymal_c/example-robot-data/robots/anymal_c_simple_description/urdf/anymal.urdf")
    else {
        return;
    };
    let stance = "'*_HAA' = 0\n'*F_HFE' = 0.6\n'*H_HFE' = -0.6\n'*F_KFE' = -1.0\n'*H_KFE' = 1.0";
    let folder = Folder::with_scene(&format!("[[include]]\nfile = {file:?}\n[include.joints]\n{stance}"));
    let drift = drift(&folder, "base");
    assert!(drift < 1e-3, "{drift} m");
    println!("ANYmal drifts {drift:.2e} m");
}

fn start_at(scene: &mut Scene, positions: &[(&str, f64)]) {
    for &(name, position) in positions {
        scene.set_joint_position(AxisId { joint: scene.joint_index(name).unwrap(), axis: 0 }, position).unwrap();
    }
}

/// Eases the servos' targets from one pose to another at 60 Hz.
fn sweep(simulation: &mut Simulation, from: &[(&str, f64)], to: &[(&str, f64)], seconds: u32) {
    for step in 1..=60 * seconds {
        let share = f64::from(step) / f64::from(60 * seconds);
        for ((name, from), (_, to)) in from.iter().zip(to) {
            simulation.drive(name, Target::Position(from + (to - from) * share * share * (3.0 - 2.0 * share))).unwrap();
        }
        simulation.step(Scene::DEFAULT_DT).unwrap();
    }
}

/// Reaches for a 64 g cube on a table, closes, lifts, and holds for 30 s. `poses` are raised and lowered, with the
/// gripper's joint last; `tip` is the link between the fingers.
fn assert_picks_up_a_cube(mut scene: Scene, tip: &str, [raised, lowered]: [&[(&str, f64)]; 2]) {
    const SIDE: f64 = 0.04;
    let tip = scene.body_index(tip).unwrap();
    scene.fix_bases();
    scene.settings.sleep = Some(false);
    start_at(&mut scene, lowered);
    let place = scene.bodies[tip].pose.position;
    start_at(&mut scene, raised);
    let lift = scene.bodies[tip].pose.position - place;
    let cube = scene.add_body(Body::dynamic("cube").with_position(place).with_collider(Geometry::cuboid([SIDE; 3])));
    scene.add_body(
        Body::fixed("table").with_position(place - Vec3::Z * SIDE).with_collider(Geometry::cuboid([0.3, 0.3, SIDE])),
    );
    let [gripping, carrying] =
        [lowered, raised].map(|pose| [&pose[..pose.len() - 1], &[(pose[pose.len() - 1].0, 0.0)]].concat());

    let mut simulation = Simulation::new(&scene).unwrap();
    for (from, to) in [(raised, lowered), (lowered, &gripping[..]), (&gripping, &carrying)] {
        sweep(&mut simulation, from, to, 2);
    }
    let lifted = simulation.body_state(cube).pose.position;
    sweep(&mut simulation, &carrying, &carrying, 30);
    let miss = (lifted - place - lift).length();
    let slip = (simulation.body_state(cube).pose.position - lifted).length();
    println!("the cube rose {:.3} m, missed its place by {miss:.2e} m and slipped {slip:.2e} m", lifted.z - place.z);
    assert!(lift.z > 0.1 && miss < 5e-3 && slip < 1e-4);
}

#[test]
fn a_gripper_with_a_mimic_picks_up_a_cube() {
    let slide = |axis: &str, travel: f64, effort: f64| {
        format!("<axis xyz='{axis}'/><limit upper='{travel}' effort='{effort}' velocity='0.5'/>")
    };
    let finger =
        |name: &str, y: f64| link(name, 0.1, 1e-4, &shape(&format!("0 {y} 0"), "<box size='0.02 0.01 0.02'/>"));
    let parts = [
        "<link name='world'/>".to_owned()
            + &link("hand", 2.0, 0.01, "")
            + &finger("left", 0.005)
            + &finger("right", -0.005),
        joint("prismatic", "world", "hand", &slide("0 0 1", 1.0, 200.0)),
        joint("prismatic", "hand", "left", &slide("0 1 0", 0.04, 20.0)),
        joint("prismatic", "hand", "right", &(slide("0 -1 0", 0.04, 20.0) + "<mimic joint='left'/>")),
    ];
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("gripper.urdf");
    std::fs::write(&file, format!("<robot>{}</robot>", parts.concat())).unwrap();
    let scene = load(file, &LoadOptions::default()).unwrap().scene;
    assert_picks_up_a_cube(scene, "hand", [&[("hand", 0.4), ("left", 0.035)], &[("hand", 0.1), ("left", 0.035)]]);
}

#[test]
fn panda_picks_up_a_cube() {
    let Some(file) = corpus("urdf/panda/panda.urdf") else { return };
    let names: Vec<String> =
        (1..=7).map(|number| format!("panda_joint{number}")).chain(["panda_finger_joint1".to_owned()]).collect();
    // The hand points straight down while joint 6 is joint 2 less joint 4.
    let pose = |shoulder: f64, elbow: f64| {
        let positions = [0.0, shoulder, 0.0, elbow, 0.0, shoulder - elbow, std::f64::consts::FRAC_PI_4, 0.035];
        names.iter().map(String::as_str).zip(positions).collect::<Vec<_>>()
    };
    let scene = load(file, &LoadOptions::default()).unwrap().scene;
    assert_picks_up_a_cube(scene, "panda_grasptarget", [&pose(-0.1, -2.2), &pose(0.3, -2.3)]);
}

/// Compares each body's position after a short run. Chaotic falls amplify the last digit of a joint's frame. So does colliding
/// again within a step, where a file starts its bodies in one place and they could leave by any side.
#[test]
fn every_real_file_moves_the_same_after_conversion() {
    let Some(root) = corpus("") else { return };
    let folder = Folder::empty();
    let mut open = vec![root];
    while let Some(path) = open.pop() {
        if path.is_dir() && !path.ends_with("invalid") {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.with_extension("expected.json").is_file() {
            let ends = |file: &Path| {
                let flags = "run --json --precision f64 --duration 0.1 --solver iterative";
                let output = folder.command(flags).arg(file).output().unwrap();
                serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["bodies"].take()
            };
            let original = ends(&path);
            let is_urdf = path.extension().unwrap() == "urdf";
            for copy in ["copy.toml", "copy.sdf"] {
                assert!(folder.command("convert").arg(&path).arg(copy).output().unwrap().status.success());
                let copied = ends(Path::new(copy));
                let count = |bodies: &serde_json::Value| {
                    bodies.as_object().unwrap().keys().filter(|name| *name != "world").count()
                };
                assert_eq!(count(&copied), count(&original));
                for (name, end) in copied.as_object().unwrap() {
                    let name = if is_urdf { name.rsplit("::").next().unwrap() } else { name };
                    let gap = (vector(&end["position"]) - vector(&original[name]["position"])).length();
                    assert!(gap < 1e-6, "{name} of {} is {gap} m off in {copy}", path.display());
                }
            }
        }
    }
}
