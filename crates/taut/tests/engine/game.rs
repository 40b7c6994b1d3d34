//! What a game does first, in a world with y up.

use taut::*;

use crate::support::assert_near;

const DT: Real = 1.0 / 60.0;

/// Level terrain, 40 m square.
fn level() -> World {
    let mut world = World::new();
    world.set_gravity([0.0, -9.81, 0.0]).unwrap();
    let terrain = Shape::height_field(9, [40.0, 40.0], [0.0; 81].iter()).unwrap();
    world.add_collider(BodyId::WORLD, ColliderDef::new(terrain).axis(Vec3::Y)).unwrap();
    world
}

fn height_at(world: &World, x: f64, z: f64) -> f64 {
    world.cast_ray(Ray::new([x, 9.0, z], -Vec3::Y, 99.0).unwrap(), QueryFilter::SOLID).unwrap().point.y
}

#[test]
fn the_rows_of_a_height_field_turned_to_y_start_at_the_greatest_z() {
    let mut world = World::new();
    let terrain = Shape::height_field(2, [2.0, 2.0], [0.0, 1.0, 4.0, 5.0]).unwrap();
    world.add_collider(BodyId::WORLD, ColliderDef::new(terrain).axis(Vec3::Y)).unwrap();
    for (x, z, height) in [(-0.5, 0.5, 1.25), (0.5, 0.5, 1.75), (-0.5, -0.5, 3.25)] {
        assert_near(height_at(&world, x, z), height, 1e-5);
    }
}

#[test]
fn shapes_are_made_from_borrowed_lists() {
    let vertices = vec![[0.0, 1.0, 0.0], [4.0, 1.0, 0.0], [0.0, 1.0, 4.0]];
    let triangles = vec![[0, 2, 1]];
    let mesh = Shape::mesh(&vertices, &triangles).unwrap();
    let points: Vec<Vec3> = vertices.into_iter().map(Vec3::from).collect();
    assert_eq!(Shape::mesh(&points, triangles).unwrap().volume(), mesh.volume());
    let mut world = World::new();
    world.add_collider(BodyId::WORLD, mesh).unwrap();
    assert_near(height_at(&world, 1.0, 1.0), 1.0, 1e-5);
}

#[test]
fn a_barrel_of_a_given_mass_stands_on_a_plane() {
    let mut world = level();
    world.add_collider(BodyId::WORLD, ColliderDef::plane().axis(Vec3::Y).at([0.0, 2.0, 0.0])).unwrap();
    let barrel = world.add_body(BodyDef::dynamic().at([0.0, 3.0, 0.0])).unwrap();
    world.add_collider(barrel, ColliderDef::cylinder(0.3, 1.0).axis(Vec3::Y).mass(70.0)).unwrap();
    (0..120).for_each(|_| world.step(DT).map(drop).unwrap());
    assert_near(world.body(barrel).unwrap().mass().total(), 70.0, 1e-4);
    assert_near(world.body(barrel).unwrap().position().y, 2.5, 5e-3);
}

#[test]
fn a_bad_axis_or_mass_is_refused_by_name() {
    for (def, start) in [
        (ColliderDef::plane().axis(Vec3::ZERO), "collider axis is"),
        (ColliderDef::sphere(1.0).mass(-1.0), "collider mass is -1 kg"),
        (ColliderDef::plane().mass(1.0), "the volume of a collider with a mass is 0"),
        (ColliderDef::sphere(-1.0).mass(1.0), "sphere radius is"),
    ] {
        let message = World::new().add_collider(BodyId::WORLD, def).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn user_data_layers_and_surfaces_read_back() {
    let mut world = World::new();
    let body = world.add_body(BodyDef::dynamic()).unwrap();
    let def = ColliderDef::sphere(1.0).filter(Filter::new(1, 6)).friction(0.25).restitution(0.5);
    let collider = world.add_collider(body, def).unwrap();
    let joint = world.add_joint(JointDef::ball(BodyId::WORLD, body)).unwrap();
    world.set_user_data(body, 7).unwrap();
    world.set_collider_user_data(collider, 8).unwrap();
    world.set_joint_user_data(joint, 9).unwrap();
    let read = world.collider(collider).unwrap();
    assert_eq!(
        [world.body(body).unwrap().user_data(), read.user_data(), world.joint(joint).unwrap().user_data()],
        [7, 8, 9]
    );
    assert_eq!((read.filter().member_of(), read.filter().collides_with()), (1, 6));
    assert_eq!((read.material().friction(), read.material().restitution()), (0.25, 0.5));
    world.remove_body(body).unwrap();
    assert!(matches!(world.set_user_data(body, 1), Err(Error::Gone { .. })));
}

#[test]
fn a_character_that_crouches_through_a_trigger_enters_and_leaves_it_once() {
    let mut world = level();
    let trigger =
        world.add_collider(BodyId::WORLD, ColliderDef::cuboid([2.0; 3]).at([3.0, 1.0, 0.0]).sensor()).unwrap();
    let mut hero = Character::new(&mut world, CharacterDef::new(1.8, 0.3)).unwrap();
    let pair = [trigger, hero.collider()];
    let mut events = Vec::new();
    let mut clock = FixedStep::new(DT).unwrap();
    for _ in 0..200 {
        let step = |world: &mut World, dt| {
            world.step(dt)?;
            events.extend_from_slice(world.events());
            hero.set_height(world, if hero.position().x > 3.0 { 1.0 } else { 1.8 })?;
            hero.update(world, [2.0, 0.0, 0.0], dt)
        };
        clock.advance(&mut world, 1.0_f32 / 60.0, step).unwrap();
    }
    assert_eq!((hero.height(), hero.is_grounded()), (1.0, true));
    assert_eq!(events, [Event::SensorEntered(pair), Event::SensorExited(pair)]);
}
