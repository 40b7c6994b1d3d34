//! One step of each active space, stage by stage.

use godot::prelude::*;
use taut::{BodyRef, Event, Vec3};

use super::convert::{to_godot, to_taut};
use super::field::Totals;
use super::later::report;
use super::server::Server;
use crate::Result;

/// A kinematic body that goes farther in a step than this, in m, and clear of where it was has been teleported. It
/// does not strike what lies between.
const LONGEST_MOVE: f32 = 1.0;

impl Server {
    pub fn step(&mut self, dt: f32) {
        // A time scale of zero stops time.
        if !(self.is_active && dt > 0.0) {
            return;
        }
        for rid in self.spaces.rids() {
            if self.spaces.find(rid).is_some_and(|space| space.is_active)
                && let Err(error) = self.step_space(rid, dt)
            {
                report(0, format_args!("a step failed: {error}"));
            }
        }
    }

    fn step_space(&mut self, rid: Rid, dt: f32) -> Result<()> {
        self.set_step_length(rid, dt)?;
        self.commit();
        self.commit_joints();
        self.spaces.get_mut(rid)?.commit_gravity()?;
        self.put_to_sleep(rid)?;
        self.move_kinematic_bodies(rid)?;
        self.apply_loads(rid)?;
        let space = self.spaces.get_mut(rid)?;
        space.one_sided.update(&mut space.world, &self.objects, &self.joints, dt)?;
        space.world.step(dt)?;
        space.step_count += 1;
        self.read_motion(rid)?;
        self.read_contacts(rid)?;
        self.update_areas(rid)
    }

    /// Godot's damping depends on the step's length.
    fn set_step_length(&mut self, rid: Rid, dt: f32) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        if std::mem::replace(&mut space.dt, dt) != dt {
            for member in space.members.clone() {
                if self.objects.get(member)?.is_dynamic() {
                    self.edit(member)?;
                }
            }
        }
        Ok(())
    }

    fn put_to_sleep(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        for body in std::mem::take(&mut space.drowsy) {
            let Some(object) = self.objects.find_mut(body).filter(|object| object.space() == rid) else { continue };
            let wants_sleep = std::mem::take(&mut object.body.wants_sleep);
            if let Some(place) = object.place.filter(|_| wants_sleep && object.is_dynamic()) {
                space.world.put_to_sleep(place.id)?;
            }
        }
        Ok(())
    }

    fn move_kinematic_bodies(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        let world = &mut space.world;
        let mut conveyors = Vec::new();
        for body in std::mem::take(&mut space.travellers) {
            let object = self.objects.get_mut(body)?;
            let Some(id) = object.place.map(|place| place.id) else { continue };
            if !object.body.callbacks.is_empty() {
                space.moved.push(body);
            }
            let Some(target) = object.body.target.take() else {
                object.body.stop_if_kinematic();
                world.set_velocity(id, Vec3::ZERO, Vec3::ZERO)?;
                continue;
            };
            space.travellers.insert(body);
            let shift = (target.pose.position - object.pose.position).to_real();
            let turn = (target.pose.rotation * object.pose.rotation.inverse()).to_rotation_vector().to_real();
            let is_still = target.transform == object.transform;
            object.body.linear = if is_still { Vector3::ZERO } else { to_godot(shift / space.dt) };
            object.body.angular = if is_still { Vector3::ZERO } else { to_godot(turn / space.dt) };
            object.pose = target.pose;
            object.transform = target.transform;
            if object.body.has_moving_surface() && !is_still {
                conveyors.push(body);
            }
            let rotation = target.pose.rotation.to_real();
            let is_jump = shift.length() > LONGEST_MOVE && shift.length() > object.width_along(shift);
            if is_jump {
                world.set_pose(id, target.pose.position, rotation)?;
            }
            match is_jump || is_still {
                true => world.set_velocity(id, Vec3::ZERO, Vec3::ZERO)?,
                false => world.move_to(id, target.pose.position, rotation, space.dt)?,
            }
        }
        conveyors.into_iter().try_for_each(|body| self.edit(body).map(drop))
    }

    fn apply_loads(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        for &body in &space.loaded {
            let object = self.objects.get(body)?;
            let Some(id) = object.place.map(|place| place.id) else { continue };
            if space.world.body(id)?.is_asleep() {
                continue;
            }
            let totals = Totals::of(object, &self.objects, &space.field);
            let weight = if object.has_own_gravity(space) { totals.gravity * object.body.mass } else { Vector3::ZERO };
            let force = to_taut(object.body.constant_force + weight);
            if !object.body.omits_forces
                && let Err(error) = space.world.apply_steady_load(id, force, to_taut(object.body.constant_torque))
            {
                report(object.instance, error);
            }
        }
        Ok(())
    }

    fn read_motion(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        let world = &space.world;
        let stopped = world.events().iter().filter_map(|event| match *event {
            Event::FellAsleep(id) => world.body(id).ok().filter(BodyRef::is_asleep),
            Event::Diverged(id) => world.body(id).ok(),
            _ => None,
        });
        for body in world.awake_bodies().chain(stopped) {
            let Some(object) = self.objects.at_mut(body.user_data() as u32) else { continue };
            object.take_pose(body.pose());
            object.body.linear = to_godot(body.linear_velocity());
            object.body.angular = to_godot(body.angular_velocity());
            if body.has_diverged() {
                report(
                    object.instance,
                    "its speed passed all bounds, so it has been stopped; set its transform to go on",
                );
            }
            if !object.body.callbacks.is_empty() {
                space.moved.push(object.rid);
            }
        }
        Ok(())
    }
}
