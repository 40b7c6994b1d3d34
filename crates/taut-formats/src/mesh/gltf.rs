//! glTF 2.0, as JSON or binary: the triangles of the default scene, with its node transforms.
//!
//! The `gltf` crate is not used: it reads positions only as floats, and refuses a file that requires an extension that it
//! lacks. That rules out the quantized meshes of `gltfpack`, and any file with compressed textures.

use std::path::Path;

use base64::Engine;
use serde_json::Value;
use taut_scene::{Color, Quat, Vec3};

use super::affine::Affine;
use super::{Budget, MAX_TRIANGLES, Piece, color, fan, strip};
use crate::{Diagnostic, Result, decode_text, read_bytes};

/// Reads one component from the start of some bytes.
type Decode = fn(&[u8]) -> f64;

/// What a node passes on to its mesh and its children.
#[derive(Clone, Copy)]
struct Placement<'f> {
    /// That of the nearest node that has one.
    name: Option<&'f str>,
    transform: Affine,
}

struct File {
    json: Value,
    buffers: Vec<Vec<u8>>,
}

pub(super) fn read(bytes: Vec<u8>, path: &Path) -> Result<Vec<Piece>> {
    let file = File::open(bytes, path)?;
    let mut budget = Budget::default();
    let mut instances = Vec::new();
    let top = Placement { name: None, transform: Affine::IDENTITY };
    match file.json["scenes"].get(index(&file.json["scene"]).unwrap_or(0)) {
        Some(scene) => file.visit(&scene["nodes"], top, 0, &mut budget, &mut instances)?,
        None => instances.extend(
            items(&file.json["meshes"]).iter().map(|mesh| (mesh, Placement { name: mesh["name"].as_str(), ..top })),
        ),
    }
    // Count first, so that a file which instances its way past the limit is refused before it fills the memory.
    let primitives = || {
        instances
            .iter()
            .enumerate()
            .flat_map(|(object, (mesh, _))| items(&mesh["primitives"]).iter().map(move |one| (object, one)))
    };
    for (_, primitive) in primitives() {
        let corners =
            file.item("accessors", primitive.get("indices").unwrap_or(&primitive["attributes"]["POSITION"]))?;
        budget.add_triangles((count(corners)? / 3).max(1))?;
    }
    let piece = |(object, primitive): (usize, _)| {
        let Placement { name, transform } = instances[object].1;
        let name = format!("{:.256}", name.unwrap_or_default());
        let triangles = file.triangles(primitive)?.into_iter().map(|triangle| transform.triangle(triangle)).collect();
        Ok(Piece { name, object, color: file.color(primitive), triangles })
    };
    primitives().map(piece).collect()
}

