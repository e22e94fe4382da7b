//! The matrix-vector unit (`pleat_matvec`).

use num_integer::Integer;

use super::dot::Dot;
use super::instance::{Bank, Instance};
use super::memory::{Memory, RamStyle};
use super::results::Results;
use super::rules::{Events, Pattern, Timing};
use super::{Format, Unit};
use crate::network::{Matrix, Stream};
use crate::target::{Device, Resources};

pub struct MatVec<'a> {
    pub matrix: &'a Matrix,
    pub result: &'a Stream,
    pub code_bits: u32,
    pub idle_code: i64,
    pub pe: usize,
    pub simd: usize,
    /// A vector comes in folds of this many of a group's channels, each fold with all its taps.
    pub fold_channels: usize,
    pub dot: Dot,
    pub ram_style: RamStyle,
}

/// The groups that share one vector: the fewest whose outputs fill whole folds.
pub fn groups_per_vector(matrix: &Matrix, pe: usize) -> usize {
    (pe / pe.gcd(&(matrix.outputs() / matrix.groups))).min(matrix.groups)
}

impl MatVec<'_> {
    fn groups(&self) -> usize {
        groups_per_vector(self.matrix, self.pe)
    }

    fn group_outputs(&self) -> usize {
        self.matrix.outputs() / self.matrix.groups
    }

    fn steps(&self) -> usize {
        self.matrix.terms().div_ceil(self.simd)
    }

    fn folds(&self) -> usize {
        self.matrix.outputs().div_ceil(self.pe)
    }

    fn passes(&self) -> usize {
        (self.groups() * self.group_outputs()).div_ceil(self.pe)
    }

    /// For each pixel.
    fn vectors(&self) -> usize {
        self.matrix.groups.div_ceil(self.groups())
    }

    fn is_buffered(&self) -> bool {
        self.steps() > 1 && self.passes() > 1
    }

    fn results(&self) -> Results {
        Results::new(self.dot.cycles() + 1, self.steps())
    }

    fn weight_memory(&self) -> Memory {
        Memory::rom(self.steps() * self.folds(), self.pe * self.simd * self.dot.weight_bits as usize)
            .styled(self.ram_style)
    }

    fn bias_memory(&self) -> Memory {
        Memory::rom(self.folds(), self.outputs()[0].width())
    }

    fn buffer(&self) -> Memory {
        Memory::ram(2 * self.steps(), self.inputs()[0].width())
    }

    /// For each position in a vector, the index of its weight in a row of the matrix.
    fn columns(&self) -> Vec<usize> {
        let (terms, taps) = (self.matrix.terms(), self.matrix.taps());
        let column = |position: usize| {
            let (fold, within) = position.div_rem(&(taps * self.fold_channels));
            let (tap, lane) = within.div_rem(&self.fold_channels);
            tap * (terms / taps) + fold * self.fold_channels + lane
        };
        (0..terms).map(column).collect()
    }

    /// The bias, less all that the dot product adds beyond the true products.
    fn start_value(&self, output: usize) -> i128 {
        let output = output.min(self.matrix.outputs() - 1);
        let lifts: i128 = self.matrix.row(output).iter().map(|&weight| self.dot.lift(weight.into())).sum();
        let (idle, idle_lanes) = (self.dot.idle_weight(), self.steps() * self.simd - self.matrix.terms());
        i128::from(self.matrix.biases[output])
            - lifts
            - idle_lanes as i128 * (i128::from(idle * self.idle_code) + self.dot.lift(idle))
    }
}

