//! The worlds behind a `World` or a `Batch`. Arrays are flat, with one row for each of the chosen `copies`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use taut::internal::ThreadPool;
use taut_scene::{BodyState, Quat, SimError, Target, Vec3};

use crate::engine::{Hit, Rays};
use crate::hair::Mane;
use crate::linkage::AxisChange;
use crate::logs::Logs;
use crate::member::{Member, Push};
use crate::model::Model;
use crate::refused;
use crate::replay::{Recorder, Tape};

/// A long call comes up for Ctrl-C about this often. Each time costs a wait for the slowest thread, and for the GIL.
const SLICE: Duration = Duration::from_millis(200);
/// Reading or writing this many worlds is worth handing to another thread.
const WORLDS_PER_TASK: usize = 16;

type Numbers<'py> = PyReadonlyArrayDyn<'py, f64>;
type Flat<'py, T = f64> = Bound<'py, PyArray1<T>>;
/// A world's model, snapshot, count of steps and pushes.
type Stored = (Py<Model>, Vec<u8>, u64, Vec<Push>);

#[pyclass(module = "taut._native")]
pub struct Worlds {
    members: Vec<Member>,
    /// Shares out the members of a batch.
    team: ThreadPool,
    /// A lone world has the threads to itself, and has hair.
    alone: bool,
    threads: usize,
    hair: Option<Mane>,
    recorders: Vec<Recorder>,
    /// The mutex is never locked. It lends the compressor the `Sync` that a Python class needs.
    logs: Mutex<Option<Logs>>,
    /// The number of steps that fit in a [`SLICE`], as far as is known.
    pace: u64,
}

/// The `N` numbers at a place in an array, if it was given.
fn at<const N: usize>(numbers: Option<&[f64]>, place: usize) -> Option<[f64; N]> {
    numbers.map(|numbers| numbers.as_chunks().0[place])
}

fn slice<'a>(numbers: &'a Option<Numbers<'_>>) -> PyResult<Option<&'a [f64]>> {
    Ok(numbers.as_ref().map(|numbers| numbers.as_slice()).transpose()?)
}

impl Worlds {
    /// `threads` may be zero, for one on each core.
    fn empty(alone: bool, threads: usize) -> Self {
        let threads = ThreadPool::new(threads).threads();
        let team = ThreadPool::new(if alone { 1 } else { threads });
        Self {
            members: Vec::new(),
            team,
            alone,
            threads,
            hair: None,
            recorders: Vec::new(),
            logs: Mutex::default(),
            pace: 1,
        }
    }

    /// The first world as it now is, for the doctor.
    pub fn patient(&self) -> Result<taut_doctor::Patient, SimError> {
        let Member { engine, model, .. } = &self.members[0];
        engine.patient(&model.get().scene, model.get().dt)
    }

    fn threads_of_each(&self) -> usize {
        if self.alone { self.threads } else { 1 }
    }

    fn chosen(&self, copies: Vec<usize>) -> impl Iterator<Item = &Member> {
        copies.into_iter().map(|copy| &self.members[copy])
    }

    fn restart_hair(&mut self) -> PyResult<()> {
        if let (true, [world]) = (self.alone, &self.members[..]) {
            self.hair = Mane::new(&world.model.get().scene, world.engine.as_ref(), self.threads).map_err(refused)?;
        }
        Ok(())
    }

    /// A lone world takes the hair of the one that it copies. A batch has none to give, so then it starts in its style.
    fn take_hair(&mut self, source: Option<&Mane>) -> PyResult<()> {
        match source.filter(|_| self.alone) {
            Some(hair) => self.hair = Some(hair.duplicate(self.threads)),
            None => self.restart_hair()?,
        }
        Ok(())
    }

