//! What is in each area. Areas are sensors, whose events are kept as a set and reported as its changes.
//!
//! So a shape that is rebuilt, and leaves and enters in one step, is not reported at all.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use godot::prelude::*;
use taut::{ColliderId, Event};

use super::ffi::Held;
use super::field::Field;
use super::object::{Object, Tag};
use super::server::Server;
use super::table::{Table, unknown};
use crate::Result;

/// One shape of a body or another area, in one shape of an area.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    pub visitor: Rid,
    pub instance: i64,
    pub is_area: bool,
    pub visitor_shape: u32,
    pub own_shape: u32,
}

#[derive(Default)]
pub struct Area {
    pub field: Field,
    pub is_monitorable: bool,
    /// For bodies, then for areas.
    pub callbacks: [Option<Arc<Held>>; 2],
    /// Every overlap, whatever the layers say.
    overlaps: BTreeMap<[ColliderId; 2], Visit>,
    /// What the callbacks have been told is inside.
    pub reported: BTreeSet<Visit>,
    /// The bodies that its field acts on.
    affected: BTreeSet<Rid>,
}

impl Area {
    /// Whether it has any use for what its mask finds.
    pub fn is_watching(&self) -> bool {
        self.field.overrides() || self.callbacks.iter().any(Option::is_some)
    }
}

impl Object {
    /// The overlaps that an area's mask lets it see.
    fn visits<'a>(&'a self, objects: &'a Table<Object>) -> impl Iterator<Item = Visit> + 'a {
        let is_seen = move |visitor: &Object| {
            let is_visible = visitor.area.as_ref().is_none_or(|area| area.is_monitorable);
            is_visible && self.scans(visitor) && visitor.space() == self.space()
        };
        let overlaps = self.area.iter().flat_map(|area| area.overlaps.values());
        overlaps.filter(move |visit| objects.find(visit.visitor).is_some_and(is_seen)).copied()
    }

    /// The entries that an area has yet to report, and then the exits. A body that moves from one of its shapes to another
    /// is so never outside it.
    pub fn unreported(&self, objects: &Table<Object>) -> Vec<(Visit, bool)> {
        let Some(area) = &self.area else { return Vec::new() };
        let inside: BTreeSet<_> =
            self.visits(objects).filter(|visit| area.callbacks[usize::from(visit.is_area)].is_some()).collect();
        let entries = inside.difference(&area.reported).map(|&visit| (visit, true));
        entries.chain(area.reported.difference(&inside).map(|&visit| (visit, false))).collect()
    }
}

impl Server {
    pub fn area(&mut self, rid: Rid) -> Result<&mut Area> {
        self.objects.find_mut(rid).and_then(|object| object.area.as_deref_mut()).ok_or_else(|| unknown(rid, "area"))
    }

    /// A space stands for its own default area.
    pub fn set_area_parameter(&mut self, rid: Rid, parameter: i64, value: &Variant) -> Result<()> {
        let instance = self.objects.find(rid).map_or(0, |object| object.instance);
        let field = match self.spaces.find_mut(rid) {
            Some(space) => &mut space.field,
            None => &mut self.area(rid)?.field,
        };
        let old = field.clone();
        field.set(parameter, value, instance)?;
        if *field == old {
            return Ok(());
        }
        let affected = match self.spaces.find(rid) {
            Some(space) => space.members.clone(),
            None => {
                self.edit(rid)?;
                self.stir_areas(rid)?;
                self.area(rid)?.affected.clone()
            }
        };
        affected.into_iter().try_for_each(|body| self.follow_field(body))
    }

    /// A new callback is told of everything that is inside.
    pub fn set_area_callback(&mut self, rid: Rid, is_for_areas: bool, callback: Option<Held>) -> Result<()> {
        let area = self.area(rid)?;
        area.callbacks[usize::from(is_for_areas)] = callback.map(Arc::new);
        area.reported.retain(|visit| visit.is_area != is_for_areas);
        self.edit(rid)?;
        self.stir_areas(rid)
    }

