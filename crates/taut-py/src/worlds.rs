//! The methods behind a `World` or a `Batch`. Arrays are flat, with one row for each of the chosen `copies`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut_doctor::Patient;
use taut_hair::AttachedHair;
use taut_scene::{AxisChange, SimError};

use crate::arrays::{self, Column, Flat, Numbers};
use crate::member::{Member, Push};
use crate::model::Model;
use crate::observers::Observers;
use crate::pool::{Pool, WORLDS_PER_TASK, edit_row, places};
use crate::replay::Tape;
use crate::report::Report;
use crate::scene::Scene;
use crate::slices::TimeSlices;
use crate::view::{View, Viewer};
use crate::writings::{self, about};
use crate::{readings, refused};

/// A world's model, snapshot, count of steps and pushes.
type Stored = (Py<Model>, Vec<u8>, u64, Vec<Push>);

#[pyclass(module = "taut._native")]
pub struct Worlds {
    pub pool: Pool,
    /// Only a lone world has any.
    observers: Observers,
    viewer: Option<Viewer>,
    slices: TimeSlices,
    warned_of_budget: bool,
}

impl Worlds {
    fn of(pool: Pool, hair: Option<&AttachedHair>) -> PyResult<Self> {
        let mut worlds = Self {
            pool,
            observers: Observers::default(),
            viewer: None,
            slices: TimeSlices::default(),
            warned_of_budget: false,
        };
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

    /// Takes steps. Returns whether a lone world stopped because it diverged.
    fn take_steps(pool: &mut Pool, observers: &mut Observers, copies: &[usize], steps: u64) -> PyResult<bool> {
        if pool.alone {
            return observers.step(&mut pool.members[0], steps);
        }
        pool.each(copies, 1, |member, _| (0..steps).try_for_each(|_| member.step().map(drop)))?;
        Ok(false)
    }

    /// Steps, and spends the pushes. Returns whether a lone world stopped because it diverged.
    fn advance(&mut self, py: Python<'_>, copies: &[usize], steps: u64) -> PyResult<bool> {
        let Self { pool, observers, viewer, .. } = self;
        viewer.take_if(|viewer| !viewer.is_open());
        let mut viewer = viewer.as_mut().filter(|viewer| copies.contains(&viewer.copy));
        let diverged = self.slices.run(py, steps, |steps| {
            let Some(viewer) = &mut viewer else { return Self::take_steps(pool, observers, copies, steps) };
            for _ in 0..steps {
                if Self::take_steps(pool, observers, copies, 1)? {
                    return Ok(true);
                }
                viewer.observe(&pool.members[viewer.copy], observers.hair.as_ref());
            }
            Ok(false)
        });
        if let Some(viewer) = viewer {
            viewer.show(&pool.members[viewer.copy], observers.hair.as_ref());
        }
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
    /// A lone world at its model's start, or at a keyframe.
    #[new]
    #[pyo3(signature = (model, threads, keyframe = None))]
    fn new(py: Python<'_>, model: Py<Model>, threads: usize, keyframe: Option<&str>) -> PyResult<Self> {
        py.detach(|| {
            let mut pool = Pool::new(true, threads);
            let mut world = Member::new(model, keyframe).map_err(refused)?;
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

    /// Makes each of `copies` a copy of a member of another's, which may `keep` the properties that were set in it.
    fn assign(
        &mut self,
        py: Python<'_>,
        copies: Vec<usize>,
        source: &Self,
        indices: Vec<usize>,
        keep: bool,
    ) -> PyResult<()> {
        let threads = self.pool.threads_per_member();
        for (copy, index) in copies.into_iter().zip(indices) {
            let old = &mut self.pool.members[copy];
            let mut new = source.pool.members[index].duplicate(py, threads).map_err(refused)?;
            if new.engine.body_count() != old.engine.body_count() {
                self.observers.require_no_log()?;
            }
            let kept = if keep { old.engine.changed_properties() } else { Vec::new() };
            kept.into_iter().try_for_each(|property| new.engine.set_property(property)).map_err(refused)?;
            *old = new;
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
                None => Member::new(model, None),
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

    /// A quantity of some bodies, axes or actuators.
    fn read<'py>(
        &mut self,
        py: Python<'py>,
        quantity: &str,
        copies: Vec<usize>,
        items: Vec<usize>,
    ) -> PyResult<Flat<'py>> {
        let reader = readings::reader(quantity)?;
        self.pool.read(py, &copies, |member| reader(member, &items))
    }

    fn joint_wrenches<'py>(&mut self, py: Python<'py>, copies: Vec<usize>, names: Vec<String>) -> PyResult<Flat<'py>> {
        self.pool.read(py, &copies, |member| readings::joint_wrenches(member, &names))
    }

    /// The numbers of all the sensors.
    fn sensors<'py>(&mut self, py: Python<'py>, copies: Vec<usize>) -> PyResult<Flat<'py>> {
        let rows = py.detach(|| self.pool.each(&copies, 1, |member, _| member.engine.read_sensors()))?;
        Ok(rows.concat().into_pyarray(py))
    }

    /// `parts` are the position, orientation, velocity and angular velocity, each of which may be left as it is.
    fn set_bodies(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 4]) -> PyResult<()> {
        let columns = Column::of(&parts)?;
        let set = |member: &mut Member, row: usize| {
            let state = |(place, body)| (body, arrays::overlaid(member.engine.body_state(body), columns, place));
            let present = places(row, &bodies).filter(|&(_, body)| member.has_body(body));
            let states: Vec<_> = present.map(state).collect();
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

    /// Here and below, the function in [`writings`] says what the `parts` are.
    fn drive(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 3]) -> PyResult<()> {
        self.pool.edit(&copies, &joints, &parts, writings::target)
    }

    fn command(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 5]) -> PyResult<()> {
        let columns = Column::of(&parts)?;
        // All are worked out first, since one may lack its gains.
        let commands = self.pool.each(&copies, WORLDS_PER_TASK, |member, row| {
            let commands = places(row, &joints).map(|(place, joint)| writings::command(member, joint, place, columns));
            commands.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()
        })?;
        let give = |member: &mut Member, row: usize| {
            commands[row].iter().try_for_each(|&(axis, command)| member.engine.set_motor_command(axis, command))
        };
        self.pool.each(&copies, WORLDS_PER_TASK, give).map(drop)
    }

