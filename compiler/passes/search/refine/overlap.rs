//! A coarse model of the latency, which takes microseconds for any frame.
//!
//! It follows a few pixels of each stream. How much of its input a layer needs for each of them hardly depends on its
//! folding, so the timing model is asked that once. A layer then takes its input and gives its pixels at an even pace.

use super::response::Response;
use crate::analysis::fill;
use crate::design::Design;
use crate::network::{LayerId, Network};

/// The pixels that are followed on a stream, evenly spread from its first to its last.
const MOST_MARKS: usize = 48;

/// The cycles in which a layer gives each of those pixels.
pub type Times = [f64; MOST_MARKS + 1];
pub const NO_TIMES: Times = [0.0; _];

/// What one of a layer's pixels needs of one input.
struct Need {
    /// The share of the input's frame.
    share: f64,
    /// The producer's mark at or before that share, and the part of the way to the next one.
    mark: usize,
    beyond: f64,
}

struct Input {
    /// An input port has none.
    producer: Option<LayerId>,
    /// For each of the layer's marks.
    needs: Vec<Need>,
}

struct Stage {
    /// The share of the frame that is done with each of the pixels that are followed.
    marks: Vec<f64>,
    inputs: Vec<Input>,
}

pub struct Overlap {
    stages: Vec<Stage>,
    outputs: Vec<LayerId>,
}

fn marks(pixels: usize) -> Vec<f64> {
    let count = pixels.min(MOST_MARKS);
    (0..count).map(|mark| (mark * (pixels - 1) / (count - 1).max(1) + 1) as f64 / pixels as f64).collect()
}

/// The layer whose stream a link carries, through any fork.
fn producer(design: &Design, link: usize) -> Option<LayerId> {
    let block = design.block_of(design.links[link].from)?;
    design.blocks[block].layer.or_else(|| producer(design, design.links_into(block).next()?))
}

fn need(share: f64, marks: &[f64]) -> Need {
    let mark = marks.partition_point(|&done| done <= share).saturating_sub(1);
    let beyond = marks.get(mark + 1).map_or(0.0, |next| ((share - marks[mark]) / (next - marks[mark])).max(0.0));
    Need { share, mark, beyond }
}

impl Overlap {
    /// From any `design` of the network.
    pub fn new(network: &Network, design: &Design) -> Self {
        let mut stages: Vec<Stage> = Vec::new();
        for block in 0..design.blocks.len() {
            let Some(layer) = design.blocks[block].layer else { continue };
            let marks = marks(network.frame(layer).rows);
            let input = |link: usize| {
                let producer = producer(design, link);
                let offered = producer.map_or(&[][..], |producer| &stages[producer].marks);
                let shares = fill::shares_needed(design, block, link, &marks);
                Input { producer, needs: shares.into_iter().map(|share| need(share, offered)).collect() }
            };
            let inputs = design.links_into(block).map(input).collect();
            stages.push(Stage { marks, inputs });
        }
        Self { stages, outputs: network.outputs.iter().map(|output| output.layer).collect() }
    }

    /// Works out a `layer`'s `times` from those of the layers before it. `response` is that of any layer.
    pub fn follow<'r>(&self, layer: usize, times: &mut [Times], response: impl Fn(usize) -> &'r Response) {
        let stage = &self.stages[layer];
        let own = response(layer);
        let mut ready = NO_TIMES;
        for Input { producer, needs } in &stage.inputs {
            let lag = own.lag_behind(producer.map(|producer| response(producer.0)));
            let taken = producer.map(|producer| paced(&times[producer], &self.stages[producer].marks, own.intake));
            for (ready, need) in ready.iter_mut().zip(needs) {
                let is_in = match &taken {
                    Some(taken) => taken[need.mark] + need.beyond * (taken[need.mark + 1] - taken[need.mark]),
                    None => need.share * own.intake - 1.0,
                };
                *ready = later(*ready, is_in + lag);
            }
        }
        times[layer] = paced(&ready, &stage.marks, own.work);
    }

    pub fn latency(&self, times: &[Times]) -> f64 {
        let end = |&layer: &LayerId| times[layer][self.stages[layer].marks.len() - 1];
        self.outputs.iter().map(end).fold(0.0, f64::max)
    }
}

/// Quicker than `f64::max`, which has to look for NaN.
fn later(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The `earliest` times of the `marks`, put off so that a frame takes at least so many `cycles` at an even pace.
fn paced(earliest: &Times, marks: &[f64], cycles: f64) -> Times {
    let mut times = NO_TIMES;
    let mut start = f64::NEG_INFINITY;
    for ((time, earliest), done) in times.iter_mut().zip(earliest).zip(marks) {
        start = later(start, earliest - done * cycles);
        *time = start + done * cycles;
    }
    times
}
