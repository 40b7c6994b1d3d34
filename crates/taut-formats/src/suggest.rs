//! Answers a mistyped name with the nearest known one.

use wildmatch::WildMatchPattern;

/// Whether a name fits a pattern in which `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    // No name holds a NUL, so `?` stays an ordinary character.
    WildMatchPattern::<'*', '\0'>::new(pattern).matches(name)
}

/// With more choices than this, a list of them all would hide the message.
const MOST_LISTED: usize = 14;

/// No real name is longer, and the distance takes quadratic time.
const MOST_COMPARED_CHARS: usize = 100;

/// The cure for a name that is not among the known ones: "did you mean …?", or the choices if none is near.
pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let letters = |name: &str| name.chars().take(MOST_COMPARED_CHARS).flat_map(char::to_lowercase).collect::<Vec<_>>();
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    let given = letters(given);
    let ranked = known.iter().map(|name| (distance(&given, &letters(name)), name));
    match ranked.min() {
        None => "there are none to choose from".to_owned(),
        Some((distance, name)) if distance <= given.len().div_ceil(3) => format!("did you mean `{name}`?"),
        Some(_) if known.len() <= MOST_LISTED => format!("use one of `{}`", known.join("`, `")),
        Some((_, name)) => format!("the nearest is `{name}`"),
    }
}

/// Levenshtein's distance, but at most 2 if one name starts or ends the other, as `elbow` ends `arm::elbow`.
fn distance(a: &[char], b: &[char]) -> usize {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    if short.len() >= 4 && (long.starts_with(short) || long.ends_with(short)) {
        return usize::from(a != b) + usize::from(long.len() > short.len() + 1);
    }
    strsim::generic_levenshtein(&a.to_vec(), &b.to_vec())
}
