//! Draws strands as ribbons, with nothing that any of Godot's renderers lacks.
//!
//! The mesh never changes: it holds one strip for each guide, and each follower is an instance of it. A frame uploads
//! only the guides' points, as a texture, which `hair.gdshader` describes. Hair on the GPU fills a texture of its own.

use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::obj::IndexEnum;
use godot::prelude::*;
use taut::Pose;
use taut_hair::{Drawing, Groom, HairSettings};
use taut_hair_gpu::host::TexelStrand;

use crate::engine::{HiddenChild, call, instantiate};
use crate::material::Material;
use crate::{Result, space};

const TEXTURE_WIDTH: usize = 2048;
const MOST_ROWS: usize = 8192;
/// The texels before a strand's points.
const HEADER: usize = 2;
/// `Image.FORMAT_RGBAF` and `MultiMesh.TRANSFORM_3D`.
const FLOAT_TEXELS: i32 = 11;
const TRANSFORM_3D: i32 = 1;

pub fn check_size(strands: usize, points: usize) -> Result<()> {
    let most = TEXTURE_WIDTH * MOST_ROWS;
    if points.saturating_add(HEADER * strands) > most {
        let problem = format!("{strands} strands with {points} points are more than one node draws");
        return Err(
            format!("{problem}; split the groom, so that the points and twice the strands are under {most}").into()
        );
    }
    Ok(())
}

/// The properties that change how the ribbons look.
pub struct Look<'a> {
    pub material: Option<&'a Gd<Resource>>,
    pub casts_shadows: bool,
    pub layers: u32,
}

/// How the simulation's output lies in the node's frame.
#[derive(Clone, Copy)]
pub struct Framing {
    /// For points of the head's frame.
    pub head: Transform3D,
    /// For the directions across a strand there.
    pub across: Basis,
    /// The factor on the ribbons' width.
    pub width: f32,
}

/// What is fixed about a strand.
struct Strand {
    /// Its first texel.
    start: usize,
    /// Two directions across its first segment, along which its followers are scattered.
    across: [Vector3; 2],
    /// The bone that turns them.
    bone: Option<usize>,
}

pub struct Ribbons {
    child: HiddenChild,
    instances: Variant,
    copies: u32,
    texture: Variant,
    texels: PackedFloat32Array,
    material: Material,
    strands: Vec<Strand>,
    /// Shadows and layers, as they were last set.
    flags: Option<(bool, u32)>,
    /// A box that holds them, in the node's frame; `None` until something has been drawn.
    pub bounds: Option<Aabb>,
}

impl Ribbons {
    pub fn new(node: &Gd<Node3D>, groom: &Groom) -> Self {
        let strands: Vec<_> = (0..groom.strand_count()).map(|strand| describe(groom, strand)).collect();
        let mut texels = PackedFloat32Array::new();
        texels.resize(4 * (groom.points().len() + HEADER * strands.len()).max(1).next_multiple_of(TEXTURE_WIDTH));
        let instances = instantiate("MultiMesh");
        let texture = instantiate("ImageTexture");
        call!(texture, "set_image", image(&texels));
        call!(instances, "set_transform_format", TRANSFORM_3D);
        call!(instances, "set_mesh", strips(groom, &strands));
        let child = HiddenChild::new(node, "MultiMeshInstance3D");
        let material = Material::new(texture.clone());
        child.set("multimesh", instances.clone());
        child.set("material_override", material.own.clone());
        Self { child, instances, copies: 0, texture, texels, material, strands, flags: None, bounds: None }
    }

    pub fn dress(&mut self, look: &Look) {
        self.material.copy(look.material);
        if self.flags.replace((look.casts_shadows, look.layers)) != self.flags {
            self.child.set("cast_shadow", i32::from(look.casts_shadows));
            self.child.set("layers", look.layers);
        }
    }

    pub fn texture_size(&self) -> (usize, usize) {
        (TEXTURE_WIDTH, self.texels.len() / 4 / TEXTURE_WIDTH)
    }

    pub fn texel_strands(&self) -> Vec<TexelStrand> {
        let plain = |strand: &Strand| TexelStrand { start: strand.start, across: strand.across.map(|a| a.to_array()) };
        self.strands.iter().map(plain).collect()
    }

    /// Shows a texture of guides, with the followers that `settings` asks for.
    pub fn show(&mut self, texture: &Variant, bounds: Aabb, settings: &HairSettings) {
        self.set_copies(1 + settings.num_follow_hairs);
        self.material.set_texture(texture);
        if bounds.is_finite() {
            self.bounds = Some(bounds);
            self.child.set("custom_aabb", bounds);
        }
    }

    /// Uploads what was last laid out, and shows it.
    pub fn upload(&mut self, bounds: Aabb, settings: &HairSettings) {
        if bounds.is_finite() {
            call!(self.texture, "update", image(&self.texels));
        }
        self.show(&self.texture.clone(), bounds, settings);
    }

