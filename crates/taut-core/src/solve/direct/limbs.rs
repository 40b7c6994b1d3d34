//! The inertia that a joint moves when the joints beyond it hold still. A servo must know it to stop in time.

use super::body::DirectBody;
use crate::math::{Mat3, Sym3, Vec3};
use crate::solve::spanning_tree::{GROUND, SpanningTree};

type V = Vec3<f64>;

/// The moments of some bodies' mass about an origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Limb {
    pub mass: f64,
    moment: V,
    inertia: Sym3<f64>,
    origin: V,
}

impl Limb {
    fn of(body: &DirectBody, origin: V) -> Self {
        let at = body.pose.position - origin;
        let own = Mat3::from_rotation(body.pose.rotation).spread(body.inertia);
        let diagonal = V::splat(at.length_squared()) - at.scaled(at);
        let shifted = Sym3 { diagonal, xy: -at.x * at.y, xz: -at.x * at.z, yz: -at.y * at.z };
        Self { mass: body.mass, moment: at * body.mass, inertia: own + shifted.scaled(body.mass), origin }
    }

    fn add(&mut self, other: Self) {
        self.mass += other.mass;
        self.moment += other.moment;
        self.inertia = self.inertia + other.inertia;
    }

    /// The moment of inertia about a unit axis through `pivot`.
    pub fn inertia_about(&self, axis: V, pivot: V) -> f64 {
        let swept = axis.cross(pivot - self.origin);
        axis.dot(self.inertia * axis) - 2.0 * swept.dot(axis.cross(self.moment)) + self.mass * swept.length_squared()
    }
}

#[derive(Clone, Default)]
pub(super) struct Limbs {
    /// For each joint, all that lies beyond it. Empty for a joint that closes a loop.
    pub beyond: Vec<Limb>,
    carried: Vec<Limb>,
    tree: SpanningTree,
}

impl Limbs {
    /// A mechanism that is not jointed to the ground is taken to hang from the island's heaviest body, or else its first.
    pub fn measure(&mut self, movable: &[DirectBody], joints: &[[u32; 2]]) {
        let heaviest =
            (0..movable.len() as u32).max_by(|&a, &b| movable[a as usize].mass.total_cmp(&movable[b as usize].mass));
        self.tree.grow(movable.len(), joints, heaviest.into_iter().chain(0..movable.len() as u32));
        self.carried.clear();
        self.carried.extend(movable.iter().map(|body| Limb::of(body, movable[0].pose.position)));
        self.beyond.clear();
        self.beyond.resize(joints.len(), Limb::default());
        for &body in self.tree.order.iter().rev() {
            let limb = self.carried[body as usize];
            for (rank, (parent, joint)) in self.tree.supports(body).enumerate() {
                self.beyond[joint as usize] = limb;
                if rank == 0 && parent != GROUND {
                    self.carried[parent as usize].add(limb);
                }
            }
        }
    }
}
