//! Guides written to a texture, for a renderer whose materials cannot read buffers.

use taut::{Pose, Vec3};
use taut_hair::backend::{self, inside};
use taut_hair::{GroomId, Hair};

use crate::Error;
use crate::device::{Device, Dispatch, Purpose};
use crate::kernel::Kernel;
use crate::records::{Framing, Item, Look, item};
use crate::step::OnDevice;

const PURPOSE: Purpose = Purpose { name: "a groom's drawn hair", cure: "split the groom" };

/// What is fixed about a guide in the texture.
pub struct TexelStrand {
    /// Its first texel, counted along the rows.
    pub start: usize,
    /// Two directions across it, in the groom's frame.
    pub across: [[f32; 3]; 2],
}

/// The texture's frame, from the head's. Neither map need be rigid.
pub struct TexelFrame {
    /// The columns of the map of points, with the translation last.
    pub points: [[f32; 3]; 4],
    /// The columns of the map of the directions across a strand.
    pub across: [[f32; 3]; 3],
    /// The factor on the radius.
    pub width: f32,
}

/// For each guide: (across, radius), (across, tip separation), and then its points.
pub struct Texels<D: Device> {
    /// Four floats a texel. It is bound where a buffer would be.
    pub texture: D::Buffer,
    strands: D::Buffer,
    look: D::Buffer,
    framing: D::Buffer,
}

impl<D: Device> Texels<D> {
    pub fn new(gpu: &D, texture: D::Buffer, strands: &[TexelStrand]) -> Result<Self, Error> {
        let describe = |strand: &TexelStrand| {
            let mut items = strand.across.map(|axis| item(axis.into(), 0.0));
            items[0][3] = strand.start as u32;
            items
        };
        let items: Vec<[Item; 2]> = strands.iter().map(describe).collect();
        let strands = gpu.storage(PURPOSE, size_of_val(&*items))?;
        gpu.write(&strands, &items)?;
        Ok(Self { texture, strands, look: gpu.uniform::<Look>()?, framing: gpu.uniform::<Framing>()? })
    }

    /// Has the device write a groom as it is at the last frame.
    pub fn draw(&self, device: &mut OnDevice<D>, host: &Hair, groom: GroomId, frame: &TexelFrame) -> Result<(), Error> {
        let head = inside(host);
        let index = backend::index(groom);
        let part = &head.parts[index];
        device.pose_for_drawing(head, index)?;
        let strands = &device.grooms[index];
        let mut look = Look::new(head, part, strands.shelves(head, part), Pose::IDENTITY);
        look.radii = look.radii.map(|radius| radius * frame.width);
        let column = |column: [f32; 3]| item(Vec3::from(column), 0.0);
        let framing = Framing { points: frame.points.map(column), across: frame.across.map(column) };
        device.gpu.write(&self.look, &[look])?;
        device.gpu.write(&self.framing, &[framing])?;
        let buffers = [
            &self.look,
            &strands.constants,
            &strands.state,
            &device.bones,
            &self.strands,
            &self.texture,
            &self.framing,
        ];
        device.draw(Dispatch::new(Kernel::Texels, (0..).zip(buffers), [strands.tiles(), 1]))
    }
}
