use std::f64::consts::{FRAC_PI_2, PI, TAU};

use taut_formats::Loaded;
use taut_scene::{AxisId, BodyKind, Geometry, JointKind, Scene, Vec3};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says, axis, body, warnings};
use crate::meshes::collada;

/// Link `b` is a quarter turn about z from link `a`.
const TWO_LINKS: &str = r#"<link name="a"/><link name="b"><pose degrees="true">1 0 0 0 0 90</pose></link>"#;

const PART: &str = r#"<sdf version="1.9"><model name="part"><pose>0 0 7 0 0 0</pose>
    <link name="x"><pose>1 0 0 0 0 0</pose></link><frame name="tip"><pose>0 0 2 0 0 0</pose></frame></model></sdf>"#;

fn model(version: &str, inside: &str) -> String {
    format!(r#"<sdf version="{version}"><model name="m">{inside}</model></sdf>"#)
}

fn world(inside: &str) -> String {
    format!(r#"<sdf version="1.11"><world name="w">{inside}</world></sdf>"#)
}

fn joint(kind: &str, inside: &str) -> String {
    format!(r#"{TWO_LINKS}<joint name="j" type="{kind}"><parent>a</parent><child>b</child>{inside}</joint>"#)
}

fn shaped(geometry: &str, rest: &str) -> String {
    format!(r#"<link name="a"><collision name="c"><geometry>{geometry}</geometry>{rest}</collision></link>"#)
}

fn folder(text: &str) -> Folder {
    let config = r#"<model><sdf version="1.5">old.sdf</sdf><sdf version="1.9">new.sdf</sdf></model>"#;
    Folder::with(&[("main.sdf", text), ("cube.obj", CUBE_OBJ), ("part/new.sdf", PART), ("part/model.config", config)])
}

#[track_caller]
fn load(text: &str) -> Loaded {
    folder(text).load("main.sdf")
}

#[track_caller]
fn read(inside: &str) -> Scene {
    load(&model("1.11", inside)).scene
}

#[test]
fn every_spelling_of_a_pose_agrees() {
    for pose in [
        format!("<pose>1 2 3 0 0 {FRAC_PI_2}</pose>"),
        r#"<pose degrees="true"> 1, 2, 3,
            0 0 90 </pose>"#
            .to_owned(),
        r#"<pose rotation_format="quat_xyzw">1 2 3 0 0 0.7071 0.7071</pose>"#.to_owned(),
    ] {
        let scene = read(&format!(r#"<link name="a">{pose}</link>"#));
        assert_near(scene.bodies[0].pose.transform_point(Vec3::X), [1.0, 3.0, 3.0]);
    }
}

#[test]
fn poses_follow_frames_in_any_order_and_into_nested_models() {
    let scene = read(
        r#"<link name="tool"><pose relative_to="mount">0 0 1 0 0 0</pose></link>
        <frame name="mount" attached_to="arm::hand"><pose>1 0 0 0 0 0</pose></frame>
        <model name="arm"><pose degrees="true">0 5 0 0 0 90</pose><link name="hand"><pose>2 0 0 0 0 0</pose></link></model>
        <joint name="j" type="fixed"><parent>mount</parent><child>__model__</child></joint>"#,
    );
    assert_near(body(&scene, "m::tool").pose.position, [0.0, 8.0, 1.0]);
    assert_eq!((scene.joints[0].parent, scene.joints[0].child), (scene.body_index("m::arm::hand"), 0));
}

#[test]
fn canonical_link_carries_the_model_frame() {
    let scene = load(&world(&format!(
        r#"<model name="m" canonical_link="b">{TWO_LINKS}</model>
        <joint name="j" type="fixed"><parent>world</parent><child>m</child></joint>"#
    )))
    .scene;
    assert_eq!(scene.bodies[scene.joints[0].child].name, "m::b");
}

#[test]
fn each_version_means_its_own_frame_for_an_axis() {
    let in_model = [1.0, 0.0, 0.0];
    let in_joint = [0.0, 1.0, 0.0];
    let flagged = "<xyz>1 0 0</xyz><use_parent_model_frame>1</use_parent_model_frame>";
    for (version, inside, expected) in [
        ("1.4", "<xyz>1 0 0</xyz>", in_model),
        ("1.5", "<xyz>1 0 0</xyz>", in_joint),
        ("1.6", flagged, in_model),
        ("1.7", flagged, in_joint),
        ("1.12", r#"<xyz expressed_in="__model__">2 0 0</xyz>"#, in_model),
    ] {
        let scene = load(&model(version, &joint("revolute", &format!("<axis>{inside}</axis>")))).scene;
        assert_near(axis(&scene, 0), expected);
    }
}

#[test]
fn includes_are_renamed_placed_and_merged() {
    let scene = load(&world(
        r#"<include><uri>model://part</uri></include>
        <include><uri>part</uri><name>placed</name><static>true</static>
            <placement_frame>tip</placement_frame><pose>0 0 10 0 0 0</pose></include>
        <model name="host"><include merge="true"><uri>part/new.sdf</uri><pose>0 3 0 0 0 0</pose></include>
            <link name="y"><pose relative_to="tip"/></link></model>"#,
    ))
    .scene;
    assert_near(body(&scene, "part::x").pose.position, [1.0, 0.0, 7.0]);
    assert_near(body(&scene, "placed::x").pose.position, [1.0, 0.0, 8.0]);
    assert_near(body(&scene, "host::x").pose.position, [1.0, 3.0, 0.0]);
    assert_near(body(&scene, "host::y").pose.position, [0.0, 3.0, 2.0]);
    assert_eq!([body(&scene, "part::x").kind, body(&scene, "placed::x").kind], [BodyKind::Dynamic, BodyKind::Fixed]);
}

#[test]
fn a_world_includes_a_urdf_and_a_model_folder_loads_by_itself() {
    let folder = folder(&world("<include><uri>arm.urdf</uri><pose>0 0 1 0 0 0</pose></include>"));
    folder.put("arm.urdf", include_str!("samples/arm.urdf"));
    assert_near(body(&folder.load("main.sdf").scene, "arm::upper").pose.position, [0.0, 0.0, 1.5]);
    assert_eq!(folder.load("part").scene.bodies[0].name, "part::x");
}

#[test]
fn only_gazebos_own_sun_and_ground_may_be_missing() {
    let fuel = "https://fuel.example/1.0/Owner/models";
    let loaded = load(&world(&format!(
        "<include><uri>model://sun</uri></include><include><uri>{fuel}/Ground%20Plane</uri></include>
        <include><uri>{fuel}/part</uri></include>"
    )));
    assert_eq!(body(&loaded.scene, "ground_plane::link").colliders[0].geometry, Geometry::Plane);
    assert_eq!(loaded.scene.bodies.len(), 2);
    let message = folder(&world(&format!("<include><uri>{fuel}/Truck</uri></include>"))).refusal("main.sdf");
    assert_says(&message, &["nothing is fetched", "--search-path"]);
}

#[test]
fn joints_keep_their_limits_dynamics_and_mimics() {
    let scene = read(
        &(joint(
            "prismatic",
            "<axis><limit><lower>-1e16</lower><upper>0.5</upper><effort>7</effort><velocity>-1</velocity></limit>
        <dynamics><damping>2</damping><friction>3</friction><spring_stiffness>4</spring_stiffness></dynamics>
        <mimic joint='k'><multiplier>2</multiplier><offset>1</offset><reference>0.25</reference></mimic></axis>",
        ) + "<joint name='k' type='continuous'><parent>world</parent><child>a</child>
        <axis><limit><lower>-1</lower><upper>1</upper></limit></axis></joint>"),
    );
    let slide = scene.joints[0].axes[0];
    assert_eq!(
        [slide.lower, slide.upper, slide.max_force, slide.max_speed],
        [f64::NEG_INFINITY, 0.5, 7.0, f64::INFINITY]
    );
    assert_eq!((slide.damping, slide.friction, slide.spring.is_some()), (2.0, 3.0, true));
    assert_eq!(scene.joints[1].axes[0].upper, f64::INFINITY);
    let mimic = &scene.couplings[0];
    assert_eq!((mimic.follower.joint, mimic.leader.joint, mimic.ratio, mimic.offset), (0, 1, 2.0, 0.5));
}

#[test]
fn both_screw_pitches_become_metres_per_radian() {
    let pitch = |inside: &str| read(&joint("screw", inside)).joints[0].kind;
    assert_eq!(pitch("<screw_thread_pitch>0.01</screw_thread_pitch>"), JointKind::Screw { pitch: 0.01 / TAU });
    assert_eq!(pitch("<thread_pitch>100</thread_pitch>"), JointKind::Screw { pitch: -0.01 });
}

#[test]
fn a_universal_joint_turns_about_both_of_its_axes() {
    let scene = read(&joint("universal", "<axis><xyz>1 0 0</xyz></axis><axis2><xyz>0 0 -1</xyz></axis2>"));
    assert_near(axis(&scene, 0), [0.0, 1.0, 0.0]);
    assert_near((scene.bodies[1].pose * scene.joints[0].child_frame).rotation.rotate(Vec3::X), [0.0, 0.0, -1.0]);
}

#[test]
fn a_gearbox_couples_the_hinges_of_its_wheels() {
    let gears =
        joint("gearbox", "<gearbox_ratio>5</gearbox_ratio><gearbox_reference_body>case</gearbox_reference_body>");
    let hinge = |name: &str, z: i32| {
        format!(
            "<joint name='{name}_axle' type='revolute'><parent>case</parent><child>{name}</child><axis><xyz>0 0 {z}</xyz></axis></joint>"
        )
    };
    let unhinged = format!("{gears}<link name='case'/>{}", hinge("a", 1));
    assert_eq!(read(&(unhinged.clone() + &hinge("b", 1))).couplings[0].ratio, -5.0);
    assert_eq!(read(&(unhinged.clone() + &hinge("b", -1))).couplings[0].ratio, 5.0);
    assert_says(&folder(&model("1.11", &unhinged)).refusal("main.sdf"), &["gearbox", "revolute"]);
}

#[test]
fn automatic_inertia_follows_densities_or_a_given_mass() {
    let link = |inertial: &str| {
        let shapes =
            "<collision name='c'><geometry><mesh><uri>cube.obj</uri><scale>1 2 3</scale></mesh></geometry></collision>
            <collision name='d'><density>0</density><geometry><sphere/></geometry></collision>";
        read(&format!("<link name='a'><inertial auto='true'>{inertial}</inertial>{shapes}</link>")).bodies[0]
            .inertial
            .unwrap()
    };
    let dense = link("<density>10</density>");
    let given = link("<mass>12</mass>");
    assert!((dense.mass - 60.0).abs() < 1e-9);
    assert_near(dense.center, [0.5, 1.0, 1.5]);
    assert_near(given.inertia * Vec3::splat(1.0), [13.0, 10.0, 5.0]);
}

#[test]
fn an_inertial_pose_turns_the_tensor() {
    let scene = read(
        "<link name='a'><inertial><pose degrees='true'>1 0 0 0 0 90</pose>
        <inertia><ixx>2</ixx><iyy>3</iyy><izz>4</izz></inertia></inertial></link>",
    );
    assert_near(scene.bodies[0].inertial.unwrap().inertia * Vec3::splat(1.0), [3.0, 2.0, 4.0]);
}

#[test]
fn convex_meshes_are_hulls_only_where_they_can_move() {
    let kind = |attribute: &str, rest: &str| {
        let link = shaped(&format!("<mesh {attribute}><uri>cube.obj</uri></mesh>"), "");
        read(&(link + rest)).bodies[0].colliders[0].geometry.kind_name()
    };
    assert_eq!(kind("", ""), "hull");
    assert_eq!(kind("", "<static>true</static>"), "mesh");
    assert_eq!(kind("", "<joint name='j' type='fixed'><parent>world</parent><child>a</child></joint>"), "mesh");
    assert_eq!(kind("optimization='convex_hull'", "<static>true</static>"), "hull");
    assert_eq!(kind("taut:concave='true'", ""), "mesh");
}

#[test]
fn a_mesh_that_is_not_convex_keeps_its_triangles_on_a_moving_link() {
    let folder = folder(&model("1.11", &shaped("<mesh><uri>open.obj</uri></mesh>", "")));
    folder.put("open.obj", CUBE_OBJ.replace("f 5 6 7 8\n", ""));
    assert_eq!(folder.load("main.sdf").scene.bodies[0].colliders[0].geometry.kind_name(), "mesh");
}

#[test]
fn a_submesh_holds_its_unnamed_children_only() {
    let folder =
        folder(&model("1.11", &shaped("<mesh><uri>m.dae</uri><submesh><name>wheel</name></submesh></mesh>", "")));
    let node = |attribute: &str, z: u32, inside: &str| {
        format!("<node {attribute}><translate>0 0 {z}</translate><instance_node url='#box'/>{inside}</node>")
    };
    let children = node("id='hub'", 1000, "") + &node("name='valve'", 5000, "");
    folder.put("m.dae", collada(&node("name='wheel'", 0, &children)));
    assert_near(folder.load("main.sdf").scene.bodies[0].bounds().unwrap().max, [0.1, 0.2, 1.3]);
}

#[test]
fn a_bounce_that_differs_from_darts_is_a_warning() {
    let ball = |name: &str, bounce: f64| {
        let surface =
            format!("<surface><bounce><restitution_coefficient>{bounce}</restitution_coefficient></bounce></surface>");
        format!("<model name='{name}'>{}</model>", shaped("<sphere/>", &surface))
    };
    let warning = |first, second| warnings(&load(&world(&(ball("a", first) + &ball("b", second)))));
    assert_says(&warning(0.5, 0.5), &["main.sdf:1", "DART", "product"]);
    assert_eq!(warning(0.5, 1.0) + &warning(0.5, 0.0), "");
}

#[test]
fn a_submesh_is_picked_by_name_and_centred() {
    let folder = folder(&model(
        "1.11",
        &shaped("<mesh><uri>two.obj</uri><submesh><name>cube</name><center>true</center></submesh></mesh>", ""),
    ));
    folder.put("two.obj", format!("o cube\n{CUBE_OBJ}o far\nv 9 9 9\nf 1 2 9\n"));
    assert_near(folder.load("main.sdf").scene.bodies[0].bounds().unwrap().max, [0.5; 3]);
}

#[test]
fn concave_polylines_with_holes_have_their_own_volume_and_area() {
    let polyline = |points: &[&str]| {
        let points: String = points.iter().map(|point| format!("<point>{point}</point>")).collect();
        format!("<polyline><height>2</height>{points}</polyline>")
    };
    let outline = polyline(&["0 0", "0 8", "4 8", "4 4", "8 4", "8 0"]);
    let holes = polyline(&["1 1", "2 1", "2 2", "1 2"]) + &polyline(&["5 1", "5 2", "7 2", "7 1", "5 1"]);
    let scene = read(&shaped(&(holes + &outline), ""));
    let shape @ Geometry::Mesh(mesh) = &scene.bodies[0].colliders[0].geometry else { panic!("not a mesh") };
    let triangles = mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
    let area: f64 = triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert_near([shape.inertial(1.0).mass, area, 0.0].into(), [2.0 * 45.0, 2.0 * 45.0 + 2.0 * 42.0, 0.0]);
}

#[test]
fn a_height_map_has_its_top_row_towards_plus_y() {
    let folder = folder(&model("1.11", &shaped("<heightmap><uri>h.png</uri><size>4 6 2</size></heightmap>", "")));
    let mut image = Vec::new();
    png::Encoder::new(&mut image, 2, 2).write_header().unwrap().write_image_data(&[100, 50, 0, 0]).unwrap();
    folder.put("h.png", image);
    let scene = folder.load("main.sdf").scene;
    let Geometry::HeightField(field) = &scene.bodies[0].colliders[0].geometry else { panic!("not a height field") };
    assert_near(field.point(0, 1), [-2.0, 3.0, 2.0]);
    assert_near(field.point(1, 1), [2.0, 3.0, 1.0]);
}

#[test]
fn surfaces_give_friction_along_a_direction_bounce_and_masks() {
    let scene = read(&shaped(
        "<box/>",
        "<surface><friction><ode><mu>0.1</mu><mu2>0.8</mu2><fdir1>0 2 0</fdir1></ode></friction>
        <bounce><restitution_coefficient>0.5</restitution_coefficient></bounce>
        <contact><collide_bitmask>0x03</collide_bitmask></contact></surface>",
    ));
    let collider = &scene.bodies[0].colliders[0];
    let material = collider.material;
    let grain = collider.material.grain.unwrap();
    assert_eq!((grain.friction, grain.direction, material.friction, material.restitution), (0.1, Vec3::Y, 0.8, 0.5));
    assert_eq!((collider.filter.category, collider.filter.mask), (3, 3));
}

#[test]
fn links_of_one_mechanism_pass_through_each_other_unless_they_ask() {
    let scene = read(
        "<link name='a'/><link name='b'/><link name='c'><self_collide>true</self_collide></link>
        <model name='held'><link name='d'/></model><model name='loose'><link name='e'/></model>
        <joint name='j' type='ball'><parent>a</parent><child>held::d</child></joint>",
    );
    let shares_a_group: Vec<bool> =
        scene.bodies.iter().map(|body| body.group.is_some() && body.group == scene.bodies[0].group).collect();
    assert_eq!(shares_a_group, [true, true, false, true, false]);
}

#[test]
fn starting_velocities_reach_the_centre_of_mass() {
    let link = "<link name='a'><inertial><pose>1 0 0 0 0 0</pose></inertial></link>";
    let modern = read(&format!(
        "{link}<plugin filename='gz-sim-set-model-state-system' name='p'><model_state><link_state name='a'>
        <linear_velocity>0 0 3</linear_velocity><angular_velocity degrees='true'>0 0 180</angular_velocity>
        </link_state></model_state></plugin>"
    ));
    assert_near(modern.bodies[0].linear_velocity, [0.0, PI, 3.0]);
    let classic = read(&format!(
        "<model name='inner'>{link}</model>
        <plugin filename='libInitialVelocityPlugin.so' name='p'><linear>1 2 3</linear><angular>0 0 4</angular></plugin>"
    ));
    assert_near(classic.bodies[0].linear_velocity, [1.0, 2.0, 3.0]);
}

#[test]
fn a_joint_state_moves_what_hangs_on_the_joint() {
    let scene = read(
        &(joint("revolute", "<pose relative_to='a'/>")
            + "<model_state name='m'><joint_state name='j'><axis_state>
        <position degrees='true'>90</position><velocity>2</velocity></axis_state></joint_state></model_state>"),
    );
    assert!((scene.joint_position(AxisId { joint: 0, axis: 0 }).unwrap() - FRAC_PI_2).abs() < 1e-12);
    assert_near(scene.bodies[1].pose.position, [0.0, 1.0, 0.0]);
    assert_near(scene.bodies[1].linear_velocity, [-2.0, 0.0, 0.0]);
}

#[test]
fn a_saved_world_starts_where_it_was_saved() {
    let scene = load(&world(&format!(
        "<model name='m'>{TWO_LINKS}</model><state world_name='w'><model name='m'><pose>0 0 5 0 0 0</pose>
        <link name='b'><pose>3 0 5 0 0 0</pose><velocity>1 0 0 0 0 0</velocity></link></model></state>"
    )))
    .scene;
    assert_near(scene.bodies[0].pose.position, [0.0, 0.0, 5.0]);
    assert_near(scene.bodies[1].pose.position + scene.bodies[1].linear_velocity, [4.0, 0.0, 5.0]);
}

#[test]
fn gravity_moved_out_of_physics_in_version_1_6() {
    let text = world("<physics><gravity>0 0 -1</gravity><max_step_size>0.002</max_step_size></physics>");
    let old = load(&text.replace("1.11", "1.5"));
    let new = load(&text);
    assert_eq!((old.scene.gravity.z, old.scene.dt, new.scene.gravity.z), (-1.0, Some(0.002), -9.8));
    assert_says(&warnings(&new), &["gravity", "ignored"]);
}

#[test]
fn what_is_ignored_gets_one_warning() {
    let link = |name: &str| format!("<link name='{name}'><buoyancy/><sensor name='s' type='imu'/></link>");
    let loaded = load(&model("1.11", &(link("a") + &link("b") + "<plugin name='p' filename='libWind.so'/>")));
    assert_eq!(loaded.warnings.len(), 2);
    assert_says(&warnings(&loaded), &["main.sdf:1", "buoyancy", "libWind.so"]);
}

#[test]
fn an_old_joint_may_share_the_name_of_a_link() {
    let inside = joint("fixed", "").replace(r#""j""#, r#""b""#);
    assert_eq!(load(&model("1.6", &inside)).scene.joints[0].name, "m::b_joint");
    assert_says(&folder(&model("1.7", &inside)).refusal("main.sdf"), &["already taken"]);
}

#[test]
fn invalid_models_are_refused_with_the_place_and_the_cause() {
    let inertial = |inside: &str| format!("<link name='a'><inertial>{inside}</inertial></link>");
    for (inside, words) in [
        (String::new(), "needs a link"),
        ("<link name='a'/><link name='a'/>".into(), "already taken"),
        ("<link name='world'/>".into(), "reserved"),
        ("<link name='a::b'/>".into(), "nested models"),
        ("<link name='a'><pose>1 2 3</pose></link>".into(), "6 finite numbers"),
        ("<link name='a'><pose relative_to='a'/></link>".into(), "depends on itself"),
        ("<link name='a'><pose relative_to='nowhere'/></link>".into(), "nowhere"),
        (
            "<link name='a'/><frame name='f' attached_to='f'><pose relative_to='a'/></frame>".into(),
            "attached to itself",
        ),
        (inertial("<mass>-2</mass>"), "mass = -2"),
        (inertial("<mass>nan</mass>"), "mass = nan"),
        (inertial("<inertia><izz>3</izz></inertia>"), "no real body"),
        ("<link name='a'><inertial auto='true'/></link>".into(), "automatic inertia"),
        (shaped("<sphere><radius>0,1</radius></sphere>", ""), "with a point"),
        (shaped("<box><size>1 -1 1</size></box>", ""), "size = 1 -1 1"),
        (shaped("<torus/>", ""), "not supported"),
        (shaped("<mesh><uri>model://gone/m.stl</uri></mesh>", ""), "Searched:"),
        (joint("hinge", ""), "no such joint type"),
        (joint("revolute", "<axis><xyz>0 0 0</xyz></axis>"), "no direction"),
        (joint("revolute", "<axis><mimic joint='j'/></axis>"), "mimic itself"),
        (joint("fixed", "").replace("<child>b", "<child>a"), "same body"),
        (joint("fixed", "").replace("<child>b", "<child>world"), "cannot be a joint's child"),
    ] {
        assert_says(&folder(&model("1.11", &inside)).refusal("main.sdf"), &["main.sdf:1: ", words]);
    }
}

#[test]
fn a_long_chain_of_frames_needs_no_deep_stack() {
    let count = 20_000;
    let links: String = (0..count)
        .map(|i| format!("<link name='l{i}'><pose relative_to='l{}'>1 0 0 0 0 0</pose></link>", i + 1))
        .collect();
    assert_eq!(read(&format!("{links}<link name='l{count}'/>")).bodies[0].pose.position.x, f64::from(count));
}

#[test]
fn cycles_bombs_and_absurd_nesting_are_refused() {
    let include = |file: &str, name: usize| format!("<include><uri>{file}</uri><name>n{name}</name></include>");
    let folder = folder(&model("1.9", &include("main.sdf", 0)));
    assert_says(&folder.refusal("main.sdf"), &["cycle"]);

    folder.put("0.sdf", PART);
    for level in 1..10 {
        let inside: String = (0..10).map(|name| include(&format!("{}.sdf", level - 1), name)).collect();
        folder.put(&format!("{level}.sdf"), model("1.9", &inside));
    }
    assert_says(&folder.refusal("9.sdf"), &["expands to over"]);

    for (depth, words) in [(40, "models nest"), (100_000, "elements nest")] {
        folder.put("deep.sdf", model("1.9", &("<model name='n'>".repeat(depth) + &"</model>".repeat(depth))));
        assert_says(&folder.refusal("deep.sdf"), &[words]);
    }
    folder.put("entity.sdf", format!("<!DOCTYPE sdf [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>{PART}"));
    assert_says(&folder.refusal("entity.sdf"), &["entity definitions"]);
}

#[test]
fn markup_that_gazebo_tolerates_is_read() {
    let text = format!(
        "\u{feff}\n<?xml version='1.0'?>\r\n<!-- run with --verbose -->{}",
        model("1.9", "<link name='R&D &amp; co' gz:tag='1'/>")
    );
    assert_eq!(load(&text.replace("R&D ", "")).scene.bodies[0].name, "m::& co");
    assert_eq!(load(&text).scene.bodies.len(), 1);
}
