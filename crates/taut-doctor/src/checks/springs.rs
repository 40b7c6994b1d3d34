//! Softnesses and springs, against the rate of the substeps.

use taut_scene::{Axis, Scene, Softness, Stiffness, Target};

use crate::case::Case;
use crate::suspect::{Change, Suspect};
use crate::words::{list, number, others};
use crate::{Cause, joints};

/// One iteration follows a spring with this many substeps to a cycle, and no number of them with under two.
const SUBSTEPS_IN_A_CYCLE: f64 = 6.0;
const FEWEST_IN_A_CYCLE: f64 = 2.0;

/// Something that has a frequency.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Contacts,
    Joints,
    Surface(usize),
    Joint(usize),
    Axis(usize, usize),
}

/// Every frequency that the scene asks for, in Hz, the highest first.
fn frequencies(case: &Case) -> Vec<(Site, f64)> {
    let scene = &case.scene;
    let constraints = &case.anatomy.constraints;
    let mut soft = vec![(Site::Contacts, scene.settings.contact_softness)];
    soft.push((Site::Joints, scene.settings.joint_softness.filter(|_| !constraints.is_empty())));
    for (index, body) in scene.bodies.iter().enumerate() {
        soft.extend(body.colliders.iter().map(|collider| (Site::Surface(index), collider.material.softness)));
    }
    soft.extend(
        constraints.iter().map(|constraint| (Site::Joint(constraint.joint), scene.joints[constraint.joint].softness)),
    );
    let mut found: Vec<_> = soft.into_iter().filter_map(|(site, softness)| Some((site, softness?.frequency))).collect();
    for (constraint, joint) in constraints.iter().map(|constraint| (constraint, &scene.joints[constraint.joint])) {
        for (index, axis) in joint.axes.iter().enumerate() {
            let frequency = |stiffness| joints::frequency(stiffness, joints::axis_mass(&case.anatomy, joint, index));
            let servo = match axis.target {
                Some(Target::Position(_)) => axis.servo,
                Some(Target::Velocity(_) | Target::Force(_)) | None => None,
            };
            let highest =
                servo.into_iter().chain(axis.spring.map(|spring| spring.stiffness)).map(frequency).reduce(f64::max);
            found.extend(highest.map(|highest| (Site::Axis(constraint.joint, index), highest)));
        }
    }
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.dedup_by_key(|found| found.0);
    found
}

fn describe(case: &Case, site: Site) -> String {
    match site {
        Site::Contacts => "the scene's `contact_softness`".to_owned(),
        Site::Joints => "the scene's `joint_softness`".to_owned(),
        Site::Surface(body) => format!("the surface of `{}`", case.name(body)),
        Site::Joint(joint) => format!("the softness of joint `{}`", case.scene.joints[joint].name),
        Site::Axis(joint, _) => format!("the spring of joint `{}`", case.scene.joints[joint].name),
    }
}

/// Multiplies the frequency of an axis's spring and servo, and keeps their damping ratios.
fn retune(axis: &mut Axis, factor: f64) {
    for stiffness in axis.servo.iter_mut().chain(axis.spring.iter_mut().map(|spring| &mut spring.stiffness)) {
        match stiffness {
            Stiffness::Tuned(tuned) => tuned.frequency *= factor,
            Stiffness::Physical { stiffness, damping } => {
                (*stiffness, *damping) = (*stiffness * factor * factor, *damping * factor)
            }
        }
    }
}

/// A softness is dropped for the engine's own, and a spring is tuned to `aim`, in Hz.
fn relax(scene: &mut Scene, (site, frequency): (Site, f64), aim: f64) {
    match site {
        Site::Contacts => scene.settings.contact_softness = None,
        Site::Joints => scene.settings.joint_softness = None,
        Site::Surface(body) => {
            scene.bodies[body].colliders.iter_mut().for_each(|collider| collider.material.softness = None)
        }
        Site::Joint(joint) => scene.joints[joint].softness = None,
        Site::Axis(joint, axis) => retune(&mut scene.joints[joint].axes[axis], aim / frequency),
    }
}

