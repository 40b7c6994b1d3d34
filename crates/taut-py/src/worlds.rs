//! The methods behind a `World` or a `Batch`. Arrays are flat, with one row for each of the chosen `copies`.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut_doctor::Patient;
use taut_hair::AttachedHair;
use taut_scene::{AxisChange, BodyState, JointQuantity, SimError, Stiffness, Target};

use crate::arrays::{self, Column, Flat, Numbers};
use crate::member::{Member, Push};
use crate::model::Model;
use crate::observers::Observers;
use crate::pool::{Pool, WORLDS_PER_TASK, places};
use crate::refused;
use crate::replay::Tape;
use crate::report::Report;
use crate::slices::TimeSlices;

/// A world's model, snapshot, count of steps and pushes.
type Stored = (Py<Model>, Vec<u8>, u64, Vec<Push>);

#[pyclass(module = "taut._native")]
pub struct Worlds {
    pool: Pool,
    /// Only a lone world has any.
    observers: Observers,
    slices: TimeSlices,
    warned_of_budget: bool,
}

impl Worlds {
    fn of(pool: Pool, hair: Option<&AttachedHair>) -> PyResult<Self> {
        let mut worlds =
            Self { pool, observers: Observers::default(), slices: TimeSlices::default(), warned_of_budget: false };
        worlds.reset_hair(hair)?;
        Ok(worlds)
    }

    fn first(&self) -> &Member {
        &self.pool.members[0]
    }

    /// The first world as it now is, for the doctor.
    pub fn patient(&self) -> Result<Patient, SimError> {
        let model = self.first().model.get();
        Patient::engine(self.first().engine.as_ref(), &model.scene, model.dt)
    }

    fn reset_hair(&mut self, source: Option<&AttachedHair>) -> PyResult<()> {
        match &self.pool.members[..] {
            [world] if self.pool.alone => self.observers.reset_hair(world, source, self.pool.threads_per_member()),
            _ => Ok(()),
        }
    }

    fn read_bodies<'py, const N: usize>(
        &mut self,
        py: Python<'py>,
        copies: &[usize],
        bodies: &[usize],
        part: impl Fn(BodyState) -> [f64; N] + Sync,
    ) -> PyResult<Flat<'py>> {
        self.pool
            .read(py, copies, |member| bodies.iter().flat_map(|&body| part(member.engine.body_state(body))).collect())
    }

    /// A joint that has broken gives NaN.
    fn read_joints<'py>(
        &mut self,
        py: Python<'py>,
        copies: &[usize],
        joints: &[usize],
        quantity: JointQuantity,
    ) -> PyResult<Flat<'py>> {
        self.pool.read(py, copies, |member| {
            let value = |&joint: &usize| member.engine.joint_value(member.axis(joint), quantity).unwrap_or(f64::NAN);
            joints.iter().map(value).collect()
        })
    }

    /// Steps, and spends the pushes. Returns whether a lone world stopped because it diverged.
    fn advance(&mut self, py: Python<'_>, copies: &[usize], steps: u64) -> PyResult<bool> {
        let diverged = self.slices.run(py, steps, |steps| {
            if self.pool.alone {
                return self.observers.step(&mut self.pool.members[0], steps);
            }
            self.pool.each(copies, 1, |member, _| (0..steps).try_for_each(|_| member.step().map(drop)))?;
            Ok(false)
        });
        if steps > 0 {
            copies.iter().for_each(|&copy| self.pool.members[copy].pushes.clear());
        }
        diverged
    }

    /// A warning about the first of these copies that has been over budget, unless one was given before.
    fn budget_warning(&mut self, copies: &[usize]) -> Option<String> {
        if self.warned_of_budget {
            return None;
        }
        let members = &self.pool.members;
        let (copy, (island, time)) = copies.iter().find_map(|&copy| Some((copy, members[copy].first_over_budget?)))?;
        self.warned_of_budget = true;
        let place = if self.pool.alone { String::new() } else { format!("in copy {copy}, ") };
        let facts = island.describe(&members[copy].model.get().scene.bodies[island.body].name, time);
        Some(format!("{place}{facts}; give a greater work_budget or a shorter dt, or a greater tolerance to accept it"))
    }
}

#[pymethods]
impl Worlds {
    /// A lone world at its model's start.
    #[new]
    fn new(py: Python<'_>, model: Py<Model>, threads: usize) -> PyResult<Self> {
        py.detach(|| {
            let mut pool = Pool::new(true, threads);
            let mut world = Member::new(model).map_err(refused)?;
            world.set_threads(pool.threads_per_member()).map_err(refused)?;
            pool.members.push(world);
            Self::of(pool, None)
        })
    }

