//! Joints as Godot describes them, and their upkeep in a world.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use godot::prelude::*;
use taut::JointId;

use super::convert::{checked_index, finite};
use super::joint_plan::Plan;
use super::later::{report, warn_once};
use super::object::Object;
use super::server::Server;
use super::table::Table;
use crate::Result;

/// `PhysicsServer3D.JointType`. The last is that of a joint which has yet to be made into one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JointType {
    Pin,
    Hinge,
    Slider,
    ConeTwist,
    Generic6Dof,
    #[default]
    Empty,
}

/// A parameter's name in the nodes and its default, and whether taut has a use for it.
struct Parameter(&'static str, f32, bool);

const USED: bool = true;
/// These tune the solver of Godot Physics.
const UNUSED: bool = false;

const PIN: &[Parameter] =
    &[Parameter("bias", 0.3, UNUSED), Parameter("damping", 1.0, UNUSED), Parameter("impulse_clamp", 0.0, UNUSED)];
const HINGE: &[Parameter] = &[
    Parameter("bias", 0.3, UNUSED),
    Parameter("angular_limit/upper", FRAC_PI_2, USED),
    Parameter("angular_limit/lower", -FRAC_PI_2, USED),
    Parameter("angular_limit/bias", 0.3, UNUSED),
    Parameter("angular_limit/softness", 0.9, UNUSED),
    Parameter("angular_limit/relaxation", 1.0, UNUSED),
    Parameter("motor/target_velocity", 1.0, USED),
    Parameter("motor/max_impulse", 1.0, USED),
];
const SLIDER: &[Parameter] = &[
    Parameter("linear_limit/upper_distance", 1.0, USED),
    Parameter("linear_limit/lower_distance", -1.0, USED),
    Parameter("linear_limit/softness", 1.0, UNUSED),
    Parameter("linear_limit/restitution", 0.7, UNUSED),
    Parameter("linear_limit/damping", 1.0, UNUSED),
    Parameter("linear_motion/softness", 1.0, UNUSED),
    Parameter("linear_motion/restitution", 0.7, UNUSED),
    Parameter("linear_motion/damping", 0.0, UNUSED),
    Parameter("linear_ortho/softness", 1.0, UNUSED),
    Parameter("linear_ortho/restitution", 0.7, UNUSED),
    Parameter("linear_ortho/damping", 1.0, UNUSED),
    Parameter("angular_limit/upper_angle", 0.0, USED),
    Parameter("angular_limit/lower_angle", 0.0, USED),
    Parameter("angular_limit/softness", 1.0, UNUSED),
    Parameter("angular_limit/restitution", 0.7, UNUSED),
    Parameter("angular_limit/damping", 0.0, UNUSED),
    Parameter("angular_motion/softness", 1.0, UNUSED),
    Parameter("angular_motion/restitution", 0.7, UNUSED),
    Parameter("angular_motion/damping", 1.0, UNUSED),
    Parameter("angular_ortho/softness", 1.0, UNUSED),
    Parameter("angular_ortho/restitution", 0.7, UNUSED),
    Parameter("angular_ortho/damping", 1.0, UNUSED),
];
const CONE_TWIST: &[Parameter] = &[
    Parameter("swing_span", FRAC_PI_4, USED),
    Parameter("twist_span", PI, USED),
    Parameter("bias", 0.3, UNUSED),
    Parameter("softness", 0.8, UNUSED),
    Parameter("relaxation", 1.0, UNUSED),
];
const GENERIC: &[Parameter] = &[
    Parameter("linear_limit/lower_distance", 0.0, USED),
    Parameter("linear_limit/upper_distance", 0.0, USED),
    Parameter("linear_limit/softness", 0.7, UNUSED),
    Parameter("linear_limit/restitution", 0.5, UNUSED),
    Parameter("linear_limit/damping", 1.0, UNUSED),
    Parameter("linear_motor/target_velocity", 0.0, USED),
    Parameter("linear_motor/force_limit", 0.0, USED),
    Parameter("linear_spring/stiffness", 0.01, USED),
    Parameter("linear_spring/damping", 0.01, USED),
    Parameter("linear_spring/equilibrium_point", 0.0, USED),
    Parameter("angular_limit/lower_angle", 0.0, USED),
    Parameter("angular_limit/upper_angle", 0.0, USED),
    Parameter("angular_limit/softness", 0.5, UNUSED),
    Parameter("angular_limit/damping", 1.0, UNUSED),
    Parameter("angular_limit/restitution", 0.0, UNUSED),
    Parameter("angular_limit/force_limit", 0.0, UNUSED),
    Parameter("angular_limit/erp", 0.5, UNUSED),
    Parameter("angular_motor/target_velocity", 0.0, USED),
    Parameter("angular_motor/force_limit", 300.0, USED),
    Parameter("angular_spring/stiffness", 0.0, USED),
    Parameter("angular_spring/damping", 0.0, USED),
    Parameter("angular_spring/equilibrium_point", 0.0, USED),
];

impl JointType {
    /// In the order of Godot's enum.
    fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Pin => PIN,
            Self::Hinge => HINGE,
            Self::Slider => SLIDER,
            Self::ConeTwist => CONE_TWIST,
            Self::Generic6Dof => GENERIC,
            Self::Empty => &[],
        }
    }

    /// Each one's name and default, in the order of Godot's enum.
    fn flags(self) -> &'static [(&'static str, bool)] {
        match self {
            Self::Hinge => &[("angular_limit", false), ("motor", false)],
            Self::Generic6Dof => &[
                ("linear_limit", true),
                ("angular_limit", true),
                ("angular_spring", false),
                ("linear_spring", false),
                ("angular_motor", false),
                ("linear_motor", false),
            ],
            _ => &[],
        }
    }
}

