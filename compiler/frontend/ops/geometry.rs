//! The window of a convolution or a pool, from its attributes.

use indexmap::IndexSet;

use crate::error::Result;
use crate::frontend::node::{Node, unsupported_value};
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::{damaged, refuse, shape};
use crate::network::StreamId;
use crate::network::function::Function;
use crate::network::window::{Axis, Window};

/// One spatial axis.
#[derive(Clone, Copy)]
pub struct Slide {
    pub extent: i64,
    pub kernel: i64,
    pub stride: i64,
    pub dilation: i64,
    pub before: i64,
    pub after: i64,
    pub rounds_up: bool,
}

impl Slide {
    pub fn plain(extent: usize, kernel: i64, stride: i64) -> Self {
        Self { extent: extent as i64, kernel, stride, dilation: 1, before: 0, after: 0, rounds_up: false }
    }

    fn reach(self) -> i64 {
        (self.kernel - 1) * self.dilation + 1
    }

    pub fn axis(self, pitch: i64) -> Result<Axis> {
        let room = self.extent + self.before + self.after - self.reach();
        let mut last = (room + if self.rounds_up { self.stride - 1 } else { 0 }).div_euclid(self.stride);
        if self.rounds_up && last * self.stride >= self.extent + self.before {
            last -= 1;
        }
        if last < 0 {
            return Err(damaged(format!(
                "its kernel spans {} pixels, but the image has {}",
                self.reach(),
                self.extent
            )));
        }
        let origins = (0..=last).map(|position| position * self.stride - self.before).collect();
        Ok(Axis { origins, taps: self.kernel as usize, dilation: self.dilation, extent: self.extent, pitch })
    }
}

/// An image with its channels last, and how the window slides down and across it.
pub struct Geometry {
    pub image: Tensor,
    pub slides: [Slide; 2],
    /// The permutation that moved the channels last.
    moved: Vec<usize>,
}

impl Geometry {
    pub fn new(
        tensor: &Tensor,
        channel_axis: usize,
        mut slide: impl FnMut(usize, usize) -> Result<Slide>,
    ) -> Result<Self> {
        let rank = tensor.shape.len();
        if !(3..=4).contains(&rank) || tensor.shape[0] != 1 {
            return Err(refuse(
                format!("its input has the shape {:?}", tensor.shape),
                "use one image of one or two dimensions a frame",
            ));
        }
        let moved = shape::moved_last(channel_axis, rank);
        let image = tensor.transposed(&moved);
        let slides = match image.shape[..] {
            [_, width, _] => [Slide::plain(1, 1, 1), slide(0, width)?],
            _ => [slide(0, image.shape[1])?, slide(1, image.shape[2])?],
        };
        let extents = vec![slides[0].extent as usize, slides[1].extent as usize, image.shape[rank - 1]];
        Ok(Self { image: image.reshaped(extents), slides, moved })
    }

    pub fn read(node: &Node, tensor: &Tensor, kernel: &[i64]) -> Result<Self> {
        const MAX_PIXELS: i64 = 1 << 16;
        let dimensions = tensor.shape.len().saturating_sub(2);
        let checked = |name: &str, list: Vec<i64>, length: usize, least: i64| {
            let is_valid = list.len() == length && list.iter().all(|number| (least..=MAX_PIXELS).contains(number));
            if is_valid {
                Ok(list)
            } else {
                Err(damaged(format!("`{name}` is {list:?} for an input of shape {:?}", tensor.shape)))
            }
        };
        let list = |name: &str, length: usize, least: i64| {
            checked(name, node.ints(name)?.unwrap_or(vec![least; length]), length, least)
        };
        let kernel = checked("kernel_shape", kernel.to_vec(), dimensions, 1)?;
        let (strides, dilations, pads) =
            (list("strides", dimensions, 1)?, list("dilations", dimensions, 1)?, list("pads", 2 * dimensions, 0)?);
        let (automatic, rounds_up) = (node.text("auto_pad", "NOTSET")?, node.flag("ceil_mode", false)?);
        Self::new(tensor, super::channel_axis(node, tensor.shape.len())?, |axis, extent| {
            let slide = Slide { dilation: dilations[axis], ..Slide::plain(extent, kernel[axis], strides[axis]) };
            let needed = ((slide.extent - 1) / slide.stride * slide.stride + slide.reach() - slide.extent).max(0);
            Ok(match automatic.as_str() {
                "NOTSET" | "" => Slide { before: pads[axis], after: pads[dimensions + axis], rounds_up, ..slide },
                "VALID" => Slide { rounds_up, ..slide },
                "SAME_UPPER" => Slide { before: needed / 2, after: needed - needed / 2, ..slide },
                "SAME_LOWER" => Slide { before: needed - needed / 2, after: needed / 2, ..slide },
                other => return Err(unsupported_value("auto_pad", other, "NOTSET, VALID, SAME_UPPER or SAME_LOWER")),
            })
        })
    }

