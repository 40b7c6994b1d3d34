//! Whatever a definition sets can be read and changed, and things can be switched off.

use taut::*;

use crate::support::*;

fn sleepy() -> World {
    let mut world = world(Settings::default().with_threads(1));
    floor(&mut world);
    world
}

fn is_asleep(world: &World, body: BodyId) -> bool {
    world.body(body).unwrap().is_asleep()
}

fn first_collider(world: &World, body: BodyId) -> ColliderId {
    world.body(body).unwrap().colliders().next().unwrap().id()
}

/// One world is defined with every setting, and the other is given them later.
#[test]
fn setters_give_what_definitions_do_and_getters_read_it_after_a_save() -> Result<(), Error> {
    let soft = Softness::new(5.0, 0.5);
    let mut defined = World::new();
    let def = BodyDef::dynamic().damping(0.1, 0.2).gravity_scale(2.0).ccd(Ccd::Passive).group(3).lock_rotation();
    let def = def.lock(Axis::Y).can_sleep(false).sleep_threshold(0.3).speculative_margin(0.01, 0.5).enabled(false);
    let body = defined.add_body(def)?;
    let def = ColliderDef::sphere(1.0).mass(7.0).report_contacts().editable_contacts().detect_sensors().detect_fixed();
    let collider = defined.add_collider(body, def.enabled(false))?;
    let def = JointDef::screw(BodyId::WORLD, body, 0.25).unlock(Axis::X).softness(soft).collide(true);
    let joint = defined.add_joint(def.breaks_at(10.0, 20.0).limits(-1.0, 2.0).enabled(false))?;

    let mut edited = World::new();
    edited.add_body(BodyDef::dynamic())?;
    edited.add_collider(body, ColliderDef::sphere(1.0))?;
    edited.add_joint(JointDef::screw(BodyId::WORLD, body, 1.0))?;
    edited.set_damping(body, 0.1, 0.2)?;
    edited.set_gravity_scale(body, 2.0)?;
    edited.set_ccd(body, Ccd::Passive)?;
    edited.set_group(body, 3)?;
    edited.set_rotation_locked(body, true)?;
    edited.set_locked(body, Axis::Y, true)?;
    edited.set_can_sleep(body, false)?;
    edited.set_sleep_threshold(body, 0.3)?;
    edited.set_speculative_margin(body, 0.01, 0.5)?;
    edited.set_body_enabled(body, false)?;
    edited.set_collider_mass(collider, 7.0)?;
    edited.set_report_contacts(collider, true)?;
    edited.set_editable_contacts(collider, true)?;
    edited.set_sensor(collider, true)?;
    edited.set_detect_sensors(collider, true)?;
    edited.set_detect_fixed(collider, true)?;
    edited.set_collider_enabled(collider, false)?;
    edited.set_pitch(joint, 0.25)?;
    edited.set_joint_locked(joint, Axis::X, false)?;
    edited.set_joint_softness(joint, soft)?;
    edited.set_joint_collide(joint, true)?;
    edited.set_breaking_limits(joint, 10.0, 20.0)?;
    edited.edit_drive(joint, Axis::AboutZ, |drive| drive.with_limits(-1.0, 2.0))?;
    edited.set_joint_enabled(joint, false)?;
    assert_eq!(durable_form(&edited), durable_form(&defined));

    let loaded = without_cache(&edited);
    let body = loaded.body(body)?;
    assert_eq!(
        (body.damping(), body.gravity_scale(), body.ccd(), body.group()),
        ((0.1, 0.2), 2.0, Ccd::Passive, Some(3))
    );
    assert_eq!((body.sleep_threshold(), body.speculative_margin()), (0.3, (0.01, 0.5)));
    assert!(body.is_rotation_locked() && body.is_locked(Axis::Y) && !body.is_locked(Axis::X));
    assert!(!body.can_sleep() && !body.is_enabled());
    let collider = loaded.collider(collider)?;
    assert_eq!(collider.given_mass(), Some(7.0));
    assert!(collider.reports_contacts() && collider.has_editable_contacts() && !collider.is_enabled());
    assert!(collider.is_sensor() && collider.detects_sensors() && collider.detects_fixed());
    let joint = loaded.joint(joint)?;
    assert_eq!(
        (joint.kind(), joint.softness(), joint.breaking_limits()),
        (JointType::Screw { pitch: 0.25 }, Some(soft), (10.0, 20.0))
    );
    assert_eq!(joint.drive(Axis::AboutZ).limits(), (-1.0, 2.0));
    assert!(joint.collides() && !joint.is_enabled() && !joint.is_locked(Axis::X) && joint.is_locked(Axis::Y));
    Ok(())
}

