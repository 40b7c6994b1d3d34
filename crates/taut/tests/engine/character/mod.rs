//! The character controller.

mod abilities;
mod crushing;
mod pushes;

use taut::{
    BodyDef, BodyId, Character, CharacterDef, ColliderDef, Material, Quat, QueryFilter, Ray, Real, Settings, Shape,
    Vec3, World,
};

use crate::support::*;

const SKIN: f64 = 0.009;

struct Game {
    world: World,
    hero: Character,
}

impl Game {
    fn new(at: [f64; 3], build: impl FnOnce(&mut World)) -> Self {
        let mut world = world(Settings::default().with_threads(1));
        build(&mut world);
        Self { hero: Character::new(&mut world, CharacterDef::new(1.8, 0.3).at(at)).unwrap(), world }
    }

    fn on_floor(build: impl FnOnce(&mut World)) -> Self {
        Self::new([0.0; 3], |world| {
            floor(world);
            build(world);
        })
    }

    /// Returns the number of steps that it spent in the air.
    fn walk(&mut self, [x, y]: [Real; 2], seconds: f64) -> usize {
        let step = |_: &usize| {
            self.world.step(DT).unwrap();
            self.hero.update(&mut self.world, [x, y, 0.0], DT).unwrap();
            !self.hero.is_grounded()
        };
        (0..(seconds * 60.0).round() as usize).filter(step).count()
    }

    #[track_caller]
    fn assert_at(&self, expected: [f64; 3], tolerance: f64) {
        let found = self.hero.position();
        assert!((found - expected.into()).length() <= tolerance, "found {found}, expected {expected:?}");
    }
}

/// A fixed box between two corners.
fn block(world: &mut World, low: [f64; 3], high: [f64; 3]) -> BodyId {
    let low = Vec3::from(low);
    let high = Vec3::from(high);
    add(world, BodyDef::fixed().at((low + high) * 0.5), ColliderDef::cuboid((high - low).to_real()))
}

/// A plane that rises along x from x = 1.
fn slope(world: &mut World, degrees: f64) {
    let tilt = Quat::from_axis_angle(-Vec3::Y, degrees.to_radians() as Real);
    add(world, BodyDef::fixed().at([1.0, 0.0, 0.0]).rotation(tilt), Shape::plane().into());
}

#[test]
fn it_walks_at_its_speed_over_the_seams_of_a_mesh_even_1000_km_out() {
    for x in [0.0, 1e6] {
        let field = Shape::height_field(41, [20.0; 2], [0.0; 1681]).unwrap();
        let mut game =
            Game::new([x, 0.0, 0.0], |world| _ = add(world, BodyDef::fixed().at([x, 0.0, 0.0]), field.into()));
        assert_eq!(game.walk([2.0, 1.0], 4.0), 0);
        game.assert_at([x + 8.0, 4.0, SKIN], 1e-3);
    }
}

#[test]
fn it_slides_along_a_wall_and_stands_still_in_a_sharp_corner() {
    let mut game = Game::on_floor(|world| {
        block(world, [1.0, -9.0, 0.0], [2.0, 20.0, 3.0]);
        let askew = BodyDef::fixed().at([1.0, 9.0, 1.0]).rotation(Quat::from_axis_angle(Vec3::Z, -0.6));
        add(world, askew, ColliderDef::cuboid([0.01, 8.0, 3.0]));
    });
    assert_eq!(game.walk([2.0, 2.0], 2.0), 0);
    game.assert_at([0.7 - SKIN, 4.0, SKIN], 3e-3);
    assert_eq!(game.hero.bumps()[0].normal.x.round(), -1.0);
    game.walk([2.0, 2.0], 3.0);
    let wedged = game.hero.position();
    assert_eq!(game.walk([2.0, 2.0], 1.0), 0);
    game.assert_at(wedged.into(), 1e-4);
}

