//! A head of hair: what it is made of and where it is.

use std::collections::BTreeMap;

use taut::internal::{Level, ThreadPool};
use taut::{Pose, Vec3};
use taut_scene::{Groom, HairSettings};

use crate::batch::Batch;
use crate::collider::{Obstacle, Solid};
use crate::part::Part;
use crate::skeleton::Skeleton;
use crate::step::{Scratch, Width};
use crate::track::{Track, checked};
use crate::volume::Volume;
use crate::{Error, Field, HairColliderDef, HairColliderId, View};

/// More threads than any machine has cores.
const MOST_THREADS: usize = 1024;

/// Names a groom of one [`Hair`]. Methods that take one panic if it is another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroomId(pub(crate) usize);

/// The grooms of one wearer, here called the head, and what they collide with.
///
/// In each frame, say where things are, call [`update`](Self::update), and read [`guides`](Self::guides) or
/// [`draw`](Self::draw). The result has the same bits on any CPU and any number of threads. A clone is a snapshot.
#[derive(Clone)]
pub struct Hair {
    pub(crate) parts: Vec<Part>,
    pub(crate) batches: Vec<Batch>,
    /// In order of id.
    pub(crate) obstacles: Vec<Obstacle>,
    next_collider: u64,
    /// The colliders that stand for those of a world, by the world's own keys.
    pub(crate) mirrored: BTreeMap<u64, HairColliderId>,
    pub(crate) head: Track,
    pub(crate) skeleton: Skeleton,
    pub(crate) down: Vec3<f64>,
    pub(crate) view: Option<View>,
    pub(crate) volume: Option<Volume>,
    /// The length of a step, in s, that the grooms are prepared for; zero if they need preparing.
    pub(crate) h: f64,
    /// The time of the last step, and how far that is ahead of the last frame, in s.
    pub(crate) time: f64,
    pub(crate) lead: f64,
    /// Whether the next step wakes everything, and whether it follows a teleport.
    pub(crate) disturbed: bool,
    pub(crate) restart: bool,
    /// Rises whenever preparation changes a batch.
    pub(crate) revision: u64,
    pub(crate) pool: ThreadPool,
    pub(crate) scratch: Vec<Scratch>,
    pub(crate) width: Width,
}

impl Default for Hair {
    fn default() -> Self {
        Self::new()
    }
}

impl Hair {
    /// A bald head at the origin, with y up, that uses every core.
    pub fn new() -> Self {
        Self {
            parts: Vec::new(),
            batches: Vec::new(),
            obstacles: Vec::new(),
            next_collider: 0,
            mirrored: BTreeMap::new(),
            head: Track::new(Pose::IDENTITY.to_f64()),
            skeleton: Skeleton::default(),
            down: Vec3::new(0.0, -1.0, 0.0),
            view: None,
            volume: None,
            h: 0.0,
            time: 0.0,
            lead: 0.0,
            disturbed: true,
            restart: true,
            revision: 0,
            pool: ThreadPool::new(0),
            scratch: Vec::new(),
            width: Width::Lanes(Level::detect()),
        }
    }

    /// Sets the number of threads, the caller's included. Zero means one for each core.
    pub fn set_threads(&mut self, threads: usize) {
        self.pool = ThreadPool::new(threads.min(MOST_THREADS));
        self.volume = None;
    }

    /// Steps one strand at a time, to measure the lanes against.
    #[doc(hidden)]
    pub fn use_scalar_step(&mut self) {
        self.width = Width::Scalar;
    }

    /// Sets the direction of gravity in the world. Each groom's settings give its strength.
    pub fn set_down(&mut self, direction: impl Into<Vec3<f64>>) -> Result<(), Error> {
        let given = direction.into();
        let down = given.normalized();
        if !down.is_finite() || down == Vec3::default() {
            return Err(Error::new(format!("the direction of gravity is {given}; give a finite one that is not zero")));
        }
        self.disturbed |= std::mem::replace(&mut self.down, down) != down;
        Ok(())
    }

    /// Adds a groom whose points are in the head's frame. Its style is at rest with the head tilted as it is now.
    pub fn add_groom(&mut self, groom: &Groom, settings: HairSettings) -> Result<GroomId, Error> {
        self.add_groom_at(groom, Pose::IDENTITY.to_f64(), settings)
    }

