//! Manifolds as the direct solver's patches, and back.

use super::island::Island;
use super::patch::{Patch, Point, Surface};
use crate::body::Body;
use crate::contact::{Arms, Extras, Face, Grip, Manifold, Points, Spots};
use crate::graph::Link;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::solver::{Step, bounce_threshold};
use crate::{Real, Vec3};

/// Adds a manifold between two bodies that have these places in the island.
pub(super) fn load(island: &mut Island, step: &Step, link: &Link, places: [u32; 2]) {
    let manifold = step.manifolds.read(link.item as usize);
    let (face, arms): (Face<Real>, Arms<Real>) = (manifold.face.unpack(), manifold.arms.unpack());
    let (spots, state): (Spots<Real>, Points<Real>) = (manifold.spots.unpack(), manifold.points.unpack());
    let points: [Point; 4] = std::array::from_fn(|i| {
        Point::new(spots.x.0[i] as f64, spots.y.0[i] as f64, state.separation.0[i] as f64, state.force.0[i] as f64)
    });
    let bodies = link.bodies.map(|slot| step.bodies.read(slot as usize));
    let extras = manifold.extras(link.item, step.extras);
    let mut patch = Patch::new(&points[..manifold.count as usize], surface(step, manifold, &extras, bodies));
    let grip: Grip<Real> = manifold.grip.unpack();
    (patch.friction, patch.resistance) = (grip.friction.to_f64(), [-grip.roll_y as f64, grip.roll_x as f64]);
    island.add_patch(places, face.normal.to_f64(), face.tangent.to_f64(), [arms.a.to_f64(), arms.b.to_f64()], patch);
}

fn surface(step: &Step, manifold: &Manifold, extras: &Extras, bodies: [&Body; 2]) -> Surface {
    let (face, arms): (Face<Real>, Arms<Real>) = (manifold.face.unpack(), manifold.arms.unpack());
    let gravity = step.settings.gravity;
    let spring = extras.softness.or(step.settings.contact_softness).map(|softness| {
        let lightness = bodies.iter().zip([arms.a, arms.b]).map(|(body, arm)| {
            let lever = arm.cross(face.normal);
            body.inverse_mass + lever.dot(body.world_inverse_inertia() * lever)
        });
        [lightness.sum::<Real>().reciprocal_or_zero(), softness.frequency, softness.damping_ratio].map(|x| x as f64)
    });
    let movable = bodies.iter().filter(|body| body.is_dynamic());
    Surface {
        friction: [face.along as f64, face.across as f64],
        rolling: extras.rolling as f64,
        spinning: extras.spinning as f64,
        slip: extras.slip.map(|slip| slip as f64),
        restitution: extras.restitution as f64,
        threshold: if extras.restitution > 0.0 {
            bounce_threshold(manifold, extras, gravity, step.timing.dt) as f64
        } else {
            0.0
        },
        closing: (bodies[0].acceleration(gravity) - bodies[1].acceleration(gravity)).dot(face.normal) as f64,
        spring,
        size: movable.fold(Real::INFINITY, |least, body| least.at_most(body.thickness)) as f64,
    }
}

/// Gives a manifold its new gaps and forces. Returns its deepest overlap.
pub(super) fn store(manifold: &mut Manifold, patch: &Patch, dt: f64) -> Real {
    let (mut state, mut normal, mut deepest): (Points<Real>, _, _) = (manifold.points.unpack(), [0.0; 4], 0.0);
    for (i, point) in patch.points().iter().enumerate() {
        (state.separation.0[i], state.force.0[i]) = (point.separation as Real, (point.force as Real).flushed());
        normal[i] = (point.total / dt) as Real;
        deepest = (-state.separation.0[i]).at_least(deepest);
    }
    let [roll_x, roll_y] = [patch.resistance[1], -patch.resistance[0]].map(|torque| (torque as Real).flushed());
    manifold.points = Lanes::pack(state);
    let (friction, mean_friction) = (patch.friction.to_real().flushed(), (patch.total_friction / dt).to_real());
    (manifold.grip, manifold.loads) = (Lanes::pack(Grip { friction, roll_x, roll_y, mean_friction }), normal);
    deepest
}

/// The mean force and torque of the last step on each of a manifold's bodies.
pub(super) fn mean_wrenches(manifold: &Manifold) -> [(Vec3, Vec3); 2] {
    let ([normal, tangent, third], arms): (_, Arms<Real>) = (manifold.axes(), manifold.arms.unpack());
    let (Grip { mean_friction: friction, .. }, spots): (Grip<Real>, Spots<Real>) =
        (manifold.grip.unpack(), manifold.spots.unpack());
    let (mut force, mut couple) = (tangent * friction.x + third * friction.y, normal * friction.z);
    for (i, &load) in manifold.loads.iter().enumerate() {
        force += normal * load;
        couple += (tangent * spots.y.0[i] - third * spots.x.0[i]) * load;
    }
    [(-force, -(couple + arms.a.cross(force))), (force, couple + arms.b.cross(force))]
}
