//! What bodies and areas share: a place, layers and a list of shapes.

use std::sync::Arc;

use godot::prelude::*;
use taut::{BodyDef, BodyId, BodyKind, ColliderId, Pose, Quat, Vec3};

use super::area::Area;
use super::body::{Body, Mode};
use super::commit::Installed;
use super::convert::{checked_index, finite, split, to_taut, transform_of};
use super::geometry::Built;
use super::later::{report, warn_once};
use super::server::Server;
use super::shape::ShapeRecord;
use super::table::{Table, slot_of};
use crate::Result;
use crate::space::are_alike;

const FLATTENED: &str = "a scale of zero leaves a shape nothing to collide with; disable the shape instead";

pub struct Object {
    pub rid: Rid,
    /// The id of its node, or zero.
    pub instance: i64,
    pub layer: u32,
    pub mask: u32,
    pub is_pickable: bool,
    /// `pose` and then `stretch`, as Godot sees them.
    pub transform: Transform3D,
    pub pose: Pose<f64>,
    /// None while its scale is zero.
    pub stretch: Option<Basis>,
    pub attachments: Vec<Attachment>,
    /// From its origin to its farthest point, in m.
    pub reach: f32,
    pub place: Option<Place>,
    pub installed: Option<Installed>,
    pub is_stale: bool,
    pub has_stale_shapes: bool,
    /// An area's is static, and unused.
    pub body: Body,
    pub area: Option<Box<Area>>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub space: Rid,
    pub id: BodyId,
}

/// One entry in an object's list of shapes.
pub struct Attachment {
    pub shape: Rid,
    pub transform: Transform3D,
    pub is_disabled: bool,
    is_stale: bool,
    /// None if it is disabled, empty or stale.
    pub part: Option<Part>,
    pub collider: Option<ColliderId>,
}

/// An attachment as taut has it.
pub struct Part {
    pub built: Arc<Built>,
    /// Of taut's shape, within the object's pose.
    pub pose: Pose,
}

/// What a collider belongs to, kept in its user data.
#[derive(Clone, Copy)]
pub struct Tag {
    pub object: u32,
    pub shape: u32,
    /// Whether it is a copy, made for [one-sided](super::one_sided) contacts.
    pub is_proxy: bool,
}

impl Tag {
    pub fn to_bits(self) -> u64 {
        u64::from(self.object) << 32 | u64::from(self.shape) << 1 | u64::from(self.is_proxy)
    }

    pub fn of(world: &taut::World, collider: ColliderId) -> Option<Self> {
        let bits = world.collider(collider).ok()?.user_data();
        Some(Self { object: (bits >> 32) as u32, shape: bits as u32 >> 1, is_proxy: bits & 1 == 1 })
    }
}

impl Object {
    pub fn new(rid: Rid, area: Option<Box<Area>>) -> Self {
        Self {
            rid,
            instance: 0,
            layer: 1,
            mask: 1,
            is_pickable: area.is_none(),
            transform: Transform3D::IDENTITY,
            pose: Pose::IDENTITY.to_f64(),
            stretch: Some(Basis::IDENTITY),
            attachments: Vec::new(),
            reach: 0.0,
            place: None,
            installed: None,
            is_stale: false,
            has_stale_shapes: false,
            body: Body::new(if area.is_some() { Mode::Static } else { Mode::Rigid }),
            area,
        }
    }

    pub fn kind(&self) -> BodyKind {
        match self.body.mode {
            // A fixed body would lose its pairs whenever it moved.
            Mode::Static if self.area.is_some() => BodyKind::Kinematic,
            Mode::Static => BodyKind::Fixed,
            Mode::Kinematic => BodyKind::Kinematic,
            Mode::Rigid | Mode::RigidLinear => BodyKind::Dynamic,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind() == BodyKind::Dynamic
    }

    pub fn space(&self) -> Rid {
        self.place.map_or(Rid::Invalid, |place| place.space)
    }

    /// Whether its mask has any of the other's layers.
    pub fn scans(&self, other: &Self) -> bool {
        self.mask & other.layer != 0
    }

    pub fn attachment(&mut self, index: i64) -> Result<&mut Attachment> {
        let index = checked_index("the shape's index", index, self.attachments.len())?;
        Ok(&mut self.attachments[index])
    }

    /// The shapes that take part, each with its index.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.attachments.iter().enumerate().filter_map(|(index, each)| Some((index, each.part.as_ref()?)))
    }

