use std::sync::Arc;

use taut_formats::{LoadOptions, from_toml, load, to_toml, write_sdf};
use taut_scene::{
    Assembly, AxisId, Body, BodyKind, Collider, Geometry, HeightField, Joint, JointKind, Pose, Scene, Target, Vec3,
};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says, body};

pub const MACHINE: &str = include_str!("samples/machine.sdf");

/// The scene as it reads back from SDFormat, and the writer's warnings.
pub fn through_sdf(scene: &Scene) -> (Scene, String) {
    let folder = Folder::with(&[]);
    let warnings = write_sdf(scene, folder.path("my world.sdf")).unwrap_or_else(|error| panic!("{error}"));
    (folder.load("my world.sdf").scene, warnings.iter().map(ToString::to_string).collect())
}

pub fn through_toml(scene: &Scene) -> Scene {
    from_toml(&to_toml(scene).unwrap(), "", &LoadOptions::default()).unwrap().scene
}

/// SDFormat has a collision for each part of a compound.
fn parts(collider: &Collider) -> Vec<Collider> {
    let Geometry::Compound(parts) = &collider.geometry else { return vec![collider.clone()] };
    let alone = |part: &taut_scene::Part| {
        let mut alone = collider.clone().with_pose(collider.pose * part.pose);
        alone.geometry = part.geometry.clone();
        alone
    };
    parts.iter().map(alone).collect()
}

/// Everything that an engine is given about a scene's links, as numbers in an order that does not depend on the file.
fn physics(scene: &Scene, short: fn(&str) -> &str) -> Vec<(String, Vec<f64>)> {
    let frame =
        |pose: Pose| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|point| pose.transform_point(point).to_array()).concat();
    let mut facts = vec![("world".to_owned(), [&scene.gravity.to_array()[..], &[scene.dt.unwrap_or(0.0)]].concat())];
    // SDFormat has a fixed link of a moving model as one that is welded to the world.
    let is_pin = |joint: &Joint| joint.parent.is_none() && joint.name.ends_with("_to_world");
    let mut scene = scene.clone();
    for joint in scene.joints.iter().filter(|joint| is_pin(joint)) {
        scene.bodies[joint.child].kind = BodyKind::Fixed;
    }
    for (link, mass) in scene.bodies.iter().zip(scene.mass_properties()).filter(|(link, _)| link.name != "world") {
        let mut numbers = [
            frame(link.pose),
            mass.inertia.0.concat(),
            [mass.center, link.linear_velocity, link.angular_velocity].map(Vec3::to_array).concat(),
        ]
        .concat();
        let peers = scene
            .bodies
            .iter()
            .filter(|other| link.group.is_some() && other.group == link.group && other.name != "world")
            .count();
        numbers.extend([
            mass.mass,
            link.gravity_scale,
            link.linear_damping,
            f64::from(link.kind as u8),
            f64::from(link.can_sleep),
        ]);
        numbers.push(if link.kind == BodyKind::Fixed { 0.0 } else { peers.max(1) as f64 });
        let colliders: Vec<Collider> = link.colliders.iter().flat_map(parts).collect();
        for collider in &colliders {
            let shape = collider.geometry.inertial(1.0);
            let material = collider.material;
            numbers.extend(
                frame(collider.pose).into_iter().chain(shape.center.to_array()).chain(shape.inertia.0.concat()),
            );
            numbers.extend([
                shape.mass,
                material.friction,
                material.restitution,
                material.grain.map_or(-1.0, |grain| grain.friction),
            ]);
            numbers.extend([collider.filter.category, collider.filter.mask].map(f64::from));
        }
        let shapes: Vec<_> = colliders.iter().map(|collider| collider.geometry.kind_name()).collect();
        facts.push((format!("link {} {shapes:?}", short(&link.name)), numbers));
    }
    let link_name = |body: Option<usize>| body.map_or("world", |body| short(&scene.bodies[body].name));
    for (index, joint) in
        scene.joints.iter().enumerate().filter(|(_, joint)| joint.kind != JointKind::General && !is_pin(joint))
    {
        let mut numbers = [frame(scene.pose_of(joint.parent) * joint.parent_frame), frame(joint.child_frame)].concat();
        for axis in &joint.axes {
            numbers.extend([axis.lower, axis.upper, axis.max_force, axis.max_speed, axis.damping, axis.friction]);
            numbers.push(axis.speed_limit);
            numbers.extend(axis.spring.map(|spring| spring.rest));
        }
        let couplings = scene.couplings.iter().filter(|coupling| coupling.follower.joint == index);
        numbers.extend(couplings.flat_map(|coupling| {
            [coupling.ratio, coupling.offset, scene.joints[coupling.leader.joint].kind.axis_count() as f64]
        }));
        facts.push((
            format!("{} {} {}", joint.kind.name(), link_name(joint.parent), link_name(Some(joint.child))),
            numbers,
        ));
    }
    facts.sort_by(|a, b| a.0.cmp(&b.0));
    facts
}

/// Bodies with plain names gain their model's name in SDFormat, so they are compared by their last word.
#[track_caller]
pub fn assert_same_physics(before: &Scene, after: &Scene) {
    let is_scoped = before.bodies.iter().all(|body| body.name.contains("::"));
    let short: fn(&str) -> &str = if is_scoped { |name| name } else { |name| name.rsplit("::").next().unwrap() };
    let old = physics(before, short);
    let new = physics(after, short);
    assert_eq!(old.len(), new.len(), "{}", before.name);
    for (old, new) in old.iter().zip(&new) {
        let agree = old.1.len() == new.1.len() && old.1.iter().zip(&new.1).all(|(a, b)| a == b || (a - b).abs() < 1e-9);
        assert!(old.0 == new.0 && agree, "in {}:\n{old:?}\nbecame\n{new:?}", before.name);
    }
}

