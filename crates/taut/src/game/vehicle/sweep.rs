//! Finds the ground under a wheel, and how it rises over the coming step.
//!
//! A wheel is a disc with a round tread, which touches a plane at one point however it leans. It is swept down its
//! travel, where it is and at places along its path.

use taut_core::collision::shape::{Convex, Core, Frame};
use taut_core::math::Num;

use super::{VehicleDef, WheelDef};
use crate::game::across;
use crate::query::Probe;
use crate::{BodyId, Hit, Pose, Quat, QueryFilter, Ray, Real, Vec3, World};

/// Ground that leans from the vehicle's up by more than this cosine is a wall, and is left to the chassis's colliders.
const LEAST_UPRIGHT: Real = 0.1;
/// A sweep's normal is that of the face under it if they agree to this cosine, 3°.
const SAME_FACE: Real = 0.9986;
/// Over a path shorter than this share of the radius, the ground is taken to go on as it is.
const SHORT_PATH: Real = 0.05;
/// The path is sampled once in each radius, up to this many times.
const MOST_SAMPLES: Real = 16.0;

/// Where a wheel would rest on the ground.
#[derive(Clone, Copy, Debug)]
struct Footprint {
    hit: Hit,
    /// From the wheel's place, in m. It may be beyond either end of the travel.
    rise: Real,
}

/// The ground as a wheel meets it in one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Road {
    pub hit: Hit,
    /// The rise that the step starts with, in m.
    pub rise: Real,
    /// Whether the wheel reaches it, now or along its path. If not, it is within a step's fall.
    pub touches: bool,
    /// The wheel rises at −gradient · velocity. On a plane it is the normal over its part along the vehicle's up.
    pub gradient: Vec3,
    /// A point on the line of the suspension's force.
    pub thrust_point: Vec3<f64>,
}

/// A wheel's shape at its place in the world.
pub(super) struct WheelSweep<'a> {
    world: &'a World,
    chassis: BodyId,
    filter: QueryFilter<'static>,
    hub: Vec3<f64>,
    up: Vec3,
    axle: Vec3,
    radius: Real,
    /// The radius of the tread's section.
    crown: Real,
    travel: Real,
}

impl<'a> WheelSweep<'a> {
    /// `axle` is along the world's axes.
    pub fn new(world: &'a World, chassis: BodyId, vehicle: &VehicleDef, wheel: &WheelDef, axle: Vec3) -> Self {
        let pose = world.rigid(chassis.slot).pose();
        Self {
            world,
            chassis,
            filter: QueryFilter::SOLID.with_filter(vehicle.filter),
            hub: pose.transform(wheel.position.to_f64()),
            up: pose.rotation.to_real().rotate(vehicle.up),
            axle,
            radius: wheel.radius,
            crown: wheel.width.map_or(0.3 * wheel.radius, |width| 0.5 * width).at_most(wheel.radius),
            travel: wheel.travel_or_default(),
        }
    }

    pub fn find_road(&self, dt: Real) -> Option<Road> {
        let velocity_of = |body: BodyId| self.world.rigid(body.slot).state.velocity_at(self.hub);
        let velocity = velocity_of(self.chassis);
        let here = self.footprint(Vec3::ZERO, (-velocity.dot(self.up) * dt).at_least(0.0));
        let ground_velocity = here.map_or(Vec3::ZERO, |here| velocity_of(here.hit.body));
        let shift = (velocity - ground_velocity) * dt;
        let Some(ahead) = self.footprint_ahead(shift, here.map_or(-self.travel, |here| here.rise)) else {
            return here.map(|Footprint { hit, rise }| {
                self.road(hit, rise, rise >= -self.travel, hit.normal / hit.normal.dot(self.up))
            });
        };
        // The slope along the path is the chord's. The tangent at a kerb would promise a climb that never comes.
        let path = across(shift, self.up);
        let height = ahead.rise + shift.dot(self.up);
        let rise = here.map_or(height.at_most(-self.travel), |here| here.rise);
        let hit = here.map_or(Hit { point: ahead.hit.point - path.to_f64(), ..ahead.hit }, |here| here.hit);
        let tangent = hit.normal / hit.normal.dot(self.up);
        let gradient = tangent - path * ((tangent.dot(path) + height - rise) / path.length_squared());
        Some(self.road(hit, rise, true, gradient))
    }

