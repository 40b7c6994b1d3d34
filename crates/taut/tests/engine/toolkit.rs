//! The fixed-step clock, debug lines and conversions.

use taut::{
    BodyDef, BodyId, ColliderDef, Error, FixedStep, JointDef, LineKind, Pose, Quat, QueryFilter, Real, Shape, Vec3,
    World,
};

use crate::support::*;

fn step(world: &mut World, dt: Real) -> Result<(), Error> {
    world.step(dt).map(drop)
}

#[test]
fn drawn_poses_move_evenly_at_any_frame_rate() {
    for (shortest, longest) in [(1.0 / 144.0, 1.0 / 144.0), (1.0 / 24.0, 1.0 / 24.0), (0.0, 0.05)] {
        let mut world = world(awake().with_gravity(Vec3::ZERO));
        let mut clock = FixedStep::new(DT).unwrap();
        let mut random = Random(1);
        let moving = BodyDef::dynamic().linear_velocity([3.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, 20.0]);
        let body = add(&mut world, moving, ColliderDef::sphere(0.5).at(Vec3::Y));
        let mut time = 0.0;
        while time < 2.0 {
            let frame = random.between(shortest, longest);
            clock.advance(&mut world, frame, step).unwrap();
            time += frame;
            let pose = clock.pose(&world, body).unwrap();
            let shown = (time - DT as f64).max(0.0);
            assert_near((pose.transform(Vec3::Y.to_f64()) - Vec3::new(3.0 * shown, 1.0, 0.0)).length(), 0.0, 1e-4);
            assert_near(pose.rotation.rotate(Vec3::X.to_f64()).y, (20.0 * shown).sin(), 1e-3);
        }
    }
}

#[test]
fn the_clock_gives_one_step_for_each_matching_frame_and_drops_a_long_stall() {
    let mut world = world(awake());
    let mut clock = FixedStep::new(DT).unwrap().with_max_steps(5);
    assert!((0..600).all(|_| clock.advance(&mut world, 1.0 / 60.0, step) == Ok(1)));
    assert_eq!(clock.advance(&mut world, 1e6, step), Ok(5));
    assert!(clock.advance(&mut world, 1.0 / 60.0, step).unwrap() <= 1);
    assert!(clock.advance(&mut world, f64::NAN, step).is_err() && FixedStep::new(0.0).is_err());
}

#[test]
fn a_teleported_or_new_body_is_drawn_where_it_is() {
    let mut world = world(awake());
    let mut clock = FixedStep::new(DT).unwrap();
    let [moved, gone] = [0.0, 5.0].map(|x| cube(&mut world, [x, 0.0, 0.0]));
    clock.advance(&mut world, 0.025, step).unwrap();
    world.set_pose(moved, [9.0; 3], Quat::IDENTITY).unwrap();
    clock.snap(moved);
    world.remove_body(gone).unwrap();
    let new = cube(&mut world, [7.0; 3]);
    assert_eq!([moved, new].map(|body| clock.pose(&world, body).unwrap().position), [9.0, 7.0].map(Vec3::splat));
    assert!(clock.pose(&world, gone).is_err());
}

#[test]
fn the_lines_of_every_shape_end_on_its_surface() {
    let offset = Pose::new([1.0, 0.0, 2.0], Quat::from_axis_angle(Vec3::X, 1.0));
    for (shape, count) in [
        (Shape::sphere(0.5), 72),
        (Shape::capsule(0.3, 1.0), 100),
        (Shape::cuboid([1.0, 2.0, 3.0]), 12),
        (Shape::cylinder(0.5, 2.0), 52),
        (Shape::cone(0.5, 2.0), 28),
        (Shape::ellipsoid([1.0, 2.0, 3.0]), 72),
        (Ok(Shape::plane()), 42),
        (Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]), 6),
        (Shape::height_field(2, [1.0; 2], [0.0, 0.1, 0.3, 0.2]), 6),
        (Shape::compound([(offset, Shape::cuboid([1.0; 3]).unwrap())]), 12),
    ] {
        let mut world = World::new();
        let mut lines = Vec::new();
        add(&mut world, BodyDef::fixed().at([1e6, 2.0, 3.0]).rotation(offset.rotation), shape.unwrap().into());
        world.debug_lines(&[LineKind::Fixed], |line| lines.push(line));
        assert_eq!(lines.len(), count);
        for end in lines.iter().flat_map(|line| [line.from, line.to]) {
            assert_near(world.closest_point(end, 1.0, QueryFilter::SOLID).unwrap().unwrap().distance, 0.0, 2e-3);
        }
    }
}

#[test]
fn lines_tell_contacts_joints_and_sleep_apart() {
    let mut world = world(awake().with_sleep(true));
    world.add_collider(BodyId::WORLD, Shape::plane()).unwrap();
    let [_, swinging] = [0.5, 9.0].map(|z| cube(&mut world, [0.0, 0.0, z]));
    world.add_joint(JointDef::ball(BodyId::WORLD, swinging).at([2.0, 0.0, 9.0])).unwrap();
    run(&mut world, 2.0);
    let mut kinds = Vec::new();
    world.debug_lines(LineKind::ALL, |line| kinds.push(line.kind));
    let counts: Vec<_> = LineKind::ALL.iter().map(|kind| kinds.iter().filter(|&drawn| drawn == kind).count()).collect();
    assert_eq!(counts, [42, 0, 12, 12, 0, 4, 8, 24]);
}

#[cfg(any(feature = "glam033", feature = "glam034"))]
macro_rules! glam_test {
    ($name:ident, $glam:ident) => {
        #[test]
        fn $name() {
            use $glam as glam;
            let turn = glam::Quat::from_rotation_y(0.7);
            let place = glam::vec3(1.0, 2.0, 3.0);
            let mut world = World::new();
            let body = world.add_body(BodyDef::dynamic().at(place).rotation(turn).linear_velocity(place)).unwrap();
            let body = world.body(body).unwrap();
            assert_eq!(glam::DVec3::from(body.linear_velocity()), place.as_dvec3());
            assert_eq!(glam::Vec3A::from(body.position()), place.into());
            for moved in [
                glam::Affine3A::from(body.pose()).transform_point3(place),
                glam::Mat4::from(body.pose()).transform_point3(place),
                body.pose().transform(place.into()).into(),
            ] {
                assert!(moved.abs_diff_eq(turn * place + place, 1e-5));
            }
            let corners = [glam::Vec3::ZERO, glam::Vec3::X, glam::Vec3::Y, glam::Vec3::Z];
            assert_near(Shape::hull(corners.iter()).unwrap().volume(), 1.0 / 6.0, 1e-6);
        }
    };
}

#[cfg(feature = "glam033")]
glam_test!(glam_0_33_values_go_in_and_come_out_meaning_the_same, glam033);
#[cfg(feature = "glam034")]
glam_test!(glam_0_34_values_go_in_and_come_out_meaning_the_same, glam034);

#[cfg(feature = "mint")]
#[test]
fn mint_values_go_in_and_come_out_meaning_the_same() {
    let turn = Quat::from_axis_angle(Vec3::Y, 0.7);
    let theirs = mint::Quaternion::<taut::Real>::from(turn);
    assert_eq!((theirs.s, theirs.v.y, Quat::from(theirs)), (turn.w, turn.y, turn));
    let place = mint::Point3::<f32> { x: 1.0, y: 2.0, z: 3.0 };
    let mut world = World::new();
    let body = world.add_body(BodyDef::dynamic().at(place)).unwrap();
    assert_eq!(mint::Vector3::<f32>::from(world.body(body).unwrap().position()), place.into());
}