    /// In m, along a direction of the world.
    pub fn width_along(&self, direction: Vec3) -> f32 {
        let to_z = Quat::from_arc(direction, Vec3::Z) * self.pose.rotation.to_real();
        let spans = self.parts().map(|(_, part)| {
            let (low, high) = part.built.shape.bounds(to_z * part.pose.rotation);
            let offset = to_z.rotate(part.pose.position).z;
            (offset + low.z, offset + high.z)
        });
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map_or(0.0, |(low, high)| high - low)
    }

    pub fn take_pose(&mut self, pose: Pose<f64>) {
        self.pose = pose;
        self.transform = transform_of(pose);
        if self.stretch != Some(Basis::IDENTITY) {
            self.transform.basis = self.transform.basis * self.stretch.unwrap_or(Basis::IDENTITY * 0.0);
        }
    }

    /// Builds the parts that are stale.
    pub fn build_parts(&mut self, shapes: &mut Table<ShapeRecord>) {
        if !std::mem::take(&mut self.has_stale_shapes) {
            return;
        }
        for attachment in &mut self.attachments {
            if std::mem::take(&mut attachment.is_stale) && !attachment.is_disabled {
                attachment.part = attachment.build(self.stretch, shapes, self.instance).unwrap_or_else(|error| {
                    report(self.instance, format_args!("a shape is left out, since {error}"));
                    None
                });
            }
        }
        let reaches = self.parts().map(|(_, part)| part.pose.position.length() + part.built.shape.extent().reach);
        self.reach = reaches.fold(0.0, f32::max);
        self.body.has_stale_mass = true;
    }
}

impl Attachment {
    fn build(&self, stretch: Option<Basis>, shapes: &mut Table<ShapeRecord>, instance: i64) -> Result<Option<Part>> {
        let stretched = stretch.map(|stretch| Transform3D::new(stretch, Vector3::ZERO) * self.transform);
        let Some((frame, stretch)) = stretched.and_then(split) else {
            warn_once(instance, FLATTENED);
            return Ok(None);
        };
        let built = shapes.get_mut(self.shape)?.built(stretch)?;
        Ok(built.map(|built| Part { pose: frame.to_real() * built.pose, built }))
    }
}

impl Server {
    /// An invalid RID takes it out of its space.
    pub fn set_space(&mut self, rid: Rid, space: Rid) -> Result<()> {
        if space.is_valid() {
            self.spaces.get(space)?;
        }
        if self.objects.get(rid)?.space() == space {
            return Ok(());
        }
        self.leave_space(rid)?;
        if space.is_valid() { self.enter_space(rid, space) } else { Ok(()) }
    }

    fn leave_space(&mut self, rid: Rid) -> Result<()> {
        self.release_visitors(rid)?;
        let (object, Some((space, id))) = self.placed(rid)? else { return Ok(()) };
        space.forget(rid);
        space.world.remove_body(id)?;
        object.place = None;
        object.installed = None;
        object.attachments.iter_mut().for_each(|attachment| attachment.collider = None);
        object.body.contacts.clear();
        object.body.areas.clear();
        object.body.stop_if_kinematic();
        if let Some(target) = object.body.target.take() {
            object.take_pose(target.pose);
        }
        Ok(())
    }

