//! Contacts, eight manifolds at a time.
//!
//! All the points of a manifold share one normal, so two bodies' twelve velocities matter only through six at its centre.
//! Three are *normal*: the speed along the normal and the two tilts. Three are *tangential*: the two slips and the spin about
//! the normal. The rows are solved in those six, and the bodies are touched once.

use super::locks::FreeAxes;
use super::view::BatchView;
use crate::cache::{ABSENT, Arms, ContactFrame, FrictionForces, Offsets, Points};
use crate::constraint::friction;
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{Four, Lanes, Mask, Simd, Wide, gather_record, rows_of};
use crate::math::{Mat3, Num, Sym3};
use crate::solve::Timing;
use crate::{Real, Vec3};

pub(super) const MOST_ROUNDS: usize = 4;
/// Friction that changes the speed along the normal by this share of the push-out speed calls for another round.
pub(super) const DISTURBANCE: Real = 0.1;
const MOST_SWEEPS: usize = 8;
/// A sweep that changes speeds by less than this share of the push-out speed is the last.
const SETTLED: Real = 0.01;

/// How many times over its load may grow in a step while a contact stays a plain spring.
const LOAD_GROWTH: Real = 3.0;
/// What a new contact may give way by, as a share of the push-out speed.
const LEAST_GIVE: Real = 0.1;

/// ContactVector velocities or impulses at a manifold's centre, of B relative to A.
#[derive(Clone, Copy)]
pub(super) struct ContactVector<T> {
    /// Along the normal, and about the two tangents.
    pub normal: Vec3<T>,
    /// Along the two tangents, and about the normal.
    pub tangential: Vec3<T>,
}

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct ContactBatch {
    /// The normal and the two tangents.
    pub axes: Mat3<Lanes>,
    arms: [Vec3<Lanes>; 2],
    offsets: Offsets<Lanes>,
    /// At the start of the step.
    separation: Four<Lanes>,
    push_speed: Lanes,
    /// The most that a point gives way under its load, as a speed.
    give_cap: Lanes,
    /// How normal impulses change normal velocities.
    pub normal_block: Sym3<Lanes>,
    pub point_mass: Four<Lanes>,
    pub impulse: Four<Lanes>,
    /// How normal impulses change tangential velocities.
    pub coupling: Mat3<Lanes>,
    /// The greatest tangential impulses for each unit of load. Measured in these, the friction limit is a ball.
    pub scale: Vec3<Lanes>,
    /// The scaled tangential impulses that cancel scaled tangential velocities.
    friction_mass: Sym3<Lanes>,
    /// A step along the slip that is safe in every direction.
    slip_step: Lanes,
    /// Scaled.
    pub friction: Vec3<Lanes>,
    inverse_masses: [InverseMass<Lanes>; 2],
    /// Of `impulse` and `friction`, over the whole step.
    pub impulse_sum: Four<Lanes>,
    pub friction_sum: Vec3<Lanes>,
}

macro_rules! gather_manifolds {
    ($s:ident, $view:ident, $row:ident) => {
        gather_record(
            $s,
            #[inline(always)]
            |lane| &$view.manifold(lane).$row,
        )
    };
}
pub(super) use gather_manifolds;

impl ContactBatch {
    /// Takes in the manifolds. Returns their rolling impulses.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, s: S, view: &mut BatchView, timing: &Timing) -> [Wide<S>; 2] {
        let h = timing.h;
        let frame: ContactFrame<_> = gather_manifolds!(s, view, frame);
        let arms: Arms<_> = gather_manifolds!(s, view, arms);
        let axes = Mat3 { x: frame.normal, y: frame.tangent, z: frame.normal.cross(frame.tangent) };
        let scale = Vec3::new(frame.along, frame.across, arms.twist);
        self.axes = axes.store();
        self.arms = [arms.a.store(), arms.b.store()];
        self.scale = scale.store();
        self.push_speed = arms.push_speed.store();
        let a = view.inverse_mass(s, 0);
        let b = view.inverse_mass(s, 1);
        self.inverse_masses = [a.store(), b.store()];
        let free = view.free_axes(s);
        self.find_effective_masses(&free, axes, [arms.a, arms.b], [a, b], scale);

