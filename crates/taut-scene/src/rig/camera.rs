//! Cameras that ride on bodies.

use std::f64::consts::{FRAC_PI_4, PI};

use super::Mount;
use super::instruments::children;
use crate::validate::{Check, pose, positive, require};
use crate::{BodyKind, Inertial, Pose, Quat, Scene, SimError, Vec3};

/// A point that moves with a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// Its frame's origin.
    Origin,
    /// The centre of mass of it and all that hangs from it.
    SubtreeCenter,
    /// Whatever the body, the centre of mass of all those that move or are given a mass outright.
    SceneCenter,
}

/// How a camera goes with the body of its mount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracking {
    /// It is fixed to it.
    #[default]
    Rigid,
    /// It follows a point of it and never turns. The mount's pose is from that point, along the world's axes.
    Follow(Landmark),
    /// It rides on it, and turns to look at a point of the body with this index, with the world's z up.
    Watch(usize, Landmark),
}

/// A pinhole camera with square pixels. It looks along its frame's x, with z up in the picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Unique among the scene's cameras.
    pub name: String,
    /// Where it is.
    pub mount: Mount,
    /// How it moves.
    pub tracking: Tracking,
    /// The width and the height of its picture, in pixels.
    pub size: [u32; 2],
    /// The angle from the top of the picture to the bottom, in rad.
    pub field_of_view: f64,
    /// The least and the greatest depth that it sees, in m. The greatest may be infinite.
    pub range: [f64; 2],
}

impl Camera {
    /// The most pixels on a side.
    pub const MAX_SIDE: u32 = 4096;

    /// A rigid camera of 84 × 84 pixels and 45°, which sees from 1 cm on.
    pub fn new(name: impl Into<String>, mount: Mount) -> Self {
        Self {
            name: name.into(),
            mount,
            tracking: Tracking::Rigid,
            size: [84; 2],
            field_of_view: FRAC_PI_4,
            range: [0.01, f64::INFINITY],
        }
    }

    /// The orientation that looks along a direction, with z as near to up as it can be; `None` for no direction.
    pub fn looking_along(direction: Vec3) -> Option<Quat> {
        let forward = direction.normalized()?;
        let left = Vec3::Z.cross(forward).normalized().unwrap_or(Vec3::Y);
        Some(Quat::from_axes(forward, left, forward.cross(left)))
    }

    /// In pixels. The optical axis passes through the middle of the picture.
    pub fn focal_length(&self) -> f64 {
        f64::from(self.size[1]) / 2.0 / libm::tan(self.field_of_view / 2.0)
    }

    /// Sets the field of view from the ratio of the picture's height to its focal length.
    pub fn set_height_over_focal_length(&mut self, ratio: f64) {
        self.field_of_view = 2.0 * libm::atan(ratio / 2.0);
    }

    /// Sets the field of view from the angle, in rad, between the left and the right of a picture of its present size.
    pub fn set_horizontal_field_of_view(&mut self, angle: f64) {
        let aspect = f64::from(self.size[0]) / f64::from(self.size[1]);
        self.set_height_over_focal_length(2.0 * libm::tan(angle / 2.0) / aspect);
    }

    /// Checks that its numbers are in range, and that its bodies are among so many.
    pub fn validate(&self, body_count: usize) -> Result<(), SimError> {
        self.check(body_count).map_err(|fault| SimError::new(format!("camera `{}`: {fault}", self.name)))
    }

    pub(super) fn check(&self, body_count: usize) -> Check {
        let watched = if let Tracking::Watch(body, _) = self.tracking { Some(body) } else { None };
        for body in watched.into_iter().chain([self.mount.body]) {
            require(body < body_count, "a body's index", body, "the index of a body in the scene")?;
        }
        pose("the pose", self.mount.pose)?;
        let fits = self.size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        require(fits, "the size", self.size, &format!("1 to {} pixels each way", Self::MAX_SIDE))?;
        let angle = self.field_of_view;
        require((1e-6..PI).contains(&angle), "the field of view", angle, "an angle between 0 and π rad")?;
        positive("the least depth", self.range[0])?;
        require(self.range[1] > self.range[0], "the range", self.range, "a far end that is beyond the near one")
    }

    /// Follows its bodies to `first_body` places further on in a scene, where they are turned by `turn`.
    pub(super) fn shift(&mut self, first_body: usize, turn: Quat) {
        self.mount.body += first_body;
        match &mut self.tracking {
            Tracking::Rigid => {}
            Tracking::Follow(_) => self.mount.pose = Pose::new(Vec3::ZERO, turn) * self.mount.pose,
            Tracking::Watch(body, _) => *body += first_body,
        }
    }
}

/// Finds the landmarks of a scene's bodies, and from them the poses of cameras.
#[derive(Clone, Debug)]
pub struct Landmarks {
    masses: Vec<Inertial>,
    children: Vec<Vec<usize>>,
    /// The bodies that count towards the centre of the scene.
    weighed: Vec<usize>,
}

impl Landmarks {
    /// Those of a valid scene.
    pub fn new(scene: &Scene) -> Self {
        let counts =
            |&body: &usize| scene.bodies[body].kind == BodyKind::Dynamic || scene.bodies[body].inertial.is_some();
        let weighed = (0..scene.bodies.len()).filter(counts).collect();
        Self { masses: scene.mass_properties(), children: children(scene), weighed }
    }

    /// In the world, when the bodies have these poses.
    pub fn position(&self, body: usize, landmark: Landmark, pose_of: &dyn Fn(usize) -> Pose) -> Vec3 {
        let mut moment = Vec3::ZERO;
        let mut total = 0.0;
        let mut open = match landmark {
            Landmark::Origin => Vec::new(),
            Landmark::SubtreeCenter => vec![body],
            Landmark::SceneCenter => self.weighed.clone(),
        };
        while let Some(member) = open.pop() {
            let Inertial { mass, center, .. } = self.masses[member];
            let center = pose_of(member).transform_point(center);
            if center.is_finite() {
                moment += center * mass;
                total += mass;
            }
            if landmark == Landmark::SubtreeCenter {
                open.extend(&self.children[member]);
            }
        }
        if total > 0.0 { moment / total } else { pose_of(body).position }
    }

    /// The frame of a valid camera in the world, when the bodies have these poses.
    pub fn camera_pose(&self, camera: &Camera, pose_of: &dyn Fn(usize) -> Pose) -> Pose {
        let Mount { body, pose } = camera.mount;
        let carried = pose_of(body) * pose;
        match camera.tracking {
            Tracking::Rigid => carried,
            Tracking::Follow(landmark) => Pose::at(self.position(body, landmark, pose_of)) * pose,
            Tracking::Watch(target, landmark) => {
                let rotation = Camera::looking_along(self.position(target, landmark, pose_of) - carried.position);
                Pose::new(carried.position, rotation.unwrap_or(carried.rotation))
            }
        }
    }
}
