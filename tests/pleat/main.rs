//! Tests of the `pleat` program from the outside. They need the tools that `scripts/setup` installs.

mod support;

mod dialects;
mod errors;
mod examples;
mod fifos;
mod folder;
mod folding;
mod random_graphs;
mod simulation;
mod synthesis;
