//! The room that each definition keeps for later fields. Its last word shows that a default function made it.

use taut::Error;

const MARK: u32 = u32::from_be_bytes(*b"taut");

pub(crate) const fn reserved<const N: usize>() -> [u32; N] {
    let mut words = [0; N];
    words[N - 1] = MARK;
    words
}

/// `name` is the definition's, as it ends the name of its default function.
pub(crate) fn check_reserved(name: &str, words: &[u32]) -> Result<(), Error> {
    let (state, cure) = match words {
        [room @ .., MARK] if room.iter().all(|&word| word == 0) => return Ok(()),
        [.., MARK] => ("set in a field that this release lacks", "use the library that came with taut.h".to_owned()),
        _ => ("not initialised", format!("start from taut_default_{name}()")),
    };
    Err(Error::invalid(format_args!("the {}", name.replace('_', " ")), state, cure))
}
