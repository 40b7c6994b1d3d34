//! Driven trees of joints, which are solved in joint space: against closed forms, conservation laws and the sparse solver.

use taut::{
    Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, JointId, Real, Settings, Snapshot, Solver, Stiffness, Vec3,
    World,
};

use crate::support::*;

const TURN: Axis = Axis::AboutZ;

fn weightless() -> Settings {
    awake().with_gravity([0.0; 3])
}

fn servo(goal: Real, stiffness: Real, damping: Real) -> Drive {
    Drive::FREE.with_position(goal).with_servo_stiffness(Stiffness::Physical { stiffness, damping })
}

/// Only in joint space is there no gap at all.
#[track_caller]
fn assert_in_joint_space(world: &World) {
    assert!(world.islands().all(|island| island.solver == Solver::Direct && island.joint_error == 0.0));
}

/// It has 0.2 kg·m².
fn wheel(drive: Drive) -> (World, JointId) {
    let mut world = world(weightless());
    let body = add(&mut world, BodyDef::dynamic(), ColliderDef::sphere(0.5).mass(2.0));
    let joint = world.add_joint(JointDef::hinge(BodyId::WORLD, body).drive(TURN, drive)).unwrap();
    (world, joint)
}

pub struct Robot {
    bodies: Vec<BodyId>,
    /// Each with its free axis.
    joints: Vec<(JointId, Axis)>,
}

impl Robot {
    /// A random tree of hinges and sliders, some of them given child first. A joint that can break is left to the sparse solver.
    pub fn new(world: &mut World, seed: u64, place: [f64; 3], strength: Real) -> Self {
        let mut random = Random(seed);
        let mut robot = Self { bodies: Vec::new(), joints: Vec::new() };
        for index in 0..7 {
            let parent = robot.bodies.get(random.between(0.0, f64::from(index)) as usize).copied();
            let from = parent.map_or(place.into(), |parent| position(world, parent));
            let reach = random.vector(-0.4, 0.4).to_f64();
            let shape = ColliderDef::cuboid(random.vector(0.1, 0.3)).mass(random.between(0.5, 5.0) as Real);
            let body = add(world, BodyDef::dynamic().at(from + reach).group(1), shape);
            robot.bodies.push(body);
            let Some(parent) = parent else { continue };
            let [a, b] = if index % 3 == 0 { [body, parent] } else { [parent, body] };
            let (def, axis) =
                if index == 4 { (JointDef::slider(a, b), Axis::Z) } else { (JointDef::hinge(a, b), TURN) };
            let def = def.at(from + reach * 0.5).axis(random.vector(-1.0, 1.0)).breaks_at(strength, strength);
            robot.joints.push((world.add_joint(def).unwrap(), axis));
        }
        robot
    }

    pub fn aim(&self, world: &mut World, random: &mut Random) {
        for &(joint, axis) in &self.joints {
            let goal = random.between(-0.3, 0.3) as Real;
            world.set_drive(joint, axis, servo(goal, 20.0, 1.0).with_armature(0.01)).unwrap();
        }
    }

    /// Σ m x, Σ m v and Σ (L + x × m v).
    fn moments(&self, world: &World) -> [Vec3<f64>; 3] {
        self.bodies.iter().fold(Default::default(), |[first, linear, angular], &id| {
            let body = world.body(id).unwrap();
            let mass = body.mass().total() as f64;
            let momentum = velocity(world, id) * mass;
            let turning = body.angular_momentum().to_f64() + body.center_of_mass().cross(momentum);
            [first + body.center_of_mass() * mass, linear + momentum, angular + turning]
        })
    }
}

#[test]
fn a_servo_rings_down_as_a_damped_spring_does() {
    let (mut world, joint) = wheel(servo(1.0, 5.0, 0.4));
    let frequency = (5.0 / 0.2 - 1.0f64).sqrt();
    for step in 1..=120 {
        world.step(DT).unwrap();
        assert_in_joint_space(&world);
        let t = f64::from(step) / 60.0;
        let exact = 1.0 - (-t).exp() * ((frequency * t).cos() + (frequency * t).sin() / frequency);
        assert_near(world.joint(joint).unwrap().position(TURN), exact, 1e-3);
    }
}

