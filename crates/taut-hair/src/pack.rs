//! Lets one step run on eight strands at once, or on one.

use taut::internal::{LANES, Lanes, Mat3, Num, Simd, Sym3, Wide};
use taut::{Pose, Quat, Vec3};

pub type Mask<P> = <<P as Pack>::N as Num>::Mask;

/// Moves numbers between their stored lanes and registers.
pub trait Pack: Copy {
    type N: Num;

    fn splat(self, value: f32) -> Self::N;
    fn load(self, from: &Lanes) -> Self::N;
    fn store(self, to: &mut Lanes, value: Self::N);
    /// One bit for each lane that is set.
    fn bits(self, mask: Mask<Self>) -> u8;

    #[inline(always)]
    fn any(self, mask: Mask<Self>) -> bool {
        self.bits(mask) != 0
    }

    #[inline(always)]
    fn splat3(self, v: Vec3) -> Vec3<Self::N> {
        Vec3::new(self.splat(v.x), self.splat(v.y), self.splat(v.z))
    }

    #[inline(always)]
    fn splat_pose(self, pose: Pose) -> Pose<Self::N> {
        let rotation = Quat::from_parts(self.splat(pose.rotation.w), self.splat3(pose.rotation.vector()));
        Pose { position: self.splat3(pose.position), rotation }
    }

    #[inline(always)]
    fn load3(self, from: &Vec3<Lanes>) -> Vec3<Self::N> {
        Vec3::new(self.load(&from.x), self.load(&from.y), self.load(&from.z))
    }

    #[inline(always)]
    fn store3(self, to: &mut Vec3<Lanes>, v: Vec3<Self::N>) {
        self.store(&mut to.x, v.x);
        self.store(&mut to.y, v.y);
        self.store(&mut to.z, v.z);
    }

    #[inline(always)]
    fn store_where(self, mask: Mask<Self>, to: &mut Lanes, value: Self::N) {
        let kept = self.load(to);
        self.store(to, Num::select(mask, value, kept));
    }

    #[inline(always)]
    fn store3_where(self, mask: Mask<Self>, to: &mut Vec3<Lanes>, v: Vec3<Self::N>) {
        let kept = self.load3(to);
        self.store3(to, Vec3::select(mask, v, kept));
    }

    #[inline(always)]
    fn load_quat(self, from: &Quat<Lanes>) -> Quat<Self::N> {
        Quat::new(self.load(&from.w), self.load(&from.x), self.load(&from.y), self.load(&from.z))
    }

    #[inline(always)]
    fn store_quat(self, to: &mut Quat<Lanes>, q: Quat<Self::N>) {
        self.store(&mut to.w, q.w);
        self.store(&mut to.x, q.x);
        self.store(&mut to.y, q.y);
        self.store(&mut to.z, q.z);
    }

    #[inline(always)]
    fn load_sym(self, from: &Sym3<Lanes>) -> Sym3<Self::N> {
        let diagonal = self.load3(&from.diagonal);
        Sym3 { diagonal, xy: self.load(&from.xy), xz: self.load(&from.xz), yz: self.load(&from.yz) }
    }

    #[inline(always)]
    fn store_sym(self, to: &mut Sym3<Lanes>, m: Sym3<Self::N>) {
        self.store3(&mut to.diagonal, m.diagonal);
        self.store(&mut to.xy, m.xy);
        self.store(&mut to.xz, m.xz);
        self.store(&mut to.yz, m.yz);
    }
}

/// All eight lanes, at the vector level `S`.
#[derive(Clone, Copy)]
pub struct Eight<S>(pub S);

impl<S: Simd> Pack for Eight<S> {
    type N = Wide<S>;

    #[inline(always)]
    fn splat(self, value: f32) -> Wide<S> {
        Wide::splat(self.0, value)
    }
    #[inline(always)]
    fn load(self, from: &Lanes) -> Wide<S> {
        from.load(self.0)
    }
    #[inline(always)]
    fn store(self, to: &mut Lanes, value: Wide<S>) {
        *to = value.store();
    }
    #[inline(always)]
    fn bits(self, mask: Mask<Self>) -> u8 {
        mask.bits()
    }
}

/// One lane, as a GPU thread would take it. It is the yardstick for the lanes' speed and their bits.
#[derive(Clone, Copy)]
pub struct One(pub usize);

impl Pack for One {
    type N = f32;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn load(self, from: &Lanes) -> f32 {
        from.0[self.0 % LANES]
    }
    #[inline(always)]
    fn store(self, to: &mut Lanes, value: f32) {
        to.0[self.0 % LANES] = value;
    }
    #[inline(always)]
    fn bits(self, mask: bool) -> u8 {
        u8::from(mask) << (self.0 % LANES)
    }
}

/// A pose as a matrix and an offset, which is cheaper for many points.
#[derive(Clone, Copy)]
pub struct Placement<T> {
    pub axes: Mat3<T>,
    pub origin: Vec3<T>,
}

impl<T: Num> Placement<T> {
    #[inline(always)]
    pub fn new(pose: Pose<T>) -> Self {
        Self { axes: Mat3::from_rotation(pose.rotation), origin: pose.position }
    }

    #[inline(always)]
    pub fn transform(&self, point: Vec3<T>) -> Vec3<T> {
        self.axes * point + self.origin
    }
}

/// The sum of the parts' magnitudes: a cheap upper bound on the length.
#[inline(always)]
pub fn length_bound<T: Num>(v: Vec3<T>) -> T {
    v.x.abs() + v.y.abs() + v.z.abs()
}

/// A pose moves no point p by more than the first of these, plus the second times |p|.
#[inline(always)]
pub fn slide_bound<T: Num>(slide: Pose<T>) -> [T; 2] {
    [slide.position.length(), slide.rotation.vector().length().times(2.0)]
}

/// `array::map` for three items. The standard one is often not inlined, and then costs more than the work.
pub trait Triple<T> {
    fn each<U>(self, change: impl FnMut(T) -> U) -> [U; 3];
}

impl<T> Triple<T> for [T; 3] {
    #[inline(always)]
    fn each<U>(self, mut change: impl FnMut(T) -> U) -> [U; 3] {
        let [a, b, c] = self;
        [change(a), change(b), change(c)]
    }
}

/// Asks for an item to be brought into the cache, if there is one.
#[inline(always)]
pub fn prefetch<T>(item: Option<&T>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(item) = item {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        const LINE: usize = 64;
        for line in 0..size_of::<T>().div_ceil(LINE) {
            // SAFETY: every x86-64 CPU has SSE, and a prefetch neither reads nor faults.
            #[allow(unsafe_code)]
            unsafe {
                _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(item).cast::<i8>().wrapping_add(line * LINE));
            }
        }
    }
    let _ = item;
}
