//! Gives the bodies the solvers' results, predicts their next paths, and keeps their fat boxes around those.
#![allow(unsafe_code)]

mod advance;
mod bounds;
mod rest;

pub use bounds::first_box;
pub use rest::{Trend, fastest_drifter};

use crate::Real;
use crate::cache::{Activity, BodyCache, Cache, Motion, Partition};
use crate::collision::bvh::Aabb;
use crate::dynamics::{BodyStep, RigidBody};
use crate::model::{Body, Model};
use crate::state::{BodyState, State};
use crate::threads::{SharedSlice, ThreadPool, are_distinct, prefetch};
use advance::SleepWatch;
use bounds::Predictor;

const TASK_BODIES: usize = 128;
/// How many bodies ahead memory is asked for.
const AHEAD: usize = 8;

/// What one thread leaves for the world to do, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub struct MotionScratch {
    /// Colliders' new fat boxes. Empty between calls.
    boxes: Vec<(u32, Aabb)>,
    /// Bodies that went where their contacts were not sought.
    pub ccd_candidates: Vec<u32>,
    /// Bodies that turned non-finite. They keep their last pose.
    pub diverged: Vec<u32>,
}

impl AsMut<Vec<(u32, Aabb)>> for MotionScratch {
    fn as_mut(&mut self) -> &mut Vec<(u32, Aabb)> {
        &mut self.boxes
    }
}

/// All of one body's records.
struct BodyView<'a> {
    slot: u32,
    model: &'a Body,
    state: &'a mut BodyState,
    cache: &'a mut BodyCache,
    motion: &'a mut Motion,
}

impl BodyView<'_> {
    #[inline(always)]
    fn rigid(&self) -> RigidBody<'_> {
        RigidBody { model: self.model, state: self.state }
    }
}

#[derive(Clone, Copy)]
struct SharedBodies<'a> {
    models: &'a [Body],
    states: SharedSlice<'a, BodyState>,
    caches: SharedSlice<'a, BodyCache>,
    motions: SharedSlice<'a, Motion>,
}

impl<'a> SharedBodies<'a> {
    /// # Safety
    /// Nothing else refers to this body's records while the view lives.
    #[inline(always)]
    unsafe fn view(self, slot: u32) -> BodyView<'a> {
        let index = slot as usize;
        // SAFETY: the caller's promise.
        unsafe {
            BodyView {
                slot,
                model: &self.models[index],
                state: self.states.get_mut(index),
                cache: self.caches.get_mut(index),
                motion: self.motions.get_mut(index),
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, slot: u32) {
        prefetch(self.models.as_ptr().wrapping_add(slot as usize), 0..SharedSlice::<Body>::LINES);
        self.states.prefetch(slot as usize, 0..SharedSlice::<BodyState>::LINES);
        self.caches.prefetch(slot as usize, 0..1);
        self.motions.prefetch(slot as usize, 0..1);
    }
}

/// What moving the bodies works on.
pub struct MotionUpdate<'a> {
    pub model: &'a Model,
    pub state: &'a mut State,
    pub cache: &'a mut Cache,
    pub dt: Real,
    pub pool: &'a mut ThreadPool,
    /// One for each thread.
    pub scratch: &'a mut [MotionScratch],
}

impl MotionUpdate<'_> {
    /// Moves every awake body. `steps` runs beside the partition's bodies, and one that has none flies freely.
    pub fn advance(self, partition: &Partition, steps: &[Option<BodyStep>]) {
        let Self { model, state, cache, dt, pool, scratch } = self;
        let predictor = Predictor::new(model, &cache.broad, dt);
        let awake = || partition.bodies().iter().chain(&cache.active.kinematic).copied();
        let bodies = SharedBodies {
            models: &model.bodies.items,
            states: SharedSlice::new(state.bodies.slice_mut(awake())),
            caches: SharedSlice::new(cache.bodies.slice_mut(awake())),
            motions: SharedSlice::new(cache.motions.slice_mut(awake())),
        };
        let watch = SleepWatch { enabled: model.settings.sleep, opens_window: cache.window_clock.has_just_closed() };
        cache.window_clock.advance(dt);
        debug_assert!(are_distinct(awake()));
        for (slots, steps) in [(partition.bodies(), steps), (&cache.active.kinematic, &[])] {
            pool.ranges_with(slots.len(), TASK_BODIES, scratch, |places, scratch| {
                for place in places {
                    slots.get(place + AHEAD).into_iter().for_each(|&later| bodies.prefetch(later));
                    // SAFETY: no body is listed twice.
                    let body = unsafe { bodies.view(slots[place]) };
                    advance::advance(body, steps.get(place).and_then(Option::as_ref), &predictor, watch, scratch);
                }
            });
        }
        // SAFETY: each body was fitted once, and a collider has one body.
        unsafe { cache.broad.update_many(pool, scratch) };
    }

    /// Predicts the paths of the bodies that were edited. Each step predicts the next for the others.
    pub fn predict_edited(self) {
        let Self { model, state, cache, dt, pool, scratch } = self;
        let predictor = Predictor::new(model, &cache.broad, dt);
        for slot in cache.edited.drain(..) {
            let index = slot as usize;
            if std::mem::take(&mut cache.bodies[index].edited) && cache.active.activity(slot) != Activity::Inactive {
                let body = BodyView {
                    slot,
                    model: &model.bodies[slot],
                    state: &mut state.bodies[index],
                    cache: &mut cache.bodies[index],
                    motion: &mut cache.motions[index],
                };
                advance::predict_or_isolate(body, &predictor, &mut scratch[0]);
            }
        }
        // SAFETY: a body is fitted only as its mark is taken off, so once.
        unsafe { cache.broad.update_many(pool, scratch) };
    }
}
