//! Joint-space queries on worlds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut_scene::{IkOptions, IkTarget, Kinematics, Matrix, Multibody, MultibodyState, Property, Quat, SimError, Vec3};

use crate::arrays::{Flat, Numbers};
use crate::member::Member;
use crate::model::Model;
use crate::refused;
use crate::worlds::Worlds;

/// A model's trees, by the body through which they were chosen.
#[derive(Default)]
pub struct TreeCache(Mutex<HashMap<Option<usize>, Arc<Multibody>>>);

fn trees_of(model: &Model, member: Option<usize>) -> Result<Arc<Multibody>, SimError> {
    let mut known = model.trees.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = known.get(&member) {
        return Ok(Arc::clone(found));
    }
    let built =
        member.map_or_else(|| Multibody::new(&model.scene), |body| Multibody::containing(&model.scene, body))?;
    Ok(Arc::clone(known.entry(member).or_insert(built.into())))
}

/// An array with a row for each copy. It is copied, since Python may change its own once the GIL is released.
struct Rows {
    numbers: Option<Vec<f64>>,
    copies: usize,
}

impl Rows {
    fn new(array: &Option<Numbers>, copies: usize) -> PyResult<Self> {
        let numbers = array.as_ref().map(|array| array.as_slice().map(<[f64]>::to_vec)).transpose()?;
        Ok(Self { numbers, copies })
    }

    fn row(&self, row: usize) -> Option<&[f64]> {
        self.numbers.as_ref().map(|numbers| {
            let width = numbers.len() / self.copies;
            &numbers[row * width..][..width]
        })
    }

    /// One of the entries of `N` numbers in a row.
    fn entry<const N: usize>(&self, row: usize, place: usize) -> Option<[f64; N]> {
        self.row(row)?.as_chunks().0.get(place).copied()
    }
}

/// Takes a tree in its state, a body, and the numbers that the query was given.
type Query = fn(&Kinematics, &MultibodyState, usize, &[f64]) -> Result<Vec<f64>, SimError>;

fn query_named(quantity: &str) -> PyResult<Query> {
    Ok(match quantity {
        "positions" => |_, state, _, _| Ok(state.positions.clone()),
        "velocities" => |_, state, _, _| Ok(state.velocities.clone()),
        "mass_matrix" => |tree, _, _, _| tree.mass_matrix().map(Matrix::into_vec),
        "bias_forces" => |tree, _, _, _| Ok(tree.bias_forces()),
        "gravity_forces" => |tree, _, _, _| Ok(tree.gravity_forces()),
        "inverse_dynamics" => |tree, _, _, accelerations| tree.inverse_dynamics(accelerations),
        "center_of_mass" => |tree, _, _, _| Ok(tree.center_of_mass()?.to_array().into()),
        "center_of_mass_jacobian" => |tree, _, _, _| tree.center_of_mass_jacobian().map(Matrix::into_vec),
        "jacobian" => |tree, _, body, point| {
            let point = point.first_chunk().copied().map_or(Vec3::ZERO, Vec3::from);
            tree.jacobian(body, point).map(Matrix::into_vec)
        },
        "pose" => |tree, _, body, _| {
            tree.pose(body).map(|pose| [&pose.position.to_array()[..], &pose.rotation.to_array()].concat())
        },
        _ => return Err(refused(format!("there is no quantity `{quantity}`"))),
    })
}

/// The trees of a scene, or the one that a body is part of.
#[pyclass(frozen, module = "taut._native")]
pub struct Trees {
    member: Option<usize>,
    /// As they were when they were chosen.
    chosen: Arc<Multibody>,
}

impl Trees {
    /// A world's trees with its present masses, and their state, with any positions and velocities that are given.
    fn of(&self, world: &Member, given: &[Rows; 2], row: usize) -> Result<(Arc<Multibody>, MultibodyState), SimError> {
        let scene = &world.model.get().scene;
        let mut trees = trees_of(world.model.get(), self.member)?;
        let names = |trees: &Multibody| trees.coordinates().iter().map(|own| &own.name).eq(self.names());
        if !Arc::ptr_eq(&trees, &self.chosen) && !names(&trees) {
            return Err(SimError::new(
                "the world's coordinates have changed; call multibody() again, or give it a body",
            ));
        }
        if let Some(lost) = trees.coordinates().iter().find(|coordinate| !world.has_body(coordinate.body)) {
            let name = &scene.bodies[lost.body].name;
            return Err(SimError::new(format!(
                "body `{name}` has been removed; give multibody() a body of a whole tree"
            )));
        }
        for property in world.engine.changed_properties() {
            if matches!(property, Property::Inertial(..) | Property::Armature(..)) {
                Arc::make_mut(&mut trees).set_property(property);
            }
        }
        let mut state = trees.read(world.engine.as_ref())?;
        for (own, given) in [&mut state.positions, &mut state.velocities].into_iter().zip(given) {
            given.row(row).into_iter().for_each(|numbers| *own = numbers.to_vec());
        }
        Ok((trees, state))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.chosen.coordinates().iter().map(|coordinate| &coordinate.name)
    }

