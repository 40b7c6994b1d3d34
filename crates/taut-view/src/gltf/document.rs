//! A binary glTF 2.0 file: `gltf-json`'s objects, and the one buffer that they point into.

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Buffer, Index, Material, Mesh, Node, Root, Scene, Value};

use crate::Error;

#[derive(Default)]
pub struct Document {
    pub root: Root,
    buffer: Vec<u8>,
}

impl Document {
    /// Stores a vertex attribute.
    pub fn attribute(&mut self, rows: &[[f32; 3]]) -> Index<Accessor> {
        self.floats(rows, Some(Target::ArrayBuffer))
    }

    /// Stores the times or the values of an animation.
    pub fn keys<const N: usize>(&mut self, rows: &[[f32; N]]) -> Index<Accessor> {
        self.floats(rows, None)
    }

    /// Stores vertex indices.
    pub fn indices(&mut self, indices: &[u32]) -> Index<Accessor> {
        let view = self.view(indices.iter().map(|index| index.to_le_bytes()), Some(Target::ElementArrayBuffer));
        self.root.push(accessor(view, indices.len(), Type::Scalar, ComponentType::U32))
    }

    /// Stores a mesh of one primitive.
    pub fn mesh(&mut self, primitive: Primitive) -> Index<Mesh> {
        let primitives = vec![primitive];
        self.root.push(Mesh { primitives, name: None, weights: None, extensions: None, extras: Default::default() })
    }

    fn floats<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<Target>) -> Index<Accessor> {
        let view = self.view(rows.as_flattened().iter().map(|value| value.to_le_bytes()), target);
        let extreme = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|component| rows.iter().map(|row| row[component]).reduce(pick)).collect()
        };
        let kind = const { [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][N - 1] };
        self.root.push(Accessor {
            min: Some(extreme(f32::min)),
            max: Some(extreme(f32::max)),
            ..accessor(view, rows.len(), kind, ComponentType::F32)
        })
    }

    fn view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<Target>) -> Index<View> {
        let start = self.buffer.len();
        self.buffer.extend(words.flatten());
        self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: (self.buffer.len() - start).into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    /// The file, whose one scene has this node at its top.
    pub fn into_glb(self, top: Index<Node>) -> Result<Vec<u8>, Error> {
        let Self { mut root, buffer } = self;
        root.scene =
            Some(root.push(Scene { nodes: vec![top], name: None, extensions: None, extras: Default::default() }));
        root.asset.generator = Some(concat!("taut ", env!("CARGO_PKG_VERSION")).into());
        let byte_length = buffer.len().into();
        root.push(Buffer { byte_length, uri: None, name: None, extensions: None, extras: Default::default() });
        let mut text = root.to_vec().map_err(|error| Error::Invalid(format!("the glTF cannot be written: {error}")))?;
        text.resize(text.len().next_multiple_of(4), b' ');

        // `gltf-json` stops at the JSON. A header and each chunk's length and kind make it a binary file.
        let chunks = [(b"JSON", text), (b"BIN\0", buffer)];
        let length = 12 + chunks.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let too_long = |_| {
            Error::Invalid(format!(
                "the glTF file would take {length} bytes, over the format's 4 GiB; record fewer bodies"
            ))
        };
        let mut file = [*b"glTF", 2_u32.to_le_bytes(), u32::try_from(length).map_err(too_long)?.to_le_bytes()].concat();
        for (kind, bytes) in chunks {
            file.extend((bytes.len() as u32).to_le_bytes());
            file.extend(kind);
            file.extend(bytes);
        }
        Ok(file)
    }
}

fn accessor(view: Index<View>, count: usize, kind: Type, component: ComponentType) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        byte_offset: None,
        count: count.into(),
        type_: Valid(kind),
        component_type: Valid(GenericComponentType(component)),
        min: None,
        max: None,
        normalized: false,
        sparse: None,
        name: None,
        extensions: None,
        extras: Default::default(),
    }
}

/// Triangles or lines with no morph targets.
pub fn primitive(
    mode: Mode,
    attributes: impl IntoIterator<Item = (Semantic, Index<Accessor>)>,
    indices: Index<Accessor>,
    material: Index<Material>,
) -> Primitive {
    Primitive {
        mode: Valid(mode),
        attributes: attributes.into_iter().map(|(semantic, accessor)| (Valid(semantic), accessor)).collect(),
        indices: Some(indices),
        material: Some(material),
        targets: None,
        extensions: None,
        extras: Default::default(),
    }
}
