//! Trees of joints in the cheap path, against closed forms.

use taut::{
    Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, JointId, Mass, Quat, Real, Settings, Softness, Stiffness,
    Vec3, World,
};

use crate::support::*;

const WORLD: BodyId = BodyId::WORLD;

/// With no budget, no island goes to the direct solver.
fn iterative() -> Settings {
    awake().with_work_budget(1)
}

fn weightless() -> World {
    world(iterative().with_gravity([0.0; 3]))
}

/// A body with no shape, and a radius of gyration of 0.1 m.
fn lump(world: &mut World, def: BodyDef, mass: Real) -> BodyId {
    world.add_body(def.mass(Mass::new(mass, [0.01 * mass; 3]))).unwrap()
}

/// Links of 0.5 m from the origin along `direction`. Returns them, and the joint at the start of each.
fn limb(
    world: &mut World,
    direction: Vec3<f64>,
    masses: &[Real],
    join: impl Fn(usize, BodyId, BodyId) -> JointDef,
) -> (Vec<BodyId>, Vec<JointId>) {
    let mut parent = WORLD;
    let add_link = |(index, &mass): (usize, &Real)| {
        let start = direction * (0.5 * index as f64);
        let link = lump(world, BodyDef::dynamic().at(start + direction * 0.25), mass);
        let joint = world.add_joint(join(index, std::mem::replace(&mut parent, link), link).at(start)).unwrap();
        (link, joint)
    };
    masses.iter().enumerate().map(add_link).unzip()
}

/// Of bodies made by `lump`.
fn energy(world: &World, bodies: &[BodyId], masses: &[Real]) -> f64 {
    let per_mass = |body| {
        let kinetic = velocity(world, body).length_squared() + 0.01 * spin(world, body).length_squared();
        0.5 * kinetic + G * position(world, body).z
    };
    bodies.iter().zip(masses).map(|(&body, &mass)| mass as f64 * per_mass(body)).sum()
}

/// Ten links of 1 kg and a load fall from the level. Returns the widest gap, and the greatest gain and the final loss of
/// energy as shares of what the fall frees.
fn swing_a_rope(load: Real) -> [f64; 3] {
    let mut world = world(iterative());
    let masses = [[1.0; 10].as_slice(), &[load]].concat();
    let (bodies, _) = limb(&mut world, Vec3::new(1.0, 0.0, 0.0), &masses, |_, a, b| JointDef::ball(a, b));
    let freed = G * (5.25 * load as f64 + 25.0);
    let mut gap: f64 = 0.0;
    let mut gain: f64 = 0.0;
    for _ in 0..300 {
        gap = gap.max(world.step(DT).unwrap().joint_error as f64);
        gain = gain.max(energy(&world, &bodies, &masses) / freed);
    }
    let loss = -energy(&world, &bodies, &masses) / freed;
    println!("{load} kg: gap {gap} m, gain {gain}, loss {loss}");
    [gap, gain, loss]
}

#[test]
fn a_rope_swings_a_hundred_times_its_links_with_closed_joints_and_keeps_its_energy() {
    let [gap, gain, loss] = swing_a_rope(100.0);
    assert!(gap < 1e-3 && gain < 0.005 && loss < 0.02);
}

#[test]
fn a_rope_under_an_extreme_load_gains_no_energy() {
    for load in [1e3, 1e4, 1e5, 1e6] {
        let [_, gain, loss] = swing_a_rope(load);
        assert!(gain < 0.005 && loss.is_finite());
    }
}

#[test]
fn each_joint_of_a_hanging_chain_bears_the_weight_below_it_from_the_first_step() {
    // Every other joint names its child first.
    let join = |index, a, b| if index % 2 == 0 { JointDef::ball(a, b) } else { JointDef::hinge(b, a).axis(Vec3::X) };
    let mut world = world(iterative());
    let (_, joints) = limb(&mut world, Vec3::new(0.0, 0.0, -1.0), &[1.0, 1.0, 1.0, 1.0, 100.0], join);
    assert!(world.step(DT).unwrap().joint_error < 1e-5);
    for (index, joint) in joints.into_iter().enumerate() {
        assert_near(world.joint(joint).unwrap().force().z.abs(), (104 - index) as f64 * G, 2.0);
    }
}

