//! A board's top module and its pin constraints.
