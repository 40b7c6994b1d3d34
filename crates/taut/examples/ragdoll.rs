//! A ragdoll is shoved down a flight of stairs: `cargo run --release -p taut --example ragdoll`.

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, Error, JointDef, Quat, Shape, Vec3, World};

/// A capsule from one point of the world to another.
fn bone(world: &mut World, from: Vec3, to: Vec3, radius: f32) -> Result<BodyId, Error> {
    let place = BodyDef::dynamic().at(((from + to) * 0.5).to_f64()).rotation(Quat::from_arc(Vec3::Z, to - from));
    let body = world.add_body(place.damping(0.0, 0.5))?;
    world.add_collider(body, ColliderDef::capsule(radius, ((to - from).length() - radius).max(0.0)))?;
    Ok(body)
}

/// A shoulder, hip, neck or waist at `at`, which swings and twists about the line to `towards`.
fn socket(world: &mut World, bodies: [BodyId; 2], at: Vec3, towards: Vec3, swing: f32) -> Result<(), Error> {
    let twist = Drive::FREE.with_limits(-0.5, 0.5).with_friction(0.5);
    let joint = JointDef::cone(bodies[0], bodies[1], swing).at(at.to_f64()).axis(towards - at);
    world.add_joint(joint.drive(Axis::AboutZ, twist)).map(drop)
}

/// An arm or a leg through three points. Its middle joint bends one way about `bend`.
fn limb(
    world: &mut World,
    trunk: BodyId,
    [root, middle, tip]: [Vec3; 3],
    radius: f32,
    bend: Vec3,
) -> Result<(), Error> {
    let upper = bone(world, root, middle, radius)?;
    let lower = bone(world, middle, tip, 0.8 * radius)?;
    socket(world, [trunk, upper], root, middle, 1.3)?;
    let hinge = JointDef::hinge(upper, lower).at(middle.to_f64()).axis(bend);
    world.add_joint(hinge.drive(Axis::AboutZ, Drive::FREE.with_limits(0.0, 2.4).with_friction(0.5))).map(drop)
}

/// Stands a figure that faces along x on `feet`, and returns its chest.
fn ragdoll(world: &mut World, feet: Vec3) -> Result<BodyId, Error> {
    let at = |y: f32, z: f32| feet + Vec3::new(0.0, y, z);
    let pelvis = bone(world, at(0.0, 0.95), at(0.0, 1.15), 0.13)?;
    let chest = bone(world, at(0.0, 1.15), at(0.0, 1.5), 0.15)?;
    let head = bone(world, at(0.0, 1.6), at(0.0, 1.75), 0.1)?;
    socket(world, [pelvis, chest], at(0.0, 1.15), at(0.0, 1.5), 0.5)?;
    socket(world, [chest, head], at(0.0, 1.55), at(0.0, 1.75), 0.6)?;
    for side in [-1.0, 1.0] {
        limb(world, pelvis, [0.92, 0.5, 0.04].map(|z| at(0.1 * side, z)), 0.075, Vec3::Y)?;
        limb(world, chest, [0.2, 0.48, 0.78].map(|y| at(y * side, 1.43)), 0.05, Vec3::Z * -side)?;
    }
    Ok(chest)
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, Shape::plane())?;
    for step in (0..8).map(|step| step as f32) {
        let centre = [-0.5 + 0.28 * step, 0.0, 1.5 - 0.2 * step];
        world.add_collider(BodyId::WORLD, ColliderDef::cuboid([1.4, 4.0, 0.2]).at(centre))?;
    }
    let chest = ragdoll(&mut world, Vec3::new(0.0, 0.0, 1.6))?;
    world.apply_impulse(chest, [160.0, 10.0, 0.0])?;

    for second in 1..=4 {
        let mut widest = 0.0_f32;
        for _ in 0..60 {
            widest = widest.max(world.step(1.0 / 60.0)?.joint_error);
        }
        let chest = world.body(chest)?;
        let Vec3 { x, z, .. } = chest.position();
        let state = if chest.is_asleep() { "asleep" } else { "awake" };
        println!("{second} s: chest at x = {x:.2} m, z = {z:.2} m, {state}; widest joint gap {:.2} mm", widest * 1e3);
    }
    Ok(())
}
