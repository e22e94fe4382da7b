//! Sums of many bits, as pipelined circuits that are shaped for a family's LUTs and carry chains.

pub mod builder;
pub mod circuit;
pub mod compressor_tree;
pub mod constants;
mod cost;
#[cfg(test)]
pub mod evaluate;
pub mod formula;
pub mod multiply_add;
mod registers;
mod sharing;
#[cfg(test)]
mod tests;
