//! Checks that a scene's numbers and indices make sense.

use std::collections::HashSet;

use crate::{
    Axis, AxisId, Body, Collider, Geometry, Joint, JointKind, Material, Pose, Scene, SimError, Softness, Stiffness,
    Target, Vec3,
};

/// Real compounds nest two or three deep; the limit keeps every walk over one off the end of the stack.
const MAX_COMPOUND_DEPTH: usize = 16;

/// A quaternion that was rounded to `f32` on its way here still passes.
const UNIT_TOLERANCE: f64 = 1e-5;

type Check = Result<(), String>;

fn require(holds: bool, field: &str, value: impl std::fmt::Debug, cure: &str) -> Check {
    if holds { Ok(()) } else { Err(format!("{field} is {value:?}; give {cure}")) }
}

fn finite(field: &str, value: f64) -> Check {
    require(value.is_finite(), field, value, "a finite number")
}

fn positive(field: &str, value: f64) -> Check {
    require(value.is_finite() && value > 0.0, field, value, "a finite number above zero")
}

fn at_least_zero(field: &str, value: f64) -> Check {
    require(value.is_finite() && value >= 0.0, field, value, "a finite number, zero or more")
}

fn cap(field: &str, value: f64) -> Check {
    require(value >= 0.0, field, value, "zero or more")
}

fn vector(field: &str, value: Vec3) -> Check {
    require(value.is_finite(), field, value.to_array(), "finite numbers")
}

fn pose(field: &str, pose: Pose) -> Check {
    vector(field, pose.position)?;
    let is_unit = (pose.rotation.length() - 1.0).abs() < UNIT_TOLERANCE;
    require(is_unit, field, pose.rotation, "a quaternion of length 1")
}

fn softness(softness: Option<Softness>) -> Check {
    softness.map_or(Ok(()), |s| positive("frequency", s.frequency).and(at_least_zero("damping ratio", s.damping_ratio)))
}

fn stiffness(strength: Option<Stiffness>) -> Check {
    match strength {
        None => Ok(()),
        Some(Stiffness::Tuned(tuned)) => softness(Some(tuned)),
        Some(Stiffness::Physical { stiffness, damping }) => {
            at_least_zero("stiffness", stiffness).and(at_least_zero("damping", damping))
        }
    }
}

fn material(material: &Material) -> Check {
    at_least_zero("friction", material.friction)?;
    require((0.0..=1.0).contains(&material.restitution), "restitution", material.restitution, "0 to 1")?;
    at_least_zero("restitution threshold", material.restitution_threshold.unwrap_or(0.0))?;
    at_least_zero("rolling resistance", material.rolling_resistance)?;
    at_least_zero("spinning resistance", material.spinning_resistance)?;
    vector("surface velocity", material.surface_velocity)?;
    if let Some(grain) = material.grain {
        at_least_zero("friction along the grain", grain.friction)?;
        positive("the length of the grain's direction", grain.direction.length())?;
    }
    softness(material.softness)
}

fn axis(axis: &Axis) -> Check {
    let ordered = axis.lower <= axis.upper && axis.lower < f64::INFINITY && axis.upper > f64::NEG_INFINITY;
    require(ordered, "the range", [axis.lower, axis.upper], "a lower limit that is at most the upper")?;
    if let Some(Target::Position(target) | Target::Velocity(target) | Target::Force(target)) = axis.target {
        finite("the target", target)?;
    }
    cap("the motor's force", axis.max_force).and(cap("the motor's speed", axis.max_speed))?;
    cap("the speed limit", axis.speed_limit)?;
    stiffness(axis.servo).and(stiffness(axis.spring.map(|spring| spring.stiffness)))?;
    finite("the spring's rest position", axis.spring.map_or(0.0, |spring| spring.rest))?;
    at_least_zero("damping", axis.damping).and(at_least_zero("friction", axis.friction))?;
    finite("the start", axis.start)
}

/// Remembers the shared shapes that have passed.
#[derive(Default)]
struct Shapes(HashSet<usize>);

impl Shapes {
    fn geometry(&mut self, geometry: &Geometry, depth: usize) -> Check {
        if geometry.shared_address().is_some_and(|address| !self.0.insert(address)) {
            return Ok(());
        }
        let points = |points: &[Vec3]| points.iter().try_for_each(|&point| vector("a vertex", point));
        let sides = |field, sides: &[f64]| sides.iter().try_for_each(|&side| positive(field, side));
        match *geometry {
            Geometry::Sphere { radius } => positive("radius", radius),
            Geometry::Capsule { radius, length } => positive("radius", radius).and(at_least_zero("length", length)),
            Geometry::Cylinder { radius, length } | Geometry::Cone { radius, length } => {
                positive("radius", radius).and(positive("length", length))
            }
            Geometry::Box { size } => sides("size", &size.to_array()),
            Geometry::Ellipsoid { radii } => sides("radius", &radii.to_array()),
            Geometry::Plane => Ok(()),
            Geometry::Hull(ref corners) => points(corners),
            Geometry::Triangle(ref corners) => points(corners),
            Geometry::Mesh(ref mesh) => {
                let highest = mesh.triangles.as_flattened().iter().max().copied().unwrap_or(0);
                let cure = format!("an index below the vertex count, {}", mesh.vertices.len());
                require(!mesh.triangles.is_empty(), "the triangle count", 0, "at least one")?;
                require((highest as usize) < mesh.vertices.len(), "a triangle's corner", highest, &cure)?;
                points(&mesh.vertices)
            }
            Geometry::HeightField(ref field) => {
                let grid = [field.columns, field.rows];
                require(field.columns >= 2 && field.rows >= 2, "the grid", grid, "at least 2 by 2 samples")?;
                let complete = field.columns.checked_mul(field.rows) == Some(field.heights.len());
                require(complete, "the number of heights", field.heights.len(), "one for each sample")?;
                sides("size", &field.size).and(field.heights.iter().try_for_each(|&height| finite("a height", height)))
            }
            Geometry::Compound(ref parts) => {
                require(depth < MAX_COMPOUND_DEPTH, "the depth of nesting", depth, "a flatter compound")?;
                require(!parts.is_empty(), "the part count", 0, "at least one")?;
                parts.iter().try_for_each(|p| pose("a part's pose", p.pose).and(self.geometry(&p.geometry, depth + 1)))
            }
        }
    }

