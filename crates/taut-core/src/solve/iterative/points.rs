//! Contacts of one point, eight at a time: most of those in a pile or among ragdolls.
//!
//! The equations are those of [`contacts`](super::contacts). One point can resist neither tilt nor spin, which leaves three of
//! the six velocities, half the memory and no sweeps.

use super::contacts::{
    ContactSpring, DISTURBANCE, MOST_ROUNDS, both, gather_manifolds, give_cap, lever_and_spin, was_struck, write_back,
};
use super::locks::FreeAxes;
use super::view::BatchView;
use crate::Vec3;
use crate::cache::{ABSENT, Arms, ContactFrame, FrictionForces, Points};
use crate::constraint::friction;
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{Four, Lanes, Simd, Wide, gather_record};
use crate::math::{Mat3, Num, Sym3};
use crate::solve::Timing;

/// Impulses and velocities are along `axes`: x is the normal, and y and z the tangents.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct PointBatch {
    axes: Mat3<Lanes>,
    arms: [Vec3<Lanes>; 2],
    /// At the start of the step.
    separation: Lanes,
    push_speed: Lanes,
    give_cap: Lanes,
    /// The velocity that a unit push along the normal gives.
    response: Vec3<Lanes>,
    normal_mass: Lanes,
    /// The two coefficients of friction. Measured in these, the friction limit is a disc.
    scale: [Lanes; 2],
    /// The scaled friction that cancels a scaled slip: the terms yy, yz and zz.
    friction_mass: [Lanes; 3],
    slip_step: Lanes,
    /// Its friction is scaled.
    impulse: Vec3<Lanes>,
    /// Over the whole step.
    sum: Vec3<Lanes>,
    inverse_masses: [InverseMass<Lanes>; 2],
}

impl PointBatch {
    /// Takes in the manifolds, and applies their last forces.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, s: S, view: &mut BatchView, timing: &Timing) {
        let frame: ContactFrame<_> = gather_manifolds!(s, view, frame);
        let arms: Arms<_> = gather_manifolds!(s, view, arms);
        let axes = Mat3 { x: frame.normal, y: frame.tangent, z: frame.normal.cross(frame.tangent) };
        let a = view.inverse_mass(s, 0);
        let b = view.inverse_mass(s, 1);
        self.axes = axes.store();
        self.arms = [arms.a.store(), arms.b.store()];
        self.inverse_masses = [a.store(), b.store()];
        self.scale = [frame.along.store(), frame.across.store()];
        self.push_speed = arms.push_speed.store();
        self.find_effective_masses(&view.free_axes(s), axes, [arms.a, arms.b], [a, b], [frame.along, frame.across]);

