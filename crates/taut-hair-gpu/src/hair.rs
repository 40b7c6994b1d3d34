//! A head of hair whose strands are on the device.

use std::collections::BTreeMap;

use taut::{BodyId, Pose, QueryFilter, Vec3, World};
use taut_hair::backend::{self, inside};
use taut_hair::{Drawing, Finding, Groom, GroomId, HairColliderDef, HairColliderId, HairSettings, View};

use crate::Error;
use crate::drawing::{self, DrawBuffers};
use crate::gpu::Gpu;
use crate::step::OnDevice;

/// The grooms of one wearer and what they collide with, as in [`taut_hair::Hair`], whose methods it shares.
///
/// Methods that read the strands differ: they wait for the device and copy from it, so they take `&mut self` and may
/// fail. [`draw_buffers`](Self::draw_buffers) does neither. Results are close to the CPU's, but not the same bits.
pub struct Hair {
    /// Checks input, prepares grooms and keeps time. Its strands are as old as the last read.
    host: taut_hair::Hair,
    device: OnDevice<Gpu>,
    drawings: BTreeMap<GroomId, drawing::Drawing>,
}

macro_rules! as_on_the_cpu {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`taut_hair::Hair::", stringify!($name), "`].")]
        pub fn $name(&self $(, $argument: $type)*) -> $result {
            self.host.$name($($argument),*)
        }
    )*};
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*);)*) => {$(
        #[doc = concat!("See [`taut_hair::Hair::", stringify!($name), "`].")]
        pub fn $name(&mut self $(, $argument: $type)*) -> Result<(), Error> {
            self.host.$name($($argument),*)
        }
    )*};
}