    /// The same for a groom whose own frame has this pose in the head's.
    pub fn add_groom_at(&mut self, groom: &Groom, pose: Pose<f64>, settings: HairSettings) -> Result<GroomId, Error> {
        settings.validate()?;
        let pose = checked("a groom", pose)?;
        let mut groom = groom.clone();
        let id = GroomId(self.parts.len());
        groom.scale(settings.import_scale)?;
        let weights = groom.skin.take().map(|skin| self.skeleton.bind(&skin, groom.strand_count())).transpose()?;
        let mut part = Part::new(groom, settings, pose, weights);
        part.rest_down = self.head.asked.rotation.unrotate(self.down);
        let first = self.batches.len();
        self.batches.extend(part.cut_into_batches(id.0));
        part.batches = first..self.batches.len();
        self.parts.push(part);
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.tolerant = None);
        self.h = 0.0;
        self.volume = None;
        Ok(id)
    }

    /// The grooms, in the order that they were added.
    pub fn grooms(&self) -> impl ExactSizeIterator<Item = GroomId> + use<> {
        (0..self.parts.len()).map(GroomId)
    }

    /// A groom as it was authored, times its `import_scale`.
    pub fn groom(&self, groom: GroomId) -> &Groom {
        &self.parts[groom.0].groom
    }

    /// A groom's settings.
    pub fn settings(&self, groom: GroomId) -> &HairSettings {
        &self.parts[groom.0].settings
    }

    /// Changes a groom's settings while it moves. Another model starts again from the authored style.
    pub fn set_settings(&mut self, groom: GroomId, settings: HairSettings) -> Result<(), Error> {
        settings.validate()?;
        let part = &mut self.parts[groom.0];
        if settings.import_scale != part.settings.import_scale {
            let scale = settings.import_scale;
            return Err(Error::new(format!("import_scale is {scale}; it cannot change once the groom has been added")));
        }
        if settings.model != part.settings.model {
            self.batches[part.batches.clone()].iter_mut().for_each(Batch::reset);
        }
        // Wind may change in every frame, and needs nothing prepared.
        let mut calm = settings.clone();
        calm.wind_magnitude = part.settings.wind_magnitude;
        calm.wind_direction = part.settings.wind_direction;
        if calm != part.settings {
            self.h = 0.0;
        }
        part.settings = settings;
        Ok(())
    }

    /// Puts all the hair back in its authored style.
    pub fn reset(&mut self) {
        self.batches.iter_mut().for_each(Batch::reset);
    }

    /// Says where the head will be at the end of the next [`update`](Self::update).
    pub fn set_pose(&mut self, pose: Pose<f64>) -> Result<(), Error> {
        self.head.asked = checked("the head", pose)?;
        Ok(())
    }

    /// Puts the head somewhere at once, with its bones and the colliders as they were last set. Hair keeps its shape.
    pub fn teleport(&mut self, pose: Pose<f64>) -> Result<(), Error> {
        self.set_pose(pose)?;
        self.snap();
        Ok(())
    }

    pub(crate) fn snap(&mut self) {
        self.tracks().for_each(Track::snap);
        self.skeleton.refresh();
        self.restart = true;
        self.disturbed = true;
    }

    pub(crate) fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
        let colliders = self.obstacles.iter_mut().map(|obstacle| &mut obstacle.track);
        [&mut self.head].into_iter().chain(&mut self.skeleton.tracks).chain(colliders)
    }

    /// The names of the bones that the grooms and colliders use. A bone's index is its place here.
    pub fn bones(&self) -> &[String] {
        &self.skeleton.names
    }

    /// Finds a bone by name.
    pub fn bone(&self, name: &str) -> Option<usize> {
        self.skeleton.indices.get(name).copied()
    }

    /// Sets a bone's skinning transform: its pose in the head's frame, times the inverse of its bind pose.
    pub fn set_bone(&mut self, bone: usize, pose: Pose<f64>) -> Result<(), Error> {
        let count = self.skeleton.names.len();
        let unknown = || Error::new(format!("there is no bone {bone}; give an index below {count}"));
        self.skeleton.tracks[bone].asked = checked(self.skeleton.names.get(bone).ok_or_else(unknown)?, pose)?;
        Ok(())
    }

    /// Adds something for all the grooms to collide with.
    pub fn add_collider(&mut self, collider: HairColliderDef) -> Result<HairColliderId, Error> {
        let id = HairColliderId(self.next_collider);
        self.obstacles.push(Obstacle::new(id, collider, &mut self.skeleton)?);
        self.next_collider = id.0 + 1;
        self.disturbed = true;
        Ok(id)
    }

    /// Takes a collider away.
    pub fn remove_collider(&mut self, collider: HairColliderId) -> Result<(), Error> {
        if self.obstacles.remove(self.find(collider)?).tolerant == Some(true) {
            self.forget_allowances();
        }
        self.disturbed = true;
        Ok(())
    }

    /// Says where a collider will be at the end of the next [`update`](Self::update), in the frame that it was given in.
    pub fn set_collider_pose(&mut self, collider: HairColliderId, pose: Pose<f64>) -> Result<(), Error> {
        let index = self.find(collider)?;
        self.obstacles[index].track.asked = checked("a collider", pose)?;
        Ok(())
    }

    /// The field of a collider that is a mesh.
    #[doc(hidden)]
    pub fn field(&self, collider: HairColliderId) -> Option<&Field> {
        match &self.obstacles[self.find(collider).ok()?].solid {
            Solid::Field(field) => Some(field),
            _ => None,
        }
    }

    pub(crate) fn find(&self, collider: HairColliderId) -> Result<usize, Error> {
        self.obstacles.binary_search_by_key(&collider, |obstacle| obstacle.id).map_err(|_| {
            Error::new(format!("collider {} is gone: it was removed, or belongs to another head", collider.0))
        })
    }

    /// The number of guides that the last step moved: those not asleep, dropped for distance or out of view.
    pub fn awake_guides(&self) -> usize {
        self.batches.iter().filter(|batch| !batch.idle).map(|batch| batch.live).sum()
    }
}
