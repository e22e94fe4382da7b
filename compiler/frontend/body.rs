//! A loop as its operator describes it: a body, and how the node's inputs and outputs meet that.

use super::constant::Scalar;
use super::graph::Graph;
use super::shape;
use super::value::Value;
use crate::error::Result;

/// What an output of the node holds of a tensor of the body.
#[derive(Clone, Copy)]
pub enum Collected {
    /// Its value in the last trip.
    Last,
    /// Those of all trips along a new axis.
    Along { axis: i64, is_reversed: bool },
}

pub struct Loop {
    pub body: Graph,
    pub trips: usize,
    /// For each value that the body carries, that of the first trip.
    pub initial: Vec<Value>,
    /// For each input of the body, those of all trips along the first axis.
    pub scanned: Vec<Value>,
    /// For each output of the node, a tensor of the body.
    pub outputs: Vec<(String, Collected)>,
}

/// The outputs of a node, each with its element type.
pub type Typed = Vec<(Value, Scalar)>;

fn reversed(value: &Value) -> Result<Value> {
    let mut coordinates = shape::whole(value.shape());
    coordinates[0].reverse();
    value.selected(&coordinates)
}

/// A `sequence` that runs along an `axis`, with its trips along the first one in the order in which they are taken.
pub fn in_trip_order(sequence: &Value, axis: i64, is_reversed: bool) -> Result<Value> {
    let axis = shape::axis(axis, sequence.rank())?;
    let others = (0..sequence.rank()).filter(|&other| other != axis);
    let moved = sequence.transposed(&[axis].into_iter().chain(others).collect::<Vec<_>>())?;
    if is_reversed { reversed(&moved) } else { Ok(moved) }
}

impl Collected {
    /// From the values of all `trips` along the first axis.
    pub fn of(self, trips: &Value) -> Result<Value> {
        match self {
            Self::Last => {
                let mut coordinates = shape::whole(trips.shape());
                coordinates[0] = vec![trips.shape()[0] - 1];
                trips.selected(&coordinates)?.reshaped(trips.shape()[1..].to_vec())
            }
            Self::Along { axis, is_reversed } => {
                let mut order: Vec<usize> = (1..trips.rank()).collect();
                order.insert(shape::axis(axis, trips.rank())?, 0);
                if is_reversed { reversed(trips)?.transposed(&order) } else { trips.transposed(&order) }
            }
        }
    }
}

/// The same value in each of so many `trips`, along a new first axis.
pub fn in_every_trip(value: &Value, trips: usize) -> Result<Value> {
    value.reshaped([&[1], value.shape()].concat())?.broadcast(&[&[trips], value.shape()].concat())
}
