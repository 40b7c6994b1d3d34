//! Generators of mechanisms: springs, gyroscopes, gears, shafts and screws.

use std::f64::consts::TAU;

use taut::Axis;

use super::builder::{Form, Gear, Link, ORIGIN, Scene, Spring, Symmetry, Twist, X, Y, Z};
use super::joints::{Kind, Pivot};

/// Bars ring on undamped springs.
pub fn spring(scene: &mut Scene) {
    sprung_chain(scene, 0.0);
}

/// Bars ring on springs whose dampers must take just the energy that their rates say.
pub fn damper(scene: &mut Scene) {
    let damping_ratio = scene.random.scale(0.005, 0.2);
    sprung_chain(scene, damping_ratio);
}

/// The world, or in a third of the scenes a spinning bar in empty space.
fn base(scene: &mut Scene) -> Link {
    if scene.random.count(0, 2) > 0 {
        return Link::WORLD;
    }
    scene.float();
    let end = scene.random.direction() * 0.4;
    let twist = Twist::REST.turning(ORIGIN, scene.random.vector(3.0));
    let mass = scene.random.scale(2.0, 20.0);
    scene.span(Form::Cuboid, [-end, end], 0.3, mass, twist)
}

/// Each spring starts strained, and would ring at 0.5 to 4 Hz with its own bar alone.
fn sprung_chain(scene: &mut Scene, damping_ratio: f64) {
    let mut parent = base(scene);
    let mut point = ORIGIN;
    for _ in 0..scene.random.count(1, 3) {
        let random = &mut scene.random;
        let length = random.between(0.3, 0.8);
        let along = random.direction();
        let mass = random.scale(0.5, 2.0);
        let (kind, axis, inertia, strain) = if random.coin() {
            (Kind::Hinge, Axis::AboutZ, mass * length * length / 3.0, 1.0)
        } else {
            (Kind::Slider, Axis::Z, mass, 0.2)
        };
        let across = random.attitude_along(along).rotate(X);
        let pivot = Pivot::along(kind, point, across, random);
        let omega = TAU * random.scale(0.5, 4.0);
        let rest = strain * random.sign() * random.between(0.3, 1.0);
        point += along * length;
        let (link, joint) = scene.hang(parent, pivot, point, mass, 0.0);
        let stiffness = inertia * omega * omega;
        scene.add_spring(Spring { joint, axis, rest, stiffness, damping: 2.0 * damping_ratio * inertia * omega });
        parent = link;
    }
}

/// A rotor spins at up to 300 rad/s on an arm, which hangs in a ball joint or in two hinges, and precesses.
pub fn gimbal(scene: &mut Scene) {
    scene.symmetry = Symmetry::Vertical;
    let (sine, cosine) = scene.random.between(0.3, 2.0).sin_cos();
    let axis = X * sine + Z * cosine;
    let (parent, pivot) = if scene.random.coin() {
        (Link::WORLD, Pivot::skewed(Kind::Ball, ORIGIN, &mut scene.random))
    } else {
        let upright = Pivot::along(Kind::Hinge, ORIGIN, Z, &mut scene.random);
        let twist = upright.allowed(Twist::REST, 2.0, &mut scene.random);
        let mass = scene.random.scale(0.05, 1.0);
        let ring = scene.disc(ORIGIN, X, 0.4, mass, twist);
        scene.join(Link::WORLD, ring, upright);
        (ring, Pivot::along(Kind::Hinge, ORIGIN, Y, &mut scene.random))
    };
    let hub = axis * scene.random.between(0.1, 0.3);
    let mass = scene.random.scale(0.05, 1.0);
    let (arm, _) = scene.hang(parent, pivot, hub, mass, 1.0);

    let random = &mut scene.random;
    let bearing = Pivot::along(Kind::Hinge, hub, axis, random);
    let twist = arm.twist.turning(hub, axis * random.scale(20.0, 300.0));
    let width = random.between(0.2, 0.5);
    let mass = random.scale(1.0, 5.0);
    let rotor = scene.disc(hub, axis, width, mass, twist);
    scene.join(arm, rotor, bearing);
}

