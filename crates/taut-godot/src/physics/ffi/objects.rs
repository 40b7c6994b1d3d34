//! The Godot objects and values that the server makes or keeps.

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::{LazyLock, OnceLock};

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

use crate::physics::later::later;

/// `Object::NOTIFICATION_PREDELETE`.
const PREDELETE: i32 = 1;

static SERVER_OBJECT: OnceLock<ObjectPointer> = OnceLock::new();

thread_local! {
    static DESTROYING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy)]
pub enum Class {
    Server,
    BodyState,
    SpaceState,
}

impl Class {
    pub(super) const ALL: [Self; 3] = [Self::Server, Self::BodyState, Self::SpaceState];

    /// Its own and its parent's.
    pub(super) fn names(self) -> [&'static str; 2] {
        match self {
            Self::Server => ["TautPhysicsServer3D", "PhysicsServer3DExtension"],
            Self::BodyState => ["TautPhysicsDirectBodyState3D", "PhysicsDirectBodyState3DExtension"],
            Self::SpaceState => ["TautPhysicsDirectSpaceState3D", "PhysicsDirectSpaceState3DExtension"],
        }
    }

    fn instantiate(self, subject: Option<Rid>) -> ObjectPointer {
        let [name, parent] = self.names().map(StringName::from);
        // SAFETY: the class is registered with this parent, and `free_instance` takes the box back.
        unsafe {
            let object = ObjectPointer(interface_fn!(classdb_construct_object2)(parent.sys().cast()));
            let instance = Box::into_raw(Box::new(Instance { object, subject }));
            interface_fn!(object_set_instance)(object.0, name.sys().cast(), instance.cast());
            object
        }
    }
}

/// What Godot keeps for us in each object of our classes.
pub(super) struct Instance {
    object: ObjectPointer,
    /// A direct state's body or space.
    pub subject: Option<Rid>,
}

/// An object as Godot's calls take and return it. The default is null.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct ObjectPointer(sys::GDExtensionObjectPtr);

// SAFETY: it is only handed back to Godot, whose objects belong to no thread.
unsafe impl Send for ObjectPointer {}
unsafe impl Sync for ObjectPointer {}

impl ObjectPointer {
    /// Null if the object has been freed.
    pub fn of_instance(id: i64) -> Self {
        // SAFETY: Godot checks the id.
        Self(unsafe { interface_fn!(object_get_instance_from_id)(id as u64) })
    }

    /// # Safety
    /// The object must be alive.
    unsafe fn to_variant(self) -> Variant {
        let id = InstanceId::from_i64(unsafe { interface_fn!(object_get_instance_id)(self.0) } as i64);
        Gd::<Object>::from_instance_id(id).to_variant()
    }

    /// Whether the motion test that this thread is in leaves out a body.
    pub fn motion_excludes(body: Rid, instance: i64) -> bool {
        static BODY: LazyLock<Test> =
            LazyLock::new(|| Test::new(Class::Server, "body_test_motion_is_excluding_body", Test::OF_RID));
        static OBJECT: LazyLock<Test> =
            LazyLock::new(|| Test::new(Class::Server, "body_test_motion_is_excluding_object", Test::OF_INTEGER));
        // SAFETY: only the server's own method asks, so the server is alive.
        SERVER_OBJECT
            .get()
            .is_some_and(|&server| unsafe { BODY.ask(server, body.to_u64()) || OBJECT.ask(server, instance as u64) })
    }
}

/// One of Godot's methods that takes eight bytes and returns a bool.
struct Test(sys::GDExtensionMethodBindPtr);

// SAFETY: a method never changes.
unsafe impl Send for Test {}
unsafe impl Sync for Test {}

impl Test {
    /// The hashes of the two signatures.
    const OF_RID: i64 = 4155700596;
    const OF_INTEGER: i64 = 1116898809;

    fn new(class: Class, method: &str, hash: i64) -> Self {
        let [class, method] = [class.names()[1], method].map(StringName::from);
        // SAFETY: the names outlive the call.
        Self(unsafe { interface_fn!(classdb_get_method_bind)(class.sys().cast(), method.sys().cast(), hash) })
    }