    fn enter_space(&mut self, rid: Rid, space_rid: Rid) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let space = self.spaces.get_mut(space_rid)?;
        let def = BodyDef::new(object.kind())
            .at(object.pose.position)
            .rotation(object.pose.rotation.to_real())
            .linear_velocity(to_taut(object.body.linear))
            .angular_velocity(to_taut(object.body.angular))
            .user_data(u64::from(slot_of(rid)));
        object.place = Some(Place { space: space_rid, id: space.world.add_body(def)? });
        object.body.first_step = space.step_count;
        space.members.insert(rid);
        if object.area.is_some() {
            space.areas.insert(rid);
        }
        if object.body.wants_sleep {
            space.drowsy.push(rid);
        }
        self.stale_joints.extend(&object.body.joints);
        let partners: Vec<Rid> = object.body.exceptions.union(&object.body.excepted_by).copied().collect();
        partners.into_iter().try_for_each(|other| self.update_exception(rid, other))?;
        self.edit(rid).map(drop)
    }

    /// Takes a transform's scale, and returns its pose.
    pub fn take_stretch(&mut self, rid: Rid, transform: Transform3D) -> Result<Pose<f64>> {
        finite("the transform", transform)?;
        let object = self.objects.get_mut(rid)?;
        let found = split(transform);
        let stretch = found.map(|(_, stretch)| stretch);
        let pose = found.map_or(Pose { position: to_taut(transform.origin).to_f64(), ..object.pose }, |(pose, _)| pose);
        let is_same = object.stretch.zip(stretch).map_or(object.stretch == stretch, |(old, new)| are_alike(old, new));
        if !is_same {
            object.stretch = stretch;
            // Anchors are given in the stretched frame.
            self.stale_joints.extend(&object.body.joints);
            self.rebuild_shapes(rid, |_, _| true)?;
        }
        Ok(pose)
    }

    /// Moves an object at once, through whatever is in the way.
    pub fn teleport(&mut self, rid: Rid, transform: Transform3D) -> Result<()> {
        // Nodes repeat their transforms, which must not wake anything.
        if self.objects.get(rid)?.transform == transform {
            return Ok(());
        }
        let pose = self.take_stretch(rid, transform)?;
        self.in_world(rid, |world, id| world.set_pose(id, pose.position, pose.rotation.to_real()))?;
        let object = self.objects.get_mut(rid)?;
        object.pose = pose;
        object.transform = transform;
        // A surface moves along the world's axes, and its material has that motion in the body's.
        if object.body.has_moving_surface() {
            self.edit(rid)?;
        }
        Ok(())
    }

    /// Drops the parts and colliders of the chosen attachments, for the next commit to make again.
    pub fn rebuild_shapes(&mut self, rid: Rid, is_chosen: impl Fn(usize, &Attachment) -> bool) -> Result<()> {
        self.edit(rid)?.has_stale_shapes = true;
        let (object, mut place) = self.placed(rid)?;
        // The newest collider is the quickest to remove.
        for (index, attachment) in object.attachments.iter_mut().enumerate().rev() {
            if is_chosen(index, attachment) {
                attachment.is_stale = true;
                attachment.part = None;
                if let (Some(collider), Some((space, _))) = (attachment.collider.take(), &mut place) {
                    space.world.remove_collider(collider)?;
                }
            }
        }
        Ok(())
    }

    pub fn add_shape(&mut self, rid: Rid, shape: Rid, transform: Transform3D, is_disabled: bool) -> Result<()> {
        finite("the shape's transform", transform)?;
        self.objects.get(rid)?;
        self.shapes.get_mut(shape)?.owners.insert(rid);
        let object = self.edit(rid)?;
        object.attachments.push(Attachment {
            shape,
            transform,
            is_disabled,
            is_stale: true,
            part: None,
            collider: None,
        });
        object.has_stale_shapes = true;
        Ok(())
    }

    pub fn edit_shape(&mut self, rid: Rid, index: i64, edit: impl FnOnce(&mut Attachment)) -> Result<()> {
        let attachment = self.objects.get_mut(rid)?.attachment(index)?;
        let old = (attachment.shape, attachment.transform, attachment.is_disabled);
        edit(attachment);
        if old == (attachment.shape, attachment.transform, attachment.is_disabled) {
            return Ok(());
        }
        self.shapes.get_mut(attachment.shape)?.owners.insert(rid);
        self.rebuild_shapes(rid, |each, _| each == index as usize)
    }

    pub fn remove_shape(&mut self, rid: Rid, index: i64) -> Result<()> {
        self.objects.get_mut(rid)?.attachment(index)?;
        // Those after it have new indices, which areas must report.
        self.rebuild_shapes(rid, |each, _| each >= index as usize)?;
        self.objects.get_mut(rid)?.attachments.remove(index as usize);
        Ok(())
    }

    pub fn clear_shapes(&mut self, rid: Rid) -> Result<()> {
        self.rebuild_shapes(rid, |_, _| true)?;
        self.objects.get_mut(rid)?.attachments.clear();
        Ok(())
    }

    pub fn set_layers(&mut self, rid: Rid, edit: impl FnOnce(&mut Object)) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let old = (object.layer, object.mask);
        edit(object);
        if old != (object.layer, object.mask) {
            self.edit(rid)?;
            self.stir_areas(rid)?;
        }
        Ok(())
    }
}
