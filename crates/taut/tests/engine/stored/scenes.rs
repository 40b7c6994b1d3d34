//! What the stored samples hold. Since they are never replaced, a scene here is never changed: add another.

use taut::{
    Axis, BodyDef, BodyId, BodyKind, Ccd, Character, CharacterDef, ColliderDef, Combine, Drive, Filter, JointDef, Mass,
    Material, Pose, Quat, Real, Settings, Shape, Softness, Solver, Stiffness, Vec3, Vehicle, VehicleDef, WheelDef,
    World,
};

use crate::support::{DT, add, cube, floor, world};

/// A world, with the characters and vehicles that are stored beside it.
#[derive(Clone)]
pub struct Game {
    pub world: World,
    pub characters: Vec<Character>,
    pub vehicles: Vec<Vehicle>,
}

impl Game {
    fn of(world: World) -> Self {
        Self { world, characters: Vec::new(), vehicles: Vec::new() }
    }

    /// Every character walks along x.
    pub fn step(&mut self) {
        for vehicle in &mut self.vehicles {
            vehicle.update(&mut self.world, DT).unwrap();
        }
        self.world.step(DT).unwrap();
        for character in &mut self.characters {
            character.update(&mut self.world, [0.5, 0.0, 0.0], DT).unwrap();
        }
    }

    pub fn after(mut self, steps: usize) -> Self {
        (0..steps).for_each(|_| self.step());
        self
    }
}

pub fn build(name: &str) -> Game {
    match name {
        "shapes" => shapes(),
        "joints" => joints(),
        "surfaces" => surfaces(),
        "events" => events(),
        "loads_direct" => loads(Solver::Direct),
        "loads_auto" => loads(Solver::Auto),
        "unstepped" => unstepped(),
        "game" => game(),
        "robot" => robot(),
        "traffic" => super::traffic::traffic(),
        "switches" => switches(),
        "turntable" => turntable(),
        _ => panic!("there is no scene `{name}`"),
    }
}

pub const NAMES: [&str; 12] = [
    "shapes",
    "joints",
    "surfaces",
    "events",
    "loads_direct",
    "loads_auto",
    "unstepped",
    "game",
    "robot",
    "traffic",
    "switches",
    "turntable",
];

/// The scenes that a version of the format has samples of.
pub fn names_in(version: u32) -> &'static [&'static str] {
    if version == 1 { &NAMES[..8] } else { &NAMES }
}

fn plain() -> Settings {
    Settings::default().with_threads(1)
}

fn tilt(angle: Real) -> Quat {
    Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), angle)
}

fn yaw(angle: Real) -> Quat {
    Quat::from_axis_angle(Vec3::Z, angle)
}

