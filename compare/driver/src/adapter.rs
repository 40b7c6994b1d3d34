//! The rivals as adapters of the accuracy benchmark (`docs/accuracy-adapters.md`).

use std::path::Path;

use harness::accuracy::World;
use harness::protocol::{Job, Task};
use harness::{Result, Settings};
use serde_json::json;

use crate::runners::{RIVAL_SIDE, ask};

/// The rivals that have settings for the benchmark.
pub const ENGINES: [&str; 3] = ["rapier", "box3d", "jolt"];

/// With no folder, only checks that the runner is there.
pub fn run(engine: &str, folder: Option<&Path>) -> Result<()> {
    let program = RIVAL_SIDE.program()?;
    if !program.exists() {
        return Err(format!("{engine} is not built; run `taut-compare build --engines {engine}`").into());
    }
    let Some(folder) = folder else { return Ok(()) };
    let usual = Settings { ideal: true, ..Settings::default() };
    let exact = Settings { substeps: Some(16), stiff_joints: true, exact_contacts: true, ..usual };
    let (version, accurate) = match engine {
        "rapier" => ("0.36.1", Settings { iterations: Some(2), ..exact }),
        "box3d" => ("boxddd-sys 0.4.0", exact),
        _ => ("5.6.0", Settings { substeps: Some(4), iterations: Some(20), ..exact }),
    };
    let settings = match World::read(folder)?.setting.as_str() {
        "default" | "cone" => Ok(usual),
        "accurate" => Ok(accurate),
        other => Err(format!("{engine} has no `{other}` setting")),
    };
    let result = match settings {
        Ok(settings) => {
            let job = Job { engine: engine.to_owned(), settings, task: Task::Log { folder: folder.to_owned() } };
            let cpu_seconds: f64 = ask(&program, &job)?;
            let configuration = format!("{settings}, f32");
            json!({"version": version, "cpu_seconds": cpu_seconds, "friction_model": "cone", "configuration": configuration})
        }
        Err(reason) => json!({"unsupported": reason}),
    };
    Ok(std::fs::write(folder.join("result.json"), format!("{result}\n"))?)
}
