//! Looks separable numbers up at separable indices.
//!
//! Each digit of the indices moves the index along some digits of the table. While those moves add up without a carry,
//! and each listed digit of the table is moved by one digit alone, the result has the digits of the indices.

use num_integer::Integer;

use super::{Digit, Separable};
use crate::error::Result;
use crate::integer::Range;
use crate::limits::LISTED_ELEMENTS;

/// How much longer than a list the digits that share it may be, for merging them to be the shorter way.
const MOST_GROWTH: usize = 64;

/// A digit of the indices.
struct Mover {
    digit: Digit,
    /// How far it moves the index along each digit of the table, the innermost first.
    reach: Vec<Range>,
    /// Whether each of its steps makes the same move.
    is_even: bool,
}

impl Mover {
    fn moves(&self, along: usize) -> bool {
        self.reach[along].span() > 0
    }
}

/// The `movers` from the first to the last that moves a digit of the table.
fn span_moving(movers: &[Mover], along: usize) -> std::ops::Range<usize> {
    let moves = |mover: &Mover| mover.moves(along);
    movers.iter().position(moves).unwrap_or(0)..movers.iter().rposition(moves).map_or(0, |last| last + 1)
}

/// A table, and the first of the indices into it.
struct Lookup<'a> {
    table: &'a Separable,
    first: i64,
}

impl Lookup<'_> {
    /// The positions of the table's digits at an offset from the first index, the innermost first.
    fn positions(&self, offset: i64) -> impl Iterator<Item = i64> {
        let index = (self.first + offset) as usize;
        self.table.places().map(move |(digit, place)| (index / place % digit.count()) as i64)
    }

    /// Cuts strides where they cross from one digit of the table to the next. The result has the innermost first.
    fn cut(&self, indices: &Separable) -> Vec<Digit> {
        let mut digits = Vec::new();
        for digit in indices.digits.iter().rev() {
            let &Digit::Strided { mut count, mut stride } = digit else {
                digits.push(digit.clone());
                continue;
            };
            for (_, place) in self.table.places() {
                let steps = place / place.gcd(&(stride.unsigned_abs() as usize));
                if (2..count).contains(&steps) && count.is_multiple_of(steps) {
                    digits.push(Digit::Strided { count: steps, stride });
                    count /= steps;
                    stride *= steps as i64;
                }
            }
            digits.push(Digit::Strided { count, stride });
        }
        digits
    }

    /// The reach of a stride whose every step is like its first.
    fn even_reach(&self, count: usize, stride: i64) -> Option<Vec<Range>> {
        let steps = self.positions(0).zip(self.positions(stride));
        let reach = |((first, second), (digit, _)): ((i64, i64), (&Digit, usize))| {
            let whole = (second - first) * (count as i64 - 1);
            (0..digit.count() as i64).contains(&(first + whole)).then(|| Range::around([0, whole]))
        };
        steps.zip(self.table.places()).map(reach).collect()
    }

    fn mover(&self, digit: Digit) -> Result<Mover> {
        if let Digit::Strided { count, stride } = digit
            && let Some(reach) = self.even_reach(count, stride)
        {
            return Ok(Mover { digit, reach, is_even: true });
        }
        LISTED_ELEMENTS.check(digit.count())?;
        let firsts: Vec<i64> = self.positions(0).collect();
        let mut reach = vec![Range::new(0, 0); firsts.len()];
        for term in digit.terms() {
            for ((reach, first), position) in reach.iter_mut().zip(&firsts).zip(self.positions(term)) {
                *reach = reach.union(Range::around([position - first]));
            }
        }
        Ok(Mover { digit, reach, is_even: false })
    }

    /// A digit of the table that the `movers` together could take past one of its ends.
    fn carrying(&self, movers: &[Mover]) -> Option<usize> {
        let mut digits = self.table.places().zip(self.positions(0)).enumerate();
        digits.position(|(along, ((digit, _), first))| {
            let low: i64 = movers.iter().map(|mover| mover.reach[along].low).sum();
            let high: i64 = movers.iter().map(|mover| mover.reach[along].high).sum();
            first + low < 0 || first + high >= digit.count() as i64
        })
    }

    fn listed_digits(&self) -> impl Iterator<Item = usize> {
        let digits = self.table.digits.iter().rev().enumerate();
        digits.filter(|(_, digit)| matches!(digit, Digit::Listed(_))).map(|(along, _)| along)
    }

    /// The listed digits of the table that several `movers` move.
    fn shared_lists(&self, movers: &[Mover]) -> Vec<usize> {
        self.listed_digits().filter(|&along| movers.iter().filter(|mover| mover.moves(along)).count() > 1).collect()
    }

    /// The digits of the `indices`, merged until `conflict` names no digit of the table.
    fn movers(&self, indices: &Separable, conflict: impl Fn(&[Mover]) -> Option<usize>) -> Result<Vec<Mover>> {
        let mut movers = self.cut(indices).into_iter().map(|digit| self.mover(digit)).collect::<Result<Vec<_>>>()?;
        while let Some(along) = conflict(&movers) {
            let span = span_moving(&movers, along);
            let digits = movers.drain(span.clone()).rev().map(|mover| mover.digit).collect();
            movers.insert(span.start, self.mover(Separable { start: 0, digits }.merged()?)?);
        }
        Ok(movers)
    }

    /// What a `mover` adds to the table's number.
    fn terms(&self, mover: &Mover) -> Result<Digit> {
        let start = self.table.signed_at(self.first as usize);
        let term = |offset: i64| self.table.signed_at((self.first + offset) as usize) - start;
        if mover.is_even && !self.listed_digits().any(|along| mover.moves(along)) {
            return Ok(Digit::Strided { count: mover.digit.count(), stride: term(mover.digit.term(1)) });
        }
        LISTED_ELEMENTS.check(mover.digit.count())?;
        Ok(Digit::Listed(mover.digit.terms().map(term).collect()))
    }

    fn numbers(&self, movers: &[Mover]) -> Result<Separable> {
        let digits = movers.iter().rev().map(|mover| self.terms(mover)).collect::<Result<_>>()?;
        Ok(Separable::new(self.table.signed_at(self.first as usize), digits))
    }
}

