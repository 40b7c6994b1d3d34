//! Seeded small scenes: sound ones, and ones with one planted fault.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use taut_doctor::Cause;
use taut_hair::Cause as HairCause;
use taut_scene::{
    Axis, Body, Ccd, Geometry, Growth, HairModel, HairPatch, HairSettings, JointKind, Mat3, Mesh, Pose, Quat, Scalp,
    Scene, Softness, Solver, Spring, Stiffness, Target, Vec3, convex_hull,
};

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Even in the logarithm.
    fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.range(low.ln(), high.ln()).exp()
    }

    fn count(&mut self, least: usize, most: usize) -> usize {
        self.range(least as f64, most as f64 + 1.0) as usize
    }
}

pub fn weighing(mut body: Body, mass: f64) -> Body {
    let solid = body.mass_properties();
    body.inertial = Some(solid.scaled(mass / solid.mass));
    body
}

pub fn cube(name: &str, side: f64, at: [f64; 3], mass: f64) -> Body {
    weighing(Body::dynamic(name).with_position(at).with_collider(Geometry::cuboid([side; 3])), mass)
}

pub fn ball(name: &str, radius: f64, at: [f64; 3], mass: f64) -> Body {
    weighing(Body::dynamic(name).with_position(at).with_collider(Geometry::Sphere { radius }), mass)
}

/// A floor, to be watched for 3 s.
pub fn floor() -> Scene {
    let mut scene = Scene::default();
    scene.duration = Some(3.0);
    scene.add_body(Body::fixed("floor").with_collider(Geometry::Plane));
    scene
}

pub fn iterative(mut scene: Scene) -> Scene {
    scene.settings.solver = Some(Solver::Iterative);
    scene
}

/// Adds a column of cubes of 1 kg, and returns the height of its top.
pub fn column(scene: &mut Scene, count: usize, side: f64) -> f64 {
    for level in 0..count {
        scene.add_body(cube(&format!("box{level}"), side, [0.0, 0.0, side * (level as f64 + 0.5)], 1.0));
    }
    side * count as f64
}

/// Adds links of 1 kg that hang high above the floor, `pitch` below level, and a ball on their end.
pub fn rope(scene: &mut Scene, kind: JointKind, links: usize, length: f64, pitch: f64, load: f64) {
    let rotation = Quat::from_axis_angle(Vec3::Y, pitch);
    let top = Vec3::new(0.0, 5.0, length * links as f64 + 3.0);
    let along = rotation.rotate(Vec3::X);
    let mut parent = None;
    for link in 0..=links {
        let knot = top + along * (length * link as f64);
        let at = (knot + along * (0.5 * length)).to_array();
        let mut body = if link == links {
            ball("load", 0.5 * length, at, load)
        } else {
            let shape = Geometry::cuboid([length, 0.2 * length, 0.2 * length]);
            weighing(Body::dynamic(format!("link{link}")).with_position(at).with_collider(shape), 1.0)
        };
        body.pose.rotation = rotation;
        body.group = Some(0);
        let child = scene.add_body(body);
        scene.join(format!("joint{link}"), kind, parent, child, Pose::new(knot, Quat::between(Vec3::Z, Vec3::Y)));
        parent = Some(child);
    }
}

/// A floor with a few bodies that lie or fall on it, away from the middle.
fn yard(dice: &mut Dice) -> Scene {
    let mut scene = floor();
    for index in 0..dice.count(1, 2) {
        let name = format!("bystander{index}");
        let size = dice.range(0.3, 1.0);
        let mass = dice.scale(0.5, 50.0);
        let at = [3.0 * index as f64, -8.0, 0.5 * size + dice.range(-0.5, 1.0).max(0.0)];
        scene.add_body(if dice.count(0, 1) == 0 {
            cube(&name, size, at, mass)
        } else {
            ball(&name, 0.5 * size, at, mass)
        });
    }
    scene
}

/// Points spread evenly over an ellipsoid.
fn pebble(count: usize, radii: Vec3) -> Vec<Vec3> {
    let point = |index: usize| {
        let z = 1.0 - (2 * index + 1) as f64 / count as f64;
        let angle = index as f64 * PI * (3.0 - 5_f64.sqrt());
        let across = (1.0 - z * z).sqrt();
        Vec3::new(across * angle.cos(), across * angle.sin(), z).zip(radii, |a, b| a * b)
    };
    (0..count).map(point).collect()
}

