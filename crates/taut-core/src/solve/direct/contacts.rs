//! Manifolds as the direct solver's rows, and back.

use super::contact_rows::{ContactRows, Point, Surface};
use super::island::DirectIsland;
use crate::Real;
use crate::cache::{Arms, Constraint, ContactFrame, FrictionForces, Manifold, Offsets, Points};
use crate::constraint::restitution;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::solve::Problem;

/// Adds a manifold between two bodies that have these places in the island.
pub(super) fn load(
    island: &mut DirectIsland,
    problem: &Problem,
    constraint: &Constraint,
    manifold: &Manifold,
    places: [u32; 2],
) {
    let frame: ContactFrame<Real> = manifold.frame.unpack();
    let arms: Arms<Real> = manifold.arms.unpack();
    let Offsets::<Real> { x, y } = manifold.offsets.unpack();
    let Points::<Real> { separation, force } = manifold.points.unpack();
    let friction: FrictionForces<Real> = manifold.friction.unpack();
    let points: [Point; 4] =
        std::array::from_fn(|i| Point::new(x.0[i] as f64, y.0[i] as f64, separation.0[i] as f64, force.0[i] as f64));
    let mut patch = ContactRows::new(&points[..manifold.count as usize], surface(problem, constraint, manifold));
    patch.friction = friction.force.to_f64();
    patch.resistance = [-friction.roll_y as f64, friction.roll_x as f64];
    island.add_patch(places, frame.normal.to_f64(), frame.tangent.to_f64(), [arms.a.to_f64(), arms.b.to_f64()], patch);
}

fn surface(Problem { context, timing, .. }: &Problem, constraint: &Constraint, manifold: &Manifold) -> Surface {
    let frame: ContactFrame<Real> = manifold.frame.unpack();
    let arms: Arms<Real> = manifold.arms.unpack();
    let bodies = constraint.bodies.map(|slot| context.bodies.get(slot));
    let extras = manifold.extras(constraint.slot, context.extras);
    let gravity = context.settings.gravity;
    let spring = extras.softness.or(context.settings.contact_softness).map(|softness| {
        let inverse_masses = bodies.iter().zip([arms.a, arms.b]).map(|(body, arm)| {
            let lever = arm.cross(frame.normal);
            body.model.inverse_mass + lever.dot(body.world_inverse_inertia() * lever)
        });
        (inverse_masses.sum::<Real>().reciprocal_or_zero() as f64, softness)
    });
    let threshold = || extras.threshold.unwrap_or(restitution::default_threshold(frame.normal, gravity, timing.dt));
    let movable = bodies.iter().filter(|body| body.model.is_dynamic());
    Surface {
        friction: [frame.along as f64, frame.across as f64],
        rolling: extras.rolling as f64,
        spinning: extras.spinning as f64,
        slip: extras.slip.map(|slip| slip as f64),
        restitution: extras.restitution as f64,
        threshold: if extras.restitution > 0.0 { threshold() as f64 } else { 0.0 },
        closing: (bodies[0].acceleration(gravity) - bodies[1].acceleration(gravity)).dot(frame.normal) as f64,
        spring,
        size: movable.fold(Real::INFINITY, |least, body| least.at_most(body.model.thickness)) as f64,
    }
}

/// Gives a manifold its new gaps and forces. Returns its deepest overlap.
pub(super) fn store(manifold: &mut Manifold, patch: &ContactRows, dt: f64) -> Real {
    let mut points: Points<Real> = manifold.points.unpack();
    let mut deepest = 0.0;
    manifold.loads = [0.0; 4];
    for (i, point) in patch.points().iter().enumerate() {
        points.separation.0[i] = point.separation as Real;
        points.force.0[i] = (point.force as Real).flushed();
        manifold.loads[i] = (point.total / dt) as Real;
        deepest = (-points.separation.0[i]).at_least(deepest);
    }
    manifold.points = Lanes::pack(points);
    manifold.friction = Lanes::pack(FrictionForces {
        force: patch.friction.to_real().flushed(),
        roll_x: (patch.resistance[1] as Real).flushed(),
        roll_y: (-patch.resistance[0] as Real).flushed(),
        mean: (patch.total_friction / dt).to_real(),
    });
    deepest
}
