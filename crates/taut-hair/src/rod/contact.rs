//! Contact and friction, as terms in a rod's step.
//!
//! One linear solve cannot know which points will touch, and guessing makes them chatter. So a point inside a collider
//! gets a firm spring, and one outside gets a damper that rises smoothly to the same stiffness as the gap closes, like
//! a film of air being squeezed out. The damper has no force at rest, and is strong enough to stop an approach in time.

use taut::Vec3;
use taut::internal::{Num, Sym3};

use super::{Row, penalty};
use crate::batch::Batch;
use crate::collider::{Obstacle, Walk};
use crate::pack::{Pack, Placement, length_bound};
use crate::part::Part;
use crate::step::{EARTH, Roots};

/// The film's depth, in units of the depth to which a point sinks under its own weight.
pub const FILM: f32 = 4.0;
/// The mass that an approaching point is braked for, in units of its own: its neighbours push from behind.
pub const BRAKED_MASS: f64 = 8.0;
/// Braking starts this many steps before a touch, so that a landing is spread over a few frames.
pub const BRAKING_STEPS: f64 = 2.0;

/// `travel` bounds how far a point would move in the root frame if nothing held it.
#[inline(always)]
pub fn collide<P: Pack>(
    p: P,
    batch: &Batch,
    part: &Part,
    roots: &Roots<P::N>,
    obstacle: &Obstacle,
    travel: P::N,
    rows: &mut [Row],
) {
    let firm = penalty(batch);
    let reach = p.load(&batch.reach);
    let film = FILM * EARTH as f32 * part.tuning.h * part.tuning.h / firm;
    // Points are probed where they were on the collider when the step began, so none can have passed through it.
    let old = p.splat_pose(obstacle.seen[0]) * roots.poses[0];
    let new = p.splat_pose(obstacle.seen[1]) * roots.poses[1];
    let slide = old.relative_to(new);
    let slip_bound = length_bound(slide.position) + length_bound(slide.rotation.vector()) * (reach + reach);
    let range = p.splat(obstacle.margin + film * firm.sqrt()) + (travel + slip_bound).times(BRAKING_STEPS);
    if !obstacle.is_within(p, old.position, reach + range) {
        return;
    }
    let old = Placement::new(old);
    let slide = Placement::new(slide);
    let new = Placement::new(new);
    let firm = p.splat(firm);
    let film = p.splat(film);
    let zero = p.splat(0.0);
    let gravity = roots.local(p, part.tuning.gravity);
    let friction = p.splat(part.settings.friction as f32);
    let first = batch.pins.max(part.settings.collision_skip_root_vertices as usize);
    let mut walk = Walk::new(p, obstacle);
    for (i, row) in rows[..batch.points.len()].iter_mut().enumerate().skip(first) {
        let point = &batch.points[i];
        let rest = &batch.rest[i];
        if !walk.may_touch(p.load(&rest.length), range) {
            continue;
        }
        let now = p.load3(&point.now);
        let Some((near, distance, normal)) = walk.probe(old.transform(now), range) else { continue };
        let gap = obstacle.gap(p, distance, point);
        let normal = new.axes.transposed_times(normal);
        let slip = now - slide.transform(now);
        let velocity = slip + p.load3(&row.coast);
        let leaving = normal.dot(velocity);

        let open = gap.at_least(zero);
        // Gravity may hasten a touch, but is not counted on to prevent one, since the joints may be carrying it.
        let approach = -(leaving.times(BRAKING_STEPS) + normal.dot(gravity).at_most(zero));
        let per_gap = p.splat(1.0) / (open + film);
        let closeness = film * per_gap;
        let braking = ((approach - open) * per_gap).times(BRAKED_MASS);
        let hold = (firm * closeness * closeness - p.splat(1.0)).at_least(braking).at_most(firm);
        let touching = near & hold.above(zero);
        if !p.any(touching) {
            continue;
        }
        // Coulomb's friction, as the damper that would give μ N at the last step's sliding speed.
        let push = (open - gap).at_most(p.splat(obstacle.push_limit)) * firm;
        let sliding = (velocity - normal * leaving).length();
        let grip = (friction * push / (sliding + film.times(1e-3))).at_most(firm);
        let extra = normal * (hold - grip);
        let old_force = p.load3(&row.force);
        let old_weight = p.load_sym(&row.weight);
        let weight = Sym3 {
            diagonal: extra.scaled(normal) + Vec3::splat(grip),
            xy: extra.x * normal.y,
            xz: extra.x * normal.z,
            yz: extra.y * normal.z,
        };
        let force = normal * push - extra * normal.dot(slip) - slip * grip;
        p.store3(&mut row.force, Vec3::select(touching, old_force + force, old_force));
        p.store_sym(&mut row.weight, old_weight + weight.scaled(Num::select(touching, p.splat(1.0), zero)));
    }
}
