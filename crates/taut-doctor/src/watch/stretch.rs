//! Stretch: the sum of the gaps in a linkage's joints, over the sum of their spans.

use std::collections::BTreeMap;

use taut_scene::{BodyState, Engine, JointKind, Pose};

use super::Sighting;
use crate::anatomy::Constraint;
use crate::case::Case;
use crate::joints;

struct Chain<'a> {
    gaps: f64,
    spans: f64,
    widest: (f64, &'a Constraint),
}

pub(super) fn look(case: &Case, engine: &dyn Engine, states: &[BodyState]) -> Option<Sighting> {
    let mut chains = BTreeMap::new();
    for constraint in case.anatomy.constraints.iter().filter(|constraint| engine.is_joint_active(constraint.joint)) {
        let joint = &case.scene.joints[constraint.joint];
        let frame = joint.parent.map_or(Pose::IDENTITY, |parent| states[parent].pose) * joint.parent_frame;
        let anchor = states[joint.child].pose.transform_point(joint.child_frame.position);
        let gap = joints::gap(joint, frame.rotation.inverse().rotate(anchor - frame.position));
        // Cords that run beside a chain would add to its length, so they count as a chain of their own.
        let key = (case.anatomy.parts[constraint.mover].linkage, joint.kind == JointKind::Distance);
        let chain = chains.entry(key).or_insert(Chain { gaps: 0.0, spans: 0.0, widest: (gap, constraint) });
        chain.gaps += gap;
        chain.spans += constraint.span;
        chain.widest = if gap > chain.widest.0 { (gap, constraint) } else { chain.widest };
    }
    let shares = chains.into_values().map(|chain| (chain.gaps / chain.spans, chain.widest.1));
    let (value, constraint) = shares.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let joint = &case.scene.joints[constraint.joint];
    let position = states[joint.child].pose.transform_point(joint.child_frame.position);
    Some(Sighting { value, bodies: vec![constraint.mover], joint: Some(constraint.joint), position, age: 0.0 })
}
