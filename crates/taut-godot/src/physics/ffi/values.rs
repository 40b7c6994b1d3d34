//! Reads the arguments of a call from Godot, and writes its result.
//!
//! Each is passed by pointer. Integers and enums are widened to 64 bits, and so are floats.

use godot::prelude::*;
use godot::sys::{self, GodotFfi, PtrcallType};

use super::{Held, ObjectPointer, Out};

/// The arguments that are still to be read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// What a direct state stands for, which comes first.
    subject: Option<&'a Rid>,
    next: *const sys::GDExtensionConstTypePtr,
}

impl<'a> Reader<'a> {
    pub fn new(subject: Option<&'a Rid>, arguments: *const sys::GDExtensionConstTypePtr) -> Self {
        Self { subject, next: arguments }
    }

    /// # Safety
    /// There must be another argument.
    unsafe fn advance(&mut self) -> sys::GDExtensionConstTypePtr {
        if let Some(subject) = self.subject.take() {
            return std::ptr::from_ref(subject).cast();
        }
        unsafe {
            let argument = *self.next;
            self.next = self.next.add(1);
            argument
        }
    }
}

pub trait Argument: Sized {
    const IS_RID: bool = false;

    /// # Safety
    /// The pointer must be to Godot's form of this type.
    unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self;
}

pub trait Arguments {
    /// # Safety
    /// The reader must hold arguments of these types.
    unsafe fn read(reader: &mut Reader) -> Self;

    /// The first argument, if it is an RID.
    ///
    /// # Safety
    /// As for `read`.
    unsafe fn subject(reader: Reader) -> Rid;
}

pub trait Returned: Sized {
    /// What a call that failed returns.
    fn fallback() -> Self;

    /// # Safety
    /// The pointer must be to Godot's form of this type.
    unsafe fn write(self, place: sys::GDExtensionTypePtr);

    /// # Safety
    /// As for `write`.
    unsafe fn write_fallback(place: sys::GDExtensionTypePtr) {
        unsafe { Self::fallback().write(place) }
    }
}

/// Plain data, and the form in which it is passed.
macro_rules! plain {
    ($($type:ty as $passed:ty: $read:expr, $write:expr;)*) => {$(
        impl Argument for $type {
            unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self {
                $read(unsafe { pointer.cast::<$passed>().read() })
            }
        }

        impl Returned for $type {
            fn fallback() -> Self {
                Self::default()
            }

            unsafe fn write(self, place: sys::GDExtensionTypePtr) {
                unsafe { place.cast::<$passed>().write($write(self)) }
            }
        }
    )*};
}

plain! {
    bool as u8: |byte| byte != 0, u8::from;
    i64 as i64: i64::from, i64::from;
    u32 as i64: |wide| wide as u32, i64::from;
    f32 as f64: |wide| wide as f32, f64::from;
    Vector3 as Vector3: Vector3::from, Vector3::from;
    Basis as Basis: Basis::from, Basis::from;
    Transform3D as Transform3D: Transform3D::from, Transform3D::from;
    Aabb as Aabb: Aabb::from, Aabb::from;
    ObjectPointer as ObjectPointer: ObjectPointer::from, ObjectPointer::from;
}

impl Argument for Rid {
    const IS_RID: bool = true;

    unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self {
        Self::new(unsafe { pointer.cast::<u64>().read() })
    }
}

impl Returned for Rid {
    fn fallback() -> Self {
        Self::Invalid
    }

    unsafe fn write(self, place: sys::GDExtensionTypePtr) {
        unsafe { place.cast::<u64>().write(self.to_u64()) }
    }
}

/// The caller keeps its own reference throughout the call, so dropping this copy runs no destructor.
impl Argument for Variant {
    unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self {
        unsafe { Self::new_from_sys(pointer) }
    }
}

/// A callable, or none if it is empty.
impl Argument for Option<Held> {
    unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self {
        let callable = unsafe { Callable::new_from_sys(pointer) };
        (!callable.is_null()).then(|| Held::new(callable.to_variant()))
    }
}

impl<T> Argument for Out<T> {
    unsafe fn read(pointer: sys::GDExtensionConstTypePtr) -> Self {
        Self(unsafe { pointer.cast::<*mut T>().read() })
    }
}

impl Returned for () {
    fn fallback() {}

    unsafe fn write(self, _: sys::GDExtensionTypePtr) {}
}

macro_rules! owned {
    ($($type:ty),*) => {$(
        impl Returned for $type {
            fn fallback() -> Self {
                Self::default()
            }

            unsafe fn write(self, place: sys::GDExtensionTypePtr) {
                unsafe { self.move_return_ptr(place, PtrcallType::Virtual) }
            }
        }
    )*};
}

owned!(Variant, Array<Rid>, PackedVector3Array);

impl Arguments for () {
    unsafe fn read(_: &mut Reader) {}

    unsafe fn subject(_: Reader) -> Rid {
        Rid::Invalid
    }
}

impl<A: Argument> Arguments for A {
    unsafe fn read(reader: &mut Reader) -> Self {
        unsafe { A::read(reader.advance()) }
    }

    unsafe fn subject(mut reader: Reader) -> Rid {
        if A::IS_RID { unsafe { Argument::read(reader.advance()) } } else { Rid::Invalid }
    }
}

/// Tuples of two or more.
macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<$first: Argument, $($rest: Argument),+> Arguments for ($first, $($rest),+) {
            unsafe fn read(reader: &mut Reader) -> Self {
                unsafe { (<$first as Arguments>::read(reader), $(<$rest as Arguments>::read(reader)),+) }
            }

            unsafe fn subject(reader: Reader) -> Rid {
                unsafe { $first::subject(reader) }
            }
        }
        tuples!($($rest)+);
    };
}

tuples!(A B C D E F G H I J K);
