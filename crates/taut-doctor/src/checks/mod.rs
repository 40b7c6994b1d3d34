//! The checks that come before a run.

mod fights;
mod hulls;
mod inertia;
pub(crate) mod loads;
pub(crate) mod margins;
mod settle;
pub(crate) mod springs;
pub(crate) mod start;
mod units;

use self::start::Survey;
use crate::case::Case;
use crate::lab::Lab;
use crate::suspect::Suspect;

/// What is wrong with a scene as it is written, and the work that it took to tell.
pub(crate) fn faults(case: &Case, lab: &Lab) -> (Vec<Suspect>, f64) {
    let (mut found, work) = start::suspects(case, lab, 1.0);
    found.extend(inertia::suspects(case).into_iter().filter(Suspect::is_fault));
    (found, work)
}

/// What may go wrong with it.
pub(crate) fn warnings(case: &Case, lab: &Lab) -> Vec<Suspect> {
    let mut found = units::suspects(case);
    found.extend([springs::too_stiff(case), margins::too_wide(case)].into_iter().flatten());
    found.extend(inertia::suspects(case).into_iter().filter(|suspect| !suspect.is_fault()));
    found.extend(hulls::too_complex(case));
    found.extend(loads::risk(case, || Survey::new(case, lab.limits, 1.0).touching));
    found
}
