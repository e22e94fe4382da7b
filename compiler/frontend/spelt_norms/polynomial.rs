//! What a tensor is in terms of another tensor `x`, its mean, its mean square, and one root that is made of those.

use std::collections::BTreeMap;

use crate::frontend::constant::Constant;
use crate::frontend::graph::SpeltNorm;
use crate::frontend::lattice::NOISE;
use crate::frontend::value::Value;
use crate::network::function::Step;

/// The exponents of `x`, the mean, the mean square and the root.
type Powers = [i32; 4];

const ONE: Powers = [0, 0, 0, 0];
const X: Powers = [1, 0, 0, 0];
const SQUARED_MEAN: Powers = [0, 2, 0, 0];
const MEAN_SQUARE: Powers = [0, 0, 1, 0];
const ROOT: Powers = [0, 0, 0, 1];
const X_OVER_ROOT: Powers = [1, 0, 0, -1];
const MEAN_OVER_ROOT: Powers = [0, 1, 0, -1];

/// No spelling of a norm comes near these.
const MOST_TERMS: usize = 12;
const MOST_EXPONENT: i32 = 4;

/// The root is that of `epsilon` plus the variance if it `centres`, and else plus the mean square.
#[derive(Clone, Copy, PartialEq)]
struct Root {
    centres: bool,
    epsilon: f64,
}

/// A sum of products of powers, each times a constant tensor. An operation gives `None` where its result is no such sum.
#[derive(Clone, Default)]
pub struct Polynomial {
    terms: BTreeMap<Powers, Constant>,
    /// The axes of the means, once there is one.
    pub axes: Option<Vec<usize>>,
    root: Option<Root>,
}

fn combined(left: &Constant, right: &Constant, step: fn(f64) -> Step) -> Option<Constant> {
    match Value::Constant(left.clone()).mapped(&[right], |number| Ok(vec![step(number[0])])) {
        Ok(Value::Constant(result)) => Some(result),
        _ => None,
    }
}

fn sum(left: &Constant, right: &Constant) -> Option<Constant> {
    combined(left, right, |number| Step::affine(1.0, number))
}

fn single_value(constant: &Constant) -> Option<f64> {
    constant.values.first().copied().filter(|first| constant.values.iter().all(|value| value == first))
}

/// The one that either has, unless they have different ones.
fn agreed<T: PartialEq + Clone>(left: &Option<T>, right: &Option<T>) -> Option<Option<T>> {
    (left.is_none() || right.is_none() || left == right).then(|| left.clone().or(right.clone()))
}

impl Polynomial {
    fn term(powers: Powers, factor: Constant) -> Self {
        Self { terms: BTreeMap::from([(powers, factor)]), ..Self::default() }
    }

    pub fn x() -> Self {
        Self::term(X, Constant::single(1.0))
    }

    pub fn constant(constant: Constant) -> Self {
        Self::term(ONE, constant)
    }

    fn without_terms(&self) -> Self {
        Self { terms: BTreeMap::new(), axes: self.axes.clone(), root: self.root }
    }

    fn common_with(&self, other: &Self) -> Option<Self> {
        Some(Self {
            terms: BTreeMap::new(),
            axes: agreed(&self.axes, &other.axes)?,
            root: agreed(&self.root, &other.root)?,
        })
    }

    fn with_term(mut self, powers: Powers, factor: Constant) -> Option<Self> {
        let total = self.terms.remove(&powers).map_or(Some(factor.clone()), |earlier| sum(&earlier, &factor))?;
        if single_value(&total) != Some(0.0) {
            self.terms.insert(powers, total);
        }
        (self.terms.len() <= MOST_TERMS && powers.iter().all(|power| power.abs() <= MOST_EXPONENT)).then_some(self)
    }

