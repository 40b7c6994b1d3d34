//! Scenes from files and text.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use taut_cli::internal::SceneArgs;
use taut_formats::{LoadOptions, Loaded};

use crate::{refused, texts};

/// A scene that has been read and checked.
#[pyclass(frozen, module = "taut._native")]
pub struct Scene {
    pub scene: Arc<taut_scene::Scene>,
    #[pyo3(get)]
    pub warnings: Vec<String>,
}

/// The keyword arguments of `taut.load`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    keyframe: Option<String>,
    joints: Vec<(String, f64)>,
    lock: Vec<String>,
    fixed_base: bool,
    ground: bool,
    ideal: bool,
    search_path: Vec<PathBuf>,
    self_collide: bool,
    decompose: bool,
}

impl From<Loaded> for Scene {
    fn from(loaded: Loaded) -> Self {
        Self { warnings: texts(&loaded.warnings), scene: Arc::new(loaded.scene) }
    }
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, reading: Reading) -> PyResult<Self> {
        let Reading { keyframe, joints: joint, lock, fixed_base, ground, ideal, search_path, self_collide, decompose } =
            reading;
        let args = SceneArgs {
            keyframe,
            joint,
            lock,
            fixed_base,
            ground,
            ideal,
            search_path,
            self_collide,
            decompose,
            ..SceneArgs::default()
        };
        let in_keywords = |message: String| {
            let flags = ["joint", "lock", "keyframe"].into_iter();
            flags.fold(message, |message, flag| message.replace(&format!(": --{flag} "), &format!(": {flag} ")))
        };
        py.detach(|| args.load(&path).map(Self::from).map_err(|error| refused(in_keywords(error.to_string()))))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: &str, folder: PathBuf) -> PyResult<Self> {
        py.detach(|| taut_formats::from_toml(text, folder, &LoadOptions::default())).map(Self::from).map_err(refused)
    }

    fn to_toml(&self) -> PyResult<String> {
        taut_formats::to_toml(&self.scene).map_err(refused)
    }

    /// Returns the warnings.
    fn save(&self, path: PathBuf) -> PyResult<Vec<String>> {
        match taut_formats::extension(&path).as_str() {
            "toml" => taut_formats::write_file(&path, self.to_toml()?).map(|()| Vec::new()).map_err(refused),
            "sdf" | "world" => taut_formats::write_sdf(&self.scene, &path).map(texts).map_err(refused),
            _ => Err(refused(format!("{}: a scene cannot be saved so; name a .toml or .sdf file", path.display()))),
        }
    }
}
