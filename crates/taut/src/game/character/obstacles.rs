//! Gives way to what has moved into the character, or finds that it cannot.

use super::Crush;
use super::mover::{MOST_TURNS, Mover, Sight};
use crate::game::across;
use crate::{BodyId, BodyKind, Hit, Quat, Real, Vec3, World};

/// A wedge squeezes the character out if the way out gains at least this share of its length from the pusher: about 15°.
const LEAST_WEDGE: Real = 0.25;
/// An overlap of over this many skins that cannot be undone is a crush. A dynamic body may lean in as far.
const CRUSH_DEPTH: Real = 2.0;
/// Past this share of the radius, the nearest way out of a crusher might soon be through it.
const PINNED_DEPTH: Real = 0.5;

impl World {
    /// Whether a kinematic body moved in the last step.
    pub(super) fn has_just_moved(&self, slot: u32) -> bool {
        self.cache.motions[slot as usize].past.shift != Vec3::ZERO || self.rigid(slot).state.angular != Vec3::ZERO
    }

    /// How far the last step took a point that was fixed to a body, from where the point was before it.
    fn last_shift_at(&self, slot: u32, point: Vec3<f64>, dt: Real) -> Vec3 {
        let state = self.rigid(slot).state;
        let shift = self.cache.motions[slot as usize].past.shift;
        let arm = point - state.position + shift.to_f64();
        shift + (Quat::from_rotation_vector((state.angular * dt).to_f64()).rotate(arm) - arm).to_real()
    }
}

