//! Godot's rule for two rigid bodies of which only one has the other's layer in its mask: that one is pushed, and the other
//! goes on as if it were not there.
//!
//! taut's contacts push both ways. So the two are kept apart, and the one that yields meets a proxy instead: a kinematic
//! copy of the other. Proxies exist only while such a pair is near, and a space with no such layers pays nothing.

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use taut::{BodyDef, BodyId, Filter, QueryFilter, Vec3, World};

use super::convert::to_taut;
use super::joint::Joint;
use super::object::{Object, Tag};
use super::table::{Table, slot_of};
use crate::Result;

/// How far around itself a body looks, as a multiple of its reach and of its travel in a step.
const LOOK_AHEAD: f32 = 1.5;

/// A layer and a mask.
type Class = (u32, u32);

#[derive(Default)]
pub struct OneSided {
    /// The space's dynamic bodies.
    classes: BTreeMap<Class, BTreeSet<Rid>>,
    proxies: BTreeMap<Rid, BodyId>,
    kept_apart: BTreeSet<[BodyId; 2]>,
}

fn yields_to((layer, mask): Class, (other_layer, other_mask): Class) -> bool {
    mask & other_layer != 0 && other_mask & layer == 0
}

fn class_of(object: &Object) -> Class {
    (object.layer, object.mask)
}

fn in_order([a, b]: [BodyId; 2]) -> [BodyId; 2] {
    [a.min(b), a.max(b)]
}

impl OneSided {
    pub fn keeps_apart(&self, pair: [BodyId; 2]) -> bool {
        self.kept_apart.contains(&in_order(pair))
    }

    /// Follows an edit to a body. Its proxy is made again when it is needed.
    pub fn follow(&mut self, object: &Object, world: &mut World) {
        self.forget(object.rid, world);
        if object.is_dynamic() {
            self.classes.entry(class_of(object)).or_default().insert(object.rid);
        }
    }

    pub fn forget(&mut self, rid: Rid, world: &mut World) {
        self.classes.retain(|_, members| !(members.remove(&rid) && members.is_empty()));
        if let Some(proxy) = self.proxies.remove(&rid) {
            world.remove_body(proxy).ok();
        }
    }

    /// Before a step.
    pub fn update(&mut self, world: &mut World, objects: &Table<Object>, joints: &Table<Joint>, dt: f32) -> Result<()> {
        let mut apart = BTreeSet::new();
        let mut needed = BTreeSet::new();
        let can_yield = |class: Class| self.classes.keys().any(|&other| yields_to(class, other));
        for &rid in self.classes.iter().filter(|(class, _)| can_yield(**class)).flat_map(|(_, members)| members) {
            let object = objects.get(rid)?;
            for other in neighbours(object, world, objects, dt)? {
                if yields_to(class_of(object), class_of(other)) {
                    apart.extend(object.place.zip(other.place).map(|(a, b)| in_order([a.id, b.id])));
                    needed.insert(other.rid);
                }
            }
        }
        for (_, proxy) in self.proxies.extract_if(.., |rid, _| !needed.contains(rid)) {
            world.remove_body(proxy)?;
        }
        for rid in needed {
            let object = objects.get(rid)?;
            let proxy = self.place_proxy(object, world)?;
            let is_pushed =
                |other: &Object| yields_to(class_of(other), class_of(object)) && !other.ignores(object, joints);
            let spared = neighbours(object, world, objects, dt)?.into_iter().filter(|other| !is_pushed(other));
            apart.extend(spared.filter_map(|other| Some(in_order([proxy, other.place?.id]))));
        }
        for &pair in self.kept_apart.difference(&apart) {
            let owners = pair.map(|id| world.body(id).ok().map(|body| objects.at(body.user_data() as u32)));
            if let [Some(a), Some(b)] = owners {
                world.set_collision_exception(
                    pair[0],
                    pair[1],
                    a.zip(b).is_some_and(|(a, b)| a.has_exception_with(b)),
                )?;
            }
        }
        apart
            .difference(&self.kept_apart)
            .try_for_each(|&pair| world.set_collision_exception(pair[0], pair[1], true))?;
        self.kept_apart = apart;
        Ok(())
    }

    /// Puts a body's proxy where the body is, at its velocity.
    fn place_proxy(&mut self, object: &Object, world: &mut World) -> Result<BodyId> {
        let proxy = match self.proxies.get(&object.rid) {
            Some(&proxy) => proxy,
            None => {
                // Its user data names no object.
                let proxy = world.add_body(BodyDef::kinematic().at(object.pose.position).user_data(u64::MAX))?;
                let filter = Filter::new(object.layer, 0).with_either_way();
                for (index, part) in object.parts() {
                    world.add_collider(proxy, object.collider_def(index, part, true).filter(filter))?;
                }
                self.proxies.insert(object.rid, proxy);
                proxy
            }
        };
        let now = world.body(proxy)?;
        let rotation = object.pose.rotation.to_real();
        // A proxy that is left alone lets what rests on it sleep.
        if now.position() != object.pose.position || now.rotation().dot(rotation).abs() < 1.0 - f32::EPSILON {
            world.set_pose(proxy, object.pose.position, rotation)?;
        }
        world.set_velocity(proxy, to_taut(object.velocity_at(Vector3::ZERO)), to_taut(object.body.angular))?;
        Ok(proxy)
    }
}

/// The dynamic bodies that one may meet in the next step, itself among them.
fn neighbours<'a>(object: &Object, world: &World, objects: &'a Table<Object>, dt: f32) -> Result<Vec<&'a Object>> {
    let half = Vec3::splat(LOOK_AHEAD * (object.reach + object.body.linear.length() * dt)).to_f64();
    let middle = object.pose.position;
    let mut found = Vec::new();
    world.colliders_near_box(middle - half, middle + half, QueryFilter::SOLID, |collider| {
        let owner = Tag::of(world, collider).filter(|tag| !tag.is_proxy).and_then(|tag| objects.at(tag.object));
        found.extend(owner.filter(|owner| owner.is_dynamic()));
    })?;
    found.sort_by_key(|other| slot_of(other.rid));
    found.dedup_by_key(|other| other.rid);
    Ok(found)
}
