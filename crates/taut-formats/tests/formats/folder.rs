//! Scratch folders of robot files, and checks on what is read from them.

use std::fs;
use std::path::PathBuf;

use taut_formats::{LoadOptions, Loaded, load};
use taut_scene::{Body, Scene, Vec3};
use tempfile::TempDir;

/// A cube of side 1 from the origin, with square faces.
pub const CUBE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n\
    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| _ = folder.put(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    #[track_caller]
    pub fn load(&self, name: &str) -> Loaded {
        load(self.path(name), &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn refusal(&self, name: &str) -> String {
        load(self.path(name), &LoadOptions::default()).map(|_| "read").unwrap_err().to_string()
    }
}

#[track_caller]
pub fn body<'s>(scene: &'s Scene, name: &str) -> &'s Body {
    &scene.bodies[scene.body_index(name).unwrap_or_else(|| panic!("no body {name}"))]
}

/// A joint's main axis in the world, as its parent has it.
pub fn axis(scene: &Scene, joint: usize) -> Vec3 {
    let joint = &scene.joints[joint];
    (scene.pose_of(joint.parent) * joint.parent_frame).rotation.rotate(Vec3::Z)
}

pub fn warnings(loaded: &Loaded) -> String {
    loaded.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f64; 3]) {
    assert!((actual - expected.into()).length() < 1e-9, "{actual:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_says(message: &str, words: &[&str]) {
    for word in words {
        assert!(message.contains(word), "{word:?} is not in {message:?}");
    }
}
