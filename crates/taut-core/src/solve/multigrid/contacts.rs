//! Contacts, eight manifolds at a time, as springs about their latest impulses: λ' = λ + W (target − speed).
//!
//! W follows the load, so every contact gives by the same speed if its load doubles, whatever the bodies weigh. As the
//! impulses settle, that give vanishes (the method of multipliers).

use super::graph::Edge;
use super::nodes::{Place, Rows, Wrench};
use super::tuning::{LEAST_WEIGHT, Limits, OWN_GIVE, SLOP, Tuning, Violation};
use crate::cache::{ABSENT, Arms, Class, ContactFrame, FrictionForces, Manifold, Offsets, Points};
use crate::constraint::friction;
use crate::constraint::softness::Spring;
use crate::dynamics::Twist;
use crate::lanes::{Four, LANES, Lanes, Part, Simd, Wide, gather_record, record, rows_of};
use crate::math::{Mat3, Num, Sym3};
use crate::solve::block::{self, Block, Six, ZERO_BLOCK};
use crate::solve::timing::recovery_rate;
use crate::solve::{Problem, Solution};
use crate::{Real, Vec3};

record! {
    /// Velocities or impulses at a manifold's centre, of B relative to A.
    ContactVector<T> {
        /// Along the normal, and about the two tangents.
        normal: Vec3<T>,
        /// Along the two tangents, and about the normal.
        tangential: Vec3<T>,
    }
}

#[derive(Clone, Default)]
pub(super) struct ContactBatch {
    /// Idle lanes are between two nodes at rest.
    ends: [[u32; LANES]; 2],
    /// The normal and the two tangents.
    axes: Mat3<Lanes>,
    arms: [Vec3<Lanes>; 2],
    /// From the island's origin.
    centre: Vec3<Lanes>,
    offsets: Offsets<Lanes>,
    /// At the start of the step.
    gaps: Four<Lanes>,
    /// The speed below which each point pushes.
    targets: Four<Lanes>,
    /// Zero unless the surface has its own stiffness.
    compliance: Lanes,
    /// The greatest tangential impulses for each unit of load. Measured in these, the friction limit is a ball.
    scale: Vec3<Lanes>,
    /// What moving surfaces add.
    slip: Vec3<Lanes>,
    /// Half the least width of the thinner body.
    size: Lanes,
    /// The weight of a point that bears nothing yet.
    least_weight: Lanes,
    starting_speeds: ContactVector<Lanes>,
    speeds: ContactVector<Lanes>,
    impulses: Four<Lanes>,
    /// Scaled.
    friction: Vec3<Lanes>,
    /// How those fall as the speeds rise, in the linear model.
    weights: Four<Lanes>,
    friction_weight: Lanes,
    /// The mass, between the two bodies, that keeps a pinched one from toppling or slipping out faster than a step can follow.
    extra_mass: Lanes,
    /// One bit for each lane that has a part in the linear model.
    pub modelled: u8,
    pub violation: Violation<Lanes>,
    /// On A and on B, lane by lane.
    pub wrenches: [[Lanes; LANES]; 2],
}

macro_rules! gather {
    ($s:ident, |$lane:ident| $row:expr) => {
        gather_record(
            $s,
            #[inline(always)]
            |$lane| $row,
        )
    };
}

