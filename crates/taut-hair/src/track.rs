//! Turns poses given at the caller's frames into poses at the fixed steps.

use taut::{Pose, Quat, Vec3};

use crate::Error;

/// A turn of more than a third of a revolution in one frame is a teleport. This is the cosine of half that angle.
const TELEPORT_TURN: f64 = 0.5;
/// Across a longer frame, in s, the last acceleration says little, and the path is straight.
const LONGEST_CURVE: f64 = 0.1;

/// The motion of the head, a bone or a collider.
#[derive(Clone, Copy, Debug)]
pub struct Track {
    /// For the coming frame.
    pub asked: Pose<f64>,
    /// At the last frame.
    pub shown: Pose<f64>,
    /// At the start and the end of the last step.
    pub stepped: [Pose<f64>; 2],
    /// The time that the frame takes.
    pub dt: f64,
    /// Over the frame: the velocity of the centre, and the angular velocity.
    pub rates: [Vec3<f64>; 2],
    /// How fast those change.
    pub accelerations: [Vec3<f64>; 2],
}

impl Track {
    pub fn new(pose: Pose<f64>) -> Self {
        let still = [Vec3::default(); 2];
        Self { asked: pose, shown: pose, stepped: [pose; 2], dt: 0.0, rates: still, accelerations: still }
    }

    /// Takes the pose that was asked for as if it had always been there.
    pub fn snap(&mut self) {
        *self = Self { rates: self.rates, ..Self::new(self.asked) };
    }

    /// Starts a frame of `dt`, and says whether it is a teleport: `centre` lands more than `limit` from where it was
    /// heading, or the frame spins round.
    pub fn begin(&mut self, centre: Vec3<f64>, dt: f64, h: f64, limit: f64) -> bool {
        let from = self.shown;
        let to = self.asked;
        let turn = (to.rotation * from.rotation.inverse()).to_rotation_vector();
        let rates = [to.transform(centre) - from.transform(centre), turn].map(|change| change / dt);
        let last = std::mem::replace(&mut self.rates, rates);
        let last_dt = std::mem::replace(&mut self.dt, dt);
        // Frames shorter than a step are averaged over about one, or a knock would be carried far too far forward.
        let between = 0.5 * (dt + last_dt);
        let weight = if last_dt > 0.0 { (dt / h).min(1.0) } else { 0.0 };
        for (index, acceleration) in self.accelerations.iter_mut().enumerate() {
            *acceleration += ((rates[index] - last[index]) / between - *acceleration) * weight;
        }
        ((rates[0] - last[0]) * dt).length() > limit || to.rotation.dot(from.rotation).abs() < TELEPORT_TURN
    }

    /// Starts a step that ends `ahead` seconds after the frame does, or before it if that is negative. The path is a
    /// parabola: straight lines between frames would shake the roots at the frame rate.
    pub fn advance(&mut self, ahead: f64, centre: Vec3<f64>) {
        let mut end = self.asked;
        if self.shown != end && ahead != 0.0 {
            let bow = if self.dt <= LONGEST_CURVE { 0.5 * ahead * (ahead + self.dt) } else { 0.0 };
            let [shift, turn] = [0, 1].map(|index| self.rates[index] * ahead + self.accelerations[index] * bow);
            end.rotation = (Quat::from_rotation_vector(turn) * end.rotation).normalized();
            end.position = self.asked.transform(centre) + shift - end.rotation.rotate(centre);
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
