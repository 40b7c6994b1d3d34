//! Finds where the constrained bodies end a step.
//!
//! A solver reads a [`Problem`], which is some islands, and fills in their [`Solution`]. It cannot change a body.

mod block;
mod notice;
mod problem;
mod solution;
mod spanning_tree;
mod subset;
mod timing;
mod tolerance;

mod envelope;

mod collisions;

mod direct;
mod iterative;
mod joint_space;
mod multigrid;

mod control;

pub use notice::{Happening, Notice};
pub use problem::Problem;
pub use solution::Solution;
pub use timing::Timing;

use crate::cache::{Cache, Islands};
use crate::dynamics::{Bodies, BodyStep};
use crate::model::Model;
use crate::state::State;
use crate::threads::ThreadPool;
use control::ErrorControl;
use iterative::IterativeSolver;
use problem::Context;
use solution::Records;

/// The solvers' working space. None of it affects a result.
#[derive(Default)]
pub struct Solvers {
    control: ErrorControl,
    iterative: IterativeSolver,
    steps: Vec<Option<BodyStep>>,
}

impl Solvers {
    /// Solves the islands, which must be up to date. `rebuilt` says that they are not those of the last call.
    #[allow(clippy::too_many_arguments)]
    pub fn solve(
        &mut self,
        model: &Model,
        state: &mut State,
        cache: &mut Cache,
        islands: &mut Islands,
        rebuilt: bool,
        timing: Timing,
        pool: &mut ThreadPool,
    ) {
        let (partition, records) = islands.split();
        let context = Context {
            model,
            settings: &model.settings,
            level: model.settings.level(),
            bodies: Bodies { models: &model.bodies.items, states: &state.bodies },
            joints: &model.joints.items,
            colliders: &model.colliders.items,
            broad: &cache.broad,
            pairs: &cache.pairs.items,
            extras: &cache.extras,
            motions: &cache.motions,
            has_breakable_joints: cache.breakable_joints > 0,
        };
        let problem = Problem::new(context, timing, &cache.active, partition);
        self.steps.resize(problem.slots.len(), None);
        let slots = |contacts: bool| {
            partition.constraints().iter().filter(move |own| own.class.is_contact() == contacts).map(|own| own.slot)
        };
        let mut shared = Records {
            bodies: cache.bodies.slice_mut(partition.bodies().iter().copied()),
            manifolds: cache.manifolds.items.slice_mut(slots(true)),
            joint_states: state.joints.slice_mut(slots(false)),
            joint_caches: cache.joints.slice_mut(slots(false)),
        };
        let mut solution = Solution::new(problem, records, &mut self.steps, &mut shared);

        let regrouped = self.control.solve_hard_islands(&problem, &mut solution, &mut self.iterative, pool);
        self.iterative.solve(&problem, &mut solution, rebuilt || regrouped, pool);
        self.control.check(&problem, &mut solution, &mut self.iterative, pool);
        if self.control.has_meetings() {
            let problem = problem.with_lone_bodies();
            self.steps.resize(problem.slots.len(), None);
            self.control.solve_meetings(&problem, &mut Solution::new(problem, records, &mut self.steps, &mut shared));
        }
        islands.reclass_manifolds(cache);
        let siblings = self.control.notices.iter().filter_map(|notice| match notice.happening {
            Happening::Siblings(bodies) => Some(bodies),
            _ => None,
        });
        if !siblings.clone().eq(cache.siblings.iter().copied()) {
            cache.siblings.clear();
            cache.siblings.extend(siblings);
            cache.graph.changed = true;
        }
        islands.save_histories(&mut cache.histories);
    }

    /// What happened within the last solve.
    pub fn notices(&self) -> &[Notice] {
        &self.control.notices
    }

    /// Where the last solve put each of the partition's bodies. One that has no entry, or `None`, was not pushed.
    pub fn steps(&self) -> &[Option<BodyStep>] {
        &self.steps
    }
}
