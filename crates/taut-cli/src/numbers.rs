//! Reads the numbers in flags. They may be fractions or degrees, as in scene files.

use taut_formats::parse_number;

/// A finite number.
pub fn finite(text: &str) -> Result<f64, String> {
    let number = parse_number(text).filter(|number| number.is_finite());
    number.ok_or_else(|| "give a finite number, such as 0.5, 1/60 or 30deg".to_owned())
}

/// A finite number above zero.
pub fn positive(text: &str) -> Result<f64, String> {
    finite(text).and_then(|number| if number > 0.0 { Ok(number) } else { Err("give a number above zero".to_owned()) })
}

/// A finite number, zero or more.
pub fn at_least_zero(text: &str) -> Result<f64, String> {
    finite(text).and_then(|number| if number >= 0.0 { Ok(number) } else { Err("give zero or more".to_owned()) })
}
