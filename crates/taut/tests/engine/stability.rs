//! Mass ratios, tall stacks, limits and loops, with default settings.

use std::f64::consts::{FRAC_PI_2, TAU};

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, JointDef, JointId, Quat, Real, Settings, Solver, Vec3, World};

use crate::support::*;

type Point = Vec3<f64>;

pub fn block(world: &mut World, body: BodyDef, size: [f64; 3], mass: f64) -> BodyId {
    let density = mass / size.iter().product::<f64>();
    add(world, body, ColliderDef::cuboid(size.map(|side| side as Real)).density(density as Real))
}

pub fn ball(world: &mut World, body: BodyDef, radius: f64, mass: f64) -> BodyId {
    let density = mass / (TAU * 2.0 / 3.0 * radius.powi(3));
    add(world, body, ColliderDef::sphere(radius as Real).density(density as Real))
}

pub fn energy(world: &World) -> f64 {
    let moving = world.bodies().filter(|body| body.kind() == taut::BodyKind::Dynamic);
    moving.map(|body| body.kinetic_energy() as f64 + body.mass().total() as f64 * G * body.position().z).sum()
}

pub fn top_speed(world: &World) -> f64 {
    world.bodies().map(|body| body.linear_velocity().length() as f64).fold(0.0, f64::max)
}

/// The sum of the joints' gaps.
pub fn stretch(world: &World) -> f64 {
    world.joints().map(|joint| (joint.frames()[0].position - joint.frames()[1].position).length()).sum()
}

pub fn solver_of(world: &World, body: BodyId) -> Solver {
    world.islands().find(|island| island.bodies.contains(&body)).unwrap().solver
}

/// The greatest values of `measure` after each step.
pub fn peaks<const N: usize>(world: &mut World, seconds: f64, measure: impl Fn(&World) -> [f64; N]) -> [f64; N] {
    (0..(seconds * 60.0) as usize).fold([f64::MIN; N], |most, _| {
        world.step(DT).unwrap();
        let now = measure(world);
        std::array::from_fn(|i| if now[i] <= most[i] { most[i] } else { now[i] })
    })
}

fn heading(pitch: f64) -> Point {
    Vec3::new(pitch.cos(), 0.0, pitch.sin())
}

fn pitched(at: Point, pitch: f64) -> BodyDef {
    BodyDef::dynamic().at(at).rotation(Quat::from_axis_angle(Vec3::Y, -pitch as Real)).group(1)
}

/// Links of 1 kg, end to end.
pub struct Chain {
    pub last: BodyId,
    pub end: Point,
    pub joints: Vec<JointId>,
    size: [f64; 3],
}

impl Chain {
    pub fn new(start: [f64; 3], size: [f64; 3]) -> Self {
        Self { last: BodyId::WORLD, end: start.into(), joints: Vec::new(), size }
    }

    fn attach(&mut self, world: &mut World, body: BodyId, joint: impl Fn(BodyId, BodyId) -> JointDef) {
        self.joints.push(world.add_joint(joint(self.last, body).at(self.end).axis(Vec3::Y)).unwrap());
        self.last = body;
    }

    pub fn extend(&mut self, world: &mut World, pitches: &[f64], joint: impl Fn(BodyId, BodyId) -> JointDef) {
        for &pitch in pitches {
            let reach = heading(pitch) * self.size[0];
            let link = block(world, pitched(self.end + reach * 0.5, pitch), self.size, 1.0);
            self.attach(world, link, &joint);
            self.end += reach;
        }
    }
}

const LINK: [f64; 3] = [0.5, 0.1, 0.1];

/// A rope from `start` that ends in a ball as wide as two links are long. Returns the ball.
pub fn wrecking_ball(world: &mut World, start: [f64; 3], pitches: &[f64], mass: f64, scale: f64) -> BodyId {
    let mut chain = Chain::new(start, LINK.map(|side| side * scale));
    let pitch = *pitches.last().unwrap();
    chain.extend(world, pitches, JointDef::ball);
    let load = ball(world, pitched(chain.end + heading(pitch) * (0.5 * scale), 0.0), 0.5 * scale, mass);
    chain.attach(world, load, JointDef::ball);
    load
}