    fn collider(&mut self, collider: &Collider) -> Check {
        pose("pose", collider.pose).and(at_least_zero("density", collider.density))?;
        material(&collider.material).and(self.geometry(&collider.geometry, 0))
    }

    fn body(&mut self, body: &Body) -> Check {
        pose("pose", body.pose)?;
        vector("linear velocity", body.linear_velocity).and(vector("angular velocity", body.angular_velocity))?;
        at_least_zero("linear damping", body.linear_damping)
            .and(at_least_zero("angular damping", body.angular_damping))?;
        finite("gravity scale", body.gravity_scale)?;
        let (least, greatest) = (body.min_margin.unwrap_or(0.0), body.max_margin.unwrap_or(f64::INFINITY));
        at_least_zero("the least margin", least)?;
        require(greatest >= least, "the greatest margin", greatest, "at least the least margin")?;
        if let Some(inertial) = body.inertial {
            at_least_zero("mass", inertial.mass).and(vector("centre of mass", inertial.center))?;
            inertial.inertia.0.iter().try_for_each(|&row| vector("a row of the inertia", row.into()))?;
        }
        for collider in &body.colliders {
            self.collider(collider).map_err(|fault| format!("{} collider: {fault}", collider.geometry.kind_name()))?;
        }
        Ok(())
    }
}

impl Body {
    /// Checks that its numbers are finite and in range.
    pub fn validate(&self) -> Result<(), SimError> {
        Shapes::default().body(self).map_err(|fault| SimError::new(format!("body `{}`: {fault}", self.name)))
    }
}

impl Scene {
    /// Checks that numbers are finite and in range, that indices exist and that names are unique.
    pub fn validate(&self) -> Result<(), SimError> {
        let about = |subject: &str, name: &str, fault: String| SimError::new(format!("{subject} `{name}`: {fault}"));
        self.check_globals().map_err(SimError::new)?;
        let (mut shapes, mut names) = (Shapes::default(), HashSet::new());
        for body in &self.bodies {
            let unique = require(names.insert(&body.name), "the name", "repeated", "each body its own");
            unique.and(shapes.body(body)).map_err(|fault| about("body", &body.name, fault))?;
        }
        names.clear();
        for joint in &self.joints {
            let unique = require(names.insert(&joint.name), "the name", "repeated", "each joint its own");
            unique.and(self.check_joint(joint)).map_err(|fault| about("joint", &joint.name, fault))?;
        }
        for patch in &self.hair {
            let exists = patch.body.is_none_or(|body| body < self.bodies.len());
            require(exists, "its body's index", patch.body, "the index of a body in the scene")
                .and(pose("the pose", patch.pose))
                .and(patch.settings.validate().map_err(|error| error.to_string()))
                .map_err(|fault| about("hair", &patch.name, fault))?;
        }
        self.check_couplings().map_err(|fault| SimError::new(format!("coupling: {fault}")))
    }

    fn check_globals(&self) -> Check {
        vector("gravity", self.gravity)?;
        positive("dt", self.dt.unwrap_or(Self::DEFAULT_DT))
            .and(at_least_zero("duration", self.duration.unwrap_or(0.0)))?;
        require(self.settings.substeps != Some(0), "substeps", 0, "at least 1")?;
        require(self.settings.iterations != Some(0), "iterations", 0, "at least 1")?;
        softness(self.settings.contact_softness).and(softness(self.settings.joint_softness))
    }

    fn check_joint(&self, joint: &Joint) -> Check {
        for body in joint.parent.into_iter().chain([joint.child]) {
            require(body < self.bodies.len(), "a body's index", body, "the index of a body in the scene")?;
        }
        require(joint.parent != Some(joint.child), "the parent", "the child itself", "two different bodies")?;
        pose("the parent's frame", joint.parent_frame).and(pose("the child's frame", joint.child_frame))?;
        let complete = joint.axes.len() == joint.kind.axis_count();
        require(complete, "the number of axes", joint.axes.len(), "one for each axis of its kind")?;
        match joint.kind {
            JointKind::Cone { swing } => at_least_zero("swing", swing)?,
            JointKind::Screw { pitch } => finite("pitch", pitch)?,
            _ => {}
        }
        cap("the breaking force", joint.break_force).and(cap("the breaking torque", joint.break_torque))?;
        softness(joint.softness).and(joint.axes.iter().try_for_each(axis))
    }

    fn check_couplings(&self) -> Check {
        let exists = |id: AxisId| self.joints.get(id.joint).is_some_and(|joint| id.axis < joint.axes.len());
        for coupling in &self.couplings {
            for id in [coupling.leader, coupling.follower] {
                require(exists(id), "an axis", id, "a free axis of a joint in the scene")?;
            }
            require(coupling.leader != coupling.follower, "the follower", "the leader itself", "two different axes")?;
            finite("ratio", coupling.ratio).and(finite("offset", coupling.offset))?;
        }
        Ok(())
    }
}
