//! What a folding file says of large images, which has to be known before the model is imported. The file's faults are
//! left to the reader of its settings.

use super::settings::{LARGE_IMAGES, PIXELS, TAP_REGISTERS};
use super::source::FoldingFile;
use crate::frontend::LargeImages;
use crate::yaml::{Entry, Tree};

pub fn stated_in(file: &FoldingFile) -> Option<LargeImages> {
    let document = file.document().ok()?;
    let sections = document.root().entries(&mut Vec::new());
    sections.iter().find(|section| section.key == LARGE_IMAGES)?.choice(&[]).ok()?
}

/// Looks at any depth.
fn has_key(entry: &Entry, key: &str) -> bool {
    matches!(entry.value, Tree::Mapping(_))
        && entry.entries(&mut Vec::new()).iter().any(|inner| inner.key == key || has_key(inner, key))
}

/// Whether the file has the keys that every build writes, and none that earlier releases lack.
pub fn may_be_from_earlier_release(file: &FoldingFile) -> bool {
    let Ok(document) = file.document() else { return false };
    let has = |key: &str| has_key(&document.root(), key);
    ["version", "fifo_sizing"].into_iter().all(has) && ![TAP_REGISTERS, LARGE_IMAGES, PIXELS].into_iter().any(has)
}
