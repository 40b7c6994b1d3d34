//! A scene's trees of joints in generalised coordinates: kinematics, Jacobians, dynamics and inverse kinematics.
//!
//! The algorithms are those of Featherstone, "Rigid Body Dynamics Algorithms" (2008), in the world's axes.

mod dynamics;
mod forest;
mod ik;
mod kinematics;
mod mobilizer;
mod state;

pub use ik::{IkOptions, IkSolution, IkTarget};
pub use kinematics::Kinematics;
pub use state::MultibodyState;

use self::forest::Forest;
use self::mobilizer::Mobilizer;
use crate::{Axis, AxisId, Coupling, Dof, Inertial, Property, Scene, SimError, Vec3};

/// One generalised coordinate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coordinate {
    /// Its joint's name, or its floating base's. Where that has several, `.x` to `.rz` follow.
    pub name: String,
    /// The body that it moves, with all that hangs from that.
    pub body: usize,
    /// Its joint; `None` for a floating base.
    pub joint: Option<usize>,
    /// The joint's axis that it is. The turns of a cone and of a point on a line are none.
    pub axis: Option<AxisId>,
    /// The direction that it slides along or turns about.
    pub dof: Dof,
    /// The least and the greatest position, in m or rad.
    pub limits: [f64; 2],
    /// In kg or kg·m².
    pub armature: f64,
}

/// A body that moves, and how it hangs on its parent.
#[derive(Clone, Debug)]
struct Link {
    body: usize,
    /// `None` is the world.
    parent: Option<usize>,
    /// The parent's place among the links, if that moves too.
    parent_link: Option<usize>,
    mobilizer: Mobilizer,
    inertial: Inertial,
    /// In m/s², with the body's own scale.
    gravity: Vec3,
}

/// Trees of joints in generalised coordinates.
///
/// Each floating base has six coordinates, and these come first, in the order of the bodies. The joints' free axes follow,
/// in the scene's order. Positions and velocities have the same length.
///
/// | Coordinates | Positions | Velocities |
/// |---|---|---|
/// | A floating base | its frame's origin, then its rotation vector | that origin's velocity, then the angular velocity, both along the world's axes |
/// | A ball joint | the rotation vector | the angular velocity, along the parent's joint frame |
/// | Any other axis | as [`JointKind`](crate::JointKind) says | their derivatives |
///
/// Accelerations are the derivatives of the velocities, and forces are such that force · velocity is their power. Fixed and
/// kinematic bodies count as at rest. Distance joints, joints that close a loop and couplings are not part of a tree.
///
/// ```
/// use taut_scene::{Body, Geometry, Inertial, JointKind, Multibody, Pose, Quat, Scene, Vec3};
///
/// let mut scene = Scene::default();
/// let mut bob = Body::dynamic("bob").with_position([0.5, 0.0, 0.0]);
/// bob.inertial = Some(Inertial { mass: 2.0, ..Inertial::default() });
/// let bob = scene.add_body(bob);
/// scene.join("pivot", JointKind::Hinge, None, bob, Pose::new(Vec3::ZERO, Quat::between(Vec3::Z, -Vec3::Y)));
///
/// let pendulum = Multibody::new(&scene)?;
/// let level = pendulum.at(pendulum.start())?;
/// assert!((level.mass_matrix()?[0][0] - 2.0 * 0.5 * 0.5).abs() < 1e-12);
/// assert!((level.bias_forces()[0] - 2.0 * 9.81 * 0.5).abs() < 1e-12);
/// # Ok::<(), taut_scene::SimError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Multibody {
    /// Parents come before their children.
    links: Vec<Link>,
    /// For each of the scene's bodies, its place among the links.
    link_of: Vec<Option<usize>>,
    /// The bodies that forces do not move.
    anchors: Vec<usize>,
    coordinates: Vec<Coordinate>,
    couplings: Vec<Coupling>,
    start: MultibodyState,
}

impl Multibody {
    /// All the trees of a scene. A body with no joint is a tree of its own.
    pub fn new(scene: &Scene) -> Result<Self, SimError> {
        Self::build(scene, None)
    }

    /// Only the tree that a body is part of, or those that hang on it if it is fixed.
    pub fn containing(scene: &Scene, body: usize) -> Result<Self, SimError> {
        check_body(body, scene.bodies.len())?;
        Self::build(scene, Some(body))
    }

    fn build(scene: &Scene, member: Option<usize>) -> Result<Self, SimError> {
        scene.validate()?;
        Ok(Self::of_valid(&*scene.with_driven_bodies()?, member))
    }

