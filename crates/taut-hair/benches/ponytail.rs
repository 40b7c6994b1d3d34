//! Times AMD's ponytail, shaken, with its four colliders, and measures the RatBoy body's field.
//!
//! `TAUT_CORPUS=FOLDER cargo bench -p taut-hair`, where FOLDER/grooms holds `amd-3.1.1` and `amd-4.1`. Add
//! `-- ponytail` or `-- ratboy` for one half.

use std::error::Error;
use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::time::Instant;

use taut::internal::sin_cos;
use taut::{Pose, Quat, Shape, Vec3};
use taut_formats::{read_groom, read_groom_skin, read_skinned_mesh};
use taut_hair::{Field, Hair, HairColliderDef, HairModel, HairSettings, View};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Poses a head for a time.
type Motion<'a> = &'a dyn Fn(&mut Hair, f64) -> Result<()>;

const PARTS: [(&str, &str); 4] = [("front_top", "scalp"), ("side", "scalp"), ("back", "scalp"), ("tail", "ponytail")];
const FRAMES: usize = 120;
/// Each frame counts at its quickest in this many runs, which sheds the noise of a shared machine.
const RUNS: usize = 3;

fn ponytail(grooms: &Path, model: HairModel, copies: usize, edit: fn(&mut HairSettings)) -> Result<Hair> {
    let mut hair = Hair::new();
    hair.set_threads(1);
    for (file, recipe) in PARTS.repeat(copies) {
        let mut settings = HairSettings::recipe(model, recipe)?;
        settings.import_scale = 0.01;
        settings.sleep = false;
        edit(&mut settings);
        hair.add_groom(&read_groom(grooms.join(format!("amd-3.1.1/{file}.tfx")))?, settings)?;
    }
    let colliders = [
        (Shape::capsule(0.26, 0.1)?, [0.0, 0.9, 0.02], Vec3::Y, 48),
        (Shape::sphere(0.22)?, [0.0, 0.83, 0.14], Vec3::Y, 40),
        (Shape::capsule(0.17, 0.26)?, [0.0, 0.42, 0.0], Vec3::Y, 32),
        (Shape::capsule(0.44, 0.82)?, [0.0, -0.15, 0.0], Vec3::X, 48),
    ];
    for (shape, position, axis, cells) in colliders {
        let pose = Pose::new(position, Quat::from_arc(Vec3::Z, axis)).to_f64();
        hair.add_collider(HairColliderDef::shape(shape).pose(pose).worn().num_cells_x(cells))?;
    }
    hair.prepare();
    Ok(hair)
}

fn shake(time: f64) -> Pose<f64> {
    let angle = 0.6 * sin_cos(4.0 * PI * time).0 * sin_cos(0.5 * PI * time).0;
    Pose::new([0.0; 3], Quat::from_rotation_vector(Vec3::new(0.0, angle, 0.0)))
}

fn shake_head(hair: &mut Hair, time: f64) -> Result<()> {
    Ok(hair.set_pose(shake(time))?)
}

/// Each head's mean time for a frame, in ms. The heads take turns, so that a slow spell cannot favour one.
fn times(heads: &[(&Hair, Motion)]) -> Result<Vec<f64>> {
    let mut quickest = vec![[f64::MAX; FRAMES]; heads.len()];
    for _ in 0..RUNS {
        for (&(hair, pose), quickest) in heads.iter().zip(&mut quickest) {
            let mut hair = hair.clone();
            for (frame, quickest) in (1..).zip(quickest) {
                pose(&mut hair, f64::from(frame) / 60.0)?;
                let started = Instant::now();
                hair.update(1.0 / 60.0)?;
                *quickest = quickest.min(started.elapsed().as_secs_f64());
            }
        }
    }
    Ok(quickest.iter().map(|frames| 1e3 * frames.iter().sum::<f64>() / FRAMES as f64).collect())
}

