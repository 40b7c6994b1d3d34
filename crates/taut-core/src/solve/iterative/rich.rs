//! Contacts that bounce, resist rolling, have a moving surface or have their own stiffness.

use super::contacts::{ContactBatch, ContactSpring, ContactVector, MOST_ROUNDS};
use super::view::BatchView;
use crate::constraint::softness::Spring;
use crate::constraint::{friction, restitution};
use crate::lanes::{Four, LANES, Lanes, Mask, Simd, Wide};
use crate::math::Num;
use crate::solve::Problem;
use crate::{Real, Vec3};

#[derive(Clone, Default)]
pub(super) struct RichBatch {
    bias_rate: Lanes,
    compliance: Lanes,
    /// 1 where the surface has its own stiffness, else 0.
    springy: Lanes,
    restitution: Lanes,
    threshold: Lanes,
    /// The acceleration with which gravity and forces close the gap.
    closing: Lanes,
    rolling: Lanes,
    slip: Vec3<Lanes>,
    pub roll: [Lanes; 2],
    /// At the start of the substep.
    gaps: Four<Lanes>,
}

impl RichBatch {
    #[inline(never)]
    pub fn load(&mut self, view: &BatchView) {
        let Problem { context, timing, .. } = view.problem();
        let gravity = context.settings.gravity;
        for lane in 0..LANES {
            let manifold = view.manifold(lane);
            let extras = &context.extras[view.slot(lane) as usize];
            let spring = extras.softness.map_or(timing.contact, |softness| Spring::on_unit_mass(softness, timing.h));
            let bodies = context.pairs[manifold.pair as usize].bodies;
            let [a, b] = bodies.map(|body| context.bodies.get(body).acceleration(gravity));
            self.bias_rate.0[lane] = spring.bias_rate;
            self.compliance.0[lane] = spring.compliance;
            self.springy.0[lane] = if extras.softness.is_some() { 1.0 } else { 0.0 };
            self.restitution.0[lane] = extras.restitution;
            self.threshold.0[lane] =
                extras.threshold.unwrap_or(restitution::default_threshold(manifold.normal(), gravity, timing.dt));
            self.closing.0[lane] = -(b - a).dot(manifold.normal());
            self.rolling.0[lane] = extras.rolling;
            self.slip.set_lane(lane, extras.slip.into());
        }
    }

    #[inline(always)]
    pub fn roll<S: Simd>(&self, s: S) -> [Wide<S>; 2] {
        [self.roll[0].load(s), self.roll[1].load(s)]
    }

