//! Lets a scene resolve its overlaps and joints, with nothing else acting.

use taut_scene::{Assembly, Axis, BodyKind, Pose, Scene, Settings, Vec3};

use crate::case::Case;
use crate::cost::Workload;
use crate::lab::Lab;
use crate::suspect::Change;
use crate::words::{length, list, point};

const DT: f64 = 1.0 / 60.0;
/// In 1/s: a body stops as soon as nothing pushes it.
const DAMPING: f64 = 200.0;
/// The steps between looks at the error, and the most looks.
const WINDOW: usize = 30;
const MOST_WINDOWS: usize = 20;
/// It is done when the error is under this share of the thinnest body's width,
const RESOLVED: f64 = 1e-4;
/// or has stalled when a window leaves over this share of it.
const STALLED: f64 = 0.98;

#[derive(Default)]
pub(super) struct Settled {
    /// Starts the bodies where they came to rest; `None` if none moved.
    pub change: Option<Change>,
    pub stalled: bool,
    pub work: f64,
}

fn without_forces(scene: &Scene, threads: usize) -> Scene {
    let mut scene = scene.clone();
    scene.gravity = Vec3::ZERO;
    scene.settings = Settings::default();
    scene.settings.sleep = Some(false);
    scene.settings.threads = Some(threads.min(64));
    for body in &mut scene.bodies {
        body.linear_velocity = Vec3::ZERO;
        body.angular_velocity = Vec3::ZERO;
        body.linear_damping = DAMPING;
        body.angular_damping = DAMPING;
        body.colliders.iter_mut().for_each(|collider| collider.material = taut_scene::Material::new(0.0, 0.0));
    }
    for joint in &mut scene.joints {
        joint.softness = None;
        joint.break_force = f64::INFINITY;
        joint.break_torque = f64::INFINITY;
        for axis in &mut joint.axes {
            let start = axis.start;
            *axis = Axis::limited(axis.lower, axis.upper);
            axis.start = start;
        }
    }
    scene
}

pub(super) fn settle(case: &Case, lab: &Lab) -> Settled {
    let scene = without_forces(&case.scene, lab.threads);
    let mut settled = Settled::default();
    let (Ok(mut engine), Ok(assembly)) = (taut_dyn::start(&scene, case.tuning.precision), Assembly::new(&scene)) else {
        return settled;
    };
    let tuning = crate::Tuning::new(DT, engine.settings(), case.tuning.precision);
    let mut last = f64::INFINITY;
    for window in 0..MOST_WINDOWS {
        if !(0..WINDOW).all(|_| lab.clock.allows_step() && engine.step(DT).is_ok()) {
            return settled;
        }
        settled.work += WINDOW as f64 * Workload::of(engine.as_ref()).work(&tuning);
        let depths: f64 = engine.contacts().iter().map(|contact| contact.depth.max(0.0)).sum();
        let error = depths + engine.report().joint_error;
        // A joint that is only turned wrongly shows no error here, and is given a second window.
        settled.stalled = window > 0 && (error > STALLED * last || error < RESOLVED * case.anatomy.thinnest);
        if settled.stalled {
            break;
        }
        last = error;
    }

    // Rigidly joined bodies take their poses from one, or rounding would open the welds between them.
    let mut merged_poses: Vec<Option<Pose>> = vec![None; assembly.scene.bodies.len()];
    let mut moves = Vec::new();
    for (body, link) in assembly.links.iter().enumerate() {
        let merged_pose = *merged_poses[link.body].get_or_insert_with(|| {
            let pose = engine.body_state(body).pose * link.frame.inverse();
            Pose::new(pose.position, pose.rotation.normalized().unwrap_or_default())
        });
        let whole = &assembly.scene.bodies[link.body];
        let part = &case.anatomy.parts[case.anatomy.parts[body].root];
        let moved = whole.pose.to_local(merged_pose);
        let distance = moved.position.length() + moved.rotation.vector().length() * part.length;
        if whole.kind == BodyKind::Dynamic && distance > RESOLVED * part.width {
            moves.push((body, merged_pose * link.frame, distance));
        }
    }
    moves.sort_by(|a, b| b.2.total_cmp(&a.2));
    settled.change = moves.first().copied().map(|(farthest, pose, distance)| {
        let names = case.body_names(&moves.iter().map(|moved| moved.0).collect::<Vec<_>>());
        let all = list(&names);
        let name = case.name(farthest);
        let far = length(distance);
        let at = point(pose.position);
        let description = format!("start {all} at rest against the constraints: `{name}` moves by {far}, to {at}");
        Change::new(names, description, move |scene| {
            moves.iter().for_each(|&(body, pose, _)| scene.bodies[body].pose = pose)
        })
    });
    settled
}