impl Unit for MatVec<'_> {
    fn role(&self) -> &'static str {
        "matvec"
    }

    /// An element is one code from each of the vector's groups.
    fn inputs(&self) -> Vec<Format> {
        let bits = self.code_bits * self.groups() as u32;
        vec![Format { rows: self.result.rows * self.vectors(), channels: self.matrix.terms(), lanes: self.simd, bits }]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![Format::of(self.result, self.pe)]
    }

    fn cycles(&self) -> usize {
        self.result.rows * self.steps() * self.folds()
    }

    /// The steps are the last cycles of the folds.
    fn timing(&self) -> Timing {
        let (folds, beats, results) = (self.folds(), self.vectors() * self.steps(), self.results());
        let (steps, passes, vectors) = (self.steps() as i64, self.passes() as i64, self.vectors() as i64);
        let first_fold = |vector: i64| vector.div_euclid(vectors) * folds as i64 + vector.rem_euclid(vectors) * passes;
        let at_step = |step: i64, awaited: &dyn Fn(i64) -> i64| {
            Pattern::new(beats, folds, |beat| (beat % steps == step).then(|| awaited(beat / steps)))
        };
        let whole_vector =
            Pattern::new(folds, beats, |fold| (fold % passes == 0).then(|| (fold / passes + 1) * steps - 1));
        let timing = results
            .rules(Timing::with_steps(self.result.rows * folds), Events::Step)
            .wait(Events::Step, Events::Step, self.steps(), Pattern::lagging(1))
            .wait(Events::Step, Events::In(0), self.is_buffered().into(), whole_vector);
        if self.is_buffered() {
            return timing.wait(Events::In(0), Events::Step, 1, at_step(0, &|vector| first_fold(vector - 1) - 1));
        }
        timing.wait(Events::In(0), Events::Step, 1, at_step(0, &|vector| first_fold(vector) - 1)).wait(
            Events::In(0),
            Events::Out(0),
            1,
            at_step(steps - 1, &|vector| first_fold(vector) - results.credits as i64),
        )
    }

    fn cost(&self, device: &Device) -> Resources {
        let (input, output, weights) = (self.inputs()[0], self.outputs()[0], self.weight_memory());
        let vectors =
            if self.is_buffered() { self.buffer().cost(device) } else { Resources::logic(0.0, input.width() as f64) };
        let prefetch = Resources::logic(0.0, if weights.is_block(device) { weights.width as f64 } else { 0.0 });
        let sum_bits = f64::from(output.bits);
        let accumulator =
            if self.steps() > 1 { Resources::logic(1.7 * sum_bits, sum_bits) } else { Resources::logic(sum_bits, 0.0) };
        let choices = self.groups().min(self.passes()) - 1;
        let group_selection = Resources::logic(0.5 * (choices * self.simd * self.code_bits as usize) as f64, 0.0);
        let counters = (weights.depth as f64).log2();
        (self.dot.cost(device) + accumulator + group_selection) * self.pe
            + weights.cost(device)
            + prefetch
            + self.bias_memory().cost(device)
            + vectors
            + self.results().cost(output.width(), device)
            + Resources::logic(10.0 + 6.0 * counters, 10.0 + 3.0 * counters + 2.0 * self.dot.cycles() as f64)
    }

    fn instance(&self, device: &Device) -> Instance {
        let (columns, steps, idle) = (self.columns(), self.steps(), self.dot.idle_weight());
        let rows: Vec<&[i32]> = self.matrix.weights.chunks(columns.len()).collect();
        let weights = Bank::new(self.weight_memory(), device, |address, word| {
            let (fold, step) = address.div_rem(&steps);
            for row in (fold * self.pe..(fold + 1) * self.pe).map(|output| rows.get(output)) {
                for column in (step * self.simd..(step + 1) * self.simd).map(|position| columns.get(position)) {
                    self.dot.encode(row.zip(column).map_or(idle, |(row, &column)| row[column].into()), word);
                }
            }
        });
        let biases = Bank::new(self.bias_memory(), device, |fold, word| {
            (fold * self.pe..(fold + 1) * self.pe)
                .for_each(|output| word.push(self.start_value(output), self.result.bits));
        });
        let instance = Instance::of("matvec")
            .numbers([
                ("PE", self.pe),
                ("SIMD", self.simd),
                ("STEPS", self.steps()),
                ("LAST_LANES", self.inputs()[0].last_lanes()),
                ("PASSES", self.passes()),
                ("FOLDS", self.folds()),
                ("GROUPS", self.groups()),
                ("GROUP_OUTPUTS", self.group_outputs()),
                ("CODE_BITS", self.code_bits as usize),
                ("SUM_BITS", self.result.bits as usize),
                ("BUFFERED", self.is_buffered().into()),
                ("BUFFER_BLOCK", self.buffer().is_block(device).into()),
                ("PREFETCH", weights.is_block.into()),
                ("CREDITS", self.results().credits),
            ])
            .sized("IDLE_CODE", self.idle_code, self.code_bits);
        self.dot.configure(instance).rom("weights", weights).rom("biases", biases)
    }
}
