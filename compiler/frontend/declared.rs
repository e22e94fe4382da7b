//! The types that a model declares. Hardware that is to run a retrained model is sized by them, and not by the
//! values that this model reaches.

use super::builder::Builder;
use super::constant::Constant;
use super::lattice;
use crate::error::Result;
use crate::integer::weight_set::WeightSet;
use crate::integer::window::Window;
use crate::integer::{Classes, Range};
use crate::network::StreamId;
use crate::network::function::{Activation, Function, Step};

/// A wider type, such as that of a cast, says nothing of the values.
const MAX_SPAN: i64 = 1 << 17;

fn between(low: f64, high: f64) -> Option<WeightSet> {
    (low <= high && high - low < MAX_SPAN as f64).then(|| WeightSet::spanning(Range::new(low as i64, high as i64)))
}

/// The whole numbers that a constant can stand on once one of the `chains` has mapped each of its elements.
pub fn after(constant: &Constant, chains: &[Vec<Step>]) -> Option<WeightSet> {
    let is_whole = || constant.values.iter().all(|&value| lattice::whole(value).is_some());
    let step = |set: Option<WeightSet>, step: &Step| match (step, set.map(|set| set.range)) {
        (Step::Round { low, high, .. }, _) => between(*low, *high),
        (Step::Count(thresholds), _) => (thresholds.len() == 1).then_some(WeightSet::BIPOLAR),
        (Step::Clip { low, high }, Some(range)) if chains.len() == 1 && is_whole() => {
            between(low.max(range.low as f64), high.min(range.high as f64))
        }
        // Another training gives another zero point.
        (Step::Affine { scale: 1.0, offset }, Some(range)) if *offset != 0.0 => {
            Some(WeightSet::spanning(Range::new(-range.span(), range.span())))
        }
        _ => set,
    };
    let first = constant.declared.or_else(|| constant.scalar.limits().and_then(|(low, high)| between(low, high)));
    chains.iter().map(|chain| chain.iter().fold(first, step)).reduce(|a, b| Some(a?.union(b?)))?
}

/// By its operators alone. One model's scales may keep its values clear of the dip.
pub fn may_dip(function: &Function) -> bool {
    function.0.iter().any(|step| match step {
        Step::Both(..) | Step::Table(_) => true,
        Step::Activation(Activation::Sin | Activation::Cos | Activation::Tan | Activation::Cosh) => true,
        Step::Activation(Activation::Leaky(slope)) => *slope < 0.0,
        Step::Activation(Activation::Power(exponent)) => exponent % 2.0 == 0.0,
        _ => false,
    })
}

impl Builder {
    /// A class for each set of a pixel's taps that lie in the padding, where another model's thresholds may depend on it.
    pub fn kept_borders(&self, stream: StreamId) -> Result<Option<Classes>> {
        let is_kept = self.keeps_types && self.bordered.contains(&stream);
        let window = self.producer(stream).filter(|_| is_kept).and_then(|layer| layer.op.kernel());
        window.map(Window::borders).transpose()
    }

    /// All the levels of the `declared` quantizers, where types are kept.
    pub fn kept_levels(&self, declared: &[Range], reached: Range) -> Option<Range> {
        let levels = Range::hull(declared.iter().copied().chain([reached]));
        (self.keeps_types && levels.span() < MAX_SPAN).then_some(levels)
    }

    /// Whether a map has to follow a stream even if this model's values need none, since another model's may.
    pub fn keeps_map_after(&self, stream: StreamId) -> bool {
        let Some(layer) = self.producer(stream).filter(|layer| layer.carry().is_none()) else { return false };
        let passes_on_sums = || layer.operands.iter().any(|operand| self.keeps_map_after(operand.stream));
        self.keeps_types && layer.requant.is_none() && (layer.op.makes_sums() || passes_on_sums())
    }
}
