//! Tells nodes and scripts what the last step did.
//!
//! A callback may free or change anything, so each is looked up afresh, and called without the lock.

use std::sync::Arc;

use godot::prelude::*;

use super::area::Visit;
use super::ffi::Held;
use super::later::{catch_up, report};
use super::server::lock;

/// `PhysicsServer3D.AreaBodyStatus`.
const ADDED: i64 = 0;
const REMOVED: i64 = 1;

#[derive(Clone, Default)]
pub struct BodyCallbacks {
    /// With its user data.
    pub integrate: Option<Arc<[Held; 2]>>,
    pub sync: Option<Arc<Held>>,
}

impl BodyCallbacks {
    pub fn is_empty(&self) -> bool {
        self.integrate.is_none() && self.sync.is_none()
    }
}

pub fn flush() {
    let mut bodies = Vec::new();
    let mut areas = Vec::new();
    {
        let mut server = lock();
        server.is_flushing = true;
        for rid in server.spaces.rids() {
            if let Some(space) = server.spaces.find_mut(rid) {
                bodies.append(&mut space.moved);
                areas.extend(std::mem::take(&mut space.reporting_areas));
            }
        }
    }
    bodies.into_iter().for_each(call_body);
    areas.into_iter().for_each(call_area);
    lock().is_flushing = false;
    catch_up();
}

fn call_body(rid: Rid) {
    let (callbacks, state, instance) = {
        let mut server = lock();
        let Some(object) = server.objects.find_mut(rid).filter(|object| object.place.is_some()) else { return };
        (object.body.callbacks.clone(), Arc::clone(object.direct_state()), object.instance)
    };
    let mut sync = callbacks.sync;
    if let Some([integrate, user_data]) = callbacks.integrate.as_deref() {
        let arguments = [state.variant(), user_data.value()];
        if !integrate.call(&arguments[..if user_data.value().is_nil() { 1 } else { 2 }]) {
            report(instance, "the force integration callback refused its arguments; take the state, and any user data");
        }
        sync = lock().objects.find(rid).and_then(|object| object.body.callbacks.sync.clone());
    }
    if sync.is_some_and(|sync| !sync.call(&[state.variant()])) {
        report(instance, "the state sync callback refused its argument; take a PhysicsDirectBodyState3D");
    }
}

fn call_area(rid: Rid) {
    let (changes, instance) = {
        let server = lock();
        let Some(object) = server.objects.find(rid) else { return };
        (object.unreported(&server.objects), object.instance)
    };
    for (visit, is_entry) in changes {
        let Some(callback) = mark_reported(rid, visit, is_entry) else { continue };
        let arguments = [
            (if is_entry { ADDED } else { REMOVED }).to_variant(),
            visit.visitor.to_variant(),
            visit.instance.to_variant(),
            visit.visitor_shape.to_variant(),
            visit.own_shape.to_variant(),
        ];
        if !callback.call(&arguments.each_ref()) {
            report(
                instance,
                "the monitor callback refused its arguments; take a status, an RID, an id and two indices",
            );
        }
    }
}

/// Returns the callback to tell, unless an earlier call has made the change moot.
fn mark_reported(rid: Rid, visit: Visit, is_entry: bool) -> Option<Arc<Held>> {
    let mut server = lock();
    let area = server.objects.find_mut(rid).filter(|object| object.place.is_some())?.area.as_mut()?;
    let callback = area.callbacks[usize::from(visit.is_area)].clone()?;
    let is_news = if is_entry { area.reported.insert(visit) } else { area.reported.remove(&visit) };
    is_news.then_some(callback)
}
