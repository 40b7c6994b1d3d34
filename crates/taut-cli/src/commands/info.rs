//! `taut info`: shows what was read from a file.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use taut_formats::Loaded;
use taut_scene::{BodyKind, Inertial, Joint, Scene, Vec3};

use crate::outcome::{Outcome, Verdict};
use crate::print;
use crate::scene_args::SceneArgs;

/// The arguments of `taut info`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world, .urdf or .xml file, a Gazebo model's folder, or the name of a built-in example
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: SceneArgs,
}

/// Reads the file and describes it.
pub fn run(args: &Args) -> Outcome {
    let loaded = args.reading.load(&args.file)?;
    let masses = loaded.scene.mass_properties();
    print::warnings(&loaded.warnings);
    if args.json {
        print::json(&to_json(&loaded, &masses))?;
    } else {
        print::line(to_text(&loaded, &masses))?;
    }
    Ok(Verdict::Done)
}

fn to_json(loaded: &Loaded, masses: &[Inertial]) -> Value {
    let scene = &loaded.scene;
    let links = scene.bodies.iter().zip(masses).map(|(body, inertial)| {
        let link = json!({
            "position": body.pose.position.to_array(),
            "orientation": body.pose.rotation.to_array(),
            "mass": inertial.mass,
            "center_of_mass": inertial.center.to_array(),
            "inertia": inertial.inertia.0,
            "static": body.kind == BodyKind::Fixed,
            "colliders": body.colliders.len(),
        });
        (body.name.clone(), link)
    });
    let joints = scene.joints.iter().enumerate().map(|(index, joint)| {
        let first = joint.axes.first();
        let described = json!({
            "type": type_name(loaded, index),
            "parent": parent_name(scene, joint),
            "child": scene.bodies[joint.child].name,
            "axis": axis(scene, joint).map(Vec3::to_array),
            "lower": first.map(|axis| axis.lower),
            "upper": first.map(|axis| axis.upper),
            "max_force": first.map(|axis| axis.max_force),
            "max_speed": first.map(|axis| axis.max_speed),
        });
        (joint.name.clone(), described)
    });
    let warnings: Vec<String> = loaded.warnings.iter().map(ToString::to_string).collect();
    let mut info = json!({
        "name": scene.name,
        "gravity": scene.gravity.to_array(),
        "total_mass": total_mass(masses),
        "warnings": warnings,
    });
    info["links"] = links.collect::<Map<_, _>>().into();
    info["joints"] = joints.collect::<Map<_, _>>().into();
    info
}

fn to_text(loaded: &Loaded, masses: &[Inertial]) -> String {
    let scene = &loaded.scene;
    let links = scene.bodies.iter().zip(masses).map(|(body, inertial)| {
        let kind = format!("{:?}", body.kind).to_lowercase();
        [body.name.clone(), kind, number(inertial.mass), body.colliders.len().to_string(), vector(body.pose.position)]
    });
    let joints = scene.joints.iter().enumerate().map(|(index, joint)| {
        let limited = joint.axes.first().filter(|axis| axis.lower.is_finite() || axis.upper.is_finite());
        [
            joint.name.clone(),
            type_name(loaded, index).to_owned(),
            parent_name(scene, joint).to_owned(),
            scene.bodies[joint.child].name.clone(),
            axis(scene, joint).map(vector).unwrap_or_default(),
            limited.map(|axis| format!("{} to {}", number(axis.lower), number(axis.upper))).unwrap_or_default(),
            cap(joint.axes.first().map(|axis| axis.max_force)),
            cap(joint.axes.first().map(|axis| axis.max_speed)),
        ]
    });
    let couplings = scene.couplings.iter().map(|coupling| {
        let [follower, leader] = [coupling.follower, coupling.leader].map(|id| scene.joints[id.joint].name.clone());
        [follower, leader, number(coupling.ratio), number(coupling.offset)]
    });
    let title = if scene.name.is_empty() { "scene" } else { &scene.name };
    let link_count = scene.bodies.len();
    let joint_count = scene.joints.len();
    let mass = number(total_mass(masses));
    format!("{}: {link_count} links, {joint_count} joints, {mass} kg", printable(title))
        + &table(["link", "kind", "kg", "colliders", "position (m)"], links)
        + &table(["joint", "type", "parent", "child", "axis", "range", "max force", "max speed"], joints)
        + &table(["follower", "leader", "ratio", "offset"], couplings)
}

fn total_mass(masses: &[Inertial]) -> f64 {
    masses.iter().fold(0.0, |sum, inertial| sum + inertial.mass)
}

fn type_name(loaded: &Loaded, joint: usize) -> &'static str {
    loaded.joint_types.get(joint).copied().unwrap_or(loaded.scene.joints[joint].kind.name())
}

fn parent_name<'s>(scene: &'s Scene, joint: &Joint) -> &'s str {
    joint.parent.map_or("world", |parent| &scene.bodies[parent].name)
}

/// The main axis in the world frame, for the joints that have one.
fn axis(scene: &Scene, joint: &Joint) -> Option<Vec3> {
    joint.kind.has_main_axis().then(|| (scene.pose_of(joint.parent) * joint.parent_frame).rotation.rotate(Vec3::Z))
}

/// Six decimals at most, which keeps a milligram and drops rounding noise.
fn number(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

fn cap(value: Option<f64>) -> String {
    value.filter(|value| value.is_finite()).map(number).unwrap_or_default()
}

fn vector(vector: Vec3) -> String {
    vector.to_array().map(number).join(" ")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Aligned columns after a blank line; nothing if there are no rows.
fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    /// One very long name does not push every row aside.
    const WIDEST: usize = 60;
    let rows: Vec<_> = [titles.map(str::to_owned)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST)).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("\n{}", printable(cells.trim_end()))
    };
    if rows.len() > 1 { "\n".to_owned() + &rows.iter().map(line).collect::<String>() } else { String::new() }
}