        let offsets: Offsets<_> = gather_manifolds!(s, view, offsets);
        let points: Points<_> = gather_manifolds!(s, view, points);
        if let Some(free) = &free {
            self.normal_block.diagonal.y.add(s, free.virtual_tilt(axes.y, offsets.y, offsets.x, [a, b]));
            self.normal_block.diagonal.z.add(s, free.virtual_tilt(axes.z, offsets.x, offsets.y, [a, b]));
        }
        self.offsets = offsets.store();
        self.separation = points.separation.store();
        let mut held = Wide::splat(s, 0.0);
        for i in 0..4 {
            let lever = self.lever(s, i);
            let impulse = points.force.0[i] * h;
            let k = lever.dot(self.normal_block.load(s) * lever);
            self.point_mass.0[i] = k.reciprocal_or_zero().store();
            self.impulse.0[i] = impulse.store();
            held += impulse * k;
        }
        self.give_cap = give_cap(s, view, held, arms.push_speed, timing).store();
        let last: FrictionForces<_> = gather_manifolds!(s, view, friction);
        let unscale =
            Vec3::new(scale.x.reciprocal_or_zero(), scale.y.reciprocal_or_zero(), scale.z.reciprocal_or_zero());
        self.friction = (last.force.scaled(unscale) * Wide::splat(s, h)).store();
        self.impulse_sum = Default::default();
        self.friction_sum = Default::default();
        [last.roll_x * h, last.roll_y * h]
    }

    /// K = J M⁻¹ Jᵀ over the six velocities, in its three blocks.
    #[inline(always)]
    fn find_effective_masses<S: Simd>(
        &mut self,
        free: &Option<FreeAxes<Wide<S>>>,
        axes: Mat3<Wide<S>>,
        arms: [Vec3<Wide<S>>; 2],
        bodies: [InverseMass<Wide<S>>; 2],
        scale: Vec3<Wide<S>>,
    ) {
        let mass = bodies[0].mass + bodies[1].mass;
        let inertia = bodies[0].inertia + bodies[1].inertia;
        let (n_levers, n_spins, n_spin) = lever_and_spin(axes.x, arms, bodies);
        let (x_levers, x_spins, x_spin) = lever_and_spin(axes.y, arms, bodies);
        let (y_levers, y_spins, y_spin) = lever_and_spin(axes.z, arms, bodies);
        let tilt_x = inertia * axes.y;
        let tilt_y = inertia * axes.z;
        let mut normal_block = Sym3 {
            diagonal: Vec3::new(mass + both(n_levers, n_spins), axes.y.dot(tilt_x), axes.z.dot(tilt_y)),
            xy: axes.y.dot(n_spin),
            xz: axes.z.dot(n_spin),
            yz: axes.z.dot(tilt_x),
        };
        let mut coupling = Mat3 {
            x: Vec3::new(both(x_levers, n_spins), both(y_levers, n_spins), axes.x.dot(n_spin)),
            y: Vec3::new(axes.y.dot(x_spin), axes.y.dot(y_spin), axes.x.dot(tilt_x)),
            z: Vec3::new(axes.z.dot(x_spin), axes.z.dot(y_spin), axes.x.dot(tilt_y)),
        };
        let mut own =
            Vec3::new(mass + both(x_levers, x_spins), mass + both(y_levers, y_spins), axes.x.dot(inertia * axes.x));
        let mut between_slips = both(x_levers, y_spins);
        if let Some(free) = free {
            let correction = free.correction(axes, bodies);
            normal_block.diagonal.x += correction.diagonal.x;
            coupling.x.x += correction.xy;
            coupling.x.y += correction.xz;
            own.x += correction.diagonal.y;
            own.y += correction.diagonal.z;
            between_slips += correction.yz;
        }
        let mut tangential_block = Sym3 {
            diagonal: own.scaled(scale).scaled(scale),
            xy: between_slips * scale.x * scale.y,
            xz: axes.x.dot(x_spin) * scale.x * scale.z,
            yz: axes.x.dot(y_spin) * scale.y * scale.z,
        };
        // A single point cannot resist spin, which leaves the block singular.
        tangential_block.diagonal += Vec3::splat(tangential_block.trace().times(1e-5));
        let xy = tangential_block.xy.abs();
        let xz = tangential_block.xz.abs();
        let yz = tangential_block.yz.abs();
        let greatest_gain = (tangential_block.diagonal + Vec3::new(xy + xz, xy + yz, xz + yz)).max_part();
        self.normal_block = normal_block.store();
        self.coupling = coupling.store();
        self.friction_mass = tangential_block.inverse().store();
        self.slip_step = greatest_gain.reciprocal_or_zero().store();
    }

    /// The normal impulse of a unit push at a point, which is also how its speed follows from the normal velocities.
    #[inline(always)]
    pub fn lever<S: Simd>(&self, s: S, point: usize) -> Vec3<Wide<S>> {
        Vec3::new(Wide::splat(s, 1.0), self.offsets.y.0[point].load(s), -self.offsets.x.0[point].load(s))
    }

    #[inline(always)]
    pub fn relative<S: Simd>(&self, s: S, a: Twist<Wide<S>>, b: Twist<Wide<S>>) -> ContactVector<Wide<S>> {
        let axes = self.axes.load(s);
        let along = axes.transposed_times(b.at(self.arms[1].load(s)) - a.at(self.arms[0].load(s)));
        let about = axes.transposed_times(b.angular - a.angular);
        ContactVector { normal: Vec3::new(along.x, about.y, about.z), tangential: Vec3::new(along.y, along.z, about.x) }
    }

    /// The changes in the velocities of A and B.
    #[inline(always)]
    pub fn responses<S: Simd>(
        &self,
        s: S,
        ContactVector { normal, tangential }: ContactVector<Wide<S>>,
    ) -> [Twist<Wide<S>>; 2] {
        let axes = self.axes.load(s);
        let push = axes * Vec3::new(normal.x, tangential.x, tangential.y);
        let turn = axes * Vec3::new(tangential.z, normal.y, normal.z);
        [
            self.inverse_masses[0].load(s).response(-push, -(turn + self.arms[0].load(s).cross(push))),
            self.inverse_masses[1].load(s).response(push, turn + self.arms[1].load(s).cross(push)),
        ]
    }

    /// All the impulses of this substep so far, given those against rolling.
    #[inline(always)]
    pub fn impulses<S: Simd>(&self, s: S, roll: [Wide<S>; 2]) -> ContactVector<Wide<S>> {
        let mut normal = Vec3::new(Wide::splat(s, 0.0), roll[0], roll[1]);
        for i in 0..4 {
            normal += self.lever(s, i) * self.impulse.0[i].load(s);
        }
        ContactVector { normal, tangential: self.friction.load(s).scaled(self.scale.load(s)) }
    }

    /// Each point's gap, after the bodies' motion in the substeps so far, if they have `moved`.
    #[inline(always)]
    pub fn gaps<S: Simd>(&self, s: S, view: &BatchView, moved: bool) -> [Wide<S>; 4] {
        let mut gaps = self.separation.load(s).0;
        if !moved {
            return gaps;
        }
        let moved = self.relative(s, view.moved(s, 0), view.moved(s, 1)).normal;
        for (i, gap) in gaps.iter_mut().enumerate() {
            *gap += self.lever(s, i).dot(moved);
        }
        gaps
    }

    /// Soft non-penetration (Catto, "Solver2D", 2024): λ' = max(0, λ − m (speed + bias)), point by point.
    /// `bias(point, λ / m)` gives the bias, and `share` is how much of each step to take. Returns the change in normal impulse.
    ///
    /// One sweep over the points serves a manifold that is near its answer. One that has just been struck is swept until it
    /// settles, or a box that lands flat would skid and spin.
    #[inline(always)]
    pub fn solve_normal<S: Simd>(
        &mut self,
        s: S,
        velocity: &mut Vec3<Wide<S>>,
        mut share: Wide<S>,
        bias: impl Fn(usize, Wide<S>) -> Wide<S>,
    ) -> Vec3<Wide<S>> {
        let normal_block = self.normal_block.load(s);
        let zero = Wide::splat(s, 0.0);
        let mut total = Vec3::splat(zero);
        for _ in 0..MOST_SWEEPS {
            let mut moved = zero;
            for i in 0..4 {
                let lever = self.lever(s, i);
                let old = self.impulse.0[i].load(s);
                let response = normal_block * lever;
                let mass = self.point_mass.0[i].load(s) * share;
                let wanted = old - mass * bias(i, old * lever.dot(response));
                let new = (wanted - mass * lever.dot(*velocity)).at_least(zero);
                self.impulse.0[i] = new.store();
                *velocity += response * (new - old);
                total += lever * (new - old);
                moved += (new - old).abs();
            }
            let has_several = self.separation.0[1].load(s).below(Wide::splat(s, 0.5 * ABSENT));
            let struck = has_several & was_struck(total.x, self.load(s));
            let unsettled = struck & (moved * normal_block.diagonal.x).above(self.push_speed.load(s) * SETTLED);
            if !unsettled.any() {
                break;
            }
            share = Wide::select(unsettled, share, zero);
        }
        total
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, s: S) -> Wide<S> {
        let [a, b, c, d] = self.impulse.load(s).0;
        (a + b) + (c + d)
    }

    /// Friction with twist, within the load. Returns the change in its impulse.
    #[inline(always)]
    pub fn solve_friction<S: Simd>(&mut self, s: S, slip: Vec3<Wide<S>>, share: Wide<S>) -> Vec3<Wide<S>> {
        let scale = self.scale.load(s);
        let old = self.friction.load(s);
        let load = self.load(s);
        let slip = slip.scaled(scale);
        let stuck = old - self.friction_mass.load(s) * slip;
        let sliding = old - slip * self.slip_step.load(s);
        let new = friction::stick_or_slide(stuck.to_array(), sliding.to_array(), load).into();
        let new = Vec3::select(share.above(share.zero()), new, old);
        self.friction = new.store();
        (new - old).scaled(scale)
    }

    /// The fastest that it gives way, and that it pushes out.
    #[inline(always)]
    pub fn caps<S: Simd>(&self, s: S) -> [Wide<S>; 2] {
        [self.give_cap.load(s), self.push_speed.load(s)]
    }

    /// One pass of a batch with no extras.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, view: &mut BatchView, gaps: [Wide<S>; 4], spring: ContactSpring<Wide<S>>) {
        let caps = self.caps(s);
        self.apply(
            s,
            view,
            #[inline(always)]
            |batch, mut velocity, share| {
                let normal = batch.solve_normal(
                    s,
                    &mut velocity.normal,
                    share,
                    #[inline(always)]
                    |i, held| spring.bias(gaps[i], held, caps),
                );
                ContactVector {
                    normal,
                    tangential: batch.solve_friction(s, velocity.tangential + batch.coupling.load(s) * normal, share),
                }
            },
        );
    }

    /// Applies the impulses of `round(batch, velocities, share)`, where `share` is 1 for the lanes to solve and 0 for the rest.
    ///
    /// In an impact, and in taking its impulses back a substep later, friction changes enough to spoil the push that was just
    /// solved. Such lanes get more rounds, or a box that lands on a corner would leave with more energy than it brought.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        s: S,
        view: &mut BatchView,
        mut round: impl FnMut(&mut Self, ContactVector<Wide<S>>, Wide<S>) -> ContactVector<Wide<S>>,
    ) {
        let mut a = view.velocity(s, 0);
        let mut b = view.velocity(s, 1);
        let mut share = Wide::splat(s, 1.0);
        let mut pushed = Wide::splat(s, 0.0);
        for _ in 0..MOST_ROUNDS {
            let velocity = self.relative(s, a, b);
            let change = round(self, velocity, share);
            let [change_a, change_b] = self.responses(s, change);
            a = a.plus(change_a);
            b = b.plus(change_b);
            pushed += change.normal.x;
            let disturbed =
                self.coupling.x.load(s).dot(change.tangential).abs().above(self.push_speed.load(s) * DISTURBANCE);
            let again = disturbed & was_struck(pushed, self.load(s));
            if !again.any() {
                break;
            }
            share = Wide::select(again, share, share.zero());
            if let Some(free) = view.free_axes(s) {
                a = free.project(0, a);
                b = free.project(1, b);
            }
        }
        view.set_velocity(s, 0, a);
        view.set_velocity(s, 1, b);
    }

    /// Adds this substep's impulses to the step's.
    #[inline(always)]
    pub fn close_substep<S: Simd>(&mut self, s: S) {
        for (sum, impulse) in self.impulse_sum.0.iter_mut().zip(&self.impulse.0) {
            sum.add(s, impulse.load(s));
        }
        self.friction_sum = (self.friction_sum.load(s) + self.friction.load(s)).store();
    }

    /// Gives the manifolds their new gaps and forces.
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        s: S,
        view: &mut BatchView,
        gaps: [Wide<S>; 4],
        roll: [Wide<S>; 2],
        timing: &Timing,
    ) {
        self.close_substep(s);
        let rate = Wide::splat(s, 1.0 / timing.h);
        let mean = Wide::splat(s, 1.0 / timing.dt);
        let scale = self.scale.load(s);
        let mut force = self.impulse.load(s);
        let mut normal = self.impulse_sum.load(s);
        for i in 0..4 {
            force.0[i] = (force.0[i] * rate).flushed();
            normal.0[i] = normal.0[i] * mean;
        }
        let friction = (self.friction.load(s).scaled(scale) * rate).flushed();
        let roll_x = (roll[0] * rate).flushed();
        let roll_y = (roll[1] * rate).flushed();
        let friction =
            FrictionForces { force: friction, roll_x, roll_y, mean: self.friction_sum.load(s).scaled(scale) * mean };
        write_back(s, view, Points { separation: Four(gaps), force }, friction, normal);
    }
}