impl ContactBatch {
    /// Takes in up to eight manifolds and their last forces.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        s: S,
        problem: &Problem,
        solution: &Solution,
        edges: &[Edge],
        rows: &Rows,
        limits: &Limits,
    ) {
        let dt = problem.timing.dt;
        let resting = problem.slots.len() as u32;
        let mut manifolds = [solution.read_manifold(edges[0].index as usize); LANES];
        let mut present = Lanes::ZERO;
        self.ends = [[resting; LANES]; 2];
        for (lane, edge) in edges.iter().enumerate() {
            manifolds[lane] = solution.read_manifold(edge.index as usize);
            present.0[lane] = 1.0;
            self.ends[0][lane] = edge.ends[0];
            self.ends[1][lane] = edge.ends[1];
        }
        let present = present.load(s);
        let zero = present.zero();
        let frame: ContactFrame<_> = gather!(s, |lane| &manifolds[lane].frame);
        let arms: Arms<_> = gather!(s, |lane| &manifolds[lane].arms);
        let offsets: Offsets<_> = gather!(s, |lane| &manifolds[lane].offsets);
        let points: Points<_> = gather!(s, |lane| &manifolds[lane].points);
        let last: FrictionForces<_> = gather!(s, |lane| &manifolds[lane].friction);
        let a: Place<Wide<S>> = self.gather(s, &rows.places, 0);
        let b: Place<Wide<S>> = self.gather(s, &rows.places, 1);

        // Both bodies are pushed at one point, which is the lighter one's.
        let is_on_b = b.inverse_mass.above(a.inverse_mass);
        let between = b.centre - a.centre;
        self.arms[0] = Vec3::select(is_on_b, arms.b + between, arms.a).store();
        self.arms[1] = Vec3::select(is_on_b, arms.b, arms.a - between).store();
        self.centre = Vec3::select(is_on_b, b.centre + arms.b, a.centre + arms.a).store();
        self.axes = Mat3 { x: frame.normal, y: frame.tangent, z: frame.normal.cross(frame.tangent) }.store();
        self.offsets = offsets.store();
        let scale = Vec3::new(frame.along, frame.across, arms.twist);
        let size = Wide::select(present.above(zero), a.size.at_most(b.size), zero.constant(1.0));
        self.scale = scale.store();
        self.size = size.store();
        self.least_weight = (a.split_mass.at_least(b.split_mass) * LEAST_WEIGHT).store();

        let slop = size * (SLOP * problem.islands[0].tolerance);
        let duration = present * dt;
        let [w, x, y, z] = points.force.0;
        let squeeze = ((w + x) + (y + z)) * duration * (a.inverse_mass + b.inverse_mass);
        let lightness = arms.push_speed / squeeze.at_least(arms.push_speed);
        let fastest = arms.push_speed * lightness.at_least(Wide::splat(s, 1.0 / limits.layers));
        for i in 0..4 {
            let gap = Wide::select(present.above(zero), points.separation.0[i], zero.constant(ABSENT as f64));
            let recovery = ((-gap - slop * 0.5) * recovery_rate(dt)).at_most(fastest);
            let approach = (slop - gap).at_most(zero) * (1.0 / dt);
            self.targets.0[i] = Wide::select(gap.below(-slop), recovery, approach).store();
            self.gaps.0[i] = gap.store();
            self.impulses.0[i] = (points.force.0[i] * duration).store();
        }
        let unscale =
            Vec3::new(scale.x.reciprocal_or_zero(), scale.y.reciprocal_or_zero(), scale.z.reciprocal_or_zero());
        let friction = last.force.scaled(unscale) * duration;
        self.friction = Vec3::from(friction::project(friction.to_array(), self.load_of(s))).store();
        self.compliance = Lanes::ZERO;
        self.slip = Vec3::default();
        self.extra_mass = Lanes::ZERO;
        for (lane, edge) in edges.iter().enumerate().filter(|&(lane, _)| manifolds[lane].rich) {
            self.load_extras(problem, lane, edge, manifolds[lane]);
        }
        self.speeds = self.relative(s, rows).store();
        self.starting_speeds = self.speeds;
        self.review(s);
    }

    #[inline(never)]
    fn load_extras(
        &mut self,
        Problem { context, timing, constraints, .. }: &Problem,
        lane: usize,
        edge: &Edge,
        manifold: &Manifold,
    ) {
        let constraint = &constraints[edge.index as usize];
        debug_assert!(constraint.class == Class::RichContact);
        let extras = &context.extras[constraint.slot as usize];
        self.slip.set_lane(lane, extras.slip.into());
        let Some(softness) = extras.softness else { return };
        let spring = Spring::on_unit_mass(softness, timing.dt);
        let inverse_mass = (0..2).map(|side| {
            let body = context.bodies.get(constraint.bodies[side]);
            let lever = self.arms[side].lane(lane).cross(manifold.normal());
            body.model.inverse_mass + lever.dot(body.world_inverse_inertia() * lever)
        });
        self.compliance.0[lane] = spring.compliance * inverse_mass.sum::<Real>();
        for (target, gap) in self.targets.0.iter_mut().zip(manifold.points.unpack::<Points<Real>>().separation.0) {
            target.0[lane] = -gap * if gap > 0.0 { 1.0 / timing.dt } else { spring.bias_rate };
        }
    }

    #[inline(always)]
    fn gather<S: Simd, R: Part<Wide<S>>>(&self, s: S, rows: &[Lanes], side: usize) -> R {
        gather!(s, |lane| &rows[self.ends[side][lane] as usize])
    }

    #[inline(always)]
    fn relative<S: Simd>(&self, s: S, rows: &Rows) -> ContactVector<Wide<S>> {
        let a: Twist<Wide<S>> = self.gather(s, &rows.velocities, 0);
        let b: Twist<Wide<S>> = self.gather(s, &rows.velocities, 1);
        let axes = self.axes.load(s);
        let along = axes.transposed_times(b.at(self.arms[1].load(s)) - a.at(self.arms[0].load(s)));
        let about = axes.transposed_times(b.angular - a.angular);
        ContactVector { normal: Vec3::new(along.x, about.y, about.z), tangential: Vec3::new(along.y, along.z, about.x) }
    }

    /// The normal impulse of a unit push at a point, which is also how its speed follows from the normal velocities.
    #[inline(always)]
    fn lever<S: Simd>(&self, s: S, point: usize) -> Vec3<Wide<S>> {
        Vec3::new(Wide::splat(s, 1.0), self.offsets.y.0[point].load(s), -self.offsets.x.0[point].load(s))
    }

    #[inline(always)]
    fn load_of<S: Simd>(&self, s: S) -> Wide<S> {
        let [a, b, c, d] = self.impulses.load(s).0;
        (a + b) + (c + d)
    }

    /// How much faster a point would have to part, at its present impulse.
    #[inline(always)]
    fn shortfall<S: Simd>(&self, s: S, point: usize) -> Wide<S> {
        let speed = self.lever(s, point).dot(self.speeds.normal.load(s));
        self.targets.0[point].load(s) - speed - self.compliance.load(s) * self.impulses.0[point].load(s)
    }

    #[inline(always)]
    fn scaled_slip<S: Simd>(&self, s: S) -> Vec3<Wide<S>> {
        (self.speeds.tangential.load(s) + self.slip.load(s)).scaled(self.scale.load(s))
    }

    /// Measures how far its speeds and impulses are from the laws of contact, and gives its wrenches.
    #[inline(always)]
    fn review<S: Simd>(&mut self, s: S) {
        let zero = Wide::splat(s, 0.0);
        let load = self.load_of(s);
        let slip = self.scaled_slip(s);
        // Zero where it sticks, and where friction is at its limit and against the slip.
        let lost_work = self.friction.load(s).dot(slip) + load * slip.length();
        let mut violation = Violation { work: lost_work, load, worst: lost_work * load.reciprocal_or_zero() };
        for i in 0..4 {
            let impulse = self.impulses.0[i].load(s);
            let shortfall = self.shortfall(s, i);
            let speed = Wide::select(impulse.above(zero), shortfall.abs(), shortfall.at_least(zero));
            let to_come = shortfall.at_least(zero) * (self.least_weight.load(s) * (0.25 / LEAST_WEIGHT));
            violation.work += (impulse + to_come) * speed;
            violation.load += to_come;
            violation.worst = violation.worst.at_least(speed);
        }
        self.violation = violation.store();
        self.give_wrenches(s, load);
    }

    #[inline(always)]
    fn give_wrenches<S: Simd>(&mut self, s: S, load: Wide<S>) {
        let ContactVector { mut normal, mut tangential } = self.inertial_impulses(s);
        for i in 0..4 {
            normal += self.lever(s, i) * self.impulses.0[i].load(s);
        }
        tangential += self.friction.load(s).scaled(self.scale.load(s));
        let axes = self.axes.load(s);
        let force = axes * Vec3::new(normal.x, tangential.x, tangential.y);
        let couple = axes * Vec3::new(tangential.z, normal.y, normal.z);
        let on_a = rows_of(s, Wrench { force: -force, torque: force.cross(self.arms[0].load(s)) - couple, load });
        let on_b = rows_of(s, Wrench { force, torque: self.arms[1].load(s).cross(force) + couple, load });
        for lane in 0..LANES {
            self.wrenches[0][lane] = on_a[lane].store();
            self.wrenches[1][lane] = on_b[lane].store();
        }
    }

    /// Those of its extra mass, which resists any change of slip, tilt or twist.
    #[inline(always)]
    fn inertial_impulses<S: Simd>(&self, s: S) -> ContactVector<Wide<S>> {
        let mass = self.extra_mass.load(s);
        let inertia = mass * self.size.load(s) * self.size.load(s);
        let start = self.starting_speeds.load(s);
        let now = self.speeds.load(s);
        ContactVector {
            normal: (start.normal - now.normal).scaled(Vec3::new(mass.zero(), inertia, inertia)),
            tangential: (start.tangential - now.tangential).scaled(Vec3::new(mass, mass, inertia)),
        }
    }

    /// Chooses the linear model, and takes its impulses at the present speeds. A point is in it if it pushes or sinks in.
    #[inline(always)]
    pub fn linearise<S: Simd>(&mut self, s: S, tuning: &Tuning) {
        let zero = Wide::splat(s, 0.0);
        let load = self.load_of(s);
        let give = self.violation.worst.load(s) * OWN_GIVE + Wide::splat(s, tuning.give);
        let rigid = load / give + self.least_weight.load(s);
        let weight = rigid / (rigid * self.compliance.load(s) + zero.constant(1.0));
        let mut any = zero.below(zero);
        for i in 0..4 {
            let impulse = self.impulses.0[i].load(s);
            let shortfall = self.shortfall(s, i);
            let active = impulse.above(zero) | shortfall.above(Wide::splat(s, tuning.least_shortfall));
            self.weights.0[i] = Wide::select(active, weight, zero).store();
            self.impulses.0[i] = Wide::select(active, impulse + weight * shortfall, zero).store();
            any = any | active;
        }
        self.modelled = any.bits();
        self.linearise_friction(s, Wide::select(any, rigid * 2.0, zero), load);
        // A load λ at a lever l has a geometric stiffness of about λ / (l dt). The floor covers the weights' rounding.
        let extra_mass = (load * tuning.dt / self.size.load(s)).at_least(rigid * (8.0 * Real::EPSILON));
        self.extra_mass = Wide::select(any, extra_mass, zero).store();
        self.give_wrenches(s, load);
    }

    /// The slope of a slide is zero along it, which would overshoot where the slide is about to stop. So it is a damper's.
    #[inline(always)]
    fn linearise_friction<S: Simd>(&mut self, s: S, weight: Wide<S>, limit: Wide<S>) {
        let trial = self.friction.load(s) - self.scaled_slip(s) * weight;
        let length = trial.length();
        let share = Wide::select(length.above(limit), limit * length.reciprocal_or_zero(), limit.constant(1.0));
        self.friction_weight = (weight * share).store();
        self.friction = (trial * share).store();
    }

    /// Takes the linear model's impulses at new velocities, as far as the laws of contact allow them.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, s: S, rows: &Rows, limits: &Limits) {
        let old = self.speeds.load(s);
        let new = self.relative(s, rows);
        for i in 0..4 {
            let rise = self.lever(s, i).dot(new.normal - old.normal);
            let impulse = self.impulses.0[i].load(s) - self.weights.0[i].load(s) * rise;
            self.impulses.0[i] =
                impulse.at_least(impulse.zero()).at_most(Wide::splat(s, limits.impulse)).flushed().store();
        }
        let rise = (new.tangential - old.tangential).scaled(self.scale.load(s));
        let friction = self.friction.load(s) - rise * self.friction_weight.load(s);
        self.friction = Vec3::from(friction::project(friction.to_array(), self.load_of(s))).flushed().store();
        self.speeds = new.store();
        self.review(s);
    }

    /// Jᵀ W J of one lane, about the island's origin.
    #[inline(always)]
    pub fn spring(&self, lane: usize) -> Block {
        let of = |lanes: &Lanes| lanes.0[lane] as f64;
        let mass = of(&self.extra_mass);
        let inertia = mass * of(&self.size) * of(&self.size);
        let mut normal = Sym3::from_diagonal(Vec3::new(0.0, inertia, inertia));
        for i in 0..4 {
            let lever = Vec3::new(1.0, of(&self.offsets.y.0[i]), -of(&self.offsets.x.0[i]));
            let own = Sym3 { diagonal: lever.scaled(lever), xy: lever.y, xz: lever.z, yz: lever.y * lever.z };
            normal = normal + own.scaled(of(&self.weights.0[i]));
        }
        let scale = self.scale.lane(lane).to_f64();
        let tangential =
            Sym3::from_diagonal(scale.scaled(scale) * of(&self.friction_weight) + Vec3::new(mass, mass, inertia));
        let centre = self.centre.lane(lane).to_f64();
        let [n, x, y] = [&self.axes.x, &self.axes.y, &self.axes.z].map(|axis| axis.lane(lane).to_f64());
        let along = |axis: Vec3<f64>| block::join(axis, centre.cross(axis));
        let about = |axis: Vec3<f64>| block::join(Vec3::default(), axis);
        let rows: [Six; 6] = [along(n), about(x), about(y), along(x), along(y), about(n)];
        let mut spring = ZERO_BLOCK;
        block::add_product(&mut spring, &rows, &block::weigh(&[normal, tangential], &rows));
        spring
    }

    /// Its points' gaps at the end of a step at these normal speeds.
    #[inline(always)]
    fn last_gaps<S: Simd>(&self, s: S, speeds: Vec3<Wide<S>>, dt: Real) -> Four<Wide<S>> {
        let mut gaps = self.gaps.load(s);
        for i in 0..4 {
            gaps.0[i] += self.lever(s, i).dot(speeds) * dt;
        }
        gaps
    }

    /// Gives the manifolds their forces and gaps. Unless the step `is_final`, a rigid point's gap is the one that would close at
    /// its target speed, so that the sweeps aim for the same.
    #[inline(always)]
    pub fn store<S: Simd>(&self, s: S, solution: &mut Solution, edges: &[Edge], dt: Real, is_final: bool) {
        let zero = Wide::splat(s, 0.0);
        let rate = Wide::splat(s, 1.0 / dt);
        let mut points = Points { separation: self.gaps.load(s), force: self.impulses.load(s) };
        let last = self.last_gaps(s, self.speeds.normal.load(s), dt);
        let is_soft = self.compliance.load(s).above(zero);
        for i in 0..4 {
            let aimed = Wide::select(is_soft, points.separation.0[i], self.targets.0[i].load(s) * -dt);
            points.separation.0[i] = if is_final { last.0[i] } else { aimed };
            points.force.0[i] = points.force.0[i] * rate;
        }
        let force = self.friction.load(s).scaled(self.scale.load(s)) * rate;
        let friction = rows_of(s, FrictionForces { force, roll_x: zero, roll_y: zero, mean: force });
        let points = rows_of(s, points);
        for (lane, edge) in edges.iter().enumerate() {
            let manifold = solution.manifold(edge.index as usize);
            manifold.points = points[lane].store();
            manifold.friction = friction[lane].store();
            manifold.loads = manifold.points.unpack::<Points<Real>>().force.0;
        }
    }

    /// Gives the manifolds their true gaps at the rows' velocities. Returns the same as [`overlap`](Self::overlap).
    #[inline(always)]
    pub fn store_gaps<S: Simd>(
        &self,
        s: S,
        solution: &mut Solution,
        edges: &[Edge],
        rows: &Rows,
        dt: Real,
    ) -> [Wide<S>; 2] {
        let gaps = self.last_gaps(s, self.relative(s, rows).normal, dt);
        for (edge, gaps) in edges.iter().zip(rows_of(s, gaps)) {
            solution.manifold(edge.index as usize).points.0[..4].copy_from_slice(&gaps.store().0[..4]);
        }
        self.deepest(s, gaps)
    }

    /// Its deepest overlap at the end of the step, and that over its size.
    #[inline(always)]
    pub fn overlap<S: Simd>(&self, s: S, dt: Real) -> [Wide<S>; 2] {
        self.deepest(s, self.last_gaps(s, self.speeds.normal.load(s), dt))
    }

    #[inline(always)]
    fn deepest<S: Simd>(&self, s: S, Four([a, b, c, d]): Four<Wide<S>>) -> [Wide<S>; 2] {
        let depth = -a.at_most(b).at_most(c.at_most(d)).at_most(a.zero());
        [depth, depth / self.size.load(s)]
    }

    /// That of a moving surface, and of a spring of its own.
    #[inline(always)]
    pub fn driving_work<S: Simd>(&self, s: S) -> Wide<S> {
        let mut pushing = Wide::splat(s, 0.0);
        for i in 0..4 {
            pushing += self.impulses.0[i].load(s) * self.lever(s, i).dot(self.speeds.normal.load(s));
        }
        let zero = pushing.zero();
        let dragging = self.friction.load(s).scaled(self.scale.load(s)).dot(self.slip.load(s)).abs();
        dragging + Wide::select(self.compliance.load(s).above(zero), pushing.at_least(zero), zero)
    }

    /// Σ λ² / m, where m is the mass that a contact's two bodies have between them.
    #[inline(always)]
    pub fn strain<S: Simd>(&self, s: S, rows: &Rows) -> Wide<S> {
        let a: Place<Wide<S>> = self.gather(s, &rows.places, 0);
        let b: Place<Wide<S>> = self.gather(s, &rows.places, 1);
        let load = self.load_of(s);
        load * (load * (a.inverse_mass + b.inverse_mass))
    }
}
