//! The stored samples of each version of the format load, agree with their records and step on.

mod damaged;
mod rebuilt;
mod record;
mod scenes;
mod traffic;

use taut::{Axis, Character, Real, Snapshot, Vehicle};
use taut_snapshot::{Body, Collider, Joint, Relation};

use record::record;
use scenes::{Game, NAMES, build, names_in};

use crate::support::{durable_form, without_cache};

/// Events after this step may slip past the record's end when a solver changes.
const LAST_SURE_STEP: usize = 25;

fn read(version: u32, name: &str, extension: &str) -> Option<Vec<u8>> {
    let bits = 8 * size_of::<Real>();
    let folder = format!("{}/../taut/tests/samples/version{version}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read(format!("{folder}/{name}.f{bits}.{extension}")).ok()
}

fn load(version: u32, name: &str) -> Game {
    let each = |kind: &'static str| (0..).map_while(move |index| read(version, name, &format!("{index}.{kind}")));
    let mut world = Snapshot::from_bytes(&read(version, name, "snapshot").unwrap()).unwrap().into_world();
    world.set_settings(world.settings().clone().with_threads(1)).unwrap();
    Game {
        world,
        characters: each("character").map(|bytes| Character::from_bytes(&bytes).unwrap()).collect(),
        vehicles: each("vehicle").map(|bytes| Vehicle::from_bytes(&bytes).unwrap()).collect(),
    }
}

/// Words and whole numbers must be the same. Other numbers may differ by rounding, or later by the solver's error.
fn agrees(found: &str, recorded: &str) -> bool {
    let number = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains(['.', 'e']));
    let greatest = recorded.split(' ').filter_map(number).fold(0.0, |most, value| value.abs().max(most));
    let tolerance = match recorded.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["later", "body"] => 0.02,
        ["later", "joint"] => 0.1,
        _ => 1e-5 * greatest + 1e-9,
    };
    let near = |(found, recorded): (&str, &str)| match (number(found), number(recorded)) {
        (Some(found), Some(recorded)) => (found - recorded).abs() <= tolerance,
        _ => found == recorded,
    };
    found.split(' ').count() == recorded.split(' ').count() && found.split(' ').zip(recorded.split(' ')).all(near)
}

/// Parts the events on the way from the other lines. Their steps and their order are the solver's own.
fn without_events(lines: &[String]) -> (Vec<&str>, Vec<&str>) {
    let mut events = Vec::new();
    let mut others = Vec::new();
    for line in lines {
        match line.strip_prefix("later, event: ").and_then(|event| event.split_once(" in step ")) {
            Some((event, step)) => events.extend((step.parse::<usize>().unwrap() <= LAST_SURE_STEP).then_some(event)),
            None => others.push(line.as_str()),
        }
    }
    events.sort_unstable();
    (others, events)
}

#[track_caller]
fn assert_agrees(name: &str, game: &Game, recorded: &[String]) {
    let found = record(game);
    let (found, found_events) = without_events(&found);
    let (recorded, recorded_events) = without_events(recorded);
    let differing = found.iter().zip(&recorded).filter(|(found, recorded)| !agrees(found, recorded));
    let differing: Vec<_> = differing.take(10).collect();
    assert!(differing.is_empty(), "{name}, as found and as recorded: {differing:#?}");
    assert_eq!(found.len(), recorded.len(), "{name}");
    assert_eq!(found_events, recorded_events, "{name}");
}