#[test]
fn a_refused_setter_names_its_object_and_changes_nothing() -> Result<(), Error> {
    let mut world = sleepy();
    let body = cube(&mut world, [0.0, 0.0, 0.5]);
    let collider = first_collider(&world, body);
    let hinge = world.add_joint(JointDef::hinge(BodyId::WORLD, body).limits(0.0, 1.0))?;
    let before = world.snapshot().to_bytes();
    let refusals = [
        (world.set_sleep_threshold(body, -1.0), "sleep threshold of body 2 is -1 m/s"),
        (world.set_speculative_margin(body, 2.0, 1.0), "greatest speculative margin of body 2 is 1 m"),
        (world.set_collision_exception(body, body, true), "body 2 twice"),
        (world.set_density(collider, Real::NAN), "density of collider 1 is NaN"),
        (world.set_collider_mass(collider, -2.0), "mass of collider 1 is -2 kg"),
        (world.set_breaking_limits(hinge, -1.0, 1.0), "breaking force of joint 0 is -1 N"),
        (world.set_joint_locked(hinge, Axis::AboutZ, true), "the axis of joint 0 is AboutZ"),
        (world.set_pitch(hinge, 1.0), "not a screw"),
        (world.put_to_sleep(BodyId::WORLD).map(drop), "not dynamic"),
    ];
    for (result, expected) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(world.snapshot().to_bytes() == before);
    Ok(())
}

#[test]
fn joints_tell_their_kind() -> Result<(), Error> {
    let mut world = World::new();
    let [a, b] = [0.0, 2.0].map(|x| cube(&mut world, [x, 0.0, 0.0]));
    for (def, kind) in [
        (JointDef::weld(a, b), JointType::Weld),
        (JointDef::hinge(a, b), JointType::Hinge),
        (JointDef::slider(a, b), JointType::Slider),
        (JointDef::cylindrical(a, b), JointType::Cylindrical),
        (JointDef::planar(a, b), JointType::Planar),
        (JointDef::universal(a, b), JointType::Universal),
        (JointDef::ball(a, b), JointType::Ball),
        (JointDef::point_on_line(a, b), JointType::PointOnLine),
        (JointDef::cone(a, b, 1.0), JointType::Cone { swings: [1.0; 2] }),
        (JointDef::rope(a, b, 3.0), JointType::Distance),
        (JointDef::grab(a, 1.0), JointType::Free),
        (JointDef::general(a, b), JointType::General),
    ] {
        let joint = world.add_joint(def)?;
        assert_eq!(world.joint(joint)?.kind(), kind);
    }
    Ok(())
}

#[test]
fn a_gear_follows_a_new_ratio_and_runs_on_through_its_play() -> Result<(), Error> {
    let mut world = world(awake());
    let [leader, follower] = [0.0, 3.0].map(|x| {
        let wheel = cube(&mut world, [x, 0.0, 0.0]);
        (world.add_joint(JointDef::hinge(BodyId::WORLD, wheel)).unwrap(), Axis::AboutZ)
    });
    let gear = world.add_joint(JointDef::coupling(leader, follower, 1.0, 0.0))?;
    world.set_coupling(gear, -2.0, 0.0)?;
    world.edit_drive(leader.0, leader.1, |drive| drive.with_velocity(1.0))?;
    run(&mut world, 1.0);
    assert_near(world.joint(follower.0)?.velocity(follower.1), -2.0, 1e-2);
    assert_eq!(world.joint(gear)?.kind(), JointType::Coupling { leader, follower, ratio: -2.0, offset: 0.0 });
    world.set_play(gear, 0.25)?;
    world.edit_drive(leader.0, leader.1, |drive| drive.with_velocity(0.0))?;
    run(&mut world, 1.0);
    let stray = world.joint(follower.0)?.position(follower.1) + 2.0 * world.joint(leader.0)?.position(leader.1);
    assert_near(stray, -world.joint(gear)?.play() as f64, 1e-2);
    Ok(())
}

