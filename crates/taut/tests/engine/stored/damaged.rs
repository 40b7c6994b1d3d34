//! The checksum stops chance damage. These are bytes from a faulty writer, which it cannot stop.

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, Pose, Settings, Shape, Snapshot, Vec3, World};
use taut_snapshot::{Number, renew_checksum};

use super::read;
use crate::support::*;

const HEADER: usize = 24;
const CHECKSUM: usize = 8;

fn busy_world() -> World {
    let mut world = world(Settings::default().with_threads(1));
    world.add_collider(BodyId::WORLD, Shape::plane()).unwrap();
    world.add_collider(BodyId::WORLD, ColliderDef::sphere(1.0).sensor()).unwrap();
    let places = [(0.0, 0.5), (0.0, 1.5), (3.0, 0.5), (3.0, 3.0), (6.0, 3.0), (9.0, 0.5), (12.0, 0.5)];
    let reporter = || ColliderDef::cuboid([1.0; 3]).report_contacts();
    let bodies = places.map(|(x, z)| add(&mut world, BodyDef::dynamic().at([x, 0.0, z]), reporter()));
    let swinging = JointDef::hinge(BodyId::WORLD, bodies[3]).at([4.0, 0.0, 3.0]).axis([0.0, 1.0, 0.0]);
    let limited = JointDef::hinge(BodyId::WORLD, bodies[4]).drive(Axis::AboutZ, Drive::FREE.with_limits(-9.0, 9.0));
    let [leader, follower] = [swinging, limited].map(|def| (world.add_joint(def).unwrap(), Axis::AboutZ));
    world.add_joint(JointDef::coupling(leader, follower, 2.0, 0.0)).unwrap();

    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let parts = [
        Shape::hull(corners),
        Shape::mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        Shape::height_field(2, [1.0; 2], [0.0, 0.1, 0.2, 0.3]),
    ];
    let compound = Shape::compound(parts.map(|part| (Pose::IDENTITY, part.unwrap()))).unwrap();
    add(&mut world, BodyDef::fixed().at([1.0, 0.0, 0.0]), compound.into());
    run(&mut world, 0.75);
    world.remove_body(bodies[6]).unwrap();
    world.wake(bodies[0]).unwrap();
    world
}

/// Returns whether the bytes were accepted.
fn load_and_use(bytes: &[u8]) -> bool {
    let Ok(mut world) = Snapshot::from_bytes(bytes).map(Snapshot::into_world) else { return false };
    world.set_settings(awake()).unwrap();
    world.step(DT).unwrap();
    world.contacts().for_each(|contact| _ = contact.force());
    let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
    bodies.into_iter().for_each(|body| world.remove_body(body).unwrap());
    true
}

/// Alters each byte in turn. Returns how many of the results were refused.
fn alter_each_byte(bytes: &[u8]) -> usize {
    let mut random = Random(7);
    let mut refused = 0;
    let mut panicked = Vec::new();
    for place in HEADER..bytes.len() - CHECKSUM {
        let mut altered = bytes.to_vec();
        let choices = [altered[place] ^ 1, 0xff, 0x7f, random.between(0.0, 256.0) as u8];
        altered[place] = choices[random.between(0.0, 4.0) as usize];
        renew_checksum(&mut altered);
        match std::panic::catch_unwind(|| load_and_use(&altered)) {
            Ok(accepted) => refused += usize::from(!accepted),
            Err(_) => panicked.push((place, altered[place])),
        }
    }
    assert!(panicked.is_empty(), "panics from these places and values: {panicked:?}");
    refused
}

#[test]
fn altered_bytes_with_a_true_checksum_are_refused_or_run_without_a_panic() {
    assert!(alter_each_byte(&busy_world().snapshot().to_bytes()) > 500);
}

#[test]
fn altered_bytes_with_no_cache_are_refused_or_run_without_a_panic() {
    assert!(alter_each_byte(&durable_form(&busy_world()).to_bytes(PRECISION, None)) > 500);
}

#[test]
fn altered_bytes_of_version_1_are_refused_or_run_without_a_panic() {
    assert!(alter_each_byte(&read(1, "game", "snapshot").unwrap()) > 200);
}

#[test]
fn a_value_that_the_api_would_refuse_is_refused_with_its_place() {
    let refusal = |edit: fn(&mut taut_snapshot::World)| {
        let mut stored = durable_form(&busy_world());
        edit(&mut stored);
        Snapshot::from_bytes(&stored.to_bytes(PRECISION, None)).unwrap_err().to_string()
    };
    let damping = refusal(|world| world.bodies[2].linear_damping = Number(-1.0));
    assert!(damping.starts_with("linear damping of the snapshot's body 2 is -1 1/s;"), "{damping}");
    let friction = refusal(|world| world.colliders[3].material.friction = Number(f64::NAN));
    assert!(friction.starts_with("friction of the snapshot's collider 3 is NaN;"), "{friction}");
    let limits = refusal(|world| world.joints[1].drives[0].lower = Number(10.0));
    assert!(limits.contains("axis AboutZ of the snapshot's joint 1 is 10 to 9;"), "{limits}");
    let radius = refusal(|world| world.shapes[1] = taut_snapshot::Shape::Sphere(Number(0.0)));
    assert!(radius.starts_with("sphere radius of the snapshot's shape 1 is 0 m;"), "{radius}");
}
