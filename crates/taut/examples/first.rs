//! A ball on a rope swings into a crate.
use taut::{BodyDef, BodyId, ColliderDef, JointDef, Shape, World};

fn main() -> Result<(), taut::Error> {
    let mut world = World::new(); // z is up; metres, kilograms, seconds
    world.add_collider(BodyId::WORLD, Shape::plane())?;

    let block = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 0.5]))?;
    world.add_collider(block, ColliderDef::cuboid([1.0, 1.0, 1.0]).density(100.0))?;

    let ball = world.add_body(BodyDef::dynamic().at([-3.0, 0.0, 3.5]))?;
    world.add_collider(ball, ColliderDef::sphere(0.3).density(7800.0))?;
    world.add_joint(JointDef::rope(BodyId::WORLD, ball, 3.0).between([0.0, 0.0, 3.5], [-3.0, 0.0, 3.5]))?;

    for _ in 0..240 {
        world.step(1.0 / 60.0)?;
    }
    println!("the crate slid {:.2} m", world.body(block)?.position().x);
    Ok(())
}
