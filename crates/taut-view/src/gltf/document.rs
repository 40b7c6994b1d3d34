//! The container of a binary glTF 2.0 file: lists of JSON objects, and one buffer that they point into.

use serde_json::{Map, Value, json};

use crate::Error;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

#[derive(Default)]
pub struct Document {
    root: Map<String, Value>,
    buffer: Vec<u8>,
}

impl Document {
    /// Adds an object to a top-level list and returns its index. A list exists only once it has an entry, as it must.
    pub fn add(&mut self, list: &str, object: Value) -> usize {
        let mut entries = match self.root.remove(list) {
            Some(Value::Array(entries)) => entries,
            _ => Vec::new(),
        };
        let index = entries.len();
        entries.push(object);
        self.root.insert(list.into(), entries.into());
        index
    }

    /// Stores a vertex attribute and returns its accessor.
    pub fn attribute(&mut self, rows: &[[f32; 3]]) -> usize {
        self.floats(rows, Some(VERTEX_BUFFER))
    }

    /// Stores the times or the values of an animation and returns their accessor.
    pub fn keys<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.floats(rows, None)
    }

    /// Stores vertex indices and returns their accessor.
    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let view = self.view(indices.iter().map(|index| index.to_le_bytes()), Some(INDEX_BUFFER));
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }),
        )
    }

    fn floats<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<u32>) -> usize {
        let view = self.view(rows.as_flattened().iter().map(|value| value.to_le_bytes()), target);
        let extreme = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|component| rows.iter().map(|row| row[component]).reduce(pick)).collect()
        };
        let kind = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        let (min, max) = (extreme(f32::min), extreme(f32::max));
        let accessor = json!({ "bufferView": view, "componentType": FLOAT, "count": rows.len(), "type": kind, "min": min, "max": max });
        self.add("accessors", accessor)
    }

    fn view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(words.flatten());
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.add("bufferViews", view)
    }

    /// The file, whose one scene has these nodes at its top.
    pub fn into_glb(mut self, nodes: &[usize]) -> Result<Vec<u8>, Error> {
        let scene = self.add("scenes", json!({ "nodes": nodes }));
        self.root.insert("scene".into(), scene.into());
        let generator = concat!("taut ", env!("CARGO_PKG_VERSION"));
        self.root.insert("asset".into(), json!({ "version": "2.0", "generator": generator }));
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut text = Value::Object(self.root).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks: Vec<_> =
            [(b"JSON", text), (b"BIN\0", self.buffer)].into_iter().filter(|c| !c.1.is_empty()).collect();
        let length = 12 + chunks.iter().map(|chunk| 8 + chunk.1.len()).sum::<usize>();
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
