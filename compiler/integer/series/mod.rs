//! Long lists of integers that mostly repeat themselves, held at a cost that does not grow with the repeats.

mod build;
mod periods;
mod reader;
mod store;

pub use periods::periodic_suffix;
pub use reader::Reader;
pub use store::{Descent, Piece, Repeat, Series, Value};

#[cfg(test)]
mod tests;