    /// An array with a row for each of `copies`.
    fn read<'py>(
        &mut self,
        py: Python<'py>,
        copies: &[usize],
        row: impl Fn(&Member) -> Vec<f64> + Sync,
    ) -> PyResult<Flat<'py>> {
        Ok(self.each(copies, WORLDS_PER_TASK, |member, _| Ok(row(member)))?.concat().into_pyarray(py))
    }

    /// Calls `work(member, row)` for the world at each row of `copies`, and gathers the results by row.
    fn each<T: Send>(
        &mut self,
        copies: &[usize],
        per_task: usize,
        work: impl Fn(&mut Member, usize) -> Result<T, SimError> + Sync,
    ) -> PyResult<Vec<T>> {
        let mut free: Vec<_> = self.members.iter_mut().map(Some).collect();
        let mut jobs: Vec<_> = copies.iter().map(|&copy| (free[copy].take(), None)).collect();
        self.team.chunks(&mut jobs, per_task, |start, jobs| {
            for (row, (member, result)) in (start..).zip(jobs) {
                *result = member.as_mut().map(|member| work(member, row));
            }
        });
        let placed =
            |copy, error| refused(if self.alone { format!("{error}") } else { format!("copy {copy}: {error}") });
        let results = jobs.into_iter().zip(copies).filter_map(|((_, result), copy)| Some((result?, copy)));
        results.map(|(result, copy)| result.map_err(|error| placed(copy, error))).collect()
    }

    /// Calls `edit(member, item, place)` for each of `items` in each of `copies`. The place counts through both.
    fn edit(
        &mut self,
        copies: &[usize],
        items: &[usize],
        edit: impl Fn(&mut Member, usize, usize) -> Result<(), SimError> + Sync,
    ) -> PyResult<()> {
        let all = |member: &mut Member, row: usize| {
            (row * items.len()..).zip(items).try_for_each(|(place, &item)| edit(member, item, place))
        };
        self.each(copies, WORLDS_PER_TASK, all).map(drop)
    }

    /// Takes `steps` steps, or stops after one in which a lone world diverged and returns true.
    fn advance(&mut self, copies: &[usize], steps: u64) -> PyResult<bool> {
        if !self.alone {
            self.each(copies, 1, |member, _| (0..steps).try_for_each(|_| member.step().map(drop)))?;
            return Ok(false);
        }
        let world = &mut self.members[0];
        for _ in 0..steps {
            let began = (!self.recorders.is_empty()).then(Instant::now);
            let diverged = world.step().map_err(refused)?;
            if let Some(hair) = &mut self.hair {
                hair.follow(world.engine.as_ref(), world.model.get().dt).map_err(refused)?;
            }
            if let Some(step_time) = began.map(|began| began.elapsed()) {
                self.recorders.retain(|recorder| recorder.observe(world, self.hair.as_ref(), step_time));
            }
            if let Some(logs) = self.logs.get_mut().unwrap_or_else(PoisonError::into_inner) {
                logs.observe(world).map_err(refused)?;
            }
            if diverged {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Steps, and spends the pushes.
    fn step_pushed(&mut self, py: Python<'_>, copies: &[usize], steps: u64) -> PyResult<bool> {
        let diverged = self.advance_in_slices(py, copies, steps);
        if steps > 0 {
            copies.iter().for_each(|&copy| self.members[copy].pushes.clear());
        }
        diverged
    }

    fn advance_in_slices(&mut self, py: Python<'_>, copies: &[usize], mut left: u64) -> PyResult<bool> {
        while left > 1 {
            let (steps, began) = (left.min(self.pace), Instant::now());
            if py.detach(|| self.advance(copies, steps))? {
                return Ok(true);
            }
            // Steps of a world that sleeps take no time, and it may wake, so the pace has a cap.
            self.pace = (steps as f64 * SLICE.div_duration_f64(began.elapsed())).clamp(1.0, 1000.0) as u64;
            left -= steps;
            py.check_signals()?;
        }
        if left == 0 { Ok(false) } else { py.detach(|| self.advance(copies, 1)) }
    }
}

#[pymethods]
impl Worlds {
    /// A lone world at its model's start.
    #[new]
    fn new(py: Python<'_>, model: Py<Model>, threads: usize) -> PyResult<Self> {
        py.detach(|| {
            let (mut all, mut world) = (Self::empty(true, threads), Member::new(model).map_err(refused)?);
            world.set_threads(all.threads).map_err(refused)?;
            all.members.push(world);
            all.restart_hair().map(|()| all)
        })
    }

    /// Copies of these members of other worlds.
    #[staticmethod]
    fn gather(py: Python<'_>, sources: Vec<(PyRef<'_, Self>, usize)>, alone: bool, threads: usize) -> PyResult<Self> {
        let mut all = Self::empty(alone, threads);
        for (source, index) in &sources {
            all.members.push(source.members[*index].duplicate(py, all.threads_of_each()).map_err(refused)?);
            py.check_signals()?;
        }
        all.take_hair(sources.first().and_then(|(source, _)| source.hair.as_ref())).map(|()| all)
    }

    /// Makes each of `copies` a copy of a member of another's.
    fn assign(&mut self, py: Python<'_>, copies: Vec<usize>, source: &Self, indices: Vec<usize>) -> PyResult<()> {
        for (copy, index) in copies.into_iter().zip(indices) {
            self.members[copy] = source.members[index].duplicate(py, self.threads_of_each()).map_err(refused)?;
        }
        self.take_hair(source.hair.as_ref())
    }

    fn dump(&self, py: Python<'_>, copies: Vec<usize>) -> Vec<Stored> {
        let stored = |one: &Member| (one.model.clone_ref(py), one.engine.to_bytes(), one.steps, one.pushes.clone());
        self.chosen(copies).map(stored).collect()
    }

    #[staticmethod]
    fn load(py: Python<'_>, stored: Vec<Stored>, alone: bool, threads: usize) -> PyResult<Self> {
        let mut all = Self::empty(alone, threads);
        for (model, bytes, steps, pushes) in stored {
            let member = match all.members.last().filter(|last| last.model.is(&model)) {
                Some(last) => last.duplicate(py, all.threads_of_each()),
                None => Member::new(model),
            };
            let mut member = Member { steps, pushes, ..member.map_err(refused)? };
            member.set_threads(all.threads_of_each()).and_then(|()| member.engine.restore(&bytes)).map_err(refused)?;
            all.members.push(member);
        }
        all.restart_hair().map(|()| all)
    }

    fn dump_hair(&mut self) -> PyResult<Option<Vec<u8>>> {
        self.hair.as_mut().map(Mane::motion).transpose().map_err(refused)
    }

    fn load_hair(&mut self, motion: &[u8]) -> PyResult<()> {
        self.hair.iter_mut().try_for_each(|hair| hair.set_motion(motion)).map_err(refused)
    }

    fn model(&self, py: Python<'_>, copy: usize) -> Py<Model> {
        self.members[copy].model.clone_ref(py)
    }

    fn warnings(&self) -> Vec<String> {
        self.members[0].engine.made_up().to_vec()
    }

    fn step(&mut self, py: Python<'_>, copies: Vec<usize>, steps: u64) -> PyResult<()> {
        self.step_pushed(py, &copies, steps).map(drop)
    }

    /// Returns whether the world stopped because it diverged.
    fn step_alone(&mut self, py: Python<'_>, steps: u64) -> PyResult<bool> {
        self.step_pushed(py, &[0], steps)
    }

    fn times(&self, copies: Vec<usize>) -> Vec<f64> {
        self.chosen(copies).map(|member| member.steps as f64 * member.model.get().dt).collect()
    }

    fn hashes(&self, copies: Vec<usize>) -> Vec<u64> {
        self.chosen(copies).map(|member| member.engine.state_hash()).collect()
    }

    fn diverged(&self, copies: Vec<usize>) -> Vec<Vec<usize>> {
        self.chosen(copies).map(|member| member.engine.diverged()).collect()
    }

    fn read_bodies<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        bodies: Vec<usize>,
        what: &str,
    ) -> PyResult<Flat<'py>> {
        self.read(py, &copies, |member| {
            let states = bodies.iter().map(|&body| member.engine.body_state(body));
            match what {
                "position" => states.flat_map(|state| state.pose.position.to_array()).collect(),
                "orientation" => states.flat_map(|state| state.pose.rotation.to_array()).collect(),
                "velocity" => states.flat_map(|state| state.linear_velocity.to_array()).collect(),
                "angular_velocity" => states.flat_map(|state| state.angular_velocity.to_array()).collect(),
                _ => {
                    let forces = member.contact_forces();
                    bodies.iter().flat_map(|&body| forces[body].to_array()).collect()
                }
            }
        })
    }

    fn read_joints<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        joints: Vec<usize>,
        what: &str,
    ) -> PyResult<Flat<'py>> {
        self.read(py, &copies, |Member { engine, model, .. }| {
            joints.iter().map(|&joint| engine.read(model.get().axes[joint], what).unwrap_or(f64::NAN)).collect()
        })
    }

    /// `parts` are the position, orientation, velocity and angular velocity, each of which may be left as it is.
    fn set_bodies(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 4]) -> PyResult<()> {
        let [position, orientation, linear, angular] = parts.each_ref().map(slice);
        let (position, orientation, linear, angular) = (position?, orientation?, linear?, angular?);
        let set = |Member { engine, model, .. }: &mut Member, row: usize| {
            let state = |(place, &body): (usize, &usize)| {
                let BodyState { mut pose, linear_velocity, angular_velocity } = engine.body_state(body);
                let vector = |numbers, old| at(numbers, place).map_or(old, Vec3::from);
                let rotation = at(orientation, place).map_or(pose.rotation, |[w, x, y, z]| Quat::new(w, x, y, z));
                if rotation != pose.rotation {
                    pose.rotation = rotation.normalized().unwrap_or(rotation);
                }
                pose.position = vector(position, pose.position);
                let (linear_velocity, angular_velocity) =
                    (vector(linear, linear_velocity), vector(angular, angular_velocity));
                (body, BodyState { pose, linear_velocity, angular_velocity })
            };
            let states: Vec<_> = (row * bodies.len()..).zip(&bodies).map(state).collect();
            model.get().linkage.set_bodies(engine.as_mut(), &states)
        };
        self.each(&copies, WORLDS_PER_TASK, set).map(drop)
    }

    /// `parts` are the position and the velocity.
    fn set_joints(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 2]) -> PyResult<()> {
        let (position, velocity) = (slice(&parts[0])?, slice(&parts[1])?);
        let set = |Member { engine, model, .. }: &mut Member, row: usize| {
            let model = model.get();
            let change = |(place, &joint): (usize, &usize)| AxisChange {
                id: model.axes[joint].id,
                position: position.map(|numbers| numbers[place]),
                velocity: velocity.map(|numbers| numbers[place]),
            };
            let changes: Vec<_> = (row * joints.len()..).zip(&joints).map(change).collect();
            model.linkage.set_joints(engine.as_mut(), &model.scene, &changes)
        };
        self.each(&copies, 1, set).map(drop)
    }

    /// Without `targets` the motors are switched off.
    fn drive(
        &mut self,
        copies: Vec<usize>,
        joints: Vec<usize>,
        what: &str,
        targets: Option<Numbers<'_>>,
    ) -> PyResult<()> {
        let targets = slice(&targets)?;
        let aim = match what {
            "position" => Target::Position,
            "velocity" => Target::Velocity,
            _ => Target::Force,
        };
        self.edit(&copies, &joints, |Member { engine, model, .. }, joint, place| {
            let axis = model.get().axes[joint];
            let target = targets.map(|targets| aim(targets[place]));
            if engine.holds(axis.id.joint) { engine.set_target(axis.id, target) } else { Ok(()) }
        })
    }

    /// `gains` are pairs of stiffness and damping.
    fn set_gains(&mut self, copies: Vec<usize>, joints: Vec<usize>, gains: Numbers<'_>) -> PyResult<()> {
        let gains = gains.as_slice()?.as_chunks().0;
        self.edit(&copies, &joints, |Member { engine, model, .. }, joint, place| {
            engine.set_gains(model.get().axes[joint], gains[place])
        })
    }

    /// `parts` are the force and the torque.
    fn push(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 2]) -> PyResult<()> {
        let (force, torque) = (slice(&parts[0])?, slice(&parts[1])?);
        self.edit(&copies, &bodies, |member, body, place| {
            member.pushes.push((body, at(force, place).unwrap_or_default(), at(torque, place).unwrap_or_default()));
            Ok(())
        })
    }

    /// For each ray: the distance, the body, the point and the normal. `ignored` is in ascending order.
    fn cast_rays<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        origins: Numbers<'py>,
        directions: Numbers<'py>,
        length: f64,
        ignored: Vec<usize>,
    ) -> PyResult<Flat<'py>> {
        // Copied, since Python may change the arrays once the GIL is released.
        let (origins, directions) = (origins.as_slice()?.to_vec(), directions.as_slice()?.to_vec());
        let count = origins.len() / 3 / copies.len().max(1);
        let cast = |member: &mut Member, row: usize| {
            let [origins, directions] = [&origins, &directions].map(|all| &all.as_chunks().0[row * count..][..count]);
            member.engine.cast_rays(&Rays { origins, directions, length, ignored: &ignored })
        };
        let hits = py.detach(|| self.each(&copies, 1, cast))?;
        let mut numbers = Vec::with_capacity(8 * count * copies.len());
        for hit in hits.into_iter().flatten() {
            match hit {
                Some(Hit { distance, body, point, normal }) => {
                    numbers.extend([distance, body as f64].into_iter().chain(point).chain(normal));
                }
                None => numbers.extend([f64::INFINITY, -1.0].into_iter().chain([f64::NAN; 6])),
            }
        }
        Ok(numbers.into_pyarray(py))
    }

    /// For each contact of the first world: its two bodies, point, normal, depth and force.
    fn contacts<'py>(&self, py: Python<'py>) -> Flat<'py> {
        let mut numbers = Vec::new();
        for contact in self.members[0].engine.contacts() {
            numbers.extend([contact.body_a as f64, contact.body_b as f64]);
            numbers.extend([contact.point, contact.normal].into_iter().flat_map(Vec3::to_array));
            numbers.extend([contact.depth].into_iter().chain(contact.force.to_array()));
        }
        numbers.into_pyarray(py)
    }

    /// The first world's kinetic and potential energy, joint error and penetration.
    fn report(&self) -> [f64; 4] {
        let report = self.members[0].engine.report();
        [report.kinetic_energy, report.potential_energy, report.joint_error, report.penetration]
    }

    /// Each patch's name and the lengths of its strands, and the points of them all.
    fn hair<'py>(&self, py: Python<'py>) -> (Vec<(String, Vec<u32>)>, Flat<'py, f32>) {
        let view = self.hair.as_ref().map(Mane::view);
        let (patches, points) = view.map(|view| (view.strands(), view.strand_points())).unwrap_or_default();
        (
            patches.into_iter().map(|patch| (patch.name, patch.lengths)).collect(),
            points.into_flattened().into_pyarray(py),
        )
    }

    fn start_logs(&mut self, states: PathBuf, contacts: Option<PathBuf>) -> PyResult<()> {
        let logs = self.logs.get_mut().unwrap_or_else(PoisonError::into_inner);
        if logs.is_some() {
            return Err(refused("this world is being logged already; end that log first"));
        }
        *logs = Some(Logs::start(&self.members[0], &states, contacts.as_deref()).map_err(refused)?);
        Ok(())
    }

    fn end_logs(&mut self) -> PyResult<()> {
        let logs = self.logs.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        logs.map_or(Ok(()), Logs::commit).map_err(refused)
    }

    fn record(&mut self) -> Tape {
        let (tape, recorder) = Tape::start(&self.members[0], self.hair.as_ref());
        self.recorders.push(recorder);
        tape
    }
}
