//! Seeded random scenes keep the laws of mechanics. The example `random_scenes` runs any others.

#[path = "../../examples/random_scenes/suite/mod.rs"]
mod suite;

use suite::{FAMILIES, Family, Trial};

/// Of each family.
const SEEDS: u64 = 24;
/// Of each family, each of which runs at three steps.
const HALVING_SEEDS: u64 = 8;

#[track_caller]
fn assert_no_faults(family: &str, seeds: u64, faults: fn(&Trial, Family, u64) -> Vec<String>) {
    let family = Family::named(family).unwrap();
    let faults: Vec<_> = (0..seeds).flat_map(|seed| faults(&Trial::default(), family, seed)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

macro_rules! families {
    ($($family:ident)*) => {
        const _: () = assert!([$(stringify!($family)),*].len() == FAMILIES.len(), "a family has no test");

        mod keep_the_laws {
            use super::*;
            $(#[test]
            fn $family() {
                assert_no_faults(stringify!($family), SEEDS, Trial::broken_laws);
            })*
        }

        mod halving_the_step_makes_no_error_grow {
            use super::*;
            $(#[test]
            fn $family() {
                assert_no_faults(stringify!($family), HALVING_SEEDS, Trial::growth_on_halving);
            })*
        }
    };
}

families!(stick tree pendulum closed_loop floating ragdoll rope tether spring damper gimbal gears shaft screw);
