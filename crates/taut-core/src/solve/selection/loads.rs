//! Predicts how badly the iterative solver would sag, from the weight that each body carries.

use crate::Real;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::direct::{GROUND, SpanningTree, Subset};

/// How an island's weight reaches the ground, or else its heaviest body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Loads {
    /// The most that one body carries, as a multiple of its own mass.
    pub greatest: Real,
    /// That multiple for each support, summed along the worst path to the ground. A column of n gives n (n + 1) / 2.
    pub sag: Real,
    /// The bodies on the longest path.
    pub height: u32,
}

#[derive(Default)]
pub(super) struct LoadEstimator {
    tree: SpanningTree,
    edges: Vec<[u32; 2]>,
    /// For each body, the mass that it carries, and the sag and the height of what stands on it.
    carried: Vec<(Real, Real, u32)>,
}

impl LoadEstimator {
    pub fn estimate(&mut self, problem: &Problem, subset: &Subset) -> Loads {
        let inverse_mass = |place: u32| problem.context.bodies.get(subset.bodies[place as usize]).model.inverse_mass;
        let places = 0..subset.bodies.len() as u32;
        self.edges.clear();
        self.edges.extend(
            subset.constraints.iter().map(|&index| problem.constraints[index].bodies.map(|slot| subset.place(slot))),
        );
        self.edges.dedup();
        let grounded = self.edges.iter().flatten().any(|&place| place == GROUND);
        self.tree.grow(
            places.len(),
            &self.edges,
            places.clone().min_by(|&a, &b| inverse_mass(a).total_cmp(&inverse_mass(b))),
        );
        self.carried.clear();
        self.carried.extend(places.map(|place| (1.0 / inverse_mass(place), 0.0, 0)));

        let mut loads = Loads::default();
        for &place in self.tree.order.iter().rev() {
            let (mass, above, height) = self.carried[place as usize];
            let supports = self.tree.supports(place);
            let share = mass / supports.clone().count().max(1) as Real;
            let sag = above + share * inverse_mass(place);
            for (support, _) in supports.filter(|&(support, _)| support != GROUND) {
                let (carried, worst, highest) = &mut self.carried[support as usize];
                *carried += share;
                *worst = worst.at_least(sag);
                *highest = (height + 1).max(*highest);
            }
            loads.greatest = loads.greatest.at_least(mass * inverse_mass(place));
            loads.sag = loads.sag.at_least(sag);
            loads.height = loads.height.max(height + 1);
        }
        // What falls freely carries no weight, however tall it is.
        Loads { sag: if grounded { loads.sag } else { 0.0 }, ..loads }
    }
}
