//! Islands that are too large to factor and bear more than soft contacts can, with default settings.

use taut::{BodyDef, BodyId, JointDef, Real, Settings, Snapshot, Solver, Vec3, World};

use crate::stability::{ball, block, energy, floored, peaks, solver_of, stretch, top_speed, wrecking_ball};
use crate::support::*;

const SIDE: f64 = 0.5;

/// Crates of 1 kg in `count` × `count` columns of `count`, with a slab `drop` m above them. Returns the slab.
fn slab_on_crates(world: &mut World, count: usize, mass: f64, drop: f64) -> BodyId {
    let across = |i: usize| (i as f64 - (count - 1) as f64 / 2.0) * (SIDE + 0.01);
    for i in 0..count.pow(3) {
        let at = [across(i % count), across(i / count % count), ((i / count / count) as f64 + 0.5) * SIDE];
        block(world, BodyDef::dynamic().at(at), [SIDE; 3], 1.0);
    }
    let width = count as f64 * SIDE;
    block(world, BodyDef::dynamic().at([0.0, 0.0, width + drop + 0.2]), [width, width, 0.4], mass)
}

/// A square pyramid of 1 kg crates under one of `mass`, all moving at `velocity`. Returns the top one.
fn loaded_pyramid(world: &mut World, base: usize, mass: f64, velocity: [Real; 3]) -> BodyId {
    let body = |at: [f64; 3]| BodyDef::dynamic().at(at.map(|place| place * SIDE)).linear_velocity(velocity);
    for layer in 0..base {
        let count = base - layer;
        let across = |i: usize| i as f64 - (count - 1) as f64 / 2.0;
        for i in 0..count * count {
            block(world, body([across(i % count), across(i / count), layer as f64 + 0.5]), [SIDE; 3], 1.0);
        }
    }
    block(world, body([0.0, 0.0, base as f64 + 0.5]), [SIDE; 3], mass)
}

/// How far any body has moved from `starts`, less `shift`.
fn drift(world: &World, starts: &[Vec3<f64>], shift: Vec3<f64>) -> f64 {
    let moving = world.bodies().zip(starts).filter(|(body, _)| body.kind() == taut::BodyKind::Dynamic);
    moving.map(|(body, &start)| (body.position() - start - shift).length()).fold(0.0, f64::max)
}

fn places(world: &World) -> Vec<Vec3<f64>> {
    world.bodies().map(|body| body.position()).collect()
}

#[test]
fn crates_bear_a_slab_without_being_factored_and_pass_its_weight_to_the_ground() {
    let mut world = world(awake());
    let ground = floor(&mut world);
    let slab = slab_on_crates(&mut world, 8, 2e4, 0.0);
    let starts = places(&world);
    assert!(peaks(&mut world, 1.0, |world| [drift(world, &starts, Vec3::default())])[0] < 1e-3);
    assert_eq!(solver_of(&world, slab), Solver::Iterative);
    assert_eq!(world.step(DT).unwrap().over_budget, 0);
    let borne: f64 = world.contacts_of(ground).unwrap().map(|contact| contact.force().z.abs() as f64).sum();
    assert_near(borne / ((2e4 + 512.0) * G), 1.0, 1e-3);
}

#[test]
fn crates_catch_a_falling_slab_and_give_it_no_energy() {
    let mut world = floored(awake());
    let slab = slab_on_crates(&mut world, 8, 2e4, 0.3);
    let start = energy(&world);
    let [sag, most] = peaks(&mut world, 1.5, |world| [4.2 - position(world, slab).z, energy(world)]);
    assert!(sag < 0.01, "{sag}");
    assert!(most < start * 1.0001, "{}", most / start);
    assert!(top_speed(&world) < 0.01, "{}", top_speed(&world));
}

#[test]
fn a_pyramid_bears_a_million_times_one_of_its_crates() {
    let mut world = floored(awake());
    loaded_pyramid(&mut world, 10, 1e6, [0.0; 3]);
    let starts = places(&world);
    let [moved] = peaks(&mut world, 1.0, |world| [drift(world, &starts, Vec3::default())]);
    assert!(moved < 2e-3, "{moved}");
}

#[test]
fn a_loaded_pyramid_rides_a_moving_deck_as_it_stands_on_the_ground() {
    let mut world = world(awake());
    let velocity = [1.0, 0.0, 0.5];
    add(&mut world, BodyDef::kinematic().linear_velocity(velocity), slab());
    loaded_pyramid(&mut world, 10, 1e4, velocity);
    let starts = places(&world);
    run(&mut world, 1.0);
    let moved = drift(&world, &starts, Vec3::new(1.0, 0.0, 0.5));
    assert!(moved < 2e-3, "{moved}");
}

#[test]
fn a_wall_of_forty_rows_stands_and_falls_asleep() {
    let mut world = floored(Settings::default().with_threads(1));
    for row in 0..40 {
        for column in 0..15 - row % 2 {
            let at = [0.4 * (f64::from(column) + f64::from(row % 2) / 2.0), 0.0, 0.2 * (f64::from(row) + 0.5)];
            block(&mut world, BodyDef::dynamic().at(at), [0.4, 0.3, 0.2], 24.0);
        }
    }
    let starts = places(&world);
    let [moved] = peaks(&mut world, 2.0, |world| [drift(world, &starts, Vec3::default())]);
    assert!(moved < 2e-3, "{moved}");
    assert_eq!(world.islands().count(), 0);
}

