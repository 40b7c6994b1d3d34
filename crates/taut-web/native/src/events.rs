//! A step's events and contacts, as plain objects.

use js_sys::Array;
use taut::{Contact, ContactPoint, Event, World};
use wasm_bindgen::prelude::*;

use crate::write::{Handles, Write, list, record};

pub fn events(world: &World, handles: &Handles) -> JsValue {
    let mut broken_joints = world.broken_joints().iter();
    let events = world.events().iter().filter_map(|event| {
        Some(match *event {
            Event::ContactBegan(ref contact) => {
                record!(handles, type: "contactBegan", colliders: list(handles, contact.colliders), contact: *contact)
            }
            Event::ContactEnded(colliders) => {
                record!(handles, type: "contactEnded", colliders: list(handles, colliders))
            }
            Event::SensorEntered([sensor, other]) => {
                record!(handles, type: "sensorEntered", sensor: sensor, collider: other)
            }
            Event::SensorExited([sensor, other]) => {
                record!(handles, type: "sensorExited", sensor: sensor, collider: other)
            }
            Event::FellAsleep(body) => record!(handles, type: "fellAsleep", body: body),
            Event::Woke(body) => record!(handles, type: "woke", body: body),
            Event::Diverged(body) => record!(handles, type: "diverged", body: body),
            Event::Massless(body) => record!(handles, type: "massless", body: body),
            Event::JointBroke(joint) => {
                let broken = broken_joints.next()?;
                let bodies = list(handles, broken.bodies);
                record!(handles, type: "jointBroke", joint: joint, bodies: bodies, position: broken.position)
            }
            _ => return None,
        })
    });
    events.collect::<Array>().into()
}

impl Write for Contact {
    fn write(&self, handles: &Handles) -> JsValue {
        record!(
            handles,
            colliders: list(handles, self.colliders),
            bodies: list(handles, self.bodies),
            normal: self.normal,
            force: self.force(),
            points: list(handles, self.points().iter().copied()),
        )
    }
}

impl Write for ContactPoint {
    fn write(&self, handles: &Handles) -> JsValue {
        record!(handles, position: self.position, separation: self.separation)
    }
}
