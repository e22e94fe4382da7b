//! Linear interpolation. A gather fetches the neighbours of each pixel in turn, and a weighted sum blends them.

use indexmap::IndexSet;

use super::weighted_sum::WeightedSum;
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::Constant;
use crate::frontend::shape;
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::value::Value;
use crate::integer::{Classes, Reduction, RowClasses, Separable};
use crate::limits::LISTED_ELEMENTS;
use crate::network::function::Function;
use crate::network::host::Stage;

/// One pixel of the result, along one axis: a mix of the input's pixel `first` and the next.
#[derive(Clone, Copy)]
pub struct Blend {
    pub first: usize,
    /// They add up to one.
    pub weights: [f64; 2],
}

impl Blend {
    /// The only pixel that has any weight.
    fn copied(self) -> Option<usize> {
        self.weights.iter().position(|&weight| weight == 1.0).map(|side| self.first + side)
    }
}

/// Each pixel's neighbours, `terms` of them, which are two along each blended axis.
struct Neighbours {
    /// Pixel by pixel, as indices into the input's pixels.
    pixels: Separable,
    /// The distinct weights.
    weights: Vec<f64>,
    /// Which of them each neighbour has.
    classes: Classes,
    terms: usize,
    /// The result's pixels along its last blended axis.
    width: usize,
}

impl Neighbours {
    /// For each blended axis its extent in the input, and its blends.
    fn new(axes: &[(usize, &[Blend])]) -> Result<Self> {
        let terms = 1 << axes.len();
        let strides = shape::strides(&axes.iter().map(|axis| axis.0).collect::<Vec<_>>());
        let mut loops = Vec::new();
        let mut keys = Separable::identity(terms);
        for (&(_, blends), &stride) in axes.iter().zip(&strides).rev() {
            loops.insert(0, Separable::listed(blends.iter().map(|blend| blend.first * stride as usize)));
            let mut kinds = IndexSet::new();
            let own =
                Separable::listed(blends.iter().map(|blend| kinds.insert_full(blend.weights.map(f64::to_bits)).0));
            keys = Separable::nested([own.times(keys.greatest() + 1), keys]);
        }
        loops.push(Separable::strided(&vec![2; axes.len()], &strides));

        let places = shape::strides(&axes.iter().map(|axis| axis.1.len()).collect::<Vec<_>>());
        let weight = |neighbour: usize| {
            let along = |(axis, &(_, blends)): (usize, &(usize, &[Blend]))| {
                let side = neighbour >> (axes.len() - 1 - axis) & 1;
                blends[neighbour / terms / places[axis] as usize % blends.len()].weights[side]
            };
            axes.iter().enumerate().map(along).product::<f64>()
        };
        let mut weights = IndexSet::new();
        let classes = Classes::by(&[&keys], |neighbour| weights.insert_full(weight(neighbour).to_bits()).0)?;
        let weights = weights.into_iter().map(f64::from_bits).collect();
        Ok(Self { pixels: Separable::nested(loops), weights, classes, terms, width: axes[axes.len() - 1].1.len() })
    }

    /// Indices into an image with its `channels` last, by pixel, neighbour and channel.
    fn elements(&self, channels: usize) -> Separable {
        Separable::nested([self.pixels.times(channels), Separable::identity(channels)])
    }
}

fn of_constant(image: &Constant, neighbours: &Neighbours, channels: usize, extents: Vec<usize>) -> Result<Constant> {
    Constant::check_growth(&extents, [image])?;
    let mut values = vec![0.0; shape::size(&extents)?];
    for (at, element) in neighbours.elements(channels).iter().enumerate() {
        let neighbour = at / channels;
        values[neighbour / neighbours.terms * channels + at % channels] +=
            neighbours.weights[neighbours.classes.at(neighbour)] * image.values[element];
    }
    Ok(Constant::new(extents, values, image.scalar))
}

