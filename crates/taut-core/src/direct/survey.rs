//! Predicts how badly the iterative solver would sag, from the weight that each body carries.

use super::subject::Subject;
use super::tree::{GROUND, Tree};
use crate::Real;
use crate::math::Num;
use crate::solver::Step;

/// How an island's weight reaches the ground, or else its heaviest body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Burden {
    /// The most that one body carries, as a multiple of its own mass.
    pub greatest: Real,
    /// That multiple for each support, summed along the worst path to the ground. A column of n gives n (n + 1) / 2.
    pub sag: Real,
    /// The bodies on the longest path.
    pub height: u32,
}

#[derive(Default)]
pub(super) struct Surveyor {
    tree: Tree,
    edges: Vec<[u32; 2]>,
    /// For each body, the mass that it carries, and the sag and the height of what stands on it.
    carried: Vec<(Real, Real, u32)>,
}

impl Surveyor {
    pub fn survey(&mut self, step: &Step, subject: &Subject) -> Burden {
        let lightness = |place: u32| step.bodies.read(subject.bodies[place as usize] as usize).inverse_mass;
        let places = 0..subject.bodies.len() as u32;
        self.edges.clear();
        self.edges.extend(subject.links.iter().map(|link| link.bodies.map(|slot| subject.place(slot))));
        self.edges.dedup();
        let grounded = self.edges.iter().flatten().any(|&place| place == GROUND);
        self.tree.grow(
            places.len(),
            &self.edges,
            places.clone().min_by(|&a, &b| lightness(a).total_cmp(&lightness(b))),
        );
        self.carried.clear();
        self.carried.extend(places.map(|place| (1.0 / lightness(place), 0.0, 0)));

        let mut burden = Burden::default();
        for &place in self.tree.order.iter().rev() {
            let ((mass, above, height), supports) = (self.carried[place as usize], self.tree.supports(place));
            let share = mass / supports.clone().count().max(1) as Real;
            let sag = above + share * lightness(place);
            for (support, _) in supports.filter(|&(support, _)| support != GROUND) {
                let (carried, worst, highest) = &mut self.carried[support as usize];
                (*carried, *worst, *highest) = (*carried + share, worst.at_least(sag), (height + 1).max(*highest));
            }
            burden.greatest = burden.greatest.at_least(mass * lightness(place));
            (burden.sag, burden.height) = (burden.sag.at_least(sag), burden.height.max(height + 1));
        }
        // What falls freely carries no weight, however tall it is.
        Burden { sag: if grounded { burden.sag } else { 0.0 }, ..burden }
    }
}