/// A head of 0.1 m with a few strands.
pub fn head(dice: &mut Dice, shape: Geometry, length: f64, settings: HairSettings) -> Scene {
    let mut scene = floor();
    let head = scene.add_body(Body::fixed("head").with_position([0.0, 0.0, 2.0]).with_collider(shape));
    let mut growth = Growth::new(Scalp::Sphere(0.1), 24, length);
    growth.crown = Vec3::Z;
    growth.spread = 1.2;
    growth.comb = Vec3::new(0.0, 0.0, -dice.range(10.0, 30.0));
    growth.seed = dice.count(0, 1000) as u64;
    let mut patch = HairPatch::new("mane", Some(head), growth.grow().unwrap());
    patch.settings = settings;
    scene.hair.push(patch);
    scene
}

pub fn skull(radius: f64) -> Mesh {
    convex_hull(&pebble(60, Vec3::splat(radius)))
}

pub fn hair_settings(model: HairModel, changes: &[(&str, f64)]) -> HairSettings {
    let mut settings = HairSettings::new(model);
    changes.iter().for_each(|&(key, value)| settings.set(key, &[value]).unwrap());
    settings
}

/// A kind of planted fault: its name, its cause, a subject that the finding must name if any, and its scene.
pub type Fault = (&'static str, Cause, Option<&'static str>, Maker);
type Maker = fn(&mut Dice) -> Scene;