/// The peak stretch, the peak energy gained and the energy lost, as shares of the length and of the drop to hanging.
fn swing(settings: Settings, pitches: &[f64], mass: f64, scale: f64, sideways: f64, seconds: f64) -> [f64; 3] {
    let mut world = world(settings);
    let load = wrecking_ball(&mut world, [0.0; 3], pitches, mass, scale);
    world.set_linear_velocity(load, [0.0, sideways as Real, 0.0]).unwrap();
    let links = pitches.len() as f64;
    let start = energy(&world);
    let length = links * 0.5 * scale;
    let drop = G * (links * length / 2.0 + mass * (length + 0.5 * scale));
    let [stretched, gained] = peaks(&mut world, seconds, |world| [stretch(world), energy(world) - start]);
    [stretched / length, gained / drop, (start - energy(&world)) / drop]
}

pub fn column(world: &mut World, masses: &[f64], side: f64, drop: f64) -> BodyId {
    let places = masses.iter().enumerate().map(|(i, &mass)| {
        let n = i as f64;
        let lift = if i + 1 == masses.len() { drop } else { 0.0 };
        let at = Vec3::new(0.01 * (2.4 * n).sin(), 0.01 * (1.7 * n).cos(), n + 0.5 + lift) * side;
        block(world, BodyDef::dynamic().at(at), [side; 3], mass)
    });
    places.last().unwrap()
}

pub fn floored(settings: Settings) -> World {
    let mut world = world(settings);
    floor(&mut world);
    world
}

#[test]
fn a_wrecking_ball_swings_without_stretching_its_rope() {
    for mass in [1e3, 1e6] {
        let [stretched, gained, lost] = swing(awake(), &[0.0; 20], mass, 1.0, 0.0, 10.0);
        assert!(stretched < 1e-3 && gained < 1e-3 && lost < 0.05, "{mass}: {stretched} {gained} {lost}");
    }
}

#[test]
fn no_rope_gains_energy_or_stretches_at_any_ratio_length_angle_or_substep_count() {
    let mut random = Random(5);
    for trial in 0..48 {
        let mass = 10f64.powf(random.between(2.0, 6.0));
        let half = random.between(5.0, 16.0) as usize;
        let substeps = [2, 4, 4, 8][trial / 2 % 4];
        let scale = 10f64.powf(random.between(-0.3, 0.7));
        let angle = random.between(0.0, 1.4);
        let snaps = trial % 2 == 0;
        let pitches = [vec![-angle; half], vec![if snaps { angle } else { -angle }; half]].concat();
        let found = swing(awake().with_substeps(substeps), &pitches, mass, scale, random.between(0.0, 0.5), 4.0);
        let most = if snaps { 0.03 } else { 0.005 } * if substeps < 4 { 2.0 } else { 1.0 };
        assert!(found[0] < most && found[1] < 1e-3, "trial {trial}: {mass} kg, {half}, {angle}, {scale}: {found:?}");
    }
}

#[test]
fn light_cubes_carry_any_load_at_any_size() {
    for (mass, side, drop) in [(1e2, 1.0, 0.0), (1e6, 1.0, 0.0), (1e4, 1.0, 1.0), (1e6, 0.1, 0.5), (1e5, 10.0, 0.1)] {
        let mut world = floored(awake());
        let top = column(&mut world, &[1.0, 1.0, 1.0, 1.0, 1.0, mass], side, drop);
        let [sag] = peaks(&mut world, 3.0, |world| [5.5 * side - position(world, top).z]);
        assert!(sag < if drop > 0.0 { 3e-3 } else { 1e-4 }, "{mass} kg, {side} m: {sag}");
        assert!(peaks(&mut world, 1.0, |world| [top_speed(world)])[0] < 1e-3, "{mass} kg, {side} m");
    }
}

#[test]
fn columns_stand() {
    for cubes in [5, 10, 20, 100] {
        let mut world = floored(awake());
        let top = column(&mut world, &vec![1.0; cubes], 1.0, 0.0);
        let start = position(&world, top);
        let [moved] = peaks(&mut world, 5.0, |world| [(position(world, top) - start).length()]);
        assert!(moved < 1e-3, "{cubes}: {moved}");
    }
}

