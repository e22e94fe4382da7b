//! Refuses settings and targets that call for more hardware than can be generated, before any of it is.

use super::catalog::Catalog;
use crate::error::Result;
use crate::limits::{LANES, PIXELS};

/// `pace` is the cycles for a frame that every layer must keep, if there is such a number.
pub fn check(catalog: &Catalog, pace: Option<usize>) -> Result<()> {
    for (index, (plan, pinned)) in catalog.plans.iter().zip(catalog.pins).enumerate() {
        let layer = plan.layer;
        let outputs = layer.max_pe();
        let terms = layer.max_simd().unwrap_or(1);
        let pixels = *catalog.pixel_range(index).start();
        PIXELS.check(pixels).map_err(|error| error.at(&layer.name))?;
        let set = pixels * pinned.pe.unwrap_or(1).min(outputs) * pinned.simd.unwrap_or(1).min(terms);
        let needed = pace.map_or(1, |pace| (layer.trips * layer.result.rows * outputs * terms).div_ceil(pace));
        LANES.check(set.max(needed) * layer.op.copies_per_lane()).map_err(|error| error.at(&layer.name))?;
    }
    Ok(())
}
