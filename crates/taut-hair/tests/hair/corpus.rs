//! AMD's grooms, which `TAUT_CORPUS` leads to.

use std::path::PathBuf;

use taut::{Pose, Shape, Vec3};
use taut_formats::{read_groom, read_groom_skin, read_skinned_mesh};
use taut_hair::{Groom, HairColliderDef, HairModel, HairSettings};

use crate::support::*;
use crate::tressfx::plain_step;

fn file(name: &str) -> Option<PathBuf> {
    let corpus = std::env::var_os("TAUT_CORPUS").map(PathBuf::from);
    corpus.map(|corpus| corpus.join("grooms").join(name)).or_else(|| {
        eprintln!("skipped: TAUT_CORPUS is not set");
        None
    })
}

fn ponytail_part(name: &str) -> Option<Groom> {
    let mut groom = read_groom(file(&format!("amd-3.1.1/{name}.tfx"))?).unwrap();
    groom.scale(0.01).unwrap();
    Some(groom)
}

fn about(height: f64, motion: fn(f64) -> Pose<f64>) -> impl Fn(f64) -> Pose<f64> {
    move |time| at([0.0, height, 0.0]) * motion(time) * at([0.0, -height, 0.0])
}

#[test]
fn the_ponytail_keeps_its_style_then_moves_and_settles_outside_the_head() {
    for name in ["tail", "back", "front_top", "side"] {
        let Some(groom) = ponytail_part(name) else { return };
        let centre = Vec3::new(0.0, 0.83, 0.14);
        let rest = authored(&groom, still(0.0));
        let mut start = wearing(&groom, rod(&[]));
        start.add_collider(HairColliderDef::shape(Shape::sphere(0.22).unwrap()).at(centre.to_f64()).worn()).unwrap();
        assert_below(farthest(&run(&mut start, 2.0, still), &rest), 1e-4);
        for motion in [nod, shake] {
            let mut hair = start.clone();
            let motion = about(0.83, motion);
            let end = run(&mut hair, 7.0, &motion);
            let moved = motion(7.0).to_real().transform(centre);
            let sunk =
                end.iter().zip(&rest).map(|(&now, &rest)| (rest - centre).length().min(0.22) - (now - moved).length());
            assert_below(greatest(sunk), 1e-3);
            assert_below(stretch(&groom, &end), 1e-4);
            assert_below(jitter(&mut hair), 1e-3);
        }
    }
}

#[test]
fn the_fringe_stretches_and_sags_as_under_tressfx_s_plain_passes() {
    let Some(groom) = ponytail_part("front_top") else { return };
    let mut settings = HairSettings::recipe(HairModel::Tressfx, "scalp").unwrap();
    settings.sleep = false;
    settings.preload = 0.0;
    let motion = |time: f64| shake((time - 0.1).max(0.0));
    let mut x = authored(&groom, still(0.0));
    let mut p = x.clone();
    let mut peaks = [0f32; 2];
    let end = watch(&mut wearing(&groom, settings.clone()), 3.0, 60.0, motion, |hair, time| {
        let skinned = authored(&groom, motion(time));
        for strand in (0..groom.strand_count()).map(|strand| groom.range(strand)) {
            plain_step(&mut x[strand.clone()], &mut p[strand.clone()], &skinned[strand], &settings);
        }
        peaks = [peaks[0].max(stretch(&groom, &points(hair))), peaks[1].max(stretch(&groom, &x))];
    });
    assert!(peaks[1] > 1.0);
    assert_near(peaks[0], peaks[1].into(), 0.01);
    assert_below(mean_distance(&end, &x), 1e-4);
}

#[test]
fn the_mohawk_stands_and_settles_on_its_skinned_body() {
    let Some(folder) = file("amd-4.1") else { return };
    let mut groom = read_groom(folder.join("Ratboy_mohawk.tfx")).unwrap();
    groom.skin = Some(read_groom_skin(folder.join("Ratboy_mohawk.tfxbone")).unwrap());
    for model in HairModel::ALL {
        let end = run(&mut wearing(&groom, HairSettings::recipe(model, "spikes").unwrap()), 2.0, still);
        assert_below(farthest(&end, &authored(&groom, still(0.0))), 0.004);
    }
    let mut hair = wearing(&groom, rod(&[]));
    let (mesh, skin) = read_skinned_mesh(folder.join("Ratboy_body.tfxmesh")).unwrap();
    let body = hair.add_collider(HairColliderDef::skinned_mesh(mesh, skin)).unwrap();
    run(&mut hair, 5.0, about(0.5, nod));
    assert_below(jitter(&mut hair), 1e-3);
    assert_eq!((hair.field(body).unwrap().holes(), hair.field(body).unwrap().rebuilds()), (0, 0));
}