impl<'a> Mover<'a> {
    /// The kinematic bodies that moved in the last step and may have met a capsule that went from `start` by `path`, each
    /// with its shift there.
    fn moving_bodies(&self, start: Vec3<f64>, path: Vec3, dt: Real) -> impl Iterator<Item = (BodyId, Vec3)> + use<'a> {
        let world = self.world;
        let own = self.body[0];
        let middle = start + (self.up * (0.5 * self.height)).to_f64();
        let reach = self.height + path.length();
        world.cache.active.kinematic.iter().filter_map(move |&slot| {
            let body = world.rigid(slot);
            let travel = world.cache.motions[slot as usize].past.shift.length();
            let is_near = (middle - body.state.position).to_real().length() < reach + body.model.reach + travel;
            let counts = is_near && slot != own.slot && world.has_just_moved(slot);
            counts.then(|| (world.body_id(slot), world.last_shift_at(slot, middle, dt)))
        })
    }

    /// Of no shift and the shifts of the bodies nearby, the one that is most like `path`.
    pub fn nearest_motion(&self, path: Vec3, dt: Real) -> Vec3 {
        let miss = |shift: Vec3| (shift - path).length_squared();
        let mut nearest = (None, Vec3::ZERO);
        let mut offer = |body: BodyId, shift: Vec3| {
            if (miss(shift), Some(body)) < (miss(nearest.1), nearest.0) {
                nearest = (Some(body), shift);
            }
        };
        self.moving_bodies(self.position, path, dt).for_each(|(body, shift)| offer(body, shift));
        let mut probe = self.probe();
        probe.filter = probe.filter.without_kind(BodyKind::Fixed).without_kind(BodyKind::Kinematic);
        probe.near(self.position, path.length(), &mut |hit| {
            offer(hit.body, self.world.rigid(hit.body.slot).state.velocity_at(self.position) * dt)
        });
        nearest.1
    }

    /// Gives way to the bodies that swept through it since it was at `start`, and then to any that overlap it. `ground` is
    /// what it stood on, with that one's shift.
    pub fn give_way_to_all(&mut self, start: Vec3<f64>, ground: Option<(BodyId, Vec3)>, dt: Real) -> Option<Crush> {
        let path = (self.position - start).to_real();
        let is_loose = |body: BodyId| self.world.model.bodies[body.slot].kind != BodyKind::Fixed;
        let ground = ground.filter(|&(body, _)| is_loose(body));
        let mut crush = ground.and_then(|(body, shift)| self.give_way_to(body, start + shift.to_f64()));
        // In the order of their ids, which does not depend on when they woke.
        let mut last = None;
        while let Some((body, shift)) =
            self.moving_bodies(start, path, dt).filter(|&(body, _)| Some(body) > last).min_by_key(|&(body, _)| body)
        {
            last = Some(body);
            if ground.is_none_or(|(ground, _)| ground != body) {
                let found = self.give_way_to(body, start + shift.to_f64());
                crush = [crush, found].into_iter().flatten().max_by(|a, b| a.depth.total_cmp(&b.depth));
            }
        }
        crush.filter(|crush| self.pins(crush.depth)).or_else(|| self.recover())
    }

    /// Sweeps the capsule as a body saw it move: from `start`, where it would be had it gone with that body, to where it
    /// is. So no wall is too thin or too fast to push it.
    fn give_way_to(&mut self, body: BodyId, start: Vec3<f64>) -> Option<Crush> {
        for _ in 0..MOST_TURNS {
            let end = self.position;
            let path = (end - start).to_real();
            if path.length() < 0.1 * self.hair {
                return None;
            }
            self.position = start;
            let hit = self.seeing(Sight::Only(body), |mover| mover.advance(path));
            let overlap = hit.and_then(|_| self.seeing(Sight::Only(body), |mover| mover.deepest_overlap()));
            let reached = std::mem::replace(&mut self.position, end);
            let hit = hit?;
            let depth = (reached - end).to_real().dot(hit.normal);
            if depth < 0.1 * self.hair {
                return None;
            }
            self.report(hit);
            let left = self.seeing(Sight::Firm { except: Some(body) }, |mover| mover.give_way(hit.normal, depth));
            if left > self.hair {
                let depth = left + overlap.map_or(0.0, |(depth, _)| depth);
                return (!self.is_dynamic(&hit)).then_some(Crush { by: hit, depth, force: 0.0 });
            }
        }
        None
    }

    /// Steps out of whatever overlaps it, as far as the level allows.
    pub fn recover(&mut self) -> Option<Crush> {
        for _ in 0..MOST_TURNS {
            let (depth, hit) = self.deepest_overlap()?;
            if depth > self.skin || self.world.rigid(hit.body.slot).state.velocity_at(hit.point) != Vec3::ZERO {
                self.report(hit);
            }
            if self.seeing(Sight::Firm { except: None }, |mover| mover.give_way(hit.normal, depth)) > self.hair {
                break;
            }
        }
        let (depth, by) = self.deepest_overlap()?;
        (depth > CRUSH_DEPTH * self.skin && !self.is_dynamic(&by)).then_some(Crush { by, depth, force: 0.0 })
    }

    /// Leaves whatever overlaps it by the shortest way, through anything. It is for a character that has just been placed.
    pub fn jump_clear(&mut self) {
        for _ in 0..MOST_TURNS {
            let Some((depth, Hit { normal, .. })) = self.deepest_overlap() else { return };
            let way = self.way_out(normal);
            self.position += (way * (depth / way.dot(normal))).to_f64();
        }
    }

    /// Whether a crush this deep holds it still.
    pub fn pins(&self, depth: Real) -> bool {
        depth > PINNED_DEPTH * self.radius
    }

    /// The crush as it now is, if it held the character still and goes on doing so.
    pub fn still_pinned(&self, crush: Crush) -> Option<Crush> {
        if !self.pins(crush.depth) {
            return None;
        }
        let (depth, hit) = self.deepest_overlap().filter(|(depth, hit)| self.pins(*depth) && !self.is_dynamic(hit))?;
        // This deep, the overlap's own normal may point through the crusher.
        let by = if hit.collider == crush.by.collider { crush.by } else { hit };
        Some(Crush { by, depth, force: 0.0 })
    }

    /// The overlap to undo first, and by how much. Dynamic bodies come last, and do not count while they merely lean on it.
    pub fn deepest_overlap(&self) -> Option<(Real, Hit)> {
        let mut deepest: Option<(Real, Hit)> = None;
        self.probe().near(self.position, 0.5 * self.hair, &mut |hit| {
            let leans = self.is_dynamic(&hit) && !self.is_floor(hit.normal);
            let depth = if leans { -CRUSH_DEPTH * self.skin } else { self.hair } - hit.distance;
            let comes_first = |(most, other): (Real, Hit)| {
                (!self.is_dynamic(&hit), depth, other.collider, other.piece)
                    > (!self.is_dynamic(&other), most, hit.collider, hit.piece)
            };
            if depth > 0.0 && self.sees(&hit) && deepest.is_none_or(comes_first) {
                deepest = Some((depth, hit));
            }
        });
        deepest
    }

    /// Gains `depth` along `normal`, by sliding along whatever is in the way. Returns what it could not gain.
    fn give_way(&mut self, normal: Vec3, mut depth: Real) -> Real {
        let mut way = self.way_out(normal);
        let mut last = None::<Vec3>;
        for _ in 0..MOST_TURNS {
            let gain = way.dot(normal);
            let Some(hit) = self.advance(way * (depth / gain)) else { return 0.0 };
            depth -= hit.distance * gain;
            way = across(normal, hit.normal);
            if let Some(last) = last.filter(|last| way.dot(*last) < 0.0) {
                let crease = last.cross(hit.normal).normalized();
                way = crease * normal.dot(crease);
            }
            if way.length() < LEAST_WEDGE {
                break;
            }
            way = way.normalized();
            last = Some(hit.normal);
        }
        depth
    }

    /// Straight up out of a slope, so that standing on one does not creep.
    fn way_out(&self, normal: Vec3) -> Vec3 {
        if self.is_floor(normal) { self.up } else { normal }
    }

    fn report(&mut self, hit: Hit) {
        if !self.is_floor(hit.normal) && self.bumps.iter().all(|bump| bump.collider != hit.collider) {
            self.bumps.push(hit);
        }
    }

    fn is_dynamic(&self, hit: &Hit) -> bool {
        self.world.model.bodies[hit.body.slot].is_dynamic()
    }
}
