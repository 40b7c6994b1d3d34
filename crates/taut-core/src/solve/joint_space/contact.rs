//! A manifold whose points follow their links from kick to kick: gap = n · (b − a) ≥ 0, with Coulomb friction at its centre.
//!
//! The normal n and each point b are fixed in the larger collider. Each point a is a radius from a point that is fixed in the
//! smaller, so that balls, capsules and wheels roll.

use super::linkage::{GROUND, Linkage, V};
use crate::Real;
use crate::cache::{ContactFrame, FrictionForces, Manifold, Points};
use crate::collision::shape::Kind;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block::{self, Six};
use crate::solve::collisions::{PatchRows, PatchSource};

/// Friction along the two tangents and about the normal, and rolling resistance about the two tangents.
pub(super) const RESISTANCES: usize = 5;
/// A cylinder whose axis is this near the normal stands on its end.
const ON_END: f64 = 0.99;

#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    pub links: [usize; 2],
    pub count: usize,
    /// Half the least width of the thinner collider.
    pub thickness: f64,
    /// In A's frame. The radius is across the axle, if there is one.
    cores: [V; 4],
    radius: f64,
    axle: Option<V>,
    /// In B's frame: the normal, the tangent, and how far each point is along the first.
    local_axes: [V; 2],
    levels: [f64; 4],
    friction: [f64; 2],
    spinning: f64,
    rolling: f64,
    pub slip: [f64; 2],

    normal: V,
    points: [V; 4],
    pub gaps: [f64; 4],
    /// Where friction acts, and its two tangents.
    centre: V,
    tangents: [V; 2],
    /// The greatest of each resistance, for each unit of load.
    pub scales: [f64; RESISTANCES],
    /// One bit for each point that has a row.
    pub active: u8,

    /// In the last kick, on B.
    pub forces: [f64; 4],
    pub resistances: [f64; RESISTANCES],
    /// The impulses in the whole step so far.
    totals: [f64; 4],
    total_friction: V,
}

impl Contact {
    /// That of a manifold which was found where the links are now.
    pub fn new(problem: &Problem, linkage: &Linkage, source: &PatchSource<Self>) -> Self {
        let manifold = &source.draft.manifold;
        let extras = &source.draft.extras;
        let links = source.near.places.map(|place| linkage.link_at(place));
        let [a, b] = links.map(|link| &linkage.links[link]);
        let frame: ContactFrame<Real> = manifold.frame.unpack();
        let Points::<Real> { separation, force } = manifold.points.unpack();
        let last: FrictionForces<Real> = manifold.friction.unpack();
        let normal = frame.normal.to_f64().normalized();
        let collider = &problem.context.colliders[source.near.pair.colliders[0] as usize];
        let mut contact = Self {
            links,
            count: manifold.count as usize,
            thickness: source.near.thickness as f64,
            local_axes: [normal, frame.tangent.to_f64()].map(|axis| b.axes.transposed_times(axis)),
            friction: [frame.along as f64, frame.across as f64],
            spinning: extras.spinning as f64,
            rolling: extras.rolling as f64,
            slip: extras.slip.map(|slip| slip as f64),
            forces: force.0.map(|force| force as f64),
            resistances: [last.force.x, last.force.y, last.force.z, last.roll_x, last.roll_y].map(|force| force as f64),
            ..Self::default()
        };
        match collider.shape.0 {
            _ if links[0] == GROUND => {}
            Kind::Sphere { radius } | Kind::Capsule { radius, .. } => contact.radius = radius as f64,
            Kind::Cylinder { radius, .. } if contact.count < 3 => {
                let axle = collider.local.rotation.rotate(crate::Vec3::Z).to_f64();
                if (a.axes * axle).dot(normal).abs() < ON_END {
                    contact.radius = radius as f64;
                    contact.axle = Some(axle);
                }
            }
            _ => {}
        }
        let centre = if links[0] == GROUND { source.bodies[0].state.position - linkage.origin } else { a.centre };
        let spoke = contact.spoke(linkage, normal);
        for (i, arm) in manifold.point_arms().into_iter().enumerate().take(contact.count) {
            let point = centre + arm.to_f64();
            contact.cores[i] = a.axes.transposed_times(point - spoke - a.centre);
            contact.levels[i] = normal.dot(point - b.centre) + separation.0[i] as f64;
        }
        contact
    }

    /// From a core to its point.
    #[inline(always)]
    fn spoke(&self, linkage: &Linkage, normal: V) -> V {
        let across = self.axle.map_or(normal, |axle| {
            let axle = linkage.links[self.links[0]].axes * axle;
            (normal - axle * axle.dot(normal)).normalized()
        });
        across * self.radius
    }

