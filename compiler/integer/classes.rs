//! A class for each element of a tensor, as a table over the kinds of position along each axis.
//!
//! The pixels of a padded layer, for example, have three kinds of row and three of column, whatever the image's size.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::separable::{Digit, Partition, Separable};
use crate::error::Result;
use crate::limits::LISTED_ELEMENTS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classes {
    /// Each element's place in the table.
    keys: Separable,
    /// In the order in which the elements first reach its entries.
    table: Vec<u32>,
}

impl PartialEq for Classes {
    fn eq(&self, other: &Self) -> bool {
        let agree_at = |element: usize| self.at(element) == other.at(element);
        self.len() == other.len() && Partition::by(&[&self.keys, &other.keys]).firsts.iter().all(agree_at)
    }
}

/// Merges the positions along the middle axis of a `table` of the shape `[_, count, inner]` that have the same entries.
/// Returns the smaller table, and where each position went.
fn without_repeats(table: Vec<u32>, count: usize, inner: usize) -> (Vec<u32>, Vec<usize>) {
    let mut slices: IndexSet<Vec<u32>> = IndexSet::new();
    let mut kept = Vec::new();
    let mut moved = Vec::new();
    for position in 0..count {
        let slice = table.chunks(inner).skip(position).step_by(count).flatten().copied().collect();
        let (place, is_new) = slices.insert_full(slice);
        moved.push(place);
        kept.push(is_new);
    }
    let runs = table.chunks(inner).zip(kept.iter().cycle());
    (runs.filter(|(_, is_kept)| **is_kept).flat_map(|(run, _)| run).copied().collect(), moved)
}

impl Classes {
    /// All `count` elements are of class zero.
    pub fn uniform(count: usize) -> Self {
        Self { keys: Separable::zeros(count), table: vec![0] }
    }

    /// The elements take so many `classes` in turn.
    pub fn in_turn(count: usize, classes: usize) -> Self {
        Self { keys: Separable::columns(count, classes), table: (0..classes as u32).collect() }
    }

    /// Asks for the `class` of only one of the elements that agree in all `deciding` numbers. It asks in rising order.
    pub fn by(deciding: &[&Separable], class: impl FnMut(usize) -> usize) -> Result<Self> {
        let partition = Partition::by(deciding);
        LISTED_ELEMENTS.check(partition.firsts.len())?;
        Ok(Self::tabulated(partition, class))
    }

    /// Each element's class is its number.
    pub fn of(numbers: &Separable) -> Result<Self> {
        Self::by(&[numbers], |element| numbers.at(element))
    }

    /// For a list that the caller holds already.
    pub fn listed(classes: &[u32]) -> Self {
        let keys = Separable::listed(classes.iter().map(|&class| class as usize));
        Self::tabulated(Partition::by(&[&keys]), |element| classes[element] as usize)
    }

    fn tabulated(partition: Partition, class: impl FnMut(usize) -> usize) -> Self {
        let mut table: Vec<u32> = partition.firsts.iter().map(class).map(|class| class as u32).collect();
        let mut axes = Vec::new();
        let mut inner = 1;
        for groups in partition.axes.into_iter().rev() {
            let count = groups.greatest() + 1;
            let (smaller, moved) = without_repeats(table, count, inner);
            table = smaller;
            let kinds = moved.iter().max().map_or(1, |last| last + 1);
            let axis = if kinds == count { groups } else { Separable::listed(groups.iter().map(|group| moved[group])) };
            axes.push(axis.times(inner));
            inner *= kinds;
        }
        Self { keys: Separable::nested(axes.into_iter().rev()), table }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn at(&self, element: usize) -> usize {
        self.table[self.keys.at(element)] as usize
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.keys.iter().map(|key| self.table[key] as usize)
    }

    /// Numbers that decide the class.
    pub fn keys(&self) -> &Separable {
        &self.keys
    }

    /// The classes that occur, as they first do. Some may come again.
    pub fn occurring(&self) -> impl Iterator<Item = usize> + '_ {
        self.table.iter().map(|&class| class as usize)
    }

    /// Whether every element has one of `count` classes. Classes that were read from a file may be anything.
    pub fn lie_below(&self, count: usize) -> bool {
        self.keys.lies_below(self.table.len()) && self.occurring().all(|class| class < count)
    }

