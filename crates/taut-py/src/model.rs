//! What never changes in a world, and is shared by its copies.

use pyo3::prelude::*;
use taut_scene::{Assembly, AxisId, Body, Engine, Precision, Settings, SimError, Solver};

use crate::cameras::LazyRenderer;
use crate::dynamics::TreeCache;
use crate::refused;
use crate::scene::Scene;

/// A scene with its settings and precision.
#[pyclass(frozen, module = "taut._native")]
pub struct Model {
    pub scene: taut_scene::Scene,
    pub precision: Precision,
    /// In s.
    #[pyo3(get)]
    pub dt: f64,
    /// The axes that can move, which Python knows by their place here.
    pub axes: Vec<AxisId>,
    /// How many of the scene's last bodies were added while it ran.
    #[pyo3(get)]
    added_bodies: usize,
    pub trees: TreeCache,
    pub renderer: LazyRenderer,
}

impl Model {
    /// An engine at the scene's start, or at a keyframe.
    pub fn start(&self, keyframe: Option<&str>) -> Result<Box<dyn Engine>, SimError> {
        let mut scene = self.scene.clone();
        // They are added as they were the first time, so that the engine's snapshots fit.
        let added = scene.bodies.split_off(scene.bodies.len() - self.added_bodies);
        let mut engine = taut_dyn::start(&scene, self.precision)?;
        added.iter().try_for_each(|body| engine.add_body(body).map(drop))?;
        if let Some(name) = keyframe {
            let keyframes = &scene.rig.keyframes;
            let unknown = || {
                let cure = taut_formats::suggest(name, keyframes.iter().map(|keyframe| keyframe.name.as_str()));
                SimError::new(format!("there is no keyframe `{name}`; {cure}"))
            };
            // A scene that started there would merge its links with other rounding, and a pickle would not know.
            engine.set_keyframe(keyframes.iter().find(|keyframe| keyframe.name == name).ok_or_else(unknown)?)?;
        }
        Ok(engine)
    }

    pub fn with_body(&self, body: &Body) -> Self {
        let mut scene = self.scene.clone();
        scene.add_body(body.clone());
        let renderer = self.renderer.for_scene(&scene);
        Self {
            scene,
            renderer,
            trees: TreeCache::default(),
            axes: self.axes.clone(),
            added_bodies: self.added_bodies + 1,
            ..*self
        }
    }
}

/// The settings that override the scene's.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Overrides {
    dt: Option<f64>,
    substeps: Option<u32>,
    iterations: Option<u32>,
    solver: Option<String>,
    tolerance: Option<f64>,
    work_budget: Option<u32>,
    sleep: Option<bool>,
}

fn solver(name: &str) -> PyResult<Solver> {
    let unknown = || {
        let cure = taut_formats::suggest(name, Solver::ALL.map(Solver::name));
        refused(format!("solver = {name}: there is no such solver; {cure}"))
    };
    Solver::ALL.into_iter().find(|solver| solver.name() == name).ok_or_else(unknown)
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (scene, double, overrides, added_bodies = 0))]
    fn new(scene: &Scene, double: bool, overrides: Overrides, added_bodies: usize) -> PyResult<Self> {
        let mut given = Settings::default();
        given.substeps = overrides.substeps;
        given.iterations = overrides.iterations;
        given.tolerance = overrides.tolerance;
        given.work_budget = overrides.work_budget;
        given.sleep = overrides.sleep;
        given.solver = overrides.solver.as_deref().map(solver).transpose()?;
        let mut scene = taut_scene::Scene::clone(&scene.scene);
        scene.settings = given.or(scene.settings);
        scene.dt = overrides.dt.or(scene.dt);
        let assembly = Assembly::new(&scene).map_err(refused)?;
        let mut axes = Vec::new();
        for (index, joint) in scene.joints.iter().enumerate().filter(|&(index, _)| assembly.joints[index].is_some()) {
            let free = joint.axes.iter().enumerate().filter(|(_, axis)| axis.lower < axis.upper);
            axes.extend(free.map(|(axis, _)| AxisId { joint: index, axis }));
        }
        let precision = if double { Precision::F64 } else { Precision::F32 };
        let added_bodies = added_bodies.min(scene.bodies.len());
        Ok(Self {
            dt: scene.dt.unwrap_or(taut_scene::Scene::DEFAULT_DT),
            scene,
            precision,
            axes,
            added_bodies,
            trees: TreeCache::default(),
            renderer: LazyRenderer::default(),
        })
    }

    /// The precision, as pickles store it.
    #[getter]
    fn double(&self) -> bool {
        self.precision == Precision::F64
    }

    fn body_names(&self) -> Vec<&str> {
        self.scene.bodies.iter().map(|body| body.name.as_str()).collect()
    }

    fn joint_names(&self) -> Vec<String> {
        let name = |id: &AxisId| {
            let joint = &self.scene.joints[id.joint];
            match joint.kind.dofs() {
                [_] => joint.name.clone(),
                dofs => format!("{}.{}", joint.name, dofs[id.axis].name()),
            }
        };
        self.axes.iter().map(name).collect()
    }

    /// Of whole joints, welds included.
    fn all_joint_names(&self) -> Vec<&str> {
        self.scene.joints.iter().map(|joint| joint.name.as_str()).collect()
    }

    fn actuator_names(&self) -> Vec<&str> {
        self.scene.rig.actuators.iter().map(|actuator| actuator.name.as_str()).collect()
    }

    /// Each one's name, and how many numbers it gives.
    fn sensors(&self) -> Vec<(&str, usize)> {
        self.scene.rig.sensors.iter().map(|sensor| (sensor.name.as_str(), sensor.width())).collect()
    }

    /// Each one's name, width and height.
    fn cameras(&self) -> Vec<(&str, u32, u32)> {
        self.scene.rig.cameras.iter().map(|camera| (camera.name.as_str(), camera.size[0], camera.size[1])).collect()
    }

    fn keyframe_names(&self) -> Vec<&str> {
        self.scene.rig.keyframes.iter().map(|keyframe| keyframe.name.as_str()).collect()
    }

    fn control_limits(&self) -> Vec<[f64; 2]> {
        self.scene.rig.actuators.iter().map(|actuator| actuator.control_range).collect()
    }

    /// A row for each actuator, with a number for each axis.
    fn gear_ratios(&self) -> Vec<Vec<f64>> {
        let ratio =
            |terms: &[(AxisId, f64)], id| terms.iter().filter(|term| term.0 == id).fold(0.0, |sum, term| sum + term.1);
        let row = |terms| self.axes.iter().map(|&id| ratio(terms, id)).collect();
        self.scene.rig.actuators.iter().map(|actuator| row(&actuator.transmission)).collect()
    }

    fn joint_limits(&self) -> Vec<[f64; 2]> {
        let axes = self.axes.iter().map(|id| &self.scene.joints[id.joint].axes[id.axis]);
        axes.map(|axis| [axis.lower, axis.upper]).collect()
    }

    /// The scene with its settings, from which an equal model can be made.
    fn to_toml(&self) -> PyResult<String> {
        taut_formats::to_toml(&self.scene).map_err(refused)
    }
}