impl File {
    fn open(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        let (text, mut binary) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (bytes, Vec::new()) };
        let json: Value = serde_json::from_str(&decode_text(text)?)
            .map_err(|error| damaged("its JSON").at_line(error.line()).value(error))?;
        if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
            return Err(Diagnostic::new("this is not glTF version 2").cure("export it as glTF 2.0"));
        }
        let compresses = |name: &&Value| name.as_str().is_some_and(|name| name.ends_with("_compression"));
        if let Some(name) = items(&json["extensionsRequired"]).iter().find(compresses) {
            return Err(Diagnostic::new("compressed meshes are not read").value(name).cure("export it uncompressed"));
        }
        let buffers = items(&json["buffers"]).iter().map(|buffer| match buffer["uri"].as_str() {
            Some(uri) => read_buffer(uri, path),
            None => Ok(std::mem::take(&mut binary)),
        });
        Ok(Self { buffers: buffers.collect::<Result<_>>()?, json })
    }

    fn item(&self, list: &str, at: &Value) -> Result<&Value> {
        index(at).and_then(|at| self.json[list].get(at)).ok_or_else(|| damaged("an index").field(list).value(at))
    }

    fn visit<'f>(
        &'f self,
        nodes: &Value,
        outer: Placement<'f>,
        depth: usize,
        budget: &mut Budget,
        instances: &mut Vec<(&'f Value, Placement<'f>)>,
    ) -> Result<()> {
        for at in items(nodes) {
            budget.visit(depth)?;
            let node = self.item("nodes", at)?;
            let own_name = node["name"].as_str();
            let inner =
                Placement { name: own_name.or(outer.name), transform: outer.transform.after(node_transform(node)?) };
            if let Some(mesh) = node.get("mesh") {
                let mesh = self.item("meshes", mesh)?;
                instances.push((mesh, Placement { name: own_name.or(mesh["name"].as_str()).or(outer.name), ..inner }));
            }
            self.visit(&node["children"], inner, depth + 1, budget, instances)?;
        }
        Ok(())
    }

    fn triangles(&self, primitive: &Value) -> Result<Vec<[Vec3; 3]>> {
        let positions = self.accessor::<3>(&primitive["attributes"]["POSITION"])?;
        let corners: Vec<Vec3> = match primitive.get("indices") {
            Some(indices) => {
                let corner = |[at]: [f64; 1]| positions.get(at as usize).map(|&position| position.into());
                let corners: Option<_> = self.accessor(indices)?.into_iter().map(corner).collect();
                corners.ok_or_else(|| damaged("a vertex index"))?
            }
            None => positions.into_iter().map(Vec3::from).collect(),
        };
        Ok(match index(&primitive["mode"]) {
            None | Some(4) => corners.as_chunks().0.to_vec(),
            Some(5) => strip(&corners).collect(),
            Some(6) => fan(&corners).collect(),
            _ => Vec::new(),
        })
    }

    fn accessor<const N: usize>(&self, at: &Value) -> Result<Vec<[f64; N]>> {
        let accessor = self.item("accessors", at)?;
        let mut values = match accessor.get("bufferView") {
            Some(_) => self.view(accessor, accessor, count(accessor)?)?,
            None => vec![[0.0; N]; count(accessor)?],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let places = self.view(&sparse["indices"], &sparse["indices"], count(sparse)?)?;
            for ([place], value) in places.into_iter().zip(self.view(&sparse["values"], accessor, count(sparse)?)?) {
                *values.get_mut(place as usize).ok_or_else(|| damaged("a sparse index"))? = value;
            }
        }
        Ok(values)
    }

    /// Reads `count` values from the buffer view that `place` names, of the type that `kind` names.
    fn view<const N: usize>(&self, place: &Value, kind: &Value, count: usize) -> Result<Vec<[f64; N]>> {
        let view = self.item("bufferViews", &place["bufferView"])?;
        let (size, full_scale, decode): (usize, f64, Decode) = match index(&kind["componentType"]) {
            Some(5120) => (1, 127.0, |b| f64::from(b[0] as i8)),
            Some(5121) => (1, 255.0, |b| f64::from(b[0])),
            Some(5122) => (2, 32767.0, |b| f64::from(i16::from_le_bytes([b[0], b[1]]))),
            Some(5123) => (2, 65535.0, |b| f64::from(u16::from_le_bytes([b[0], b[1]]))),
            Some(5125) => (4, 1.0, |b| f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]]))),
            Some(5126) => (4, 1.0, |b| f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]]))),
            _ => return Err(damaged("a component type").value(&kind["componentType"])),
        };
        let divisor = if kind["normalized"] == true { full_scale } else { 1.0 };
        let stride = index(&view["byteStride"]).unwrap_or(0).max(N * size);
        let start = |of: &Value| index(&of["byteOffset"]).unwrap_or(0);
        let bytes = index(&view["buffer"])
            .and_then(|buffer| self.buffers.get(buffer)?.get(start(view)..)?.get(..index(&view["byteLength"])?))
            .and_then(|bytes| bytes.get(start(place)..));
        let records = bytes.unwrap_or_default().chunks(stride).filter(|record| record.len() >= N * size).take(count);
        let values: Vec<_> =
            records.map(|record| std::array::from_fn(|i| decode(&record[i * size..]) / divisor)).collect();
        if values.len() == count { Ok(values) } else { Err(damaged("the extent of a buffer view")) }
    }

    fn color(&self, primitive: &Value) -> Option<Color> {
        let material = self.item("materials", &primitive["material"]).ok()?;
        let [red, green, blue, opacity] = numbers(&material["pbrMetallicRoughness"]["baseColorFactor"]).ok()??;
        let srgb =
            |linear: f64| if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
        Some(color([srgb(red), srgb(green), srgb(blue), opacity]))
    }
}

/// The JSON and binary chunks of a `.glb` file, which follow its 12-byte header.
fn chunks(bytes: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut rest = bytes.get(12..).unwrap_or_default();
    let mut next = || {
        let length = u32::from_le_bytes(*rest.split_off(..8)?.first_chunk()?);
        rest.split_off(..length as usize).map(<[u8]>::to_vec)
    };
    Ok((next().ok_or_else(|| damaged("its first chunk"))?, next().unwrap_or_default()))
}

fn read_buffer(uri: &str, path: &Path) -> Result<Vec<u8>> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once("base64,")) {
        return base64::engine::general_purpose::STANDARD.decode(encoded).map_err(|_| damaged("an embedded buffer"));
    }
    let file = path.with_file_name(crate::robot::percent_decode(uri));
    if !file.is_file() {
        return Err(Diagnostic::new("this buffer is not a file beside the mesh").value(uri).cure("copy it there"));
    }
    read_bytes(&file)
}

fn node_transform(node: &Value) -> Result<Affine> {
    if let Some(entries) = numbers::<16>(&node["matrix"])? {
        return Ok(Affine::from_matrix(|row, column| entries[4 * column + row]));
    }
    let shift = numbers(&node["translation"])?.unwrap_or([0.0; 3]);
    let turn = numbers(&node["rotation"])?.and_then(|[x, y, z, w]| Quat::new(w, x, y, z).normalized());
    let scale = numbers(&node["scale"])?.unwrap_or([1.0; 3]);
    Ok(Affine::shift(shift.into()).after(Affine::turn(turn.unwrap_or_default())).after(Affine::scale(scale.into())))
}

fn numbers<const N: usize>(value: &Value) -> Result<Option<[f64; N]>> {
    let numbers: Vec<f64> = items(value).iter().filter_map(Value::as_f64).collect();
    match numbers.try_into() {
        Ok(numbers) => Ok(Some(numbers)),
        Err(_) if value.is_null() => Ok(None),
        Err(_) => Err(damaged("a list of numbers").value(value)),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn count(accessor: &Value) -> Result<usize> {
    let count = index(&accessor["count"]).filter(|&count| count <= 3 * MAX_TRIANGLES);
    count.ok_or_else(|| damaged("a count").value(&accessor["count"]))
}

fn damaged(part: &str) -> Diagnostic {
    Diagnostic::new(format!("the glTF file is damaged in {part}")).cure("export it again")
}