#[test]
fn thin_bars_stack() {
    let mut world = floored(awake());
    let at = |i: u32| BodyDef::dynamic().at([0.0, 0.0, 0.008 * (0.5 + 1.125 * f64::from(i))]);
    let top = (0..10).map(|i| block(&mut world, at(i), [0.08, 0.03, 0.008], 0.01)).last().unwrap();
    run(&mut world, 3.0);
    assert_near(position(&world, top).z, 0.076, 1e-4);
    assert!(top_speed(&world) < 1e-4);
}

#[test]
fn a_bridge_carries_a_load_that_only_touches_it() {
    for mass in [1e3, 1e6] {
        let mut world = world(awake());
        let slope = 15f64.to_radians();
        let mut planks = Chain::new([0.0; 3], [0.5, 1.0, 0.1]);
        planks.extend(&mut world, &[[-slope; 10], [slope; 10]].concat(), JointDef::hinge);
        planks.attach(&mut world, BodyId::WORLD, JointDef::hinge);
        let height = 0.55 / slope.cos() - 5.0 * slope.sin();
        let load = ball(&mut world, BodyDef::dynamic().at([planks.end.x / 2.0, 0.0, height]), 0.5, mass);
        let [stretched, sunk] = peaks(&mut world, 5.0, |world| [stretch(world), height - position(world, load).z]);
        assert!(stretched < 0.01 && sunk < 0.02, "{mass}: {stretched} {sunk}");
        // Its hinges are redundant across the plane, where rounding must not stress them.
        let across = world.joints().map(|joint| joint.force().y.abs() as f64).fold(0.0, f64::max);
        assert!(across < 0.1 * mass * G, "{mass}: {across} N");
    }
}

#[test]
fn a_welded_beam_stays_straight_and_reports_its_load() {
    let mut world = world(awake());
    let mut beam = Chain::new([0.0; 3], LINK);
    beam.extend(&mut world, &[0.0; 9], JointDef::weld);
    let tip = block(&mut world, pitched(Vec3::new(4.75, 0.0, 0.0), 0.0), LINK, 100.0);
    beam.attach(&mut world, tip, JointDef::weld);
    assert!(peaks(&mut world, 2.0, |world| [-position(world, tip).z])[0] < 1e-3);
    let root = world.joint(beam.joints[0]).unwrap();
    assert_near(root.force().length(), 109.0 * G, 0.5);
    assert_near(root.torque().length(), (9.0 * 2.25 + 100.0 * 4.75) * G, 2.0);
}

#[test]
fn hinge_limits_hold_under_load() {
    let mut world = world(awake());
    let mut chain = Chain::new([0.0; 3], LINK);
    chain.extend(&mut world, &[0.0; 10], |a, b| JointDef::hinge(a, b).limits(-0.05, 0.05));
    let bend = |world: &World| world.joints().map(|joint| joint.position(Axis::AboutZ).abs()).fold(0.0, f64::max);
    assert!(peaks(&mut world, 5.0, |world| [bend(world)])[0] < 0.051);
    assert_near(world.joint(chain.joints[0]).unwrap().position(Axis::AboutZ), 0.05, 1e-3);
}

#[test]
fn a_four_bar_loop_swings_with_the_exact_period() {
    let mut world = world(awake());
    let swing = 0.0873;
    let down = swing - FRAC_PI_2;
    let span = Vec3::new(0.4, 0.0, 0.0);
    let reach = heading(down) * 0.5;
    let bar = block(&mut world, pitched(reach + span * 0.5, 0.0), [0.4, 0.01, 0.01], 1.0);
    for top in [span * 0.0, span] {
        let rod = block(&mut world, pitched(top + reach * 0.5, down), [0.5, 0.01, 0.01], 1.0);
        world.add_joint(JointDef::hinge(BodyId::WORLD, rod).at(top).axis(Vec3::Y)).unwrap();
        world.add_joint(JointDef::hinge(rod, bar).at(top + reach).axis(Vec3::Y)).unwrap();
    }
    let mut last = 1.0;
    let mut crossings = Vec::new();
    for step in 0..600 {
        world.step(DT).unwrap();
        let x = position(&world, bar).x - 0.2;
        crossings.extend((last > 0.0 && x <= 0.0).then(|| (f64::from(step) + last / (last - x)) / 60.0));
        last = x;
        assert!(stretch(&world) < 1e-4);
    }
    let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64;
    assert_near(period / (TAU * (2.5 / (6.0 * G)).sqrt() * (1.0 + swing * swing / 16.0)), 1.0, 1e-3);
}

