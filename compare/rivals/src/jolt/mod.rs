//! Jolt, through the joltc interface.
//!
//! Every `unsafe` block in this module rests on the same facts: pointers come from Jolt's `Create` functions, bodies
//! are not used after removal, and arguments outlive the calls that read them. Nothing shared is ever destroyed,
//! since a runner does one job and exits.
#![allow(unsafe_code)]

mod convert;
mod joints;
mod shapes;

use std::mem::zeroed;
use std::ptr::null;
use std::sync::Once;

use harness::scene::{Body, Joint, Motion, Pose, Ray, Scene, Sleep, Velocity};
use harness::{Engine, Hit, Result, Settings};
use oxijolt_sys::*;

use crate::made;
use convert::{quaternion, read_quaternion, read_vector, vector};
use joints::JointFilters;

const FIXED_LAYER: JPH_ObjectLayer = 0;
const MOVING_LAYER: JPH_ObjectLayer = 1;
/// For bodies that collide with nothing.
const GHOST_LAYER: JPH_ObjectLayer = 2;

/// Scratch memory, in bytes. Only the part that is used becomes resident.
const SCRATCH_PER_PAIR: u32 = 1024;
const SCRATCH_BASE: u32 = 32 << 20;
/// More collision steps than this in one update would exhaust Jolt's pool of jobs.
const STEPS_PER_UPDATE: u32 = 32;
/// The overlap that is left alone under `exact_contacts`, in m; the default is 0.02.
const SMALL_SLOP: f32 = 1e-4;
/// Position passes under `stiff_joints`; the default is 2.
const STIFF_POSITION_STEPS: u32 = 8;
/// In m/s and rad/s. Jolt squares it, so it has to stay far under the largest f32.
const NO_SPEED_LIMIT: f32 = 1e9;

pub struct Jolt {
    system: *mut JPH_PhysicsSystem,
    bodies: *mut JPH_BodyInterface,
    queries: *const JPH_NarrowPhaseQuery,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    shapes: Vec<*const JPH_Shape>,
    filters: JointFilters,
    settings: Settings,
}

impl Engine for Jolt {
    type BodyId = *mut JPH_Body;

    fn new(scene: &Scene, settings: &Settings) -> Result<Self> {
        static INIT: Once = Once::new();
        INIT.call_once(|| assert!(unsafe { JPH_Init() }, "Jolt did not start"));
        let pairs = 1024 + scene.pairs_per_body * scene.bodies.iter().filter(|body| body.collides).count() as u32;
        let system = made(new_system(scene.bodies.len() as u32, pairs), "a world")?;
        tune(system, settings);
        unsafe { JPH_PhysicsSystem_SetGravity(system, &vector(scene.gravity)) };
        Ok(Self {
            system,
            bodies: unsafe { JPH_PhysicsSystem_GetBodyInterfaceNoLock(system) },
            queries: unsafe { JPH_PhysicsSystem_GetNarrowPhaseQueryNoLock(system) },
            jobs: new_job_system(settings.threads),
            scratch: unsafe { JPH_TempAllocator_Create(SCRATCH_BASE + SCRATCH_PER_PAIR * pairs) },
            shapes: scene.shapes.iter().map(shapes::simple).collect::<Result<_>>()?,
            filters: JointFilters::new(scene),
            settings: *settings,
        })
    }