pub const FAULTS: &[Fault] = &[
    ("heavy load on a rope", Cause::MassRatio, Some("load"), |dice| {
        let mut scene = iterative(yard(dice));
        rope(
            &mut scene,
            JointKind::Ball,
            dice.count(6, 12),
            dice.range(0.2, 0.5),
            dice.range(0.0, 1.2),
            dice.scale(200.0, 2e4),
        );
        scene
    }),
    ("heavy load on a stack", Cause::MassRatio, Some("load"), |dice| {
        let mut scene = iterative(yard(dice));
        let side = dice.range(0.4, 1.0);
        let top = column(&mut scene, dice.count(1, 3), side);
        scene.add_body(cube("load", side, [0.0, 0.0, top + 0.5 * side], dice.scale(1e3, 1e4)));
        scene
    }),
    ("long chain, one substep", Cause::SlowConvergence, None, |dice| {
        let mut scene = iterative(yard(dice));
        scene.settings.substeps = Some(1);
        rope(
            &mut scene,
            JointKind::Ball,
            dice.count(12, 20),
            dice.range(0.15, 0.3),
            dice.range(0.0, 1.0),
            dice.range(1.0, 3.0),
        );
        scene
    }),
    ("stiff contacts, one iteration", Cause::SlowConvergence, Some("box0"), |dice| {
        let mut scene = iterative(floor());
        column(&mut scene, dice.count(6, 9), dice.range(0.15, 0.3));
        scene.settings.substeps = Some(1);
        scene.settings.contact_softness =
            Some(Softness { frequency: dice.range(24.0, 30.0), damping_ratio: dice.range(0.1, 0.5) });
        scene
    }),
    ("joints far too stiff", Cause::TooStiff, Some("joint1"), |dice| {
        let mut scene = iterative(yard(dice));
        rope(
            &mut scene,
            JointKind::Ball,
            dice.count(6, 10),
            dice.range(0.3, 0.5),
            dice.range(0.0, 1.0),
            dice.range(1.0, 4.0),
        );
        let softness = Softness { frequency: dice.scale(200.0, 1000.0), damping_ratio: dice.range(0.1, 1.0) };
        scene.joints.iter_mut().for_each(|joint| joint.softness = Some(softness));
        scene
    }),
    ("spring far too stiff", Cause::TooStiff, Some("spring"), |dice| {
        let mut scene = yard(dice);
        let mass = dice.scale(0.1, 10.0);
        let body = scene.add_body(cube("weight", 0.3, [0.0, 0.0, 2.0], mass));
        let stiffness =
            Stiffness::Physical { stiffness: mass * (TAU * dice.scale(130.0, 2000.0)).powi(2), damping: 0.0 };
        scene.join("spring", JointKind::Slider, None, body, Pose::at([0.0, 0.0, 2.0])).axes[0].spring =
            Some(Spring::new(0.0, stiffness));
        scene
    }),
    ("soft surface", Cause::TooSoft, Some("box0"), |dice| {
        let mut scene = yard(dice);
        column(&mut scene, dice.count(2, 4), dice.range(0.2, 0.4));
        let bottom = scene.body_index("box0").unwrap();
        scene.bodies[bottom].colliders[0].material.softness =
            Some(Softness { frequency: dice.range(1.5, 2.5), damping_ratio: 1.0 });
        scene
    }),
    ("unswept shot at a wall", Cause::CollisionRate, Some("shot"), |dice| {
        let mut scene = yard(dice);
        let speed = dice.range(40.0, 120.0);
        // It meets the wall in the middle of a step.
        let wall = speed / 60.0 * (dice.count(2, 6) as f64 + dice.range(0.35, 0.65));
        scene.add_body(Body::fixed("wall").with_position([wall, 0.0, 2.0]).with_collider(Geometry::cuboid([
            dice.range(0.02, 0.1),
            4.0,
            4.0,
        ])));
        let mut shot = ball("shot", dice.range(0.05, 0.1), [0.0, 0.0, 2.0], 1.0);
        shot.linear_velocity = Vec3::X * speed;
        shot.ccd = Ccd::Discrete;
        shot.max_margin = Some(0.01);
        scene.add_body(shot);
        scene
    }),
    ("ball in a fast drum", Cause::CollisionRate, Some("ball"), |dice| {
        let mut scene = yard(dice);
        let mut drum = Body::new("drum", taut_scene::BodyKind::Kinematic).with_position([0.0, 0.0, 3.0]);
        drum.angular_velocity = Vec3::Y * dice.range(22.0, 30.0);
        for side in 0..4 {
            let turn = Quat::from_axis_angle(Vec3::Y, f64::from(side) * PI / 2.0);
            let wall = taut_scene::Collider::new(Geometry::cuboid([2.1, 2.0, 0.1]));
            drum.colliders.push(wall.with_pose(Pose::new(turn.rotate(Vec3::Z), turn)));
        }
        scene.add_body(drum);
        scene.add_body(ball("ball", dice.range(0.1, 0.2), [dice.range(-0.3, 0.3), 0.0, 2.4], 1.0));
        // Error control would collide it again within the step.
        scene.settings.solver = Some(Solver::Iterative);
        scene
    }),
    ("near miss with a wide margin", Cause::GhostContact, Some("shot"), |dice| {
        let mut scene = yard(dice);
        let speed = dice.range(100.0, 200.0);
        let radius = dice.range(0.1, 0.2);
        // Along an axis of the world, their bounding boxes would not meet.
        let aim = Quat::from_axis_angle(Vec3::Z, dice.range(0.5, 1.0));
        let post =
            [speed / 60.0 * (dice.count(1, 3) as f64 + dice.range(0.6, 0.9)), 2.0 * radius * dice.range(1.2, 1.5), 3.0];
        scene.add_body(
            Body::fixed("post").with_position(aim.rotate(post.into())).with_collider(Geometry::Sphere { radius }),
        );
        let mut shot = ball("shot", radius, [0.0, 0.0, 3.0], 1.0);
        shot.linear_velocity = aim.rotate(Vec3::X * speed);
        shot.ccd = Ccd::Passive;
        scene.add_body(shot);
        // Error control would find that the two never met.
        scene.settings.solver = Some(Solver::Iterative);
        scene
    }),
    ("joint holds a body in the floor", Cause::FightingConstraints, Some("sunk"), |dice| {
        let mut scene = yard(dice);
        let side = dice.range(0.3, 1.0);
        let at = [0.0, 0.0, side * dice.range(0.15, 0.4)];
        let body = scene.add_body(cube("sunk", side, at, dice.scale(1.0, 100.0)));
        scene.join(
            "holder",
            [JointKind::Weld, JointKind::Hinge, JointKind::Ball][dice.count(0, 2)],
            None,
            body,
            Pose::at(at),
        );
        scene
    }),
    ("two joints disagree", Cause::FightingConstraints, Some("right"), |dice| {
        let mut scene = yard(dice);
        let length = dice.range(1.0, 3.0);
        let beam = scene.add_body(
            Body::dynamic("beam").with_position([0.0, 0.0, 3.0]).with_collider(Geometry::cuboid([length, 0.2, 0.2])),
        );
        scene.join("left", JointKind::Ball, None, beam, Pose::at([-0.5 * length, 0.0, 3.0]));
        scene.join("right", JointKind::Ball, None, beam, Pose::at([0.5 * length, 0.0, 3.0])).parent_frame.position.x +=
            length * dice.range(0.05, 0.3);
        scene
    }),
    ("motor drives into the floor", Cause::FightingConstraints, Some("ram"), |dice| {
        let mut scene = yard(dice);
        let side = dice.range(0.3, 0.8);
        let at = [0.0, 0.0, 0.5 * side + dice.range(0.0, 0.2)];
        let body = scene.add_body(cube("press", side, at, dice.scale(1.0, 100.0)));
        scene.join("ram", JointKind::Slider, None, body, Pose::at(at)).axes[0].target =
            Some(Target::Velocity(-dice.range(0.3, 0.6)));
        scene
    }),
    ("bodies inside each other", Cause::InitialOverlap, Some("intruder"), |dice| {
        let mut scene = yard(dice);
        let side = dice.range(0.3, 1.0);
        let top = column(&mut scene, dice.count(1, 3), side);
        let apart = side * dice.range(0.4, 0.9);
        let at = if dice.count(0, 1) == 0 { [apart, 0.0, 0.5 * side] } else { [0.0, 0.0, top - 0.5 * side + apart] };
        let mass = dice.scale(0.5, 3.0);
        scene.add_body(if dice.count(0, 1) == 0 {
            cube("intruder", side, at, mass)
        } else {
            ball("intruder", 0.5 * side, at, mass)
        });
        scene
    }),
    ("joint starts violated", Cause::ViolatedJoint, Some("joint1"), |dice| {
        let mut scene = yard(dice);
        rope(
            &mut scene,
            JointKind::Hinge,
            dice.count(2, 5),
            dice.range(0.3, 0.6),
            dice.range(0.3, 1.5),
            dice.range(1.0, 5.0),
        );
        if dice.count(0, 1) == 0 {
            scene.joints[1].parent_frame.position.x += dice.range(0.03, 0.3);
        } else {
            scene.joints[1].axes[0] = Axis::limited(dice.range(0.1, 0.6), 2.0);
        }
        scene
    }),
    ("wrong inertia", Cause::BadInertia, Some("odd"), |dice| {
        let mut scene = yard(dice);
        let side = dice.range(0.3, 1.0);
        let mut odd = cube("odd", side, [0.0, 0.0, side * dice.range(0.9, 2.0)], dice.scale(1.0, 100.0));
        odd.pose.rotation = Quat::from_rpy(dice.range(0.0, 1.0), dice.range(0.0, 1.0), 0.0);
        let inertia = &mut odd.inertial.as_mut().unwrap().inertia;
        let small = dice.scale(1e-9, 1e-3);
        let factors = [[small; 3], [1.0, 1.0, dice.range(2.5, 10.0)], [dice.scale(1e3, 1e6); 3]][dice.count(0, 2)];
        *inertia = Mat3::diagonal(factors) * inertia.0[0][0];
        scene.add_body(odd);
        scene
    }),
    ("hull of many faces", Cause::ComplexHull, Some("rock"), |dice| {
        let mut scene = yard(dice);
        let radii = Vec3::new(dice.range(0.4, 0.6), dice.range(0.3, 0.5), dice.range(0.2, 0.3));
        let hull = Geometry::Hull(pebble(dice.count(150, 300), radii).into());
        scene.add_body(
            Body::dynamic("rock").with_position([0.0, 0.0, radii.z + dice.range(0.0, 0.3)]).with_collider(hull),
        );
        scene
    }),
    ("wrong units", Cause::Units, None, |dice| {
        let mut scene = yard(dice);
        if dice.count(0, 1) == 0 {
            column(&mut scene, dice.count(2, 4), dice.range(0.3, 0.6));
            scene.gravity = scene.gravity * [100.0, 1000.0][dice.count(0, 1)];
        } else {
            rope(&mut scene, JointKind::Hinge, dice.count(2, 4), dice.range(0.3, 0.6), dice.range(0.8, 1.5), 2.0);
            let limit = 15.0 * dice.count(2, 12) as f64;
            scene.joints[1].axes[0] = Axis::limited(-limit, limit);
        }
        scene
    }),
    ("hair under too much gravity", Cause::Hair(HairCause::TooSoft), Some("mane"), |dice| {
        let settings = hair_settings(HairModel::Tressfx, &[("gravity", dice.range(9.0, 30.0))]);
        let length = dice.range(0.1, 0.25);
        head(dice, Geometry::Sphere { radius: 0.1 }, length, settings)
    }),
    ("hair with no damping", Cause::Hair(HairCause::Undamped), Some("mane"), |dice| {
        let changes =
            [("damping", 0.0), ("air_drag", 0.0), ("bend_damping", 0.0), ("stiffness", dice.range(3.0, 20.0))];
        let length = dice.range(0.2, 0.4);
        head(dice, Geometry::Sphere { radius: 0.1 }, length, hair_settings(HairModel::Rod, &changes))
    }),
    ("hair inside its head", Cause::Hair(HairCause::StartsInside), Some("mane"), |dice| {
        let shape = Geometry::Sphere { radius: dice.range(0.12, 0.14) };
        let length = dice.range(0.15, 0.3);
        head(dice, shape, length, HairSettings::default())
    }),
    ("coarse field", Cause::Hair(HairCause::CoarseField), Some("mane"), |dice| {
        let settings = hair_settings(HairModel::Rod, &[("num_cells_x", dice.count(4, 6) as f64)]);
        let length = dice.range(0.06, 0.1);
        head(dice, Geometry::Mesh(Arc::new(skull(0.1))), length, settings)
    }),
    ("high push limit", Cause::Hair(HairCause::HighPushLimit), Some("mane"), |dice| {
        let settings = hair_settings(HairModel::Tressfx, &[("push_limit", dice.range(20.0, 100.0))]);
        let length = dice.range(0.15, 0.3);
        head(dice, Geometry::Sphere { radius: 0.1 }, length, settings)
    }),
    ("head with a hole", Cause::Hair(HairCause::OpenMesh), Some("head"), |dice| {
        let mut mesh = skull(0.1);
        let length = dice.range(0.15, 0.3);
        mesh.triangles.swap_remove(dice.count(0, 100));
        head(dice, Geometry::Mesh(Arc::new(mesh)), length, HairSettings::default())
    }),
    ("hair in centimetres", Cause::Hair(HairCause::Units), Some("mane"), |dice| {
        let length = dice.range(0.15, 0.3);
        head(dice, Geometry::Sphere { radius: 0.1 }, length, hair_settings(HairModel::Rod, &[("import_scale", 100.0)]))
    }),
    #[cfg(feature = "f64")]
    ("too many substeps for single precision", Cause::Rounding, None, |dice| {
        let mut scene = iterative(floor());
        scene.settings.substeps = Some(dice.count(600, 1000) as u32);
        scene.duration = Some(1.5);
        rope(&mut scene, JointKind::Ball, dice.count(12, 16), 0.5, 0.0, dice.scale(1e4, 2e4));
        scene
    }),
];

