//! The families of scenes, and the generators of those that are made of bars.

use std::f64::consts::TAU;

use taut::{Axis, Settings};

use super::builder::{Form, Link, ORIGIN, Scene, Solid, Symmetry, Twist, Vector, X, Y, Z};
use super::joints::{Kind, Pivot};
use super::random::Random;
use super::{machines, ragdoll};

/// A kind of scene.
#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    build: fn(&mut Scene),
}

pub const FAMILIES: &[Family] = &[
    Family { name: "stick", build: stick },
    Family { name: "tree", build: tree },
    Family { name: "pendulum", build: pendulum },
    Family { name: "closed_loop", build: closed_loop },
    Family { name: "floating", build: floating },
    Family { name: "ragdoll", build: ragdoll::ragdoll },
    Family { name: "rope", build: rope },
    Family { name: "tether", build: tether },
    Family { name: "spring", build: machines::spring },
    Family { name: "damper", build: machines::damper },
    Family { name: "gimbal", build: machines::gimbal },
    Family { name: "gears", build: machines::gears },
    Family { name: "shaft", build: machines::shaft },
    Family { name: "screw", build: machines::screw },
];

impl Family {
    pub fn named(name: &str) -> Result<Self, String> {
        FAMILIES.iter().copied().find(|family| family.name == name).ok_or_else(|| {
            let names: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
            format!("there is no family `{name}`; give one of {}", names.join(", "))
        })
    }

    pub fn scene(self, seed: u64, settings: &Settings) -> Scene {
        let mut scene = Scene::new(Random::new(self.name, seed), settings.clone());
        (self.build)(&mut scene);
        scene
    }
}

/// Slender bodies fall spinning on a floor, and on each other.
fn stick(scene: &mut Scene) {
    scene.lay_floor();
    scene.self_collides = true;
    let mut top = 0.0;
    let usual_length = scene.random.scale(0.1, 1.5);
    for _ in 0..scene.random.count(1, 3) {
        let random = &mut scene.random;
        let length = usual_length * random.between(0.7, 1.3);
        let form = random.pick(&[Form::Capsule, Form::Cylinder, Form::Cuboid]);
        let solid = Solid { form, length, width: length / random.scale(10.0, 200.0) };
        let center = Z * (top + 0.6 * length + random.between(0.0, 0.7));
        top = center.z + 0.6 * length;
        let twist = Twist::REST.turning(center, random.vector(10.0)).sliding(random.vector(1.0));
        let mass = random.scale(300.0, 8000.0) * length * solid.width * solid.width;
        let attitude = random.attitude();
        scene.add(solid, mass, center, attitude, twist);
    }
}

/// A branching linkage hangs from the world and falls on its stops. Its masses differ by up to 1,000 times.
fn tree(scene: &mut Scene) {
    let mass_ratio = scene.random.scale(1.0, 1000.0);
    let mut tips = Vec::new();
    for _ in 0..scene.random.count(2, 10) {
        let random = &mut scene.random;
        let (parent, point) = if tips.is_empty() { (Link::WORLD, ORIGIN) } else { random.pick(&tips) };
        let along = random.direction();
        let tip = point + along * random.between(0.2, 0.8);
        let cone = Kind::Cone(random.between(0.3, 1.4));
        let kinds = [Kind::Hinge, Kind::Hinge, Kind::Universal, Kind::Ball, cone, Kind::Slider, Kind::Weld];
        // The root turns, so that there is always some energy in play.
        let kind = random.pick(if tips.is_empty() { &kinds[..5] } else { &kinds });
        let axis = if kind == cone { along } else { random.direction() };
        let pivot = Pivot::along(kind, point, axis, random);
        let mass = random.scale(1.0, mass_ratio);
        let (link, joint) = scene.hang(parent, pivot, tip, mass, 3.0);
        let (axes, farthest): (&[Axis], f64) = match kind {
            Kind::Hinge | Kind::Cone(_) => (&[Axis::AboutZ], 1.5),
            Kind::Universal => (&[Axis::AboutX, Axis::AboutZ], 1.2),
            Kind::Slider => (&[Axis::Z], 0.3),
            _ => (&[], 0.0),
        };
        for &axis in axes {
            let [below, above] = [(); 2].map(|()| farthest * scene.random.between(0.1, 1.0));
            scene.limit(joint, axis, -below, above);
        }
        tips.push((link, tip));
    }
}

/// A frictionless chain swings or whirls, at times with a compact bob at its end.
fn pendulum(scene: &mut Scene) {
    let mass_ratio = scene.random.scale(1.0, 100.0);
    let fastest = scene.random.scale(0.5, 10.0);
    let mut parent = Link::WORLD;
    let mut point = ORIGIN;
    for index in 0..scene.random.count(1, 5) {
        let random = &mut scene.random;
        let tip = point + random.direction() * random.between(0.2, 1.0);
        let pivot = Pivot::skewed(random.pick(&[Kind::Hinge, Kind::Ball, Kind::Universal]), point, random);
        if index == 0 && pivot.kind == Kind::Ball {
            scene.symmetry = Symmetry::Vertical;
        }
        let mass = random.scale(1.0, mass_ratio);
        parent = scene.hang(parent, pivot, tip, mass, fastest).0;
        point = tip;
    }
    if scene.random.coin() {
        let random = &mut scene.random;
        let pivot = Pivot::skewed(Kind::Ball, point, random);
        let center = point + random.direction() * random.between(0.2, 0.6);
        let twist = pivot.allowed(parent.twist, fastest, random);
        let solid = Solid::sphere(random.between(0.08, 0.3));
        let mass = random.scale(1.0, mass_ratio);
        let bob = scene.add(solid, mass, center, pivot.attitude, twist);
        scene.join(parent, bob, pivot);
    }
}