fn on_host(image: &Tensor, neighbours: &Neighbours, channels: usize, extents: Vec<usize>) -> Result<Tensor> {
    let Neighbours { weights, classes, .. } = neighbours;
    let keys = classes.gathered(&Separable::rows(classes.len() * channels, channels))?;
    let by_pixel = vec![classes.len() / neighbours.terms, neighbours.terms, channels];
    let terms = image.gathered(by_pixel, &neighbours.elements(channels))?;
    let weighted =
        terms.refined(&keys, |function, class| function.clone().then(Function::affine(weights[class], 0.0).0))?;
    let sum = Stage::Reduce { row: neighbours.terms, reduction: Reduction::Sum };
    Ok(weighted.transposed(&[0, 2, 1])?.on_host(sum, extents))
}

fn in_hardware(
    builder: &mut Builder,
    image: &Tensor,
    neighbours: &Neighbours,
    channels: usize,
    extents: Vec<usize>,
) -> Result<Tensor> {
    let (image, lines) = builder.linear_rows(image, channels)?;
    let elements = neighbours.elements(channels);
    let terms = builder.arrange(&image.gathered(vec![elements.len()], &elements)?, channels)?;
    LISTED_ELEMENTS.check(neighbours.weights.len() * channels)?;
    let row_classes = RowClasses::new(neighbours.classes.clone());
    let classes = neighbours.weights.iter().map(|&weight| vec![weight; channels]).collect();
    let sum = WeightedSum {
        stream: builder.stream_of(&terms)?,
        terms: neighbours.terms,
        channels,
        classes,
        row_classes,
        image_width: Some(neighbours.width),
    };
    let summed = sum.build(builder, "blend")?;
    // The weights add up to one, so each channel keeps its offset.
    let line = |((slope, offset), unit): ((f64, f64), f64)| Function::affine(slope * unit, offset);
    Ok(Tensor::over(Origin::Stream(summed.stream), extents, lines.into_iter().zip(summed.units).map(line).collect()))
}

/// Resizes each of the listed axes to as many pixels as it has blends.
pub fn interpolate(builder: &mut Builder, data: &Value, axes: Vec<(usize, Vec<Blend>)>) -> Result<Value> {
    // An axis whose pixels are only copied needs no arithmetic.
    let mut coordinates = shape::whole(data.shape());
    let mut blended: Vec<Option<Vec<Blend>>> = vec![None; data.rank()];
    for (axis, blends) in axes {
        match blends.iter().map(|blend| blend.copied()).collect() {
            Some(pixels) => coordinates[axis] = pixels,
            None => blended[axis] = Some(blends),
        }
    }
    let data = data.selected(&coordinates)?;
    if blended.iter().all(Option::is_none) {
        return Ok(data);
    }

    // The axes that are not blended are the channels, and go last.
    let (pixel_axes, channel_axes): (Vec<usize>, Vec<usize>) =
        (0..data.rank()).partition(|&axis| blended[axis].is_some());
    let order = [&pixel_axes[..], &channel_axes[..]].concat();
    let size = |&axis: &usize| blended[axis].as_ref().map_or(data.shape()[axis], Vec::len);
    let extents: Vec<usize> = order.iter().map(size).collect();
    shape::size(&[extents.clone(), vec![2; pixel_axes.len()]].concat())?;
    let channels = channel_axes.iter().map(size).product();
    let blends = |&axis: &usize| (data.shape()[axis], blended[axis].as_deref().unwrap_or_default());
    let neighbours = || Neighbours::new(&pixel_axes.iter().map(blends).collect::<Vec<_>>());
    let result = match data.transposed(&order)? {
        Value::Outline(_) => Value::Outline(extents),
        Value::Constant(image) => Value::Constant(of_constant(&image, &neighbours()?, channels, extents)?),
        Value::Tensor(image) if image.stays_with_host() || image.ends_on_host() => {
            Value::Tensor(on_host(&image, &neighbours()?, channels, extents)?)
        }
        Value::Tensor(image) => {
            let neighbours = neighbours()?;
            let blend = |builder: &mut Builder, image: &Tensor| {
                in_hardware(builder, image, &neighbours, channels, extents.clone())
            };
            Value::Tensor(builder.exactly_or_in_fixed_point(&image, || 1.0, blend)?)
        }
    };
    result.transposed(&shape::undone(&order))
}
