//! The operator of a layer that is only a requantizer.

use serde::{Deserialize, Serialize};

use super::lowering::{Context, Lowering};
use super::operator::{ChannelUse, Operator, Rows};
use crate::error::Result;
use crate::integer::Stream;
use crate::network::folding::Folding;
use crate::units::subgraph::Subgraph;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass;

impl Operator for Pass {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        Ok(operands[0].clone())
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        result.extend(operands[0].codes);
    }

    fn lowering<'a>(&'a self, _: &Context<'a>) -> Box<dyn Lowering + 'a> {
        Box::new(self)
    }

    fn finn_node(&self) -> Option<&'static str> {
        Some("Thresholding")
    }

    fn channel_use(&self) -> ChannelUse {
        ChannelUse::Channelwise
    }
}

impl Lowering for &Pass {
    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let plan = context.requantizer.as_ref().expect("a layer that only requantizes has a map");
        // No other unit sets a pace, so the requantizer takes a beat in every cycle.
        plan.units(context.demand(folding, folding.pe, 0), context.device)
    }

    fn requantizes(&self, _: &Context, _: Folding) -> bool {
        true
    }
}
