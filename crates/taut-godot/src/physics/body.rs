//! A body's settings and motion.

use std::collections::BTreeSet;
use std::sync::Arc;

use godot::prelude::*;
use taut::Pose;

use super::callbacks::BodyCallbacks;
use super::contacts::ContactReport;
use super::convert::{finite, to_taut};
use super::ffi::{Class, Owned};
use super::field::Totals;
use super::mass::Distribution;
use super::object::Object;
use super::server::Server;
use crate::Result;

/// `PhysicsServer3D.BodyMode`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Static,
    Kinematic,
    Rigid,
    RigidLinear,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Static, Self::Kinematic, Self::Rigid, Self::RigidLinear];
}

/// The bits of `PhysicsServer3D.BodyAxis` that lock turns.
const ANGULAR_AXES: u32 = 0b111_000;

/// A body's own linear or angular damping, in 1/s.
#[derive(Clone, Copy, Default)]
pub struct Damp {
    pub rate: f32,
    /// Whether it replaces that of areas and the space, or else adds to it.
    pub replaces: bool,
}

/// Where a kinematic body is to be after the next step.
#[derive(Clone, Copy)]
pub struct Target {
    pub pose: Pose<f64>,
    pub transform: Transform3D,
}

pub struct Body {
    pub mode: Mode,
    /// Of the centre of mass. A kinematic body's are those of its last move.
    pub linear: Vector3,
    pub angular: Vector3,
    /// What a static or kinematic body's surface moves at besides, as a conveyor's does.
    pub surface_linear: Vector3,
    pub surface_angular: Vector3,
    pub target: Option<Target>,
    /// The space's count of steps when it entered or last changed its mode.
    pub first_step: u64,
    /// Negative if it is absorbent.
    pub bounce: f32,
    /// Negative if it is rough.
    pub friction: f32,
    pub mass: f32,
    /// The moments that are zero come from the shapes.
    pub given_inertia: Vector3,
    pub given_center: Option<Vector3>,
    pub distribution: Distribution,
    pub has_stale_mass: bool,
    pub gravity_scale: f32,
    /// Linear, then angular.
    pub damps: [Damp; 2],
    pub constant_force: Vector3,
    pub constant_torque: Vector3,
    pub omits_forces: bool,
    pub can_sleep: bool,
    /// It is put to sleep at the next step, after whatever else is added around it.
    pub wants_sleep: bool,
    /// Bits of `PhysicsServer3D.BodyAxis`.
    pub locked_axes: u32,
    /// In a motion test, bodies of higher priority have the last word.
    pub priority: f32,
    pub exceptions: BTreeSet<Rid>,
    /// The bodies that have it as an exception.
    pub excepted_by: BTreeSet<Rid>,
    pub joints: Vec<Rid>,
    /// The areas that change its gravity or damping.
    pub areas: Vec<Rid>,
    pub max_contacts: usize,
    pub contacts: Vec<ContactReport>,
    pub callbacks: BodyCallbacks,
    state: Option<Arc<Owned>>,
    /// These three are kept only to be read back. Collision detection is always continuous.
    pub is_continuous: bool,
    pub user_flags: u32,
    pub contact_depth_threshold: f32,
}

impl Body {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            linear: Vector3::ZERO,
            angular: Vector3::ZERO,
            surface_linear: Vector3::ZERO,
            surface_angular: Vector3::ZERO,
            target: None,
            first_step: 0,
            bounce: 0.0,
            friction: 1.0,
            mass: 1.0,
            given_inertia: Vector3::ZERO,
            given_center: None,
            distribution: Distribution::default(),
            has_stale_mass: true,
            gravity_scale: 1.0,
            damps: Default::default(),
            constant_force: Vector3::ZERO,
            constant_torque: Vector3::ZERO,
            omits_forces: false,
            can_sleep: true,
            wants_sleep: false,
            locked_axes: 0,
            priority: 1.0,
            exceptions: BTreeSet::new(),
            excepted_by: BTreeSet::new(),
            joints: Vec::new(),
            areas: Vec::new(),
            max_contacts: 0,
            contacts: Vec::new(),
            callbacks: BodyCallbacks::default(),
            state: None,
            is_continuous: false,
            user_flags: 0,
            contact_depth_threshold: 0.0,
        }
    }

    pub fn stop_if_kinematic(&mut self) {
        if self.mode == Mode::Kinematic {
            self.linear = Vector3::ZERO;
            self.angular = Vector3::ZERO;
        }
    }

    pub fn has_moving_surface(&self) -> bool {
        self.surface_linear != Vector3::ZERO || self.surface_angular != Vector3::ZERO
    }

    /// Those that its mode locks too.
    pub fn all_locked_axes(&self) -> u32 {
        if self.mode == Mode::RigidLinear { self.locked_axes | ANGULAR_AXES } else { self.locked_axes }
    }

    /// 1 for each axis that is free and 0 for each that is locked: the linear, then the angular.
    pub fn freedom(&self) -> [Vector3; 2] {
        let is_free = |bit: u32| f32::from(self.all_locked_axes() >> bit & 1 == 0);
        [0, 3].map(|first| Vector3::new(is_free(first), is_free(first + 1), is_free(first + 2)))
    }
}

