//! The records that Godot's queries are answered in, laid out as `--dump-extension-api` lists them.

use godot::prelude::*;

use super::ObjectPointer;

/// Where the caller wants results. It may be null, and lasts only for the call.
pub struct Out<T>(pub(super) *mut T);

impl<T> Out<T> {
    pub fn write(&self, value: T) {
        self.fill(1, [value]);
    }

    /// Writes as many as the caller said that it has `room` for, and returns that count.
    pub fn fill(&self, room: i64, values: impl IntoIterator<Item = T>) -> i64 {
        let room = if self.0.is_null() { 0 } else { room };
        let mut count = 0;
        for value in values.into_iter().take(room.max(0) as usize) {
            // SAFETY: the place is within the caller's room.
            unsafe { self.0.add(count).write(value) };
            count += 1;
        }
        count as i64
    }
}

#[repr(C)]
pub struct RayResult {
    pub position: Vector3,
    pub normal: Vector3,
    pub rid: u64,
    pub collider_id: i64,
    pub collider: ObjectPointer,
    pub shape: i32,
    pub face_index: i32,
}

#[repr(C)]
pub struct ShapeResult {
    pub rid: u64,
    pub collider_id: i64,
    pub collider: ObjectPointer,
    pub shape: i32,
}

#[repr(C)]
pub struct RestInfo {
    pub point: Vector3,
    pub normal: Vector3,
    pub rid: u64,
    pub collider_id: i64,
    pub shape: i32,
    pub linear_velocity: Vector3,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MotionCollision {
    pub position: Vector3,
    pub normal: Vector3,
    pub collider_velocity: Vector3,
    pub collider_angular_velocity: Vector3,
    pub depth: f32,
    pub local_shape: i32,
    pub collider_id: i64,
    pub collider: u64,
    pub collider_shape: i32,
}

#[repr(C)]
#[derive(Default)]
pub struct MotionResult {
    pub travel: Vector3,
    pub remainder: Vector3,
    pub collision_depth: f32,
    pub collision_safe_fraction: f32,
    pub collision_unsafe_fraction: f32,
    pub collisions: [MotionCollision; 32],
    pub collision_count: i32,
}
