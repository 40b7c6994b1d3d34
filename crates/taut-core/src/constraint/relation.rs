//! One equation over up to four bodies: a coupling of joints, an area or a volume.

use super::coordinates;
use super::limit::Stop;
use crate::model::{Axis, Joint, JointId, Relation};
use crate::{Pose, Vec3};

/// An error whose rate is the sum over the relation's bodies of `linear · v + angular · ω`.
#[derive(Clone, Copy, Default)]
pub struct RelationRow {
    pub value: f64,
    pub linear: [Vec3<f64>; 4],
    pub angular: [Vec3<f64>; 4],
    /// A coupling's two positions.
    pub positions: [f64; 2],
}

impl RelationRow {
    /// Given the inertial frames of the relation's bodies, where its axes recently were, and all the joints.
    pub fn new(relation: &Joint, poses: &[Pose<f64>; 4], near: [f64; 2], joints: &[Joint]) -> Self {
        let mut row = Self::default();
        let [u, v, w] = [1, 2, 3].map(|corner| poses[corner].position - poses[0].position);
        match relation.relation.as_deref() {
            None => {}
            Some(&Relation::Coupling { axes, ratio, offset, second, .. }) => {
                row.value = -offset as f64;
                row.positions[0] = row.add_axis(relation, poses, joints, axes[0], -ratio as f64, near[0]);
                row.positions[1] = row.add_axis(relation, poses, joints, axes[1], 1.0, near[1]);
                if let Some((axis, ratio)) = second {
                    // The equation itself tells which whole turn the third axis is in.
                    row.add_axis(relation, poses, joints, axis, -ratio as f64, row.value / ratio as f64);
                }
            }
            Some(&Relation::Area { rest }) => {
                let half_normal = u.cross(v).normalized() * 0.5;
                row.value = u.cross(v).dot(half_normal) - rest as f64;
                row.linear[1] = v.cross(half_normal);
                row.linear[2] = half_normal.cross(u);
                row.linear[0] = -(row.linear[1] + row.linear[2]);
            }
            Some(&Relation::Volume { rest }) => {
                row.linear = [Vec3::default(), v.cross(w) / 6.0, w.cross(u) / 6.0, u.cross(v) / 6.0];
                row.value = u.dot(row.linear[1]) - rest as f64;
                row.linear[0] = -(row.linear[1] + row.linear[2] + row.linear[3]);
            }
        }
        row
    }

    /// Adds `factor` × the position of a coupled axis, and returns that position.
    fn add_axis(
        &mut self,
        relation: &Joint,
        poses: &[Pose<f64>; 4],
        joints: &[Joint],
        (joint, axis): (JointId, Axis),
        factor: f64,
        near: f64,
    ) -> f64 {
        let coupled = &joints[joint.index()];
        let [a, b] = sides_of(coupled, relation);
        let coordinate = coordinates::measure(coupled, [poses[a], poses[b]], [near; 3])[axis as usize];
        self.value += factor * coordinate.value;
        self.linear[a] -= coordinate.linear * factor;
        self.linear[b] += coordinate.linear * factor;
        self.angular[a] -= coordinate.on_a * factor;
        self.angular[b] += coordinate.on_b * factor;
        coordinate.value
    }
}

/// The least and the greatest rate of an `error` that is to stay within `play`, for a time `h`. With no play they are equal.
#[inline(always)]
pub fn allowed_rates(error: f64, play: f64, bias_rate: f64, h: f64) -> [f64; 2] {
    if play == 0.0 {
        return [-error * bias_rate; 2];
    }
    [Stop::Lower, Stop::Upper].map(|stop| stop.target(play + stop.signed(error), bias_rate, h))
}

/// The places of a coupled joint's two bodies among those of the relation.
fn sides_of(coupled: &Joint, relation: &Joint) -> [usize; 2] {
    [0, 1].map(|side| relation.bodies.iter().take_while(|&&body| body != coupled.bodies[side]).count())
}

/// How fast the spins of a coupling's bodies change its two positions.
pub fn turning_rates(relation: &Joint, poses: &[Pose<f64>; 4], spins: &[Vec3<f64>; 4], joints: &[Joint]) -> [f64; 2] {
    let Some(&Relation::Coupling { axes, .. }) = relation.relation.as_deref() else { return [0.0; 2] };
    axes.map(|(joint, axis)| {
        let coupled = &joints[joint.index()];
        let [a, b] = sides_of(coupled, relation);
        let coordinate = coordinates::measure(coupled, [poses[a], poses[b]], [0.0; 3])[axis as usize];
        coordinate.on_b.dot(spins[b]) - coordinate.on_a.dot(spins[a])
    })
}
