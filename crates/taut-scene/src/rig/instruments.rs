//! Reads a scene's sensors from a running engine.

use std::sync::Arc;

use super::{Measure, Mount, Quantity, Sensor, Tree, measure};
use crate::spatial::MovingFrame;
use crate::{BodyState, Contact, Engine, Geometry, Inertial, Ray, Scene, SimError, Simulator, Twist, Vec3, Wrench};

/// A contact this near to a touch sensor's zone, in m, is in it: a zone often has the very shape of its collider.
const ZONE_MARGIN: f64 = 1e-4;

/// Each round of the search along a contact's normal keeps two thirds of the range, so this leaves a millionth.
const SEARCH_ROUNDS: usize = 35;

/// What steps do not change.
#[derive(Clone)]
struct Layout {
    sensors: Vec<Sensor>,
    masses: Vec<Inertial>,
    children: Vec<Vec<usize>>,
    /// Each joint's frame on its child.
    anchors: Vec<Mount>,
    gravity: Vec3,
    /// The bodies whose change over the step a sensor measures.
    watched: Vec<usize>,
    /// Whether one of those sensors needs the contacts too.
    weighs: bool,
}

/// A scene's sensors as they run.
#[derive(Clone)]
pub struct Instruments {
    layout: Arc<Layout>,
    /// If any bodies are watched, their states before the last step, at their indices, and its length in s.
    before: Vec<BodyState>,
    dt: f64,
    /// And each such sensor's means over the two steps before that, the later first.
    history: Vec<[Option<Vec3>; 2]>,
    /// Working space of the same form as `before`.
    spare: Vec<BodyState>,
}

impl Instruments {
    /// Those of a valid scene; `None` if it has no sensors.
    pub fn new(scene: &Scene) -> Option<Self> {
        let sensors = Some(scene.rig.sensors.clone()).filter(|sensors| !sensors.is_empty())?;
        let weighs = sensors.iter().any(|sensor| {
            matches!(sensor.measure, Measure::AtMount { quantity: Quantity::Force | Quantity::Torque, .. })
        });
        let accelerated = sensors.iter().filter_map(|sensor| match sensor.measure {
            Measure::AtMount { quantity: Quantity::Accelerometer, mount, .. } => Some(mount.body),
            _ => None,
        });
        let watched = if weighs { (0..scene.bodies.len()).collect() } else { accelerated.collect() };
        let history = vec![[None; 2]; sensors.len()];
        let anchors = scene.joints.iter().map(|joint| Mount { body: joint.child, pose: joint.child_frame }).collect();
        let layout = Layout {
            sensors,
            masses: scene.mass_properties(),
            children: children(scene),
            anchors,
            gravity: scene.gravity,
            watched,
            weighs,
        };
        Some(Self { layout: Arc::new(layout), before: Vec::new(), dt: 0.0, history, spare: Vec::new() })
    }

    /// Follows a change to a body's mass.
    pub fn set_inertial(&mut self, body: usize, inertial: Inertial) {
        if self.layout.masses.get(body).is_some_and(|&own| own != inertial) {
            Arc::make_mut(&mut self.layout).masses[body] = inertial;
        }
    }

    /// What they keep of past steps, for a snapshot.
    pub fn memory(&self) -> (&[BodyState], f64, &[[Option<Vec3>; 2]]) {
        (&self.before, self.dt, &self.history)
    }

    /// Takes on a [`memory`](Self::memory). Returns whether it fits.
    pub fn set_memory(&mut self, before: Vec<BodyState>, dt: f64, history: Vec<[Option<Vec3>; 2]>) -> bool {
        let fits = [0, self.layout.masses.len()].contains(&before.len()) && history.len() == self.history.len();
        if fits {
            self.before = before;
            self.dt = dt;
            self.history = history;
        }
        fits
    }