#[test]
fn it_climbs_stands_on_and_runs_down_a_gentle_slope() {
    let mut game = Game::on_floor(|world| slope(world, 40.0));
    assert_eq!(game.walk([2.0, 0.0], 3.0), 0);
    let angle = 40.0_f64.to_radians();
    let high = game.hero.position();
    game.assert_at([6.0, 0.0, 5.0 * angle.tan() + (0.3 + SKIN) / angle.cos() - 0.3], 3e-3);
    assert_eq!(game.walk([0.0, 0.0], 10.0), 0);
    game.assert_at(high.into(), 1e-4);
    assert_eq!(game.walk([-8.0, 0.0], 1.0), 0);
    game.assert_at([-2.0, 0.0, SKIN], 3e-3);
}

#[test]
fn it_cannot_climb_a_steep_slope_and_slides_down_one_as_if_on_ice() {
    let mut game = Game::on_floor(|world| slope(world, 55.0));
    assert_eq!(game.walk([3.0, 0.0], 3.0), 0);
    assert_near(game.hero.position().z, SKIN, 5e-3);
    game.hero.set_position(&mut game.world, [15.0, 0.0, 20.0]).unwrap();
    let top = game.hero.position().z;
    assert_eq!(game.walk([0.0, 0.0], 1.0), 60);
    assert_near(top - game.hero.position().z, 0.5 * G * 55.0_f64.to_radians().sin().powi(2), 0.05);
    game.walk([0.0, 0.0], 3.0);
    assert!(game.hero.is_grounded());
}

#[test]
fn it_takes_stairs_both_ways_at_any_pace_but_not_a_ledge_above_its_step_height() {
    for (speed, rise, run) in [(0.2, 0.28, 0.4), (1.5, 0.18, 0.25), (6.0, 0.2, 0.3)] {
        let mut game = Game::on_floor(|world| {
            (0..5)
                .map(f64::from)
                .for_each(|k| _ = block(world, [1.0 + run * k, -2.0, 0.0], [9.0, 2.0, rise * (k + 1.0)]));
            block(world, [4.0, -2.0, 0.0], [9.0, 2.0, 5.0 * rise + 0.32]);
        });
        assert_eq!(game.walk([speed as Real, 0.0], 3.6 / speed), 0, "{speed}");
        game.assert_at([3.6, 0.0, 5.0 * rise + SKIN], 0.02);
        game.walk([speed as Real, 0.0], 1.0);
        game.assert_at([3.7 - SKIN, 0.0, 5.0 * rise + SKIN], 0.005);
        assert_eq!(game.walk([-speed as Real, 0.0], 3.6 / speed), 0, "{speed}");
        game.assert_at([0.1 - SKIN, 0.0, SKIN], 0.02);
    }
}

#[test]
fn it_jumps_on_a_parabola_bumps_its_head_and_falls_off_a_cliff() {
    let mut game = Game::new([0.0; 3], |world| {
        block(world, [-1.0, -1.0, -1.0], [5.0, 1.0, 0.0]);
        block(world, [2.0, -1.0, 2.0], [4.0, 1.0, 3.0]);
    });
    game.hero.jump(0.5 * G as Real).unwrap();
    game.walk([0.0, 0.0], 0.5);
    game.assert_at([0.0, 0.0, SKIN + G / 8.0], 1e-3);
    assert_near(game.walk([0.0, 0.0], 1.0) as f64, 30.0, 1.0);
    game.walk([3.0, 0.0], 1.0);
    game.hero.jump(0.5 * G as Real).unwrap();
    assert_near(game.walk([0.0, 0.0], 1.0) as f64, 14.0, 2.0);
    assert!(game.walk([3.0, 0.0], 2.0) > 65 && game.hero.position().z < -5.0);
}

