//! Actuators that pull a body against whatever it touches, as a suction cup or an insect's foot does.

use super::check_body;
use crate::union_find::UnionFind;
use crate::validate::{Check, at_least_zero};
use crate::{BodyKind, Contact, Engine, Hit, Pose, Quat, Scene, SimError, Vec3};

/// Faces that are parallel to within this many rad face each other as a whole.
const TILT: f64 = 0.01;

/// The axes of the tilts, about a normal along z. They are askew, as edges tend to lie along the axes.
const TILT_AXES: [[f64; 3]; 4] = [[0.8, 0.6, 0.0], [-0.6, 0.8, 0.0], [-0.8, -0.6, 0.0], [0.6, -0.8, 0.0]];

/// Where an [`Actuator`](crate::Actuator) adheres. Its force is shared equally among the body's contact points, and pulls
/// the two sides of each together. With no contact it does nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adhesion {
    /// The body's index.
    pub body: usize,
    /// A collider of another linkage that is this near, in m, counts as a contact.
    pub reach: f64,
}

impl Adhesion {
    pub(super) fn check(&self, scene: &Scene) -> Check {
        check_body(self.body, scene).and(at_least_zero("the reach", self.reach))
    }
}

/// An [`Adhesion`] as it runs.
pub(super) struct Pad {
    adhesion: Adhesion,
    /// The bodies that joints connect to its own, in rising order.
    linkage: Vec<usize>,
}

impl Pad {
    /// Each of a valid scene's, with the index of its actuator.
    pub fn of_scene(scene: &Scene) -> Vec<(usize, Self)> {
        let mut linkages = UnionFind::new(scene.bodies.len());
        for joint in &scene.joints {
            joint.parent.into_iter().for_each(|parent| linkages.unite(parent, joint.child));
        }
        let adhesions = scene.rig.actuators.iter().enumerate().filter_map(|(index, own)| Some((index, own.adhesion?)));
        adhesions
            .map(|(index, adhesion)| (index, Self { adhesion, linkage: linkages.around(&[adhesion.body]) }))
            .collect()
    }

    /// Applies a force, in N, for the coming step. `contacts` are all those of the last.
    pub fn pull(&self, force: f64, contacts: &[Contact], engine: &mut dyn Engine) -> Result<(), SimError> {
        let Adhesion { body, reach } = self.adhesion;
        let mut own: Vec<Contact> =
            contacts.iter().copied().filter(|contact| [contact.body_a, contact.body_b].contains(&body)).collect();
        let is_touched = |other: usize| own.iter().any(|contact| [contact.body_a, contact.body_b].contains(&other));
        let mut near =
            if reach > 0.0 { engine.near_body(body, engine.body_state(body).pose, reach) } else { Vec::new() };
        near.retain(|hit| self.linkage.binary_search(&hit.body).is_err() && !is_touched(hit.body));
        own.extend(near.into_iter().map(|hit| Contact::new([body, hit.body], self.middle(hit, engine), hit.normal)));
        for contact in &own {
            let share = contact.normal * (force / own.len() as f64);
            for (side, pull) in [(contact.body_a, -share), (contact.body_b, share)] {
                if engine.merged_body(side).is_some_and(|merged| merged.kind == BodyKind::Dynamic) {
                    engine.apply_force_at(side, pull, contact.point)?;
                }
            }
        }
        Ok(())
    }

    /// The middle of the patch that faces a collider across a gap.
    ///
    /// The nearest point of a flat face is any of its corners. Tilting the body each way finds the others.
    fn middle(&self, hit: Hit, engine: &dyn Engine) -> Vec3 {
        let Adhesion { body, reach } = self.adhesion;
        let pose = engine.body_state(body).pose;
        let along_normal = Quat::between(Vec3::Z, hit.normal);
        let within = reach + TILT * (pose.position - hit.point).length();
        let nearest = TILT_AXES.map(|axis| {
            let tilt = Quat::from_axis_angle(along_normal.rotate(axis.into()), TILT);
            let tilted = engine.near_body(body, Pose::new(pose.position, tilt * pose.rotation), within);
            tilted.iter().find(|other| other.body == hit.body).map_or(hit.point, |other| other.point)
        });
        nearest.into_iter().fold(Vec3::ZERO, |sum, point| sum + point) / TILT_AXES.len() as f64
    }
}
