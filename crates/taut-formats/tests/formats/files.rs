use std::fs;
use std::io::Write;

use taut_formats::{LoadOptions, OutputFile, StateLog, decode_text, load};
use taut_scene::{Body, BodyState, Pose, Scene, SimError, Simulator};

#[test]
fn every_usual_encoding_gives_the_same_text() {
    let saved = "\u{feff}name = \"Zürich\"\r\n";
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let latin1 = saved.chars().skip(1).map(|c| c as u8).collect();
    let marked = [saved.into(), utf16(saved, u16::to_le_bytes), utf16(saved, u16::to_be_bytes)];
    for bytes in marked.into_iter().chain([utf16(&saved[3..], u16::to_le_bytes), latin1]) {
        assert_eq!(decode_text(bytes).unwrap(), "name = \"Zürich\"\n");
    }
    assert!(decode_text(vec![0x89, b'P', b'N', b'G', 0, 0]).unwrap_err().to_string().contains("not text"));
}

#[test]
fn extension_is_read_in_any_case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my scene.TOML");
    fs::write(&path, "ground = true").unwrap();
    assert_eq!(load(&path, &LoadOptions::default()).unwrap().scene.bodies.len(), 1);
}

#[test]
fn abandoned_output_leaves_the_earlier_file_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    fs::write(&path, "earlier").unwrap();
    for (commit, expected) in [(false, "earlier"), (true, "later")] {
        let mut file = OutputFile::create(&path).unwrap();
        file.write_all(b"later").unwrap();
        if commit {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

struct Still;

impl Simulator for Still {
    fn step(&mut self, _dt: f64) -> Result<(), SimError> {
        Ok(())
    }

    fn body_count(&self) -> usize {
        3
    }

    fn body_state(&self, _body: usize) -> BodyState {
        BodyState { pose: Pose::at([0.1 + 0.2, 1e-300, 0.0]), ..BodyState::default() }
    }
}

#[test]
fn log_keeps_every_digit_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut scene) = (folder.path().join("log.csv"), Scene::default());
    scene.bodies = vec![Body::fixed("floor"), Body::dynamic("a,\"b\""), Body::dynamic("=1+1")];
    let mut log = StateLog::create(&path, &scene).unwrap();
    log.record(0.5, &Still).unwrap();
    log.commit().unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let rows: Vec<&str> = text.lines().skip(1).collect();
    assert!(rows[0].starts_with("0.5,\"a,\"\"b\"\"\",0.30000000000000004,1e-300,0.0,1.0,"), "{text}");
    assert!(rows.len() == 2 && rows[1].starts_with("0.5,'=1+1,"), "{text}");
}
