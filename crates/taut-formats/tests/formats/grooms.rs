//! Groom files, and hair in scene files.

use std::path::Path;

use taut_formats::{
    LoadOptions, Result, from_toml, read_groom, read_groom_skin, read_skinned_mesh, to_toml, write_groom,
};
use taut_scene::{Groom, HairModel, Scene};

fn read<T>(name: &str, bytes: &[u8], reader: impl Fn(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    reader(&folder.path().join(name))
}

fn groom(name: &str, bytes: &[u8]) -> Result<Groom> {
    read(name, bytes, |path| read_groom(path))
}

fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// A header of this length that starts with these words, then the numbers 0, 1, 2 and so on.
fn file(header: &[u32], length: usize, between: &[u8], numbers: u16) -> Vec<u8> {
    let mut bytes = words(header.iter().copied());
    bytes.resize(length, 0);
    [bytes, between.to_vec(), words((0..numbers).map(|number| f32::from(number).to_bits()))].concat()
}

fn version_3(strands: u32) -> Vec<u8> {
    let mut header = [0; 37];
    [header[0], header[1], header[2], header[4], header[36]] = [3f32.to_bits(), strands, 8, 1, 296];
    file(&header, 296, &[], 48)
}

/// Strands of two and of five points.
fn unequal(strands: u32) -> Vec<u8> {
    file(&[u32::from_le_bytes(*b"HAIR"), strands, 7, 3], 128, &[1, 0, 4, 0], 21)
}

fn written(groom: &Groom) -> Vec<u8> {
    read("out.tfx", &[], |path| write_groom(groom, path).map(|()| std::fs::read(path).unwrap())).unwrap()
}

#[test]
fn version_3_pins_both_ends_and_survives_being_written_as_version_4() {
    let mut old = groom("OLD HAIR.TFX", &version_3(2)).unwrap();
    assert_eq!(old.strand(1)[0], [24.0, 25.0, 26.0]);
    assert_eq!(old.pinned()[..8], [true, true, false, false, false, false, true, true]);
    old.uvs = vec![[0.25, 0.5], [0.75, 1.0]];
    let bytes = written(&old);
    assert_eq!(bytes[..20], words([4f32.to_bits(), 2, 8, 160, 416]));
    assert_eq!(groom("new.tfx", &bytes).unwrap(), old);
}

#[test]
fn unequal_strands_are_read_as_they_are_and_written_resampled() {
    let given = groom("a.hair", &unequal(2)).unwrap();
    assert_eq!((given.strand(0).len(), given.strand(1)[4], given.root_pins(1)), (2, [18.0, 19.0, 20.0], 1));
    let even = groom("a.tfx", &written(&given)).unwrap();
    assert_eq!((even.points().len(), even.strand(0)[7]), (16, [3.0, 4.0, 5.0]));
    assert!((even.strand_length(1) - given.strand_length(1)).abs() < 1e-4);
}

fn bones(count: u32) -> Vec<u8> {
    let weights = [1, 0, 0, 0.8f32.to_bits(), u32::MAX, 0, u32::MAX, 0, u32::MAX, 0];
    [words([count, 0, 6]), b"a jaw\0".to_vec(), words(weights)].concat()
}

#[test]
fn every_cut_and_every_huge_count_is_refused_by_name() {
    let files = [("a.tfx", version_3 as fn(u32) -> Vec<u8>, 2), ("a.hair", unequal, 2), ("a.tfxbone", bones, 1)];
    for (name, make, count) in files {
        let reader = |path: &Path| {
            if name == "a.tfxbone" { read_groom_skin(path).map(drop) } else { read_groom(path).map(drop) }
        };
        read(name, &make(count), reader).unwrap();
        let cuts = (0..make(count).len()).step_by(3).map(|length| make(count)[..length].to_vec());
        for bytes in cuts.chain([make(1_000_000_000), make(u32::MAX)]) {
            assert!(read(name, &bytes, reader).unwrap_err().to_string().contains(name));
        }
    }
    let skin = read("a.tfxbone", &bones(1), |path| read_groom_skin(path)).unwrap();
    assert_eq!((skin.bones[0].as_str(), skin.weights[0][..2].to_vec()), ("a jaw", vec![(0, 0.8), (0, 0.0)]));
}

const MESH: &str = "# A triangle\nnumOfBones 1\n0 left hand\nnumOfVertices 3\n0 0 0 0 0 0 1 0 0 0 0 1 0 0 0\n\
    1 1e0 0 0 0 0 1 0 0 0 0 0.85 0 0 0\n2 0 1 0 0 0 1 0 -1 0 0 1 0 0 0\nnumOfTriangles 1\n0 0 1 2\n";

#[test]
fn a_skinned_mesh_reads_from_any_text_and_its_faults_name_their_line() {
    let mesh = |text: &str| read("a.tfxmesh", text.as_bytes(), |path| read_skinned_mesh(path));
    let (triangle, skin) = mesh(&format!("\u{feff}{}", MESH.replace('\n', " \r\n"))).unwrap();
    assert_eq!((triangle.vertices[1].x, skin.bones[0].as_str(), skin.weights[1][0]), (1.0, "left hand", (0, 0.85)));
    for (good, bad, line) in [("0 0 1 2", "0 0 1 3", 9), ("1e0", "nan", 6), ("Triangles 1", "Triangles 1000000000", 8)]
    {
        assert_eq!(mesh(&MESH.replace(good, bad)).unwrap_err().line(), Some(line));
    }
}

fn scene(text: &str) -> Result<Scene> {
    from_toml(text, "", &LoadOptions::default()).map(|loaded| loaded.scene)
}

const HAIRY: &str = "gravity = [0, 0, -1.6]\n[[body]]\nname = 'head'\nsphere = 0.1\n\
    [[hair]]\nbody = 'head'\nrecipe = 'long'\nsleep = false\nwind_direction = [0, 1, 0]\n\
    grow = { sphere = 0.1, strands = 5, gather = [-0.1, 0, 0], spread = '30 deg' }\n\
    [[hair]]\nmodel = 'tressfx'\nposition = [1, 0, 0]\nstrands = [{ points = [[0, 0, 0], [0.1, 0, 0]] }]\n";

#[test]
fn hair_in_a_scene_is_read_and_written_back_exactly() {
    let read = scene(HAIRY).unwrap();
    let [grown, listed] = &read.hair[..] else { panic!("there are two patches") };
    assert_eq!((grown.body, grown.settings.gravity, grown.settings.sleep), (Some(0), 1.6, false));
    assert!((0..5).all(|strand| grown.groom.strand(strand)[0][2] > 0.086 && grown.groom.pinned()[16 * strand + 15]));
    assert_eq!((listed.body, listed.settings.model, listed.settings.gravity), (None, HairModel::Tressfx, 0.09));
    assert_eq!(scene(&to_toml(&read).unwrap()).unwrap().hair, read.hair);
}

#[test]
fn faults_in_a_scene_s_hair_name_their_line_and_cure() {
    let faults = [
        ("sleep = false", "dampin = 1", 8, "`damping`"),
        ("sleep = false", "damping = 2", 8, "from 0 to 1"),
        ("sleep = false", "vsp_coeff = 1", 8, "other `model`"),
        ("'long'", "'curly'", 7, "spikes"),
        ("strands = 5", "strands = 1000000000", 10, "at most"),
        ("'30 deg'", "1e-9", 10, "widen"),
    ];
    for (good, bad, line, cure) in faults {
        let error = scene(&HAIRY.replace(good, bad)).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(cure), "{error}");
    }
}
