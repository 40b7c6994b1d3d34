//! Reads bones from a `Skeleton3D`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::Mesh;
use godot::prelude::*;

use crate::engine::{Connection, call, find_node};

/// A bone's index in its skeleton, and the inverse of its bind pose.
pub type Bind = (i32, Transform3D);

/// The light bindings cannot name the class `Skeleton3D`, so a property of that type is checked here.
pub fn identify(node: Option<Gd<Node3D>>) -> Option<InstanceId> {
    let node = node?;
    if !node.is_class("Skeleton3D") {
        godot_warn!("hair_skeleton is {}, a {}; give a Skeleton3D", node.get_name(), node.get_class());
        return None;
    }
    Some(node.instance_id())
}

/// Changes whenever a skeleton is replaced, or has its bones added or renamed.
pub fn version(skeleton: Option<InstanceId>) -> Option<(InstanceId, i64)> {
    let node = find_node(skeleton).filter(|node| node.is_inside_tree())?;
    Some((node.instance_id(), call!(node, "get_version").to()))
}

/// Godot's importers write `_` for the characters that a bone's name cannot hold.
pub fn find_bone(skeleton: &Gd<Node3D>, name: &str) -> Option<i32> {
    Some(call!(skeleton, "find_bone", name.replace([':', '/'], "_")).to()).filter(|&index| index >= 0)
}

pub fn rest(skeleton: &Gd<Node3D>, bone: i32) -> Transform3D {
    call!(skeleton, "get_bone_global_rest", bone).to()
}

/// What a skinned mesh's bone numbers stand for: the `Skin` of the skeleton's child that draws `mesh`, or else of its
/// first skinned child, or else the skeleton's own bones at rest.
pub fn skin_binds(skeleton: &Gd<Node3D>, mesh: Option<&Gd<Mesh>>) -> Vec<(String, Transform3D)> {
    let bones: i32 = call!(skeleton, "get_bone_count").to();
    let name_of = |bone: i32| match (0..bones).contains(&bone) {
        true => call!(skeleton, "get_bone_name", bone).to_string(),
        false => format!("number {bone}"),
    };
    let children = skeleton.get_children();
    let skinned =
        children.iter_shared().filter(|child| child.is_class("MeshInstance3D") && child.get("skin").booleanize());
    let Some(drawn) = skinned.min_by_key(|child| child.get("mesh").try_to().ok().as_ref() != mesh) else {
        return (0..bones).map(|bone| (name_of(bone), rest(skeleton, bone).affine_inverse())).collect();
    };
    let skin = drawn.get("skin");
    let bind = |index: i32| {
        let name = call!(skin, "get_bind_name", index).to_string();
        let name = if name.is_empty() { name_of(call!(skin, "get_bind_bone", index).to()) } else { name };
        (name, call!(skin, "get_bind_pose", index).to())
    };
    (0..call!(skin, "get_bind_count").to()).map(bind).collect()
}

/// Binds bones by name as the skeleton's meshes are bound. Also gives the frame of those meshes, in the skeleton's.
pub fn bind(skeleton: &Gd<Node3D>, names: &[String], mesh: Option<&Gd<Mesh>>) -> (Vec<Option<Bind>>, Transform3D) {
    let known =
        skin_binds(skeleton, mesh).into_iter().filter_map(|(name, bind)| Some((find_bone(skeleton, &name)?, bind)));
    let known: BTreeMap<i32, Transform3D> = known.collect();
    let frame = known.first_key_value().map_or(Transform3D::IDENTITY, |(&bone, &bind)| rest(skeleton, bone) * bind);
    let bind_of = |bone| known.get(&bone).copied().unwrap_or_else(|| rest(skeleton, bone).affine_inverse() * frame);
    (names.iter().map(|name| find_bone(skeleton, name).map(|bone| (bone, bind_of(bone)))).collect(), frame)
}

/// Some bones of one skeleton.
pub struct Rig {
    skeleton: InstanceId,
    binds: Rc<[Option<Bind>]>,
    /// Modifiers, such as IK and ragdolls, show their work only during the skeleton's signal, and are then undone.
    modified: Rc<RefCell<Option<Vec<Option<Transform3D>>>>>,
    _connection: Connection,
}

impl Rig {
    pub fn new(skeleton: &Gd<Node3D>, binds: Vec<Option<Bind>>) -> Self {
        let id = skeleton.instance_id();
        let binds = Rc::<[_]>::from(binds);
        let modified = Rc::new(RefCell::new(None));
        let read = Rc::clone(&binds);
        let written = Rc::clone(&modified);
        let built = version(Some(id));
        let capture = move || {
            let skeleton = find_node(Some(id)).filter(|skeleton| version(Some(id)) == built && is_modified(skeleton));
            written.replace(skeleton.map(|skeleton| skinning(&skeleton, &read)));
        };
        let _connection = Connection::new(skeleton.clone().upcast(), "skeleton_updated", capture);
        Self { skeleton: id, binds, modified, _connection }
    }

    pub fn skeleton(&self) -> Option<Gd<Node3D>> {
        find_node(Some(self.skeleton))
    }

    /// Each bone's pose in the skeleton's frame, times its inverse bind pose; `None` for a bone that it lacks.
    pub fn skinning(&self, skeleton: &Gd<Node3D>) -> Vec<Option<Transform3D>> {
        self.modified.borrow().clone().unwrap_or_else(|| skinning(skeleton, &self.binds))
    }
}

fn is_modified(skeleton: &Gd<Node3D>) -> bool {
    let children = skeleton.get_children_ex().include_internal(true).done();
    children.iter_shared().any(|child| child.is_class("SkeletonModifier3D") && child.get("active").booleanize())
}

fn skinning(skeleton: &Gd<Node3D>, binds: &[Option<Bind>]) -> Vec<Option<Transform3D>> {
    let skeleton = skeleton.to_variant();
    let method = StringName::from("get_bone_global_pose");
    let posed = |(bone, bind): Bind| skeleton.call(&method, &[bone.to_variant()]).to::<Transform3D>() * bind;
    binds.iter().map(|bind| bind.map(posed)).collect()
}
