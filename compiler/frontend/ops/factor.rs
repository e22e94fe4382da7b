//! A value whose axes have labels, as the operands of an Einsum do.

use crate::error::Result;
use crate::frontend::shape;
use crate::frontend::value::Value;
use crate::integer::Separable;

/// The name of an axis. Axes of one name run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// One of the axes that broadcast, counted from the last of them.
    Batch(usize),
    Letter(char),
}

/// The labels of so many axes that broadcast.
pub fn batch_labels(count: usize) -> Vec<Label> {
    (0..count).rev().map(Label::Batch).collect()
}

/// A value with a different label on each axis. It has no axis of length 1, since such an axis broadcasts.
pub struct Factor {
    pub value: Value,
    pub labels: Vec<Label>,
}

impl Factor {
    /// Where several axes have one label, their diagonal is taken.
    pub fn new(value: &Value, of_axes: &[Label]) -> Result<Self> {
        let mut labels = Vec::new();
        let mut counts = Vec::new();
        let mut strides = Vec::new();
        for ((&label, &extent), stride) in of_axes.iter().zip(value.shape()).zip(shape::strides(value.shape())) {
            match labels.iter().position(|&seen| seen == label) {
                _ if extent == 1 => {}
                Some(axis) => strides[axis] += stride,
                None => {
                    labels.push(label);
                    counts.push(extent);
                    strides.push(stride);
                }
            }
        }
        let size = shape::size(value.shape())?;
        if shape::size(&counts)? == size {
            return Ok(Self { value: value.reshaped(counts)?, labels });
        }
        Ok(Self { value: value.gathered(counts, |counts| Separable::strided(counts, &strides))?, labels })
    }

    pub fn axis(&self, label: Label) -> Option<usize> {
        self.labels.iter().position(|&own| own == label)
    }

    pub fn extents(&self, labels: &[Label]) -> Vec<usize> {
        labels.iter().map(|&label| self.axis(label).map_or(1, |axis| self.value.shape()[axis])).collect()
    }

    pub fn labels_where(&self, holds: impl Fn(&Label) -> bool) -> Vec<Label> {
        self.labels.iter().copied().filter(holds).collect()
    }

    /// The value with one axis for each of the `labels`, which include all of its own.
    pub fn arranged(&self, labels: &[Label]) -> Result<Value> {
        let order: Vec<usize> = labels.iter().filter_map(|&label| self.axis(label)).collect();
        self.value.transposed(&order)?.reshaped(self.extents(labels))
    }

    /// The value with one axis for each of the `groups` of labels.
    pub fn merged(&self, groups: &[&[Label]]) -> Result<Value> {
        let extents = groups.iter().map(|group| self.extents(group).iter().product()).collect();
        self.arranged(&groups.concat())?.reshaped(extents)
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.value, Value::Constant(_))
    }
}
