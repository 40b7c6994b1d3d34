//! Everything that the server knows, and the lock that guards it.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use taut::{BodyId, World};

use super::api::SoftBody;
use super::joint::Joint;
use super::object::Object;
use super::shape::ShapeRecord;
use super::space::Space;
use super::table::{Table, unknown};
use crate::Result;

pub struct Server {
    pub shapes: Table<ShapeRecord>,
    pub spaces: Table<Space>,
    /// Bodies and areas.
    pub objects: Table<Object>,
    pub joints: Table<Joint>,
    pub soft_bodies: Table<SoftBody>,
    /// What has been edited since the last commit.
    pub stale_objects: Vec<Rid>,
    pub stale_joints: Vec<Rid>,
    /// False in the editor, and while the game is paused.
    pub is_active: bool,
    pub is_flushing: bool,
}

static SERVER: Mutex<Server> = Mutex::new(Server::new());

thread_local! {
    static IS_LOCKED_HERE: Cell<bool> = const { Cell::new(false) };
}

pub struct Guard(MutexGuard<'static, Server>);

/// After releasing it, call [`catch_up`](super::later::catch_up).
pub fn lock() -> Guard {
    IS_LOCKED_HERE.set(true);
    Guard(SERVER.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Whether this thread holds the lock. A script runs under it only if Godot logs an error of its own to a script's logger.
pub fn is_locked_here() -> bool {
    IS_LOCKED_HERE.get()
}

impl Drop for Guard {
    fn drop(&mut self) {
        IS_LOCKED_HERE.set(false);
    }
}

impl Deref for Guard {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl DerefMut for Guard {
    fn deref_mut(&mut self) -> &mut Server {
        &mut self.0
    }
}

impl Server {
    pub const fn new() -> Self {
        Self {
            shapes: Table::new("shape"),
            spaces: Table::new("space"),
            objects: Table::new("body or area"),
            joints: Table::new("joint"),
            soft_bodies: Table::new("soft body"),
            stale_objects: Vec::new(),
            stale_joints: Vec::new(),
            is_active: true,
            is_flushing: false,
        }
    }

    pub fn body(&mut self, rid: Rid) -> Result<&mut Object> {
        self.objects.find_mut(rid).filter(|object| object.area.is_none()).ok_or_else(|| unknown(rid, "body"))
    }

    /// An object, which the next commit will bring up to date.
    pub fn edit(&mut self, rid: Rid) -> Result<&mut Object> {
        let object = self.objects.get_mut(rid)?;
        if !std::mem::replace(&mut object.is_stale, true) {
            self.stale_objects.push(rid);
        }
        Ok(object)
    }

    pub fn edit_body(&mut self, rid: Rid) -> Result<&mut Object> {
        self.body(rid)?;
        self.edit(rid)
    }

    /// An object, with its space and its body there if it is in one.
    pub fn placed(&mut self, rid: Rid) -> Result<(&mut Object, Option<(&mut Space, BodyId)>)> {
        let object = self.objects.get_mut(rid)?;
        let space = object.place.and_then(|place| Some((self.spaces.find_mut(place.space)?, place.id)));
        Ok((object, space))
    }

    /// Does something to an object's body, if it is in a space.
    pub fn in_world(
        &mut self,
        rid: Rid,
        act: impl FnOnce(&mut World, BodyId) -> Result<(), taut::Error>,
    ) -> Result<()> {
        match self.placed(rid)? {
            (_, Some((space, id))) => Ok(act(&mut space.world, id)?),
            (_, None) => Ok(()),
        }
    }

    pub fn free(&mut self, rid: Rid) -> Result<()> {
        if self.objects.find(rid).is_some() {
            self.free_object(rid)
        } else if self.shapes.find(rid).is_some() {
            self.free_shape(rid)
        } else if self.joints.find(rid).is_some() {
            self.clear_joint(rid)?;
            self.joints.remove(rid);
            Ok(())
        } else if let Some(space) = self.spaces.find(rid) {
            for member in space.members.clone() {
                self.set_space(member, Rid::Invalid)?;
            }
            self.spaces.remove(rid);
            Ok(())
        } else {
            self.soft_bodies.remove(rid).map(drop).ok_or_else(|| unknown(rid, "shape, body, area, joint or space"))
        }
    }

    fn free_object(&mut self, rid: Rid) -> Result<()> {
        self.set_space(rid, Rid::Invalid)?;
        let Some(object) = self.objects.remove(rid) else { return Ok(()) };
        for attachment in &object.attachments {
            self.shapes.get_mut(attachment.shape)?.owners.remove(&rid);
        }
        for &other in &object.body.exceptions {
            if let Some(other) = self.objects.find_mut(other) {
                other.body.excepted_by.remove(&rid);
            }
        }
        Ok(())
    }

    /// Its owners lose it, as they do in Godot's own servers.
    fn free_shape(&mut self, rid: Rid) -> Result<()> {
        for owner in std::mem::take(&mut self.shapes.get_mut(rid)?.owners) {
            let is_of_shape = |object: &Object| object.attachments.iter().rposition(|each| each.shape == rid);
            while let Some(index) = self.objects.find(owner).and_then(is_of_shape) {
                self.remove_shape(owner, index as i64)?;
            }
        }
        self.shapes.remove(rid);
        Ok(())
    }

    pub fn set_shape_data(&mut self, rid: Rid, data: &Variant) -> Result<()> {
        let shape = self.shapes.get_mut(rid)?;
        shape.set_data(data)?;
        shape.owners.retain(|&owner| self.objects.find(owner).is_some());
        for owner in shape.owners.clone() {
            self.rebuild_shapes(owner, |_, attachment| attachment.shape == rid)?;
        }
        Ok(())
    }
}
