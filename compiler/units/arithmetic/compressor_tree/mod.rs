//! The compressor tree, which adds up a bit heap level by level until one word is left.

mod chains;
mod counters;
mod heap;
mod level;
mod senses;

use super::builder::Builder;
use super::circuit::{Row, Wire};
use crate::bits::bits_for;
use counters::{MERGING, Shape};
pub use heap::{BitHeap, Kind};
use level::Level;

/// The choices that differ from heap to heap, and are made by trying.
#[derive(Clone, Copy)]
pub struct Way {
    /// The rows of partial products in each running sum.
    chain_length: usize,
    /// Adders without a function or a carry in waste LUTs, and may save a level. Heaps up to this height get them.
    hasty_height: usize,
    counters: &'static [Shape],
}

impl Default for Way {
    fn default() -> Self {
        Self { chain_length: 1, hasty_height: 0, counters: MERGING[0] }
    }
}

/// A longer chain would save little, and take long.
const LONGEST_CHAIN: usize = 12;

/// Trying every order of the counters saves about 2% of the LUTs, and takes too long for larger matrices.
const MOST_BITS_FOR_ALL_COUNTERS: usize = 20_000;

struct Outcome {
    way: Way,
    /// Of a circuit that has the sum in its output.
    cycles: usize,
    /// In LUTs.
    price: f64,
}

impl BitHeap {
    fn outcome(&self, way: Way, circuit: &mut Builder) -> Outcome {
        let (cycles, price) = circuit.trial(|circuit| {
            let sum = self.for_trial().compress(way, circuit);
            circuit.cycles_for(&sum)
        });
        Outcome { way, cycles, price }
    }

    /// A cycle is worth a few LUTs.
    fn best(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Option<Outcome> {
        outcomes.into_iter().min_by_key(|outcome| outcome.cycles * self.width + outcome.price as usize)
    }

    /// The lengths of chain that are worth a trial: those that fill a few stages.
    fn chain_lengths(&self, circuit: &Builder) -> Vec<usize> {
        if !circuit.family().carry_chain.merges_logic {
            return vec![1];
        }
        let longest = self.gate_rows.len().clamp(1, LONGEST_CHAIN);
        let mut lengths = [1, 2, 3].map(|stages| longest.min(1 + stages * circuit.stage_levels())).to_vec();
        lengths.dedup();
        lengths
    }

    /// From the most frugal way to the hastiest, until one takes no more than `enough` cycles.
    fn outcomes(&self, enough: usize, circuit: &mut Builder) -> Vec<Outcome> {
        let merges_logic = circuit.family().carry_chain.merges_logic;
        let hasty_heights = &[0, 4, 6, usize::MAX][usize::from(!merges_logic)..];
        let chained = |chain_length| Way { chain_length, hasty_height: hasty_heights[0], ..Way::default() };
        let chains = self.chain_lengths(circuit).into_iter().map(|length| self.outcome(chained(length), circuit));
        let mut outcomes = Vec::from_iter(self.best(chains));
        for &hasty_height in &hasty_heights[1..] {
            // Without counters that merge, haste can also save LUTs.
            if merges_logic && outcomes.iter().any(|outcome| outcome.cycles <= enough) {
                break;
            }
            outcomes.push(self.outcome(Way { hasty_height, ..outcomes[0].way }, circuit));
        }
        outcomes
    }

    pub fn sum(self, circuit: &mut Builder) -> Row {
        let best = self.best(self.outcomes(0, circuit));
        self.sum_by(best.map(|best| best.way).unwrap_or_default(), circuit)
    }

    /// Sums with the fewest LUTs in the stages that the slowest needs anyway.
    pub fn sum_all(heaps: Vec<Self>, circuit: &mut Builder) -> Vec<Row> {
        let mut cycles = 0;
        let mut tried = Vec::new();
        for heap in &heaps {
            let outcomes = heap.outcomes(cycles, circuit);
            cycles = cycles.max(outcomes.iter().map(|outcome| outcome.cycles).min().unwrap_or(0));
            tried.push(outcomes);
        }
        let bits: usize = heaps.iter().map(|heap| heap.bits.len()).sum();
        let tries_more = circuit.family().carry_chain.merges_logic && bits <= MOST_BITS_FOR_ALL_COUNTERS;
        let other_counters = if tries_more { &MERGING[1..] } else { &[] };
        let sum = |(heap, mut outcomes): (Self, Vec<Outcome>)| {
            let ways = other_counters.iter().map(|&counters| Way { counters, ..Way::default() });
            outcomes.extend(ways.map(|way| heap.outcome(way, circuit)));
            let in_time = outcomes.into_iter().filter(|outcome| outcome.cycles <= cycles);
            let cheapest = in_time.min_by_key(|outcome| outcome.price as usize);
            heap.sum_by(cheapest.map(|outcome| outcome.way).unwrap_or_default(), circuit)
        };
        heaps.into_iter().zip(tried).map(sum).collect()
    }

    pub fn sum_by(mut self, way: Way, circuit: &mut Builder) -> Row {
        let products = std::mem::take(&mut self.products);
        let sum = self.compress(way, circuit);
        circuit.equate(&sum, products);
        sum
    }

    fn compress(mut self, way: Way, circuit: &mut Builder) -> Row {
        self.chain_rows(way.chain_length, circuit);
        self.bits.iter_mut().for_each(|bit| bit.level = circuit.level(bit.wire));
        let width = self.width;
        let most =
            self.bits.iter().try_fold(0u128, |most, bit| most.checked_add(1u128.checked_shl(bit.column as u32)?));
        self.width = most.map_or(width, |most| width.min(bits_for(most) as usize));
        let mut number = self.bits.iter().map(|bit| bit.level).min().unwrap_or(0);
        loop {
            let mut heights = vec![0; self.width];
            self.bits.iter().for_each(|bit| heights[bit.column] += 1);
            let Some(lowest) = heights.iter().position(|&height| height > 1) else { break };
            let is_last = heights[lowest] <= 3 && heights[lowest + 1..].iter().all(|&height| height <= 2);
            let is_hasty = heights.iter().all(|&height| height <= way.hasty_height);
            let mut level = Level::open(&mut self, circuit, number);
            if is_last {
                level.finish(lowest)
            } else {
                level.compress(way.counters, is_hasty)
            }
            level.close();
            number += 1;
        }
        let mut sum = vec![Wire::ZERO; width];
        for bit in &self.bits {
            sum[bit.column] = bit.wire;
            circuit.tally.gate_luts += usize::from(bit.kind.is_function());
        }
        circuit.built(sum)
    }
}
