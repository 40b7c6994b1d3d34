//! Things that are thinner than a segment.

use taut::Shape;
use taut_hair::{Hair, HairColliderDef, HairModel, HairSettings};

use crate::blades::*;
use crate::support::*;

/// Draws a collider through a curtain, and on until the hair has slid off it.
fn draw(collider: HairColliderDef, settings: HairSettings, depth: f64, speed: f64, tilt: f64) -> Passage {
    let mut hair = wearing(&curtain(32), settings);
    let collider = hair.add_collider(collider.pose(drawn_through(depth, speed, tilt, 0.0))).unwrap();
    let mut passage = Passage::default();
    for frame in 1..=(0.5 / speed * 60.0) as u32 {
        let pose = drawn_through(depth, speed, tilt, f64::from(frame) / 60.0);
        hair.set_collider_pose(collider, pose).unwrap();
        hair.update(1.0 / 60.0).unwrap();
        passage.observe(&points(&hair), pose);
    }
    passage
}

#[track_caller]
fn assert_swept_aside(passage: &Passage, case: impl std::fmt::Debug) {
    let Passage { slips, depth, swing, .. } = *passage;
    assert!(slips == 0 && depth <= 0.0 && swing > 0.1, "{case:?}: {slips} slips, {depth} m deep, a swing of {swing} m");
}

#[test]
fn a_thin_rod_sweeps_hanging_hair_aside_and_no_segment_ends_in_it() {
    for trial in 0..24 {
        // Roberts' sequence, which spreads the trials evenly.
        let [a, b, c] = [0.819172513396, 0.671043606704, 0.549700477902].map(|step| (step * f64::from(trial)).fract());
        let case = (0.1 + 0.15 * a, 0.1 + 0.4 * b, 0.5 * c - 0.25);
        let settings = HairSettings::recipe(HairModel::Rod, ["long", "ponytail"][trial as usize % 2]).unwrap();
        assert_swept_aside(&draw(HairColliderDef::shape(thin_rod()), settings, case.0, case.1, case.2), case);
    }
}

#[test]
fn no_segment_ends_in_a_thin_rod_that_is_drawn_fast() {
    let speeds = [0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0];
    for (model, speeds) in [(HairModel::Rod, &speeds[..]), (HairModel::Tressfx, &speeds[..6])] {
        for (recipe, &speed) in speeds.iter().flat_map(|speed| [("long", speed), ("ponytail", speed)]) {
            for (depth, tilt) in [(0.17, 0.0), (0.18, -0.25), (0.2, 0.15)] {
                let mut hair = wearing(&curtain(32), HairSettings::recipe(model, recipe).unwrap());
                let start = drawn_through(depth, speed, tilt, 0.0);
                let rod = hair.add_collider(HairColliderDef::shape(thin_rod()).pose(start)).unwrap();
                assert_holds_hair(&format!("{model:?} {recipe}"), depth, speed, tilt, |pose| {
                    hair.set_collider_pose(rod, pose).unwrap();
                    hair.update(1.0 / 60.0).unwrap();
                    points(&hair)
                });
            }
        }
    }
}

#[test]
fn tressfx_s_segments_collide_too() {
    for recipe in ["long", "ponytail"] {
        let settings = HairSettings::recipe(HairModel::Tressfx, recipe).unwrap();
        assert_swept_aside(&draw(HairColliderDef::shape(thin_rod()), settings, 0.2, 0.4, 0.15), recipe);
    }
}

