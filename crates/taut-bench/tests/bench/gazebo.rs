//! Real logs of Gazebo Classic, found through `TAUT_CORPUS`.

use std::path::PathBuf;

use crate::{assert_near, rows_of};

fn real_log(slope: &str) -> Option<PathBuf> {
    let Some(corpus) = std::env::var_os("TAUT_CORPUS") else {
        eprintln!("skipped: TAUT_CORPUS is not set");
        return None;
    };
    let name = format!("triball_frictionModelpyramid_complex0_surfaceSlope{slope}_frictionCoefficient0.9_ode.mcap");
    Some(PathBuf::from(corpus).join("benchmark/logs").join(name))
}

#[test]
fn level_log_with_the_older_field_numbers_scores_as_published() {
    let Some(log) = real_log("0") else { return };
    let rows = rows_of(&log);
    assert_eq!(rows.iter().map(|row| row.number("face_angle").unwrap()).collect::<Vec<_>>(), [30., 45., 60., 75., 90.]);
    assert_near(&rows[0], "energy0", 0.01543352874652126, 1e-12);
    assert_near(&rows[0], "contactForceErr_a_maxAbs", 0.002687564649866747, 1e-12);
    // ODE logged 0.99 of each load. The published 0.082 N for this body came from a wrong mass.
    assert_near(&rows[2], "normalForceErr_rel", 0.01, 1e-6);
}

#[test]
fn sloped_log_is_off_by_only_the_hundredth_that_ode_drops() {
    let Some(log) = real_log("0.1309") else { return };
    for row in rows_of(&log) {
        assert_near(&row, "normalForceErr_rel", 0.0105, 0.001);
        assert_near(&row, "drift_maxAbs", 0.0, 1e-9);
    }
}
