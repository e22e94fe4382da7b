//! The layer for a Softmax, and the mask that it finds in its scores.

use super::steepness::steepest;
use super::{STEP_TOLERANCE, too_wide};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::lattice;
use crate::frontend::steps::Bounds;
use crate::frontend::tensor::Tensor;
use crate::integer::{Classes, RowMask, Separable};
use crate::limits::LISTED_ELEMENTS;
use crate::network::Op;
use crate::network::function::{Function, Join, Step};
use crate::network::ops::Softmax;

/// A score that is always so far below another of its row is masked. Its share is below 2^-72, far less than any table holds.
const MASK_DISTANCE: f64 = 50.0;

/// The scores with the function of their row's greatest in each masked place, so that no map has to tell those apart.
fn without_mask(builder: &Builder, scores: &Tensor) -> Result<(Tensor, Option<RowMask>)> {
    let length = scores.shape[1];
    let domains = scores.functions.iter().zip(builder.domains(scores)?);
    let bounds: Vec<Bounds> = domains.map(|(function, codes)| Bounds::of(function, codes)).collect();
    let (row_classes, classes) = scores.choices.of_rows(length)?;
    let low = |&choice: &u32| bounds[choice as usize].low;
    let greatest = |class: &Vec<u32>| class.iter().copied().max_by(|a, b| low(a).total_cmp(&low(b))).unwrap_or(0);
    let greatest: Vec<u32> = classes.iter().map(greatest).collect();
    let counted = |(class, greatest): (&Vec<u32>, &u32)| -> Vec<bool> {
        class.iter().map(|&choice| bounds[choice as usize].high >= low(greatest) - MASK_DISTANCE).collect()
    };
    let masks: Vec<Vec<bool>> = classes.iter().zip(&greatest).map(counted).collect();
    if masks.iter().flatten().all(|&counts| counts) {
        return Ok((scores.clone(), None));
    }

    LISTED_ELEMENTS.check(row_classes.len())?;
    let of_rows = Separable::nested([row_classes.keys().clone(), Separable::zeros(length)]);
    let choices = Classes::by(&[&of_rows, &Separable::columns(scores.len(), length)], |element| {
        let class = row_classes.at(element / length);
        let place = element % length;
        (if masks[class][place] { classes[class][place] } else { greatest[class] }) as usize
    })?;
    let unmasked = scores.refined(&choices, |_, choice| scores.functions[choice].clone())?;
    Ok((unmasked, Some(RowMask::new(&masks, &row_classes.iter().collect::<Vec<_>>()))))
}

/// The half steps in a probability of one, if every function starts with a quantizer whose boundaries lie on those.
fn half_steps(functions: &[Function]) -> Option<f64> {
    let of_function = |function: &Function| match function.0[..] {
        [Step::Round { .. }, ..] => Some(2.0),
        [Step::Affine { scale, offset }, Step::Round { .. }, ..] if scale >= 0.5 => {
            lattice::whole(2.0 * offset).map(|_| 2.0 * scale)
        }
        _ => None,
    };
    let mut each = functions.iter().filter(|function| function.as_constant().is_none()).map(of_function);
    let first = each.next()??;
    each.all(|other| other == Some(first)).then_some(first)
}

/// A code stands for the middle of its span. Masked scores give the first, which must then stand for zero if a quantizer
/// that `follows` tells those apart.
fn decoding(gain: f64, follows: &[Function]) -> Function {
    let middle = Function::affine(1.0 / gain, 0.5 / gain);
    if follows.iter().all(|function| function.at(0.0) == function.at(middle.at(0.0))) {
        return middle;
    }
    Function::of([Step::Both(Join::Min, middle, Function::affine(2.0 / gain, 0.0))])
}

/// The probabilities, on a stream that is fine enough for the functions that `follow`.
pub fn build(builder: &mut Builder, scores: &Tensor, follow: &[Function]) -> Result<Tensor> {
    // The arithmetic gets a half, the scores a quarter, and rounding down an eighth.
    let tolerance = STEP_TOLERANCE / steepest(follow, 1.0)?;
    let gain = half_steps(follow).unwrap_or(4.0 / tolerance);
    let (scores, mask) = without_mask(builder, scores)?;
    // A probability moves by at most half of what the scores do.
    let (scores, slope) = builder.on_one_grid(&scores, false, tolerance / 2.0)?;
    let codes = builder.operand(&scores, scores.shape[1])?.1;
    let softmax = Softmax::within(tolerance / 2.0, &codes, slope, gain, mask).ok_or_else(too_wide)?;
    builder.add_rows("softmax", &scores, Op::Softmax(softmax), decoding(gain, follow))
}
