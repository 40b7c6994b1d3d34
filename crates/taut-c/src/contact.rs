//! Reading contacts, and editing them within a step.

use std::ffi::c_void;

use taut::{Contact, ContactEdit, ContactPoint};

use crate::ids::{TautBodyId, TautColliderId};
use crate::math::{TautPoint, TautVec3};
use crate::pointers::{borrow_mut, fill, null};
use crate::status::{TautStatus, call};
use crate::world::{Contents, TautWorld, read};

/// One point of a contact.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautContactPoint {
    /// On the first collider's surface.
    pub position: TautPoint,
    /// The mean force on the first body over the last step, friction included, in N.
    pub force: TautVec3,
    /// The gap, which is negative for overlap.
    pub separation: f32,
}

impl From<&ContactPoint> for TautContactPoint {
    fn from(point: &ContactPoint) -> Self {
        Self { position: point.position.into(), force: point.force.into(), separation: point.separation }
    }
}

/// A flat patch where two colliders touch, or nearly do.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautContact {
    pub colliders: [TautColliderId; 2],
    pub bodies: [TautBodyId; 2],
    pub points: [TautContactPoint; 4],
    pub point_count: u32,
    /// The unit direction in which the first body is pushed.
    pub normal: TautVec3,
    /// The sum of the points' forces.
    pub force: TautVec3,
    pub reserved: [u32; 5],
}

impl From<&Contact> for TautContact {
    fn from(contact: &Contact) -> Self {
        Self {
            colliders: contact.colliders.map(Into::into),
            bodies: contact.bodies.map(Into::into),
            points: std::array::from_fn(|index| contact.points().get(index).map(Into::into).unwrap_or_default()),
            point_count: contact.points().len() as u32,
            normal: contact.normal.into(),
            force: contact.force().into(),
            reserved: [0; _],
        }
    }
}

/// Lists every patch where two colliders touch, sleeping ones too, in a repeatable order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_contacts(
    world: *const TautWorld,
    contacts: *mut TautContact,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(contacts, capacity, world.contacts().map(|contact| (&contact).into())))
}

/// Lists those that a body takes part in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_contacts(
    world: *const TautWorld,
    body: TautBodyId,
    contacts: *mut TautContact,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        fill(contacts, capacity, world.contacts_of(body.get()?)?.map(|contact| (&contact).into()))
    })
}

/// A contact that is about to be solved. Changes to it last for that step.
pub struct TautContactEdit<'a, 'b>(&'a mut ContactEdit<'b>);

/// Returns false to let the two colliders pass through each other. Read the world through the pointer that is given here,
/// which like the other two lasts only for the call.
pub type TautEditContact = Option<
    unsafe extern "C" fn(
        world: *const TautWorld,
        contact: *const TautContact,
        edit: *mut TautContactEdit,
        context: *mut c_void,
    ) -> bool,
>;

/// As taut_world_step, but first offers each contact of the colliders that have `editable_contacts`, on this thread and in
/// a repeatable order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_step_with(
    world: *mut TautWorld,
    dt: f64,
    callback: TautEditContact,
    context: *mut c_void,
) -> TautStatus {
    call(|| {
        let callback = callback.ok_or_else(|| null("callback"))?;
        let offer = |edit: &mut ContactEdit| {
            let contact = edit.contact().into();
            // The world is not part of `edit`, which only refers to it.
            let world = TautWorld::lent(edit.world());
            if !callback(&world, &contact, &mut TautContactEdit(edit), context) {
                edit.veto();
            }
        };
        match &mut *TautWorld::contents_mut(world)? {
            Contents::Built(world) => Ok(world.step_with(dt as f32, offer).map(drop)?),
            Contents::Loaded(scene) => Ok(scene.simulation.step_with(dt, offer)?),
        }
    })
}

/// Sets a contact's coefficient of friction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_contact_set_friction(edit: *mut TautContactEdit, friction: f32) -> TautStatus {
    call(|| Ok(borrow_mut("edit", edit)?.0.set_friction(friction)?))
}

/// Sets the share of the approach speed that a contact's bounce returns, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_contact_set_restitution(edit: *mut TautContactEdit, restitution: f32) -> TautStatus {
    call(|| Ok(borrow_mut("edit", edit)?.0.set_restitution(restitution)?))
}

/// Makes the second collider's surface move, as a conveyor's does, in m/s along the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_contact_set_surface_velocity(
    edit: *mut TautContactEdit,
    velocity: TautVec3,
) -> TautStatus {
    call(|| Ok(borrow_mut("edit", edit)?.0.set_surface_velocity(velocity)?))
}
