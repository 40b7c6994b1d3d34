//! A character climbs stairs, pushes a crate off the landing, jumps onto a lift and rides it:
//! `cargo run --release -p taut --example character`.

use taut::{BodyDef, BodyId, Character, CharacterDef, ColliderDef, Error, Shape, Vec3, World};

const DT: f32 = 1.0 / 60.0;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, Shape::plane())?;
    for step in (0..6).map(|step| step as f32) {
        let length = 5.0 - 0.3 * step;
        let tread = ColliderDef::cuboid([length, 3.0, 0.2]).at([6.0 - 0.5 * length, 0.0, 0.1 + 0.2 * step]);
        world.add_collider(BodyId::WORLD, tread)?;
    }
    let parcel = world.add_body(BodyDef::dynamic().at([4.0, 0.0, 1.55]))?;
    world.add_collider(parcel, ColliderDef::cuboid([0.7; 3]).density(60.0).friction(0.2))?;
    let lift = world.add_body(BodyDef::kinematic().at([9.0, 0.0, 1.1]))?;
    world.add_collider(lift, ColliderDef::cuboid([2.5, 3.0, 0.2]))?;
    let mut hero = Character::new(&mut world, CharacterDef::new(1.8, 0.3))?;

    for step in 1..=7 * 60 {
        let on_lift = hero.ground().is_some_and(|ground| ground.body == lift);
        if on_lift {
            world.set_linear_velocity(lift, [0.0, 0.0, 1.0])?;
        } else if hero.is_grounded() && hero.position().x > 5.9 {
            hero.jump(4.5)?;
        }
        let pace = match hero.is_grounded() {
            _ if on_lift => 0.0,
            true => 1.5,
            false => 3.0,
        };
        world.step(DT)?;
        hero.update(&mut world, [pace, 0.0, 0.0], DT)?;

        if step % 30 == 0 {
            let Vec3 { x, z, .. } = hero.position();
            let parcel = world.body(parcel)?.position();
            let footing = hero.ground().map_or("the air".to_owned(), |ground| ground.collider.to_string());
            let time = step as f32 * DT;
            println!("{time:.1} s: x = {x:.2} m, z = {z:.2} m, on {footing}; the crate is at z = {:.2} m", parcel.z);
        }
    }
    Ok(())
}
