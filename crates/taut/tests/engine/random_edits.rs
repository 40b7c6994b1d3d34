//! Thousands of random edits between steps, with the world's bookkeeping checked after each.

use std::collections::BTreeSet;

use taut::*;

use crate::support::*;

/// Ids are kept after their objects go, so stale ones get tried too.
#[derive(Clone)]
struct Editor {
    world: World,
    seed: u64,
    bodies: Vec<BodyId>,
    colliders: Vec<ColliderId>,
    joints: Vec<JointId>,
}

impl Editor {
    fn number(&mut self, low: f64, high: f64) -> Real {
        let mut random = Random(self.seed);
        let number = random.between(low, high);
        self.seed = random.0;
        number as Real
    }

    fn below(&mut self, count: usize) -> usize {
        (self.number(0.0, count as f64) as usize).min(count.max(1) - 1)
    }

    fn vector(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.number(low, high)))
    }

    fn place(&mut self) -> Vec3<f64> {
        self.vector(-4.0, 4.0).scaled(Vec3::new(1.0, 1.0, 0.25)).to_f64() + Vec3::new(0.0, 0.0, 1.4)
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.vector(-1.0, 1.0), self.number(0.0, 3.0))
    }

    fn pick<T: Copy>(&mut self, list: fn(&Self) -> &[T], none: T) -> T {
        let index = self.below(list(self).len());
        list(self).get(index).copied().unwrap_or(none)
    }

    fn kind(&mut self) -> BodyKind {
        [BodyKind::Fixed, BodyKind::Kinematic].get(self.below(8)).copied().unwrap_or(BodyKind::Dynamic)
    }

    fn axis(&mut self) -> Axis {
        [Axis::Z, Axis::AboutZ, Axis::ALL[self.below(6)]][self.below(3)]
    }

    fn shape(&mut self) -> Result<Shape, Error> {
        let size = self.vector(0.2, 0.7);
        match self.below(10) {
            0 | 1 => Shape::sphere(size.x),
            2 => Shape::capsule(0.5 * size.x, size.y),
            3 => Shape::cylinder(size.x, size.y),
            4 => Shape::cone(size.x, size.y),
            5 => Shape::hull((0..9).map(|_| self.vector(-0.5, 0.5)).collect::<Vec<_>>()),
            6 => Shape::compound([
                (Pose::new(size, Quat::IDENTITY), Shape::cuboid(size)?),
                (Pose::IDENTITY, Shape::ellipsoid(size)?),
            ]),
            7 => Shape::mesh([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
            _ => Shape::cuboid(size * 1.5),
        }
    }

    fn add_collider(&mut self, body: BodyId) -> Result<(), Error> {
        let def = ColliderDef::new(self.shape()?).at(self.vector(-0.2, 0.2)).report_contacts();
        let def = match self.below(10) {
            0 => def.sensor(),
            1 => def.restitution(0.5),
            2 => def.editable_contacts(),
            _ => def,
        };
        self.world.add_collider(body, def).map(|collider| self.colliders.push(collider))
    }

    fn add_joint(&mut self, a: BodyId, joint: JointId) -> Result<(), Error> {
        let [b, c, d] = [(); 3].map(|()| self.pick(|editor| &editor.bodies, BodyId::WORLD));
        let def = match self.below(12) {
            0 => JointDef::weld(a, b),
            1 => JointDef::ball(a, b),
            2 => JointDef::slider(a, b).limits(-1.0, 1.0),
            3 => JointDef::cone(a, b, 0.5),
            4 => JointDef::rope(a, b, 5.0),
            5 => JointDef::grab(a, 1e3),
            6 => JointDef::area([a, b, c], 2.0),
            7 => JointDef::volume([a, b, c, d], 1.0),
            8 => JointDef::coupling(
                (joint, Axis::AboutZ),
                (self.pick(|editor| &editor.joints, joint), self.axis()),
                2.0,
                0.0,
            ),
            _ => JointDef::hinge(a, b).axis(self.vector(-1.0, 1.0)),
        };
        let def = if self.below(2) == 0 { def.breaks_at(2e4, 2e4) } else { def };
        self.world.add_joint(def).map(|joint| self.joints.push(joint))
    }

    fn edit(&mut self) -> Result<(), Error> {
        let body = self.pick(|editor| &editor.bodies, BodyId::WORLD);
        let collider = self.pick(|editor| &editor.colliders, ColliderId::from_bits(0));
        let joint = self.pick(|editor| &editor.joints, JointId::from_bits(0));
        let other = self.pick(|editor| &editor.bodies, BodyId::WORLD);
        let place = self.place();
        let rotation = self.rotation();
        let push = self.vector(-2.0, 2.0);
        let kind = self.kind();
        let axis = self.axis();
        let choice = self.below(42);
        let shape = self.shape()?;
        let few = self.world.body_count() < 25;
        let world = &mut self.world;
        match choice {
            0..=3 if few => {
                let body = world.add_body(BodyDef::new(kind).at(place).rotation(rotation).damping(0.5, 2.0))?;
                self.bodies.push(body);
                self.add_collider(body)
            }
            0..=4 => world.remove_body(body),
            5 => self.add_collider(body),
            6 => world.remove_collider(collider),
            7..=9 => self.add_joint(body, joint),
            10 => world.remove_joint(joint),
            11 | 12 => world.set_pose(body, place, rotation),
            13 => world.set_shape(collider, shape),
            14 => world.set_collider_pose(collider, push * 0.2, rotation),
            15 => world.set_body_kind(body, kind),
            16 => world.set_velocity(body, push * 0.3, push),
            17 => world.apply_force_at(body, push * if push.x > 1.5 { 1e20 } else { 100.0 }, place),
            18 => world.set_filter(collider, Filter::new(1 + u32::from(push.x > 0.0), 2 + u32::from(push.y > 0.0))),
            19 => world.set_material(collider, Material::default().with_friction(push.x).with_rolling_resistance(0.05)),
            20 => world.set_mass(body, (push.x > 0.0).then(|| Mass::new(90.0, [9.0; 3]).with_center(push * 0.1))),
            21 => world.set_drive(
                joint,
                axis,
                Drive::FREE.with_position(push.x).with_max_force(1e3).with_limits(push.y.min(0.0), 0.0),
            ),
            22 => world.set_joint_frame(joint, body, push.to_f64() * 0.2, rotation),
            23 => world.set_linear_velocity(body, [Real::NAN; 3]),
            24 => world.wake(body),
            25 => world.set_gravity([push.x * 0.1, 0.0, -9.81]),
            26 | 27 => world.set_locked(body, Axis::ALL[(push.x.abs() * 2.9) as usize], push.y > -0.5),
            28 => world.set_body_enabled(body, push.x > -1.0),
            29 => world.set_collider_enabled(collider, push.x > -1.0),
            30 => world.set_joint_enabled(joint, push.x > -1.0),
            31 | 32 => world.put_to_sleep(body).map(drop),
            33 => world.set_collision_exception(body, other, push.x > -1.0),
            34 => world.set_group(body, (push.x > 0.0).then_some(1)),
            35 => world.set_sensor(collider, push.x > 1.0),
            36 => world.set_detect_sensors(collider, push.x > -1.0),
            37 => world.set_detect_fixed(collider, push.x > -1.0),
            38 => world.set_joint_locked(joint, axis, push.x > 0.0),
            39 => world.set_joint_collide(joint, push.x > 0.0),
            40 => world.set_breaking_limits(joint, if push.x > 0.0 { 1e4 } else { Real::INFINITY }, Real::INFINITY),
            _ => {
                let solver = [Solver::Auto, Solver::Iterative, Solver::Direct][(push.x.abs() * 1.4) as usize];
                world.set_settings(world.settings().clone().with_solver(solver).with_substeps(4 + push.y as u32))
            }
        }
    }

    /// A few edits and a few steps. Returns how many edits were accepted.
    fn round(&mut self) -> usize {
        let mut accepted = 0;
        for _ in 0..self.below(12) {
            let before = (self.below(4) == 0).then(|| self.world.snapshot().to_bytes());
            match self.edit() {
                Ok(()) => accepted += 1,
                Err(error) => assert!(
                    before.is_none_or(|before| before == self.world.snapshot().to_bytes()),
                    "{error} changed the world"
                ),
            }
            assert_eq!(self.world.audit(), Ok(()));
        }
        if self.below(40) == 0 {
            // Lets things fall asleep.
            self.world.bodies().map(|body| body.id()).collect::<Vec<_>>().into_iter().for_each(|body| {
                self.world.set_velocity(body, Vec3::ZERO, Vec3::ZERO).unwrap();
            });
            run(&mut self.world, 2.0);
        }
        for _ in 0..self.below(4) {
            let dt = if self.below(10) == 0 { 0.5 * DT } else { DT };
            self.world
                .step_with(dt, |contact| {
                    if contact.contact().normal.z < 0.0 {
                        contact.veto()
                    }
                })
                .unwrap();
            assert_eq!(self.world.audit(), Ok(()));
        }
        self.forget_most_stale_ids();
        accepted
    }

    fn forget_most_stale_ids(&mut self) {
        if self.below(3) == 0 {
            self.bodies.retain(|&body| self.world.body(body).is_ok());
            self.colliders.retain(|&collider| self.world.collider(collider).is_ok());
            self.joints.retain(|&joint| self.world.joint(joint).is_ok());
        }
    }

    /// A later release finds the same world, and can edit and step it.
    fn check_without_cache(&self) {
        let mut later = Self { world: without_cache(&self.world), ..self.clone() };
        let [found, saved] = [&later.world, &self.world].map(durable_form);
        // Contacts come back to rounding, and `touching` in another order.
        let sorted = |pairs: &[[u32; 2]]| pairs.iter().copied().collect::<BTreeSet<_>>();
        assert_eq!(sorted(&found.touching), sorted(&saved.touching));
        assert!(
            found
                .contacts
                .iter()
                .map(|contact| contact.colliders)
                .eq(saved.contacts.iter().map(|contact| contact.colliders))
        );
        let taut_snapshot::World { contacts, touching, .. } = saved.clone();
        let found = taut_snapshot::World { contacts, touching, ..found };
        assert!(found.to_bytes(PRECISION, None) == saved.to_bytes(PRECISION, None));
        later.check_queries();
        (0..3).for_each(|_| _ = later.round());
    }

    /// Each collider is found where it is, and nothing else is found.
    fn check_queries(&self) {
        let is_present = |body: BodyRef| body.is_enabled() && !body.has_diverged();
        let live = || {
            self.world.colliders().filter(|own| own.is_enabled() && is_present(self.world.body(own.body()).unwrap()))
        };
        let all = QueryFilter::SOLID.with_sensors();
        for collider in live() {
            let id = collider.id();
            let itself = move |other| other == id;
            let pose = collider.pose();
            let own = all.with_test(&itself);
            for direction in [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z] {
                let far =
                    self.world.closest_point(pose.position + direction.to_f64() * 50.0, 99.0, own).unwrap().unwrap();
                assert!(
                    self.world.closest_point(far.point, 0.01, own).unwrap().is_some(),
                    "{collider:?} is outside its box"
                );
            }
        }
        let everything =
            self.world.near_shape(&Shape::sphere(1.0).unwrap(), Pose::IDENTITY.to_f64(), Real::INFINITY, all);
        let found: BTreeSet<_> = everything.unwrap().iter().map(|hit| hit.collider).collect();
        assert_eq!(found, live().map(|collider| collider.id()).collect());
    }
}

fn edit_at_random(seed: u64, rounds: usize) {
    let mut world = world(Settings::default().with_threads(1));
    world.add_collider(BodyId::WORLD, slab()).unwrap();
    let mut editor = Editor { world, seed, bodies: vec![BodyId::WORLD], colliders: Vec::new(), joints: Vec::new() };
    let mut accepted = 0;
    for _ in 0..rounds / 10 {
        // A twin is loaded from bytes, has other trees and threads, and must come to the same bytes.
        let mut twin = editor.clone();
        let bytes = editor.world.snapshot().to_bytes();
        twin.world = Snapshot::from_bytes(&bytes).unwrap().into_world();
        assert!(twin.world.snapshot().to_bytes() == bytes);
        let rollback = editor.clone();
        let saved = editor.world.snapshot();
        editor.round();
        editor.world.restore(&saved);
        editor = Editor { world: editor.world, ..rollback };
        for _ in 0..10 {
            accepted += editor.round();
            twin.round();
            assert_eq!(editor.world.state_hash(), twin.world.state_hash(), "seed {seed}");
        }
        assert!(editor.world.snapshot().to_bytes() == twin.world.snapshot().to_bytes(), "seed {seed}");
        editor.check_queries();
        editor.check_without_cache();
    }
    assert!(accepted > 2 * rounds, "{accepted}");

    let mut world = editor.world;
    assert!(world.bodies().all(|body| body.id().index() < 30), "slots are reused");
    world
        .bodies()
        .map(|body| body.id())
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|body| world.remove_body(body).unwrap());
    run(&mut world, 0.1);
    assert_eq!(
        (world.audit(), world.joints().count(), world.contacts().count(), world.report().constraints),
        (Ok(()), 0, 0, 0)
    );
}

/// `TAUT_SEEDS=1000` tries more.
#[test]
fn thousands_of_random_edits_break_nothing_and_replay_from_any_snapshot() {
    let seeds = std::env::var("TAUT_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| edit_at_random(seed, 400));
}
