//! Moves a group's bodies through the substeps, eight at a time.
//!
//! Contacts keep their directions for the whole step, so starting a substep from the last one's impulses would change
//! each velocity by just what those impulses changed it by last time. That change is carried over here, body by body,
//! which spares every contact a warm-starting pass.

use crate::dynamics::integrate::{decay, free_velocity, gyroscopic_step, turned_by_series};
use crate::dynamics::{InverseMass, RigidBody, Twist};
use crate::lanes::{LANES, Lanes, Simd, Wide, gather_record, record, rows_of};
use crate::math::{Mat3, Sym3};
use crate::{Quat, Real, Vec3};

record! {
    /// How far a body has moved in this step, and its attitude now.
    Displacement<T> { shift: Vec3<T>, rotation: Quat<T> }
}

/// What every pass over the contacts reads of a body, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Moving {
    pub velocity: Lanes,
    /// The velocity summed over the substeps so far.
    pub moved: Lanes,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Posed {
    /// At the start of the step.
    pub inverse_mass: Lanes,
    /// Kept only in groups with joints.
    pub displacement: Lanes,
}

/// Kept only in groups with rich contacts.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Bouncing {
    /// The velocity at the start of the substep.
    pub before: Lanes,
    /// The part of this substep's change in velocity that the next must not start from.
    pub forgotten: Lanes,
}

#[derive(Clone, Default)]
pub(super) struct BodyBatch {
    pub rotation: Quat<Lanes>,
    pub moved: Twist<Lanes>,
    /// The velocity that this substep would have with no constraints.
    pub free: Twist<Lanes>,
    /// What forces add in a substep.
    gain: Twist<Lanes>,
    /// The shares of the linear and angular velocities that damping leaves.
    kept: [Lanes; 2],
    /// The inverse principal moments of bodies that tumble; zero for the others.
    inverse_inertia: Vec3<Lanes>,
    /// Above zero once any constraint has pushed.
    pub pushed: Lanes,
    tumbles: bool,
}

/// Some batches, and the rows in which constraints see their bodies.
pub(super) struct BodyRows<'a> {
    pub first_row: usize,
    pub batches: &'a mut [BodyBatch],
    pub moving: &'a mut [Moving],
    pub posed: &'a mut [Posed],
    /// Empty unless the group has rich contacts.
    pub bouncing: &'a mut [Bouncing],
}

impl BodyRows<'_> {
    #[inline(always)]
    pub fn mover(&mut self, index: usize, has_joints: bool, h: Real) -> Mover<'_> {
        Mover {
            batch: &mut self.batches[index],
            moving: &mut self.moving.as_chunks_mut().0[index],
            posed: &mut self.posed.as_chunks_mut().0[index],
            bouncing: self.bouncing.as_chunks_mut().0.get_mut(index),
            has_joints,
            h,
        }
    }
}

/// One batch and its rows.
pub(super) struct Mover<'a> {
    batch: &'a mut BodyBatch,
    moving: &'a mut [Moving; LANES],
    posed: &'a mut [Posed; LANES],
    bouncing: Option<&'a mut [Bouncing; LANES]>,
    has_joints: bool,
    h: Real,
}

macro_rules! write_rows {
    ($s:ident, $rows:expr, $field:ident = $record:expr) => {{
        let values = rows_of($s, $record);
        for (row, value) in $rows.iter_mut().zip(values) {
            row.$field = value.store();
        }
    }};
}

