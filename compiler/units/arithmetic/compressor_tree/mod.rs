//! The compressor tree, which adds up a bit heap level by level until one word is left.

mod heap;
mod level;

use super::builder::Builder;
use super::circuit::{Row, Wire};
use crate::bits::bits_for;
pub use heap::{BitHeap, Kind};
use level::Level;

/// The choices that differ from heap to heap, and are made by trying.
#[derive(Clone, Copy, Default)]
pub struct Way {
    /// An adder without a carry in wastes a LUT, and may save a level. Heaps up to this height get such adders.
    hasty_height: usize,
    /// Rows of functions are added to running sums for so many levels after the first. Only the row that starts a sum
    /// needs LUTs of its own.
    chained_levels: usize,
}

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
            let sum = self.clone().sum_by(way, circuit);
            circuit.cycles_for(&sum)
        });
        Outcome { way, cycles, price }
    }

    /// A cycle is worth a few LUTs.
    fn best(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Option<Outcome> {
        outcomes.into_iter().min_by_key(|outcome| outcome.cycles * self.width + outcome.price as usize)
    }

    /// The lengths of chain that are worth a trial: short ones, and those that fill one stage or two.
    fn chain_choices(&self, circuit: &Builder) -> Vec<usize> {
        if !circuit.family().carry_chain.merges_logic {
            return vec![0];
        }
        let most = self.gate_rows.iter().max().map_or(0, |rows| rows.saturating_sub(2));
        let stage_levels = circuit.stage_levels();
        let mut choices = [1, stage_levels, 2 * stage_levels].map(|levels| most.min(levels.min(8) - 1)).to_vec();
        choices.dedup();
        choices
    }

    pub fn outcomes(&self, circuit: &mut Builder) -> Vec<Outcome> {
        let chained = |chained_levels| Way { hasty_height: 3, chained_levels };
        let chains = self.chain_choices(circuit).into_iter().map(|levels| self.outcome(chained(levels), circuit));
        let best = self.best(chains).expect("there is always a choice");
        let hastier = [6, usize::MAX].map(|hasty_height| self.outcome(Way { hasty_height, ..best.way }, circuit));
        [best].into_iter().chain(hastier).collect()
    }

    pub fn sum(self, circuit: &mut Builder) -> Row {
        let best = self.best(self.outcomes(circuit));
        self.sum_by(best.map(|best| best.way).unwrap_or_default(), circuit)
    }

    /// The first level adds two rows for each running sum, and every later one another.
    fn chain(&mut self, chained_levels: usize) {
        for bit in self.bits.iter_mut().filter(|bit| bit.kind == Kind::Gate) {
            let sums = self.gate_rows[bit.start].div_ceil(chained_levels + 2);
            bit.level += (bit.rank / sums).saturating_sub(1);
        }
    }

    pub fn sum_by(mut self, way: Way, circuit: &mut Builder) -> Row {
        self.bits.iter_mut().for_each(|bit| bit.level = circuit.level(bit.wire));
        self.chain(way.chained_levels);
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
            circuit.tally.gate_luts += usize::from(matches!(bit.kind, Kind::Pair | Kind::Gate));
        }
        circuit.built(sum)
    }
}
