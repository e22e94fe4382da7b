//! The files of the weights that are not baked in.