fn shapes() -> Game {
    let mut world = world(plain());
    world.add_collider(BodyId::WORLD, Shape::plane()).unwrap();
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let hull = Shape::hull(corners).unwrap();
    let mesh = Shape::mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
    let compound = Shape::compound([
        (Pose::new([0.0, 1.2, 0.0], yaw(0.3)), hull.clone()),
        (Pose::new([0.0, -1.2, 0.0], yaw(-0.7)), mesh.clone()),
        (Pose::new([1.0, 0.0, 0.25], tilt(0.4)), Shape::sphere(0.25).unwrap()),
    ])
    .unwrap();
    let solids = [
        (Shape::sphere(0.5).unwrap(), 0.5),
        (Shape::capsule(0.3, 0.4).unwrap(), 3.0),
        (Shape::cuboid([1.0, 0.7, 0.4]).unwrap(), 0.2),
        (Shape::cylinder(0.5, 0.6).unwrap(), 0.3),
        (Shape::cone(0.5, 0.8).unwrap(), 0.4),
        (Shape::ellipsoid([0.5, 0.4, 0.3]).unwrap(), 0.3),
        (hull.clone(), 0.0),
        (hull, 0.0),
        (mesh, 0.0),
        (compound.clone(), 0.0),
        (compound, 8.0),
    ];
    for (index, (shape, z)) in (0..).zip(solids) {
        let body = BodyDef::dynamic().at([4.0 * f64::from(index), 0.0, z]).rotation(yaw(0.1));
        let body = if z > 1.0 { body.angular_velocity([1.0, 2.0, 0.5]) } else { body };
        add(&mut world, body.user_data(index as u64), ColliderDef::new(shape).user_data(u64::MAX - index as u64));
    }
    let valley = [0.4, 0.1, 0.4, 0.4, 0.1, 0.4];
    let sheet = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [2.0, 2.0, 0.0], [-2.0, 2.0, 0.0]];
    let surfaces = [
        (Shape::height_field(3, [3.0, 2.0], valley), 0.51),
        (Shape::triangle(sheet[0], sheet[1], [0.0, 2.0, 0.0]), 0.4),
        (Shape::mesh(sheet, [[0, 1, 2], [0, 2, 3]]), 0.4),
    ];
    for (index, (shape, z)) in (0..).zip(surfaces) {
        let x = 6.0 * f64::from(index);
        add(&mut world, BodyDef::fixed().at([x, 8.0, 1.0]), shape.unwrap().into());
        add(&mut world, BodyDef::dynamic().at([x, 8.0, 1.0 + z]), ColliderDef::sphere(0.4));
    }
    Game::of(world).after(20)
}

