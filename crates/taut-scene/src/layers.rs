//! Rewrites collision filters, for scenes whose parts follow different rules.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Collider, Filter, FilterRule, Scene, SimError};

/// A filter, and whether it follows [`FilterRule::Either`].
type RuledFilter = (Filter, bool);

/// Across the two rules, a filter that follows `Either` is in, and wants, every layer that it names.
fn touches(a: RuledFilter, b: RuledFilter) -> bool {
    if a.1 && b.1 {
        return a.0.touches(b.0, FilterRule::Either);
    }
    let as_both = |(filter, is_either): RuledFilter| {
        let layers = filter.category | filter.mask;
        if is_either { Filter::new(layers, layers) } else { filter }
    };
    as_both(a).touches(as_both(b), FilterRule::Both)
}

impl Scene {
    /// Makes the scene follow [`FilterRule::Both`], given the rule that each body's filters were written for.
    #[doc(hidden)]
    pub fn unify_filters(&mut self, rule_of: impl Fn(usize) -> FilterRule) -> Result<(), SimError> {
        let is_either = |body: usize| rule_of(body) == FilterRule::Either;
        // Where a category equals its mask, the two rules agree.
        let is_one_sided = |collider: &Collider| collider.filter.category != collider.filter.mask;
        let mut bodies = self.bodies.iter().enumerate();
        if bodies.any(|(index, body)| is_either(index) && body.colliders.iter().any(is_one_sided)) {
            let class_of = |body: usize, filter: Filter| (filter, is_either(body) && filter != Filter::ALL);
            self.assign_layers(class_of, (Filter::ALL, false), touches)?;
        }
        self.filter_rule = FilterRule::Both;
        Ok(())
    }

    /// Gives each class of colliders a layer of its own, and a mask of the classes that it touches.
    ///
    /// The class `ordinary` gets [`Filter::ALL`], so it must touch every class that touches anything.
    pub(crate) fn assign_layers<Class: Copy + Ord>(
        &mut self,
        class_of: impl Fn(usize, Filter) -> Class,
        ordinary: Class,
        touches: impl Fn(Class, Class) -> bool,
    ) -> Result<(), SimError> {
        let mut classes = BTreeSet::from([ordinary]);
        for (index, body) in self.bodies.iter().enumerate() {
            classes.extend(body.colliders.iter().map(|collider| class_of(index, collider.filter)));
        }
        if classes.len() > u32::BITS as usize {
            let count = classes.len();
            return Err(SimError::new(format!("the scene has {count} different collision filters; use at most 32")));
        }
        let layers = || classes.iter().zip(0..).map(|(&class, bit)| (class, 1_u32 << bit));
        let mask = |class| layers().filter(|other| touches(class, other.0)).map(|other| other.1).sum();
        let filter = |class, layer| match mask(class) {
            0 => Filter::NONE,
            mask => Filter::new(layer, mask),
        };
        let mut filters: BTreeMap<Class, Filter> =
            layers().map(|(class, layer)| (class, filter(class, layer))).collect();
        filters.insert(ordinary, Filter::ALL);
        for (index, body) in self.bodies.iter_mut().enumerate() {
            for collider in &mut body.colliders {
                collider.filter = filters[&class_of(index, collider.filter)];
            }
        }
        self.filter_rule = FilterRule::Both;
        Ok(())
    }
}
