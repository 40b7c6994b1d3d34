//! [`Engine`] for the engine that the parent module calls `core`.
// A cast between `Real` and `f64` is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast)]

use taut_scene::{self as plain, FilterRule, Simulator, Vec3};

use super::core::scene::Simulation;
use super::core::{BodyKind, Filter, Hit, Pose, QueryFilter, Ray, Real, Solver};
use crate::cost::Load;
use crate::engine::{Carrier, Engine, Near};

fn pose(pose: plain::Pose) -> Pose<f64> {
    Pose::new(pose.position.to_array(), pose.rotation.to_array())
}

fn owner(simulation: &Simulation, hit: &Hit) -> Option<usize> {
    simulation.world().collider(hit.collider).ok().map(|collider| collider.user_data() as usize)
}

impl Engine for Simulation {
    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn take_stiffness(&mut self, dt: f64) {
        self.skip_easing(dt);
    }

    fn carrier(&self, body: usize) -> Carrier {
        let Some(body) = self.body_id(body).and_then(|id| self.world().body(id).ok()) else {
            return Carrier { id: 0, kind: plain::BodyKind::Fixed, mass: 0.0 };
        };
        let kind = match body.kind() {
            BodyKind::Dynamic => plain::BodyKind::Dynamic,
            BodyKind::Kinematic => plain::BodyKind::Kinematic,
            _ => plain::BodyKind::Fixed,
        };
        Carrier { id: body.id().index(), kind, mass: body.mass().total() as f64 }
    }

    fn holds(&self, joint: usize) -> bool {
        self.joint_id(joint).is_some_and(|id| self.world().joint(id).is_ok())
    }

    fn load(&self) -> Load {
        let (world, report) = (self.world(), self.world().report());
        let direct = world.islands().filter(|island| island.solver == Solver::Direct);
        Load {
            bodies: report.awake_bodies as f64,
            constraints: report.constraints as f64,
            direct: direct.map(|island| island.bodies.len()).sum::<usize>() as f64 / report.awake_bodies.max(1) as f64,
            over_budget: report.over_budget > 0,
        }
    }

    fn entered(&self, [from, to]: [Vec3; 2], filter: plain::Filter, rule: FilterRule) -> Vec<usize> {
        let Ok(ray) = Ray::between(from.to_array(), to.to_array()) else { return Vec::new() };
        let filter = Filter::new(filter.category, filter.mask);
        let filter = if rule == FilterRule::Either { filter.with_either_way() } else { filter };
        let hits = self.world().cast_ray_all(ray, QueryFilter::SOLID.with_filter(filter));
        hits.iter().filter(|hit| hit.distance > 0.0).filter_map(|hit| owner(self, hit)).collect()
    }

    fn near(&self, body: usize, at: plain::Pose, within: f64) -> Vec<Near> {
        let Some(carrier) = self.body_id(body).and_then(|id| self.world().body(id).ok()) else { return Vec::new() };
        let (now, itself, mut found) = (pose(self.body_state(body).pose), [carrier.id()], Vec::new());
        for collider in carrier.colliders().filter(|own| own.user_data() == body as u64 && !own.is_sensor()) {
            let filter = QueryFilter::SOLID.with_filter(collider.filter()).without(&itself);
            let placed = pose(at) * collider.pose().relative_to(now);
            let hits = self.world().near_shape(collider.shape(), placed, within as Real, filter).unwrap_or_default();
            found.extend(hits.iter().filter_map(|hit| {
                let normal = <[f64; 3]>::from(hit.normal.to_f64()).into();
                Some(Near { body: owner(self, hit)?, gap: hit.distance as f64, normal })
            }));
        }
        found
    }
}
