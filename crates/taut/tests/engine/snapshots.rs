//! Saving, loading and rolling back.

use taut::{
    Axis, BodyDef, BodyId, Character, CharacterDef, ColliderDef, Drive, JointDef, Settings, Shape, Snapshot, Vec3,
    Vehicle, VehicleDef, WheelDef, World,
};

use crate::support::*;

fn struck_pile(settings: Settings) -> World {
    let mut world = world(settings);
    floor(&mut world);
    for index in 0..64 {
        cube(&mut world, [f64::from(index % 4), f64::from(index / 4 % 4), f64::from(index / 16) + 0.5]);
    }
    let ball = BodyDef::dynamic().at([-5.6, 1.4, 3.0]).linear_velocity([10.0, 0.0, 0.0]);
    add(&mut world, ball, ColliderDef::sphere(0.4).density(186.5).report_contacts());
    run(&mut world, 0.5);
    world
}

fn history(world: &mut World, steps: usize) -> Vec<(u64, Vec<taut::Event>)> {
    let step = |_| {
        world.step(DT).unwrap();
        (world.state_hash(), world.events().to_vec())
    };
    (0..steps).map(step).collect()
}

#[test]
fn a_rollback_in_the_middle_of_an_impact_repeats_every_bit() {
    let mut world = struck_pile(Settings::default().with_threads(1));
    let saved = world.snapshot();
    let bytes = world.snapshot().to_bytes();
    let first = history(&mut world, 300);
    assert_ne!(first[0].0, first[100].0);
    world.restore(&saved);
    assert!(world.snapshot().to_bytes() == bytes);
    assert!(history(&mut world, 300) == first);

    let mut elsewhere = World::with_settings(Settings::default().with_threads(3).with_substeps(9)).unwrap();
    elsewhere.restore(&Snapshot::from_bytes(&bytes).unwrap());
    assert_eq!((elsewhere.settings().threads(), elsewhere.settings().substeps()), (3, world.settings().substeps()));
    assert!(elsewhere.snapshot().to_bytes() == bytes);
    assert!(history(&mut elsewhere, 300) == first);
    assert!(elsewhere.snapshot().to_bytes() == world.snapshot().to_bytes());
}

/// The stored sample of this kind.
fn sample(kind: &str) -> Vec<u8> {
    let path = format!("{}/../taut/tests/samples/f{}.{kind}", env!("CARGO_MANIFEST_DIR"), 8 * size_of::<taut::Real>());
    std::fs::read(path).unwrap()
}

#[test]
fn a_saved_game_and_its_stored_sample_go_on_with_the_vehicle_and_its_passenger() {
    let mut world = world(awake());
    floor(&mut world);
    let truck = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.6]), ColliderDef::cuboid([4.0, 2.0, 0.4]));
    let wheel = |x| WheelDef::new([x, 0.9, -0.2], 0.4).drive(400.0);
    let mut car =
        Vehicle::new(&world, truck, VehicleDef::new(Vec3::X, Vec3::Z).axle(wheel(1.5).steering(0.5)).axle(wheel(-1.5)))
            .unwrap();
    car.controls.throttle = 1.0;
    car.controls.steering = 0.3;
    let mut hero = Character::new(&mut world, CharacterDef::new(1.8, 0.3).at([-1.0, 0.0, 0.8])).unwrap();
    let play = |world: &mut World, car: &mut Vehicle, hero: &mut Character| {
        for _ in 0..90 {
            car.update(world, DT).unwrap();
            world.step(DT).unwrap();
            hero.update(world, [0.3, 0.0, 0.0], DT).unwrap();
            assert_eq!(hero.ground().map(|ground| ground.body), Some(truck));
        }
        [world.snapshot().to_bytes(), car.to_bytes(), hero.to_bytes()]
    };
    let saved = play(&mut world, &mut car, &mut hero);
    let stored = ["game.snapshot", "vehicle", "character"].map(sample);
    let mut old_car = Vehicle::from_bytes(&stored[1]).unwrap();
    let mut old_hero = Character::from_bytes(&stored[2]).unwrap();
    play(&mut Snapshot::from_bytes(&stored[0]).unwrap().into_world(), &mut old_car, &mut old_hero);
    assert!(old_hero.position().x > 4.0);

    let mut loaded_car = Vehicle::from_bytes(&saved[1]).unwrap();
    let mut loaded_hero = Character::from_bytes(&saved[2]).unwrap();
    let mut loaded = Snapshot::from_bytes(&saved[0]).unwrap().into_world();
    assert!(play(&mut loaded, &mut loaded_car, &mut loaded_hero) == play(&mut world, &mut car, &mut hero));
    assert!(hero.position().x > 4.0);
    assert!(Character::from_bytes(&saved[1]).unwrap_err().to_string().contains("not one of a Character"));
}

