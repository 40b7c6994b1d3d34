//! The joints that carry bodies, and the levers that a tendon's path has on them.

use super::route::Span;
use crate::union_find::UnionFind;
use crate::{AxisId, BodyKind, Dof, JointKind, Pose, Scene, Simulator, Vec3};

/// Which joint each body hangs on. A joint that closes a loop, and a cord, carry none.
pub(super) struct Tree {
    /// For each body, that joint and its parent.
    pub parents: Vec<Option<(usize, Option<usize>)>>,
}

impl Tree {
    pub fn new(scene: &Scene) -> Self {
        let world = scene.bodies.len();
        let mut joined = UnionFind::new(world + 1);
        let mut parents = vec![None; world];
        for (index, joint) in scene.joints.iter().enumerate().filter(|(_, joint)| joint.kind != JointKind::Distance) {
            let parent = joint.parent.unwrap_or(world);
            if parents[joint.child].is_none() && joined.find(parent) != joined.find(joint.child) {
                joined.unite(parent, joint.child);
                parents[joint.child] = Some((index, joint.parent));
            }
        }
        Self { parents }
    }

    /// The joints from a body up to its root.
    fn joints_above(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[body], |&(_, parent)| self.parents[parent?]).map(|(joint, _)| joint)
    }

    /// The joints on the way from one body to another.
    fn joints_between(&self, a: usize, b: usize) -> Vec<usize> {
        let [own, other]: [Vec<usize>; 2] = [a, b].map(|body| self.joints_above(body).collect());
        own.iter().chain(&other).copied().filter(|joint| own.contains(joint) != other.contains(joint)).collect()
    }

    /// Whether the axes of the joints between two bodies are all that lets one move against the other.
    pub fn links(&self, scene: &Scene, a: usize, b: usize) -> bool {
        let root = |body: usize| {
            let top = self.joints_above(body).last().map_or(Some(body), |joint| scene.joints[joint].parent);
            top.filter(|&top| scene.bodies[top].kind == BodyKind::Dynamic)
        };
        let is_plain = |&joint: &usize| {
            matches!(scene.joints[joint].kind, JointKind::Weld | JointKind::Hinge | JointKind::Slider | JointKind::Ball)
        };
        root(a) == root(b) && self.joints_between(a, b).iter().all(is_plain)
    }
}

/// An axis that a path crosses.
struct Lever {
    id: AxisId,
    dof: Dof,
    /// The joint's frames: on its parent, if that is a body, and on its child.
    parent: (Option<usize>, Pose),
    child: (usize, Pose),
    /// The path's bodies that it moves.
    carried: Vec<usize>,
}

/// A path, with the axes that it crosses.
pub(super) struct Crossings {
    spans: Vec<Span>,
    levers: Vec<Lever>,
}

impl Crossings {
    pub fn new(spans: &[Span], scene: &Scene, tree: &Tree) -> Self {
        let mut bodies: Vec<usize> = spans.iter().flat_map(Span::bodies).collect();
        bodies.sort_unstable();
        bodies.dedup();
        let crossed =
            spans.iter().flat_map(|span| span.bodies().flat_map(|body| tree.joints_between(span.ends[0].body, body)));
        let mut crossed: Vec<usize> = crossed.collect();
        crossed.sort_unstable();
        crossed.dedup();
        let mut levers = Vec::new();
        for index in crossed {
            let joint = &scene.joints[index];
            let is_carried = |&body: &usize| tree.joints_above(body).any(|above| above == index);
            levers.extend(joint.kind.dofs().iter().enumerate().map(|(axis, &dof)| Lever {
                id: AxisId { joint: index, axis },
                dof,
                parent: (joint.parent, joint.parent_frame),
                child: (joint.child, joint.child_frame),
                carried: bodies.iter().copied().filter(is_carried).collect(),
            }));
        }
        Self { spans: spans.to_vec(), levers }
    }

    pub fn axes(&self) -> impl Iterator<Item = AxisId> {
        self.levers.iter().map(|lever| lever.id)
    }

    /// Returns the path's length, and adds to `terms` how fast each axis changes that.
    pub fn measure(&self, simulator: &dyn Simulator, terms: &mut Vec<(AxisId, f64)>) -> f64 {
        let pose_of = |body: usize| simulator.body_state(body).pose;
        let mut segments = Vec::new();
        let lengths =
            self.spans.iter().map(|span| span.weight * span.trace(pose_of, |own| segments.push((own, span.weight))));
        let length = lengths.sum();
        for lever in &self.levers {
            let attitude = lever.parent.0.map_or(Pose::IDENTITY, pose_of).rotation * lever.parent.1.rotation;
            let axis = attitude.rotate(lever.dof.direction());
            let anchor = pose_of(lever.child.0).transform_point(lever.child.1.position);
            let velocity = |(body, point): (usize, Vec3)| match (lever.carried.contains(&body), lever.dof.is_rotation())
            {
                (false, _) => Vec3::ZERO,
                (true, false) => axis,
                (true, true) => axis.cross(point - anchor),
            };
            let rates = segments.iter().map(|&([from, to], weight)| {
                weight * (to.1 - from.1).normalized().unwrap_or_default().dot(velocity(to) - velocity(from))
            });
            terms.push((lever.id, rates.sum()));
        }
        length
    }
}
