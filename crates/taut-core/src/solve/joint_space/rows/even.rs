//! Of all the impulses that solve redundant rows, takes the least: min Σ (push² + k friction²).
//!
//! That is where equal springs would leave them once their friction had crept to rest. So equal wheels bear equal loads, and no
//! friction presses a body onto its support.

use std::ops::Range;

use super::{Group, Law, Rows};
use crate::Real;
use crate::constraint::friction;
use crate::lanes::Simd;
use crate::math::Num;
use crate::solve::joint_space::axis::DrivenAxis;
use crate::solve::joint_space::delassus::Column;
use crate::solve::joint_space::self_stress::HeldRow;

/// k. With no bound on it, a narrow wedge would be given any push at all in place of a little friction.
const FRICTION_COST: Real = 100.0;
/// A row whose speed is within this many times the aim is taken to be held.
const HELD: Real = 2.0;
/// The share of the aim by which a self-stress may change a speed.
const DISTURBANCE: Real = 0.1;
const MOST_PASSES: usize = 3;
/// The room of a row that is at its bound.
const LEAST_ROOM: Real = 0.02;

impl Rows {
    /// After a solve to within `aim`, does coordinate descent over the self-stresses. Returns whether it changed any.
    #[inline(always)]
    pub(super) fn even_out<S: Simd>(&mut self, s: S, axes: &[DrivenAxis], aim: Real) -> bool {
        self.list_held(axes, HELD * aim);
        let redundant = self.stresses.find(s, &self.matrix.columns, &self.diagonal, self.jacobians.len());
        for pass in 0..MOST_PASSES {
            if !self.descend(redundant.clone(), aim) {
                return pass > 0;
            }
        }
        true
    }

    fn descend(&mut self, redundant: Range<usize>, aim: Real) -> bool {
        let Self { groups, impulses, stresses, diagonal, .. } = self;
        let mut any = false;
        for place in redundant {
            let multiple = stresses.best_multiple(place, impulses, DISTURBANCE * aim);
            let speed = multiple.abs() * diagonal[stresses.rows[place].row];
            if speed <= aim {
                continue;
            }
            groups.iter_mut().for_each(|group| group.last_margin = group.margin(impulses));
            stresses.add(place, multiple, impulses);
            // A margin is concave, so it is still positive where its chord is zero.
            let mut share = 1.0;
            for group in groups.iter() {
                let slack = DISTURBANCE * aim * group.mass;
                let before = group.last_margin.at_least(-slack);
                let after = group.margin(impulses);
                if after < -slack {
                    share = ((before + slack) / (before - after)).at_most(share);
                }
            }
            if share < 1.0 {
                stresses.add(place, multiple * (share - 1.0), impulses);
            }
            any = true;
        }
        any
    }

    #[inline(always)]
    fn list_held(&mut self, axes: &[DrivenAxis], held: Real) {
        let Self { groups, impulses, speeds, stresses, .. } = self;
        let pushes = groups.iter().filter(|group| matches!(group.law, Law::Grip)).map(|group| impulses[group.first]);
        let per_push = pushes.fold(0.0, Real::at_least).reciprocal_or_zero();
        stresses.rows.clear();
        for group in groups.iter_mut().filter(|group| group.mass > 0.0) {
            let row = group.first;
            group.sticks = false;
            match group.law {
                Law::Grip if speeds[row] <= held => {
                    let load = impulses[row] * per_push;
                    stresses.rows.push(HeldRow { row, cost: 1.0, rest: 0.0, room: load + LEAST_ROOM });
                    group.sticks = load > Real::EPSILON && !friction::slides([speeds[row + 1], speeds[row + 2]], held);
                    // Friction is shared in proportion to load, which keeps it within the cones.
                    let cost = FRICTION_COST * load.reciprocal_or_zero();
                    for row in (row + 1..row + 3).filter(|_| group.sticks) {
                        stresses.rows.push(HeldRow { row, cost, rest: 0.0, room: load / FRICTION_COST });
                    }
                }
                Law::Hold { slack: 0.0 } => stresses.rows.push(HeldRow { row, cost: 0.0, rest: 0.0, room: 1.0 }),
                Law::Drive { axis, .. } => {
                    let lever = axes[axis].lever as Real;
                    let Some(bounds) = axes[axis].holding_impulses(speeds[row] as f64, (held / lever) as f64) else {
                        continue;
                    };
                    group.bounds = bounds.map(|bound| bound as Real);
                    let finite = group.bounds.map(|bound| if bound.is_finite() { bound } else { 0.0 });
                    let is_two_sided = group.bounds.iter().all(|bound| bound.is_finite());
                    let rest = (finite[0] + finite[1]) * if is_two_sided { 0.5 } else { 1.0 };
                    stresses.rows.push(HeldRow { row, cost: 1.0 / (lever * lever), rest, room: lever * lever });
                }
                Law::Grip | Law::Resist(_) | Law::Hold { .. } => {}
            }
        }
    }
}

impl Group {
    /// How far its impulse is within its bounds. The friction of a point that slides will follow its push.
    #[inline(always)]
    fn margin(&self, impulses: &Column) -> Real {
        let own = impulses[self.first];
        match self.law {
            Law::Grip if self.sticks => {
                let [along, across] = [impulses[self.first + 1], impulses[self.first + 2]];
                own - (along * along + across * across).sqrt()
            }
            Law::Grip => own,
            _ => (own - self.bounds[0]).at_most(self.bounds[1] - own),
        }
    }
}