#[test]
fn two_pads_grip_a_block_for_a_minute() {
    let mut world = world(awake());
    let rough = |size| ColliderDef::cuboid(size).friction(0.7);
    let held = add(&mut world, BodyDef::dynamic(), rough([0.04; 3]).density(0.05 / 0.04 / 0.04 / 0.04));
    for side in [-1.0, 1.0] {
        let pad = add(&mut world, BodyDef::dynamic().at([0.025 * side, 0.0, 0.0]), rough([0.01, 0.05, 0.05]));
        let push = Drive::FREE.with_force(-10.0 * side as Real);
        world.add_joint(JointDef::slider(BodyId::WORLD, pad).axis(Vec3::X).drive(Axis::Z, push)).unwrap();
    }
    assert!(peaks(&mut world, 60.0, |world| [position(world, held).z.abs()])[0] < 1e-4);
}

#[test]
fn servos_bring_a_loaded_arm_to_its_goal_without_overshoot_or_excess_torque() {
    let mut world = world(awake());
    let mut arm = Chain::new([0.0; 3], LINK);
    let servo = Drive::FREE.with_position(-0.6).with_max_force(1500.0);
    arm.extend(&mut world, &[0.0; 4], |a, b| JointDef::hinge(a, b).drive(Axis::AboutZ, servo));
    let load = ball(&mut world, pitched(arm.end, 0.0), 0.2, 20.0);
    arm.attach(&mut world, load, JointDef::weld);
    let hinges = |world: &World, of: &dyn Fn(taut::JointRef) -> f64| {
        arm.joints[..4].iter().map(|&joint| of(world.joint(joint).unwrap())).fold(f64::MIN, f64::max)
    };
    let [angle, torque] = peaks(&mut world, 2.0, |world| {
        [
            hinges(world, &|joint| -joint.position(Axis::AboutZ)),
            hinges(world, &|joint| joint.effort(Axis::AboutZ).abs() as f64),
        ]
    });
    assert!(angle < 0.62 && torque < 1501.0, "{angle} {torque}");
    assert!(hinges(&world, &|joint| (joint.position(Axis::AboutZ) + 0.6).abs()) < 1e-4 && top_speed(&world) < 1e-3);
}

/// A ball on a hinge at the origin, 1 m away, under the direct solver and no gravity.
fn flail(speed: Real, drive: Drive) -> (World, BodyId, JointId) {
    let mut world = world(awake().with_solver(Solver::Direct).with_gravity(Vec3::ZERO));
    let def = BodyDef::dynamic().at([1.0, 0.0, 0.0]).linear_velocity(Vec3::Y * speed).angular_velocity(Vec3::Z * speed);
    let bob = ball(&mut world, def, 0.4, 10.0);
    let hinge = JointDef::hinge(BodyId::WORLD, bob).between([0.0; 3], [0.0; 3]).drive(Axis::AboutZ, drive);
    let hinge = world.add_joint(hinge).unwrap();
    (world, bob, hinge)
}

#[test]
fn a_hinge_that_whirls_stays_closed_and_keeps_its_speed() {
    let (mut world, bob, _) = flail(20.0, Drive::FREE);
    let [gap, spin] =
        peaks(&mut world, 5.0, |world| [stretch(world), world.body(bob).unwrap().angular_velocity().z as f64]);
    assert!(gap < 3e-4 && spin < 20.05, "{gap} {spin}");
    assert_near(top_speed(&world), 20.0, 0.2);
}

