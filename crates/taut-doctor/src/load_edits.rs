//! Edits that help the iterative solver with a heavy load. The ideas for ropes are from BEPUphysics 2's demos.

use taut_scene::{Axis, Joint, JointKind, Pose, Vec3};

use crate::case::Case;
use crate::checks::loads::LoadPath;
use crate::suspect::Change;
use crate::words::{list, number};

/// The ratio to which light bodies are raised.
const EVEN_RATIO: f64 = 5.0;
/// The factor on the inertia of a rope's links.
const MORE_INERTIA: f64 = 30.0;

/// `group` is the bodies around the symptom.
pub(crate) fn changes(case: &Case, load_path: &LoadPath, group: &[usize]) -> Vec<Change> {
    let mut changes = Vec::from_iter(heavier(case, load_path, group));
    let joints: Option<Vec<usize>> = load_path.path.iter().map(|step| step.1).collect();
    let is_ball = |&joint: &usize| case.scene.joints[joint].kind == JointKind::Ball;
    if let Some(joints) = joints.filter(|joints| joints.len() > 1) {
        let links: Vec<usize> = load_path.path[1..].iter().map(|step| step.0).collect();
        changes.push(more_inertia(case, links));
        if joints.iter().all(is_ball) {
            changes.extend([shorter_arms(case, joints.clone()), skip_links(case, load_path, &joints)]);
        }
    }
    changes
}

fn heavier(case: &Case, load_path: &LoadPath, group: &[usize]) -> Option<Change> {
    let parts = &case.anatomy.parts;
    let least = parts[load_path.heavy].mass / EVEN_RATIO;
    let bodies: Vec<usize> =
        group.iter().copied().filter(|&body| parts[body].mass < least && parts[body].own.mass > 0.0).collect();
    let names = Some(case.body_names(&bodies)).filter(|names| !names.is_empty())?;
    let masses: Vec<_> =
        bodies.into_iter().map(|body| (body, parts[body].own.scaled(least / parts[body].mass))).collect();
    let description = format!("raise the mass of {} to {} kg", list(&names), number(least));
    Some(Change::new(names, description, move |scene| {
        masses.iter().for_each(|&(body, mass)| scene.bodies[body].inertial = Some(mass))
    }))
}

fn more_inertia(case: &Case, links: Vec<usize>) -> Change {
    let names = case.body_names(&links);
    let masses: Vec<_> = links.into_iter().map(|body| (body, case.anatomy.parts[body].own)).collect();
    let description = format!("give {} {MORE_INERTIA} times the inertia", list(&names));
    Change::new(names, description, move |scene| {
        for &(body, mut mass) in &masses {
            mass.inertia = mass.inertia * MORE_INERTIA;
            scene.bodies[body].inertial = Some(mass);
        }
    })
}

/// A joint's point on a body, moved to its centre of mass if forces move it.
fn centred(case: &Case, body: Option<usize>, anchor: Vec3) -> Vec3 {
    body.map(|body| &case.anatomy.parts[body]).filter(|part| part.is_dynamic()).map_or(anchor, |part| part.whole.center)
}

/// A cord between the centres of a ball joint's bodies, as long as the joint lets them part.
fn cord_for(case: &Case, joint: &Joint) -> Joint {
    let anchors = [(joint.parent, joint.parent_frame.position), (Some(joint.child), joint.child_frame.position)];
    let [on_parent, on_child] = anchors.map(|(body, anchor)| centred(case, body, anchor));
    let mut cord = joint.clone();
    cord.kind = JointKind::Distance;
    cord.parent_frame = Pose::at(on_parent);
    cord.child_frame = Pose::at(on_child);
    cord.axes = vec![Axis::limited(
        f64::NEG_INFINITY,
        (on_parent - anchors[0].1).length() + (on_child - anchors[1].1).length(),
    )];
    cord
}

fn shorter_arms(case: &Case, joints: Vec<usize>) -> Change {
    let names = case.joint_names(&joints);
    let cords: Vec<_> = joints.into_iter().map(|joint| (joint, cord_for(case, &case.scene.joints[joint]))).collect();
    let description =
        format!("replace {} with cords between the bodies' centres, which have no lever arms", list(&names));
    Change::new(names, description, move |scene| {
        cords.iter().for_each(|(joint, cord)| scene.joints[*joint] = cord.clone())
    })
}

/// Ties every body on the path straight to the rope's anchor, so that the load need not pass from link to link.
fn skip_links(case: &Case, load_path: &LoadPath, joints: &[usize]) -> Change {
    let scene = &case.scene;
    let sides = |joint: usize, whole: usize| {
        let joint = &scene.joints[joint];
        let ends = [(Some(joint.child), joint.child_frame), (joint.parent, joint.parent_frame)];
        if case.anatomy.parts[joint.child].root == whole { ends } else { [ends[1], ends[0]] }
    };
    let in_world = |(body, frame): (Option<usize>, Pose)| scene.pose_of(body).transform_point(frame.position);
    let mut steps = load_path.path.iter().zip(joints).rev().map(|(step, &joint)| (joint, sides(joint, step.0)));
    let mut cords = Vec::new();
    let mut reach = 0.0;
    if let Some((_, [mut last, anchor])) = steps.next() {
        for (joint, [near, far]) in steps {
            reach += (in_world(far) - in_world(last)).length();
            let mut name = format!("{}_skip", scene.joints[joint].name);
            while scene.joint_index(&name).is_some() {
                name.push('_');
            }
            let mut cord = Joint::new(name, JointKind::Distance, anchor.0, near.0.unwrap_or(load_path.heavy));
            cord.parent_frame = anchor.1;
            cord.child_frame = near.1;
            cord.collide = true;
            cord.axes[0].upper = reach;
            cords.push(cord);
            last = near;
        }
    }
    let count = cords.len();
    let name = case.name(load_path.heavy);
    let description = format!(
        "add {count} skip links: cords from the rope's anchor to each body as far as `{name}`. They do not wrap round things"
    );
    Change::new(cords.iter().map(|cord| cord.name.clone()).collect(), description, move |scene| {
        scene.joints.extend_from_slice(&cords)
    })
}
