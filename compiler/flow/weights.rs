//! The weights that a host loads or streams.