    /// Finds its points and gaps where the links are now.
    #[inline(always)]
    pub fn follow(&mut self, linkage: &Linkage) {
        let [a, b] = self.links.map(|link| &linkage.links[link]);
        self.normal = b.axes * self.local_axes[0];
        let base = a.centre + self.spoke(linkage, self.normal);
        self.active = 0;
        for i in 0..self.count {
            self.points[i] = base + a.axes * self.cores[i];
            self.gaps[i] = self.levels[i] - self.normal.dot(self.points[i] - b.centre);
        }
    }

    /// Gives some points rows. With the first, friction is put where the load was, or else among those points.
    #[inline(always)]
    pub fn activate(&mut self, linkage: &Linkage, points: u8) {
        if self.active == 0 {
            let is_loaded = self.load() > 0.0;
            let weight = |i: usize| if is_loaded { self.forces[i] } else { f64::from(points >> i & 1) };
            let share = 1.0 / (0..self.count).map(weight).sum::<f64>();
            self.centre = (0..self.count).fold(V::default(), |sum, i| sum + self.points[i] * (weight(i) * share));
            let spread = |i: usize| weight(i) * share * (self.points[i] - self.centre).length();
            let radius = if points.is_power_of_two() { 0.0 } else { (0..self.count).map(spread).sum() };
            let [along, across] = self.friction;
            self.scales = [along, across, 0.5 * (along + across) * radius + self.spinning, self.rolling, self.rolling];
            let tangent = linkage.links[self.links[1]].axes * self.local_axes[1];
            self.tangents = [tangent, self.normal.cross(tangent)];
            for (resistance, scale) in self.resistances.iter_mut().zip(self.scales) {
                *resistance = if is_loaded && scale > 0.0 { *resistance } else { 0.0 };
            }
        }
        self.active |= points;
    }

    /// The twist of B over A.
    #[inline(always)]
    pub fn relative(&self, linkage: &Linkage) -> Six {
        block::difference(&linkage.twist_of(self.links[1]), &linkage.twist_of(self.links[0]))
    }

    /// The wrench of a unit push at a point.
    #[inline(always)]
    pub fn push(&self, point: usize) -> Six {
        block::join(self.normal, self.points[point].cross(self.normal))
    }

    /// The wrench of a unit of one resistance, once it is active.
    #[inline(always)]
    pub fn resistance(&self, index: usize) -> Six {
        match index {
            0 | 1 => block::join(self.tangents[index], self.centre.cross(self.tangents[index])),
            2 => block::join(V::default(), self.normal),
            _ => block::join(V::default(), self.tangents[index - 3]),
        }
    }

    /// That of all its forces, once it is active.
    #[inline(always)]
    pub fn wrench(&self) -> Six {
        let [along, across, twist, roll_x, roll_y] = self.resistances;
        let friction = self.tangents[0] * along + self.tangents[1] * across;
        let moment = (0..self.count).fold(V::default(), |sum, i| sum + self.points[i] * self.forces[i]);
        let couple = self.normal * twist + self.tangents[0] * roll_x + self.tangents[1] * roll_y;
        block::join(
            self.normal * self.load() + friction,
            moment.cross(self.normal) + self.centre.cross(friction) + couple,
        )
    }

    /// Adds a kick of length `h` to its totals.
    #[inline(always)]
    pub fn add_kick(&mut self, h: f64) {
        self.totals = std::array::from_fn(|i| self.totals[i] + self.forces[i] * h);
        self.total_friction += V::new(self.resistances[0], self.resistances[1], self.resistances[2]) * h;
    }
}

impl PatchRows for Contact {
    const FOLLOWS_POINTS: bool = true;

    #[inline(always)]
    fn load(&self) -> f64 {
        (self.forces[0] + self.forces[1]) + (self.forces[2] + self.forces[3])
    }

    fn store(&self, manifold: &mut Manifold, dt: f64) {
        let mut points: Points<Real> = manifold.points.unpack();
        for i in 0..self.count {
            points.separation.0[i] = self.gaps[i] as Real;
            points.force.0[i] = (self.forces[i] as Real).flushed();
            manifold.loads[i] += (self.totals[i] / dt) as Real;
        }
        let [along, across, twist, roll_x, roll_y] = self.resistances.map(|force| (force as Real).flushed());
        let mean = manifold.friction.unpack::<FrictionForces<Real>>().mean + (self.total_friction / dt).to_real();
        manifold.points = Lanes::pack(points);
        manifold.friction =
            Lanes::pack(FrictionForces { force: crate::Vec3::new(along, across, twist), roll_x, roll_y, mean });
    }
}
