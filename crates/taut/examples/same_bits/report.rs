//! Hashes of scenes that reach every shape, joint and solver, to be compared between targets.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use taut::{BodyDef, BodyId, ColliderDef, QueryFilter, Ray, Real, Settings, Shape, World};

use super::scenes::determinism::{busy_world, check_first_program, check_pinned};
use super::scenes::stored::scenes::{Game, NAMES, build};
use super::support::{Random, add, awake, cube_mesh, floor, run, world};

pub fn report() -> Result<String, Box<dyn Error>> {
    check_first_program()?;
    let mut busy = busy_world(Settings::default().with_threads(2));
    run(&mut busy, 1.0);
    check_pinned(&busy)?;

    let mut text = String::new();
    for name in NAMES {
        let Game { world, characters, vehicles } = build(name).after(60);
        describe(&mut text, name, &world)?;
        for bytes in characters.iter().map(|one| one.to_bytes()).chain(vehicles.iter().map(|one| one.to_bytes())) {
            writeln!(text, "{name}: character or vehicle {:016x}", digest(&bytes))?;
        }
    }
    describe(&mut text, "busy", &busy)?;
    describe(&mut text, "loaded crates", &loaded_crates())?;
    describe(&mut text, "rubble", &rubble()?)?;
    Ok(text)
}

/// Bytes alone are hashed alike on every target.
fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn describe(text: &mut String, name: &str, world: &World) -> Result<(), Box<dyn Error>> {
    writeln!(text, "{name}: state {:016x}", world.state_hash())?;
    writeln!(text, "{name}: snapshot {:016x}", digest(&world.snapshot().to_bytes()))?;
    writeln!(text, "{name}: events {:016x}", digest(format!("{:?}", world.events()).as_bytes()))?;
    let mut hits = String::new();
    for target in world.bodies().map(|body| body.position()).take(100) {
        let ray = Ray::between([1.0, 2.0, 30.0], target)?;
        write!(hits, "{:?}", world.cast_ray(ray, QueryFilter::SOLID))?;
    }
    Ok(writeln!(text, "{name}: rays {:016x}", digest(hits.as_bytes()))?)
}

/// 20 t dropped on an island that is too large to factor, so it goes to the multigrid solver.
fn loaded_crates() -> World {
    let mut world = world(awake());
    floor(&mut world);
    for index in 0..512 {
        let [x, y, z] = [index % 8, index / 8 % 8, index / 64].map(f64::from);
        let place = [0.51 * x, 0.51 * y, 0.5 * z + 0.25];
        add(&mut world, BodyDef::dynamic().at(place), ColliderDef::cuboid([0.5; 3]).mass(1.0));
    }
    add(&mut world, BodyDef::dynamic().at([1.785, 1.785, 4.22]), ColliderDef::cuboid([4.0, 4.0, 0.4]).mass(2e4));
    run(&mut world, 0.2);
    world
}

/// Hulls and meshes that tumble on a terrain.
fn rubble() -> Result<World, taut::Error> {
    let mut world = world(awake());
    let mut random = Random(11);
    let heights: Vec<_> = (0..33 * 33).map(|_| random.between(-0.3, 0.0) as Real).collect();
    world.add_collider(BodyId::WORLD, Shape::height_field(33, [16.0; 2], heights)?)?;
    for index in 0..60 {
        let shape = match index % 3 {
            0 => cube_mesh(0.3),
            1 => Shape::hull((0..30).map(|_| random.vector(-0.4, 0.4)))?,
            _ => Shape::ellipsoid(random.vector(0.1, 0.4))?,
        };
        let place = [index % 4, index / 4 % 4, 1 + index / 16].map(f64::from);
        add(&mut world, BodyDef::dynamic().at(place).angular_velocity(random.vector(-5.0, 5.0)), shape.into());
    }
    run(&mut world, 1.5);
    Ok(world)
}
