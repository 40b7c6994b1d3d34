//! Kinematic bodies that move into a character, which must stay in its level.

use taut::*;

use super::{Game, SKIN};
use crate::support::*;

fn mesh_floor(world: &mut World) {
    world.add_collider(BodyId::WORLD, Shape::height_field(11, [20.0; 2], [0.0; 121]).unwrap()).unwrap();
}

#[test]
fn a_falling_ceiling_crushes_it_on_a_mesh_floor_and_lets_it_go() {
    for (speed, thickness) in [(0.5, 1.0), (6.0, 0.05), (40.0, 3.0)] {
        let mut ceiling = BodyId::WORLD;
        let mut game = Game::new([0.3, 0.2, 0.0], |world| {
            mesh_floor(world);
            let slab = ColliderDef::cuboid([6.0, 6.0, thickness]).at([0.0, 0.0, 0.5 * thickness]);
            ceiling = add(world, BodyDef::kinematic().at([0.0, 0.0, 2.5]), slab);
        });
        for goal in [0.3, 2.5] {
            for _ in 0..300 {
                let height = position(&game.world, ceiling).z;
                let next = height + (goal - height).clamp(-speed / 60.0, speed / 60.0);
                game.world.move_to(ceiling, [0.0, 0.0, next], Quat::IDENTITY, DT).unwrap();
                game.walk([0.0, 0.0], 1.0 / 60.0);
                game.assert_at([0.3, 0.2, SKIN], 2e-3);
                assert!((next - 1.8).abs() < 0.02 || game.hero.crush().is_some() == (next < 1.8), "at {next} m");
                assert!(game.hero.crush().is_none_or(|crush| crush.by.body == ceiling && crush.by.normal.z < -0.99));
            }
        }
        game.walk([1.0, 0.0], 1.0);
        game.assert_at([1.3, 0.2, SKIN], 2e-3);
    }
}

#[test]
fn closing_walls_crush_it_between_them() {
    let mut game = Game::on_floor(|world| {
        for (x, speed) in [(-1.0, 2.0), (2.1, -1.0)] {
            let wall = BodyDef::kinematic().at([x, 0.0, 1.5]).linear_velocity([speed, 0.0, 0.0]);
            add(world, wall, ColliderDef::cuboid([0.1, 6.0, 2.9]));
        }
    });
    game.walk([0.0, 0.0], 0.6);
    assert!(game.hero.crush().is_none() && game.hero.bumps()[0].normal.x > 0.99);
    game.walk([0.0, 0.0], 0.4);
    assert!(game.hero.crush().unwrap().depth > 0.25);
    game.assert_at([1.0, 0.0, SKIN], 0.1);
}

#[test]
fn a_tilted_ceiling_squeezes_it_out() {
    let mut game = Game::on_floor(|world| {
        let lid = BodyDef::kinematic().at([0.0, 0.0, 2.2]).rotation(Quat::from_axis_angle(Vec3::Y, -0.5));
        add(world, lid.linear_velocity([0.0, 0.0, -1.0]), ColliderDef::cuboid([9.0, 9.0, 0.1]));
    });
    for _ in 0..90 {
        assert_eq!(game.walk([0.0, 0.0], 1.0 / 60.0), 0);
        assert_eq!(game.hero.crush(), None);
    }
    game.assert_at([(1.509 - 0.7 + 0.359 / 0.5_f64.cos()) / 0.5_f64.tan(), 0.0, SKIN], 0.01);
}

#[test]
fn no_wall_or_lift_is_too_thin_or_too_fast() {
    let mut game = Game::on_floor(|world| {
        let wall = BodyDef::kinematic().at([-3.0, 0.0, 1.5]).linear_velocity([90.0, 0.0, 0.0]);
        add(world, wall, ColliderDef::cuboid([0.02, 4.0, 2.9]));
    });
    assert_eq!(game.walk([0.0, 0.0], 0.5), 0);
    game.assert_at([42.31 + SKIN, 0.0, SKIN], 2e-3);

    let lift = BodyDef::kinematic().linear_velocity([0.0, 0.0, 150.0]);
    let mut game = Game::new([0.0, 0.0, 9.0], |world| _ = add(world, lift, ColliderDef::cuboid([4.0, 4.0, 0.02])));
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([0.0, 0.0, 150.01 + SKIN], 2e-3);
    assert!(game.hero.is_grounded());
}

/// The inside of a cube of 6 m, as a mesh, with its floor at z = 0.
fn room() -> ColliderDef {
    let quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    ColliderDef::new(Shape::mesh(corners(3.0), triangles).unwrap()).at([0.0, 0.0, 3.0])
}

