//! Sorts elements into groups that no given number tells apart, so that a question is asked once for each group.

use indexmap::IndexSet;
use num_integer::Integer;

use super::{Digit, Separable};
use crate::limits::LISTED_ELEMENTS;

/// The groups along one span of digits.
struct Span {
    /// Each position's group. Groups are numbered as they first appear.
    groups: Separable,
    /// Each group's first position.
    firsts: Separable,
}

impl Span {
    fn of(sections: &[Separable]) -> Self {
        let count = sections[0].len();
        let varying: Vec<&Separable> = sections.iter().filter(|section| section.constant_run() < count).collect();
        if varying.is_empty() {
            return Self { groups: Separable::zeros(count), firsts: Separable::zeros(1) };
        }
        let is_stride = |section: &&Separable| matches!(section.digits(), [Digit::Strided { .. }]);
        if count > LISTED_ELEMENTS.most || varying.iter().any(is_stride) {
            return Self { groups: Separable::identity(count), firsts: Separable::identity(count) };
        }
        let mut groups = vec![0; count];
        for section in varying {
            let mut pairs = IndexSet::new();
            for (group, number) in groups.iter_mut().zip(section.iter()) {
                *group = pairs.insert_full((*group, number)).0;
            }
        }
        let mut firsts = Vec::new();
        for (position, &group) in groups.iter().enumerate() {
            if group == firsts.len() {
                firsts.push(position);
            }
        }
        Self { groups: Separable::listed(groups), firsts: Separable::listed(firsts) }
    }
}

/// Groups of elements, numbered as they first appear.
pub struct Partition {
    /// Each group's first element.
    pub firsts: Separable,
    /// Each position's group along each axis, the outermost first. An element's group has those as its digits.
    pub axes: Vec<Separable>,
}

impl Partition {
    /// Within a group, each of the `numbers` stays the same. All of them have one length.
    pub fn by(numbers: &[&Separable]) -> Self {
        let mut firsts = Vec::new();
        let mut axes = Vec::new();
        for places in Separable::common_places(numbers).windows(2).rev() {
            let sections: Vec<Separable> = numbers.iter().map(|own| own.section(places[0], places[1])).collect();
            let span = Span::of(&sections);
            firsts.push(span.firsts.times(places[0]));
            axes.push(span.groups);
        }
        Self { firsts: Separable::nested(firsts), axes }
    }

    /// Each element's group.
    pub fn groups(&self) -> Separable {
        let mut place = self.firsts.len();
        let scaled = self.axes.iter().map(|axis| {
            place /= axis.greatest() + 1;
            axis.times(place)
        });
        Separable::nested(scaled)
    }
}

impl Separable {
    /// A key for each row of `width` elements. Rows with the same key have the same numbers.
    pub fn row_keys(&self, width: usize) -> Self {
        let widths = self.places().map(|(_, place)| place.lcm(&width));
        let block = widths.filter(|&block| self.separates(block)).min().unwrap_or(self.len());
        let rows = block / width;
        Self::nested([self.section(block, self.len()).times(rows), Self::identity(rows)])
    }
}
