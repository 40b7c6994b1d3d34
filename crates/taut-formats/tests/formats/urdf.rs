use std::fs;

use taut_formats::{LoadOptions, Loaded, load};
use taut_scene::{Assembly, BodyKind, Inertial, JointKind, Vec3};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says, axis, body, warnings};
use crate::meshes::{binary_stl, cube, gltf};

const ARM: &str = include_str!("samples/arm.urdf");

fn robot(inside: &str) -> Folder {
    Folder::with(&[("r.urdf", &format!("<robot name='r'>{inside}</robot>"))])
}

#[track_caller]
fn read(inside: &str) -> Loaded {
    robot(inside).load("r.urdf")
}

fn joint(name: &str, kind: &str, parent: &str, child: &str, inside: &str) -> String {
    format!("<joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{inside}</joint>")
}

fn pair(kind: &str, inside: &str) -> String {
    format!("<link name='b'/><link name='a'/>{}", joint("j", kind, "a", "b", inside))
}

fn meshed(address: &str) -> String {
    format!(
        "<robot name='r'><link name='limb'><collision><geometry><mesh filename='{address}'/></geometry></collision></link></robot>"
    )
}

#[test]
fn massless_links_keep_their_names_and_frames() {
    let loaded = Folder::with(&[("ARM.URDF", ARM)]).load("ARM.URDF");
    let scene = &loaded.scene;
    assert_eq!(scene.bodies.iter().map(|body| &body.name[..]).collect::<Vec<_>>(), ["base", "mount", "upper", "tool"]);
    assert_near(body(scene, "upper").pose.position, [0.0, 0.0, 0.5]);
    let assembly = Assembly::new(scene).unwrap();
    assert_eq!((assembly.scene.joints.len(), loaded.warnings.len(), assembly.warnings.len()), (1, 0, 0));
    let mass: f64 = assembly.scene.mass_properties().iter().map(|inertial| inertial.mass).sum();
    assert!((mass - 3.000_001).abs() < 1e-12);
}

#[test]
fn a_joint_keeps_its_axis_limits_and_dynamics() {
    let scene = Folder::with(&[("arm.urdf", ARM)]).load("arm.urdf").scene;
    let shoulder = scene.joints[1].axes[0];
    assert_near(axis(&scene, 1), [0.0, 1.0, 0.0]);
    assert_eq!([shoulder.lower, shoulder.upper, shoulder.max_force, shoulder.max_speed], [-1.0, 2.0, 30.0, 4.0]);
    assert_eq!([shoulder.damping, shoulder.friction], [0.1, 0.05]);
    assert_eq!(scene.bodies[0].visuals[0].color, Some([1.0, 0.5, 0.0, 1.0]));
}

#[test]
fn every_joint_type_is_read_with_x_as_its_default_axis() {
    for (name, kind) in [
        ("continuous", JointKind::Hinge),
        ("prismatic", JointKind::Slider),
        ("planar", JointKind::Planar),
        ("floating", JointKind::General),
        ("fixed", JointKind::Weld),
    ] {
        let loaded = read(&pair(name, "<origin rpy='0 0 1.5707963267948966'/><limit upper='1' effort='1'/>"));
        assert_eq!(
            (loaded.scene.joints[0].kind, loaded.joint_types[0], &loaded.scene.bodies[0].name[..]),
            (kind, name, "a")
        );
        if !matches!(kind, JointKind::General | JointKind::Weld) {
            assert_near(axis(&loaded.scene, 0), [0.0, 1.0, 0.0]);
            assert_eq!(loaded.scene.joints[0].axes[0].upper.is_finite(), name == "prismatic");
        }
    }
}

#[test]
fn an_exporters_blank_limit_frees_the_joint_but_equal_limits_lock_it() {
    let upper = |limit: &str| {
        let loaded = read(&pair("revolute", limit));
        assert_eq!(loaded.warnings.len(), 1);
        loaded.scene.joints[0].axes[0].upper
    };
    assert_eq!(upper("<limit lower='0' upper='0' effort='0' velocity='0'/>"), f64::INFINITY);
    assert_eq!(upper("<limit effort='5' velocity='1'/>"), 0.0);
}

