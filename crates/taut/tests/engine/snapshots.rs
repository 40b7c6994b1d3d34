//! Saving, loading and rolling back.

use taut::{BodyDef, ColliderDef, Settings, Shape, Snapshot, World};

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
