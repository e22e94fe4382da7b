//! From a number back to an element that has it.

use std::collections::HashSet;

use num_integer::Integer;

use super::{Digit, Separable};
use crate::error::Result;
use crate::limits::LISTED_ELEMENTS;

/// One position for each distinct term. They are neighbours where that is possible, as in a padded image's interior.
fn distinct_positions(digit: &Digit) -> Separable {
    let Digit::Listed(terms) = digit else {
        return Separable::identity(if digit.is_constant() { 1 } else { digit.count() });
    };
    let mut seen = HashSet::new();
    let firsts: Vec<usize> = (0..terms.len()).filter(|&position| seen.insert(terms[position])).collect();
    let mut run = HashSet::new();
    let mut start = 0;
    for term in terms {
        while !run.insert(term) {
            run.remove(&terms[start]);
            start += 1;
        }
        if run.len() == firsts.len() {
            return Separable::identity(firsts.len()).shifted(start as i64);
        }
    }
    Separable::listed(firsts)
}

/// If the terms are evenly spaced in some order: their spacing, and their positions from the least term up.
fn sorted_positions(digit: &Digit) -> Option<(usize, Separable)> {
    match digit {
        &Digit::Strided { count, stride } => {
            let first = if stride < 0 { count as i64 - 1 } else { 0 };
            Some((stride.unsigned_abs() as usize, Separable::strided(&[count], &[stride.signum()]).shifted(first)))
        }
        Digit::Listed(terms) => {
            let spacing = terms.iter().fold(0, |spacing: i64, term| spacing.gcd(term));
            let mut positions: Vec<usize> = (0..terms.len()).collect();
            positions.sort_unstable_by_key(|&position| terms[position]);
            let is_even = positions.windows(2).all(|pair| terms[pair[1]] - terms[pair[0]] == spacing);
            is_even.then(|| (spacing as usize, Separable::listed(positions)))
        }
    }
}

impl Separable {
    /// The inverse, if the numbers are a permutation of `0..count`.
    pub fn inverse(&self, count: usize) -> Result<Option<Self>> {
        if self.len() == count { self.holders(count) } else { Ok(None) }
    }

    pub fn is_permutation(&self, count: usize) -> Result<bool> {
        Ok(self.inverse(count)?.is_some())
    }

    /// For each number of `0..count`, an element that has it. `None` unless the numbers are exactly those.
    pub fn holders(&self, count: usize) -> Result<Option<Self>> {
        if self.least() != 0 || self.greatest() + 1 != count {
            return Ok(None);
        }
        let mut positions: Vec<Self> =
            self.places().map(|(digit, place)| distinct_positions(digit).times(place)).collect();
        positions.reverse();
        let elements = Self::nested(positions);
        if elements.len() < count {
            return Ok(None);
        }
        let numbers = self.gathered(&elements)?;
        if let Some(inverse) = numbers.inverse_by_digits() {
            return elements.gathered(&inverse).map(Some);
        }
        LISTED_ELEMENTS.check(numbers.len())?;
        let mut holders = vec![usize::MAX; count];
        numbers.iter().zip(elements.iter()).for_each(|(number, element)| holders[number] = element);
        Ok((!holders.contains(&usize::MAX)).then(|| Self::listed(holders)))
    }

    /// The inverse of numbers from zero up, if each digit of an element decides one digit of its number.
    fn inverse_by_digits(&self) -> Option<Self> {
        let mut digits = Vec::new();
        for (digit, place) in self.places() {
            let (spacing, positions) = sorted_positions(digit)?;
            digits.push((spacing, positions.times(place)));
        }
        digits.sort_by_key(|(spacing, _)| *spacing);
        let mut place = 1;
        for (spacing, elements) in &digits {
            if *spacing != place {
                return None;
            }
            place *= elements.len();
        }
        Some(Self::nested(digits.into_iter().rev().map(|(_, elements)| elements)))
    }
}
