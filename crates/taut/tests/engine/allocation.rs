//! A steady step allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use taut::{BodyDef, BodyId, ColliderDef, JointDef, Solver, Vec3};

use crate::support::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });
thread_local!(static BYTES: Cell<usize> = const { Cell::new(0) });

/// The memory that some work asks for, in bytes.
pub fn bytes_allocated_by(work: impl FnOnce()) -> usize {
    let before = BYTES.get();
    work();
    BYTES.get() - before
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn a_steady_step_allocates_nothing() {
    for solver in [Solver::Auto, Solver::Iterative, Solver::Direct] {
        let mut world = world(awake().with_solver(solver));
        floor(&mut world);
        pyramid(&mut world, 6, 0.0);
        for z in [0.5, 1.5] {
            add(&mut world, BodyDef::dynamic().at([0.0, -9.0, z]), cube_mesh(0.5).into());
        }
        let bob = add(&mut world, BodyDef::dynamic().at([1.0, 9.0, 5.0]), ColliderDef::sphere(0.2));
        world.add_joint(JointDef::hinge(BodyId::WORLD, bob).at([0.0, 9.0, 5.0]).axis(Vec3::Y)).unwrap();
        run(&mut world, 4.0);
        let before = ALLOCATIONS.get();
        (0..120).for_each(|_| _ = world.step(DT).unwrap());
        assert_eq!(ALLOCATIONS.get(), before, "{solver:?}");
    }
}