#[test]
fn a_disabled_body_is_absent_and_comes_back_as_it_left() -> Result<(), Error> {
    let mut world = sleepy();
    let [lower, upper] = [0.5, 1.5].map(|z| cube(&mut world, [0.0, 0.0, z]));
    run(&mut world, 1.5);
    world.set_body_enabled(lower, false)?;
    let place = position(&world, lower);
    world.set_linear_velocity(lower, [3.0, 0.0, 0.0])?;
    assert_eq!(
        world.overlaps(&Shape::sphere(0.1)?, Pose::new(place, Quat::IDENTITY.to_f64()), QueryFilter::SOLID)?,
        []
    );
    run(&mut world, 1.0);
    assert_near(position(&world, upper).z, 0.5, 1e-2);
    assert_eq!(position(&world, lower), place);
    world.set_pose(lower, [0.0, 0.0, 9.0], Quat::IDENTITY)?;
    world.set_body_enabled(lower, true)?;
    run(&mut world, 0.5);
    assert!((position(&world, lower) - Vec3::new(1.5, 0.0, 9.0 - G / 8.0)).length() < 1e-4);
    Ok(())
}

#[test]
fn a_disabled_collider_touches_nothing_and_still_weighs() -> Result<(), Error> {
    let mut world = sleepy();
    let body = cube(&mut world, [0.0, 0.0, 1.5]);
    let leg = world.add_collider(body, ColliderDef::cuboid([1.0; 3]).at([0.0, 0.0, -1.0]))?;
    run(&mut world, 1.5);
    world.set_collider_enabled(leg, false)?;
    assert_eq!(world.cast_ray(Ray::new([-5.0, 0.0, 0.5], Vec3::X, 9.0)?, QueryFilter::SOLID), None);
    run(&mut world, 1.0);
    assert_near(position(&world, body).z, 0.5, 1e-2);
    assert_near(world.body(body)?.mass().total(), 2000.0, 1e-3);
    Ok(())
}

#[test]
fn a_disabled_joint_lets_go_and_holds_again() -> Result<(), Error> {
    let mut world = sleepy();
    let body = cube(&mut world, [0.0, 0.0, 5.0]);
    let rope = world.add_joint(JointDef::rope(BodyId::WORLD, body, 3.0).between([0.0, 0.0, 8.0], [0.0, 0.0, 5.0]))?;
    run(&mut world, 1.5);
    world.set_joint_enabled(rope, false)?;
    run(&mut world, 0.5);
    assert_near(velocity(&world, body).z, -0.5 * G, 1e-3);
    world.set_pose(body, [0.0, 0.0, 5.0], Quat::IDENTITY)?;
    world.set_joint_enabled(rope, true)?;
    run(&mut world, 2.0);
    assert_near(position(&world, body).z, 5.0, 1e-2);
    Ok(())
}

#[test]
fn an_exception_lets_two_bodies_through_and_goes_with_either() -> Result<(), Error> {
    let mut world = sleepy();
    let [lower, upper] = [0.5, 1.5].map(|z| cube(&mut world, [0.0, 0.0, z]));
    run(&mut world, 1.5);
    world.set_collision_exception(upper, lower, true)?;
    let mut world = without_cache(&world);
    assert!(world.body(lower)?.collision_exceptions().eq([upper]));
    run(&mut world, 2.0);
    assert_near(position(&world, upper).z, 0.5, 1e-2);

    let mut again = world.clone();
    again.set_collision_exception(lower, upper, false)?;
    run(&mut again, 3.0);
    assert!((position(&again, upper) - position(&again, lower)).length() > 0.99);

    world.remove_body(upper)?;
    let heir = cube(&mut world, [0.0, 0.0, 1.5]);
    run(&mut world, 1.0);
    assert_eq!(heir.index(), upper.index());
    assert_near(position(&world, heir).z, 1.5, 1e-2);
    Ok(())
}

#[test]
fn a_stack_starts_asleep_and_wakes_as_one_when_it_is_hit() -> Result<(), Error> {
    let mut world = sleepy();
    let stack = [0.5, 1.5, 2.5].map(|z| cube(&mut world, [0.0, 0.0, z]));
    let hanging = cube(&mut world, [9.0, 0.0, 9.0]);
    assert!(world.put_to_sleep(stack[0])? && world.put_to_sleep(hanging)?);
    let hash = world.state_hash();
    for mut world in [without_cache(&world), world] {
        run(&mut world, 0.5);
        assert_eq!((world.state_hash(), world.report().awake_bodies), (hash, 0));
        add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 3.3]), ColliderDef::sphere(0.2));
        run(&mut world, 0.3);
        assert_eq!(stack.map(|body| is_asleep(&world, body)), [false; 3]);
        assert_near(position(&world, stack[2]).z, 2.5, 1e-2);
        assert!(is_asleep(&world, hanging));
    }
    Ok(())
}