    pub fn renumbered(&self, number: impl Fn(usize) -> usize) -> Self {
        Self::tabulated(Partition::by(&[&self.keys]), |element| number(self.at(element)))
    }

    /// A class for each distinct pair of an element's classes here and in the `other`, and those pairs.
    pub fn paired(&self, other: &Self) -> Result<(Self, Vec<(usize, usize)>)> {
        let mut pairs = IndexSet::new();
        let pair = |element: usize| pairs.insert_full((self.at(element), other.at(element))).0;
        let classes = Self::by(&[&self.keys, &other.keys], pair)?;
        Ok((classes, pairs.into_iter().collect()))
    }

    /// The classes of the elements at the `indices`.
    pub fn gathered(&self, indices: &Separable) -> Result<Self> {
        let [looked_up, as_given] = self.keys.deciding(indices)?;
        Self::by(&[&looked_up, &as_given], |element| self.at(indices.at(element)))
    }

    /// Whether all rows of `width` elements have the same classes.
    pub fn are_alike_in_rows(&self, width: usize) -> bool {
        let partition = Partition::by(&[&self.keys, &Separable::columns(self.len(), width)]);
        partition.firsts.iter().all(|element| self.at(element) == self.at(element % width))
    }

    /// Whether each row of `width` elements has one class.
    pub fn are_even_in_rows(&self, width: usize) -> Result<bool> {
        Ok(self.of_rows(width)?.1.iter().all(|row| row.iter().all(|&class| class == row[0])))
    }

    /// A class for each row of `width` elements, and the contents of the rows of each class.
    pub fn of_rows(&self, width: usize) -> Result<(Self, Vec<Vec<u32>>)> {
        let partition = Partition::by(&[&self.keys.row_keys(width)]);
        LISTED_ELEMENTS.check(partition.firsts.len() * width)?;
        let mut distinct = IndexSet::new();
        let classes = Self::tabulated(partition, |row| {
            let contents: Vec<u32> = (0..width).map(|place| self.at(row * width + place) as u32).collect();
            distinct.insert_full(contents).0
        });
        Ok((classes, distinct.into_iter().collect()))
    }

    /// Joins `parts` of the shapes `[outer, _, inner]` along their middle axis.
    pub fn joined(parts: &[Self], outer: usize, inner: usize) -> Result<Self> {
        let mut ends = Vec::new();
        let mut block = 0;
        for part in parts {
            block += part.len() / outer;
            ends.push(block);
        }
        let class = |element: usize| {
            let index = ends.partition_point(|&end| end <= element % block);
            let length = parts[index].len() / outer;
            parts[index].at(element / block * length + element % block + length - ends[index])
        };
        let axes: Option<Vec<[Separable; 3]>> = parts.iter().map(|part| part.keys.around_axis(outer, inner)).collect();
        let Some(axes) = axes else { return Self::by(&[&Separable::identity(outer * block)], class) };
        let common = |axis: usize| Partition::by(&axes.iter().map(|own| &own[axis]).collect::<Vec<_>>()).groups();
        let before = Separable::nested([common(0), Separable::zeros(block)]);
        let along = Separable::strided(&[outer, block / inner, inner], &[0, 1, 0]);
        let after = Separable::nested([Separable::zeros(outer * block / inner), common(2)]);
        Self::by(&[&before, &along, &after], class)
    }

    /// The classes as numbers, if they are a sum over the digits of their keys.
    pub fn as_separable(&self) -> Option<Separable> {
        let start = self.at(0) as i64;
        let mut place = self.len();
        let mut digits = Vec::new();
        for digit in self.keys.digits() {
            place /= digit.count();
            let terms = (0..digit.count()).map(|position| self.at(position * place) as i64 - start);
            digits.push(if digit.is_constant() { digit.clone() } else { Digit::Listed(terms.collect()) });
        }
        let numbers = Separable::new(start, digits);
        let partition = Partition::by(&[&self.keys, &numbers]);
        let is_right = partition.firsts.iter().all(|element| numbers.at(element) == self.at(element));
        is_right.then_some(numbers)
    }

    /// The classes as numbers, with one period of them listed if need be.
    pub fn numbers(&self) -> Result<Separable> {
        if let Some(numbers) = self.as_separable() {
            return Ok(numbers);
        }
        let period = self.keys.period();
        let listed = Separable::listing(period, |element| self.at(element))?;
        Ok(Separable::nested([Separable::zeros(self.len() / period), listed]))
    }
}
