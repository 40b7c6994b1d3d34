//! Reads and writes through C's pointers, and refuses null ones.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use taut::Error;

/// The pointer that C wants its callback to be given.
#[derive(Clone, Copy)]
pub(crate) struct Context(pub *mut c_void);

// SAFETY: it is only handed back to C, and each callback's comment says on which threads.
unsafe impl Send for Context {}
unsafe impl Sync for Context {}

impl Context {
    /// A closure that calls this captures the whole `Context`, and so stays `Sync`.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

pub(crate) fn null(name: &str) -> Error {
    Error::invalid(name, "null", "give a valid pointer")
}

pub(crate) fn required<T>(name: &str, pointer: *mut T) -> Result<NonNull<T>, Error> {
    NonNull::new(pointer).ok_or_else(|| null(name))
}

pub(crate) unsafe fn borrow<'a, T>(name: &str, pointer: *const T) -> Result<&'a T, Error> {
    pointer.as_ref().ok_or_else(|| null(name))
}

pub(crate) unsafe fn borrow_mut<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T, Error> {
    pointer.as_mut().ok_or_else(|| null(name))
}

pub(crate) unsafe fn slice<'a, T>(name: &str, items: *const T, count: usize) -> Result<&'a [T], Error> {
    if count == 0 {
        return Ok(&[]);
    }
    // A negative number that became a size_t.
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Error::invalid(format_args!("the count of {name}"), count, "give the length of the array"));
    }
    Ok(std::slice::from_raw_parts(required(name, items.cast_mut())?.as_ptr(), count))
}

pub(crate) unsafe fn text<'a>(name: &str, text: *const c_char) -> Result<&'a str, Error> {
    let text = CStr::from_ptr(required(name, text.cast_mut())?.as_ptr());
    text.to_str().map_err(|_| Error::invalid(name, format_args!("{text:?}"), "give UTF-8"))
}

pub(crate) unsafe fn optional_text<'a>(name: &str, pointer: *const c_char) -> Result<Option<&'a str>, Error> {
    (!pointer.is_null()).then(|| text(name, pointer)).transpose()
}

pub(crate) unsafe fn texts<'a>(name: &str, items: *const *const c_char, count: usize) -> Result<Vec<&'a str>, Error> {
    let items = slice(name, items, count)?.iter().enumerate();
    items.map(|(index, &item)| text(&format!("{name}[{index}]"), item)).collect()
}

/// Writes a result that the caller need not ask for.
pub(crate) unsafe fn offer<T>(place: *mut T, value: T) {
    if !place.is_null() {
        place.write(value);
    }
}

/// Writes as many items as fit, and returns the number that there are.
pub(crate) unsafe fn fill<T>(
    array: *mut T,
    capacity: usize,
    items: impl IntoIterator<Item = T>,
) -> Result<usize, Error> {
    if capacity > 0 && array.is_null() {
        return Err(Error::invalid(
            "the array to fill",
            "null",
            "give an array, or a capacity of 0 to count the items",
        ));
    }
    let mut items = items.into_iter();
    let mut written = 0;
    for item in items.by_ref().take(capacity) {
        array.add(written).write(item);
        written += 1;
    }
    Ok(written + items.count())
}

pub(crate) fn item<'a, T>(name: &str, items: &'a [T], index: usize) -> Result<&'a T, Error> {
    items.get(index).ok_or_else(|| Error::invalid(name, index, format_args!("give an index below {}", items.len())))
}