#[test]
fn a_mimic_becomes_a_coupling() {
    let follower = joint("k", "continuous", "a", "c", "<mimic joint='j' multiplier='-2' offset='0.1'/>");
    let scene = read(&format!("{}<link name='c'/>{follower}", pair("continuous", ""))).scene;
    let mimic = &scene.couplings[0];
    assert_eq!((mimic.leader.joint, mimic.follower.joint, mimic.ratio, mimic.offset), (0, 1, -2.0, 0.1));
}

#[test]
fn a_root_named_world_is_fixed() {
    let scene = read(&format!("<link name='a'/><link name='world'/>{}", joint("j", "fixed", "world", "a", ""))).scene;
    assert_eq!([body(&scene, "world").kind, body(&scene, "a").kind], [BodyKind::Fixed, BodyKind::Dynamic]);
}

#[test]
fn a_root_of_no_mass_is_fixed_unless_it_can_be_a_mere_frame() {
    let link = |name: &str, mass: f64, rest: &str| {
        format!(
            "<link name='{name}'><inertial><mass value='{mass}'/><inertia ixx='{mass}' iyy='{mass}' izz='{mass}'/></inertial>{rest}</link>"
        )
    };
    let with_child =
        |kind: &str, rest: &str| link("a", 0.0, rest) + &link("b", 1.0, "") + &joint("j", kind, "a", "b", "");
    for inside in [link("a", 0.0, ""), with_child("continuous", ""), with_child("fixed", "<contact/>")] {
        let loaded = read(&inside);
        assert_eq!((loaded.scene.bodies[0].kind, warnings(&loaded)), (BodyKind::Fixed, String::new()), "{inside}");
    }
    let mut frame = read(&with_child("fixed", ""));
    assert_eq!(frame.scene.bodies[0].kind, BodyKind::Dynamic);
    assert_says(&warnings(&frame), &["r.urdf:1", "--fixed-base"]);
    frame.fix_bases();
    assert_eq!(warnings(&frame), "");
}

#[test]
fn slips_that_pybullet_reads_past_are_warnings() {
    let loaded =
        read(&pair("revolute", "<origin xyz='1 2 3 4'/><limit lower='-1.57.' upper='2.' effort='1' velocity='1'/>"));
    assert_near(body(&loaded.scene, "b").pose.position, [1.0, 2.0, 3.0]);
    assert_eq!((loaded.scene.joints[0].axes[0].lower, loaded.warnings.len()), (-1.57, 2));
    assert_says(&warnings(&loaded), &["read as 1 2 3,", "read as -1.57,"]);
    assert_says(&robot(&pair("fixed", "<origin xyz='0,5 1 2'/>")).refusal("r.urdf"), &["with a point"]);
}

#[test]
fn a_gltf_mesh_is_turned_from_y_up_except_in_gazebo() {
    let world = "<sdf version='1.9'><world name='w'><include><uri>r.urdf</uri></include></world></sdf>";
    let robot = meshed("m.gltf").replace("'m.gltf'", "'m.gltf' scale='1 1 3'");
    let folder = Folder::with(&[("r.urdf", &robot), ("w.sdf", world), ("m.gltf", &gltf().0)]);
    assert_near(folder.load("r.urdf").scene.bodies[0].bounds().unwrap().max, [0.0, -5.0, 3.0]);
    assert_near(folder.load("w.sdf").scene.bodies[0].bounds().unwrap().max, [0.0, 1.0, 18.0]);
}

#[test]
fn a_hull_that_fills_a_hollow_is_a_warning() {
    let far_cube = CUBE_OBJ.replace("v 0", "v 9").replace("v 1", "v 10");
    let (corners, faces) = far_cube.split_at(far_cube.find('f').unwrap());
    let backwards = |word: &str| word.parse().map_or(word.to_owned(), |corner: i32| (corner - 9).to_string());
    let faces: String =
        faces.lines().map(|face| face.split(' ').map(backwards).collect::<Vec<_>>().join(" ") + "\n").collect();
    let load = |between: &str| {
        let mesh = format!("{CUBE_OBJ}{between}\n{corners}{faces}");
        Folder::with(&[("r.urdf", &meshed("m.obj")), ("m.obj", &mesh)]).load("r.urdf")
    };
    assert_says(&warnings(&load("")), &["m.obj", "hollow", "--decompose"]);
    assert_eq!(warnings(&load("o second")), "");
}