#[test]
fn it_stays_grounded_on_a_lift_with_a_steady_gap() {
    let mut lift = BodyId::WORLD;
    let mut game = Game::new([0.0; 3], |world| lift = add(world, BodyDef::kinematic(), slab()));
    for step in 1..=1200 {
        game.world.move_to(lift, [0.0, 0.0, (2.0 * f64::from(step) / 60.0).sin()], Quat::IDENTITY, DT).unwrap();
        assert_eq!(game.walk([0.0, 0.0], 1.0 / 60.0), 0);
        game.assert_at([0.0, 0.0, position(&game.world, lift).z + SKIN], 1e-4);
    }
}

#[test]
fn it_rides_a_turntable_and_a_conveyor_and_keeps_their_speed_in_a_jump() {
    let turning = BodyDef::kinematic().angular_velocity([0.0, 0.0, 1.0]);
    let mut game = Game::new([3.0, 0.0, 0.0], |world| _ = add(world, turning, slab()));
    assert_eq!(game.walk([0.0, 0.0], 5.0), 0);
    game.assert_at([3.0 * 5.0_f64.cos(), 3.0 * 5.0_f64.sin(), SKIN], 2e-3);

    let belt = slab().material(Material::default().with_surface_velocity([2.0, 0.0, 0.0]));
    let mut game = Game::new([0.0; 3], |world| _ = add(world, BodyDef::fixed(), belt));
    game.walk([0.0, 0.0], 1.0);
    game.hero.jump(4.0).unwrap();
    game.walk([0.0, 0.0], 2.0);
    game.assert_at([6.0, 0.0, SKIN], 2e-3);
}

#[test]
fn a_moving_wall_shoves_it_and_a_removed_floor_drops_it() {
    let mut ground = BodyId::WORLD;
    let mut game = Game::new([0.0; 3], |world| {
        ground = floor(world);
        let wall = BodyDef::kinematic().at([-1.5, 0.0, 1.5]).linear_velocity([2.0, 0.0, 0.0]);
        add(world, wall, ColliderDef::cuboid([1.0, 4.0, 2.9]));
    });
    assert_eq!(game.walk([0.0, 0.0], 2.0), 0);
    game.assert_at([3.3 + SKIN, 0.0, SKIN], 2e-3);
    game.world.remove_body(ground).unwrap();
    game.walk([0.0, 0.0], 1.0);
    assert_near(game.hero.position().z, -0.5 * G, 0.02);
}

#[test]
fn it_pushes_what_its_force_can_move_and_nothing_heavier() {
    // Friction holds back 0.6 × 9.81 N for each kg, and it pushes with 500 N.
    for (mass, moves) in [(30.0, true), (100.0, false)] {
        let mut load = BodyId::WORLD;
        let crate_ = ColliderDef::cuboid([1.0; 3]).density(mass);
        let mut game = Game::on_floor(|world| load = add(world, BodyDef::dynamic().at([1.0, 0.0, 0.5]), crate_));
        assert_eq!(game.walk([1.0, 0.0], 4.0), 0);
        let (end, tolerance) = if moves { (4.4, 0.4) } else { (1.0, 0.01) };
        assert_near(position(&game.world, load).x, end, tolerance);
        assert_near(position(&game.world, load).x - game.hero.position().x, 0.81, 0.03);
    }
}

#[test]
fn it_weighs_on_a_sprung_floor() {
    let mut deck = BodyId::WORLD;
    let mut game = Game::new([0.0; 3], |world| {
        deck = add(
            world,
            BodyDef::dynamic().gravity_scale(0.0),
            ColliderDef::cuboid([2.0, 2.0, 0.1]).at([0.0, 0.0, -0.05]).density(100.0),
        );
        let spring =
            taut::Drive::FREE.with_spring(0.0, taut::Stiffness::Physical { stiffness: 4000.0, damping: 500.0 });
        world.add_joint(taut::JointDef::slider(BodyId::WORLD, deck).drive(taut::Axis::Z, spring)).unwrap();
    });
    assert_eq!(game.walk([0.0, 0.0], 6.0), 0);
    game.assert_at([0.0, 0.0, SKIN - 80.0 * G / 4000.0], 5e-3);
}

