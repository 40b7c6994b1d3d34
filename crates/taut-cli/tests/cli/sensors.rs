//! Lidars and force-torque sensors in `--sensors`, and cameras in `--png-from`.

use crate::support::{Folder, assert_close};

fn last_row(folder: &Folder) -> Vec<f64> {
    folder.rows("s.csv").last().unwrap()[1..].iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn lidar_measures_a_wall_and_the_floor_within_its_range() {
    let folder = Folder::with_scene(
        "ground = true
        [[body]]\nname = 'mast'\ntype = 'fixed'\nbox = 0.2\nposition = [0, 0, 1]\nrpy = [0, 0, '90 deg']
        [[body]]\nname = 'wall'\ntype = 'fixed'\nbox = [20, 1, 20]\nposition = [0, 3.5, 0]
        [[sensor]]\nname = 'scan'\ntype = 'lidar'\nbody = 'mast'\nrange = [0.5, 5]
        horizontal = { count = 3, angles = [0, '60 deg'] }\nvertical = { count = 2, angles = ['-30 deg', 0] }",
    );
    folder.exits(0, "run scene.toml --duration 0.05 --sensors s.csv");
    assert!(folder.read("s.csv").starts_with("time,scan.0,scan.1,scan.2,scan.3,scan.4,scan.5\n"));
    let row = last_row(&folder);
    for (found, expected) in row.iter().zip([2.0, 2.0, 2.0, 3.0, 3.0 / 30.0_f64.to_radians().cos()]) {
        assert_close(*found, expected, 1e-5);
    }
    assert_eq!(row[5], f64::INFINITY);
}

#[test]
fn sdformat_force_torque_reads_the_load_on_a_fixed_and_on_a_turning_joint() {
    for kind in ["fixed", "revolute"] {
        let folder = Folder::empty();
        folder.write(
            "m.sdf",
            &format!(
                "<sdf version='1.11'><model name='m'>
                <link name='beam'><pose>2 0 0 0 0 0</pose><inertial><mass>3</mass></inertial></link>
                <joint name='root' type='{kind}'><pose>-2 0 0 0 0 0</pose><parent>world</parent><child>beam</child>
                <sensor name='ft' type='force_torque'/></joint></model></sdf>"
            ),
        );
        folder.exits(0, "run m.sdf --duration 0.3 --precision f64 --sensors s.csv");
        assert!(folder.read("s.csv").starts_with("time,m::root::ft.0,"));
        for (found, expected) in last_row(&folder).into_iter().zip([0.0, 0.0, -3.0 * 9.8, 0.0, 6.0 * 9.8, 0.0]) {
            assert_close(found, expected, 1e-3);
        }
    }
}

#[test]
fn png_from_draws_what_a_camera_sees_at_its_time() {
    let folder = Folder::with_scene(
        "[[body]]\nname = 'stand'\ntype = 'fixed'\nbox = 0.1
        [[body]]\nname = 'ball'\nsphere = 0.5\nposition = [3, 0, 0]
        [[camera]]\nname = 'eye'\nbody = 'stand'\nsize = [40, 30]",
    );
    let draw = |flags: &str| {
        folder.exits(0, &format!("run scene.toml --png a.png --png-from eye {flags}"));
        std::fs::read(folder.path("a.png")).unwrap()
    };
    let start = draw("--duration 0");
    assert_eq!(start[16..24], [0, 0, 0, 40, 0, 0, 0, 30]);
    assert_eq!(draw("--duration 1 --png-at 0"), start);
    assert_ne!(draw("--duration 1"), start);
    assert_eq!(draw("--duration 0 --png-size 9x7")[16..24], [0, 0, 0, 9, 0, 0, 0, 7]);
    assert!(folder.refusal("run scene.toml --png a.png --png-from eyes").contains("did you mean `eye`?"));
    assert!(folder.refusal("run scene.toml --png a.png --png-from eye --png-size 5000x9").contains("1 to 4096"));
}
