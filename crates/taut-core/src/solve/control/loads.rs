//! Predicts how badly the iterative solver would sag, from the weight that each body carries.
//!
//! Sag builds up over many steps, each of which looks good. A slender stack also leans on its soft contacts, by its sag times
//! its height over its width. A broad one resists that in proportion to its width, which is counted in bodies.

use crate::Real;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::spanning_tree::{GROUND, Loops, SpanningTree};
use crate::solve::subset::Subset;
use crate::solve::tolerance::Tolerances;

/// The error of jointed motion for each unit of the ratio of masses. The energy shows little of what light links do.
const CONDITIONING: Real = 1e-4;
/// An island leaves the direct solver when the iterative one would make this share of the error that is allowed.
pub(super) const RELEASE: Real = 1.0 / 3.0;
/// An island is nearly still while its bodies are slower than this, in m/s for each √m of their size.
const QUIET_SPEED: Real = 0.5;

#[derive(Default)]
pub(super) struct LoadEstimator {
    tree: SpanningTree,
    loops: Loops,
    edges: Vec<[u32; 2]>,
    /// For each body, the mass that it carries, and the sag and the height of what stands on it.
    carried: Vec<(Real, Real, u64)>,
}

impl LoadEstimator {
    /// The error to come, over the tolerance. An island that moves shows its errors itself, unless a heavy body would crush a
    /// light one at once.
    pub fn predicted_error(&mut self, problem: &Problem, joints: usize, subset: &mut Subset) -> Real {
        let island = &problem.islands[0];
        let by_conditioning = if joints > 0 { CONDITIONING * island.mass_ratio / island.tolerance } else { 0.0 };
        if by_conditioning > 1.0 {
            return by_conditioning;
        }
        let timing = problem.timing.refined(problem.refinement(0), problem.context.settings);
        let sag = timing.default_sag(problem.context.settings.gravity.length());
        let tolerances = Tolerances::new(problem, 0);
        // Sag is the same length at any size, and a body over a metre wide hides it no better.
        let lasting = sag / tolerances.gap(island.mean_thickness.at_most(0.5));
        let passing = sag / tolerances.overlap(island.mean_thickness);
        // No island is worse than a column with its heaviest bodies on top.
        let count = problem.slots.len() as Real;
        let may_sag = lasting * island.mass_ratio * count * count * (count + 1.0) / 2.0 > RELEASE;
        let mut bodies = problem.slots.iter().map(|&slot| problem.context.bodies.get(slot));
        let is_quiet = may_sag
            && bodies.all(|body| body.state.linear.length_squared() <= QUIET_SPEED * QUIET_SPEED * body.model.reach);
        if !is_quiet && passing * island.mass_ratio < RELEASE {
            return 0.0;
        }
        subset.take_all(problem);
        let (sag, height) = self.estimate(problem, subset);
        let width = count / height.max(1) as Real;
        let lean = lasting * sag * height as Real / (width * width);
        (passing * sag).at_least(if is_quiet { lean } else { 0.0 })
    }

    /// The multiples of their own masses that bodies carry, summed along the worst path to the ground, and the bodies on the
    /// longest path. A column of n gives n (n + 1) / 2 and n.
    fn estimate(&mut self, problem: &Problem, subset: &Subset) -> (Real, u64) {
        let inverse_mass = |place: u32| problem.context.bodies.get(subset.bodies[place as usize]).model.inverse_mass;
        let places = 0..subset.bodies.len() as u32;
        self.edges.clear();
        self.edges.extend(
            subset.constraints.iter().map(|&index| problem.constraints[index].bodies.map(|slot| subset.place(slot))),
        );
        // The joints come first. They are rigid unless they close a loop.
        let joints = subset.constraints.partition_point(|&index| !problem.constraints[index].class.is_contact());
        self.loops.clear(places.len());
        let rigid = if self.edges[..joints].iter().any(|&[a, b]| self.loops.join(a, b)) { 0 } else { joints as u32 };
        // What falls freely carries no weight, and is not reached.
        self.tree.grow(places.len(), &self.edges, None);
        self.carried.clear();
        self.carried.extend(places.map(|place| (1.0 / inverse_mass(place), 0.0, 0)));

        let mut worst_sag = 0.0;
        let mut greatest_height = 0;
        for &place in self.tree.order.iter().rev() {
            let (mass, above, height) = self.carried[place as usize];
            let supports = self.tree.supports(place);
            let share = mass / supports.clone().count().max(1) as Real;
            let gives = supports.clone().all(|(_, edge)| edge >= rigid);
            let sag = above + if gives { share * inverse_mass(place) } else { 0.0 };
            let height = height + u64::from(gives);
            for (support, _) in supports.filter(|&(support, _)| support != GROUND) {
                let (carried, worst, highest) = &mut self.carried[support as usize];
                *carried += share;
                *worst = worst.at_least(sag);
                *highest = height.max(*highest);
            }
            worst_sag = sag.at_least(worst_sag);
            greatest_height = greatest_height.max(height);
        }
        (worst_sag, greatest_height)
    }
}