    pub fn channels(&self) -> usize {
        self.image.shape[2]
    }

    /// Turns a border of constant zeros, as a Pad node leaves it, into the window's own padding.
    pub fn absorb_zero_border(&mut self) -> Result<()> {
        let is_zero: Vec<bool> =
            self.image.functions.iter().map(|function| function.as_constant() == Some(0.0)).collect();
        if !is_zero.contains(&true) {
            return Ok(());
        }
        let (width, pixels) = (self.image.shape[1], self.image.choices.chunks(self.channels()).enumerate());
        let filled: Vec<usize> = pixels
            .filter(|(_, pixel)| pixel.iter().any(|&choice| !is_zero[choice as usize]))
            .map(|pixel| pixel.0)
            .collect();
        let mut coordinates = shape::whole(&self.image.shape);
        for (axis, slide) in self.slides.iter_mut().enumerate() {
            let along = filled.iter().map(|pixel| [pixel / width, pixel % width][axis]);
            let (first, last) = (along.clone().min().unwrap_or(0), along.max().unwrap_or(0));
            coordinates[axis] = (first..=last).collect();
            slide.before += first as i64;
            slide.after += slide.extent - 1 - last as i64;
            slide.extent = coordinates[axis].len() as i64;
        }
        let (extents, indices) = shape::selection(&self.image.shape, &coordinates)?;
        self.image = self.image.gathered(extents, &indices);
        Ok(())
    }

    pub fn window(&self, padding: i64) -> Result<Window> {
        let window =
            Window { rows: self.slides[0].axis(self.slides[1].extent)?, columns: self.slides[1].axis(1)?, padding };
        shape::size(&[window.pixels(), self.channels()])?;
        shape::size(&[window.taps(), self.channels()])?;
        Ok(window)
    }

    /// The stream's image in the model's own layout. `function` gives a channel's function from a key of the
    /// row and one of the column; `key` makes those from the axis and a position on it.
    pub fn result<Key: Eq + std::hash::Hash>(
        &self,
        stream: StreamId,
        (window, channels): (&Window, usize),
        key: impl Fn(usize, usize) -> Key,
        function: impl Fn(&Key, &Key, usize) -> Function,
    ) -> Result<Tensor> {
        let classify = |axis: usize, positions: usize| {
            let mut keys = IndexSet::new();
            let classes: Vec<usize> = (0..positions).map(|position| keys.insert_full(key(axis, position)).0).collect();
            (keys, classes)
        };
        let ((row_keys, rows), (column_keys, columns)) =
            (classify(0, window.rows.positions()), classify(1, window.columns.positions()));
        let table = [row_keys.len(), column_keys.len(), channels];
        let (mut extents, keys) = shape::selection(&table, &[rows, columns, (0..channels).collect()])?;
        if self.moved.len() == 4 {
            extents.insert(0, 1);
        }
        let image =
            Tensor::over(Origin::Stream(stream), extents, vec![Function::default()]).refined(&keys, |_, key| {
                function(&row_keys[key / channels / table[1]], &column_keys[key / channels % table[1]], key % channels)
            });
        Ok(image.transposed(&shape::undone(&self.moved)))
    }
}
