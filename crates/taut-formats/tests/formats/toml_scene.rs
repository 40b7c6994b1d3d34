use std::fs;

use taut_formats::{LoadOptions, from_toml, load, to_toml};
use taut_scene::{AxisId, Geometry, JointKind, Scene, Target, Vec3};

const SAMPLE: &str = include_str!("samples/version1.toml");

fn read(text: &str) -> Scene {
    from_toml(text, "", &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}")).scene
}

fn refusal(text: &str) -> String {
    from_toml(text, "", &LoadOptions::default()).unwrap_err().to_string()
}

/// Loads `main.toml` from a folder of these files.
fn read_files(files: &[(&str, &str)]) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let loaded = load(folder.path().join("main.toml"), &LoadOptions::default());
    loaded.map(|loaded| loaded.scene).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_at(scene: &Scene, name: &str, expected: [f64; 3]) {
    let found = scene.bodies[scene.body_index(name).unwrap()].pose.position;
    assert!((found - expected.into()).length() < 1e-12, "{name} is at {found:?}");
}

#[test]
fn version_one_sample_is_read() {
    let scene = read(SAMPLE);
    assert_eq!((scene.dt, scene.bodies.len(), scene.joints.len()), (Some(1.0 / 120.0), 22, 8));
    assert_at(&scene, "wall_1_0", [0.0, 25.0, 0.76]);
    let [mane, cord] = &scene.hair[..] else { panic!("{} patches of hair", scene.hair.len()) };
    assert_eq!((mane.body, mane.groom.strand_count(), mane.settings.stiffness), (scene.body_index("c"), 3, 3.0));
    assert_eq!(cord.groom.pinned(), [true, true, false, true]);
    let belt = &scene.bodies[1].colliders[0];
    assert_eq!((belt.material.friction, belt.density, belt.filter.mask), (0.4, 1200.0, 255));
    assert_eq!(belt.material.grain.unwrap().direction, Vec3::new(0.6, 0.8, 0.0));
    let Geometry::Mesh(mirrored) = &scene.bodies[1].colliders[2].geometry else { panic!("not a mesh") };
    assert_eq!((mirrored.vertices[1].x, mirrored.triangles[0]), (2.0, [0, 2, 1]));
    let wheel = &scene.joints[scene.joint_index("wheel").unwrap()];
    assert!(matches!(wheel.axes[0].target, Some(Target::Position(at)) if (at - 7.0).abs() < 1e-12));
}

#[test]
fn written_scene_reads_back_exactly() {
    let mut scene = read(SAMPLE);
    let text = to_toml(&scene).unwrap();
    let mut again = read(&text);
    assert_eq!(to_toml(&again).unwrap(), text);
    let wheel = AxisId { joint: scene.joint_index("wheel").unwrap(), axis: 0 };
    assert_eq!(again.joint_position(wheel), scene.joint_position(wheel));
    for either in [&mut scene, &mut again] {
        either.joints[wheel.joint].axes[0].start = 0.0;
    }
    assert_eq!(again, scene);
}

#[test]
fn innermost_material_key_wins() {
    let scene = read(
        "defaults = { friction = 0.1, restitution = 0.1, density = 1, rolling_resistance = 0.1 }
         materials.rubber = { friction = 0.2, restitution = 0.2, density = 2 }
         [[body]]\nmaterial = 'rubber'\nfriction = 0.3\nrestitution = 0.3\ncollider = [{ box = 1, friction = 0.4 }]",
    );
    let density = scene.bodies[0].colliders[0].density;
    let material = scene.bodies[0].colliders[0].material;
    assert_eq!([material.rolling_resistance, density, material.restitution, material.friction], [0.1, 2.0, 0.3, 0.4]);
}

#[test]
fn mass_is_spread_as_the_shape_spreads_it() {
    let inertial = read("[[body]]\nsphere = 0.5\nmass = 10").bodies[0].mass_properties();
    assert!(inertial.mass == 10.0 && (inertial.inertia.0[2][2] - 1.0).abs() < 1e-15);
}

