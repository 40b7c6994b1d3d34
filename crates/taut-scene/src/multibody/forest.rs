//! Picks the joints that make a scene's trees, and the direction in which each is passed.

use crate::union_find::UnionFind;
use crate::{BodyKind, JointKind, Scene};

/// A body that moves, and the joint by which it hangs on its parent.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub body: usize,
    /// `None` is the world. It may be the joint's child.
    pub parent: Option<usize>,
    /// `None` for a floating base.
    pub joint: Option<usize>,
}

/// A spanning forest. Of the joints in a loop, the scene's last is left out.
pub(super) struct Forest {
    /// The bodies that forces do not move.
    pub anchors: Vec<usize>,
    /// Parents come before their children.
    pub branches: Vec<Branch>,
}

impl Forest {
    /// With a `member`, it keeps only the bodies that the forest's joints connect to that one.
    pub fn new(scene: &Scene, member: Option<usize>) -> Self {
        let world = scene.bodies.len();
        let is_anchor = anchored(scene);
        let mut joined = UnionFind::new(world + 1);
        (0..world).filter(|&body| is_anchor[body]).for_each(|body| joined.unite(body, world));
        let mut trees = UnionFind::new(world);
        let mut neighbours = vec![Vec::new(); world + 1];
        let mut is_child = vec![false; world];
        for (index, joint) in scene.joints.iter().enumerate().filter(|(_, joint)| joint.kind != JointKind::Distance) {
            let parent = joint.parent.unwrap_or(world);
            let is_in_tree = joined.find(parent) != joined.find(joint.child);
            if is_in_tree {
                joined.unite(parent, joint.child);
                neighbours[parent].push((index, joint.child));
                neighbours[joint.child].push((index, parent));
                is_child[joint.child] = true;
            }
            if parent != world && (is_in_tree || is_anchor[parent] && is_anchor[joint.child]) {
                trees.unite(parent, joint.child);
            }
        }

        let anchors: Vec<usize> = (0..world).filter(|&body| is_anchor[body]).collect();
        let mut branches = Vec::new();
        let mut is_reached = is_anchor;
        let mut grow = |root: usize, is_floating: bool| {
            if is_floating && std::mem::replace(&mut is_reached[root], true) {
                return;
            }
            branches.extend(is_floating.then_some(Branch { body: root, parent: None, joint: None }));
            let mut open = vec![root];
            while let Some(parent) = open.pop() {
                for &(joint, body) in &neighbours[parent] {
                    if !std::mem::replace(&mut is_reached[body], true) {
                        branches.push(Branch { body, parent: (parent != world).then_some(parent), joint: Some(joint) });
                        open.push(body);
                    }
                }
            }
        };
        anchors.iter().chain([&world]).for_each(|&anchor| grow(anchor, false));
        // A tree has a joint fewer than it has bodies, so one of them is no joint's child.
        (0..world).filter(|&body| !is_child[body]).for_each(|body| grow(body, true));
        if let Some(member) = member {
            branches.retain(|branch| trees.find(branch.body) == trees.find(member));
        }
        Self { anchors, branches }
    }
}

/// For each body and then the world, whether it is fixed or kinematic, or is rigidly joined to one that is.
fn anchored(scene: &Scene) -> Vec<bool> {
    let world = scene.bodies.len();
    let mut rigid = scene.linkages(|joint| scene.holds_as_one(&scene.joints[joint]));
    (0..world).filter(|&body| scene.bodies[body].kind == BodyKind::Kinematic).for_each(|body| rigid.unite(body, world));
    (0..=world).map(|body| rigid.find(body) == rigid.find(world)).collect()
}
