//! Tests of the `pleat` program from the outside. They need the tools that `scripts/setup` installs.

mod support;

mod arithmetic;
mod config;
mod dialects;
mod errors;
mod estimates;
mod examples;
mod fifos;
mod finn;
mod floorplan;
mod folder;
mod folding;
mod idle_channels;
mod random_graphs;
mod schemas;
mod search;
mod simulation;
mod sweep;
mod synthesis;
