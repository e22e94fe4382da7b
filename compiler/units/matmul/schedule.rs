//! The cycles that a product of two streams spends on each vector, and the timing rules that follow.

use crate::bits::{Bits, bits_for};
use crate::integer::matmul::{MatMul, Skips};
use crate::units::credit_queue::CreditQueue;
use crate::units::max_plus::{Events, Pattern, Timing};

/// The work on one vector.
#[derive(Clone, Copy, PartialEq)]
struct Work {
    /// The folds that are worked out. Each of the others takes one cycle.
    folds: usize,
    /// The cycles of such a fold.
    steps: usize,
}

pub struct Schedule<'a> {
    product: &'a MatMul,
    pe: usize,
    /// The beats of a vector.
    pub steps: usize,
    /// The output beats for a vector.
    pub folds: usize,
    /// The beats of a matrix.
    pub matrix_beats: usize,
    /// For each vector of a period of the skips.
    works: Vec<Work>,
}

impl<'a> Schedule<'a> {
    pub fn new(product: &'a MatMul, pe: usize, simd: usize) -> Self {
        let steps = product.terms.div_ceil(simd);
        let folds = product.outputs.div_ceil(pe);
        let matrix_beats =
            product.heads * if product.is_by_output { product.outputs * steps } else { product.terms * folds };
        // A vector takes no fewer cycles than it has beats.
        let work = |row: usize| Work {
            folds: product.wanted_outputs(row).div_ceil(pe),
            steps: product.needed_terms(row).div_ceil(simd).max(steps.div_ceil(folds)),
        };
        let mut schedule =
            Self { product, pe, steps, folds, matrix_beats, works: (0..product.period()).map(work).collect() };
        // Nothing is gained by waiting for the next matrix instead.
        if schedule.matrix_cycles() < matrix_beats {
            schedule.works.fill(Work { folds, steps });
        }
        schedule
    }

    fn fold_cycles(&self, work: Work) -> impl Iterator<Item = usize> {
        (0..self.folds).map(move |fold| if fold < work.folds { work.steps } else { 1 })
    }

    fn vector_cycles(&self, work: Work) -> usize {
        work.folds * work.steps + self.folds - work.folds
    }

    fn period_cycles(&self) -> usize {
        self.works.iter().map(|&work| self.vector_cycles(work)).sum()
    }

    pub fn matrix_cycles(&self) -> usize {
        self.period_cycles() * (self.product.vectors / self.works.len())
    }

    /// The fewest cycles from one output beat to the next.
    pub fn spacing(&self) -> usize {
        self.works.iter().map(|work| if work.folds < self.folds { 1 } else { work.steps }).min().unwrap_or(1)
    }

    /// The unit has a step in each cycle of its work.
    pub fn timing(&self, matrices: usize, queue: CreditQueue) -> Timing {
        let timing = Timing::with_steps(matrices * self.matrix_cycles());
        let timing = buffered(timing, Events::In(1), self.matrix_beats, &[self.matrix_cycles()]);
        let vector_cycles: Vec<usize> = self.works.iter().map(|&work| self.vector_cycles(work)).collect();
        let timing = buffered(timing, Events::In(0), self.steps, &vector_cycles);

        let last_steps = last_steps(self.works.iter().flat_map(|&work| self.fold_cycles(work)));
        let results = last_steps.len();
        let credits = last_steps.iter().zip(-(queue.credits as i64)..).map(|(&step, result)| (step as usize, result));
        let credit = Pattern::at_events(self.period_cycles(), results, credits);
        let start = Pattern::at_events(results, self.period_cycles(), last_steps.iter().copied().enumerate());
        queue.rules_by(timing, Events::Step, credit, start)
    }

    /// The bits of a word in the table `reaches`.
    pub fn reach_bits(&self) -> u32 {
        match self.product.skips {
            Some(Skips::Outputs(_)) => 2 * bits_for(self.folds as u128) + self.pe as u32,
            Some(Skips::Terms(_)) | None => bits_for(self.steps as u128),
        }
    }

    /// Appends a vector's word of that table.
    pub fn push_reach(&self, row: usize, word: &mut Bits) {
        let Some(Skips::Outputs(_)) = self.product.skips else {
            return word.push(self.works[row].steps as i128 - 1, self.reach_bits());
        };
        let wanted = self.product.wanted_outputs(row);
        for count in [self.works[row].folds - 1, wanted / self.pe] {
            word.push(count as i128, bits_for(self.folds as u128));
        }
        (0..self.pe).for_each(|lane| word.push((lane < wanted % self.pe).into(), 1));
    }
}

/// The number of the last step of each of some pieces of work, which take so many `cycles`.
fn last_steps(cycles: impl Iterator<Item = usize>) -> Vec<i64> {
    let ends = cycles.scan(-1, |last, cycles| {
        *last += cycles as i64;
        Some(*last)
    });
    ends.collect()
}

/// Adds the rules of a `pleat_double_buffer` with pages of so many `beats`, which are worked on for so many `cycles` in turn.
fn buffered(timing: Timing, input: Events, beats: usize, cycles: &[usize]) -> Timing {
    let pages = cycles.len();
    let period: usize = cycles.iter().sum();
    let last_steps = last_steps(cycles.iter().copied());
    let last_step =
        |page: i64| page.div_euclid(pages as i64) * period as i64 + last_steps[page.rem_euclid(pages as i64) as usize];
    let whole = (0..pages).map(|page| ((last_step(page as i64 - 1) + 1) as usize, ((page + 1) * beats) as i64 - 1));
    let free = (0..pages).map(|page| (page * beats, last_step(page as i64 - 2)));
    timing.wait(Events::Step, input, 1, Pattern::at_events(period, pages * beats, whole)).wait(
        input,
        Events::Step,
        1,
        Pattern::at_events(pages * beats, period, free),
    )
}
