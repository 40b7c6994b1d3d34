//! From the caller's frames to fixed steps.
//!
//! Steps run until they have reached or passed the frame's time, and the picture is interpolated between the last two.
//! So nothing lags, and at the steps' own rate nothing is interpolated at all.

use taut::internal::{LANES, Lanes};
use taut::{Pose, Vec3};
use taut_scene::HairModel;

use crate::batch::Batch;
use crate::collider::{Anchor, Obstacle};
use crate::part::Part;
use crate::step::{Step, Stride, Tuning};
use crate::track::Track;
use crate::volume::Volume;
use crate::{Error, Hair, rod};

/// Of a longer frame only this much is simulated, in s, so that a stall cannot cause another.
const LONGEST_FRAME: f64 = 0.25;
/// A shorter frame, in s, is a pause: velocities over it would be rounding noise.
const LEAST_FRAME: f64 = 1e-9;
/// A frame this near a step, as a share of the step, is on it. It allows for a frame time that was rounded to `f32`.
const ON_TIME: f64 = 1e-4;
/// The most frames by which motion is carried forward to the end of a step.
const MOST_FRAMES_AHEAD: f64 = 200.0;
/// A task has about this many rows of eight points: enough to be worth handing over, and few enough to share evenly.
const ROWS_PER_TASK: usize = 256;

impl Hair {
    /// Advances by `dt` seconds, to the poses that were last set. Returns the number of fixed steps taken.
    pub fn update(&mut self, dt: impl Into<f64>) -> Result<usize, Error> {
        self.update_with(dt.into(), &mut |hair| {
            hair.step();
            Ok(())
        })
    }

    pub(crate) fn update_with(
        &mut self,
        dt: f64,
        step: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        if !(dt.is_finite() && dt >= 0.0) {
            return Err(Error::new(format!("the frame time is {dt} s; give a finite time, zero or more")));
        }
        if dt < LEAST_FRAME || self.parts.is_empty() {
            return Ok(0);
        }
        self.prepare();
        self.choose_detail();
        if self.begin_frame(dt) {
            self.snap();
            return Ok(0);
        }
        let mut steps = 0;
        if dt > LONGEST_FRAME + self.lead {
            self.time += dt - LONGEST_FRAME - self.lead;
            self.lead = dt - LONGEST_FRAME;
            self.advance_tracks(-LONGEST_FRAME);
        }
        // Time is counted from the frame's end, so that the steps' length is not lost beside a huge `dt`.
        let mut lead = (self.lead - dt).max(-LONGEST_FRAME - self.h);
        while lead < -ON_TIME * self.h {
            lead += self.h;
            lead = if lead.abs() <= ON_TIME * self.h { 0.0 } else { lead };
            self.advance_tracks(lead.min(MOST_FRAMES_AHEAD * dt));
            step(self)?;
            steps += 1;
        }
        self.lead = lead;
        self.tracks().for_each(|track| track.shown = track.asked);
        self.skeleton.refresh();
        Ok(steps)
    }

    /// Does the work that new grooms, settings and colliders need, which the next update would otherwise do.
    pub fn prepare(&mut self) {
        if self.h == 0.0 {
            let h = 1.0 / self.parts.iter().map(|part| part.settings.step_rate).fold(1.0, f64::max);
            let size = self.task_size();
            let parts = &self.parts;
            self.pool.chunks(&mut self.batches, size, |_, batches| {
                for batch in batches.iter_mut().filter(|batch| parts[batch.part].settings.model == HairModel::Rod) {
                    rod::prepare(batch, &parts[batch.part].settings, parts[batch.part].rest_down, h);
                }
            });
            self.h = h;
            self.lead = self.lead.min(h);
            self.disturbed = true;
            self.revision += 1;
        }
        for index in 0..self.obstacles.len() {
            if self.obstacles[index].tolerant.is_none() {
                self.allow_for(index);
            }
        }
    }

    /// The middle of the first groom's roots, in the head's frame.
    fn centre(&self) -> Vec3<f64> {
        self.parts.first().map_or(Vec3::default(), |part| part.roots.0)
    }

    /// Returns whether the head has teleported.
    fn begin_frame(&mut self, dt: f64) -> bool {
        let limit = self.parts.iter().map(|part| part.settings.teleport_distance).fold(f64::MAX, f64::min);
        for obstacle in &mut self.obstacles {
            if obstacle.track.begin(obstacle.bounds.0.to_f64(), dt, self.h, limit) {
                obstacle.track.snap();
                self.disturbed = true;
            }
        }
        // A limb may swing far in one frame; only all the bones together make a teleport.
        let centre = self.centre();
        let bones = &mut self.skeleton.tracks;
        let jumping = bones.iter_mut().map(|bone| usize::from(bone.begin(centre, dt, self.h, limit))).sum::<usize>();
        self.head.begin(centre, dt, self.h, limit) || 2 * jumping > bones.len()
    }

