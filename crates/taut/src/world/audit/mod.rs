//! Checks that a world's lists and cross references agree. The step relies on all of it, and its threads on the colours.
//!
//! Each check may index by whatever the checks before it have passed.

mod cache;
mod durable;

use taut_core::arena::Arena;

use crate::World;

type Verdict = Result<(), String>;

/// Names the object and the rule that it breaks.
macro_rules! require {
    ($noun:literal, $slot:expr, $($rule:expr),+ $(,)?) => {$({
        let holds: bool = $rule;
        if !holds {
            return Err(flaw($noun, $slot, stringify!($rule)));
        }
    })+};
}

use require;

#[cold]
fn flaw(noun: &str, slot: impl std::fmt::Display, rule: &str) -> String {
    format!("{noun} {slot} breaks the rule `{rule}`")
}

/// Marks a slot, and tells whether it was in range and unmarked.
fn first_visit(seen: &mut [bool], slot: u32) -> bool {
    seen.get_mut(slot as usize).is_some_and(|seen| !std::mem::replace(seen, true))
}

fn audit_arena<T>(name: &str, arena: &Arena<T>) -> Verdict {
    let mut seen = vec![false; arena.items.len()];
    require!(
        "the list of",
        name,
        arena.generations.len() == arena.items.len(),
        arena.free.iter().all(|&slot| first_visit(&mut seen, slot) && !arena.holds(slot)),
        arena.slots().count() == arena.len(),
    );
    Ok(())
}

impl World {
    /// Checks the world's inner bookkeeping, and says what is wrong with it. For tests of the engine itself.
    #[doc(hidden)]
    pub fn audit(&self) -> Result<(), String> {
        self.audit_durable()?;
        self.audit_cache()
    }
}