    /// Whether it has one value for each mean, whatever its shape is.
    pub fn is_statistic(&self) -> bool {
        self.terms.iter().all(|(powers, factor)| powers[0] == 0 && single_value(factor).is_some())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut terms = self.terms.iter().chain(&other.terms);
        terms.try_fold(self.common_with(other)?, |sum, (&powers, factor)| sum.with_term(powers, factor.clone()))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = self.common_with(other)?;
        for (left_powers, left) in &self.terms {
            for (right_powers, right) in &other.terms {
                let powers = std::array::from_fn(|at| left_powers[at] + right_powers[at]);
                product = product.with_term(powers, combined(left, right, |number| Step::affine(number, 0.0))?)?;
            }
        }
        Some(product)
    }

    pub fn scaled(&self, factor: f64) -> Option<Self> {
        self.times(&Self::constant(Constant::single(factor)))
    }

    /// Of a constant, or of a power of the root.
    pub fn reciprocal(&self) -> Option<Self> {
        let (&[0, 0, 0, power], factor) = self.terms.first_key_value().filter(|_| self.terms.len() == 1)? else {
            return None;
        };
        let inverse = combined(&Constant::single(1.0), factor, |number| Step::affine(number.recip(), 0.0))?;
        self.without_terms().with_term([0, 0, 0, -power], inverse)
    }

    /// The mean along some `axes`.
    pub fn mean(&self, axes: Vec<usize>) -> Option<Self> {
        let mut mean = self.common_with(&Self { axes: Some(axes), ..Self::default() })?;
        for (&[of_x, of_mean, of_square, of_root], factor) in &self.terms {
            let powers = match of_x {
                0 => [0, of_mean, of_square, of_root],
                1 => [0, of_mean + 1, of_square, of_root],
                2 => [0, of_mean, of_square + 1, of_root],
                _ => return None,
            };
            mean = mean.with_term(powers, Constant::single(single_value(factor)?))?;
        }
        Some(mean)
    }

    fn single_factor(&self, powers: Powers) -> Option<f64> {
        self.terms.get(&powers).map_or(Some(0.0), single_value)
    }

    /// The root of which it is a positive multiple's square, and that multiple.
    fn as_radicand(&self) -> Option<(Root, f64)> {
        let [Some(of_square), Some(of_mean), Some(constant)] =
            [MEAN_SQUARE, SQUARED_MEAN, ONE].map(|powers| self.single_factor(powers))
        else {
            return None;
        };
        let centres = (of_square + of_mean).abs() <= NOISE * of_square;
        let has_no_others = self.terms.keys().all(|powers| [MEAN_SQUARE, SQUARED_MEAN, ONE].contains(powers));
        let is_radicand = has_no_others && of_square > 0.0 && constant >= 0.0 && (centres || of_mean == 0.0);
        is_radicand.then_some((Root { centres, epsilon: constant / of_square }, of_square))
    }

    pub fn is_never_negative(&self) -> bool {
        self.as_radicand().is_some()
    }

    pub fn square_root(&self) -> Option<Self> {
        let (root, multiple) = self.as_radicand()?;
        let empty = self.common_with(&Self { root: Some(root), ..Self::default() })?;
        empty.with_term(ROOT, Constant::single(multiple.sqrt()))
    }

    pub fn as_norm(&self) -> Option<SpeltNorm> {
        let Root { centres, epsilon } = self.root?;
        let gain = self.terms.get(&X_OVER_ROOT)?.clone();
        let has_its_mean = match self.terms.get(&MEAN_OVER_ROOT) {
            Some(of_mean) if centres => {
                let excess = sum(&gain, of_mean)?;
                let mut pairs = excess.values.iter().zip(gain.spread(&excess.shape));
                pairs.all(|(excess, gain)| excess.abs() <= NOISE * gain.abs())
            }
            of_mean => of_mean.is_none() && !centres,
        };
        let has_no_others = self.terms.keys().all(|powers| [X_OVER_ROOT, MEAN_OVER_ROOT, ONE].contains(powers));
        let bias = self.terms.get(&ONE).cloned().unwrap_or(Constant::single(0.0));
        let norm = SpeltNorm { axes: self.axes.clone()?, centres, epsilon, gain, bias };
        (has_its_mean && has_no_others).then_some(norm)
    }
}