        let points: Points<_> = gather_manifolds!(s, view, points);
        let FrictionForces { force: friction, .. }: FrictionForces<Wide<S>> = gather_manifolds!(s, view, friction);
        let scaled = [friction.x * frame.along.reciprocal_or_zero(), friction.y * frame.across.reciprocal_or_zero()];
        let impulse = Vec3::new(points.force.0[0], scaled[0], scaled[1]) * Wide::splat(s, timing.h);
        self.give_cap = give_cap(s, view, impulse.x * self.response.x.load(s), arms.push_speed, timing).store();
        self.separation = points.separation.0[0].store();
        self.impulse = impulse.store();
        self.sum = Vec3::default();
        let [change_a, change_b] = self.responses(s, self.unscaled(s, impulse));
        view.add_velocity(s, 0, change_a);
        view.add_velocity(s, 1, change_b);
    }

    /// K = J M⁻¹ Jᵀ over the three velocities.
    #[inline(always)]
    fn find_effective_masses<S: Simd>(
        &mut self,
        free: &Option<FreeAxes<Wide<S>>>,
        axes: Mat3<Wide<S>>,
        arms: [Vec3<Wide<S>>; 2],
        bodies: [InverseMass<Wide<S>>; 2],
        [along, across]: [Wide<S>; 2],
    ) {
        let mass = bodies[0].mass + bodies[1].mass;
        let (x_levers, x_spins, _) = lever_and_spin(axes.x, arms, bodies);
        let (y_levers, y_spins, _) = lever_and_spin(axes.y, arms, bodies);
        let (z_levers, z_spins, _) = lever_and_spin(axes.z, arms, bodies);
        let mut k = Sym3 {
            diagonal: Vec3::splat(mass)
                + Vec3::new(both(x_levers, x_spins), both(y_levers, y_spins), both(z_levers, z_spins)),
            xy: both(y_levers, x_spins),
            xz: both(z_levers, x_spins),
            yz: both(y_levers, z_spins),
        };
        if let Some(free) = free {
            k = k + free.correction(axes, bodies);
        }
        let response = Vec3::new(k.diagonal.x, k.xy, k.xz);
        self.response = response.store();
        self.normal_mass = response.x.reciprocal_or_zero().store();

        let yy = k.diagonal.y * along * along;
        let zz = k.diagonal.z * across * across;
        let yz = k.yz * along * across;
        // Friction may be zero one way, which would leave the block singular.
        let floor = (yy + zz).times(1e-5);
        let yy = yy + floor;
        let zz = zz + floor;
        let step = (yy.at_least(zz) + yz.abs()).reciprocal_or_zero();
        // Brought near one, so that the determinant cannot overflow.
        let yy = yy * step;
        let yz = yz * step;
        let zz = zz * step;
        let factor = step * (yy * zz - yz * yz).reciprocal_or_zero();
        self.friction_mass = [(zz * factor).store(), (-yz * factor).store(), (yy * factor).store()];
        self.slip_step = step.store();
    }

    #[inline(always)]
    fn unscaled<S: Simd>(&self, s: S, impulse: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        Vec3::new(impulse.x, impulse.y * self.scale[0].load(s), impulse.z * self.scale[1].load(s))
    }

    /// Of B's point, relative to A's.
    #[inline(always)]
    fn relative<S: Simd>(&self, s: S, a: Twist<Wide<S>>, b: Twist<Wide<S>>) -> Vec3<Wide<S>> {
        self.axes.load(s).transposed_times(b.at(self.arms[1].load(s)) - a.at(self.arms[0].load(s)))
    }

    /// The changes in the velocities of A and B.
    #[inline(always)]
    fn responses<S: Simd>(&self, s: S, impulse: Vec3<Wide<S>>) -> [Twist<Wide<S>>; 2] {
        let push = self.axes.load(s) * impulse;
        [
            self.inverse_masses[0].load(s).response(-push, push.cross(self.arms[0].load(s))),
            self.inverse_masses[1].load(s).response(push, self.arms[1].load(s).cross(push)),
        ]
    }

    /// The gap, after the bodies' motion in the substeps so far, if they have `moved`.
    #[inline(always)]
    pub fn gap<S: Simd>(&self, s: S, view: &BatchView, moved: bool) -> Wide<S> {
        if !moved {
            return self.separation.load(s);
        }
        self.separation.load(s) + self.relative(s, view.moved(s, 0), view.moved(s, 1)).x
    }

    /// One pass: λ' = max(0, λ − m (speed + bias)), then friction within λ'. An impact gets more rounds of the two.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, view: &mut BatchView, gap: Wide<S>, spring: ContactSpring<Wide<S>>) {
        let mut a = view.velocity(s, 0);
        let mut b = view.velocity(s, 1);
        let response = self.response.load(s);
        let mass = self.normal_mass.load(s);
        let zero = gap.zero();
        let caps = [self.give_cap.load(s), self.push_speed.load(s)];
        let first = self.impulse.x.load(s);
        let mut active = !zero.below(zero);
        for _ in 0..MOST_ROUNDS {
            let velocity = self.relative(s, a, b);
            let old = self.impulse.load(s);
            let wanted = old.x - mass * spring.bias(gap, old.x * response.x, caps);
            let load = (wanted - mass * velocity.x).at_least(zero);
            let new =
                Vec3::select(active, self.solve_friction(s, velocity + response * (load - old.x), old, load), old);
            self.impulse = new.store();
            let change = self.unscaled(s, new - old);
            let [change_a, change_b] = self.responses(s, change);
            a = a.plus(change_a);
            b = b.plus(change_b);
            let disturbed = (response.y * change.y + response.z * change.z).abs().above(caps[1] * DISTURBANCE);
            active = disturbed & was_struck(new.x - first, new.x);
            if !active.any() {
                break;
            }
            if let Some(free) = view.free_axes(s) {
                a = free.project(0, a);
                b = free.project(1, b);
            }
        }
        view.set_velocity(s, 0, a);
        view.set_velocity(s, 1, b);
    }

    /// Friction within the load. Returns the whole new impulse.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &self,
        s: S,
        velocity: Vec3<Wide<S>>,
        old: Vec3<Wide<S>>,
        load: Wide<S>,
    ) -> Vec3<Wide<S>> {
        let slip = self.unscaled(s, velocity);
        let step = self.slip_step.load(s);
        let yy = self.friction_mass[0].load(s);
        let yz = self.friction_mass[1].load(s);
        let zz = self.friction_mass[2].load(s);
        let stuck = [old.y - (yy * slip.y + yz * slip.z), old.z - (yz * slip.y + zz * slip.z)];
        let sliding = [old.y - slip.y * step, old.z - slip.z * step];
        let [y, z] = friction::stick_or_slide(stuck, sliding, load);
        Vec3::new(load, y, z)
    }

    /// Adds this substep's impulses to the step's.
    #[inline(always)]
    pub fn close_substep<S: Simd>(&mut self, s: S) {
        self.sum = (self.sum.load(s) + self.impulse.load(s)).store();
    }

    /// Gives the manifolds their new gaps and forces.
    #[inline(always)]
    pub fn store<S: Simd>(&self, s: S, view: &mut BatchView, gap: Wide<S>, timing: &Timing) {
        let impulse = self.impulse.load(s);
        let zero = gap.zero();
        let absent = Wide::splat(s, ABSENT);
        let force = (self.unscaled(s, impulse) * Wide::splat(s, 1.0 / timing.h)).flushed();
        let mean = self.unscaled(s, self.sum.load(s) + impulse) * Wide::splat(s, 1.0 / timing.dt);
        let separation = Four([gap, absent, absent, absent]);
        let friction = Vec3::new(force.y, force.z, zero);
        let mean_friction = Vec3::new(mean.y, mean.z, zero);
        let points = Points { separation, force: Four([force.x, zero, zero, zero]) };
        let friction = FrictionForces { force: friction, roll_x: zero, roll_y: zero, mean: mean_friction };
        write_back(s, view, points, friction, Four([mean.x, zero, zero, zero]));
    }
}
