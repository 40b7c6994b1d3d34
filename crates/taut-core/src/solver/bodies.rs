//! Moves a group's bodies through the substeps, eight at a time.
//!
//! Contacts keep their directions for the whole step, so starting a substep from the last one's impulses would change
//! each velocity by just what those impulses changed it by last time. That change is carried over here, body by body,
//! which spares every contact a warm-starting pass.

use super::rows::{Lightness, Place, Rows, Twist};
use super::timing::Timing;
use crate::body::Body;
use crate::lanes::{LANES, Lanes, Simd, Wide, gather_record, rows_of};
use crate::math::{Mat3, Num};
use crate::{Quat, Real, Vec3};

#[derive(Clone, Default)]
pub(super) struct BodyBatch {
    pub rotation: Quat<Lanes>,
    pub moved: Twist<Lanes>,
    /// The velocity that this substep would have with no constraints.
    free: Twist<Lanes>,
    /// What forces add in a substep.
    kick: Twist<Lanes>,
    /// The shares of the linear and angular velocities that damping leaves.
    kept: [Lanes; 2],
    /// The inverse principal moments of bodies that tumble; zero for the others.
    inertia: Vec3<Lanes>,
    /// Above zero once any constraint has pushed.
    pub pushed: Lanes,
    tumbles: bool,
}

/// Which of the optional rows a group keeps.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub places: bool,
    pub bounces: bool,
}

/// One batch and where its rows are.
pub(super) struct Mover<'a> {
    pub batch: &'a mut BodyBatch,
    pub rows: Rows<'a>,
    pub first: usize,
    pub needs: Needs,
    pub h: Real,
}

macro_rules! write_rows {
    ($mover:ident, $s:ident, $rows:ident . $field:ident = $record:expr) => {{
        let values = rows_of($s, $record);
        for (row, value) in $mover.rows.$rows.run($mover.first..$mover.first + LANES).iter_mut().zip(values) {
            row.$field = value.store();
        }
    }};
}

impl Mover<'_> {
    /// Takes in the bodies and starts the first substep. A missing body is a still one.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, s: S, bodies: [Option<&Body>; LANES], gravity: Vec3, timing: &Timing) {
        *self.batch = BodyBatch::default();
        let (mut velocity, mut mass, mut inertia) = (Twist::default(), Lanes::ZERO, Vec3::<Lanes>::default());
        for (lane, body) in bodies.into_iter().enumerate() {
            let Some(body) = body else { continue };
            velocity.linear.set_lane(lane, body.linear);
            velocity.angular.set_lane(lane, body.angular);
            mass.0[lane] = body.inverse_mass;
            inertia.set_lane(lane, body.inverse_inertia);
            self.batch.admit(lane, body, gravity, timing.h);
        }
        let (rotation, moved) = (self.batch.rotation.load(s), self.batch.moved.load(s));
        let inertia = Mat3::from_rotation(rotation).spread(inertia.load(s));
        self.batch.kick.angular = (inertia * self.batch.kick.angular.load(s)).store();
        write_rows!(self, s, posed.lightness = Lightness { mass: mass.load(s), inertia });
        self.publish(s, moved, rotation);
        self.start(s, velocity.load(s), moved);
    }

    /// x += h v, and a turn by h ω.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, s: S) {
        let (velocity, h) = (self.velocity(s), Wide::splat(s, self.h));
        let step = Twist { linear: velocity.linear * h, angular: velocity.angular * h };
        let moved = self.batch.moved.load(s).plus(step);
        // tan(θ/2) / θ to fifth order, since the plain half lags by a percent at 100 rad/s.
        let square = step.angular.length_squared().at_most(h.constant(1e3));
        let half = h.constant(0.5) + square * (h.constant(1.0 / 24.0) + square.times(1.0 / 240.0));
        let rotation =
            (Quat::from_parts(h.constant(1.0), step.angular * half) * self.batch.rotation.load(s)).normalized();
        (self.batch.moved, self.batch.rotation) = (moved.store(), rotation.store());
        self.publish(s, moved, rotation);
        let carried = velocity.minus(self.batch.free.load(s));
        let pushed = (carried.linear.abs() + carried.angular.abs()).max_part();
        self.batch.pushed = (self.batch.pushed.load(s) + pushed).store();
    }

    /// Starts the next substep from the last one's impulses.
    #[inline(always)]
    pub fn restart<S: Simd>(&mut self, s: S) {
        let velocity = self.velocity(s);
        let mut carried = velocity.minus(self.batch.free.load(s));
        if self.needs.bounces {
            let rows = self.rows.bouncing.run(self.first..self.first + LANES);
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
        if self.needs.bounces {
            write_rows!(self, s, bouncing.before = velocity);
            self.rows
                .bouncing
                .run(self.first..self.first + LANES)
                .iter_mut()
                .for_each(|row| row.forgotten = Lanes::ZERO);
        }
        let batch = &mut *self.batch;
        let mut free = velocity.plus(batch.kick.load(s));
        (free.linear, free.angular) = (free.linear * batch.kept[0].load(s), free.angular * batch.kept[1].load(s));
        if batch.tumbles {
            free.angular = precess(free.angular, batch.rotation.load(s), batch.inertia.load(s), Wide::splat(s, self.h));
        }
        batch.free = free.store();
        write_rows!(self, s, moving.velocity = free.plus(carried));
    }

    #[inline(always)]
    fn velocity<S: Simd>(&self, s: S) -> Twist<Wide<S>> {
        let rows = self.rows.moving.run(self.first..self.first + LANES);
        gather_record(
            s,
            #[inline(always)]
            |lane| &rows[lane].velocity,
        )
    }

    #[inline(always)]
    fn publish<S: Simd>(&self, s: S, moved: Twist<Wide<S>>, rotation: Quat<Wide<S>>) {
        write_rows!(self, s, moving.moved = moved);
        if self.needs.places {
            write_rows!(self, s, posed.place = Place { shift: moved.linear, rotation });
        }
    }
}

