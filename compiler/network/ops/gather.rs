//! Reorders, repeats or drops pixels, by copying the one under a window of one tap.

use serde::{Deserialize, Serialize};

use super::lowering::{Context, Lowering};
use super::operator::{ChannelUse, Operator, Rows};
use super::windows::{Request, Windows};
use crate::error::Result;
use crate::integer::Stream;
use crate::integer::window::Window;
use crate::network::folding::Folding;
use crate::units::subgraph::Subgraph;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Gather {
    pub window: Window,
}

impl Operator for Gather {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        Ok(Stream { rows: self.window.pixels(), ..operands[0].clone() })
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        operands[0].for_each_patch(Some(&self.window), |pixel| result.extend(pixel));
    }

    fn lowering<'a>(&'a self, context: &Context<'a>) -> Box<dyn Lowering + 'a> {
        Box::new(GatherLowering { windows: Windows::new(&self.window, context.operands[0].rows) })
    }

    fn window(&self) -> Option<&Window> {
        Some(&self.window)
    }

    fn padding_code(&self) -> Option<i64> {
        Some(self.window.padding)
    }

    fn channel_use(&self) -> ChannelUse {
        ChannelUse::Channelwise
    }

    /// The padding's code follows the zero point of the operand.
    fn has_trained_constants(&self) -> bool {
        self.window.is_padded()
    }

    fn forget_trained_constants(&mut self) {
        self.window.padding = 0;
    }
}

struct GatherLowering {
    windows: Windows,
}

impl Lowering for GatherLowering {
    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let output = context.result_format(folding.pe);
        let request = Request::channelwise(folding, output.beats());
        Subgraph::of(Box::new(self.windows.line_buffer(context, request, 1, output)))
    }

    fn lower_abreast<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let pace = context.result_groups(folding.pixels).scaled(context.result_format(folding.pe).beats());
        let request = Request { word_channels: context.result.channels(), ..Request::channelwise(folding, pace) };
        self.windows.abreast(context, request)
    }
}
