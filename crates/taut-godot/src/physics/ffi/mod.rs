//! Subclasses Godot's physics server and its two kinds of direct state, through the C interface.
//!
//! The light bindings leave those classes out, and the full ones take many minutes to compile. They would also hold a
//! borrow of the server across callbacks, which scripts re-enter.

mod objects;
mod results;
mod values;

use std::collections::HashMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};
use objects::Instance;
pub use objects::{Class, Held, ObjectPointer, Owned, create_server};
pub use results::{MotionCollision, MotionResult, Out, RayResult, RestInfo, ShapeResult};
use values::{Arguments, Reader, Returned};

use super::later::{catch_up, report};
use super::server::{Server, is_locked_here, lock};
use crate::Result;

type Run = Box<dyn Fn(&mut Server, Reader, sys::GDExtensionTypePtr) -> Result<()> + Send + Sync>;

struct Method {
    name: String,
    run: Run,
    /// Its first argument if that is an RID, which says where an error is.
    subject: unsafe fn(Reader) -> Rid,
    /// Writes the result of a call that failed.
    fail: unsafe fn(sys::GDExtensionTypePtr),
}

/// The virtual methods of all three classes, whose names differ.
#[derive(Default)]
pub struct Methods(HashMap<String, Method>);

static METHODS: OnceLock<Methods> = OnceLock::new();

impl Methods {
    /// Overrides the virtual method `_name`. The types must be those that Godot declares, as `--dump-extension-api` lists
    /// them. A direct state's method gets the RID of its body or space first.
    pub fn add<A: Arguments + 'static, R: Returned + 'static>(
        &mut self,
        name: &str,
        method: fn(&mut Server, A) -> Result<R>,
    ) {
        self.insert(name, method);
    }

    /// Overrides a setter, with a function that returns a field and its new value.
    pub fn set<A: Arguments + 'static, T: 'static>(
        &mut self,
        name: &str,
        find: fn(&mut Server, A) -> Result<(&mut T, T)>,
    ) {
        self.insert(name, move |server, arguments| find(server, arguments).map(|(field, value)| *field = value));
    }

    fn insert<A: Arguments, R: Returned>(
        &mut self,
        name: &str,
        method: impl Fn(&mut Server, A) -> Result<R> + Send + Sync + 'static,
    ) {
        let run: Run = Box::new(move |server, mut reader, place| {
            // SAFETY: Godot passes the arguments, and the place for the result, that the method declares.
            unsafe { method(server, A::read(&mut reader))?.write(place) };
            Ok(())
        });
        self.0.insert(
            format!("_{name}"),
            Method { name: name.into(), run, subject: A::subject, fail: R::write_fallback },
        );
    }

    /// Overrides a direct body state's `_name`, and the server's `_body_name`.
    pub fn add_to_both<A: Arguments + 'static, R: Returned + 'static>(
        &mut self,
        name: &str,
        method: fn(&mut Server, A) -> Result<R>,
    ) {
        self.add(name, method);
        self.add(&format!("body_{name}"), method);
    }
}

pub fn register_classes(methods: Methods) {
    METHODS.get_or_init(|| methods);
    for class in Class::ALL {
        let [name, parent] = class.names().map(StringName::from);
        // SAFETY: every field is a flag or an optional pointer, for which zero is false or none.
        let blank: sys::GDExtensionClassCreationInfo4 = unsafe { std::mem::zeroed() };
        let info = sys::GDExtensionClassCreationInfo4 {
            // Only the addon makes these.
            is_abstract: 1,
            notification_func: Some(objects::notify),
            free_instance_func: Some(objects::free_instance),
            get_virtual_call_data_func: Some(find_method),
            call_virtual_with_data_func: Some(call_method),
            ..blank
        };
        // SAFETY: the names and the description outlive the call, and the functions outlive the class.
        unsafe {
            let library = sys::get_library();
            interface_fn!(classdb_register_extension_class4)(library, name.sys().cast(), parent.sys().cast(), &info);
        }
    }
}

pub fn unregister_classes() {
    for class in Class::ALL {
        let name = StringName::from(class.names()[0]);
        // SAFETY: the class was registered, and no instance is left.
        unsafe { interface_fn!(classdb_unregister_extension_class)(sys::get_library(), name.sys().cast()) };
    }
}

unsafe extern "C" fn find_method(_: *mut c_void, name: sys::GDExtensionConstStringNamePtr, _hash: u32) -> *mut c_void {
    // SAFETY: Godot passes a live name.
    let name = unsafe { StringName::new_from_sys(name.cast()) }.to_string();
    let method = METHODS.get().and_then(|methods| methods.0.get(&name));
    method.map_or(std::ptr::null_mut(), |method| std::ptr::from_ref(method).cast_mut().cast())
}

unsafe extern "C" fn call_method(
    instance: sys::GDExtensionClassInstancePtr,
    _name: sys::GDExtensionConstStringNamePtr,
    method: *mut c_void,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: these are the pointers that `Owned::new` and `find_method` gave Godot.
    let (instance, method) = unsafe { (&*instance.cast::<Instance>(), &*method.cast::<Method>()) };
    if is_locked_here() {
        // SAFETY: the place is of the type that `fail` was made for.
        return unsafe { (method.fail)(result) };
    }
    let reader = Reader::new(instance.subject.as_ref(), arguments);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut server = lock();
        (method.run)(&mut server, reader, result).map_err(|error| {
            // SAFETY: the arguments are those that `subject` was made for.
            let subject = server.objects.find(unsafe { (method.subject)(reader) });
            report(subject.map_or(0, |object| object.instance), format_args!("{}: {error}", method.name));
        })
    }));
    if !matches!(outcome, Ok(Ok(()))) {
        // SAFETY: the place is of the type that `fail` was made for.
        unsafe { (method.fail)(result) };
    }
    // The bindings' hook has logged any panic, which must not unwind into Godot.
    let _ = catch_unwind(catch_up);
}