    /// Refuses a body of another tree by its name.
    fn require_body(&self, worlds: &Worlds, copies: &[usize], body: usize) -> PyResult<()> {
        let model = copies.first().map(|&copy| worlds.pool.members[copy].model.get());
        let Some(own) = model.and_then(|model| model.scene.bodies.get(body)) else { return Ok(()) };
        let unknown = || refused(format!("body `{}` is in another tree; give multibody() that body", own.name));
        self.chosen.has_body(body).then_some(()).ok_or_else(unknown)
    }
}

#[pymethods]
impl Trees {
    #[new]
    fn new(model: &Model, member: Option<usize>) -> PyResult<Self> {
        Ok(Self { member, chosen: trees_of(model, member).map_err(refused)? })
    }

    /// Each one's name, and whether it is an axis of a joint.
    fn coordinates(&self) -> Vec<(&str, bool)> {
        self.chosen.coordinates().iter().map(|own| (own.name.as_str(), own.axis.is_some())).collect()
    }

    /// `state` is the positions and the velocities, each of which may be left to the world.
    fn query<'py>(
        &self,
        mut worlds: PyRefMut<'py, Worlds>,
        copies: Vec<usize>,
        quantity: &str,
        state: [Option<Numbers<'py>>; 2],
        body: usize,
        given: Option<Numbers<'py>>,
    ) -> PyResult<Flat<'py>> {
        let py = worlds.py();
        if matches!(quantity, "jacobian" | "pose") {
            self.require_body(&worlds, &copies, body)?;
        }
        let query = query_named(quantity)?;
        let state = [Rows::new(&state[0], copies.len())?, Rows::new(&state[1], copies.len())?];
        let given = Rows::new(&given, copies.len())?;
        let answer = |world: &mut Member, row: usize| {
            let (trees, state) = self.of(world, &state, row)?;
            query(&trees.at(&state)?, &state, body, given.row(row).unwrap_or_default())
        };
        let pool = &mut worlds.pool;
        Ok(py.detach(|| pool.each(&copies, 4, answer))?.concat().into_pyarray(py))
    }

    /// `targets` are each body's point, position and orientation. `options` are the coordinates, the tolerance, the
    /// iterations and the restarts. Each row is the positions, the two errors, and whether they are within the tolerance.
    fn inverse_kinematics<'py>(
        &self,
        mut worlds: PyRefMut<'py, Worlds>,
        copies: Vec<usize>,
        state: [Option<Numbers<'py>>; 2],
        bodies: Vec<usize>,
        targets: [Option<Numbers<'py>>; 3],
        options: (Option<Vec<usize>>, f64, u32, u32),
    ) -> PyResult<Flat<'py>> {
        let py = worlds.py();
        bodies.iter().try_for_each(|&body| self.require_body(&worlds, &copies, body))?;
        let rows = |array| Rows::new(array, copies.len());
        let state = [rows(&state[0])?, rows(&state[1])?];
        let [points, positions, orientations] = [rows(&targets[0])?, rows(&targets[1])?, rows(&targets[2])?];
        let mut search = IkOptions::default();
        (search.coordinates, search.tolerance, search.iterations, search.restarts) = options;
        let solve = |world: &mut Member, row: usize| {
            let target = |(place, &body): (usize, &usize)| {
                let mut target = IkTarget::position(body, Vec3::ZERO);
                target.point = points.entry(row, place).map_or(Vec3::ZERO, Vec3::from);
                target.position = positions.entry(row, place).map(Vec3::from);
                target.orientation =
                    orientations.entry(row, place).map(Quat::from).map(|q| q.normalized().unwrap_or(q));
                target
            };
            let targets: Vec<IkTarget> = bodies.iter().enumerate().map(target).collect();
            let (trees, start) = self.of(world, &state, row)?;
            let found = trees.inverse_kinematics(&start, &targets, &search)?;
            Ok([found.state.positions, vec![found.position_error, found.orientation_error, found.converged.into()]]
                .concat())
        };
        let pool = &mut worlds.pool;
        Ok(py.detach(|| pool.each(&copies, 1, solve))?.concat().into_pyarray(py))
    }
}
