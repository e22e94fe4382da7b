//! What an operator takes and gives, and the operations that apply to each kind alike.

use super::constant::Constant;
use super::tensor::Tensor;
use super::{damaged, declared, refuse, shape};
use crate::error::{Code, Error, Result};
use crate::integer::{Classes, Separable};
use crate::limits::FUNCTIONS;
use crate::network::function::Step;

#[derive(Clone, Debug)]
pub enum Value {
    Constant(Constant),
    Tensor(Tensor),
    /// A tensor during the survey, of which only the shape is known.
    Outline(Vec<usize>),
}

impl Value {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Constant(constant) => &constant.shape,
            Self::Tensor(tensor) => &tensor.shape,
            Self::Outline(shape) => shape,
        }
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn is_outline(&self) -> bool {
        matches!(self, Self::Outline(_))
    }

    pub fn tensor(&self) -> Result<&Tensor> {
        match self {
            Self::Tensor(tensor) => Ok(tensor),
            Self::Constant(_) => {
                let remedy = "store its result as a constant, and leave out an output that is constant";
                Err(refuse("its data does not depend on the model's input", remedy))
            }
            Self::Outline(_) => Err(Error::input(Code::ShapeOnly, "only its shape is known", "import it in full")),
        }
    }

    pub fn reshaped(&self, shape: Vec<usize>) -> Result<Self> {
        if shape::size(&shape)? != shape::size(self.shape())? {
            let message = format!("a tensor of shape {:?} cannot take the shape {shape:?}", self.shape());
            let remedy =
                "export the model with a batch of 1, or give open axes the sizes of the export with --input-shape";
            return Err(refuse(message, remedy));
        }
        Ok(match self {
            Self::Constant(constant) => Self::Constant(Constant { shape, ..constant.clone() }),
            Self::Tensor(tensor) => Self::Tensor(tensor.reshaped(shape)),
            Self::Outline(_) => Self::Outline(shape),
        })
    }

    /// The elements at the `indices`, which are worked out only once the `shape` is known to be within the limits.
    pub fn gathered(&self, shape: Vec<usize>, indices: impl FnOnce(&[usize]) -> Separable) -> Result<Self> {
        shape::size(&shape)?;
        Ok(match self {
            Self::Constant(constant) => {
                Constant::check_growth(&shape, [constant])?;
                let values = indices(&shape).pick(&constant.values);
                Self::Constant(Constant { shape, values: values.into(), ..*constant })
            }
            // The walk refuses data without elements by its shape.
            Self::Tensor(_) if shape.contains(&0) => Self::Outline(shape),
            Self::Tensor(tensor) => Self::Tensor(tensor.gathered(shape.clone(), &indices(&shape))?),
            Self::Outline(_) => Self::Outline(shape),
        })
    }

    pub fn transposed(&self, permutation: &[usize]) -> Result<Self> {
        let extents = permutation.iter().map(|&axis| self.shape()[axis]).collect();
        if permutation.iter().filter(|&&axis| self.shape()[axis] != 1).is_sorted() {
            return self.reshaped(extents);
        }
        self.gathered(extents, |_| shape::transposition(self.shape(), permutation).1)
    }

    /// The elements at the listed coordinates of each axis.
    pub fn selected(&self, coordinates: &[Vec<usize>]) -> Result<Self> {
        self.gathered(coordinates.iter().map(Vec::len).collect(), |_| shape::selection(self.shape(), coordinates))
    }

    /// Broadcast against a tensor of the shape `other`.
    pub fn broadcast(&self, other: &[usize]) -> Result<Self> {
        let extents = shape::broadcast([self.shape(), other])?;
        if shape::size(&extents)? == shape::size(self.shape())? {
            return self.reshaped(extents);
        }
        self.gathered(extents, |extents| shape::broadcast_indices(self.shape(), extents))
    }

    /// Applies the steps that `steps` makes from each element's `parameters`, which broadcast.
    pub fn mapped(&self, parameters: &[&Constant], mut steps: impl FnMut(&[f64]) -> Result<Vec<Step>>) -> Result<Self> {
        let parameter_shape = shape::broadcast(parameters.iter().map(|parameter| parameter.shape.as_slice()))?;
        let count = shape::size(&parameter_shape)?;
        let shape = shape::broadcast([self.shape(), &parameter_shape])?;
        match self {
            Self::Constant(constant) => Constant::check_growth(&shape, parameters.iter().copied().chain([constant]))?,
            _ => FUNCTIONS.check(count)?,
        }
        if self.is_outline() || matches!(self, Self::Tensor(_)) && count == 0 {
            return Ok(Self::Outline(shape));
        }
        let columns: Vec<Vec<f64>> = parameters.iter().map(|parameter| parameter.spread(&parameter_shape)).collect();
        let mut chain_at = |at: usize| steps(&columns.iter().map(|column| column[at]).collect::<Vec<_>>());
        let keys = || shape::broadcast_indices(&parameter_shape, &shape);
        if let Self::Constant(constant) = self {
            let apply = |chain: &[Step], run: &mut [f64]| chain.iter().for_each(|step| step.apply_to_all(run));
            let mut values = constant.spread(&shape);
            let mut declared = None;
            // With a chain for each element, keeping them all would take far more memory than the values.
            if count == values.len() {
                for (at, value) in values.chunks_mut(1).enumerate() {
                    let chain = [chain_at(at)?];
                    apply(&chain[0], value);
                    let own = declared::after(constant, &chain);
                    declared = if at == 0 { own } else { declared.zip(own).map(|(all, own)| own.union(all)) };
                }
            } else {
                let chains = (0..count).map(chain_at).collect::<Result<Vec<_>>>()?;
                let keys = keys();
                let length = keys.constant_run().max(1);
                for (index, run) in values.chunks_mut(length).enumerate() {
                    apply(&chains[keys.at(index * length)], run);
                }
                declared = declared::after(constant, &chains);
            }
            return Ok(Self::Constant(Constant { shape, values: values.into(), declared, ..*constant }));
        }
        let chains = (0..count).map(chain_at).collect::<Result<Vec<_>>>()?;
        if !chains.iter().flatten().all(Step::is_finite) {
            return Err(not_finite());
        }
        let spread = self.broadcast(&shape)?;
        Ok(Self::Tensor(match &chains[..] {
            [chain] => spread.tensor()?.then(chain),
            _ => spread
                .tensor()?
                .refined(&Classes::of(&keys())?, |old, key| old.clone().then(chains[key].iter().cloned()))?,
        }))
    }

    pub fn then(&self, steps: &[Step]) -> Result<Self> {
        self.mapped(&[], |_| Ok(steps.to_vec()))
    }
}

/// Stands in for an infinite mask or padding. It is beyond float32, and its square is still finite.
pub fn finite(value: f64) -> f64 {
    const HUGE: f64 = 1e150;
    if value.is_infinite() { HUGE.copysign(value) } else { value }
}

pub fn not_finite() -> Error {
    damaged("its constants make it divide by zero, or are not finite")
}