    fn add_body(&mut self, index: usize, body: &Body) -> Result<*mut JPH_Body> {
        let shape = shapes::of_body(body, &self.shapes)?;
        let (motion, layer) = match body.motion {
            Motion::Fixed => (JPH_MotionType_Static, FIXED_LAYER),
            Motion::Kinematic => (JPH_MotionType_Kinematic, MOVING_LAYER),
            Motion::Dynamic => (JPH_MotionType_Dynamic, MOVING_LAYER),
        };
        let layer = if body.collides { layer } else { GHOST_LAYER };
        let is_awake = body.motion != Motion::Fixed && body.sleep != Sleep::Asleep;
        let activation = if is_awake { JPH_Activation_Activate } else { JPH_Activation_DontActivate };
        let position = vector(body.pose.position);
        let rotation = quaternion(body.pose.rotation);
        unsafe {
            let def = JPH_BodyCreationSettings_Create3(shape, &position, &rotation, motion, layer);
            self.describe(def, index, body);
            let created = JPH_BodyInterface_CreateBody(self.bodies, def);
            JPH_BodyCreationSettings_Destroy(def);
            JPH_BodyInterface_AddBody(self.bodies, JPH_Body_GetID(made(created, "a body")?), activation);
            Ok(created)
        }
    }

    fn remove_body(&mut self, body: *mut JPH_Body) -> Result<()> {
        unsafe { JPH_BodyInterface_RemoveAndDestroyBody(self.bodies, JPH_Body_GetID(body)) };
        Ok(())
    }

    fn add_joint(&mut self, joint: &Joint, bodies: [*mut JPH_Body; 2]) -> Result<()> {
        let frames = [0, 1].map(|end| self.pose(bodies[end]) * joint.frames[end]);
        let constraint = made(joints::constraint(joint.kind, frames, bodies), "a joint")?;
        unsafe { JPH_PhysicsSystem_AddConstraint(self.system, constraint) };
        Ok(())
    }

    fn finish_loading(&mut self) {
        unsafe { JPH_PhysicsSystem_OptimizeBroadPhase(self.system) };
    }

    fn step(&mut self, dt: f64) -> Result<()> {
        let total = self.settings.substeps.unwrap_or(1);
        for done in (0..total).step_by(STEPS_PER_UPDATE as usize) {
            let steps = STEPS_PER_UPDATE.min(total - done);
            let span = (dt * f64::from(steps) / f64::from(total)) as f32;
            let error = unsafe { JPH_PhysicsSystem_Update2(self.system, span, steps as i32, self.scratch, self.jobs) };
            if error != JPH_PhysicsUpdateError_None {
                return Err(format!("Jolt dropped contacts (error {error}); raise the scene's pairs_per_body").into());
            }
        }
        Ok(())
    }

    fn pose(&self, body: *mut JPH_Body) -> Pose {
        Pose {
            position: read_vector(|out| unsafe { JPH_Body_GetPosition(body, out) }),
            rotation: read_quaternion(|out| unsafe { JPH_Body_GetRotation(body, out) }),
        }
    }

    fn velocity(&self, body: *mut JPH_Body) -> Velocity {
        Velocity {
            linear: read_vector(|out| unsafe { JPH_Body_GetLinearVelocity(body, out) }),
            angular: read_vector(|out| unsafe { JPH_Body_GetAngularVelocity(body, out) }),
        }
    }

    fn cast_ray(&self, ray: &Ray) -> Result<Option<Hit>> {
        let origin = vector(ray.origin);
        let span = vector(ray.direction * ray.length);
        let mut hit = JPH_RayCastResult { bodyID: 0, fraction: 0.0, subShapeID2: 0 };
        if !unsafe { JPH_NarrowPhaseQuery_CastRay(self.queries, &origin, &span, &mut hit, null(), null(), null()) } {
            return Ok(None);
        }
        let distance = f64::from(hit.fraction) * ray.length;
        let point = vector(ray.origin + distance * ray.direction);
        let normal = read_vector(|out| unsafe {
            let body = JPH_PhysicsSystem_GetBodyPtr(self.system, hit.bodyID);
            JPH_Body_GetWorldSpaceSurfaceNormal(body, hit.subShapeID2, &point, out);
        });
        Ok(Some(Hit { distance, normal }))
    }
}