    /// # Safety
    /// The object must be alive, and of the method's class.
    unsafe fn ask(&self, object: ObjectPointer, argument: u64) -> bool {
        let arguments = [std::ptr::from_ref(&argument).cast()];
        let mut answer = 0_u8;
        unsafe {
            interface_fn!(object_method_bind_ptrcall)(self.0, object.0, arguments.as_ptr(), (&raw mut answer).cast())
        };
        answer != 0
    }
}

/// Godot owns the server. There is only ever one.
pub fn create_server() -> Variant {
    if SERVER_OBJECT.get().is_some() {
        return Variant::nil();
    }
    // SAFETY: it has just been made.
    unsafe { SERVER_OBJECT.get_or_init(|| Class::Server.instantiate(None)).to_variant() }
}

/// A direct state, which lives as long as this value does.
pub struct Owned {
    object: ObjectPointer,
    variant: Held,
}

impl Owned {
    pub fn new(class: Class, subject: Rid) -> Self {
        let object = class.instantiate(Some(subject));
        // SAFETY: it has just been made.
        Self { object, variant: Held::new(unsafe { object.to_variant() }) }
    }

    pub fn pointer(&self) -> ObjectPointer {
        self.object
    }

    pub fn variant(&self) -> &Variant {
        self.variant.value()
    }

    /// Whether the query that this thread is in leaves out a body or an area. It must be a space's state.
    pub fn excludes(&self, object: Rid) -> bool {
        static TEST: LazyLock<Test> =
            LazyLock::new(|| Test::new(Class::SpaceState, "is_body_excluded_from_query", Test::OF_RID));
        // SAFETY: `notify` keeps anything else from freeing it.
        unsafe { TEST.ask(self.object, object.to_u64()) }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let object = self.object;
        later(move || {
            let was_destroying = DESTROYING.replace(true);
            // SAFETY: `notify` has kept anything else from freeing it.
            unsafe { interface_fn!(object_destroy)(object.0) };
            DESTROYING.set(was_destroying);
        });
    }
}

/// Refuses a script's `free()` of a direct state, which the server and Godot's nodes still point to.
pub(super) unsafe extern "C" fn notify(instance: sys::GDExtensionClassInstancePtr, what: i32, _reversed: u8) {
    // SAFETY: this is the pointer that `instantiate` gave Godot, and its object is not yet freed.
    let instance = unsafe { &*instance.cast::<Instance>() };
    if what == PREDELETE && instance.subject.is_some() && !DESTROYING.get() {
        unsafe { instance.object.to_variant() }.call("cancel_free", &[]);
    }
}

pub(super) unsafe extern "C" fn free_instance(_: *mut std::ffi::c_void, instance: sys::GDExtensionClassInstancePtr) {
    // SAFETY: this is the box that `instantiate` gave Godot.
    drop(unsafe { Box::from_raw(instance.cast::<Instance>()) });
}

/// A script's value. It is released once the lock is, since its destructor may call the server.
pub struct Held(ManuallyDrop<Variant>);

// SAFETY: it is never changed, and Godot counts references atomically.
unsafe impl Send for Held {}
unsafe impl Sync for Held {}

impl Held {
    pub fn new(value: Variant) -> Self {
        Self(ManuallyDrop::new(value))
    }

    pub fn value(&self) -> &Variant {
        &self.0
    }

    /// Calls it as a callable, and says whether it took the arguments. The lock must not be held.
    pub fn call(&self, arguments: &[&Variant]) -> bool {
        /// Godot's names are immutable, and this one is never freed.
        struct Name(ManuallyDrop<StringName>);
        unsafe impl Send for Name {}
        unsafe impl Sync for Name {}
        static CALL: LazyLock<Name> = LazyLock::new(|| Name(ManuallyDrop::new(StringName::__cstr(c"call"))));

        let mut result = MaybeUninit::<Variant>::uninit();
        let mut error = sys::default_call_error();
        // SAFETY: a reference to a variant is Godot's pointer to one, and the call always writes its result.
        unsafe {
            interface_fn!(variant_call)(
                self.0.sys().cast_mut().cast(),
                CALL.0.sys().cast(),
                arguments.as_ptr().cast(),
                arguments.len() as i64,
                result.as_mut_ptr().cast(),
                &mut error,
            );
            result.assume_init_drop();
        }
        // A callback whose object has been freed is simply gone.
        matches!(error.error, sys::GDEXTENSION_CALL_OK | sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.0) };
        later(move || drop(value));
    }
}