    /// For a scene whose indices are known to be sound.
    #[doc(hidden)]
    pub fn of_valid(scene: &Scene, member: Option<usize>) -> Self {
        let Forest { anchors, branches } = Forest::new(scene, member);
        let masses = scene.mass_properties();
        let mut multibody = Self {
            links: Vec::new(),
            link_of: vec![None; scene.bodies.len()],
            anchors,
            coordinates: Vec::new(),
            couplings: scene.couplings.clone(),
            start: MultibodyState::default(),
        };
        for branch in branches {
            multibody.link_of[branch.body] = Some(multibody.links.len());
            multibody.links.push(Link {
                body: branch.body,
                parent: branch.parent,
                parent_link: branch.parent.and_then(|parent| multibody.link_of[parent]),
                mobilizer: Mobilizer::new(scene, branch),
                inertial: masses[branch.body],
                gravity: scene.gravity * scene.bodies[branch.body].gravity_scale,
            });
        }
        multibody.number_coordinates(scene);
        multibody.start = multibody.state_of_scene(scene);
        multibody
    }

    fn number_coordinates(&mut self, scene: &Scene) {
        let mut links: Vec<&mut Link> = self.links.iter_mut().collect();
        links.sort_by_key(|link| (link.mobilizer.joint, link.body));
        for Link { body, mobilizer, .. } in links {
            mobilizer.first_coordinate = self.coordinates.len();
            let joint = mobilizer.joint;
            let owner = joint.map_or(&scene.bodies[*body].name, |joint| &scene.joints[joint].name);
            let is_alone = mobilizer.motion.dofs().len() == 1;
            for &slot in &mobilizer.free_slots {
                let dof = mobilizer.motion.dofs()[slot];
                let id = mobilizer.axes[slot];
                let axis = id.map_or(Axis::FREE, |id| scene.joints[id.joint].axes[id.axis]);
                self.coordinates.push(Coordinate {
                    name: if is_alone { owner.clone() } else { format!("{owner}.{}", dof.name()) },
                    body: *body,
                    joint,
                    axis: id,
                    dof,
                    limits: [axis.lower, axis.upper],
                    armature: axis.armature,
                });
            }
        }
    }

    /// The coordinates, in the order of every vector and matrix.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.coordinates
    }

    /// The index of the coordinate that is this axis of a joint.
    pub fn coordinate_of(&self, axis: AxisId) -> Option<usize> {
        // They are sorted by joint, and no joint has over six.
        let first = self.coordinates.partition_point(|coordinate| coordinate.joint < Some(axis.joint));
        (first..self.coordinates.len()).take(6).find(|&index| self.coordinates[index].axis == Some(axis))
    }

    /// Whether a body has a pose here: it is in one of the trees, or forces do not move it.
    pub fn has_body(&self, body: usize) -> bool {
        self.link_of.get(body).is_some_and(Option::is_some) || self.anchors.binary_search(&body).is_ok()
    }

    /// The mass of the bodies that move, in kg.
    pub fn mass(&self) -> f64 {
        self.links.iter().map(|link| link.inertial.mass).sum()
    }

    /// Follows a change of mass or armature, such as those of [`Engine::changed_properties`](crate::Engine). Other
    /// properties play no part, and neither do those of other trees.
    pub fn set_property(&mut self, property: Property) {
        if let Property::Inertial(body, inertial) = property
            && let Some(&Some(link)) = self.link_of.get(body)
        {
            self.links[link].inertial = inertial;
        }
        if let Property::Armature(axis, armature) = property
            && let Some(coordinate) = self.coordinate_of(axis)
        {
            self.coordinates[coordinate].armature = armature;
        }
    }

    /// Refuses a vector that does not have a finite number for each coordinate.
    fn check_vector(&self, name: &str, vector: &[f64]) -> Result<(), SimError> {
        let count = self.coordinates.len();
        if vector.len() != count {
            return Err(SimError::new(format!(
                "there are {} {name}; give {count}, one for each coordinate",
                vector.len()
            )));
        }
        match vector.iter().zip(&self.coordinates).find(|(number, _)| !number.is_finite()) {
            Some((number, coordinate)) => {
                Err(SimError::new(format!("the {name} have {number} for `{}`; give finite numbers", coordinate.name)))
            }
            None => Ok(()),
        }
    }
}

fn check_body(body: usize, count: usize) -> Result<(), SimError> {
    if body < count {
        Ok(())
    } else {
        Err(SimError::new(format!("there is no body {body}; give an index below {count}")))
    }
}
