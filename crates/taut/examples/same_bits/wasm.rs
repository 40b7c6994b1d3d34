//! WebAssembly has no standard input or output, so `run.mjs` passes both through one buffer.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the buffer this length, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn resize_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn buffer_length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the input with the output and returns true, or with a message and returns false.
#[unsafe(no_mangle)]
extern "C" fn answer_buffer() -> bool {
    std::panic::set_hook(Box::new(|panic| BUFFER.set(panic.to_string().into_bytes())));
    let answer = super::answer(&BUFFER.take());
    let succeeded = answer.is_ok();
    BUFFER.set(answer.unwrap_or_else(|error| error.to_string().into_bytes()));
    succeeded
}
