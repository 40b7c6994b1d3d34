//! Brings each world up to date with the edits to its objects.

use godot::prelude::*;
use taut::{Axis, BodyId, ColliderDef, Combine, Filter, Mass, Material, World};

use super::body::Body;
use super::convert::to_taut;
use super::field::Totals;
use super::later::report;
use super::object::{Object, Part, Tag};
use super::server::Server;
use super::space::{LINEAR_SLEEP_THRESHOLD, Space, enlist};
use super::table::slot_of;
use crate::Result;

/// The least share of its velocity that damping leaves a body after a step.
const LEAST_KEPT: f32 = 1e-4;

/// What a world was last told of an object. Only what differs is told again, since telling wakes it.
#[derive(Clone, Copy, PartialEq)]
pub struct Installed {
    filter: Filter,
    /// In the body's frame.
    material: Material,
    role: Role,
    /// None unless it is dynamic.
    dynamics: Option<Dynamics>,
}

#[derive(Clone, Copy, PartialEq)]
struct Role {
    reports: bool,
    /// A separation ray holds up a rigid body, and is no obstacle on a character.
    has_solid_rays: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Dynamics {
    mass: Mass,
    gravity_scale: f32,
    damping: [f32; 2],
    locked_axes: u32,
    can_sleep: bool,
    sleep_threshold: f32,
}

impl Server {
    pub fn commit(&mut self) {
        for rid in std::mem::take(&mut self.stale_objects) {
            if self.objects.find(rid).is_some()
                && let Err(error) = self.commit_object(rid)
            {
                report(self.objects.find(rid).map_or(0, |object| object.instance), error);
            }
        }
    }

    fn commit_object(&mut self, rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        object.is_stale = false;
        let Some(place) = object.place else { return Ok(()) };
        object.build_parts(&mut self.shapes);
        object.update_mass();
        let space = self.spaces.get_mut(place.space)?;
        let totals = Totals::of(self.objects.get(rid)?, &self.objects, &space.field);
        let object = self.objects.get_mut(rid)?;

        let new = object.wanted(space, totals);
        let old = object.installed.replace(new);
        let is_loaded = object.is_dynamic() && object.is_loaded(space);
        enlist(&mut space.loaded, rid, is_loaded);
        enlist(&mut space.reporters, rid, new.role.reports);
        space.one_sided.follow(object, &mut space.world);
        // The mass comes first, or the world would work one out from each new collider.
        let old_dynamics = old.and_then(|old| old.dynamics);
        let outcome =
            new.dynamics.map_or(Ok(()), |new| new.install(old_dynamics, &object.body, &mut space.world, place.id));
        object.install_colliders(old, new, &mut space.world, place.id)?;
        outcome
    }
}

impl Object {
    /// Whether its gravity differs from place to place, and so is applied as a force.
    pub fn has_own_gravity(&self, space: &Space) -> bool {
        !self.body.areas.is_empty() || space.field.is_point
    }

    fn is_loaded(&self, space: &Space) -> bool {
        let body = &self.body;
        self.has_own_gravity(space) || body.constant_force != Vector3::ZERO || body.constant_torque != Vector3::ZERO
    }

    fn wanted(&self, space: &Space, totals: Totals) -> Installed {
        let body = &self.body;
        let is_dynamic = self.is_dynamic();
        let role = Role { reports: body.max_contacts > 0, has_solid_rays: is_dynamic || self.area.is_some() };
        let dynamics = is_dynamic.then(|| Dynamics {
            mass: self.mass_for_taut(),
            gravity_scale: if body.omits_forces || self.has_own_gravity(space) { 0.0 } else { body.gravity_scale },
            damping: totals.damps.map(|damp| if body.omits_forces { 0.0 } else { decay_rate(damp, space.dt) }),
            locked_axes: body.all_locked_axes(),
            can_sleep: body.can_sleep,
            sleep_threshold: space.parameters[LINEAR_SLEEP_THRESHOLD],
        });
        Installed { filter: self.filter(), material: self.material(), role, dynamics }
    }

    /// A mask counts only for what can respond: a dynamic body, or an area that is watching.
    fn filter(&self) -> Filter {
        let (is_seen, is_looking) = match &self.area {
            Some(area) => (area.is_monitorable, area.is_watching()),
            None => (true, self.is_dynamic()),
        };
        Filter::new(if is_seen { self.layer } else { 0 }, if is_looking { self.mask } else { 0 }).with_either_way()
    }