    /// Copies of these members of other worlds.
    #[staticmethod]
    fn gather(py: Python<'_>, sources: Vec<(PyRef<'_, Self>, usize)>, alone: bool, threads: usize) -> PyResult<Self> {
        let mut pool = Pool::new(alone, threads);
        for (source, index) in &sources {
            pool.members.push(source.pool.members[*index].duplicate(py, pool.threads_per_member()).map_err(refused)?);
            py.check_signals()?;
        }
        Self::of(pool, sources.first().and_then(|(source, _)| source.observers.hair.as_ref()))
    }

    /// Makes each of `copies` a copy of a member of another's.
    fn assign(&mut self, py: Python<'_>, copies: Vec<usize>, source: &Self, indices: Vec<usize>) -> PyResult<()> {
        let threads = self.pool.threads_per_member();
        for (copy, index) in copies.into_iter().zip(indices) {
            self.pool.members[copy] = source.pool.members[index].duplicate(py, threads).map_err(refused)?;
        }
        self.reset_hair(source.observers.hair.as_ref())
    }

    fn dump(&self, py: Python<'_>, copies: Vec<usize>) -> Vec<Stored> {
        self.pool.map(&copies, |one| (one.model.clone_ref(py), one.engine.snapshot(), one.steps, one.pushes.clone()))
    }

    #[staticmethod]
    fn load(py: Python<'_>, stored: Vec<Stored>, alone: bool, threads: usize) -> PyResult<Self> {
        let mut pool = Pool::new(alone, threads);
        let threads = pool.threads_per_member();
        for (model, snapshot, steps, pushes) in stored {
            let member = match pool.members.last().filter(|last| last.model.is(&model)) {
                Some(last) => last.duplicate(py, threads),
                None => Member::new(model),
            };
            let mut member = Member { steps, pushes, ..member.map_err(refused)? };
            member.set_threads(threads).map_err(refused)?;
            member.engine.restore(&snapshot).map_err(refused)?;
            pool.members.push(member);
        }
        Self::of(pool, None)
    }

    fn dump_hair(&mut self) -> PyResult<Option<Vec<u8>>> {
        self.observers.hair.as_mut().map(AttachedHair::motion).transpose().map_err(refused)
    }

    fn load_hair(&mut self, motion: &[u8]) -> PyResult<()> {
        self.observers.hair.iter_mut().try_for_each(|hair| hair.set_motion(motion)).map_err(refused)
    }

    fn model(&self, py: Python<'_>, copy: usize) -> Py<Model> {
        self.pool.members[copy].model.clone_ref(py)
    }

    fn warnings(&self) -> Vec<String> {
        self.first().engine.warnings().to_vec()
    }

    /// Returns any warning about the work budget.
    fn step(&mut self, py: Python<'_>, copies: Vec<usize>, steps: u64) -> PyResult<Option<String>> {
        self.advance(py, &copies, steps)?;
        Ok(self.budget_warning(&copies))
    }

    /// Returns whether the world stopped because it diverged, and any warning about the work budget.
    fn step_alone(&mut self, py: Python<'_>, steps: u64) -> PyResult<(bool, Option<String>)> {
        let diverged = self.advance(py, &[0], steps)?;
        Ok((diverged, self.budget_warning(&[0])))
    }

    fn times(&self, copies: Vec<usize>) -> Vec<f64> {
        self.pool.map(&copies, Member::time)
    }

    fn hashes(&self, copies: Vec<usize>) -> Vec<u64> {
        self.pool.map(&copies, |member| member.engine.state_hash())
    }

    fn diverged(&self, copies: Vec<usize>) -> Vec<Vec<usize>> {
        self.pool.map(&copies, |member| member.engine.diverged())
    }

    fn positions<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, bodies: Vec<usize>) -> PyResult<Flat<'py>> {
        self.read_bodies(py, &copies, &bodies, |state| state.pose.position.to_array())
    }

    fn orientations<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, bodies: Vec<usize>) -> PyResult<Flat<'py>> {
        self.read_bodies(py, &copies, &bodies, |state| state.pose.rotation.to_array())
    }

    fn velocities<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, bodies: Vec<usize>) -> PyResult<Flat<'py>> {
        self.read_bodies(py, &copies, &bodies, |state| state.linear_velocity.to_array())
    }

    fn angular_velocities<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        bodies: Vec<usize>,
    ) -> PyResult<Flat<'py>> {
        self.read_bodies(py, &copies, &bodies, |state| state.angular_velocity.to_array())
    }

    fn contact_forces<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, bodies: Vec<usize>) -> PyResult<Flat<'py>> {
        self.pool.read(py, &copies, |member| {
            let forces = member.contact_forces();
            bodies.iter().flat_map(|&body| forces[body].to_array()).collect()
        })
    }

    fn joint_positions<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, joints: Vec<usize>) -> PyResult<Flat<'py>> {
        self.read_joints(py, &copies, &joints, JointQuantity::Position)
    }

    fn joint_velocities<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        joints: Vec<usize>,
    ) -> PyResult<Flat<'py>> {
        self.read_joints(py, &copies, &joints, JointQuantity::Velocity)
    }

    fn joint_efforts<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, joints: Vec<usize>) -> PyResult<Flat<'py>> {
        self.read_joints(py, &copies, &joints, JointQuantity::Effort)
    }

    /// `parts` are the position, orientation, velocity and angular velocity, each of which may be left as it is.
    fn set_bodies(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 4]) -> PyResult<()> {
        let columns = Column::of(&parts)?;
        let set = |member: &mut Member, row: usize| {
            let state = |(place, body)| (body, arrays::overlaid(member.engine.body_state(body), columns, place));
            let states: Vec<_> = places(row, &bodies).map(state).collect();
            member.engine.set_body_states(&states)
        };
        self.pool.each(&copies, WORLDS_PER_TASK, set).map(drop)
    }

    /// `parts` are the position and the velocity.
    fn set_joints(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 2]) -> PyResult<()> {
        let [position, velocity] = Column::of(&parts)?;
        let set = |member: &mut Member, row: usize| {
            let change = |(place, joint)| AxisChange {
                id: member.axis(joint),
                position: position.number(place),
                velocity: velocity.number(place),
            };
            let changes: Vec<_> = places(row, &joints).map(change).collect();
            member.engine.set_joint_states(&changes)
        };
        self.pool.each(&copies, 1, set).map(drop)
    }

    /// `parts` are targets of position, velocity and force, of which at most one is given. None switches the motors off.
    fn drive(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 3]) -> PyResult<()> {
        let [position, velocity, force] = Column::of(&parts)?;
        self.pool.edit(&copies, &joints, |member, joint, place| {
            let position = position.number(place).map(Target::Position);
            let velocity = velocity.number(place).map(Target::Velocity);
            let force = force.number(place).map(Target::Force);
            let axis = member.axis(joint);
            if !member.engine.is_joint_active(axis.joint) {
                return Ok(());
            }
            member.engine.set_target(axis, position.or(velocity).or(force))
        })
    }

    /// `gains` are pairs of stiffness and damping.
    fn set_gains(&mut self, copies: Vec<usize>, joints: Vec<usize>, gains: Numbers<'_>) -> PyResult<()> {
        let gains = gains.as_slice()?.as_chunks().0;
        self.pool.edit(&copies, &joints, |member, joint, place| {
            let [stiffness, damping] = gains[place];
            let axis = member.axis(joint);
            if !member.engine.is_joint_active(axis.joint) {
                return Ok(());
            }
            member.engine.set_servo_stiffness(axis, Stiffness::Physical { stiffness, damping })
        })
    }

    /// `parts` are the force and the torque.
    fn push(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 2]) -> PyResult<()> {
        let [force, torque] = Column::of(&parts)?;
        self.pool.edit(&copies, &bodies, |member, body, place| {
            member.pushes.push((body, force.entry(place).unwrap_or_default(), torque.entry(place).unwrap_or_default()));
            Ok(())
        })
    }

    /// An [`arrays::hit_row`] for each ray.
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
        let rays = arrays::rays(&origins, &directions, length)?;
        let count = rays.len() / copies.len().max(1);
        let cast = |member: &mut Member, row: usize| member.engine.cast_rays(&rays[row * count..][..count], &ignored);
        let hits = py.detach(|| self.pool.each(&copies, 1, cast))?;
        let mut rows = Vec::with_capacity(rays.len());
        rows.extend(hits.into_iter().flatten().map(arrays::hit_row));
        Ok(rows.into_flattened().into_pyarray(py))
    }

    /// An [`arrays::contact_row`] for each contact of the first world.
    fn contacts<'py>(&self, py: Python<'py>) -> Flat<'py> {
        let numbers: Vec<f64> = self.first().engine.contacts().into_iter().flat_map(arrays::contact_row).collect();
        numbers.into_pyarray(py)
    }

    /// The first world's last step.
    fn report(&self) -> Report {
        Report::of(self.first())
    }

    /// Each patch's name and the lengths of its strands, and the points of them all.
    fn hair<'py>(&self, py: Python<'py>) -> (Vec<(String, Vec<u32>)>, Flat<'py, f32>) {
        let hair = self.observers.hair.as_ref();
        let patches = hair.into_iter().flat_map(AttachedHair::strands).map(|patch| (patch.name, patch.lengths));
        let points = hair.map(AttachedHair::strand_points).unwrap_or_default();
        (patches.collect(), points.into_flattened().into_pyarray(py))
    }

    fn start_logs(&mut self, states: PathBuf, contacts: Option<PathBuf>) -> PyResult<()> {
        self.observers.start_logs(&self.pool.members[0], &states, contacts.as_deref())
    }

    fn end_logs(&mut self) -> PyResult<()> {
        self.observers.end_logs()
    }

    fn record(&mut self) -> Tape {
        self.observers.record(&self.pool.members[0])
    }
}
