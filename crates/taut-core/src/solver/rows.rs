//! The bodies of a group as constraints see them: rows that are gathered into lanes and scattered back.

use super::arrange::Ends;
use crate::graph::Class;
use crate::lanes::{Lanes, Part, Simd, Wide, gather_record, record, rows_of};
use crate::math::{Num, Sym3};
use crate::threads::Shared;
use crate::{Quat, Vec3};

record! {
    /// A velocity, or its sum over time.
    Twist<T> { linear: Vec3<T>, angular: Vec3<T> }
}

record! {
    /// The inverse mass, and the inverse inertia along the world's axes at the start of the step.
    Lightness<T> { mass: T, inertia: Sym3<T> }
}

record! {
    /// How far a body has moved in this step, and its attitude now.
    Place<T> { shift: Vec3<T>, rotation: Quat<T> }
}

impl<T: Num> Twist<T> {
    /// The velocity of the point at `arm`.
    #[inline(always)]
    pub fn at(self, arm: Vec3<T>) -> Vec3<T> {
        self.linear + self.angular.cross(arm)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl<T: Num> Lightness<T> {
    /// The change in velocity from an impulse and an angular impulse about the centre of mass.
    #[inline(always)]
    pub fn kick(self, linear: Vec3<T>, angular: Vec3<T>) -> Twist<T> {
        Twist { linear: linear * self.mass, angular: self.inertia * angular }
    }
}

/// What every pass over the contacts reads, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Moving {
    pub velocity: Lanes,
    /// The velocity summed over the substeps so far.
    pub moved: Lanes,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Posed {
    pub lightness: Lanes,
    /// Kept only in groups with joints.
    pub place: Lanes,
}

/// Kept only in groups with rich contacts.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Bouncing {
    /// The velocity at the start of the substep.
    pub before: Lanes,
    /// The part of this substep's change in velocity that the next must not start from.
    pub forgotten: Lanes,
}

#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub moving: Shared<'a, Moving>,
    pub posed: Shared<'a, Posed>,
    pub bouncing: Shared<'a, Bouncing>,
    /// The number of dynamic bodies, and so the row of the still one. Constraints write only to rows before it.
    pub dynamic: u32,
}

macro_rules! gatherer {
    ($name:ident: $rows:ident . $field:ident -> $record:ident) => {
        #[inline(always)]
        pub fn $name<S: Simd>(&self, s: S, ends: &Ends) -> $record<Wide<S>> {
            let rows = self.$rows;
            gather_record(
                s,
                #[inline(always)]
                |lane| &rows.read(ends[lane] as usize).$field,
            )
        }
    };
}

impl Rows<'_> {
    gatherer!(velocity: moving.velocity -> Twist);
    gatherer!(moved: moving.moved -> Twist);
    gatherer!(lightness: posed.lightness -> Lightness);
    gatherer!(place: posed.place -> Place);
    gatherer!(before: bouncing.before -> Twist);

    /// Hints that these bodies' velocities will soon be used.
    #[inline(always)]
    pub fn fetch(&self, ends: &[Ends; 2], class: Class) {
        for &row in ends.as_flattened() {
            self.moving.prefetch(row as usize, 0..if class.is_contact() { self.moving.lines() } else { 1 });
        }
    }

    #[inline(always)]
    pub fn set_velocity<S: Simd>(&self, s: S, ends: &Ends, velocity: Twist<Wide<S>>) {
        let moving = self.moving;
        self.scatter(
            s,
            ends,
            velocity,
            #[inline(always)]
            |row, value| moving.own(row).velocity = value.store(),
        );
    }

    /// Cheaper than a gather and a scatter where the velocity itself is not needed.
    #[inline(always)]
    pub fn add_velocity<S: Simd>(&self, s: S, ends: &Ends, change: Twist<Wide<S>>) {
        let moving = self.moving;
        self.scatter(
            s,
            ends,
            change,
            #[inline(always)]
            |row, change| add(s, &mut moving.own(row).velocity, change),
        );
    }

    #[inline(always)]
    pub fn forget<S: Simd>(&self, s: S, ends: &Ends, change: Twist<Wide<S>>) {
        let bouncing = self.bouncing;
        self.scatter(
            s,
            ends,
            change,
            #[inline(always)]
            |row, change| add(s, &mut bouncing.own(row).forgotten, change),
        );
    }

    #[inline(always)]
    fn scatter<S: Simd>(&self, s: S, ends: &Ends, record: impl Part<Wide<S>>, write: impl Fn(usize, Wide<S>)) {
        let (dynamic, ends) = (self.dynamic, *ends);
        for (row, value) in ends.into_iter().zip(rows_of(s, record)) {
            if row < dynamic {
                write(row as usize, value);
            }
        }
    }
}

#[inline(always)]
pub(super) fn add<S: Simd>(s: S, sum: &mut Lanes, more: Wide<S>) {
    *sum = (sum.load(s) + more).store();
}
