//! The stored samples of each version of the format load, agree with their records and step on.

mod record;
mod scenes;

use taut::{Axis, Character, Real, Snapshot, Vehicle};

use record::record;
use scenes::{Game, NAMES, build};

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
    for name in NAMES {
        let text = String::from_utf8(read(version, name, "txt").unwrap()).unwrap();
        let recorded: Vec<_> = text.lines().map(String::from).collect();
        let game = load(version, name);
        assert_agrees(name, &game, &recorded);

        // The record cannot spell these out, since the API only compares them.
        let fresh = build(name).world;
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