#[test]
fn a_rigid_servo_follows_a_goal_that_moves_in_every_step_at_an_even_speed() {
    let (mut world, _, hinge) = flail(0.0, Drive::FREE);
    for step in 1..=60 {
        world.set_drive(hinge, Axis::AboutZ, Drive::FREE.with_position(step as Real / 60.0)).unwrap();
        world.step(1.0 / 60.0).unwrap();
    }
    assert_near(world.joint(hinge).unwrap().velocity(Axis::AboutZ) as f64, 1.0, 1e-3);
}

#[test]
fn a_heavy_sledge_on_a_light_runner_stops_where_coulomb_says() {
    let mut world = floored(awake());
    let moving = |z| BodyDef::dynamic().at([0.0, 0.0, z]).linear_velocity([3.0, 0.0, 0.0]);
    let runner = block(&mut world, moving(0.05), [4.0, 4.0, 0.1], 1.0);
    let sledge = block(&mut world, moving(0.35), [2.0, 2.0, 0.5], 1e5);
    world.add_joint(JointDef::weld(runner, sledge)).unwrap();
    run(&mut world, 1.5);
    assert_near(position(&world, sledge).x, 9.0 / (2.0 * 0.6 * G), 0.012);
}

#[test]
fn a_heavy_ball_bounces_off_a_light_plate() {
    let mut world = floored(awake());
    block(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.1]), [2.0, 2.0, 0.2], 1.0);
    let lively = taut::Material::default().with_restitution(0.8).with_restitution_combine(taut::Combine::Max);
    let heavy =
        add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 2.7]), ColliderDef::sphere(0.5).density(2e4).material(lively));
    run(&mut world, 0.8);
    assert_near(peaks(&mut world, 1.0, |world| [position(world, heavy).z])[0] - 0.7, 2.0 * 0.64, 0.03);
}

#[test]
fn beads_on_rods_or_cords_carry_a_swinging_load() {
    for (joint, mass) in [(JointDef::rod as fn(_, _, _) -> _, 1e4), (JointDef::rod, 1e6), (JointDef::rope, 1e5)] {
        let mut world = world(awake());
        let mut last = BodyId::WORLD;
        for bead in 1..=20 {
            let to = [0.5 * f64::from(bead), 0.0, 0.0];
            let from = [0.5 * f64::from(bead - 1), 0.0, 0.0];
            let next = ball(&mut world, BodyDef::dynamic().at(to).group(1), 0.1, if bead == 20 { mass } else { 1.0 });
            world.add_joint(joint(last, next, 0.5).between(from, to)).unwrap();
            last = next;
        }
        let drop = mass * G * 10.0;
        let [length, gained] = peaks(&mut world, 6.0, |world| [stretch(world), energy(world)]);
        assert!(length < 10.02 && gained < 1e-3 * drop, "{mass}: {length} {}", gained / drop);
        assert!(energy(&world) > -0.05 * drop, "{mass}: {}", energy(&world) / drop);
    }
}

#[test]
fn a_loaded_rope_swings_over_a_post() {
    for mass in [1e3, 1e6] {
        let mut world = world(awake());
        let mut rope = Chain::new([0.0; 3], [0.2, 0.08, 0.08]);
        let along_y = Quat::from_axis_angle(Vec3::X, FRAC_PI_2 as Real);
        add(&mut world, BodyDef::fixed().at([2.0, 0.0, -0.4]).rotation(along_y), ColliderDef::capsule(0.3, 20.0));
        rope.extend(&mut world, &[0.0; 25], JointDef::ball);
        let load = ball(&mut world, pitched(rope.end + heading(0.0) * 0.3, 0.0), 0.3, mass);
        rope.attach(&mut world, load, JointDef::ball);
        let [stretched, gained, depth] =
            peaks(&mut world, 4.0, |world| [stretch(world), energy(world), -position(world, load).z]);
        assert!(
            stretched < 0.03 * 5.0 && gained < 0.02 * mass * G && depth < 3.5,
            "{mass}: {stretched} {gained} {depth}"
        );
    }
}
