//! The plugin, its settings and the order of its systems.

use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_time::{Fixed, Time};

use crate::events::{self, CollisionEnd, CollisionStart, JointBroke, PhysicsError};
use crate::{PhysicsWorld, forces, interpolation, sync};

/// Steps the simulation in `FixedPostUpdate`, by the timestep of `Time<Fixed>`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PhysicsPlugin;

/// The stages of a step, in order. All are in `FixedPostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// Gives the engine what has been spawned, changed or removed.
    Prepare,
    /// Applies forces and steps the engine, unless it is [paused](PhysicsPaused).
    Step,
    /// Writes transforms and velocities, and then sends the events.
    Writeback,
}

/// In m/s². The default is 9.81 down y.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec3::NEG_Y * 9.81)
    }
}

/// Stops the simulation while the rest of the game goes on. Edits and queries still work.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhysicsPaused(pub bool);

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        use PhysicsSystems::{Prepare, Step, Writeback};

        app.init_resource::<PhysicsWorld>().init_resource::<Gravity>().init_resource::<PhysicsPaused>();
        app.add_message::<CollisionStart>().add_message::<CollisionEnd>();
        app.add_message::<JointBroke>().add_message::<PhysicsError>();
        sync::watch_removals(app);

        let prepare = (
            set_gravity.run_if(resource_changed::<Gravity>),
            sync::find_changes,
            sync::bodies,
            sync::colliders,
            sync::masses,
            sync::joints,
            sync::motion,
        );
        let writeback = (
            interpolation::remember_start,
            sync::write_transforms,
            sync::write_motion,
            interpolation::remember_end,
            events::send_events,
            events::send_errors,
        );
        // A character takes its up from gravity, and may be made before the first step.
        app.add_systems(PreStartup, (lend_threads, set_gravity));
        app.add_systems(FixedFirst, interpolation::restore);
        app.configure_sets(FixedPostUpdate, (Prepare, Step, Writeback).chain());
        app.add_systems(FixedPostUpdate, prepare.chain().in_set(Prepare));
        app.add_systems(FixedPostUpdate, (forces::apply, step).chain().in_set(Step));
        app.add_systems(FixedPostUpdate, writeback.chain().in_set(Writeback));
        app.add_systems(RunFixedMainLoop, interpolation::blend.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        #[cfg(feature = "mesh")]
        app.add_systems(PostUpdate, crate::mesh::make_colliders);
    }
}

fn set_gravity(mut physics: ResMut<PhysicsWorld>, gravity: Res<Gravity>) {
    let result = physics.set_gravity(gravity.0);
    physics.accept(None, result);
}

fn step(mut physics: ResMut<PhysicsWorld>, paused: Res<PhysicsPaused>, time: Res<Time<Fixed>>) {
    if !paused.0 {
        let result = physics.step(time.timestep().as_secs_f32()).map(drop);
        physics.has_new_events = physics.accept(None, result).is_some();
    }
}

/// Bevy's threads, or with no pool only the caller's.
struct BevyExecutor(Option<&'static TaskPool>);

impl taut::Executor for BevyExecutor {
    fn threads(&self) -> usize {
        self.0.map_or(1, TaskPool::thread_num)
    }

    fn run(&self, count: usize, job: &(dyn Fn() + Sync)) {
        let Some(pool) = self.0 else { return };
        pool.scope(|scope| {
            for _ in 1..count {
                scope.spawn(async { job() });
            }
            job();
        });
    }
}

/// At start-up, since the pool's plugin may be added after this one.
fn lend_threads(mut physics: ResMut<PhysicsWorld>) {
    let pool = ComputeTaskPool::try_get().map(|pool| &**pool);
    physics.set_executor(Some(Arc::new(BevyExecutor(pool))));
}
