//! Sweeps with adapters that are a line of shell.

use std::fs;
use std::process::Command;
use std::time::Duration;

use taut_bench::{Engine, Report, Setting, SpinFrame, Sweep, World, score};
use tempfile::tempdir;

use crate::{assert_near, rows_of, sample};

/// An adapter that passes its check and then runs `script` in the job's folder.
pub fn shell(name: &str, script: &str) -> Engine {
    Engine::new(name, "sh", ["-c", &format!(r#"[ "$1" = --check ] && exit; cd "$1"; {script}"#), "sh"]).unwrap()
}

/// An adapter for `incline-stick` that logs `steps` of its 200 steps, with the block at this x.
pub fn block_at(name: &str, x: &str, steps: u32) -> Engine {
    let log = format!(
        r#"awk 'BEGIN {{ for (i = 1; i <= {steps}; i++) print i "e-2,block,{x},0,0.05,1,0,0,0,0,0,0,0,0,0" }}'"#
    );
    let result = r#"echo '{"version": "<b>1", "cpu_seconds": 0.5, "configuration": "=1+1"}' > result.json"#;
    shell(name, &format!("(echo time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz; {log}) > states.csv; {result}"))
}

/// One world at 10 ms, at the default setting.
pub fn sweep_of(engines: Vec<Engine>, world: &str) -> Sweep {
    let mut sweep = Sweep::new(engines);
    sweep.worlds = vec![World::named(world).unwrap()];
    sweep.dts = vec![0.01];
    sweep.settings = vec![Setting::Default];
    sweep
}

#[test]
fn each_kind_of_failure_is_a_row_and_the_sweep_goes_on() {
    let mut mujoco = Engine::shipped();
    mujoco.retain(|engine| engine.name() == "mujoco");
    let cases = [
        (mujoco.remove(0), "missing", "pip install mujoco"),
        (shell("crashes", "echo out of luck; exit 3"), "failed", "out of luck"),
        (shell("silent", "true"), "failed", "result.json"),
        (block_at("diverges", "nan", 200), "failed", "diverged"),
        (block_at("stops", "0", 150), "failed", "150 of 200 steps"),
        (shell("declines", r#"echo '{"unsupported": "no boxes"}' > result.json"#), "unsupported", "no boxes"),
        (block_at("works", "0.25", 200), "ok", ""),
    ];
    let mut sweep = sweep_of(cases.iter().map(|case| case.0.clone()).collect(), "incline-stick");
    sweep.python = "/no/such/python".into();
    let rows = sweep.run(tempdir().unwrap().path(), |_| {}).unwrap();
    assert_eq!(rows.len(), cases.len());
    for (row, (engine, status, note)) in rows.iter().zip(&cases) {
        assert_eq!((row.text("engine"), row.text("status")), (engine.name(), *status));
        assert!(row.text("note").contains(note), "{row:?}");
    }
    assert_eq!((rows[6].number("drift_maxAbs"), rows[6].number("timeRatio")), (Some(0.25), Some(0.25)));
}

#[test]
fn hung_adapter_is_stopped() {
    let mut sweep = sweep_of(vec![shell("hangs", "exec sleep 600")], "incline-stick");
    sweep.timeout = Duration::from_millis(100);
    assert!(sweep.run(tempdir().unwrap().path(), |_| {}).unwrap()[0].text("note").contains("time limit"));
}

#[test]
fn sweep_repeats_only_the_run_that_was_interrupted() {
    let out = tempdir().unwrap();
    let mut sweep = sweep_of(vec![block_at("a", "0.1", 200), block_at("b", "0.2", 200)], "incline-stick");
    let run = |sweep: &Sweep| {
        let mut resumed = Vec::new();
        (sweep.run(out.path(), |run| resumed.push(run.resumed)).unwrap(), resumed)
    };
    let (rows, _) = run(&sweep);
    fs::remove_file(out.path().join("runs/b/default/incline-stick_10ms/ended.json")).unwrap();
    assert_eq!(run(&sweep), (rows.clone(), vec![true, false]));
    sweep.fresh = true;
    assert_eq!(run(&sweep), (rows, vec![false, false]));
}

/// The sample is three runs of an engine named `taut`, at 100 ms.
#[test]
fn stored_sweep_of_protocol_1_is_reported_scored_and_resumed() {
    let stored = sample("sweep1");
    let out = tempdir().unwrap();
    let rows = Report::read(&stored).unwrap().rows().to_vec();
    assert!(Command::new("cp").arg("-R").arg(stored.join("runs")).arg(out.path()).status().unwrap().success());
    let mut sweep = sweep_of(vec![shell("taut", "exit 1")], "incline-stick");
    sweep.worlds.extend(["pendulum", "slide-to-roll"].map(|name| World::named(name).unwrap()));
    sweep.dts = vec![0.1];
    let resumed = sweep.run(out.path(), |run| assert!(run.resumed)).unwrap();
    assert_eq!((rows.len(), resumed.len()), (3, 3));
    let errors = ["drift_maxAbs", "angleErr_maxAbs", "linPositionErr_maxAbs"];
    for ((stored_row, resumed), error) in rows.iter().zip(&resumed).zip(errors) {
        let run = stored.join(format!("runs/taut/default/{}_100ms", stored_row.text("world")));
        for row in [resumed, &rows_of(&run)[0]] {
            assert_near(row, error, stored_row.number(error).unwrap(), 1e-9);
        }
    }
}

#[test]
fn stored_sweep_of_protocol_2_is_reported_and_scored() {
    let stored = sample("sweep2");
    let error = Report::read(&stored).unwrap().rows()[0].number("angleErr_maxAbs").unwrap();
    assert_near(&rows_of(&stored.join("runs/taut/default/spring_100ms"))[0], "angleErr_maxAbs", error, 1e-9);
}

#[test]
fn job_of_a_later_protocol_is_refused_by_its_number() {
    let run = tempdir().unwrap();
    fs::write(run.path().join("job.json"), r#"{"protocol": 3, "world": {}}"#).unwrap();
    let error = score(run.path(), SpinFrame::Body).unwrap_err().to_string();
    assert!(error.contains("protocol = 3") && error.contains("update taut"), "{error}");
}

#[test]
fn second_sweep_of_the_same_engine_in_one_folder_is_refused() {
    let out = tempdir().unwrap();
    let sweep = sweep_of(vec![block_at("a", "0", 200)], "incline-stick");
    let mut second = None;
    sweep.run(out.path(), |_| second = Some(sweep.run(out.path(), |_| {}))).unwrap();
    assert!(second.unwrap().unwrap_err().to_string().contains("another sweep"));
}

#[test]
fn engine_name_cannot_leave_the_folder() {
    for name in ["", "..", "a/b"] {
        assert!(Engine::from_command_line(name, "true").is_err(), "{name}");
    }
}