fn assert_samples_agree(version: u32) {
    for &name in names_in(version) {
        let text = String::from_utf8(read(version, name, "txt").unwrap()).unwrap();
        let recorded: Vec<_> = text.lines().map(String::from).collect();
        let game = load(version, name);
        assert_agrees(name, &game, &recorded);
        assert_agrees(name, &Game { world: without_cache(&game.world), ..game.clone() }, &recorded);

        // The record cannot spell these out, since the API only compares them.
        let Game { world: fresh, characters, vehicles } = build(name);
        assert!(game.characters.iter().map(Character::def).eq(characters.iter().map(Character::def)), "{name}");
        assert!(game.vehicles.iter().map(Vehicle::def).eq(vehicles.iter().map(Vehicle::def)), "{name}");
        for (stored, fresh) in game.world.colliders().zip(fresh.colliders()) {
            assert_eq!(stored.shape(), fresh.shape(), "{name}: {stored:?}");
            assert_eq!(stored.material(), fresh.material(), "{name}: {stored:?}");
            assert_eq!(stored.filter(), fresh.filter(), "{name}: {stored:?}");
        }
        for (stored, fresh) in game.world.joints().zip(fresh.joints()) {
            let drives = |joint: taut::JointRef| Axis::ALL.map(|axis| joint.drive(axis));
            assert_eq!(drives(stored), drives(fresh), "{name}: {stored:?}");
        }
    }
}

#[test]
fn the_samples_of_version_1_agree_with_their_records_and_step_on() {
    assert_samples_agree(1);
}

#[test]
fn the_samples_of_version_2_agree_with_their_records_and_step_on() {
    assert_samples_agree(2);
}

#[test]
fn every_scene_agrees_with_itself_without_its_cache() {
    for name in NAMES {
        let game = build(name);
        assert_agrees(name, &Game { world: without_cache(&game.world), ..game.clone() }, &record(&game));
    }
}

#[test]
fn every_scene_goes_on_to_the_bit_with_its_cache() {
    for name in NAMES {
        let game = build(name);
        let bytes = game.world.snapshot().to_bytes();
        let loaded = Game {
            world: Snapshot::from_bytes(&bytes).unwrap().into_world(),
            characters: game.characters.iter().map(|one| Character::from_bytes(&one.to_bytes()).unwrap()).collect(),
            vehicles: game.vehicles.iter().map(|one| Vehicle::from_bytes(&one.to_bytes()).unwrap()).collect(),
        };
        assert!(loaded.world.snapshot().to_bytes() == bytes, "{name}");
        assert_eq!(loaded.world.events(), game.world.events(), "{name}");
        assert_eq!(loaded.characters, game.characters, "{name}");
        assert!(record(&loaded) == record(&game), "{name}");
    }
}

#[test]
fn a_sample_of_version_1_defines_what_its_scene_does() {
    for &name in names_in(1) {
        let [stored, fresh] = [load(1, name), build(name)].map(|game| durable_form(&game.world));
        assert_eq!(stored.settings, fresh.settings, "{name}");
        // Version 1 kept only the density that a collider's mass came to.
        let weighed: Vec<_> = fresh.colliders.into_iter().map(|fresh| Collider { given_mass: None, ..fresh }).collect();
        assert_eq!(stored.colliders, weighed, "{name}");
        assert_eq!(stored.bodies.len(), fresh.bodies.len(), "{name}");
        for (stored, fresh) in stored.bodies.into_iter().zip(fresh.bodies) {
            let Body { pose, linear_velocity, angular_velocity, force, torque, rest_time, .. } = fresh;
            let stepped = Body { pose, linear_velocity, angular_velocity, force, torque, rest_time, ..stored };
            assert_eq!(stepped, fresh, "{name}");
        }
        assert_eq!(stored.joints.len(), fresh.joints.len(), "{name}");
        for (mut stored, fresh) in stored.joints.into_iter().zip(fresh.joints) {
            if let (Some(Relation::Coupling(stored)), Some(Relation::Coupling(fresh))) =
                (&mut stored.relation, fresh.relation)
            {
                stored.positions = fresh.positions;
            }
            // A joint that was added in mid-run has frames where the solver had put its bodies.
            let Joint { frames, angles, loads, .. } = fresh;
            assert_eq!(Joint { frames, angles, loads, ..stored }, fresh, "{name}");
        }
    }
}