#[test]
fn balls_and_rays_meet_it_and_it_stands_up_only_where_there_is_room() {
    let mut ball = BodyId::WORLD;
    let mut game = Game::on_floor(|world| {
        block(world, [1.0, -1.0, 1.2], [3.0, 1.0, 2.0]);
        let thrown = BodyDef::dynamic().at([0.0, -2.0, 1.2]).linear_velocity([0.0, 10.0, 0.0]);
        ball = add(world, thrown, ColliderDef::sphere(0.1));
    });
    game.walk([0.0, 0.0], 0.5);
    assert!(position(&game.world, ball).y < -0.3);
    game.assert_at([0.0, 0.0, SKIN], 1e-3);
    let down = Ray::new([0.0, 0.0, 5.0], -Vec3::Z, 9.0).unwrap();
    assert_near(game.world.cast_ray(down, QueryFilter::SOLID).unwrap().point.z, 1.8 + SKIN, 1e-3);

    assert_eq!(game.hero.set_height(&mut game.world, 1.0), Ok(true));
    game.walk([2.0, 0.0], 1.0);
    assert_eq!(game.hero.set_height(&mut game.world, 1.8), Ok(false));
    game.walk([2.0, 0.0], 1.0);
    assert_eq!(game.hero.set_height(&mut game.world, 1.8), Ok(true));
    game.assert_at([4.0, 0.0, SKIN], 1e-3);
}

#[test]
fn it_never_ends_up_inside_a_heap_of_rocks() {
    let mut random = Random(5);
    let mut game = Game::new([0.0, 0.0, 3.0], |world| {
        let heights: Vec<_> = (0..441).map(|_| random.between(-0.4, 0.4) as Real).collect();
        world.add_collider(BodyId::WORLD, Shape::height_field(21, [20.0; 2], heights).unwrap()).unwrap();
        for _ in 0..120 {
            let at = random.vector(-6.0, 6.0).scaled(Vec3::new(1.0, 1.0, 0.2));
            let rock = ColliderDef::cuboid(random.vector(0.1, 1.5))
                .rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 1.0));
            world.add_collider(BodyId::WORLD, rock.at(at)).unwrap();
        }
    });
    let capsule = Shape::capsule(0.3, 1.2).unwrap();
    let own = [game.hero.body()];
    let mut travelled = 0.0;
    for _ in 0..150 {
        let wish = random.vector(-6.0, 6.0) - game.hero.position().to_real() * 0.8;
        if wish.z > 2.0 && game.hero.is_grounded() {
            game.hero.jump(wish.z).unwrap();
        }
        for _ in 0..20 {
            game.walk([wish.x, wish.y], 1.0 / 60.0);
            let pose = taut::Pose::new(game.hero.position() + Vec3::new(0.0, 0.0, 0.9), Quat::IDENTITY.to_f64());
            assert_eq!(game.world.overlaps(&capsule, pose, QueryFilter::SOLID.without(&own)), Ok(vec![]));
            assert!(game.hero.position().z > -0.4);
            travelled += game.hero.velocity().length() * DT;
        }
    }
    assert!(travelled > 100.0, "{travelled}");
}

#[test]
fn up_follows_gravity_and_bad_values_change_nothing() {
    let mut world = world(awake().with_gravity([0.0, -10.0, 0.0]));
    block(&mut world, [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let refusal = Character::new(&mut world, CharacterDef::new(0.5, 0.3)).unwrap_err().to_string();
    assert!(refusal.starts_with("height of the character") && world.body_count() == 1);
    let mut game =
        Game { hero: Character::new(&mut world, CharacterDef::new(1.8, 0.3).at([0.0, 1.0, 0.0])).unwrap(), world };
    game.walk([1.0, 5.0], 1.0);
    assert!(game.hero.update(&mut game.world, [Real::NAN; 3], DT).is_err());
    game.assert_at([1.0, SKIN, 0.0], 1e-3);
}