#[test]
fn a_servo_on_a_light_wheel_creeps_in_at_the_pace_of_its_damper() {
    let (mut world, joint) = wheel(servo(1.0, 4000.0, 400.0));
    run(&mut world, 0.2);
    assert_near(world.joint(joint).unwrap().position(TURN), 1.0 - (-2.0f64).exp(), 0.01);
}

#[test]
fn a_stiff_servo_gives_its_capped_torque_less_friction_until_the_speed_limit_and_then_the_stop() {
    let drive = servo(100.0, 1e4, 100.0).with_max_force(1.0).with_friction(0.2);
    let (mut world, joint) = wheel(drive.with_speed_limit(3.0).with_limits(-1.0, 4.0));
    run(&mut world, 0.5);
    assert_near(world.joint(joint).unwrap().velocity(TURN), 2.0, 1e-4);
    assert_near(world.joint(joint).unwrap().effort(TURN), 0.8, 1e-4);
    run(&mut world, 0.5);
    assert_near(world.joint(joint).unwrap().velocity(TURN), 3.0, 1e-4);
    run(&mut world, 1.0);
    assert_in_joint_space(&world);
    assert_near(world.joint(joint).unwrap().position(TURN), 4.0, 1e-4);
    assert_near(world.joint(joint).unwrap().velocity(TURN), 0.0, 1e-4);
}

#[test]
fn friction_holds_a_weaker_torque_for_good() {
    let (mut world, joint) = wheel(Drive::FREE.with_force(0.9).with_friction(1.0));
    run(&mut world, 2.0);
    assert_in_joint_space(&world);
    assert_near(world.joint(joint).unwrap().position(TURN), 0.0, 1e-6);
}

#[test]
fn a_robot_that_writhes_in_the_air_follows_its_parabola_and_keeps_its_angular_momentum() {
    for seed in 0..8 {
        let mut world = world(awake());
        let robot = Robot::new(&mut world, seed, [0.0; 3], Real::INFINITY);
        let mass: f64 = robot.bodies.iter().map(|&body| world.body(body).unwrap().mass().total() as f64).sum();
        // A blow to one link must be shared with the others.
        world.apply_impulse(robot.bodies[6], [2.0, 1.0, 3.0]).unwrap();
        let [first, linear, angular] = robot.moments(&world);
        let mut random = Random(seed);
        for _ in 0..60 {
            robot.aim(&mut world, &mut random);
            world.step(DT).unwrap();
            assert_in_joint_space(&world);
        }
        let weight = Vec3::new(0.0, 0.0, -G * mass);
        let [new_first, new_linear, new_angular] = robot.moments(&world);
        assert_near((new_first - (first + linear + weight * 0.5)).length() / mass, 0.0, 1e-4);
        assert_near((new_linear - (linear + weight)).length() / mass, 0.0, 1e-4);
        let about_centre = |first: Vec3<f64>, linear, angular: Vec3<f64>| angular - first.cross(linear) / mass;
        let change = about_centre(new_first, new_linear, new_angular) - about_centre(first, linear, angular);
        assert_near(change.length(), 0.0, 5e-3);
    }
}

#[test]
fn it_moves_and_loads_its_joints_as_the_sparse_solver_does() {
    for seed in 0..8 {
        let [(ours, robot), (theirs, _)] = [Real::INFINITY, 1e12].map(|strength| {
            let mut world = world(awake().with_substeps(16).with_solver(Solver::Direct));
            let robot = Robot::new(&mut world, seed, [0.0; 3], strength);
            world.add_joint(JointDef::weld(BodyId::WORLD, robot.bodies[0])).unwrap();
            robot.aim(&mut world, &mut Random(seed));
            run(&mut world, 0.3);
            (world, robot)
        });
        assert_in_joint_space(&ours);
        for &(joint, axis) in &robot.joints {
            let [our, their] = [&ours, &theirs].map(|world| world.joint(joint).unwrap());
            assert_near(our.position(axis), their.position(axis), 1e-3);
            assert_near(our.effort(axis), their.effort(axis) as f64, 0.05);
            let load = their.force().length() as f64;
            assert_near((our.force() - their.force()).length(), 0.0, 0.05 + 0.03 * load);
            assert_near((our.torque() - their.torque()).length(), 0.0, 0.05 + 0.03 * load);
        }
    }
}

