//! A groom whose strands are on Godot's rendering device, and the choice of whether to put them there.

use godot::prelude::*;
use taut_hair::backend::{self, inside};
use taut_hair::{GroomId, Hair, HairModel};
use taut_hair_gpu::host::{OnDevice, TexelFrame, Texels};

use crate::engine::{self, call, instantiate};
use crate::rendering_device::RenderingDevice;
use crate::ribbons::{Framing, Ribbons};
use crate::{Result, space};

/// The property `backend`.
#[derive(Clone, Copy, PartialEq)]
pub enum Backend {
    Auto,
    Cpu,
    Gpu,
}

impl Backend {
    pub fn named(name: &GString) -> Result<Self> {
        match name.to_string().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu),
            _ => Err(format!("backend is `{name}`; use auto, cpu or gpu").into()),
        }
    }

    /// The device that it asks for, if there is one.
    pub fn device(self) -> Option<RenderingDevice> {
        match self {
            Self::Cpu => None,
            Self::Gpu => RenderingDevice::find(),
            // The editor stops drawing once hair sleeps, and only the CPU knows that without a wait.
            Self::Auto => RenderingDevice::find().filter(|device| device.is_vulkan_hardware() && !engine::in_editor()),
        }
    }
}

pub struct Offload {
    pub device: OnDevice<RenderingDevice>,
    texels: Texels<RenderingDevice>,
    /// The same texture, as materials take it.
    pub texture: Variant,
    /// A box about the roots that each bone pulls, in the bind pose. The last is for those that have no bone.
    roots: Vec<Option<Aabb>>,
}

impl Offload {
    pub fn new(gpu: &RenderingDevice, hair: &Hair, groom: GroomId, ribbons: &Ribbons) -> Result<Self> {
        let device = OnDevice::new(gpu, hair)?;
        let (width, height) = ribbons.texture_size();
        let texels = Texels::new(gpu, gpu.texture(width, height)?, &ribbons.texel_strands())?;
        let texture = instantiate("Texture2DRD");
        call!(texture, "set_texture_rd_rid", texels.texture.rid());
        Ok(Self { device, texels, texture, roots: root_boxes(hair, groom) })
    }

    /// Fills the texture. Returns a box that holds all that it can draw, since the points are not known here.
    pub fn draw(&mut self, hair: &Hair, groom: GroomId, framing: &Framing) -> Result<Aabb> {
        let columns = |basis: Basis| basis.to_cols().map(|column| column.to_array());
        let [x, y, z] = columns(framing.head.basis);
        let points = [x, y, z, framing.head.origin.to_array()];
        let frame = TexelFrame { points, across: columns(framing.across), width: framing.width };
        self.texels.draw(&mut self.device, hair, groom, &frame)?;
        Ok(self.bounds(hair, groom, framing))
    }

    /// A skinned root is a blend of the places that its bones give it, so it lies in a box about them all.
    fn bounds(&self, hair: &Hair, groom: GroomId, framing: &Framing) -> Aabb {
        let head = inside(hair);
        let part = &head.parts[backend::index(groom)];
        let settings = &part.settings;
        let place = |(bone, roots): (usize, &Option<Aabb>)| {
            let pose = head.skeleton.shown.get(bone).filter(|_| bone + 1 < self.roots.len());
            Some(pose.map_or(Transform3D::IDENTITY, |pose| space::transform_of(pose.to_f64())) * (*roots)?)
        };
        let roots = self.roots.iter().enumerate().filter_map(place).reduce(Aabb::merge).unwrap_or_default();
        let stretch = if settings.model == HairModel::Rod { 1.0 } else { backend::LEASH };
        let scatter = 2.0 * settings.follow_radius * (1.0 + settings.tip_separation).abs().max(1.0);
        let radius = settings.draw_radius as f32 * part.widths.into_iter().fold(0.0, f32::max);
        let longest_axis = framing.across.to_cols().map(Vector3::length).into_iter().fold(0.0, f32::max);
        let guides = framing.head * roots.grow((part.reach * stretch) as f32);
        guides.grow(scatter as f32 * longest_axis + radius * framing.width)
    }
}

impl Drop for Offload {
    fn drop(&mut self) {
        // The renderer's view of the texture must go before the texture does.
        call!(self.texture, "set_texture_rd_rid", Rid::Invalid);
    }
}

fn root_boxes(hair: &Hair, groom: GroomId) -> Vec<Option<Aabb>> {
    let part = &inside(hair).parts[backend::index(groom)];
    let unskinned = hair.bones().len();
    let mut boxes: Vec<Option<Aabb>> = vec![None; unskinned + 1];
    for strand in 0..part.groom.strand_count() {
        let root = Vector3::from_array(part.root(strand).to_array());
        let weights = part.weights.iter().flat_map(|all| all[strand]).filter(|(_, weight)| *weight > 0.0);
        let mut bones = weights.map(|(bone, _)| bone as usize).peekable();
        let alone = bones.peek().is_none().then_some(unskinned);
        for bone in bones.chain(alone) {
            boxes[bone] = Some(boxes[bone].map_or(Aabb::new(root, Vector3::ZERO), |known| known.expand(root)));
        }
    }
    boxes
}
