//! The joint-space inertia in the file's own pose, to which `springdamper` and `dampratio` are tuned.

use taut_scene::{AxisId, Inertial, Multibody, Property, Spring, Stiffness, Transmission};

use super::Model;
use crate::Result;

/// Inverting the matrix takes time that grows with the cube of this.
const MAX_FREEDOMS: usize = 1000;

/// Each joint's inertia with the others held: the diagonal of the mass matrix.
pub(super) struct AxisInertias {
    multibody: Multibody,
    diagonal: Vec<f64>,
}

impl AxisInertias {
    /// The inertia that an actuator feels from its axes: Σ Mⱼⱼ / cⱼ².
    pub fn reflected(&self, terms: &Transmission) -> f64 {
        let of_axis = |id: AxisId| Some(self.diagonal[self.multibody.coordinate_of(id)?]);
        let geared = terms.iter().filter(|term| term.1 != 0.0);
        geared.filter_map(|&(id, gear)| Some(of_axis(id)? / (gear * gear))).sum()
    }
}

impl Model<'_> {
    /// MuJoCo's tree, in which spacers weigh nothing. Equalities would change it, so they must not have been read.
    fn multibody(&self) -> Multibody {
        let mut multibody = Multibody::of_valid(&self.scene, None);
        for spacer in (0..self.links.len()).filter(|&body| self.links[body].is_spacer) {
            multibody.set_property(Property::Inertial(spacer, Inertial::default()));
        }
        multibody
    }

    pub(super) fn axis_inertias(&self) -> Result<AxisInertias> {
        let multibody = self.multibody();
        let diagonal = multibody.at(multibody.start())?.mass_matrix_diagonal();
        Ok(AxisInertias { multibody, diagonal })
    }

    /// Gives each joint that has a `springdamper` the spring and damper that have its time constant and damping ratio, on
    /// the inertia that the joint has while all the others are free.
    pub(super) fn tune_springs(&mut self) -> Result<()> {
        let Some(&(_, first)) = self.tuned_springs.first() else { return Ok(()) };
        let multibody = self.multibody();
        let freedoms = multibody.coordinates();
        let kinematics = multibody.at(multibody.start())?;
        let factor = (freedoms.len() <= MAX_FREEDOMS).then(|| kinematics.mass_matrix().ok()?.cholesky()).flatten();
        let mobilities = factor.map(|factor| factor.inverse_diagonal()).ok_or_else(|| {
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
}