impl Hair {
    /// A bald head at the origin, with y up.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Self::from_cpu(gpu, taut_hair::Hair::new())
    }

    /// Moves a head to the device as it is, even in mid-swing. Its ids stay good.
    pub fn from_cpu(gpu: &Gpu, host: taut_hair::Hair) -> Result<Self, Error> {
        let device = gpu.guarded(|| OnDevice::new(gpu, &host))?;
        Ok(Self { host, device, drawings: BTreeMap::new() })
    }

    as_on_the_cpu! {
        fn grooms(&self) -> impl ExactSizeIterator<Item = GroomId> + use<>;
        fn groom(&self, groom: GroomId) -> &Groom;
        fn settings(&self, groom: GroomId) -> &HairSettings;
        fn bones(&self) -> &[String];
        fn bone(&self, name: &str) -> Option<usize>;
    }

    as_on_the_cpu! {
        fn set_down(&mut self, direction: impl Into<Vec3<f64>>);
        fn set_pose(&mut self, pose: Pose<f64>);
        fn teleport(&mut self, pose: Pose<f64>);
        fn set_bone(&mut self, bone: usize, pose: Pose<f64>);
        fn set_collider_pose(&mut self, collider: HairColliderId, pose: Pose<f64>);
        fn remove_collider(&mut self, collider: HairColliderId);
        fn set_view(&mut self, view: Option<View>);
        fn follow(&mut self, world: &World, head: BodyId, filter: QueryFilter);
    }

    /// Sets the number of threads that prepare grooms on the host. Zero means one for each core.
    pub fn set_threads(&mut self, threads: usize) {
        self.host.set_threads(threads);
    }

    /// See [`taut_hair::Hair::add_groom`]. A groom that is too large for the device is refused, and changes nothing.
    pub fn add_groom(&mut self, groom: &Groom, settings: HairSettings) -> Result<GroomId, Error> {
        self.add(|host| host.add_groom(groom, settings))
    }

    /// The same for a groom whose own frame has this pose in the head's.
    pub fn add_groom_at(&mut self, groom: &Groom, pose: Pose<f64>, settings: HairSettings) -> Result<GroomId, Error> {
        self.add(|host| host.add_groom_at(groom, pose, settings))
    }

    /// See [`taut_hair::Hair::add_collider`]. One that is too large for the device is refused, and changes nothing.
    pub fn add_collider(&mut self, collider: HairColliderDef) -> Result<HairColliderId, Error> {
        self.add(|host| host.add_collider(collider))
    }

    fn add<T>(&mut self, add: impl FnOnce(&mut taut_hair::Hair) -> Result<T, Error>) -> Result<T, Error> {
        backend::all_or_nothing(&mut self.host, |host| {
            let id = add(host)?;
            self.device.gpu.clone().guarded(|| self.device.make_room(inside(host))).map(|()| id)
        })
    }

    /// See [`taut_hair::Hair::set_settings`].
    pub fn set_settings(&mut self, groom: GroomId, settings: HairSettings) -> Result<(), Error> {
        self.device.set_settings(&mut self.host, groom, settings)
    }

    /// Puts all the hair back in its authored style.
    pub fn reset(&mut self) {
        self.device.reset(&mut self.host);
    }

    /// See [`taut_hair::Hair::check`].
    pub fn check(&self) -> Vec<Finding> {
        backend::caught_up(&self.host).check()
    }

    /// Prepares and sends new grooms, and compiles their step, which the next update would otherwise do.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.host.prepare();
        self.device.gpu.clone().guarded(|| self.device.prepare(inside(&self.host)))
    }

    /// Advances by `dt` seconds, to the poses that were last set. Returns the number of fixed steps taken.
    ///
    /// It submits the steps and reads nothing back. It waits only if the device has fallen 64 steps behind.
    pub fn update(&mut self, dt: impl Into<f64>) -> Result<usize, Error> {
        self.device.gpu.clone().guarded(|| self.device.update(&mut self.host, dt.into()))
    }

    /// Waits until the device has done all that it was given.
    pub fn wait(&self) -> Result<(), Error> {
        self.device.gpu.wait(None)
    }

    /// Has the device write a groom's guides and followers as they are at the last frame, in m from `origin` along the
    /// world's axes. Whatever is submitted to the queue after this call sees them.
    pub fn draw_buffers(&mut self, groom: GroomId, origin: impl Into<Vec3<f64>>) -> Result<DrawBuffers, Error> {
        let head = inside(&self.host);
        let index = backend::index(groom);
        let part = &head.parts[index];
        let gpu = self.device.gpu.clone();
        gpu.guarded(|| {
            let known = self.drawings.remove(&groom).filter(|known| known.followers == part.settings.num_follow_hairs);
            let drawing = known.map_or_else(|| drawing::Drawing::new(&gpu, part), Ok)?;
            self.drawings.entry(groom).or_insert(drawing).draw(&mut self.device, head, index, origin.into())
        })
    }

    /// Copies the strands from the device, unless no step has been taken since the last time, and lends the whole head
    /// as the CPU back end's. A clone of that is a snapshot, which can go on on either.
    pub fn read_back(&mut self) -> Result<&taut_hair::Hair, Error> {
        self.device.gpu.clone().guarded(|| self.device.read_back(&mut self.host))?;
        Ok(&self.host)
    }

    /// [`taut_hair::Hair::guides`], after [`read_back`](Self::read_back).
    pub fn guides(&mut self, groom: GroomId) -> Result<Vec<[f32; 3]>, Error> {
        Ok(self.read_back()?.guides(groom))
    }

    /// [`taut_hair::Hair::write_guides`], after [`read_back`](Self::read_back).
    pub fn write_guides(
        &mut self,
        groom: GroomId,
        origin: impl Into<Vec3<f64>>,
        points: &mut Vec<[f32; 3]>,
    ) -> Result<(), Error> {
        self.read_back().map(|host| host.write_guides(groom, origin, points))
    }

    /// [`taut_hair::Hair::draw`], after [`read_back`](Self::read_back).
    pub fn draw(&mut self, groom: GroomId, origin: impl Into<Vec3<f64>>, drawing: &mut Drawing) -> Result<(), Error> {
        self.read_back().map(|host| host.draw(groom, origin, drawing))
    }

    /// [`taut_hair::Hair::awake_guides`], after [`read_back`](Self::read_back).
    pub fn awake_guides(&mut self) -> Result<usize, Error> {
        self.read_back().map(taut_hair::Hair::awake_guides)
    }

    /// Has the passes for fields, strands and drawing write their start and end to six timestamps.
    #[doc(hidden)]
    pub fn set_timestamps(&mut self, timestamps: Option<wgpu::QuerySet>) {
        self.device.gpu.timestamps = timestamps;
    }
}
