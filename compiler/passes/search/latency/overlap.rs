//! A coarse model of the latency, which takes microseconds for any frame.
//!
//! It follows a few pixels of each stream. How much of its input a layer needs for each of them hardly depends on its
//! folding, so the timing model is asked that once. A layer then takes its input and gives its pixels at an even pace.

use std::rc::Rc;

use crate::analysis::fill;
use crate::design::Design;
use crate::network::{LayerId, Network};
use crate::passes::search::catalog::LayerOption;

/// The pixels that are followed on a stream, evenly spread from its first to its last.
const MOST_MARKS: usize = 48;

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
    pixels: usize,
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
            let pixels = network.layers[layer].output.rows;
            let marks = marks(pixels);
            let input = |link: usize| {
                let producer = producer(design, link);
                let offered = producer.map_or(&[][..], |producer| &stages[producer].marks);
                let shares = fill::shares_needed(design, block, link, &marks);
                Input { producer, needs: shares.into_iter().map(|share| need(share, offered)).collect() }
            };
            let inputs = design.links_into(block).map(input).collect();
            stages.push(Stage { pixels, marks, inputs });
        }
        Self { stages, outputs: network.outputs.iter().map(|output| output.layer).collect() }
    }

    /// With one of the `options` for each layer.
    pub fn latency(&self, options: &[Rc<LayerOption>]) -> i64 {
        // For each layer, the cycle in which it gives each of its marks.
        let mut times: Vec<[f64; MOST_MARKS + 1]> = vec![[0.0; MOST_MARKS + 1]; self.stages.len()];
        for (layer, (stage, option)) in self.stages.iter().zip(options).enumerate() {
            let intake = option.inputs.iter().map(|format| format.beats()).max().unwrap_or(0);
            // A layer that is as fast as its input, such as a pool, has done its work when that is in.
            let work = if option.cycles > intake { option.cycles } else { option.output.beats() } as f64;
            let mut ready = [0.0f64; MOST_MARKS];
            for Input { producer, needs } in &stage.inputs {
                let mut taken = 0.0f64;
                let mut share = 0.0;
                for (ready, need) in ready.iter_mut().zip(needs) {
                    let offered = producer.map_or(0.0, |producer| {
                        let earlier = times[producer][need.mark];
                        earlier + need.beyond * (times[producer][need.mark + 1] - earlier)
                    });
                    taken = offered.max(taken + (need.share - share) * intake as f64);
                    share = need.share;
                    *ready = ready.max(taken);
                }
            }
            let for_a_pixel = work / stage.pixels as f64;
            let mut time = 0.0;
            let mut done = 0.0;
            for (mark, &share) in stage.marks.iter().enumerate() {
                time = (ready[mark] + for_a_pixel).max(time + (share - done) * work);
                done = share;
                times[layer][mark] = time;
            }
        }
        let end = |&layer: &LayerId| times[layer][self.stages[layer].marks.len() - 1];
        self.outputs.iter().map(end).fold(0.0, f64::max) as i64
    }
}