    /// Notes how a step starts.
    pub fn prepare(&mut self, simulator: &dyn Simulator, dt: f64) {
        if self.layout.watched.is_empty() {
            return;
        }
        // An accelerometer in a large world must not cost a look at every body in each step.
        let now = &mut self.spare;
        now.resize(self.layout.masses.len(), BodyState::default());
        self.layout.watched.iter().for_each(|&body| now[body] = simulator.body_state(body));
        if !self.before.is_empty() {
            let contacts = if self.layout.weighs { simulator.contacts() } else { Vec::new() };
            let reading = Reading::new(&self.layout, contacts, [&self.before, now], self.dt);
            for (sensor, past) in self.layout.sensors.iter().zip(&mut self.history) {
                *past = [reading.step_mean(&sensor.measure), past[0]];
            }
        }
        std::mem::swap(&mut self.before, now);
        self.dt = dt;
    }

    fn states(&self, simulator: &dyn Simulator) -> Vec<BodyState> {
        (0..self.layout.masses.len()).map(|body| simulator.body_state(body)).collect()
    }

    /// Every sensor's numbers, in order.
    pub fn read(&self, engine: &mut dyn Engine) -> Result<Vec<f64>, SimError> {
        let now = self.states(engine);
        let before = if self.before.is_empty() { &now } else { &self.before };
        let feels = self.layout.sensors.iter().any(|sensor| matches!(sensor.measure, Measure::Touch { .. }));
        let contacts = if feels || self.layout.weighs { engine.contacts() } else { Vec::new() };
        let reading = Reading::new(&self.layout, contacts, [before, &now], self.dt);
        let gauged = self.layout.sensors.iter().filter_map(|sensor| match sensor.measure {
            Measure::ForceTorque { joint, .. } => Some(joint),
            _ => None,
        });
        let mut wrenches = engine.joint_wrenches(&gauged.collect::<Vec<_>>()).into_iter();
        let mut numbers = Vec::new();
        for (sensor, &past) in self.layout.sensors.iter().zip(&self.history) {
            let own = match sensor.measure {
                Measure::Position(ref terms) => vec![measure(terms, engine).position],
                Measure::Velocity(ref terms) => vec![measure(terms, engine).velocity],
                Measure::Touch { mount, ref zone } => vec![reading.touch(mount, zone)],
                Measure::Lidar { mount, ref scan } => scan.read(mount, engine)?,
                Measure::ForceTorque { joint, on_parent, mount } => {
                    let wrench = wrenches.next().flatten().map(|wrench| if on_parent { -wrench } else { wrench });
                    wrench.map_or(vec![f64::NAN; 6], |wrench| reading.seen_from(mount, joint, wrench))
                }
                Measure::AtMount { quantity, mount, reference } => {
                    reading.at(quantity, mount, reference, past, engine)?
                }
            };
            numbers.extend(own.into_iter().map(|number| number.clamp(-sensor.cutoff, sensor.cutoff)));
        }
        Ok(numbers)
    }
}

/// A step's mean is half a step old. This takes it on to the step's end, by the lesser of its last two changes and only
/// if they agree (the minmod limiter), so that a jump does not overshoot.
fn at_step_end(mean: Vec3, past: [Option<Vec3>; 2]) -> Vec3 {
    let [Some(last), Some(earlier)] = past else { return mean };
    let lesser = |a: f64, b: f64| if a * b > 0.0 { a.abs().min(b.abs()).copysign(a) } else { 0.0 };
    mean + (mean - last).zip(last - earlier, lesser) / 2.0
}

/// The bodies that hang from each.
pub(super) fn children(scene: &Scene) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); scene.bodies.len()];
    for (body, parent) in Tree::new(scene).parents.into_iter().enumerate() {
        if let Some((_, Some(parent))) = parent {
            children[parent].push(body);
        }
    }
    children
}

/// A convex function of a point that is positive just outside a zone, in about m; `None` for a shape that is no zone.
pub(super) fn outside(zone: &Geometry, point: Vec3) -> Option<f64> {
    let Vec3 { x, y, z } = point;
    Some(match *zone {
        Geometry::Sphere { radius } => point.length() - radius,
        Geometry::Capsule { radius, length } => Vec3::new(x, y, (z.abs() - length / 2.0).max(0.0)).length() - radius,
        Geometry::Cylinder { radius, length } => (Vec3::new(x, y, 0.0).length() - radius).max(z.abs() - length / 2.0),
        Geometry::Box { size } => (x.abs() - size.x / 2.0).max(y.abs() - size.y / 2.0).max(z.abs() - size.z / 2.0),
        Geometry::Ellipsoid { radii } => {
            (point.zip(radii, |along, radius| along / radius).length() - 1.0) * radii.x.min(radii.y).min(radii.z)
        }
        _ => return None,
    })
}