impl BodyBatch {
    /// What forces and constraints added in the last substep to a body that ends it at `velocity`.
    pub fn last_gain(&self, lane: usize, velocity: Twist<Real>) -> Twist<Real> {
        let of_lane =
            |twist: &Twist<Lanes>| Twist { linear: twist.linear.lane(lane), angular: twist.angular.lane(lane) };
        velocity.minus(of_lane(&self.free)).plus(of_lane(&self.kick))
    }

    /// Leaves the angular kick as an impulse, for `load` to finish.
    #[inline(always)]
    fn admit(&mut self, lane: usize, body: &Body, gravity: Vec3, h: Real) {
        self.rotation.set_lane(lane, body.rotation);
        (self.kept[0].0[lane], self.kept[1].0[lane]) = (1.0, 1.0);
        if !body.is_dynamic() {
            return;
        }
        self.kick.linear.set_lane(lane, body.acceleration(gravity) * h);
        self.kick.angular.set_lane(lane, body.torque * h);
        if body.traits.linear_damping + body.traits.angular_damping > 0.0 {
            (self.kept[0].0[lane], self.kept[1].0[lane]) =
                (decay(body.traits.linear_damping * h), decay(body.traits.angular_damping * h));
        }
        if body.tumbles() {
            self.inertia.set_lane(lane, body.inverse_inertia);
            self.tumbles = true;
        }
    }
}

/// e^−x to fourth order, in a form that stays between 0 and 1 for any x.
#[inline(always)]
pub fn decay<T: Num>(x: T) -> T {
    let one = x.constant(1.0);
    one / (one + x * (one + x.times(0.5) * (one + x.times(1.0 / 3.0) * (one + x.times(0.25)))))
}

/// Euler's equations, I ω' = I ω × ω, by one Newton step of the implicit midpoint rule in the principal frame. The result
/// is scaled back to the starting energy, so that no spin is too fast. Lanes whose `lightness` is zero are left alone.
#[inline(always)]
pub fn precess<T: Num>(spin: Vec3<T>, rotation: Quat<T>, lightness: Vec3<T>, h: T) -> Vec3<T> {
    let (axes, one) = (Mat3::from_rotation(rotation), h.constant(1.0));
    let w = axes.transposed_times(spin);
    // Only the moments' ratios matter, and these are in proportion to them.
    let l = lightness * lightness.max_part().reciprocal_or_zero();
    let moments = Vec3::new(l.y * l.z, l.z * l.x, l.x * l.y);
    let gaps = Vec3::new(moments.y - moments.z, moments.z - moments.x, moments.x - moments.y);
    let k = gaps.scaled(l) * (h * (moments.x * l.x).reciprocal_or_zero());
    let half = k * h.constant(-0.5);
    let slope = Mat3 {
        x: Vec3::new(one, half.y * w.z, half.z * w.y),
        y: Vec3::new(half.x * w.z, one, half.z * w.x),
        z: Vec3::new(half.x * w.y, half.y * w.x, one),
    };
    let next = w + slope.solve(k.scaled(Vec3::new(w.y * w.z, w.z * w.x, w.x * w.y)));
    let (before, after) = (w.scaled(w).dot(moments), next.scaled(next).dot(moments));
    let change = axes * (next * (before * after.reciprocal_or_zero()).sqrt() - w);
    // The test also fails on the NaN of a singular slope.
    Vec3::select(after.above(h.constant(1e-24)) & after.below(h.constant(1e30)), spin + change, spin)
}