fn joints() -> Game {
    let mut world = world(plain());
    let mut count = 0.0;
    // A brick whose centre of mass and principal axes are not its frame's, and a point half a metre above it.
    let mut brick = |world: &mut World| {
        count += 1.0;
        let collider = ColliderDef::cuboid([0.3, 0.2, 0.1]).at([0.05, 0.0, -0.02]).rotation(tilt(0.5));
        let body = add(world, BodyDef::dynamic().at([3.0 * count, 0.0, 0.0]).rotation(yaw(0.2)), collider);
        (body, Vec3::new(3.0 * count, 0.0, 0.5))
    };
    let ground = BodyId::WORLD;
    let physical = Stiffness::Physical { stiffness: 400.0, damping: 30.0 };
    let tuned = Softness::new(2.0, 0.7);
    let free = Drive::FREE;
    let kinds: [&dyn Fn(BodyId) -> JointDef; 19] = [
        &|body| JointDef::weld(ground, body).breaks_at(1e4, 2e4),
        &|body| JointDef::weld(body, ground).softness(Softness::new(5.0, 1.0)).collide(true),
        &|body| JointDef::hinge(ground, body).drive(Axis::AboutZ, free.with_velocity(-15.0).with_max_force(50.0)),
        &|body| JointDef::hinge(ground, body).axis([0.0, 1.0, 0.0]).limits(0.2, 0.2),
        &|body| JointDef::hinge(ground, body).starting_near(Axis::AboutZ, 19.0),
        &|body| JointDef::slider(ground, body).limits(-0.25, 1.0),
        &|body| JointDef::slider(ground, body).drive(Axis::Z, free.with_position(2.0).with_max_speed(0.5)),
        &|body| JointDef::slider(ground, body).drive(Axis::Z, free.with_force(40.0).with_friction(30.0)),
        &|body| {
            let spring = free.with_spring(0.1, physical);
            JointDef::cylindrical(ground, body)
                .drive(Axis::Z, spring)
                .drive(Axis::AboutZ, free.with_force(0.5).with_damping(0.2))
        },
        &|body| JointDef::planar(ground, body).drive(Axis::X, free.with_position(0.3).with_servo_stiffness(physical)),
        &|body| JointDef::universal(ground, body).drive(Axis::AboutX, free.with_spring(0.4, tuned)),
        &|body| {
            let servo = free.with_position(0.3).with_servo_stiffness(tuned);
            let general = JointDef::general(ground, body).lock(Axis::Z).lock(Axis::AboutX);
            general.drive(Axis::AboutY, servo).drive(Axis::Y, free.with_velocity(0.2))
        },
        &|body| JointDef::ball(ground, body),
        &|body| JointDef::point_on_line(ground, body).axis([1.0, 0.0, 0.0]),
        &|body| JointDef::cone(ground, body, 0.3).drive(Axis::AboutZ, free.with_velocity(10.0)),
        &|body| JointDef::screw(ground, body, 0.01).drive(Axis::AboutZ, free.with_velocity(14.0)),
        &|body| JointDef::distance(ground, body).drive(Axis::Z, free.with_spring(0.5, tuned)),
        &|body| JointDef::rod(ground, body, 0.5),
        &|body| JointDef::rope(ground, body, 0.6),
    ];
    for (index, kind) in kinds.into_iter().enumerate() {
        let (body, above) = brick(&mut world);
        let on_body = if index < 16 { above } else { world.body(body).unwrap().position() };
        world.add_joint(kind(body).between(above, on_body).user_data(100 + index as u64)).unwrap();
    }
    let (held, _) = brick(&mut world);
    world.add_joint(JointDef::grab(held, 500.0)).unwrap();

    let gears = [free.with_velocity(12.0), free].map(|drive| {
        let (gear, _) = brick(&mut world);
        (world.add_joint(JointDef::hinge(ground, gear).drive(Axis::AboutZ, drive)).unwrap(), Axis::AboutZ)
    });
    world.add_joint(JointDef::coupling(gears[0], gears[1], -2.0, 0.1)).unwrap();
    let (rack, _) = brick(&mut world);
    let slide = world.add_joint(JointDef::slider(ground, rack)).unwrap();
    world.add_joint(JointDef::coupling(gears[0], (slide, Axis::Z), 0.05, 0.0)).unwrap();

    // Each relation holds one hanging corner up against fixed ones.
    let mut corner = |kind, at: [f64; 3]| add(&mut world, BodyDef::new(kind).at(at), ColliderDef::sphere(0.1));
    let [a, b, c] = [[0.0, 5.0, 0.0], [0.0, 6.0, 0.0], [1.0, 5.0, 0.0]].map(|at| corner(BodyKind::Fixed, at));
    let [d, e] = [[0.0, 5.5, -1.0], [0.4, 5.2, -2.0]].map(|at| corner(BodyKind::Dynamic, at));
    world.add_joint(JointDef::area([a, b, d], 0.5)).unwrap();
    world.add_joint(JointDef::volume([a, b, c, e], 1.0 / 3.0)).unwrap();

    let (loose, _) = brick(&mut world);
    let (doomed, _) = brick(&mut world);
    let removed = [loose, doomed].map(|body| world.add_joint(JointDef::ball(ground, body)).unwrap());
    let mut game = Game::of(world).after(99);
    removed.into_iter().for_each(|joint| game.world.remove_joint(joint).unwrap());
    game.world.add_joint(JointDef::weld(ground, doomed).breaks_at(1.0, Real::INFINITY)).unwrap();
    game.after(1)
}

