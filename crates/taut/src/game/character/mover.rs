//! The sweeps of one update.
//!
//! The capsule that is swept is a hair thinner than the character's skin, and stops a hair short. So it starts each sweep
//! clear of the floor, and does not catch on the edges between triangles.

use super::{Character, CharacterDef, SKIN};
use crate::game::across;
use crate::query::Probe;
use crate::{BodyId, BodyKind, Hit, Pose, Quat, QueryFilter, Ray, Real, Vec3, World};
use taut_core::collision::shape::{Convex, Core, Frame};
use taut_core::math::{Num, sin_cos};

/// A hair, as a share of the skin.
const HAIR: Real = 0.1;
/// A move is turned at most this many times: a floor and two walls leave one to spare.
pub(super) const MOST_TURNS: usize = 5;
/// An edge that meets the capsule at least this far round its foot, as the sine of the angle, can be stood on.
const LEAST_FOOTHOLD: Real = 0.02;
/// A path that closes on a surface by less than this share of its length runs along it.
const ALONG: Real = 1e-4;

/// Which bodies a sweep meets.
#[derive(Clone, Copy)]
pub(super) enum Sight {
    All,
    Only(BodyId),
    /// Not this one, and not the loose bodies that the capsule can shove aside.
    Firm {
        except: Option<BodyId>,
    },
    /// While it is carried at this velocity: not the bodies that have just moved too, which are swept by themselves.
    Carried {
        velocity: Vec3,
        ground: Option<BodyId>,
    },
}

pub(super) struct Mover<'a> {
    pub position: Vec3<f64>,
    pub bumps: &'a mut Vec<Hit>,
    pub world: &'a World,
    pub sight: Sight,
    pub up: Vec3,
    pub skin: Real,
    pub hair: Real,
    pub radius: Real,
    pub height: Real,
    /// The character's own.
    pub body: [BodyId; 1],
    capsule: Convex<'static>,
    filter: QueryFilter<'static>,
    step_height: Real,
    /// The cosine and tangent of the steepest slope.
    least_rise: Real,
    steepest: Real,
}

impl<'a> Mover<'a> {
    pub fn new(world: &'a World, character: &Character, bumps: &'a mut Vec<Hit>) -> Self {
        Self::shaped(world, character, &character.def, character.up, bumps)
    }

    /// As if the character had another definition and another up.
    pub fn shaped(
        world: &'a World,
        character: &Character,
        def: &CharacterDef,
        up: Vec3,
        bumps: &'a mut Vec<Hit>,
    ) -> Self {
        let skin = SKIN * def.radius;
        let (sin, cos) = sin_cos(def.max_slope as f64);
        Self {
            position: character.position,
            bumps,
            world,
            sight: Sight::All,
            up,
            skin,
            hair: HAIR * skin,
            radius: def.radius,
            height: def.height,
            body: [character.body],
            capsule: Convex {
                core: Core::Segment { half: 0.5 * def.height - def.radius },
                radius: def.radius + (1.0 - HAIR) * skin,
                frame: Frame::new(Pose::new(up * (0.5 * def.height), Quat::from_arc(Vec3::Z, up))),
            },
            filter: QueryFilter::SOLID.with_filter(def.filter),
            step_height: def.step_height,
            least_rise: cos as Real - 1e-4,
            steepest: (sin / cos) as Real,
        }
    }

    /// Moves along `path` as far as it can, and returns what stopped it, with the distance that it went.
    pub fn advance(&mut self, path: Vec3) -> Option<Hit> {
        let length = path.length();
        let ray = Ray::new(self.position, path, length).ok()?;
        let blocks = |hit: &Hit| hit.normal.dot(ray.direction()) < -ALONG && self.sees(hit);
        let hit = self.probe().cast_where(&ray, blocks).map(|hit| {
            let short = self.hair / -hit.normal.dot(ray.direction());
            Hit { distance: (hit.distance - short).at_least(0.0), ..hit }
        });
        self.position = ray.at(hit.map_or(length, |hit| hit.distance));
        hit
    }

