//! Concatenates and selects channels.

use std::rc::Rc;

use num_integer::Integer;
use serde::{Deserialize, Serialize};

use super::lowering::{Context, Lowering};
use super::operator::{Operator, Rows};
use crate::bits::divisors;
use crate::error::Result;
use crate::integer::window::Window;
use crate::integer::{Separable, Stream};
use crate::network::folding::Folding;
use crate::units::Format;
use crate::units::line_buffer::{Banks, LineBuffer, Steering};
use crate::units::memory::RamStyle;
use crate::units::pick::{Join, StreamMux};
use crate::units::subgraph::Subgraph;

/// A whole row in one beat costs several LUTs a bit, with the gearboxes around it. Above this, a line buffer is cheaper.
const MOST_WIRED_BITS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pick {
    /// For each channel of the result, an operand and one of its channels.
    pub sources: Vec<(usize, usize)>,
}

impl Operator for Pick {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        let ranges = self.sources.iter().map(|&(operand, channel)| operands[operand].ranges[channel]).collect();
        let bits = operands.iter().map(|operand| operand.bits).fold(1, u32::max);
        Ok(Stream { rows: operands[0].rows, bits, ranges })
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        for row in 0..operands[0].codes.len() / operands[0].channels {
            for &(operand, channel) in &self.sources {
                let Rows { codes, channels } = operands[operand];
                result.push(codes[row * channels + channel]);
            }
        }
    }

    fn lowering<'a>(&'a self, context: &Context<'a>) -> Box<dyn Lowering + 'a> {
        let can_buffer = self.reorders_channels() && context.operands.len() == 1;
        let reordering = can_buffer.then(|| Reordering::new(&self.sources, &context.operands[0])).flatten();
        Box::new(PickLowering { sources: &self.sources, reordering })
    }

    fn reorders_channels(&self) -> bool {
        self.sources.iter().all(|&(operand, _)| operand == 0) && !self.sources.is_sorted_by(|a, b| a < b)
    }
}

/// A selection from one operand, as a line buffer sees it: each run of channels that stay together is a pixel.
struct Reordering {
    /// The operand, in rows of one run.
    runs: Stream,
    steering: Rc<Steering>,
}

impl Reordering {
    fn new(sources: &[(usize, usize)], operand: &Stream) -> Option<Self> {
        let channels: Vec<usize> = sources.iter().map(|&(_, channel)| channel).collect();
        let is_whole_run = |run: &[usize]| run[0].is_multiple_of(run.len()) && run.is_sorted_by(|a, b| a + 1 == *b);
        let mut lengths = divisors(channels.len().gcd(&operand.channels())).rev();
        let run = lengths.find(|&run| channels.chunks(run).all(is_whole_run)).unwrap_or(1);
        let starts = Separable::listed(channels.iter().step_by(run).map(|channel| channel / run));
        let pixels = Separable::nested([Separable::identity(operand.rows).times(operand.channels() / run), starts]);
        let window = Window::visiting(&pixels).ok()?;
        let runs = operand.regrouped(run);
        Some(Self { steering: Rc::new(Steering::new(window, runs.rows)), runs })
    }
}

struct PickLowering<'a> {
    sources: &'a [(usize, usize)],
    reordering: Option<Reordering>,
}

impl PickLowering<'_> {
    fn join(&self, context: &Context) -> Subgraph<'_> {
        let inputs = context.operands.iter().map(|operand| Format::of(operand, usize::MAX)).collect();
        Subgraph::of(Box::new(Join { picks: self.sources, inputs, output: context.result_format(usize::MAX) }))
    }

    /// Absent where a beat of `pe` channels would have to be taken apart.
    fn line_buffer<'s>(&'s self, context: &'s Context<'s>, pe: usize, ram_style: RamStyle) -> Option<LineBuffer<'s>> {
        let Reordering { runs, steering } = self.reordering.as_ref()?;
        runs.channels().is_multiple_of(pe).then(|| LineBuffer {
            steering: steering.clone(),
            input: Format::of(runs, pe),
            output: context.result_format(pe),
            groups: 1,
            ports: 1,
            banks: Banks::default(),
            held_pixels: steering.schedule.capacity,
            ram_style,
            is_loaded: false,
            device: context.device,
        })
    }
}

impl Lowering for PickLowering<'_> {
    /// Beat by beat where the lanes allow it, and otherwise a whole row at once.
    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let inputs = context.operands.iter().map(|operand| Format::of(operand, folding.pe)).collect();
        if let Some(mux) = StreamMux::new(self.sources, inputs, context.result_format(folding.pe)) {
            return Subgraph::of(Box::new(mux));
        }
        if folding.ram_style != RamStyle::Auto
            && let Some(buffer) = self.line_buffer(context, folding.pe, folding.ram_style)
        {
            return Subgraph::of(Box::new(buffer));
        }
        self.join(context)
    }

    /// The pixels come whole, so wires are all that it takes.
    fn lower_abreast<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let mut units = self.join(context);
        context.requantize(&mut units, folding);
        context.abreast(units, folding.pixels)
    }

    fn reordering_memory(&self, context: &Context, pe: usize) -> Option<RamStyle> {
        let row_bits = context.operands[0].channels().max(self.sources.len()) * context.result.bits as usize;
        let buffer = self.line_buffer(context, pe, RamStyle::Auto).filter(|_| row_bits > MOST_WIRED_BITS)?;
        Some(buffer.memory().chosen_style(context.device))
    }
}