#[inline(always)]
pub(super) fn write_back<S: Simd>(
    s: S,
    view: &mut BatchView,
    points: Points<Wide<S>>,
    friction: FrictionForces<Wide<S>>,
    loads: Four<Wide<S>>,
) {
    let points = rows_of(s, points);
    let friction = rows_of(s, friction);
    let loads = rows_of(s, loads);
    for lane in view.lanes() {
        let manifold = view.manifold_mut(lane);
        let Lanes([a, b, c, d, ..]) = loads[lane].store();
        manifold.points = points[lane].store();
        manifold.friction = friction[lane].store();
        manifold.loads = [a, b, c, d];
    }
}

/// The fastest that a contact gives way, when its last impulses amount to the speed `held`. It gives way to a load that
/// lasts, and hardly at all to an impact, which would sink in and spring back.
///
/// A link of a tree may have far more behind it than its own mass, which is all that a contact sees. The contact then lags
/// like a spring, which would hop for ever if it could push out faster than it gives way. So it has no cap.
#[inline(always)]
pub(super) fn give_cap<S: Simd>(
    s: S,
    view: &BatchView,
    held: Wide<S>,
    push_speed: Wide<S>,
    timing: &Timing,
) -> Wide<S> {
    let cap = (held * (LOAD_GROWTH * timing.contact.compliance) + push_speed * LEAST_GIVE).at_most(push_speed);
    match view.touches_tree() {
        Some(touches) => Wide::select(touches.load(s).above(cap.zero()), cap.constant(1e15), cap),
        None => cap,
    }
}