impl Jolt {
    /// Fills in a new body's settings. Jolt has one surface for a body, so the first collider's is used.
    fn describe(&self, def: *mut JPH_BodyCreationSettings, index: usize, body: &Body) {
        unsafe {
            JPH_BodyCreationSettings_SetLinearVelocity(def, &vector(body.velocity.linear));
            JPH_BodyCreationSettings_SetAngularVelocity(def, &vector(body.velocity.angular));
            JPH_BodyCreationSettings_SetLinearDamping(def, 0.0);
            JPH_BodyCreationSettings_SetAngularDamping(def, 0.0);
            JPH_BodyCreationSettings_SetAllowSleeping(def, body.sleep != Sleep::Never);
            if let Some(collider) = body.colliders.first() {
                JPH_BodyCreationSettings_SetFriction(def, collider.friction as f32);
                JPH_BodyCreationSettings_SetRestitution(def, collider.restitution as f32);
            }
            if let Some(group) = self.filters.group_of(index) {
                JPH_BodyCreationSettings_SetCollisionGroup(def, group);
            }
            if let Some(mass) = body.mass {
                let provided = JPH_OverrideMassProperties_MassAndInertiaProvided;
                JPH_BodyCreationSettings_SetOverrideMassProperties(def, provided);
                JPH_BodyCreationSettings_SetMassPropertiesOverride(def, &convert::mass_properties(mass));
            }
            if self.settings.ideal {
                JPH_BodyCreationSettings_SetApplyGyroscopicForce(def, true);
                JPH_BodyCreationSettings_SetMaxLinearVelocity(def, NO_SPEED_LIMIT);
                JPH_BodyCreationSettings_SetMaxAngularVelocity(def, NO_SPEED_LIMIT);
            }
        }
    }
}

/// Each of the three layers has a broad-phase tree of its own.
fn new_system(bodies: u32, pairs: u32) -> *mut JPH_PhysicsSystem {
    const LAYERS: u32 = 3;
    unsafe {
        let layer_pairs = JPH_ObjectLayerPairFilterTable_Create(LAYERS);
        JPH_ObjectLayerPairFilterTable_EnableCollision(layer_pairs, MOVING_LAYER, FIXED_LAYER);
        JPH_ObjectLayerPairFilterTable_EnableCollision(layer_pairs, MOVING_LAYER, MOVING_LAYER);
        let trees = JPH_BroadPhaseLayerInterfaceTable_Create(LAYERS, LAYERS);
        for layer in 0..LAYERS {
            JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(trees, layer, layer as JPH_BroadPhaseLayer);
        }
        JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
            maxBodies: bodies,
            maxBodyPairs: pairs,
            maxContactConstraints: pairs,
            broadPhaseLayerInterface: trees,
            objectLayerPairFilter: layer_pairs,
            objectVsBroadPhaseLayerFilter: JPH_ObjectVsBroadPhaseLayerFilterTable_Create(
                trees,
                LAYERS,
                layer_pairs,
                LAYERS,
            ),
            ..zeroed()
        })
    }
}

/// A zero asks for Jolt's usual number of jobs or barriers. The calling thread works too.
fn new_job_system(threads: usize) -> *mut JPH_JobSystem {
    let pool = JobSystemThreadPoolConfig { maxJobs: 0, maxBarriers: 0, numThreads: threads as i32 - 1 };
    unsafe { if threads == 1 { JPH_JobSystemSingleThreaded_Create(0) } else { JPH_JobSystemThreadPool_Create(&pool) } }
}

fn tune(system: *mut JPH_PhysicsSystem, settings: &Settings) {
    let mut physics: JPH_PhysicsSettings = unsafe { zeroed() };
    unsafe { JPH_PhysicsSystem_GetPhysicsSettings(system, &mut physics) };
    physics.numVelocitySteps = settings.iterations.unwrap_or(physics.numVelocitySteps);
    if settings.stiff_joints {
        physics.numPositionSteps = STIFF_POSITION_STEPS;
    }
    if settings.exact_contacts {
        physics.penetrationSlop = SMALL_SLOP;
        physics.useBodyPairContactCache = false;
    }
    unsafe { JPH_PhysicsSystem_SetPhysicsSettings(system, &mut physics) };
}
