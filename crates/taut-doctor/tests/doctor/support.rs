//! Examines scenes, and runs cures afresh.

use taut::scene::Simulation;
use taut_doctor::{Cure, Diagnosis, Doctor, Patient, Precision};
use taut_scene::{Scene, Simulator};

pub fn examine_by(doctor: &Doctor, scene: &Scene) -> Diagnosis {
    doctor.examine(&Patient::scene(scene, Precision::F32).unwrap()).unwrap()
}

pub fn examine(scene: &Scene) -> Diagnosis {
    examine_by(&Doctor::new().with_threads(1), scene)
}

pub fn cures(diagnosis: &Diagnosis) -> impl Iterator<Item = &Cure> {
    let best = [&diagnosis.cure, &diagnosis.same_solver, &diagnosis.cheapest];
    best.into_iter().flatten().chain(&diagnosis.alternatives)
}

/// The cured scene, as it reads back from a file.
pub fn saved(cure: &Cure) -> Scene {
    let text = taut_formats::to_toml(&cure.scene()).unwrap();
    taut_formats::from_toml(&text, "", &taut_formats::LoadOptions::default()).unwrap().scene
}

/// Runs a scene with no doctor, and shows `watch` every step.
pub fn run(scene: &Scene, mut watch: impl FnMut(&Simulation)) {
    let mut simulation = Simulation::new(scene).unwrap();
    let dt = scene.dt.unwrap_or(Scene::DEFAULT_DT);
    for _ in 0..(scene.duration.unwrap() / dt).round() as u32 {
        simulation.step(dt).unwrap();
        watch(&simulation);
    }
}
