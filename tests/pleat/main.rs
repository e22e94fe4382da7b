//! Tests of the `pleat` program from the outside. They need the tools that `scripts/setup` installs.

mod support;

mod arithmetic;
mod bench;
mod board;
mod config;
mod dialects;
mod drive;
mod errors;
mod estimates;
mod examples;
mod export;
mod fifos;
mod finn;
mod floorplan;
mod folder;
mod folding;
mod formal;
mod idle_channels;
mod install;
mod instrumentation;
mod limits;
mod mutations;
mod page;
mod power;
mod profile;
mod random_graphs;
mod released;
mod saved_files;
mod schemas;
mod search;
mod simulation;
mod sweep;
mod synthesis;
mod weights;
