//! The layer for a LayerNorm or an RMSNorm.

use super::steepness::steepest;
use super::{STEP_TOLERANCE, too_wide};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::lattice;
use crate::frontend::tensor::Tensor;
use crate::network::Op;
use crate::network::function::Function;
use crate::network::ops::Norm;

/// The normalized `rows`, on a stream that is fine enough for the functions that `follow`.
pub fn build(builder: &mut Builder, rows: &Tensor, centres: bool, epsilon: f64, follow: &[Function]) -> Result<Tensor> {
    let length = rows.shape[1];
    let reach = (length as f64).sqrt();
    // The input, the root and the quotient get a quarter each.
    let tolerance = STEP_TOLERANCE / 4.0 / steepest(follow, reach)?;
    let (rows, slope) = builder.on_one_grid(rows, !centres, tolerance * epsilon.sqrt() / reach)?;
    let zero = rows.function(0).as_affine().and_then(|(slope, offset)| lattice::zero_code(slope, offset));
    let codes = builder.operand(&rows, length)?.1;
    let norm =
        Norm::within(tolerance, &codes, zero.filter(|_| !centres), epsilon / slope / slope).ok_or_else(too_wide)?;
    let (slope, offset) = norm.decoding(length);
    builder.add_rows(
        if centres { "layernorm" } else { "rmsnorm" },
        &rows,
        Op::Norm(norm),
        Function::affine(slope, offset),
    )
}
