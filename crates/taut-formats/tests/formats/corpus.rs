//! Real robots against values from Pinocchio and libsdformat. They are found through `TAUT_CORPUS`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use taut_formats::{LoadOptions, load, read_mesh};
use taut_scene::{Bounds, Vec3};

use crate::folder::{axis, body};
use crate::sdf_writer::{assert_same_physics, through_sdf, through_toml};

/// Each robot's file and its expected values.
fn robots() -> Vec<(PathBuf, Value)> {
    let Some(corpus) = std::env::var_os("TAUT_CORPUS") else {
        eprintln!("skipped: TAUT_CORPUS is not set");
        return Vec::new();
    };
    let mut open = vec![Path::new(&corpus).join("robots")];
    let mut found = Vec::new();
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.to_string_lossy().ends_with(".expected.json") {
            let expected: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            found.push((path.with_file_name(expected["file"].as_str().unwrap()), expected));
        }
    }
    assert!(!found.is_empty(), "TAUT_CORPUS holds no robots");
    found
}

fn vector(value: &Value) -> Vec3 {
    [0, 1, 2].map(|index| value[index].as_f64().unwrap()).into()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

#[test]
fn real_robots_match_their_references_and_survive_conversion() {
    for (path, expected) in robots() {
        let loaded = load(&path, &LoadOptions::default());
        assert_eq!(loaded.is_err(), expected["loads"] == false, "{}", path.display());
        let Ok(scene) = loaded.map(|loaded| loaded.scene) else { continue };
        let close = |actual: Vec3, value: &Value| {
            assert!((actual - vector(value)).length() < 1e-6, "{}: {value}", path.display())
        };
        assert_eq!(expected["link_count"], scene.bodies.len());
        entries(&expected["links_at_zero"])
            .for_each(|(name, pose)| close(body(&scene, name).pose.position, &pose["xyz"]));
        for (name, link) in entries(&expected["links"]) {
            let body = body(&scene, name);
            close(body.pose.transform_point(body.inertial.unwrap().center), &link["com_world"]);
            assert_eq!(link["collisions"], body.colliders.len());
        }
        for (name, joint) in entries(&expected["joints"])
            .filter(|(_, joint)| joint["type"] == "revolute" && joint["axis_world"].is_array())
        {
            close(axis(&scene, scene.joint_index(name).unwrap()), &joint["axis_world"]);
        }
        let mass: f64 = scene.mass_properties().iter().map(|inertial| inertial.mass).sum();
        assert!((mass - expected["total_mass"].as_f64().unwrap()).abs() < 1e-6, "{}", path.display());
        assert_same_physics(&scene, &through_sdf(&scene).0);
        assert_same_physics(&scene, &through_toml(&scene));
    }
}

#[test]
fn real_meshes_have_the_extents_that_trimesh_finds() {
    for (path, expected) in robots() {
        for (_, reference) in entries(&expected["collision_meshes"]) {
            let mesh = read_mesh(path.with_file_name(reference["file"].as_str().unwrap())).unwrap();
            let bounds = Bounds::around(mesh.vertices).unwrap();
            let unit = reference["unit_meter"].as_f64().unwrap_or(1.0);
            for (corner, wanted) in
                [bounds.min, bounds.max].into_iter().zip(reference["aabb_file_units"].as_array().unwrap())
            {
                assert!((corner - vector(wanted) * unit).length() < 1e-6, "{reference}: {bounds:?}");
            }
        }
    }
}
