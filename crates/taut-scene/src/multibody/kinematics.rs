//! Forward kinematics and Jacobians.

use super::{Link, Multibody, MultibodyState, check_body};
use crate::{Inertial, Matrix, Pose, SimError, Twist, Vec3};

/// A [`Multibody`] in one state, which answers queries about it.
#[derive(Clone, Debug)]
pub struct Kinematics<'a> {
    pub(super) multibody: &'a Multibody,
    pub(super) state: &'a MultibodyState,
    /// By body; `None` for one of another tree.
    poses: Vec<Option<Pose>>,
    /// By coordinate: the twist that a unit velocity gives to the origin of its body.
    columns: Vec<Twist>,
}

impl Multibody {
    /// Works out where the bodies are in a state.
    pub fn at<'a>(&'a self, state: &'a MultibodyState) -> Result<Kinematics<'a>, SimError> {
        self.check_vector("positions", &state.positions)?;
        self.check_vector("velocities", &state.velocities)?;
        if state.anchors.len() != self.anchors.len() {
            return Err(SimError::new("the state is another multibody's; take one from this one's `start` or `read`"));
        }
        let mut poses = vec![None; self.link_of.len()];
        self.anchors.iter().zip(&state.anchors).for_each(|(&body, &pose)| poses[body] = Some(pose));
        let mut columns = vec![Twist::default(); self.coordinates.len()];
        for link in &self.links {
            let parent = link.parent.and_then(|parent| poses[parent]).unwrap_or_default();
            let pose = link.mobilizer.place(parent, &state.positions, |coordinate, twist| columns[coordinate] = twist);
            poses[link.body] = Some(pose);
        }
        Ok(Kinematics { multibody: self, state, poses, columns })
    }
}

impl Kinematics<'_> {
    /// A body's frame in the world.
    pub fn pose(&self, body: usize) -> Result<Pose, SimError> {
        check_body(body, self.poses.len())?;
        self.poses[body].ok_or_else(|| SimError::new(format!("body {body} is in another tree; query that one")))
    }

    /// The 6 × n matrix that takes the velocities to the velocity of a point of a body, and then the body's angular
    /// velocity, both along the world's axes. The point is in m in the body's frame.
    pub fn jacobian(&self, body: usize, point: Vec3) -> Result<Matrix, SimError> {
        if !point.is_finite() {
            return Err(SimError::new(format!("the point is {:?}; give finite numbers", point.to_array())));
        }
        let point = self.pose(body)?.transform_point(point);
        let mut jacobian = Matrix::zeros(6, self.columns.len());
        for link in self.line_to_root(self.multibody.link_of[body]) {
            for (coordinate, twist) in self.columns_at(link, point) {
                (0..6).zip(twist.to_array()).for_each(|(row, entry)| jacobian[row][coordinate] = entry);
            }
        }
        Ok(jacobian)
    }

    /// The centre of mass of the bodies that move, in m in the world frame.
    pub fn center_of_mass(&self) -> Result<Vec3, SimError> {
        let mass = self.positive_mass()?;
        let moments = self.multibody.links.iter().map(|link| self.inertial(link)).map(|own| own.center * own.mass);
        Ok(moments.fold(Vec3::ZERO, |sum, moment| sum + moment) / mass)
    }

    /// The 3 × n matrix that takes the velocities to that of the [centre of mass](Self::center_of_mass).
    pub fn center_of_mass_jacobian(&self) -> Result<Matrix, SimError> {
        let mass = self.positive_mass()?;
        let mut jacobian = Matrix::zeros(3, self.columns.len());
        for (link, subtree) in self.multibody.links.iter().zip(self.composite_inertials()) {
            for (coordinate, twist) in self.columns_at(link, subtree.center) {
                let column = (twist.linear * (subtree.mass / mass)).to_array();
                (0..3).zip(column).for_each(|(row, entry)| jacobian[row][coordinate] = entry);
            }
        }
        Ok(jacobian)
    }

    fn positive_mass(&self) -> Result<f64, SimError> {
        let mass = Some(self.multibody.mass()).filter(|&mass| mass > 0.0);
        mass.ok_or_else(|| SimError::new("nothing with a mass moves here, so there is no centre of mass; add a body"))
    }

    /// The pose of the world, or of a body that is known to have one.
    pub(super) fn known_pose(&self, body: Option<usize>) -> Pose {
        body.and_then(|body| self.poses[body]).unwrap_or_default()
    }

    /// A link's mass, in the world.
    pub(super) fn inertial(&self, link: &Link) -> Inertial {
        link.inertial.transformed(self.known_pose(Some(link.body)))
    }

    /// For each link, its mass with all that hangs from it, in the world.
    pub(super) fn composite_inertials(&self) -> Vec<Inertial> {
        let links = &self.multibody.links;
        let mut masses: Vec<Inertial> = links.iter().map(|link| self.inertial(link)).collect();
        for (index, link) in links.iter().enumerate().rev() {
            if let Some(parent) = link.parent_link {
                masses[parent] = masses[parent] + masses[index];
            }
        }
        masses
    }

    /// The link at a place, and its ancestors.
    pub(super) fn line_to_root(&self, first: Option<usize>) -> impl Iterator<Item = &Link> {
        let links = &self.multibody.links;
        std::iter::successors(first, |&link| links[link].parent_link).map(|link| &links[link])
    }

    /// A link's coordinates, each with the twist that it gives to a point of the world.
    pub(super) fn columns_at(&self, link: &Link, point: Vec3) -> impl Iterator<Item = (usize, Twist)> {
        let arm = point - self.known_pose(Some(link.body)).position;
        link.mobilizer.coordinates().map(move |(_, coordinate)| (coordinate, self.columns[coordinate].at(arm)))
    }
}