#[test]
fn limits_hold_a_heavy_load_at_the_end_of_a_light_limb() {
    let hinge: fn(usize, BodyId, BodyId) -> JointDef = |_, a, b| JointDef::hinge(a, b).axis(Vec3::Y).limits(-0.1, 0.1);
    let cone: fn(usize, BodyId, BodyId) -> JointDef = |_, a, b| JointDef::cone(a, b, 0.1).axis(Vec3::X);
    for (join, axis) in [(hinge, Axis::AboutZ), (cone, Axis::AboutX)] {
        let mut world = world(iterative());
        let masses = [1.0, 1.0, 30.0];
        let (bodies, joints) = limb(&mut world, Vec3::new(1.0, 0.0, 0.0), &masses, join);
        run(&mut world, 3.0);
        for &joint in &joints {
            assert_near(world.joint(joint).unwrap().position(axis), 0.1, 1e-3);
        }
        let moment = bodies.iter().zip(masses).map(|(&body, mass)| mass as f64 * G * position(&world, body).x).sum();
        assert_near(-world.joint(joints[0]).unwrap().effort(axis), moment, 0.5);
    }
}

#[test]
fn a_bob_that_circles_on_its_cone_stays_within_it() {
    let mut world = weightless();
    let tilt = Quat::from_axis_angle(Vec3::Y, 0.5);
    let start = tilt.rotate(Vec3::Z);
    let whirl = Vec3::Z * 20.0;
    let def = BodyDef::dynamic().at(start.to_f64()).linear_velocity(whirl.cross(start)).angular_velocity(whirl);
    let bob = lump(&mut world, def.rotation(tilt), 1.0);
    let on_bob = taut::Pose::new([0.0, 0.0, -1.0], Quat::IDENTITY.to_f64());
    let cone = JointDef::cone(WORLD, bob, 0.5).frames(taut::Pose::IDENTITY.to_f64(), on_bob);
    let cone = world.add_joint(cone).unwrap();
    run(&mut world, 2.0);
    assert_near(world.joint(cone).unwrap().position(Axis::AboutX), 0.5, 2e-3);
}

#[test]
fn a_small_whirling_bob_keeps_its_speed_and_its_joint_closed() {
    let rod = |a, b| JointDef::rod(a, b, 1.0).between([0.0; 3], [1.0, 0.0, 0.0]);
    let pivots: [fn(BodyId, BodyId) -> JointDef; 3] =
        [|a, b| JointDef::ball(a, b).at([0.0; 3]), |a, b| JointDef::hinge(a, b).at([0.0; 3]), rod];
    for pivot in pivots {
        let mut world = weightless();
        let def = BodyDef::dynamic().at([1.0, 0.0, 0.0]).linear_velocity(Vec3::Y * 20.0);
        let bob = world.add_body(def.angular_velocity(Vec3::Z * 20.0).mass(Mass::new(1.0, [4e-4; 3]))).unwrap();
        world.add_joint(pivot(WORLD, bob)).unwrap();
        run(&mut world, 5.0);
        println!("{} m/s, gap {} m", velocity(&world, bob).length(), world.report().joint_error);
        assert_near(velocity(&world, bob).length(), 20.0, 0.2);
        assert!(world.report().joint_error < 2e-4);
    }
}

