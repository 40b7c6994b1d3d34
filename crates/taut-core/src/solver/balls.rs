//! Ball joints with nothing on their axes: most of the joints in ropes, cloth and chains.
//!
//! C = (xB + rB) − (xA + rA). One pass solves (K + γ) Δλ = −(C' + speed × C + γ λ), with K = Σ 1/m − [r]× I⁻¹ [r]× and
//! γ = leak × Σ 1/m. These are the first three rows of the general joint, with the zeros of their directions left out.

use super::arrange::Seats;
use super::mount::Mount;
use super::rows::{Lightness, Rows, Twist};
use super::timing::Timing;
use crate::Vec3;
use crate::body::Body;
use crate::joint::Joint;
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::{Num, Sym3};
use crate::threads::Shared;

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct BallBatch {
    arms: [Vec3<Lanes>; 2],
    bias: Vec3<Lanes>,
    mass: Sym3<Lanes>,
    impulse: Vec3<Lanes>,
    mount: Mount,
    sum: Vec3<Lanes>,
}

impl BallBatch {
    /// The 64-byte lines that `solve` uses.
    pub const SOLVED_LINES: usize = std::mem::offset_of!(Self, mount.speed).div_ceil(64);

    /// Takes in the joints, and applies their last forces.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        s: S,
        seats: &Seats,
        rows: &Rows,
        joints: Shared<Joint>,
        bodies: Shared<Body>,
        timing: &Timing,
    ) {
        for lane in 0..LANES {
            let joint = joints.read(seats.items[lane] as usize);
            self.mount.admit(lane, joint, rows.still(seats, lane), bodies, timing.ball, timing.h);
            self.impulse.set_lane(lane, Vec3::new(joint.forces[0], joint.forces[1], joint.forces[2]) * timing.h);
        }
        self.mount.weigh(s, seats, rows);
        self.sum = Vec3::default();
        let ([arm_a, arm_b], impulse) = (self.aim(s, seats, rows), self.impulse.load(s));
        rows.add_velocity(s, &seats.ends[0], self.mount.lightness[0].load(s).kick(-impulse, impulse.cross(arm_a)));
        rows.add_velocity(s, &seats.ends[1], self.mount.lightness[1].load(s).kick(impulse, arm_b.cross(impulse)));
    }

    /// Opens a substep. The bodies have been given the impulse that it starts from, but at the old arms.
    #[inline(always)]
    pub fn aim_and_solve<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) {
        let (old, impulse) = ([self.arms[0].load(s), self.arms[1].load(s)], self.impulse.load(s));
        self.sum = (self.sum.load(s) + impulse).store();
        let new = self.aim(s, seats, rows);
        let (mut a, mut b) = (rows.velocity(s, &seats.ends[0]), rows.velocity(s, &seats.ends[1]));
        a.angular += self.mount.lightness[0].inertia.load(s) * impulse.cross(new[0] - old[0]);
        b.angular += self.mount.lightness[1].inertia.load(s) * (new[1] - old[1]).cross(impulse);
        self.pull(s, seats, rows, a, b);
    }

    /// Turns the rows to the bodies' present attitudes. Returns the arms.
    #[inline(always)]
    fn aim<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) -> [Vec3<Wide<S>>; 2] {
        let (arms, gap) = self.mount.locate(s, rows.places(s, seats));
        let (a, b) = (self.mount.lightness[0].load(s), self.mount.lightness[1].load(s));
        let bias = gap * self.mount.speed.load(s);
        let mut lightness = swinging(a, arms[0]) + swinging(b, arms[1]);
        lightness.diagonal += Vec3::splat((a.mass + b.mass) * (self.mount.leak.load(s) + gap.x.constant(1.0)));
        (self.arms, self.bias, self.mass) =
            ([arms[0].store(), arms[1].store()], bias.store(), lightness.inverse().store());
        arms
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows) {
        self.pull(s, seats, rows, rows.velocity(s, &seats.ends[0]), rows.velocity(s, &seats.ends[1]));
    }

    #[inline(always)]
    fn pull<S: Simd>(&mut self, s: S, seats: &Seats, rows: &Rows, a: Twist<Wide<S>>, b: Twist<Wide<S>>) {
        let (light_a, light_b) = (self.mount.lightness[0].load(s), self.mount.lightness[1].load(s));
        let (arm_a, arm_b, old) = (self.arms[0].load(s), self.arms[1].load(s), self.impulse.load(s));
        let leak = old * ((light_a.mass + light_b.mass) * self.mount.leak.load(s));
        let pull = self.mass.load(s) * ((b.at(arm_b) - a.at(arm_a)) + (self.bias.load(s) + leak));
        self.impulse = (old - pull).store();
        rows.set_velocity(s, &seats.ends[0], a.plus(light_a.kick(pull, arm_a.cross(pull))));
        rows.set_velocity(s, &seats.ends[1], b.minus(light_b.kick(pull, arm_b.cross(pull))));
    }

    #[inline(always)]
    pub fn gap<S: Simd>(&self, s: S, seats: &Seats, rows: &Rows) -> Wide<S> {
        self.mount.locate(s, rows.places(s, seats)).1.length()
    }

    #[inline(always)]
    pub fn store<S: Simd>(&self, s: S, seats: &Seats, joints: Shared<Joint>, timing: &Timing) {
        let impulse = self.impulse.load(s);
        let forces = (impulse * Wide::splat(s, 1.0 / timing.h)).flushed().store();
        let loads = ((self.sum.load(s) + impulse) * Wide::splat(s, 1.0 / timing.dt)).store();
        for (lane, &item) in seats.taken().iter().enumerate() {
            let joint = joints.own(item as usize);
            joint.forces[..3].copy_from_slice(&forces.lane(lane).to_array());
            joint.loads[..3].copy_from_slice(&loads.lane(lane).to_array());
        }
    }
}

/// −[r]× I⁻¹ [r]×: how a push at the arm moves that point by turning the body.
#[inline(always)]
fn swinging<T: Num>(body: Lightness<T>, r: Vec3<T>) -> Sym3<T> {
    let Sym3 { diagonal: d, xy, xz, yz } = body.inertia;
    let columns = [Vec3::new(d.x, xy, xz), Vec3::new(xy, d.y, yz), Vec3::new(xz, yz, d.z)];
    let x = (columns[1] * r.z - columns[2] * r.y).cross(r);
    let y = (columns[2] * r.x - columns[0] * r.z).cross(r);
    let z = (columns[0] * r.y - columns[1] * r.x).cross(r);
    Sym3 { diagonal: Vec3::new(x.x, y.y, z.z), xy: x.y, xz: x.z, yz: y.z }
}
