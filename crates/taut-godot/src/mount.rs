//! What carries a groom or a collider: its node, one bone, or a skeleton that skins it.

use godot::classes::Mesh;
use godot::prelude::*;
use taut::Pose;
use taut_hair::Skin;

use crate::engine::drawn_transform;
use crate::rig::{self, Rig};
use crate::space;

/// A new scale is built in once it has held for this long, in s, so that a tween does not rebuild in every frame.
const SCALE_HOLD: f64 = 0.25;
/// The most missing bones that a warning names.
const NAMED_BONES: usize = 5;

enum Carrier {
    Node,
    Bone(Rig),
    /// With the frame of the skeleton's meshes, in its own.
    Skin(Rig, Transform3D),
}

/// Where a mounted thing is in one frame.
#[derive(Clone, PartialEq)]
pub struct Placement {
    /// From the asset's frame to the world.
    pub frame: Transform3D,
    /// The rigid part of that.
    pub pose: Pose<f64>,
    /// The skinning pose of each of the skin's bones, within `pose`.
    pub bones: Vec<Pose<f64>>,
}

pub struct Mount {
    carrier: Carrier,
    /// taut has no scale, so this is multiplied into the points that it is given.
    pub stretch: Basis,
    /// The middle of those points. A bone that scales is followed exactly there.
    pub centre: Vector3,
    /// The latest stretch, and the time for which it has held.
    latest: (Basis, f64),
    pub warning: Option<String>,
}

impl Mount {
    /// `mesh` is the Godot mesh that `skin` came from, if any.
    pub fn new(
        node: &Gd<Node3D>,
        skeleton: Option<Gd<Node3D>>,
        follow_bone: &GString,
        skin: Option<&Skin>,
        mesh: Option<&Gd<Mesh>>,
    ) -> Self {
        let (carrier, warning) = match (skeleton, skin) {
            (Some(skeleton), Some(skin)) => skinned(&skeleton, skin, mesh),
            _ if follow_bone.is_empty() => (Carrier::Node, None),
            (Some(skeleton), None) => on_bone(&skeleton, &follow_bone.to_string()),
            (None, _) => (Carrier::Node, Some(format!("follow_bone is `{follow_bone}`; set hair_skeleton too"))),
        };
        let stretch = Basis::IDENTITY;
        let centre = Vector3::ZERO;
        let mut mount = Self { carrier, stretch, centre, latest: (stretch, 0.0), warning };
        mount.place(node, 0.0);
        mount.stretch = mount.latest.0;
        mount
    }

    pub fn is_skinned(&self) -> bool {
        matches!(self.carrier, Carrier::Skin(..))
    }

    /// Whether the scale has changed and settled, so that the thing should be built again.
    pub fn is_rescaled(&self) -> bool {
        self.latest.1 >= SCALE_HOLD && !space::are_alike(self.stretch, self.latest.0)
    }

    /// Reads the scene, `dt` after the last time. `None` while a scale is zero or a transform is not finite.
    pub fn place(&mut self, node: &Gd<Node3D>, dt: f64) -> Option<Placement> {
        let (frame, bones) = match &self.carrier {
            Carrier::Node => (drawn_transform(node), Vec::new()),
            Carrier::Bone(rig) => {
                let skeleton = rig.skeleton()?;
                let world = drawn_transform(&skeleton);
                let moved = rig.skinning(&skeleton)[0]?;
                (world * moved * world.affine_inverse() * drawn_transform(node), Vec::new())
            }
            Carrier::Skin(rig, meshes) => {
                let skeleton = rig.skeleton()?;
                let stretch = Transform3D::new(self.stretch, Vector3::ZERO);
                let after = stretch * meshes.affine_inverse();
                let before = stretch.affine_inverse();
                let rigid = |bone: Option<Transform3D>| space::rigid_about(after * bone? * before, self.centre);
                let bones =
                    rig.skinning(&skeleton).into_iter().map(|bone| rigid(bone).unwrap_or(Pose::IDENTITY.to_f64()));
                (drawn_transform(&skeleton) * *meshes, bones.collect())
            }
        };
        let (pose, stretch) = space::split(frame)?;
        self.latest = match space::are_alike(self.latest.0, stretch) {
            true => (self.latest.0, self.latest.1 + dt),
            false => (stretch, 0.0),
        };
        Some(Placement { frame, pose, bones })
    }
}

fn on_bone(skeleton: &Gd<Node3D>, name: &str) -> (Carrier, Option<String>) {
    let Some(bone) = rig::find_bone(skeleton, name) else {
        return (Carrier::Node, Some(format!("follow_bone is `{name}`; give a bone of {}", skeleton.get_name())));
    };
    (Carrier::Bone(Rig::new(skeleton, vec![Some((bone, rig::rest(skeleton, bone).affine_inverse()))])), None)
}

fn skinned(skeleton: &Gd<Node3D>, skin: &Skin, mesh: Option<&Gd<Mesh>>) -> (Carrier, Option<String>) {
    let (binds, frame) = rig::bind(skeleton, &skin.bones, mesh);
    let missing = skin.bones.iter().zip(&binds).filter(|(_, bind)| bind.is_none());
    let missing: Vec<_> = missing.map(|(name, _)| format!("`{name}`")).collect();
    let warning = (!missing.is_empty()).then(|| {
        format!(
            "{} lacks {} bone(s) that carry weight, such as {}, so those stay in their bind pose; export both from one armature",
            skeleton.get_name(),
            missing.len(),
            missing[..missing.len().min(NAMED_BONES)].join(", ")
        )
    });
    (Carrier::Skin(Rig::new(skeleton, binds), frame), warning)
}

/// The same weights over only the bones that have any, each named once; `None` if none has. It must have been checked.
pub fn trimmed(skin: Skin) -> Option<Skin> {
    let Skin { bones: names, mut weights, .. } = skin;
    let mut bones = Vec::new();
    let mut renumbered = std::collections::BTreeMap::new();
    for (bone, weight) in weights.as_flattened_mut() {
        let number = (*weight > 0.0).then(|| &names[*bone as usize]).map(|name| {
            *renumbered.entry(name).or_insert_with(|| {
                bones.push(name.clone());
                bones.len() as u32 - 1
            })
        });
        *bone = number.unwrap_or(0);
    }
    (!bones.is_empty()).then_some(Skin::new(bones, weights))
}