    /// Has each area look again at what it holds, after a change in who may see an object or whom it may see.
    pub fn stir_areas(&mut self, rid: Rid) -> Result<()> {
        let Some(space) = self.spaces.find_mut(self.objects.get(rid)?.space()) else { return Ok(()) };
        let is_occupied = |area: &Area| !area.overlaps.is_empty();
        let occupied =
            |&&area: &&Rid| self.objects.find(area).and_then(|area| area.area.as_deref()).is_some_and(is_occupied);
        space.stirred_areas.extend(space.areas.iter().filter(occupied));
        Ok(())
    }

    /// For an area that leaves its space. Its node forgets its visitors without being told.
    pub fn release_visitors(&mut self, rid: Rid) -> Result<()> {
        let Some(area) = &mut self.objects.get_mut(rid)?.area else { return Ok(()) };
        area.overlaps.clear();
        area.reported.clear();
        self.set_affected(rid, BTreeSet::new())
    }

    /// Takes in the sensor events of a space's last step.
    pub fn update_areas(&mut self, space: Rid) -> Result<()> {
        let Self { spaces, objects, .. } = self;
        let space = spaces.get_mut(space)?;
        for event in space.world.events() {
            let (&Event::SensorEntered(mut pair) | &Event::SensorExited(mut pair)) = event else { continue };
            pair.sort();
            if matches!(event, Event::SensorExited(_)) {
                for owner in space.overlaps.remove(&pair).into_iter().flatten() {
                    let area = objects.find_mut(owner).and_then(|object| object.area.as_mut());
                    if area.is_some_and(|area| area.overlaps.remove(&pair).is_some()) {
                        space.stirred_areas.insert(owner);
                    }
                }
            } else if let [Some(a), Some(b)] = pair.map(|each| Tag::of(&space.world, each).filter(|tag| !tag.is_proxy))
                && let (Some(of_a), Some(of_b)) = (visit(objects, a, b), visit(objects, b, a))
            {
                space.overlaps.insert(pair, [of_a.visitor, of_b.visitor]);
                for (owner, visit) in [(of_b.visitor, of_a), (of_a.visitor, of_b)] {
                    if let Some(area) = &mut objects.get_mut(owner)?.area {
                        area.overlaps.insert(pair, visit);
                        space.stirred_areas.insert(owner);
                    }
                }
            }
        }
        let stirred = std::mem::take(&mut space.stirred_areas);
        space.reporting_areas.extend(&stirred);
        for rid in stirred {
            let object = self.objects.get(rid)?;
            let mut inside = BTreeSet::new();
            if object.area.as_ref().is_some_and(|area| area.field.overrides()) {
                inside.extend(object.visits(&self.objects).filter(|visit| !visit.is_area).map(|visit| visit.visitor));
            }
            self.set_affected(rid, inside)?;
        }
        Ok(())
    }

    fn set_affected(&mut self, rid: Rid, inside: BTreeSet<Rid>) -> Result<()> {
        let before = std::mem::take(&mut self.area(rid)?.affected);
        // A body that has left the space and come back has forgotten its areas, so each is asked.
        for &body in before.union(&inside) {
            let Some(object) = self.objects.find_mut(body) else { continue };
            match (object.body.areas.iter().position(|&area| area == rid), inside.contains(&body)) {
                (None, true) => object.body.areas.push(rid),
                (Some(index), false) => drop(object.body.areas.remove(index)),
                _ => continue,
            }
            self.follow_field(body)?;
        }
        self.area(rid)?.affected = inside;
        Ok(())
    }

    /// Wakes a body whose gravity or damping may have changed.
    fn follow_field(&mut self, rid: Rid) -> Result<()> {
        if self.objects.find(rid).is_some_and(Object::is_dynamic) {
            self.edit(rid)?;
            self.in_world(rid, |world, id| world.wake(id))?;
        }
        Ok(())
    }
}

fn visit(objects: &Table<Object>, visitor: Tag, host: Tag) -> Option<Visit> {
    let object = objects.at(visitor.object)?;
    Some(Visit {
        visitor: object.rid,
        instance: object.instance,
        is_area: object.area.is_some(),
        visitor_shape: visitor.shape,
        own_shape: host.shape,
    })
}