fn surfaces() -> Game {
    let settings = plain()
        .with_gravity([0.1, 0.0, -9.0])
        .with_substeps(6)
        .with_iteration_schedule([3, 2])
        .with_solver(Solver::Iterative)
        .with_sleep(false)
        .with_contact_softness(Softness::new(40.0, 2.0))
        .with_joint_softness(Softness::new(50.0, 1.5));
    let mut world = world(settings);
    floor(&mut world);
    let usual = Material::default();
    let block = || ColliderDef::cuboid([0.6, 0.5, 0.4]);
    let ball = || ColliderDef::sphere(0.2);
    let sliding = || BodyDef::dynamic().linear_velocity([3.0, 0.0, 0.0]);
    let bouncy = usual.with_restitution(0.8).with_restitution_threshold(0.3).with_restitution_combine(Combine::Max);
    let lopsided = Mass::new(3.0, [0.2, 0.3, 0.4]).with_center([0.1, -0.05, 0.02]).with_products(0.01, -0.02, 0.03);
    let bodies = [
        (sliding(), block().material(usual.with_friction(0.1).with_friction_combine(Combine::Min))),
        (sliding(), block().material(usual.with_friction(0.2).with_friction_combine(Combine::GeometricMean))),
        (sliding(), block().material(usual.with_friction(0.3).with_friction_combine(Combine::Multiply))),
        (sliding(), block().material(usual.with_friction_along([1.0, 2.0, 0.0], 0.05))),
        (BodyDef::dynamic().linear_velocity([0.0, 0.0, 2.5]), ball().material(bouncy)),
        (sliding(), ball().material(usual.with_rolling_resistance(0.05))),
        (BodyDef::dynamic().angular_velocity([0.0, 0.0, 20.0]), ball().material(usual.with_spinning_resistance(0.05))),
        (BodyDef::dynamic().angular_velocity([0.0, 0.0, 15.0]), block().density(250.0)),
        (BodyDef::dynamic(), block().material(usual.with_surface_velocity([0.5, 0.0, 0.0]))),
        (BodyDef::dynamic(), block().material(usual.with_softness(Softness::new(4.0, 0.9)))),
        (BodyDef::dynamic().damping(0.5, 0.25).angular_velocity([1.0, 0.0, 2.0]), ball().filter(Filter::new(2, 0))),
        (BodyDef::dynamic().mass(lopsided), block().filter(Filter::new(4, 9).with_either_way())),
        (sliding().lock_rotation().can_sleep(false), ball().mass(2.0).editable_contacts()),
        (BodyDef::dynamic().gravity_scale(-0.2).ccd(Ccd::Passive), ball()),
        (sliding().ccd(Ccd::Discrete).speculative_margin(0.01, 0.3), ball()),
        (BodyDef::kinematic().linear_velocity([0.0, 0.0, 0.3]).angular_velocity([0.0, 1.0, 0.0]), block()),
    ];
    for (index, (body, collider)) in (0..).zip(bodies) {
        add(&mut world, body.at([0.0, 2.0 * f64::from(index), 0.2]), collider);
    }
    for x in [-5.0, -5.2] {
        add(&mut world, BodyDef::dynamic().at([x, 0.0, 0.2]).group(7), block());
    }
    let dumbbell = add(&mut world, BodyDef::dynamic().at([-9.0, 0.0, 0.2]), block().at([0.5, 0.0, 0.0]));
    world.add_collider(dumbbell, ball().at([-0.5, 0.0, 0.0]).density(3000.0)).unwrap();
    world.add_collider(dumbbell, ColliderDef::capsule(0.05, 1.0).axis([1.0, 0.0, 0.0])).unwrap();
    let mut game = Game::of(world).after(18);
    // The default stiffness is then still easing towards that of the new substep.
    game.world.set_settings(game.world.settings().clone().with_substeps(5)).unwrap();
    game.after(2)
}

