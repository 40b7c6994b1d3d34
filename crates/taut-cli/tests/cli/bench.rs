//! `taut bench`, with taut as the engine.

use crate::support::{Folder, number};

#[test]
fn both_precisions_run_with_nothing_installed_and_are_reported() {
    let folder = Folder::empty();
    let ran = folder.json(
        "bench run triball-slide --engine taut taut-f64 drake --python ./none --dt 0.001 --setting default --out out",
    );
    let rows = ran["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 5);
    for row in &rows[..4] {
        assert!(number(&row["stopDistanceErr_rel"]) < 1.5e-3 && number(&row["normalForceErr_rel"]) < 1e-3, "{row}");
    }
    let rescored = folder.json("bench score out/runs/taut/default/triball-slide_heading0-cog0.01_1ms/log.mcap");
    assert_eq!(rescored["rows"][0]["stopDistanceErr_rel"], rows[0]["stopDistanceErr_rel"]);
    let printed = String::from_utf8(folder.exits(0, "bench report out").stdout).unwrap();
    assert!(printed.contains("stop distance") && printed.contains("pip install drake"), "{printed}");
    assert!(folder.read("out/report.html").contains("<svg") && folder.read("out/results.csv").contains("taut-f64"));
}

#[test]
fn exact_tumble_scores_nine_tenths_in_the_legacy_frame() {
    let folder = Folder::empty();
    folder.exits(0, "bench run boxes-complex --engine taut-f64 --dt 0.004 --setting default --out out");
    folder.exits(0, "bench convert out/runs/taut-f64/default/boxes-complex_4ms/log.mcap log.csv");
    let error =
        |flags: &str| number(&folder.json(&format!("bench score log.csv {flags}"))["rows"][0]["angMomentumErr_maxAbs"]);
    assert!(error("") < 1e-10 && (error("--legacy-frame") - 0.9049).abs() < 1e-4);
}

#[test]
fn unknown_names_and_a_general_log_are_refused_with_the_choices() {
    let folder = Folder::with_scene("[[body]]\nsphere = 0.1");
    assert!(folder.refusal("bench run boxs --out out").contains("boxes-simple"));
    assert!(folder.refusal("bench run --engine mojoco --out out").contains("mujoco"));
    assert!(folder.refusal("bench run --dt 5 --out out").contains("0.1 s"));
    assert!(folder.refusal("bench report out").contains("no runs"));
    folder.exits(0, "run scene.toml --duration 0.1 --log run.mcap");
    assert!(folder.refusal("bench score run.mcap").contains("foxglove"));
}
