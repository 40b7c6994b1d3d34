//! Scenes and checks that the tests share.

use taut::{BodyDef, BodyId, ColliderDef, Real, Settings, Shape, Snapshot, Solver, Vec3, World};
use taut_snapshot::Precision;

pub const DT: Real = 1.0 / 60.0;
pub const G: f64 = 9.81;
pub const PRECISION: Precision = if size_of::<Real>() == 4 { Precision::Single } else { Precision::Double };

pub type Edit<'a> = &'a dyn Fn(&mut World) -> Result<(), taut::Error>;

/// Default settings, but for one thread and no sleep.
pub fn awake() -> Settings {
    Settings::default().with_threads(1).with_sleep(false)
}

pub fn world(settings: Settings) -> World {
    World::with_settings(settings).unwrap()
}

/// The same settings under each solver.
pub fn both_solvers(settings: Settings) -> [World; 2] {
    [Solver::Iterative, Solver::Direct].map(|solver| world(settings.clone().with_solver(solver)))
}

pub fn add(world: &mut World, body: BodyDef, collider: ColliderDef) -> BodyId {
    let id = world.add_body(body).unwrap();
    world.add_collider(id, collider).unwrap();
    id
}

/// A slab whose top is at z = 0.
pub fn slab() -> ColliderDef {
    ColliderDef::cuboid([200.0, 200.0, 1.0]).at([0.0, 0.0, -0.5])
}

pub fn floor(world: &mut World) -> BodyId {
    add(world, BodyDef::fixed(), slab())
}

pub fn cube(world: &mut World, at: [f64; 3]) -> BodyId {
    add(world, BodyDef::dynamic().at(at), ColliderDef::cuboid([1.0; 3]))
}

pub fn corners(half: Real) -> impl Iterator<Item = [Real; 3]> + Clone {
    (0..8).map(move |k| [1, 2, 4].map(|bit| if k & bit == 0 { -half } else { half }))
}

pub fn cube_mesh(half: Real) -> Shape {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Shape::mesh(corners(half), quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap()
}

/// Unit cubes, in the plane `y`. The top one is last.
pub fn pyramid(world: &mut World, base: usize, y: f64) -> Vec<BodyId> {
    let places = (0..base).flat_map(|row| (0..base - row).map(move |i| (row as f64, i as f64)));
    places.map(|(row, i)| cube(world, [i + (row - base as f64) / 2.0, y, row + 0.5])).collect()
}

pub fn run(world: &mut World, seconds: f64) {
    // Shown only if the test fails.
    eprintln!("{seconds} s with {:?}", world.settings().solver());
    for _ in 0..(seconds * 60.0).round() as usize {
        world.step(DT).unwrap();
    }
}

pub fn position(world: &World, body: BodyId) -> Vec3<f64> {
    world.body(body).unwrap().position()
}

pub fn velocity(world: &World, body: BodyId) -> Vec3<f64> {
    world.body(body).unwrap().linear_velocity().to_f64()
}

pub fn spin(world: &World, body: BodyId) -> Vec3<f64> {
    world.body(body).unwrap().angular_velocity().to_f64()
}

pub fn durable_form(world: &World) -> taut_snapshot::World {
    taut_snapshot::World::from_bytes(&world.snapshot().to_bytes(), PRECISION).unwrap().0
}

/// FNV-1a over every body's pose and velocity. Pinned values and the samples' records are of this, so they outlast any change
/// to `state_hash`.
pub fn pinned_hash(world: &World) -> u64 {
    let numbers = durable_form(world).bodies.into_iter().flat_map(|body| {
        [body.pose.position, body.linear_velocity, body.angular_velocity]
            .into_iter()
            .flatten()
            .chain(body.pose.rotation)
    });
    // Adding zero makes the two zeros one.
    let bytes = numbers.flat_map(|number| (number.0 + 0.0).to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// The world as a later release would load it, on one thread.
pub fn without_cache(world: &World) -> World {
    let cache = taut_snapshot::Cache { revision: 0, bytes: b"of another release" };
    let mut loaded = self::world(Settings::default().with_threads(1));
    loaded.restore(&Snapshot::from_bytes(&durable_form(world).to_bytes(PRECISION, Some(cache))).unwrap());
    loaded
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

/// Seeded numbers (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((z ^ z >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn vector(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high)).to_real()
    }
}
