//! How far a large island sinks into the iterative solver's soft contacts, as a whole.
//!
//! The worst of thousands of overlaps is buried, and says little. What can be seen is how far the weight has sunk:
//! Σ F d / Σ m g, for forces F and depths d. Sums are of whole numbers, which add up alike in any order.

use super::loads::RELEASE;
use crate::Real;
use crate::math::Num;
use crate::solve::multigrid::Graph;
use crate::solve::spanning_tree::{GROUND, SpanningTree};
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};

/// An island is nearly still while its mass is slower than this on average, in m/s for each √m of its bodies' size.
const QUIET_SPEED: Real = 0.1;
/// The parts into which the unit of a sum is cut.
const PARTS: Real = 1e9;

#[derive(Clone, Copy, Default)]
struct Sum(u64);

impl Sum {
    fn add(&mut self, term: Real) {
        self.0 = self.0.saturating_add((term * PARTS) as u64);
    }

    fn over(self, other: Self) -> Real {
        self.0 as Real / other.0.max(1) as Real
    }
}

/// Of an island that is nearly still, in m. Sag is the same length at any size, and a body over a metre wide hides it no better.
pub(super) fn allowed_at_rest(problem: &Problem) -> Real {
    let tolerances = Tolerances::new(problem, 0);
    tolerances.crowding * tolerances.gap(problem.islands[0].mean_thickness.at_most(0.5))
}

/// Motion hides more.
pub(super) fn allowed_in_motion(problem: &Problem) -> Real {
    Tolerances::new(problem, 0).overlap(problem.islands[0].mean_thickness.at_most(0.5))
}

/// What an island's bodies are like, as a whole.
#[derive(Clone, Copy)]
pub(super) struct Masses {
    pub is_quiet: bool,
    /// That of the bodies which make up its weight, over that of those which make up its number.
    ratio: Real,
    total: Real,
}

impl Masses {
    pub fn of(problem: &Problem) -> Self {
        let bodies = || problem.slots.iter().map(|&slot| problem.context.bodies.get(slot));
        let least = bodies().fold(Real::INFINITY, |least, body| least.at_most(body.model.inverse_mass));
        let [mut mass, mut square, mut inverse, mut energy] = [Sum::default(); 4];
        for body in bodies() {
            let share = least / body.model.inverse_mass;
            mass.add(share);
            square.add(share * share);
            inverse.add(1.0 / (share * problem.islands[0].mass_ratio));
            energy.add(share * body.state.linear.length_squared() / (QUIET_SPEED * QUIET_SPEED * body.model.reach));
        }
        let mean_inverse = inverse.0 as Real / (PARTS * problem.slots.len() as Real);
        Self {
            is_quiet: energy.0 <= mass.0,
            ratio: square.over(mass) * mean_inverse * problem.islands[0].mass_ratio,
            total: mass.0 as Real / (PARTS * least),
        }
    }

    /// Whether its heavy bodies could sink far into its light ones. Among like bodies a sag shows as overlaps soon enough.
    pub fn may_crush(self, problem: &Problem) -> bool {
        let own_sag = problem.timing.default_sag(problem.context.settings.gravity.length());
        own_sag * self.ratio > RELEASE * allowed_in_motion(problem)
    }
}

/// What the contacts' last forces and depths show.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    /// Σ F d / Σ m g, in m.
    pub mean: Real,
    /// Σ F (d / t) / Σ F, where t is half the least width of a contact's thinner body.
    pub depth: Real,
}

pub(super) fn measured(problem: &Problem, solution: &Solution) -> Measured {
    let context = &problem.context;
    let gravity = context.settings.gravity.length();
    let size = problem.islands[0].mean_thickness;
    // A force that would be a weight, or else would stop the island's bodies within a step from their own size a second.
    let unit = Masses::of(problem).total * gravity.at_least(size / problem.timing.dt);
    let [mut force, mut work, mut strain] = [Sum::default(); 3];
    for (index, constraint) in problem.constraints.iter().enumerate().filter(|(_, own)| own.class.is_contact()) {
        let manifold = solution.read_manifold(index);
        let share = manifold.force() / unit;
        if share > 0.0 {
            let movable = constraint
                .bodies
                .into_iter()
                .map(|slot| context.bodies.get(slot).model)
                .filter(|body| body.is_dynamic());
            let thickness = movable.fold(Real::INFINITY, |least, body| least.at_most(body.thickness));
            force.add(share);
            work.add(share * manifold.overlap() / size);
            strain.add(share * manifold.overlap() / thickness);
        }
    }
    let mean =
        work.0 as Real / PARTS * size * gravity.at_least(size / problem.timing.dt) * gravity.reciprocal_or_zero();
    Measured { mean, depth: strain.over(force) }
}

#[derive(Default)]
pub(super) struct Predictor {
    tree: SpanningTree,
    edges: Vec<[u32; 2]>,
    /// For each body, the mass that it carries.
    carried: Vec<Real>,
}

impl Predictor {
    /// Σ F² / k over Σ m g, once the weight has come to bear. Each body's supports share its load as their stiffnesses do.
    ///
    /// Joints that can turn may fold rather than bear it, and count only `with_hinges`.
    pub fn sag(&mut self, problem: &Problem, graph: &Graph, with_hinges: bool) -> Real {
        let count = graph.slots.len();
        let inverse_mass = |node: u32| {
            graph.slots.get(node as usize).map_or(0.0, |&slot| problem.context.bodies.get(slot).model.inverse_mass)
        };
        self.edges.clear();
        let joints = graph.joints.iter().filter(|edge| {
            with_hinges
                || problem.context.joints[problem.constraints[edge.index as usize].slot as usize].layout.locked
                    == 0b11_1111
        });
        let ends = joints.chain(&graph.contacts).map(|edge| edge.ends);
        self.edges.extend(ends.map(|ends| ends.map(|node| if (node as usize) < count { node } else { GROUND })));
        // What falls freely carries no weight, and is not reached.
        self.tree.grow(count, &self.edges, None);
        self.carried.clear();
        self.carried.extend((0..count as u32).map(|node| 1.0 / inverse_mass(node)));
        let total: Real = self.carried.iter().sum();
        let mut sag = 0.0;
        for &node in self.tree.order.iter().rev() {
            let own = inverse_mass(node);
            let supports = self.tree.supports(node).map(|(support, _)| (support, 1.0 / (own + inverse_mass(support))));
            let squeeze = self.carried[node as usize] / supports.clone().map(|(_, mass)| mass).sum::<Real>();
            sag += squeeze * (self.carried[node as usize] / total);
            for (support, mass) in supports.filter(|&(support, _)| support != GROUND) {
                self.carried[support as usize] += squeeze * mass;
            }
        }
        let timing = problem.timing.refined(problem.refinement(0), problem.context.settings);
        sag * timing.default_sag(problem.context.settings.gravity.length())
    }
}