impl Object {
    pub fn direct_state(&mut self) -> &Arc<Owned> {
        self.body.state.get_or_insert_with(|| Arc::new(Owned::new(Class::BodyState, self.rid)))
    }

    pub fn linear_velocity(&self) -> Vector3 {
        self.body.linear + self.body.surface_linear
    }

    pub fn angular_velocity(&self) -> Vector3 {
        self.body.angular + self.body.surface_angular
    }

    /// At an offset from its origin, along the world's axes.
    pub fn velocity_at(&self, offset: Vector3) -> Vector3 {
        self.linear_velocity() + self.angular_velocity().cross(offset - self.center_of_mass())
    }

    pub fn velocity_at_point(&self, point: Vector3) -> Vector3 {
        self.velocity_at(point - self.transform.origin)
    }
}

impl Server {
    pub fn set_mode(&mut self, rid: Rid, mode: Mode) -> Result<()> {
        if self.body(rid)?.body.mode == mode {
            return Ok(());
        }
        if let Some(target) = self.edit(rid)?.body.target.take() {
            self.teleport(rid, target.transform)?;
        }
        let (object, place) = self.placed(rid)?;
        let body = &mut object.body;
        body.mode = mode;
        body.surface_linear = Vector3::ZERO;
        body.surface_angular = Vector3::ZERO;
        if matches!(mode, Mode::Static | Mode::Kinematic) {
            body.linear = Vector3::ZERO;
            body.angular = Vector3::ZERO;
        }
        if let Some((space, id)) = place {
            body.first_step = space.step_count;
            space.travellers.remove(&rid);
            space.world.set_body_kind(id, object.kind())?;
            space.world.set_velocity(id, to_taut(object.body.linear), to_taut(object.body.angular))?;
        }
        Ok(())
    }

    /// A kinematic body travels there during the next step, and any other jumps.
    pub fn set_transform(&mut self, rid: Rid, transform: Transform3D) -> Result<()> {
        if self.body(rid)?.body.mode != Mode::Kinematic {
            return self.teleport(rid, transform);
        }
        let is_active = self.is_active;
        let (object, place) = self.placed(rid)?;
        let is_under_way = place.is_some_and(|(space, _)| space.is_active && space.step_count > object.body.first_step);
        if !(is_active && is_under_way) {
            self.teleport(rid, transform)?;
        }
        let pose = self.take_stretch(rid, transform)?;
        if let (object, Some((space, _))) = self.placed(rid)? {
            object.body.target = Some(Target { pose, transform });
            space.travellers.insert(rid);
        }
        Ok(())
    }

    /// For a body that is not dynamic, these are the velocities of its surface.
    pub fn set_velocity(&mut self, rid: Rid, linear: Option<Vector3>, angular: Option<Vector3>) -> Result<()> {
        linear.map(|linear| finite("the linear velocity", linear)).transpose()?;
        angular.map(|angular| finite("the angular velocity", angular)).transpose()?;
        if !self.body(rid)?.is_dynamic() {
            let body = &mut self.edit(rid)?.body;
            body.surface_linear = linear.unwrap_or(body.surface_linear);
            body.surface_angular = angular.unwrap_or(body.surface_angular);
            return Ok(());
        }
        let (object, place) = self.placed(rid)?;
        let body = &mut object.body;
        let [slides, turns] = body.freedom();
        let linear = linear.unwrap_or(body.linear) * slides;
        let angular = angular.unwrap_or(body.angular) * turns;
        if let Some((space, id)) = place {
            space.world.set_velocity(id, to_taut(linear), to_taut(angular))?;
        }
        body.wants_sleep &= linear == body.linear && angular == body.angular;
        body.linear = linear;
        body.angular = angular;
        Ok(())
    }

    /// A body whose mass is up to date.
    pub fn weighed(&mut self, rid: Rid) -> Result<&mut Object> {
        self.body(rid)?;
        let object = self.objects.get_mut(rid)?;
        object.build_parts(&mut self.shapes);
        object.update_mass();
        Ok(object)
    }

    /// The moment about the centre of mass of a push at an offset from the origin, along the world's axes.
    pub fn moment_of(&mut self, rid: Rid, push: Vector3, offset: Vector3) -> Result<Vector3> {
        Ok((finite("the position", offset)? - self.weighed(rid)?.center_of_mass()).cross(push))
    }

