//! The joint-space inertia in the file's own pose, to which `springdamper` and `dampratio` are tuned.

use taut_scene::{AxisId, Inertial, Pose, Spring, Stiffness, Transmission, Twist, Vec3};

use super::{Model, WORLD};
use crate::Result;

/// Inverting the matrix takes time that grows with the cube of this.
const MAX_FREEDOMS: usize = 1000;

/// One degree of freedom.
struct Freedom {
    /// The body that it moves, with all that hangs from that.
    body: usize,
    /// At unit rate, of the point at the world's origin.
    twist: Twist,
    armature: f64,
}

fn about(axis: Vec3, point: Vec3) -> Twist {
    Twist { linear: point.cross(axis), angular: axis }
}

impl Model<'_> {
    /// Those between a body and its parent.
    fn freedoms(&self, body: usize) -> Vec<Freedom> {
        let link = &self.links[body];
        let Some(joint) = link.joint.map(|joint| &self.scene.joints[joint]) else {
            let axes = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().filter(|_| link.weld != WORLD);
            let twists = axes.flat_map(|axis| [Twist { linear: axis, angular: Vec3::ZERO }, about(axis, Vec3::ZERO)]);
            return twists.map(|twist| Freedom { body, twist, armature: 0.0 }).collect();
        };
        let Pose { position, rotation } = self.scene.bodies[body].pose * joint.child_frame;
        let freedoms = joint.kind.dofs().iter().zip(&joint.axes).map(|(dof, axis)| {
            let along = rotation.rotate(dof.direction());
            let twist =
                if dof.is_rotation() { about(along, position) } else { Twist { linear: along, angular: Vec3::ZERO } };
            Freedom { body, twist, armature: axis.armature }
        });
        freedoms.collect()
    }

    /// The mass of each body with all that hangs from it, in the world.
    fn subtree_masses(&self) -> Vec<Inertial> {
        let own = self.scene.bodies.iter().zip(&self.links).map(|(body, link)| {
            body.mass_properties().scaled(if link.is_spacer { 0.0 } else { 1.0 }).transformed(body.pose)
        });
        let mut masses: Vec<_> = own.collect();
        for (body, link) in self.links.iter().enumerate().skip(1).rev() {
            masses[link.parent] = masses[link.parent] + masses[body];
        }
        masses
    }

    /// The inertia that an actuator feels from its axes, each with the others held: Σ Mⱼⱼ / cⱼ².
    pub(super) fn reflected_inertia(&self, terms: &Transmission) -> f64 {
        let masses = self.subtree_masses();
        let of_axis = |id: AxisId| {
            let body = self.links.iter().position(|link| link.joint == Some(id.joint))?;
            let freedom = &self.freedoms(body)[id.axis];
            Some(entry(masses[body], freedom, freedom) + freedom.armature)
        };
        let geared = terms.iter().filter(|term| term.1 != 0.0);
        geared.filter_map(|&(id, gear)| Some(of_axis(id)? / (gear * gear))).sum()
    }

    /// Gives each joint that has a `springdamper` the spring and damper that have its time constant and damping ratio, on
    /// the inertia that the joint has while all the others are free.
    pub(super) fn tune_springs(&mut self) -> Result<()> {
        let Some(&(_, first)) = self.tuned_springs.first() else { return Ok(()) };
        let freedoms: Vec<Freedom> = (1..self.links.len()).flat_map(|body| self.freedoms(body)).collect();
        let mobilities =
            (freedoms.len() <= MAX_FREEDOMS).then(|| inverse_diagonal(self.mass_matrix(&freedoms))).flatten();
        let mobilities = mobilities.ok_or_else(|| {
            let problem = format!("this needs a mass on every joint, and at most {MAX_FREEDOMS} degrees of freedom");
            first.error(problem).cure("give `stiffness` and `damping`")
        })?;
        for &(coordinate, field) in &self.tuned_springs {
            let [time, ratio] = field.numbers()?;
            let coordinate = self.coordinates[coordinate];
            let Some(joint) = coordinate.joint.filter(|_| time > 0.0 && ratio > 0.0) else { continue };
            let axes = &mut self.scene.joints[joint].axes;
            let own = freedoms.iter().zip(&mobilities).filter(|(freedom, _)| freedom.body == coordinate.body);
            let inertia = axes.len() as f64 / own.map(|(_, mobility)| mobility).sum::<f64>();
            let stiffness = Stiffness::Physical { stiffness: inertia / (time * ratio * time * ratio), damping: 0.0 };
            for axis in axes {
                axis.spring = Some(Spring::new(coordinate.spring_rest, stiffness));
                axis.damping = 2.0 * inertia / time;
            }
        }
        Ok(())
    }

    /// Its lower triangle, by composite rigid bodies.
    fn mass_matrix(&self, freedoms: &[Freedom]) -> Vec<Vec<f64>> {
        let masses = self.subtree_masses();
        let rows = freedoms.iter().enumerate().map(|(index, own)| {
            let parent = |&body: &usize| (body != WORLD).then_some(self.links[body].parent);
            let ancestors: Vec<usize> = std::iter::successors(Some(own.body), parent).collect();
            let with = |other: &Freedom| {
                if ancestors.contains(&other.body) { entry(masses[own.body], own, other) } else { 0.0 }
            };
            let mut row: Vec<f64> = freedoms[..=index].iter().map(with).collect();
            row[index] += own.armature;
            row
        });
        rows.collect()
    }
}

/// The momentum that one freedom gives a mass, along the other.
fn entry(mass: Inertial, a: &Freedom, b: &Freedom) -> f64 {
    let [own, other] = [a, b].map(|freedom| freedom.twist.linear + freedom.twist.angular.cross(mass.center));
    mass.mass * own.dot(other) + a.twist.angular.dot(mass.inertia * b.twist.angular)
}

/// The diagonal of the inverse of a matrix, from its lower triangle; `None` unless it is positive definite.
///
/// With M = L Lᵀ, entry i is the squared length of L⁻¹ eᵢ.
fn inverse_diagonal(mut rows: Vec<Vec<f64>>) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for i in 0..rows.len() {
        for j in 0..=i {
            let left = rows[i][j] - dot(&rows[i][..j], &rows[j][..j]);
            rows[i][j] = if j < i { left / rows[j][j] } else { Some(left).filter(|&left| left > 0.0)?.sqrt() };
        }
    }
    let of_column = |first: usize| {
        let mut solved: Vec<f64> = Vec::new();
        for (i, row) in rows.iter().enumerate().skip(first) {
            solved.push((f64::from(i == first) - dot(&row[first..i], &solved)) / row[i]);
        }
        dot(&solved, &solved)
    };
    Some((0..rows.len()).map(of_column).collect())
}
