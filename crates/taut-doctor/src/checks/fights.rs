//! Joints that fight a contact or each other, and the edits that make peace.

use taut_scene::{BodyKind, Scene, UnionFind, Vec3};

use super::start::{Overlap, Violation};
use crate::Cause;
use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{length, list, others, point};

pub(super) fn with_contacts(case: &Case, overlaps: &[Overlap]) -> Option<Suspect> {
    let worst = overlaps.first()?;
    let scene = &case.scene;
    let mut linkages = UnionFind::new(scene.bodies.len());
    let is_free = |body: &usize| scene.bodies[*body].kind == BodyKind::Dynamic;
    for joint in scene.joints.iter().filter(|joint| is_free(&joint.child)) {
        joint.parent.filter(is_free).into_iter().for_each(|parent| linkages.unite(parent, joint.child));
    }
    let joints_on = |body: usize| {
        (0..).zip(&scene.joints).filter(move |(_, joint)| joint.child == body || joint.parent == Some(body))
    };
    let mut steps = Vec::new();
    let mut descriptions = Vec::new();
    let mut treated = Vec::new();
    for overlap in overlaps {
        let [a, b] = overlap.bodies;
        let shift = overlap.normal * overlap.depth;
        let ([held, other], shift) = if joints_on(a).next().is_some() { ([a, b], shift) } else { ([b, a], -shift) };
        let linkage = linkages.find(held);
        let name = case.name(held);
        if !treated.contains(&linkage) {
            let within = linkages.find(other) == linkage;
            descriptions.push(if within {
                format!("keep the bodies that are joined to `{name}` from touching each other")
            } else {
                let far = length(overlap.depth);
                let along = point(shift / overlap.depth);
                format!("move `{name}`, with its joints and all that they hold, by {far} along {along}")
            });
            steps.push((linkages.around(&[held]), (!within).then_some(shift)));
            treated.push(linkage);
        }
    }
    let bodies: Vec<usize> = overlaps.iter().flat_map(|overlap| overlap.bodies).collect();
    let holders: Vec<usize> =
        worst.bodies.into_iter().filter(is_free).flat_map(joints_on).map(|joint| joint.0).collect();
    let what = worst.describe(case);
    let more = others(overlaps.len());
    let by = list(&case.joint_names(&holders));
    let message =
        format!("{what}{more}, and {by} will not let them part. Move the joint, or keep the two from touching");
    let moved: Vec<usize> = steps.iter().flat_map(|step| step.0.iter().copied()).collect();
    let change = Change::new(case.body_names(&moved), descriptions.join("; "), move |scene| {
        for (members, shift) in &steps {
            match *shift {
                Some(shift) => move_linkage(scene, members, shift),
                None => make_group(scene, members),
            }
        }
    });
    Some(Suspect::new(case, Cause::FightingConstraints, &bodies, &holders, message).fault().cured_by(change))
}

/// `members` is in rising order.
fn move_linkage(scene: &mut Scene, members: &[usize], shift: Vec3) {
    members.iter().for_each(|&body| scene.bodies[body].pose.position += shift);
    let moves = |body: Option<usize>| body.is_some_and(|body| members.binary_search(&body).is_ok());
    for index in 0..scene.joints.len() {
        let parent = scene.joints[index].parent;
        let child = Some(scene.joints[index].child);
        let [on_parent, on_child] = [parent, child].map(|body| scene.pose_of(body).rotation.inverse().rotate(shift));
        match (moves(parent), moves(child)) {
            (false, true) => scene.joints[index].parent_frame.position += on_parent,
            (true, false) => scene.joints[index].child_frame.position += on_child,
            _ => {}
        }
    }
}

fn make_group(scene: &mut Scene, members: &[usize]) {
    let group = members.iter().find_map(|&body| scene.bodies[body].group).unwrap_or_else(|| scene.unused_group());
    members.iter().for_each(|&body| scene.bodies[body].group = Some(group));
}

pub(super) fn among_joints(case: &Case, violations: &[Violation]) -> Option<Suspect> {
    let what = violations.first()?.describe(case);
    let more = others(violations.len());
    let message =
        format!("{what}{more}, and other joints or contacts keep it from closing. Place it as the bodies lie");
    let joints: Vec<usize> = violations.iter().map(|violation| violation.joint).collect();
    let suspect = Suspect::new(case, Cause::FightingConstraints, &[], &joints, message).fault();
    let names = case.joint_names(&joints);
    let description = format!("move the frames and limits of {} to where the bodies lie", list(&names));
    Some(
        suspect.cured_by(Change::new(names, description, move |scene| {
            joints.iter().for_each(|&joint| refit(scene, joint))
        })),
    )
}

/// Makes a joint allow its bodies' present poses.
fn refit(scene: &mut Scene, index: usize) {
    let parent = scene.pose_of(scene.joints[index].parent);
    let child = scene.bodies[scene.joints[index].child].pose;
    let joint = &mut scene.joints[index];
    let offset = joint.offset(parent, child);
    if joint.kind.rotation_error(offset.rotation) > 0.0 {
        let turn = joint.kind.aligning_rotation(offset.rotation);
        joint.parent_frame.rotation = (joint.parent_frame.rotation * turn).normalized().unwrap_or_default();
    }
    let slide = joint.kind.locked_translation(joint.offset(parent, child).position);
    joint.parent_frame.position = joint.parent_frame.transform_point(slide);
    let positions = joint.positions(joint.offset(parent, child));
    for (axis, position) in joint.axes.iter_mut().zip(positions) {
        let lower = axis.lower.min(position);
        let upper = axis.upper.max(position);
        (axis.lower, axis.upper) = if axis.lower == axis.upper { (position, position) } else { (lower, upper) };
    }
}