#[test]
fn no_thin_shape_slips_through_a_strand() {
    let corners = || {
        (0..8)
            .map(|i| [(i & 1, 0.006), (i >> 1 & 1, 0.006), (i >> 2, 0.3)].map(|(bit, side)| (bit as f32 - 0.5) * side))
    };
    let bar = taut_scene::convex_hull(&corners().map(|corner| corner.map(f64::from).into()).collect::<Vec<_>>());
    let colliders = [
        ("blade", HairColliderDef::shape(Shape::cuboid([0.03, 0.002, 1.0]).unwrap())),
        ("cylinder", HairColliderDef::shape(Shape::cylinder(ROD_RADIUS, 1.0).unwrap())),
        ("hull", HairColliderDef::shape(Shape::hull(corners()).unwrap())),
        ("field", HairColliderDef::mesh(bar).num_cells_x(200)),
    ];
    let slips = colliders.map(|(name, collider)| {
        let passage = draw(collider, rod(&[]), 0.2, 0.3, 0.15);
        assert!(passage.swing > 0.1, "{name}");
        (name, passage.slips)
    });
    assert!(slips.iter().all(|(_, slips)| *slips == 0), "{slips:?}");
}

#[test]
fn hair_comes_to_rest_draped_over_a_rod() {
    for stiffness in [0.3, 3.0, 12.0] {
        let mut hair = wearing(&curtain(32), rod(&[("stiffness", stiffness)]));
        let pose = |time: f64| drawn_through(0.15, 0.2, 0.15, time.min(0.7));
        let collider = hair.add_collider(HairColliderDef::shape(thin_rod()).pose(pose(0.0))).unwrap();
        for frame in 1..=360 {
            hair.set_collider_pose(collider, pose(f64::from(frame) / 60.0)).unwrap();
            hair.update(1.0 / 60.0).unwrap();
        }
        for strand in points(&hair).chunks(16) {
            let gap = clearance(&end_on(strand, pose(1.0))) - ROD_RADIUS;
            assert!((0.0..5e-4).contains(&gap), "at a stiffness of {stiffness} the gap is {gap} m");
        }
        assert_below(jitter(&mut hair), 1e-4);
    }
}

#[test]
fn a_fast_rod_leaves_whole_strands_that_recover() {
    let groom = curtain(32);
    for speed in [1.0, 3.0, 10.0] {
        let mut hair = wearing(&groom, rod(&[("stiffness", 1.0)]));
        let pose = |time: f64| drawn_through(0.15, speed, 0.15, time.min(1.0));
        let collider = hair.add_collider(HairColliderDef::shape(thin_rod()).pose(pose(0.0))).unwrap();
        for frame in 1..=480 {
            hair.set_collider_pose(collider, pose(f64::from(frame) / 60.0)).unwrap();
            hair.update(1.0 / 60.0).unwrap();
            assert_below(stretch(&groom, &points(&hair)), 1e-4);
        }
        assert_below(farthest(&points(&hair), &authored(&groom, still(0.0))), 1e-3);
    }
}

#[test]
fn hair_that_was_authored_through_a_worn_rod_keeps_its_style() {
    let groom = curtain(32);
    for model in HairModel::ALL {
        let mut hair = wearing(&groom, settings(model, &[("preload", 1.0)]));
        hair.add_collider(HairColliderDef::shape(thin_rod()).pose(at([0.001, -0.15, 0.0])).worn()).unwrap();
        assert_below(farthest(&run(&mut hair, 1.0, still), &authored(&groom, still(0.0))), 1e-4);
    }
}

#[test]
fn lanes_and_threads_meet_a_rod_with_the_same_bits() {
    for model in HairModel::ALL {
        let changes: [fn(&mut Hair); 3] = [|_| (), |hair| hair.set_threads(3), Hair::use_scalar_step];
        let [plain, threaded, scalar] = changes.map(|change| {
            let mut hair = wearing(&curtain(300), settings(model, &[]));
            change(&mut hair);
            hair.add_collider(HairColliderDef::shape(thin_rod()).pose(at([0.01, -0.2, 0.0]))).unwrap();
            run(&mut hair, 0.5, |time| at([0.3 * time + 8.0 * time.powi(4), 0.0, 0.0]))
        });
        assert!(plain == threaded && plain == scalar);
    }
}
