use taut_scene::{AxisId, Body, Coupling, Filter, FilterRule, Geometry, JointKind, Pose, Scene, Vec3};

use crate::{Dice, assert_near};

/// Balls at x = 1, 2, …, each hinged about z to the one before, half a metre back.
pub fn arm(links: usize) -> Scene {
    let mut scene = Scene::default();
    for index in 0..links {
        let x = index as f64 + 1.0;
        scene.add_body(
            Body::dynamic(format!("link{index}"))
                .with_position([x, 0.0, 0.0])
                .with_collider(Geometry::Sphere { radius: 0.1 }),
        );
        scene.join(
            format!("hinge{index}"),
            JointKind::Hinge,
            index.checked_sub(1),
            index,
            Pose::at([x - 0.5, 0.0, 0.0]),
        );
    }
    scene
}

pub fn main_axis(joint: usize) -> AxisId {
    AxisId { joint, axis: 0 }
}

#[test]
fn turning_a_joint_carries_everything_beyond_it() {
    let mut scene = arm(3);
    scene.set_joint_position(main_axis(1), std::f64::consts::FRAC_PI_2).unwrap();
    assert_near(scene.bodies[0].pose.position, [1.0, 0.0, 0.0], 0.0);
    assert_near(scene.bodies[2].pose.position, [1.5, 1.5, 0.0], 1e-15);
}

#[test]
fn every_axis_of_every_kind_reads_back_the_position_it_was_given() {
    use JointKind::*;
    let mut dice = Dice(6);
    let kinds = [Hinge, Slider, Ball, Universal, Cylindrical, Planar, PointOnLine, Distance, General];
    for kind in kinds.into_iter().chain([Cone { swing: 1.0 }, Screw { pitch: 0.1 }]) {
        let mut scene = arm(2);
        scene.bodies[1].pose = dice.pose();
        scene.joints.pop();
        scene.join("tested", kind, Some(0), 1, dice.pose());
        let wanted: Vec<_> =
            (0..kind.axis_count()).map(|axis| (AxisId { joint: 1, axis }, dice.number().abs())).collect();
        wanted.iter().for_each(|&(id, position)| scene.set_joint_position(id, position).unwrap());
        for (id, position) in wanted {
            assert!((scene.joint_position(id).unwrap() - position).abs() < 1e-12, "{kind:?} {id:?}");
        }
    }
}

#[test]
fn start_is_counted_past_a_full_turn() {
    let mut scene = arm(1);
    scene.set_joint_position(main_axis(0), -8.0).unwrap();
    assert!((scene.joint_position(main_axis(0)).unwrap() + 8.0).abs() < 1e-14);
}

#[test]
fn coupled_joint_follows_in_either_direction() {
    let mut scene = arm(2);
    scene.couplings.push(Coupling::new(main_axis(0), main_axis(1), -2.0, 0.1));
    scene.set_joint_position(main_axis(0), 0.3).unwrap();
    assert!((scene.joint_position(main_axis(1)).unwrap() + 0.5).abs() < 1e-14);
    scene.set_joint_position(main_axis(1), 0.5).unwrap();
    assert!((scene.joint_position(main_axis(0)).unwrap() + 0.2).abs() < 1e-14);
}

#[test]
fn joint_in_a_closed_loop_refuses_to_be_placed() {
    let mut scene = arm(3);
    scene.join("closing", JointKind::Hinge, None, 2, Pose::at([3.5, 0.0, 0.0]));
    assert!(scene.set_joint_position(main_axis(1), 0.1).unwrap_err().to_string().contains("closed loop"));
}

#[test]
fn appended_scene_keeps_its_joints_closed() {
    let mut scene = arm(2);
    scene.append(arm(2), Dice(7).pose(), "copy::").unwrap();
    scene.validate().unwrap();
    assert_eq!(scene.joints[3].parent, scene.body_index("copy::link0"));
    for joint in &scene.joints {
        assert_near(
            joint.offset(scene.pose_of(joint.parent), scene.pose_of(Some(joint.child))).position,
            Vec3::ZERO,
            1e-14,
        );
    }
}

#[test]
fn ground_lies_a_millimetre_under_the_lowest_shape() {
    let mut scene = arm(2);
    scene.add_ground();
    assert_near(scene.bodies[2].pose.position, [0.0, 0.0, -0.101], 1e-15);
}

#[test]
fn rewritten_filters_let_the_same_pairs_touch() {
    let mut scene = arm(16);
    scene.filter_rule = FilterRule::Either;
    for (body, bits) in scene.bodies.iter_mut().zip(0..) {
        body.colliders[0].filter = Filter::new(bits % 4, bits / 4);
    }
    let pairs = |scene: &Scene| -> Vec<bool> {
        let filters = || scene.bodies.iter().map(|body| body.colliders[0].filter);
        filters().flat_map(|a| filters().map(move |b| a.touches(b, scene.filter_rule))).collect()
    };
    let before = pairs(&scene);
    scene.unify_filters(|_| FilterRule::Either).unwrap();
    assert_eq!((scene.filter_rule, pairs(&scene)), (FilterRule::Both, before));
}

#[test]
fn ideal_scene_keeps_only_the_limits_that_make_a_joint() {
    let mut scene = arm(1);
    scene.join("rod", JointKind::Distance, None, 0, Pose::IDENTITY);
    scene.join("custom", JointKind::General, None, 0, Pose::IDENTITY);
    scene.joints.iter_mut().for_each(|joint| joint.axes[0] = taut_scene::Axis::limited(0.0, 0.0));
    scene.make_ideal();
    assert_eq!(scene.joints.iter().map(|joint| joint.axes[0].upper).collect::<Vec<_>>(), [f64::INFINITY, 0.0, 0.0]);
}

#[test]
fn an_appended_scene_with_one_sided_filters_touches_the_scene_around_it() {
    let mut inner = arm(1);
    inner.filter_rule = FilterRule::Either;
    inner.bodies[0].colliders[0].filter = Filter::new(2, 1);
    let mut scene = arm(2);
    scene.bodies[1].colliders[0].filter = Filter::new(1, 0);
    scene.append(inner, Pose::IDENTITY, "inner::").unwrap();
    let [ordinary, ghost, appended] = [0, 1, 2].map(|body| scene.bodies[body].colliders[0].filter);
    assert!(appended.touches(ordinary, scene.filter_rule) && !appended.touches(ghost, scene.filter_rule));
    assert_eq!(ordinary, Filter::ALL);
}
