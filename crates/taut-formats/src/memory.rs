//! Refuses a scene that the process has no room for, since running out of memory later would abort it.

use crate::{Diagnostic, Result};

/// The memory that one body or shape takes while it is simulated in f32, packed among others.
const BYTES_PER_BODY: usize = 5_000;

/// Asks the allocator for the memory that so many bodies will need, and gives it back untouched.
pub(crate) fn check_room(bodies: usize) -> Result<()> {
    let bytes = bodies.saturating_mul(BYTES_PER_BODY);
    // Growing arrays reserve as much again. As a second block, that counts only against a cap on address space.
    let mut blocks: [Vec<u8>; 2] = Default::default();
    let has_room = blocks.iter_mut().all(|block| block.try_reserve_exact(bytes).is_ok());
    // The optimiser would otherwise remove allocations that nothing uses.
    std::hint::black_box(&blocks);
    if has_room {
        return Ok(());
    }
    let gigabytes = bytes as f64 / 1e9;
    let problem = format!(
        "{bodies} bodies or shapes need about {gigabytes:.1} GB of memory and twice that in address space, which is \
         more than there is"
    );
    Err(Diagnostic::new(problem).cure("make the scene smaller, or give the process more memory"))
}
