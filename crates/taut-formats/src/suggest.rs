//! Answers a mistyped name with the nearest known one.

/// Whether a name fits a pattern in which `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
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
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
