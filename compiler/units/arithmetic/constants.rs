//! Sums of inputs with constant weights, as shifts and adds.

use super::builder::Builder;
use super::circuit::{Row, inverse};
use super::compressor_tree::{BitHeap, Way};
use super::formula::{number, unsigned};
use super::sharing::{Pair, Term, share};
use crate::bits::bits_for;
use crate::integer::Range;
use crate::target::Family;

/// Each round of sharing can add a level to the pipeline, and saves less than the one before.
const ROUNDS: usize = 2;

/// `constant + Σ weight · input`, modulo 2^`width`.
pub struct Sum {
    pub weights: Vec<(usize, i128)>,
    pub constant: i128,
    pub width: u32,
}

/// An unsigned word, whose value is that of its terms plus `offset`.
struct Word {
    row: Row,
    low: i128,
    high: i128,
    offset: i128,
}

impl Word {
    fn all_ones(&self) -> i128 {
        (1 << self.row.len()) - 1
    }

    /// The least and the greatest that a term of this word puts on a heap.
    fn bounds(&self, term: Term) -> [i128; 2] {
        let inverted = [self.all_ones() - self.high, self.all_ones() - self.low];
        (if term.is_negative { inverted } else { [self.low, self.high] }).map(|bound| bound << term.shift)
    }

    /// Returns what the heap gets beyond the term's value.
    fn add_to(&self, heap: &mut BitHeap, term: Term) -> i128 {
        let row = if term.is_negative { inverse(&self.row) } else { self.row.clone() };
        heap.add(&row, term.shift.into());
        (if term.is_negative { self.all_ones() - self.offset } else { self.offset }) << term.shift
    }
}

/// The fewest signed powers of two that make up `weight`.
fn signed_digits(word: usize, mut weight: i128) -> impl Iterator<Item = Term> {
    std::iter::from_fn(move || {
        let shift = (weight != 0).then(|| weight.trailing_zeros() as u8)?;
        // Three is two and one, which needs no inverse and one column less than four less one.
        let is_negative = if (weight >> shift).abs() == 3 { weight < 0 } else { weight >> shift & 3 == 3 };
        weight -= if is_negative { -1 } else { 1 } << shift;
        Some(Term { word: word as u32, shift, is_negative })
    })
}

fn pair_bounds(words: &[Word], pair: Pair) -> [i128; 2] {
    let [first, second] = pair.map(|term| words[term.word as usize].bounds(term));
    [first[0] + second[0], first[1] + second[1]]
}

/// In hundredths of a LUT.
fn gain(words: &[Word], pair: Pair, uses: usize, family: &Family) -> i64 {
    let widths = pair.map(|term| words[term.word as usize].row.len() as i64);
    let ends = [0, 1].map(|term| widths[term] + i64::from(pair[term].shift));
    let start = i64::from(pair[0].shift.max(pair[1].shift));
    let width = i64::from(bits_for(pair_bounds(words, pair)[1] as u128));
    let adder_end = if family.carry_chain.merges_logic { ends[0].min(ends[1]) } else { width };
    let saved_bits = uses as i64 * (widths[0] + widths[1] - width);
    saved_bits * family.compressed_bit_price - 100 * (adder_end - start).max(1)
}

fn shared_word(words: &[Word], pair: Pair, circuit: &mut Builder) -> Word {
    let [low, high] = pair_bounds(words, pair);
    let mut heap = BitHeap::new(bits_for(high as u128));
    let offset = pair.iter().map(|&term| words[term.word as usize].add_to(&mut heap, term)).sum();
    let row = heap.sum_by(Way::default(), circuit);
    Word { row, low, high, offset }
}

/// A heap for each sum.
pub fn heaps(circuit: &mut Builder, inputs: &[(Row, Range)], sums: &[Sum]) -> Vec<BitHeap> {
    let word = |(row, range): &(Row, Range)| {
        let row = row[..bits_for(range.high as u128) as usize].to_vec();
        Word { row, low: range.low.into(), high: range.high.into(), offset: 0 }
    };
    let mut words: Vec<Word> = inputs.iter().map(word).collect();
    let is_constant = |input: usize| inputs[input].1.span() == 0;
    let digits = |sum: &Sum| {
        let varying = sum.weights.iter().filter(|(input, _)| !is_constant(*input));
        varying.flat_map(|&(input, weight)| signed_digits(input, weight)).collect()
    };
    let mut terms: Vec<Vec<Term>> = sums.iter().map(digits).collect();
    for _ in 0..ROUNDS {
        for pair in share(&mut terms, words.len(), |pair, uses| gain(&words, pair, uses, circuit.family())) {
            words.push(shared_word(&words, pair, circuit));
        }
    }
    let heap = |(sum, terms): (&Sum, Vec<Term>)| {
        let mut heap = BitHeap::new(sum.width);
        let constants = sum.weights.iter().filter(|(input, _)| is_constant(*input));
        let constant = sum.constant + constants.map(|&(input, weight)| weight * words[input].low).sum::<i128>();
        let varying = sum.weights.iter().filter(|&&(input, weight)| weight != 0 && !is_constant(input));
        let products = varying.map(|&(input, weight)| [unsigned(&words[input].row, 0), number(weight)]);
        heap.add_as(products.chain([[number(constant), number(1)]]).collect(), |heap| {
            let excess: i128 = terms.into_iter().map(|term| words[term.word as usize].add_to(heap, term)).sum();
            heap.add_constant(constant - excess);
        });
        heap
    };
    sums.iter().zip(terms).map(heap).collect()
}

pub fn add_up(circuit: &mut Builder, inputs: &[(Row, Range)], sums: &[Sum]) -> Vec<Row> {
    BitHeap::sum_all(heaps(circuit, inputs, sums), circuit)
}
