//! What never changes in a world, and is shared by its copies.

use pyo3::prelude::*;
use taut::Axis;
use taut_scene::{AxisId, Settings, Solver};

use crate::engine::JointAxis;
use crate::linkage::Linkage;
use crate::refused;
use crate::scene::Scene;

/// A scene with its settings and precision.
#[pyclass(frozen, module = "taut._native")]
pub struct Model {
    pub scene: taut_scene::Scene,
    #[pyo3(get)]
    pub double: bool,
    /// In s.
    #[pyo3(get)]
    pub dt: f64,
    /// The axes that can move, which Python knows by their place here.
    pub axes: Vec<JointAxis>,
    pub linkage: Linkage,
}

/// The settings that override the scene's.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Overrides {
    dt: Option<f64>,
    substeps: Option<u32>,
    iterations: Option<u32>,
    solver: Option<String>,
    sleep: Option<bool>,
}

fn solver(name: &str) -> PyResult<Solver> {
    let unknown = || {
        let cure = taut_formats::suggest(name, Solver::ALL.map(Solver::name));
        refused(format!("solver = {name}: there is no such solver; {cure}"))
    };
    Solver::ALL.into_iter().find(|solver| solver.name() == name).ok_or_else(unknown)
}

fn axis_name(axis: Axis) -> &'static str {
    ["x", "y", "z", "rx", "ry", "rz"][axis as usize]
}

impl Model {
    fn axis(&self, id: AxisId) -> &taut_scene::Axis {
        &self.scene.joints[id.joint].axes[id.axis]
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(scene: &Scene, double: bool, overrides: Overrides) -> PyResult<Self> {
        let (mut scene, mut given) = (taut_scene::Scene::clone(&scene.scene), Settings::default());
        (given.substeps, given.iterations, given.sleep) = (overrides.substeps, overrides.iterations, overrides.sleep);
        given.solver = overrides.solver.as_deref().map(solver).transpose()?;
        (scene.settings, scene.dt) = (given.or(scene.settings), overrides.dt.or(scene.dt));
        let linkage = Linkage::new(&scene).map_err(refused)?;
        let mut axes = Vec::new();
        for (index, joint) in scene.joints.iter().enumerate() {
            let free = joint.axes.iter().enumerate().filter(|(_, axis)| axis.lower < axis.upper);
            axes.extend(free.map(|(axis, _)| JointAxis { id: AxisId { joint: index, axis }, kind: joint.kind }));
        }
        axes.retain(|axis| linkage.can_move(axis.id.joint));
        Ok(Self { dt: scene.dt.unwrap_or(taut_scene::Scene::DEFAULT_DT), scene, double, axes, linkage })
    }

    fn body_names(&self) -> Vec<&str> {
        self.scene.bodies.iter().map(|body| body.name.as_str()).collect()
    }

    fn joint_names(&self) -> Vec<String> {
        let name = |&JointAxis { id, kind }: &JointAxis| match (&self.scene.joints[id.joint].name, kind.axis_count()) {
            (joint, 1) => joint.clone(),
            (joint, _) => format!("{joint}.{}", axis_name(taut::scene::axes(kind)[id.axis])),
        };
        self.axes.iter().map(name).collect()
    }

    fn joint_limits(&self) -> Vec<[f64; 2]> {
        self.axes.iter().map(|axis| self.axis(axis.id)).map(|axis| [axis.lower, axis.upper]).collect()
    }

    /// The scene with its settings, from which an equal model can be made.
    fn to_toml(&self) -> PyResult<String> {
        taut_formats::to_toml(&self.scene).map_err(refused)
    }
}
