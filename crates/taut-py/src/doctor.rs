//! The doctor.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use taut_doctor::{Doctor, Limits, Patient, Precision};

use crate::refused;
use crate::scene::Scene;
use crate::worlds::Worlds;

/// A scene, or a lone world as it now is.
#[derive(FromPyObject)]
pub enum Subject<'py> {
    Scene(PyRef<'py, Scene>),
    World(PyRef<'py, Worlds>),
}

fn limits(given: BTreeMap<String, f64>) -> PyResult<Limits> {
    let mut limits = Limits::default();
    let Limits { stretch, penetration, patience, energy, jitter, energy_loss, momentum, angle, .. } = &mut limits;
    let mut known = BTreeMap::from([
        ("stretch", stretch),
        ("penetration", penetration),
        ("patience", patience),
        ("energy", energy),
        ("jitter", jitter),
        ("energy_loss", energy_loss),
        ("momentum", momentum),
        ("angle", angle),
    ]);
    for (name, value) in given {
        let cure = taut_formats::suggest(&name, known.keys().copied());
        **known.get_mut(name.as_str()).ok_or_else(|| refused(format!("there is no limit `{name}`; {cure}")))? = value;
    }
    Ok(limits)
}

/// What the doctor found.
#[pyclass(frozen, module = "taut._native")]
pub struct Diagnosis(taut_doctor::Diagnosis);

#[pymethods]
impl Diagnosis {
    #[new]
    fn new(
        py: Python<'_>,
        subject: Subject<'_>,
        duration: Option<f64>,
        time_limit: f64,
        limits: BTreeMap<String, f64>,
    ) -> PyResult<Self> {
        let patient = match subject {
            Subject::Scene(scene) => Patient::scene(&scene.scene, Precision::F32),
            Subject::World(worlds) => worlds.patient(),
        };
        let patient = patient.map_err(refused)?;
        let mut interrupt = Ok(());
        let time_limit = Duration::try_from_secs_f64(time_limit).unwrap_or(Duration::MAX);
        let doctor = Doctor::new().with_limits(self::limits(limits)?).with_time_limit(time_limit);
        let doctor = duration.into_iter().fold(doctor, Doctor::with_duration);
        let diagnosis = py.detach(|| {
            doctor.examine_with(&patient, |_| {
                if interrupt.is_ok() {
                    interrupt = Python::attach(|py| py.check_signals());
                }
                if interrupt.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        interrupt.and(diagnosis.map(Self).map_err(refused))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn json(&self) -> String {
        self.0.json()
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.0.html("Diagnosis")).map_err(refused)
    }

    /// The cured scene, and whether it is to run in double precision.
    fn cure(&self) -> Option<(Scene, bool)> {
        let cure = self.0.cure.as_ref()?;
        let mut scene = cure.scene();
        scene.settings.threads = None;
        Some((Scene { scene: Arc::new(scene), warnings: Vec::new() }, cure.tuning.precision == Precision::F64))
    }
}
