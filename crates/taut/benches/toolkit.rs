//! Times rollback against a step, two dimensions against three, and queries: `cargo bench -p taut --bench toolkit`.

use std::hint::black_box;
use std::time::Instant;

use taut::*;

const DT: f32 = 1.0 / 60.0;

/// The median time of `work`, in ms.
fn median<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..runs).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// Seeded vectors with parts from -1 to 1.
fn vectors() -> impl FnMut() -> Vec3 {
    let mut state = 1_u32;
    move || {
        Vec3::from([(); 3].map(|()| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as f32 / (1 << 23) as f32 - 1.0
        }))
    }
}

/// Four kinds of shape, turned at random, on a grid with this many cells along x and y.
fn scatter(kind: BodyKind, count: usize, side: usize, spacing: f32) -> Result<World, Error> {
    let mut world = World::with_settings(Settings::default().with_threads(1).with_sleep(false))?;
    let mut random = vectors();
    let corners = (0..12).map(|k| {
        let mut corner = [0.0, [0.28, -0.28][k % 2], [0.45, -0.45][k / 2 % 2]];
        corner.rotate_left(k / 4);
        corner
    });
    let shapes =
        [Shape::sphere(0.5)?, Shape::capsule(0.3, 0.6)?, Shape::cuboid([0.8, 0.6, 0.6])?, Shape::hull(corners)?];
    for index in 0..count {
        let cell = [index % side, index / side % side, index / side / side];
        let at = (Vec3::from(cell.map(|k| k as f32 + 0.5)) + random() * 0.1) * spacing;
        let body = world.add_body(BodyDef::new(kind).at(at.to_f64()).rotation(Quat::from_axis_angle(random(), 2.0)))?;
        world.add_collider(body, shapes[cell.iter().sum::<usize>() % 4].clone())?;
    }
    Ok(world)
}

/// Plays frames that each take a snapshot and roll back a step. Gives the median times of those two, of a step and of a hash.
fn frames(world: &mut World) -> Result<[f64; 3], Error> {
    let mut times = [(); 3].map(|()| Vec::new());
    for _ in 0..301 {
        let mut saved = None;
        let saving = median(1, || saved = Some(world.snapshot()));
        world.step(DT)?;
        times[0].push(saving + median(1, || saved.take().map(|saved| world.restore(&saved))));
        world.step(DT)?;
        times[1].push(median(1, || world.step(DT).is_ok()));
        times[2].push(median(1, || world.state_hash()));
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(150, f64::total_cmp).1))
}

fn rollback() -> Result<(), Error> {
    let mut world = scatter(BodyKind::Dynamic, 1000, 10, 1.25)?;
    world.add_collider(BodyId::WORLD, Shape::plane())?;
    (0..120).try_for_each(|_| world.step(DT).map(drop))?;
    let step = median(101, || world.step(DT).is_ok());
    let bytes = world.snapshot().to_bytes();
    println!("A heap of 1,000 bodies, {} kB stored: a step takes {step:.3} ms", bytes.len() / 1000);
    let report = |what: &str, time: f64| println!("  {what:26}{time:8.3} ms {:6.2} steps", time / step);
    let saved = world.snapshot();
    report("snapshot and restore", frames(&mut world)?[0]);
    report("to_bytes", median(101, || saved.to_bytes()));
    report("from_bytes", median(101, || Snapshot::from_bytes(&bytes)));
    Ok(())
}

/// The level's bodies are of this kind, and dynamic ones sleep.
fn rollback_in_a_level(kind: BodyKind) -> Result<(), Error> {
    let mut world = scatter(kind, 20_000, 142, 3.0)?;
    world.set_settings(world.settings().clone().with_sleep(true))?;
    let mut random = vectors();
    let heights: Vec<_> = (0..257 * 257).map(|_| 0.05 * random().x).collect();
    world.add_collider(BodyId::WORLD, Shape::height_field(257, [1024.0; 2], heights)?)?;
    let scenery: Vec<_> =
        world.bodies().filter(|body| body.kind() == BodyKind::Dynamic).map(|body| body.id()).collect();
    scenery.into_iter().try_for_each(|body| world.put_to_sleep(body).map(drop))?;
    let level = world.snapshot();
    for index in 0..100 {
        let at = [f64::from(index % 10) * 6.0 + 3.0, f64::from(index / 10) * 6.0 + 3.0, 0.5];
        let body = world.add_body(BodyDef::dynamic().at(at).can_sleep(false))?;
        world.add_collider(body, ColliderDef::cuboid([0.8, 0.6, 0.6]))?;
    }
    (0..120).try_for_each(|_| world.step(DT).map(drop))?;
    let [rollback, step, hash] = frames(&mut world)?;
    let others = if kind == BodyKind::Fixed { "fixed" } else { "sleeping" };
    println!(
        "{} awake bodies, 20,000 {others} ones and a terrain: a step takes {step:.4} ms",
        world.report().awake_bodies
    );
    for (what, time) in [("snapshot and restore", rollback), ("state_hash", hash)] {
        println!("  {what:26}{time:8.4} ms {:6.2} steps", time / step);
    }
    let saved = world.snapshot();
    let [whole, part] = [saved.to_bytes(), saved.to_bytes_without_level(&level)].map(|bytes| bytes.len() / 1000);
    println!("  {whole} kB stored, or {part} kB without the level");
    Ok(())
}