/// Where the load has just changed by much of what it now is.
#[inline(always)]
pub(super) fn was_struck<S: Simd>(change: Wide<S>, load: Wide<S>) -> Mask<S> {
    change.abs().above(load * 0.25)
}

/// For a unit push along an axis: its levers on the two bodies, the spins that it gives them, and their relative spin.
#[inline(always)]
pub(super) fn lever_and_spin<T: Num>(
    axis: Vec3<T>,
    arms: Both<T>,
    bodies: [InverseMass<T>; 2],
) -> (Both<T>, Both<T>, Vec3<T>) {
    let levers = [arms[0].cross(axis), arms[1].cross(axis)];
    let spins = [bodies[0].inertia * levers[0], bodies[1].inertia * levers[1]];
    (levers, spins, spins[0] + spins[1])
}

/// A vector for each body.
type Both<T> = [Vec3<T>; 2];

#[inline(always)]
pub(super) fn both<T: Num>(x: Both<T>, y: Both<T>) -> T {
    x[0].dot(y[0]) + x[1].dot(y[1])
}

/// A contact's stiffness, in lanes.
#[derive(Clone, Copy)]
pub(super) struct ContactSpring<T> {
    bias_rate: T,
    pub compliance: T,
    substep_rate: T,
    /// That rate for points that hold nothing yet.
    idle_rate: T,
}

impl<T: Num> ContactSpring<T> {
    #[inline(always)]
    pub fn new(bias_rate: T, compliance: T, h: Real, relaxing: bool) -> Self {
        let substep_rate = bias_rate.constant(1.0 / h as f64);
        let zero = bias_rate.zero();
        // A relaxing pass leaves alone the points that have yet to land: their impact belongs to the next step.
        if relaxing {
            Self { bias_rate: zero, compliance: zero, substep_rate, idle_rate: bias_rate.constant(1e12) }
        } else {
            Self { bias_rate, compliance, substep_rate, idle_rate: substep_rate }
        }
    }

    /// A gap may close within the substep. Overlap is a spring.
    #[inline(always)]
    pub fn bias(self, gap: T, held: T, [give_cap, push_cap]: [T; 2]) -> T {
        let overlapping = (gap * self.bias_rate + (held * self.compliance).at_most(give_cap)).at_least(-push_cap);
        T::select(
            gap.above(gap.zero()),
            gap * T::select(held.above(gap.zero()), self.substep_rate, self.idle_rate),
            overlapping,
        )
    }
}