    pub fn apply_impulses(&mut self, rid: Rid, linear: Vector3, angular: Vector3) -> Result<()> {
        finite("the impulse", linear)?;
        finite("the torque impulse", angular)?;
        let object = self.weighed(rid)?;
        if !object.is_dynamic() {
            return Ok(());
        }
        let velocity = object.body.linear + linear * object.inverse_mass();
        let spin = object.body.angular + object.inverse_inertia_tensor() * angular;
        self.set_velocity(rid, Some(velocity), Some(spin))
    }

    pub fn apply_forces(&mut self, rid: Rid, force: Vector3, torque: Vector3) -> Result<()> {
        finite("the force", force)?;
        finite("the torque", torque)?;
        let body = &mut self.body(rid)?.body;
        if body.omits_forces {
            return Ok(());
        }
        body.wants_sleep &= force == Vector3::ZERO && torque == Vector3::ZERO;
        self.in_world(rid, |world, id| {
            world.apply_force(id, to_taut(force))?;
            world.apply_torque(id, to_taut(torque))
        })
    }

    /// Sets the constant force and torque to what `change` makes of them.
    pub fn change_constant_load(&mut self, rid: Rid, change: impl FnOnce([Vector3; 2]) -> [Vector3; 2]) -> Result<()> {
        let body = &mut self.body(rid)?.body;
        let old = [body.constant_force, body.constant_torque];
        let [force, torque] = change(old);
        if [force, torque] == old {
            return Ok(());
        }
        finite("the constant force", force)?;
        body.constant_torque = finite("the constant torque", torque)?;
        body.constant_force = force;
        self.edit(rid)?;
        self.in_world(rid, |world, id| world.wake(id))
    }

    /// Nothing acts on a body that is in no space.
    pub fn totals(&self, rid: Rid) -> Result<Totals> {
        let object = self.objects.get(rid)?;
        let space = self.spaces.find(object.space());
        Ok(space.map(|space| Totals::of(object, &self.objects, &space.field)).unwrap_or_default())
    }

    /// What a step would do to its velocities, for a custom integrator.
    pub fn integrate_forces(&mut self, rid: Rid) -> Result<()> {
        let Totals { gravity, damps } = self.totals(rid)?;
        let (object, Some((space, _))) = self.placed(rid)? else { return Ok(()) };
        let [linear_kept, angular_kept] = damps.map(|damp| (1.0 - damp * space.dt).max(0.0));
        let linear = object.body.linear * linear_kept + gravity * space.dt;
        let angular = object.body.angular * angular_kept;
        self.set_velocity(rid, Some(linear), Some(angular))
    }

    pub fn is_sleeping(&mut self, rid: Rid) -> Result<bool> {
        let (object, place) = self.placed(rid)?;
        let is_asleep = place.is_some_and(|(space, id)| space.world.body(id).is_ok_and(|body| body.is_asleep()));
        Ok(is_asleep || object.body.wants_sleep)
    }

    pub fn set_sleeping(&mut self, rid: Rid, sleeps: bool) -> Result<()> {
        self.body(rid)?.body.wants_sleep = sleeps;
        match self.placed(rid)? {
            (_, Some((space, _))) if sleeps => space.drowsy.push(rid),
            (_, Some((space, id))) => space.world.wake(id)?,
            (_, None) => {}
        }
        Ok(())
    }

    pub fn set_exception(&mut self, rid: Rid, other: Rid, is_excepted: bool) -> Result<()> {
        super::space::enlist(&mut self.body(rid)?.body.exceptions, other, is_excepted);
        if let Some(partner) = self.objects.find_mut(other) {
            super::space::enlist(&mut partner.body.excepted_by, rid, is_excepted);
        }
        self.update_exception(rid, other)
    }

    /// Tells the world whether two bodies pass through each other, if they are both in it.
    pub fn update_exception(&mut self, a: Rid, b: Rid) -> Result<()> {
        let (Some(a), Some(b)) = (self.objects.find(a), self.objects.find(b)) else { return Ok(()) };
        let (Some(first), Some(second)) = (a.place, b.place) else { return Ok(()) };
        if first.space != second.space || a.rid == b.rid || b.area.is_some() || a.area.is_some() {
            return Ok(());
        }
        let space = self.spaces.get_mut(first.space)?;
        let is_apart = a.has_exception_with(b) || space.one_sided.keeps_apart([first.id, second.id]);
        Ok(space.world.set_collision_exception(first.id, second.id, is_apart)?)
    }
}

impl Object {
    /// Whether either has the other as an exception.
    pub fn has_exception_with(&self, other: &Self) -> bool {
        self.body.exceptions.contains(&other.rid) || self.body.excepted_by.contains(&other.rid)
    }
}
