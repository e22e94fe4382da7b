//! Pools of an input that no quantizer has touched yet. They are part of what the host does ahead of the port.

use crate::error::Result;
use crate::frontend::shape;
use crate::frontend::tensor::Tensor;
use crate::frontend::value::finite;
use crate::integer::window::{Axis, Window};
use crate::integer::{Classes, Reduction, Separable};
use crate::network::function::{Function, Step};
use crate::network::host::{Indices, Stage};

/// The coordinates that the taps reach along an axis, padding included.
fn reach(axis: &Axis) -> std::ops::Range<i64> {
    let last = axis.origins[axis.positions() - 1] + (axis.taps as i64 - 1) * axis.dilation;
    axis.origins[0].min(0)..axis.extent.max(last + 1)
}

/// The `image` with a border of `neutral` values wherever the window reaches past it.
fn padded(image: &Tensor, window: &Window, neutral: f64) -> Result<Tensor> {
    let along = |pick: fn(i64, i64) -> i64| -> Vec<Vec<usize>> {
        let coordinates = |axis: &Axis| reach(axis).map(|at| pick(at, axis.extent) as usize).collect();
        vec![coordinates(&window.rows), coordinates(&window.columns)]
    };
    let mut coordinates = along(|at, extent| at.clamp(0, extent - 1));
    coordinates.push((0..image.shape[2]).collect());
    let extents: Vec<usize> = coordinates.iter().map(Vec::len).collect();
    shape::size(&extents)?;
    let outside = shape::selection(&[1, 1], &along(|at, extent| i64::from(!(0..extent).contains(&at))));
    let outside = Classes::of(&Separable::nested([outside, Separable::zeros(image.shape[2])]))?;
    let filled =
        |function: &Function, outside| if outside > 0 { Function::affine(0.0, neutral) } else { function.clone() };
    image.gathered(extents, &shape::selection(&image.shape, &coordinates))?.refined(&outside, filled)
}

/// The `image` and the result have their channels last. A sum is divided by the product of the `divisor` for its row
/// and that for its column, which is asked with the axis and the position.
pub fn pool(
    image: &Tensor,
    window: &Window,
    reduction: Reduction,
    divisor: impl Fn(usize, usize) -> usize,
) -> Result<Tensor> {
    let channels = image.shape[2];
    let extents = vec![window.rows.positions(), window.columns.positions(), channels];
    let patch_extents = [&extents[..], &[window.taps()]].concat();
    shape::size(&patch_extents)?;
    let neutral = match reduction {
        Reduction::Max => finite(f64::NEG_INFINITY),
        Reduction::Sum => 0.0,
    };
    let image = padded(image, window, neutral)?;
    let pitch = image.shape[1] * channels;
    let corners =
        |axis: &Axis| Separable::listed(axis.origins.iter().map(|origin| (origin - reach(axis).start) as usize));
    let taps = |axis: &Axis| Separable::strided(&[axis.taps], &[axis.dilation]);
    let elements = Separable::nested([
        corners(&window.rows).times(pitch),
        corners(&window.columns).times(channels),
        Separable::identity(channels),
        taps(&window.rows).times(pitch),
        taps(&window.columns).times(channels),
    ]);
    // Padding and windows have a short description each, but none together.
    let patches = if window.is_padded() {
        image.on_host(Stage::Gather(Indices::describing(&elements)), patch_extents)
    } else {
        image.gathered(patch_extents, &elements)?
    };
    let pooled = patches.on_host(Stage::Reduce { row: window.taps(), reduction }, extents.clone());
    if reduction == Reduction::Max {
        return Ok(pooled);
    }
    let along = |axis: usize| Separable::listed((0..extents[axis]).map(|position| divisor(axis, position)));
    let keys = Separable::nested([along(0).times(window.taps() + 1), along(1), Separable::zeros(channels)]);
    let of_pixel = |pixel: usize| divisor(0, pixel / extents[1]) * divisor(1, pixel % extents[1]);
    let divisors = Classes::by(&[&keys], |element| of_pixel(element / channels))?;
    pooled.refined(&divisors, |_, divisor| Function::of([Step::affine((divisor as f64).recip(), 0.0)]))
}
