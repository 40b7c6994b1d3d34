//! The mass on which a joint's spring is tuned, so that a frequency means what it does to the iterative solver.

use super::body::DirectBody;
use super::system::BodyJacobian;
use crate::constraint::coordinates::inverse_inertia_about_joint;
use crate::math::{Num, Vec3};
use crate::model::Joint;
use crate::solve::block::{self, Block};

/// A joint's bodies and rows, with no other constraint on them.
pub(super) struct FreeJoint<'a> {
    pub bodies: &'a [DirectBody],
    pub ends: &'a [BodyJacobian],
}

impl FreeJoint<'_> {
    /// The mass that a coordinate moves while those with a bit in `locked` stay put: the inverse of what eliminating them
    /// leaves of K = J M⁻¹ Jᵀ.
    pub fn effective_mass(&self, row: usize, locked: u8) -> f64 {
        if locked == 0 {
            return self.coupling(row, row).reciprocal_or_zero();
        }
        let used = move || (0..6).filter(move |axis| (locked | 1 << row) & 1 << axis != 0);
        let mut k: Block = [[0.0; 6]; 6];
        used().for_each(|i| used().for_each(|j| k[i][j] = self.coupling(i, j)));
        for held in used().filter(|&axis| axis != row) {
            let pivot = k[held];
            for other in &mut k {
                block::add_scaled(other, &pivot, -other[held] * pivot[held].reciprocal_or_zero());
            }
        }
        k[row][row].at_least(0.0).reciprocal_or_zero()
    }

    /// The mass that the stiffness of a locked coordinate follows.
    pub fn locked_mass(&self, row: usize, joint: &Joint) -> f64 {
        let sliding = self.movable().map(|(_, body, _)| 1.0 / body.mass).sum::<f64>();
        if row < 3 {
            return sliding.reciprocal_or_zero();
        }
        let sides = self.movable().map(|(side, body, end)| {
            let axis = principal(body, end, row);
            let arm = if joint.layout.has_pivot() { joint.anchors[side] } else { Vec3::default() };
            inverse_inertia_about_joint(turning(body, axis, axis), sliding, arm, axis)
        });
        sides.sum::<f64>().reciprocal_or_zero()
    }

    /// An entry of K.
    fn coupling(&self, i: usize, j: usize) -> f64 {
        let sides = self.movable().map(|(_, body, end)| {
            let sliding = block::split(end.rows[i]).0.dot(block::split(end.rows[j]).0) / body.mass;
            sliding + turning(body, principal(body, end, i), principal(body, end, j))
        });
        sides.sum()
    }

    fn movable(&self) -> impl Iterator<Item = (usize, &DirectBody, &BodyJacobian)> {
        let all = self.ends.iter().enumerate().map(|(side, end)| (side, &self.bodies[end.body as usize], end));
        all.filter(|(_, body, _)| body.mass > 0.0)
    }
}

/// A row's angular part, along its body's principal axes.
fn principal(body: &DirectBody, end: &BodyJacobian, row: usize) -> Vec3<f64> {
    body.pose.rotation.inverse().rotate(block::split(end.rows[row]).1)
}

/// aᵀ I⁻¹ b.
fn turning(body: &DirectBody, a: Vec3<f64>, b: Vec3<f64>) -> f64 {
    (0..3).map(|k| a[k] * b[k] / body.inertia[k]).sum()
}
