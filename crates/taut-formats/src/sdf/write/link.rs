//! Writes links, with their mass, shapes and surfaces.

use taut_scene::{
    BodyKind, Ccd, Collider, Color, Combine, Filter, FilterRule, Geometry, HeightField, Inertial, Mat3, Material, Mesh,
    Pose, convex_hull,
};

use super::plan::Names;
use super::text::numbers;
use super::{Writer, assets, terrain};
use crate::robot::inertia::{ENTRIES, Principal};
use crate::sdf::decay;
use crate::sdf::surface::ALL_LAYERS;
use crate::{Diagnostic, Result};

/// The side of the square, in m, that Gazebo draws for an endless plane.
const PLANE_SIDE: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Collision { is_moving: bool },
    Visual,
}

impl Writer<'_> {
    pub(super) fn link(&mut self, index: usize, is_static: bool) -> Result<()> {
        let body = &self.scene.bodies[index];
        let Some((model, name)) = &self.plan.links[index] else { return Ok(()) };
        let has_margins = body.min_margin.is_some() || body.max_margin.is_some();
        self.losses.note(
            body.ccd != Ccd::default() || has_margins,
            &body.name,
            "a continuous-collision mode or margin",
        );
        self.losses.note(![0.0, 1.0].contains(&body.gravity_scale), &body.name, "a gravity scale other than 0 and 1");
        self.losses.note(body.locks.contains(&true), &body.name, "locked axes");
        self.losses.note(body.sleep_threshold > 0.0, &body.name, "a sleep threshold");
        let has_error_control = body.tolerance.is_some() || body.work_budget.is_some();
        self.losses.note(has_error_control, &body.name, "a tolerance or a work budget");

        self.xml.open("link", &[("name", name)]).pose(body.pose);
        let has_company = !self.plan.models[*model].is_one_link() && !is_static;
        let flags = [
            ("kinematic", "true", body.kind == BodyKind::Kinematic),
            ("gravity", "false", body.gravity_scale == 0.0),
            ("self_collide", "true", body.group.is_none() && has_company),
        ];
        for (tag, value, _) in flags.into_iter().filter(|flag| flag.2) {
            self.xml.leaf(tag, value);
        }
        if body.linear_damping > 0.0 || body.angular_damping > 0.0 {
            let step = self.scene.dt.unwrap_or(decay::DEFAULT_STEP);
            self.xml
                .open("velocity_decay", &[])
                .number("linear", decay::share(body.linear_damping, step))
                .number("angular", decay::share(body.angular_damping, step))
                .close();
        }
        self.inertial(self.masses[index]);
        self.shapes(index).map_err(|error| error.field(format!("body {:?}", body.name)))?;
        self.xml.close();
        Ok(())
    }

    fn inertial(&mut self, inertial: Inertial) {
        self.xml.open("inertial", &[]).pose(Pose::at(inertial.center)).number("mass", inertial.mass);
        let principal = Principal::of(inertial.inertia);
        if principal.is_physical() {
            self.tensor("inertia", inertial.inertia);
        } else {
            self.tensor("inertia", principal.raised());
            self.tensor("taut:inertia", inertial.inertia);
        }
        self.xml.close();
    }

    fn tensor(&mut self, tag: &'static str, Mat3([x, y, z]): Mat3) {
        self.xml.open(tag, &[]);
        for (entry, value) in ENTRIES.into_iter().zip([x[0], y[1], z[2], x[1], x[2], y[2]]) {
            self.xml.number(entry, value);
        }
        self.xml.close();
    }

    fn shapes(&mut self, index: usize) -> Result<()> {
        let body = &self.scene.bodies[index];
        let mut names = Names::default();
        for collider in &body.colliders {
            for (pose, geometry) in leaves(collider.pose, &collider.geometry) {
                self.xml.open("collision", &[("name", &names.claim(&collider.name, "collision"))]);
                self.placed_geometry(pose, geometry, Role::Collision { is_moving: body.kind == BodyKind::Dynamic })?;
                self.surface(collider, pose, geometry, &body.name);
                self.xml.close();
            }
        }
        // Gazebo draws no collisions, so they double as visuals.
        let visuals = body.visuals.iter().map(|visual| (&visual.name, visual.pose, &visual.geometry, visual.color));
        let stand_ins = body.colliders.iter().filter(|_| body.visuals.is_empty());
        let mut names = Names::default();
        for (name, pose, geometry, color) in
            visuals.chain(stand_ins.map(|one| (&one.name, one.pose, &one.geometry, one.color)))
        {
            for (pose, geometry) in leaves(pose, geometry) {
                self.xml.open("visual", &[("name", &names.claim(name, "visual"))]);
                self.placed_geometry(pose, geometry, Role::Visual)?;
                color.into_iter().for_each(|color| self.color(color));
                self.xml.close();
            }
        }
        Ok(())
    }

    fn color(&mut self, color: Color) {
        let color = color.map(|channel| channel.to_string()).join(" ");
        self.xml.open("material", &[]).leaf("ambient", &color).leaf("diffuse", &color).close();
    }

    /// gz-sim's physics places a height map by the collision's pose alone, and its renderer by `<pos>`.
    fn height_map(&mut self, pose: Pose, geometry: &Geometry, field: &HeightField, role: Role) -> Result<()> {
        let resampled = (!terrain::fits_gazebo(field)).then(|| terrain::resampled(field));
        let loss = "a grid that is not square with 2^n + 1 samples a side, so it is resampled";
        self.losses.note(resampled.is_some(), "a height field", loss);
        self.losses.note(true, "a height field", "heights to better than 1 part in 65,535 of their range");
        let field = resampled.as_ref().unwrap_or(field);
        let (lowest, range) = terrain::span(field);
        let address = self.assets.address(geometry, "png", || terrain::png(field))?;
        self.xml.pose(if role == Role::Visual { pose } else { pose * Pose::at([0.0, 0.0, lowest]) });
        self.xml.open("geometry", &[]).open("heightmap", &[]).leaf("uri", address);
        if role == Role::Visual {
            self.xml.leaf("pos", numbers([0.0, 0.0, lowest]));
        }
        self.xml.leaf("size", numbers([field.size[0], field.size[1], range])).close().close();
        Ok(())
    }

    fn placed_geometry(&mut self, pose: Pose, geometry: &Geometry, role: Role) -> Result<()> {
        if let Geometry::HeightField(field) = geometry {
            return self.height_map(pose, geometry, field, role);
        }
        let is_moving = role == Role::Collision { is_moving: true };
        let xml = self.xml.pose(pose).open("geometry", &[]);
        let mut mesh = |attributes: &[(&str, &str)], triangles: &dyn Fn() -> Mesh| {
            let flat = || Diagnostic::new("a hull is flat").cure("give points that enclose a volume");
            let encode = || {
                Some(triangles())
                    .filter(|mesh| !mesh.triangles.is_empty())
                    .map(|mesh| assets::obj(&mesh))
                    .ok_or_else(flat)
            };
            xml.open("mesh", attributes).leaf("uri", self.assets.address(geometry, "obj", encode)?);
            Result::Ok(())
        };
        let concave: &[_] = if is_moving { &[("taut:concave", "true")] } else { &[] };
        match *geometry {
            Geometry::Hull(ref points) => mesh(&[("optimization", "convex_hull")], &|| convex_hull(points))?,
            Geometry::Mesh(ref triangles) => mesh(concave, &|| Mesh::clone(triangles))?,
            Geometry::Triangle(corners) => mesh(concave, &|| Mesh::new(corners.into(), vec![[0, 1, 2]]))?,
            Geometry::Sphere { radius } => _ = xml.open("sphere", &[]).number("radius", radius),
            Geometry::Box { size } => _ = xml.open("box", &[]).leaf("size", numbers(size.to_array())),
            Geometry::Ellipsoid { radii } => _ = xml.open("ellipsoid", &[]).leaf("radii", numbers(radii.to_array())),
            Geometry::Capsule { radius, length }
            | Geometry::Cylinder { radius, length }
            | Geometry::Cone { radius, length } => {
                xml.open(geometry.kind_name(), &[]).number("radius", radius).number("length", length);
            }
            Geometry::Plane => {
                _ = xml.open("plane", &[]).leaf("normal", "0 0 1").leaf("size", numbers([PLANE_SIDE; 2]))
            }
            Geometry::HeightField(_) => unreachable!("height fields are written above"),
            Geometry::Compound(_) => unreachable!("compounds are split into their leaves"),
        }
        self.xml.close().close();
        Ok(())
    }

    /// The surface of one leaf of a collider, which lies at `pose` in the body's frame.
    fn surface(&mut self, collider: &Collider, pose: Pose, geometry: &Geometry, subject: &str) {
        let material = collider.material;
        let first = *self.first_material.get_or_insert(material);
        let rule_matters = |pick: fn(&Material) -> (f64, Combine)| {
            let [(a, a_rule), (b, b_rule)] = [pick(&first), pick(&material)];
            a_rule.max(b_rule) == Combine::Multiply || a != b && a_rule.max(b_rule) != Combine::Min
        };
        let is_ranked = material.friction_priority != 0 || material.slippery;
        self.losses.note(is_ranked, subject, "friction priorities or slippery surfaces");
        let mixes = rule_matters(|one| (one.friction, one.friction_combine))
            || rule_matters(|one| (one.restitution, one.restitution_combine));
        self.losses.note(mixes, subject, "a combine rule: two surfaces take the smaller friction and bounce");
        self.losses.note(material.rolling_resistance > 0.0, subject, "rolling resistance");
        self.losses.note(material.moves(), subject, "a surface velocity");
        self.losses.note(material.softness.is_some(), subject, "a contact's stiffness");

        self.xml.open("surface", &[]).open("friction", &[]).open("ode", &[]);
        self.xml
            .number("mu", material.grain.map_or(material.friction, |grain| grain.friction))
            .number("mu2", material.friction);
        if let Some(grain) = material.grain {
            let direction = pose.to_local(collider.pose).rotation.rotate(grain.direction);
            self.xml.leaf("fdir1", numbers(direction.to_array()));
        }
        self.xml.close();
        match *geometry {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } if material.spinning_resistance > 0.0 => {
                self.xml.open("torsional", &[]).number("patch_radius", material.spinning_resistance * radius).close();
            }
            _ => self.losses.note(material.spinning_resistance > 0.0, subject, "spinning resistance on this shape"),
        }
        self.xml.close();
        if material.restitution > 0.0 || material.restitution_threshold.is_some() {
            self.xml.open("bounce", &[]).number("restitution_coefficient", material.restitution.max(0.0));
            material.restitution_threshold.into_iter().for_each(|speed| _ = self.xml.number("threshold", speed));
            self.xml.close();
        }
        if collider.filter != Filter::ALL || collider.sensor {
            self.contact(collider, subject);
        }
        self.xml.close();
    }

    fn contact(&mut self, collider: &Collider, subject: &str) {
        let Filter { category, mask, .. } = collider.filter;
        let is_one_sided = self.scene.filter_rule == FilterRule::Both && category != mask;
        self.losses.note(
            is_one_sided,
            subject,
            "a filter that both sides must pass: there, either side's mask is enough",
        );
        let is_wide = |layers: u32| layers > ALL_LAYERS && layers >> 16 != ALL_LAYERS;
        self.losses.note(is_wide(category) || is_wide(mask), subject, "collision layers past the 16th");
        self.xml.open("contact", &[]).leaf("collide_bitmask", format!("{:#06x}", mask & ALL_LAYERS));
        if category != mask {
            self.xml.leaf("category_bitmask", format!("{:#06x}", category & ALL_LAYERS));
        }
        if collider.sensor {
            self.xml.leaf("collide_without_contact", "true");
        }
        self.xml.close();
    }
}

/// The simple shapes that a shape at a pose is made of.
fn leaves(pose: Pose, geometry: &Geometry) -> Vec<(Pose, &Geometry)> {
    match geometry {
        Geometry::Compound(parts) => parts.iter().flat_map(|part| leaves(pose * part.pose, &part.geometry)).collect(),
        _ => vec![(pose, geometry)],
    }
}
