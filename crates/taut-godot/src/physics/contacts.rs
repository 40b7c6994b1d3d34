//! The contacts of the bodies that ask for them.

use std::collections::BTreeMap;

use godot::prelude::*;
use taut::{BodyId, Contact, Event, World};

use super::convert::to_godot;
use super::object::{Object, Tag};
use super::server::Server;
use super::table::Table;
use crate::Result;

/// One point, as seen by the body that reports it. Everything is along the world's axes.
pub struct ContactReport {
    /// The way that the body is pushed.
    pub normal: Vector3,
    /// On the body, over the step.
    pub impulse: Vector3,
    depth: f32,
    pub own: Side,
    pub other: Side,
}

pub struct Side {
    pub rid: Rid,
    pub instance: i64,
    pub shape: i64,
    pub position: Vector3,
    pub velocity: Vector3,
}

impl Side {
    fn new(object: &Object, tag: Tag, position: Vector3) -> Self {
        let velocity = object.velocity_at_point(position);
        Self { rid: object.rid, instance: object.instance, shape: i64::from(tag.shape), position, velocity }
    }
}

impl Server {
    pub fn read_contacts(&mut self, rid: Rid) -> Result<()> {
        let space = self.spaces.get_mut(rid)?;
        let world = &space.world;
        // A contact that began and ended within the step is only an event.
        let mut begun = BTreeMap::<BodyId, Vec<&Contact>>::new();
        for event in world.events() {
            if let Event::ContactBegan(contact) = event {
                contact.bodies.into_iter().for_each(|body| begun.entry(body).or_default().push(contact));
            }
        }
        for &reporter in &space.reporters {
            let object = self.objects.get(reporter)?;
            let Some(id) = object.place.map(|place| place.id) else { continue };
            if world.body(id)?.is_asleep() {
                continue;
            }
            let lasting: Vec<Contact> = world.contacts_of(id)?.collect();
            let is_over = |contact: &&Contact| lasting.iter().all(|other| other.colliders != contact.colliders);
            let passing = begun.get(&id).into_iter().flatten().copied().filter(is_over);
            let mut reports = Vec::new();
            for contact in lasting.iter().chain(passing) {
                add_reports(contact, id, world, &self.objects, space.dt, &mut reports);
            }
            keep_deepest(&mut reports, object.body.max_contacts);

            let object = self.objects.get_mut(reporter)?;
            let has_news = !(reports.is_empty() && object.body.contacts.is_empty());
            // Others are called back because they move.
            if has_news && !object.is_dynamic() && !object.body.callbacks.is_empty() && !space.moved.contains(&reporter)
            {
                space.moved.push(reporter);
            }
            object.body.contacts = reports;
        }
        Ok(())
    }
}

fn add_reports(
    contact: &Contact,
    id: BodyId,
    world: &World,
    objects: &Table<Object>,
    dt: f32,
    out: &mut Vec<ContactReport>,
) {
    let own = usize::from(contact.bodies[1] == id);
    let sides = [own, 1 - own].map(|side| {
        let tag = Tag::of(world, contact.colliders[side])?;
        Some((objects.at(tag.object)?, tag))
    });
    let [Some((object, tag)), Some((other, other_tag))] = sides else { return };
    if !object.scans(other) {
        return;
    }
    let sign = if own == 0 { 1.0 } else { -1.0 };
    let normal = to_godot(contact.normal);
    for point in contact.points().iter().filter(|point| point.separation <= 0.0 || point.force != taut::Vec3::ZERO) {
        let on_first = to_godot(point.position.to_real());
        // A gap that the step closed is no longer there.
        let positions = [on_first, on_first - normal * point.separation.min(0.0)];
        out.push(ContactReport {
            normal: normal * sign,
            impulse: to_godot(point.force) * (sign * dt),
            depth: -point.separation,
            own: Side::new(object, tag, positions[own]),
            other: Side::new(other, other_tag, positions[1 - own]),
        });
    }
}

/// Each other body's deepest point comes first, so that the floor's four cannot crowd out a newcomer's one.
fn keep_deepest(reports: &mut Vec<ContactReport>, most: usize) {
    if reports.len() > most {
        reports.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        let mut counts = BTreeMap::<Rid, usize>::new();
        let mut ranked: Vec<_> = reports
            .drain(..)
            .map(|report| (*counts.entry(report.other.rid).and_modify(|count| *count += 1).or_default(), report))
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        reports.extend(ranked.into_iter().take(most).map(|(_, report)| report));
    }
}