#[test]
fn a_rod_that_sweeps_a_cone_keeps_its_angle() {
    // Ω² cos θ (I − I_axial) = m g l, with I about the pivot.
    let mut world = world(iterative());
    let angle: f64 = 0.8;
    let whirl = Vec3::Z * (G * 0.5 / ((1.0 / 3.0 - 0.002) * angle.cos())).sqrt() as Real;
    let tilt = Quat::from_axis_angle(Vec3::Y, angle as Real);
    let start = tilt.rotate(Vec3::Z * -0.5);
    let def = BodyDef::dynamic().at(start.to_f64()).rotation(tilt).linear_velocity(whirl.cross(start));
    let mass = Mass::new(1.0, [1.0 / 12.0, 1.0 / 12.0, 0.002]);
    let rod = world.add_body(def.angular_velocity(whirl).mass(mass)).unwrap();
    world.add_joint(JointDef::ball(WORLD, rod).at([0.0; 3])).unwrap();
    run(&mut world, 10.0);
    assert_near((-2.0 * position(&world, rod).z).acos(), angle, 0.015);
}

#[test]
fn a_hub_shares_a_blow_with_thousands_of_spokes_at_once() {
    let mut world = weightless();
    let hub = lump(&mut world, BodyDef::dynamic().linear_velocity([2001.0 / 100.0, 0.0, 0.0]), 1.0);
    let add_spoke = |index: usize| {
        let (sin, cos) = (std::f64::consts::TAU * index as f64 / 2000.0).sin_cos();
        let spoke = lump(&mut world, BodyDef::dynamic().at([0.0, cos, sin]), 1.0);
        world.add_joint(JointDef::ball(hub, spoke).at([0.0, cos, sin])).unwrap();
        spoke
    };
    let spokes: Vec<_> = (0..2000).map(add_spoke).collect();
    world.step(DT).unwrap();
    spokes.into_iter().chain([hub]).for_each(|body| assert_near(velocity(&world, body).x, 0.01, 1e-4));
}

#[test]
fn a_tree_follows_a_kinematic_body() {
    let mut world = weightless();
    let carrier = world.add_body(BodyDef::kinematic().angular_velocity([0.0, 0.0, 3.0])).unwrap();
    let arm = lump(&mut world, BodyDef::dynamic().at([1.0, 0.0, 0.0]), 1.0);
    let load = lump(&mut world, BodyDef::dynamic().at([2.0, 0.0, 0.0]), 50.0);
    world.add_joint(JointDef::weld(carrier, arm).at([0.5, 0.0, 0.0])).unwrap();
    world.add_joint(JointDef::weld(arm, load).at([1.5, 0.0, 0.0])).unwrap();
    run(&mut world, 1.0);
    assert!((position(&world, load) - Vec3::new(3.0_f64.cos(), 3.0_f64.sin(), 0.0) * 2.0).length() < 1e-3);
}

#[test]
fn a_heavy_cart_that_drops_on_light_wheels_comes_to_rest() {
    let mut world = world(iterative());
    floor(&mut world);
    let chassis = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 0.6]).mass(Mass::new(400.0, [100.0; 3]))).unwrap();
    for at in [[0.7, 0.7, 0.6], [0.7, -0.7, 0.6], [-0.7, 0.7, 0.6], [-0.7, -0.7, 0.6]] {
        let wheel = add(&mut world, BodyDef::dynamic().at(at), ColliderDef::sphere(0.3).density(18.0));
        world.add_joint(JointDef::hinge(chassis, wheel).at(at).axis(Vec3::Y)).unwrap();
    }
    run(&mut world, 6.0);
    assert!(velocity(&world, chassis).length() < 0.01);
    assert_near(position(&world, chassis).z, 0.3, 0.015);
}

/// A driven hinge about z turns a light link with a heavy one welded on. Returns the hinge, and the inertia about it.
fn turret(world: &mut World, drive: Drive) -> (JointId, f64) {
    let join = |index, a, b| match index {
        0 => JointDef::hinge(a, b).drive(Axis::AboutZ, drive),
        _ => JointDef::weld(a, b),
    };
    let (_, joints) = limb(world, Vec3::new(1.0, 0.0, 0.0), &[0.2, 20.0], join);
    (joints[0], 0.2 * (0.01 + 0.25 * 0.25) + 20.0 * (0.01 + 0.75 * 0.75))
}