#[test]
fn a_shape_that_bodies_share_is_stored_once() {
    let mut world = World::new();
    let terrain = Shape::height_field(100, [9.0; 2], vec![0.0; 10_000]).unwrap();
    let mut sizes = (0..2).map(|_| {
        add(&mut world, BodyDef::fixed(), terrain.clone().into());
        world.snapshot().to_bytes().len()
    });
    let first = sizes.next().unwrap();
    assert!(first > 40_000 && sizes.next().unwrap() < first + 2000);
}

#[test]
fn a_damaged_snapshot_is_an_error_that_says_how() {
    let mut world = world(awake());
    floor(&mut world);
    pyramid(&mut world, 2, 0.0);
    run(&mut world, 0.1);
    let bytes = world.snapshot().to_bytes();
    let refusal = |bytes: &[u8]| Snapshot::from_bytes(bytes).unwrap_err().to_string();
    for place in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[place] ^= 1 << (place % 8);
        let how = [(8, "not one of"), (12, "of version"), (16, "changed"), (24, "bytes long"), (usize::MAX, "changed")];
        assert!(refusal(&flipped).contains(how.iter().find(|(end, _)| place < *end).unwrap().1));
        refusal(&bytes[..place]);
    }
    assert!(refusal(&[&bytes[..], &[0]].concat()).contains("bytes long"));
}

/// One of each kind of shape, a driven hinge, a coupling, a sensor and a sleeper, stopped in the middle of an impact.
fn sampler() -> World {
    let mut world = world(Settings::default().with_threads(1));
    floor(&mut world);
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let shapes = [
        Shape::cuboid([1.0; 3]),
        Shape::sphere(0.5),
        Shape::capsule(0.3, 0.4),
        Shape::cylinder(0.5, 1.0),
        Shape::cone(0.5, 1.0),
        Shape::ellipsoid([0.3, 0.4, 0.5]),
        Shape::hull(corners),
        Shape::mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        Shape::triangle(Vec3::X, Vec3::Y, Vec3::Z),
        Shape::height_field(2, [1.0; 2], [0.0, 0.1, 0.2, 0.3]),
        Shape::compound([(taut::Pose::IDENTITY, Shape::sphere(0.5).unwrap())]),
    ];
    for (index, shape) in (0..).zip(shapes) {
        let body = if index < 8 { BodyDef::dynamic() } else { BodyDef::fixed() };
        let at = [3.0 * f64::from(index), 0.0, 0.5 + 0.7 * f64::from(index)];
        add(&mut world, body.at(at).user_data(index as u64), ColliderDef::new(shape.unwrap()).report_contacts());
    }
    world.add_collider(BodyId::WORLD, ColliderDef::new(Shape::plane()).sensor()).unwrap();
    let hinges = [(0.0, Drive::FREE.with_velocity(1.0)), (3.0, Drive::FREE)].map(|(x, drive)| {
        let wheel = cube(&mut world, [x, 5.0, 3.0]);
        (world.add_joint(JointDef::hinge(BodyId::WORLD, wheel).drive(Axis::AboutZ, drive)).unwrap(), Axis::AboutZ)
    });
    world.add_joint(JointDef::coupling(hinges[0], hinges[1], -2.0, 0.0)).unwrap();
    run(&mut world, 1.0);
    world
}

#[test]
fn the_first_stored_sample_loads_and_goes_on_and_the_other_precision_is_refused() {
    let bits = 8 * size_of::<taut::Real>();
    let path = |bits| format!("{}/../taut/tests/samples/f{bits}.snapshot", env!("CARGO_MANIFEST_DIR"));
    let bytes = std::fs::read(path(bits)).unwrap();
    let snapshot = Snapshot::from_bytes(&bytes).unwrap();
    let mut world = snapshot.into_world();
    let fresh = sampler();
    assert!(world.colliders().map(|collider| collider.shape()).eq(fresh.colliders().map(|collider| collider.shape())));
    assert!(world.bodies().map(|body| body.user_data()).eq(fresh.bodies().map(|body| body.user_data())));
    assert!(world.bodies().nth(1).unwrap().is_asleep());
    run(&mut world, 1.0);
    assert_near(world.bodies().nth(2).unwrap().position().z, 0.5, 0.01);
    assert_near(world.bodies().last().unwrap().angular_velocity().z, -2.0, 0.05);

    let refusal = Snapshot::from_bytes(&std::fs::read(path(96 - bits)).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("precision"), "{refusal}");
}
