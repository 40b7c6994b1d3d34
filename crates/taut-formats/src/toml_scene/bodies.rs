//! Reads bodies, colliders and materials.

use taut_scene::{Body, BodyKind, Collider, Geometry, Grain, Mat3, Softness, Visual};

use super::Reader;
use super::names::{BODY_KINDS, CCD_MODES, COMBINE_RULES, LOCKS};
use super::shapes::{POSE_KEYS, SHAPE_KEYS, pose};
use super::value::{Keys, Table, Value};
use crate::{Result, suggest};

/// What a named material may hold.
pub(super) const MATERIAL_KEYS: Keys = &[
    "density",
    "color",
    "friction",
    "restitution",
    "restitution_threshold",
    "friction_combine",
    "friction_priority",
    "slippery",
    "restitution_combine",
    "rolling_resistance",
    "spinning_resistance",
    "grain",
    "surface_velocity",
    "surface_spin",
    "softness",
    "category",
    "mask",
    "sensor",
];

/// How a body behaves. `[defaults]` may give these.
pub(super) const BEHAVIOUR_KEYS: Keys = &[
    "material",
    "linear_damping",
    "angular_damping",
    "gravity_scale",
    "can_sleep",
    "sleep_threshold",
    "lock",
    "ccd",
    "min_margin",
    "max_margin",
    "group",
    "tolerance",
    "work_budget",
];

/// What each body gives for itself.
pub(super) const OWN_KEYS: Keys = &["name", "type", "velocity", "angular_velocity", "mass"];

const PART_KEYS: Keys = &["center_of_mass", "inertia", "collider", "visual"];

/// Everything that describes one body.
pub(super) const BODY_KEYS: [Keys; 6] = [OWN_KEYS, PART_KEYS, BEHAVIOUR_KEYS, MATERIAL_KEYS, POSE_KEYS, SHAPE_KEYS];

/// What a body and its colliders inherit.
#[derive(Clone)]
pub(super) struct Style {
    pub body: Body,
    pub collider: Collider,
}

impl Default for Style {
    fn default() -> Self {
        Self { body: Body::dynamic(""), collider: Collider::new(Geometry::Plane) }
    }
}

fn priority(value: Value) -> Result<i32> {
    let number = value.number()?;
    let whole = Some(number as i32).filter(|&whole| f64::from(whole) == number);
    whole.ok_or_else(|| value.error("this is not a whole number of 32 bits", "give one such as 1 or -1"))
}

pub(super) fn softness(value: Value) -> Result<Softness> {
    let table = value.table(&[&["frequency", "damping_ratio"]])?;
    let damping_ratio = table.read("damping_ratio", Value::at_least_zero)?.unwrap_or(1.0);
    Ok(Softness { frequency: table.need("frequency")?.positive()?, damping_ratio })
}

fn grain(value: Value) -> Result<Grain> {
    let table = value.table(&[&["direction", "friction"]])?;
    Ok(Grain::new(table.need("direction")?.direction()?, table.need("friction")?.at_least_zero()?))
}

pub(super) fn apply_material(table: &Table, collider: &mut Collider) -> Result<()> {
    let material = &mut collider.material;
    table.set("friction", &mut material.friction, Value::at_least_zero)?;
    table.set("restitution", &mut material.restitution, Value::share)?;
    table.set("restitution_threshold", &mut material.restitution_threshold, Value::at_least_zero)?;
    table.set("friction_combine", &mut material.friction_combine, |rule| rule.choice(COMBINE_RULES))?;
    table.set("restitution_combine", &mut material.restitution_combine, |rule| rule.choice(COMBINE_RULES))?;
    table.set("rolling_resistance", &mut material.rolling_resistance, Value::at_least_zero)?;
    table.set("friction_priority", &mut material.friction_priority, priority)?;
    table.set("slippery", &mut material.slippery, Value::flag)?;
    table.set("spinning_resistance", &mut material.spinning_resistance, Value::at_least_zero)?;
    table.set("grain", &mut material.grain, grain)?;
    table.set("surface_velocity", &mut material.surface_velocity, Value::vector)?;
    table.set("surface_spin", &mut material.surface_spin, Value::vector)?;
    table.set("softness", &mut material.softness, softness)?;
    table.set("density", &mut collider.density, Value::at_least_zero)?;
    table.set("color", &mut collider.color, Value::color)?;
    table.set("category", &mut collider.filter.category, |bits| bits.whole(0, u32::MAX))?;
    table.set("mask", &mut collider.filter.mask, |bits| bits.whole(0, u32::MAX))?;
    table.set("sensor", &mut collider.sensor, Value::flag)
}

impl<'a> Reader<'a> {
    /// Applies the material that a table names, then the table's own material keys.
    fn apply_surface(&self, table: &Table<'a>, collider: &mut Collider) -> Result<()> {
        if let Some(value) = table.get("material") {
            let name = value.text()?;
            let unknown =
                || value.error("[materials] has no such material", suggest(name, self.materials.keys().copied()));
            apply_material(self.materials.get(name).ok_or_else(unknown)?, collider)?;
        }
        apply_material(table, collider)
    }

