//! Ray casts and proximity queries, answered in the scene's own indices.

use taut_scene as plain;
use taut_scene::{SimError, Simulator};

use super::{Simulation, convert};
use crate::{Hit, QueryFilter, Ray, Real};

fn plain_hit(simulation: &Simulation, hit: &Hit) -> Option<plain::Hit> {
    let body = simulation.owner(hit.collider)?;
    Some(plain::Hit::new(body, hit.distance as f64, convert::plain_point(hit.point), convert::plain_vector(hit.normal)))
}

pub(super) fn cast_rays(
    simulation: &mut Simulation,
    rays: &[plain::Ray],
    ignored: &[usize],
) -> Result<Vec<Option<plain::Hit>>, SimError> {
    let rays = rays.iter().map(|ray| {
        // Normalised here, so that no length is too large or small for the engine's precision.
        let direction = ray.direction.normalized().unwrap_or_default();
        Ray::new(convert::point(ray.origin), convert::vector(direction), ray.length as Real)
    });
    let rays = rays.collect::<Result<Vec<_>, _>>()?;

    let skipped = ignored.iter().flat_map(|&body| simulation.colliders_of(body));
    let mut skipped: Vec<_> = skipped.map(|collider| collider.id()).collect();
    skipped.sort_unstable();
    let is_seen = |collider| skipped.binary_search(&collider).is_err();

    let mut hits = Vec::new();
    simulation.world.cast_rays(&rays, QueryFilter::SOLID.with_test(&is_seen), &mut hits);
    Ok(hits.iter().map(|hit| plain_hit(simulation, hit.as_ref()?)).collect())
}

pub(super) fn cast_segment(simulation: &Simulation, ends: [plain::Vec3; 2], filter: plain::Filter) -> Vec<plain::Hit> {
    let Ok(ray) = Ray::between(convert::point(ends[0]), convert::point(ends[1])) else { return Vec::new() };
    let filter = QueryFilter::SOLID.with_filter(convert::filter(filter, simulation.filter_rule));
    simulation.world.cast_ray_all(ray, filter).iter().filter_map(|hit| plain_hit(simulation, hit)).collect()
}

pub(super) fn near_body(simulation: &Simulation, body: usize, pose: plain::Pose, within: f64) -> Vec<plain::Hit> {
    let Some(merged) = simulation.world_body(body) else { return Vec::new() };
    let now = convert::pose(simulation.body_state(body).pose);
    let itself = [merged.id()];
    let mut found = Vec::new();
    for collider in merged.colliders().filter(|own| own.user_data() == body as u64 && !own.is_sensor()) {
        let filter = QueryFilter::SOLID.with_filter(collider.filter()).without(&itself);
        let placed = convert::pose(pose) * collider.pose().relative_to(now);
        let hits = simulation.world.near_shape(collider.shape(), placed, within as Real, filter).unwrap_or_default();
        found.extend(hits.iter().filter_map(|hit| plain_hit(simulation, hit)));
    }
    found
}
