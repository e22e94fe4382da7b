//! One or two streams that a gate weighs, element by element, as in the cell of an LSTM or a GRU.

use std::cell::OnceCell;

use super::lowering::{Context, Lowering};
use super::operator::{ChannelUse, Operator, Rows};
use crate::error::Result;
pub use crate::integer::gated_sum::GatedSum;
use crate::integer::gated_sum::extremes;
use crate::integer::{Range, Stream};
use crate::network::folding::Folding;
use crate::units::Format;
use crate::units::gated_sum::{self, Lane};
use crate::units::requant::Demand;
use crate::units::serial_gated_sum::SerialGatedSum;
use crate::units::subgraph::Subgraph;

/// With `simd: 1` the layer takes a bit at a time, and it and its requantizer may take so many cycles for a beat. As
/// the greatest `simd`, it also tells the search when there is time for that. Any other `simd` takes all bits at once.
const SERIAL_CYCLES: usize = 32;

impl Operator for GatedSum {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        let ranges: Vec<Range> = operands.iter().map(Stream::range).collect();
        let (low, high) = extremes(&ranges, |codes| self.at(codes));
        Ok(Stream::new(operands[0].rows, vec![Range::of_codes(low, high)?; operands[0].channels()]))
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        let mut codes = vec![0; operands.len()];
        for element in 0..operands[0].codes.len() {
            codes.iter_mut().zip(operands).for_each(|(code, operand)| *code = operand.codes[element]);
            result.push(self.at(&codes) as i64);
        }
    }

    fn lowering<'a>(&'a self, _: &Context<'a>) -> Box<dyn Lowering + 'a> {
        Box::new(GatedSumLowering { gated_sum: self, lane: OnceCell::new() })
    }

    fn max_simd(&self) -> Option<usize> {
        Some(SERIAL_CYCLES)
    }

    fn takes_requantizer(&self) -> bool {
        true
    }

    fn finn_node(&self) -> Option<&'static str> {
        (!self.has_products() && self.direct.weights.len() == 1).then_some("AddStreams")
    }

    fn channel_use(&self) -> ChannelUse {
        ChannelUse::Channelwise
    }
}

struct GatedSumLowering<'a> {
    gated_sum: &'a GatedSum,
    lane: OnceCell<Lane>,
}

fn inputs(context: &Context, folding: Folding) -> Vec<Format> {
    (0..context.operands.len()).map(|operand| context.operand_format(operand, folding.pe)).collect()
}

impl GatedSumLowering<'_> {
    fn serial(&self, context: &Context, folding: Folding) -> Option<SerialGatedSum<'_>> {
        let unit = SerialGatedSum {
            gated_sum: self.gated_sum,
            inputs: inputs(context, folding),
            output: context.result_format(folding.pe),
        };
        Some(unit).filter(|unit| folding.simd == 1 && unit.beat_cycles() <= SERIAL_CYCLES)
    }
}

impl Lowering for GatedSumLowering<'_> {
    fn lower_requantized<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let mut units = self.lower(context, folding);
        match context.requantizer.as_ref().zip(self.serial(context, folding)) {
            Some((plan, serial)) => {
                let demand = context.demand(folding, serial.output.lanes, serial.output.beats() * SERIAL_CYCLES);
                units.append(plan.units(Demand { is_steady: true, ..demand }, context.device));
            }
            None => context.requantize(&mut units, folding),
        }
        units
    }

    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        if let Some(serial) = self.serial(context, folding) {
            return Subgraph::of(Box::new(serial));
        }
        let Context { operands, result, device, .. } = context;
        let lane = self.lane.get_or_init(|| Lane::new(self.gated_sum, operands, result.bits, device));
        let inputs = inputs(context, folding);
        let feeds_port = context.feeds_port && context.requantizer.is_none();
        Subgraph::of(Box::new(gated_sum::GatedSum::new(
            lane,
            inputs,
            context.result_format(folding.pe),
            feeds_port,
            device,
        )))
    }
}
