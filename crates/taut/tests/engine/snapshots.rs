//! Saving, loading and rolling back.

use taut::{
    BodyDef, Character, CharacterDef, ColliderDef, Settings, Shape, Snapshot, Vec3, Vehicle, VehicleDef, WheelDef,
    World,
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
    let (saved, bytes) = (world.snapshot(), world.snapshot().to_bytes());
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

#[test]
fn a_saved_game_goes_on_exactly_with_its_vehicle_and_its_passenger() {
    let mut world = world(awake());
    floor(&mut world);
    let truck = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.6]), ColliderDef::cuboid([4.0, 2.0, 0.4]));
    let wheel = |x| WheelDef::new([x, 0.9, -0.2], 0.4).drive(400.0);
    let mut car =
        Vehicle::new(&world, truck, VehicleDef::new(Vec3::X, Vec3::Z).axle(wheel(1.5).steering(0.5)).axle(wheel(-1.5)))
            .unwrap();
    (car.controls.throttle, car.controls.steering) = (1.0, 0.3);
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
    let (mut loaded_car, mut loaded_hero) =
        (Vehicle::from_bytes(&saved[1]).unwrap(), Character::from_bytes(&saved[2]).unwrap());
    let mut loaded = Snapshot::from_bytes(&saved[0]).unwrap().into_world();
    assert!(play(&mut loaded, &mut loaded_car, &mut loaded_hero) == play(&mut world, &mut car, &mut hero));
    assert!(hero.position().x > 4.0);
    assert!(Character::from_bytes(&saved[1]).unwrap_err().to_string().contains("not one of a Character"));
}

#[test]
fn a_shape_that_bodies_share_is_stored_once() {
    let (mut world, terrain) = (World::new(), Shape::height_field(100, [9.0; 2], vec![0.0; 10_000]).unwrap());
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