    /// One pass. A relaxing pass takes back the speed of pushing out, but leaves springs their due.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        s: S,
        batch: &mut ContactBatch,
        view: &mut BatchView,
        gaps: [Wide<S>; 4],
        h: Real,
        relaxing: bool,
    ) {
        let zero = Wide::splat(s, 0.0);
        let one = Wide::splat(s, 1.0);
        let endless = Wide::splat(s, 1e15);
        let springy = self.springy.load(s).above(zero);
        let firm = if relaxing { zero } else { one };
        let spring = ContactSpring::new(self.bias_rate.load(s), self.compliance.load(s), h, relaxing);
        let [give_cap, push_cap] = batch.caps(s);
        let caps = [Wide::select(springy, endless, give_cap), Wide::select(springy, endless, push_cap)];
        let share = Wide::select(springy, firm / (one + spring.compliance), one);
        batch.apply(
            s,
            view,
            #[inline(always)]
            |batch, mut velocity, active| {
                let mut normal = batch.solve_normal(
                    s,
                    &mut velocity.normal,
                    share * active,
                    #[inline(always)]
                    |i, held| spring.bias(gaps[i], held, caps),
                );
                normal += self.resist_rolling(s, batch, velocity.normal, active);
                ContactVector {
                    normal,
                    tangential: batch.solve_friction(
                        s,
                        velocity.tangential + self.slip.load(s) + batch.coupling.load(s) * normal,
                        active,
                    ),
                }
            },
        );
        self.gaps = Four(gaps).store();
    }

    /// A torque against the tilting, of at most `rolling` × load. Returns the change in normal impulse.
    #[inline(always)]
    fn resist_rolling<S: Simd>(
        &mut self,
        s: S,
        batch: &ContactBatch,
        velocity: Vec3<Wide<S>>,
        share: Wide<S>,
    ) -> Vec3<Wide<S>> {
        let block = batch.normal_block.load(s);
        let old = self.roll(s);
        let step = (block.diagonal.y.at_least(block.diagonal.z) + block.yz.abs()).reciprocal_or_zero();
        let wanted = [old[0] - velocity.y * step, old[1] - velocity.z * step];
        let new = friction::project(wanted, self.rolling.load(s) * batch.load(s));
        let active = share.above(share.zero());
        let new = [Wide::select(active, new[0], old[0]), Wide::select(active, new[1], old[1])];
        self.roll = [new[0].store(), new[1].store()];
        Vec3::new(step.zero(), new[0] - old[0], new[1] - old[1])
    }

    /// Gives the points that landed in this substep their rebound.
    #[inline(always)]
    pub fn bounce<S: Simd>(&mut self, s: S, batch: &mut ContactBatch, view: &mut BatchView, h: Real) {
        let zero = Wide::splat(s, 0.0);
        let one = Wide::splat(s, 1.0);
        let restitution = self.restitution.load(s);
        let struck = restitution.above(zero) & batch.load(s).above(zero);
        if !struck.any() {
            return;
        }
        let before = batch.relative(s, view.velocity_before(s, 0), view.velocity_before(s, 1)).normal;
        let mut biases = batch.gaps(s, view, true);
        let mut bounced = struck & !struck;
        let closing = self.closing.load(s);
        for (i, bias) in biases.iter_mut().enumerate() {
            let approach = -batch.lever(s, i).dot(before);
            let gap = self.gaps.0[i].load(s).at_least(zero);
            let landed = gap.below((approach + closing.at_least(zero) * h) * (1.001 * h));
            let bounces = struck & landed & approach.above(self.threshold.load(s));
            let rebound = restitution::rebound(restitution, approach, closing, gap);
            *bias = Wide::select(bounces, -rebound, bias.at_least(zero) * (1.0 / h));
            bounced = bounced | bounces;
        }
        if !bounced.any() {
            return;
        }
        let share = Wide::select(bounced, one, zero);
        for _ in 0..MOST_ROUNDS {
            batch.apply(
                s,
                view,
                #[inline(always)]
                |batch, mut velocity, active| {
                    let normal = batch.solve_normal(
                        s,
                        &mut velocity.normal,
                        share * active,
                        #[inline(always)]
                        |i, _| biases[i],
                    );
                    ContactVector {
                        normal,
                        tangential: batch.solve_friction(
                            s,
                            velocity.tangential + self.slip.load(s) + batch.coupling.load(s) * normal,
                            share * active,
                        ),
                    }
                },
            );
        }
        self.forget(s, batch, view, bounced);
    }

    /// An impact is over once it has bounced, so the next substep must not start from its impulses.
    #[inline(always)]
    fn forget<S: Simd>(&mut self, s: S, batch: &mut ContactBatch, view: &mut BatchView, lanes: Mask<S>) {
        let zero = Wide::splat(s, 0.0);
        let one = Wide::splat(s, 1.0);
        let gone = Wide::select(lanes, one, zero);
        let kept = Wide::select(lanes, zero, one);
        let held = batch.impulses(s, self.roll(s));
        let [change_a, change_b] =
            batch.responses(s, ContactVector { normal: held.normal * gone, tangential: held.tangential * gone });
        view.forget(s, 0, change_a);
        view.forget(s, 1, change_b);
        for (sum, impulse) in batch.impulse_sum.0.iter_mut().zip(&mut batch.impulse.0) {
            sum.add(s, impulse.load(s) * gone);
            *impulse = (impulse.load(s) * kept).store();
        }
        batch.friction_sum = (batch.friction_sum.load(s) + batch.friction.load(s) * gone).store();
        batch.friction = (batch.friction.load(s) * kept).store();
        self.roll = [(self.roll[0].load(s) * kept).store(), (self.roll[1].load(s) * kept).store()];
    }
}
