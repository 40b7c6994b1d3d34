//! Statuses and messages, and the guard that keeps a panic from reaching C.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use crate::pointers::{Context, offer, required};

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum TautStatus {
    /// It worked. This is zero, and every other status is an error.
    Ok,
    /// A null pointer, or a value that cannot be used.
    Invalid,
    /// The id of something that was removed.
    Gone,
    /// A file that is missing or cannot be used.
    File,
    /// The world is in use by another thread, or by the call that this one is a callback of.
    Busy,
    /// A bug in taut. Destroy the object that was being changed.
    Internal,
}

/// Is told of each error, on the thread of the call that failed, just before that call returns.
pub type TautErrorHandler =
    Option<unsafe extern "C" fn(status: TautStatus, message: *const c_char, context: *mut c_void)>;

pub(crate) struct Failure {
    pub status: TautStatus,
    pub message: String,
}

impl Failure {
    pub fn new(status: TautStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }
}

impl From<taut::Error> for Failure {
    fn from(error: taut::Error) -> Self {
        let is_gone = matches!(error, taut::Error::Gone { .. });
        Self::new(if is_gone { TautStatus::Gone } else { TautStatus::Invalid }, error)
    }
}

impl From<taut_scene::SimError> for Failure {
    fn from(error: taut_scene::SimError) -> Self {
        Self::new(TautStatus::Invalid, error)
    }
}

impl From<taut_formats::Diagnostic> for Failure {
    fn from(error: taut_formats::Diagnostic) -> Self {
        Self::new(TautStatus::File, error)
    }
}

thread_local! {
    static LAST_MESSAGE: RefCell<CString> = RefCell::default();
}

static HANDLER: Mutex<(TautErrorHandler, Context)> = Mutex::new((None, Context(std::ptr::null_mut())));

/// Runs the body of an export. `Site` is the type of a closure that was written in that export, and so names it.
pub(crate) fn guard<Site>(body: impl FnOnce() -> Result<(), Failure>) -> TautStatus {
    match catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(panicked(&*panic))) {
        Ok(()) => TautStatus::Ok,
        Err(failure) => report(type_name::<Site>(), failure),
    }
}

/// Runs an export that gives nothing back.
pub(crate) fn call<F: FnOnce() -> Result<(), Failure>>(body: F) -> TautStatus {
    guard::<F>(body)
}

/// Runs an export that gives one result.
pub(crate) unsafe fn answer<T, F: FnOnce() -> Result<T, Failure>>(result: *mut T, body: F) -> TautStatus {
    guard::<F>(|| {
        required("the place for the result", result)?.write(body()?);
        Ok(())
    })
}

/// Runs an export that gives something for C to free. A failure leaves the result empty, so freeing it is always safe.
pub(crate) unsafe fn give<T: Default, F: FnOnce() -> Result<T, Failure>>(result: *mut T, body: F) -> TautStatus {
    offer(result, T::default());
    answer(result, body)
}

/// The same for an object that C knows only by its address.
pub(crate) unsafe fn create<T, F: FnOnce() -> Result<T, Failure>>(result: *mut *mut T, body: F) -> TautStatus {
    offer(result, std::ptr::null_mut());
    guard::<F>(|| {
        required("the place for the result", result)?.write(Box::into_raw(Box::new(body()?)));
        Ok(())
    })
}

/// Frees what [`create`] gave.
pub(crate) unsafe fn destroy<T>(object: *mut T) {
    if !object.is_null() {
        call(|| {
            drop(Box::from_raw(object));
            Ok(())
        });
    }
}

fn panicked(panic: &(dyn Any + Send)) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    let text = text.unwrap_or("no message");
    Failure::new(TautStatus::Internal, format_args!("taut has a bug ({text}); please report it"))
}

#[cold]
fn report(site: &str, failure: Failure) -> TautStatus {
    let function = site.rsplit("::").find(|part| part.starts_with("taut_")).unwrap_or("taut");
    let message = c_string(&format!("{function}: {}", failure.message));
    // The thread's storage is gone by the time that a C++ destructor runs at its exit.
    LAST_MESSAGE.try_with(|last| last.replace(message.clone())).ok();
    let (handler, context) = *HANDLER.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handler) = handler {
        // SAFETY: C gave this function for this purpose.
        unsafe { handler(failure.status, message.as_ptr(), context.get()) };
    }
    failure.status
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn taut_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The message of this thread's last error, in UTF-8, or "". It lasts until this thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn taut_last_error() -> *const c_char {
    LAST_MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Sets one handler for the whole process, or with null none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_set_error_handler(handler: TautErrorHandler, context: *mut c_void) {
    *HANDLER.lock().unwrap_or_else(PoisonError::into_inner) = (handler, Context(context));
}
