//! Adds, reads, edits and pushes bodies.

use taut::{Axis, BodyDef, BodyId, BodyKind, Error, Mass, Quat, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::{Options, build};
use crate::read::{Choice, Point, Read, read};
use crate::world::World;
use crate::write::{Handles, Write, list, unknown_property};

fn body_def(options: &mut Options) -> Result<BodyDef, Error> {
    let mut def = BodyDef::new(options.take("type").unwrap_or(BodyKind::Dynamic));
    def = options.apply("position", def, |def, position: Point| def.at(position));
    def = options.apply("rotation", def, |def, rotation: Quat| def.rotation(rotation));
    def = options.apply("linearVelocity", def, |def, velocity: Vec3| def.linear_velocity(velocity));
    def = options.apply("angularVelocity", def, |def, velocity: Vec3| def.angular_velocity(velocity));
    def = def.damping(options.take("linearDamping").unwrap_or(0.0), options.take("angularDamping").unwrap_or(0.0));
    def = options.apply("gravityScale", def, BodyDef::gravity_scale);
    def = options.apply("massProperties", def, BodyDef::mass);
    def = options.apply("lock", def, |def, axes: Vec<Axis>| axes.into_iter().fold(def, BodyDef::lock));
    def = options.apply("ccd", def, BodyDef::ccd);
    def = options.apply("canSleep", def, BodyDef::can_sleep);
    def = options.apply("sleepThreshold", def, BodyDef::sleep_threshold);
    def = options.apply("enabled", def, BodyDef::enabled);
    options.skip_user_data();
    Ok(match options.take("group").flatten() {
        Some(group) => def.group(group),
        None => def,
    })
}

impl Read for Mass {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| {
            let mass = Self::new(options.need("mass")?, options.need::<Vec3>("inertia")?);
            Ok(options.apply("center", mass, |mass, center: Vec3| mass.with_center(center)))
        })
    }
}

#[wasm_bindgen]
impl World {
    pub fn add_body(&self, options: &JsValue) -> Thrown<u64> {
        let def = build("options", options, body_def)?;
        Ok(self.edit()?.add_body(def)?.to_bits())
    }

    pub fn body_property(&self, handles: &Handles, id: u64, key: &str) -> Thrown {
        let world = self.get()?;
        let id = BodyId::from_bits(id);
        let body = world.body(id)?;
        Ok(match key {
            "position" => body.position().write(handles),
            "rotation" => body.rotation().write(handles),
            "linearVelocity" => body.linear_velocity().write(handles),
            "angularVelocity" => body.angular_velocity().write(handles),
            "type" => body.kind().name().into(),
            "linearDamping" => body.damping().0.into(),
            "angularDamping" => body.damping().1.into(),
            "gravityScale" => body.gravity_scale().into(),
            "ccd" => body.ccd().name().into(),
            "group" => body.group().write(handles),
            "enabled" => body.is_enabled().into(),
            "asleep" => body.is_asleep().into(),
            "mass" => body.mass().total().into(),
            "centerOfMass" => body.center_of_mass().write(handles),
            "colliders" => list(handles, body.colliders().map(|collider| collider.id())),
            "joints" => list(handles, body.joints().map(|joint| joint.id())),
            "contacts" => list(handles, world.contacts_of(id)?),
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn set_body_property(&self, id: u64, key: &str, value: &JsValue) -> Thrown<()> {
        let mut world = self.edit()?;
        let id = BodyId::from_bits(id);
        let body = world.body(id)?;
        let position = body.position();
        let rotation = body.rotation();
        let (linear_damping, angular_damping) = body.damping();
        Ok(match key {
            "position" => world.set_pose(id, read::<Point>(key, value)?, rotation),
            "rotation" => world.set_pose(id, position, read::<Quat>(key, value)?),
            "linearVelocity" => world.set_linear_velocity(id, read::<Vec3>(key, value)?),
            "angularVelocity" => world.set_angular_velocity(id, read::<Vec3>(key, value)?),
            "type" => world.set_body_kind(id, read(key, value)?),
            "linearDamping" => world.set_damping(id, read(key, value)?, angular_damping),
            "angularDamping" => world.set_damping(id, linear_damping, read(key, value)?),
            "gravityScale" => world.set_gravity_scale(id, read(key, value)?),
            "ccd" => world.set_ccd(id, read(key, value)?),
            "group" => world.set_group(id, read::<Option<u32>>(key, value)?),
            "enabled" => world.set_body_enabled(id, read(key, value)?),
            _ => return Err(unknown_property(key)),
        }?)
    }

    pub fn move_to(&self, id: u64, position: &JsValue, rotation: &JsValue, dt: &JsValue) -> Thrown<()> {
        let position: Point = read("position", position)?;
        let rotation: Quat = read("rotation", rotation)?;
        Ok(self.edit()?.move_to(BodyId::from_bits(id), position, rotation, read("dt", dt)?)?)
    }

    pub fn apply_force(&self, id: u64, force: &JsValue, point: &JsValue) -> Thrown<()> {
        let force: Vec3 = read("force", force)?;
        Ok(match read::<Option<Point>>("point", point)? {
            Some(point) => self.edit()?.apply_force_at(BodyId::from_bits(id), force, point),
            None => self.edit()?.apply_force(BodyId::from_bits(id), force),
        }?)
    }

    pub fn apply_impulse(&self, id: u64, impulse: &JsValue, point: &JsValue) -> Thrown<()> {
        let impulse: Vec3 = read("impulse", impulse)?;
        Ok(match read::<Option<Point>>("point", point)? {
            Some(point) => self.edit()?.apply_impulse_at(BodyId::from_bits(id), impulse, point),
            None => self.edit()?.apply_impulse(BodyId::from_bits(id), impulse),
        }?)
    }

    pub fn apply_torque(&self, id: u64, torque: &JsValue) -> Thrown<()> {
        Ok(self.edit()?.apply_torque(BodyId::from_bits(id), read::<Vec3>("torque", torque)?)?)
    }

    pub fn apply_angular_impulse(&self, id: u64, impulse: &JsValue) -> Thrown<()> {
        Ok(self.edit()?.apply_angular_impulse(BodyId::from_bits(id), read::<Vec3>("impulse", impulse)?)?)
    }

    pub fn wake(&self, id: u64) -> Thrown<()> {
        Ok(self.edit()?.wake(BodyId::from_bits(id))?)
    }

    pub fn put_to_sleep(&self, id: u64) -> Thrown<bool> {
        Ok(self.edit()?.put_to_sleep(BodyId::from_bits(id))?)
    }

    pub fn remove_body(&self, id: u64) -> Thrown<()> {
        Ok(self.edit()?.remove_body(BodyId::from_bits(id))?)
    }
}