    /// A pair has the lower friction, unless one is rough. Then it has that one's, or the higher if both are.
    fn material(&self) -> Material {
        let is_rough = self.body.friction < 0.0;
        let local = |vector| self.pose.rotation.to_real().unrotate(to_taut(vector));
        Material::default()
            .with_friction(self.body.friction.abs())
            .with_friction_priority(i32::from(is_rough))
            .with_friction_combine(if is_rough { Combine::Max } else { Combine::Min })
            .with_restitution(self.body.bounce.clamp(-1.0, 1.0))
            .with_restitution_combine(Combine::Sum)
            .with_surface_velocity(local(self.body.surface_linear))
            .with_surface_spin(local(self.body.surface_angular))
    }

    pub fn collider_def(&self, index: usize, part: &Part, is_proxy: bool) -> ColliderDef {
        let tag = Tag { object: slot_of(self.rid), shape: index as u32, is_proxy };
        ColliderDef::new(part.built.shape.clone())
            .at(part.pose.position)
            .rotation(part.pose.rotation)
            .material(part.material(self.material()))
            .user_data(tag.to_bits())
    }

    fn install_colliders(
        &mut self,
        old: Option<Installed>,
        new: Installed,
        world: &mut World,
        id: BodyId,
    ) -> Result<()> {
        if let Some(old) = old {
            let motion = |material: Material| [material.surface_velocity(), material.surface_spin()];
            if motion(old.material) != motion(new.material) {
                let touched: Vec<BodyId> = world.contacts_of(id)?.flat_map(|contact| contact.bodies).collect();
                touched.into_iter().try_for_each(|body| world.wake(body))?;
            }
            for attachment in self.attachments.iter_mut().rev() {
                let Some(collider) = attachment.collider else { continue };
                if old.role != new.role {
                    attachment.collider = None;
                    world.remove_collider(collider)?;
                    continue;
                }
                if old.filter != new.filter {
                    world.set_filter(collider, new.filter)?;
                }
                if let Some(part) = attachment.part.as_ref().filter(|_| old.material != new.material) {
                    world.set_material(collider, part.material(new.material))?;
                }
            }
        }
        for index in 0..self.attachments.len() {
            let attachment = &self.attachments[index];
            let Some(part) = attachment.part.as_ref().filter(|_| attachment.collider.is_none()) else { continue };
            if part.built.is_ray() && !new.role.has_solid_rays {
                continue;
            }
            let mut def = self.collider_def(index, part, false).filter(new.filter);
            if self.area.is_some() {
                def = def.detect_sensors();
            }
            if new.role.reports {
                def = def.report_contacts();
            }
            self.attachments[index].collider = Some(world.add_collider(id, def)?);
        }
        Ok(())
    }
}

impl Part {
    /// Its body's material, with the surface's motion in the part's own frame.
    fn material(&self, whole: Material) -> Material {
        let local = |vector| self.pose.rotation.unrotate(vector);
        whole
            .with_surface_velocity(local(whole.surface_velocity_at(self.pose.position)))
            .with_surface_spin(local(whole.surface_spin()))
    }
}

impl Dynamics {
    fn install(self, old: Option<Self>, body: &Body, world: &mut World, id: BodyId) -> Result<()> {
        if old.is_none_or(|old| old.mass != self.mass) {
            world.set_mass(id, self.mass)?;
        }
        if old.is_none_or(|old| old.gravity_scale != self.gravity_scale) {
            world.set_gravity_scale(id, self.gravity_scale)?;
        }
        if old.is_none_or(|old| old.damping != self.damping) {
            world.set_damping(id, self.damping[0], self.damping[1])?;
        }
        if old.is_none_or(|old| old.locked_axes != self.locked_axes) {
            for (bit, axis) in Axis::ALL.into_iter().enumerate() {
                world.set_locked(id, axis, self.locked_axes >> bit & 1 == 1)?;
            }
            // The world has dropped any velocity that was given along an axis since it was unlocked.
            world.set_velocity(id, to_taut(body.linear), to_taut(body.angular))?;
        }
        if old.is_none_or(|old| (old.can_sleep, old.sleep_threshold) != (self.can_sleep, self.sleep_threshold)) {
            world.set_can_sleep(id, self.can_sleep)?;
            world.set_sleep_threshold(id, self.sleep_threshold)?;
        }
        Ok(())
    }
}

/// Godot keeps 1 − damp dt of a velocity in each step, and taut keeps e^(−rate dt).
fn decay_rate(damp: f32, dt: f32) -> f32 {
    -(-(damp * dt).clamp(0.0, 1.0 - LEAST_KEPT)).ln_1p() / dt
}

impl Space {
    pub fn commit_gravity(&mut self) -> Result<()> {
        let gravity = to_taut(self.field.uniform_gravity());
        if self.world.settings().gravity() != gravity {
            self.world.set_gravity(gravity)?;
        }
        Ok(())
    }
}