    fn set_gains(&mut self, copies: Vec<usize>, joints: Vec<usize>, parts: [Option<Numbers<'_>>; 2]) -> PyResult<()> {
        self.pool.edit(&copies, &joints, &parts, writings::servo)
    }

    fn set_joint_properties(
        &mut self,
        copies: Vec<usize>,
        joints: Vec<usize>,
        parts: [Option<Numbers<'_>>; 3],
    ) -> PyResult<()> {
        self.pool.edit(&copies, &joints, &parts, writings::joint_properties)
    }

    fn set_body_properties(
        &mut self,
        copies: Vec<usize>,
        bodies: Vec<usize>,
        parts: [Option<Numbers<'_>>; 4],
    ) -> PyResult<()> {
        self.pool.each_or_none(&copies, edit_row(&bodies, Column::of(&parts)?, writings::body_properties))
    }

    fn set_actuators(
        &mut self,
        copies: Vec<usize>,
        actuators: Vec<usize>,
        parts: [Option<Numbers<'_>>; 2],
    ) -> PyResult<()> {
        self.pool.edit(&copies, &actuators, &parts, writings::actuator)
    }

    fn set_actuator_properties(
        &mut self,
        copies: Vec<usize>,
        actuators: Vec<usize>,
        parts: [Option<Numbers<'_>>; 2],
    ) -> PyResult<()> {
        self.pool.edit(&copies, &actuators, &parts, writings::actuator_properties)
    }

    fn push(&mut self, copies: Vec<usize>, bodies: Vec<usize>, parts: [Option<Numbers<'_>>; 3]) -> PyResult<()> {
        self.pool.edit(&copies, &bodies, &parts, writings::push)
    }

    /// Adds a scene's bodies to every world, and to those that they are reset to.
    fn add_bodies(&mut self, py: Python<'_>, scene: &Scene, mut starts: Option<PyRefMut<'_, Self>>) -> PyResult<()> {
        self.observers.require_no_log()?;
        for body in &scene.scene.bodies {
            let mut models = HashMap::new();
            let others = starts.iter_mut().flat_map(|starts| &mut starts.pool.members);
            for member in self.pool.members.iter_mut().chain(others) {
                member.engine.add_body(body).map_err(refused)?;
                // The old model is kept, so that no new one can take its address.
                let (_, model) = match models.entry(member.model.as_ptr()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        place.insert((member.model.clone_ref(py), Py::new(py, member.model.get().with_body(body))?))
                    }
                };
                member.model = model.clone_ref(py);
            }
        }
        Ok(())
    }

    fn remove_bodies(&mut self, copies: Vec<usize>, bodies: Vec<usize>) -> PyResult<()> {
        self.observers.require_no_log()?;
        self.pool.each_or_none(&copies, |member, _| member.remove_bodies(&bodies))
    }

    fn add_weld(
        &mut self,
        copies: Vec<usize>,
        name: &str,
        ends: (Option<usize>, usize),
        breaks_at: [f64; 2],
    ) -> PyResult<()> {
        let (parent, child) = ends;
        self.pool.each_or_none(&copies, |member, _| {
            member.engine.add_weld(name, parent, child, breaks_at).map(drop).map_err(about("weld", name))
        })
    }

    fn remove_joints(&mut self, copies: Vec<usize>, names: Vec<String>) -> PyResult<()> {
        self.pool.each_or_none(&copies, |member, _| {
            names.iter().try_for_each(|name| {
                let joint = member.engine.joint_index(name);
                joint.map_or(Ok(()), |joint| member.engine.remove_joint(joint)).map_err(about("joint", name))
            })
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

    /// An [`arrays::contact_row`] for each contact, and how many each world has.
    fn contacts<'py>(&mut self, py: Python<'py>, copies: Vec<usize>) -> PyResult<(Flat<'py>, Vec<usize>)> {
        let contacts = self.pool.each(&copies, WORLDS_PER_TASK, |member, _| Ok(member.engine.contacts()))?;
        let counts = contacts.iter().map(Vec::len).collect();
        let numbers: Vec<f64> = contacts.into_iter().flatten().flat_map(arrays::contact_row).collect();
        Ok((numbers.into_pyarray(py), counts))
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

    /// Serves a live view of one world, in place of any other. With a `speed`, steps wait for the clock.
    fn view(&mut self, copy: usize, port: u16, speed: Option<f64>) -> PyResult<View> {
        let (view, viewer) = Viewer::start(&self.pool.members[copy], self.observers.hair.as_ref(), copy, port, speed)?;
        self.viewer = Some(viewer);
        self.slices = TimeSlices::default();
        Ok(view)
    }

    fn record(&mut self) -> Tape {
        self.observers.record(&self.pool.members[0])
    }
}
