//! Contacts that bounce, resist rolling, have a moving surface or have their own stiffness.

use super::arrange::Seats;
use super::contacts::{ContactBatch, Six, Spring, shrink};
use super::rows::Rows;
use super::timing::{Firmness, Timing};
use crate::contact::{Extras, Manifold};
use crate::lanes::{Four, Lanes, Mask, Simd, Wide};
use crate::math::Num;
use crate::{Real, Vec3};

/// A bounce has no later pass to put it right, so its points get more than one.
const BOUNCE_ROUNDS: usize = 4;

#[derive(Clone, Default)]
pub(super) struct RichBatch {
    speed: Lanes,
    leak: Lanes,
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

/// The approach speed below which a contact does not bounce: what gravity adds in two steps, or a tenth of that for a
/// contact that gravity does not close.
pub fn bounce_threshold(manifold: &Manifold, extras: &Extras, gravity: Vec3, dt: Real) -> Real {
    let pull = gravity.dot(manifold.axes()[0]).abs().at_least(0.1 * gravity.length());
    extras.threshold.unwrap_or(2.0 * pull * dt)
}

impl RichBatch {
    /// `pull` is B's acceleration less A's.
    pub fn admit(
        &mut self,
        lane: usize,
        manifold: &Manifold,
        extras: &Extras,
        pull: Vec3,
        gravity: Vec3,
        timing: &Timing,
    ) {
        let firmness = extras.softness.map_or(timing.contact, |softness| Firmness::new(softness, timing.h));
        (self.speed.0[lane], self.leak.0[lane]) = (firmness.speed, firmness.leak);
        self.springy.0[lane] = if extras.softness.is_some() { 1.0 } else { 0.0 };
        self.restitution.0[lane] = extras.restitution;
        self.threshold.0[lane] = bounce_threshold(manifold, extras, gravity, timing.dt);
        self.closing.0[lane] = -pull.dot(manifold.axes()[0]);
        self.rolling.0[lane] = extras.rolling;
        self.slip.set_lane(lane, Vec3::new(extras.slip[0], extras.slip[1], 0.0));
    }

    #[inline(always)]
    pub fn roll<S: Simd>(&self, s: S) -> [Wide<S>; 2] {
        [self.roll[0].load(s), self.roll[1].load(s)]
    }

    /// One pass. A relaxing pass takes back the speed of pushing out, but leaves springs their due.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    pub fn solve<S: Simd>(
        &mut self,
        s: S,
        batch: &mut ContactBatch,
        seats: &Seats,
        rows: &Rows,
        gaps: [Wide<S>; 4],
        h: Real,
        relaxing: bool,
    ) {
        let (zero, one, endless) = (Wide::splat(s, 0.0), Wide::splat(s, 1.0), Wide::splat(s, 1e15));
        let springy = self.springy.load(s).above(zero);
        let firm = if relaxing { zero } else { one };
        let spring = Spring::new(self.speed.load(s), self.leak.load(s), h, relaxing);
        let [leak_cap, push_cap] = batch.caps(s);
        let caps = [Wide::select(springy, endless, leak_cap), Wide::select(springy, endless, push_cap)];
        let share = Wide::select(springy, firm / (one + spring.leak), one);
        batch.act(
            s,
            seats,
            rows,
            #[inline(always)]
            |batch, mut velocity, active| {
                let mut press = batch.push_apart(
                    s,
                    &mut velocity.press,
                    share * active,
                    #[inline(always)]
                    |i, held| spring.bias(gaps[i], held, caps),
                );
                press += self.resist_rolling(s, batch, velocity.press, active);
                Six {
                    press,
                    slide: batch.rub(s, velocity.slide + self.slip.load(s) + batch.drag.load(s) * press, active),
                }
            },
        );
        self.gaps = Four(gaps).store();
    }