#[cfg(unix)]
#[test]
fn meshes_are_sought_beside_a_link_and_then_beside_its_target() {
    let folder = Folder::with(&[("blobs/a", &meshed("m.obj")), ("blobs/m.obj", CUBE_OBJ), ("robot/other", "")]);
    std::os::unix::fs::symlink("../blobs/a", folder.path("robot/r.urdf")).unwrap();
    let width = || folder.load("robot/r.urdf").scene.bodies[0].bounds().unwrap().max.x;
    assert_eq!(width(), 1.0);
    folder.put("robot/m.obj", CUBE_OBJ.replace("v 1", "v 2"));
    assert_eq!(width(), 2.0);
}

fn inertia(mass: f64, entries: &str) -> (Inertial, String) {
    let shape = "<collision><geometry><sphere radius='0.5'/></geometry></collision>";
    let loaded = read(&format!(
        "<link name='odd'><inertial><mass value='{mass}'/><inertia {entries}/></inertial>{shape}</link>"
    ));
    (loaded.scene.bodies[0].inertial.unwrap(), warnings(&loaded))
}

#[test]
fn an_impossible_but_positive_inertia_is_used_as_written() {
    let (inertial, warning) = inertia(1.0, "ixx='1' iyy='1' izz='3'");
    assert_near(inertial.inertia * Vec3::splat(1.0), [1.0, 1.0, 3.0]);
    assert_says(&warning, &["\"odd\"", "as written"]);
}

#[test]
fn a_singular_or_negative_inertia_is_repaired() {
    for entries in
        ["ixx='1' iyy='1'", "ixx='1' iyy='1' izz='-1'", "ixx='1' iyy='1' izz='1' ixy='1' ixz='1' iyz='1'", ""]
    {
        let (inertial, warning) = inertia(2.0, entries);
        assert!(inertial.resists_every_turn() && inertial.mass == 2.0, "{entries}");
        assert_says(&warning, &["\"odd\"", "negative"]);
    }
    assert_near(inertia(2.0, "").0.inertia * Vec3::X, [0.2, 0.0, 0.0]);
    assert_near(inertia(2.0, "ixx='1' iyy='1'").0.inertia * Vec3::splat(1.0), [1.0, 1.0, 1e-3]);
}

#[test]
fn an_inertia_that_is_only_rounding_counts_as_zero() {
    for entries in ["ixz='2.4e-35'", "ixz='1.4e-20'", "ixx='1e-35' iyy='1e-35' izz='1e-35'"] {
        assert_near(inertia(2.0, entries).0.inertia * Vec3::splat(1.0), [0.2; 3]);
    }
    assert_eq!(inertia(2.0, "ixx='1e-9' iyy='1e-9' izz='1e-9'").0.inertia.0[0][0], 1e-9);
}

#[test]
fn a_package_is_found_among_the_files_ancestors_or_the_error_lists_the_places() {
    let folder = Folder::with(&[("arm/urdf/a.urdf", &meshed("package://arm/meshes/l.STL"))]);
    let mesh = folder.put("arm/meshes/l.STL", binary_stl(&cube()));
    assert_eq!(folder.load("arm/urdf/a.urdf").scene.bodies[0].colliders[0].geometry.kind_name(), "hull");
    let place = mesh.canonicalize().unwrap();
    fs::remove_file(&mesh).unwrap();
    assert_says(
        &folder.refusal("arm/urdf/a.urdf"),
        &["a.urdf:1", "link \"limb\"", place.to_str().unwrap(), "--search-path"],
    );
}

#[test]
fn a_package_is_found_by_its_manifest_in_a_workspace_or_in_another_case() {
    let folder = Folder::with(&[
        ("my robots/arm-main/package.xml", "<package><name>arm</name></package>"),
        ("my robots/arm-main/Meshes/big cube.OBJ", CUBE_OBJ),
        ("my robots/arm-main/urdf/a.urdf", &meshed("package://arm/meshes\\big%20cube.obj")),
        ("elsewhere/b.urdf", &meshed("package://arm/Meshes/big cube.OBJ")),
    ]);
    assert_eq!(folder.load("my robots/arm-main/urdf/a.urdf").scene.bodies[0].colliders.len(), 1);
    assert_says(&folder.refusal("elsewhere/b.urdf"), &["not found"]);
    let mut options = LoadOptions::default();
    options.search_path.push(folder.path(""));
    assert_eq!(load(folder.path("elsewhere/b.urdf"), &options).unwrap().scene.bodies[0].colliders.len(), 1);
}

