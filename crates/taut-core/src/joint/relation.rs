//! One equation over up to four bodies: a coupling of two joints, an area or a volume.

use super::{Axis, Joint};
use crate::{JointId, Pose, Real, Vec3};

#[derive(Clone, Debug)]
pub enum Relation {
    /// C = follower − ratio × leader − offset, with the leader first in `axes`.
    Coupling { axes: [(JointId, Axis); 2], ratio: Real, offset: Real },
    /// C = the area of the triangle of three centres of mass, less `rest`.
    Area { rest: Real },
    /// C = the signed volume of the tetrahedron of four centres of mass, less `rest`.
    Volume { rest: Real },
}

/// An error whose rate is the sum over the relation's bodies of `linear · v + angular · ω`.
#[derive(Clone, Copy, Default)]
pub struct RelationRow {
    pub value: f64,
    pub linear: [Vec3<f64>; 4],
    pub angular: [Vec3<f64>; 4],
    /// A coupling's two positions, to be kept in the first two of [`Joint::angles`].
    pub positions: [f64; 2],
}

impl Joint {
    /// A relation's row, given the inner frames of its bodies and where its axes recently were.
    pub fn relate<'a>(&self, poses: &[Pose<f64>; 4], near: [f64; 2], joint: impl Fn(u32) -> &'a Joint) -> RelationRow {
        let mut row = RelationRow::default();
        let [u, v, w] = [1, 2, 3].map(|corner| poses[corner].position - poses[0].position);
        match self.relation.as_deref() {
            None => {}
            Some(&Relation::Coupling { axes, ratio, offset }) => {
                row.value = -offset as f64;
                for (i, factor) in [-ratio as f64, 1.0].into_iter().enumerate() {
                    let (coupled, axis) = (joint(axes[i].0.slot), axes[i].1);
                    let [a, b] =
                        [0, 1].map(|side| self.bodies.iter().take_while(|&&x| x != coupled.bodies[side]).count());
                    let coordinate = coupled.measure([poses[a], poses[b]], [near[i]; 3])[axis as usize];
                    row.positions[i] = coordinate.value;
                    row.value += factor * coordinate.value;
                    row.linear[a] -= coordinate.linear * factor;
                    row.linear[b] += coordinate.linear * factor;
                    row.angular[a] -= coordinate.on_a * factor;
                    row.angular[b] += coordinate.on_b * factor;
                }
            }
            Some(&Relation::Area { rest }) => {
                let half_normal = u.cross(v).normalized() * 0.5;
                row.value = u.cross(v).dot(half_normal) - rest as f64;
                (row.linear[1], row.linear[2]) = (v.cross(half_normal), half_normal.cross(u));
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
}
