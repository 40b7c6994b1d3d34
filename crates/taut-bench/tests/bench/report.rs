//! The leaderboard, the page and the published results beside them.

use std::fs;

use taut_bench::{Report, to_csv};
use tempfile::{TempDir, tempdir};

use crate::sweep::{block_at, sweep_of};

fn report() -> (TempDir, Report) {
    let out = tempdir().unwrap();
    let engines = [("broken", "nan"), ("far", "0.2"), ("near", "0.001"), ("twin", "0.001")];
    sweep_of(engines.map(|(name, x)| block_at(name, x, 200)).into(), "incline-stick").run(out.path(), |_| {}).unwrap();
    let report = Report::read(out.path()).unwrap();
    (out, report)
}

#[test]
fn ties_share_a_rank_and_failures_come_last() {
    let text = report().1.markdown(None, &["far"]).unwrap().replace(' ', "");
    let ranks =
        "|near|default|1.5|1|1|0|\n|twin|default|1.5|1|1|0|\n|far|default|3.0|1|0|0|\n|broken|default|4.0|1|0|1|";
    assert!(text.contains(ranks) && text.contains("|incline-stick|creep(m)|0.20|1.0e-3near|"), "{text}");
}

#[test]
fn page_is_offline_and_an_adapters_text_stays_text() {
    let (_out, report) = report();
    let page = report.html();
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("&lt;b&gt;1") && !page.contains("<b>") && !page.contains("http"));
    assert!(page.split("<svg").skip(1).all(|plot| !plot[..plot.find("</svg>").unwrap()].contains("NaN")));
    assert!(to_csv(report.rows()).contains(",'=1+1"));
}

#[test]
fn published_rows_with_the_frame_bug_are_set_aside() {
    let (out, mut report) = report();
    let file = out.path().join("published.csv");
    let older = "angMomentumErr_maxAbs,dt,engine,isComplex,modelCount,time,timeRatio,wallTime\n0.0124501,0.001,bullet,1,1,2.9,0.06,0.64";
    let newer = "angMomentumErr_maxAbs,dt,engine,isComplex,modelCount,time,timeRatio\n0.9076,0.001,gz-physics-dartsim-plugin,True,1,5.8,0.58";
    for text in [older, newer] {
        fs::write(&file, text).unwrap();
        report.add_published(&file).unwrap();
    }
    let [.., older, newer] = report.rows() else { panic!() };
    assert_eq!(
        (older.text("engine"), older.text("world"), older.number("time")),
        ("gazebo-bullet", "boxes-complex", Some(0.64))
    );
    assert_eq!((older.number("angMomentumErr_maxAbs"), newer.number("angMomentumErr_maxAbs")), (Some(0.0124501), None));
    assert_eq!(
        (newer.text("engine"), newer.number("angMomentumErr_maxAbs_legacyFrame")),
        ("gazebo-dart", Some(0.9076))
    );
}

#[test]
fn at_equal_time_an_engine_that_cannot_keep_up_ranks_last() {
    let (out, _) = report();
    // The others take a quarter of real time, and this one a two-hundredth.
    let result = out.path().join("runs/far/default/incline-stick_10ms/result.json");
    fs::write(&result, fs::read_to_string(&result).unwrap().replace("0.5", "0.01")).unwrap();
    sweep_of(vec![block_at("far", "0.2", 200)], "incline-stick").run(out.path(), |run| assert!(run.resumed)).unwrap();
    let text = Report::read(out.path()).unwrap().markdown(None, &["far"]).unwrap().replace(' ', "");
    assert!(text.contains("|far|2.5(slowin1)|1.0|1.0|") && text.contains("|near|2.5(slowin1)|3.0(slowin1)|"), "{text}");
}
