//! Which input pixels each output pixel reads.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Classes, Separable};
use crate::bits::divisors;
use crate::error::Result;
use crate::limits::{LISTED_ELEMENTS, WINDOW_TAPS};

/// One direction of a window. A tap at coordinate `u` adds `u·pitch` to the pixel's index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The first tap's coordinate at each output position. Outside `0..extent` lies padding.
    pub origins: Vec<i64>,
    pub taps: usize,
    pub dilation: i64,
    pub extent: i64,
    pub pitch: i64,
}

impl Axis {
    /// An axis of one tap that visits the given pixel offsets.
    pub fn visiting(origins: Vec<i64>) -> Self {
        let extent = origins.iter().max().map_or(0, |last| last + 1);
        Self { origins, taps: 1, dilation: 1, extent, pitch: 1 }
    }

    pub fn positions(&self) -> usize {
        self.origins.len()
    }

    /// Each tap's share of the pixel index, or `None` in the padding.
    pub fn offsets(&self, position: usize) -> impl DoubleEndedIterator<Item = Option<i64>> + Clone + '_ {
        (0..self.taps).map(move |tap| {
            let coordinate = self.origins[position] + tap as i64 * self.dilation;
            (0..self.extent).contains(&coordinate).then_some(coordinate * self.pitch)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub rows: Axis,
    pub columns: Axis,
    /// The code that taps in the padding read.
    pub padding: i64,
}

impl Window {
    /// The window with the shortest tables that visits these pixels. One long row always does.
    pub fn visiting(pixels: &Separable) -> Result<Self> {
        let widths = divisors(pixels.len()).filter(|&width| pixels.separates(width));
        let width = widths.min_by_key(|width| width + pixels.len() / width).unwrap_or(pixels.len());
        Self::visiting_in_rows(pixels, width)
    }

    /// The same with rows of a `width` at which the pixels separate.
    pub fn visiting_in_rows(pixels: &Separable, width: usize) -> Result<Self> {
        let (rows, columns) = pixels.split(width).expect("the pixels separate");
        WINDOW_TAPS.check(rows.len().max(columns.len()))?;
        let leftmost = columns.least() as i64;
        let overhang = columns.at(0) as i64 - leftmost;
        Ok(Self {
            rows: Axis::visiting(rows.iter().map(|first| first as i64 - overhang).collect()),
            columns: Axis::visiting(columns.iter().map(|pixel| pixel as i64 - leftmost).collect()),
            padding: 0,
        })
    }

    /// The window that visits these pixels as a convolution would, if they are rows and columns of an image with the
    /// given extents.
    pub fn over_image(pixels: &Separable, height: usize, width: usize) -> Option<Self> {
        let across = pixels.remainders(width).ok()?;
        let down = pixels.quotients(width).ok()?;
        let positions = across.period();
        let (rows, _) = down.split(positions).filter(|_| down.constant_run().is_multiple_of(positions))?;
        let (_, columns) = across.split(positions)?;
        let axis = |origins: Separable, extent: usize, pitch: usize| {
            let origins = origins.iter().map(|origin| origin as i64).collect();
            Axis { origins, taps: 1, dilation: 1, extent: extent as i64, pitch: pitch as i64 }
        };
        let is_short = rows.len().max(columns.len()) <= LISTED_ELEMENTS.most;
        is_short.then(|| Self { rows: axis(rows, height, width), columns: axis(columns, width, 1), padding: 0 })
    }

    /// The input pixel under each tap of each output pixel, for a window without padding.
    pub fn visited_pixels(&self) -> Option<Separable> {
        let origins = |axis: &Axis| Separable::listed(axis.origins.iter().map(|origin| (origin * axis.pitch) as usize));
        let taps = |axis: &Axis| Separable::strided(&[axis.taps], &[axis.dilation * axis.pitch]);
        let Self { rows, columns, .. } = self;
        (!self.is_padded()).then(|| Separable::nested([origins(rows), origins(columns), taps(rows), taps(columns)]))
    }

    pub fn taps(&self) -> usize {
        self.rows.taps * self.columns.taps
    }

    pub fn pixels(&self) -> usize {
        self.rows.positions() * self.columns.positions()
    }

    /// The input pixel under each tap for one output pixel, or `None` in the padding.
    pub fn sources(&self, pixel: usize) -> impl Iterator<Item = Option<usize>> + '_ {
        let width = self.columns.positions();
        let columns = self.columns.offsets(pixel % width);
        self.rows
            .offsets(pixel / width)
            .flat_map(move |row| columns.clone().map(move |column| Some((row? + column?) as usize)))
    }

    /// A class for each output pixel. Pixels of one class have the same taps in the padding.
    pub fn borders(&self) -> Result<Classes> {
        let keys = |axis: &Axis| {
            let mut kinds: IndexSet<Vec<bool>> = IndexSet::new();
            let padded_taps = |position| axis.offsets(position).map(|tap| tap.is_none()).collect();
            Separable::listed((0..axis.positions()).map(|position| kinds.insert_full(padded_taps(position)).0))
        };
        let columns = keys(&self.columns);
        let keys = Separable::nested([keys(&self.rows).times(columns.greatest() + 1), columns]);
        let mut kinds: IndexSet<Vec<bool>> = IndexSet::new();
        Classes::by(&[&keys], |pixel| kinds.insert_full(self.sources(pixel).map(|tap| tap.is_none()).collect()).0)
    }

    /// The input's width, where the window slides over its `input_pixels` as over an image, row by row.
    pub fn image_width(&self, input_pixels: usize) -> Option<usize> {
        let Self { rows, columns, .. } = self;
        let is_image =
            columns.pitch == 1 && rows.pitch == columns.extent && rows.extent * rows.pitch == input_pixels as i64;
        is_image.then_some(columns.extent as usize)
    }

    pub fn is_padded(&self) -> bool {
        [&self.rows, &self.columns]
            .iter()
            .any(|axis| (0..axis.positions()).any(|position| axis.offsets(position).any(|tap| tap.is_none())))
    }

    /// Whether the window hands on each of `pixels` input pixels as it is.
    pub fn is_identity(&self, pixels: usize) -> bool {
        // The first row and the first column decide all the rest.
        let width = self.columns.positions();
        let mut border = (0..width).chain((0..pixels).step_by(width));
        self.pixels() == pixels && border.all(|pixel| self.sources(pixel).eq([Some(pixel)]))
    }
}