#[test]
fn drives_move_the_whole_limb_with_the_torque_that_they_are_given() {
    let free = Drive::FREE;
    let servo = free.with_servo_stiffness(Stiffness::Physical { stiffness: 1e4, damping: 10.0 });
    for (drive, torque) in [
        (free.with_velocity(50.0).with_max_force(6.0).with_limits(-3.0, 3.0), 6.0),
        (free.with_force(-6.0).with_max_speed(1000.0), -6.0),
        (free.with_force(6.0).with_friction(2.0), 4.0),
        (free.with_force(6.0).with_friction(7.0), 0.0),
        (free.with_velocity(-50.0).with_max_force(6.0).with_friction(2.0), -4.0),
        (servo.with_position(2.0).with_max_force(6.0).with_max_speed(5.0), 6.0),
    ] {
        let mut world = weightless();
        let (hinge, inertia) = turret(&mut world, drive);
        run(&mut world, 1.0);
        assert_near(world.joint(hinge).unwrap().velocity(Axis::AboutZ), torque / inertia, 2e-3);
    }
}

/// A small wheel on a driven hinge about z: as a tree, or with a second bearing that closes a loop.
fn wheel(drive: Drive, has_loop: bool) -> (World, BodyId, JointId) {
    let mut world = weightless();
    let wheel = lump(&mut world, BodyDef::dynamic(), 0.1);
    let hinge = world.add_joint(JointDef::hinge(WORLD, wheel).drive(Axis::AboutZ, drive)).unwrap();
    if has_loop {
        world.add_joint(JointDef::ball(WORLD, wheel).at([0.0; 3])).unwrap();
    }
    (world, wheel, hinge)
}

#[test]
fn a_speed_cap_holds_a_springy_servo_back_and_leaves_its_stall_torque() {
    let servo = Drive::FREE.with_servo_stiffness(Stiffness::Physical { stiffness: 20.0, damping: 0.5 });
    for (goal, has_loop) in [(1.0, false), (-1.0, false), (1.0, true), (-1.0, true)] {
        let (mut world, wheel, hinge) = wheel(servo.with_position(goal).with_max_speed(0.5), has_loop);
        for step in 0..180 {
            world.apply_torque(wheel, [0.0, 0.0, -10.0 * goal]).unwrap();
            world.step(DT).unwrap();
            if step == 20 {
                assert_near(spin(&world, wheel).z, 0.5 * goal as f64, 1e-3);
            }
        }
        assert_near(world.joint(hinge).unwrap().position(Axis::AboutZ), 0.5 * goal as f64, 1e-3);
    }
}

#[test]
fn a_force_motor_with_a_distant_speed_cap_pushes_with_its_force_alone() {
    let mut random = Random(3);
    for has_loop in [false, true] {
        let (mut world, _, hinge) = wheel(Drive::FREE.with_force(0.0), has_loop);
        for _ in 0..120 {
            let torque = random.between(-0.5, 0.5);
            let drive = Drive::FREE.with_force(torque as Real).with_max_speed(1000.0);
            world.set_drive(hinge, Axis::AboutZ, drive).unwrap();
            world.step(DT).unwrap();
            assert_near(world.joint(hinge).unwrap().effort(Axis::AboutZ), torque, 1e-4);
        }
    }
}

#[test]
fn a_slide_past_its_limit_counts_as_a_joint_error() {
    let mut world = world(iterative());
    let bead = lump(&mut world, BodyDef::dynamic(), 1.0);
    let slider = JointDef::slider(WORLD, bead).limits(-0.1, 0.1).softness(Softness::new(2.0, 1.0));
    let slider = world.add_joint(slider).unwrap();
    run(&mut world, 4.0);
    let past = -0.1 - world.joint(slider).unwrap().position(Axis::Z) as f64;
    assert!(past > 0.01);
    assert_near(world.report().joint_error, past, 1e-5);
}