#[test]
fn the_floor_reports_all_that_it_does_to_a_robot_that_thrashes_on_it() {
    for seed in 0..6 {
        let mut world = world(awake());
        add(&mut world, BodyDef::fixed().at([0.0, 0.0, -1.2]), ColliderDef::plane());
        let robot = Robot::new(&mut world, seed, [0.0; 3], Real::INFINITY);
        let mass: f64 = robot.bodies.iter().map(|&body| world.body(body).unwrap().mass().total() as f64).sum();
        let mut random = Random(seed);
        let mut impulse = 0.0;
        for _ in 0..180 {
            robot.aim(&mut world, &mut random);
            assert!(world.step(DT).unwrap().penetration < 0.02);
            impulse += world.contacts().map(|contact| contact.force().z.abs() as f64).sum::<f64>() / 60.0;
        }
        let needed = robot.moments(&world)[1].z + mass * G * 3.0;
        assert_near(impulse, needed, 0.002 * needed);
    }
}

#[test]
fn a_foot_that_stamps_from_rest_is_reported_in_that_step() {
    let mut world = world(weightless());
    floor(&mut world);
    let foot = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.13]), ColliderDef::sphere(0.1).mass(1.0));
    let joint =
        world.add_joint(JointDef::slider(BodyId::WORLD, foot).drive(Axis::Z, Drive::FREE.with_force(0.0))).unwrap();
    run(&mut world, 0.1);
    world.set_drive(joint, Axis::Z, Drive::FREE.with_force(-2000.0)).unwrap();
    world.step(DT).unwrap();
    let pushed: Real = world.contacts().map(|contact| contact.force().z).sum();
    assert_near(pushed, 2000.0 + 60.0 * velocity(&world, foot).z, 1.0);
    assert!(pushed > 1500.0 && position(&world, foot).z > 0.08);
}

/// Two fingers on a fixed palm, which close on each other.
fn hand() -> (World, [JointId; 2]) {
    let mut world = world(weightless());
    let palm = world.add_body(BodyDef::fixed()).unwrap();
    let joints = [-1.0, 1.0].map(|side| {
        let finger =
            add(&mut world, BodyDef::dynamic().at([0.3 * side, 0.0, 0.0]), ColliderDef::cuboid([0.1; 3]).mass(1.0));
        let def = JointDef::slider(palm, finger).axis([-side as Real, 0.0, 0.0]);
        world.add_joint(def.drive(Axis::Z, servo(0.4, 200.0, 20.0))).unwrap()
    });
    (world, joints)
}

#[test]
fn fingers_that_have_met_stay_in_one_island_and_a_snapshot_goes_on_to_the_bit() {
    let (mut world, joints) = hand();
    run(&mut world, 1.0);
    for joint in joints {
        assert_near(world.joint(joint).unwrap().position(Axis::Z), 0.25, 1e-3);
        assert_near(world.joint(joint).unwrap().effort(Axis::Z), 200.0 * 0.15, 0.3);
        world.set_drive(joint, Axis::Z, servo(0.0, 200.0, 20.0)).unwrap();
    }
    run(&mut world, 1.0);
    assert_eq!((world.islands().count(), world.contacts().count()), (1, 0));
    let mut copy = self::world(awake());
    copy.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
    for world in [&mut world, &mut copy] {
        joints.into_iter().for_each(|joint| world.set_drive(joint, Axis::Z, servo(0.5, 200.0, 5.0)).unwrap());
        run(world, 1.0);
    }
    assert_eq!(world.state_hash(), copy.state_hash());
}

