//! The product of two streams, as attention has it.

use serde::{Deserialize, Serialize};

/// The left stream is rows of `terms`, which belong to the `heads` in turn. Each `vectors` of them are multiplied by one
/// matrix of the right stream, whose rows hold all heads side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatMul {
    pub vectors: usize,
    pub heads: usize,
    pub terms: usize,
    pub outputs: usize,
    /// Whether a matrix has a row for each output, as keys do. Otherwise it has one for each term, as values do.
    pub is_by_output: bool,
    /// The codes that stand for zero, on the left and on the right.
    pub zeros: [i64; 2],
    pub bias: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skips: Option<Skips>,
}

/// The work that a mask makes needless. The list has an entry for each left row, and repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skips {
    /// Only so many of the first outputs are wanted. The others have the code 0.
    Outputs(Vec<usize>),
    /// All but so many of the first terms are zero.
    Terms(Vec<usize>),
}

impl MatMul {
    /// The left rows after which the skips repeat.
    pub fn period(&self) -> usize {
        match &self.skips {
            Some(Skips::Outputs(reaches) | Skips::Terms(reaches)) => reaches.len(),
            None => 1,
        }
    }

    pub fn wanted_outputs(&self, row: usize) -> usize {
        if let Some(Skips::Outputs(reaches)) = &self.skips { reaches[row % reaches.len()] } else { self.outputs }
    }

    pub fn needed_terms(&self, row: usize) -> usize {
        if let Some(Skips::Terms(reaches)) = &self.skips { reaches[row % reaches.len()] } else { self.terms }
    }

    /// The elements of one matrix, with all its heads.
    pub fn matrix_elements(&self) -> usize {
        self.heads * self.terms * self.outputs
    }

    /// Where a number of the right operand stands in its matrix.
    pub fn place(&self, head: usize, term: usize, output: usize) -> usize {
        if self.is_by_output {
            (output * self.heads + head) * self.terms + term
        } else {
            (term * self.heads + head) * self.outputs + output
        }
    }
}