/// An unbalanced crank drives a train of wheels, at up to 50 times its speed, and at times a rack.
pub fn gears(scene: &mut Scene) {
    let frame = base(scene);
    let random = &mut scene.random;
    let crank_speed = random.sign() * random.between(1.0, 6.0);
    let axis = random.direction();
    let pivot = Pivot::along(Kind::Hinge, ORIGIN, axis, random);
    let tip = pivot.attitude.rotate(X) * random.between(0.3, 0.8);
    let mass = random.scale(1.0, 10.0);
    let crank = scene.bar([ORIGIN, tip], mass, frame.twist.turning(ORIGIN, axis * crank_speed));
    let crank_joint = scene.join(frame, crank, pivot);

    let wheels = scene.random.count(1, 3);
    let greatest_ratio = 50f64.powf(1.0 / wheels as f64);
    let mut leader = crank_joint;
    let mut speed = crank_speed;
    for _ in 0..wheels {
        let random = &mut scene.random;
        let ratio = random.sign() * random.scale(0.3, greatest_ratio);
        speed *= ratio;
        let center = random.vector(0.5);
        let axis = random.direction();
        let pivot = Pivot::along(Kind::Hinge, center, axis, random);
        let width = random.between(0.1, 0.4);
        let mass = random.scale(0.05, 2.0);
        let wheel = scene.disc(center, axis, width, mass, frame.twist.turning(center, axis * speed));
        let joint = scene.join(frame, wheel, pivot);
        scene.add_gear(Gear { leader, follower: (joint, Axis::AboutZ), ratio });
        leader = joint;
    }
    if scene.random.coin() {
        let random = &mut scene.random;
        let pinion_radius = random.between(0.02, 0.1);
        let center = random.vector(0.3);
        let along = random.direction();
        let pivot = Pivot::along(Kind::Slider, center, along, random);
        let twist = frame.twist.sliding(along * (pinion_radius * crank_speed));
        let rack = scene.bar([center - along * 0.3, center + along * 0.3], 1.0, twist);
        let joint = scene.join(frame, rack, pivot);
        scene.add_gear(Gear { leader: crank_joint, follower: (joint, Axis::Z), ratio: pinion_radius });
    }
}

/// Two flywheels, each in its own bearing, meet at up to 50 degrees in a universal joint, and so trade speed.
pub fn shaft(scene: &mut Scene) {
    let frame = base(scene);
    let random = &mut scene.random;
    let attitude = random.attitude();
    let (sine, cosine) = random.between(0.1, 0.87).sin_cos();
    // The cross has one pin along z, square to the input, and one along x, square to the output.
    let input = attitude.rotate(Y);
    let output = attitude.rotate(Y * cosine + Z * sine);
    let speed = random.scale(3.0, 60.0);
    // Their spins may differ only about the pins, so they are equal along y.
    let flywheels = [(-input, input * speed), (output, output * (speed / cosine))].map(|(axis, spin)| {
        let random = &mut scene.random;
        let center = axis * random.between(0.15, 0.5);
        let bearing = Pivot::along(Kind::Hinge, center, axis, random);
        let width = random.between(0.15, 0.5);
        let mass = random.scale(0.3, 10.0);
        let flywheel = scene.disc(center, axis, width, mass, frame.twist.turning(center, spin));
        scene.join(frame, flywheel, bearing);
        flywheel
    });
    scene.join(flywheels[0], flywheels[1], Pivot { kind: Kind::Universal, point: ORIGIN, attitude });
}

/// A nut winds along a thread or a smooth rod, and at times swings an arm round with it.
pub fn screw(scene: &mut Scene) {
    let frame = base(scene);
    let random = &mut scene.random;
    let thread = Kind::Screw(random.sign() * random.scale(0.002, 0.05));
    let kind = random.pick(&[thread, thread, Kind::Cylindrical]);
    // A smooth rod is nearly level, or the nut would fall out of all proportion to the rest of its motion.
    let axis = if kind == thread { random.direction() } else { (X + random.vector(0.05)).normalized() };
    let pivot = Pivot::along(kind, ORIGIN, axis, random);
    let twist = pivot.allowed(frame.twist, 10.0, random);
    let width = random.between(0.15, 0.4);
    let mass = random.scale(0.5, 10.0);
    let nut = scene.disc(ORIGIN, axis, width, mass, twist);
    scene.join(frame, nut, pivot);
    if scene.random.coin() {
        let random = &mut scene.random;
        let rim = pivot.attitude.rotate(X) * (0.5 * width);
        let pivot = Pivot::skewed(random.pick(&[Kind::Hinge, Kind::Ball]), rim, random);
        let tip = rim + random.direction() * random.between(0.2, 0.6);
        let mass = random.scale(0.1, 3.0);
        scene.hang(nut, pivot, tip, mass, 3.0);
    }
}