    /// Makes a move with another sight.
    pub fn seeing<T>(&mut self, sight: Sight, act: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.sight, sight);
        let result = act(self);
        self.sight = before;
        result
    }

    pub fn sees(&self, hit: &Hit) -> bool {
        let body = self.world.rigid(hit.body.slot);
        let is_seen = match self.sight {
            Sight::All => true,
            Sight::Only(only) => hit.body == only,
            Sight::Firm { except } => {
                Some(hit.body) != except && (!body.model.is_dynamic() || self.is_floor(hit.normal))
            }
            Sight::Carried { velocity, ground } => match body.model.kind {
                BodyKind::Fixed => true,
                _ if Some(hit.body) == ground => false,
                BodyKind::Kinematic => !self.world.has_just_moved(hit.body.slot),
                BodyKind::Dynamic => body.state.velocity_at(hit.point).dot(velocity) <= 0.5 * velocity.length_squared(),
            },
        };
        is_seen && !self.world.keeps_apart(self.body[0], hit.body)
    }

    /// Moves along `path` and along whatever it meets, which it reports unless that is a floor. Returns how far it got.
    pub fn drift(&mut self, path: Vec3) -> Vec3 {
        let start = self.position;
        if path.length() > 1e-6 * self.hair {
            self.glide(path, |mover, hit| {
                if !mover.is_floor(hit.normal) {
                    mover.bumps.push(*hit);
                }
                Some(hit.normal)
            });
        }
        (self.position - start).to_real()
    }

    /// Moves across its up, over gentle slopes and along anything else.
    pub fn slide(&mut self, path: Vec3) {
        self.glide(path, |mover, hit| {
            if mover.is_floor(hit.normal) {
                return Some(hit.normal);
            }
            mover.bumps.push(*hit);
            // A steep slope counts as a wall, or walking would climb it.
            Some(across(hit.normal, mover.up).normalized())
        });
    }

    /// Walks from ground that it touches at `stood_on`, up a step if that gets farther. Returns the new ground.
    pub fn walk(&mut self, path: Vec3, stood_on: Vec3<f64>) -> Option<Hit> {
        let start = self.position;
        let earlier_bumps = self.bumps.len();
        let drop = self.step_height.at_least(self.steepest * path.length()) + self.skin;
        self.slide(path);
        let blocked = self.bumps.len() > earlier_bumps;
        let ground = self.snap(drop, Some(stood_on));
        if !blocked || self.step_height == 0.0 {
            return ground;
        }
        let plain = self.position;
        let plain_bumps = self.bumps.len();
        self.position = start;
        let raised = self
            .advance(self.up * (self.step_height + self.skin))
            .map_or(self.step_height + self.skin, |hit| hit.distance);
        self.slide(path);
        let gained = (self.position - plain).to_real().dot(path.normalized());
        if gained > 0.01 * path.length()
            && let Some(step) = self.snap(raised + drop, Some(stood_on))
        {
            self.bumps.drain(earlier_bumps..plain_bumps);
            return Some(step);
        }
        self.position = plain;
        self.bumps.truncate(plain_bumps);
        ground
    }

    /// Moves down onto ground within `drop`, if there is any. From ground at `stood_on`, the edge of a step counts too.
    pub fn snap(&mut self, drop: Real, stood_on: Option<Vec3<f64>>) -> Option<Hit> {
        let start = self.position;
        let ground = self.advance(self.up * -drop).and_then(|hit| {
            if self.is_floor(hit.normal) && stood_on.is_none() {
                return Some(hit);
            }
            let rise = (hit.point - stood_on?).to_real().dot(self.up);
            let slope = across((hit.point - stood_on?).to_real(), self.up).length() * self.steepest;
            if self.is_floor(hit.normal) && (rise <= slope || start == self.position) {
                return Some(hit);
            }
            let normal = if self.is_floor(hit.normal) { hit.normal } else { self.tread(&hit)? };
            (rise <= self.step_height + self.hair).then_some(Hit { normal, ..hit })
        });
        if ground.is_none() {
            self.position = start;
        }
        ground
    }

    /// Ground within its skin.
    pub fn floor_beneath(&mut self) -> Option<Hit> {
        let start = self.position;
        let floor = self.snap(self.skin, None);
        self.position = start;
        floor
    }

    /// Moves along its up, sliding off what is steep. Returns the ground that it lands on, and whether it was stopped.
    pub fn fall(&mut self, rise: Real) -> (Option<Hit>, bool) {
        let start = self.position;
        let mut last = None;
        let mut landed = false;
        self.glide(self.up * rise, |mover, hit| {
            last = Some(*hit);
            landed = mover.is_floor(if rise < 0.0 { hit.normal } else { -hit.normal });
            if !landed || rise > 0.0 {
                mover.bumps.push(*hit);
            }
            (!landed).then_some(hit.normal)
        });
        // Wedged between steep slopes, it stands on them.
        let wedged = rise < -self.hair && (self.position - start).to_real().dot(self.up) > 1e-3 * rise;
        let stopped = last.is_some() && (landed || wedged);
        (last.filter(|_| stopped && rise < 0.0), stopped)
    }

    /// Moves along `path`, and from each hit on along the plane that `plane` gives for it. No plane ends the move.
    fn glide(&mut self, mut path: Vec3, mut plane: impl FnMut(&mut Self, &Hit) -> Option<Vec3>) {
        let wanted = path;
        let mut last = None::<Vec3>;
        let level = wanted.dot(self.up).abs() < 1e-3 * wanted.length();
        for _ in 0..MOST_TURNS {
            let Some(hit) = self.advance(path) else { return };
            let Some(normal) = plane(self, &hit) else { return };
            let left = path * (1.0 - hit.distance / path.length());
            path = if level && self.is_floor(normal) {
                // Rising with a slope keeps both the heading and the speed over the map.
                left - self.up * (left.dot(normal) / normal.dot(self.up))
            } else {
                across(left, normal)
            };
            if let Some(last) = last.filter(|last| path.dot(*last) < -1e-4 * path.length()) {
                let crease = last.cross(normal).normalized();
                path = crease * left.dot(crease);
            }
            if path.dot(wanted) <= 1e-6 * wanted.length_squared() {
                return;
            }
            last = Some(normal);
        }
    }

    /// The normal of the surface just beyond an edge that the foot rests on, if that surface can be stood on.
    fn tread(&self, edge: &Hit) -> Option<Vec3> {
        let above = edge.point + (self.up * (2.0 * self.steepest.at_least(1.0) * self.skin)).to_f64();
        let beyond = above - (across(edge.normal, self.up).normalized() * self.skin).to_f64();
        let down = Ray::new(beyond, -self.up, 4.0 * self.steepest.at_least(1.0) * self.skin).ok()?;
        let top = self.world.cast_ray(down, self.filter.without(&self.body))?;
        (edge.normal.dot(self.up) > LEAST_FOOTHOLD && top.distance > 0.0 && self.is_floor(top.normal))
            .then_some(top.normal)
    }

    pub fn is_floor(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_rise
    }

    pub fn probe(&self) -> Probe<'_> {
        Probe { world: self.world, piece: self.capsule, filter: self.filter.without(&self.body) }
    }
}
