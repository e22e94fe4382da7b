//! The ways in which a layer's units for one pixel come to handle a group of pixels.

use super::lowering::Context;
use super::windows::{Request, Windows};
use crate::units::Format;
use crate::units::abreast::{Source, copied, giving_whole_pixels};
use crate::units::pixel_groups::PixelGroups;
use crate::units::subgraph::Subgraph;

/// Copies of the `units`, which take the windows of one pixel, behind one line buffer.
pub fn behind_windows<'s>(
    context: &'s Context<'s>,
    windows: &'s Windows,
    request: Request,
    units: Subgraph<'s>,
) -> Subgraph<'s> {
    let mut all = windows.abreast(context, request);
    let wanted = units.inputs()[0];
    let rows = context.result.rows;
    let each = Format { rows, channels: wanted.rows / rows * wanted.channels, ..wanted }.whole_rows();
    let source = Source { each, together: all.output() };
    all.append(giving_whole_pixels(units, &[source], context.result_groups(request.pixels), context.device));
    all
}

/// The units, if it takes any, that give so many `lanes` of each pixel of a group at a time, and their beats' format.
pub fn in_folds<'s>(context: &Context, groups: PixelGroups, lanes: usize) -> (Subgraph<'s>, Format) {
    let folds = context.operand_format(0, lanes);
    let source = Source::whole_pixels(folds, groups);
    let mut gearbox = Subgraph::default();
    gearbox.convert(source.each, folds, context.device);
    if gearbox.nodes.is_empty() {
        return (gearbox, source.together);
    }
    (copied(gearbox, &[source], groups, context.device), groups.side_by_side(folds))
}
