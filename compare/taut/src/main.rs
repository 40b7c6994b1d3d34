//! Runs one job in taut. The driver builds this with default compiler flags and starts it.
// A cast to `Real` is needed in one precision and idle in the other, and the adapter serves both.
#![allow(clippy::unnecessary_cast, clippy::duplicate_mod)]

use harness::Runner;

#[path = "."]
mod single {
    use taut as engine;
    pub mod adapter;
}

#[cfg(feature = "f64")]
#[path = "."]
mod double {
    use taut_f64 as engine;
    pub mod adapter;
}

fn main() -> std::process::ExitCode {
    harness::serve(&[
        Runner::of::<single::adapter::Taut<false>>("taut"),
        Runner::of::<single::adapter::Taut<true>>("taut-iterative"),
        #[cfg(feature = "f64")]
        Runner::of::<double::adapter::Taut<false>>("taut-f64"),
    ])
}

#[cfg(test)]
mod tests {
    #[test]
    fn taut_builds_what_scenes_describe() {
        harness::conformance::verify::<crate::single::adapter::Taut<false>>();
    }
}
