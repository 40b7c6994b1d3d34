//! Islands that meet within a step, where nothing foretold it. They take the step again as one.

use super::island::{Budget, Joints, undo};
use crate::cache::{Activity, Outcome};
use crate::solve::direct::DirectIsland;
use crate::solve::notice::{Happening, Notice};
use crate::solve::{Problem, Solution};

/// One island takes the step again with at most so many others. After that it stops where it meets the next.
const MOST_MEETINGS: usize = 12;

#[derive(Default)]
pub(super) struct Meetings {
    /// The islands that are taken together now.
    group: Vec<usize>,
    /// Each island that has been taken with others in this step, and the first of those.
    joined: Vec<(usize, usize)>,
}

impl Meetings {
    /// The problem has every island. The notices, which are in order, are brought up to date.
    pub fn solve<'a>(
        &mut self,
        direct: &mut DirectIsland,
        problem: &Problem,
        solution: &mut Solution,
        joints_of: impl Fn(usize) -> Joints<'a>,
        notices: &mut Vec<Notice>,
    ) {
        let island_of = |slot: u32| match problem.activity(slot) {
            Activity::Dynamic(row) => Some(problem.island_of(row as usize)),
            _ => None,
        };
        self.joined.clear();
        self.group.clear();
        let mut meetings = 0;
        // A group's own meeting is the last notice, and is followed up before any other.
        while let Some(index) = notices.iter().rposition(|notice| matches!(notice.happening, Happening::Met(_))) {
            let Notice { body, happening } = notices.remove(index);
            let Happening::Met(other) = happening else { continue };
            // One that sleeps has no constraints to solve. The next step wakes it.
            let (Some(own), Some(other)) = (island_of(body), island_of(other)) else { continue };
            meetings = if self.group.contains(&own) { meetings + 1 } else { 1 };
            if meetings <= MOST_MEETINGS && self.solve_together(direct, problem, solution, [own, other], &joints_of) {
                notices.retain(|notice| !direct.subset.holds(notice.body));
                notices.append(&mut direct.notices);
            }
        }
    }

    /// Returns false, and changes nothing, if that would be too costly.
    fn solve_together<'a>(
        &mut self,
        direct: &mut DirectIsland,
        problem: &Problem,
        solution: &mut Solution,
        islands: [usize; 2],
        joints_of: &impl Fn(usize) -> Joints<'a>,
    ) -> bool {
        let leaders = islands.map(|island| self.joined.iter().find(|own| own.0 == island).map_or(island, |own| own.1));
        self.group.clear();
        self.group.extend(islands);
        self.group.extend(self.joined.iter().filter(|own| leaders.contains(&own.1)).map(|own| own.0));
        self.group.sort_unstable();
        self.group.dedup();
        let budget = Budget::new(problem, leaders[0], joints_of(leaders[0]));
        let count = |of: fn(&Problem) -> usize| self.group.iter().map(|&own| of(&problem.part(own..own + 1))).sum();
        let is_heap = self.group.iter().any(|&island| Budget::new(problem, island, joints_of(island)).is_heap);
        if is_heap || !budget.may_allow(count(|part| part.constraints.len()), count(|part| part.slots.len())) {
            return false;
        }
        direct.subset.take(problem, leaders[0], &self.group);
        if !direct.load(problem, solution, budget.iteration, true) {
            return false;
        }
        for &island in &self.group {
            let (problem, mut solution) = solution.part(island..island + 1);
            undo(&problem, &mut solution, joints_of(island));
        }
        direct.load(problem, solution, u64::MAX, true);
        direct.solve(problem, solution, budget.step, true, true);
        self.joined.retain(|own| !self.group.contains(&own.0));
        self.joined.extend(self.group.iter().map(|&island| (island, leaders[0])));
        let outcome = solution.records[leaders[0]].outcome;
        for &island in
            self.group.iter().filter(|&&own| own != leaders[0] && !problem.islands[own].constraints.is_empty())
        {
            solution.records[island].outcome = Outcome { work: 0, over_budget: false, ..outcome };
            solution.records[island].collided_again = true;
        }
        true
    }
}