/// Whether the ray from a point along a unit direction meets a zone, by ternary search.
fn ray_meets(zone: &Geometry, point: Vec3, direction: Vec3) -> bool {
    let at = |distance: f64| outside(zone, point + direction * distance).unwrap_or(f64::INFINITY);
    let mut near = 0.0;
    let mut far = point.length() + zone.bounds(Default::default()).map_or(0.0, |bounds| bounds.max.length());
    for _ in 0..SEARCH_ROUNDS {
        let third = (far - near) / 3.0;
        if at(near + third) < at(far - third) {
            far -= third;
        } else {
            near += third;
        }
    }
    at(near) < ZONE_MARGIN
}

/// One look at the engine.
struct Reading<'a> {
    layout: &'a Layout,
    now: &'a [BodyState],
    before: &'a [BodyState],
    /// 1 / dt.
    rate: f64,
    contacts: Vec<Contact>,
}

impl<'a> Reading<'a> {
    fn new(layout: &'a Layout, contacts: Vec<Contact>, [before, now]: [&'a [BodyState]; 2], dt: f64) -> Self {
        Self { layout, now, before, rate: if dt > 0.0 { 1.0 / dt } else { 0.0 }, contacts }
    }

    /// For what follows from a change over the step, its mean.
    fn step_mean(&self, measure: &Measure) -> Option<Vec3> {
        let &Measure::AtMount { quantity, mount, .. } = measure else { return None };
        let frame = self.frame(mount, self.now);
        let mean = match quantity {
            Quantity::Accelerometer => {
                (frame.twist.linear - self.frame(mount, self.before).twist.linear) * self.rate - self.layout.gravity
            }
            Quantity::Force => self.support(mount.body, frame.pose.position)[0],
            Quantity::Torque => self.support(mount.body, frame.pose.position)[1],
            _ => return None,
        };
        Some(mean)
    }

    fn center(&self, body: usize, states: &[BodyState]) -> Vec3 {
        states[body].pose.transform_point(self.layout.masses[body].center)
    }

    /// A body's angular momentum about its own centre of mass.
    fn spin_momentum(&self, body: usize, states: &[BodyState]) -> Vec3 {
        self.layout.masses[body].inertia.rotated(states[body].pose.rotation) * states[body].angular_velocity
    }

    fn frame(&self, mount: Mount, states: &[BodyState]) -> MovingFrame {
        let state = states[mount.body];
        let pose = state.pose * mount.pose;
        let arm = pose.position - self.center(mount.body, states);
        let linear = state.linear_velocity + state.angular_velocity.cross(arm);
        MovingFrame { pose, twist: Twist { linear, angular: state.angular_velocity } }
    }

    fn subtree(&self, root: usize) -> Vec<usize> {
        let mut bodies = vec![root];
        let mut next = 0;
        while let Some(&body) = bodies.get(next) {
            bodies.extend(&self.layout.children[body]);
            next += 1;
        }
        bodies
    }

    /// The mean of a vector over a subtree, weighted by mass.
    fn mean(&self, root: usize, of_body: impl Fn(usize) -> Vec3) -> Vec3 {
        let mut sum = Vec3::ZERO;
        let mut total = 0.0;
        for body in self.subtree(root) {
            sum += of_body(body) * self.layout.masses[body].mass;
            total += self.layout.masses[body].mass;
        }
        if total > 0.0 { sum / total } else { of_body(root) }
    }

    fn angular_momentum(&self, root: usize) -> Vec3 {
        let center = self.mean(root, |body| self.center(body, self.now));
        self.subtree(root).into_iter().fold(Vec3::ZERO, |sum, body| {
            let momentum = self.now[body].linear_velocity * self.layout.masses[body].mass;
            sum + self.spin_momentum(body, self.now) + (self.center(body, self.now) - center).cross(momentum)
        })
    }

    /// What a subtree's change of momentum calls for beyond gravity and contacts: a force, and a torque about `point`.
    fn support(&self, root: usize, point: Vec3) -> [Vec3; 2] {
        let bodies = self.subtree(root);
        let mut force = Vec3::ZERO;
        let mut torque = Vec3::ZERO;
        for &body in &bodies {
            let acceleration = (self.now[body].linear_velocity - self.before[body].linear_velocity) * self.rate;
            let needed = (acceleration - self.layout.gravity) * self.layout.masses[body].mass;
            force += needed;
            torque += (self.center(body, self.now) - point).cross(needed);
            torque += (self.spin_momentum(body, self.now) - self.spin_momentum(body, self.before)) * self.rate;
        }
        for contact in &self.contacts {
            let [on_a, on_b] = [contact.body_a, contact.body_b].map(|body| f64::from(bodies.contains(&body)));
            let given = contact.force * (on_a - on_b);
            force -= given;
            torque -= (contact.point - point).cross(given);
        }
        [force, torque]
    }

    /// The force and the torque of a wrench about a joint, along a mount's axes and about its origin.
    fn seen_from(&self, mount: Mount, joint: usize, wrench: Wrench) -> Vec<f64> {
        let [anchor, frame] = [self.layout.anchors[joint], mount].map(|mount| self.frame(mount, self.now).pose);
        let Wrench { force, torque } = wrench.moved(anchor.position, frame.position);
        [force, torque].map(|vector| frame.rotation.inverse().rotate(vector).to_array()).concat()
    }

    fn touch(&self, mount: Mount, zone: &Geometry) -> f64 {
        let to_zone = self.frame(mount, self.now).pose.inverse();
        let own = self.contacts.iter().filter(|contact| [contact.body_a, contact.body_b].contains(&mount.body));
        let felt = own.filter(|contact| {
            let outward = if contact.body_a == mount.body { -contact.normal } else { contact.normal };
            ray_meets(zone, to_zone.transform_point(contact.point), to_zone.rotation.rotate(outward))
        });
        felt.fold(0.0, |sum, contact| sum + contact.force.dot(contact.normal))
    }

    fn at(
        &self,
        quantity: Quantity,
        mount: Mount,
        reference: Option<Mount>,
        past: [Option<Vec3>; 2],
        engine: &mut dyn Engine,
    ) -> Result<Vec<f64>, SimError> {
        let frame = self.frame(mount, self.now);
        let seen = reference.map_or(frame, |reference| self.frame(reference, self.now).inverse().compose(frame));
        let local = |vector| frame.pose.rotation.inverse().rotate(vector);
        let vector = match quantity {
            Quantity::Accelerometer | Quantity::Force | Quantity::Torque => {
                let mean = self.step_mean(&Measure::AtMount { quantity, mount, reference });
                local(at_step_end(mean.unwrap_or_default(), past))
            }
            Quantity::Gyro => local(frame.twist.angular),
            Quantity::Velocimeter => local(frame.twist.linear),
            Quantity::Rangefinder => {
                let direction = frame.pose.rotation.rotate(Vec3::Z);
                let ray = Ray { origin: frame.pose.position, direction, length: f64::INFINITY };
                let hits = engine.cast_rays(&[ray], &[mount.body])?;
                return Ok(hits.into_iter().map(|hit| hit.map_or(-1.0, |hit| hit.distance)).collect());
            }
            Quantity::Position => seen.pose.position,
            Quantity::Orientation => return Ok(seen.pose.rotation.to_array().into()),
            Quantity::XAxis => seen.pose.rotation.rotate(Vec3::X),
            Quantity::YAxis => seen.pose.rotation.rotate(Vec3::Y),
            Quantity::ZAxis => seen.pose.rotation.rotate(Vec3::Z),
            Quantity::LinearVelocity => seen.twist.linear,
            Quantity::AngularVelocity => seen.twist.angular,
            Quantity::SubtreeCenter => self.mean(mount.body, |body| self.center(body, self.now)),
            Quantity::SubtreeVelocity => self.mean(mount.body, |body| self.now[body].linear_velocity),
            Quantity::SubtreeAngularMomentum => self.angular_momentum(mount.body),
        };
        Ok(vector.to_array().into())
    }
}
