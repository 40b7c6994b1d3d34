//! A manifold whose points follow their links from kick to kick: gap = n · (b − a) ≥ 0, each with its own Coulomb friction.
//!
//! The normal n and each point b are fixed in the larger collider. Each point a is a radius from a point that is fixed in the
//! smaller, so that balls, capsules and wheels roll.

use super::linkage::{GROUND, Linkage, V};
use crate::cache::{Arms, ContactFrame, FrictionForces, Manifold, Offsets, Points};
use crate::collision::shape::Kind;
use crate::lanes::Lanes;
use crate::math::{Mat3, Num};
use crate::solve::Problem;
use crate::solve::block::{self, Six};
use crate::solve::collisions::{PatchRows, PatchSource};
use crate::{Real, Vec3};

/// A cylinder whose axis is this near the normal stands on its end.
const ON_END: f64 = 0.99;

#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    pub links: [usize; 2],
    pub count: usize,
    /// Half the least width of the thinner collider.
    pub thickness: f64,
    /// The fastest that overlap is pushed out.
    pub push_speed: f64,
    /// In A's frame. The radius is across the axle, if there is one.
    cores: [V; 4],
    radius: f64,
    axle: Option<V>,
    /// In B's frame: the normal, the tangent, and how far each point is along the first.
    local_axes: [V; 2],
    levels: [f64; 4],
    /// Each point from the manifold's centre, along the two tangents.
    offsets: [[f64; 2]; 4],
    /// The greatest force along each axis, and the greatest torque about each, for a unit of load.
    pub scales: [V; 2],
    /// What moving surfaces add to the speeds at the centre: about the normal, and along the two tangents.
    slip: V,

    /// The normal and the two tangents.
    pub axes: Mat3<f64>,
    pub points: [V; 4],
    pub gaps: [f64; 4],
    /// One bit for each point that has rows.
    pub active: u8,

    /// In the last kick, on B and along its axes: each point's force, and the torque against spinning and rolling.
    pub forces: [V; 4],
    pub torque: V,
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
        let Offsets::<Real> { x, y } = manifold.offsets.unpack();
        let normal = frame.normal.to_f64().normalized();
        let collider = &problem.context.colliders[source.near.pair.colliders[0] as usize];
        let mut contact = Self {
            links,
            count: manifold.count as usize,
            thickness: source.near.thickness as f64,
            push_speed: manifold.arms.unpack::<Arms<Real>>().push_speed as f64,
            local_axes: [normal, frame.tangent.to_f64()].map(|axis| b.axes.transposed_times(axis)),
            offsets: std::array::from_fn(|i| [x.0[i] as f64, y.0[i] as f64]),
            scales: [
                Vec3::new(1.0, frame.along, frame.across),
                Vec3::new(extras.spinning, extras.rolling, extras.rolling),
            ]
            .map(Vec3::to_f64),
            slip: Vec3::new(extras.slip[2], extras.slip[0], extras.slip[1]).to_f64(),
            ..Self::default()
        };
        contact.share_out(force.0, manifold.friction.unpack());
        match collider.shape.0 {
            _ if links[0] == GROUND => {}
            Kind::Sphere { radius } | Kind::Capsule { radius, .. } => contact.radius = radius as f64,
            Kind::Cylinder { radius, .. } if contact.count < 3 => {
                let axle = collider.local.rotation.rotate(Vec3::Z).to_f64();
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

    /// Gives each point its share of a manifold's friction, by its load and its lever.
    fn share_out(&mut self, loads: [Real; 4], last: FrictionForces<Real>) {
        let loads = loads.map(|load| load as f64);
        let load: f64 = loads.iter().sum();
        if load > 0.0 {
            let twist = last.force.z as f64;
            let spinning = twist.within(self.scales[1].x * load);
            let squares: f64 = loads.iter().zip(self.offsets).map(|(load, [x, y])| load * (x * x + y * y)).sum();
            let turning = (twist - spinning) * squares.reciprocal_or_zero();
            let sliding = V::new(1.0, last.force.x as f64 / load, last.force.y as f64 / load);
            for ((force, load), [x, y]) in self.forces.iter_mut().zip(loads).zip(self.offsets) {
                *force = (sliding + V::new(0.0, -y, x) * turning) * load;
            }
            self.torque = V::new(spinning, last.roll_x as f64, last.roll_y as f64).scaled(self.has_torque());
        }
    }

    /// What moving surfaces add to a point's speeds.
    #[inline(always)]
    pub fn slip_at(&self, point: usize) -> V {
        let [x, y] = self.offsets[point];
        V::new(0.0, self.slip.y - self.slip.x * y, self.slip.z + self.slip.x * x)
    }

    /// The same for its speeds of turning.
    #[inline(always)]
    pub fn turning_slip(&self) -> V {
        V::new(self.slip.x, 0.0, 0.0)
    }

    /// One about each axis that resists turning, and else zero.
    fn has_torque(&self) -> V {
        V::from(self.scales[1].to_array().map(|scale| f64::from(scale > 0.0)))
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
        let [normal, tangent] = self.local_axes.map(|axis| b.axes * axis);
        let base = a.centre + self.spoke(linkage, normal);
        self.axes = Mat3 { x: normal, y: tangent, z: normal.cross(tangent) };
        self.active = 0;
        for i in 0..self.count {
            self.points[i] = base + a.axes * self.cores[i];
            self.gaps[i] = self.levels[i] - normal.dot(self.points[i] - b.centre);
            self.active |= u8::from(self.forces[i].x > 0.0) << i;
        }
    }

    #[inline(always)]
    pub fn active_points(&self) -> impl Iterator<Item = usize> + use<> {
        let active = self.active;
        (0..self.count).filter(move |i| active & 1 << i != 0)
    }

    /// The twist of B over A.
    #[inline(always)]
    pub fn relative(&self, linkage: &Linkage) -> Six {
        block::difference(&linkage.twist_of(self.links[1]), &linkage.twist_of(self.links[0]))
    }

    /// That of all its forces.
    #[inline(always)]
    pub fn wrench(&self) -> Six {
        let mut force = V::default();
        let mut torque = self.axes * self.torque;
        for i in self.active_points() {
            let own = self.axes * self.forces[i];
            force += own;
            torque += self.points[i].cross(own);
        }
        block::join(force, torque)
    }

    /// Along the two tangents, and about the normal through the manifold's centre.
    #[inline(always)]
    fn friction(&self) -> V {
        let each = self
            .forces
            .iter()
            .zip(self.offsets)
            .map(|(force, [x, y])| V::new(force.y, force.z, x * force.z - y * force.y));
        each.fold(V::new(0.0, 0.0, self.torque.x), |sum, own| sum + own)
    }

    /// Adds a kick of length `h` to its totals.
    #[inline(always)]
    pub fn add_kick(&mut self, h: f64) {
        self.totals = std::array::from_fn(|i| self.totals[i] + self.forces[i].x * h);
        self.total_friction += self.friction() * h;
    }
}

impl PatchRows for Contact {
    const FOLLOWS_POINTS: bool = true;

    #[inline(always)]
    fn load(&self) -> f64 {
        (self.forces[0].x + self.forces[1].x) + (self.forces[2].x + self.forces[3].x)
    }

    fn store(&self, manifold: &mut Manifold, dt: f64) {
        let mut points: Points<Real> = manifold.points.unpack();
        for i in 0..self.count {
            points.separation.0[i] = self.gaps[i] as Real;
            points.force.0[i] = (self.forces[i].x as Real).flushed();
            manifold.loads[i] += (self.totals[i] / dt) as Real;
        }
        let Vec3 { y: roll_x, z: roll_y, .. } = self.torque.to_real().flushed();
        let mean = manifold.friction.unpack::<FrictionForces<Real>>().mean + (self.total_friction / dt).to_real();
        manifold.points = Lanes::pack(points);
        manifold.friction =
            Lanes::pack(FrictionForces { force: self.friction().to_real().flushed(), roll_x, roll_y, mean });
    }
}
