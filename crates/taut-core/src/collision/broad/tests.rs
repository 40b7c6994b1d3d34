use std::collections::BTreeSet;

use super::*;
use crate::collision::bvh::tests::Dice;

#[derive(Clone, Copy)]
struct Item {
    centre: Vec3<f64>,
    fat: Aabb,
    fixed: bool,
    mask: LayerMask,
}

/// A broad phase beside the plain list that it must agree with.
struct Twin {
    broad: BroadPhase,
    items: Vec<Option<Item>>,
    pairs: BTreeSet<(u32, u32)>,
    dice: Dice,
}

fn accept(low: u32, high: u32) -> bool {
    low < high && !(low + high).is_multiple_of(11)
}

impl Twin {
    fn toggle(&mut self, index: usize) {
        let dice = &mut self.dice;
        if self.items[index].take().is_some() {
            self.broad.remove(index as u32);
            self.pairs.retain(|&(a, b)| a != index as u32 && b != index as u32);
        } else {
            let centre = dice.point(8.0);
            let size = if dice.below(100) == 0 { 20.0 } else { 1.0 };
            let mask = LayerMask { member_of: 1 << dice.below(3), collides_with: dice.below(8) as u32 };
            let item = Item { centre, fat: dice.box_at(centre, size), fixed: dice.below(4) == 0, mask };
            self.broad.insert(index as u32, item.fat, item.fixed, mask);
            self.items[index] = Some(item);
        }
    }

    fn nudge(&mut self, index: usize, reach: f64) -> Option<(u32, Aabb)> {
        let item = self.items[index].as_mut()?;
        item.centre += self.dice.point(reach);
        item.fat = self.dice.box_at(item.centre, 1.0);
        Some((index as u32, item.fat))
    }

    fn shift(&mut self, index: usize, reach: f64, now: bool) {
        if let Some((item, fat)) = self.nudge(index, reach) {
            (if now { BroadPhase::update_now } else { BroadPhase::update })(&mut self.broad, item, fat);
        }
    }

    fn present(&self) -> Vec<(u32, Item)> {
        (0..).zip(&self.items).filter_map(|(index, item)| Some((index, (*item)?))).collect()
    }

    fn check_query(&mut self) {
        let centre = self.dice.point(8.0);
        let area = self.dice.box_at(centre, 6.0);
        let mut found = Vec::new();
        self.broad.overlaps(&area, false, |item| found.push(item));
        found.sort_unstable();
        let expected = self.present().into_iter().filter(|(_, item)| item.fat.overlaps(&area));
        assert_eq!(found, expected.map(|(index, _)| index).collect::<Vec<_>>());
    }

    fn check_pairs(&mut self, pool: &mut ThreadPool, level: Level) {
        let present = self.present();
        let mut pairs = BTreeSet::new();
        let mut found = Vec::new();
        for (rank, (high, b)) in present.iter().enumerate() {
            for (low, a) in &present[..rank] {
                if a.fat.overlaps(&b.fat) && !(a.fixed && b.fixed) && a.mask.matches(b.mask) && accept(*low, *high) {
                    pairs.insert((*low, *high));
                }
            }
        }
        self.broad.find_new_pairs(pool, level, &accept, usize::MAX, &mut found);
        assert_eq!(found, pairs.difference(&self.pairs).copied().collect::<Vec<_>>());
        self.pairs = pairs;
    }
}

#[test]
fn new_pairs_and_queries_agree_with_brute_force_through_random_edits() {
    for (count, threads, level) in [(3, 1, Level::detect()), (40, 1, Level::baseline()), (1200, 3, Level::detect())] {
        let items = vec![None; count];
        let dice = Dice(count as u64);
        let mut twin = Twin { broad: BroadPhase::default(), items, pairs: BTreeSet::new(), dice };
        let mut pool = ThreadPool::new(threads);
        for round in 0..150 {
            let edits = if round % 20 == 0 { count } else { twin.dice.below(12) };
            for edit in 0..edits {
                let index = twin.dice.below(count);
                if edit % 3 == 0 {
                    twin.shift(index, 5.0, true)
                } else {
                    twin.toggle(index)
                }
                if edit < 12 {
                    twin.check_query();
                }
            }
            let stride = if round % 3 == 0 { 1 } else { 101 };
            let moved = (round % stride..count).step_by(stride);
            if round % 2 == 0 {
                let boxes: Vec<_> = moved.filter_map(|index| twin.nudge(index, 0.4)).collect();
                // SAFETY: the lists are made of different items.
                #[allow(unsafe_code)]
                unsafe {
                    twin.broad.update_many(&mut pool, &mut [boxes]);
                }
                twin.check_query();
            } else {
                moved.for_each(|index| twin.shift(index, 0.4, false));
            }
            if round % 4 != 0 {
                twin.toggle(round % count);
            }
            twin.check_pairs(&mut pool, level);
        }
    }
}
