//! Snapshots that share what has not changed, and saves that leave the level out.

use taut::*;

use super::allocation::bytes_allocated_by;
use crate::support::*;

/// A terrain with this many rocks on it.
fn level(rocks: usize) -> World {
    let mut world = world(Settings::default().with_threads(1));
    let mut random = Random(1);
    let heights: Vec<_> = (0..65 * 65).map(|_| random.between(-0.1, 0.0) as Real).collect();
    world.add_collider(BodyId::WORLD, Shape::height_field(65, [256.0; 2], heights).unwrap()).unwrap();
    for index in 0..rocks {
        let at = [(index % 50) as f64 * 2.0, (index / 50) as f64 * 2.0, 0.0];
        add(&mut world, BodyDef::fixed().at(at), ColliderDef::cuboid(random.vector(0.3, 0.8)));
    }
    world
}

fn add_players(world: &mut World) -> Vec<BodyId> {
    let mut random = Random(2);
    let players: Vec<_> = (0..20)
        .map(|index| {
            let def = BodyDef::dynamic().at([f64::from(index), 1.0, 1.5]).angular_velocity(random.vector(-3.0, 3.0));
            add(world, def, ColliderDef::cuboid([0.6; 3]).restitution(0.1 * (index % 3) as Real).report_contacts())
        })
        .collect();
    world.add_joint(JointDef::rope(players[0], players[1], 1.5)).unwrap();
    players
}

/// One frame of a game, which spawns, removes and pushes bodies and now and then edits its level.
fn play(world: &mut World, players: &[BodyId], input: u64) {
    let mut random = Random(input);
    let mut pick = |count: usize| random.between(0.0, count as f64) as usize;
    let rock = BodyId::from_bits(1 << 32 | (1 + pick(50)) as u64);
    let player = players[pick(players.len())];
    match pick(30) {
        0 => _ = cube(world, [pick(20) as f64, 2.0, 3.0]),
        1 => _ = world.remove_body(rock),
        2 => _ = world.set_pose(rock, [pick(20) as f64, 1.5, 0.0], Quat::IDENTITY),
        3 => _ = world.put_to_sleep(player),
        4..8 => world.apply_impulse(player, [0.0, 100.0, 600.0]).unwrap(),
        _ => {}
    }
    world.step(DT).unwrap();
}

/// One peer mispredicts every input, and rolls back to play it again.
#[test]
fn a_peer_that_rolls_back_in_every_frame_keeps_the_bits_of_one_that_never_does() {
    let mut sure = level(400);
    let players = add_players(&mut sure);
    let mut guessing = sure.clone();
    let mut confirmed = guessing.snapshot();
    for frame in 0..400 {
        for ahead in 0..1 + frame % 5 {
            play(&mut guessing, &players, 1000 + frame + ahead);
        }
        guessing.restore(&confirmed);
        play(&mut guessing, &players, frame);
        play(&mut sure, &players, frame);
        confirmed = guessing.snapshot();
        // A clone has no journal, and so hashes every body.
        assert_eq!(
            (guessing.state_hash(), guessing.events()),
            (sure.clone().state_hash(), sure.events()),
            "frame {frame}"
        );
    }
    assert!(confirmed.to_bytes() == sure.snapshot().to_bytes());
}

#[test]
fn old_snapshots_come_back_in_any_order_and_in_any_world() {
    let mut world = level(400);
    let players = add_players(&mut world);
    let mut saves = Vec::new();
    for frame in 0..300 {
        play(&mut world, &players, frame);
        if frame % 25 == 0 {
            saves.push((world.snapshot(), world.clone().snapshot().to_bytes()));
        }
    }
    let mut other = level(3);
    for index in (0..saves.len()).map(|index| index * 5 % 12) {
        for world in [&mut world, &mut other] {
            world.restore(&saves[index].0);
            assert!(world.clone().snapshot().to_bytes() == saves[index].1, "snapshot {index}");
            assert_eq!(world.audit(), Ok(()));
            play(world, &players, index as u64);
        }
        assert_eq!(world.state_hash(), other.state_hash());
    }
}

#[test]
fn a_rollback_takes_no_memory_for_the_level() {
    let [small, large] = [100, 5000].map(|rocks| {
        let mut world = level(rocks);
        add_players(&mut world);
        run(&mut world, 0.5);
        let first = world.snapshot();
        run(&mut world, 0.5);
        bytes_allocated_by(|| {
            let later = world.snapshot();
            world.restore(&first);
            world.restore(&later);
        })
    });
    assert!(large < 2 * small, "{small} and {large} bytes");
}

#[test]
fn the_hash_shows_any_change_to_any_body_and_forgets_one_that_is_undone() -> Result<(), Error> {
    let mut world = level(10);
    let [a, b] = [0.0, 5.0].map(|x| cube(&mut world, [x, 0.0, 9.0]));
    let [rock, other_rock] = [0, 1].map(|index| world.bodies().nth(index).unwrap().id());
    let start = world.snapshot();
    let mut hashes = vec![world.state_hash()];
    let edits: [Edit; 6] = [
        &|world| world.set_pose(rock, [0.0, 0.0, 1e-300], Quat::IDENTITY),
        &|world| world.set_linear_velocity(a, [1.0, 0.0, 0.0]),
        &|world| world.set_linear_velocity(b, [1.0, 0.0, 0.0]),
        &|world| world.set_angular_velocity(a, [1.0, 0.0, 0.0]),
        &|world| world.set_body_enabled(a, false),
        &|world| world.remove_body(other_rock),
    ];
    for edit in edits {
        edit(&mut world)?;
        assert!(!hashes.contains(&world.state_hash()));
        assert_eq!(world.state_hash(), without_cache(&world).state_hash());
        hashes.push(world.state_hash());
        world.restore(&start);
        assert_eq!(world.state_hash(), hashes[0]);
    }
    Ok(())
}

#[test]
fn a_save_without_its_level_is_small_and_loads_whole_onto_that_level() -> Result<(), Error> {
    let mut world = level(2000);
    let built = world.snapshot();
    let players = add_players(&mut world);
    (0..120).for_each(|frame| play(&mut world, &players, frame));
    let bytes = world.snapshot().to_bytes_without_level(&built);
    assert!(bytes.len() * 30 < world.snapshot().to_bytes().len(), "{} bytes", bytes.len());

    let loaded = Snapshot::from_bytes_with_level(&bytes, &level(2000).snapshot())?.into_world();
    assert_eq!(loaded.state_hash(), world.state_hash());
    assert!(durable_form(&loaded) == durable_form(&without_cache(&world)));

    let alone = Snapshot::from_bytes(&bytes).unwrap_err().to_string();
    assert!(alone.contains("from_bytes_with_level"), "{alone}");
    let elsewhere = Snapshot::from_bytes_with_level(&bytes, &level(1999).snapshot()).unwrap_err().to_string();
    assert!(elsewhere.contains("not the one that the snapshot left out"), "{elsewhere}");
    Ok(())
}
