//! `pleat doctor`
