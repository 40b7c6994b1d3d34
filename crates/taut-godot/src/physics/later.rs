//! Work that waits until the server's lock is released.
//!
//! A callback, the destructor of a script's value and a line in the log can each run a script, which may call the server.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

thread_local! {
    static QUEUE: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
}

pub fn later(work: impl FnOnce() + 'static) {
    QUEUE.with_borrow_mut(|queue| queue.push(Box::new(work)));
}

/// Does this thread's waiting work. The lock must not be held.
pub fn catch_up() {
    while QUEUE.with_borrow(|queue| !queue.is_empty()) {
        QUEUE.take().into_iter().for_each(|work| work());
    }
}

/// Logs an error about the node with this instance id, if there is one.
pub fn report(instance: i64, error: impl Display) {
    let error = error.to_string();
    later(move || godot_error!("Taut: {}{error}", place(instance)));
}

/// Logs a warning, unless it has been given before.
pub fn warn_once(instance: i64, warning: impl Display) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let warning = warning.to_string();
    if GIVEN.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
        later(move || godot_warn!("Taut: {}{warning}", place(instance)));
    }
}

/// Only the main thread may ask a node for its path.
fn place(instance: i64) -> String {
    let id = InstanceId::try_from_i64(instance).filter(|_| godot::sys::is_main_thread());
    match id.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
        Some(node) if node.is_inside_tree() => format!("{}: ", node.get_path()),
        Some(node) => format!("{}: ", node.get_class()),
        None => String::new(),
    }
}
