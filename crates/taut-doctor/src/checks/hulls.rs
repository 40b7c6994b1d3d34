//! Hulls with many faces that are nearly in one plane.

use std::collections::BTreeMap;

use taut::Shape;
use taut_scene::{Geometry, Part, Vec3, convex_hull};

use crate::Cause;
use crate::anatomy::solids;
use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{list, others};

/// Two faces are nearly in one plane if the cosine between them is in this range: from 12 degrees down to the one
/// degree at which the engine merges them.
const SHALLOW: std::ops::Range<f64> = 0.978..0.999_85;
/// A cylinder of 64 sides has fewer such edges.
const MANY: usize = 100;
/// The most faces for which the engine has its quick tests.
const FACE_BUDGET: usize = 64;

fn shallow_edges(points: &[Vec3]) -> usize {
    // V vertices have under 3V edges.
    if 3 * points.len() < MANY {
        return 0;
    }
    let hull = convex_hull(points);
    let mut normals = BTreeMap::new();
    for &[a, b, c] in &hull.triangles {
        let [p, q, r] = [a, b, c].map(|corner| hull.vertices[corner as usize]);
        let normal = (q - p).cross(r - p).normalized().unwrap_or_default();
        normals.extend([[a, b], [b, c], [c, a]].map(|edge| (edge, normal)));
    }
    let cosines = normals
        .iter()
        .filter(|([a, b], _)| a < b)
        .filter_map(|(&[a, b], normal)| Some(normal.dot(*normals.get(&[b, a])?)));
    cosines.filter(|cosine| SHALLOW.contains(cosine)).count()
}

/// Remembers each shared shape's count of shallow edges and, if they are many, a simpler shape.
#[derive(Default)]
struct Hulls(BTreeMap<usize, Option<(usize, Geometry)>>);

impl Hulls {
    fn simpler(&mut self, geometry: &Geometry) -> Option<(usize, Geometry)> {
        let address = geometry.shared_address()?;
        let known = self.0.get(&address).cloned().unwrap_or_else(|| self.simplify(geometry));
        self.0.insert(address, known.clone());
        known
    }

    fn simplify(&mut self, geometry: &Geometry) -> Option<(usize, Geometry)> {
        match geometry {
            Geometry::Hull(points) => {
                let count = Some(shallow_edges(points)).filter(|&count| count >= MANY)?;
                let points = points.iter().map(|point| point.to_array().map(|part| part as f32));
                Some((count, taut::scene::geometry(&Shape::simplified_hull(points, FACE_BUDGET).ok()?)))
            }
            Geometry::Compound(parts) => {
                let simpler: Vec<_> = parts.iter().map(|part| self.simpler(&part.geometry)).collect();
                let count = simpler.iter().flatten().map(|simpler| simpler.0).max()?;
                let parts = parts.iter().zip(simpler).map(|(part, simpler)| {
                    Part::new(part.pose, simpler.map_or_else(|| part.geometry.clone(), |simpler| simpler.1))
                });
                Some((count, Geometry::Compound(parts.collect())))
            }
            _ => None,
        }
    }
}

pub(super) fn too_complex(case: &Case) -> Option<Suspect> {
    let mut hulls = Hulls::default();
    let mut found = Vec::new();
    for (body, _) in case.anatomy.movers() {
        let counts = solids(&case.scene.bodies[body]).filter_map(|collider| hulls.simpler(&collider.geometry));
        found.extend(counts.map(|simpler| simpler.0).max().map(|count| (count, body)));
    }
    found.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let &(count, worst) = found.first()?;
    let more = others(found.len());
    let message = format!(
        "the hull of `{}` has {count} edges between faces that are nearly in one plane{more}. It is slow to collide, and \
         may rock from face to face; use a simpler hull or a round shape",
        case.name(worst)
    );
    let bodies: Vec<usize> = found.into_iter().map(|found| found.1).collect();
    let suspect = Suspect::new(case, Cause::ComplexHull, &bodies, &[], message);
    let names = case.body_names(&bodies);
    let description = format!("simplify each such hull of {} to {FACE_BUDGET} faces, and keep the mass", list(&names));
    let masses: Vec<_> = bodies.into_iter().map(|body| (body, case.anatomy.parts[body].own)).collect();
    // The hulls are known by address, so the scene that holds them must live as long as the change.
    let source = case.scene.clone();
    Some(suspect.cured_by(Change::new(names, description, move |scene| {
        for &(body, mass) in &masses {
            scene.bodies[body].inertial.get_or_insert(mass);
            for (collider, old) in scene.bodies[body].colliders.iter_mut().zip(&source.bodies[body].colliders) {
                let simpler = old.geometry.shared_address().and_then(|address| hulls.0.get(&address)?.clone());
                simpler.into_iter().for_each(|simpler| collider.geometry = simpler.1);
            }
        }
    })))
}
