//! Seeded mutation fuzzing: a damaged file is refused or read as a valid scene, and never panics.
//!
//! Set `TAUT_FUZZ_ROUNDS` for a longer run.

use std::panic::catch_unwind;

use taut_formats::{LoadOptions, load, read_mesh, write_sdf};

use crate::folder::{CUBE_OBJ, Folder};
use crate::meshes::{binary_stl, collada, cube, gltf, text_stl};
use crate::sdf_writer::MACHINE;

const HOSTILE_WORDS: [&str; 20] = [
    "",
    "0",
    "-1",
    "1e308",
    "-1e308",
    "1e-320",
    "1e160",
    "nan",
    "inf",
    "4294967295",
    "18446744073709551615",
    "world",
    "__model__",
    "::",
    "é",
    "&#0;",
    "${x}",
    "$(optenv A",
    "..",
    "true",
];

struct Random(u64);

impl Random {
    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as usize) % bound.max(1)
    }
}

/// Mostly swaps words and lines, which keeps the markup sound and so reaches the readers behind the parser.
fn damage(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"._-".contains(byte);
    let by_line = random.below(4) == 0;
    let mut parts: Vec<Vec<u8>> =
        bytes.split_inclusive(|byte| if by_line { *byte == b'\n' } else { ends_word(byte) }).map(Vec::from).collect();
    let long: Vec<usize> = (0..parts.len()).filter(|&index| parts[index].len() > 1).collect();
    if long.is_empty() {
        return bytes.to_vec();
    }
    let [at, from] = [(); 2].map(|()| long[random.below(long.len())]);
    let other = parts[from][..parts[from].len() - 1].to_vec();
    let end = parts[at].len() - 1;
    match random.below(12) {
        0 => parts.truncate(at),
        1 => parts[at][random.below(end)] = random.below(256) as u8,
        2..6 => drop(parts[at].splice(..end, other)),
        _ => drop(parts[at].splice(..end, HOSTILE_WORDS[random.below(HOSTILE_WORDS.len())].bytes())),
    }
    parts.concat()
}

#[test]
fn damaged_files_never_panic() {
    let rounds: u64 = std::env::var("TAUT_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let samples = [
        ("f.sdf", MACHINE.into()),
        ("f.urdf", include_str!("samples/arm.urdf").into()),
        ("f.xml", include_str!("samples/arm.xml").into()),
        ("f.xml", include_str!("samples/copies.xml").into()),
        ("f.sdf", include_str!("samples/sensors.sdf").into()),
        ("f.urdf", include_str!("samples/for_mujoco.urdf").into()),
        ("f.obj", CUBE_OBJ.into()),
        ("f.stl", binary_stl(&cube())),
        ("f.stl", text_stl(&cube()).into()),
        ("f.dae", collada("<rotate>0 0 1 9</rotate>").into()),
        ("f.gltf", gltf().0.into()),
        ("f.glb", gltf().1),
    ];
    let folder = Folder::with(&[("cube.obj", CUBE_OBJ), ("arm.xml", include_str!("samples/arm.xml"))]);
    let output = folder.path("out.sdf");
    for (name, sample) in samples.iter().filter(|(name, _)| name.ends_with("df") || name.ends_with("xml")) {
        folder.put(name, sample);
        folder.load(name);
    }
    for (seed, (name, sample)) in (0..rounds).flat_map(|seed| samples.iter().map(move |sample| (seed, sample))) {
        let mut random = Random(seed);
        let bytes = (0..=random.below(3)).fold(Vec::clone(sample), |bytes, _| damage(&bytes, &mut random));
        let path = folder.put(name, &bytes);
        let outcome = catch_unwind(|| {
            if !name.ends_with("df") && !name.ends_with("xml") {
                return read_mesh(&path)
                    .into_iter()
                    .for_each(|mesh| assert!(mesh.vertices.iter().all(|vertex| vertex.is_finite())));
            }
            let Ok(loaded) = load(&path, &LoadOptions::default()) else { return };
            loaded.scene.validate().unwrap();
            if write_sdf(&loaded.scene, &output).is_ok() {
                load(&output, &LoadOptions::default()).unwrap();
            }
        });
        assert!(outcome.is_ok(), "seed {seed} of {name}:\n{}", String::from_utf8_lossy(&bytes));
    }
}