fn machine() -> Scene {
    Folder::with(&[("machine.sdf", MACHINE), ("cube.obj", CUBE_OBJ)]).load("machine.sdf").scene
}

#[test]
fn a_world_and_a_robot_read_back_with_the_same_physics() {
    let arm = Folder::with(&[("arm.urdf", include_str!("samples/arm.urdf"))]).load("arm.urdf").scene;
    for scene in [machine(), arm] {
        let (written, warnings) = through_sdf(&scene);
        assert!(
            warnings.matches("cannot keep").count() == warnings.matches("starting velocities").count(),
            "{warnings}"
        );
        assert_same_physics(&scene, &written);
        assert_same_physics(&scene, &through_toml(&scene));
    }
}

#[test]
fn a_joint_that_starts_away_from_zero_keeps_its_travel() {
    let mut scene = machine();
    let axle = AxisId { joint: scene.joint_index("machine::axle").unwrap(), axis: 0 };
    scene.set_joint_position(axle, 0.5).unwrap();
    let (written, warnings) = through_sdf(&scene);
    let axis = written.joints[written.joint_index("machine::axle").unwrap()].axes[0];
    assert_near([axis.lower, axis.upper, axis.spring.unwrap().rest].into(), [-1.5, 1.5, -0.3]);
    assert!(written.couplings[0].offset.abs() < 1e-12);
    assert_says(&warnings, &["machine::axle", "starting position"]);
}

#[test]
fn names_that_sdformat_forbids_are_made_legal_and_markup_stays_text() {
    let mut scene = Scene::default();
    let names = ["world", "<a & \"b\">", "x::", "x::__model__", "same"];
    names
        .iter()
        .for_each(|name| _ = scene.add_body(Body::dynamic(*name).with_collider(Geometry::Sphere { radius: 1.0 })));
    scene.join("same", JointKind::Hinge, Some(1), 4, Pose::IDENTITY);
    let written = through_sdf(&scene).0;
    assert_eq!((written.bodies.len(), written.joints.len()), (5, 1));
    assert!(written.bodies.iter().any(|body| body.name.ends_with("::<a & \"b\">")));
}

#[test]
fn a_fixed_body_in_a_linkage_stays_fixed() {
    let mut scene = Scene::default();
    let post =
        scene.add_body(Body::fixed("post").with_position([0.0, 0.0, 1.0]).with_collider(Geometry::cuboid([1.0; 3])));
    let door = scene.add_body(Body::dynamic("door").with_collider(Geometry::cuboid([1.0; 3])));
    scene.join("hinge", JointKind::Hinge, Some(post), door, Pose::IDENTITY);
    let assembled = Assembly::new(&through_sdf(&scene).0).unwrap().scene;
    assert_eq!(
        [body(&assembled, "post::post").kind, body(&assembled, "post::door").kind],
        [BodyKind::Fixed, BodyKind::Dynamic]
    );
}

#[test]
fn a_height_field_is_written_square_and_placed_by_its_pose() {
    let heights = vec![-1.0, 0.3, 2.0, 0.0, 0.7, 1.1, 0.2, 0.4, 0.6];
    for (rows, side) in [(3, 3), (2, 129)] {
        let field = HeightField::new(3, rows, [4.0, 2.0], heights[..3 * rows].to_vec());
        let mut scene = Scene::default();
        scene.add_body(Body::fixed("land").with_collider(Geometry::HeightField(Arc::new(field.clone()))));
        let folder = Folder::with(&[]);
        write_sdf(&scene, folder.path("w.sdf")).unwrap();
        let text = std::fs::read_to_string(folder.path("w.sdf")).unwrap();
        assert!(!text.split_once("</collision>").unwrap().0.contains("<pos>"), "{text}");

        let collider = folder.load("w.sdf").scene.bodies[0].colliders[0].clone();
        let Geometry::HeightField(written) = collider.geometry else { panic!("not a height field") };
        assert_eq!((written.columns, written.rows), (side, side));
        for (column, row) in (0..3).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            let point = written.point(column * (side - 1) / 2, row * (side - 1) / (rows - 1));
            assert!((collider.pose.transform_point(point) - field.point(column, row)).length() < 3.0 / 65_535.0);
        }
    }
}

#[test]
fn starting_velocities_are_a_warning_since_gz_sim_would_drop_them() {
    let mut scene = Scene::default();
    scene.add_body(Body::dynamic("ball").with_collider(Geometry::Sphere { radius: 1.0 }));
    scene.bodies[0].linear_velocity = Vec3::X;
    let (written, warnings) = through_sdf(&scene);
    assert_eq!(written.bodies[0].linear_velocity, Vec3::X);
    assert_says(&warnings, &["ball", "stock gz-sim"]);
}

#[test]
fn what_the_format_lacks_is_a_warning_or_leaves_the_old_file_whole() {
    let mut scene = machine();
    scene.joints[0].axes[0].target = Some(Target::Velocity(1.0));
    assert_says(&through_sdf(&scene).1, &["machine::axle", "target"]);

    scene.joints.push(Joint::new("rope", JointKind::Distance, None, 1));
    let folder = Folder::with(&[("out.sdf", MACHINE), ("cube.obj", CUBE_OBJ)]);
    assert_says(&write_sdf(&scene, folder.path("out.sdf")).unwrap_err().to_string(), &["rope", "distance"]);
    assert_eq!(load(folder.path("out.sdf"), &LoadOptions::default()).unwrap().scene, machine());
}