#[test]
fn generators_rest_their_bodies_on_each_other() {
    let scene = read(
        "stack = [{ box = [1, 1, 2], count = 3, position = [5, 0, 1] }]
         pyramid = [{ box = 1, base = 4 }, { box = 1, base = 3, square = true }]
         wall = [{ box = [2, 1, 1], columns = 3, rows = 2, rpy = [0, 0, '90 deg'] }]
         grid = [{ sphere = 0.5, count = [2, 3, 4], gap = 0.1 }]",
    );
    assert_eq!(scene.bodies.len(), 3 + 10 + 14 + 5 + 24);
    assert_at(&scene, "stack_2", [5.0, 0.0, 6.0]);
    assert_at(&scene, "pyramid_1_0", [-1.0, 0.0, 1.5]);
    assert_at(&scene, "pyramid2_1_3", [0.5, 0.5, 1.5]);
    assert_at(&scene, "wall_1_1", [0.0, 1.0, 1.5]);
    assert_at(&scene, "grid_1_2_3", [0.55, 1.1, 3.8]);
}

#[test]
fn bridge_has_closed_level_hinges_at_both_ends_of_every_plank() {
    let scene = read(
        "[[rope]]\nfrom = [0, 0, 0]\nto = [4, 0, 0]\nsag = 1\nlinks = 2\nplank = [1, 0.1]
         joint.type = 'hinge'\ntie_from = 'world'\ntie_to = 'later'
         [[body]]\nname = 'later'\nbox = 1",
    );
    assert_at(&scene, "rope_1", [3.0, 0.0, -0.5]);
    assert_eq!(
        scene.joints.iter().map(|joint| (joint.parent, joint.child)).collect::<Vec<_>>(),
        [(None, 0), (Some(0), 1), (Some(1), 2)]
    );
    for joint in &scene.joints {
        let parent = scene.pose_of(joint.parent);
        let child = scene.pose_of(Some(joint.child));
        assert!(joint.kind == JointKind::Hinge && joint.offset(parent, child).position.length() < 1e-14);
        assert!(((child * joint.child_frame).rotation.rotate(Vec3::Z).y.abs() - 1.0).abs() < 1e-14);
    }
}

#[test]
fn rod_takes_its_length_from_the_bodies() {
    let scene = read("body = [{ box = 1, position = [3, 4, 0] }]\njoint = [{ type = 'rod', child = 'body' }]");
    assert_eq!([scene.joints[0].axes[0].lower, scene.joints[0].axes[0].upper], [5.0, 5.0]);
}

#[test]
fn faults_name_the_line_the_key_the_value_and_the_cure() {
    let cases = [
        ("[[body]]\nspere = 1", "line 2: spere = 1: this key is not known here; did you mean `sphere`?"),
        ("[[body]]\n\nsphere = -0.5", "line 3: sphere = -0.5: this is out of range; give a finite number above zero"),
        ("[[body]]\nbox = 1\nmass = nan", "line 3: mass = nan: this is not a number"),
        ("[[body]]\nbox = [1, 2]", "line 2: box = [1, 2]: the list's length is 2; give 3 values"),
        ("[[body]]\nbox = 1\nsphere = 1", "line 3: sphere = 1: `box` is given too"),
        ("[[body]]\nbox = 1\ntype = 'fixd'", "did you mean `fixed`?"),
        ("[[body]]\nbox = 1\ntype = 'fixed'\nvelocity = [1, 0, 0]", "line 4: velocity = [1, 0, 0]: a fixed body"),
        ("[[body]]\nplane = true", "line 1: [[body]]: a plane or a height field has no mass"),
        ("[[body]]\nbox = [1, 1,", "line 2: box = [1, 1,: this is not valid TOML"),
        ("[[body]]\nname = 'a'\n[[body]]\nname = 'a'", "line 4: name = 'a': there is already a body named `a`"),
        (
            "[[body]]\nname = 'door'\n[[joint]]\ntype = 'hinge'\nchild = 'dor'",
            "line 5: child = 'dor': there is no such",
        ),
        (
            "body = [{}]\njoint = [{ type = 'hinge', child = 'body', rx = 'locked' }]",
            "no such axis; did you mean `rz`?",
        ),
        ("body = [{}]\njoint = [{ type = 'weld', child = 'body', limits = [0, 1] }]", "a weld has no axis"),
        ("[[body]]\nmesh = { vertices = [[0, 0, 0]], triangles = [[0, 0, 7]] }", "triangles = 7: this is out of range"),
        ("[[body]]\nmesh = 'absent.obj'", "line 2: mesh = 'absent.obj': there is no file at absent.obj"),
        ("[[stack]]\nbox = 1", "line 1: [[stack]]: `count` is missing"),
        ("[[grid]]\nbox = 1\ncount = [9999, 9999, 9999]", "past its limit"),
        ("version = 2\nnovelty = 1", "line 1: version = 2: this taut reads scene files up to version 1; upgrade taut"),
        ("[[body]]\nbox = 1\nground = true", "move it above the first section"),
        ("version =\u{a0}1", "replace the no-break space"),
        ("", "the file describes no body"),
    ];
    for (text, expected) in cases {
        assert!(refusal(text).contains(expected), "{text:?} gave: {}", refusal(text));
    }
}

