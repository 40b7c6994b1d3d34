//! Dynamic bodies that hit a character or lean on it.

use taut::*;

use super::{Game, SKIN, block};
use crate::support::*;

/// A box on ice whose nose is 2 m from the character, and that comes at it along x.
fn sledge(world: &mut World, mass: Real, speed: Real) -> BodyId {
    let body = BodyDef::dynamic().at([-4.0, 0.0, 1.0]).linear_velocity([speed, 0.0, 0.0]);
    let ice = Material::default().with_friction(0.0).with_friction_combine(Combine::Min);
    add(world, body, ColliderDef::cuboid([4.0, 2.0, 2.0]).mass(mass).material(ice))
}

fn step(game: &mut Game, dt: Real) {
    game.world.step(dt).unwrap();
    game.hero.update(&mut game.world, Vec3::ZERO, dt).unwrap();
}

#[test]
fn a_blow_leaves_both_at_their_common_velocity_and_is_reported() {
    for (mass, speed, rate) in [(1e4, 10.0, 60.0), (1e4, 30.0, 30.0), (1e4, 1.0, 240.0), (160.0, 6.0, 60.0)] {
        let mut truck = BodyId::WORLD;
        let mut game = Game::on_floor(|world| truck = sledge(world, mass, speed));
        while game.hero.bumps().is_empty() {
            step(&mut game, 1.0 / rate);
        }
        assert_eq!(game.hero.bumps()[0].body, truck);
        let common = (speed * mass / (mass + 80.0)) as f64;
        assert_near(game.hero.knock_velocity().x, common, 0.01 * common);
        assert_near(velocity(&game.world, truck).x, common, 0.01 * common);

        // Its feet then drag on the two with 80 kg × 8 m/s².
        let mut least = common;
        for _ in 0..(0.5 * rate) as usize {
            step(&mut game, 1.0 / rate);
            least = least.min(velocity(&game.world, truck).x);
            assert!(game.hero.position().x - position(&game.world, truck).x > 2.27 && game.hero.crush().is_none());
        }
        assert_near(least, common - 0.5 * 640.0 / (mass as f64 + 80.0), 0.02 * common);
    }
}

#[test]
fn a_truck_keeps_its_speed_through_a_crate_or_with_no_warning() {
    for with_crate in [false, true] {
        let mut game = Game::on_floor(|_| {});
        if with_crate {
            add(&mut game.world, BodyDef::dynamic().at([-0.82, 0.0, 0.5]), ColliderDef::cuboid([1.0; 3]).mass(10.0));
        }
        let truck = sledge(&mut game.world, 1e4, 8.0);
        if !with_crate {
            game.world.set_pose(truck, [-2.35, 0.0, 1.0], Quat::IDENTITY).unwrap();
        }
        game.walk([0.0, 0.0], 1.0);
        assert_near(velocity(&game.world, truck).x, 7.85, 0.2);
        assert!(game.hero.position().x > 6.0);
    }
}

#[test]
fn it_stands_firm_against_less_than_its_feet_can_take_and_gives_way_to_more() {
    for (force, expected) in [(500.0, 0.0), (1200.0, (1200.0 - 640.0) / 280.0)] {
        let mut cart = BodyId::WORLD;
        let mut game = Game::on_floor(|world| cart = sledge(world, 200.0, 0.0));
        game.world.set_pose(cart, [-2.3, 0.0, 1.0], Quat::IDENTITY).unwrap();
        let speeds = [(); 2].map(|()| {
            for _ in 0..60 {
                game.world.apply_force(cart, [force, 0.0, 0.0]).unwrap();
                step(&mut game, DT);
            }
            game.hero.velocity().x
        });
        assert_near(speeds[1] - speeds[0], expected, 0.05 * expected);
        assert_eq!(game.hero.bumps()[0].body, cart);
    }
}

