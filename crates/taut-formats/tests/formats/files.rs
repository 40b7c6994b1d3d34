use std::fs;
use std::io::Write;

use taut_formats::{LoadOptions, OutputFile, StateLog, decode_text, fits, load};
use taut_scene::{Body, BodyState, Pose, Scene, SimError, Simulator};

use crate::folder::{Folder, assert_says, warnings};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let robot =
        |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?><robot><link name='Fuß'/></robot>");
    let folder = Folder::with(&[]);
    for bytes in [
        latin1(&robot("ISO-8859-1")),
        utf16(&robot("UTF-16"), u16::to_be_bytes),
        utf16(&format!("\u{feff}{}", robot("UTF-8")), u16::to_le_bytes),
        robot("UTF-16").into(),
    ] {
        folder.put("r.urdf", bytes);
        assert_eq!(folder.load("r.urdf").scene.bodies[0].name, "Fuß");
    }
}

#[test]
fn bytes_that_are_not_utf8_matter_only_in_a_name() {
    let folder = Folder::with(&[]);
    folder.put("comment.toml", latin1("# Zürich\nground = true"));
    folder.put("name.toml", latin1("[[body]]\nname = 'Fuß'\nbox = 1"));
    assert_eq!(warnings(&folder.load("comment.toml")), "");
    assert_says(&warnings(&folder.load("name.toml")), &["name.toml", "save the file as UTF-8"]);
}

#[test]
fn only_a_star_is_special_in_a_pattern() {
    assert!(fits("*_knee*", "l_knee") && fits("a?[0]", "a?[0]"));
    assert!(!fits("a?", "ab") && !fits("a*a", "a"));
}

#[test]
fn every_usual_encoding_gives_the_same_text() {
    let saved = "\u{feff}name = \"Zürich\"\r\n";
    for bytes in [saved.into(), utf16(saved, u16::to_le_bytes), utf16(saved, u16::to_be_bytes)] {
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
    let path = folder.path().join("log.csv");
    let mut scene = Scene::default();
    scene.bodies = vec![Body::fixed("floor"), Body::dynamic("a,\"b\""), Body::dynamic("=1+1")];
    let mut log = StateLog::create(&path, &scene).unwrap();
    log.record(0.5, &Still).unwrap();
    log.commit().unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let rows: Vec<&str> = text.lines().skip(1).collect();
    assert!(rows[0].starts_with("0.5,\"a,\"\"b\"\"\",0.30000000000000004,1e-300,0.0,1.0,"), "{text}");
    assert!(rows.len() == 2 && rows[1].starts_with("0.5,'=1+1,"), "{text}");
}
