//! What may keep hair from settling, each with an edit of the scene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use taut_hair::Cause as HairCause;
use taut_scene::{Geometry, HairModel, Mesh, Scene, UnionFind, Vec3};

use super::{edited, trial};
use crate::suspect::{Change, Suspect};
use crate::words::list;
use crate::{Cause, Finding, Severity};

/// How far colliders are drawn in from buried strands, in cells: the least that frees them.
const MARGINS: [f64; 7] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

fn patches(scene: &Scene, wearer: Option<usize>) -> Vec<usize> {
    (0..scene.hair.len()).filter(|&patch| scene.hair[patch].body == wearer).collect()
}

fn patch_names(scene: &Scene, patches: &[usize]) -> Vec<String> {
    let name = |patch: usize| Some(scene.hair[patch].name.clone()).filter(|name| !name.is_empty());
    patches.iter().map(|&patch| name(patch).unwrap_or_else(|| format!("hair {patch}"))).collect()
}

/// Those of a wearer's hair, and its own.
pub(super) fn names(scene: &Scene, wearer: Option<usize>) -> Vec<String> {
    let mut names = patch_names(scene, &patches(scene, wearer));
    names.extend(wearer.map(|body| scene.bodies[body].name.clone()));
    names
}

pub(super) fn suspect(scene: &Scene, cause: Cause, wearer: Option<usize>, message: String) -> Suspect {
    let finding = Finding { cause, severity: Severity::Warning, subjects: names(scene, wearer), message };
    Suspect { finding, bodies: wearer.into_iter().collect(), change: None }
}

/// To three figures; `None` if the value is out of range.
fn set(scene: &Scene, patches: Vec<usize>, key: &'static str, value: f64) -> Option<Change> {
    let value: f64 = format!("{value:.2e}").parse().ok()?;
    scene.hair[*patches.first()?].settings.clone().set(key, &[value]).ok()?;
    let names = patch_names(scene, &patches);
    let description = format!("set {key} = {value} on {}", list(&names));
    Some(Change::new(names, description, move |scene| {
        for &patch in &patches {
            let _in_range = scene.hair[patch].settings.set(key, &[value]);
        }
    }))
}

/// Each finding of the checks that need no run, with its wearer and the patches that its cure is for.
fn checks(scene: &Scene) -> Vec<(Option<usize>, Vec<usize>, taut_hair::Finding)> {
    let Ok(all) = trial::start(scene, 1) else { return Vec::new() };
    let mut found = Vec::new();
    for (wearer, hair) in all.heads() {
        for finding in hair.check() {
            // A wearer's colliders take their settings from its first groom.
            let own =
                hair.grooms().position(|groom| Some(groom) == finding.groom).filter(|_| finding.collider.is_none());
            let patches = patches(scene, wearer);
            found.push((wearer, own.map_or(patches.clone(), |own| vec![patches[own]]), finding));
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|(_, patches, finding)| seen.insert((patches.clone(), finding.cause.name())));
    found
}

pub(super) fn from_checks(scene: &Scene) -> Vec<Suspect> {
    let suspects = checks(scene).into_iter().map(|(wearer, patches, finding)| {
        let suspect = suspect(scene, Cause::Hair(finding.cause), wearer, finding.message);
        let frees = |change: &Change| {
            let left = checks(&edited(scene, [&suspect.clone().cured_by(change.clone())]));
            left.iter().all(|left| (left.0, left.2.cause) != (wearer, HairCause::StartsInside))
        };
        let change = match (finding.cause, finding.cure) {
            (_, Some((key, value))) => set(scene, patches, key, value),
            (HairCause::OpenMesh, None) => wearer.map(|body| close_meshes(scene, body)),
            (HairCause::StartsInside, None) => {
                let margin = scene.hair[patches[0]].settings.collision_margin;
                MARGINS
                    .iter()
                    .filter_map(|less| set(scene, patches.clone(), "collision_margin", margin - less))
                    .find(frees)
            }
            _ => None,
        };
        suspect.cured_by(change)
    });
    suspects.collect()
}

/// What to try on a wearer's hair that flickers for no reason that the checks know. Damping, which hides any cause, is last.
pub(super) fn guesses(scene: &Scene, wearer: Option<usize>) -> Vec<Suspect> {
    let patches = patches(scene, wearer);
    let now = &scene.hair[patches[0]].settings;
    let softness = match now.model {
        HairModel::Tressfx => ("gravity", now.gravity / 4.0),
        HairModel::Rod => ("stiffness", now.stiffness * 4.0),
    };
    let guesses = [
        (HairCause::HighPushLimit, ("push_limit", now.push_limit / 4.0), "colliders throw its points back and forth"),
        (
            HairCause::CoarseField,
            ("num_cells_x", f64::from(now.num_cells_x) * 2.0),
            "its colliders' cells are too coarse",
        ),
        (HairCause::TooSoft, softness, "gravity overpowers its stiffness"),
        (HairCause::Undamped, ("damping", (now.damping * 3.0).clamp(0.2, 1.0)), "it has too little damping"),
    ];
    let suspects = guesses.map(|(cause, (key, value), why)| {
        let message = format!("the hair flickers on a still head, as {why}");
        suspect(scene, Cause::Hair(cause), wearer, message).cured_by(set(scene, patches.clone(), key, value))
    });
    suspects.into()
}

fn close_meshes(scene: &Scene, body: usize) -> Change {
    let name = scene.bodies[body].name.clone();
    Change::new(vec![name.clone()], format!("close the holes in the mesh of `{name}`"), move |scene| {
        for collider in &mut scene.bodies[body].colliders {
            if let Geometry::Mesh(mesh) = &mut collider.geometry {
                close(Arc::make_mut(mesh));
            }
        }
    })
}

/// Covers each rim with a fan from its middle.
fn close(mesh: &mut Mesh) {
    // Meshes repeat vertices along the seams of their textures. Adding zero makes the two zeros one.
    let mut firsts = BTreeMap::new();
    let first_alike =
        |(index, at): (u32, &Vec3)| *firsts.entry(at.to_array().map(|x| (x + 0.0).to_bits())).or_insert(index);
    let welded: Vec<u32> = (0..).zip(&mesh.vertices).map(first_alike).collect();
    let mut rim: BTreeMap<[u32; 2], [u32; 2]> = BTreeMap::new();
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|corner| welded[corner as usize])) {
        for [from, to] in [[a, b], [b, c], [c, a]].into_iter().filter(|edge| edge[0] != edge[1]) {
            if rim.remove(&[from.min(to), from.max(to)]).is_none() {
                rim.insert([from.min(to), from.max(to)], [from, to]);
            }
        }
    }
    let mut holes = UnionFind::new(welded.len());
    let mut edges = BTreeMap::<usize, Vec<[u32; 2]>>::new();
    rim.values().for_each(|&[from, to]| holes.unite(from as usize, to as usize));
    rim.values().for_each(|&edge| edges.entry(holes.find(edge[0] as usize)).or_default().push(edge));
    for hole in edges.values() {
        let sum = hole.iter().fold(Vec3::ZERO, |sum, edge| sum + mesh.vertices[edge[0] as usize]);
        let middle = mesh.vertices.len() as u32;
        mesh.vertices.push(sum / hole.len() as f64);
        mesh.triangles.extend(hole.iter().map(|&[from, to]| [to, from, middle]));
    }
}