    /// A torque against the tilting, of at most `rolling` × load. Returns the change in pressing impulse.
    #[inline(always)]
    fn resist_rolling<S: Simd>(
        &mut self,
        s: S,
        batch: &ContactBatch,
        velocity: Vec3<Wide<S>>,
        share: Wide<S>,
    ) -> Vec3<Wide<S>> {
        let (press, old) = (batch.press.load(s), self.roll(s));
        let step = (press.diagonal.y.at_least(press.diagonal.z) + press.yz.abs()).reciprocal_or_zero();
        let wanted = Vec3::new(step.zero(), old[0] - velocity.y * step, old[1] - velocity.z * step);
        let new = wanted * shrink(wanted.length(), self.rolling.load(s) * batch.load(s));
        let new = Vec3::select(share.above(share.zero()), new, Vec3::new(new.x, old[0], old[1]));
        self.roll = [new.y.store(), new.z.store()];
        Vec3::new(new.x, new.y - old[0], new.z - old[1])
    }

    /// Newton's law of impact for the points that landed in this substep: speed' = e √(approach² + 2 a gap), the root being
    /// the speed at which the point really arrived.
    #[inline(always)]
    pub fn bounce<S: Simd>(&mut self, s: S, batch: &mut ContactBatch, seats: &Seats, rows: &Rows, h: Real) {
        let (zero, one, restitution) = (Wide::splat(s, 0.0), Wide::splat(s, 1.0), self.restitution.load(s));
        let struck = restitution.above(zero) & batch.load(s).above(zero);
        if !struck.any() {
            return;
        }
        let before = batch.relative(s, rows.before(s, &seats.ends[0]), rows.before(s, &seats.ends[1])).press;
        let (mut biases, mut bounced, closing) =
            (batch.gaps(s, seats, rows, true), struck & !struck, self.closing.load(s));
        for (i, bias) in biases.iter_mut().enumerate() {
            let (approach, gap) = (-batch.lever(s, i).dot(before), self.gaps.0[i].load(s).at_least(zero));
            let landed = gap.below((approach + closing.at_least(zero) * h) * (1.001 * h));
            let bounces = struck & landed & approach.above(self.threshold.load(s));
            let arrival = (approach * approach + closing * gap * 2.0).at_least(zero).sqrt();
            *bias = Wide::select(bounces, -restitution * arrival, bias.at_least(zero) * (1.0 / h));
            bounced = bounced | bounces;
        }
        if !bounced.any() {
            return;
        }
        let share = Wide::select(bounced, one, zero);
        for _ in 0..BOUNCE_ROUNDS {
            batch.act(
                s,
                seats,
                rows,
                #[inline(always)]
                |batch, mut velocity, active| {
                    let press = batch.push_apart(
                        s,
                        &mut velocity.press,
                        share * active,
                        #[inline(always)]
                        |i, _| biases[i],
                    );
                    Six {
                        press,
                        slide: batch.rub(
                            s,
                            velocity.slide + self.slip.load(s) + batch.drag.load(s) * press,
                            share * active,
                        ),
                    }
                },
            );
        }
        self.forget(s, batch, seats, rows, bounced);
    }

    /// An impact is over once it has bounced, so the next substep must not start from its impulses.
    #[inline(always)]
    fn forget<S: Simd>(&mut self, s: S, batch: &mut ContactBatch, seats: &Seats, rows: &Rows, lanes: Mask<S>) {
        let (zero, one) = (Wide::splat(s, 0.0), Wide::splat(s, 1.0));
        let (gone, kept, held) =
            (Wide::select(lanes, one, zero), Wide::select(lanes, zero, one), batch.held(s, self.roll(s)));
        let [kick_a, kick_b] = batch.kicks(s, Six { press: held.press * gone, slide: held.slide * gone });
        rows.forget(s, &seats.ends[0], kick_a);
        rows.forget(s, &seats.ends[1], kick_b);
        for (sum, impulse) in batch.impulse_sum.0.iter_mut().zip(&mut batch.impulse.0) {
            super::rows::add(s, sum, impulse.load(s) * gone);
            *impulse = (impulse.load(s) * kept).store();
        }
        batch.friction_sum = (batch.friction_sum.load(s) + batch.friction.load(s) * gone).store();
        batch.friction = (batch.friction.load(s) * kept).store();
        self.roll = [(self.roll[0].load(s) * kept).store(), (self.roll[1].load(s) * kept).store()];
    }
}
