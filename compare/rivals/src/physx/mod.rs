//! PhysX, through the C interface of `physx-sys`, with its default solver: PGS, in four position passes and one more.
//!
//! Every `unsafe` block in this module rests on the same facts: pointers come from PhysX's `create` functions, a
//! class starts at the same address as its base, actors are not used after release, and arguments outlive the calls
//! that read them. Nothing shared is ever destroyed, since a runner does one job and exits.
#![allow(unsafe_code)]

mod convert;
mod joints;
mod shapes;

use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use glam::DQuat;
use harness::scene::{Body, Collider, DENSITY, Joint, Mass, Motion, Pose, Ray, Scene, Sleep, Velocity};
use harness::{Engine, Hit, Result, Settings};
use physx_sys::*;

use crate::made;
use convert::{transform, vector, widen};
use shapes::Geometry;

/// PhysX's default, which has to be given again to change the position passes.
const VELOCITY_ITERATIONS: u32 = 1;
/// In rad/s. PhysX squares it, so it has to stay far under the largest f32.
const NO_SPIN_LIMIT: f32 = 1e9;

pub struct PhysX {
    world: *mut PxScene,
    shapes: Vec<Geometry>,
    /// By friction and restitution.
    materials: Vec<([f64; 2], *mut PxMaterial)>,
    /// PhysX moves a kinematic body to a target, which has to be set before each step.
    kinematic: Vec<(*mut PxRigidActor, Velocity)>,
    ray_filter: PxQueryFilterData,
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq)]
pub struct BodyId {
    actor: *mut PxRigidActor,
    is_fixed: bool,
}

impl Engine for PhysX {
    type BodyId = BodyId;

    fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        let physics = made(physics(), "its SDK")?;
        let mut def = unsafe { PxSceneDesc_new(&tolerances()) };
        def.gravity = vector(scene.gravity);
        def.filterShader = unsafe { get_default_simulation_filter_shader() };
        def.cpuDispatcher = new_dispatcher(settings.threads);
        if settings.stiff_joints {
            def.solverType = PxSolverType::Tgs;
        }
        Ok(Self {
            world: made(unsafe { PxPhysics_createScene_mut(physics, &def) }, "a world")?,
            shapes: scene.shapes.iter().map(Geometry::new).collect::<Result<_>>()?,
            materials: Vec::new(),
            kinematic: Vec::new(),
            ray_filter: unsafe { PxQueryFilterData_new() },
            settings: *settings,
        })
    }

    fn add_body(&mut self, _index: usize, body: &Body) -> Result<BodyId> {
        let is_fixed = body.motion == Motion::Fixed;
        let pose = transform(body.pose);
        let actor: *mut PxRigidActor = match is_fixed {
            true => unsafe { PxPhysics_createRigidStatic_mut(physics(), &pose).cast() },
            false => unsafe { PxPhysics_createRigidDynamic_mut(physics(), &pose).cast() },
        };
        made(actor, "a body")?;
        for collider in &body.colliders {
            self.attach(actor, collider, body.collides)?;
        }
        match body.motion {
            Motion::Fixed => {}
            Motion::Kinematic => {
                unsafe { PxRigidBody_setRigidBodyFlag_mut(actor.cast(), PxRigidBodyFlag::Kinematic, true) };
                self.kinematic.push((actor, body.velocity));
            }
            Motion::Dynamic => self.describe(actor.cast(), body),
        }
        if !unsafe { PxScene_addActor_mut(self.world, actor.cast(), null()) } {
            return Err("the engine refused to add a body".into());
        }
        if body.motion == Motion::Dynamic && body.sleep == Sleep::Asleep {
            unsafe { PxRigidDynamic_putToSleep_mut(actor.cast()) };
        }
        Ok(BodyId { actor, is_fixed })
    }

    fn remove_body(&mut self, body: BodyId) -> Result<()> {
        self.kinematic.retain(|&(actor, _)| actor != body.actor);
        unsafe { PxRigidActor_release_mut(body.actor) };
        Ok(())
    }

    fn add_joint(&mut self, joint: &Joint, bodies: [BodyId; 2]) -> Result<()> {
        joints::add(joint, bodies.map(|body| body.actor))
    }

    fn finish_loading(&mut self) {
        unsafe { PxSceneSQSystem_forceDynamicTreeRebuild_mut(self.world.cast(), true, true) };
    }

    /// PhysX has no substeps of its own, so each is a whole step.
    fn step(&mut self, dt: f64) -> Result<()> {
        let substeps = self.settings.substeps.unwrap_or(1);
        let span = dt / f64::from(substeps);
        for _ in 0..substeps {
            self.aim_kinematic_bodies(span);
            let mut error = 0;
            let finished = unsafe {
                PxScene_simulate_mut(self.world, span as f32, null_mut(), null_mut(), 0, true)
                    && PxScene_fetchResults_mut(self.world, true, &mut error)
            };
            if !finished || error != 0 {
                return Err(format!("PhysX did not finish a step (error {error})").into());
            }
        }
        Ok(())
    }

    fn pose(&self, body: BodyId) -> Pose {
        convert::pose(unsafe { PxRigidActor_getGlobalPose(body.actor) })
    }

    fn velocity(&self, body: BodyId) -> Velocity {
        if body.is_fixed {
            return Velocity::default();
        }
        Velocity {
            linear: widen(unsafe { PxRigidBody_getLinearVelocity(body.actor.cast()) }),
            angular: widen(unsafe { PxRigidBody_getAngularVelocity(body.actor.cast()) }),
        }
    }

    fn cast_ray(&self, ray: &Ray) -> Result<Option<Hit>> {
        let mut hit: PxRaycastHit = unsafe { zeroed() };
        let found = unsafe {
            PxSceneQueryExt_raycastSingle(
                self.world,
                &vector(ray.origin),
                &vector(ray.direction),
                ray.length as f32,
                PxHitFlags::Normal,
                &mut hit,
                &self.ray_filter,
                null_mut(),
                null(),
            )
        };
        Ok(found.then(|| Hit { distance: hit.distance.into(), normal: widen(hit.normal) }))
    }
}