impl Separable {
    /// The numbers of the elements at the `indices`.
    pub fn gathered(&self, indices: &Self) -> Result<Self> {
        if indices.len() == 0 || self.is_identity(self.len()) {
            return Ok(indices.clone());
        }
        let lookup = Lookup { table: self, first: indices.start };
        let conflict = |movers: &[Mover]| lookup.carrying(movers).or_else(|| lookup.shared_lists(movers).pop());
        lookup.numbers(&lookup.movers(indices, conflict)?)
    }

    /// Two numbers for each of the `indices`, which together decide the number there. They stay short where `gathered`
    /// would have to merge distant digits that share a list: the second is the position in such lists.
    pub fn deciding(&self, indices: &Self) -> Result<[Self; 2]> {
        let lookup = Lookup { table: self, first: indices.start };
        let lengths: Vec<usize> = self.places().map(|(digit, _)| digit.count()).collect();
        let conflict = |movers: &[Mover]| {
            let is_near = |&along: &usize| {
                let merged: usize = movers[span_moving(movers, along)].iter().map(|own| own.digit.count()).product();
                merged <= MOST_GROWTH * lengths[along]
            };
            lookup.carrying(movers).or_else(|| lookup.shared_lists(movers).into_iter().find(is_near))
        };
        let movers = lookup.movers(indices, conflict)?;
        let shared = lookup.shared_lists(&movers);
        let mut unshared = Self { start: self.start, digits: Vec::new() };
        let mut positions = Self { start: 0, digits: Vec::new() };
        for (along, (digit, place)) in self.places().enumerate() {
            let count = digit.count();
            let is_shared = shared.contains(&along);
            unshared.digits.insert(0, if is_shared { Digit::constant(count) } else { digit.clone() });
            positions.digits.insert(0, Digit::Strided { count, stride: if is_shared { place as i64 } else { 0 } });
        }
        let through = |table: &Self| Lookup { table, first: indices.start }.numbers(&movers);
        Ok([through(&unshared)?, through(&positions)?])
    }

    /// Each number divided by `width`, and rounded down.
    pub fn quotients(&self, width: usize) -> Result<Self> {
        Self::rows(self.greatest() + 1, width).gathered(self)
    }

    pub fn remainders(&self, width: usize) -> Result<Self> {
        Self::columns(self.greatest() + 1, width).gathered(self)
    }
}
