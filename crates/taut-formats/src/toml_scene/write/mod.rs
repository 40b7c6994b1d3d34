//! Writes a scene so that it reads back with the same numbers, bit for bit.

mod rig;

use std::collections::HashMap;
use std::f64::consts::TAU;

use taut_scene::{
    Axis, AxisId, Body, BodyKind, Collider, Geometry, HairPatch, HairSettings, Joint, JointKind, Pose, Scene, Settings,
    Softness, Stiffness, Target, Vec3,
};

use super::VERSION;
use super::names::{BODY_KINDS, CCD_MODES, COMBINE_RULES, FILTER_RULES, LOCKS};
use crate::Result;

/// Keys and their values as TOML text.
#[derive(Default)]
struct Fields(Vec<(&'static str, String)>);

impl Fields {
    fn with(mut self, key: &'static str, text: impl Into<Option<String>>) -> Self {
        self.0.extend(text.into().map(|text| (key, text)));
        self
    }

    fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Leaves out what the reader would assume anyway.
    fn without(mut self, defaults: &Self) -> Self {
        self.0.retain(|field| !defaults.0.contains(field));
        self
    }

    fn inline(&self) -> String {
        let fields: Vec<String> = self.0.iter().map(|(key, text)| format!("{key} = {text}")).collect();
        format!("{{ {} }}", fields.join(", "))
    }

    fn lines(&self) -> String {
        self.0.iter().map(|(key, text)| format!("{key} = {text}\n")).collect()
    }

    fn section(&self, header: &str) -> String {
        format!("\n{header}\n{}", self.lines())
    }
}

fn field(key: &'static str, text: String) -> Fields {
    Fields(vec![(key, text)])
}

/// Rust's shortest exact spelling of numbers, and of lists of them, is valid TOML.
fn plain(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

fn vector(vector: Vec3) -> String {
    plain(vector.to_array())
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn word<T: PartialEq>(words: &[(&str, T)], value: T) -> Option<String> {
    words.iter().find(|word| word.1 == value).map(|word| quoted(word.0))
}

/// A list with one item to a line.
fn rows(items: impl IntoIterator<Item = String>) -> String {
    format!("[\n{}]", items.into_iter().map(|item| format!("  {item},\n")).collect::<String>())
}

fn pose(pose: Pose) -> Fields {
    let whole =
        |pose: Pose| field("position", vector(pose.position)).with("orientation", plain(pose.rotation.to_array()));
    whole(pose).without(&whole(Pose::IDENTITY))
}

fn stiffness(stiffness: Stiffness) -> Fields {
    match stiffness {
        Stiffness::Tuned(tuned) => {
            field("frequency", plain(tuned.frequency)).with("damping_ratio", plain(tuned.damping_ratio))
        }
        Stiffness::Physical { stiffness, damping } => {
            field("stiffness", plain(stiffness)).with("damping", plain(damping))
        }
    }
}

fn softness(softness: Option<Softness>) -> Option<String> {
    softness.map(|softness| stiffness(Stiffness::Tuned(softness)).inline())
}

fn settings(settings: &Settings) -> Fields {
    Fields::default()
        .with("substeps", settings.substeps.map(plain))
        .with("iterations", settings.iterations.map(plain))
        .with("solver", settings.solver.map(|solver| quoted(solver.name())))
        .with("tolerance", settings.tolerance.map(plain))
        .with("work_budget", settings.work_budget.map(plain))
        .with("sleep", settings.sleep.map(plain))
        .with("contact_softness", softness(settings.contact_softness))
        .with("joint_softness", softness(settings.joint_softness))
}

fn material(collider: &Collider) -> Fields {
    let material = &collider.material;
    let grain =
        material.grain.map(|grain| field("direction", vector(grain.direction)).with("friction", plain(grain.friction)));
    field("density", plain(collider.density))
        .with("color", collider.color.map(plain))
        .with("friction", plain(material.friction))
        .with("restitution", plain(material.restitution))
        .with("restitution_threshold", material.restitution_threshold.map(plain))
        .with("friction_combine", word(COMBINE_RULES, material.friction_combine))
        .with("friction_priority", plain(material.friction_priority))
        .with("slippery", plain(material.slippery))
        .with("restitution_combine", word(COMBINE_RULES, material.restitution_combine))
        .with("rolling_resistance", plain(material.rolling_resistance))
        .with("spinning_resistance", plain(material.spinning_resistance))
        .with("grain", grain.map(|grain| grain.inline()))
        .with("surface_velocity", vector(material.surface_velocity))
        .with("surface_spin", vector(material.surface_spin))
        .with("softness", softness(material.softness))
        .with("category", format!("{:#x}", collider.filter.category))
        .with("mask", format!("{:#x}", collider.filter.mask))
        .with("sensor", plain(collider.sensor))
}

fn motion(body: &Body) -> Fields {
    let moves = body.kind != BodyKind::Fixed;
    let inertia = body.inertial.map(|inertial| inertial.inertia.0);
    let locks: Vec<_> = (0..6).filter(|&axis| body.locks[axis]).filter_map(|axis| word(LOCKS, axis)).collect();
    pose(body.pose)
        .with("type", word(BODY_KINDS, body.kind))
        .with("velocity", moves.then(|| vector(body.linear_velocity)))
        .with("angular_velocity", moves.then(|| vector(body.angular_velocity)))
        .with("mass", body.inertial.map(|inertial| plain(inertial.mass)))
        .with("center_of_mass", body.inertial.map(|inertial| vector(inertial.center)))
        .with("inertia", inertia.map(|[x, y, z]| plain([x[0], y[1], z[2], x[1], x[2], y[2]])))
        .with("linear_damping", plain(body.linear_damping))
        .with("angular_damping", plain(body.angular_damping))
        .with("gravity_scale", plain(body.gravity_scale))
        .with("can_sleep", plain(body.can_sleep))
        .with("sleep_threshold", plain(body.sleep_threshold))
        .with("lock", format!("[{}]", locks.join(", ")))
        .with("ccd", word(CCD_MODES, body.ccd))
        .with("min_margin", body.min_margin.map(plain))
        .with("max_margin", body.max_margin.map(plain))
        .with("group", body.group.map(|group| format!("\"group{group}\"")))
        .with("tolerance", body.tolerance.map(plain))
        .with("work_budget", body.work_budget.map(plain))
}

fn axis(axis: &Axis, turns: f64) -> Fields {
    let target = axis.target.map(|target| match target {
        Target::Position(position) => field("target_position", plain(position)),
        Target::Velocity(velocity) => field("target_velocity", plain(velocity)),
        Target::Force(force) => field("target_force", plain(force)),
    });
    field("limits", plain([axis.lower, axis.upper]))
        .and(target.unwrap_or_default())
        .with("max_force", plain(axis.max_force))
        .with("max_speed", plain(axis.max_speed))
        .with("speed_limit", plain(axis.speed_limit))
        .with("servo", axis.servo.map(|servo| stiffness(servo).inline()))
        .with("spring", axis.spring.map(|spring| stiffness(spring.stiffness).with("rest", plain(spring.rest)).inline()))
        .with("damping", plain(axis.damping))
        .with("friction", plain(axis.friction))
        .with("armature", plain(axis.armature))
        .with("turns", (turns != 0.0).then(|| plain(turns)))
}

fn hair_settings(settings: &HairSettings) -> Fields {
    let value = |key| match settings.get(key).unwrap_or_default()[..] {
        [number] => plain(number),
        ref numbers => plain(numbers),
    };
    Fields(HairSettings::KEYS.iter().filter(|key| settings.uses(key)).map(|&key| (key, value(key))).collect())
}

fn hair(scene: &Scene, patch: &HairPatch) -> Fields {
    let groom = &patch.groom;
    let model = patch.settings.model;
    let strand = |strand| {
        let pinned = groom.pinned()[groom.range(strand)].iter().enumerate().filter(|(_, pinned)| **pinned);
        let pinned: Vec<usize> = pinned.map(|(index, _)| index).collect();
        field("pinned", plain(pinned)).with("points", plain(groom.strand(strand))).inline()
    };
    // The reader takes a rod's gravity from the scene, so it is always written.
    let mut defaults = hair_settings(&HairSettings::new(model));
    defaults.0.retain(|field| field.0 != "gravity");
    name(&patch.name)
        .with("body", patch.body.map(|body| quoted(&scene.bodies[body].name)))
        .and(pose(patch.pose))
        .with("color", patch.color.map(plain))
        .with("model", quoted(model.name()))
        .and(hair_settings(&patch.settings).without(&defaults))
        .with("strands", rows((0..groom.strand_count()).map(strand)))
}

fn strength(joint: &Joint) -> Fields {
    field("collide", plain(joint.collide))
        .with("softness", softness(joint.softness))
        .with("break_force", plain(joint.break_force))
        .with("break_torque", plain(joint.break_torque))
}

fn joint(scene: &Scene, joint: &Joint) -> Fields {
    let mut fields = field("name", quoted(&joint.name))
        .with("type", quoted(joint.kind.name()))
        .with("parent", joint.parent.map(|parent| quoted(&scene.bodies[parent].name)))
        .with("child", quoted(&scene.bodies[joint.child].name))
        .with("parent_frame", pose(joint.parent_frame).inline())
        .with("child_frame", pose(joint.child_frame).inline())
        .and(strength(joint).without(&strength(&Joint::new("", JointKind::Weld, None, 0))));
    for (key, value) in joint.kind.parameters() {
        fields = fields.with(key, plain(value));
    }
    let positions = joint.positions(joint.offset(scene.pose_of(joint.parent), scene.bodies[joint.child].pose));
    for (index, name) in joint.kind.dofs().iter().map(|dof| dof.name()).enumerate() {
        let turns = if joint.kind.turning_axes()[index] { (positions[index] / TAU).round() } else { 0.0 };
        let own = axis(&joint.axes[index], turns).without(&axis(&Axis::FREE, 0.0));
        fields = if joint.axes.len() == 1 {
            fields.and(own)
        } else {
            fields.with(name, (!own.0.is_empty()).then(|| own.inline()))
        };
    }
    fields
}

fn axis_name(scene: &Scene, [joint_key, axis_key]: [&'static str; 2], id: AxisId) -> Fields {
    let joint = &scene.joints[id.joint];
    field(joint_key, quoted(&joint.name))
        .with(axis_key, (id.axis > 0).then(|| quoted(joint.kind.dofs()[id.axis].name())))
}

fn name(name: &str) -> Fields {
    Fields::default().with("name", (!name.is_empty()).then(|| quoted(name)))
}

/// Collects the shared shapes, each written once, after those that it uses.
#[derive(Default)]
struct Shapes {
    numbers: HashMap<usize, usize>,
    text: String,
}

impl Shapes {
    fn shape(&mut self, geometry: &Geometry) -> Fields {
        let Some(address) = geometry.shared_address() else { return self.spelled_out(geometry) };
        if !self.numbers.contains_key(&address) {
            let fields = self.spelled_out(geometry);
            self.text += &fields.section(&format!("[shapes.{}{}]", geometry.kind_name(), self.numbers.len()));
            self.numbers.insert(address, self.numbers.len());
        }
        field("shape", format!("\"{}{}\"", geometry.kind_name(), self.numbers[&address]))
    }

    fn spelled_out(&mut self, geometry: &Geometry) -> Fields {
        let points = |points: &[Vec3]| rows(points.iter().copied().map(vector));
        let kind = geometry.kind_name();
        match *geometry {
            Geometry::Sphere { radius } => field(kind, plain(radius)),
            Geometry::Box { size: sides } | Geometry::Ellipsoid { radii: sides } => field(kind, vector(sides)),
            Geometry::Capsule { radius, length }
            | Geometry::Cylinder { radius, length }
            | Geometry::Cone { radius, length } => {
                field(kind, field("radius", plain(radius)).with("length", plain(length)).inline())
            }
            Geometry::Plane => field(kind, plain(true)),
            Geometry::Triangle(corners) => field(kind, plain(corners.map(Vec3::to_array))),
            Geometry::Hull(ref corners) => field(kind, points(corners)),
            Geometry::Mesh(ref mesh) => field("mesh.vertices", points(&mesh.vertices))
                .with("mesh.triangles", rows(mesh.triangles.iter().map(plain))),
            Geometry::HeightField(ref grid) => field("height_field.size", plain(grid.size))
                .with("height_field.heights", rows(grid.heights.chunks(grid.columns.max(1)).map(plain))),
            Geometry::Compound(ref parts) => {
                field(kind, rows(parts.iter().map(|part| self.shape(&part.geometry).and(pose(part.pose)).inline())))
            }
        }
    }
}

/// Writes a valid scene in taut's TOML format, meshes included, as one self-contained text.
pub fn to_toml(scene: &Scene) -> Result<String> {
    scene.validate()?;
    let mut text = field("version", plain(VERSION))
        .and(name(&scene.name))
        .with("gravity", vector(scene.gravity))
        .with("dt", scene.dt.map(plain))
        .with("duration", scene.duration.map(plain))
        .with("filter_rule", word(&FILTER_RULES[1..], scene.filter_rule))
        .lines();
    let asked = settings(&scene.settings);
    text.extend((!asked.0.is_empty()).then(|| asked.section("[settings]")));

    let mut shapes = Shapes::default();
    let usual_motion = motion(&Body::dynamic(""));
    let usual_material = material(&Collider::new(Geometry::Plane));
    for body in &scene.bodies {
        text += &field("name", quoted(&body.name)).and(motion(body).without(&usual_motion)).section("[[body]]");
        for collider in &body.colliders {
            let fields = name(&collider.name).and(shapes.shape(&collider.geometry)).and(pose(collider.pose));
            text += &fields.and(material(collider).without(&usual_material)).section("[[body.collider]]");
        }
        for visual in &body.visuals {
            let fields = name(&visual.name).and(shapes.shape(&visual.geometry)).and(pose(visual.pose));
            text += &fields.with("color", visual.color.map(plain)).section("[[body.visual]]");
        }
    }
    text.extend(scene.joints.iter().map(|one| joint(scene, one).section("[[joint]]")));
    for coupling in &scene.couplings {
        let mut fields = axis_name(scene, ["leader", "leader_axis"], coupling.leader).and(axis_name(
            scene,
            ["follower", "follower_axis"],
            coupling.follower,
        ));
        if let Some((id, ratio)) = coupling.second_leader {
            let second = axis_name(scene, ["second_leader", "second_leader_axis"], id);
            fields = fields.and(second).with("second_ratio", plain(ratio));
        }
        if coupling.play > 0.0 {
            fields = fields.with("play", plain(coupling.play));
        }
        text +=
            &fields.with("ratio", plain(coupling.ratio)).with("offset", plain(coupling.offset)).section("[[coupling]]");
    }
    text += &rig::sections(scene, &mut shapes);
    text.extend(scene.hair.iter().map(|patch| hair(scene, patch).section("[[hair]]")));
    Ok(text + &shapes.text)
}