#[test]
fn a_coupled_gripper_holds_a_box_by_friction_without_creep() {
    let (mut world, [left, right]) = hand();
    world.add_joint(JointDef::coupling((left, Axis::Z), (right, Axis::Z), 1.0, 0.0)).unwrap();
    world.set_drive(right, Axis::Z, Drive::FREE).unwrap();
    let held = add(&mut world, BodyDef::dynamic(), ColliderDef::cuboid([0.08; 3]).mass(1.0));
    run(&mut world, 1.0);
    let start = position(&world, held);
    for _ in 0..300 {
        world.apply_force(held, [0.0, 0.0, -10.0]).unwrap();
        world.step(DT).unwrap();
    }
    assert_in_joint_space(&world);
    assert_near(world.joint(right).unwrap().position(Axis::Z), 0.21, 1e-3);
    assert_near((position(&world, held) - start).length(), 0.0, 5e-5);
}

#[test]
fn a_rough_pusher_neither_presses_a_box_down_nor_lifts_it() {
    let mut random = Random(2);
    for _ in 0..40 {
        let friction = random.between(0.1, 0.9) as Real;
        let force = friction * 5.0 * G as Real + random.between(3.0, 25.0) as Real;
        let gap = random.between(0.0, 0.1);
        let mut world = world(awake());
        add(&mut world, BodyDef::fixed(), ColliderDef::plane().friction(friction));
        let pusher = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.15]), ColliderDef::cuboid([0.2; 3]).mass(1.0));
        let shape = ColliderDef::cuboid([0.4; 3]).mass(5.0).friction(friction);
        let pushed = add(&mut world, BodyDef::dynamic().at([0.3 + gap, 0.0, 0.2]), shape);
        let slider = JointDef::slider(BodyId::WORLD, pusher).axis([1.0, 0.0, 0.0]);
        world.add_joint(slider.drive(Axis::Z, Drive::FREE.with_force(force))).unwrap();
        run(&mut world, 0.5);
        let before = velocity(&world, pushed).x;
        run(&mut world, 0.5);
        assert_in_joint_space(&world);
        let exact = (force as f64 - friction as f64 * 5.0 * G) / 6.0;
        assert_near(2.0 * (velocity(&world, pushed).x - before), exact, 0.03);
    }
}

#[test]
fn a_cart_s_unsprung_wheels_bear_what_equal_springs_would() {
    for offset in [0.0, 0.1, -0.25] {
        let mut world = world(awake());
        floor(&mut world);
        let shape = ColliderDef::cuboid([1.0, 0.4, 0.1]).mass(10.0);
        let cart = add(&mut world, BodyDef::dynamic().at([offset, 0.5 * offset, 0.2]).group(1), shape);
        let wheels = [[0.4, 0.3], [0.4, -0.3], [-0.4, 0.3], [-0.4, -0.3]].map(|[x, y]| {
            let wheel =
                add(&mut world, BodyDef::dynamic().at([x, y, 0.2]).group(1), ColliderDef::sphere(0.2).mass(1.0));
            let hinge = JointDef::hinge(cart, wheel).at([x, y, 0.2]).axis([0.0, 1.0, 0.0]);
            (world.add_joint(hinge.drive(TURN, Drive::FREE.with_force(0.0))).unwrap(), x, y)
        });
        run(&mut world, 0.3);
        assert_in_joint_space(&world);
        for (joint, x, y) in wheels {
            let share = 0.25 + offset * x / (4.0 * 0.16) + 0.5 * offset * y / (4.0 * 0.09);
            let force = world.joint(joint).unwrap().force();
            assert_near(force.z.abs(), (10.0 * G * share).abs(), 0.1);
            assert_near(force.y, 0.0, 0.1);
        }
    }
}

