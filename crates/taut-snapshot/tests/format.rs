//! The format alone, on the engine's stored samples. The engine's own tests check what the samples mean.

use taut_snapshot::{Cache, Character, Error, Number, Precision, Relation, Shape, Vehicle, World, renew_checksum};

const PRECISIONS: [(&str, Precision); 2] = [("f32", Precision::Single), ("f64", Precision::Double)];
const HEADER: usize = 24;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../taut/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn world(scene: &str) -> World {
    World::from_bytes(&sample(&format!("version1/{scene}.f32.snapshot")), Precision::Single).unwrap().0
}

/// Reads bytes of the kind that a file's name tells, and writes them in the present version.
fn rewrite(name: &str, bytes: &[u8], precision: Precision) -> Result<Vec<u8>, Error> {
    Ok(match name.rsplit('.').next().unwrap() {
        "character" => Character::from_bytes(bytes, precision)?.to_bytes(precision),
        "vehicle" => Vehicle::from_bytes(bytes, precision)?.to_bytes(precision),
        _ => World::from_bytes(bytes, precision)?.0.to_bytes(precision, None),
    })
}

#[test]
fn a_world_of_version_1_has_no_cache_and_loses_nothing_in_the_present_version() {
    for (bits, precision) in PRECISIONS {
        for scene in ["shapes", "joints", "surfaces", "events", "loads_direct", "unstepped", "game"] {
            let old = sample(&format!("version1/{scene}.{bits}.snapshot"));
            let (world, cache) = World::from_bytes(&old, precision).unwrap();
            assert_eq!(cache, None);
            for cache in [None, Some(Cache { revision: 7, bytes: b"warm" })] {
                let new = world.to_bytes(precision, cache);
                assert_eq!(World::from_bytes(&new, precision).unwrap(), (world.clone(), cache));
            }
        }
    }
}

#[test]
fn shapes_that_version_1_shared_are_in_the_table_once() {
    let shapes = world("shapes").shapes;
    let count = |test: fn(&Shape) -> bool| shapes.iter().filter(|shape| test(shape)).count();
    assert_eq!(count(|shape| matches!(shape, Shape::Hull(_))), 1);
    assert_eq!(count(|shape| matches!(shape, Shape::Compound(_))), 1);
    assert!(!world("events").shapes.contains(&Shape::Plane), "removed colliders were stored as planes");
}

#[test]
fn a_couplings_positions_are_apart_from_its_angles() {
    let gears = &world("joints").joints[22];
    let Some(Relation::Coupling(coupling)) = gears.relation else { panic!("{gears:?}") };
    assert_eq!(coupling.positions.map(|position| position.0.round()), [20.0, -40.0]);
    assert_eq!(gears.angles, [Number(0.0); 3]);
}

#[test]
fn a_number_keeps_its_bits_in_the_fewest_bytes() {
    for (value, length) in [(0.5, 5), (-0.0, 5), (f64::INFINITY, 5), (0.1_f32.into(), 5), (0.1, 9), (1e300, 9)] {
        let bytes = minicbor::to_vec(Number(value)).unwrap();
        assert_eq!(bytes.len(), length);
        assert_eq!(minicbor::decode::<Number>(&bytes).unwrap().0.to_bits(), value.to_bits());
    }
}

#[test]
fn another_kind_precision_or_version_is_refused_by_name() {
    let mut bytes = sample("f32.character");
    let refusal = Vehicle::from_bytes(&bytes, Precision::Single).unwrap_err();
    assert_eq!(refusal.to_string(), "the snapshot is not one of a Vehicle; give the bytes from Vehicle::to_bytes");
    assert_eq!(Character::from_bytes(&bytes, Precision::Double).unwrap_err().fault, "in 32-bit precision");
    bytes[8] = 99;
    assert_eq!(Character::from_bytes(&bytes, Precision::Single).unwrap_err().fault, "of version 99");
}

/// The checksum stops chance damage. This is for bytes from a faulty writer, which it cannot stop.
#[test]
fn altered_or_shortened_bytes_with_a_true_checksum_never_panic() {
    for name in ["f32.snapshot", "f32.character", "f32.vehicle"] {
        let old = sample(name);
        let new = rewrite(name, &old, Precision::Single).unwrap();
        for bytes in [old, new] {
            let mut refused = 0;
            for place in HEADER..bytes.len() - 8 {
                let mut altered = bytes.clone();
                altered[place] = [altered[place] ^ 1, 0xff, 0x9b, 0x0b][place % 4];
                renew_checksum(&mut altered);
                refused += usize::from(rewrite(name, &altered, Precision::Single).is_err());
            }
            assert!(refused > 0, "{name}");
            for length in (HEADER + 8..bytes.len()).step_by(13) {
                let mut short = bytes[..length].to_vec();
                short[16..HEADER].copy_from_slice(&(length as u64).to_le_bytes());
                renew_checksum(&mut short);
                assert!(rewrite(name, &short, Precision::Single).is_err(), "{name} cut to {length}");
            }
        }
    }
}

#[test]
fn a_field_that_is_nested_a_million_deep_does_not_overflow_the_stack() {
    let character = Character::from_bytes(&sample("f32.character"), Precision::Single).unwrap();
    let mut bytes = character.to_bytes(Precision::Single);
    bytes.truncate(bytes.len() - 8);
    // One more field, which opens a list within a list and never ends.
    bytes[HEADER] += 1;
    bytes.resize(bytes.len() + 1_000_000, 0x81);
    let length = bytes.len() as u64;
    bytes[16..HEADER].copy_from_slice(&length.to_le_bytes());
    renew_checksum(&mut bytes);
    assert!(Character::from_bytes(&bytes, Precision::Single).unwrap_err().fault.contains("malformed"));
}