#[test]
fn a_crushed_heap_gains_no_energy() {
    let mut random = Random(21);
    for trial in 0..3 {
        let mut world = floored(awake());
        loaded_pyramid(&mut world, 9, 1.0, [0.0; 3]);
        let at = [random.between(-0.5, 0.5), random.between(-0.5, 0.5), random.between(6.0, 7.0)];
        let mass = 10f64.powf(random.between(3.0, 5.0));
        ball(&mut world, BodyDef::dynamic().at(at), 0.75, mass);
        let mut least = energy(&world);
        for _ in 0..60 {
            world.step(DT).unwrap();
            // Lifting a body out of an overlap is the one way in which energy may rise.
            assert!(energy(&world) < least + mass * G * 0.05, "trial {trial}: {}", (energy(&world) - least) / mass / G);
            least = least.min(energy(&world));
        }
    }
}

#[test]
fn a_rope_that_is_dragged_into_a_pile_holds_and_is_not_flung_out() {
    let mut random = Random(3);
    for trial in 0..4 {
        let mut world = floored(awake());
        let mass = random.between(4.0, 40.0);
        for i in 0..8 * 8 * 7 {
            let at = [1 - i % 8, i / 8 % 8 - 4, i / 64].map(|place| (f64::from(place) + 0.4) * SIDE + 0.05);
            block(&mut world, BodyDef::dynamic().at(at), [SIDE; 3], mass);
        }
        let pivot = [random.between(-1.0, 1.0), random.between(-0.3, 0.3), random.between(6.3, 7.5)];
        wrecking_ball(&mut world, pivot, &[-0.3; 10], random.between(1e4, 8e4), 1.0);
        let start = energy(&world);
        let [stretched, most] = peaks(&mut world, 1.6, |world| [stretch(world), energy(world)]);
        assert!(stretched < 0.02 && most < start * 1.001, "trial {trial}: {stretched} m, {}", most / start);
    }
}

/// Bodies in a square, each joined to its neighbours half way between them.
fn join_neighbours(world: &mut World, bodies: &[BodyId], count: usize, joint: impl Fn(BodyId, BodyId) -> JointDef) {
    for (i, &body) in bodies.iter().enumerate() {
        let neighbours = [(i % count > 0).then(|| i - 1), i.checked_sub(count)];
        for other in neighbours.into_iter().flatten().map(|other| bodies[other]) {
            if [body, other].iter().any(|&own| world.body(own).unwrap().kind() == taut::BodyKind::Dynamic) {
                let middle = (position(world, body) + position(world, other)) * 0.5;
                world.add_joint(joint(other, body).at(middle)).unwrap();
            }
        }
    }
}

#[test]
fn a_net_holds_a_ball_of_a_thousand_times_its_knots() {
    let mut world = world(awake());
    let count = 24;
    let mut knots = Vec::new();
    for i in 0..count * count {
        let place = [i % count, i / count];
        let is_rim = place.iter().any(|&own| own == 0 || own == count - 1);
        let [x, y] = place.map(|own| 0.2 * (own as f64 - (count - 1) as f64 / 2.0));
        let body = if is_rim { BodyDef::fixed() } else { BodyDef::dynamic() };
        knots.push(ball(&mut world, body.at([x, y, 0.0]), 0.08, 0.1));
    }
    join_neighbours(&mut world, &knots, count, JointDef::ball);
    let load = ball(&mut world, BodyDef::dynamic().at([0.0, 0.0, 1.0]), 0.5, 100.0);
    let [depth] = peaks(&mut world, 1.5, |world| [-position(world, load).z]);
    assert!(depth < 0.0, "{depth}");
    let gaps = world.joints().map(|joint| (joint.frames()[0].position - joint.frames()[1].position).length());
    assert!(gaps.fold(0.0, f64::max) < 0.01);
}

#[test]
fn a_welded_wall_takes_no_more_from_a_ball_than_breaks_its_welds() {
    let speed_after = |strength: Real| {
        let mut world = world(awake().with_gravity([0.0; 3]));
        let count = 20;
        let mut panels = Vec::new();
        for i in 0..count * count {
            let body = if i < count { BodyDef::fixed() } else { BodyDef::dynamic() };
            let at = [(i % count) as f64 * SIDE, 0.0, (i / count) as f64 * SIDE];
            panels.push(block(&mut world, body.at(at), [SIDE, 0.2, SIDE], 50.0));
        }
        join_neighbours(&mut world, &panels, count, |a, b| JointDef::weld(a, b).breaks_at(strength, strength));
        let thrown = BodyDef::dynamic().at([4.75, -1.0, 4.75]).linear_velocity([0.0, 15.0, 0.0]);
        let ball = ball(&mut world, thrown, 0.6, 2000.0);
        run(&mut world, 0.5);
        velocity(&world, ball).y
    };
    // With welds that hold nothing, it shares its momentum with the dozen panels in its way at the most.
    let through_weak = speed_after(100.0);
    assert!(through_weak > 15.0 * 2000.0 / 2600.0 && through_weak < 15.0, "{through_weak}");
    let at_strong = speed_after(1e10);
    assert!(at_strong < 2.0, "{at_strong}");
}

#[test]
fn a_struck_pile_has_the_same_bits_on_any_threads_and_after_a_snapshot() {
    let hashes = [(1, false), (3, false), (2, true)].map(|(threads, baseline)| {
        let settings = awake().with_threads(threads).with_baseline_vectors(baseline);
        let mut world = floored(settings.clone());
        slab_on_crates(&mut world, 8, 2e4, 0.1);
        run(&mut world, 0.15);
        if threads == 3 {
            let stored = Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap();
            world = self::world(settings);
            world.restore(&stored);
        }
        run(&mut world, 0.3);
        world.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}