fn suspect(case: &Case, cause: Cause, sites: Vec<(Site, f64)>, trouble: impl Fn(f64) -> String) -> Option<Suspect> {
    let &(site, frequency) = sites.first()?;
    let aim = case.tuning.substep_rate() / SUBSTEPS_IN_A_CYCLE;
    let what = describe(case, site);
    let more = others(sites.len());
    let message = format!("{what} has a frequency of {} Hz{more}, {}", number(frequency), trouble(frequency));
    let mut bodies = Vec::new();
    let mut joints = Vec::new();
    for &(site, _) in &sites {
        match site {
            Site::Contacts => bodies.extend(case.anatomy.movers().map(|mover| mover.0)),
            Site::Joints => joints.extend(case.anatomy.constraints.iter().map(|constraint| constraint.joint)),
            Site::Surface(body) => bodies.push(body),
            Site::Joint(joint) | Site::Axis(joint, _) => joints.push(joint),
        }
    }
    let suspect = Suspect::new(case, cause, &bodies, &joints, message);
    let rest = if sites.len() > 1 { format!(", and treat {} more likewise", sites.len() - 1) } else { String::new() };
    let description = match site {
        Site::Axis(..) => format!("soften {what} to {} Hz{rest}", number(aim)),
        _ => format!("leave {what} to the engine, which is as stiff as it can hold{rest}"),
    };
    let is_global = matches!(site, Site::Contacts | Site::Joints);
    let subjects = if is_global { Vec::new() } else { case.subjects(&joints, &bodies) };
    Some(suspect.cured_by(Change::new(subjects, description, move |scene| {
        sites.iter().for_each(|&site| relax(scene, site, aim))
    })))
}

fn substeps_for(case: &Case, frequency: f64) -> f64 {
    (SUBSTEPS_IN_A_CYCLE * frequency * case.tuning.dt).ceil()
}

/// In Hz; zero if there is none.
pub(crate) fn highest_frequency(case: &Case) -> f64 {
    frequencies(case).first().map_or(0.0, |highest| highest.1)
}

/// The substeps with which one iteration follows every spring.
pub(crate) fn substeps_needed(case: &Case) -> f64 {
    substeps_for(case, highest_frequency(case)).max(1.0)
}

/// Frequencies above half the substep rate.
pub(crate) fn too_stiff(case: &Case) -> Option<Suspect> {
    let most = case.tuning.substep_rate() / FEWEST_IN_A_CYCLE;
    let mut sites = frequencies(case);
    sites.retain(|site| site.1 > most);
    suspect(case, Cause::TooStiff, sites, |frequency| {
        let most = number(most);
        let needed = substeps_for(case, frequency);
        format!("but the substeps can follow at most {most} Hz. One iteration needs about {needed} substeps for it")
    })
}

/// The softnesses of contacts and joints in this range of shares of the substep rate, where they bear on some bodies.
fn softnesses(case: &Case, shares: std::ops::RangeInclusive<f64>, bodies: &[usize]) -> Vec<(Site, f64)> {
    let mut sites = frequencies(case);
    sites.retain(|&(site, frequency)| {
        let bears = match site {
            Site::Contacts | Site::Joints => true,
            Site::Surface(body) => bodies.contains(&body) || !case.anatomy.parts[body].is_dynamic(),
            Site::Joint(joint) => bodies.contains(&case.scene.joints[joint].child),
            Site::Axis(..) => false,
        };
        bears && shares.contains(&(frequency / case.tuning.substep_rate()))
    });
    sites
}

/// Softnesses that the substeps can follow, but not with one iteration.
pub(crate) fn demanding(case: &Case, bodies: &[usize]) -> Option<Suspect> {
    let sites = softnesses(case, SUBSTEPS_IN_A_CYCLE.recip()..=FEWEST_IN_A_CYCLE.recip(), bodies);
    suspect(case, Cause::SlowConvergence, sites, |frequency| {
        format!("for which the solver needs more iterations, or about {} substeps", substeps_for(case, frequency))
    })
}

/// Softnesses that give more than the engine's own.
pub(crate) fn too_soft(case: &Case, bodies: &[usize]) -> Option<Suspect> {
    let mut sites = softnesses(case, 0.0..=SUBSTEPS_IN_A_CYCLE.recip(), bodies);
    sites.reverse();
    suspect(case, Cause::TooSoft, sites, |_| {
        "and gives way under its load. Stiffen it, or raise the limit if that is meant".to_owned()
    })
}

/// Asks for contacts and joints of these shares of the substep rate, in a scene that leaves them to the engine.
pub(crate) fn restiffened(case: &Case, word: &str, [contacts, joints]: [f64; 2]) -> Option<Change> {
    let settings = case.scene.settings;
    let rate = case.tuning.substep_rate();
    let [contacts, joints] = [(contacts, 3.0), (joints, 2.0)]
        .map(|(share, damping_ratio)| Softness { frequency: (share * rate).round().max(1.0), damping_ratio });
    let keys =
        [format!("contact_softness = {} Hz", contacts.frequency), format!("joint_softness = {} Hz", joints.frequency)];
    let change = Change::new(Vec::new(), format!("make the constraints {word}, with {}", list(&keys)), move |scene| {
        scene.settings.contact_softness = Some(contacts);
        scene.settings.joint_softness = Some(joints);
    });
    (settings.contact_softness.is_none() && settings.joint_softness.is_none()).then_some(change)
}