/// A ring of bars, which hangs from two corners or spins freely. A flat ring of hinges has redundant constraints.
fn closed_loop(scene: &mut Scene) {
    let random = &mut scene.random;
    let sides = random.count(4, 8);
    let kind = random.pick(&[Kind::Hinge, Kind::Ball]);
    let is_free = random.count(0, 2) == 0;
    let normal = (Y + random.vector(0.5)).normalized();
    let plane = random.attitude_along(normal);
    let mass_ratio = random.scale(1.0, 30.0);
    let corner = |index: usize| {
        let (sine, cosine) = ((index as f64 + random.between(-0.25, 0.25)) * TAU / sides as f64).sin_cos();
        let lift = if kind == Kind::Ball { random.between(-0.3, 0.3) } else { 0.0 };
        plane.rotate((X * cosine + Y * sine + Z * lift) * random.between(0.4, 0.8))
    };
    let corners: Vec<Vector> = (0..sides).map(corner).collect();
    let spin = random.direction() * random.between(2.0, 10.0);
    let twist = if is_free { Twist::REST.turning(ORIGIN, spin) } else { Twist::REST };
    if is_free {
        scene.float();
    }
    let side = |index: usize| {
        let mass = scene.random.scale(1.0, mass_ratio);
        let is_world = index == 0 && !is_free;
        if is_world { Link::WORLD } else { scene.bar([corners[index], corners[(index + 1) % sides]], mass, twist) }
    };
    let links: Vec<Link> = (0..sides).map(side).collect();
    for index in 0..sides {
        let pivot = Pivot::along(kind, corners[index], normal, &mut scene.random);
        let mut pair = [links[(index + sides - 1) % sides], links[index]];
        // The world is always a parent.
        pair.sort_by_key(|link| link.id);
        scene.join(pair[0], pair[1], pivot);
    }
}

/// A branching linkage tumbles in empty space.
fn floating(scene: &mut Scene) {
    scene.float();
    let random = &mut scene.random;
    let mass_ratio = random.scale(1.0, 100.0);
    let fastest = random.scale(2.0, 20.0);
    let twist = Twist::REST.turning(ORIGIN, random.direction() * fastest).sliding(random.vector(2.0));
    let end = random.direction() * random.between(0.1, 0.4);
    let mass = random.scale(1.0, mass_ratio);
    let root = scene.bar([-end, end], mass, twist);
    let mut tips = vec![(root, -end), (root, end)];
    for _ in 0..scene.random.count(1, 6) {
        let random = &mut scene.random;
        let (parent, point) = random.pick(&tips);
        let kind = random.pick(&[Kind::Hinge, Kind::Hinge, Kind::Ball, Kind::Universal, Kind::Weld]);
        let pivot = Pivot::skewed(kind, point, random);
        let tip = point + random.direction() * random.between(0.2, 0.8);
        let mass = random.scale(1.0, mass_ratio);
        tips.push((scene.hang(parent, pivot, tip, mass, 0.5 * fastest).0, tip));
    }
}

/// A load of up to 100,000 times a link's mass swings on a rope, which starts straight.
fn rope(scene: &mut Scene) {
    scene.symmetry = Symmetry::Vertical;
    let random = &mut scene.random;
    let links = random.count(4, 24);
    let length = random.between(1.0, 6.0);
    let step = length / links as f64;
    let (sine, cosine) = random.between(0.3, 1.5).sin_cos();
    let along = X * sine - Z * cosine;
    let twist = Twist::REST.turning(ORIGIN, Z * (random.between(0.0, 2.0) / length.sqrt()));
    let width = step / random.scale(3.0, 15.0);
    let load = Solid::sphere(random.between(0.2, 0.8));
    let load_mass = 0.1 * random.scale(1.0, 1e5);
    let mut parent = Link::WORLD;
    for index in 0..=links {
        let point = along * (step * index as f64);
        let pivot = Pivot::skewed(Kind::Ball, point, &mut scene.random);
        let link = if index < links {
            scene.span(Form::Capsule, [point, point + along * step], width, 0.1, twist)
        } else {
            scene.add(load, load_mass, point + along * (0.5 * load.width), pivot.attitude, twist)
        };
        scene.join(parent, link, pivot);
        parent = link;
    }
}

/// Blocks hang one from another by distance joints, which are all rods, or all ropes that may go slack and snap taut.
fn tether(scene: &mut Scene) {
    let is_rope = scene.random.coin();
    let mass_ratio = scene.random.scale(1.0, 100.0);
    let mut parent = Link::WORLD;
    for _ in 0..scene.random.count(1, 4) {
        let random = &mut scene.random;
        let solid = Solid { form: Form::Cuboid, length: random.between(0.2, 0.5), width: random.between(0.1, 0.4) };
        let center = parent.center + (random.direction() - Z * 0.5).normalized() * random.between(0.7, 1.3);
        let mass = random.scale(1.0, mass_ratio);
        let attitude = random.attitude();
        let link = scene.add(solid, mass, center, attitude, Twist::REST);
        for _ in 0..scene.random.count(1, 3) {
            let points = [parent.center, center].map(|center| center + scene.random.direction() * 0.15);
            scene.tether([parent, link], points, is_rope);
        }
        parent = link;
    }
}
