//! Manifolds as the direct solver's rows, and back.

use super::body::DirectBody;
use super::contact_rows::{self, ContactRows, Point, Surface};
use super::joints::levers_of;
use super::newton::PROGRESS;
use super::system::{BodyJacobian, System};
use super::tuning::Kick;
use crate::Real;
use crate::cache::{Arms, ContactFrame, FrictionForces, Manifold, Offsets, Points};
use crate::constraint::restitution;
use crate::constraint::tension::GREATEST_TURN;
use crate::contact::Draft;
use crate::dynamics::RigidBody;
use crate::lanes::Lanes;
use crate::math::{Num, Quat, Vec3};
use crate::solve::Problem;
use crate::solve::block::{self, Six};
use crate::solve::collisions::PatchRows;

/// The rows of a manifold between these bodies.
pub(super) fn rows(problem: &Problem, draft: &Draft, bodies: [RigidBody; 2]) -> ContactRows {
    let manifold = &draft.manifold;
    let Offsets::<Real> { x, y } = manifold.offsets.unpack();
    let Points::<Real> { separation, force } = manifold.points.unpack();
    let friction: FrictionForces<Real> = manifold.friction.unpack();
    let points: [Point; 4] =
        std::array::from_fn(|i| Point::new(x.0[i] as f64, y.0[i] as f64, separation.0[i] as f64, force.0[i] as f64));
    let mut patch = ContactRows::new(&points[..manifold.count as usize], surface(problem, draft, bodies));
    patch.friction = friction.force.to_f64();
    patch.resistance = [-friction.roll_y as f64, friction.roll_x as f64];
    patch
}

/// Adds a manifold's Jacobian, between the bodies at these places.
pub(super) fn add_jacobian(system: &mut System, manifold: &Manifold, places: [u32; 2]) {
    let ContactFrame::<Real> { normal, tangent, .. } = manifold.frame.unpack();
    let arms: Arms<Real> = manifold.arms.unpack();
    let first = system.ends.len();
    system.add_jacobian(&places, 6);
    system.ends[first].rows = contact_rows::jacobian(normal.to_f64(), tangent.to_f64(), arms.a.to_f64(), -1.0);
    system.ends[first + 1].rows = contact_rows::jacobian(normal.to_f64(), tangent.to_f64(), arms.b.to_f64(), 1.0);
}

/// (R d − d) / h − ω × d + h/2 ω × u: what turning adds to the mean speeds of a patch that grips, in the drift after a kick.
///
/// The patch goes with the smaller body, A, which is at d from B and moves over it at u, while B turns at ω and so by R.
/// A gap that this opens is left to the next drift to close.
#[inline(always)]
pub(super) fn arc(bodies: &[DirectBody], ends: &[BodyJacobian], speeds: &Six, kick: Kick) -> Option<Six> {
    let [a, b] = [&bodies[ends[0].body as usize], &bodies[ends[1].body as usize]];
    let velocity = a.linear - b.linear;
    // The arc of a patch that slides depends on the surfaces' curvatures, and only the next collision shows it.
    let slides = speeds[3] * speeds[3] + speeds[4] * speeds[4] > PROGRESS * PROGRESS * velocity.length_squared();
    if slides || kick.closes() || b.angular == Vec3::default() {
        return None;
    }
    let offset = a.pose.position - b.pose.position;
    let tangent = b.angular.cross(offset);
    let chord = |h: f64| (Quat::from_rotation_vector(b.angular * h).rotate(offset) - offset) / h;
    let over = velocity - if kick.before > 0.0 { chord(-kick.before) } else { tangent };
    let arc = if over.length_squared() < velocity.length_squared() {
        chord(kick.after) - tangent + b.angular.cross(over) * (0.5 * kick.after)
    } else if b.angular.length() * kick.after < GREATEST_TURN {
        // A does not go round with B, so only the terms of first order hold, and in them d cancels.
        b.angular.cross(velocity) * (0.5 * kick.after)
    } else {
        return None;
    };
    let along = |row: usize| block::split(ends[1].rows[row]).0.dot(arc);
    Some([along(0).at_most(0.0), 0.0, 0.0, along(3), along(4), 0.0])
}

/// max(0, f · r) about each principal axis that is across the force: the geometric stiffness of a patch that pulls a body, as
/// one hook does another.
#[inline(always)]
pub(super) fn tension(body: &DirectBody, end: &BodyJacobian, load: f64) -> Option<Vec3<f64>> {
    let normal = block::split(end.rows[0]).0;
    let (tangent, lever) = block::split(end.rows[3]);
    let pull = load * lever.dot(normal.cross(tangent));
    (pull > 0.0).then(|| body.pose.rotation.unrotate(normal * pull)).map(levers_of)
}

fn surface(Problem { context, timing, .. }: &Problem, draft: &Draft, bodies: [RigidBody; 2]) -> Surface {
    let Draft { manifold, extras, .. } = draft;
    let frame: ContactFrame<Real> = manifold.frame.unpack();
    let arms: Arms<Real> = manifold.arms.unpack();
    let gravity = context.settings.gravity;
    let spring = extras.softness.or(context.settings.contact_softness).map(|softness| {
        let inverse_masses = bodies.iter().zip([arms.a, arms.b]).map(|(body, arm)| {
            let lever = arm.cross(frame.normal);
            body.model.inverse_mass + lever.dot(body.world_inverse_inertia() * lever)
        });
        (inverse_masses.sum::<Real>().reciprocal_or_zero() as f64, softness)
    });
    let threshold = extras.threshold.unwrap_or(restitution::default_threshold(frame.normal, gravity, timing.dt));
    let movable = bodies.iter().filter(|body| body.model.is_dynamic());
    Surface {
        friction: [frame.along as f64, frame.across as f64],
        rolling: extras.rolling as f64,
        spinning: extras.spinning as f64,
        slip: extras.slip.map(|slip| slip as f64),
        restitution: extras.restitution as f64,
        threshold: threshold as f64,
        closing: (bodies[0].acceleration(gravity) - bodies[1].acceleration(gravity)).dot(frame.normal) as f64,
        spring,
        masses: (movable.clone().map(|body| 1.0 / body.model.inverse_mass as f64))
            .fold([f64::INFINITY, 0.0], |[least, most], mass| [least.at_most(mass), most.at_least(mass)]),
        size: movable.fold(Real::INFINITY, |least, body| least.at_most(body.model.thickness)) as f64,
    }
}

impl PatchRows for ContactRows {
    const FOLLOWS_POINTS: bool = false;

    fn load(&self) -> f64 {
        self.load()
    }

    fn store(&self, manifold: &mut Manifold, dt: f64) {
        let mut points: Points<Real> = manifold.points.unpack();
        for (i, point) in self.points().iter().enumerate() {
            points.separation.0[i] = point.separation as Real;
            points.force.0[i] = (point.force as Real).flushed();
            manifold.loads[i] += (point.total / dt) as Real;
        }
        manifold.points = Lanes::pack(points);
        manifold.friction = Lanes::pack(FrictionForces {
            force: self.friction.to_real().flushed(),
            roll_x: (self.resistance[1] as Real).flushed(),
            roll_y: (-self.resistance[0] as Real).flushed(),
            mean: manifold.friction.unpack::<FrictionForces<Real>>().mean + (self.total_friction / dt).to_real(),
        });
    }
}