/// Kinds of sound scene. Many have the look of a fault.
pub const SOUND: &[(&str, Maker)] = &[
    ("column", |dice| {
        let mut scene = yard(dice);
        column(&mut scene, dice.count(2, 10), dice.scale(0.1, 2.0));
        scene
    }),
    ("heavy load on a rope", |dice| {
        let mut scene = yard(dice);
        rope(
            &mut scene,
            JointKind::Ball,
            dice.count(8, 14),
            dice.range(0.3, 0.6),
            dice.range(0.3, 1.5),
            dice.scale(1.0, 1e4),
        );
        scene
    }),
    ("heavy load on a stack", |dice| {
        let mut scene = yard(dice);
        let side = dice.range(0.4, 1.0);
        let top = column(&mut scene, dice.count(1, 4), side);
        scene.add_body(cube("load", side, [0.0, 0.0, top + 0.5 * side + dice.range(0.0, 0.3)], dice.scale(10.0, 1e5)));
        scene
    }),
    ("tumbling bodies", |dice| {
        let mut scene = yard(dice);
        for index in 0..dice.count(4, 8) {
            let size = dice.range(0.3, 0.6);
            let shapes = [
                Geometry::cuboid([size, 0.8 * size, 0.5 * size]),
                Geometry::Capsule { radius: 0.3 * size, length: size },
                Geometry::Cylinder { radius: 0.5 * size, length: size },
                Geometry::Hull(pebble(12, Vec3::splat(0.6 * size)).into()),
            ];
            let mut body = Body::dynamic(format!("piece{index}")).with_position([
                dice.range(-0.3, 0.3),
                dice.range(-0.3, 0.3),
                0.6 + index as f64,
            ]);
            body.pose.rotation = Quat::from_rpy(dice.range(0.0, PI), dice.range(0.0, PI), 0.0);
            scene.add_body(body.with_collider(shapes[dice.count(0, 3)].clone()));
        }
        scene
    }),
    ("bouncing ball", |dice| {
        let mut scene = floor();
        let bounce = dice.range(0.5, 1.0);
        scene.add_body(ball("ball", dice.scale(0.05, 0.5), [0.0, 0.0, dice.range(0.6, 3.0)], 1.0));
        scene.bodies.iter_mut().for_each(|body| body.colliders[0].material.restitution = bounce);
        scene
    }),
    ("swept shot", |dice| {
        let mut scene = yard(dice);
        scene.add_body(
            Body::fixed("wall")
                .with_position([dice.range(3.0, 9.0), 0.0, 2.0])
                .with_collider(Geometry::cuboid([0.02, 4.0, 4.0])),
        );
        let mut shot = ball("shot", dice.range(0.03, 0.2), [0.0, 0.0, 2.0], 1.0);
        shot.linear_velocity = Vec3::new(dice.range(40.0, 300.0), dice.range(-10.0, 10.0), 0.0);
        scene.add_body(shot);
        scene
    }),
    ("arm with motors", |dice| {
        let mut scene = yard(dice);
        rope(
            &mut scene,
            JointKind::Hinge,
            dice.count(2, 4),
            dice.range(0.3, 0.6),
            dice.range(0.0, 1.5),
            dice.range(1.0, 10.0),
        );
        for axis in scene.joints.iter_mut().map(|joint| &mut joint.axes[0]) {
            axis.target = Some(Target::Position(dice.range(-1.0, 1.0)));
            axis.max_force = 500.0;
            axis.max_speed = 2.0;
        }
        scene
    }),
    ("wound spring", |dice| {
        let mut scene = yard(dice);
        let body = scene.add_body(cube("weight", 0.3, [0.0, 0.0, 3.0], dice.scale(0.5, 20.0)));
        // A faster hinge would whirl its weight hard enough to open.
        let (kind, fastest) = [(JointKind::Slider, 20.0), (JointKind::Hinge, 5.0)][dice.count(0, 1)];
        let stiffness =
            Stiffness::Tuned(Softness { frequency: dice.scale(1.0, fastest), damping_ratio: dice.range(0.0, 0.1) });
        scene.join("spring", kind, None, body, Pose::at([0.2, 0.0, 3.0])).axes[0].spring =
            Some(Spring::new(dice.range(0.1, 1.0), stiffness));
        scene
    }),
    ("conveyor or lift", |dice| {
        let mut scene = floor();
        column(&mut scene, dice.count(1, 3), dice.range(0.3, 0.8));
        if dice.count(0, 1) == 0 {
            scene.bodies[0].colliders[0].material.surface_velocity = Vec3::X * dice.range(0.2, 1.0);
        } else {
            scene.bodies[0] = Body::new("lift", taut_scene::BodyKind::Kinematic)
                .with_position([0.0, 0.0, -0.1])
                .with_collider(Geometry::cuboid([2.0, 2.0, 0.2]));
            scene.bodies[0].linear_velocity = Vec3::Z * dice.range(0.2, 1.0);
        }
        scene
    }),
    ("hair", |dice| {
        let model = HairModel::ALL[dice.count(0, 1)];
        let recipe = HairSettings::RECIPES[dice.count(0, 4)];
        let length = dice.range(0.2, 0.4) * if recipe == "fur" { 0.25 } else { 1.0 };
        head(dice, Geometry::Sphere { radius: 0.1 }, length, HairSettings::recipe(model, recipe).unwrap())
    }),
];
