//! `taut hair`, and hair in scenes.

use std::fs;
use std::io::Write;

use taut_scene::Groom;

use crate::support::{Folder, assert_close, number};

/// A folder whose `a.tfx` has three hanging strands of four points, in centimetres.
fn with_groom() -> Folder {
    let folder = Folder::empty();
    let mut groom = Groom::default();
    for x in [0.0, 5.0, 10.0] {
        groom.add_strand((0..4u8).map(|i| [x, 100.0 - 10.0 * f32::from(i), 10.0]), 2).unwrap();
    }
    taut_formats::write_groom(&groom, place(&folder, "a.tfx")).unwrap();
    folder
}

fn place(folder: &Folder, name: &str) -> std::path::PathBuf {
    folder.command("").get_current_dir().unwrap().join(name)
}

#[test]
fn the_dump_is_an_array_of_the_frames_asked_for_with_roots_on_the_bowed_head() {
    let folder = with_groom();
    let flags = "--scale 0.01 --motion nod --pivot 0,1,0 --duration 2 --rate 50 --dump a.npy --dump-from 1.9";
    let result = folder.json(&format!("hair a.tfx a.tfx --recipe long,spikes {flags} --png a.png --png-size 64x64"));
    assert_eq!((number(&result["guides"]), number(&result["vertices"])), (6.0, 24.0));
    assert!(number(&result["step_ms"]["mean"]) > 0.0 && place(&folder, "a.png").exists());
    let bytes = fs::read(place(&folder, "a.npy")).unwrap();
    let (header, data) = bytes.split_at(10 + usize::from(bytes[8]));
    assert!(String::from_utf8_lossy(header).contains("'shape': (6, 6, 4, 3)") && data.len() == 6 * 6 * 4 * 3 * 4);
    let root_y = f32::from_le_bytes(data[4..8].try_into().unwrap());
    assert_close(root_y.into(), 1.0 + 0.1 * 70f64.to_radians().sin(), 1e-6);
}

#[test]
fn the_jitter_check_passes_at_rest_and_fails_while_hair_swings() {
    let folder = with_groom();
    let command = "hair a.tfx --scale 0.01 --motion shake --jitter-check";
    assert_eq!(number(&folder.json(&format!("{command} --collider sphere:0,0.8,0,0.1"))["jitter"]["percent"]), 0.0);
    folder.exits(1, &format!("{command} --duration 1"));
}

#[test]
fn without_an_adapter_the_gpu_back_end_names_the_cpu_s_and_writes_nothing() {
    let folder = with_groom();
    // The command is built without OpenGL.
    let output = folder.command("hair a.tfx --backend gpu --dump a.npy").env("WGPU_BACKEND", "gl").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("no GPU adapter") && message.contains("--backend cpu"), "{message}");
    assert_eq!((output.status.code(), folder.file_count()), (Some(2), 1));
}

#[test]
fn the_gpu_dumps_what_the_cpu_does() {
    if let Err(error) = taut_hair_gpu::wgpu31::Gpu::new() {
        assert!(std::env::var_os("TAUT_REQUIRE_GPU").is_none(), "TAUT_REQUIRE_GPU is set, but {error}");
        return std::io::stderr().write_all(format!("skipped the GPU's dump: {error}\n").as_bytes()).unwrap();
    }
    let folder = with_groom();
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        let flags = "--scale 0.01 --model tressfx --motion nod --duration 0.5 --dump a.npy --dump-from 0.4";
        let result = folder.json(&format!("hair a.tfx {flags} --backend {backend}"));
        assert_eq!(result["adapter"].is_string(), backend == "gpu");
        let bytes = fs::read(place(&folder, "a.npy")).unwrap();
        let numbers = bytes[10 + usize::from(bytes[8])..].as_chunks().0.iter();
        numbers.map(|&number| f32::from_le_bytes(number).into()).collect::<Vec<f64>>()
    });
    assert_eq!((cpu.len(), gpu.len()), (7 * 3 * 4 * 3, 7 * 3 * 4 * 3));
    cpu.into_iter().zip(gpu).for_each(|(cpu, gpu)| assert_close(gpu, cpu, 1e-4));
}

#[test]
fn centimetres_and_idle_settings_get_a_warning() {
    let warnings = with_groom().json("hair a.tfx --duration 0 --set vsp_coeff=0.5")["warnings"].to_string();
    assert!(warnings.contains("--scale 0.01") && warnings.contains("vsp_coeff has no effect"), "{warnings}");
}

#[test]
fn bad_input_is_refused_with_its_cure_and_writes_nothing() {
    let folder = with_groom();
    fs::write(place(&folder, "cut.tfx"), &fs::read(place(&folder, "a.tfx")).unwrap()[..200]).unwrap();
    let faults = [
        ("cut.tfx", "cut.tfx"),
        ("a.tfx --set stifness=3", "`stiffness`"),
        ("a.tfx --set damping=2", "from 0 to 1"),
        ("a.tfx --recipe fur,long", "one for each"),
        ("a.tfx --collider sphere:0,0,1", "sphere:X,Y,Z,R"),
        ("a.tfx --collider sphere:0,0,0,-1", "radius"),
        ("ponytail", "taut view ponytail"),
        ("a.tfx --dump-from 9", "after the end"),
        ("a.tfx --write a.tfx", "another file"),
        ("a.tfx --rate 1e9", "over the limit of 50 GB"),
    ];
    for (words, cure) in faults {
        let message = folder.refusal(&format!("hair {words} --dump a.npy"));
        assert!(message.contains(cure), "{message}");
    }
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn a_scene_s_hair_is_drawn_and_leaves_its_bodies_alone() {
    let bald = "ground = true\n[[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 0, 0.3]\n";
    let hairy = format!("{bald}[[hair]]\nbody = 'ball'\ngrow = {{ sphere = 0.1, strands = 50, length = 0.1 }}\n");
    let [bald, hairy] = [bald, &hairy].map(|text| {
        let folder = Folder::with_scene(text);
        let hash = folder.json("run scene.toml --duration 0.5 --png a.png --png-size 64x64")["state_hash"].clone();
        (hash, fs::read(place(&folder, "a.png")).unwrap())
    });
    assert!(bald.0 == hairy.0 && bald.1 != hairy.1);
}