    /// Turns a drawing of guides into texels, and returns the box about them and their followers. The drawing is
    /// measured from the head at `pose`, whose bones are `bones`.
    pub fn lay_out(
        &mut self,
        drawing: &Drawing,
        pose: Pose<f64>,
        bones: &[Pose<f64>],
        framing: &Framing,
        settings: &HairSettings,
    ) -> Aabb {
        let to_node = framing.head * Transform3D::new(space::basis_of(pose).transposed(), Vector3::ZERO);
        let turns: Vec<_> = bones.iter().map(|&bone| framing.across * space::basis_of(bone)).collect();
        let (texels, _) = self.texels.as_mut_slice().as_chunks_mut::<4>();
        // A strand that distance has dropped is not in the drawing, and keeps this width of zero.
        self.strands.iter().for_each(|strand| texels[strand.start][3] = 0.0);
        let spread = settings.follow_radius as f32;
        let separation = settings.tip_separation as f32;
        let mut points = drawing.points.as_slice();
        let mut reach = 0f32;
        let mut extent = Extent::EMPTY;
        for drawn in &drawing.strands {
            let strand = &self.strands[drawn.guide as usize];
            let radius = drawn.radius * framing.width;
            let turn = strand.bone.map_or(framing.across, |bone| turns[bone]);
            let [u, v] = strand.across.map(|axis| turn * (axis * spread));
            texels[strand.start] = [u.x, u.y, u.z, radius];
            texels[strand.start + 1] = [v.x, v.y, v.z, separation];
            reach = reach.max(radius + (u + v).length() * (1.0 + separation).abs().max(1.0));
            let own;
            (own, points) = points.split_at(drawn.points as usize);
            extent.place(own, &to_node, &mut texels[strand.start + HEADER..]);
        }
        let low = Vector3::from_array(extent.low);
        let high = Vector3::from_array(extent.high);
        Aabb::new(low, high - low).grow(reach)
    }

    fn set_copies(&mut self, copies: u32) {
        if std::mem::replace(&mut self.copies, copies) != copies {
            const IDENTITY: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
            call!(self.instances, "set_instance_count", copies);
            call!(self.instances, "set_buffer", PackedFloat32Array::from(IDENTITY.repeat(copies as usize)));
        }
    }
}

/// The box about the points that have been placed.
struct Extent {
    low: [f32; 3],
    high: [f32; 3],
}

impl Extent {
    const EMPTY: Self = Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3] };

    /// Plain arithmetic, since a development build does not optimise the bindings' operators away.
    fn place(&mut self, points: &[[f32; 3]], transform: &Transform3D, texels: &mut [[f32; 4]]) {
        let Transform3D { basis: Basis { rows: [a, b, c] }, origin } = transform;
        let Self { low, high } = self;
        for (&[x, y, z], texel) in points.iter().zip(texels) {
            let (x, y, z) = (
                a.x * x + a.y * y + a.z * z + origin.x,
                b.x * x + b.y * y + b.z * z + origin.y,
                c.x * x + c.y * y + c.z * z + origin.z,
            );
            *texel = [x, y, z, 1.0];
            *low = [low[0].min(x), low[1].min(y), low[2].min(z)];
            *high = [high[0].max(x), high[1].max(y), high[2].max(z)];
        }
    }
}

fn describe(groom: &Groom, strand: usize) -> Strand {
    let points = groom.strand(strand);
    let along = Vector3::from_array(points[1.min(points.len() - 1)]) - Vector3::from_array(points[0]);
    let along = along.try_normalized().unwrap_or(Vector3::UP);
    let across = along.cross(if along.x.abs() < 0.5 { Vector3::RIGHT } else { Vector3::UP }).normalized();
    let weights = groom.skin.iter().flat_map(|skin| skin.weights[strand]).filter(|(_, weight)| *weight > 0.0);
    // The first of the heaviest, as on the GPU.
    let bone = weights.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(bone, _)| bone as usize);
    Strand { start: groom.range(strand).start + HEADER * strand, across: [across, along.cross(across)], bone }
}

/// A new one for each frame, since the render thread may still be reading the last.
fn image(texels: &PackedFloat32Array) -> Variant {
    let image = instantiate("Image");
    let rows = (texels.len() / 4 / TEXTURE_WIDTH) as i32;
    call!(image, "set_data", TEXTURE_WIDTH as i32, rows, false, FLOAT_TEXELS, texels.to_byte_array());
    image
}

fn strips(groom: &Groom, strands: &[Strand]) -> Gd<ArrayMesh> {
    let mut places = Vec::new();
    let mut uvs = Vec::new();
    let mut starts = Vec::new();
    let mut indices = Vec::new();
    for (number, strand) in strands.iter().enumerate() {
        let count = groom.range(number).len() as i32;
        let first = places.len() as i32;
        let vertex = |index: i32| Vector3::new((index / 2) as f32, (index % 2 * 2 - 1) as f32, count as f32);
        places.extend((0..2 * count).map(vertex));
        uvs.resize(places.len(), groom.uvs.get(number).copied().map(Vector2::from_array).unwrap_or_default());
        let start = Vector2::new((strand.start % TEXTURE_WIDTH) as f32, (strand.start / TEXTURE_WIDTH) as f32);
        starts.resize(places.len(), start);
        indices
            .extend((0..count - 1).flat_map(|segment| [0, 2, 1, 1, 2, 3].map(|corner| first + 2 * segment + corner)));
    }
    let mut mesh = ArrayMesh::new_gd();
    let mut arrays = VarArray::new();
    if !indices.is_empty() {
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &PackedVector3Array::from(places).to_variant());
        arrays.set(ArrayType::TEX_UV.to_index(), &PackedVector2Array::from(uvs).to_variant());
        arrays.set(ArrayType::TEX_UV2.to_index(), &PackedVector2Array::from(starts).to_variant());
        arrays.set(ArrayType::INDEX.to_index(), &PackedInt32Array::from(indices).to_variant());
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    }
    mesh
}
