//! What the judge works out from the shapes: overlaps, and whether rays were answered rightly.

use std::collections::BTreeSet;

use super::State;
use super::convex::Convex;
use crate::Hit;
use crate::scene::{Motion, Ray, Scene};

/// How far a hit may lie from the true surface, in m: well over f32's rounding at 100 m.
const RAY_TOLERANCE: f64 = 2e-3;
/// Each ray is tested against every shape, so only this many are.
const RAYS_SAMPLED: usize = 2000;

struct Solid {
    body: usize,
    convex: Convex,
}

/// Every convex collider that takes part in collisions, where it is now.
fn solids(scene: &Scene, states: &[Option<State>]) -> Vec<Solid> {
    let shapes: Vec<_> = scene.shapes.iter().map(Convex::of).collect();
    let mut solids = Vec::new();
    for (index, (body, state)) in scene.bodies.iter().zip(states).enumerate() {
        let Some(state) = state.filter(|_| body.collides) else { continue };
        solids.extend(body.colliders.iter().filter_map(|collider| {
            Some(Solid { body: index, convex: shapes[collider.shape].as_ref()?.placed(state.pose * collider.pose) })
        }));
    }
    solids
}

/// The depth, in m, of each overlapping pair that has a dynamic body and shares no joint.
pub fn overlaps(scene: &Scene, states: &[Option<State>]) -> Vec<f64> {
    let left = |solid: &Solid| solid.convex.centre.x - solid.convex.outer_radius;
    let is_dynamic = |solid: &Solid| scene.bodies[solid.body].motion == Motion::Dynamic;
    let jointed: BTreeSet<_> = scene.joints.iter().map(|joint| joint.bodies).collect();
    let may_collide = |a: usize, b: usize| a != b && !jointed.contains(&[a, b]) && !jointed.contains(&[b, a]);
    let mut solids = solids(scene, states);
    solids.sort_by(|a, b| left(a).total_cmp(&left(b)));
    let mut depths = Vec::new();
    for (index, a) in solids.iter().enumerate() {
        let right = a.convex.centre.x + a.convex.outer_radius;
        for b in solids[index + 1..].iter().take_while(|b| left(b) < right) {
            let near = a.convex.centre.distance(b.convex.centre) < a.convex.outer_radius + b.convex.outer_radius;
            if near && (is_dynamic(a) || is_dynamic(b)) && may_collide(a.body, b.body) {
                depths.extend(Some(-a.convex.distance(&b.convex, 0.0)).filter(|&depth| depth > 0.0));
            }
        }
    }
    depths
}

pub fn wrong_rays(scene: &Scene, states: &[Option<State>], hits: &[Option<Hit>]) -> usize {
    let solids = solids(scene, states);
    scene.rays.iter().zip(hits).take(RAYS_SAMPLED).filter(|(ray, hit)| !is_right(ray, **hit, &solids)).count()
}

/// A right answer passes through nothing, and a hit lies on a shape, with a normal that faces out of it.
fn is_right(ray: &Ray, hit: Option<Hit>, solids: &[Solid]) -> bool {
    let end = ray.origin + ray.direction * hit.map_or(ray.length, |hit| hit.distance);
    let near_line = |convex: &&Convex| {
        let miss = (convex.centre - ray.origin).reject_from_normalized(ray.direction);
        miss.length_squared() < (convex.outer_radius + RAY_TOLERANCE).powi(2)
    };
    let near: Vec<_> = solids.iter().map(|solid| &solid.convex).filter(near_line).collect();
    let path = Convex::segment(ray.origin, end, 0.0);
    let is_clear = near.iter().all(|convex| convex.distance(&path, 0.0) > -RAY_TOLERANCE);
    let is_on_surface = |Hit { normal, .. }| {
        let touches = |convex: &&Convex| {
            convex.distance(&Convex::point(end, 0.0), RAY_TOLERANCE) < RAY_TOLERANCE
                && convex.reach(normal) - end.dot(normal) < RAY_TOLERANCE
        };
        normal.is_normalized() && near.iter().any(touches)
    };
    is_clear && hit.is_none_or(is_on_surface)
}
