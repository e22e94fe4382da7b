//! The choices that decide a port's lanes: the words of a line buffer behind an input, and the lanes of a requantizer
//! ahead of an output.
//!
//! A stored folding file keeps its ports, whatever the clock and however the units improve. So these two choices do not
//! ask the cost model. They go by the prices of the first releases, which are fixed here.

mod prices;
pub mod requantizer;
pub mod window;