fn events() -> Game {
    let mut world = world(plain());
    floor(&mut world);
    let reporter = || ColliderDef::cuboid([1.0; 3]).report_contacts();
    let dynamic = |at: [f64; 3]| BodyDef::dynamic().at(at);
    let zone = |size: Real| ColliderDef::cuboid([size; 3]).sensor();

    // Sleepers: a stack within a sensor, a hinged pair, and a pendulum.
    for z in [0.5, 1.5, 2.5] {
        add(&mut world, dynamic([0.0, 0.0, z]), reporter());
    }
    add(&mut world, BodyDef::fixed().at([0.0, 0.0, 1.0]), zone(1.5));
    let leaves = [4.0, 4.9].map(|x| cube(&mut world, [x, 0.0, 0.5]));
    world.add_joint(JointDef::hinge(leaves[0], leaves[1]).at([4.45, 0.0, 1.0])).unwrap();
    let bob = cube(&mut world, [8.0, 0.0, 2.0]);
    world.add_joint(JointDef::ball(BodyId::WORLD, bob).at([8.0, 0.0, 3.0])).unwrap();

    // Awake: one that rests within a sensor, one that will leave a sensor and one that will enter it.
    add(&mut world, dynamic([0.0, 5.0, 0.5]).can_sleep(false), reporter());
    world.add_collider(BodyId::WORLD, zone(2.0).at([0.0, 5.0, 1.0])).unwrap();
    world.add_collider(BodyId::WORLD, zone(2.0).at([0.0, 10.0, 3.0])).unwrap();
    for (x, y) in [(-0.55, 9.5), (-2.95, 10.5)] {
        let drifting = dynamic([x, y, 3.0]).gravity_scale(0.0).linear_velocity([1.0, 0.0, 0.0]);
        add(&mut world, drifting, ColliderDef::sphere(0.2));
    }

    let woken = add(&mut world, dynamic([0.0, -4.0, 0.5]), reporter());
    let pushed = add(&mut world, dynamic([3.0, -4.0, 0.5]), reporter());
    let lifted = add(&mut world, dynamic([6.0, -4.0, 0.5]), reporter());
    let removed = [9.0, 12.0, 15.0].map(|x| add(&mut world, dynamic([x, -4.0, 0.5]), reporter()));
    let stripped = cube(&mut world, [18.0, -4.0, 0.5]);
    let feeler = world.add_collider(stripped, ColliderDef::sphere(0.2).at([0.0, 0.0, 0.6])).unwrap();
    world.add_collider(stripped, zone(0.5).at([0.0, 0.0, -0.4])).unwrap();
    let lost = cube(&mut world, [21.0, -4.0, 0.5]);
    let tether = world.add_joint(JointDef::rope(BodyId::WORLD, lost, 1.0)).unwrap();
    world.add_joint(JointDef::rope(BodyId::WORLD, lost, 2.0)).unwrap();

    let mut game = Game::of(world).after(88);
    game.world.remove_body(removed[0]).unwrap();
    game.step();

    // What the last step reports.
    let world = &mut game.world;
    add(world, dynamic([9.0, -4.0, 0.5]).can_sleep(false), reporter());
    world.add_collider(BodyId::WORLD, zone(1.0).at([9.0, -4.0, 1.0])).unwrap();
    world.apply_force(lost, [0.0, 0.0, 1e30]).unwrap();
    world.wake(woken).unwrap();
    game.step();

    // What the next one will.
    let world = &mut game.world;
    world.remove_body(removed[2]).unwrap();
    world.remove_body(removed[1]).unwrap();
    world.remove_collider(feeler).unwrap();
    world.remove_joint(tether).unwrap();
    world.apply_force_at(pushed, [2000.0, 0.0, 0.0], [3.0, -3.9, 0.6]).unwrap();
    world.set_pose(lifted, [6.0, -4.0, 9.0], yaw(0.5)).unwrap();
    game
}

/// A tonne on a chain of 1 kg links, on a rope, and on a light crate. They are awake, and all but at rest.
fn loads(solver: Solver) -> Game {
    let mut world = world(plain().with_solver(solver).with_sleep(false));
    floor(&mut world);
    let tonne = || ColliderDef::cuboid([0.5; 3]).mass(1000.0);
    let mut above = BodyId::WORLD;
    for link in 0..=10 {
        let top = 6.0 - 0.3 * f64::from(link);
        let collider = if link < 10 { ColliderDef::capsule(0.03, 0.24).mass(1.0) } else { tonne() };
        let half = if link < 10 { 0.15 } else { 0.3 };
        let body = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, top - half]), collider);
        world.add_joint(JointDef::ball(above, body).at([0.0, 0.0, top])).unwrap();
        above = body;
    }
    let hook = add(&mut world, BodyDef::dynamic().at([3.0, 0.0, 4.0]), ColliderDef::sphere(0.1).mass(1.0));
    let load = add(&mut world, BodyDef::dynamic().at([3.0, 0.0, 2.0]), tonne());
    world.add_joint(JointDef::rope(BodyId::WORLD, hook, 2.0).between([3.0, 0.0, 6.0], [3.0, 0.0, 4.0])).unwrap();
    world.add_joint(JointDef::rod(hook, load, 2.0).between([3.0, 0.0, 4.0], [3.0, 0.0, 2.0])).unwrap();
    add(&mut world, BodyDef::dynamic().at([6.0, 0.0, 0.3]), ColliderDef::cuboid([0.6; 3]).mass(1.0));
    add(&mut world, BodyDef::dynamic().at([6.0, 0.0, 0.85]), tonne());
    for z in [0.5, 1.5, 2.5, 3.5] {
        cube(&mut world, [9.0, 0.0, z]);
    }
    Game::of(world).after(120)
}

