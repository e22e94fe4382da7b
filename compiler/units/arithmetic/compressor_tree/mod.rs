//! The compressor tree, which adds up a bit heap level by level until one word is left.

mod chains;
mod counters;
mod heap;
mod level;

use super::builder::Builder;
use super::circuit::{Row, Wire};
use crate::bits::bits_for;
pub use heap::{BitHeap, Kind};
use level::Level;

/// The choices that differ from heap to heap, and are made by trying.
#[derive(Clone, Copy)]
pub struct Way {
    /// The rows of partial products in each running sum.
    chain_length: usize,
    /// Adders without a function or a carry in waste LUTs, and may save a level. Heaps up to this height get them.
    hasty_height: usize,
}

impl Default for Way {
    fn default() -> Self {
        Self { chain_length: 1, hasty_height: 0 }
    }
}

/// A longer chain would save little, and take long.
const LONGEST_CHAIN: usize = 12;

pub struct Outcome {
    pub way: Way,
    /// Of a circuit that has the sum in its output.
    pub cycles: usize,
    /// In LUTs.
    pub price: f64,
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

    pub fn outcomes(&self, circuit: &mut Builder) -> Vec<Outcome> {
        let merges_logic = circuit.family().carry_chain.merges_logic;
        let hasty_heights = &[0, 4, 6, usize::MAX][usize::from(!merges_logic)..];
        let chained = |chain_length| Way { chain_length, hasty_height: hasty_heights[0] };
        let chains = self.chain_lengths(circuit).into_iter().map(|length| self.outcome(chained(length), circuit));
        let best = self.best(chains).expect("there is always a choice");
        // Haste can only save cycles.
        let hastier = hasty_heights[1..].iter().filter(|_| best.cycles > 0 || !merges_logic);
        let ways: Vec<Way> = hastier.map(|&hasty_height| Way { hasty_height, ..best.way }).collect();
        [best].into_iter().chain(ways.into_iter().map(|way| self.outcome(way, circuit))).collect()
    }

    pub fn sum(self, circuit: &mut Builder) -> Row {
        let best = self.best(self.outcomes(circuit));
        self.sum_by(best.map(|best| best.way).unwrap_or_default(), circuit)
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
                level.compress(is_hasty)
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