#[test]
fn a_missing_visual_mesh_is_only_a_warning() {
    let visual = |file: &str| format!("<visual><geometry><mesh filename='{file}'/></geometry></visual>");
    let folder = robot(&format!("<link name='a'>{}{}</link>", visual("gone.dae"), visual("cube.obj")));
    folder.put("cube.obj", CUBE_OBJ);
    let loaded = folder.load("r.urdf");
    assert_eq!(loaded.scene.bodies[0].visuals.len(), 1);
    assert_says(&warnings(&loaded), &["gone.dae", "not drawn"]);
}

#[test]
fn optenv_takes_its_default_and_other_xacro_is_explained() {
    let loaded = read(&pair("fixed", "<origin xyz='$(optenv PLACE 1 2) $(optenv HEIGHT 3)'/>"));
    assert_near(body(&loaded.scene, "b").pose.position, [1.0, 2.0, 3.0]);
    assert_says(&warnings(&loaded), &["joint \"j\"", "optenv"]);
    for inside in [
        pair("fixed", "<origin xyz='${length} 0 0'/>"),
        "<xacro:include filename='x'/>".into(),
        "<link name='$(arg side)'/>".into(),
    ] {
        assert_says(&robot(&inside).refusal("r.urdf"), &["xacro robot.urdf.xacro > robot.urdf"]);
    }
}

#[test]
fn friction_comes_from_the_pybullet_and_gazebo_extensions() {
    let friction = |inside: &str, after: &str| {
        let link =
            format!("<link name='a'>{inside}<collision><geometry><sphere radius='1'/></geometry></collision></link>");
        read(&(link + after)).scene.bodies[0].colliders[0].material.friction
    };
    assert_eq!(friction("<contact><lateral_friction value='0.3'/></contact>", ""), 0.3);
    assert_eq!(friction("", "<gazebo reference='a'><mu1>0.2</mu1><mu2>0.2</mu2></gazebo>"), 0.2);
    assert_eq!(friction("", "<gazebo reference='a'><mu1 value='0.4'/><mu2 value='0.4'/></gazebo>"), 0.4);
}

#[test]
fn pybullets_plane_stray_slash_and_trailing_zero_are_read() {
    let plane = "<collision><geometry><plane normal='1 0 0'/></geometry></collision></link>";
    let text = meshed("/meshes/c.obj").replace("</link>", plane) + "\r\n\0";
    let scene = Folder::with(&[("r.urdf", &text), ("meshes/c.obj", CUBE_OBJ)]).load("r.urdf").scene;
    assert_near(scene.bodies[0].colliders[1].pose.rotation.rotate(Vec3::Z), [1.0, 0.0, 0.0]);
}

#[test]
fn broken_robots_are_refused_with_the_cause() {
    let back = joint("k", "fixed", "b", "a", "");
    for (inside, words) in [
        (String::new(), "no link"),
        ("<link name='a'/><link name='b'/>".into(), "one root"),
        ("<link name='a'/><link name='a'/>".into(), "another link"),
        (pair("fixed", "") + &back, "cycle"),
        (pair("fixed", "") + &back + "<link name='root'/>", "cycle"),
        (pair("fixed", "") + &joint("k", "fixed", "a", "b", ""), "a tree"),
        (pair("fixed", "").replace("link='b'", "link='c'"), "no link of this name"),
        (pair("hinge", ""), "no such joint type"),
        (pair("continuous", "<axis xyz='0 0 0'/>"), "no direction"),
        (pair("continuous", "<mimic joint='gone'/>"), "gone"),
        ("<link name='a'><inertial><mass value='-1'/></inertial></link>".into(), "mass/@value = -1"),
        ("<link name='a'><collision><geometry><sphere radius='-1'/></geometry></collision></link>".into(), "radius"),
    ] {
        assert_says(&robot(&inside).refusal("r.urdf"), &["r.urdf:1: ", words]);
    }
}
