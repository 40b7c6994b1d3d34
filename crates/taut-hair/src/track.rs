//! Turns poses given at the caller's frames into poses at the fixed steps.

use taut::{Pose, Quat, Vec3};

use crate::Error;

/// A turn of more than a third of a revolution in one frame is a teleport. This is the cosine of half that angle.
const TELEPORT_TURN: f64 = 0.5;

/// The motion of the head, a bone or a collider.
#[derive(Clone, Copy, Debug)]
pub struct Track {
    /// For the coming frame.
    pub asked: Pose<f64>,
    /// At the last frame.
    pub shown: Pose<f64>,
    /// At the start and the end of the last step.
    pub stepped: [Pose<f64>; 2],
    /// The velocity over the last frame.
    velocity: Vec3<f64>,
}

impl Track {
    pub fn new(pose: Pose<f64>) -> Self {
        Self { asked: pose, shown: pose, stepped: [pose; 2], velocity: Vec3::default() }
    }

    /// Takes the pose that was asked for as if it had always been there.
    pub fn snap(&mut self) {
        *self = Self { velocity: self.velocity, ..Self::new(self.asked) };
    }

    /// Whether `centre` lands more than `limit` from where it was heading, or the frame spins round.
    pub fn jumps(&mut self, centre: Vec3<f64>, dt: f64, limit: f64) -> bool {
        let travel = self.asked.transform(centre) - self.shown.transform(centre);
        let expected = std::mem::replace(&mut self.velocity, travel / dt) * dt;
        (travel - expected).length() > limit || self.asked.rotation.dot(self.shown.rotation).abs() < TELEPORT_TURN
    }

    /// Starts a step that ends `share` of the way through the frame, perhaps past its end. `centre` goes straight.
    pub fn advance(&mut self, share: f64, centre: Vec3<f64>) {
        let (from, to) = (self.shown, self.asked);
        let mut end = to;
        if from != to && share != 1.0 {
            let turn = (to.rotation * from.rotation.inverse()).to_rotation_vector();
            end.rotation = (Quat::from_rotation_vector(turn * share) * from.rotation).normalized();
            let (start, finish) = (from.transform(centre), to.transform(centre));
            end.position = start + (finish - start) * share - end.rotation.rotate(centre);
        }
        self.stepped = [self.stepped[1], end];
    }

    /// Whether it moved in the last step.
    pub fn moved(&self) -> bool {
        self.stepped[0] != self.stepped[1]
    }
}

/// Checks a pose that the caller gave, and brings its rotation to unit length.
pub fn checked(owner: &str, pose: Pose<f64>) -> Result<Pose<f64>, Error> {
    let Pose { position, rotation } = pose;
    let square = rotation.dot(rotation);
    if position.is_finite() && square.is_finite() && square > 1e-12 {
        return Ok(Pose { position, rotation: rotation.normalized() });
    }
    Err(Error::new(format!(
        "the pose of {owner} is {position}, {rotation}; give a finite position, and a finite quaternion that is not zero"
    )))
}
