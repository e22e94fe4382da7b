//! The FIFO depths that the settings fix.

use crate::design::Design;
use crate::error::{Code, Error, Result, suggest};
use crate::passes::folding_file::Settings;

/// Whether a stream's name is that of a gearbox, of tap registers or of a requantizer, which the compiler adds to a
/// layer as it sees fit.
fn comes_and_goes(design: &Design, name: &str) -> bool {
    let Some((layer, unit)) = name.split_once('.') else { return false };
    let Some(block) = design.blocks.iter().position(|block| block.name == layer) else { return false };
    let is_added = |unit: &str| ["requant", "requant_2", "taps"].contains(&unit);
    match unit.strip_suffix("_gearbox") {
        None => is_added(unit),
        Some(fed) if is_added(fed) || fed == "output" => true,
        Some(fed) => design.units_of(block).iter().any(|own| own.name == fed.trim_end_matches(char::is_numeric)),
    }
}

/// The (link, depth) pairs that the settings fix, those that the user named last.
pub fn set_depths(design: &Design, settings: &Settings, warnings: &mut Vec<Error>) -> Result<Vec<(usize, usize)>> {
    let inner: Vec<usize> = design.inner_links().collect();
    let names: Vec<String> = inner.iter().map(|&link| design.link_name(link)).collect();
    let mut set = Vec::new();
    let mut errors = Vec::new();
    for fifo in &settings.fifos {
        match names.iter().position(|name| *name == fifo.name) {
            Some(position) => set.push((inner[position], fifo.depth)),
            None if comes_and_goes(design, &fifo.name) => {
                let message = format!("this design needs no stream `{}`, so it has no FIFO there", fifo.name);
                warnings.push(Error::warning(Code::Folding, message, "remove the line").at(&fifo.place));
            }
            None => {
                let remedy = suggest(&fifo.name, names.iter().map(String::as_str));
                errors.push(
                    Error::input(Code::Folding, format!("this design has no stream `{}`", fifo.name), remedy)
                        .at(&fifo.place),
                );
            }
        }
    }
    Error::gather(errors)?;
    let mut unnamed: Vec<usize> =
        design.inner_links().filter(|link| !settings.sizes_fifos && set.iter().all(|named| named.0 != *link)).collect();
    // A deadlock is then laid to the stream into a join, where a FIFO cures it.
    unnamed.sort_by_key(|&link| design.links[link].to.map(|pin| design.units[pin.unit].inputs.len()));
    Ok(unnamed.into_iter().map(|link| (link, 0)).chain(set).collect())
}