    /// The defaults, overlaid with a table's keys.
    pub(super) fn style(&mut self, table: &Table<'a>) -> Result<Style> {
        let Style { mut body, mut collider } = self.defaults.clone();
        self.apply_surface(table, &mut collider)?;
        table.set("type", &mut body.kind, |kind| kind.choice(BODY_KINDS))?;
        if body.kind == BodyKind::Fixed {
            table.forbid(&["velocity", "angular_velocity"], "a fixed body cannot move, though a kinematic one can")?;
        }
        table.set("velocity", &mut body.linear_velocity, Value::vector)?;
        table.set("angular_velocity", &mut body.angular_velocity, Value::vector)?;
        table.set("linear_damping", &mut body.linear_damping, Value::at_least_zero)?;
        table.set("angular_damping", &mut body.angular_damping, Value::at_least_zero)?;
        table.set("gravity_scale", &mut body.gravity_scale, Value::number)?;
        table.set("can_sleep", &mut body.can_sleep, Value::flag)?;
        table.set("sleep_threshold", &mut body.sleep_threshold, Value::at_least_zero)?;
        if let Some(axes) = table.read("lock", |axes| axes.list(|axis| axis.choice(LOCKS)))? {
            body.locks = std::array::from_fn(|axis| axes.contains(&axis));
        }
        table.set("ccd", &mut body.ccd, |mode| mode.choice(CCD_MODES))?;
        table.set("min_margin", &mut body.min_margin, Value::at_least_zero)?;
        table.set("max_margin", &mut body.max_margin, Value::cap)?;
        table.set("group", &mut body.group, |name| Ok(self.named_group(name.text()?)))?;
        table.set("tolerance", &mut body.tolerance, Value::positive)?;
        table.set("work_budget", &mut body.work_budget, |count| count.whole(1, u32::MAX))?;
        Ok(Style { body, collider })
    }

    /// The body that a table describes, unnamed and at the origin.
    pub(super) fn body(&mut self, table: &Table<'a>) -> Result<Body> {
        let Style { mut body, collider: inherited } = self.style(table)?;
        if let Some(geometry) = self.shape(table)? {
            let mut collider = inherited.clone();
            collider.geometry = geometry;
            body.colliders.push(collider);
        }
        for section in table.sections("collider")? {
            let table = section.table(&[&["name", "material"], MATERIAL_KEYS, POSE_KEYS, SHAPE_KEYS])?;
            let mut collider = inherited.clone().with_pose(pose(&table)?);
            collider.geometry = self.needed_shape(&table)?;
            table.set("name", &mut collider.name, Value::text)?;
            self.apply_surface(&table, &mut collider)?;
            body.colliders.push(collider);
        }
        for section in table.sections("visual")? {
            let table = section.table(&[&["name", "color"], POSE_KEYS, SHAPE_KEYS])?;
            let mut visual = Visual::new(self.needed_shape(&table)?);
            visual.pose = pose(&table)?;
            visual.color = inherited.color;
            table.set("name", &mut visual.name, Value::text)?;
            table.set("color", &mut visual.color, Value::color)?;
            body.visuals.push(visual);
        }
        let is_endless = |collider: &Collider| collider.geometry.is_terrain();
        if body.kind == BodyKind::Dynamic && body.colliders.iter().any(is_endless) && table.get("mass").is_none() {
            return Err(table
                .whole
                .error("a plane or a height field has no mass to fall with", "add `type = \"fixed\"`"));
        }
        apply_mass(table, &mut body)?;
        Ok(body)
    }

    pub(super) fn single_body(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&BODY_KEYS)?;
        let mut body = self.body(&table)?;
        body.name = self.name(&table)?;
        body.pose = pose(&table)?;
        self.add_body(body, &table).map(drop)
    }

    /// `ground = true`, or a table of material keys and a height.
    pub(super) fn ground(&mut self, value: Value<'a>) -> Result<()> {
        let mut body = Body::fixed("ground");
        let mut collider = self.defaults.collider.clone();
        collider.color = None;
        if value.is_table() {
            let table = value.table(&[&["height", "material"], MATERIAL_KEYS])?;
            table.set("height", &mut body.pose.position.z, Value::number)?;
            self.apply_surface(&table, &mut collider)?;
        } else if !value.flag()? {
            return Ok(());
        }
        self.body_indices.insert(body.name.clone(), self.loaded.scene.bodies.len());
        self.loaded.scene.add_body(body.with_collider(collider));
        Ok(())
    }
}

/// Scales the shapes' own mass distribution to `mass`, then overrides its centre and inertia.
pub(super) fn apply_mass(table: &Table, body: &mut Body) -> Result<()> {
    if ["mass", "center_of_mass", "inertia"].iter().all(|key| table.get(key).is_none()) {
        return Ok(());
    }
    let is_complete = ["mass", "center_of_mass", "inertia"].iter().all(|key| table.get(key).is_some());
    let mut inertial = if is_complete { taut_scene::Inertial::default() } else { body.mass_properties() };
    if let Some(mass) = table.read("mass", Value::at_least_zero)? {
        inertial = inertial.scaled(if inertial.mass > 0.0 { mass / inertial.mass } else { 0.0 });
        inertial.mass = mass;
    }
    table.set("center_of_mass", &mut inertial.center, Value::vector)?;
    table.set("inertia", &mut inertial.inertia, inertia)?;
    body.inertial = Some(inertial);
    Ok(())
}

fn inertia(value: Value) -> Result<Mat3> {
    if !value.is_list() || value.items()?.len() == 3 {
        return value.triple(Value::at_least_zero).map(Mat3::diagonal);
    }
    match value.list(Value::number)?[..] {
        [xx, yy, zz, xy, xz, yz] if xx.min(yy).min(zz) >= 0.0 => Ok(Mat3::symmetric(xx, yy, zz, xy, xz, yz)),
        _ => {
            Err(value
                .error("this is no inertia", "give [xx, yy, zz], each zero or more, and then perhaps xy, xz and yz"))
        }
    }
}