fn unstepped() -> Game {
    let mut world = world(plain());
    floor(&mut world);
    add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::sphere(0.5).report_contacts());
    let bob = cube(&mut world, [3.0, 0.0, 4.0]);
    world.add_joint(JointDef::hinge(BodyId::WORLD, bob).at([4.0, 0.0, 4.0]).axis([0.0, 1.0, 0.0])).unwrap();
    Game::of(world)
}

/// Characters on a moving platform, in the air and against a wall, and vehicles that drive and are parked.
fn game() -> Game {
    let mut world = world(plain());
    floor(&mut world);
    let platform = BodyDef::kinematic().at([0.0, 0.0, 1.0]).linear_velocity([0.0, 0.4, 0.1]);
    add(&mut world, platform.angular_velocity([0.0, 0.0, 0.2]), ColliderDef::cuboid([6.0, 6.0, 0.2]));
    add(&mut world, BodyDef::fixed().at([1.0, -12.0, 1.0]), ColliderDef::cuboid([0.2, 4.0, 2.0]));
    let tall = CharacterDef::new(1.8, 0.3);
    let short = CharacterDef::new(1.2, 0.25).up([0.0, 0.0, 2.0]).max_slope(0.6).step_height(0.1);
    let defs = [
        tall.clone().at([0.0, 0.0, 1.1]),
        short.mass(40.0).push_force(200.0).filter(Filter::new(2, 7)).at([0.0, -8.0, 0.0]),
        tall.at([0.0, -12.0, 0.0]),
    ];
    let characters = defs.map(|def| Character::new(&mut world, def).unwrap()).to_vec();

    let wheel = |x| WheelDef::new([x, 0.9, -0.2], 0.4);
    let tuned = wheel(-1.5).travel(0.15).suspension(Softness::new(2.0, 0.8)).brake(3000.0).grip(1.4).inertia(2.0);
    let def = VehicleDef::new(Vec3::X, Vec3::Z).axle(wheel(1.5).steering(0.5)).axle(tuned.drive(900.0).handbrake(4e3));
    let mut vehicles = [(20.0, def.clone().top_speed(30.0).filter(Filter::new(1, 5))), (-25.0, def)].map(|(y, def)| {
        let chassis = add(&mut world, BodyDef::dynamic().at([0.0, y, 0.6]), ColliderDef::cuboid([4.0, 2.0, 0.4]));
        Vehicle::new(&world, chassis, def).unwrap()
    });
    vehicles[0].controls.throttle = 1.0;
    vehicles[0].controls.steering = 0.3;
    vehicles[1].controls.brake = 0.5;
    vehicles[1].controls.handbrake = 1.0;
    let mut game = Game { world, characters, vehicles: vehicles.to_vec() }.after(140);
    game.characters[1].jump(5.0).unwrap();
    game.after(10)
}

fn robot() -> Game {
    let mut world = world(plain());
    floor(&mut world);
    let [first, second, follower] = [0.0, 2.0, 4.0].map(|x| {
        let wheel = cube(&mut world, [x, 0.0, 3.0]);
        let drive = Drive::FREE.with_force(50.0 * x as Real).with_armature(100.0);
        (world.add_joint(JointDef::hinge(BodyId::WORLD, wheel).drive(Axis::AboutZ, drive)).unwrap(), Axis::AboutZ)
    });
    world.add_joint(JointDef::differential([(first, 1.0), (second, -2.0)], follower, 0.0)).unwrap();
    let ice = Material::default().with_friction_priority(1).with_slippery(true);
    let puck = BodyDef::dynamic().at([0.0, 5.0, 0.5]).linear_velocity([1.0, 0.0, 0.0]);
    add(&mut world, puck, ColliderDef::cuboid([1.0; 3]).material(ice));
    Game::of(world).after(20)
}

