//! What a folding file says of large images, which has to be known before the model is imported. The file's faults are
//! left to the reader of its settings.

use super::settings::{LARGE_IMAGES, PIXELS, SET_DEPTHS, TAP_REGISTERS};
use super::source::FoldingFile;
use crate::frontend::LargeImages;
use crate::yaml::Entry;

pub fn stated_in(file: &FoldingFile) -> Option<LargeImages> {
    let document = file.document().ok()?;
    let sections = document.root().entries(&mut Vec::new());
    sections.iter().find(|section| section.key == LARGE_IMAGES)?.choice(&[]).ok()?
}

/// Whether the defaults or a layer's line have the key `pixels`.
fn names_pixels(section: &Entry) -> bool {
    let has_key = |line: &Entry| line.entries(&mut Vec::new()).iter().any(|entry| entry.key == PIXELS);
    match section.key.as_str() {
        "defaults" => has_key(section),
        "layers" => section.entries(&mut Vec::new()).iter().any(has_key),
        _ => false,
    }
}

/// Whether the file has the keys that every build writes, and none that the releases without patterns lack.
pub fn may_be_from_earlier_release(file: &FoldingFile) -> bool {
    let Ok(document) = file.document() else { return false };
    let sections = document.root().entries(&mut Vec::new());
    let has = |key: &str| sections.iter().any(|section| section.key == key);
    has("version")
        && has("fifo_sizing")
        && !has(TAP_REGISTERS)
        && !has(SET_DEPTHS)
        && !sections.iter().any(names_pixels)
}
