//! The project settings that the server reads.

use godot::classes::Engine;
use godot::prelude::*;
use taut::Settings;

use super::later::report;
use crate::engine::call;

const THREADS: &str = "physics/taut_3d/threads";
const TOLERANCE: &str = "physics/taut_3d/tolerance";
const WORK_BUDGET: &str = "physics/taut_3d/work_budget";
pub const SLEEP_THRESHOLD: &str = "physics/taut_3d/sleep_threshold";
/// In m/s. It is Jolt's, and under that of Godot Physics, so nothing sleeps that was awake before.
pub const DEFAULT_SLEEP_THRESHOLD: f64 = 0.03;

fn project() -> Option<Gd<Object>> {
    Engine::singleton().get_singleton("ProjectSettings")
}

/// Lists them in the editor's project settings.
pub fn declare() {
    let defaults = Settings::default();
    let project = project();
    for (name, default, range) in [
        (THREADS, 0.to_variant(), "0,64,1"),
        (TOLERANCE, 0.01.to_variant(), "0.0001,1,0.0001"),
        (SLEEP_THRESHOLD, DEFAULT_SLEEP_THRESHOLD.to_variant(), "0,1,0.001,suffix:m/s"),
        (WORK_BUDGET, defaults.work_budget().to_variant(), "1000,10000000,1000"),
    ] {
        if !call!(project, "has_setting", name).booleanize() {
            call!(project, "set_setting", name, default);
        }
        let mut info = VarDictionary::new();
        info.set("name", name);
        info.set("type", default.get_type().ord());
        info.set("hint", godot::register::info::PropertyHint::RANGE.ord());
        info.set("hint_string", range);
        call!(project, "set_initial_value", name, default);
        call!(project, "add_property_info", info);
    }
}

pub fn number(name: &str) -> Option<f64> {
    let project = project();
    let is_set = call!(project, "has_setting", name).booleanize();
    is_set.then(|| call!(project, "get_setting_with_override", name))?.try_to_relaxed().ok()
}

/// For a new space, which has no gravity until its `World3D` gives it the project's.
pub fn of_project() -> Settings {
    let defaults = Settings::default().with_gravity([0.0; 3]);
    let chosen = defaults
        .clone()
        .with_threads(number(THREADS).map_or(defaults.threads(), |threads| threads as usize))
        .with_tolerance(number(TOLERANCE).map_or(defaults.tolerance(), |tolerance| tolerance as f32))
        .with_work_budget(number(WORK_BUDGET).map_or(defaults.work_budget(), |budget| budget as u32));
    match chosen.check() {
        Ok(()) => chosen,
        Err(error) => {
            report(0, format_args!("in the project settings under physics/taut_3d, {error}"));
            defaults
        }
    }
}
