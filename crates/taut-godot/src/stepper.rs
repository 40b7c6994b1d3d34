//! One groom's strands, on the GPU where that is asked for and works, and otherwise on the CPU.

use godot::prelude::*;
use taut_hair::backend::{self, GROUPS, inside};
use taut_hair::{Finding, GroomId, Hair, HairSettings};

use crate::Result;
use crate::offload::{Backend, Offload};
use crate::ribbons::{Framing, Ribbons};

pub struct Stepper {
    /// While there is an offload, its strands are as old as the last read.
    pub hair: Hair,
    groom: GroomId,
    backend: Backend,
    offload: Option<Offload>,
    /// Why the GPU was given up.
    pub fault: Option<String>,
}

impl Stepper {
    pub fn new(hair: Hair, groom: GroomId) -> Self {
        Self { hair, groom, backend: Backend::Cpu, offload: None, fault: None }
    }

    /// Moves the strands as they are, even in mid-swing. Returns whether the choice is a new one.
    pub fn choose(&mut self, backend: Backend, ribbons: &Ribbons) -> bool {
        if std::mem::replace(&mut self.backend, backend) == backend {
            return false;
        }
        self.read_back();
        self.offload = None;
        self.fault = None;
        match backend.device().map(|gpu| Offload::new(&gpu, &self.hair, self.groom, ribbons)).transpose() {
            Ok(offload) => self.offload = offload,
            Err(error) => self.give_up(&*error),
        }
        true
    }

    pub fn is_on_gpu(&self) -> bool {
        self.offload.is_some()
    }

    /// `None` if the strands are on the CPU, as they are after any failure.
    fn on_gpu<T>(&mut self, act: impl FnOnce(&mut Offload, &mut Hair) -> Result<T>) -> Option<T> {
        act(self.offload.as_mut()?, &mut self.hair).map_err(|error| self.give_up(&*error)).ok()
    }

    fn give_up(&mut self, error: &dyn std::error::Error) {
        if let Some(mut offload) = self.offload.take() {
            // If this fails too, the strands go on from the last read.
            offload.device.read_back(&mut self.hair).ok();
        }
        self.fault = Some(format!("it has gone back to the CPU: {error}"));
    }

    /// The hair in its present state. On the GPU this waits for the device.
    pub fn read_back(&mut self) -> &Hair {
        self.on_gpu(|offload, hair| Ok(offload.device.read_back(hair)?));
        &self.hair
    }

    pub fn set_settings(&mut self, settings: HairSettings) -> Result<()> {
        settings.validate()?;
        let groom = self.groom;
        if self.on_gpu(|offload, hair| Ok(offload.device.set_settings(hair, groom, settings.clone())?)).is_none() {
            self.hair.set_settings(groom, settings)?;
        }
        Ok(())
    }

    pub fn reset(&mut self) {
        match &mut self.offload {
            Some(offload) => offload.device.reset(&mut self.hair),
            None => self.hair.reset(),
        }
    }

    pub fn update(&mut self, dt: f64) -> Result<()> {
        // A bad time is no fault of the device's, and the CPU's update says what is wrong with it.
        let is_valid = dt.is_finite() && dt >= 0.0;
        if !is_valid || self.on_gpu(|offload, hair| Ok(offload.device.update(hair, dt)?)).is_none() {
            self.hair.update(dt)?;
        }
        Ok(())
    }

    /// If the strands are on the GPU, has it fill a texture. Returns that, and a box that holds the hair.
    pub fn draw_on_gpu(&mut self, framing: &Framing) -> Option<(Variant, Aabb)> {
        let groom = self.groom;
        self.on_gpu(|offload, hair| Ok((offload.texture.clone(), offload.draw(hair, groom, framing)?)))
    }

    /// The number of guides that distance has left.
    pub fn kept_guides(&self) -> usize {
        let part = &inside(&self.hair).parts[backend::index(self.groom)];
        (0..part.groom.strand_count()).filter(|strand| part.widths[strand % GROUPS] > 0.0).count()
    }

    pub fn check(&self) -> Vec<Finding> {
        if self.is_on_gpu() { backend::caught_up(&self.hair).check() } else { self.hair.check() }
    }
}