#[test]
fn a_jump_against_the_back_wall_of_a_fast_cabin_is_like_any_other() {
    for velocity in [[80.0, 0.0, 0.0], [30.0, 0.0, 40.0], [0.0, 0.0, -40.0]] {
        let mut cabin = BodyId::WORLD;
        let moving = BodyDef::kinematic().linear_velocity(velocity);
        let mut game = Game::new([-2.68, 0.0, 0.0], |world| cabin = add(world, moving, room()));
        game.walk([0.0, 0.0], 0.5);
        game.hero.jump(0.5 * G as Real).unwrap();
        for height in [G / 8.0, 0.0] {
            game.walk([0.0, 0.0], 0.5);
            game.assert_at((position(&game.world, cabin) + Vec3::new(-2.68, 0.0, SKIN + height)).into(), 5e-3);
        }
    }
}

#[test]
fn a_belt_or_a_lift_cannot_take_it_through_the_level() {
    let mut game = Game::new([0.0; 3], |world| {
        let belt = Material::default().with_surface_velocity([40.0, 0.0, 0.0]);
        world.add_collider(BodyId::WORLD, room().material(belt)).unwrap();
    });
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([2.7 - SKIN, 0.0, SKIN], 2e-3);

    let mut game = Game::new([0.0, 0.0, 1.0], |world| {
        world.add_collider(BodyId::WORLD, room()).unwrap();
        add(world, BodyDef::kinematic().linear_velocity([0.0, 0.0, 4.5]), ColliderDef::cuboid([2.0; 3]));
    });
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([0.0, 0.0, 4.2 - SKIN], 2e-3);
    assert!(game.hero.crush().unwrap().by.normal.z > 0.99);
}

/// Kinematic slabs fly and spin through a room, heavy boxes are thrown about in it, and the character does all it can.
fn riot(seed: u64, steps: usize) -> usize {
    let mut random = Random(seed);
    let dt = [1.0 / 30.0, DT, 1.0 / 240.0][seed as usize % 3];
    let mut movers = Vec::new();
    let mut game = Game::new([0.0, 0.0, 2.5], |world| {
        world.add_collider(BodyId::WORLD, room()).unwrap();
        for _ in 0..4 {
            let rock = ColliderDef::cuboid(random.vector(0.2, 1.5))
                .rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0));
            world
                .add_collider(BodyId::WORLD, rock.at(random.vector(-3.0, 3.0).scaled(Vec3::new(1.0, 1.0, 0.1))))
                .unwrap();
            let slab = ColliderDef::cuboid(random.vector(0.02, 4.0));
            movers.push(add(world, BodyDef::kinematic().at([0.0, 0.0, 12.0]), slab));
        }
        for x in [-2.0, 2.0] {
            let heavy = ColliderDef::cuboid([1.0; 3]).mass(random.between(10.0, 5000.0) as Real);
            movers.push(add(world, BodyDef::dynamic().at([x, 0.0, 4.0]), heavy));
        }
    });
    let mut wish = Vec3::ZERO;
    let mut crushes = 0;
    for step in 0..steps {
        if step % 15 == 0 {
            wish = random.vector(-8.0, 8.0);
            let mover = movers[random.between(0.0, 6.0) as usize];
            let aim = game.hero.position() + random.vector(-1.0, 2.0).to_f64() - position(&game.world, mover);
            let speed = random.between(1.0, 6.0).powi(2) as Real;
            game.world.set_velocity(mover, aim.to_real().normalized() * speed, random.vector(-2.0, 2.0)).unwrap();
            match random.between(0.0, 12.0) as u32 {
                0 => game.hero.knock(random.vector(-60.0, 60.0)).unwrap(),
                1 => game.hero.jump(9.0).unwrap(),
                2 => _ = game.hero.set_up(&mut game.world, random.vector(-1.0, 1.0)).unwrap(),
                3 => _ = game.hero.set_height(&mut game.world, random.between(0.8, 2.2) as Real).unwrap(),
                4 => _ = game.hero.tune(&mut game.world, |def| def.radius = random.between(0.2, 0.4) as Real).unwrap(),
                _ => {}
            }
            game.hero =
                Character::from_bytes(&game.hero.to_bytes()).ok().filter(|loaded| *loaded == game.hero).unwrap();
        }
        game.world.step(dt).unwrap();
        if wish.z > 5.0 {
            game.hero.update_free(&mut game.world, wish, dt)
        } else {
            game.hero.update(&mut game.world, wish, dt)
        }
        .unwrap();
        crushes += usize::from(game.hero.crush().is_some());
        let radius = game.hero.def().radius;
        for along in [radius, game.hero.height() - radius] {
            let centre = game.hero.position().to_real() + game.hero.up() * along - Vec3::Z * 3.0;
            assert!(centre.abs().max_part() < 3.0 - 0.95 * radius, "seed {seed}, step {step}: {centre}");
        }
    }
    crushes
}

#[test]
fn nothing_puts_it_through_the_walls_of_a_random_room() {
    let crushes: usize = (0..40).map(|seed| riot(seed, 600)).sum();
    assert!(crushes > 200, "{crushes}");
}