    fn advance_tracks(&mut self, ahead: f64) {
        let centre = self.centre();
        self.head.advance(ahead, centre);
        self.skeleton.tracks.iter_mut().for_each(|bone| bone.advance(ahead, centre));
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.track.advance(ahead, obstacle.bounds.0.to_f64()));
    }

    fn task_size(&self) -> usize {
        let points: usize = self.parts.iter().map(|part| part.groom.points().len()).sum();
        (ROWS_PER_TASK * LANES * self.batches.len() / points.max(1)).max(1)
    }

    /// Makes the poses, the colliders and the grooms' tunings ready for a step. `bend` follows the posing of a mesh.
    pub(crate) fn begin_step(&mut self, bend: fn(&mut Obstacle)) -> Stride {
        self.time += self.h;
        let [old, new] = self.head.stepped;
        let moved = self.head.moved() || self.skeleton.tracks.iter().any(|bone| bone.moved());
        self.skeleton.refresh();
        if self.parts.iter().any(|part| !part.paused) {
            for obstacle in &mut self.obstacles {
                obstacle.pose_flesh(&self.skeleton, |track| track.stepped);
                bend(obstacle);
                obstacle.place(&self.head, &self.skeleton);
            }
        }
        for part in &mut self.parts {
            part.tuning = Tuning::new(&part.settings, self.h, self.time, new, self.down);
        }
        Stride {
            shift: if old == new { Pose::IDENTITY } else { old.relative_to(new).to_real() },
            disturbed: std::mem::take(&mut self.disturbed) || moved,
            restart: std::mem::take(&mut self.restart),
        }
    }

    /// Measures the authored density, unless that has been done.
    pub(crate) fn start_volume(&mut self) {
        let volume = self.volume.get_or_insert_with(|| Volume::new(&self.batches, self.pool.threads()));
        self.revision += u64::from(volume.measure_style(&self.parts, &mut self.batches, &mut self.pool));
    }

    fn step(&mut self) {
        let mut stride = self.begin_step(Obstacle::catch_up);
        let crowded = self.parts.iter().any(Part::feels_other_hair)
            && (stride.disturbed || self.batches.iter().any(|batch| !batch.is_asleep()));
        if crowded {
            self.start_volume();
        }
        if let Some(volume) = self.volume.as_mut().filter(|_| crowded) {
            volume.gather(&self.parts, &self.batches, &self.skeleton.stepped[0], &mut self.pool);
            // Hair that moves may press on any other.
            stride.disturbed |= self.batches.iter().any(|batch| !batch.idle && batch.calm == 0.0);
        }
        let step = Step {
            parts: &self.parts,
            obstacles: &self.obstacles,
            volume: self.volume.as_ref().filter(|_| crowded),
            bones: [&self.skeleton.stepped[0], &self.skeleton.stepped[1]],
            stride,
            width: self.width,
        };
        let size = self.task_size();
        self.scratch.resize_with(self.pool.threads(), Default::default);
        self.pool.chunks_with(&mut self.batches, size, &mut self.scratch, |_, batches, scratch| {
            step.run(batches, scratch);
        });
    }

    /// The head's frame as a collider sees it, and the bones: as they were last set, or where a bending field stands.
    pub(crate) fn field_view(&self, obstacle: &Obstacle) -> (Pose, Vec<Pose>) {
        let pick = |track: &Track| if obstacle.bending().is_some() { track.stepped[0] } else { track.asked };
        let bones = self.skeleton.tracks.iter().map(|bone| pick(bone).to_real()).collect();
        (obstacle.view(&self.head, &self.skeleton, pick), bones)
    }

    /// Lets hair stay as deep as it was authored in a collider that is worn or that holds roots, so that it does not
    /// stand on end.
    fn allow_for(&mut self, index: usize) {
        self.obstacles[index].pose_flesh(&self.skeleton, |track| [track.asked; 2]);
        self.obstacles[index].catch_up();
        let obstacle = &self.obstacles[index];
        let size = self.task_size();
        let (view, bones) = self.field_view(obstacle);
        let holds_root = |batch: &Batch| {
            (0..batch.live).any(|lane| obstacle.depth(view.transform(batch.root_pose(lane, &bones).position)) > 0.0)
        };
        let tolerant = obstacle.anchor != Anchor::World || self.batches.iter().any(holds_root);
        self.pool.chunks(if tolerant { &mut self.batches } else { &mut [] }, size, |_, batches| {
            for (batch, lane) in (0..batches.len() * LANES).map(|strand| (strand / LANES, strand % LANES)) {
                let batch = &mut batches[batch];
                let root = view * batch.root_pose(lane, &bones);
                let first = self.parts[batch.part].first_colliding(batch);
                let place = |i: usize| root.transform(batch.rest[i].place.lane(lane));
                for (i, point) in batch.points.iter_mut().enumerate() {
                    let of_segment = if i > first { obstacle.segment_depth([place(i - 1), place(i)]) } else { 0.0 };
                    point.allowance.0[lane] = point.allowance.0[lane].max(obstacle.depth(place(i))).max(of_segment);
                }
            }
        });
        self.obstacles[index].tolerant = Some(tolerant);
        self.revision += u64::from(tolerant);
    }

    pub(crate) fn forget_allowances(&mut self) {
        self.revision += 1;
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.tolerant = None);
        self.batches.iter_mut().flat_map(|batch| &mut batch.points).for_each(|point| point.allowance = Lanes::ZERO);
    }
}

impl Obstacle {
    /// How far a point of its frame lies within its margin; negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.margin - self.probe_one(point, self.margin).distance
    }
}