fn compare(grooms: &Path) -> Result<()> {
    let mut heads = Vec::new();
    for model in HairModel::ALL {
        let hair = ponytail(grooms, model, 1, |settings| settings.lod_enabled = true)?;
        let [mut two, mut scalar, mut far] = [(); 3].map(|()| hair.clone());
        two.set_threads(2);
        scalar.use_scalar_step();
        far.set_view(Some(View::new([9.0; 3], true)))?;
        heads.extend([hair, two, scalar, far, ponytail(grooms, model, 10, |_| ())?]);
    }
    let crowded = ponytail(grooms, HairModel::Rod, 1, |settings| {
        settings.volume = 1.0;
        settings.hair_friction = 0.1;
        settings.lod_enabled = true;
    })?;
    let mut far = crowded.clone();
    far.set_view(Some(View::new([9.0; 3], true)))?;
    heads.extend([crowded, far]);
    let times = times(&heads.iter().map(|hair| (hair, &shake_head as Motion)).collect::<Vec<_>>())?;
    let (models, crowded) = times.as_chunks::<5>();
    println!("model    ms a step   scalar / lanes   1 / 2 threads   10x / 1x strands   far / near");
    for (model, &[lanes, two, scalar, far, tenfold]) in HairModel::ALL.into_iter().zip(models) {
        let [scalar, two, tenfold, far] = [scalar / lanes, lanes / two, tenfold / lanes, far / lanes];
        println!("{:8} {lanes:9.3} {scalar:16.2} {two:15.2} {tenfold:18.2} {far:12.2}", model.name());
    }
    println!("rod / tressfx, for each simulated second: {:.2}", models[0][0] / models[1][0]);
    println!("rod with hair against hair / without: {:.2}", crowded[0] / models[0][0]);
    println!("the same from afar: {:.2}", crowded[1] / models[0][3]);
    Ok(())
}

fn ratboy(folder: &Path) -> Result<()> {
    let (mesh, skin) = read_skinned_mesh(folder.join("Ratboy_body.tfxmesh"))?;
    let field = Field::new(&mesh, 80)?;
    field.fill();
    println!("RatBoy's body at 80 cells, every node and the mesh: {:.2} MB", field.bytes() as f64 / 1e6);

    let mut hair = Hair::new();
    let mut groom = read_groom(folder.join("Ratboy_mohawk.tfx"))?;
    groom.skin = Some(read_groom_skin(folder.join("Ratboy_mohawk.tfxbone"))?);
    hair.set_threads(1);
    hair.add_groom(&groom, HairSettings::recipe(HairModel::Rod, "spikes")?)?;
    hair.add_collider(HairColliderDef::skinned_mesh(mesh, skin).num_cells_x(80))?;
    hair.prepare();
    let head = hair.bones().iter().position(|name| name.contains("head")).ok_or("RatBoy has no head bone")?;
    let turn_head = |hair: &mut Hair, time| Ok(hair.set_bone(head, shake(time))?);
    let cases: [(&Hair, Motion); 3] = [(&hair, &shake_head), (&hair, &turn_head), (&hair, &sway)];
    let [rigid, turned, swayed] = times(&cases)?[..] else { unreachable!("there are three cases") };
    println!("its mohawk on that field, moved rigidly: {rigid:.2} ms a step");
    println!("with the head bone shaken / rigid: {:.2}", turned / rigid);
    println!("with the body shaken and every bone swaying / rigid: {:.2}", swayed / rigid);
    Ok(())
}

/// Shakes the whole body, and turns each bone a little against the others, so that no part of the mesh keeps its shape.
fn sway(hair: &mut Hair, time: f64) -> Result<()> {
    for bone in 0..hair.bones().len() {
        let (sin, cos) = sin_cos(2.0 * PI * time + bone as f64);
        let turn = Pose::new([0.0; 3], Quat::from_rotation_vector(Vec3::new(sin, cos, 0.0) * 0.02 * time.min(1.0)));
        hair.set_bone(bone, turn)?;
    }
    shake_head(hair, time)
}

fn main() -> Result<()> {
    let Some(grooms) = std::env::var_os("TAUT_CORPUS").map(|corpus| PathBuf::from(corpus).join("grooms")) else {
        println!("skipped: TAUT_CORPUS does not name the folder that holds grooms/");
        return Ok(());
    };
    let named = |name: &str| std::env::args().any(|argument| argument == name);
    if !named("ratboy") {
        compare(&grooms)?;
    }
    if !named("ponytail") {
        ratboy(&grooms.join("amd-4.1"))?;
    }
    Ok(())
}