impl PhysX {
    fn attach(&mut self, actor: *mut PxRigidActor, collider: &Collider, collides: bool) -> Result<()> {
        let material = self.material(collider)?;
        let geometry = &self.shapes[collider.shape];
        let mut flags = PxShapeFlags::SceneQueryShape;
        flags.set(PxShapeFlags::SimulationShape, collides);
        let shape = unsafe { PxRigidActorExt_createExclusiveShape_1(actor, geometry.as_ptr(), material, flags) };
        unsafe { PxShape_setLocalPose_mut(made(shape, "a shape")?, &transform(collider.pose * geometry.alignment())) };
        Ok(())
    }

    fn material(&mut self, collider: &Collider) -> Result<*mut PxMaterial> {
        let surface = [collider.friction, collider.restitution];
        if let Some(&(_, material)) = self.materials.iter().find(|(known, _)| *known == surface) {
            return Ok(material);
        }
        let [friction, restitution] = surface.map(|coefficient| coefficient as f32);
        let material = unsafe { PxPhysics_createMaterial_mut(physics(), friction, friction, restitution) };
        self.materials.push((surface, made(material, "a material")?));
        Ok(material)
    }

    /// Fills in a dynamic body that has its shapes.
    fn describe(&self, actor: *mut PxRigidDynamic, body: &Body) {
        unsafe {
            match body.mass {
                Some(mass) => set_mass(actor.cast(), mass),
                None => _ = PxRigidBodyExt_updateMassAndInertia_1(actor.cast(), DENSITY as f32, null(), true),
            }
            PxRigidDynamic_setLinearVelocity_mut(actor, &vector(body.velocity.linear), false);
            PxRigidDynamic_setAngularVelocity_mut(actor, &vector(body.velocity.angular), false);
            PxRigidBody_setAngularDamping_mut(actor.cast(), 0.0);
            if body.sleep == Sleep::Never {
                PxRigidDynamic_setSleepThreshold_mut(actor, 0.0);
            }
            if let Some(iterations) = self.settings.iterations {
                PxRigidDynamic_setSolverIterationCounts_mut(actor, iterations, VELOCITY_ITERATIONS);
            }
            if self.settings.ideal {
                PxRigidBody_setRigidBodyFlag_mut(actor.cast(), PxRigidBodyFlag::EnableGyroscopicForces, true);
                PxRigidBody_setMaxAngularVelocity_mut(actor.cast(), NO_SPIN_LIMIT);
            }
        }
    }

    fn aim_kinematic_bodies(&self, dt: f64) {
        for &(actor, velocity) in &self.kinematic {
            let now = convert::pose(unsafe { PxRigidActor_getGlobalPose(actor) });
            let target = Pose {
                position: now.position + dt * velocity.linear,
                rotation: (DQuat::from_scaled_axis(dt * velocity.angular) * now.rotation).normalize(),
            };
            unsafe { PxRigidDynamic_setKinematicTarget_mut(actor.cast(), &transform(target)) };
        }
    }
}

/// PhysX allows one of these in a process.
fn physics() -> *mut PxPhysics {
    static PHYSICS: LazyLock<AtomicPtr<PxPhysics>> = LazyLock::new(|| unsafe {
        let foundation = physx_create_foundation();
        phys_PxCreatePhysics(version(5, 1, 3), foundation, &tolerances(), false, null_mut(), null_mut()).into()
    });
    PHYSICS.load(Ordering::Relaxed)
}

/// The defaults: a typical length of 1 m and a typical speed of 10 m/s.
fn tolerances() -> PxTolerancesScale {
    unsafe { PxTolerancesScale_new(1.0, 10.0) }
}

/// With no workers the caller does the work. With some, it only waits for them.
fn new_dispatcher(threads: usize) -> *mut PxCpuDispatcher {
    let workers = if threads == 1 { 0 } else { threads as u32 };
    let waiting = PxDefaultCpuDispatcherWaitForWorkMode::WaitForWork;
    unsafe { phys_PxDefaultCpuDispatcherCreate(workers, null_mut(), waiting, 0).cast() }
}

/// PhysX takes the inertia along its principal axes.
fn set_mass(body: *mut PxRigidBody, mass: Mass) {
    let [column0, column1, column2] = [0, 1, 2].map(|column| vector(mass.inertia.col(column)));
    let mut frame = transform(mass.centre.into());
    unsafe {
        let moments = phys_PxDiagonalize(&PxMat33 { column0, column1, column2 }, &mut frame.q);
        PxRigidBody_setMass_mut(body, mass.mass as f32);
        PxRigidBody_setCMassLocalPose_mut(body, &frame);
        PxRigidBody_setMassSpaceInertiaTensor_mut(body, &moments);
    }
}