fn switches() -> Game {
    let mut world = world(plain().with_id_tag(3));
    let field = Shape::height_field(5, [40.0; 2], [0.0; 25]).unwrap().with_holes([[3, 3]]).unwrap();
    let materials = [0.0, 0.8].map(|friction| Material::default().with_friction(friction));
    let indices: Vec<u8> = (0..32).map(|triangle| triangle / 16).collect();
    world.add_collider(BodyId::WORLD, ColliderDef::new(field).piece_materials(materials, indices)).unwrap();
    let block = ColliderDef::cuboid([1.0; 3]).mass(5.0);
    let sliding = BodyDef::dynamic().linear_velocity([2.0, 1.0, 0.0]);
    add(&mut world, sliding.clone().at([-5.0, -5.0, 0.5]).planar(Axis::Y), block.clone());
    add(&mut world, sliding.clone().at([-9.0, -9.0, 0.5]).sleep_threshold(3.0), block.clone());
    add(&mut world, sliding.at([5.0, 5.0, 3.0]).enabled(false), block.clone());
    add(&mut world, BodyDef::dynamic().at([15.0, 15.0, 0.5]), block.clone());
    add(&mut world, BodyDef::dynamic().at([5.0, -5.0, 0.5]), block.clone().enabled(false));
    let [first, second] = [0.0, 0.3].map(|x| cube(&mut world, [x, 9.0, 0.5]));
    world.set_collision_exception(first, second, true).unwrap();
    add(&mut world, BodyDef::fixed().at([9.0, 0.0, 0.0]), ColliderDef::sphere(1.0).detect_sensors().detect_fixed());
    add(&mut world, BodyDef::fixed().at([9.0, 0.0, 1.5]), ColliderDef::sphere(1.0).sensor());

    let arm = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 6.0]), block.clone());
    world.add_joint(JointDef::elliptical_cone(BodyId::WORLD, arm, [1.0, 0.3]).at([0.0, 0.0, 7.0])).unwrap();
    world.add_joint(JointDef::weld(BodyId::WORLD, arm).enabled(false)).unwrap();
    let motor =
        world.add_joint(JointDef::orientation_motor(BodyId::WORLD, arm, Softness::new(4.0, 1.0), 200.0)).unwrap();
    world.set_target_rotation(motor, tilt(0.5)).unwrap();
    let hanging = add(&mut world, BodyDef::dynamic().at([-9.0, 9.0, 9.0]), block);
    let weld = world.add_joint(JointDef::weld(BodyId::WORLD, hanging).user_data(8)).unwrap();

    let mut game = Game::of(world).after(14);
    game.world.set_breaking_limits(weld, 1.0, 1.0).unwrap();
    let mut game = game.after(1);
    add(
        &mut game.world,
        BodyDef::dynamic().at([-15.0, 0.0, 9.0]),
        Shape::triangle(Vec3::X, Vec3::Y, Vec3::Z).unwrap().into(),
    );
    game
}

fn turntable() -> Game {
    let mut world = world(plain());
    let summed = |share| Material::default().with_restitution(share).with_restitution_combine(Combine::Sum);
    let table = ColliderDef::cuboid([9.0, 9.0, 1.0]).material(summed(-0.3).with_surface_spin([0.0, 0.0, 0.5]));
    add(&mut world, BodyDef::fixed().at([0.0, 0.0, -0.5]), table);
    cube(&mut world, [2.0, 0.0, 0.5]);
    add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 2.0]), ColliderDef::sphere(0.5).material(summed(0.8)));
    Game::of(world).after(20)
}
