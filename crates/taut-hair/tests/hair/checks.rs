//! Bad input, and the checks that need no run.

use taut::Shape;
use taut_hair::{Cause, Groom, Hair, HairColliderDef, HairModel, HairSettings, JitterCheck, Mesh};

use crate::support::*;

fn causes(hair: &Hair) -> Vec<Cause> {
    hair.check().iter().map(|finding| finding.cause).collect()
}

#[test]
fn sound_hair_raises_no_finding() {
    for (model, recipe) in
        HairModel::ALL.into_iter().flat_map(|model| HairSettings::RECIPES.iter().map(move |&name| (model, name)))
    {
        assert_eq!(
            causes(&on_skull(&mane(64), HairSettings::recipe(model, recipe).unwrap())),
            [],
            "{model:?} {recipe}"
        );
    }
}

#[test]
fn each_fault_is_found_and_its_cure_removes_it() {
    let tressfx = |changes| settings(HairModel::Tressfx, changes);
    let faults = [
        (Cause::Units, rod(&[("import_scale", 100.0)]), None),
        (Cause::TooSoft, tressfx(&[("gravity", 9.81)]), None),
        (Cause::TooSoft, rod(&[("stiffness", 0.0)]), None),
        (Cause::Undamped, rod(&[("damping", 0.0), ("air_drag", 0.0)]), None),
        (
            Cause::CoarseField,
            rod(&[("num_cells_x", 4.0)]),
            Some(HairColliderDef::mesh(ball_mesh(0.5)).at([0.0, -0.8, 0.0])),
        ),
        (Cause::HighPushLimit, tressfx(&[("push_limit", 50.0)]), Some(HairColliderDef::mesh(ball_mesh(0.1)))),
    ];
    for (cause, mut settings, collider) in faults {
        let build = |settings: &HairSettings| {
            let mut hair = wearing(&mane(32), settings.clone());
            if let Some(collider) = &collider {
                hair.add_collider(collider.clone().settings(settings)).unwrap();
            }
            hair
        };
        assert_eq!(causes(&build(&settings)), [cause]);
        let (key, value) = build(&settings).check()[0].cure.unwrap();
        settings.set(key, &[value]).unwrap();
        assert_eq!(causes(&build(&settings)), [], "{cause:?}");
    }
}

#[test]
fn buried_strands_and_open_meshes_are_found() {
    let mut hair = wearing(&mane(32), rod(&[]));
    let mut open = ball_mesh(0.13);
    open.triangles.pop();
    hair.add_collider(HairColliderDef::mesh(open).worn()).unwrap();
    assert_eq!(causes(&hair), [Cause::StartsInside, Cause::OpenMesh]);
}

#[test]
fn the_jitter_check_counts_only_free_points() {
    let mut hair = wearing(&strand([0.0, 0.1, 0.0], 4, 2), rod(&[("stiffness", 1e4)]));
    let mut check = JitterCheck::default();
    let rock = |time: f64| turned([0.0, 0.0, 0.003 * (60.0 * std::f64::consts::PI * time).cos()]);
    run(&mut hair, 1.0, rock);
    // The two free points swing by 0.2 and 0.3 mm each way, for second differences of 0.8 and 1.2 mm.
    watch(&mut hair, 1.0, 60.0, rock, |hair, _| check.observe(hair));
    assert_eq!(check.share(), 0.5);
    assert_near(check.largest(), 1.2e-3, 0.05);
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    let mut hair = wearing(&mane(4), rod(&[]));
    let mut settings = rod(&[]);
    settings.damping = f64::NAN;
    let gone = hair.add_collider(HairColliderDef::shape(Shape::plane())).unwrap();
    hair.remove_collider(gone).unwrap();
    let torn = Mesh::new(ball_mesh(1.0).vertices, vec![[0, 1, 999]]);
    let refusals = [
        (hair.update(-1.0).map(drop), "frame time"),
        (hair.set_pose(at([f64::NAN; 3])), "pose of the head"),
        (hair.set_bone(3, still(0.0)), "no bone 3"),
        (hair.set_down([0.0; 3]), "gravity"),
        (hair.add_groom(&mane(1), settings).map(drop), "damping is NaN"),
        (hair.remove_collider(gone), "is gone"),
        (hair.add_collider(HairColliderDef::mesh(torn)).map(drop), "vertex 999"),
        (hair.add_collider(HairColliderDef::mesh(Mesh::default())).map(drop), "no triangle"),
        (hair.add_collider(HairColliderDef::mesh(ball_mesh(1.0)).num_cells_x(100_000)).map(drop), "num_cells_x"),
        (Groom::default().add_strand([[f32::INFINITY; 3]], 1), "strand 0"),
    ];
    for (result, words) in refusals {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(words)), "{result:?} lacks `{words}`");
    }
    assert_eq!(run(&mut hair, 0.5, nod), run(&mut wearing(&mane(4), rod(&[])), 0.5, nod));
}