    fn road(&self, hit: Hit, rise: Real, touches: bool, gradient: Vec3) -> Road {
        let thrust_point = self.hub + (self.up * rise + self.crown_centre(gradient)).to_f64();
        Road { hit, rise, touches, gradient, thrust_point }
    }

    /// The footprint at the end of a path, or the top of an obstacle that the path would jump.
    fn footprint_ahead(&self, path: Vec3, rise: Real) -> Option<Footprint> {
        let radii = across(path, self.up).length() / self.radius;
        if radii < SHORT_PATH {
            return None;
        }
        let end = self.footprint(path, 0.0);
        let ends = end.map_or(rise, |end| end.rise.at_least(rise)) + SHORT_PATH * self.radius;
        let samples = radii.ceil().at_most(MOST_SAMPLES);
        let between = (1..samples as usize).filter_map(|index| self.footprint(path * (index as Real / samples), 0.0));
        between.filter(|top| top.rise > ends).max_by(|a, b| a.rise.total_cmp(&b.rise)).or(end)
    }

    /// Sweeps the wheel down, `shift` from its place, to `beyond` past the end of its travel.
    fn footprint(&self, shift: Vec3, beyond: Real) -> Option<Footprint> {
        let hub = self.hub + shift.to_f64();
        // It starts above its travel, so as to measure an obstacle that will lift the chassis.
        let lift = self.travel.at_least(self.radius);
        let down = Ray::new(hub + (self.up * lift).to_f64(), -self.up, lift + self.travel + beyond).ok()?;
        let disc = self.radius - self.crown;
        let piece = Convex {
            core: if disc > 0.0 { Core::Cylinder { radius: disc, half: 0.0 } } else { Core::Point },
            radius: self.crown,
            frame: Frame::new(Pose::new(Vec3::ZERO, Quat::from_arc(Vec3::Z, self.axle))),
        };
        let unseen = [self.chassis];
        let filter = self.filter.without(&unseen);
        let is_ground = |hit: &Hit| {
            hit.normal.dot(self.up) > LEAST_UPRIGHT
                && (hit.point - hub).to_real().dot(self.up) < self.travel
                && !self.world.keeps_apart(self.chassis, hit.body)
        };
        let hit = Probe { world: self.world, piece, filter }.cast_where(&down, is_ground)?;
        let hit = self.face_at(&hit, filter).unwrap_or(hit);

        let crown_centre = self.crown_centre(hit.normal);
        let gap = ((hub - hit.point).to_real() + crown_centre).dot(hit.normal) - self.crown;
        let rise = (-gap / hit.normal.dot(self.up)).at_most(self.travel + self.radius);
        let point = hub + (self.up * rise + crown_centre - hit.normal * self.crown).to_f64();
        Some(Footprint { hit: Hit { point, distance: self.travel + self.radius - rise, ..hit }, rise })
    }

    /// A sweep's normal is only as good as its tolerance, which would steer the vehicle. A ray's is exact.
    fn face_at(&self, hit: &Hit, filter: QueryFilter) -> Option<Hit> {
        let reach = 0.1 * self.radius;
        let ray = Ray::new(hit.point + (hit.normal * reach).to_f64(), -hit.normal, 2.0 * reach).ok()?;
        let is_same = |face: &Hit| face.body == hit.body && face.normal.dot(hit.normal) > SAME_FACE;
        self.world.cast_ray(ray, filter).filter(|face| face.distance > 0.0 && is_same(face))
    }

    /// From the hub to the centre of the tread's section that faces ground with this normal.
    fn crown_centre(&self, normal: Vec3) -> Vec3 {
        across(normal, self.axle).normalized() * (self.crown - self.radius)
    }
}