/// A branching figure falls on the floor. All have one shape, but the seed sets their masses, motions and drives.
fn figure(world: &mut World, seed: u64) -> Vec<BodyId> {
    let mut random = Random(seed);
    let origin = Vec3::new(8.0 * seed as f64 - 90.0, 0.0, 1.0);
    let mut bodies: Vec<BodyId> = Vec::new();
    for (index, parent) in [0, 0, 1, 1, 3, 0, 5].into_iter().enumerate() {
        let place = origin + Vec3::new(0.3 * index as f64, 0.0, 0.0);
        let def = BodyDef::dynamic().at(place).linear_velocity(random.vector(-2.0, 2.0));
        let density = 30.0 * 100.0_f64.powf(random.between(0.0, 1.0));
        let body = add(world, def, ColliderDef::cuboid([0.25, 0.1, 0.05]).density(density as Real));
        bodies.push(body);
        let stops = Drive::FREE.with_limits(-0.3, 0.4);
        let drives = [
            stops,
            stops.with_friction(0.2),
            stops.with_velocity(2.0).with_max_force(3.0),
            Drive::FREE.with_spring(0.1, Softness::new(3.0, 0.5)),
        ];
        let joint = match index {
            0 => continue,
            1 | 4 => JointDef::cone(bodies[parent], body, 0.5).axis(Vec3::X),
            2 => JointDef::ball(body, bodies[parent]),
            _ => JointDef::hinge(bodies[parent], body).drive(Axis::AboutZ, drives[(seed as usize + index) % 4]),
        };
        world.add_joint(joint.at(place - Vec3::new(0.15, 0.0, 0.0))).unwrap();
    }
    bodies
}

#[test]
fn lanes_neighbours_threads_and_vector_levels_change_no_bits() {
    let fall = |settings: Settings, seeds: &[u64]| {
        let mut world = world(settings);
        floor(&mut world);
        let mut figures: Vec<_> = seeds.iter().map(|&seed| (seed, figure(&mut world, seed))).collect();
        run(&mut world, 2.0);
        figures.sort_by_key(|figure| figure.0);
        let poses = |bodies: Vec<BodyId>| bodies.into_iter().map(|body| world.body(body).unwrap().pose()).collect();
        figures.into_iter().map(|figure| poses(figure.1)).collect::<Vec<Vec<_>>>()
    };
    let mut seeds: Vec<u64> = (0..21).collect();
    let alone: Vec<_> = seeds.iter().flat_map(|&seed| fall(iterative(), &[seed])).collect();
    assert!(alone == fall(iterative(), &seeds));
    seeds.reverse();
    assert!(alone == fall(iterative().with_threads(3).with_baseline_vectors(true), &seeds));
}

#[test]
fn threads_share_the_trees_of_one_island_and_change_no_bits() {
    let [one, several] = [1, 3].map(|threads| {
        let mut world = world(iterative().with_threads(threads));
        floor(&mut world);
        add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::cuboid([40.0, 40.0, 1.0]));
        for index in 0..600 {
            let at = Vec3::new(f64::from(index % 25) * 1.5 - 18.0, f64::from(index / 25) - 12.0, 1.2);
            let ends = [-0.25, 0.25].map(|x| at + Vec3::new(x, 0.0, 0.0));
            let [a, b] = ends.map(|end| add(&mut world, BodyDef::dynamic().at(end), ColliderDef::sphere(0.2)));
            world.add_joint(if index % 3 == 0 { JointDef::hinge(a, b) } else { JointDef::ball(a, b) }.at(at)).unwrap();
        }
        run(&mut world, 0.25);
        world.state_hash()
    });
    assert_eq!(one, several);
}