#[test]
fn a_truck_that_pins_it_to_a_wall_stops_and_crushes_it() {
    for (loose, speed) in [(false, 5.0), (true, 1.0), (true, 5.0), (true, 5.3), (true, 12.0)] {
        let mut truck = BodyId::WORLD;
        let mut game = Game::on_floor(|world| {
            block(world, [3.0, -5.0, 0.0], [4.0, 5.0, 3.0]);
            if loose {
                add(world, BodyDef::dynamic().at([2.0, 0.0, 0.6]), ColliderDef::cuboid([1.2; 3]).mass(50.0));
            }
            truck = sledge(world, 1e4, speed);
        });
        for _ in 0..180 {
            game.world.apply_force(truck, [2e4, 0.0, 0.0]).unwrap();
            step(&mut game, DT);
            assert!(velocity(&game.world, truck).x > -0.5, "it rebounds from {speed} m/s");
        }
        let crush = game.hero.crush().unwrap();
        assert_near(crush.force, 2e4, 4e3);
        game.assert_at([if loose { 1.5 } else { 2.7 }, 0.0, SKIN], 0.04);
        assert_near(game.hero.position().x - position(&game.world, truck).x, 2.3, 0.03);
    }
}

#[test]
fn a_slab_on_its_head_crushes_it_only_if_it_is_heavy() {
    for (mass, crushes) in [(200.0, false), (2000.0, true)] {
        let mut game = Game::on_floor(|world| {
            let slab =
                add(world, BodyDef::dynamic().at([0.0, 0.0, 2.0]), ColliderDef::cuboid([3.0, 3.0, 0.3]).mass(mass));
            world.add_joint(JointDef::slider(BodyId::WORLD, slab)).unwrap();
        });
        game.walk([0.0, 0.0], 3.0);
        game.assert_at([0.0, 0.0, SKIN], 1e-3);
        assert_eq!(game.hero.crush().is_some(), crushes);
        game.hero.crush().iter().for_each(|crush| assert_near(crush.force, mass as f64 * G, 200.0));
    }
}

#[test]
fn walking_away_softens_a_blow_and_walking_into_it_does_not_stop_it() {
    for walk in [2.0, -2.0] {
        let mut truck = BodyId::WORLD;
        let mut game = Game::on_floor(|world| truck = sledge(world, 1e4, 4.0));
        game.walk([walk, 0.0], 2.0);
        assert!(velocity(&game.world, truck).x > 3.75);
        assert_near(game.hero.velocity().x, velocity(&game.world, truck).x, 0.3);
        assert_near(game.hero.position().x - position(&game.world, truck).x, 2.33, 0.06);
    }
}

#[test]
fn knocked_into_a_body_it_shares_its_momentum() {
    for mass in [20.0, 1e4] {
        let mut cart = BodyId::WORLD;
        let mut game = Game::on_floor(|world| cart = sledge(world, mass, 0.0));
        game.hero.tune(&mut game.world, |def| def.traction = 0.0).unwrap();
        game.walk([0.0, 0.0], 1.0);
        game.hero.knock([-10.0, 0.0, 0.0]).unwrap();
        game.walk([0.0, 0.0], 0.5);
        let common = -800.0 / (80.0 + mass as f64);
        assert_near(velocity(&game.world, cart).x, common, -0.1 * common);
        assert_near(game.hero.velocity().x, common, -0.1 * common);
    }
}

#[test]
fn it_jumps_against_the_cab_of_a_truck_that_gathers_speed_and_lands_where_it_was() {
    let mut truck = BodyId::WORLD;
    let mut game = Game::new([0.0; 3], |world| {
        truck = add(world, BodyDef::dynamic(), ColliderDef::cuboid([6.0, 2.0, 0.2]).at([0.0, 0.0, -0.1]).mass(5e3));
        world.add_collider(truck, ColliderDef::cuboid([0.2, 2.0, 4.0]).at([-0.41, 0.0, 2.0]).mass(100.0)).unwrap();
        world.add_joint(JointDef::slider(BodyId::WORLD, truck).axis(Vec3::X)).unwrap();
    });
    for index in 0..720 {
        if index % 120 == 60 {
            game.hero.jump(4.0).unwrap();
        }
        game.world.apply_force(truck, [5100.0 * 4.0, 0.0, 0.0]).unwrap();
        step(&mut game, DT);
    }
    // In the air, its mass is the cab's to push.
    assert_near(velocity(&game.world, truck).x, 4.0 * (12.0 - 6.0 * 8.0 / G * 80.0 / 5180.0), 0.02);
    game.assert_at([position(&game.world, truck).x, 0.0, SKIN], 0.05);
}
