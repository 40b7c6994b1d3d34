//! Makes the direct solver's forces safe for the iterative one to start from.
//!
//! A force of thousands of times a body's weight is in balance only to the direct solver's precision. What is left over
//! would fling the body away before the iterative solver's few passes could take it back.

use super::subject::ends;
use crate::Real;
use crate::contact::Points;
use crate::graph::Link;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::solver::Step;

/// The most that a starting force may change a body's speed by in one substep, in m/s for each √m of its thickness.
const GREATEST_KICK: Real = 2.0;

/// Forgets a link's forces if they are too great for its lightest body.
pub(super) fn ease(step: &Step, link: &Link) {
    let bodies = ends(step, link).map(|slot| step.bodies.read(slot as usize)).filter(|body| body.is_dynamic());
    let bearable = bodies.map(|body| GREATEST_KICK * body.thickness.sqrt() / (body.inverse_mass * step.timing.h));
    let most = bearable.fold(Real::INFINITY, Num::at_most);
    if link.class.is_contact() {
        let manifold = step.manifolds.own(link.item as usize);
        let mut points: Points<Real> = manifold.points.unpack();
        if points.force.0.iter().sum::<Real>() > most {
            points.force.0 = [0.0; 4];
            (manifold.points, manifold.grip) = (Lanes::pack(points), Lanes::ZERO);
        }
        return;
    }
    let joint = step.joints.own(link.item as usize);
    let driven = joint.drives.iter().flat_map(|drives| drives.forces.as_flattened());
    if joint.forces.iter().chain(driven).any(|force| force.abs() > most) {
        joint.forces = [0.0; 6];
        joint.drives.iter_mut().for_each(|drives| drives.forces = Default::default());
    }
}