/// Pyramids of boxes, as they are and kept in a plane in two ways.
fn two_dimensions() -> Result<(), Error> {
    println!("20 pyramids of 55 boxes");
    for way in ["free", "locked axes", "planar joints"] {
        let mut world = World::with_settings(Settings::default().with_threads(1).with_sleep(false))?;
        world.add_collider(BodyId::WORLD, Shape::plane())?;
        let pyramid = (0..10).flat_map(|row| (0..10 - row).map(move |index| (f64::from(row), f64::from(index))));
        for (place, (row, index)) in (0..20).flat_map(|place| pyramid.clone().map(move |cell| (place, cell))) {
            let def = BodyDef::dynamic().at([f64::from(place) * 12.0 + index + 0.5 * row, 0.0, row + 0.5]);
            let body = world.add_body(if way == "locked axes" { def.planar(Axis::Y) } else { def })?;
            world.add_collider(body, ColliderDef::cuboid([1.0; 3]))?;
            if way == "planar joints" {
                world.add_joint(JointDef::planar(BodyId::WORLD, body).axis(Vec3::Y))?;
            }
        }
        (0..120).try_for_each(|_| world.step(DT).map(drop))?;
        println!("  {way:26}{:8.3} ms", median(301, || world.step(DT).is_ok()));
    }
    Ok(())
}

fn queries(count: usize, side: usize) -> Result<(), Error> {
    let start = Instant::now();
    let mut world = scatter(BodyKind::Fixed, count, side, 4.0)?;
    let mut random = vectors();
    println!("{count} fixed shapes 4 m apart, added one at a time in {:.0} ms", start.elapsed().as_secs_f64() * 1e3);
    let ray = |_| Ray::new((random().abs() * side as f32 * 4.0).to_f64(), random(), 50.0);
    let rays = (0..100_000).map(ray).collect::<Result<Vec<_>, _>>()?;
    let all = QueryFilter::SOLID;
    let ball = Shape::sphere(0.3)?;
    let mut hits = Vec::new();
    let report = |what: &str, rays: &[Ray], query: &dyn Fn(Ray) -> bool| {
        let time = median(5, || rays.iter().filter(|&&ray| query(ray)).count());
        println!("  {what:26}{:8.0} ns", time * 1e6 / rays.len() as f64);
    };
    report("50 m ray, before any step", &rays, &|ray| world.cast_ray(ray, all).is_some());
    world.step(DT)?;
    report("50 m ray", &rays, &|ray| world.cast_ray(ray, all).is_some());
    report("50 m ray, any hit", &rays, &|ray| world.ray_hits_any(ray, all));
    report("50 m ball cast", &rays[..10_000], &|ray| world.cast_shape(&ball, Quat::IDENTITY, ray, all).is_ok());
    report("closest point", &rays[..10_000], &|ray| world.closest_point(ray.origin(), 50.0, all).is_ok());
    world.set_settings(world.settings().clone().with_threads(0))?;
    let time = median(5, || world.cast_rays(&rays, all, &mut hits));
    println!("  {:26}{:8.0} ns", "50 m ray, on all cores", time * 1e6 / rays.len() as f64);
    Ok(())
}

fn main() -> Result<(), Error> {
    rollback()?;
    rollback_in_a_level(BodyKind::Fixed)?;
    rollback_in_a_level(BodyKind::Dynamic)?;
    two_dimensions()?;
    queries(10_000, 22)?;
    queries(100_000, 46)
}