#[test]
fn a_gear_takes_up_its_play_and_then_shares_its_momentum() {
    // A joint that can break is left to the other solvers.
    for (solver, strength) in [(Solver::Auto, Real::INFINITY), (Solver::Direct, 1e9), (Solver::Iterative, 1e9)] {
        for torque in [0.4, -0.4] {
            let mut world = world(weightless().with_solver(solver));
            let [leader, follower] = [(0.0, torque), (2.0, 0.0)].map(|(x, torque)| {
                let body = add(&mut world, BodyDef::dynamic().at([x, 0.0, 0.0]), ColliderDef::sphere(0.5).mass(2.0));
                let hinge = JointDef::hinge(BodyId::WORLD, body).breaks_at(strength, strength);
                world.add_joint(hinge.drive(TURN, Drive::FREE.with_force(torque))).unwrap()
            });
            world.add_joint(JointDef::coupling((leader, TURN), (follower, TURN), 1.0, 0.0).play(0.3)).unwrap();
            run(&mut world, 0.5);
            assert_near(world.joint(follower).unwrap().velocity(TURN), 0.0, 1e-6);
            world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
            run(&mut world, 1.5);
            let [leader, follower] = [leader, follower].map(|joint| world.joint(joint).unwrap());
            assert_near(leader.position(TURN) - follower.position(TURN), 0.3f64.copysign(torque as f64), 1e-3);
            for joint in [leader, follower] {
                assert_near(joint.velocity(TURN), torque as f64 * 2.0 / 0.4, 2e-3);
            }
        }
    }
}

#[test]
fn a_ball_that_a_robot_has_struck_does_not_enter_the_wall_behind_it() {
    for wall in (0..20).map(|index| 0.5 + 0.05 * f64::from(index)) {
        let mut world = world(weightless());
        add(&mut world, BodyDef::fixed().at([0.0, 0.0, wall + 0.01]), ColliderDef::cuboid([2.0, 2.0, 0.02]));
        let ram = add(&mut world, BodyDef::dynamic(), ColliderDef::cuboid([0.1; 3]).mass(5.0));
        let ball = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.08]), ColliderDef::sphere(0.03));
        let drive = Drive::FREE.with_force(2000.0).with_limits(0.0, 0.3);
        world.add_joint(JointDef::slider(BodyId::WORLD, ram).drive(Axis::Z, drive)).unwrap();
        for _ in 0..15 {
            world.step(DT).unwrap();
            assert!(position(&world, ball).z < wall - 0.02, "{wall}");
        }
    }
}

#[test]
fn a_robot_that_starts_past_a_stop_or_in_the_floor_is_not_thrown() {
    let (mut world, joint) = wheel(Drive::FREE.with_force(0.0).with_limits(0.5, 2.0));
    run(&mut world, 2.0);
    assert_near(world.joint(joint).unwrap().position(TURN), 0.5, 0.05);

    let mut world = self::world(awake());
    floor(&mut world);
    let foot = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, -0.1]), ColliderDef::sphere(0.2));
    world.add_joint(JointDef::slider(BodyId::WORLD, foot).drive(Axis::Z, Drive::FREE.with_force(0.0))).unwrap();
    for _ in 0..120 {
        world.step(DT).unwrap();
        assert!(position(&world, foot).z < 0.22);
    }
    assert_near(position(&world, foot).z, 0.2, 1e-3);
}

#[test]
fn a_turntable_turns_a_robot_that_stands_on_it() {
    let mut world = world(awake());
    add(&mut world, BodyDef::fixed(), slab().material(taut::Material::default().with_surface_spin([0.0, 0.0, 0.5])));
    let [base, head] = [0.5, 1.6].map(|z| cube(&mut world, [0.0, 0.0, z]));
    world.add_joint(JointDef::hinge(base, head).drive(TURN, servo(0.0, 1e4, 3e3))).unwrap();
    run(&mut world, 2.0);
    assert_in_joint_space(&world);
    assert_near(world.body(head).unwrap().angular_velocity().z, 0.5, 0.005);
}