#[test]
fn a_platform_wakes_what_was_put_to_sleep_on_it_and_keeps_it_awake() -> Result<(), Error> {
    let mut world = world(Settings::default().with_threads(1));
    let platform = add(&mut world, BodyDef::kinematic(), slab());
    let rider = cube(&mut world, [0.0, 0.0, 0.5]);
    assert!(world.put_to_sleep(rider)?);
    world.set_linear_velocity(platform, [0.0, 0.0, 1.0])?;
    run(&mut world, 1.0);
    assert_near(position(&world, rider).z, 1.5, 1e-2);
    assert!(!world.put_to_sleep(rider)?);
    Ok(())
}

#[test]
fn a_ball_that_rolls_under_its_sleep_threshold_sleeps() {
    let mut world = sleepy();
    // Its top moves at 0.2 m/s.
    let rolling = BodyDef::dynamic().linear_velocity([0.1, 0.0, 0.0]).angular_velocity([0.0, 0.2, 0.0]);
    let balls = [(0.0, 0.0), (3.0, 0.19), (6.0, 0.21)].map(|(y, threshold)| {
        add(&mut world, rolling.clone().at([0.0, y, 0.5]).sleep_threshold(threshold), ColliderDef::sphere(0.5))
    });
    run(&mut world, 1.0);
    assert_eq!(balls.map(|ball| is_asleep(&world, ball)), [false, false, true]);
}

#[test]
fn a_collider_keeps_its_given_mass_or_else_its_density_in_a_new_shape() -> Result<(), Error> {
    let mut world = World::new();
    for (def, expected) in
        [(ColliderDef::cuboid([1.0; 3]).mass(10.0), 10.0), (ColliderDef::cuboid([1.0; 3]).density(10.0), 80.0)]
    {
        let body = add(&mut world, BodyDef::dynamic(), def);
        world.set_shape(first_collider(&world, body), Shape::cuboid([2.0; 3])?)?;
        assert_near(world.body(body)?.mass().total(), expected, 1e-4);
    }
    Ok(())
}

#[test]
fn an_open_mesh_is_reported_as_massless_until_it_is_given_the_mass_of_a_plate() -> Result<(), Error> {
    let mut world = World::new();
    let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let sheet = ColliderDef::new(Shape::mesh(corners, [[0, 1, 2], [0, 2, 3]])?);
    let [bare, mended] = [0.0, 5.0].map(|x| add(&mut world, BodyDef::dynamic().at([x, 0.0, 0.0]), sheet.clone()));
    world.set_collider_mass(first_collider(&world, mended), 12.0)?;
    world.step(DT)?;
    assert_eq!(world.events(), [Event::Massless(bare)]);
    let mass = world.body(mended)?.mass();
    assert!((mass.center() - Vec3::new(1.0, 0.5, 0.0)).length() < 1e-6);
    [1.0, 4.0, 5.0]
        .into_iter()
        .enumerate()
        .for_each(|(axis, moment)| assert_near(mass.inertia()[axis][axis], moment, 1e-5));
    Ok(())
}

#[test]
fn a_broken_joint_tells_what_it_joined() -> Result<(), Error> {
    let mut world = world(awake());
    let body = cube(&mut world, [0.0, 0.0, 5.0]);
    let weld = world.add_joint(JointDef::weld(BodyId::WORLD, body).at([0.0, 0.0, 5.5]).user_data(42))?;
    run(&mut world, 0.5);
    world.set_breaking_limits(weld, 9000.0, Real::INFINITY)?;
    world.step(DT)?;
    let &[broken] = without_cache(&world).broken_joints() else { panic!("{:?}", world.broken_joints()) };
    assert_eq!((broken.id, broken.bodies, broken.user_data), (weld, [BodyId::WORLD, body], 42));
    assert!((broken.position - Vec3::new(0.0, 0.0, 5.5)).length() < 1e-2);
    world.step(DT)?;
    assert_eq!(world.broken_joints(), []);
    Ok(())
}

#[test]
fn a_world_refuses_the_ids_of_one_with_another_tag() {
    let [mut first, mut second] = [1, 2].map(|tag| without_cache(&world(awake().with_id_tag(tag))));
    let [own, foreign] = [&mut first, &mut second].map(|world| cube(world, [0.0; 3]));
    assert_eq!(own.index(), foreign.index());
    assert!(first.body(own).is_ok() && first.body(BodyId::WORLD).is_ok());
    assert!(first.body(foreign).unwrap_err().to_string().contains("another world"));
    assert!(first.collider(first_collider(&second, foreign)).is_err());
}
