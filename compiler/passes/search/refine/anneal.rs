//! The walk from sketch to sketch, which takes worse ones ever less readily.
//!
//! It may cross the limits, at the penalties of an augmented Lagrangian. A limit that is often crossed gets dearer, so
//! the walk stays near the designs that use up all that is scarce.

use fastrand::Rng;

use super::aim::{Excesses, Judge, Objective, Totals};
use super::menu::Pick;
use super::moves;
use super::sketch::Model;

/// The moves at one temperature, for each layer.
const STAGE_MOVES: usize = 6;
/// The latency depends on the pace of all layers together, so it takes a longer walk.
const STAGE_MOVES_FOR_LATENCY: usize = 48;
/// The penalty's curvature, times the temperature.
const STIFFNESS: f64 = 0.02;
/// The share of the penalty's slope by which a multiplier follows it in each stage.
const ADAPTATION: f64 = 0.15;

/// Temperatures are in the score of an average layer.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub first_temperature: f64,
    pub last_temperature: f64,
    pub stages: usize,
}

/// What it has learnt of the limits carries over from one walk to the next.
pub struct Annealer {
    rng: Rng,
    /// What all of each limit is worth, in score.
    multipliers: Excesses,
    stage_moves: usize,
}

impl Annealer {
    pub fn new(objective: Objective) -> Self {
        let stage_moves = if objective == Objective::Latency { STAGE_MOVES_FOR_LATENCY } else { STAGE_MOVES };
        // A fixed seed, so that the same command gives the same design.
        Self { rng: Rng::with_seed(0), multipliers: Excesses::default(), stage_moves }
    }

    fn energy(&self, judge: &Judge, totals: &Totals, curvature: f64) -> f64 {
        let penalty = |(excess, multiplier): (f64, f64)| {
            let slope = (multiplier + curvature * excess).max(0.0);
            slope * slope / (2.0 * curvature)
        };
        judge.score(totals) + judge.excesses(totals).into_iter().zip(self.multipliers).map(penalty).sum::<f64>()
    }

    /// The best of the sketches that it comes across.
    pub fn walk(&mut self, model: &Model, judge: &Judge, start: Vec<Pick>, schedule: Schedule) -> (Vec<Pick>, Totals) {
        let layers = start.len();
        let mut present = model.sketch(start);
        let mut totals = model.totals(&present);
        let mut moved = present.clone();
        let mut best = (present.picks.clone(), totals);
        let mut best_rank = judge.rank(&totals);
        let cooling = schedule.last_temperature / schedule.first_temperature;
        for stage in 0..schedule.stages {
            let progress = stage as f64 / schedule.stages as f64;
            let temperature = schedule.first_temperature * libm::pow(cooling, progress) / layers as f64;
            let curvature = STIFFNESS / temperature;
            for (multiplier, excess) in self.multipliers.iter_mut().zip(judge.excesses(&totals)) {
                *multiplier = (*multiplier + ADAPTATION * curvature * excess).max(0.0);
            }
            let mut energy = self.energy(judge, &totals, curvature);
            for _ in 0..self.stage_moves * layers {
                let first = moves::make(model, &mut moved, &mut self.rng);
                model.time_from(&mut moved, first);
                let new_totals = model.totals(&moved);
                let rank = judge.rank(&new_totals);
                if rank < best_rank {
                    best_rank = rank;
                    best = (moved.picks.clone(), new_totals);
                }
                let new_energy = self.energy(judge, &new_totals, curvature);
                if new_energy <= energy - temperature * libm::log(self.rng.f64()) {
                    present.copy_from(&moved, first);
                    totals = new_totals;
                    energy = new_energy;
                } else {
                    moved.copy_from(&present, first);
                }
            }
        }
        best
    }
}
