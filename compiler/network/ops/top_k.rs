//! The indices of a row's greatest codes, greatest first. The lowest index wins a tie.

use serde::{Deserialize, Serialize};

use super::lowering::{Context, Lowering};
use super::operator::{Operator, ReloadBounds, Rows};
use crate::error::Result;
use crate::integer::{Range, Stream};
use crate::network::folding::Folding;
use crate::network::host::top_indices;
use crate::units::subgraph::Subgraph;
use crate::units::topk;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TopK {
    pub k: usize,
}

impl Operator for TopK {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        let classes = Range::new(0, operands[0].channels() as i64 - 1);
        Ok(Stream::new(operands[0].rows, vec![classes; self.k]))
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        for row in operands[0].codes.chunks(operands[0].channels) {
            result.extend(top_indices(row, self.k).into_iter().map(|index| index as i64));
        }
    }

    fn lowering<'a>(&'a self, _: &Context<'a>) -> Box<dyn Lowering + 'a> {
        Box::new(self)
    }

    fn max_pe(&self, operand_channels: usize, _: usize) -> usize {
        operand_channels
    }

    fn copies_per_lane(&self) -> usize {
        self.k
    }

    fn finn_node(&self) -> Option<&'static str> {
        Some("LabelSelect")
    }

    fn ranks(&self) -> bool {
        true
    }

    /// An index is as wide whatever the scores are.
    fn reload_bounds(&self, _: &[Stream]) -> ReloadBounds {
        ReloadBounds { factors: None, result_bits: 0 }
    }
}

impl Lowering for &TopK {
    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let input = context.operand_format(0, folding.pe);
        Subgraph::of(Box::new(topk::TopK::new(input, context.result_format(self.k), context.device)))
    }
}
