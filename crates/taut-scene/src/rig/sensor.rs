//! What sensors measure.

use super::{Scan, Transmission, check_body, check_terms};
use crate::validate::{Check, CheckedShapes, cap, pose, require};
use crate::{Geometry, Pose, Scene};

/// A frame that is fixed to a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// The body's index.
    pub body: usize,
    /// Where it lies in the body's frame.
    pub pose: Pose,
}

/// What is measured at a [`Mount`]. A subtree is the mount's body and all that hangs from it by joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The acceleration less gravity, in m/s² along the mount's axes.
    Accelerometer,
    /// The angular velocity, in rad/s along the mount's axes.
    Gyro,
    /// The velocity, in m/s along the mount's axes.
    Velocimeter,
    /// The force with which the body's parent holds the subtree, in N along the mount's axes.
    Force,
    /// The torque that goes with that force, in N·m about the mount and along its axes.
    Torque,
    /// The distance along the mount's z to the nearest collider of another body, in m; −1 if there is none.
    Rangefinder,
    /// The mount's position, in m. This and the next six are as seen from the reference, or else the world.
    Position,
    /// Its orientation, as w, x, y and z.
    Orientation,
    /// Its x axis.
    XAxis,
    /// Its y axis.
    YAxis,
    /// Its z axis.
    ZAxis,
    /// Its velocity, in m/s.
    LinearVelocity,
    /// Its angular velocity, in rad/s.
    AngularVelocity,
    /// The subtree's centre of mass, in m in the world frame.
    SubtreeCenter,
    /// The velocity of that centre, in m/s.
    SubtreeVelocity,
    /// The subtree's angular momentum about that centre, in kg·m²/s.
    SubtreeAngularMomentum,
}

/// What a sensor measures.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// The position of a joint, or the length of a tendon or an actuator.
    Position(Transmission),
    /// The rate of that.
    Velocity(Transmission),
    /// The sum of the normal forces, in N, of a body's contacts that lie in or under a zone.
    Touch {
        /// The body, and the zone's frame.
        mount: Mount,
        /// A sphere, capsule, box, cylinder or ellipsoid.
        zone: Geometry,
    },
    /// A quantity at a frame.
    AtMount {
        /// The quantity.
        quantity: Quantity,
        /// The frame.
        mount: Mount,
        /// The frame from which it is seen, for the quantities that say so.
        reference: Option<Mount>,
    },
    /// The distance along each ray to the nearest collider of another body, in m; +∞ if there is none in range.
    Lidar {
        /// The frame that the rays fan out from.
        mount: Mount,
        /// The rays.
        scan: Scan,
    },
    /// The mean force in N and then torque in N·m that a joint or a weld passed on in the last step.
    ///
    /// They are NaN once the joint has broken, and for a rigid weld that shares its load with another.
    ForceTorque {
        /// The joint's index.
        joint: usize,
        /// Whether they are those on its parent, and not on its child.
        on_parent: bool,
        /// They are along this frame's axes, and about its origin.
        mount: Mount,
    },
}

/// A named measurement of one or more numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensor {
    /// Unique among the scene's sensors.
    pub name: String,
    /// What it measures.
    pub measure: Measure,
    /// The greatest size of each number; +∞ for none.
    pub cutoff: f64,
}

impl Sensor {
    /// A sensor with no cutoff.
    pub fn new(name: impl Into<String>, measure: Measure) -> Self {
        Self { name: name.into(), measure, cutoff: f64::INFINITY }
    }

    /// How many numbers it gives.
    pub fn width(&self) -> usize {
        match self.measure {
            Measure::Position(_) | Measure::Velocity(_) | Measure::Touch { .. } => 1,
            Measure::AtMount { quantity: Quantity::Rangefinder, .. } => 1,
            Measure::AtMount { quantity: Quantity::Orientation, .. } => 4,
            Measure::AtMount { .. } => 3,
            Measure::Lidar { scan, .. } => scan.ray_count(),
            Measure::ForceTorque { .. } => 6,
        }
    }

    pub(super) fn check(&self, scene: &Scene) -> Check {
        let check_mount = |mount: &Mount| check_body(mount.body, scene).and(pose("the pose", mount.pose));
        cap("the cutoff", self.cutoff)?;
        match &self.measure {
            Measure::Position(terms) | Measure::Velocity(terms) => check_terms(terms, scene),
            Measure::AtMount { mount, reference, .. } => reference.iter().chain([mount]).try_for_each(check_mount),
            Measure::Lidar { mount, scan } => scan.check().and(check_mount(mount)),
            Measure::ForceTorque { joint, mount, .. } => {
                require(*joint < scene.joints.len(), "the joint's index", joint, "the index of a joint in the scene")?;
                check_mount(mount)
            }
            Measure::Touch { mount, zone } => {
                let is_known = super::instruments::outside(zone, Default::default()).is_some();
                require(is_known, "the zone", zone.kind_name(), "a sphere, capsule, box, cylinder or ellipsoid")?;
                zone.check(&mut CheckedShapes::new(), 0).and(check_mount(mount))
            }
        }
    }
}
