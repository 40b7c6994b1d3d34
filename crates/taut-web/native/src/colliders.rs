//! Adds, reads and edits colliders.

use taut::{BodyId, ColliderDef, ColliderId, Error, Filter, Material, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::{Options, build};
use crate::read::{Layers, read};
use crate::shapes::Shape;
use crate::world::World;
use crate::write::{Handles, Write, unknown_property};

fn collider_def(shape: &Shape, options: &mut Options) -> Result<ColliderDef, Error> {
    let pose = shape.placed(options.pose()).to_real();
    let mut def = ColliderDef::new(shape.engine.clone()).at(pose.position).rotation(pose.rotation);
    options.at_most_one(&["density", "mass"]);
    def = options.apply("density", def, ColliderDef::density);
    def = options.apply("mass", def, ColliderDef::mass);
    def = def.material(material(options)).filter(options.filter(Filter::ALL));
    def = options.flag("sensor", def, ColliderDef::sensor);
    def = options.flag("reportContacts", def, ColliderDef::report_contacts);
    options.skip_user_data();
    Ok(options.apply("enabled", def, ColliderDef::enabled))
}

fn material(options: &mut Options) -> Material {
    let mut surface = Material::default();
    surface = options.apply("friction", surface, Material::with_friction);
    surface = options.apply("restitution", surface, Material::with_restitution);
    surface = options.apply("frictionCombine", surface, Material::with_friction_combine);
    surface = options.apply("restitutionCombine", surface, Material::with_restitution_combine);
    surface = options.apply("rollingResistance", surface, Material::with_rolling_resistance);
    surface = options.apply("spinningResistance", surface, Material::with_spinning_resistance);
    options.apply("surfaceVelocity", surface, |surface, velocity: Vec3| surface.with_surface_velocity(velocity))
}

#[wasm_bindgen]
impl World {
    pub fn add_collider(&self, body: u64, shape: &Shape, options: &JsValue) -> Thrown<u64> {
        let def = build("options", options, |options| collider_def(shape, options))?;
        Ok(self.edit()?.add_collider(BodyId::from_bits(body), def)?.to_bits())
    }

    pub fn collider_property(&self, handles: &Handles, id: u64, key: &str) -> Thrown {
        let world = self.get()?;
        let collider = world.collider(ColliderId::from_bits(id))?;
        Ok(match key {
            "body" => collider.body().write(handles),
            "friction" => collider.material().friction().into(),
            "restitution" => collider.material().restitution().into(),
            "density" => collider.density().into(),
            "layers" => collider.filter().member_of().into(),
            "collidesWith" => collider.filter().collides_with().into(),
            "sensor" => collider.is_sensor().into(),
            "reportContacts" => collider.reports_contacts().into(),
            "enabled" => collider.is_enabled().into(),
            _ => return Err(unknown_property(key)),
        })
    }

    pub fn set_collider_property(&self, id: u64, key: &str, value: &JsValue) -> Thrown<()> {
        let mut world = self.edit()?;
        let id = ColliderId::from_bits(id);
        let material = world.collider(id)?.material();
        let filter = world.collider(id)?.filter();
        Ok(match key {
            "friction" => world.set_material(id, material.with_friction(read(key, value)?)),
            "restitution" => world.set_material(id, material.with_restitution(read(key, value)?)),
            "density" => world.set_density(id, read(key, value)?),
            "layers" => world.set_filter(id, Filter::new(read::<Layers>(key, value)?.0, filter.collides_with())),
            "collidesWith" => world.set_filter(id, Filter::new(filter.member_of(), read::<Layers>(key, value)?.0)),
            "sensor" => world.set_sensor(id, read(key, value)?),
            "reportContacts" => world.set_report_contacts(id, read(key, value)?),
            "enabled" => world.set_collider_enabled(id, read(key, value)?),
            _ => return Err(unknown_property(key)),
        }?)
    }

    pub fn remove_collider(&self, id: u64) -> Thrown<()> {
        Ok(self.edit()?.remove_collider(ColliderId::from_bits(id))?)
    }
}
