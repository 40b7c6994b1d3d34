use super::*;

/// A seeded source of numbers.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f64 {
        self.below(1 << 24) as f64 / f64::from(1 << 23) - 1.0
    }

    pub fn point(&mut self, reach: f64) -> Vec3<f64> {
        Vec3::new(self.signed(), self.signed(), self.signed()) * reach
    }

    pub fn box_at(&mut self, centre: Vec3<f64>, size: f64) -> Aabb {
        let half = self.point(size).abs();
        Aabb::outward(centre - half, centre + half)
    }
}

fn scatter(dice: &mut Dice, count: usize, centre: Vec3<f64>) -> Vec<Aabb> {
    let one = |index| {
        let at = centre + dice.point(10.0);
        dice.box_at(at, if index % 97 == 50 { 30.0 } else { 1.0 })
    };
    (0..count).map(one).collect()
}

fn corners(bounds: &Aabb) -> (Vec3<f64>, Vec3<f64>) {
    (bounds.low.map(f64::from).into(), bounds.high.map(f64::from).into())
}

fn entry(bounds: &Aabb, origin: Vec3<f64>, path: Vec3<f64>, padding: Vec3<f64>) -> Real {
    let (low, high) = corners(bounds);
    let mut enter = 0.0_f64;
    let mut leave = 1.0_f64;
    for axis in 0..3 {
        let [a, b] = [low - padding, high + padding].map(|side| (side[axis] - origin[axis]) / path[axis]);
        enter = enter.max(a.min(b));
        leave = leave.min(a.max(b));
    }
    if enter <= leave { enter as Real } else { 1.0 }
}

#[test]
fn searches_agree_with_brute_force_near_and_far_from_the_origin() {
    let mut dice = Dice(1);
    for (count, far) in [(0, 0.0), (1, 0.0), (8, 0.0), (9, 0.0), (70, 1e6), (1500, 0.0), (1500, 1e6)] {
        let centre = Vec3::splat(far);
        let boxes = scatter(&mut dice, count, centre);
        let tree = Bvh::build(boxes.clone());
        for round in 0..100 {
            let origin = centre + dice.point(25.0);
            let area = dice.box_at(origin, 8.0);
            let mut found = Vec::new();
            tree.overlaps(&area, |item| found.push(item as usize));
            found.sort_unstable();
            assert_eq!(found, (0..count).filter(|&item| boxes[item].overlaps(&area)).collect::<Vec<_>>());

            let mut path = dice.point(40.0).to_real();
            path[round % 3] *= (round % 2) as Real;
            let padding = Vec3::splat((round % 5) as Real * 0.1);
            let time = |bounds: &Aabb| entry(bounds, origin, path.to_f64(), padding.to_f64());
            let first = tree.cast(origin, path, padding, |item, best| best.min(time(&boxes[item as usize])));
            assert_eq!(first, boxes.iter().map(time).fold(1.0, Real::min));

            let gap = |bounds: &Aabb| (origin.max(corners(bounds).0).min(corners(bounds).1) - origin).length() as Real;
            let least = tree.nearest(origin, Real::INFINITY, |item, best| best.min(gap(&boxes[item as usize])));
            assert_eq!(least, boxes.iter().map(gap).fold(Real::INFINITY, Real::min));
        }
    }
}

#[test]
fn a_ray_along_the_face_of_a_box_visits_it() {
    let tree = Bvh::build([Aabb { low: [0.0; 3], high: [1.0; 3] }]);
    for y in [0.0, 1.0] {
        assert_eq!(tree.cast(Vec3::new(-1.0, y, 0.0), Vec3::X * 2.0, Vec3::ZERO, |_, _| 0.5), 0.5);
    }
}

#[test]
fn equal_and_wildly_spaced_boxes_give_shallow_trees() {
    for growth in [1.0, 1.02] {
        let places = std::iter::successors(Some(1e-18_f32), |place| Some(place * growth));
        let cube = |(place, item)| Leaf::new(item, Aabb { low: [place; 3], high: [place * 1.01; 3] });
        let mut leaves: Vec<_> = places.zip(0..4000).map(cube).collect();
        assert!(build::build(&mut leaves, &mut Default::default()) <= 14);
    }
}
