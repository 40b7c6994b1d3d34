//! One island through one step, with as many substeps as its error calls for.
//!
//! A substep is half a drift, a kick and half a drift (Moreau, "Unilateral contact and dry friction in finite freedom
//! dynamics", 1988). It is of second order, and needs one factorisation.

use super::finish::Start;
use super::kick::Tuning;
use super::{JointSpaceIsland, Ledger};
use crate::cache::{ErrorEstimate, Signal};
use crate::constraint::tension::GREATEST_TURN;
use crate::lanes::Simd;
use crate::math::Num;
use crate::model::Solver;
use crate::solve::block;
use crate::solve::subset::Subset;
use crate::solve::timing::recovery_rate;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::{Real, with_lanes};

/// With more than this many times the usual substeps, the sparse solver is no dearer.
const MOST_SUBSTEPS: u32 = 8;
/// The share of a joint's allowed gap by which rows may be off in a step, and which an overlap may keep.
const SLOP: Real = 0.1;
/// Bodies whose velocities are this near to what their joints allow, as a share, differ by rounding alone.
const CONSISTENT: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    /// The island has joints, bodies or contacts of other kinds, or its joints are open.
    Unsuited,
    /// It could not keep within the tolerance, or met another island.
    Passing,
}

impl JointSpaceIsland {
    /// Solves all of an island that is the `subset`. If it fails, the bodies and constraints are as they were.
    pub fn solve(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        subset: &mut Subset,
        budget: u64,
    ) -> Result<(), Failure> {
        let settings = problem.context.settings;
        if problem.islands[0].driven || settings.joint_softness.is_some() || settings.contact_softness.is_some() {
            return Err(Failure::Unsuited);
        }
        self.work = 0;
        // Being of second order, it may need only half the substeps that the iterative solver does.
        let usual = problem.timing.substeps;
        let fewest = if settings.solver == Solver::Auto { usual.div_ceil(2) } else { usual };
        let mut halvings = solution.records[0].history.joint_space_halvings.min(MOST_SUBSTEPS as u8);
        while fewest << halvings <= MOST_SUBSTEPS * usual && self.work < budget / 2 {
            let substeps = fewest << halvings;
            let error = self.attempt(problem, solution, subset, substeps)?;
            if error.ratio <= 1.0 {
                self.store(problem, solution, error, substeps);
                // Doubling the substeps' length would quadruple the error.
                solution.records[0].history.joint_space_halvings =
                    halvings.saturating_sub(u8::from(error.ratio < 0.25));
                return Ok(());
            }
            if error.ratio == Real::MAX {
                break;
            }
            halvings += 1;
        }
        solution.records[0].history.joint_space_halvings = 1;
        Err(Failure::Passing)
    }

    /// Takes the step, or as much of it as shows that its error is too great.
    fn attempt(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        subset: &mut Subset,
        substeps: u32,
    ) -> Result<ErrorEstimate, Failure> {
        self.assemble(problem, solution, subset).ok_or(Failure::Unsuited)?;
        self.articulated.fit(self.linkage.freedoms.len());
        self.open_ledgers(problem);
        subset.forget_immovable();
        self.collisions.load_touching(problem, solution, subset);
        self.start_detection(problem, substeps).ok_or(Failure::Unsuited)?;
        let start = self.starting_state(problem, solution);
        let error = with_lanes!(problem.context.level, s => self.advance(s, problem, subset, substeps, &start));
        let error = error.ok_or(Failure::Passing)?;
        Ok(if error.ratio > 1.0 { error } else { error.worse(self.finish(problem, &start, substeps)) })
    }

    /// Notes each link's momentum. If the bodies do not move as their joints allow, the rates become those which keep it.
    fn open_ledgers(&mut self, problem: &Problem) {
        let Self { linkage, articulated, ledgers, axes, .. } = self;
        let mut misfit = 0.0;
        let mut kinetic = 0.0;
        ledgers.clear();
        ledgers.push(Ledger::default());
        for (index, link) in linkage.links.iter().enumerate().skip(1) {
            let state = problem.context.bodies.get(link.slot).state;
            let own = (state.linear.to_f64(), state.angular.to_f64());
            let (linear, angular) = linkage.velocities_of(index);
            misfit += link.kinetic_energy((own.0 - linear, own.1 - angular));
            kinetic += link.kinetic_energy(own);
            ledgers.push(Ledger {
                momentum: link.momentum(own),
                centre: link.centre,
                pivot: link.pivot,
                ..Ledger::default()
            });
        }
        self.work_done = 0.0;
        self.dissipated = 0.0;
        self.lost = 0.0;
        if misfit > CONSISTENT * CONSISTENT * kinetic {
            for (index, (link, ledger)) in linkage.links.iter().zip(&*ledgers).enumerate() {
                let lack = block::difference(&ledger.momentum, &link.momentum(linkage.velocities_of(index)));
                block::add_scaled(&mut articulated.wrenches[link.carrier], &lack, 1.0);
            }
            let armature =
                |freedom: usize| axes.iter().find(|axis| axis.freedom == freedom).map_or(0.0, |axis| axis.armature);
            articulated.factor(linkage, |freedom, _| armature(freedom));
            articulated.apply(&mut linkage.freedoms);
        }
    }

    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        s: S,
        problem: &Problem,
        subset: &mut Subset,
        substeps: u32,
        start: &Start,
    ) -> Option<ErrorEstimate> {
        let tolerances = Tolerances::new(problem, 0);
        let dt = problem.timing.dt;
        let h = dt as f64 / f64::from(substeps);
        let thickness = problem.islands[0].mean_thickness;
        let tuning = Tuning {
            h,
            recovery: recovery_rate(dt) as f64,
            slop: (SLOP * tolerances.gap(1.0)) as f64,
            share: tolerances.share,
            bounds: [SLOP * tolerances.creep(thickness), tolerances.gap(thickness) / dt],
            least_give: 1e-6 / start.mass as Real,
        };
        let mut error = ErrorEstimate::NONE;
        let key = problem.islands[0].key;
        for substep in 0..=substeps {
            let past = if substep % substeps == 0 { 0.5 * h } else { h };
            self.linkage.drift(past);
            if substep == substeps {
                break;
            }
            self.follow(past);
            self.prepare_kick(&tuning);
            // New targets and forces make the first kick unlike the last step's. So it is tried, and contacts are sought its way.
            // So are the others, unless the fewest substeps do.
            let is_tried = substep == 0 || substeps >= problem.timing.substeps;
            if is_tried {
                self.start_warm(h);
            }
            let findings = self.detect(s, problem, subset, (f64::from(substep) + 0.5) * h, h)?;
            if is_tried {
                self.end_trial();
            }
            let slot = |place: u32| subset.bodies.get(place as usize).copied().unwrap_or(key);
            let (overlap, place) = findings.overlap;
            error.note(Signal::Overlap, overlap as Real / tolerances.overlap(1.0), slot(place));
            let (work, place) = findings.work;
            let allowed = tolerances.contact_work(start.in_play, self.dissipated, start.lost);
            error.note(Signal::ContactMotion, (work * allowed.reciprocal_or_zero()) as Real, slot(place));
            self.start_warm(h);
            error.note(Signal::Residual, self.finish_kick(s, &tuning, substep + 1 == substeps), key);
            if error.ratio > 1.0 {
                return Some(error);
            }
        }
        for (link, ledger) in self.linkage.links.iter().zip(&self.ledgers).skip(1) {
            let turn = ledger.turned / (f64::from(substeps) * GREATEST_TURN);
            error.note(Signal::JointMotion, (turn * turn) as Real, link.slot);
        }
        Some(error)
    }
}