/// The parameters and flags of a joint, or of one axis of a generic one.
#[derive(Clone, Default)]
pub struct Values {
    kind: JointType,
    numbers: Vec<f32>,
    flags: Vec<bool>,
}

impl Values {
    fn new(kind: JointType) -> Self {
        let numbers = kind.parameters().iter().map(|parameter| parameter.1).collect();
        Self { kind, numbers, flags: kind.flags().iter().map(|flag| flag.1).collect() }
    }

    /// The parameter that the nodes call `group/name`, or just `name` if there is no group.
    pub fn number(&self, group: &str, name: &str) -> f32 {
        let is_named =
            |parameter: &Parameter| parameter.0.split_once('/').unwrap_or(("", parameter.0)) == (group, name);
        self.numbers[self.kind.parameters().iter().position(is_named).expect("the plans name parameters that exist")]
    }

    pub fn is_on(&self, group: &str) -> bool {
        self.flags[self.kind.flags().iter().position(|flag| flag.0 == group).expect("the plans name flags that exist")]
    }

    pub fn number_at(&mut self, index: i64) -> Result<&mut f32> {
        let index = checked_index("the parameter", index, self.numbers.len())?;
        Ok(&mut self.numbers[index])
    }

    pub fn flag_at(&mut self, index: i64) -> Result<&mut bool> {
        let index = checked_index("the flag", index, self.flags.len())?;
        Ok(&mut self.flags[index])
    }
}

#[derive(Default)]
pub struct Joint {
    pub kind: JointType,
    /// The second is none for a joint to the world.
    pub bodies: [Option<Rid>; 2],
    /// Each within its body's frame, or else the world's.
    pub frames: [Transform3D; 2],
    /// A generic joint has three.
    pub values: Vec<Values>,
    pub disables_collisions: bool,
    /// Kept only to be read back.
    pub solver_priority: i64,
    installed: Option<(Rid, JointId, Plan)>,
}

impl Joint {
    pub fn new() -> Self {
        // Joint nodes always say whether their bodies collide, and physical bones never do. Bones' shapes meet at the joint,
        // where a rigid contact would lock it.
        Self { disables_collisions: true, solver_priority: 1, ..Self::default() }
    }
}

impl Object {
    /// Whether an exception or a joint lets it pass through another body.
    pub fn ignores(&self, other: &Self, joints: &Table<Joint>) -> bool {
        let joins = |joint: &Joint| joint.disables_collisions && joint.bodies.contains(&Some(other.rid));
        self.has_exception_with(other) || self.body.joints.iter().filter_map(|&rid| joints.find(rid)).any(joins)
    }
}

impl Server {
    pub fn joint(&mut self, rid: Rid, kind: JointType) -> Result<&mut Joint> {
        let joint = self.joints.get_mut(rid)?;
        if joint.kind != kind {
            return Err(format!("the joint is {:?}; make it {kind:?} first", joint.kind).into());
        }
        Ok(joint)
    }

    /// The axis is zero for any joint but a generic one.
    pub fn joint_values(&mut self, rid: Rid, kind: JointType, axis: i64) -> Result<&mut Values> {
        let values = &mut self.joint(rid, kind)?.values;
        let axis = checked_index("the axis", axis, values.len())?;
        Ok(&mut values[axis])
    }

