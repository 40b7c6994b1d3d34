//! The stored formats. The samples are runs of MuJoCo (boxes) and Drake (triball).

use std::fs;

use taut_bench::{Row, SpinFrame, convert, score};
use tempfile::tempdir;

use crate::{assert_near, rows_of, sample};

fn score_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Row>, String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    score(folder.path().join(name), SpinFrame::Body).map_err(|error| error.to_string())
}

fn boxes_text() -> String {
    fs::read_to_string(sample("boxes.csv")).unwrap()
}

#[test]
fn stored_samples_still_score_the_same() {
    let boxes = rows_of(&sample("boxes.mcap"));
    assert_eq!(boxes, rows_of(&sample("boxes.csv")));
    // Semi-implicit Euler falls g t dt / 2 too far.
    assert_near(&boxes[0], "linPositionErr_maxAbs", 9.8 * 0.05 / 2.0, 1e-12);
    // And it stops μ g dt / v short.
    assert_near(&rows_of(&sample("triball.mcap"))[0], "stopDistanceErr_rel", 0.9 * 9.8 * 0.016 / 2.0, 2e-3);
}

#[test]
fn logs_survive_conversion_both_ways() {
    let folder = tempdir().unwrap();
    let [first, binary, second] = ["first.csv", "a log.MCAP", "second.csv"].map(|name| folder.path().join(name));
    for name in ["boxes", "triball"] {
        convert(sample(&format!("{name}.mcap")), &first).unwrap();
        convert(&first, &binary).unwrap();
        convert(&binary, &second).unwrap();
        assert_eq!(fs::read(&first).unwrap(), fs::read(&second).unwrap());
        assert_eq!(rows_of(&first), rows_of(&binary));
    }
    let text = fs::read_to_string(first).unwrap();
    let widths: Vec<_> = text.split("\r\n").take(4).map(|line| line.split(',').count()).collect();
    assert_eq!(widths, [10, 9, 60, 60]);
}

#[test]
fn csv_saved_again_by_a_spreadsheet_scores_the_same() {
    let text = boxes_text();
    let expected = rows_of(&sample("boxes.csv"));
    let padded: String =
        text.lines().map(|line| format!("{line}{}\n", ",".repeat(16 - line.split(',').count()))).collect();
    let german = padded.replace(',', ";").replace('.', ",").replace("True", "WAHR").replace("False", "FALSCH");
    let quoted: String = text.lines().map(|line| format!("\"{}\"\r", line.replace(',', "\",\""))).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let titled = format!("\u{feff}sep=,\nMy run,,\n,,\n{}\n\n", padded.replace("True", "TRUE").replace("e-", "E-"));
    for bytes in [german.into_bytes(), quoted.into_bytes(), utf16, titled.into_bytes()] {
        assert_eq!(score_bytes("log.csv", bytes), Ok(expected.clone()));
    }
}

#[test]
fn log_cut_off_anywhere_is_refused() {
    let binary = fs::read(sample("boxes.mcap")).unwrap();
    for length in (0..binary.len()).step_by(37) {
        let error = score_bytes("log.mcap", &binary[..length]).unwrap_err();
        assert!(error.contains("log.mcap") && (length < 8 || error.contains("cut off")), "{error}");
    }
    let text = boxes_text();
    let line_ends = text.match_indices('\n').map(|(end, _)| end + 1).filter(|&end| end < text.len());
    for length in line_ends.chain([text.len() - 100]) {
        assert!(score_bytes("log.csv", &text[..length]).unwrap_err().contains("cut off"), "at byte {length}");
    }
}

#[test]
fn damaged_log_is_refused_or_scores_the_same() {
    let binary = fs::read(sample("boxes.mcap")).unwrap();
    let expected = rows_of(&sample("boxes.mcap"));
    for place in (0..binary.len()).step_by(29) {
        let mut damaged = binary.clone();
        damaged[place] ^= 0x55;
        assert!(score_bytes("log.mcap", damaged).map_or(true, |rows| rows == expected), "at byte {place}");
    }
}

#[test]
fn foreign_logs_are_named_as_such() {
    assert!(score_bytes("log.csv", "time,speed\n0,1\n").unwrap_err().contains("not a benchmark log"));
    assert!(score_bytes("log.mcap", "time,speed\n0,1\n").unwrap_err().contains("not an MCAP file"));
    let folder = tempdir().unwrap();
    let path = folder.path().join("general.mcap");
    taut_formats::mcap::FoxgloveLog::create(&path, &taut_scene::Scene::default()).unwrap().commit().unwrap();
    let error = score(&path, SpinFrame::Body).unwrap_err().to_string();
    assert!(error.contains("foxglove.SceneUpdate") && error.contains("not a benchmark log"), "{error}");
}

#[test]
fn bad_cell_is_named_with_its_line_and_column() {
    let with = |cell: &str| {
        let mut lines: Vec<_> = boxes_text().lines().map(String::from).collect();
        lines[5] = lines[5].replacen(",-2.0,", &format!(",{cell},"), 1);
        score_bytes("log.csv", lines.join("\n")).unwrap_err()
    };
    assert!(with("fast").contains("log.csv:6: linear_velocity_x = \"fast\""), "{}", with("fast"));
    assert!(with("\"1,234\"").contains("not a number"));
    assert!(score_bytes("log.csv", boxes_text().replacen("\n0.05,", "\n#REF!,", 1)).unwrap_err().contains("#REF!"));
    assert!(with("nan").contains("diverged"));
}
