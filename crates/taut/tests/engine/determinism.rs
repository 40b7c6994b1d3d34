//! The same bits on any CPU, thread count and vector level.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use taut::{
    Axis, BodyDef, BodyId, ColliderDef, Drive, Executor, JointDef, Material, Real, Settings, Shape, Vec3, World,
};

use super::robots::Robot;
use crate::support::*;

/// Changes whenever the arithmetic does. A change that is meant to keep results must not need a new one.
const PINNED: u64 = if size_of::<Real>() == 4 { 0x186b_2957_1b62_e7b1 } else { 0xd5ee_a9fc_ec12_9813 };

/// Small islands of every kind of shape and joint.
fn add_variety(world: &mut World, y: f64) -> Vec<BodyId> {
    let mut random = Random(7);
    let hull = Shape::hull((0..12).map(|_| random.vector(-0.4, 0.4))).unwrap();
    let shapes = [
        Shape::sphere(0.3),
        Shape::capsule(0.2, 0.4),
        Shape::cuboid([0.5, 0.4, 0.3]),
        Shape::cylinder(0.25, 0.4),
        Ok(hull),
    ];
    let joints = [JointDef::ball, JointDef::weld, JointDef::universal, |a, b| {
        JointDef::hinge(a, b)
            .drive(Axis::AboutZ, Drive::FREE.with_limits(-0.5, 0.5).with_velocity(1.0).with_max_force(20.0))
    }];
    let mut bodies: Vec<BodyId> = Vec::new();
    for i in 0..40 {
        let start = BodyDef::dynamic()
            .at([f64::from(i % 8), y, 0.6 + f64::from(i / 8)])
            .angular_velocity(random.vector(-3.0, 3.0));
        let surface = if i % 3 == 0 {
            Material::default().with_restitution(0.7).with_rolling_resistance(0.05)
        } else {
            Material::default()
        };
        let body = add(world, start, ColliderDef::new(shapes[i as usize % 5].clone().unwrap()).material(surface));
        if i % 2 == 1 {
            world.add_joint(joints[i as usize / 2 % 4](bodies[i as usize - 1], body).axis(Vec3::Y)).unwrap();
        }
        bodies.push(body);
    }
    bodies
}

/// The pyramid is large enough to be shared among threads.
pub fn busy_world(settings: Settings) -> World {
    let mut world = world(settings);
    floor(&mut world);
    pyramid(&mut world, 36, 0.0);
    pyramid(&mut world, 5, -20.0);
    add(
        &mut world,
        BodyDef::dynamic().at([0.3, -6.0, 4.0]).linear_velocity([0.0, 25.0, 1.0]),
        ColliderDef::sphere(2.0),
    );
    add_variety(&mut world, 30.0);
    let robot = Robot::new(&mut world, 3, [0.0, 60.0, 1.0], Real::INFINITY);
    robot.aim(&mut world, &mut Random(3));
    world
}

/// For `busy_world` after one second. The example `same_bits` asks this on other targets too.
pub fn check_pinned(world: &World) -> Result<(), String> {
    let hash = pinned_hash(world);
    if hash == PINNED { Ok(()) } else { Err(format!("the hash is {hash:#x}, but {PINNED:#x} is pinned")) }
}

#[test]
fn results_are_the_same_bits_on_any_threads_and_vector_level() {
    for (threads, baseline) in [(1, false), (2, false), (5, false), (2, true)] {
        let mut world = busy_world(Settings::default().with_threads(threads).with_baseline_vectors(baseline));
        run(&mut world, 1.0);
        assert_eq!(check_pinned(&world), Ok(()), "{threads} threads, baseline {baseline}");
    }
}

/// Every language's binding builds this scene too, and compares with the same file.
pub fn check_first_program() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, Shape::plane())?;
    add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::cuboid([1.0; 3]).density(100.0));
    let ball = add(&mut world, BodyDef::dynamic().at([-3.0, 0.0, 3.5]), ColliderDef::sphere(0.3).density(7800.0));
    world.add_joint(JointDef::rope(BodyId::WORLD, ball, 3.0).between([0.0, 0.0, 3.5], [-3.0, 0.0, 3.5]))?;
    run(&mut world, 4.0);
    let is_pinned = format!("{:016x}", world.state_hash()) == include_str!("../data/first.hash").trim();
    let is_single = size_of::<Real>() == 4;
    if is_pinned != is_single {
        return Err(
            format!("the hash is {:016x}; tests/data/first.hash must hold that of f32", world.state_hash()).into()
        );
    }
    Ok(())
}

#[test]
fn the_first_program_ends_with_its_pinned_hash() {
    check_first_program().unwrap();
}

/// Runs each job on this many new threads, whatever it is asked for.
struct Host {
    calls: usize,
    stages: AtomicUsize,
}

impl Executor for Host {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, _: usize, job: &(dyn Fn() + Sync)) {
        self.stages.fetch_add(1, Relaxed);
        std::thread::scope(|scope| (0..self.calls).for_each(|_| _ = scope.spawn(job)));
    }
}

#[test]
fn lent_threads_give_the_same_bits_however_many_turn_up() {
    let mut own = busy_world(Settings::default().with_threads(1));
    let start = own.clone();
    run(&mut own, 0.1);
    for calls in [0, 2, 4] {
        let host = Arc::new(Host { calls, stages: AtomicUsize::new(0) });
        let mut world = start.clone();
        world.set_executor(Some(host.clone()));
        let mut world = world.clone();
        run(&mut world, 0.1);
        assert_eq!(world.state_hash(), own.state_hash());
        assert!(host.stages.load(Relaxed) > 0);
    }
}

#[test]
fn distant_bodies_change_nothing() {
    let [alone, in_company] = [0, 12].map(|base| {
        let mut world = World::new();
        floor(&mut world);
        pyramid(&mut world, base, -40.0);
        if base > 0 {
            add_variety(&mut world, -20.0);
        }
        let bodies = add_variety(&mut world, 30.0);
        run(&mut world, 3.0);
        bodies.into_iter().map(|body| world.body(body).unwrap().pose()).collect::<Vec<_>>()
    });
    assert_eq!(alone, in_company);
}

#[test]
fn a_clone_goes_on_exactly_as_the_original() {
    let mut world = World::new();
    floor(&mut world);
    add_variety(&mut world, 0.0);
    run(&mut world, 0.7);
    let mut copy = world.clone();
    run(&mut world, 2.0);
    run(&mut copy, 2.0);
    assert_eq!(world.state_hash(), copy.state_hash());
}