impl Mover<'_> {
    /// Takes in the bodies and starts the first substep. A missing body is a fixed one.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, s: S, bodies: [Option<RigidBody>; LANES], gravity: Vec3) {
        *self.batch = BodyBatch::default();
        let mut velocity = Twist::<Lanes>::default();
        let mut inverse_mass = Lanes::ZERO;
        let mut inverse_inertia = Vec3::<Lanes>::default();
        let mut angular_impulse = Vec3::<Lanes>::default();
        let mut has_locks = false;
        for (lane, body) in bodies.into_iter().enumerate() {
            let Some(body) = body else { continue };
            has_locks |= body.model.locks.any_angular();
            velocity.linear.set_lane(lane, body.state.linear);
            velocity.angular.set_lane(lane, body.state.angular);
            inverse_mass.0[lane] = body.model.inverse_mass;
            inverse_inertia.set_lane(lane, body.model.inverse_inertia);
            if body.model.is_dynamic() {
                angular_impulse.set_lane(lane, body.state.torque * self.h);
            }
            self.batch.load(lane, body, gravity, self.h);
        }
        let rotation = self.batch.rotation.load(s);
        let moved = self.batch.moved.load(s);
        let mut inertia = Mat3::from_rotation(rotation).spread(inverse_inertia.load(s));
        if has_locks {
            inertia = with_locks(inertia.store(), &bodies).load(s);
        }
        self.batch.gain.angular = (inertia * angular_impulse.load(s)).store();
        write_rows!(s, self.posed, inverse_mass = InverseMass { mass: inverse_mass.load(s), inertia });
        self.publish(s, moved, rotation);
        self.start(s, velocity.load(s), moved);
    }

    /// x += h v, and a turn by h ω.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, s: S) {
        let velocity = self.velocity(s);
        let step = velocity.times(Wide::splat(s, self.h));
        let moved = self.batch.moved.load(s).plus(step);
        let rotation = turned_by_series(self.batch.rotation.load(s), step.angular);
        self.batch.moved = moved.store();
        self.batch.rotation = rotation.store();
        self.publish(s, moved, rotation);
        let carried = velocity.minus(self.batch.free.load(s));
        self.batch.pushed.add(s, (carried.linear.abs() + carried.angular.abs()).max_part());
    }

    /// Starts the next substep from the last one's impulses.
    #[inline(always)]
    pub fn restart<S: Simd>(&mut self, s: S) {
        let velocity = self.velocity(s);
        let mut carried = velocity.minus(self.batch.free.load(s));
        if let Some(rows) = &self.bouncing {
            carried = carried.minus(gather_record(
                s,
                #[inline(always)]
                |lane| &rows[lane].forgotten,
            ));
        }
        self.start(s, velocity, carried);
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, s: S, velocity: Twist<Wide<S>>, carried: Twist<Wide<S>>) {
        if let Some(rows) = &mut self.bouncing {
            write_rows!(s, rows, before = velocity);
            rows.iter_mut().for_each(|row| row.forgotten = Lanes::ZERO);
        }
        let batch = &mut *self.batch;
        let gain = batch.gain.load(s);
        let mut free = Twist {
            linear: free_velocity(velocity.linear, gain.linear, batch.kept[0].load(s)),
            angular: free_velocity(velocity.angular, gain.angular, batch.kept[1].load(s)),
        };
        if batch.tumbles {
            let h = Wide::splat(s, self.h);
            free.angular = gyroscopic_step(free.angular, batch.rotation.load(s), batch.inverse_inertia.load(s), h);
        }
        batch.free = free.store();
        write_rows!(s, self.moving, velocity = free.plus(carried));
    }

    #[inline(always)]
    fn velocity<S: Simd>(&self, s: S) -> Twist<Wide<S>> {
        gather_record(
            s,
            #[inline(always)]
            |lane| &self.moving[lane].velocity,
        )
    }

    #[inline(always)]
    fn publish<S: Simd>(&mut self, s: S, moved: Twist<Wide<S>>, rotation: Quat<Wide<S>>) {
        write_rows!(s, self.moving, moved = moved);
        if self.has_joints {
            write_rows!(s, self.posed, displacement = Displacement { shift: moved.linear, rotation });
        }
    }
}

/// The inverse inertias, less what the bodies' locks take.
#[cold]
fn with_locks(mut inertia: Sym3<Lanes>, bodies: &[Option<RigidBody>; LANES]) -> Sym3<Lanes> {
    for (lane, body) in bodies.iter().enumerate() {
        let Some(body) = body.filter(|body| body.model.locks.any_angular()) else { continue };
        let own = body.world_inverse_inertia();
        inertia.diagonal.set_lane(lane, own.diagonal);
        inertia.xy.0[lane] = own.xy;
        inertia.xz.0[lane] = own.xz;
        inertia.yz.0[lane] = own.yz;
    }
    inertia
}

impl BodyBatch {
    /// What forces and constraints added in the last substep to a body that ends it at `velocity`.
    pub fn last_gain(&self, lane: usize, velocity: Twist<Real>) -> Twist<Real> {
        let of_lane =
            |twist: &Twist<Lanes>| Twist { linear: twist.linear.lane(lane), angular: twist.angular.lane(lane) };
        velocity.minus(of_lane(&self.free)).plus(of_lane(&self.gain))
    }

    #[inline(always)]
    fn load(&mut self, lane: usize, body: RigidBody, gravity: Vec3, h: Real) {
        self.rotation.set_lane(lane, body.state.rotation);
        self.kept[0].0[lane] = 1.0;
        self.kept[1].0[lane] = 1.0;
        if !body.model.is_dynamic() {
            return;
        }
        self.gain.linear.set_lane(lane, body.acceleration(gravity) * h);
        let properties = &body.model.properties;
        if properties.linear_damping + properties.angular_damping > 0.0 {
            self.kept[0].0[lane] = decay(properties.linear_damping * h);
            self.kept[1].0[lane] = decay(properties.angular_damping * h);
        }
        if body.model.precesses() {
            self.inverse_inertia.set_lane(lane, body.model.inverse_inertia);
            self.tumbles = true;
        }
    }
}