#[test]
fn no_cut_or_missing_line_of_the_sample_panics() {
    let lines: Vec<&str> = SAMPLE.lines().collect();
    let mut refused = 0;
    for index in 0..lines.len() {
        let half = &lines[index][..lines[index].len() / 2];
        for damaged in [[&lines[..index], &[half]].concat(), [&lines[..index], &lines[index + 1..]].concat()] {
            refused += usize::from(from_toml(&damaged.join("\n"), "", &LoadOptions::default()).is_err());
        }
    }
    assert!(refused > lines.len() / 2);
}

#[test]
fn mesh_file_is_found_beside_the_scene_and_read_once() {
    let wedge = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    let main =
        r"body = [{ mesh = 'wedge.obj' }, { mesh = 'wedge.obj' }, { hull = { file = '.\wedge.obj', scale = 2 } }]";
    let scene = read_files(&[("main.toml", main), ("wedge.obj", wedge)]).unwrap();
    let address = |body: usize| scene.bodies[body].colliders[0].geometry.shared_address();
    assert_eq!(address(0), address(1));
    assert!((scene.bodies[2].mass_properties().mass - 8000.0 / 6.0).abs() < 1e-9);
}

const ARM: &str = "
    defaults.group = 'arm'
    body = [{ name = 'base', box = 1 }, { name = 'hand', box = 1, position = [2, 0, 0] }]
    joint = [{ name = 'elbow', type = 'hinge', parent = 'base', child = 'hand', anchor = [1, 0, 0] }]";

#[test]
fn included_robot_is_placed_posed_and_driven_by_name() {
    let main = "
        [[include]]\nfile = 'arm.toml'\nname = 'left'\nposition = [0, 0, 5]\nfixed_base = true\njoints.elbow = '90 deg'
        [[include]]\nfile = 'arm.toml'\nname = 'right'\njoints = { '*' = { hold = true }, 'e*b*w' = { target_velocity = 2 } }";
    let scene = read_files(&[("main.toml", main), ("arm.toml", ARM)]).unwrap();
    assert_at(&scene, "left::hand", [1.0, 1.0, 5.0]);
    let target = |name| scene.joints[scene.joint_index(name).unwrap()].axes[0].target;
    assert!(matches!(target("left::elbow"), Some(Target::Position(at)) if (at.to_degrees() - 90.0).abs() < 1e-12));
    assert_eq!(target("right::elbow"), Some(Target::Velocity(2.0)));
    assert_eq!(scene.joints[scene.joint_index("left::fixed_base").unwrap()].parent_frame.position.z, 5.0);
    assert_ne!(scene.bodies[0].group, scene.bodies[2].group);
}

#[test]
fn bad_includes_are_refused_at_their_place() {
    let refusal = |main, other| read_files(&[("main.toml", main), ("other.toml", other)]).unwrap_err();
    let cycle = refusal("[[include]]\nfile = 'other.toml'", "\n[[include]]\nfile = './main.toml'");
    assert!(cycle.contains("other.toml:3: file = './main.toml': this file would include itself"), "{cycle}");
    assert!(refusal("[[include]]\nfile = 'other.toml'\njoints.elbo = 1", ARM).contains("did you mean `elbow`?"));
}

#[test]
fn scenes_in_the_manual_are_read() {
    let Ok(manual) = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scene-format.md")) else {
        return eprintln!("skipped: the manual is not beside this package");
    };
    let scenes: Vec<Scene> = manual
        .replace('\r', "")
        .split("```toml\n")
        .skip(1)
        .map(|rest| read(rest.split("```").next().unwrap()))
        .collect();
    assert!(scenes.len() >= 4 && scenes.iter().all(|scene| !scene.bodies.is_empty()));
}
