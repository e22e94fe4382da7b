//! The network as integer layers, with the real-valued transforms that the host runs around them.
//!
//! Every stream carries unsigned codes. Signs, zero points and scales live in the biases and maps.

pub mod datatype;
pub mod function;
pub mod host;
pub mod map;
pub mod reference;
pub mod room;
pub mod weight_set;
pub mod window;

use num_integer::Integer;
use serde::{Deserialize, Serialize};

use crate::bits::bits_for;
use host::{InputPort, OutputPort};
use map::Map;
use room::Room;
use weight_set::WeightSet;
use window::Window;

/// Codes pass through float64 in the host transforms and in the search for steps.
pub const MAX_CODE_BITS: u32 = 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn hull(ranges: impl IntoIterator<Item = Self>) -> Self {
        ranges.into_iter().reduce(Self::union).unwrap_or(Self::new(0, 0))
    }

    pub fn around(values: impl IntoIterator<Item = i64>) -> Self {
        Self::hull(values.into_iter().map(|value| Self::new(value, value)))
    }

    pub fn span(self) -> i64 {
        self.high - self.low
    }

    /// The least and the greatest product of a value in the range and `factor`.
    pub fn times(self, factor: i64) -> (i128, i128) {
        let (first, last) = (i128::from(self.low) * i128::from(factor), i128::from(self.high) * i128::from(factor));
        (first.min(last), first.max(last))
    }
}

/// One frame of a stream: rows of codes, channels fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub rows: usize,
    pub bits: u32,
    /// The codes that each channel can take.
    pub ranges: Vec<Range>,
}

impl Stream {
    pub fn new(rows: usize, ranges: Vec<Range>) -> Self {
        Self { rows, bits: bits_for(Range::hull(ranges.iter().copied()).high as u128), ranges }
    }

    pub fn channels(&self) -> usize {
        self.ranges.len()
    }

    pub fn elements(&self) -> usize {
        self.rows * self.channels()
    }

    pub fn range(&self) -> Range {
        Range::hull(self.ranges.iter().copied())
    }

    /// The same elements, cut into rows of another length.
    pub fn regrouped(&self, channels: usize) -> Self {
        let period = channels.gcd(&self.channels());
        let phases: Vec<Range> =
            (0..period).map(|phase| Range::hull(self.ranges[phase..].iter().step_by(period).copied())).collect();
        let ranges = (0..channels).map(|channel| phases[channel % period]).collect();
        Self { rows: self.elements() / channels, bits: self.bits, ranges }
    }
}

/// Stream 0 is the network's input, and stream `n + 1` is the output of layer `n`.
pub type StreamId = usize;

/// A layer's view of a stream: in rows of `channels`, whatever rows its producer wrote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    pub stream: StreamId,
    pub channels: usize,
}

/// Each output is its bias plus a weighted sum over one group's channels, at every tap of the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub window: Option<Window>,
    pub groups: usize,
    /// Indexed by output, then tap, then channel within the group.
    pub weights: Vec<i32>,
    pub biases: Vec<i64>,
    /// All that the weights' type allows, where the import kept types and the model states one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<WeightSet>,
}

impl Matrix {
    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// The number of products in one output.
    pub fn terms(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    pub fn taps(&self) -> usize {
        self.window.as_ref().map_or(1, Window::taps)
    }

    pub fn row(&self, output: usize) -> &[i32] {
        &self.weights[output * self.terms()..][..self.terms()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reduction {
    Max,
    Sum,
}

/// `first·a + second·b + constant` for one channel of two streams `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub first: i64,
    pub second: i64,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// Leaves the work to the layer's requantizer.
    Pass,
    Matrix(Matrix),
    /// Without a window, all rows of the frame become one.
    Pool {
        reduction: Reduction,
        window: Option<Window>,
    },
    /// Copies the pixel under a window of one tap.
    Gather(Window),
    /// Each output channel is the given (operand, channel).
    Pick(Vec<(usize, usize)>),
    /// Each channel's blend, plus `a·b` if `product` is set.
    Combine {
        product: bool,
        blends: Vec<Blend>,
    },
    /// The indices of a row's greatest codes, greatest first. The lowest index wins a tie.
    TopK(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub name: String,
    /// The ONNX node that called for the layer.
    pub node: String,
    pub operands: Vec<Operand>,
    pub op: Op,
    /// What the operation gives, ahead of the requantizer.
    pub result: Stream,
    pub requant: Option<Map>,
    pub output: Stream,
    /// Present where a host loads the layer's constants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<Room>,
}

impl Layer {
    pub fn max_pe(&self) -> usize {
        if let Op::TopK(_) = self.op { self.operands[0].channels } else { self.result.channels() }
    }

    /// Absent where the layer has no such setting.
    pub fn max_simd(&self) -> Option<usize> {
        match &self.op {
            Op::Matrix(matrix) => Some(matrix.terms()),
            Op::Pool { window, .. } => window.as_ref().map(Window::taps),
            _ => None,
        }
    }

    pub fn has_weights(&self) -> bool {
        matches!(self.op, Op::Matrix(_))
    }

    /// Whether the operation weighs its operands by constants.
    pub fn makes_sums(&self) -> bool {
        matches!(self.op, Op::Matrix(_) | Op::Combine { .. })
    }

    pub fn can_multiply(&self) -> bool {
        self.has_weights() || self.requant.is_some()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Network {
    pub input: InputPort,
    pub input_stream: Stream,
    /// In an order in which producers come first. The last layer gives the output.
    pub layers: Vec<Layer>,
    pub output: OutputPort,
}

impl Network {
    pub fn stream(&self, id: StreamId) -> &Stream {
        id.checked_sub(1).map_or(&self.input_stream, |layer| &self.layers[layer].output)
    }

    pub fn operand(&self, operand: Operand) -> Stream {
        self.stream(operand.stream).regrouped(operand.channels)
    }

    /// Of all the streams that layers write.
    pub fn inner_channels(&self) -> usize {
        self.layers.iter().map(|layer| layer.output.channels()).sum()
    }

    pub fn output_stream(&self) -> &Stream {
        self.stream(self.layers.len())
    }
}