    pub fn set_joint_number(&mut self, rid: Rid, kind: JointType, axis: i64, index: i64, value: f32) -> Result<()> {
        let number = self.joint_values(rid, kind, axis)?.number_at(index)?;
        let Parameter(name, default, is_used) = kind.parameters()[index as usize];
        // Infinity is a natural way to say that there is no limit.
        let is_bound = name.contains("limit") || name.ends_with("max_impulse");
        *number = if is_bound && !value.is_nan() { value } else { finite(name, value)? };
        if !is_used && (value - default).abs() > 1e-5 {
            warn_once(
                0,
                format_args!(
                    "`{name}` of a {kind:?} joint does nothing, since joints need no tuning; leave it at {default}"
                ),
            );
        }
        self.touch_joint(rid);
        Ok(())
    }

    pub fn set_joint_flag(&mut self, rid: Rid, kind: JointType, axis: i64, index: i64, value: bool) -> Result<()> {
        *self.joint_values(rid, kind, axis)?.flag_at(index)? = value;
        self.touch_joint(rid);
        Ok(())
    }

    /// Has the next step bring a joint up to date.
    pub fn touch_joint(&mut self, rid: Rid) {
        if self.stale_joints.last() != Some(&rid) {
            self.stale_joints.push(rid);
        }
    }

    pub fn make_joint(&mut self, rid: Rid, kind: JointType, bodies: [Rid; 2], frames: [Transform3D; 2]) -> Result<()> {
        frames.into_iter().try_for_each(|frame| finite("the joint's frame", frame).map(drop))?;
        self.body(bodies[0])?;
        if bodies[1].is_valid() {
            self.body(bodies[1])?;
        }
        if bodies[0] == bodies[1] {
            return Err("a joint has one body twice; give two different ones, or an empty RID for the world".into());
        }
        self.clear_joint(rid)?;
        let joint = self.joints.get_mut(rid)?;
        joint.kind = kind;
        joint.bodies = bodies.map(|body| body.is_valid().then_some(body));
        joint.frames = frames;
        joint.values = vec![Values::new(kind); if kind == JointType::Generic6Dof { 3 } else { 1 }];
        for body in joint.bodies.into_iter().flatten() {
            self.objects.get_mut(body)?.body.joints.push(rid);
        }
        self.touch_joint(rid);
        Ok(())
    }

    pub fn clear_joint(&mut self, rid: Rid) -> Result<()> {
        self.uninstall_joint(rid)?;
        let joint = self.joints.get_mut(rid)?;
        joint.kind = JointType::Empty;
        for body in std::mem::take(&mut joint.bodies).into_iter().flatten() {
            if let Some(object) = self.objects.find_mut(body) {
                object.body.joints.retain(|&each| each != rid);
            }
        }
        Ok(())
    }

    fn uninstall_joint(&mut self, rid: Rid) -> Result<()> {
        if let Some((space, id, _)) = self.joints.get_mut(rid)?.installed.take()
            && let Some(space) = self.spaces.find_mut(space)
        {
            // It is already gone if one of its bodies has left.
            space.world.remove_joint(id).ok();
        }
        Ok(())
    }

    pub fn commit_joints(&mut self) {
        for rid in std::mem::take(&mut self.stale_joints) {
            let Some(joint) = self.joints.find(rid) else { continue };
            let instance = joint.bodies[0].and_then(|body| self.objects.find(body)).map_or(0, |object| object.instance);
            if let Err(error) = self.commit_joint(rid) {
                report(instance, format_args!("a joint is left out, since {error}"));
            }
        }
    }

    fn commit_joint(&mut self, rid: Rid) -> Result<()> {
        let joint = self.joints.get_mut(rid)?;
        let Some((space_rid, plan)) = Plan::new(joint, &self.objects) else { return self.uninstall_joint(rid) };
        let world = &mut self.spaces.get_mut(space_rid)?.world;
        if let Some((space, id, old)) = &mut joint.installed
            && *space == space_rid
            && world.joint(*id).is_ok()
            && plan.differs_only_in_drives(old)
        {
            plan.update_drives(old, world, *id)?;
            *old = plan;
            return Ok(());
        }
        self.uninstall_joint(rid)?;
        let id = self.spaces.get_mut(space_rid)?.world.add_joint(plan.def())?;
        self.joints.get_mut(rid)?.installed = Some((space_rid, id, plan));
        Ok(())
    }
}
